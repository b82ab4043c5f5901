"""A program that has run is read as entries: each statement, with its comments and its results."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from oddly.base import Span
from oddly.display.comments import Remark, paragraphs_in, with_hashes
from oddly.results.languages import PARSERS
from oddly.results.result import Placed, Program
from oddly.syntax import tree
from oddly.syntax.files import ANYDICE

TRAILING = re.compile(r"[ \t;]*#.*(\n[ \t]+#.*)*")  # a comment, with the indented lines that continue it
DOC = re.compile(r"(^[ \t]*##.*\n)+[ \t]*\Z", re.MULTILINE)


class Entry(NamedTuple):
    """An entry is a statement with the `comments` before it, and its `code` up to the end of its line.

    It `adjoins` what comes before if no empty line parts them. Those of its results that are `given` are no answers,
    and nor is the `data` that it plots. If it `tells`, even their number or their labels would give an answer away.
    """

    statement: Any
    comments: list[list[Remark]]
    adjoins: bool
    code: str
    results: Placed
    given: Sequence[Span] = ()
    data: Sequence[Any] = ()
    tells: bool = False

    @property
    def asks(self) -> bool:
        return any(span not in self.given for span, _ in self.results)

    def node_at(self, span: Span) -> tree.Node | None:
        """The node is the expression that gave the result at this `span`, or whose label in a `print` stands there."""
        nodes = tree.walk(self.statement) if isinstance(self.statement, tree.Node) else ()
        fitting = (x for x in nodes if (x.span.start > span.end if is_label(span) else x.span == span))
        return next((x for x in fitting if not isinstance(x, tree.Show)), None)


def is_label(span: Span) -> bool:
    return span.source.text[span.start - 1 : span.start] in ('"', "'")


def entries_of(program: Program) -> Iterator[Entry]:
    """The last entry has no statement, and holds the comments at the end."""
    source, text, waiting = program.source, program.source.text, program.results[::-1]
    if source.python:
        yield Entry(None, [], False, text.strip(), [])
        return
    done = len(re.findall("^(?:#!.*)?", text)[0])
    for statement in (*PARSERS[program.language](source), None):
        span = statement.span if statement else Span(source, len(text), len(text))
        doc = DOC.search(text[done : span.start]) if isinstance(statement, tree.Define) else None
        start, trailing = span.start - len(doc[0] if doc else ""), TRAILING.match(text, span.end)
        gap = with_hashes(text[done:start]) if program.language == ANYDICE else text[done:start]
        comments = paragraphs_in(gap.partition("\n")[2] if done else gap)
        done, results = trailing.end() if trailing else span.end, []
        while waiting and span.holds(waiting[-1][0]):
            results.append(waiting.pop())
        yield Entry(statement, comments, not re.search(r"\n[ \t]*\n\s*\Z", gap), text[start:done], results)
