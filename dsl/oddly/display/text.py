"""Results and errors for a terminal."""

from oddly.api.results import Plot, Result, chart_in
from oddly.base import Diagnostic
from oddly.display.grid import aligned, breadth
from oddly.display.numbers import Style
from oddly.display.sheets import Sheet, panels
from oddly.display.sketches import sketch
from oddly.values.notation import printable


def as_text(result: Result, style: Style) -> str:
    lines: list[str] = []
    for panel in panels(result, style):
        if isinstance(panel, Plot):
            lines += sketch(chart_in(panel), style)
        else:
            lines += aligned(panel, style) if isinstance(panel, Sheet) else [panel]
    return "\n".join(lines)


def all_as_text(results: list[Result], style: Style, gap: str = "") -> str:
    """Where there are several, each follows its source."""
    if len(results) == 1:
        return as_text(results[0], style)
    shown = []
    for result in results:
        source, text = printable(" ".join(result.source.split())), as_text(result, style)
        shown.append(f"{source}:{' ' if len(source + text) < style.width and chr(10) not in text else chr(10)}{text}")
    return f"\n{gap}".join(shown)


def error_text(error: Diagnostic, width: int = 80) -> str:
    """An error or a warning, with its place marked."""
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
        carets = "^" * max(min(breadth(marked), width - 4 - breadth(before)), 1)
        lines += [f"  | {shown}", f"  | {' ' * breadth(before)}{carets}"]
    return "\n".join([*lines, *([f"hint: {printable(error.hint)}"] if error.hint else [])])
