"""This module has the law of a list whose items are rolled independently, in the order written."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from itertools import groupby

from oddly.base import THRESHOLDS, Unmet, budget, cached
from oddly.base.limits import SafePoint
from oddly.maths.extremes import extreme_of
from oddly.maths.law import BYTES_PER_OUTCOME, Law, LazyRoll, Point, Table, Weight, reduced
from oddly.maths.maps import maps_summed
from oddly.maths.pools.compiled_folds import compiled_folds
from oddly.maths.pools.composites import Spelled
from oddly.maths.pools.folds import FaceMap, Fold
from oddly.maths.pools.groups import DiceGroup
from oddly.maths.pools.joint_folds import face_by_face, merged_faces
from oddly.maths.pools.pool import Pool
from oddly.maths.pools.rules import LIST, Order
from oddly.maths.pools.views import KnownAnswer, Rolls, View
from oddly.maths.pools.walks import FaceWalk
from oddly.maths.samples.dice import rolled
from oddly.maths.splits import together
from oddly.maths.sums import summed
from oddly.values import coercion
from oddly.values.arithmetic import add
from oddly.values.comparisons import less
from oddly.values.operations import Operation
from oddly.values.sizes import need_length, need_room_for
from oddly.values.value import Truth, Value, is_symbolic

MOST_PARTS = 5000  # ways in which the dice that are left can be spread over a list's different parts
USE_POOL = "If the order does not matter, write `pool(...)` around it."


class Independent(Rolls):
    """The list is made of `runs`. Each is a law, with the number of items in a row that are drawn from it."""

    def __init__(self, runs: Sequence[tuple[Law, int]]) -> None:
        super().__init__()
        self.runs = [(law, times) for law, times in runs if times]
        self.size = sum(times for _, times in runs)

    lazy = True

    @property
    def closed(self) -> bool:
        return all(law.closed for law, _ in self.runs)

    def as_pool(self) -> Pool:
        copies: dict[Law, int] = {}
        for law, times in self.runs:
            copies[law] = copies.get(law, 0) + times
        return Pool([DiceGroup(law, times) for law, times in copies.items()])

    @cached
    def faces(self) -> tuple[Value, ...]:
        return tuple(dict.fromkeys(face for law, _ in self.runs for face in law.table().weights))

    @cached
    def tables(self) -> list[Table]:
        """This has the table of each item in turn."""
        return [table for law, times in self.runs for table in [law.table()] * times]

    def apply(self, row: Operation, operands: list[Law]) -> Law | None:
        name = row.name
        if name == "item" and operands[0] is self and self.closed and len(self.runs) == self.size:
            index = operands[1].value if isinstance(operands[1], Point) else None
            return self.runs[index][0] if type(index) is int and -self.size <= index < self.size else None
        if name == "zip" and (pairs := _zipped(operands)):
            return pairs
        if operands[0] is not self or len(operands) > 1 or not self.runs:
            return None
        if not all(law.summable for law, _ in self.runs):
            return maps_summed((law, 1, times) for law, times in self.runs) if name == "sum" else None
        if name == "sum":
            return summed((law, 1, times) for law, times in self.runs)
        if row.largest is not None and not any(isinstance(law, Table) and Truth in law.kinds for law, _ in self.runs):
            if not less(0, self.size):
                raise Unmet(f"An empty list has no `{name}`.")
            return extreme_of(self.runs, row.largest)
        return Point(self.size) if name == "len" else None

    @cached
    def _table(self) -> Table:
        return self.listed(THRESHOLDS.few_lists)

    def listed(self, most: int) -> Table:
        """The result is the table of the lists. If there are more than `most`, its one outcome is a view that has not
        been looked at.
        """
        if is_symbolic(self.size) and (bag := rolled(self.runs, pooled=False)):
            return bag
        budget().need_states(coercion.whole(self.size, "The length of a list"), "This list", "items")
        tables = [law.table() for law, _ in self.runs]
        need_room_for((table.weights, times) for table, (_, times) in zip(tables, self.runs))
        lists = sum(math.log2(len(table.weights) or 1) * times for table, (_, times) in zip(tables, self.runs))
        if lists > math.log2(most or 0.5) and all(table.closed and not table.abstract_values for table in tables):
            return Point(View(LazyRoll(self)))
        return together([*self.tables], "This list")

    def cases(self, facts: tuple[KnownAnswer, ...], fold: Fold) -> Table:
        """Facts about other items have no bearing on the fold, and are dropped, unless they overlap facts that do."""
        start, stop = fold.start, fold.stop
        for _ in facts:
            near = [fact.fold for fact in facts if fact.fold.start < stop and start < fact.fold.stop]
            start, stop = min([start, *(x.start for x in near)]), max([stop, *(x.stop for x in near)])
        return super().cases(tuple([fact for fact in facts if start <= fact.fold.start < stop]), fold)

    def joint(self, folds: Sequence[Fold]) -> Table:
        tables = self.tables
        seen = [(place, table) for place, table in enumerate(tables) if any(fold.covers(place) for fold in folds)]
        if any(fold.rule.order is Order.RANKED for fold in folds) and not any(fold.needs_order for fold in folds):
            parts = [(table, *(fold.covers(place) for fold in folds)) for place, table in seen]
            sizes, places = Counter(parts), dict(zip(parts, (place for place, _ in seen)))
            if math.prod(size + 1 for size in sizes.values()) <= max(MOST_PARTS, self.size + 1):
                groups = [DiceGroup(tables[places[part]], size) for part, size in sizes.items()]
                return face_by_face(groups, self.faces, folds, [places[part] for part in sizes])
        if folds[-1].rule is LIST and folds[-1].mapping is None:
            count = math.prod(len(table.weights) for table in tables[folds[-1].start : folds[-1].stop][:1000])
            budget().need_states(count, "This list", advice=USE_POOL)
            budget().need_memory(count * (2 * BYTES_PER_OUTCOME + 8 * self.size), "This list", USE_POOL)
        return self.item_by_item(seen, folds)

    def item_by_item(self, seen: Sequence[tuple[int, Table]], folds: Sequence[Fold]) -> Table:
        compiled, numbers = compiled_folds(folds, self.faces), {x: n for n, x in enumerate(self.faces)}
        standing_for = merged_faces(self.faces, folds, any_order=True)
        budget().used("going item by item through {:,} rolls", self.size)
        states: dict[Value, Weight] = {compiled.start: 1}
        total, merged = 1, cache(lambda table: table.map(lambda face: numbers[standing_for[face]]))
        for position, table in seen:
            following: dict[Value, Weight] = defaultdict(int)
            for face, share in merged(table).weights.items():
                budget().tick("Going item by item", position, self.size)
                move = compiled.move(face, [int(fold.covers(position)) for fold in folds], closes=False)
                budget().safe_point(SafePoint.BETWEEN_FACES, len(states) / 4)
                FaceWalk.advance(states, [(following, share, list(map(move, states)))])
                budget().need_memory(len(following) * 2 * BYTES_PER_OUTCOME, "This list", USE_POOL)
            states, total = following, total * table.total
        return reduced(states, total).map(compiled.answers)


def _zipped(laws: Sequence[Law]) -> Law | None:
    columns = [law for law in laws if isinstance(law, Independent) and law.closed and type(law.size) is int]
    if len(columns) < len(laws):
        return None
    budget().need_states(max(column.size for column in columns), "This list", "items")
    rows = zip(*([law for law, times in column.runs for _ in range(times)] for column in columns))
    return Independent([(together(list(row)), len(list(run))) for row, run in groupby(rows)])


class Concatenation(Law):
    """This is the law of a sum of dice whose faces are all text, or all lists. Each of the `parts` is a closed table of
    plain faces.
    """

    lazy = True

    def __init__(self, parts: Sequence[Table]) -> None:
        self.parts = parts

    @cached
    def _table(self) -> Table:
        rolls, text = Independent([(part, 1) for part in self.parts]), str in self.parts[0].kinds
        if not (table := rolls.table()).lazy_rolls:
            return table.map(lambda faces: reduce(add, faces))
        need_length(sum(max(map(len, part.weights)) for part in self.parts), str if text else tuple)
        view = View(LazyRoll(rolls), mapping=FaceMap((face, tuple(face)) for face in rolls.faces))
        return Point(Spelled((view,)) if text else view)


def concatenated(a: Law, b: Law) -> Law | None:
    """The result is the law of `a + b` if they are lists or texts whose rolls can stay apart, and otherwise `None`."""
    if isinstance(b, Independent) and b.closed:
        if isinstance(a, Independent) and a.closed:
            return Independent([*a.runs, *b.runs])
        if isinstance(a, Point) and a.value == ():
            return b
    parts = [part for law in (a, b) for part in (law.parts if isinstance(law, Concatenation) else [law])]
    tables = [part for part in parts if isinstance(part, Table) and part.closed and not part.abstract_values]
    if len(tables) < len(parts) or {part.kinds for part in tables} not in ({frozenset([str])}, {frozenset([tuple])}):
        return None
    return Concatenation(tables) if sum(len(table.weights) > 1 for table in tables) > 1 else None
