"""HTML is written for a notebook's results, and for a handout, which is one page that needs no other file."""

import base64
import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from latex2mathml.converter import convert

from oddly.base import OddlyError
from oddly.display.blanks import SQUARES_ACROSS, SQUARES_UP, Axes, Block, Room
from oddly.display.charts import Chart
from oddly.display.derivations import Steps
from oddly.display.diagrams import Outline
from oddly.display.handouts import Handout, Question
from oddly.display.layout import panels
from oddly.display.markup import Blank, Code, Math, Sheet, Text, marked_up
from oddly.display.numbers import Style
from oddly.display.paper import Piece, pieces_on_paper
from oddly.display.pictures import rendered
from oddly.display.text import text_lines
from oddly.results.result import Result, TreeData

Draw = Callable[[Chart, Style], str]
BLANK = '<span class="blank" style="width:{:.1f}em"></span>'
LEFT = ' style="text-align:left"'
MOST_ROWS = 24  # of a question that is kept on one page
BAR = '<td><svg width="160" height="12"><rect width="{:.1f}" height="12" fill="#4477aa"/></svg></td>'
# Notebooks would otherwise read text between dollar signs as mathematics.
VERBATIM = 'class="tex2jax_ignore mathjax_ignore"'
STACKED = (
    '<span style="display:inline-block;vertical-align:middle;text-align:center">{1}'
    '<span style="display:none">/</span><span style="display:block;border-top:1px solid">{2}</span></span>'
)
# Brackets and roots stretch only in a font that is made for mathematics, which a reader may lack. A short root would
# seem to cover only a numerator, so the style sheet hides the font's sign, and draws one from slanting strokes.
STROKE = "transparent calc(50% - 1px), #1c1c1c, transparent calc(50% + 1px)"
MATH_FONTS = "STIX Two Math, Cambria Math, Noto Sans Math, Latin Modern Math, DejaVu Math TeX Gyre, DejaVu Sans"
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
html {{ font: 17px/1.5 Georgia, serif; color: #1c1c1c; background: #fff }}
body {{ max-width: 46em; margin: 2em auto; padding: 0 1em }}
h1 {{ font-size: 1.7em; line-height: 1.2 }}
h2 {{ font-size: 1em; margin: 0 0 .6em }}
section {{ margin: 1.6em 0; overflow-x: auto }}
section:not(.long), section > pre, figure, tr {{ break-inside: avoid }}
h1, h2, body > p, section > pre, section:has(> h2:last-child) {{ break-after: avoid }}
section:has(> h2:last-child) {{ margin-bottom: -.9em }}
code, pre {{ font: .85em/1.45 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap }}
code, pre, p, h2 {{ overflow-wrap: anywhere }}
pre {{ background: #f4f5f7; padding: .5em .8em; margin: .6em 0 }}
section div {{ margin: .35em 0; white-space: pre-wrap }}
li {{ margin-bottom: .7em }}
table {{ margin: .5em 0; border-collapse: collapse; font-variant-numeric: lining-nums tabular-nums }}
th, td {{ padding: .2em .7em; text-align: right }}
th {{ border-bottom: 1px solid #999; font-weight: normal; font-style: italic }}
math {{ math-style: normal; padding: .1em 0; font-family: {fonts}, math }}
msqrt {{ color: transparent; print-color-adjust: exact; -webkit-print-color-adjust: exact; background:
  linear-gradient(to top right, {stroke}) .05em 100% / .27em min(45%, .7em) no-repeat,
  linear-gradient(to top left, {stroke}) .3em 0 / .33em 100% no-repeat,
  linear-gradient(#1c1c1c 0 0) .62em 0 / 100% 1px no-repeat }}
msqrt > :not(msqrt) {{ color: #1c1c1c }}
td math {{ math-style: compact; font-size: 1.15em }}
figure {{ margin: .6em 0 }}
figure > svg {{ display: block; max-width: 100%; height: auto; overflow: visible }}
.tree {{ break-inside: auto; font-family: Helvetica, Arial, Liberation Sans, sans-serif }}
.tree > svg {{ max-width: none; break-inside: avoid }}
.tree text {{ dominant-baseline: central; white-space: pre }}
.tree .heading {{ font-style: italic; fill: #555 }}
.tree .chance {{ text-anchor: middle; fill: #2b5c8f }}
.blank {{ display: inline-block; max-width: 70%; height: 1.9em; border-bottom: 1px solid #555 }}
td .blank {{ max-width: none; height: 1.7em; border: 1px solid #555; vertical-align: middle }}
section .ruled {{ height: 9mm; margin: 0; border-bottom: 1px dotted #888 }}
@page {{ size: A4; margin: 18mm; @bottom-center {{ content: counter(page); font: 9pt Georgia, serif }} }}
@media print {{
  html {{ font-size: 11pt }}
  body {{ max-width: none; margin: 0; padding: 0 }}
  section {{ overflow: visible }}
}}
</style>
</head>
<body>
{body}
</body>
</html>"""


class Writer:
    """A writer turns results into HTML. `typeset` and `draw` are all that differs between a notebook and a handout."""

    def __init__(self, style: Style, typeset: Callable[[Math], str], draw: Callable[[Any, Style], str]) -> None:
        self.style, self.typeset, self.draw = style, typeset, draw

    def result(self, result: Result) -> str:
        return "\n".join(map(self.panel, panels(result, self.style)))

    def panel(self, panel: Block) -> str:
        if isinstance(panel, Room):
            return '<div class="ruled"></div>' * panel.lines
        if isinstance(panel, Axes):
            return _axes(panel)
        if isinstance(panel, Outline):
            return _figure("A probability tree", "".join(map(_tree, pieces_on_paper(panel))), ' class="tree"')
        if isinstance(panel, Sheet):
            return self.table(panel)
        if isinstance(panel, Steps):
            steps = ("".join(map(self.panel, (heading, *lines))) for heading, lines in panel.steps)
            return f"<ol>{''.join(f'<li>{step}</li>' for step in steps)}</ol>"
        if isinstance(panel, Text):
            return f'<div {VERBATIM} style="white-space:pre-wrap">{self.line(panel)}</div>'
        try:
            return self.draw(panel, self.style)
        except OddlyError:  # it is too large for a picture
            return f"<pre {VERBATIM}>{escape(chr(10).join(text_lines(panel, self.style)))}</pre>"

    def line(self, text: Text) -> str:
        return marked_up(text, escape, _code, self.typeset, lambda letters: BLANK.format(letters / 2))

    def table(self, sheet: Sheet) -> str:
        def cells(tag: str, row: Sequence[Text]) -> str:
            return "".join(f"<{tag}{LEFT * (n in sheet.left)}>{self.line(x)}</{tag}>" for n, x in enumerate(row))

        head = cells("th", sheet.headings)
        bars = [BAR.format(160 * share) for share in sheet.bars] or [""] * len(sheet.rows)
        rows = (cells("td", row) + bar for row, bar in zip(sheet.rows, bars))
        return f"<table {VERBATIM}><thead><tr>{head}</tr></thead>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def as_html(result: Result, style: Style | None = None) -> str:
    return Writer(style or Style(width=120, switch="`dict(result)`"), _stacked, _png).result(result)


def _stacked(math: Math) -> str:
    """A fraction is stacked by styles. An untrusted notebook drops those, and it then reads 1/6, and never 16."""
    fraction = re.fullmatch(r"(\d+)/(\d+)", math.text)
    return STACKED.format(None, *fraction.groups()) if fraction else escape(math.text)


def _png(picture: Chart | TreeData, style: Style) -> str:
    data = base64.b64encode(rendered(picture, "png", style)).decode()
    return f'<img width="640" alt="{escape(picture.title)}" src="data:image/png;base64,{data}">'


def html_handout(handout: Handout, style: Style, draw: Draw | None = None) -> str:
    """The charts of a handout are SVG from matplotlib, unless there is another way to `draw` them."""
    writer = Writer(style, _mathml, lambda chart, style: _figure(chart.title, (draw or _svg)(chart, style)))

    def written(part: Question | Text) -> str:
        if not isinstance(part, Question):
            return f"<pre>{escape(part.text)}</pre>" if isinstance(part, Code) else f"<p>{writer.line(part)}</p>"
        lines = [f"<h2>{'<br>'.join(map(escape, part.heading))}</h2>"] * bool(part.heading)
        lines += [*([written(part.code)] if part.code else []), *map(writer.panel, part.blocks)]
        # A browser would leave a page nearly empty, in trying to keep together what cannot be.
        opening = '<section class="long">' if sum(map(_rows, part.blocks)) > MOST_ROWS else "<section>"
        return "\n".join([opening, *lines, "</section>"])

    parts = [*[f"<h1>{escape(handout.title)}</h1>"] * bool(handout.title), *map(written, handout.parts)]
    return PAGE.format(title=escape(handout.title or "Oddly"), fonts=MATH_FONTS, stroke=STROKE, body="\n".join(parts))


def _rows(block: Block) -> int:
    if isinstance(block, Steps):
        return sum(1 + sum(map(_rows, step.lines)) for step in block.steps)
    if isinstance(block, Outline):
        return sum(round(piece.diagram.height) for piece in pieces_on_paper(block))
    return len(block.rows) if isinstance(block, Sheet) else block.lines if isinstance(block, Room) else 1


def _figure(label: str, drawing: str, attributes: str = "") -> str:
    return f'<figure role="img" aria-label="{escape(label)}"{attributes}>{drawing}</figure>'


def _axes(axes: Axes) -> str:
    wide, high = SQUARES_ACROSS, SQUARES_UP
    grid = [*(f"M{x} 0V{high}" for x in range(wide + 1)), *(f"M0 {y}H{wide}" for y in range(high + 1))]
    return _figure(
        "Empty axes",
        f'<svg width="{5 * wide}mm" height="{5 * high}mm" viewBox="0 0 {wide} {high}" font-size=".7" '
        f'text-anchor="middle"><path d="{"".join(grid)}" stroke="#ccc" stroke-width=".03"/>'
        f'<path d="M3 0V{high - 2}H{wide}" fill="none" stroke="#1c1c1c" stroke-width=".07"/>'
        f'<text x="{wide / 2 + 1}" y="{high - 0.25}">{escape(axes.across)}</text>'
        f'<text transform="translate(.75 {high / 2 - 1}) rotate(-90)">{escape(axes.up)}</text></svg>',
    )


def _tree(piece: Piece) -> str:
    diagram, letter, row = piece
    marks = []
    for strokes, look in ((diagram.edges, 'stroke="#555"'), (diagram.leaders, 'stroke="#999" stroke-dasharray="1 2"')):
        path = "".join(f"M{a * letter:.1f} {b * row:.1f}L{c * letter:.1f} {d * row:.1f}" for a, b, c, d in strokes)
        marks.append(f'<path d="{path}" {look} stroke-width=".7"/>')
    for x, y, text, role in diagram.labels:
        if isinstance(text, Blank):
            size = f'width="{len(text.text) * letter:.1f}" height="{piece.box:.1f}"'
            look = 'fill="none" stroke="#555" stroke-width=".7"'
            marks.append(f'<rect x="{x * letter:.1f}" y="{y * row - piece.box / 2:.1f}" {size} {look}/>')
        elif text:
            marks.append(f'<text x="{x * letter:.1f}" y="{y * row:.1f}" class="{role}">{escape(str(text))}</text>')
    width, height = f"{diagram.width * letter:.1f}", f"{diagram.height * row:.1f}"
    frame = f'width="{width}pt" height="{height}pt" viewBox="0 {-row / 2} {width} {height}"'
    return f'<svg {frame} font-size="{piece.font:.1f}">{"".join(marks)}</svg>'


def _mathml(math: Math) -> str:
    inner = re.sub(r"</?math[^>]*>", "", convert(math.latex()))
    return (
        f'<math><semantics>{inner}<annotation encoding="text/plain">{escape(math.text)}</annotation></semantics></math>'
    )


def _svg(chart: Chart, style: Style) -> str:
    drawing = rendered(chart, "svg", style, alone=False).decode()
    return drawing[drawing.index("<svg") :]
