"""Bounds leave the engine as two fractions and nothing more. Arithmetic on them is left to the engine's `Enclosure`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddly.base import write_fraction
from oddly.values.bounds import Enclosure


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
    """Bounds become the engine's, which have arithmetic. Any other number stays as it is."""
    return Enclosure(number.low, number.high) if type(number) is Bounds else number


def as_bounds(number: Any) -> Any:
    """The engine's bounds become public ones. Any other number stays as it is."""
    return Bounds(number.low, number.high) if type(number) is Enclosure else number


def ends(number: Any) -> tuple[Any, Any]:
    return (number.low, number.high) if type(number) is Bounds else (number, number)


def sum_of(numbers: Iterable[Any]) -> Any:
    return as_bounds(sum(map(as_enclosure, numbers)))


def product_of(numbers: Iterable[Any]) -> Any:
    return as_bounds(math.prod(map(as_enclosure, numbers)))
