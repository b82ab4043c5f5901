"""Words for a roll, and for the faces that a branch stands for."""

import itertools
import math
import re
from collections.abc import Collection, Sequence
from fractions import Fraction

from oddly.classroom.replay import Moment, Part, Position
from oddly.ir import core
from oddly.ir.graph import Assign, Return
from oddly.ir.nodes import RANDOM, Const, Expr, shown_name
from oddly.syntax.quotes import quoted
from oddly.values.comparisons import outcome_order
from oddly.values.notation import brief, printable
from oddly.values.value import Value

LONG_LABEL = 32
MOST_NAMED = 6


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def joined(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def name_of(moment: Moment) -> str:
    """The variable that gets the face, or else the outermost text that stands for nothing but this roll."""
    roll, results = moment.roll
    if moment.place is not None:
        alone = isinstance(size := roll.parts[0], Const) and size.value == 1
        return "draw" if alone else f"{ordinal(moment.place + 1)} draw"
    by_dice = isinstance(outer := moment.frames[-2], Part) and outer.expr is roll
    if isinstance(roll, core.Roll) and (by_dice or (isinstance(outer, Part) and isinstance(outer.expr, core.Pooled))):
        done = len(results) - sum(bool(part.effects & RANDOM) for part in roll.parts)
        if done or roll.explodes or not (isinstance(roll.count, Const) and roll.count.value == 1):
            return f"{ordinal(done + 1)} die"
    site = roll
    for inner, frame in itertools.pairwise(moment.frames[::-1]):
        if isinstance(frame, Position):
            instruction = frame.graph.code[frame.place]
            if isinstance(instruction, Assign) and shown_name(instruction.name):
                return shown_name(instruction.name)
            if not isinstance(instruction, Return):
                break
        elif isinstance(frame.expr, core.Repeat):
            return f"{ordinal(len(frame.results) + 1 - bool(frame.expr.count.effects & RANDOM))} {_text(site, moment)}"
        elif isinstance(frame.expr, core.Let) and frame.expr.value is inner[0] and shown_name(frame.expr.name):
            return shown_name(frame.expr.name)
        elif isinstance(frame.expr, core.Call) and not any(part.effects & RANDOM for part in frame.expr.parts):
            site = frame.expr
        elif not (frame.expr is roll or _passes_on(frame.expr, inner[0])):
            break
    return _text(site, moment)


def _passes_on(expr: Expr, part: object) -> bool:
    """Whether its value is that of this part."""
    if isinstance(expr, core.If | core.Let):
        return expr.parts[0] is not part
    return isinstance(expr, core.Mention | core.Pooled)


def _text(site: Expr, moment: Moment) -> str:
    """The names in the library's text mean nothing to a reader, so there numbers stand for them."""
    text = quoted(site.span)
    if site.span.source.library:
        calls = (x for x in moment.frames if isinstance(x, Position) and x.expr().span.holds(site.span))
        numbers = {shown_name(name): x for call in calls for name, x in call.variables if type(x) in (int, Fraction)}
        text = re.sub(r"\w+", lambda word: brief(numbers[word[0]]) if word[0] in numbers else word[0], text)
    return printable(text) if len(text) <= LONG_LABEL else "roll"


def described(groups: Sequence[Sequence[Value]]) -> list[str]:
    """A label for each group of a die's faces. The largest may be told by what it is not."""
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
    """As "1, 2 or 5 to 8"."""
    if all(type(face) is int for face in faces):
        runs = [[x for _, x in run] for _, run in itertools.groupby(enumerate(sorted(faces)), lambda p: p[1] - p[0])]
        words = [word for run in runs for word in ([f"{run[0]} to {run[-1]}"] if run[2:] else map(str, run))]
    else:
        words = [pattern] if (pattern := _pattern(faces, among)) else list(map(word_for, faces))
    if len(words) > MOST_NAMED:
        words[MOST_NAMED - 1 :] = [f"one of {len(words) - MOST_NAMED + 1} more"]
    return joined(words)


def word_for(face: Value) -> str:
    return (
        printable(face) if type(face) is str and 0 < len(face) <= LONG_LABEL and face == face.strip() else brief(face)
    )


def _pattern(faces: Sequence[Value], among: Collection[Value]) -> str | None:
    """`[14, any]`, for lists that are all those with certain items."""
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
