"""Saturation makes a number that is only compared with small ones stop counting once it is past them.

`analysis.demands` finds up to what number each variable matters. Whatever is assigned to the variable is then held at
that cap, upwards or downwards.

    while min(copies) == 0 { copies[d6 - 1] += 1 }    # endlessly many states
    while min(copies) == 0 { i = d6 - 1; copies[i] = min(copies[i] + 1, 1) }    # 64
"""

import math
from dataclasses import replace

from oddly.analysis.demands import caps_of, top
from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import COLLECTIONS, NEVER, Range
from oddly.analysis.variables import writers
from oddly.ir import core
from oddly.ir.core import Op, op
from oddly.ir.graph import Graph
from oddly.ir.loops import random_loops
from oddly.ir.nodes import Expr
from oddly.optimise.passes.totals import mark_totals
from oddly.optimise.reductions.edits import with_values
from oddly.values.operations import EXTREMES


def _capped(value: Expr, cap: int, sign: int, findings: Findings) -> Expr:
    """The result is the value with each whole number that it makes held at the cap."""
    if isinstance(value, Op) and value.name == "with item":
        return replace(value, operands=(*value.parts[:2], _capped(value.parts[2], cap, sign, findings)))
    if isinstance(value, core.Repeat) or (isinstance(value, core.Each) and value.gather == "items"):
        return replace(value, body=_capped(value.body, cap, sign, findings))
    held = findings.of(value)
    return op(EXTREMES[sign < 0], value, sign * cap) if held.only("whole") and top(held, sign) > cap else value


def _numbers_in(held: Range) -> Range:
    return _numbers_in(held.items) if held.kinds and held.kinds <= COLLECTIONS and held.item else held


def saturate(graph: Graph) -> Graph:
    ranges, totals = ranges_of(graph), mark_totals(graph).totals
    for sign in (1, -1):
        values: dict[int, Expr] = {}
        for name, cap in sorted(caps_of(graph, sign).items()):
            loops = [loop for loop in random_loops(graph) if name in loop.carried]
            kept = [totals.get(loop.head, {}).get(name) for loop in loops]
            # A clock, or a total that its loop never tests, is no state as it is.
            if abs(cap) == math.inf or any(total and (total.tick or not total.tests) for total in kept):
                continue
            held = [_numbers_in(ranges.before.get(loop.head, {}).get(name, NEVER)) for loop in loops]
            if any(x.integral and top(x, sign) > cap for x in held):
                for place in writers(graph)[name]:
                    values[place] = _capped(graph.code[place].value, int(cap), sign, ranges.at[place])
        if values:
            return with_values(graph, values)
    return graph
