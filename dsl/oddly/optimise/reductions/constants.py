"""Constant propagation puts in what the ranges show to be known, and leaves out what they show to be needless.

Only what is safe goes. Besides, a test that keeps the larger of two whole numbers becomes `max`, which other reductions
know to commute.

    n = 3; for i in 1..n { if x > top { top = x } }; return {top: top, n: n}.top
    for i in 1..3 { top = max(top, x) }; return top
"""

from dataclasses import replace
from functools import partial

from oddly.analysis.interpreter import Findings, Ranges, ranges_of
from oddly.ir import core
from oddly.ir.core import Op, is_var, op, same
from oddly.ir.graph import Assign, Branch, Graph, Head, Tally
from oddly.ir.nodes import Const, Expr, Var, rebuilt, shown_name
from oddly.ir.rewrites import is_sealed, rewritten, substituted, unsealed_parts
from oddly.optimise.reductions.edits import with_values
from oddly.values.operations import EXTREMES
from oddly.values.value import TRUE

# Operations that give back an operand of this kind as it is.
CHECKS = {"listed": "list", "as list": "list", "truth": "truth", "event": "truth"}
CHECKS |= dict.fromkeys(["int", "first of range", "last of range"], "whole")


def put_in_constants(graph: Graph) -> Graph:
    ranges, values, jumps = ranges_of(graph), dict[int, Expr](), dict[int, int]()
    for place in ranges.before:
        old = graph.code[place]
        if graph.is_idle(place) or (
            isinstance(old, Branch) and len(ranges.taken[place]) == 1 and ranges.is_safe(place)
        ):
            jumps[place] = old.targets.index(ranges.taken[place][0])
        elif extreme := _as_extreme(graph, place, ranges):
            jumps[place], values[old.targets[0]] = 0, extreme
        elif isinstance(old, Tally):  # it must stay a loop over a tally, even if that is known
            values[place] = rebuilt(old.value, partial(_simpler, findings=ranges.at[place]))
        # A `for` loop is known by its head's value not being a constant.
        elif isinstance(old, Head) and old.value.parts:
            end = old.value.parts[0]
            values[place] = rewritten(old.value, {end: _simpler(end, ranges.at[place])}.get)
        else:
            values.setdefault(place, _simpler(old.value, ranges.at[place]))

    changed = jumps or any(new is not graph.code[place].value for place, new in values.items())
    return with_values(graph, values, skips=jumps) if changed else graph


def _as_extreme(graph: Graph, place: int, ranges: Ranges) -> Expr | None:
    branch = graph.code[place]
    if not (isinstance(branch, Branch) and core.is_op(branch.value, "<", "<=", ">", ">=") and ranges.is_safe(place)):
        return None
    then, test = graph.code[branch.targets[0]], branch.value
    if type(then) is not Assign or then.targets != branch.targets[1:] or branch.targets[0] in graph.joins:
        return None
    whole = all(ranges.at[place].of(side).only("whole") for side in test.parts) and not graph.is_idle(branch.targets[0])
    for own in (0, 1):
        if whole and is_var(test.parts[own], then.name) and same(test.parts[1 - own], then.value):
            return op(EXTREMES[core.is_op(test, "<", "<=") == (own == 0)], test.parts[own], then.value)
    return None


def _simpler(expr: Expr, findings: Findings) -> Expr:
    if isinstance(expr, Const) or is_sealed(expr):
        return expr
    if (result := findings.of(expr)).known and findings.is_safe(expr) and not isinstance(expr, core.Roll):
        return Const(expr.span, result.value, shown_name(expr.name) if isinstance(expr, Var) else None)
    match expr:
        case Var(unsure=True) if expr not in findings.risky:
            return replace(expr, unsure=False)
        case core.If(condition=condition) if findings.of(condition).known and findings.of(condition).only("truth"):
            if findings.is_safe(condition):
                return _simpler(expr.then if findings.of(condition).value is TRUE else expr.otherwise, findings)
        case Op(name=name, operands=(operand,)) if name in CHECKS and findings.of(operand).only(CHECKS[name]):
            return _simpler(operand, findings)
        case Op(name="unpack", operands=(operand, _)) if expr not in findings.risky and findings.of(operand).only(
            "list"
        ):
            return _simpler(operand, findings)
        case Op(name="item", operands=(Op(name="list" | "map") as whole, key)) if findings.is_safe(expr):
            layout, wanted = findings.of(whole).layout, findings.of(key)
            if layout and wanted.known and wanted.value in layout:
                items = whole.operands if whole.name == "list" else whole.operands[1::2]
                return _simpler(items[layout.index(wanted.value)], findings)
        case core.Let(name=name) if findings.is_safe(expr.value):
            value, body = _simpler(expr.value, findings), _simpler(expr.body, findings)
            if name not in body.free:
                return body
            if isinstance(value, Var) and not any(name in node.free for node in unsealed_parts(body) if _hides(node)):
                return substituted(body, name, value)
            return expr if (value, body) == expr.parts else replace(expr, value=value, body=body)
    return rebuilt(expr, lambda part: _simpler(part, findings))


def _hides(expr: Expr) -> bool:
    return is_sealed(expr) or isinstance(expr, core.Mention)
