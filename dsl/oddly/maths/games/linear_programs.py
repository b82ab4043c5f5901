"""A sparse linear program is solved exactly, starting from a basis that HiGHS finds in floating point.

The program is to make `z[0]` largest, where no `z[j]` is negative, the first row times `z` is at most 1, and every
other row times `z` is at most 0. Row `i` has a slack variable, numbered `~i`. The values and prices of a basis are
found in fractions. If one of them is negative, floats were not good enough, and the criss-cross rule (Terlaky, 1985)
pivots until none is. That rule can start from any basis and always ends, so no answer rests on the floats.
"""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddly.base import THRESHOLDS, TRY_DIGITS, budget
from oddly.base.libraries import is_installed, too_large_without
from oddly.maths.chains.chain import Stalled
from oddly.maths.chains.elimination import BYTES_PER_ENTRY, Scalar
from oddly.maths.games.extensive import ONE
from oddly.maths.games.matrices import simplex

Vector = dict[int, Scalar]  # in which what is left out is 0
PHASE = "Solving a linear program"
NUDGE = 1e-7


class Solution(NamedTuple):
    """A solution has the `values` of the variables, and the `prices` of the rows, which solve the dual program."""

    values: Mapping[int, Scalar]
    prices: Mapping[int, Scalar]


class LinearProgram:
    def __init__(self, rows: Sequence[Vector], width: int) -> None:
        self.rows, self.columns = rows, [Vector() for _ in range(width)]
        for i, row in enumerate(rows):
            for j, x in row.items():
                self.columns[j][i] = x
        self.basis = {~i for i in range(len(rows))}

    @property
    def is_small(self) -> bool:
        return len(self.rows) + len(self.columns) <= THRESHOLDS.small_program

    def in_floats(self) -> Solution:
        """The result is HiGHS's solution, with no promise that it is right. Its basis is kept for `exactly`."""
        if not is_installed("highspy"):
            return self.by_tableau()
        import highspy

        highs, height, width = highspy.Highs(), len(self.rows), len(self.columns)
        highs.silent()
        highs.addCols(width, -np.eye(1, width)[0], np.zeros(width), np.full(width, np.inf), 0, [], [], [])
        starts = np.cumsum([0, *map(len, self.rows[:-1])])
        columns, entries = [j for row in self.rows for j in row], [float(x) for row in self.rows for x in row.values()]
        highs.addRows(height, np.full(height, -np.inf), np.eye(1, height)[0], len(entries), starts, columns, entries)
        highs.setOptionValue("threads", 1)
        highs.cbSimplexInterrupt += lambda event: budget().tick(PHASE, 0, None)
        highs.run()
        basis, solution, is_basic = highs.getBasis(), highs.getSolution(), highspy.HighsBasisStatus.kBasic
        if basis.valid:
            self.basis = {j for j, status in enumerate(basis.col_status) if status == is_basic}
            self.basis |= {~i for i, status in enumerate(basis.row_status) if status == is_basic}
        return Solution(dict(enumerate(solution.col_value)), {i: -x for i, x in enumerate(solution.row_dual)})

    def by_tableau(self) -> Solution:
        """Without HiGHS, the simplex method of matrix games finds the basis. Each row's limit is raised by a different
        trifle, since with so many limits of 0 most pivots would get nowhere.
        """
        height, width = len(self.rows), len(self.columns)
        if height * width > THRESHOLDS.plain_tableau:
            raise too_large_without("highspy", f"This game, a linear program of {height:,} rows,")
        tableau = np.zeros((height + 1, width + 1, 1))
        for i, row in enumerate(self.rows):
            tableau[i, list(row), 0] = list(map(float, row.values()))
        tableau[:-1, -1, 0] = np.eye(1, height)[0] + NUDGE * np.random.default_rng(0).uniform(1, 2, height)
        tableau[-1, 0] = -1
        with np.errstate(all="ignore"):
            weights, basis = (column[:, 0].tolist() for column in simplex(tableau))
        self.basis = {j if j < width else ~(j - width) for j in basis}
        return Solution(dict(enumerate(weights[:width])), dict(enumerate(weights[width:])))

    def exactly(self) -> Solution:
        try:
            values = self.values({0: ONE})
        except Stalled:  # floats took a singular matrix for a basis
            self.basis = {~i for i in range(len(self.rows))}
            values = self.values({0: ONE})
        while wrong := _negative(values) + _negative(prices := self.prices({0: ONE})):
            if (first := min(wrong)) in self.basis:  # another variable must come in, to raise this one
                rates = self.prices({first: ONE} if first >= 0 else _negated(self.rows[~first]))
            else:  # another must go out, since raising this one lowers it
                rates = self.values(_negated(self.columns[first]) if first >= 0 else {~first: -ONE})
            self.basis ^= {first, min(_negative(rates))}
            values = self.values({0: ONE})
        return Solution(values, {~k: price for k, price in prices.items() if k < 0})

    def values(self, limits: Vector) -> Vector:
        """The result has the variables of the basis, where the rows have these limits."""
        tight = {
            i: {j: x for j, x in row.items() if j in self.basis}
            for i, row in enumerate(self.rows)
            if ~i not in self.basis
        }
        values, slacks = solved(tight, limits), dict(limits)
        for j, value in values.items():
            for i, x in self.columns[j].items():
                slacks[i] = slacks.get(i, 0) - x * value
        return values | {~i: slack for i, slack in slacks.items() if slack}

    def prices(self, aim: Vector) -> Vector:
        """The result has how fast the `aim` falls as each variable that is not in the basis is raised."""
        basic = {j: {i: x for i, x in self.columns[j].items() if ~i not in self.basis} for j in self.basis if j >= 0}
        prices, costs = solved(basic, aim), _negated(aim)
        for i, price in prices.items():
            for j, x in self.rows[i].items():
                costs[j] = costs.get(j, 0) + x * price
        return {~i: price for i, price in prices.items()} | {j: cost for j, cost in costs.items() if cost}


