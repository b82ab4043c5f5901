"""Trees and tables are fitted to A4 paper without shrinking their text below 8 points.

A tree is first drawn as usual, and then with short branches and no factors. If it is still too wide, each branch gets
a row of its own, indented under the one before. A tall tree comes in pieces, between which a page can end.
"""

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddly.display.diagrams import HEADINGS, Diagram, DiagramLabel, Outline, Twig, diagram_of
from oddly.display.markup import Blank, Sheet, Text
from oddly.display.numbers import display_width

PAGE_WIDTH, LETTER, ROW, ROOMY_ROW = 480, 6.3, 20, 30  # in points
LETTER_OF_FONT = 0.6  # the room for a letter, as a share of the font's size
WIDEST = 96  # letters, which makes the font's size 8.3 points
WIDEST_TABLE, WRAPPED_CELL, CELL_MARGIN = 84, 24, 3  # in letters
ROOMY_LEAVES, WHOLE_LEAVES, PIECE_LEAVES, PIECE_ROWS = 12, 27, 18, 6
DEEPEST_INDENT, WIDEST_COLUMN = 30, 18


class Piece(NamedTuple):
    """A piece of a tree is a diagram, with the size in points of a `letter` and of a `row`."""

    diagram: Diagram
    letter: float
    row: float

    @property
    def font(self) -> float:
        return self.letter / LETTER_OF_FONT

    @property
    def box(self) -> float:
        """This is the height of the box for a blank."""
        return 0.8 * self.row


def narrowed(sheet: Sheet) -> list[Sheet]:
    """A table with too many columns for a page becomes several, which each have its first column."""
    columns = list(zip(sheet.headings, *sheet.rows))
    first, *widths = (min(max(map(display_width, column)), WRAPPED_CELL) + CELL_MARGIN for column in columns)
    count = max((WIDEST_TABLE - first) // max(widths, default=1), 1)
    if first + sum(widths) <= WIDEST_TABLE or sheet.bars or sheet.left:
        return [sheet]
    tables = (list(zip(columns[0], *columns[n : n + count])) for n in range(1, len(columns), count))
    return [Sheet(headings, rows) for headings, *rows in tables]


def pieces_on_paper(outline: Outline) -> list[Piece]:
    leaves = sum(twig.ending is not None for twig in outline.twigs)
    tightened = outline._replace(twigs=[twig.tightened() for twig in outline.twigs])
    for shown, tight in ((outline, False), (outline, True), (tightened, True)):
        if (width := diagram_of(shown, tight=tight).width) <= WIDEST:
            parts = [shown.twigs] if leaves <= WHOLE_LEAVES else _parts(shown.twigs[:1], shown.twigs[1:])
            is_roomy = leaves <= ROOMY_LEAVES and isinstance(shown.twigs[-1].product, Blank)
            sizes = min(LETTER, PAGE_WIDTH / width), ROOMY_ROW if is_roomy else ROW
            return [Piece(diagram_of(shown, tight=tight, part=part), *sizes) for part in parts]
    return [Piece(diagram, PAGE_WIDTH / WIDEST, ROW) for diagram in _indented(tightened.twigs[1:] or tightened.twigs)]


def _parts(stem: Sequence[Twig], twigs: Sequence[Twig]) -> Iterator[Sequence[Twig]]:
    """The `twigs` that grow from a `stem` are divided at the earliest forks. Each part has the stem again."""
    starts = [n for n, twig in enumerate(twigs) if twig.depth == len(stem)]
    part: list[Twig] = []
    for limb in (twigs[start:stop] for start, stop in itertools.pairwise([*starts, len(twigs)])):
        if part and sum(twig.ending is not None for twig in (*part, *limb)) > PIECE_LEAVES:
            yield [*stem, *part]
            part = []
        if sum(twig.ending is not None for twig in limb) > PIECE_LEAVES:
            yield from _parts([*stem, limb[0]], limb[1:])
        else:
            part += limb
    if part:
        yield [*stem, *part]


def _indented(twigs: Sequence[Twig]) -> Iterator[Diagram]:
    """The diagrams are strips that join up. A text that is too long for its column goes on in the rows below."""
    step = min(3, DEEPEST_INDENT / max(twig.depth or 1 for twig in twigs))
    cells = [(twig.chance, twig.ending or "", twig.product) for twig in twigs]
    widths = [min(max(map(display_width, column)), WIDEST_COLUMN) for column in zip(HEADINGS[1:], *cells)]
    chances = min(max(step * x.depth + display_width(x.words) for x in twigs) + 3, WIDEST - sum(widths) - 4)
    places = list(itertools.accumulate([chances, *(width + 2 for width in widths)]))
    strip = Diagram(
        places[-1] - 2, 1, [], [], [DiagramLabel(x, 0, h, "heading") for x, h in zip([0, *places], HEADINGS)]
    )
    for n, (twig, row) in enumerate(zip(twigs, cells)):
        x, y = step * twig.depth, strip.height
        columns = [_wrapped(text, width) for text, width in zip((twig.words, *row), (chances - x - 2, *widths))]
        for place, lines, role in zip([x, *places], columns, ("face", "face", "outcome", "product")):
            strip.labels.extend(DiagramLabel(place, y + 0.6 * k, line, role) for k, line in enumerate(lines))
        height = 0.4 + 0.6 * max(map(len, columns))
        for level, is_last in enumerate(twig.last):
            stem, is_own = step * (level + 0.25), level == twig.depth - 1
            if is_own or not is_last:
                strip.edges.append((stem, y - 0.5, stem, y if is_last else y - 0.5 + height))
            strip.edges.extend([(stem, y, x - 0.2 * step, y)] * is_own)
        strip.leaders.append((x + display_width(columns[0][0]) + 0.6, y, chances - 1, y))
        strip = strip._replace(height=y + height)
        if strip.height >= PIECE_ROWS or n == len(twigs) - 1:
            yield strip
            strip = Diagram(strip.width, 0, [], [], [])


def _wrapped(text: Text, width: float) -> Sequence[Text]:
    if display_width(text) <= width:
        return [text]
    return textwrap.wrap(str(text), max(int(width * len(str(text)) / display_width(text)), 1)) or [""]
