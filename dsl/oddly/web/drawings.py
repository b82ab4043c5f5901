"""A chart as JSON, with no more points than a screen can tell apart."""

import copy
import math
from collections.abc import Callable
from typing import Any

from oddly.display.charts import LONGEST_KEY, LONGEST_TICK, Chart
from oddly.display.markup import Note
from oddly.display.numbers import Style
from oddly.display.sheets import label
from oddly.values.notation import shortened
from oddly.web.parts import Json

MOST_SERIES, MOST_POINTS, MOST_CATEGORIES, MOST_CELLS = 21, 1200, 120, 12_000


def drawing_of(chart: Chart, style: Style, clipped: Callable[[str], str]) -> tuple[Json, list[Note]]:
    """With notes on what it leaves out. A point is its x and y, and then the text for each."""
    style = copy.copy(style)
    style.full, style.notes = False, {}
    names, notes = list(chart.series)[:MOST_SERIES], []
    most = (MOST_CELLS if chart.form == "regions" else MOST_POINTS) // min(len(names), 4)
    series = []
    for name in names:
        points = chart.series[name]
        if chart.form == "regions":
            shown = [[x, y, f"{x:.12g}", f"{y:.12g}"] for x, y in points[:most]]
            notes += [Note("(The chart has only the first states.)")] * (len(points) > most)
        else:
            places = _thinned(points, most) if not chart.categories else _among_first(points)
            texts = (_texts(*chart.exact[name][n], chart, style) for n in places)
            shown = [[*points[n], *map(clipped, pair)] for n, pair in zip(places, texts)]
        look = "dots" if chart.stacks(name) else "pale" if name in chart.expected else "plain"
        series.append({"name": shortened(name, LONGEST_KEY), "look": look, "points": shown})
    notes += [Note(f"(The chart has the first {MOST_SERIES} series.)")] * (len(chart.series) > MOST_SERIES)
    notes += [Note(f"(The chart has the first {MOST_CATEGORIES} keys.)")] * (len(chart.categories) > MOST_CATEGORIES)
    drawing = {
        "title": clipped(chart.title),
        "form": chart.form,
        "series": series,
        "categories": [shortened(name, LONGEST_TICK) for name in chart.categories[:MOST_CATEGORIES]],
        "across": chart.x_label,
        "up": chart.y_label,
        "gap": chart.gap,
    }
    return drawing, list(dict.fromkeys(notes))


def _among_first(points: list[tuple[float, float]]) -> list[int]:
    return [n for n, (x, _) in enumerate(points) if x < MOST_CATEGORIES]


def _thinned(points: list[tuple[float, float]], most: int) -> list[int]:
    """The places of the ends, and of the highest and the lowest point in each stretch, so that no spike is lost."""
    if len(points) <= most:
        return list(range(len(points)))
    size = math.ceil(2 * len(points) / most)
    stretches = [range(start, min(start + size, len(points))) for start in range(0, len(points), size)]
    extremes = {pick(stretch, key=lambda n: points[n][1]) for stretch in stretches for pick in (min, max)}
    return sorted({0, len(points) - 1, *extremes})


def _texts(key: Any, amount: Any, chart: Chart, style: Style) -> tuple[str, str]:
    name = label(key, style)
    if type(amount) is float:  # an expected count
        return name, f"≈{amount:.4g}"
    return name, style.probability(amount) if chart.y_label.startswith("probability") else style.number(amount)
