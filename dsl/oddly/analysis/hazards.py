"""A hazard is a place where a program fails once a counter has run further than it was followed.

Proven bounds leave the least likely runs of an endless loop unexplored. Ranges reach any distance, but they see
failures that cannot happen, wherever two numbers are related or a test rules a value out. So a hazard is only the plain
case: a divisor, index, number of sides, library argument or assertion that is not shown to be safe, and is linear in
one whole number which has no bound and which no test mentions.

    while flip() { at += d{-1, 1} }; return 1 / (at - 5000)    # `at` has no bound, and 5000 is a whole number
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from oddly.analysis.interpreter import DEEPEST_CALL, Env, Findings, Ranges, TooLong
from oddly.analysis.ranges import ANY, range_of
from oddly.base import Span
from oddly.ir import core
from oddly.ir.graph import Branch, Fail, Graph, Tally
from oddly.ir.nodes import Const, Expr
from oddly.values.value import Value


class Affine(NamedTuple):
    """A line is an expression `slope * x + offset`, where `x` is the one unbounded whole number in it."""

    slope: Fraction
    offset: Fraction


def is_proved_safe(graph: Graph, variables: dict[str, Value]) -> bool:
    """A graph is proved safe if ranges show that no run can fail when it starts with these variables."""
    with suppress(TooLong):
        return _cannot_fail(graph, {name: range_of(value) for name, value in variables.items()}, DEEPEST_CALL)
    return False


def _cannot_fail(graph: Graph, given: Env, depth: int) -> bool:
    """Ranges count a call as risky if it only loops or observes, so each such call is opened."""
    if not depth or Tally in map(type, graph.code):
        return False
    ranges = Ranges(graph, given)
    for place, env in ranges.before.items():
        instruction, findings = graph.code[place], ranges.at[place]
        if isinstance(instruction, Fail) or (isinstance(instruction, Branch) and not ranges.of(place).only("truth")):
            return False
        for node in findings.risky:
            if not isinstance(node, core.Call) or node.function.recursive:
                return False
            if not _cannot_fail(node.function.graph, _start_of(node, env, findings), depth - 1):
                return False
    return True


def _start_of(call: core.Call, env: Env, findings: Findings) -> Env:
    """A call starts with its variables in these ranges."""
    function = call.function
    return function.variables([*map(findings.of, call.parts), *(env.get(name, ANY) for name in function.hidden)])


def hazards_in(graph: Graph, variables: dict[str, Value]) -> list[Span]:
    """The result lists the hazards of a graph that starts with these variables, as far as ranges can be found."""
    with suppress(TooLong):
        return list(_hazards(graph, {name: range_of(value) for name, value in variables.items()}, DEEPEST_CALL))
    return []


def _hazards(graph: Graph, given: Env, depth: int) -> Iterator[Span]:
    if not depth or Tally in map(type, graph.code):
        return
    ranges, branches = Ranges(graph, given), [x for x in graph.code if isinstance(x, Branch)]
    failures = {place for place in ranges.before if isinstance(x := graph.code[place], Fail) and x.assumption}
    assertions = [branch for branch in branches if branch.targets[1] in failures]
    tests = [branch.value for branch in branches if branch not in assertions]
    tests += [node.condition for node in graph.nodes if isinstance(node, core.If)]
    tested = {name for test in tests for name in test.free}
    for place, env in sorted(ranges.before.items()):
        instruction, findings = graph.code[place], ranges.at[place]
        if instruction in assertions and core.is_op(test := instruction.value, "<", "<=", ">", ">="):
            margin = _sum(test.parts, (1, -1), findings)
            if margin and margin.slope and tested.isdisjoint(test.free):
                yield test.span
        for node in (node for node in instruction.value.walk() if node in findings.risky):
            if isinstance(node, core.Call) and not (node.function.span.source.library or node.function.recursive):
                if tested.isdisjoint(node.free):
                    yield from _hazards(node.function.graph, _start_of(node, env, findings), depth - 1)
            elif tested.isdisjoint(node.free) and _is_hazard(node, findings):
                yield node.span


def _is_hazard(risky: Expr, findings: Findings) -> bool:
    if core.is_op(risky, "/", "//", "%"):
        divisor = _line(risky.parts[1], findings)
        return bool(divisor and divisor.slope and (divisor.offset / divisor.slope).denominator == 1)
    match risky:
        case core.Op(name="item", operands=(whole, operand)) if findings.of(whole).layout:
            pass
        case core.Roll(faces=operand) if findings.of(operand).low < 1:
            pass
        case core.Call(function=function, arguments=(operand,)) if not function.recursive:
            pass
        case _:
            return False
    return bool((line := _line(operand, findings)) and line.slope)


def _line(expr: Expr, findings: Findings) -> Affine | None:
    """An expression has a line if it is linear in at most one unbounded whole number."""
    held = findings.of(expr)
    if isinstance(expr, Const) and held.numeric:
        return Affine(Fraction(0), Fraction(held.low))
    if not isinstance(expr, core.Op):
        is_counter = held.kinds == {"whole"} and (held.low == -math.inf or held.high == math.inf)
        return Affine(Fraction(1), Fraction(0)) if is_counter else None
    if expr.operation.signs:
        return _sum(expr.parts, expr.operation.signs, findings)
    if expr.name in ("*", "/") and (a := _line(expr.parts[0], findings)) and (b := _line(expr.parts[1], findings)):
        a, b = (b, a) if b.slope and expr.name == "*" else (a, b)
        if b.offset and not b.slope:
            factor = b.offset if expr.name == "*" else 1 / b.offset
            return Affine(a.slope * factor, a.offset * factor)
    return None


def _sum(terms: tuple[Expr, ...], signs: tuple[int, ...], findings: Findings) -> Affine | None:
    a, b = (_line(term, findings) for term in terms)
    if not (a and b) or (a.slope and b.slope):
        return None
    return Affine(*(signs[0] * x + signs[1] * y for x, y in zip(a, b)))
