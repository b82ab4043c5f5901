"""Sparse linear systems over any field are solved here by eliminating one unknown at a time."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from oddly.base import THRESHOLDS, TRY_DIGITS, budget
from oddly.base.components import components
from oddly.base.numerals import from_flint
from oddly.values.assumptions import has_symbols
from oddly.values.comparisons import less
from oddly.values.value import AbstractValue, assume_nonzero

Scalar = Any
Rows = dict[int, dict[int, Scalar]]
BYTES_PER_ENTRY = 300


def field(rational: bool, entries: int) -> tuple[Callable[[Any], Scalar], Callable[[Scalar], Any]]:
    """The result is two functions. One brings a chance into the fastest field that holds it, and the other brings a
    result back.
    """
    if not rational or entries < THRESHOLDS.plain_entries:
        return (lambda x: Fraction(x) if type(x) is int else x), (lambda x: x)
    from oddly.maths.endless.series import to_flint

    return to_flint, lambda x: x if type(x) is int else from_flint(x)


def rows_of(unknowns: Iterable[int], entries: Iterable[tuple[int, int, Scalar]]) -> Rows:
    """The result has a row for each unknown. An entry `(i, j, x)` adds `x` to the factor of unknown `j` in row `i`."""
    rows: Rows = {i: {} for i in unknowns}
    for i, j, x in entries:
        rows[i][j] = rows[i].get(j, 0) + x
    return rows


class Pivot(NamedTuple):
    """A pivot records that `unknown = scale * its constant + row`, and that this was put in its place in the rows of
    its `users`.
    """

    unknown: int
    scale: Scalar
    row: dict[int, Scalar]
    users: list[tuple[int, Scalar]]


class System:
    """The system `x[i] = constant[i] + sum(rows[i][j] * x[j])` is prepared once, for any constants. That uses up
    `rows`.

    Components are taken in order, so acyclic parts cost no elimination. Within one, unknowns that nothing outside
    needs go first and are never evaluated: they only ever meet the short numbers of the rows.
    """

    def __init__(self, rows: Rows, wanted: Collection[int] | None = None) -> None:
        parts = list(components(rows if wanted is None else wanted, lambda i: rows[i]))
        self.needed = set(rows if wanted is None else wanted)
        if wanted is not None:
            for part in parts:
                inside = set(part)
                self.needed.update(j for i in part for j in rows[i] if j not in inside)
        self.done, self.size = 0, len(rows)
        self.parts = [self.eliminate(rows, part) for part in parts]

    def eliminate(self, rows: Rows, part: list[int]) -> list[Pivot]:
        users: dict[int, set[int]] = {i: set() for i in part}
        for i in part:
            for j in rows[i]:
                if j in users and j != i:
                    users[j].add(i)

        def cost(i: int) -> tuple[bool, int, int]:
            return i in self.needed, len(users[i]) * len(rows[i]), i

        queue, pivots, entries = sorted(map(cost, part)), [], 0
        while queue:
            stale = heapq.heappop(queue)
            if (fresh := cost(i := stale[2])) > stale:
                heapq.heappush(queue, fresh)
                continue
            row, scale = rows.pop(i), 1
            if i in row:
                self.check(leaving := 1 - row.pop(i), len(queue))
                scale = 1 / leaving
                row = {j: scale * x for j, x in row.items()}
            uses = [(k, rows[k].pop(i)) for k in users.pop(i)]
            self.expect(len(uses) * len(row), len(queue))
            for j in row.keys() & users.keys():
                users[j].discard(i)
                users[j].update(k for k, _ in uses if k != j)
            for k, factor in uses:
                other = rows[k]
                for j, x in row.items():
                    other[j] = other[j] + factor * x if j in other else factor * x
                if len(row) > 16:
                    budget().tick()
            pivots.append(Pivot(i, scale, row if i in self.needed else {}, uses))
            self.done, entries = self.done + 1, entries + len(row) + len(uses)
            budget().tick("Eliminating", self.done, self.size)
            budget().need_memory(
                entries * BYTES_PER_ENTRY, "Solving this loop exactly", "" if has_symbols() else TRY_DIGITS
            )
        return pivots

    def check(self, leaving: Scalar, left: int) -> None:
        """The next pivot divides by `leaving`, and so many unknowns are `left` in its component."""
        assume_nonzero(leaving)

    def expect(self, products: int, left: int) -> None:
        """The next pivot takes so many `products`, and so many unknowns are `left` in its component."""

    def solve(self, constants: Mapping[int, Scalar]) -> dict[int, Scalar]:
        """The result has the values of the unknowns that are needed. One that is left out is 0."""
        pending, solution = dict(constants), dict[int, Scalar]()
        for done, pivots in enumerate(self.parts):
            for i, scale, _, users in pivots:
                if i in pending:
                    pending[i] = constant = pending[i] * scale
                    for k, factor in users:
                        pending[k] = pending.get(k, 0) + factor * constant
            for i, _, row, _ in reversed(pivots):
                terms = [solution[j] if x == 1 else x * solution[j] for j, x in row.items() if j in solution]
                if i in self.needed and (i in pending or terms):
                    solution[i] = sum(terms, pending[i]) if i in pending else sum(terms[1:], terms[0])
                    budget().tick("Solving", done, len(self.parts))
        return solution


class Diverges(Exception):
    """A pivot is not above 0. It `is_critical` if it is the last, and is 0."""

    def __init__(self, is_critical: bool) -> None:
        self.is_critical = is_critical


class GeometricSeries(System):
    """This system of one component raises `Diverges` unless the powers of its matrix have a finite sum."""

    def check(self, leaving: Scalar, left: int) -> None:
        if not (less(0, leaving) if isinstance(leaving, AbstractValue) else leaving > 0):
            raise Diverges(not left and leaving == 0)