def _negative(vector: Vector) -> list[int]:
    return [k for k, x in vector.items() if x < 0]


def _negated(vector: Vector) -> Vector:
    return {k: -x for k, x in vector.items()}


def solved(equations: dict[int, Vector], constants: Vector) -> Vector:
    """A square system is solved by Gaussian elimination, which uses up the equations. `Stalled` is raised if it is
    singular.

    To keep it sparse, each pivot is in the shortest equation, on the unknown that the fewest others have.
    """
    users: dict[int, set[int]] = {}
    for i, equation in equations.items():
        for j in equation:
            users.setdefault(j, set()).add(i)
    constants, queue, pivots, entries = dict(constants), sorted((len(x), i) for i, x in equations.items()), [], 0
    while queue:
        length, i = heapq.heappop(queue)
        if i not in equations or length != len(equations[i]):
            continue
        if not (equation := equations.pop(i)):
            raise Stalled
        for j in equation:
            users[j].discard(i)
        unknown = min(equation, key=lambda j: len(users[j]))
        scale = equation.pop(unknown)
        for k in users.pop(unknown):
            other = equations[k]
            factor = other.pop(unknown) / scale
            for j, x in equation.items():
                if entry := other.get(j, 0) - factor * x:
                    other[j] = entry
                    users[j].add(k)
                else:
                    del other[j]
                    users[j].discard(k)
            if i in constants:
                constants[k] = constants.get(k, 0) - factor * constants[i]
            heapq.heappush(queue, (len(other), k))
        pivots.append((i, unknown, scale, equation))
        entries += len(equation)
        if len(equation) > 8 or len(pivots) % 256 == 1:
            budget().tick(PHASE, len(pivots), len(pivots) + len(equations))
            budget().need_memory(entries * BYTES_PER_ENTRY, "Solving this game exactly", TRY_DIGITS)
    solution = Vector()
    for i, unknown, scale, equation in reversed(pivots):
        if rest := constants.get(i, 0) - sum([x * solution[j] for j, x in equation.items() if j in solution]):
            solution[unknown] = rest / scale
    return solution
