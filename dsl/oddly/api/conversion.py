"""Values on their way between Python and the language."""

import math
import numbers
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from functools import singledispatch
from typing import Any

from oddly.api.results import Explanation, FrozenMap, Plot, Result, Tree, kind_of
from oddly.base import OddlyError, budget
from oddly.engine.queries.answers import EndlessMap, Picture, Working
from oddly.values.bounds import Bounds
from oddly.values.value import TRUTHS, AbstractValue, Map, Truth, Value, tidy

KINDS = {"P": "probability", "sample": "sample", "strategy": "strategy"}
OF_CHANCES = {"P": True, "chances": True, "answers": False}


@singledispatch
def from_python(value: Any) -> Value:
    """As data, never as program text. A float is read as it prints."""
    if value is None or isinstance(value, Bounds):
        return value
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
        return Map((from_python(key), from_python(item)) for key, item in value.items())
    if isinstance(value, list | tuple | range):
        budget().need_states(len(value), "This list", "items")
        return tuple(map(from_python, value))
    if hasattr(value, "tolist"):
        return from_python(value.tolist())
    hint = "Pass numbers, text, truth values, None, lists, mappings or distributions."
    raise OddlyError(f"Oddly has no value like this {type(value).__name__}.", hint)


def frozen(value: Any) -> Any:
    """A Python value in the form that outcomes take."""
    if isinstance(value, Enum):
        return frozen(value.value)
    if isinstance(value, list | tuple):
        return tuple(map(frozen, value))
    if isinstance(value, dict):
        return FrozenMap((key, frozen(item)) for key, item in value.items())
    return Fraction(str(value)) if isinstance(value, float) and math.isfinite(value) else value


@singledispatch
def to_python(value: Value) -> Any:
    """`distribution` adds the case of a table, which holds values in its turn."""
    match value:
        case int() | str() | None | float() | Bounds():
            return value
        case Fraction():
            return tidy(value)
        case Truth():
            return bool(value.number)
        case tuple():
            return tuple(map(to_python, value))
        case Map():
            return FrozenMap((to_python(key), to_python(item)) for key, item in value.items())
        case EndlessMap():
            return to_python(value.table)
        case Picture():
            return _plot(value)
        case Working():
            return (Tree if value.kind == "tree" else Explanation)(value.title, to_python(value.content))
    assert isinstance(value, AbstractValue)
    if value.kind not in ("number", "truth", "cases"):
        value.force()
    from oddly.symbolic.output import formula_to_python

    return formula_to_python(value, to_python, FrozenMap)


def _plot(picture: Picture) -> Any:
    subject = picture.subject
    if isinstance(subject, Working) and subject.kind == "tree":  # which is a picture already
        return to_python(subject)
    if isinstance(subject, AbstractValue) and subject.kind in ("number", "cases"):
        from oddly.symbolic.output import curve

        subject = curve(subject)
    return Plot(result_of(picture.title, subject, picture.style), at_least=picture.at_least)


def result_of(source: str, value: Value, style: str) -> Result:
    """A result for Python is made from a value, and from the engine's `style` for showing it."""
    value = to_python(value)
    kind = kind_of(value) if isinstance(value, Explanation | Tree) else KINDS.get(style, "value")
    return Result(source, value, kind, of_chances=OF_CHANCES.get(style))
