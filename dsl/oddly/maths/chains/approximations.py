"""These solvers for a chain's matrix are approximate. Nothing rests on their accuracy, since callers check residuals
exactly.
"""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.sparse.linalg import LinearOperator, bicgstab

from oddly.base import THRESHOLDS, budget
from oddly.base.platform import Executor
from oddly.maths.chains.halves import Halves, by_length
from oddly.maths.chains.lu import Factoriser
from oddly.maths.chains.sparse import Array, Matrix, Solve, different

SMALLEST_BLOCK = 1000
STEPS_AT_ONCE = 12  # a multiple of the usual numbers of players


def by_blocks(matrix: Matrix, factoriser: Factoriser, thread: Executor | None = None) -> Solve:
    """The result solves one strongly connected component at a time, since factors of the whole would fill in between
    them.

    Small components go together. Given a `thread` to help, large ones are iterated, as their factors might not fit.
    """
    labels = connected_components(matrix, connection="strong")[1]
    order, sizes, cuts = np.argsort(labels, kind="stable").astype(np.int32), np.bincount(labels).tolist(), [0]
    # SciPy does number the components so that this is block triangular, but makes no promise of it.
    if np.all(np.maximum.reduceat(labels[matrix.indices], matrix.indptr[:-1]) <= labels):
        for end, following in zip(np.cumsum(sizes).tolist(), sizes[1:]):
            cuts += [end] if max(end - cuts[-1], following) >= SMALLEST_BLOCK else []
    matrix, blocks = matrix[order][:, order], []
    for start, stop in pairwise([*cuts, len(order)]):
        here = slice(start, stop)
        if thread and stop - start >= THRESHOLDS.iterate_from:
            within: Solve = Iteration(matrix[here, here], thread).solve
        else:
            lu = factoriser.add(matrix[here, here].astype(float), "MMD_AT_PLUS_A", options={"SymmetricMode": True})
            within = partial(_by_factors, factoriser, lu)
        blocks.append((here, within, matrix[here, :start].astype(float).tocoo()))

    def solve(b: Array, transpose: bool, tolerance: float) -> Array:
        x = np.asarray(b, float)[order]
        for here, within, earlier in reversed(blocks) if transpose else blocks:
            if transpose:
                x[here] = within(x[here], True, tolerance)
                np.subtract.at(x, earlier.col, earlier.data * x[here][earlier.row])
            else:
                x[here] = within(x[here] - earlier @ x[: here.start], False, tolerance)
        solution = np.empty(len(x))
        solution[order] = x
        return solution

    return solve


def _by_factors(factoriser: Factoriser, lu: int, b: Array, transpose: bool, tolerance: float) -> Array:
    return factoriser.solve(lu, b, transpose)


class Iteration:
    """This solves by BiCGSTAB, on the matrix scaled to I - Q.

    Where players take turns, the states fall into classes, and each reads only the next. Then it is enough to solve for
    one class, with a whole round of turns as Q, which costs no more than one turn of all the states. Where they nearly
    do, Q has eigenvalues near roots of unity, which slow the method down. A power gathers them near 1, so it solves
    (I - Q^n) x = (I + Q + ... + Q^(n-1)) b.
    """

    def __init__(self, matrix: Matrix, thread: Executor) -> None:
        self.diagonal = matrix.diagonal().astype(float)
        self.classes = [by_length(states, np.diff(matrix.indptr)).astype(np.int32) for states in _classes(matrix)]
        places = np.empty(len(self.diagonal), np.int32)
        for states in self.classes:
            places[states] = np.arange(len(states))
        self.turns = []
        for states, following in zip(self.classes, self.classes[1:] + self.classes[:1]):
            rows = matrix[states]
            rows.data[rows.data > 0] = 0  # the diagonal
            rows.eliminate_zeros()
            weights = rows.data / np.repeat(-self.diagonal[states], np.diff(rows.indptr))
            turn = csr_array((weights, places[rows.indices], rows.indptr), (len(states), len(following)))
            self.turns.append(Halves(turn, thread))

    def solve(self, b: Array, transpose: bool, tolerance: float) -> Array:
        if not b.any():
            return b
        period, solution = len(self.classes), np.empty(len(b))
        order, b = (range(period), b) if transpose else (range(period)[::-1], b / self.diagonal)

        def after(x: Array, rounds: int, *, with_b: bool) -> Array:
            for n in list(order) * rounds:
                budget().tick("Solving", 0, None)
                x = self.turns[n].transposed(x) if transpose else self.turns[n] @ x
                if with_b:
                    states = self.classes[(n + transpose) % period]
                    solution[states] = x = x + b[states]
            return x

        size, rounds = len(self.classes[0]), STEPS_AT_ONCE // period
        operator: Matrix = LinearOperator((size, size), lambda x: x - after(x, rounds, with_b=False), dtype=float)  # type: ignore[call-overload, unused-ignore]
        given = after(np.zeros(size), rounds, with_b=True)
        # The method breaks down on a sparse residual, and SciPy's test for that is absolute.
        guess, scale = np.random.default_rng(0).random(size) / math.sqrt(size), np.linalg.norm(given) or 1.0
        # Its return code is not needed: the caller sees from the residual whether it got anywhere.
        with np.errstate(all="ignore"):
            x = bicgstab(operator, given / scale, x0=guess, rtol=tolerance, maxiter=400)[0]
        after(x * scale, 1, with_b=True)
        return solution / self.diagonal if transpose else solution


def _classes(matrix: Matrix) -> list[Array]:
    """The states are grouped by their distance from the first, modulo the largest usual period that every entry keeps
    to.
    """
    reached, parents = breadth_first_order(matrix, 0)
    if len(reached) < len(parents):
        return [np.arange(len(parents))]
    depth, parents[0] = (parents >= 0).astype(np.int32), 0
    while parents.any():  # by pointer jumping
        depth, parents = depth + depth[parents], parents[parents]
    lags = (np.repeat(depth + 1, np.diff(matrix.indptr)) - depth[matrix.indices])[matrix.data < 0]
    common = math.gcd(*different(lags).tolist())
    period = max(n for n in range(1, STEPS_AT_ONCE + 1) if common % n == 0) if common else 1
    return [np.flatnonzero(depth % period == n) for n in range(period)]
