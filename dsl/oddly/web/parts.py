"""A program's results as the parts of a page. Each part has one picture at most."""

import itertools
from collections.abc import Iterator
from typing import Any

from oddly.api.distribution import Distribution, fields_of
from oddly.api.results import FrozenMap, Plot, Result, Tree, chart_in, subject_of
from oddly.display.charts import Chart, chart_of
from oddly.display.numbers import Style
from oddly.display.sheets import has_tails, label, workings_in

Json = dict[str, Any]


def parts_of(results: list[Result], *, together: bool) -> list[Result]:
    """`together`, the distributions of numbers become one comparison, which stands where the first of them did."""
    parts = [part for result in results for part in _split(result)]
    if not (together and can_merge(results)):
        return parts
    columns: dict[str, Any] = {}
    for name, column in (pair for part in parts for pair in _columns(part)):
        columns[next(x for x in _numbered(name) if x not in columns)] = column
    first = next(place for place, part in enumerate(parts) if _columns(part))
    merged = Result(", ".join(columns), FrozenMap(columns.items()))
    return [*parts[:first], merged, *(part for part in parts[first:] if not _columns(part))]


def can_merge(results: list[Result]) -> bool:
    return sum(bool(_columns(part)) for result in results for part in _split(result)) > 1


def _split(result: Result) -> list[Result]:
    if isinstance(result.value, Distribution) and (fields := fields_of(result.value)):
        return [Result(f"{result.source} · {label(key, Style())}", field) for key, field in fields.items()]
    if several := workings_in(result.value):
        return [Result(f"{result.source} · {label(key, Style())}", item) for key, item in several.items()]
    return [result]


def _columns(part: Result) -> list[tuple[str, Any]]:
    if not has_tails(part.value):
        return []
    if isinstance(part.value, Distribution):
        return [(" ".join(part.source.split()), part.value)]
    return [(label(key, Style()), column) for key, column in part.value.items()]


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({n})" for n in itertools.count(2))


def picture_of(part: Result, tail: str | None) -> Chart | Tree:
    """A result that has no tails is drawn without. Raises an `OddlyError` if there is nothing to draw."""
    if isinstance(part.value, Tree):
        return part.value
    subject = subject_of(part.value) if isinstance(part.value, Plot) else part
    if tail and has_tails(subject.value):
        return chart_of(subject, tail)
    return chart_in(part.value) if isinstance(part.value, Plot) else chart_of(part)
