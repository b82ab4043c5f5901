"""Charts and trees are drawn as PNG or SVG by matplotlib."""

import contextlib
import io
import math
import os
import textwrap
import unicodedata
import warnings
from dataclasses import replace
from typing import Any

from oddly.base import OddlyError, need_room_for_arrays
from oddly.base.storage import save_bytes
from oddly.display.charts import COLOURS, LONGEST_KEY, LONGEST_TICK, Chart
from oddly.display.diagrams import WIDEST_TREE, fitting_diagram
from oddly.display.numbers import Style
from oddly.display.trees import totals
from oddly.results.result import TreeData
from oddly.values.notation import shortened

MARKERS = "os^Dv<>"  # which stay apart in a photocopy
DASHES = ("-", "--", ":", "-.")  # for when the colours come round again
MOST_KEYS, LETTERS_OF_A_MARK, KEY_ROW = 60, 6, 0.24  # the last in inches
SETTINGS: Any = {"text.parse_math": False, "font.size": 11, "svg.hashsalt": "oddly", "svg.fonttype": "none"}
UNREACHED = "#ececec"
LETTER, ROW = 0.095, 0.36  # of a tree, in inches
NOTE = 0.7  # of a row
LOOKS: dict[str, dict[str, Any]] = {
    "heading": {"color": "#666666", "style": "italic"},
    "chance": {"color": COLOURS[0], "ha": "center", "fontsize": 10},
    "outcome": {"weight": "bold"},
}


def save(picture: Chart | TreeData, path: str | os.PathLike[str], style: Style | None = None) -> None:
    form = os.path.splitext(path)[1].lower().lstrip(".")
    if form not in ("png", "svg"):
        raise OddlyError(f"Cannot tell what kind of picture {os.fspath(path)!r} is.", "End its name in .png or .svg.")
    save_bytes(path, rendered(picture, form, style or Style()))


def rendered(picture: Chart | TreeData, form: str, style: Style, *, alone: bool = True) -> bytes:
    """The bytes are a picture in that `form`. Unless it stands `alone`, its title is left to the page."""
    need_room_for_arrays()
    from matplotlib.figure import Figure
    from matplotlib.style import context

    # The person's own matplotlibrc is for their own pictures.
    with context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        first = _chart(figure, picture) if isinstance(picture, Chart) else _tree(figure, picture, style)
        title = textwrap.fill(textwrap.shorten(picture.title, 140, placeholder="..."), 72)
        first.set_title(title if alone else "", loc="left", fontsize=11)
        if form == "png":  # in SVG the text stays text, for the viewer's own fonts
            _find_fonts(figure)
        out, unsaid = io.BytesIO(), ("Date", "Creator", "Format", "Type") if form == "svg" else ("Software",)
        figure.savefig(out, format=form, dpi=130, metadata=dict.fromkeys(unsaid))
    return out.getvalue()


