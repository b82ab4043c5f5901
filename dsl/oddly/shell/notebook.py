"""IPython and Jupyter get the magics `%oddly` and `%%oddly`, which share one session."""

from __future__ import annotations

from typing import Any

from IPython.core.magic import no_var_expand
from IPython.display import publish_display_data

from oddly.api.objects import Explanation
from oddly.api.session import Session
from oddly.base import OddlyError
from oddly.display.html import as_html
from oddly.display.layout import panels
from oddly.display.markdown import as_markdown, in_dollars
from oddly.display.markup import Math, Text, pieces_of
from oddly.display.numbers import Style
from oddly.display.text import as_text, error_text
from oddly.results.kinds import is_formula
from oddly.results.result import Result
from oddly.shell.conversation import COMMAND, Conversation
from oddly.shell.terminal import ProgressLine, write


class ProgramError(Exception):
    """This error stops a run of cells, and shows the program's line in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


def _bundle(result: Result, style: Style) -> dict[str, str]:
    """A result is given to a notebook in several formats. A formula or an explanation has no HTML among them, since
    that would override the Markdown, which the notebook typesets.
    """
    bundle, shown = {"text/plain": as_text(result, style)}, panels(result._replace(round=None), style)[0]
    if isinstance(shown, Text) and isinstance(first := pieces_of(shown)[0], Math):
        bundle["text/latex"] = in_dollars(first)
    if "text/latex" in bundle or isinstance(result.value, Explanation):
        bundle["text/markdown"] = as_markdown(result, style, typeset=True)
    if is_formula(result.value) or isinstance(result.value, Explanation):
        return bundle
    return bundle | {"text/html": as_html(result, style)}


def install(ipython: Any) -> None:
    talk = Conversation(Session(paths=["."]), Style(width=100))

    def show(piece: str, *, whole_cell: bool) -> Any:
        if COMMAND.match(piece):
            return write(talk.answer(piece))
        results: list[Result] = []
        try:
            with ProgressLine(talk.session.language, ":digits"):  # only for its note on a slow line
                results = talk.run(piece)
        finally:
            for result in results or talk.session.finished if whole_cell else ():
                publish_display_data(_bundle(result, talk.style))  # type: ignore[no-untyped-call, unused-ignore]
        return results[-1].value if results and not whole_cell else None

    def oddly(line: str, cell: str | None = None) -> Any:
        """`%oddly EXPR` gives its value to Python. `%%oddly` shows every result of a cell. `%oddly :help` is a tour."""
        text, value = line if cell is None else f"{line}\n{cell}" if line.strip() else cell, None
        for piece in talk.pieces(text):
            try:
                value = show(piece, whole_cell=cell is not None)
            except OddlyError as error:
                raise ProgramError(error_text(error)) from None
        return value

    # Braces and dollar signs are Oddly's own, not Python's to fill in.
    ipython.register_magic_function(no_var_expand(oddly), "line_cell")  # type: ignore[no-untyped-call, unused-ignore]
