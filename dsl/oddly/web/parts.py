"""A program's results are divided into the parts of a page, each of which has one picture at most."""

from typing import Any

from oddly.display.charts import Chart, chart_in, chart_of
from oddly.display.comparisons import comparison_of
from oddly.display.numbers import key_text
from oddly.results.kinds import has_tails, parts_in
from oddly.results.result import PlotData, Result

Json = dict[str, Any]


def parts_of(results: list[Result], *, together: bool) -> tuple[list[Result], bool]:
    """The parts come with whether several have tails. If shown `together`, those are one, where the first stood."""
    parts = [part for result in results for part in _split(result) or [result]]
    places = [place for place, part in enumerate(parts) if has_tails(part.value)]
    can_merge = len(places) > 1
    if together and can_merge:
        merged, taken = comparison_of([parts[place] for place in places]), set(places)
        parts = [part for place, part in enumerate(parts) if place not in taken]
        parts.insert(places[0], merged)
    return parts, can_merge


def _split(result: Result) -> list[Result]:
    parts = parts_in(result.value).items()
    return [Result(f"{result.source} · {key_text(key)}", item, texts=result.texts) for key, item in parts]


def picture_of(part: Result, tail: str | None) -> Chart:
    """A part is drawn with the `tail` if it has tails. It is an `OddlyError` if there is nothing to draw."""
    subject = part.value.subject if isinstance(part.value, PlotData) else part
    if tail and has_tails(subject.value):
        return chart_of(subject, tail)
    return chart_in(part.value) if isinstance(part.value, PlotData) else chart_of(part)
