"""A translation is written as Oddly text. Each piece has marks around it, which say what Python it came from.

The text is parsed without them, and then every node of its tree is given the Python of the innermost piece around it.
So what is printed is just what runs, and yet an error points at the Python.
"""

import re
from bisect import bisect
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple

from oddly.base import OddlyError, Source, Span
from oddly.syntax import tree
from oddly.syntax.parser import parse

MARK = re.compile(r"\x01(\d+)\x02|\x03")


class Level(IntEnum):
    """These are the levels of Oddly's operators, loosest first."""

    LAMBDA = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    UNION = auto()
    OVERLAP = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    TERM = auto()


class Code(NamedTuple):
    """The loosest operator in the `text` has this `level`. It is `steady` if it rolls nothing and changes nothing."""

    text: str
    level: Level = Level.TERM
    steady: bool = False

    def at(self, level: Level) -> str:
        """The text is put in brackets, if it could not otherwise be an operand where this level is needed."""
        return self.text if self.level >= level else f"({self.text})"


def listed(parts: Iterable[Code]) -> str:
    return ", ".join(part.text for part in parts)


def unmarked(text: str) -> str:
    return MARK.sub("", text)


class Marks:
    def __init__(self) -> None:
        self.spans: list[Span] = []

    def around(self, text: str, span: Span) -> str:
        self.spans.append(span)
        return f"\x01{len(self.spans) - 1}\x02{text}\x03"

    def parsed(self, text: str, whole: Span) -> tree.Block:
        """The result is the tree of a text that has marks, and that is the translation of the `whole`."""
        starts, pieces, opened, length, done = [0], [[whole]], [whole], 0, 0
        for mark in MARK.finditer(text):
            length, done = length + mark.start() - done, mark.end()
            opened = [*opened, self.spans[int(mark[1])]] if mark[1] else opened[:-1]
            starts.append(length)
            pieces.append(opened)

        def origin(span: Span) -> Span:
            first, last = (pieces[bisect(starts, end) - 1] for end in (span.start, max(span.start, span.end - 1)))
            return [a for a, b in zip(first, last) if a is b][-1]

        try:
            block = parse(Source(unmarked(text)))
        except OddlyError as error:
            error.span, error.hint = origin(error.span) if error.span else whole, None
            raise
        for node, span in [(node, origin(node.span)) for node in tree.walk(block)]:
            node.span = span
        return block
