"""Charts as PNG or SVG, through matplotlib."""

import io
import itertools
import os
import textwrap
import warnings
from typing import Any

from oddly.base import OddlyError, need_room_for_arrays
from oddly.base.storage import save_bytes
from oddly.display.charts import Chart

# Colours that stay apart for colour-blind readers, and markers that stay apart in a photocopy.
COLOURS = ["#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#777777"]
MARKERS = "os^Dv<>"
SETTINGS: Any = {"text.parse_math": False, "font.size": 11, "svg.hashsalt": "oddly", "svg.fonttype": "none"}
TALLEST_DOTS = 40


def save(chart: Chart, path: str | os.PathLike[str]) -> None:
    form = os.path.splitext(path)[1].lower().lstrip(".")
    if form not in ("png", "svg"):
        raise OddlyError(f"Cannot tell what kind of picture {os.fspath(path)!r} is.", "End its name in .png or .svg.")
    save_bytes(path, rendered(chart, form))


def rendered(chart: Chart, form: str) -> bytes:
    need_room_for_arrays()
    try:
        from matplotlib import style
        from matplotlib.figure import Figure
    except ImportError:
        raise OddlyError("Pictures need matplotlib.", "Install it with: pip install matplotlib") from None
    # The person's own matplotlibrc is for their own pictures.
    with style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        flat = chart.form == "regions" and not chart.y_label
        figure = Figure(figsize=(7, 2.2 if flat else 3 if chart.form == "dots" else 4), layout="constrained")
        axes = figure.add_subplot()
        handles = [_draw(axes, chart, n, points) for n, points in enumerate(chart.series.values())]
        _label(axes, chart)
        if any(chart.series):
            names, columns = list(chart.series), min(len(handles), 4)
            figure.legend(handles, names, loc="outside lower center", frameon=False, ncols=columns)
        out = io.BytesIO()
        figure.savefig(out, format=form, dpi=130, metadata={"Date": None} if form == "svg" else {"Software": None})
    return out.getvalue()


def _draw(axes: Any, chart: Chart, n: int, points: list[tuple[float, float]]) -> Any:
    xs, ys = [x for x, _ in points], [y for _, y in points]
    colour, places = COLOURS[n % len(COLOURS)], sorted({x for series in chart.series.values() for x, _ in series})
    gap = min((b - a for a, b in itertools.pairwise(places)), default=1)
    if chart.form == "regions":
        from matplotlib.collections import PolyCollection

        cells = [
            [(x - gap / 2, y - 0.5), (x + gap / 2, y - 0.5), (x + gap / 2, y + 0.5), (x - gap / 2, y + 0.5)]
            for x, y in points
        ]
        border = 0.5 if len(places) < 45 else 0
        drawn = axes.add_collection(PolyCollection(cells, facecolors=colour, edgecolors="white", linewidths=border))
        axes.autoscale_view()
        return drawn
    if chart.form == "dots" and max(ys) <= TALLEST_DOTS:
        dots = [(x, row + 1) for x, y in points for row in range(int(y))]
        axes.set_ylim(0.3, max(*ys, 6) + 0.7)
        return axes.scatter(*zip(*dots), color=colour, s=min(70, (130 / max(ys)) ** 2), zorder=3)
    if chart.form == "lines":
        marker = MARKERS[n % len(MARKERS)] if len(xs) <= 40 else ""
        return axes.plot(xs, ys, color=colour, marker=marker, markersize=4.5)[0]
    if not xs:  # it still has a place in the legend
        return axes.bar(places[0], 0, 0, color=colour)
    if len(xs) > 200 and len(chart.series) == 1:
        return axes.vlines(xs, 0, ys, color=colour)
    width = max(0.8 * gap, (places[-1] - places[0]) / 250) / len(chart.series)
    return axes.bar([x + width * (n - (len(chart.series) - 1) / 2) for x in xs], ys, width, color=colour, zorder=3)


def _label(axes: Any, chart: Chart) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.set_title(textwrap.fill(textwrap.shorten(chart.title, 140, placeholder="..."), 72), loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    points = [point for series in chart.series.values() for point in series]
    if chart.categories:
        crowded = sum(map(len, chart.categories)) > 55
        slant = {"rotation": 45, "ha": "right"} if crowded else {}
        axes.set_xticks(range(len(chart.categories)), chart.categories, **slant)
    elif all(x.is_integer() for x, _ in points):
        ticks = MaxNLocator(nbins="auto" if len(points) > 100 else 20, integer=True, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_locator(ticks)
    if chart.y_label.startswith("probability"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylim(bottom=0)
    if chart.form in ("dots", "regions"):
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if chart.form != "regions":
        axes.grid(axis="y", color="#dddddd")
    elif not chart.y_label:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
