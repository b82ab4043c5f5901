"""A program's comments are read as wording: paragraphs, and the headings of the questions that follow them."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from oddly.display.markup import Sheet
from oddly.values.notation import printable

MARKER = re.compile(
    r"(?P<dash>[-–•*]) |(?P<question>Q(uestion )?\.?\d+)|"
    r"\(?((?P<number>\d{1,2})|(?P<roman>[ivx]+)|(?P<letter>[a-z]|[A-Z](?=\))))(\)|(?P<dot>\.))(\s|\(|$)"
)
BETWEEN_CELLS = re.compile(r"\s*(?:\|(?![^()]*\))|\t)\s*|(?<![.?!\s])\s{2,}")


class Remark(NamedTuple):
    """A remark is one line of wording. Its `marker` is the kind of mark that it starts with, if it has one.

    Lines that were typed as a `table` make one remark, which has no text.
    """

    text: str
    marker: str
    table: Sheet | None = None

    @property
    def is_numbered(self) -> bool:
        return self.marker not in ("", "dash")


def with_hashes(gap: str) -> str:
    """AnyDice's comments, which stand between backslashes, are rewritten as Oddly's."""
    return re.sub(r"\\([^\\]*)\\", lambda comment: re.sub("(?m)^", "# ", comment[1].strip()), gap)


def paragraphs_in(gap: str) -> list[list[Remark]]:
    """The comments in the `gap` between two statements are joined, except where a line starts with a marker."""
    lines = [line.strip().lstrip("#").strip() if "#" in line else "" for line in gap.split("\n")]
    marks = [MARKER.match(line) for line in lines]
    is_list = sum(bool(mark and mark["dot"]) for mark in marks) > 1
    paragraphs: list[list[Remark]] = []
    before = ""
    for line in _with_tables(lines):
        if isinstance(line, Sheet):
            paragraphs.append([Remark("", "", line)])
            before = ""
            continue
        mark = MARKER.match(line := printable(line))
        # A lone "6." after an unfinished sentence is the end of that sentence.
        if mark and mark["dot"] and before[-1:] not in ".?!:)]" and not is_list:
            mark = None
        marker = next(name for name, text in mark.groupdict().items() if text) if mark else ""
        if line and not before:
            paragraphs.append([Remark(line, marker)])
        elif marker:
            paragraphs[-1].append(Remark(line, marker))
        elif line:
            last = paragraphs[-1].pop()
            paragraphs[-1].append(last._replace(text=f"{last.text} {line}"))
        before = line
    return paragraphs


def _with_tables(lines: list[str]) -> Iterator[str | Sheet]:
    """Two or more lines in a row are a table if bars, tabs or wide spaces part their cells. Its corner may be empty."""

    def is_row(line: str) -> bool:
        return bool(BETWEEN_CELLS.search(line)) and (line[0] == "|" or not MARKER.match(line))

    for are_rows, run in itertools.groupby(lines, is_row):
        own = list(run)
        rows = [
            list(map(printable, BETWEEN_CELLS.split(x[1:].removesuffix("|").strip() if x[0] == "|" else x)))
            for x in own
            if x.strip("-+:| ")
        ]
        missing = {len(row) - len(rows[0]) for row in rows[1:]}
        if are_rows and missing in ({0}, {1}):
            yield Sheet([""] * missing.pop() + rows[0], rows[1:])
        else:
            yield from own


def divided(paragraphs: list[list[Remark]], questions: int, *, adjoins: bool) -> tuple[list[Remark], list[list[str]]]:
    """The pair is the prose that comes before so many `questions`, and the lines of the headings of the first few.

    Parts such as (a) and (b) go to one question each, if there are just enough. Otherwise the last paragraph heads the
    first question, if it `adjoins` that, asks something or has a marker.
    """
    remarks = [remark for paragraph in paragraphs for remark in paragraph]
    texts = [remark.text for remark in remarks]
    if not (remarks and questions) or remarks[-1].table:
        return remarks, []
    count = len(paragraphs[-1]) if adjoins or "?" in texts[-1] else 0
    if remarks[-1].is_numbered:
        parts = len(list(itertools.takewhile(lambda remark: remark.marker == remarks[-1].marker, reversed(remarks))))
        if parts == questions:
            return remarks[:-parts], [[text] for text in texts[-parts:]]
        count = min(parts, len(paragraphs[-1]))
    return (remarks[:-count], [texts[-count:]]) if count else (remarks, [])
