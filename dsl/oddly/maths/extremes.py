"""The largest or smallest of independent numbers is found by whichever method suits their laws."""

from collections.abc import Sequence
from functools import reduce

from oddly.base import budget
from oddly.maths import order
from oddly.maths.endless.compositions import fused_extreme
from oddly.maths.endless.polynomials import without_short_counts
from oddly.maths.law import SYMBOLIC_LAWS, Law, Table
from oddly.maths.splits import together, transform
from oddly.values import coercion
from oddly.values.arithmetic import add, multiply, power, subtract
from oddly.values.assumptions import has_symbols
from oddly.values.lists import larger, smaller
from oddly.values.operations import EXTREMES, OPERATIONS
from oddly.values.value import AbstractValue, Value


def extreme_of(parts: Sequence[tuple[Law, Value]], largest: bool) -> Law:
    """The result is the law of the largest or smallest draw. Each summable law comes with how often it is drawn, and at
    least one is drawn.
    """
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    row = OPERATIONS[EXTREMES[largest]]
    if has_symbols() and (closed_form := SYMBOLIC_LAWS[row](row, parts)):
        return closed_form
    tables = [(without_short_counts(law.table()), times) for law, times in parts]
    if all(table.rational for table, _ in tables):
        any_count = any(isinstance(times, AbstractValue) for _, times in tables)
        table = _for_any_count(tables, largest) if any_count else order.extreme(tables, largest)
        table.origin = (parts, largest) if has_symbols() else None
        return table
    budget().need_states(sum(coercion.whole(times, "The number of dice") for _, times in tables), "This", "dice")
    singles = [table for table, times in tables for _ in range(times)]
    if len(unending := [table for table in singles if table.lazy_rolls]) > 1 and (
        fused := fused_extreme(unending, largest)
    ):
        singles = [fused, *(table for table in singles if not table.lazy_rolls)]
    pick = larger if largest else smaller
    return reduce(lambda a, b: transform(together([a, b]), lambda pair: pick(*pair)), singles)


def _for_any_count(parts: Sequence[tuple[Table, Value]], largest: bool) -> Table:
    """This is `order.extreme` with chances in place of whole weights, since a symbol may be their exponent."""
    chances = [dict(table.chances()) for table, _ in parts]
    passed: list[Value] = [0] * len(parts)
    rows, before = [], 0
    for x in sorted({x for table in chances for x in table}, reverse=not largest):
        passed = [add(so_far, table.get(x, 0)) for so_far, table in zip(passed, chances)]
        within = reduce(multiply, (power(p, times) for p, (_, times) in zip(passed, parts)))
        rows.append((x, subtract(within, before)))
        before = within
    return Table.of(rows)
