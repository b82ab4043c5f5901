"""This module finds the law of an operation on independent laws. Each shortcut declines unless its precondition
holds.
"""

from collections.abc import Callable
from fractions import Fraction

from oddly.base import THRESHOLDS
from oddly.maths import order
from oddly.maths.convolution import Unread
from oddly.maths.extremes import extreme_of
from oddly.maths.law import SYMBOLIC_LAWS, Law, Point, Table
from oddly.maths.maps import Fields, maps_summed
from oddly.maths.pools.sequence import Independent, concatenated
from oddly.maths.splits import together, transform
from oddly.maths.sums import Uniform, summed
from oddly.values.arithmetic import divide
from oddly.values.assumptions import has_symbols
from oddly.values.comparisons import MIRRORED, RELATIONS
from oddly.values.operations import EXTREMES, OPERATIONS, Forms, Operation
from oddly.values.value import Truth, Value

SHORTCUTS = Forms[Callable[[Operation, list[Law]], Law | None]]()


def _constant(law: Law) -> bool:
    return isinstance(law, Point) and law.summable and not law.lazy_rolls and type(law.value) is not Truth


def _small(law: Law) -> bool:
    if isinstance(law, Uniform):
        return law.sides <= THRESHOLDS.few_outcomes
    return isinstance(law, Table) and len(law.weights) <= THRESHOLDS.few_outcomes and not law.lazy_rolls


@SHORTCUTS.of("+", "-", "*", "/", "negative")
def _linear(row: Operation, laws: list[Law]) -> Law | None:
    if not all(law.summable for law in laws):
        if row.signs and (maps := maps_summed((law, sign, 1) for law, sign in zip(laws, row.signs))):
            return maps
        return concatenated(*laws) if row.name == "+" else None
    if len(laws) == 1:
        return summed([(laws[0], -1, 1)])
    a, b = laws
    if ((_constant(a) and _small(b)) or (_constant(b) and _small(a))) and not has_symbols():
        return None
    if row.signs:
        return summed((law, sign, 1) for law, sign in zip(laws, row.signs))
    if isinstance(b, Point) and _constant(b):
        return summed([(a, b.value if row.name == "*" else divide(1, b.value), 1)])
    if isinstance(a, Point) and _constant(a) and row.name == "*":
        return summed([(b, a.value, 1)])
    return None


@SHORTCUTS.of(*RELATIONS)
def _comparison(row: Operation, laws: list[Law]) -> Law | None:
    if not all(law.summable for law in laws):
        return None
    if has_symbols() and (closed_form := SYMBOLIC_LAWS[row](row, [(law, 1) for law in laws])):
        return closed_form
    for name, (total, bound) in ((row.name, laws), (MIRRORED[row.name], laws[::-1])):
        # A large die does not keep its table, so to look at it here would make it twice.
        is_number = isinstance(bound, Point) and bound.rational
        if is_number and not isinstance(total, Uniform) and isinstance(table := total.table(), Unread):
            return order.compared_with(name, table, fixed_value(bound))
    if any(map(_constant, laws)):
        return None
    a, b = (law.table() for law in laws)
    if a.rational and b.rational:
        return order.compared(row.name, a, b)
    return transform(summed([(a, 1, 1), (b, -1, 1)]), lambda difference: row.run(difference, 0))


@SHORTCUTS.of(*EXTREMES.values())
def _extreme(row: Operation, laws: list[Law]) -> Law | None:
    if len(laws) > 1 and all(law.summable and not (isinstance(law, Table) and Truth in law.kinds) for law in laws):
        return extreme_of([(law, 1) for law in laws], bool(row.largest))
    return None


@SHORTCUTS.of("list")
def _list(row: Operation, laws: list[Law]) -> Law | None:
    return Independent([(law, 1) for law in laws])


@SHORTCUTS.of("map")
def _map(row: Operation, laws: list[Law]) -> Law | None:
    keys, values = [fixed_value(law) for law in laws[::2]], laws[1::2]
    known = all(type(key) in (str, int) for key in keys) and len(set(keys)) == len(keys)
    return Fields(keys, values) if known and all(law.summable for law in values) else None


@SHORTCUTS.of("map of pairs")
def _map_of_pairs(row: Operation, laws: list[Law]) -> Law | None:
    pairs = [pair for pair, times in laws[0].runs if times == 1] if isinstance(laws[0], Independent) else []
    parts = [part for pair in pairs if isinstance(pair, Independent) for part, _ in pair.runs]
    return _map(row, parts) if isinstance(laws[0], Independent) and len(parts) == 2 * laws[0].size else None


@SHORTCUTS.of("in turn")
def _in_turn(row: Operation, laws: list[Law]) -> Law | None:
    operators, result, *operands = laws
    for operator, operand in zip(fixed_value(operators), operands):
        result = operate(OPERATIONS[operator], [result, operand])
    return result


def _own_rule(row: Operation, laws: list[Law]) -> Law | None:
    return next((result for law in laws if (result := law.apply(row, laws))), None)


def operate(row: Operation, laws: list[Law]) -> Law:
    if THRESHOLDS.shortcuts and (shortcut := _own_rule(row, laws) or (row in SHORTCUTS and SHORTCUTS[row](row, laws))):
        return shortcut
    function = row.run
    open_places = [place for place, law in enumerate(laws) if not _fixed(law)]
    if len(open_places) != 1:
        return transform(together(laws), lambda operands: function(*operands))
    [place] = open_places
    values = [fixed_value(law) for law in laws]
    before, after = values[:place], values[place + 1 :]
    return transform(laws[place], lambda operand: function(*before, operand, *after))


def _fixed(law: Law) -> bool:
    return type(law) is Point and (type(law.value) in (int, Fraction, str) or not any(x.free for x in law.lazy_rolls))


def fixed_value(law: Law) -> Value:
    """The result is the outcome of a law that needs no drawing, or `NotImplemented` for any other law."""
    return law.value if isinstance(law, Point) and _fixed(law) else NotImplemented
