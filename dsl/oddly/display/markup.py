"""Text that a page can set better than a terminal can. Each kind is a `str`, which is how a terminal shows it.

Only what is marked here is typeset. Anything else, and whatever is made from these by the methods of `str`, is text.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator


class Math(str):
    """Numbers and symbols. It holds no text of a person's, but for the names of symbols."""

    latex: Callable[[], str]
    is_formula: bool

    def __new__(cls, text: str, latex: Callable[[], str], *, is_formula: bool = False) -> Math:
        math = super().__new__(cls, text)
        math.latex, math.is_formula = latex, is_formula
        return math


class Code(str):
    """A piece of a program."""


class Caption(str):
    """It names what follows."""


class Note(str):
    """A remark on how a result is shown."""


class Line(str):
    pieces: tuple[str, ...]

    def __new__(cls, *pieces: str) -> Line:
        line = super().__new__(cls, "".join(pieces))
        line.pieces = pieces
        return line


def pieces_of(text: str) -> Iterator[str]:
    for piece in text.pieces if isinstance(text, Line) else [text]:
        yield from pieces_of(piece) if isinstance(piece, Line) else [piece]


def between(separator: str, items: list[str]) -> Line:
    return Line(*[piece for item in items for piece in (separator, item)][1:])
