"""Saturation: a number that is only compared with small ones stops counting past them.

An expression *matters up to* c if nothing can tell its values from c on apart, in any item of it. A comparison with a
number that is at most k makes its other side matter up to k + 1, or to k if it only asks whether k is reached. What
moves items about, takes their extremes, or adds something that is not negative, passes that on to its operands, since
`min(x, c)` of its result hangs only on that of theirs. Anything else needs them in full. The same is done downwards.

    while min(copies) == 0 { copies[d6 - 1] += 1 }    # endlessly many states
    while min(copies) == 0 { i = d6 - 1; copies[i] = min(copies[i] + 1, 1) }    # 64
"""

import math
from collections import defaultdict
from dataclasses import replace

from oddly.ir import core
from oddly.ir.core import Op
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import Expr, Var
from oddly.optimise.passes.totals import mark_totals
from oddly.optimise.reductions.edits import op, pinned, random_loops, with_values, writers
from oddly.optimise.reductions.ranges import Findings, ranges_of
from oddly.values.operations import EXTREMES
from oddly.values.ranges import COLLECTIONS, NEVER, Range
from oddly.values.value import Number

# The operands whose numbers these give back, moved about. Of a map they take the values, and of text nothing.
PASSING = {"item": (0,), "get": (0, 2), "with item": (0, 2), "values": (0,)}
PASSING_LISTS = ("listed", "reversed", "sorted", "slice", "unpack")


class Demands:
    """How far each variable matters, upwards if `sign` is 1. Amounts are multiplied by the sign."""

    def __init__(self, graph: Graph, sign: int) -> None:
        self.sign, ranges = sign, ranges_of(graph)
        self.caps = defaultdict[str, Number](lambda: -math.inf, dict.fromkeys(pinned(graph), math.inf))
        before = None
        while before != (before := dict(self.caps)):
            for place in reversed(graph.places):
                instruction = graph.code[place]
                need = self.caps[instruction.name] if type(instruction) is Assign else math.inf
                self.demand(instruction.value, need, ranges.at[place])

    def top(self, found: Range) -> Number:
        return (found.high if self.sign > 0 else -found.low) if found.integral else math.inf

    def bottom(self, found: Range) -> Number:
        return (found.low if self.sign > 0 else -found.high) if found.integral else -math.inf

    def demand(self, expr: Expr, need: Number, found: Findings) -> None:
        needs: list[Number] = [math.inf] * len(expr.parts)
        match expr:
            case Var(name=name):
                self.caps[name] = max(self.caps[name], need)
            case core.If():
                needs[1:] = need, need
            case core.Let(name=name):
                needs = [self.caps[name], need]
            case core.Each(name=name, gather=gather):
                needs[0] = self.caps[name] if found.of(expr.items).only("list") else math.inf
                needs[1] = need if gather in ("items", "lists") else math.inf
            case Op():
                for place, amount in self.of_operands(expr, need, [found.of(part) for part in expr.parts]).items():
                    needs[place : place + 1] = [amount] * (place < len(needs))
        for part, amount in zip(expr.parts, needs):
            self.demand(part, amount, found)

    def of_operands(self, expr: Op, need: Number, operands: list[Range]) -> dict[int, Number]:
        name, row, first = expr.name, expr.operation, operands[0] if operands else None
        if first is None:
            return {}
        flat = [x.integral or (x.only("list") and x.items.integral) for x in operands]
        if name in PASSING or (name in PASSING_LISTS and first.only("list") and (name != "sorted" or flat[0])):
            return dict.fromkeys(PASSING.get(name, (0,)), need)
        joins = name == "+" and all(x.only("list") for x in operands)
        if name == "list" or joins or (row.largest is not None and all(flat) and (len(flat) == 1 or first.integral)):
            return dict.fromkeys(range(len(operands)), need)
        if name == "len":
            return {0: -math.inf}
        if name in ("in", "count") and len(operands) == 2:
            place = int(name == "in")
            return {place: self.top(operands[1 - place]) + 1} if flat[place] and operands[place].only("list") else {}
        if not all(x.integral for x in operands):
            return {}
        if row.signs:
            gain = self.bottom(operands[1]) if row.signs[1] > 0 else -self.top(operands[1])
            return {0: need} if gain >= 0 else {}
        if row.mirror:
            place = int(self.top(operands[1]) > self.top(operands[0]))
            reached = (row.mirror if place else name) in ((">=", "<") if self.sign > 0 else ("<=", ">"))
            return {place: self.top(operands[1 - place]) + (not reached)}
        return {}


def _capped(value: Expr, cap: int, demands: Demands, found: Findings) -> Expr:
    held = found.of(value)
    if core.is_op(value, "with item"):
        return replace(value, operands=(*value.parts[:2], _capped(value.parts[2], cap, demands, found)))  # type: ignore[call-arg]
    if isinstance(value, core.Repeat) or (isinstance(value, core.Each) and value.gather == "items"):
        return replace(value, body=_capped(value.body, cap, demands, found))
    if held.only("whole") and demands.top(held) > cap:
        return op(EXTREMES[demands.sign < 0], value, demands.sign * cap)
    return value


def _numbers_in(found: Range) -> Range:
    return _numbers_in(found.items) if found.kinds and found.kinds <= COLLECTIONS and found.item else found


def saturate(graph: Graph) -> Graph:
    ranges, totals = ranges_of(graph), mark_totals(graph).totals
    for sign in (1, -1):
        demands, values = Demands(graph, sign), dict[int, Expr]()
        for name, cap in sorted(demands.caps.items()):
            loops = [loop for loop in random_loops(graph) if name in loop.writes and name in graph.live[loop.head]]
            kept = [totals.get(loop.head, {}).get(name) for loop in loops]
            # A clock, or a total that its loop never tests, is no state as it is.
            if abs(cap) == math.inf or any(total and (total.tick or not total.tests) for total in kept):
                continue
            held = [_numbers_in(ranges.before.get(loop.head, {}).get(name, NEVER)) for loop in loops]
            if any(x.integral and demands.top(x) > cap for x in held):
                for place in writers(graph)[name]:
                    values[place] = _capped(graph.code[place].value, int(cap), demands, ranges.at[place])
        if values:
            return with_values(graph, values)
    return graph
