"""Differences: of some numbers that are only ever compared with each other, one is kept at 0.

Suppose that the same amount is added to each of them. Every later value then moves by a whole multiple of that amount,
its *weight*: 1 for these, 0 for a constant, the sum for a sum. Weights are followed along every path, and if whatever
is branched on, returned or otherwise used has the weight 0, nothing can tell. So wherever the first of them is set in a
loop, it can be taken off them all. The numbers in one list can be such a group too.

    while abs(a - b) < 5 { a += d6; b += d6 }
    while abs(a - b) < 5 { a += d6; b -= a; a = 0; b += d6 }
"""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import combinations

from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.optimise.reductions.edits import carried, edited, op, pinned, random_loops, writers
from oddly.optimise.reductions.ranges import Findings, ranges_of
from oddly.values.operations import EXTREMES

MOST_CANDIDATES = 7
MOST_VISITS = 5000
Weights = dict[str, int]
# The operands that must be equally heavy, where the others weigh nothing; and whether the result is so too.
EVEN = {"item": ((0,), True), "with item": ((0, 2), True), "index": ((0, 1), False), "len": ((0,), False)}
EVEN |= dict.fromkeys(("sorted", "reversed", "listed", "unpack", "slice"), ((0,), True))
EVEN |= dict.fromkeys(("count", "in"), ((0, 1), False))


class Noticed(Exception):
    """Something hangs on the amount that was added."""


def _one(*weights: int) -> int:
    if len(set(weights)) > 1:
        raise Noticed
    return weights[0]


def weight(expr: Expr, weights: Weights, found: Findings) -> int:
    """That of a list is that of each of its items."""
    if not any(weights.get(name) for name in expr.free):
        return 0
    match expr:
        case Var(name=name):
            return weights[name]
        case core.Let(name=name, value=value, body=body):
            return weight(body, weights | {name: weight(value, weights, found)}, found)
        case core.Each(name=name, items=items, body=body, gather=gather):
            inner = weight(body, weights | {name: weight(items, weights, found)}, found)
            return inner if gather == "items" else _one(inner, 0)
        case core.If():
            test, *sides = [weight(part, weights, found) for part in expr.parts]
            return _one(test, 0) + _one(*sides)
        case core.Op():
            return _of_operation(expr, [weight(part, weights, found) for part in expr.parts], found)
        case core.Roll() | core.Repeat() | core.Given() | core.Call() if not any(
            map(weights.get, expr.reads(frozenset()))
        ):
            return _one(0, *[weight(part, weights, found) for part in expr.parts])
    raise Noticed


def _of_operation(expr: core.Op, given: list[int], found: Findings) -> int:
    row, held = expr.operation, [found.of(part) for part in expr.parts]
    whole = all(x.only("whole") or (x.only("list") and x.items.only("whole")) for x, w in zip(held, given) if w)
    numbers = all(x.numeric for x in held)
    if not any(given) or not whole:
        return _one(0, *given)
    if numbers and (row.signs or row.name == "negative"):
        return sum(sign * w for sign, w in zip(row.signs or (-1,), given))
    if numbers and row.mirror:
        return _one(*given) * 0
    if row.name == "list" or (row.name in EXTREMES.values() and (numbers or len(given) == 1)):
        return _one(*given)
    places, keeps = EVEN.get(row.name, ((), False))
    _one(0, *[w for place, w in enumerate(given) if place not in places])
    return _one(*[w for place, w in enumerate(given) if place in places]) * keeps


def goes_unnoticed(graph: Graph, group: Collection[str], starts: Collection[int]) -> bool:
    ranges, seen = ranges_of(graph), set[tuple[int, tuple[int, ...]]]()
    pending = [(place, dict.fromkeys(group, 1)) for place in starts]
    try:
        for place, weights in pending:
            key = place, tuple(weights.get(name, 0) for name in graph.live[place])
            if key in seen or not any(key[1]) or place not in ranges.before:
                continue
            if len(seen) > MOST_VISITS:
                return False
            seen.add(key)
            instruction = graph.code[place]
            found = 0 if graph.is_idle(place) else weight(instruction.value, weights, ranges.at[place])
            if type(instruction) is Assign:
                weights = weights | {instruction.name: found}
            else:
                weights = weights | dict.fromkeys(instruction.writes, 0)
                _one(found, 0)
            pending += [(target, weights) for target in instruction.targets]
    except Noticed:
        return False
    return True


def _groups(graph: Graph, spared: Collection[str]) -> Iterator[tuple[str, ...]]:
    """Larger ones first."""
    held = {name: ranges_of(graph).held(name) for name in sorted(carried(graph) - pinned(graph) - set(spared))}
    yield from ((name,) for name, x in held.items() if (x.length or 0) > 1 and x.items.only("whole"))
    numbers = [name for name, x in held.items() if x.only("whole")]
    for size in range(len(numbers) if len(numbers) <= MOST_CANDIDATES else 2, 1, -1):
        yield from combinations(numbers, size)


def keep_differences(graph: Graph, spared: Collection[str] = ()) -> Graph:
    """Those that are `spared` cost nothing as they are."""
    looped = {place for loop in random_loops(graph) for place in loop.inside}
    for group in _groups(graph, spared):
        after = {place: graph.code[place].targets[0] for place in looped.intersection(writers(graph)[group[0]])}
        places = {p for p in after if type(graph.code[p]) is Assign and set(group) <= set(graph.live[after[p]])}
        if places and goes_unnoticed(graph, group, [after[place] for place in places]):
            return edited(graph, partial(_edit, graph, group, places))
    return graph


def _edit(
    graph: Graph, group: tuple[str, ...], places: set[int], assembler: Assembler, place: int, targets: Targets
) -> None:
    old = graph.code[place]
    if place not in places:
        assembler.copy(old, targets)
        return
    first = assembler.assign(group[0], old.value)
    if len(group) > 1:
        assembler.assign_all((name, op("-", Var(old.span, name), first)) for name in group[1:])
        assembler.assign(first.name, Const(old.span, 0))
    else:  # by the least, which does not mind their order
        least, item = assembler.assign(fresh(), op(EXTREMES[False], first)), Var(old.span, fresh())
        assembler.assign(first.name, core.Each(old.span, "items", item.name, first, op("-", item, least)))
    assembler.jump(targets[0])


def count_down(graph: Graph) -> Graph:
    """A `for` loop that is entered with many ends, and never reads its counter, keeps only the rounds that are left."""
    for loop in random_loops(graph):
        match graph.code[loop.head].value.parts:
            case (Var(name=end), Var(name=counter)) if pinned(graph).isdisjoint((end, counter)):
                ways_in = [place for place in graph.places if loop.head in graph.code[place].targets]
                if goes_unnoticed(graph, (end, counter), [loop.head]):
                    return edited(graph, partial(_enter, graph, set(ways_in) - loop.inside, loop.head))
    return graph


def _enter(graph: Graph, ways_in: set[int], head: int, assembler: Assembler, place: int, targets: Targets) -> None:
    old, (end, counter) = graph.code[place], graph.code[head].value.parts
    assert isinstance(end, Var) and isinstance(counter, Var)
    shift = [(counter.name, op("-", counter, end)), (end.name, Const(end.span, 0))]
    assembler.detoured(old, targets, [shift if place in ways_in and target == head else [] for target in old.targets])
