"""A set is worked on as a list without repeats, for as long as nothing depends on its order.

A list of dice or cards can stay unrolled, and the reductions know the operations on lists. Every set is first written
`as set(xs)`. Each operation on such forms is then done on their lists instead, from the inside out, and a variable
that is only ever given such a form holds the list.

    len(set(repeat(23, d365)) | {1})    # 365^23 lists
    len(unique(unique(repeat(23, d365)) + [1]))

A list has many orders where a set has one, so a variable that a loop changes holds a list only when a reduction asks.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from oddly.ir import core
from oddly.ir.core import Each, If, Op, is_op, once, op
from oddly.ir.graph import Assign, Branch, Graph
from oddly.ir.loops import loops_of
from oddly.ir.nodes import DECIDES, Const, Expr, Var, fresh, rebuilt
from oddly.values.value import FALSE, Set

BLIND = ("len", "count", "max", "min", "sorted", "not", "truth", "bool")  # to the order of their first operand


def as_lists(graph: Graph, *, in_loops: bool = False) -> Graph:
    if not any(is_op(node, "as set") or (isinstance(node, Const) and type(node.value) is Set) for node in graph.nodes):
        return graph
    assignments = [x for x in graph.code if isinstance(x, Assign)]
    held = {x.name for x in assignments}.difference(
        graph.live[graph.start],
        *[node.free for node in graph.nodes if isinstance(node, core.Query | core.Reference)],
        *[node.function.hidden for node in graph.nodes if isinstance(node, core.Call)],
        *[loop.writes for loop in loops_of(graph).values() if not in_loops],
    )
    while others := {x.name for x in assignments if x.name in held and not _members(_rewritten(x.value, held))}:
        held -= others
    code = []
    for old in graph.code:
        new = _rewritten(old.value, held)
        takes_list = isinstance(old, Branch) or not held.isdisjoint(old.writes)
        new = (takes_list and _members(new)) or new
        code.append(old if new is old.value else replace(old, value=new))
    return graph if code == graph.code else Graph(code, graph.start, owner=graph.owner)


def _members(expr: Expr) -> Expr | None:
    if isinstance(expr, Const) and type(expr.value) is Set:
        return Const(expr.span, expr.value.members)
    return expr.parts[0] if is_op(expr, "as set") else None


def _rewritten(expr: Expr, held: Collection[str]) -> Expr:
    match expr:
        case Var(name=name):
            return op("as set", expr) if name in held else expr
        case core.Query():
            return expr
        case core.Let(name=name, value=value, body=body) if members := _members(_rewritten(value, held)):
            expr = replace(expr, value=members, body=_rewritten(body, {*held, name}))
        case _:
            expr = rebuilt(expr, lambda part: _rewritten(part, held))
    match expr:
        case core.Let(body=body) if members := _members(body):
            return op("as set", replace(expr, body=members))
        case If(condition=condition, then=then, otherwise=otherwise):
            test = _members(condition) or condition
            if (yes := _members(then)) and (no := _members(otherwise)):
                return op("as set", If(expr.span, test, yes, no))
            return expr if test is condition else replace(expr, condition=test)
        case Op():
            return _on_lists(expr) or expr
    return expr


def _in_any_order(expr: Expr) -> Expr:
    """A comprehension over a set, whose own order does not matter, may take the members in any order."""
    members = _members(expr.items) if isinstance(expr, Each) and not expr.effects & DECIDES else None
    return replace(expr, items=members) if isinstance(expr, Each) and members else expr


def _on_lists(expr: Op) -> Expr | None:
    span, name, operands = expr.span, expr.name, expr.operands

    def those(gather: str, xs: Expr, ys: Expr, body: Callable[[Var, Expr], Expr]) -> Expr:
        x = Var(span, fresh())
        return once(xs, lambda a: once(ys, lambda b: Each(span, gather, x.name, a, body(x, op("in", x, b)))))

    def kept(xs: Expr, ys: Expr, *, inside: bool) -> Expr:
        def alone(x: Var, test: Expr) -> Expr:
            return If(span, test if inside else op("not", test), op("list", x), Const(span, ()))

        return those("lists", xs, ys, alone)

    match name, [_members(operand) for operand in operands]:
        case "in", [_, Expr() as xs]:
            return Op(span, name, (operands[0], xs))
        case "as set", _ if is_op(operands[0], "unique") and _members(inner := operands[0].parts[0]):
            return inner
        case "copy", [Expr()]:
            return operands[0]
        case "with member", [Expr() as xs, _]:
            return op("as set", op("unique", Op(span, "+", (xs, op("list", operands[1])))))
        case "without", [Expr() as xs, _]:
            return op("as set", Op(span, name, (xs, operands[1])))
        case "|" | "updated", [Expr() as xs, Expr() as ys]:
            return op("as set", op("unique", Op(span, "+", (xs, ys))))
        case "&" | "-", [Expr() as xs, Expr() as ys]:
            return op("as set", kept(xs, ys, inside=name == "&"))
        case "<=" | ">=", [Expr() as xs, Expr() as ys] if not (expr.effects & DECIDES):
            return those("all", *((xs, ys) if name == "<=" else (ys, xs)), lambda x, test: test)
        case "==" | "!=", [Expr() as xs, Expr() as ys]:

            def equal(a: Expr, b: Expr) -> Expr:
                within = those("all", b, a, lambda x, test: test)
                return If(span, op("==", op("len", a), op("len", b)), within, Const(span, FALSE))

            test = once(xs, lambda a: once(ys, lambda b: equal(a, b)))
            return test if name == "==" else op("not", test)
        case _, [first, *_] if name in BLIND and (len(operands) == 1 or name == "sorted"):
            blind = first or _in_any_order(operands[0])
            return None if blind is operands[0] else Op(span, name, (blind, *operands[1:]))
    return None
