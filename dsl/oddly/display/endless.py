"""A table of endless outcomes lists the likeliest. This module says how many, and has their chances."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from oddly.base import Budget, OddlyError, budget
from oddly.base.platform import enforce
from oddly.results.distribution import DistributionData, is_endless
from oddly.results.kinds import ENDLESS_ROWS, has_columns, has_key, likely, sorted_head

T = TypeVar("T")
ROWS_IN_FULL = (50, 100, 200)
SECONDS_IN_FULL = 2


def furthest(value: Any, table_of: Callable[[int], T], *, full: bool) -> T:
    """The table of a `value` is made for some number of likeliest outcomes.

    In `full`, longer ones follow until one passes a limit, or they have had their time. The last one stands.
    """
    tables = [table_of(ENDLESS_ROWS)]
    if full and stops(value):
        limits = budget().limits
        seconds = min(SECONDS_IN_FULL, limits.seconds / 4) if limits.seconds else SECONDS_IN_FULL
        with suppress(OddlyError):
            enforce(Budget(replace(limits, seconds=seconds)), partial(tables.extend, map(table_of, ROWS_IN_FULL)))
        budget().need_to_go_on()
    return tables[-1]


def stops(value: Any) -> bool:
    """The table of a value stops short if the value is an endless distribution, or has one among its columns."""
    return any(map(is_endless, value.values() if has_columns(value) else [value]))


def listed(column: Mapping[Any, Any], count: int) -> Mapping[Any, Any]:
    """Only the `count` likeliest outcomes of an endless distribution are kept. Any other mapping stays whole."""
    if count == ENDLESS_ROWS or not isinstance(column, DistributionData) or column.finite:
        return likely(column)
    return sorted_head(column, count)[0]


def cells_of(column: Mapping[Any, Any], head: Mapping[Any, Any], keys: Iterable[Any]) -> dict[Any, Any]:
    """Each of the `keys` that a column has is mapped to its amount. What its `head` lists is not asked for again."""
    if not is_endless(column):
        return {key: column[key] for key in keys if has_key(column, key)}
    return {key: chance for key in keys if (chance := head[key] if key in head else column[key]) != 0}
