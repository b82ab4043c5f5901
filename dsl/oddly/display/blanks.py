"""A result becomes what a pupil fills in. Only what is picked out here reaches the page, so nothing else can leak."""

from typing import NamedTuple

from oddly.display.charts import Chart
from oddly.display.derivations import Steps
from oddly.display.diagrams import Outline, outline_of
from oddly.display.layout import Panel, panels
from oddly.display.markup import Blank, Code, Line, Sheet, Text, between, pieces_of
from oddly.display.numbers import Style
from oddly.results.distribution import DistributionData
from oddly.results.kinds import parts_in
from oddly.results.result import PRINTED, ExplanationData, Result, TreeData

MOST_LINES = 14
SQUARES_ACROSS, SQUARES_UP = 32, 16  # of 5 mm


class Room(NamedTuple):
    """Room to answer is so many ruled `lines` high."""

    lines: int


class Axes(NamedTuple):
    """Empty axes on squared paper say what goes `across` and `up`."""

    across: str
    up: str


Block = Panel | Outline | Room | Axes  # of a handout
CELL, ANSWER = Blank(8), Line("Answer: ", Blank(24))
SHORT: list[Block] = [Room(2), ANSWER]
LONG: list[Block] = [Room(4), ANSWER]


def blanked(result: Result, style: Style) -> list[Block]:
    if several := parts_in(value := result.value):
        parts = {key: blanked(Result("", item, texts=result.texts), style) for key, item in several.items()}
        return [x for key, blocks in parts.items() for x in (Line(style.label(key), ":", role="caption"), *blocks)]
    if result.kind in (PRINTED, "strategy"):
        return [Room(3)]
    if isinstance(value, DistributionData) and value.finite and len(value) == 1:  # its one outcome is the answer
        return SHORT
    for panel in panels(result, style):
        match panel:
            case Sheet():
                return [_table(panel)]
            case Chart():
                return [Axes(panel.x_label, panel.y_label), Room(1)]
            case TreeData() if panel.data.get("branches"):
                return [outline_of(panel, style, blank=True), Room(2)]
            case Steps():
                return [*_working(panel), ANSWER]
    return LONG if isinstance(value, ExplanationData) else SHORT


def stated(result: Result, style: Style) -> list[Block]:
    """Data that is given has none of a result's extras: no brackets, bars or decimals."""
    if isinstance(result.value, tuple | frozenset):
        return [between(", ", map(style.label, result.value))]
    return [_bare(panel) if isinstance(panel, Sheet) else panel for panel in panels(result, style)]


def _bare(sheet: Sheet) -> Sheet:
    """The optional columns go, since they only repeat the others, and whether there are any depends on those."""
    headings, *rows = (
        [x for n, x in enumerate(row) if n not in sheet.optional] for row in (sheet.headings, *sheet.rows)
    )
    return Sheet(headings, rows)


def _table(sheet: Sheet) -> Sheet:
    headings = list(map(_label, _bare(sheet).headings))
    return Sheet(headings, [[_label(row[0]), *[CELL] * (len(headings) - 1)] for row in sheet.rows])


def _label(text: Text) -> Text:
    return CELL if any(isinstance(piece, Code) for piece in pieces_of(text)) else text


def _working(steps: Steps) -> list[Block]:
    """A pupil gets two lines for each line of working, however long that is.

    A table that is set flush left lists the cases or states of the solution, so the pupil gets only room for it.
    """
    lines = [line for step in steps.steps for line in step.lines]
    tables = [line for line in lines if isinstance(line, Sheet) and not line.left]
    rows = sum(len(line.rows) if isinstance(line, Sheet) else 2 for line in lines if line not in tables)
    return [*map(_table, tables), Room(min(1 + rows, MOST_LINES))]
