"""Results and errors are written as plain text for a terminal."""

import re
import textwrap

from oddly.base import Diagnostic
from oddly.display.charts import Chart
from oddly.display.derivations import ShownStep, Steps
from oddly.display.diagrams import HEADINGS, Outline, outline_of
from oddly.display.grid import aligned
from oddly.display.layout import Panel, panels
from oddly.display.markup import Sheet
from oddly.display.numbers import Style, display_width
from oddly.display.text_charts import sketch
from oddly.results.result import OUTPUT, PRINTED, Result, TreeData, title_of
from oddly.values.notation import printable

# No line ends within a case such as (2, 6), or between an answer and its decimal.
TIED = re.compile(r"\(\w+ [−+] \w+\)|\(\d+(, \d+){1,4}\)| ([≈=>]|about) [-\d.e]*[.%][-\d.e%]*$")


def as_text(result: Result, style: Style) -> str:
    return "\n".join(line for panel in panels(result, style) for line in text_lines(panel, style))


def text_lines(panel: Panel, style: Style) -> list[str]:
    match panel:
        case Chart():
            return sketch(panel, style)
        case TreeData():
            return outline_lines(outline_of(panel, style), style)
        case Sheet():
            return aligned(panel, style)
        case Steps(steps):
            return [line for number, step in enumerate(steps, 1) for line in _numbered(number, step, style)]
    return [str(panel)]


def outline_lines(outline: Outline, style: Style) -> list[str]:
    """A tree gets a row for each branch. If that is too wide, its products are shown by their results alone."""
    for twigs in (outline.twigs, [twig.tightened() for twig in outline.twigs]):
        rows = [list(HEADINGS)]
        for twig in twigs[1:] or twigs:
            stems = ["   " if x else "│  " for x in twig.last[:-1]] + ["└─ " if x else "├─ " for x in twig.last[-1:]]
            rows.append(
                [style.marks("".join(stems)) + twig.words, *map(str, (twig.chance, twig.ending or "", twig.product))]
            )
        lines = aligned(Sheet(rows[0], rows[1:], left=range(len(HEADINGS))), style)
        if max(map(display_width, lines)) <= style.width:
            break
    return lines


def _numbered(number: int, step: ShownStep, style: Style) -> list[str]:
    def wrapped(text: str, first: str, later: int) -> list[str]:
        wrapper = textwrap.TextWrapper(
            max(style.width, 40), first, " " * later, break_long_words=False, break_on_hyphens=False
        )
        tied = TIED.sub(lambda phrase: phrase[0].replace(" ", "\0"), text)
        return [line.replace("\0", " ") for line in wrapper.wrap(tied)]

    lines = wrapped(step.heading, f"{number}. ", 3)
    for line in step.lines:
        is_table = isinstance(line, Sheet)
        lines += [" " * 5 + row for row in text_lines(line, style)] if is_table else wrapped(str(line), " " * 5, 9)
    return lines


def all_as_text(results: list[Result], style: Style, gap: str = "", *, is_all: bool = True) -> str:
    """Each result follows its title, unless it `is_all` that the program asks for. An AnyDice output always does."""
    if is_all and len(results) == 1 and results[0].kind != OUTPUT and not results[0].round:
        return as_text(results[0], style)
    shown, style = [], style.for_one_run()
    for result in results:
        source, text = title_of(result), as_text(result._replace(round=None), style)
        title = source + (": " if len(source + text) < style.width and "\n" not in text else ":\n")
        shown.append(text if result.kind == PRINTED else title + text)
    return f"\n{gap}".join(shown)


def error_text(error: Diagnostic, width: int = 80) -> str:
    """An error or a warning is written with its line of the program, in which carets mark the place."""
    lines = [f"{'warning' if isinstance(error, Warning) else 'error'}: {printable(error.message)}"]
    if span := error.span:
        source, start = span.source, span.column - 1
        if source.name or "\n" in source.text.strip():
            file = f"{printable(source.name)}, " if source.name else ""
            lines.append(f"  at {file}line {span.line}, column {span.column}")
        line = source.text.split("\n")[span.line - 1].replace("\t", " ")
        skipped = max(start - width // 2, 0) if len(line) > width - 4 else 0
        before, marked = (printable(line[a:b]) for a, b in ((skipped, start), (start, start + span.end - span.start)))
        shown = printable(line[skipped : skipped + width - 4])
        carets = "^" * max(min(display_width(marked), width - 4 - display_width(before)), 1)
        lines += [f"  | {shown}", f"  | {' ' * display_width(before)}{carets}"]
    return "\n".join([*lines, *([f"hint: {printable(error.hint)}"] if error.hint else [])])
