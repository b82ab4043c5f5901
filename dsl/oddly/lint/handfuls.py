"""It is a slip to roll dice together where each was meant to be rolled by itself."""

from collections.abc import Iterator

from oddly.analysis.dice import face_of
from oddly.analysis.ranges import COLLECTIONS, Origin, Range, range_of
from oddly.analysis.rolled import mentions_dice
from oddly.ir import core
from oddly.ir.graph import Function
from oddly.ir.nodes import ROLLS, Const, Expr, Var
from oddly.lint.findings import Context, Slip
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import DiceText, edited, operand, quoted, suffixes_of
from oddly.values.suffixes import SPELLINGS, Cut, Explosion, Reroll
from oddly.values.value import FALSE, as_number

DEEPEST = 5  # calls inside calls that are followed
USUAL_SIDES = frozenset([4, 6, 8, 10, 12, 20, 100])
SLICES = {SPELLINGS["kh"]: "[:{}]", SPELLINGS["kl"]: "[-{}:]", SPELLINGS["dh"]: "[{}:]", SPELLINGS["dl"]: "[:-{}]"}


def rolled_once_for_all(roll: core.Roll, context: Context) -> Slip | None:
    """This rule finds `3d(boost)` and `3d{attack}`. Sides written as dice, as in `3d(d4)`, are let through."""
    if _is_one(roll.count) or isinstance(roll.faces, core.Roll) or not context.is_rolled(roll.faces):
        return None
    if not _rolls(roll.faces):
        return _named_roll_as_die(roll, context)
    if not (node := node_at(roll.span, tree.Dice)):
        return None
    text, sides = DiceText.of(node), context.range(roll.faces)
    if isinstance(node.faces, tree.Faces):
        faces = node.faces.faces
        places = {face.span for face in faces}
        if not any(_rolls(part) for part in roll.faces.walk() if part.span in places):
            return None
        one = quoted(faces[0].span) if len(faces) == 1 and not isinstance(faces[0], tree.Range) else text.die
        message = f"What is in `{text.die}` is rolled once, and all the dice share that roll."
    elif not _is_a_count(roll.faces, sides):
        return None
    else:
        one = quoted(node.faces.span)
        message = f"`{one}` is rolled once, and that is the number of sides of all the dice."
    one = f"d(dist({one})){own}" if (own := suffixes_of(node.suffixes, Reroll, Explosion)) else one
    return Slip(message, f"To repeat the roll for each die, write `{_several(node, one, context)}`.")


def _named_roll_as_die(roll: core.Roll, context: Context) -> Slip | None:
    """This rule finds a rolled variable as the only face of several dice, or as sides that no real die has."""
    match roll.faces:
        case core.Op(name="list", operands=(Var() as named,)) if not roll.weighted:
            role = "only face"
        case Var() as named if (sides := context.range(named)).origin is Origin.FACE and 1 in (sides.values or ()):
            role = "number of sides"
        case _:
            return None
    if not (node := node_at(roll.span, tree.Dice)):
        return None
    name = quoted(named.span)
    again = (
        f"put `def` before its definition, or `: Dice` after the parameter, and write `{_several(node, name, context)}`"
    )
    return Slip(f"`{name}` is one roll, and that is the {role} of all the dice.", f"To roll it for each die, {again}.")


def _is_a_count(faces: Expr, sides: Range) -> bool:
    """The sides are a count, and not a choice among real dice or lists of faces. A 0 is left to its own error."""
    if sides.values and sides.numeric and (sides.values <= USUAL_SIDES or not sides.values.isdisjoint((0, FALSE))):
        return False
    return isinstance(faces, core.Mention) or sides.nouns.isdisjoint(COLLECTIONS)


def total_tested_for_faces(call: core.Call, context: Context) -> Slip | None:
    """This rule finds dice that a library function takes as their total, beside a list of faces of one of them."""
    for place, argument in enumerate(call.arguments):
        roll, bonus = _dice_term(argument)
        if not roll or _is_one(roll.count) or not (beside := list(_given_with_total(call, place))):
            continue
        sides = roll.faces.value if isinstance(roll.faces, Const) else None
        faces = _numbers_in(face_of(roll, context.range(roll.faces) if sides is None else range_of(sides)))
        doubtful = faces and any(_names_faces(context.range(other), faces, _kept(roll), bonus) for other in beside)
        if doubtful and (node := node_at(roll.span, tree.Dice)) and context.range(roll.count).atom != 1:
            message = f"`{call.function.name}` sees only the total of `{quoted(argument.span)}`, and not each die."
            if roll.free and not argument.span.holds(roll.span):  # its variables mean nothing here
                return Slip(message, "Give it one die, and put `sum(repeat(n, ...))` around the call.")
            one = edited(
                call.span, (argument.span, DiceText.of(node).die + suffixes_of(node.suffixes, Reroll, Explosion))
            )
            each = _several(node, one, context)
            each = f"({each} {'+-'[bonus < 0]} {abs(bonus)})" if bonus else each
            return Slip(message, f"For each die by itself, write `{each}`.")
    return None