def _find_fonts(figure: Any) -> None:
    """A figure's text falls back on installed fonts for missing letters. A letter that no font has is an error."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
    from matplotlib.text import Text

    texts, families = figure.findobj(Text), ["sans-serif"]
    # Joiners and the like have no shape of their own.
    missing = {c for text in texts for c in text.get_text() if unicodedata.category(c) not in ("Cc", "Cf", "Mn")}
    installed = sorted({font.name for font in fontManager.ttflist if "Last Resort" not in font.name})
    for family in ["DejaVu Sans", *installed]:
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # a font may have gone, or be only of bitmaps
            font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
            if drawn := {letter for letter in missing if font.get_char_index(ord(letter))}:
                families.append(family)
                missing -= drawn
        if not missing:
            break
    else:
        letters = shortened(" ".join(sorted(missing)), 40)
        raise OddlyError(f"No font here can draw {letters} in a PNG.", "Make it an SVG, which keeps its text as text.")
    for text in texts:
        text.set_fontfamily(families)


def _tree(figure: Any, tree: TreeData, style: Style) -> Any:
    from matplotlib.collections import LineCollection

    diagram = fitting_diagram(tree, style)
    title, notes = tree.title, list(map(str, totals(tree, style, advises=False)))
    width = max(diagram.width + 2, min(len(title), 72), *(min(len(note), WIDEST_TREE) for note in notes))
    height = diagram.height + NOTE * len(notes)
    figure.set_size_inches(width * LETTER, (height + 1.5) * ROW)
    axes = figure.add_subplot(xlim=(-1, width), ylim=(height - 0.3, -0.5))
    axes.set_axis_off()
    for strokes, colour, dashes in ((diagram.edges, "#555555", "solid"), (diagram.leaders, "#aaaaaa", "dotted")):
        axes.add_collection(LineCollection([(x[:2], x[2:]) for x in strokes], colors=colour, linestyles=dashes, lw=1.1))
    for x, y, text, role in diagram.labels:
        axes.text(x, y, str(text), va="center", in_layout=False, **LOOKS.get(role, {}))
    for n, note in enumerate(notes):
        axes.text(0, diagram.height + NOTE * n, note, va="center", in_layout=False, **LOOKS["heading"])
    return axes


def _chart(figure: Any, chart: Chart) -> Any:
    from matplotlib.patches import Patch

    if chart.apart:
        figure.set_size_inches(7, 1 + 1.3 * len(chart.series))
        panels = figure.subplots(len(chart.series), sharex=True, sharey=True, squeeze=False)[:, 0]
        for n, (axes, (name, points)) in enumerate(zip(panels, chart.series.items())):
            _draw(axes, replace(chart, series={name: points}), name, n)
            axes.text(0.5, 0.95, name, transform=axes.transAxes, ha="center", va="top", backgroundcolor="white")
        for axes in panels:
            _label(axes, chart)
            axes.set(xlabel=chart.x_label if axes is panels[-1] else "", ylabel="")
        figure.supylabel(chart.y_label, fontsize=11)
        return panels[0]
    flat = chart.form == "regions" and not chart.y_label
    figure.set_size_inches(7, 2.2 if flat else 3 if chart.form == "dots" and not chart.expected else 4)
    axes = figure.add_subplot()
    legend = {name: _draw(axes, chart, name, n) for n, name in enumerate(chart.series)}
    _label(axes, chart)
    if chart.form == "regions" and chart.has_gaps:
        axes.set_facecolor(UNREACHED)
        legend["not reached by best play"] = Patch(color=UNREACHED)
    if any(legend):
        _legend(figure, legend)
    return axes


def _legend(figure: Any, marks: dict[str, Any]) -> None:
    """A legend is put under the chart, and the figure grows to hold it."""
    from matplotlib.patches import Patch

    keys = [(mark, shortened(name, LONGEST_KEY)) for name, mark in marks.items()]
    if len(keys) > MOST_KEYS:
        keys[MOST_KEYS - 1 :] = [(Patch(visible=False), f"and {len(keys) - MOST_KEYS + 1:,} more")]
    fitting = max(LONGEST_KEY // (max(len(name) for _, name in keys) + LETTERS_OF_A_MARK), 1)
    columns = min(len(keys), 4, fitting)
    figure.set_figheight(figure.get_figheight() + KEY_ROW * max(math.ceil(len(keys) / columns) - 2, 0))
    figure.legend(*zip(*keys), loc="outside lower center", frameon=False, ncols=columns)


def _draw(axes: Any, chart: Chart, name: str, n: int) -> Any:
    points, colour = chart.series[name], COLOURS[n % len(COLOURS)]
    xs, ys = [x for x, _ in points], [y for _, y in points]
    if chart.form == "regions":
        from matplotlib.collections import PolyCollection

        half, border = chart.gap / 2, 0.5 if len(chart.places) < 45 else 0
        cells = [
            [(x - half, y - 0.5), (x + half, y - 0.5), (x + half, y + 0.5), (x - half, y + 0.5)] for x, y in points
        ]
        drawn = axes.add_collection(PolyCollection(cells, facecolors=colour, edgecolors="white", linewidths=border))
        axes.margins(0)
        axes.autoscale_view()
        return drawn
    if chart.stacks(name):
        axes.set_ylim(0 if chart.expected else 0.3, max(chart.peak, 6) + 0.7)
        return axes.scatter(*zip(*chart.dots(name)), color=colour, s=min(70, (130 / chart.peak) ** 2), zorder=4)
    if chart.form == "lines":
        marker = MARKERS[n % len(MARKERS)] if len(xs) <= 40 else ""
        line = sorted([*points, *((x, 0.0) for x in chart.holes(name))])
        look = {"color": colour, "linestyle": DASHES[n // len(COLOURS) % len(DASHES)], "marker": marker}
        return axes.plot([x for x, _ in line], [y for _, y in line], markersize=4.5, **look)[0]
    if not xs:  # it still has a place in the legend
        return axes.bar(chart.places[0], 0, 0, color=colour)
    if len(xs) > 200 and len(chart.series) == 1:
        return axes.vlines(xs, 0, ys, color=colour)
    (width, shift), pale = chart.bar(name), 0.4 if name in chart.expected else 1
    return axes.bar([x + shift for x in xs], ys, width, color=colour, alpha=pale, zorder=3)


def _label(axes: Any, chart: Chart) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    points = [point for series in chart.series.values() for point in series]
    if chart.categories:
        crowded = sum(map(len, chart.categories)) > 55
        slant = {"rotation": 45, "ha": "right"} if crowded else {}
        axes.set_xticks(range(len(chart.categories)), [shortened(x, LONGEST_TICK) for x in chart.categories], **slant)
    elif all(x.is_integer() for x, _ in points):
        crowded = len(points) > 100 or max(abs(x) for x, _ in points) >= 100
        axes.xaxis.set_major_locator(MaxNLocator(nbins="auto" if crowded else 20, integer=True, steps=[1, 2, 5, 10]))
    if chart.is_of_chances:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylim(bottom=0)
    if chart.form in ("dots", "regions"):
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if chart.form != "regions":
        axes.grid(axis="y", color="#dddddd")
    elif not chart.y_label:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
