"""A root that has no formula leaves the engine as a SymPy object, which is exact and is written in proven digits."""

import math
from fractions import Fraction
from typing import Any

import sympy

from oddly.values.irrationals import Irrational, places_for, proven_digits


class RealRoot(sympy.AtomicExpr):  # type: ignore[misc]
    """SymPy sees this irrational `number` as one atom. It is written with so many proven decimal `places`."""

    __slots__ = ("number", "places")
    is_number = is_irrational = is_commutative = True
    number: Irrational
    places: int

    def __new__(cls, number: Irrational, places: int | None = None) -> Any:
        root = super().__new__(cls)
        root.number, root.places = number, places or places_for(number)
        return root

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.number, self.places

    _hashable_content = __getnewargs__

    def bounds(self) -> tuple[Fraction, Fraction]:
        """The fractions are short decimals on either side of the root, and are closer than its last place."""
        scale = 10 ** (self.places + 2)
        low = self.number.rounded(lambda x: math.floor(x * scale))
        return Fraction(low, scale), Fraction(low + 1, scale)

    def _sympystr(self, _: Any) -> str:
        return proven_digits(self.number, self.places)

    def _latex(self, printer: Any) -> str:
        return r"{\sim}" + self._sympystr(printer)[1:]

    def _eval_evalf(self, bits: int) -> Any:
        return sympy.Rational(*self.number.bounds(bits + 2).low.as_integer_ratio())._eval_evalf(bits)
