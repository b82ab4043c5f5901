"""A handout can be written in any of these formats."""

from collections.abc import Sequence

from oddly.display.handouts import handout_of
from oddly.display.html import html_handout
from oddly.display.latex import latex_handout
from oddly.display.markdown import markdown_handout
from oddly.display.numbers import Style
from oddly.results.result import Program

WRITERS = {"html": html_handout, "latex": latex_handout, "markdown": markdown_handout}


def written(programs: Sequence[Program], form: str, copy: str, style: Style) -> str:
    return WRITERS[form](handout_of(programs, style, copy), style)
