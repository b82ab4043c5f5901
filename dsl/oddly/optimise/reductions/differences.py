"""If some numbers are only ever compared with each other, one of them is kept at 0, and only differences remain.

`analysis.invariance` proves that nothing can tell if the same amount is added to them all. So wherever the first of
them is set in a loop, it can be subtracted from each. The numbers in one list or map can be such a group too.
Where they are also compared with fixed numbers, as in tennis, only what they all have past those is subtracted.

    while abs(a - b) < 5 { a += d6; b += d6 }
    while abs(a - b) < 5 { a += d6; b -= a; a = 0; b += d6 }
"""

import math
from collections.abc import Collection, Iterator
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.invariance import floor_of_shift
from oddly.analysis.ranges import Range
from oddly.analysis.variables import carried, pinned, writers
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import is_op, op
from oddly.ir.graph import Assign, Graph
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.optimise.reductions.edits import edited
from oddly.values.operations import EXTREMES
from oddly.values.value import Number

MOST_CANDIDATES = 7
LONGEST_PERIOD = 12
Group = tuple[str, ...]


class Shifted(NamedTuple):
    """The variables of a `group` are all lowered by a multiple of the `step`, but not below the `floor`."""

    group: Group
    floor: Number
    step: int


def _groups(graph: Graph, spared: Collection[str]) -> Iterator[Group]:
    """The result has the groups of variables that might be shifted together, with the larger ones first."""
    held = {name: ranges_of(graph).held(name) for name in sorted(carried(graph) - pinned(graph) - set(spared))}
    yield from ((name,) for name, x in held.items() if len(x.layout or ()) > 1 and x.items.only("whole"))
    numbers = [name for name, x in held.items() if x.only("whole")]
    for size in range(len(numbers) if len(numbers) <= MOST_CANDIDATES else 2, 1, -1):
        yield from combinations(numbers, size)


def keep_differences(graph: Graph, spared: Collection[str] = ()) -> Graph:
    """The first group that can be shifted is. The variables that are `spared` cost nothing as they are."""
    looped = {place for loop in random_loops(graph) for place in loop.inside}
    for step, group in product(_steps(graph), list(_groups(graph, spared))):
        after = {place: graph.code[place].targets[0] for place in looped.intersection(writers(graph)[group[0]])}
        places = {p for p in after if type(graph.code[p]) is Assign and set(group) <= set(graph.live[after[p]])}
        if places and (floor := floor_of_shift(graph, group, [after[place] for place in places], step)) is not None:
            return edited(graph, partial(_edit, graph, Shifted(group, floor, step), places))
    return graph


def _steps(graph: Graph) -> list[int]:
    """A shift may go by 1, or by the period of a remainder, such as that which says whose serve it is."""
    periods = {1}
    for node in (node for node in graph.nodes if is_op(node, "%")):
        divisors = [x.parts[1] for x in node.walk() if is_op(x, "%", "//")]
        periods.add(math.prod(x.value if isinstance(x, Const) and type(x.value) is int else 0 for x in divisors))
    return sorted(period for period in periods if 0 < period <= LONGEST_PERIOD)


def _edit(graph: Graph, shifted: Shifted, places: set[int], assembler: Assembler, place: int, targets: Targets) -> None:
    old, (group, floor, step) = graph.code[place], shifted
    if place not in places:
        assembler.copy(old, targets)
        return
    first, held = assembler.assign(group[0], old.value), ranges_of(graph).held(group[0])
    if floor == -math.inf and step == 1 and len(group) > 1:
        assembler.assign_all((name, op("-", Var(old.span, name), first)) for name in group[1:])
        assembler.assign(first.name, Const(old.span, 0))
    else:  # by the least, which does not mind their order
        numbers = [op("values", first)] if held.only("map") else [Var(old.span, name) for name in group]
        spare = op(EXTREMES[False], *numbers)
        spare = spare if floor == -math.inf else op(EXTREMES[True], op("-", spare, int(floor)), 0)
        shift = assembler.assign(fresh(), spare if step == 1 else op("*", op("//", spare, step), step))
        assembler.assign_all((name, _less(Var(old.span, name), shift, held)) for name in group)
    assembler.jump(targets[0])


def _less(whole: Var, shift: Var, held: Range) -> Expr:
    """The shift is taken from a number, or from each item of a list or map."""
    if held.only("map"):
        pairs = [(key, op("-", op("item", whole, key), shift)) for key in held.layout or ()]
        return op("map", *[part for pair in pairs for part in pair])
    if held.only("list"):
        return core.Each(whole.span, "items", item := fresh(), whole, op("-", Var(whole.span, item), shift))
    return op("-", whole, shift)


def count_down(graph: Graph) -> Graph:
    """A `for` loop that is entered with many ends, and never reads its counter, keeps only the rounds that are left."""
    for loop in random_loops(graph):
        match graph.code[loop.head].value.parts:
            case (Var(name=end), Var(name=counter)) if pinned(graph).isdisjoint((end, counter)):
                ways_in = [place for place in graph.places if loop.head in graph.code[place].targets]
                if floor_of_shift(graph, (end, counter), [loop.head]) == -math.inf:
                    return edited(graph, partial(_enter, graph, set(ways_in) - loop.inside, loop.head))
    return graph


def _enter(graph: Graph, ways_in: set[int], head: int, assembler: Assembler, place: int, targets: Targets) -> None:
    old, (end, counter) = graph.code[place], graph.code[head].value.parts
    assert isinstance(end, Var) and isinstance(counter, Var)
    shift = [(counter.name, op("-", counter, end)), (end.name, Const(end.span, 0))]
    assembler.detoured(old, targets, [shift if place in ways_in and target == head else [] for target in old.targets])
