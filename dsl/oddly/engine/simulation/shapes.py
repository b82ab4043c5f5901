"""What is certain about the values in a function is found here, before it is translated.

A shape is a range that keeps little but the kinds of a value and of its items. Many values have one shape, so a
function that is translated for the shapes of its arguments is translated only a few times.
"""

import math
from collections.abc import Sequence

from oddly.analysis.interpreter import Env, Findings, Interpreter, Ranges, TooLong
from oddly.analysis.ranges import ANY, COLLECTIONS, DEEPEST, Range, join, lists
from oddly.analysis.transfer import Effect, halves
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.nodes import Expr
from oddly.values.sizes import SHORT_LIST

Shapes = tuple[tuple[str, Range], ...]


def shape(held: Range, depth: int = DEEPEST) -> Range:
    """The result allows all that the range does."""
    if held.kinds.isdisjoint(COLLECTIONS) or not depth:
        return Range(held.kinds, -math.inf, math.inf) if held.kinds else held
    item, key = (part and shape(part, depth - 1) for part in (held.item, held.key))
    longest = next(most for most in (SHORT_LIST // 8, SHORT_LIST, math.inf) if held.longest <= most)
    return Range(held.kinds, -math.inf, math.inf, item=item, key=key, longest=longest)


class KeyedInterpreter(Interpreter):
    """This interpreter also follows the items of a list through a `key=`, so it shares no findings with the others."""

    longest_unrolled = 0

    def findings(self, expr: Expr, env: Env) -> Findings:
        self.range(expr, env, findings := Findings({}, set()))
        return findings

    def operation(self, expr: core.Op, operands: Sequence[Range]) -> Effect:
        if not expr.name.endswith(" by key"):
            return super().operation(expr, operands)
        pairs, item = operands[0], halves(operands[0])[1]
        return Effect(lists(item) if expr.name == "sorted by key" else item if operands == [pairs] else ANY, False)


def findings_in(graph: Graph, start: int, given: Env) -> tuple[dict[Expr, Range], set[Expr]]:
    """The result has the range of each expression that can be reached from `start`, and those that cannot fail."""
    ranges: dict[Expr, Range] = {}
    if start in graph.in_tallies(graph.places):  # whose rows were made from variables that may since have changed
        return {}, set()
    try:
        found = Ranges(graph, given, KeyedInterpreter(), None if start == graph.start else {start: given}).at.values()
    except TooLong:
        return {}, set()
    for findings in found:
        for expr, held in findings.ranges.items():
            ranges[expr] = join(held, ranges.get(expr, held))
    return ranges, set(ranges).difference(*(findings.risky for findings in found))
