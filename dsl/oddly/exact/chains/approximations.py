"""Approximate solvers for a chain's matrix. Nothing rests on their accuracy: callers check residuals exactly."""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, bicgstab

from oddly.base import budget
from oddly.exact.chains.lu import Factoriser
from oddly.exact.chains.sparse import Array, Matrix

# Takes a right-hand side, and whether to solve with the transpose.
Solve = Callable[[Array, bool], Array]
SMALLEST_BLOCK = 1000
STEPS_AT_ONCE = 12  # a multiple of the usual numbers of players


def factorised(matrix: Matrix, factoriser: Factoriser) -> Solve:
    """Sparse LU, one strongly connected component at a time, since factors of the whole would fill in between them."""
    labels = connected_components(matrix, connection="strong")[1]
    order = np.argsort(labels, kind="stable")
    matrix, cuts = matrix[order][:, order].astype(float), [0]
    entries = matrix.tocoo()
    # SciPy does number the components so that this is block triangular, but makes no promise of it.
    if np.all(labels[order][entries.row] >= labels[order][entries.col]):
        for end in np.cumsum(np.bincount(labels))[:-1].tolist():
            cuts += [end] if end - cuts[-1] >= SMALLEST_BLOCK else []
    blocks, transposed = [], matrix.T.tocsr()
    for start, stop in pairwise([*cuts, len(order)]):
        here = slice(start, stop)
        lu = factoriser.add(matrix[here, here], "MMD_AT_PLUS_A", options={"SymmetricMode": True})
        blocks.append((here, lu, matrix[here], transposed[here]))

    def solve(b: Array, transpose: bool) -> Array:
        b, x, solution = b[order], np.zeros(len(b)), np.empty(len(b))
        for here, lu, rows, columns in reversed(blocks) if transpose else blocks:
            x[here] = factoriser.solve(lu, b[here] - (columns if transpose else rows) @ x, transpose)
        solution[order] = x
        return solution

    return solve


def iterated(matrix: Matrix) -> Solve:
    """BiCGSTAB, for chains whose factors would not fit. The transpose is only solved roughly.

    With the matrix scaled to I - Q, it solves (I - Q^n) y = b, and then x = (I + Q + ... + Q^(n-1)) y. Turn order puts
    eigenvalues of Q near roots of unity, where they slow the method down; the power gathers them near 1.
    """
    diagonal = matrix.diagonal().astype(float)
    start = np.random.default_rng(0).random(len(diagonal))  # a sparse residual makes the method break down

    @cache
    def one_step(transpose: bool) -> Matrix:
        return (diags_array(1 / diagonal) @ (diags_array(diagonal) - (matrix.T if transpose else matrix))).tocsr()

    def solve(b: Array, transpose: bool) -> Array:
        step, b = one_step(transpose), b / diagonal

        def leap(y: Array) -> Array:
            later = y
            for _ in range(STEPS_AT_ONCE):
                budget().tick("Solving", 0, None)
                later = step @ later
            return y - later

        operator: Matrix = LinearOperator(step.shape, matvec=leap, dtype=float)  # type: ignore[call-overload, unused-ignore]
        tolerance = 0.1 / math.sqrt(len(b)) if transpose else 1e-10
        guess = start * np.linalg.norm(b) / np.linalg.norm(start)
        # Its return code is not needed: the caller sees from the residual whether it got anywhere.
        y = bicgstab(operator, b, x0=guess, rtol=tolerance, maxiter=400)[0]
        x: Array = y
        for _ in range(STEPS_AT_ONCE - 1):
            x = y + step @ x
        return x

    return solve
