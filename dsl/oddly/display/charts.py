"""A chart says what to draw for a result, in whatever medium. Floats are good enough from here on."""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from oddly.base import OddlyError, cached, derived
from oddly.display.numbers import Style, key_text
from oddly.display.strategies import by_decision, choice, move_of
from oddly.display.tails import AT_LEAST, chance_left, tails
from oddly.results.bounds import as_enclosure, product_of
from oddly.results.distribution import DistributionData, fields_of, is_endless, leading
from oddly.results.estimate import Estimate
from oddly.results.kinds import has_columns, in_order, in_written_order, is_distribution, is_number, keys_of
from oddly.results.result import MapData, PlotData, Result, title_of

# They stay apart for colour-blind readers.
COLOURS = ["#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#777777"]
TALLEST_DOTS = 40
LONGEST_TICK, LONGEST_KEY = 36, 70  # more would leave no room for the chart
UNSEEN = 0.05  # times that an outcome is expected
MOST_ENDLESS_OUTCOMES = 1000
NEARLY_ALL, FEW_TAILS = 0.998, 70
LARGEST = 1e300  # so that the span of an axis is a float too


@dataclass(eq=False, repr=False)
class Chart:
    """A chart's `form` is "bars", "lines", "dots" or "regions". If it has `categories`, x is a place among them.

    Beside the dots of an experiment, the series that are `expected` are counts too. If they are `apart`, each series
    has a panel of its own. `exact` has the key and the amount that each point stands for, except in regions,
    where `held` says what is fixed.
    """

    title: str
    form: str
    series: dict[str, list[tuple[float, float]]]
    categories: list[str]
    x_label: str
    y_label: str
    expected: tuple[str, ...] = ()
    apart: bool = False
    tail: str | None = None
    held: str = ""
    of_chances: bool = False  # whether the heights of a sweep are chances
    exact: dict[str, list[tuple[Any, Any]]] = field(default_factory=dict)

    @cached
    def places(self) -> list[float]:
        return sorted({x for points in self.series.values() for x, _ in points})

    @cached
    def gap(self) -> float:
        return min((b - a for a, b in itertools.pairwise(self.places)), default=1)

    @cached
    def peak(self) -> float:
        return max(y for points in self.series.values() for _, y in points)

    @property
    def is_of_chances(self) -> bool:
        return self.form != "regions" and self.y_label.startswith("probability")

    def holes(self, name: str) -> list[float]:
        """At these places a line of chances must touch 0, so as not to pass over outcomes that cannot happen."""
        if not self.is_of_chances or self.tail:
            return []
        steps = itertools.pairwise(x for x, _ in self.series[name])
        return sorted({x for a, b in steps if b - a > 1.5 * self.gap for x in (a + self.gap, b - self.gap)})

    @property
    def has_gaps(self) -> bool:
        """A chart of regions has gaps if some cell of its rectangle belongs to no region."""
        cells = {point for points in self.series.values() for point in points}
        rows = self.peak - min(y for _, y in cells) + 1
        return len(cells) < rows * round((self.places[-1] - self.places[0]) / self.gap + 1)

    def stacks(self, name: str) -> bool:
        """A series is stacked if it is drawn with one dot for each time that an outcome came up."""
        return self.form == "dots" and name not in self.expected and self.peak <= TALLEST_DOTS

    def dots(self, name: str) -> list[tuple[float, float]]:
        return [(x, row + 1) for x, y in self.series[name] for row in range(int(y))]

    def bar(self, name: str) -> tuple[float, float]:
        """The pair is the width of the bars of a series, and how far they stand to the side of their places."""
        bars = [other for other in self.series if not self.stacks(other)]
        width = max(0.8 * self.gap, (self.places[-1] - self.places[0]) / 250) / len(bars)
        return width, width * (bars.index(name) - (len(bars) - 1) / 2)


@derived
def chart_in(plot: PlotData) -> Chart:
    return chart_of(plot.subject, AT_LEAST if plot.at_least else None)


def chart_of(result: Result, tail: str | None = None) -> Chart:
    """The chart is the picture that suits the kind of the result. It is an error if there is nothing to draw."""
    value, title = result.value, title_of(result)
    if result.kind == "strategy":
        return _regions(value, title)
    if isinstance(value, tuple) and value and tail:
        value = _shares(value)
    if isinstance(value, tuple) and value:
        return _chart(title, "dots", {"": Counter(value)}, "outcome", "times")
    if isinstance(value, DistributionData) and (fields := fields_of(value)):
        raise OddlyError("These outcomes have several fields.", f"Plot one of them: {', '.join(map(str, fields))}.")
    if not isinstance(value, tuple | Mapping):
        hint = "Plot dice, a `compare`, a sweep such as `{n: E(n d6) for n in 1..9}`, or a `sample`."
        raise OddlyError("A single value cannot be plotted.", hint)
    value = value if isinstance(value, Mapping) else {}
    samples = [] if isinstance(value, DistributionData) else [key for key, x in value.items() if isinstance(x, tuple)]
    if len(samples) == 1 < len(value) and not tail:
        return _experiment(title, value, samples[0])
    value = MapData((key, _shares(x) if key in samples else x) for key, x in value.items()) if samples else value
    several = has_columns(value)
    columns = {key_text(key): column for key, column in value.items()} if several else {"": value}
    if not any(columns.values()):
        raise OddlyError("There is nothing to plot: this is empty.")
    if not all(map(is_distribution, columns.values())):
        if tail:
            raise OddlyError("Only distributions have at-least curves.")
        is_simulated = any(isinstance(y, Estimate) for column in columns.values() for y in column.values())
        return replace(
            _chart(title, "lines", columns, "", "estimate" * is_simulated), of_chances=bool(result.of_chances)
        )
    chances = {name: _nearly_all(column) for name, column in columns.items()}
    many = several and max(map(len, chances.values())) > 8
    exactly = _chart(title, "lines" if many else "bars", chances, "outcome", "probability", result.texts)
    if not tail:
        return exactly
    if exactly.categories:
        raise OddlyError("At-least curves need outcomes that are numbers.")
    outcomes = in_order(keys_of(chances.values()))
    curves = {name: _curve(columns[name], head, outcomes, tail) for name, head in chances.items()}
    return replace(_chart(title, "lines", curves, "outcome", f"probability of {tail} this"), tail=tail)


