"""A number known to lie between two fractions."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Bounds:
    """Two fractions, proven to hold a number between them."""

    low: Fraction
    high: Fraction
