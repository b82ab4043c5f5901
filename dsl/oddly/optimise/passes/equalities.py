"""Where two values are tested to be equal, and one of them to be a constant, each is compared with the constant.

Equality is transitive and cannot fail, and both values are still worked out first, in their order. A card or a die
that is compared with a constant is only told apart from it, where two that are compared must be seen whole.

    deck[i][0] == deck[i + 1][0] == 14    # thirteen ranks to remember
    deck[i][0] == 14 and deck[i + 1][0] == 14    # two
"""

from oddly.ir.core import If, Let, Op, op, same
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.ir.rewrites import with_expressions
from oddly.values.value import ATOMS, FALSE


def compare_with_constants(graph: Graph) -> Graph:
    return with_expressions(graph, _with_the_constant)


def _with_the_constant(expr: Expr) -> Expr | None:
    match expr:
        case If(condition=Op(name="==", operands=(a, b)), then=Op(name="==", operands=(x, y)), otherwise=Const() as no):
            one, constant = (y, x) if isinstance(x, Const) else (x, y)
            fits = no.value is FALSE and isinstance(constant, Const) and type(constant.value) in ATOMS
            if fits and Const not in (type(a), type(b)) and (same(one, a) or same(one, b)):
                first, second = Var(a.span, fresh()), Var(b.span, fresh())
                both = If(expr.span, op("==", first, constant), op("==", second, constant), no)
                return Let(expr.span, first.name, a, Let(expr.span, second.name, b, both))
    return None
