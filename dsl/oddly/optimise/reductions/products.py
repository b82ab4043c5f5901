"""Products: a number that a loop only scales is replaced by counts of the factors, which are running totals.

Each value in the loop has a *degree*: the power of that number to which it is proportional. If the number is always
set to something of degree 1, and all else that is tested or kept has the degree 0, a round multiplies it by what the
round would make of 1. Where the ranges show that to be one of a few factors, each is counted, and multiplied in on the
way out. The rounds are counted in place of the last factor, so that two factors need only one total.

    for i in 1..1000 { bet = money / 5; money += 2 * bet if flip() else -bet }
    for i in 1..1000 { wins += flip() }; money *= (7/5)^wins * (4/5)^(1000 - wins)
"""

from functools import partial, reduce

from oddly.ir import core
from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.graph import Assign, Decide, Graph, Head
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.optimise.reductions.edits import edited, op, pinned, random_loops, writers
from oddly.optimise.reductions.ranges import ranges_of
from oddly.values.ranges import ANY
from oddly.values.value import Value

MOST_FACTORS = 6


class NotScaled(Exception):
    pass


def degree(expr: Expr, degrees: dict[str, int]) -> int:
    if not any(degrees.get(name) for name in expr.free):
        return 0
    if isinstance(expr, Var):
        return degrees[expr.name]
    if isinstance(expr, core.Let):
        return degree(expr.body, degrees | {expr.name: degree(expr.value, degrees)})
    found = [degree(part, degrees) for part in expr.parts] if isinstance(expr, core.Op | core.If) else []
    if core.is_op(expr, "*") or (core.is_op(expr, "/") and not found[1]):
        return sum(found)
    if isinstance(expr, core.If) and not found[0]:
        found = [d for d, side in zip(found, expr.parts) if side is not expr.condition and not _is_zero(side)]
    elif not core.is_op(expr, "+", "-", "negative"):
        raise NotScaled
    if len(set(found)) > 1:
        raise NotScaled
    return found[0]


def _is_zero(expr: Expr) -> bool:
    return isinstance(expr, Const) and type(expr.value) is int and expr.value == 0


def _is_only_scaled(loop: Loop, name: str) -> bool:
    graph, degrees = loop.graph, {name: 1}
    code = [graph.code[place] for place in sorted(loop.inside)]
    try:
        for instruction in code * 2:  # the second time round, every degree is known
            found = degree(instruction.value, degrees)
            if type(instruction) is not Assign:
                if found or isinstance(instruction, Decide):
                    return False
            elif not _is_zero(instruction.value) and degrees.setdefault(instruction.name, found) != found:
                return False
    except NotScaled:
        return False
    others = {other for other, found in degrees.items() if found} - {name}
    numbers = all(ranges_of(graph).held(other).only("whole", "fraction") for other in (name, *others))
    return numbers and all(others.isdisjoint(graph.live[place]) for place in _borders(loop))


def _borders(loop: Loop) -> set[int]:
    return {loop.head, *loop.exits, *(target for _, target in _entries(loop))}


def _entries(loop: Loop) -> set[tuple[int, int]]:
    outside = set(loop.graph.places) - loop.inside
    return {(place, target) for place in outside for target in loop.graph.code[place].targets if target in loop.inside}


def _rescaled(loop: Loop, name: str, factors: list[Value]) -> Graph:
    """The way in counts as a round with the last factor. With no `factors`, it is a trial, to see what they are."""
    graph, span, entries = loop.graph, loop.graph.code[loop.head].span, _entries(loop)
    number, one, base = Var(span, name), Const(span, 1), Var(span, fresh(shown_name(name)))
    counts = [Var(span, fresh(shown_name(name))) for _ in factors]
    last = Const(span, factors[-1] if factors else None)
    entering = [(base.name, op("/", number, last) if factors else number), (name, last)]
    entering += [(count.name, Const(span, 0)) for count in counts]
    gains = [*(op("counted", op("==", number, Const(span, x))) for x in factors[:-1]), one]
    exponents: list[Expr] = [*counts]
    exponents[-1:] = [reduce(partial(op, "-"), exponents[::-1])] if counts else []
    powers = [op("^", Const(span, factor), exponent) for factor, exponent in zip(factors, exponents) if factor != 1]
    leaving = [(name, reduce(partial(op, "*"), [number, base, *powers]))]

    def detour(place: int, target: int) -> Assignments:
        leaves = place in loop.inside and target in loop.exits and name in graph.live[target]
        return entering if (place, target) in entries else leaving if leaves else []

    def edit(assembler: Assembler, place: int, targets: Targets) -> None:
        if place == loop.head:
            assembler.assign_all([*((n.name, op("+", n, gain)) for n, gain in zip(counts, gains)), (name, one)])
        assembler.detoured(graph.code[place], targets, [detour(place, target) for target in graph.code[place].targets])

    return edited(graph, edit)


def _factors(loop: Loop, name: str) -> list[Value]:
    """With 1 last and 0 first. There are none if the loop does anything else with the number."""
    graph, starts = loop.graph, [target for _, target in _entries(loop)]
    way_in = graph.reachable(starts, loop.inside - {loop.head})
    nested = any(head in loop.inside and head != loop.head for head in loops_of(graph))
    if nested or not way_in.isdisjoint(writers(graph)[name]) or not _is_only_scaled(loop, name):
        return []
    if not all(name in graph.live[place] for place in starts):
        return []
    trial, span = _rescaled(loop, name, []), graph.code[loop.head].span
    heads = [place for place, head in enumerate(trial.code) if isinstance(head, Head) and head.span == span]
    found = ranges_of(trial).before.get(heads[0] - 1, {}).get(name, ANY).values if len(heads) == 1 else None
    factors = sorted((found or frozenset()) - {None}, key=lambda x: (x == 1, x != 0, x))
    return factors if len(factors) <= MOST_FACTORS and not {0, 1}.issuperset(factors) else []


def count_factors(graph: Graph) -> Graph:
    for loop in reversed(random_loops(graph)):
        for name in sorted(loop.writes.intersection(graph.live[loop.head]) - pinned(graph)):
            if factors := _factors(loop, name):
                return _rescaled(loop, name, factors)
    return graph
