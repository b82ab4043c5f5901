"""Each roll of a tree goes by a name, which is the person's own if that means the same where the question stands."""

import re

from oddly.classroom.faces import LONG_LABEL, Naming
from oddly.classroom.replay import Chances, ChoicePoint, PendingCall, PendingExpression
from oddly.classroom.templates import filled, holes_in, template_of
from oddly.classroom.vocabulary import vocabulary
from oddly.ir import core
from oddly.ir.graph import Assign, Return
from oddly.ir.nodes import RANDOM, TOP, Const, Expr, shown_name
from oddly.values.value import ATOMS, TRUTHS, UNSET, Map, Truth, abstract_values_in, as_number, is_symbolic, kind


def naming_of(point: ChoicePoint) -> Naming:
    """A roll goes by the variable that it settles, if that says more than its face: `hit` does in `hit = d20 > 10`."""
    faces, naming = list(point.next), _own_naming(point)
    is_trial = set(faces) == set(TRUTHS) or (set(faces) == {0, 1} and isinstance(point.whole, Chances))
    for place in reversed(range(len(point.frames))):
        if name := _receivers(point, place).get(None):
            if not faces or not all(place in point.settled[face] for face in faces) or _follows_rolls(point, place):
                break
            shown = {face: point.settled[face][place] for face in faces}
            telling = ATOMS if is_trial else {str, Truth}
            if not naming.is_own and naming.turn is None and telling.issuperset(map(type, shown.values())):
                return Naming(name, shown=Map(shown.items()), is_own=True)
            break
    if is_trial:
        return naming._replace(shown=Map((face, TRUTHS[as_number(face)]) for face in faces))
    is_listed = naming.name.startswith("d(") and point.die.weights != dict.fromkeys(range(1, len(faces) + 1), 1)
    is_table = "{" in naming.name or (faces and is_listed) or not all(kind(face) == "number" for face in faces)
    return naming._replace(name="pick") if is_table and not re.fullmatch(r"\w+(\(\))?", naming.name) else naming


def _follows_rolls(point: ChoicePoint, place: int) -> bool:
    """A roll follows others if an earlier roll may have gone into the value of the frame at this place."""
    return any(
        sum(bool(x.value.effects & RANDOM) for x in frame.graph.code) > 1
        if isinstance(frame, PendingCall)
        else frame.results
        for frame in point.frames[place:]
    )


def _receivers(point: ChoicePoint, place: int) -> dict[int | None, str]:
    """These are the person's names for the value of the frame at a place, under `None`, and for each of its items."""
    match point.frames[place - 1] if place else None:
        case PendingCall(graph=graph, place=at) if isinstance(statement := graph.code[at], Assign):
            variable = statement.name
        case PendingExpression(expr=core.Let() as let) if let.value is point.frames[place][0]:
            variable = let.name
        case _:
            return {}
    return {key: shown_name(x) for key, x in vocabulary().receivers_of(variable).items() if _may_name(x, point)}


def _own_naming(point: ChoicePoint) -> Naming:
    """A roll is named after the variable that gets its face, or else the outermost text that stands for it alone."""
    roll, results = point.roll
    site, noun, turn, items = roll, "", point.place, Map()
    outer = point.frames[-2][0]
    if turn is not None:
        noun = "draw"
        turn = None if isinstance(size := roll.parts[0], Const) and size.value == 1 else turn
    elif isinstance(roll, core.Roll) and (outer is roll or isinstance(outer, core.Pooled)):
        done = len(results) - sum(bool(part.effects & RANDOM) for part in roll.parts)
        if done or roll.explodes or not (isinstance(roll.count, Const) and roll.count.value == 1):
            return Naming("die", done)
    for place in reversed(range(1, len(point.frames))):
        inner, frame = point.frames[place], point.frames[place - 1]
        names = _receivers(point, place)
        if isinstance(roll, core.Draw) and turn is not None:  # its cards are sorted before they get their names
            break
        if (key := point.place if turn is None else turn) in names:
            return Naming(names[key], items=Map(names.items() if key is None else ()), is_own=True)
        if names and key is None:
            items = Map(names.items())
            break
        if isinstance(frame, PendingCall):
            if not isinstance(frame.graph.code[frame.place], Return):
                break
        elif isinstance(frame.expr, core.Repeat) and turn is None:
            turn = len(frame.results) - bool(frame.expr.count.effects & RANDOM)
        elif turn is None and _lists_like_calls(frame.expr):
            turn = len(frame.results)
        elif isinstance(frame.expr, core.Call) and not any(part.effects & RANDOM for part in frame.expr.parts):
            site = frame.expr if turn is None else site
        elif not (frame.expr is roll or _passes_on(frame.expr, inner[0])):
            break
    name = noun or _text(site, point)
    is_own = not noun and isinstance(site, core.Call) and name.removesuffix("()") == site.function.name
    return Naming(name, turn, items, is_own=is_own)


def _lists_like_calls(expr: Expr) -> bool:
    functions = {part.function if isinstance(part, core.Call) else None for part in expr.parts}
    return core.is_op(expr, "list") and len(functions) == 1 < len(expr.parts) and None not in functions


def _passes_on(expr: Expr, part: object) -> bool:
    """An expression passes a `part` on if its own value is simply the value of that part."""
    if isinstance(expr, core.If | core.Let):
        return expr.parts[0] is not part
    return isinstance(expr, core.Mention | core.Pooled) or core.is_op(expr, "unpack", "truth")


def _may_name(variable: str, point: ChoicePoint) -> bool:
    """A roll may go by its variable's name, unless that name means something else where the question stands."""
    name = shown_name(variable)
    return _is_final(variable, point) or (name != "" and not vocabulary().is_taken(name))


def _is_final(variable: str, point: ChoicePoint) -> bool:
    """A variable is final if the program's own name stands for it, and no other statement will set it again."""
    program = vocabulary()
    positions = (frame for frame in point.frames if isinstance(frame, PendingCall))
    later_writes = (program.later_writes(position.graph, position.place) for position in positions)
    return program.is_current(variable) and not any(variable in names for names in later_writes)


def _keeps_value(variable: str, point: ChoicePoint) -> bool:
    """A variable keeps its value if it is final, and the statement under way does not set it either."""
    statements = (frame.graph.code[frame.place] for frame in point.frames if isinstance(frame, PendingCall))
    return _is_final(variable, point) and not any(variable in statement.writes for statement in statements)


def _text(site: Expr, point: ChoicePoint) -> str:
    """This is the text of a roll, with values for the names that mean something else where the question stands."""
    for function in (node.function for node in site.walk() if isinstance(node, core.Call)):
        rolls = (name for name in function.hidden if name.startswith(TOP))
        if not vocabulary().is_unchanged(function) or not all(_keeps_value(name, point) for name in rolls):
            return "roll" if site is point.roll.expr else _text(point.roll.expr, point)
    env = [env for frame, env in zip(point.frames, point.envs) if frame[0] is site][-1]
    template, texts = template_of(site), {}
    for variable in holes_in(template):
        name, value = shown_name(variable), env.get(variable, UNSET)
        if _keeps_value(variable, point) or vocabulary().has_value(name, value):
            texts[variable] = name
        elif all(map(is_symbolic, abstract_values_in([value]))):
            texts[variable] = vocabulary().spelt(value)
    text = filled(template, texts)
    return text if len(text) <= LONG_LABEL and not holes_in(text) else "roll"
