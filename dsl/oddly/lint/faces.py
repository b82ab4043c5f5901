"""Faces that are lists of numbers, joined with `+` where they were meant to be added like vectors.

Joining can be meant too, as for two chests of coins. So it takes more evidence: either what is done with the result
fits the length of one face, or nothing shows and the faces hold a 0 or less, as counts of symbols and steps do.
"""

import re

from oddly.ir import core
from oddly.ir.nodes import Const, Expr
from oddly.lint.findings import Context, Finding
from oddly.syntax.quotes import quoted
from oddly.values.shapes import Shape


def joined_faces(expr: core.Op, context: Context) -> Finding | None:
    if expr.name != "+" or any(core.is_op(outer, "+") for outer in context.around[:1]):
        return None
    terms = _terms(expr)
    if any(map(_is_number, terms)) or not context.is_rolled(expr):
        return None
    shapes = [context.shape(term) for term in terms]
    faces = [shape for shape in shapes if shape.is_face and shape.length]
    vectors = all(x.only("list") and x.elements.only("number") and x.shortest == shapes[0].shortest for x in shapes)
    if not (vectors and faces and shapes[0].shortest >= 2 and _used_as_one_face(faces, context)):
        return None
    texts = [quoted(term.span) for term in terms]
    target = f"{texts[0]} = " if re.match(rf"{re.escape(texts[0])}\s*\+=", quoted(expr.span)) else ""
    hint = f"To add them item by item, write `{target}[sum(column) for column in zip({', '.join(texts)})]`."
    return Finding("`+` joins these lists end to end, and adds none of their numbers.", hint)


def _used_as_one_face(faces: list[Shape], context: Context) -> bool:
    length = faces[0].shortest
    match context.around[:1]:
        case [core.Op(name="item", operands=(_, Const(value=int(place))))]:
            return 0 <= place < length
        case [core.Op(name="unpack", operands=(_, Const(value=count)))]:
            return bool(count == length)
        case [core.Op(name="==" | "!=", operands=sides)]:
            return any(context.shape(side).length == length for side in sides)
        case [] | [core.Query() | core.If() | core.Given()]:
            return any(number <= 0 for face in faces for number in face.elements.numbers or ())
    return False


def _terms(expr: Expr) -> list[Expr]:
    return [term for part in expr.parts for term in _terms(part)] if core.is_op(expr, "+") else [expr]


def _is_number(expr: Expr) -> bool:
    """At a glance, which spares most sums the work of finding shapes."""
    plain = expr.faces if isinstance(expr, core.Roll) else expr
    return isinstance(plain, Const) and type(plain.value) is int