def _curve(column: Mapping[Any, Any], head: Mapping[Any, Any], outcomes: list[Any], tail: str) -> dict[Any, Any]:
    """The curve maps each of the `outcomes` to its tail in `column`, whose likeliest outcomes are its `head`.

    An endless column is slow to ask for each tail. So if the head and the chances beyond both ends make up nearly all
    of it, the tails are bounded from those.
    """
    if isinstance(column, DistributionData) and not column.finite and len(outcomes) > FEW_TAILS:
        below, above = chance_left([column.at_least(outcomes[0])]), chance_left([column.at_most(outcomes[-1])])
        if sum(map(_height, [*head.values(), below, above])) > NEARLY_ALL:
            column = {**head, -math.inf: below, math.inf: above}
    return dict(zip(outcomes, tails(column, outcomes, tail)))


def _shares(sample: tuple[Any, ...]) -> MapData:
    return MapData(((outcome, Fraction(times, len(sample))) for outcome, times in Counter(sample).items()), True)


def _experiment(title: str, columns: Mapping[Any, Any], key: Any) -> Chart:
    """The chart counts the list of results under `key`, beside how often each other column would give each outcome."""
    sample, seen, expected = columns[key], Counter(columns[key]), {}
    if not sample:
        raise OddlyError("There is nothing to plot: this list of results is empty.")
    for name, column in columns.items():
        if name != key and not is_distribution(column):
            raise OddlyError(f"Only dice or a `dist` can be plotted beside a list, and `{key_text(name)}` is not.")
        if name != key:
            counts = {outcome: product_of([len(sample), chance]) for outcome, chance in _nearly_all(column).items()}
            if is_endless(column):  # its tail would crowd out what was seen
                counts = {x: count for x, count in counts.items() if _height(count) >= UNSEEN or x in seen}
            expected[f"expected in {len(sample):,}: {key_text(name)}"] = counts
    times = {outcome: 0 for counts in expected.values() for outcome in counts} | seen
    chart = _chart(title, "dots", {key_text(key): times, **expected}, "outcome", "times")
    return replace(chart, expected=tuple(expected))


def _height(y: Any) -> float:
    y = y.value if isinstance(y, Estimate) else y
    if not (is_number(y) or (type(y) is float and math.isfinite(y))):
        raise OddlyError(f"Only numbers can be plotted, not {Style().value(y)}.")
    with contextlib.suppress(OverflowError):
        if abs(height := float(as_enclosure(y))) < LARGEST:
            return height
    raise OddlyError("A number here is too large to plot.")


def _nearly_all(column: Mapping[Any, Any]) -> Mapping[Any, Any]:
    count = 16
    while isinstance(column, DistributionData) and not column.finite:
        head, is_proved = leading(column, count)
        if not is_proved or sum(map(_height, head.values())) > NEARLY_ALL or count > MOST_ENDLESS_OUTCOMES:
            return head
        count *= 2
    return column


def _chart(
    title: str,
    form: str,
    columns: Mapping[str, Mapping[Any, Any]],
    x_label: str,
    y_label: str,
    texts: Sequence[str] = (),
) -> Chart:
    keys = in_written_order(keys_of(columns.values()), texts)
    numeric = all(map(is_number, keys))
    places = {key: _height(key) if numeric else float(place) for place, key in enumerate(keys)}
    exact = {name: sorted(column.items(), key=lambda pair: places[pair[0]]) for name, column in columns.items()}
    series = {name: [(places[key], _height(y)) for key, y in pairs] for name, pairs in exact.items()}
    categories = [] if numeric else [key_text(key) for key in keys]
    form = "bars" if categories and form == "lines" else form
    return Chart(title, form, series, categories, x_label, y_label, exact=exact)


def _regions(rows: Any, title: str) -> Chart:
    """The chart shows a strategy's first decision over two variables. Any others are held at their first values."""
    groups = by_decision(rows)
    names = [n for n in groups[0][0]["state"] if all(is_number(row["state"][n]) for row in groups[0])] if groups else []
    if not names:
        raise OddlyError("This strategy depends on no number, so there is nothing to plot it over.")
    axes, first = names[-2:], groups[0][0]["state"]
    held = {name: x for name, x in first.items() if name not in axes}
    series: dict[str, list[tuple[float, float]]] = {}
    for row in groups[0]:
        if all(row["state"][name] == x for name, x in held.items()):
            x, y, *_ = *(_height(row["state"][name]) for name in axes), 0.0
            series.setdefault(choice(move_of(row), Style()), []).append((x, y))
    where = ", ".join(f"{name} = {Style().value(x)}" for name, x in held.items())
    title = f"{title} at {where}" if where else title
    return Chart(title, "regions", series, [], axes[0], "".join(axes[1:]), held=where)
