"""Charts are drawn with characters here, for a terminal."""

import itertools
import math

from oddly.display.charts import Chart
from oddly.display.grid import aligned
from oddly.display.markup import Sheet
from oddly.display.numbers import Style

HEIGHT = 12
MOST_LISTED = 40
MARKS = "●x+*#@%="


def sketch(chart: Chart, style: Style) -> list[str]:
    listed = chart.expected and (chart.categories or len(chart.places) <= MOST_LISTED)
    draw = _beside_expected if listed else _sideways if chart.categories else _upright
    return [*([chart.title] if chart.title else []), *draw(chart, style)]


def _beside_expected(chart: Chart, style: Style) -> list[str]:
    """Each outcome gets a row with a dot for each time it came up, and a stroke after as many as are expected."""
    columns = [dict(points) for points in chart.series.values()]
    names = [chart.categories[int(x)] if chart.categories else f"{x:.15g}" for x in chart.places]
    rows = [
        [name, f"{columns[0].get(x, 0):.0f}", *(f"{c.get(x, 0):.1f}" for c in columns[1:])]
        for name, x in zip(names, chart.places)
    ]
    head, *lines = aligned(Sheet(["outcome", "seen", *["expected"] * len(chart.expected)], rows), style)
    each = math.ceil(chart.peak / max(style.width - len(head) - 4, 10))
    for n, x in enumerate(chart.places):
        seen, expected = (round(column.get(x, 0) / each) for column in columns[:2])
        dots = ("●" * seen).ljust(expected)
        lines[n] += style.marks(f"  {dots[:expected]}│{dots[expected:]}")
    return [head, *lines, style.marks(f"● {'one time' if each == 1 else f'{each} times'}   │ ") + chart.expected[0]]


def _figure(y: float, chart: Chart) -> str:
    return f"{100 * y:.3g}%" if chart.y_label.startswith("probability") else f"{y:.4g}"


def _sideways(chart: Chart, style: Style) -> list[str]:
    points = sorted((x, n, name, y) for n, (name, series) in enumerate(chart.series.items()) for x, y in series)
    peak = max(y for *_, y in points) or 1.0
    rows = [[f"{chart.categories[int(x)]} {name}".strip(), _figure(y, chart)] for x, _, name, y in points]
    return aligned(Sheet(["", ""], rows, [max(y / peak, 0.0) for *_, y in points]), style)[1:]


def _upright(chart: Chart, style: Style) -> list[str]:
    xs, ys = (sorted({point[axis] for series in chart.series.values() for point in series}) for axis in (0, 1))
    low, high = min(ys[0], 0.0) if chart.form != "regions" else ys[0], ys[-1]
    whole_rows = chart.form in ("dots", "regions") and high - low < 2 * HEIGHT and all(y.is_integer() for y in ys)
    height = int(high - low) + 1 if whole_rows else HEIGHT + 1
    ticks = {0: _figure(low, chart), height - 1: _figure(high, chart)} if high > low else {}
    margin = max(map(len, ticks.values()), default=0)
    room, span = max(style.width - margin - 4, 10), xs[-1] - xs[0]
    steps = round(span / min((b - a for a, b in itertools.pairwise(xs)), default=1))
    columns = steps * min(room // steps, 3) if 0 < steps <= room else room * bool(steps)
    grid = [[" "] * (columns + 1) for _ in range(height)]
    filled = chart.form == "dots" or (chart.form == "bars" and len(chart.series) == 1)
    for n, (name, series) in enumerate(chart.series.items()):
        mark = "█" if filled and chart.form == "bars" else MARKS[n % len(MARKS)]
        for x, y in series:
            top = round((y - low) / ((high - low) or 1) * (height - 1))
            for row in range(1, top + 1) if filled and top and name not in chart.expected else [top]:
                grid[row][round((x - xs[0]) / (span or 1) * columns)] = mark if top or not filled else "·"
    rows = [row for row in reversed(range(height)) if row or not filled or "·" in grid[0]]
    lines = [f"{ticks.get(row, ''):>{margin}} │{''.join(grid[row])}".rstrip() for row in rows]
    left, right = f"{xs[0]:g}", f"{xs[-1]:g}" if span else ""
    lines += [
        f"{'':{margin}} └{'─' * (columns + 1)}",
        f"{'':{margin}}  {left} {right:>{max(columns - len(left), 0)}}".rstrip(),
    ]
    legend = [f"{style.marks(MARKS[n % len(MARKS)])} {name}" for n, name in enumerate(chart.series) if name]
    axes = f"across: {chart.x_label}" + (f", up: {chart.y_label}" if chart.y_label else "")
    return [
        *map(style.marks, lines),
        *(["   ".join(legend)] if legend else []),
        *([axes] if chart.form == "regions" else []),
    ]
