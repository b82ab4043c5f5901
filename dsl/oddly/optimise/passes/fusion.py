"""Fusion adds up the items of a comprehension as they are made, so that they never need to be a list.

It matches an operation whose row has a `summand`, applied to a comprehension. The same items are worked out in the
same order, and added in that order.

    count([d6 > 4 for i in 1..50])    # 2^50 lists
    sum(counted(d6 > 4) for i in 1..50)    # one convolution

Likewise the `values` of a map that is made with one entry for each of some `unique` items are listed without the map.
"""

from dataclasses import replace
from functools import reduce

from oddly.ir.core import Each, If, Let, Op, has_one_entry_each
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.ir.rewrites import with_expressions


def fuse(graph: Graph) -> Graph:
    return with_expressions(graph, fused)


def fused(expr: Expr) -> Expr | None:
    match expr:
        case Op(operands=(Each(gather="items" | "lists") as each,)) if expr.operation.summand is not None:
            return _total(each, expr.operation.summand)
        case Op(name="values", operands=(Let(body=body) as let,)):
            return replace(let, body=inner) if (inner := fused(replace(expr, operands=(body,)))) else None
        case Op(name="values", operands=(Op(operands=(Each() as each,)) as entries,)) if has_one_entry_each(entries):
            return replace(each, body=each.body.parts[1])
    return None


def _total(items: Expr, summand: tuple[str, ...]) -> Expr:
    """The result adds up the items of a list expression, which must have the form that lowering gives
    comprehensions.
    """
    match items:
        case Each(gather=gather, body=body):
            return replace(items, gather="sum", body=(_term if gather == "items" else _total)(body, summand))
        case Let(body=body):
            return replace(items, body=_total(body, summand))
        case If(then=then, otherwise=otherwise):
            return replace(items, then=_total(then, summand), otherwise=_total(otherwise, summand))
        case Op(name="list", operands=(item,)):
            return _term(item, summand)
        case Const(value=()):
            return Const(items.span, 0)
        case Const():  # it has been worked out since
            return _total(Each(items.span, "items", name := fresh(), items, Var(items.span, name)), summand)
    raise AssertionError(items)


def _term(item: Expr, summand: tuple[str, ...]) -> Expr:
    if isinstance(item, Let):
        return replace(item, body=_term(item.body, summand))
    return reduce(lambda inner, name: Op(item.span, name, (inner,)), summand, item)