def _given_with_total(call: core.Call, place: int, depth: int = DEEPEST) -> Iterator[Expr]:
    """The library functions that take this argument's total, here or through helpers, get these other arguments."""
    if call.function.span.source.library:
        others = call.arguments[:place] + call.arguments[place + 1 :]
        yield from others if others and _takes_total(call.function, place) else ()
    elif depth:
        for inner, inner_place in _passed_on(call.function, place):
            yield from _given_with_total(inner, inner_place, depth - 1)


def _passed_on(function: Function, place: int) -> Iterator[tuple[core.Call, int]]:
    """A function passes this parameter on unchanged in these calls, each given with the argument's place."""
    for call in function.graph.nodes:
        if isinstance(call, core.Call):
            for n, argument in enumerate(call.arguments):
                if isinstance(argument, Var) and argument.name == function.parameters[place]:
                    yield call, n


def _names_faces(listed: Range, faces: frozenset[int], kept: int, bonus: int) -> bool:
    """A list names faces if it has some of them but not all, and they could not as well be the lowest totals."""
    numbers = _numbers_in(listed.elements) if listed.is_a("list") else None
    if not numbers or not numbers < faces or kept < 2:
        return False
    return numbers != {kept * min(faces) + bonus + step for step in range(len(numbers))}


def _numbers_in(held: Range) -> frozenset[int]:
    """The result has every number in the range, or is empty if there are more than the largest usual die has."""
    return frozenset(map(as_number, held.listed(max(USUAL_SIDES)) or ()) if held.numeric else ())


def _kept(roll: core.Roll) -> int:
    """The result is how many dice of a term count. A number that has to be worked out is taken for several."""
    count, *amounts = (
        x.value if isinstance(x, Const) and type(x.value) is int else None for x in (roll.count, *roll.amounts)
    )
    for suffix, amount in roll.modifiers(amounts):
        if isinstance(suffix, Cut) and suffix.keeps:
            count = amount
        elif isinstance(suffix, Cut):
            count = None if count is None or amount is None else count - amount
    return 2 if count is None else count


def _several(dice: tree.Dice, one: str, context: Context) -> str:
    """The result is the text for separate rolls of `one`, kept or dropped as the dice were, to stand in their place."""
    rolls = f"repeat({DiceText.of(dice).number}, {one})"
    cuts = "".join(SLICES.get(x.meaning, "").format(_amount(x.amount)) for x in dice.suffixes if x.amount)
    match context.around[:2]:
        case [core.Pooled(), *_]:
            return f"pool({rolls}){cuts}"
        case [core.Recipe() as argument, core.Call(function=function, arguments=arguments)]:
            if not _takes_total(function, arguments.index(argument)):
                return f"pool({rolls}){cuts}"
    return f"sum(pool({rolls}){cuts})" if cuts else f"sum({rolls})"


def _amount(node: tree.Expression) -> object:
    return node.value if isinstance(node, tree.Literal) else operand(node)


def _takes_total(function: Function, place: int, depth: int = DEEPEST) -> bool:
    """A function takes the total of a `Dice` parameter if it rolls that anywhere but in a pool."""
    name = function.parameters[place]
    nodes = function.graph.nodes
    pooled = {member for node in nodes if isinstance(node, core.Pooled) for member in node.members}
    rolled = any(isinstance(node, core.Mention) and node.name == name and node not in pooled for node in nodes)
    return rolled or (depth > 0 and any(_takes_total(x.function, n, depth - 1) for x, n in _passed_on(function, place)))


def _dice_term(argument: Expr) -> tuple[core.Roll | None, int]:
    """The result is the roll given for a `Dice` parameter, in place or by helpers, and the whole number added."""
    body = argument.body if isinstance(argument, core.Recipe) else None
    while isinstance(body, core.Call) and not (body.function.recursive or body.function.span.source.library):
        body = body.function.graph.expression
    match body:
        case core.Op(name="+" | "-" as sign, operands=(core.Roll() as roll, Const(value=int(bonus)))):
            return roll, bonus if sign == "+" else -bonus
    return body if isinstance(body, core.Roll) else None, 0


def _rolls(expr: Expr) -> bool:
    return bool(expr.effects & ROLLS) or mentions_dice(expr)


def _is_one(count: Expr) -> bool:
    return isinstance(count, Const) and count.value == 1
