"""A number that a loop only scales is replaced by counts of the factors, which are running totals.

`analysis.invariance` proves that a round multiplies the number by whatever the round would make of 1. Where the ranges
show that to be one of a few factors, each is counted, and multiplied in on the way out. The rounds are counted in place
of the last factor, so that two factors need only one total.

    for i in 1..1000 { bet = money / 5; money += 2 * bet if flip() else -bet }
    for i in 1..1000 { wins += flip() }; money *= (7/5)^wins * (4/5)^(1000 - wins)
"""

from functools import partial, reduce

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.invariance import is_only_scaled
from oddly.analysis.ranges import ANY
from oddly.analysis.variables import pinned, writers
from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.core import op
from oddly.ir.graph import Graph, Head, Tally
from oddly.ir.loops import Loop, loops_of, random_loops
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.optimise.reductions.edits import edited
from oddly.values.value import Value

MOST_FACTORS = 6


def _rescaled(loop: Loop, name: str, factors: list[Value]) -> Graph:
    """The loop is rewritten to count these factors, and the way in counts as a round with the last of them.

    With no `factors`, the result is only a trial, whose ranges show what the factors are.
    """
    graph, span, entries = loop.graph, loop.graph.code[loop.head].span, loop.entries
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
    """The result lists what a round can multiply the number by, 0 first and 1 last, if that is all it does with it."""
    graph, starts = loop.graph, [target for _, target in loop.entries]
    way_in = graph.reachable(starts, loop.inside - {loop.head})
    nested = any(head in loop.inside and head != loop.head for head in loops_of(graph))
    if nested or not way_in.isdisjoint(writers(graph)[name]) or not is_only_scaled(loop, name):
        return []
    if not all(name in graph.live[place] for place in starts):
        return []
    trial, span = _rescaled(loop, name, []), graph.code[loop.head].span
    heads = [place for place, head in enumerate(trial.code) if isinstance(head, Head) and head.span == span]
    values = ranges_of(trial).before.get(heads[0] - 1, {}).get(name, ANY).values if len(heads) == 1 else None
    factors = sorted((values or frozenset()) - {None}, key=lambda x: (x == 1, x != 0, x))
    return factors if len(factors) <= MOST_FACTORS and not {0, 1}.issuperset(factors) else []


def count_factors(graph: Graph) -> Graph:
    for loop in () if Tally in map(type, graph.code) else reversed(random_loops(graph)):  # whose edges take no detours
        for name in sorted(loop.carried - pinned(graph)):
            if factors := _factors(loop, name):
                return _rescaled(loop, name, factors)
    return graph
