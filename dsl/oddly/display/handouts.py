"""A handout sets out a program's comments, code and results in the order in which they were written."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddly.base import Source, Span
from oddly.display.markup import Code, Line, Text
from oddly.display.numbers import Style
from oddly.results.languages import PARSERS
from oddly.results.result import Placed, Program, Result
from oddly.syntax import tree
from oddly.syntax.files import ANYDICE
from oddly.values.notation import printable

TITLED = re.compile(r"((#!.*\n)?\s*#(?!!).*\w.*|\s*\\[^\\\n]*\w[^\\\n]*\\ *)\n[ \t]*\n")


class Handout(NamedTuple):
    """Each part of a handout is a result, the `Code` that results rest on, or a paragraph that was a comment."""

    title: str
    parts: list[Result | Text]


def handout_of(programs: Sequence[Program]) -> Handout:
    """The title is the first comment of the first program with a result, if it is one line and an empty one follows."""
    title, parts = "", list[Result | Text]()
    for source, language, values, results in programs:
        own = list(_parts(source, language, results))
        if results and not any(isinstance(part, Result) for part in parts) and TITLED.match(source.text):
            title = str(own.pop(0))
        parts += [Line("With ", Code(f"{name} = {Style(full=True).value(x)}"), ".") for name, x in values.items()] + own
    return Handout(title, parts)


def _parts(source: Source, language: str, results: Placed) -> Iterator[Result | Text]:
    if source.python:
        yield listing([source.text.strip()])
        return
    done, waiting, code = 0, results[::-1], list[str]()
    for statement in (*PARSERS[language](source), None):
        span = statement.span if statement else Span(source, len(source.text), len(source.text))
        gap = source.text[done : span.start]
        gap = _with_hashes(gap) if language == ANYDICE else gap
        paragraphs, done = list(_paragraphs(gap, first=not done)), span.end
        shows = bool(waiting) and span.holds(waiting[-1][0])
        if code and (paragraphs or isinstance(statement, tree.Show | None)):
            yield listing(code)
            code = []
        yield from paragraphs
        if statement and not isinstance(statement, tree.Show):
            code.append(span.text)
        if shows and code:
            yield listing(code)
            code = []
        while waiting and span.holds(waiting[-1][0]):
            yield waiting.pop()[1]


def listing(texts: Sequence[str]) -> Code:
    return Code("\n".join(printable(line.expandtabs(4)) for text in texts for line in text.split("\n")))


def _with_hashes(gap: str) -> str:
    """AnyDice's comments, which stand between backslashes, are rewritten as Oddly's."""
    return re.sub(r"\\([^\\]*)\\", lambda comment: re.sub("(?m)^", "# ", comment[1]), gap)


def _paragraphs(gap: str, *, first: bool) -> Iterator[str]:
    """In the `gap` between two statements, comments that have lines to themselves are joined into paragraphs."""
    gap = re.sub("^#!.*", "", gap) if first else gap
    lines = [line.strip().lstrip("#").strip() if "#" in line else "" for line in gap.split("\n")[not first :]]
    return (printable(" ".join(run)) for has_text, run in itertools.groupby(lines, bool) if has_text)
