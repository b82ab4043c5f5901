"""A chart goes to the page as JSON, with no more points than a screen can tell apart."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from oddly.display.charts import LONGEST_KEY, LONGEST_TICK, Chart
from oddly.display.markup import Text
from oddly.display.numbers import Style
from oddly.values.notation import shortened
from oddly.web.parts import Json

MOST_SERIES, MOST_PLACES, MOST_CATEGORIES, MOST_CELLS = 21, 1200, 120, 12_000


def drawing_of(chart: Chart, style: Style, clipped: Callable[[Text], str]) -> Json:
    """The drawing has notes on what it leaves out. Each point is its x and y, and then the text for each."""
    style = replace(style, full=False, notes={})
    names = list(chart.series)[:MOST_SERIES]
    places, cells = _places(chart, names), MOST_CELLS // len(names)

    def points(name: str) -> list[list[Any]]:
        if chart.form == "regions":
            return [[x, y, f"{x:.12g}", f"{y:.12g}"] for x, y in chart.series[name][:cells]]
        return [
            [x, y, clipped(style.label(key)), clipped(_text(amount, chart, style))]
            for (x, y), (key, amount) in zip(chart.series[name], chart.exact[name])
            if x in places
        ]

    kept = {name: points(name) for name in names}
    shown = replace(chart, series={name: [(x, y) for x, y, *_ in kept[name]] for name in names})
    series = [
        {
            "name": shortened(name, LONGEST_KEY),
            "look": "dots" if shown.stacks(name) else "pale" if name in chart.expected else "plain",
            "points": kept[name],
            "bar": None if shown.stacks(name) else shown.bar(name),
            "holes": chart.holes(name) if chart.form == "lines" and len(chart.places) <= MOST_PLACES else [],
        }
        for name in names
    ]
    drawing = {
        "kind": "chart",
        "title": clipped(chart.title),
        "form": chart.form,
        "series": series,
        "categories": [shortened(name, LONGEST_TICK) for name in chart.categories[:MOST_CATEGORIES]],
        "across": chart.x_label,
        "up": chart.y_label,
        "gap": chart.gap,
        "isOfChances": chart.is_of_chances,
        "tail": chart.tail,
        "held": clipped(chart.held),
    }
    cuts = {
        f"{MOST_SERIES} series": len(chart.series) > MOST_SERIES,
        f"{MOST_CATEGORIES} keys": len(chart.categories) > MOST_CATEGORIES,
        f"{cells:,} states of a choice": chart.form == "regions" and max(map(len, chart.series.values())) > cells,
    }
    return drawing | {"notes": [f"(The chart has only the first {what}.)" for what, is_cut in cuts.items() if is_cut]}


def _places(chart: Chart, names: list[str]) -> set[float]:
    """A chart with too many places keeps each series' ends, and its extremes in each stretch, so no spike is lost."""
    if chart.categories or len(chart.places) <= MOST_PLACES:
        return set(chart.places[: MOST_CATEGORIES if chart.categories else None])
    kept = []
    for points in map(chart.series.__getitem__, names):
        size = max(math.ceil(2 * len(points) * len(names) / MOST_PLACES), 1)
        stretches = (points[start : start + size] for start in range(0, len(points), size))
        kept += [pick(stretch, key=lambda point: point[1]) for stretch in stretches for pick in (min, max)]
        kept += [*points[:1], *points[-1:]]
    return {x for x, _ in kept}


def _text(amount: Any, chart: Chart, style: Style) -> Text:
    return style.probability(amount) if chart.is_of_chances else style.number(amount, share=chart.of_chances)
