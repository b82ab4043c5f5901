"""Results for a notebook."""

import base64
from html import escape

from oddly.api.results import Plot, Result, chart_in
from oddly.base import OddlyError
from oddly.display.numbers import Style
from oddly.display.pictures import rendered
from oddly.display.sheets import Sheet, panels

BAR = '<td style="width:12em"><div style="background:#4477aa;height:0.9em;width:{:.1f}%"></div></td>'


def as_html(result: Result, style: Style | None = None) -> str:
    parts = []
    for panel in panels(result, style or Style(width=120, switch="`dict(result)`")):
        if isinstance(panel, Plot):
            parts.append(_picture(panel))
        else:
            parts.append(_table(panel) if isinstance(panel, Sheet) else f"<pre>{escape(panel)}</pre>")
    return "\n".join(parts)


def _table(sheet: Sheet) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in sheet.headings)
    bars = [BAR.format(100 * share) for share in sheet.bars] or [""] * len(sheet.rows)
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) + bar for row, bar in zip(sheet.rows, bars))
    # Notebooks would otherwise read text between dollar signs as mathematics.
    body = "".join(f"<tr>{row}</tr>" for row in (head, *rows))
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'


def _picture(plot: Plot) -> str:
    try:
        data = base64.b64encode(rendered(chart_in(plot), "png")).decode()
    except OddlyError as error:
        return f"<pre>{escape(str(plot))}\n({escape(str(error))})</pre>"
    return f'<img width="640" alt="{escape(chart_in(plot).title)}" src="data:image/png;base64,{data}">'
