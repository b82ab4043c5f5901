"""Panels go to the page as JSON, cut to what a browser can show. Amounts are text; floats only say where to draw."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from secrets import token_hex

from oddly.base import Budget, LimitError, Limits, OddlyError, budget
from oddly.base.platform import enforce
from oddly.display.charts import Chart
from oddly.display.derivations import Steps
from oddly.display.diagrams import fitting_diagram
from oddly.display.handouts import handout_of, listing
from oddly.display.layout import Panel, panels
from oddly.display.markup import Code, Line, Math, Piece, Sheet, Text, note, pieces_of
from oddly.display.numbers import Style
from oddly.display.strategies import by_decision, caption, strategy_table
from oddly.display.text import text_lines
from oddly.results.result import PlotData, Program, Result, TreeData
from oddly.web.drawings import drawing_of
from oddly.web.parts import Json, picture_of

MOST_PARTS, MOST_ROWS, MOST_COLUMNS = 200, 2000, 60
MOST_LETTERS = 1_500_000  # in all parts together
LONGEST_TEXT, LONGEST_LATEX = 20_000, 3000
LONGEST_NUMERAL, LONGEST_IN_FULL = 60, 5000
LETTERS_OF_A_CELL = 10  # that it costs, besides its own
UNASKED = Limits(seconds=2)  # for a chart that the program did not ask for


def views_of(parts: list[Result], style: Style) -> list[Json]:
    """The list has a view of each of the first `parts`, for as many as there is room for."""
    viewer = Viewer(style)
    return [viewer.part(part) for part in parts[:MOST_PARTS] if viewer.room > 0]


def handout_view(program: Program, style: Style, copy: str) -> Json:
    """The view has the `pictures` of a handout's charts, for the page to draw, and the `html` around them."""
    from oddly.display.html import html_handout

    pictures, gap = list[Json](), f"<!--{token_hex()}-->"

    def draw(chart: Chart, style: Style) -> str:
        pictures.append(Viewer(style).drawing(chart))
        return gap

    return {"html": html_handout(handout_of([program], style, copy), style, draw).split(gap), "pictures": pictures}


class Viewer:
    def __init__(self, style: Style) -> None:
        self.style, self.room = style, MOST_LETTERS
        self.numeral = re.compile(f"[0-9]{{{(LONGEST_IN_FULL if style.full else LONGEST_NUMERAL) + 1},}}")

    def part(self, part: Result) -> Json:
        chart, remarks = self.chart(part)
        is_plot = isinstance(part.value, PlotData)
        style = replace(self.style, tail=(chart and chart["tail"]) or self.style.tail)  # the program may ask for one
        try:
            shown = list(self.panels(part.value.subject if is_plot else part, style))
        except OddlyError as error:  # the other parts stand without it
            budget().need_to_go_on()
            shown = [self.panel(note(error.message))]
        source = self.text(listing([part.source]))
        return {"source": source, "chart": chart, "isPlot": is_plot, "panels": [*shown, *map(self.panel, remarks)]}

    def chart(self, part: Result) -> tuple[Json | None, list[Line]]:
        is_asked = isinstance(part.value, PlotData)
        if not (is_asked or isinstance(part.value, Mapping) or part.kind in ("sample", "strategy")):
            return None, []
        try:
            chart = enforce(Budget(None if is_asked else UNASKED), lambda: picture_of(part, self.style.tail))
        except LimitError:
            return None, [note("(Its chart takes long. Put `plot(...)` around it to wait for that.)")]
        except OddlyError:
            return None, []
        if not is_asked and sum(map(len, chart.series.values())) < 2:
            return None, []
        return self.drawing(chart), []

    def drawing(self, chart: Chart) -> Json:
        drawing = drawing_of(chart, self.style, self.text)
        self.room -= LETTERS_OF_A_CELL * sum(len(series["points"]) for series in drawing["series"])
        return drawing

    def panels(self, part: Result, style: Style) -> Iterator[Json]:
        if part.kind == "strategy" and part.value:
            for group in by_decision(part.value):
                yield self.panel(Line(caption(group[0]), role="caption"))
                yield self.table(*strategy_table(group, style))
        else:
            yield from map(self.panel, panels(part, style))

    def panel(self, panel: Panel, typeset: bool = False) -> Json:
        match panel:
            case Sheet():
                return self.table(panel.headings, panel.rows, panel.bars, panel.optional, typeset)
            case Steps(steps):
                shown = [{"heading": self.line(x), "lines": [self.panel(y, True) for y in ys]} for x, ys in steps]
                return {"kind": "steps", "steps": shown}
            case TreeData():
                return self.tree(panel)
        assert isinstance(panel, Text)
        role = panel.role if isinstance(panel, Line) else "plain"
        return {"kind": "line", "role": role, "line": self.line(panel, typeset)}

    def table(
        self,
        headings: Sequence[Text],
        rows: Iterable[Sequence[Text]],
        bars: Sequence[float] = (),
        optional: Sequence[int] = (),
        typeset: bool = False,
    ) -> Json:
        rows, shown = iter(rows), list[list[list[str | Json]]]()
        while len(shown) < MOST_ROWS and self.room > 0 and (row := next(rows, None)):
            shown.append([self.line(cell, typeset) for cell in row[:MOST_COLUMNS]])
        return {
            "kind": "table",
            "headings": [self.line(heading) for heading in headings[:MOST_COLUMNS]],
            "rows": shown,
            "bars": [round(bar, 3) for bar in bars[: len(shown)]],
            "isLastOptional": len(headings) - 1 in optional and len(headings) > 3,
            "moreRows": sum(1 for _ in rows),
            "moreColumns": max(len(headings) - MOST_COLUMNS, 0),
        }

    def tree(self, tree: TreeData) -> Json:
        try:
            diagram = fitting_diagram(tree, self.style)
        except OddlyError:  # it is too large for a picture
            return {"kind": "listing", "text": self.text("\n".join(text_lines(tree, self.style)))}
        labels = [label._asdict() | {"text": self.text(label.text)} for label in diagram.labels]
        return {"kind": "tree", **diagram._asdict(), "labels": labels}

    def line(self, text: Text, typeset: bool = False) -> list[str | Json]:
        """Formulas are always typeset. Fractions read better on one line, except in working."""
        return [self.piece(piece, typeset) for piece in pieces_of(text) if str(piece)]

    def piece(self, piece: Piece, typeset: bool) -> str | Json:
        text = self.text(piece)
        fits = text == str(piece) and len(text) <= LONGEST_LATEX
        if isinstance(piece, Math) and (typeset or piece.is_formula) and fits:
            return {"text": text, "latex": piece.latex()}
        return {"code": text} if isinstance(piece, Code) else text

    def text(self, whole: Text) -> str:
        """Long numerals and long texts are cut short, with a remark in their place. What is left uses up `room`."""
        text = self.numeral.sub(lambda x: f"{x[0][:12]}…({len(x[0]):,} digits)…{x[0][-12:]}", str(whole))
        if len(text) > LONGEST_TEXT:
            text = re.sub(r"[^\s,]{0,200}\Z", "", text[:LONGEST_TEXT]) + " … (The CSV has the rest.)"
        self.room -= len(text) + LETTERS_OF_A_CELL
        return text
