"""HTML is written for a notebook's results, and for a handout, which is one page that needs no other file."""

import base64
import re
from collections.abc import Callable
from html import escape

from latex2mathml.converter import convert

from oddly.base import OddlyError
from oddly.display.charts import Chart
from oddly.display.derivations import Steps
from oddly.display.handouts import Handout, listing
from oddly.display.layout import Panel, panels
from oddly.display.markup import Code, Math, Sheet, Text, marked_up
from oddly.display.numbers import Style
from oddly.display.pictures import rendered
from oddly.display.text import text_lines
from oddly.results.result import Result, TreeData

Draw = Callable[[Chart | TreeData, Style], str]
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
h2 {{ font-size: 1em; font-weight: normal; margin: 0 0 .6em }}
section {{ margin: 1em 0 2em; padding-left: 1em; border-left: 3px solid #4477aa; overflow-x: auto }}
section, figure {{ break-inside: avoid }}
code, pre {{ font: .85em/1.45 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap }}
code, pre, p {{ overflow-wrap: anywhere }}
h2 code {{ font-weight: bold }}
pre {{ background: #f4f5f7; padding: .7em 1em }}
section div {{ margin: .35em 0; white-space: pre-wrap }}
li {{ margin-bottom: .7em }}
table {{ border-collapse: collapse; font-variant-numeric: lining-nums tabular-nums }}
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
figure > svg {{ max-width: 100%; height: auto }}
</style>
</head>
<body>
{body}
</body>
</html>"""


class Writer:
    """A writer turns results into HTML. `typeset` and `draw` are all that differs between a notebook and a handout."""

    def __init__(self, style: Style, typeset: Callable[[Math], str], draw: Draw) -> None:
        self.style, self.typeset, self.draw = style, typeset, draw

    def result(self, result: Result) -> str:
        return "\n".join(map(self.panel, panels(result, self.style)))

    def panel(self, panel: Panel) -> str:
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
        return marked_up(text, escape, lambda code: f"<code>{escape(code)}</code>", self.typeset)

    def table(self, sheet: Sheet) -> str:
        head = "".join(f"<th>{self.line(heading)}</th>" for heading in sheet.headings)
        bars = [BAR.format(160 * share) for share in sheet.bars] or [""] * len(sheet.rows)
        rows = ("".join(f"<td>{self.line(cell)}</td>" for cell in row) + bar for row, bar in zip(sheet.rows, bars))
        return f"<table {VERBATIM}>{''.join(f'<tr>{row}</tr>' for row in (head, *rows))}</table>"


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
    """The pictures of a handout are SVG from matplotlib, unless there is another way to `draw` them."""

    def figure(picture: Chart | TreeData, style: Style) -> str:
        return f'<figure role="img" aria-label="{escape(picture.title)}">{(draw or _svg)(picture, style)}</figure>'

    writer, parts = Writer(style, _mathml, figure), [f"<h1>{escape(handout.title)}</h1>"] * bool(handout.title)
    for part in handout.parts:
        if isinstance(part, Result):
            question = writer.line(listing([part.source]))
            parts.append(f"<section>\n<h2>{question}</h2>\n{writer.result(part)}\n</section>")
        else:
            parts.append(f"<pre>{escape(part.text)}</pre>" if isinstance(part, Code) else f"<p>{writer.line(part)}</p>")
    return PAGE.format(title=escape(handout.title or "Oddly"), fonts=MATH_FONTS, stroke=STROKE, body="\n".join(parts))


def _mathml(math: Math) -> str:
    inner = re.sub(r"</?math[^>]*>", "", convert(math.latex()))
    return (
        f'<math><semantics>{inner}<annotation encoding="text/plain">{escape(math.text)}</annotation></semantics></math>'
    )


def _svg(picture: Chart | TreeData, style: Style) -> str:
    drawing = rendered(picture, "svg", style, alone=False).decode()
    return drawing[drawing.index("<svg") :]
