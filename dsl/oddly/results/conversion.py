"""Python's values are turned into those of the language."""

import math
import numbers
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from functools import singledispatch
from typing import Any

from oddly.base import OddlyError, budget
from oddly.results.bounds import Bounds, as_enclosure
from oddly.results.estimate import Estimate, as_estimated
from oddly.results.result import MapData
from oddly.values.irrationals import Irrational
from oddly.values.sets import as_set
from oddly.values.value import TRUTHS, Map, Value, tidy


@singledispatch
def from_python(value: Any) -> Value:
    """A Python value goes into the language as data, and never as program text. A float is read as it prints."""
    if value is None or isinstance(value, Bounds) or isinstance(as_enclosure(value), Irrational):
        return as_enclosure(value)
    if isinstance(value, Enum):
        return from_python(value.value)
    if isinstance(value, str):
        return str.__str__(value)  # a subclass may print as something else
    if isinstance(value, bool):
        return TRUTHS[value]
    if isinstance(value, numbers.Rational):
        return tidy(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, numbers.Number) and not isinstance(value, complex) and value == value:
        return float(str(value)) if "inf" in str(value).lower() else tidy(Fraction(str(value)))
    if isinstance(value, Mapping):
        pairs = ((from_python(key), from_python(item)) for key, item in value.items())
        return Map(pairs, isinstance(value, MapData) and value._is_distribution)
    if isinstance(value, list | tuple | range):
        budget().need_states(len(value), "This list", "items")
        return tuple(map(from_python, value))
    if isinstance(value, set | frozenset):
        return as_set(tuple(map(from_python, value)))
    if hasattr(value, "tolist"):
        return from_python(value.tolist())
    hint = "Pass numbers, text, truth values, None, lists, sets, mappings or distributions."
    raise OddlyError(f"Oddly has no value like this {type(value).__name__}.", hint)


from_python.register(Estimate, as_estimated)


def frozen(value: Any) -> Any:
    """A Python value is put in the hashable form that outcomes have, so that it can be looked up among them."""
    if isinstance(value, Enum):
        return frozen(value.value)
    if isinstance(value, list | tuple):
        return tuple(map(frozen, value))
    if isinstance(value, set):
        return frozenset(map(frozen, value))
    if isinstance(value, dict):
        return MapData((key, frozen(item)) for key, item in value.items())
    return Fraction(str(value)) if isinstance(value, float) and math.isfinite(value) else value
