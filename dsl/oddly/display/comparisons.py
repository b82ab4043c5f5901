"""Several results can be made into one, for a table or a chart of them all."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from oddly.display.numbers import key_text
from oddly.results.distribution import DistributionData
from oddly.results.result import MapData, Result, title_of


def comparison_of(results: Sequence[Result]) -> Result:
    """The columns of the `results`, which are distributions or comparisons, are joined. Like names are numbered."""
    columns: dict[str, Any] = {}
    for name, column in (pair for result in results for pair in _columns(result)):
        columns[next(x for x in _numbered(name) if x not in columns)] = column
    return Result(", ".join(columns), MapData(columns.items()), of_chances=True)


def _columns(result: Result) -> list[tuple[str, Any]]:
    if isinstance(result.value, DistributionData):
        return [(title_of(result), result.value)]
    return [(key_text(key), column) for key, column in result.value.items()]


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({n})" for n in itertools.count(2))
