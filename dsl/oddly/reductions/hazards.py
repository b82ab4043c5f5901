"""Hazards: the places where a program may fail once its numbers have grown further than they were followed.

Proven bounds leave the least likely runs of an endless loop unexplored, and an error in those would go unseen. So the
program is run on ranges. A hazard is something of the person's own that always fails if it is reached, or that is not
shown to be safe and is given a number that has no bound. What fails on bounded numbers is left to the exploring.

Ranges know nothing of how two numbers are related, as in `flip(a / (a + b))`, nor of a gap in the middle, as after
`if at != 0`. They would see hazards everywhere in those, so those are left to the exploring too.

    while flip() { at += d{-1, 1} }; return 1 / (at - 50)    # the divisor has no bound, and may be 0
"""

import math
from collections.abc import Iterator
from contextlib import suppress

from oddly.base import Span
from oddly.ir import core
from oddly.ir.graph import Branch, Fail, Graph, Tally
from oddly.ir.nodes import Expr, Var
from oddly.reductions.edits import writers
from oddly.reductions.ranges import DEEPEST_CALL, Env, Ranges, TooLong
from oddly.values.ranges import ANY, Range, range_of
from oddly.values.value import Value

DIVISIONS = ("/", "//", "%")
# These can fail only by their second operand: a divisor, an exponent or an index.
BY_SECOND = (*DIVISIONS, "^", "item", "with item")


def hazards_in(graph: Graph, variables: dict[str, Value]) -> list[Span]:
    """Lists the hazards of a graph that starts with these variables, as far as ranges can be found for it."""
    with suppress(TooLong):
        return list(_hazards(graph, {name: range_of(value) for name, value in variables.items()}, DEEPEST_CALL))
    return []


def _hazards(graph: Graph, given: Env, depth: int) -> Iterator[Span]:
    if not depth or Tally in map(type, graph.code):
        return
    ranges = Ranges(graph, given)
    for place, env in sorted(ranges.before.items()):
        instruction, found = graph.code[place], ranges.at[place]
        if isinstance(instruction, Fail) and any(map(_is_unbounded, env.values())):
            yield instruction.span
        for node in (node for node in instruction.value.walk() if node in found.risky):
            if isinstance(node, core.Call) and not (node.function.span.source.library or node.function.recursive):
                arguments = [*map(found.of, node.parts), *(env.get(name, ANY) for name in node.function.hidden)]
                yield from _hazards(node.function.graph, node.function.variables(arguments), depth - 1)
            elif _is_hazard(node, ranges, place):
                yield node.span


def _is_hazard(risky: Expr, ranges: Ranges, place: int) -> bool:
    found = ranges.at[place]
    if ANY in map(found.of, risky.parts):  # nothing is known of where that came from
        return False
    deciding = risky.parts[1:2] if core.is_op(risky, *BY_SECOND) else risky.parts
    if core.is_op(risky, *DIVISIONS) and _is_tested(deciding[0], ranges.graph):
        return False
    unbounded = [part for part in deciding if _is_unbounded(found.of(part))]
    return not found.of(risky).kinds or any(_sources(part, ranges, place) == 1 for part in unbounded)


def _is_tested(divisor: Expr, graph: Graph) -> bool:
    """Tells whether the program tests the variables of a divisor for equality with something, as a guard would."""
    guards = [node.condition for node in graph.nodes if isinstance(node, core.If)]
    guards += [instruction.value for instruction in graph.code if isinstance(instruction, Branch)]
    return any(core.is_op(test, "==", "!=") and test.free & divisor.free for guard in guards for test in guard.walk())


def _sources(expr: Expr, ranges: Ranges, place: int) -> int:
    """Counts the unbounded numbers that a value is made from, looking through variables that are set in one place."""
    if not _is_unbounded(ranges.at[place].of(expr)):
        return 0
    if isinstance(expr, Var) and len(places := writers(ranges.graph).get(expr.name, [])) == 1 and places[0] < place:
        return _sources(ranges.graph.code[places[0]].value, ranges, places[0]) or 1
    return sum(_sources(part, ranges, place) for part in expr.parts if isinstance(expr, core.Op)) or 1


def _is_unbounded(held: Range) -> bool:
    return held.numeric and bool(held.kinds) and (held.low == -math.inf or held.high == math.inf)
