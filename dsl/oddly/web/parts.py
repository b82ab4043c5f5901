"""A program's results as the parts of a page. Each part has one picture at most."""

from typing import Any

from oddly.api.distribution import Distribution, fields_of
from oddly.api.results import Plot, Result, Tree, chart_in, subject_of
from oddly.display.charts import Chart, chart_of
from oddly.display.comparisons import comparison_of
from oddly.display.numbers import Style
from oddly.display.sheets import has_tails, label, workings_in

Json = dict[str, Any]


def parts_of(results: list[Result], *, together: bool) -> tuple[list[Result], bool]:
    """With whether several have tails. `together`, those become one comparison, where the first of them stood."""
    parts = [part for result in results for part in _split(result)]
    places = [place for place, part in enumerate(parts) if has_tails(part.value)]
    can_merge = len(places) > 1
    if together and can_merge:
        merged, taken = comparison_of([parts[place] for place in places]), set(places)
        parts = [part for place, part in enumerate(parts) if place not in taken]
        parts.insert(places[0], merged)
    return parts, can_merge


def _split(result: Result) -> list[Result]:
    if isinstance(result.value, Distribution) and (fields := fields_of(result.value)):
        return [Result(f"{result.source} · {label(key, Style())}", field) for key, field in fields.items()]
    if several := workings_in(result.value):
        return [Result(f"{result.source} · {label(key, Style())}", item) for key, item in several.items()]
    return [result]


def picture_of(part: Result, tail: str | None) -> Chart | Tree:
    """A result that has no tails is drawn without. Raises an `OddlyError` if there is nothing to draw."""
    if isinstance(part.value, Tree):
        return part.value
    subject = subject_of(part.value) if isinstance(part.value, Plot) else part
    if tail and has_tails(subject.value):
        return chart_of(subject, tail)
    return chart_in(part.value) if isinstance(part.value, Plot) else chart_of(part)
