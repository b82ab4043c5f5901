"""Some text can be set better on a page than in a terminal, which shows its `str`.

Only what is wrapped in one of these classes is typeset. A plain `str`, and so all of a person's text, is escaped.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Markup:
    text: str

    def __str__(self) -> str:
        return self.text


class Math(Markup):
    """Mathematics is made of numbers and operators. It holds no text of a person's, but for the names of symbols."""

    def __init__(self, text: str, latex: Callable[[], str], *, is_formula: bool = False) -> None:
        self.text, self.latex, self.is_formula = text, latex, is_formula


class Code(Markup):
    """This text is a piece of a program."""

    def __init__(self, text: str) -> None:
        self.text = text


class Blank(Markup):
    """A blank is room to write in, so many letters wide."""

    def __init__(self, width: int) -> None:
        self.text = "_" * width


class Line(Markup):
    """A line is made of `pieces`. Its `role` is "plain", "caption" if it names what follows, or "note" for a remark."""

    def __init__(self, *parts: "Text", role: str = "plain") -> None:
        self.pieces: list[Piece] = [piece for part in parts for piece in pieces_of(part)]
        self.text, self.role = "".join(map(str, parts)), role


Piece = str | Math | Code | Blank
Text = Piece | Line


class Sheet(NamedTuple):
    """A sheet is a table, with `bars` from 0 to 1. Its `optional` columns are dropped in order if there is no room.

    If it is `even`, its columns after the first are equally wide, where there is room for that. Columns are set
    flush right, except for those that are set flush `left`.
    """

    headings: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    bars: Sequence[float] = ()
    optional: Sequence[int] = ()
    even: bool = False
    left: Sequence[int] = ()


def pieces_of(text: Text) -> list[Piece]:
    return text.pieces if isinstance(text, Line) else [text]


def marked_up(
    text: Text,
    plain: Callable[[str], str],
    code: Callable[[str], str],
    math: Callable[[Math], str],
    blank: Callable[[int], str],
) -> str:
    """A text is written for some medium, each piece by the function for its kind. `plain` must escape what it gets."""

    def written(piece: Piece) -> str:
        if isinstance(piece, Blank):
            return blank(len(piece.text))
        return math(piece) if isinstance(piece, Math) else code(piece.text) if isinstance(piece, Code) else plain(piece)

    return "".join(map(written, pieces_of(text)))


def between(separator: str, items: Iterable[Text]) -> Line:
    return Line(*[part for item in items for part in (separator, item)][1:])


def is_code(label: str) -> bool:
    """A label that was copied from a program reads as code, unless it is only names, plain dice and their sums."""
    return bool(re.search(r"[][(){}=*<>!\"]|\b\d*d\d+[a-z]", label))


def note(text: str) -> Line:
    return Line(text, role="note")
