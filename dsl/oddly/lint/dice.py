"""Dice that are rolled together where each was meant by itself, and faces that are joined where a sum was meant."""

from __future__ import annotations

import re

from oddly.analysis import core
from oddly.analysis.checks import mentions_dice
from oddly.analysis.core import Expr
from oddly.analysis.graph import Function
from oddly.analysis.inference import faces_of
from oddly.analysis.shapes import Shape, shape_of
from oddly.lint.context import Context, Doubt
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import DiceText, edited, quoted

USUAL_SIDES = frozenset([4, 6, 8, 10, 12, 20, 100])
ANY_ORDER = ("sum", "count", "len", "sorted", "in", "min", "max", "unique")  # these want the items of both lists


def rolled_once_for_all(roll: core.Roll, context: Context) -> Doubt | None:
    """`3d(boost)` and `3d{attack}`. Dice written in place as the sides, as in `3d(d4)`, say what they mean."""
    if _is_one(roll.count) or isinstance(roll.faces, core.Roll) or not _rolls(roll.faces):
        return None
    if not (node := node_at(roll.span, tree.Dice)):
        return None
    text, sides = DiceText.of(node), context.shape(roll.faces)
    if isinstance(node.faces, tree.Faces):
        faces = node.faces.faces
        if not any(_rolls(part) for part in roll.faces.walk() if part.span in [face.span for face in faces]):
            return None
        one = quoted(faces[0].span) if len(faces) == 1 and not isinstance(faces[0], tree.Range) else text.die
        message = f"What is in `{text.die}` is rolled once, and all the dice share that roll."
    elif sides.kinds & {"list", "map"} or (sides.numbers and sides.numbers <= USUAL_SIDES):
        return None
    else:
        one = quoted(node.faces.span)
        message = f"`{one}` is rolled once, and that is the number of sides of all the dice."
    return Doubt(message, f"To repeat the roll for each die, write `{_several(text, one, context)}`.")


def total_tested_for_faces(call: core.Call, context: Context) -> Doubt | None:
    """A library function takes several dice as their total, and is also given a list of faces of one of them."""
    if not call.function.span.source.library or len(call.arguments) < 2:
        return None
    for place, argument in enumerate(call.arguments):
        roll = _dice_term(argument)
        if not roll or _is_one(roll.count) or not _takes_total(call.function, place):
            continue
        sides = roll.faces.value if isinstance(roll.faces, core.Const) else None
        faces = faces_of(roll, context.shape(roll.faces) if sides is None else shape_of(sides)).numbers
        lists = [context.shape(other) for other in call.arguments if other is not argument]
        node = node_at(roll.span, tree.Dice)
        if node and faces and any(_names_faces(listed, faces, _kept(roll)) for listed in lists):
            text = DiceText.of(node)
            each = _several(text, edited(call.span, (argument.span, text.die)), context)
            message = f"`{call.function.name}` sees only the total of `{quoted(argument.span)}`, and not each die."
            return Doubt(message, f"For each die by itself, write `{each}`.")
    return None


def _names_faces(listed: Shape, faces: frozenset[int], kept: int) -> bool:
    """Some faces but not all, which could not as well be the lowest totals."""
    numbers = listed.elements.numbers if listed.only("list") else None
    if not numbers or not numbers < faces or kept < 2:
        return False
    return numbers != {kept * min(faces) + step for step in range(len(numbers))}


def _kept(roll: core.Roll) -> int:
    """How many dice count. A number that is worked out is taken for several."""
    count, *amounts = (
        x.value if isinstance(x, core.Const) and type(x.value) is int else None for x in (roll.count, *roll.amounts)
    )
    for (kind, _), amount in zip(roll.suffixes, amounts):
        if kind[0] == "k":
            count = amount
        elif kind[0] == "d":
            count = None if count is None or amount is None else count - amount
    return 2 if count is None else count


def faces_joined(expr: core.Op, context: Context) -> Doubt | None:
    """Lists of numbers that are faces of a die, and as long as each other, were surely meant as vectors."""
    if expr.name != "+" or any(map(_is_number, expr.operands)) or not context.is_rolled(expr):
        return None
    if context.around and core.is_op(context.around[0], *ANY_ORDER):
        return None
    x, y = sides = [context.shape(side) for side in expr.operands]
    vectors = all(side.only("list") and side.elements.only("number") for side in sides)
    if not (vectors and x.shortest == y.shortest >= 2 and any(side.is_face and side.length for side in sides)):
        return None
    a, b = (quoted(side.span) for side in expr.operands)
    target = f"{a} = " if re.match(rf"{re.escape(a)}\s*\+=", quoted(expr.span)) else ""
    hint = f"To add them item by item, write `{target}[sum(pair) for pair in zip({a}, {b})]`."
    return Doubt("`+` joins these lists end to end, and adds none of their numbers.", hint)


def _several(dice: DiceText, one: str, context: Context) -> str:
    """So many separate rolls of `one`, in a form that can stand where the dice stood."""
    if dice.suffixes:
        return dice._replace(die=f"d(dist({one}))").text
    rolls = f"repeat({dice.number}, {one})"
    match context.around:
        case [core.Pooled(), *_]:
            return rolls
        case [core.Recipe() as argument, core.Call(function=function, arguments=arguments)]:
            return f"sum({rolls})" if _takes_total(function, arguments.index(argument)) else rolls
    return f"sum({rolls})"


def _takes_total(function: Function, place: int, depth: int = 5) -> bool:
    """Whether it rolls this `Dice` parameter anywhere but in a pool."""
    name = function.parameters[place]
    nodes = [node for instruction in function.graph.code for node in instruction.value.walk()]
    pooled = {member for node in nodes if isinstance(node, core.Pooled) for member in node.members}
    passed_on = (
        (node.function, n)
        for node in nodes
        if isinstance(node, core.Call)
        for n, argument in enumerate(node.arguments)
        if isinstance(argument, core.Var) and argument.name == name
    )
    rolled = any(isinstance(node, core.Mention) and node.name == name and node not in pooled for node in nodes)
    return rolled or (depth > 0 and any(_takes_total(callee, n, depth - 1) for callee, n in passed_on))


def _dice_term(argument: Expr) -> core.Roll | None:
    """What is given for a `Dice` parameter, in place or as a recipe."""
    body = argument.body if isinstance(argument, core.Recipe) else None
    if isinstance(body, core.Call) and body.function.is_recipe:
        body = body.function.expression
    return body if isinstance(body, core.Roll) else None


def _rolls(expr: Expr) -> bool:
    return bool(expr.effects & core.ROLLS) or mentions_dice(expr)


def _is_one(count: Expr) -> bool:
    return isinstance(count, core.Const) and count.value == 1


def _is_number(expr: Expr) -> bool:
    """At a glance, which spares most sums the work of finding shapes."""
    plain = expr.faces if isinstance(expr, core.Roll) else expr
    return isinstance(plain, core.Const) and type(plain.value) is int
