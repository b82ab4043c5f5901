"""A tree needs words for each roll, and for the faces that a branch stands for."""

import itertools
import math
from collections.abc import Collection, Sequence

from oddly.classroom.replay import ChoicePoint, PendingCall, PendingExpression
from oddly.classroom.templates import filled, holes_in, template_of
from oddly.classroom.vocabulary import vocabulary
from oddly.ir import core
from oddly.ir.graph import Assign, Return
from oddly.ir.nodes import RANDOM, TOP, Const, Expr, shown_name
from oddly.values.comparisons import outcome_order
from oddly.values.notation import brief, printable
from oddly.values.value import UNSET, Value, abstract_values_in, is_symbolic

LONG_LABEL = 32
MOST_NAMED = 6


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def joined(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def name_of(point: ChoicePoint) -> str:
    """A roll is named after the variable that gets its face, or else the outermost text that stands for it alone."""
    roll, results = point.roll
    if point.place is not None:
        alone = isinstance(size := roll.parts[0], Const) and size.value == 1
        return "draw" if alone else f"{ordinal(point.place + 1)} draw"
    by_dice = isinstance(outer := point.frames[-2], PendingExpression) and outer.expr is roll
    if isinstance(roll, core.Roll) and (
        by_dice or (isinstance(outer, PendingExpression) and isinstance(outer.expr, core.Pooled))
    ):
        done = len(results) - sum(bool(part.effects & RANDOM) for part in roll.parts)
        if done or roll.explodes or not (isinstance(roll.count, Const) and roll.count.value == 1):
            return f"{ordinal(done + 1)} die"
    site = roll
    for inner, frame in itertools.pairwise(point.frames[::-1]):
        if isinstance(frame, PendingCall):
            instruction = frame.graph.code[frame.place]
            if isinstance(instruction, Assign) and _may_name(instruction.name, point):
                return shown_name(instruction.name)
            if not isinstance(instruction, Return):
                break
        elif isinstance(frame.expr, core.Repeat):
            return f"{ordinal(len(frame.results) + 1 - bool(frame.expr.count.effects & RANDOM))} {_text(site, point)}"
        elif isinstance(frame.expr, core.Let) and frame.expr.value is inner[0] and _may_name(frame.expr.name, point):
            return shown_name(frame.expr.name)
        elif isinstance(frame.expr, core.Call) and not any(part.effects & RANDOM for part in frame.expr.parts):
            site = frame.expr
        elif not (frame.expr is roll or _passes_on(frame.expr, inner[0])):
            break
    return _text(site, point)


def _passes_on(expr: Expr, part: object) -> bool:
    """An expression passes a `part` on if its own value is simply the value of that part."""
    if isinstance(expr, core.If | core.Let):
        return expr.parts[0] is not part
    return isinstance(expr, core.Mention | core.Pooled)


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
            texts[variable] = brief(value)
    text = filled(template, texts)
    return text if len(text) <= LONG_LABEL and not holes_in(text) else "roll"


def described(groups: Sequence[Sequence[Value]]) -> list[str]:
    """Each group of a die's faces gets a label. The largest may be told by what it is not."""
    faces = [face for group in groups for face in group]
    labels = [listed(group, faces) for group in groups]
    largest = max(range(len(groups)), key=lambda n: len(groups[n]), default=0)
    if len(groups) > 1 and len(groups[largest]) > 1:
        other, own = labels[largest - 1], labels[largest]
        if len(groups) == 2 and " or " not in other and (len(groups[largest - 1]) == 1 or " or " in own):
            labels[largest] = f"not {other}" if " to " not in other or len(own) > LONG_LABEL else own
        elif len(own) > LONG_LABEL and sum(label.endswith(" more") for label in labels) == own.endswith(" more"):
            labels[largest] = "anything else"
    return labels


def listed(faces: Sequence[Value], among: Collection[Value]) -> str:
    """Faces are listed in words, as in "1, 2 or 5 to 8"."""
    if all(type(face) is int for face in faces):
        runs = [[x for _, x in run] for _, run in itertools.groupby(enumerate(sorted(faces)), lambda p: p[1] - p[0])]
        groups = [group for run in runs for group in ([run] if run[2:] else [[face] for face in run])]
        words = [f"{group[0]} to {group[-1]}" if group[1:] else str(group[0]) for group in groups]
    elif pattern := _pattern(faces, among):
        return pattern
    else:
        groups, words = [[face] for face in faces], list(map(word_for, faces))
    if len(words) > MOST_NAMED:
        words[MOST_NAMED - 1 :] = [f"one of {sum(map(len, groups[MOST_NAMED - 1 :]))} more"]
    return joined(words)


def word_for(face: Value) -> str:
    return (
        printable(face) if type(face) is str and 0 < len(face) <= LONG_LABEL and face == face.strip() else brief(face)
    )


def _pattern(faces: Sequence[Value], among: Collection[Value]) -> str | None:
    """If the `faces` are all the lists that have certain items, they are written as a pattern such as `[14, any]`."""
    if (
        len(faces) < 2
        or type(faces[0]) is not tuple
        or not all(type(face) is tuple and len(face) == len(faces[0]) for face in among)
    ):
        return None
    own, every = ([set(column) for column in zip(*group)] for group in (faces, among))
    if math.prod(map(len, own)) > len(faces) and sum(all(map(set.__contains__, own, x)) for x in among) > len(faces):
        return None
    items = (
        "any" if mine == whole else listed(sorted(mine, key=outcome_order), whole) for mine, whole in zip(own, every)
    )
    return f"[{', '.join(items)}]"
