"""These functions tell what kind of value a result has, for whatever lays it out or draws it."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from oddly.base import derived
from oddly.results.bounds import Bounds, as_enclosure, ends, sum_of
from oddly.results.distribution import DistributionData, fields_of, has_formulas, leading
from oddly.results.result import MapData, WorkingData
from oddly.values.irrationals import Irrational

ENDLESS_ROWS = 20


def is_formula(x: Any) -> bool:
    return hasattr(x, "free_symbols")


def is_irrational(x: Any) -> bool:
    """An irrational number is one of SymPy's, with no symbol in it."""
    return is_formula(x) and isinstance(as_enclosure(x), Irrational)


def is_number(x: Any) -> bool:
    return (isinstance(x, int | Fraction | Bounds) and type(x) is not bool) or is_irrational(x)


def in_order(numbers: Iterable[Any]) -> list[Any]:
    return sorted(numbers, key=as_enclosure)


def is_distribution(value: Any) -> bool:
    """A distribution is the result of a roll, or a map that was made as one and has numbers for its chances."""
    if isinstance(value, MapData):
        return value._is_distribution and all(map(is_number, value.values()))
    return isinstance(value, DistributionData)


def has_columns(value: Any) -> bool:
    """A value has columns if it is a map of maps, as a comparison is."""
    return isinstance(value, MapData) and {isinstance(x, Mapping) for x in value.values()} == {True}


def has_tails(value: Any) -> bool:
    """A roll of numbers has tails unless its chances are formulas, and so does a comparison of such distributions."""
    if not (isinstance(value, DistributionData) or has_columns(value)):
        return False
    columns = [value] if isinstance(value, DistributionData) else value.values()
    if any(isinstance(column, DistributionData) and has_formulas(column) for column in columns):
        return False
    return all(is_distribution(column) and all(map(is_number, likely(column))) for column in columns)


def for_plotting(value: Any, *, at_least: bool) -> Any:
    """A plot needs distributions if it is `at_least`, or has one or a sample among its columns.

    There, and only there, a map of the person's own is taken as a distribution, once its numbers are seen to be one.
    """
    if not isinstance(value, MapData) or is_distribution(value):
        return value
    if at_least and _adds_up_to_one(value):
        return MapData(value.items(), is_distribution=True)
    if at_least or any(is_distribution(x) or type(x) is tuple for x in value.values()):
        return MapData((key, for_plotting(x, at_least=True)) for key, x in value.items())
    return value


def _adds_up_to_one(value: MapData) -> bool:
    if not all(is_number(x) and ends(x)[1] >= 0 for x in value.values()):
        return False
    low, high = ends(sum_of(value.values()))
    return bool(low <= 1 <= high) and not all(type(x) is int for x in value.values())


def keys_of(columns: Iterable[Mapping[Any, Any]]) -> list[Any]:
    """Each key that some column would list comes once, in the order in which it first appears."""
    return list(dict.fromkeys(key for column in columns for key in likely(column)))


def in_written_order(outcomes: Iterable[Any], texts: Iterable[str]) -> list[Any]:
    """The outcomes that are text change places, to come in the order of the `texts`. Any others follow those."""
    outcomes, ranks = list(outcomes), {text: rank for rank, text in enumerate(texts)}
    ordered = iter(sorted((x for x in outcomes if type(x) is str), key=lambda x: ranks.get(x, len(ranks))))
    return [next(ordered) if type(x) is str else x for x in outcomes]


def has_key(column: Mapping[Any, Any], key: Any) -> bool:
    """A column has a cell for each of its keys, and a distribution also for an outcome that was not explored."""
    return bool(column[key] != 0) if isinstance(column, DistributionData) else key in column


def workings_in(value: Any) -> dict[Any, WorkingData]:
    """The items of a list or a sweep are given by their keys if all are trees or explanations, and otherwise none."""
    items = dict(value.items() if isinstance(value, MapData) else enumerate(value, 1) if type(value) is tuple else ())
    return items if all(isinstance(x, WorkingData) for x in items.values()) else {}


def parts_in(value: Any) -> Mapping[Any, Any]:
    """Some values are shown as several, each under its key: outcomes with fields, and lists or sweeps of workings."""
    return fields_of(value) if isinstance(value, DistributionData) else workings_in(value)


def likely(value: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Only the likeliest outcomes of an endless distribution are kept. Any other mapping stays whole."""
    return _leading(value)[0] if isinstance(value, DistributionData) and not value.finite else value


def is_ranked(value: Mapping[Any, Any]) -> bool:
    """A mapping is ranked unless its tail is too heavy to prove which of its outcomes are likeliest."""
    return not (isinstance(value, DistributionData) and not value.finite) or _leading(value)[1]


def sorted_head(value: DistributionData, count: int) -> tuple[Mapping[Any, Any], bool]:
    """The pair is that of `leading`, with the outcomes in order if they are numbers."""
    head, is_proved = leading(value, count)
    return {x: head[x] for x in in_order(head)} if all(map(is_number, head)) else head, is_proved


@derived
def _leading(value: DistributionData) -> tuple[Mapping[Any, Any], bool]:
    return sorted_head(value, ENDLESS_ROWS)
