"""This pass turns a comprehension over `tally` into a loop that goes face by face, and never lists the rolls.

The loop sees the same rows in the same order. Where the list goes straight to an `ORDERLESS` operation, it is sorted
as it grows, and cut to one item for an extreme, so that states merge. The length of a tally is a sum of ones, and the
different faces among some rolls are the rows of their tally.

    max(n for face, n in tally(30d6))    # 324,632 lists
    for row in tally(30d6) { kept = sorted(kept + [row[1]])[-1:] }; max(kept)    # at most 31 states for each count
"""

from collections.abc import Callable
from dataclasses import replace

from oddly.ir.comprehensions import as_loop
from oddly.ir.core import Draw, Each, Op, Pooled, Repeat, Roll, is_op
from oddly.ir.effects import linked
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Expr, fresh
from oddly.ir.rewrites import with_expressions
from oddly.values.operations import ORDERLESS


def go_face_by_face(graph: Graph) -> Graph:
    return with_expressions(graph, _as_loop)


def loop_for(wanted: Callable[[Each], bool], expr: Expr) -> Expr | None:
    """A `wanted` comprehension, alone or under an `ORDERLESS` operation, becomes a call of a loop."""
    span = expr.span
    match expr:
        case Each() if wanted(expr):
            return linked(as_loop(expr))
        case Op(operands=(Each() as each,)) if ORDERLESS in expr.operation.traits and wanted(each):
            kept = {True: (-1, None, None), False: (0, 1, None), None: (0, None, None)}[expr.operation.largest]
            ends = [Const(span, end) for end in kept]
            loop = as_loop(each, lambda items: Op(span, "slice", (Op(span, "sorted", (items,)), *ends)))
            return replace(expr, operands=(linked(loop),))
    return None


def _as_loop(expr: Expr) -> Expr | None:
    match expr:
        case Op(name="len", operands=(Op(name="tally") as rows,)):
            expr = Each(expr.span, "sum", fresh(), rows, Const(expr.span, 1))
        case Op(name="len", operands=(Op(name="unique", operands=(rolls,)),)) if _lists_rolls(rolls):
            return _as_loop(replace(expr, operands=(Op(expr.span, "tally", (Pooled(expr.span, (rolls,)),)),)))
    return loop_for(lambda each: is_op(each.items, "tally"), expr)


def _lists_rolls(expr: Expr) -> bool:
    if isinstance(expr, Each):
        return expr.gather == "items" and isinstance(expr.body, Roll)
    return isinstance(expr, Pooled | Repeat | Draw)
