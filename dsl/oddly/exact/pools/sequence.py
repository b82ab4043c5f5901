"""The law of a list whose items are rolled independently, in the order written."""

import math
from collections.abc import Sequence

from oddly.base import THRESHOLDS, Unmet, budget, cached
from oddly.exact.extremes import extreme_of
from oddly.exact.law import BYTES_PER_OUTCOME, Law, Leaf, Point, Table, Weight, reduced
from oddly.exact.pools.folds import Fold, steppers
from oddly.exact.pools.groups import Dice
from oddly.exact.pools.pool import Pool
from oddly.exact.pools.views import Rolls, View
from oddly.exact.splits import together
from oddly.exact.sums import summed
from oddly.values import coercion
from oddly.values.comparisons import less
from oddly.values.operations import Operation
from oddly.values.sizes import need_room_for
from oddly.values.value import Truth, Value

USE_POOL = "If the order does not matter, write `pool(...)` around it."


class Independent(Rolls):
    """`runs` are laws, each with the number of items in a row that are drawn from it."""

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
        return Pool([Dice(law, times) for law, times in copies.items()])

    @cached
    def faces(self) -> tuple[Value, ...]:
        return tuple(dict.fromkeys(face for law, _ in self.runs for face in law.table().weights))

    def apply(self, row: Operation, operands: list[Law]) -> Law | None:
        name = row.name
        if name == "item" and operands[0] is self and self.closed and len(self.runs) == self.size:
            index = operands[1].value if isinstance(operands[1], Point) else None
            return self.runs[index][0] if type(index) is int and -self.size <= index < self.size else None
        if operands[0] is not self or len(operands) > 1 or not self.runs:
            return None
        if not all(law.summable for law, _ in self.runs):
            return None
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
        """With more lists than `most`, its one outcome is a view that is not yet looked at."""
        budget().need_states(coercion.whole(self.size, "The length of a list"), "This list", "items")
        tables = [law.table() for law, _ in self.runs]
        need_room_for((table.weights, times) for table, (_, times) in zip(tables, self.runs))
        lists = sum(math.log2(len(table.weights)) * times for table, (_, times) in zip(tables, self.runs))
        if lists > math.log2(most or 0.5) and all(table.closed and not table.specials for table in tables):
            return Point(View(Leaf(self)))
        return together([table for table, (_, times) in zip(tables, self.runs) for _ in range(times)], "This list")

    def joint(self, folds: Sequence[Fold]) -> Table:
        steps = {face: plan[1] for face, plan in zip(self.faces, steppers(folds, self.faces))}
        tables = [table for law, times in self.runs for table in [law.table()] * times]
        if folds[-1].kind == "list" and folds[-1].mapping is None:
            count = math.prod(len(table.weights) for table in tables[folds[-1].start : folds[-1].stop][:1000])
            budget().need_states(count, "This list", advice=USE_POOL)
            budget().need_memory(count * (2 * BYTES_PER_OUTCOME + 8 * self.size), "This list", USE_POOL)
        states: dict[Value, Weight] = {tuple(fold.empty for fold in folds): 1}
        total = 1
        for position, table in enumerate(tables):
            if not any(fold.start <= position < fold.stop for fold in folds):
                continue
            following: dict[Value, Weight] = {}
            for face, share in table.weights.items():
                budget().tick("Going item by item", position, self.size)
                budget().spend(len(states))
                for answers, weight in states.items():
                    answers = tuple([step(answer, position, 1) for step, answer in zip(steps[face], answers)])
                    following[answers] = following.get(answers, 0) + weight * share
                budget().need_memory(len(following) * 2 * BYTES_PER_OUTCOME, "This list", USE_POOL)
            states, total = following, total * table.total
        return reduced(states, total)
