"""It is a slip to join faces that are lists of numbers with `+`, where they were meant to be added like vectors.

Joining can be meant too, as for two chests of coins. So it takes more evidence: either what is done with the result
fits the length of one face, or nothing shows and the faces hold a 0 or less, as counts of symbols and steps do.
"""

import math
import re

from oddly.analysis.ranges import JoinedFaces, Origin
from oddly.ir import core
from oddly.ir.nodes import Const, Expr
from oddly.lint.findings import Context, Slip
from oddly.syntax.quotes import quoted


def joined_faces(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds faces that are lists and are joined by `+`, where their use shows that a sum was meant."""
    if expr.name not in ("+", "item", "unpack", "==", "!=") or not context.is_rolled(expr):
        return None
    if not (joined := _mistaken(expr, context)):
        return None
    total = joined.total
    assert isinstance(total, Expr)
    texts = [quoted(term.span) for term in _terms(total)]
    target = f"{texts[0]} = " if re.match(rf"{re.escape(texts[0])}\s*\+=", quoted(total.span)) else ""
    hint = f"To add them item by item, write `{target}[sum(column) for column in zip({', '.join(texts)})]`."
    return Slip("`+` joins these lists end to end, and adds none of their numbers.", hint, total.span)


def _mistaken(expr: core.Op, context: Context) -> JoinedFaces | None:
    """The result is the joined faces that this expression takes for a single face, if there are any."""
    if expr.name == "+":
        outer = context.around[0] if context.around else None
        if not isinstance(outer, core.Query | core.If | core.Given | None) or any(map(_is_number, _terms(expr))):
            return None
        faces = [held for held in map(context.range, _terms(expr)) if held.origin is Origin.FACE]
        has_zero = any(-math.inf < face.elements.low <= 0 for face in faces)
        return context.range(expr).joined if has_zero else None
    if expr.name in ("==", "!="):
        a, b = map(context.range, expr.operands)
        return next((x.joined for x, y in ((a, b), (b, a)) if x.joined and x.joined.width == y.length), None)
    amount = expr.operands[1].value if isinstance(expr.operands[1], Const) else None
    if type(amount) is not int or not (joined := context.range(expr.operands[0]).joined):
        return None
    return joined if (0 <= amount < joined.width if expr.name == "item" else amount == joined.width) else None


def _terms(expr: Expr) -> list[Expr]:
    return [term for part in expr.parts for term in _terms(part)] if core.is_op(expr, "+") else [expr]


def _is_number(expr: Expr) -> bool:
    """This test needs only a glance at the expression, which spares most sums the work of a survey."""
    plain = expr.faces if isinstance(expr, core.Roll) else expr
    return isinstance(plain, Const) and type(plain.value) is int
