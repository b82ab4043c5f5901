"""A demand says how much of a variable's value can affect the result. Demands flow backwards, from uses to definitions.

Two analyses share that flow, and each has a rule that passes the demand on an expression to its parts.

A variable is *linear* if it is only added, and multiplied by what is not linear itself, on its way to other such
variables and to the result. Nothing tests it, so the mean of the result is an affine function of the linear variables.

A value *matters up to* c if nothing can tell its numbers from c on apart. A comparison with a number that is at most k
makes its other side matter up to k + 1, or to k if it only asks whether k is reached. An operation that moves or ranks
items, or adds something that is not negative, passes its demand on, since `min(x, c)` of its result depends only on
that of its operands. Anything else needs them in full. The same is done downwards, with every number negated.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from oddly.analysis.dataflow import fixpoint
from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import Range
from oddly.analysis.transfer import carriers
from oddly.analysis.variables import pinned, writers
from oddly.base import derived
from oddly.ir import core
from oddly.ir.graph import Assign, Graph, Return
from oddly.ir.nodes import Expr, Var
from oddly.ir.rewrites import is_sealed
from oddly.values.operations import MOVES, RANKS
from oddly.values.value import Number

NONE, LINEAR, FULL = -math.inf, 0, math.inf
Demands = Mapping[str, Number]
# A rule is given an expression, the demand on it, its instruction's place, and the demands on variables so far. It
# gives the demands on the expression's parts by their positions, and any part that it leaves out is needed in full.
Rule = Callable[[Expr, Number, int, Demands], Mapping[int, Number]]


def _demands(graph: Graph, rule: Rule, on_result: Number, needed: Iterable[str] = ()) -> Demands:
    """The result has the largest demand on each variable that is read. Those that are `needed` are needed in full."""

    def pass_on(expr: Expr, demand: Number, place: int, demands: dict[str, Number]) -> None:
        if isinstance(expr, Var):
            demands[expr.name] = max(demands.get(expr.name, NONE), demand)
        elif not is_sealed(expr):
            on_parts = rule(expr, demand, place, demands)
            for position, part in enumerate(expr.parts):
                pass_on(part, on_parts.get(position, FULL), place, demands)

    def go_over(known: dict[str, Number]) -> dict[str, Number]:
        demands = dict(known)
        for place in sorted(ranges_of(graph).before, reverse=True):
            instruction = graph.code[place]
            demand = on_result if type(instruction) is Return else FULL
            if not graph.is_idle(place):
                own = demands.get(instruction.name, NONE) if type(instruction) is Assign else demand
                pass_on(instruction.value, own, place, demands)
        return demands

    return fixpoint(go_over, dict.fromkeys([*pinned(graph), *needed], FULL))


def linear_parts(expr: Expr, findings: Findings, own: Collection[str]) -> list[int]:
    """The result has the positions of the parts in which an expression is affine.

    That is one side of a product, and preferably the one that reads the instruction's `own` variable.
    """
    if isinstance(expr, core.If):
        return [1, 2]
    if not isinstance(expr, core.Op) or not all(findings.of(operand).numeric for operand in expr.operands):
        return []
    if expr.name == "*":
        return [max((0, 1), key=lambda n: (not expr.parts[n].free.isdisjoint(own), len(expr.parts[n].free)))]
    return list(range(len(expr.operation.signs) or expr.name in ("/", "negative", "positive")))


@derived
def linear_variables(graph: Graph) -> frozenset[str]:
    ranges = ranges_of(graph)

    def rule(expr: Expr, demand: Number, place: int, demands: Demands) -> Mapping[int, Number]:
        return dict.fromkeys(linear_parts(expr, ranges.at[place], graph.code[place].writes), demand)

    demands = _demands(graph, rule, LINEAR, [name for name in writers(graph) if not ranges.held(name).numeric])
    return frozenset(name for name in writers(graph) if demands.get(name) != FULL)


def caps_of(graph: Graph, sign: int) -> Demands:
    """The result says up to what number each variable, times this sign, matters."""
    return _demands(graph, partial(_matters, graph, sign), FULL)


def top(held: Range, sign: int) -> Number:
    """The result is the most that a whole number in the range can be once it is multiplied by the sign."""
    return (held.high if sign > 0 else -held.low) if held.integral else math.inf


def _matters(graph: Graph, sign: int, expr: Expr, cap: Number, place: int, caps: Demands) -> Mapping[int, Number]:
    parts = [ranges_of(graph).at[place].of(part) for part in expr.parts]
    match expr:
        case core.If():
            return {1: cap, 2: cap}
        case core.Let(name=name):
            return {0: caps.get(name, NONE), 1: cap}
        case core.Each(name=name, gather=gather):
            on_items = caps.get(name, NONE) if parts[0].only("list") else FULL
            return {0: on_items, 1: cap if gather in ("items", "lists") else FULL}
        case core.Op():
            return _matters_to_operands(expr, parts, sign, cap)
    return {}


def _matters_to_operands(expr: core.Op, operands: list[Range], sign: int, cap: Number) -> Mapping[int, Number]:
    name, row = expr.name, expr.operation
    flat = [x.integral or (x.only("list") and x.items.integral) for x in operands]
    if MOVES in row.traits or (RANKS in row.traits and all(flat)):
        return dict.fromkeys(carriers(row, operands), cap if row.gives in ("item", "items", "rows") else NONE)
    if name == "+" and all(x.only("list") for x in operands):
        return {0: cap, 1: cap}
    if name in ("in", "count") and len(operands) == 2:
        among = int(name == "in")
        return {among: top(operands[1 - among], sign) + 1} if flat[among] and operands[among].only("list") else {}
    if not all(x.integral for x in operands):
        return {}
    if row.signs:
        return {0: cap} if top(operands[1], -sign * row.signs[1]) <= 0 else {}
    if row.mirror:
        larger = int(top(operands[1], sign) > top(operands[0], sign))
        asks_if_reached = (row.mirror if larger else name) in ((">=", "<") if sign > 0 else ("<=", ">"))
        return {larger: top(operands[1 - larger], sign) + (not asks_if_reached)}
    return {}
