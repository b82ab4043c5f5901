"""This module lowers dice terms, and the other spellings of rolls that come from the gaming table."""

from functools import reduce

from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.core import Each, Op, once
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.lower.scope import Scope
from oddly.syntax import habits, tree
from oddly.syntax.quotes import quoted
from oddly.values.suffixes import Cut
from oddly.values.value import TRUTHS


def dice_term(scope: Scope, node: tree.Dice) -> Expr:
    span, faces = node.span, node.faces
    count = Const(span, 1) if node.count is None else scope.lower(node.count)
    listed = _faces(scope, faces) if isinstance(faces, tree.Faces) else scope.lower(faces)
    amounts = tuple(scope.lower(suffix.amount) if suffix.amount else Const(span, None) for suffix in node.suffixes)
    weighted = isinstance(faces, tree.Faces) and faces.weights is not None
    return core.Roll(span, count, listed, weighted, tuple(suffix.meaning for suffix in node.suffixes), amounts)


def _faces(scope: Scope, node: tree.Faces) -> Expr:
    span, runs = node.span, list[Expr]()
    for place, face in enumerate(node.faces):
        weight = scope.lower(node.weights[place]) if node.weights else None
        item = scope.lower(face)
        if isinstance(face, tree.Range):
            runs.append(_each_with(item, weight) if weight else item)
            continue
        before = runs.pop().parts if runs and isinstance(runs[-1], Op) and runs[-1].name == "list" else ()
        runs.append(Op(span, "list", (*before, Op(span, "list", (item, weight)) if weight else item)))
    return reduce(lambda a, b: Op(span, "+", (a, b)), runs or [Op(span, "list", ())])


def _each_with(faces: Expr, weight: Expr) -> Expr:
    span, face = faces.span, Var(faces.span, fresh())
    return once(weight, lambda known: Each(span, "items", face.name, faces, Op(span, "list", (face, known))))


def rolls(scope: Scope, node: tree.Rolls) -> Expr:
    """`4 red` is the sum of four rolls. Whether a call rolls at all is checked once its function is linked."""
    count, one = node.count, node.one
    for word in (count, one):
        if isinstance(word, tree.Name) and not scope.knows(word.name):
            hint = habits.NAMES.get(word.name) or habits.NAMES.get(one.span.text)
            if hint or word is count:
                message = f"`{one.span.text}` cannot come after `{count.span.text}`."
                line = habits.for_line(node.span.source.text.split("\n")[node.span.line - 1][:200])
                raise OddlyError(message, line or hint or habits.MISSING_OPERATOR, one.span)
    body = scope.lower(one)
    if isinstance(body, Const | Var | core.Reference):
        raise not_rolled(node.span, count.span, one.span)
    return Op(node.span, "sum", (core.Repeat(node.span, scope.lower(count), body, as_dice=True),))


def not_rolled(whole: Span, count: Span, one: Span) -> OddlyError:
    hint = f"Write `{quoted(count)} * {quoted(one)}` to multiply."
    if one.text.isidentifier():
        hint += f" For separate rolls, make it a recipe: `def {one.text} = ...`."
    return OddlyError(f"`{one.text}` is one value, so `{whole.text}` cannot roll it again.", hint, whole)


def group(scope: Scope, node: tree.Group) -> Expr:
    span = node.span
    totals: Expr = scope.op(span, "list", *node.members)
    for suffix in node.suffixes:
        cut, amount = suffix.meaning, scope.lower(suffix.amount or tree.Literal(span, 1))
        assert isinstance(cut, Cut)
        if len(node.suffixes) == 1 and cut.keeps and isinstance(amount, Const) and amount.value == 1:
            return Op(span, "max" if cut.highest else "min", totals.parts)
        amount = core.op("number of dice", amount)
        ranked = Op(span, "sorted", (totals, Const(span, TRUTHS[cut.highest])))
        totals = core.op("slice", ranked, *((None, amount) if cut.keeps else (amount, None)), None)
    return Op(span, "sum", (totals,))


def is_labelled(scope: Scope, node: tree.Index) -> bool:
    """`2d6[fire]` and `3[STR]` are a number with a label, if the words in the brackets mean nothing else."""
    roll, words = node.container, list(tree.walk(node.key))
    is_dice = isinstance(roll, tree.Dice) and isinstance(roll.faces, tree.Literal)
    if tree.field_of(node) or not (is_dice or (isinstance(roll, tree.Literal) and type(roll.value) is int)):
        return False
    if isinstance(node.key, tree.Literal):
        return type(node.key.value) is str
    return all(
        isinstance(x, tree.Rolls) or (isinstance(x, tree.Name) and not scope.has_variable(x.name)) for x in words
    )
