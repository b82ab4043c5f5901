"""Without SciPy, a chain's matrix is factorised by the usual elimination, but in floats. Nothing rests on their
accuracy, since callers check residuals.

To solve is then a list of steps, each of which adds one unknown into others, or others into one. The transpose takes
the same steps backwards, each the other way round.
"""

from collections.abc import Collection

import numpy as np

from oddly.base import THRESHOLDS, budget
from oddly.base.libraries import too_large_without
from oddly.maths.chains.chain import Stalled
from oddly.maths.chains.elimination import System, rows_of
from oddly.maths.chains.sparse import Array, Matrix, rows_in


class FloatSystem(System):
    """This gives up as soon as the work that is left looks far too much. Pivots seldom get cheaper until the end."""

    work = 0

    def expect(self, products: int, left: int) -> None:
        self.work += products
        if self.work + products * left > THRESHOLDS.plain_elimination:
            raise too_large_without("scipy", f"This loop of {self.size:,} states")


class PlainFactors:
    """The matrix must be an M-matrix, with one entry in each place. `work` counts the products that it took."""

    def __init__(self, matrix: Matrix) -> None:
        rows = rows_in(matrix)
        others = matrix.indices != rows
        self.diagonal = matrix.data[~others].astype(float)
        entries = (part[others].tolist() for part in (rows, matrix.indices, -matrix.data / self.diagonal[rows]))
        try:
            system = FloatSystem(rows_of(range(matrix.shape[0]), zip(*entries)))
        except ZeroDivisionError:  # it is singular, to floating point
            raise Stalled from None
        self.work, self.steps = system.work, list[tuple[bool, int, float, Array, Array]]()
        for pivots in system.parts:
            for pivot in pivots:
                self.add(False, pivot.unknown, pivot.scale, pivot.users)
            for pivot in reversed(pivots):
                self.add(True, pivot.unknown, 1, pivot.row.items())

    def add(self, gathers: bool, unknown: int, scale: float, terms: Collection[tuple[int, float]]) -> None:
        if terms or scale != 1:
            others, factors = np.array([j for j, _ in terms], np.intp), np.array([x for _, x in terms], float)
            self.steps.append((gathers, unknown, scale, others, factors))

    def solve(self, b: Array, transpose: bool, tolerance: float = 0) -> Array:
        budget().tick()
        x: Array = np.array(b, float) if transpose else b / self.diagonal
        for gathers, unknown, scale, others, factors in reversed(self.steps) if transpose else self.steps:
            if gathers != transpose:
                x[unknown] = scale * (x[unknown] + factors.dot(x[others]))
            else:
                x[unknown] = value = scale * x[unknown]
                x[others] += factors * value
        return x / self.diagonal if transpose else x
