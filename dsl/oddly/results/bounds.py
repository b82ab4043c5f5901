"""Bounds leave the engine as two fractions and nothing more. Arithmetic on them is left to the engine's `Enclosure`."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddly.base import write_fraction
from oddly.values.bounds import Enclosure
from oddly.values.irrationals import Irrational


@dataclass(frozen=True, repr=False)
class Bounds:
    """A number is proven to lie between the fractions `low` and `high`. `float` gives the middle."""

    low: Fraction
    high: Fraction

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def __repr__(self) -> str:
        return f"Bounds({write_fraction(self.low)}, {write_fraction(self.high)})"


def as_enclosure(number: Any) -> Any:
    """Bounds and SymPy's numbers become the engine's, whose arithmetic is proven. Anything else stays as it is."""
    if type(number) is Bounds:
        return Enclosure(number.low, number.high)
    if getattr(number, "is_number", False) is not True:
        return number
    from oddly.symbolic.translation import imported

    return number if (exact := imported(number)) is None else exact


def as_bounds(number: Any) -> Any:
    """The engine's bounds and irrational numbers become public ones. Any other number stays as it is."""
    if type(number) is not Irrational:
        return Bounds(number.low, number.high) if type(number) is Enclosure else number
    from oddly.symbolic.translation import exported

    return exported(number)


def ends(number: Any) -> tuple[Any, Any]:
    return (number.low, number.high) if type(number) is Bounds else (as_enclosure(number),) * 2


def _operands(numbers: Iterable[Any]) -> list[Any]:
    """The numbers become the engine's, unless a formula is among them, which only SymPy's can meet."""
    given = list(numbers)
    return given if any(getattr(x, "free_symbols", None) for x in given) else list(map(as_enclosure, given))


def sum_of(numbers: Iterable[Any]) -> Any:
    return as_bounds(sum(_operands(numbers)))


def product_of(numbers: Iterable[Any]) -> Any:
    return as_bounds(math.prod(_operands(numbers)))


def quotient_of(top: Any, bottom: Any) -> Any:
    return as_bounds(operator.truediv(*_operands([top, bottom])))
