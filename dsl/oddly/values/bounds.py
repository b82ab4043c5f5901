"""With `digits`, a number may be known only to lie between two fractions. Arithmetic carries those along."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NoReturn

from oddly.base import NotExact, OddlyError, write_decimal, write_fraction
from oddly.values.arithmetic import FIELD, power
from oddly.values.comparisons import RELATIONS, beside_infinity
from oddly.values.value import TRUTHS, AbstractValue, Value, tidy

# How many bits a solver's bounds must be good to, or `None` while only exact answers are allowed.
PRECISION: ContextVar[int | None] = ContextVar("precision", default=None)
precision = PRECISION.get
SPARE_BITS = 128
Ends = tuple[int, int, int]  # two numerators over one denominator, not in lowest terms


class Imprecise(OddlyError):
    """The bounds are too wide to answer. Narrower ones may do, and `lacking` more bits should, where that is known."""

    lacking: int | None = None


class NeedsExact(Imprecise):
    """No bounds will do, however narrow."""


class Unexplored(NeedsExact, NotExact):
    """The answer depends on runs that bounds leave out. An exact method may leave out none."""


def no_bounds_on_formulas() -> NeedsExact:
    hint = "Fill the symbol in with a number, or sweep it."
    return NeedsExact("This has no exact answer within reach, and bounds need chances that hold no symbol.", hint)


class Enclosure(AbstractValue):
    """An enclosure is two fractions, `low` and `high`, that are proven to hold a number between them."""

    __slots__ = ("_ends",)
    rank = 2

    def __init__(self, low: int | Fraction, high: int | Fraction) -> None:
        (a, b), (c, d) = Fraction(low).as_integer_ratio(), Fraction(high).as_integer_ratio()
        total = math.lcm(b, d)
        self._ends: Ends = a * (total // b), c * (total // d), total

    @property
    def low(self) -> Fraction:
        return Fraction(self._ends[0], self._ends[2])

    @property
    def high(self) -> Fraction:
        return Fraction(self._ends[1], self._ends[2])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enclosure) and (self.low, self.high) == (other.low, other.high)

    def __hash__(self) -> int:
        return hash((self._ends[0] << 64) // self._ends[2])  # the same however the ends are written, with no gcd

    def __repr__(self) -> str:
        return f"Enclosure({write_fraction(self.low)}, {write_fraction(self.high)})"

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def __add__(self, other: Any) -> Any:
        (a, b, total), (c, d, whole) = self._ends, whole_ends(other)
        if whole == 1:
            return _shortened(a + c * total, b + d * total, total)
        common = math.gcd(total, whole)
        mine, theirs = whole // common, total // common
        return _shortened(a * mine + c * theirs, b * mine + d * theirs, total * mine)

    def __mul__(self, other: Any) -> Any:
        (a, b, total), (c, d, whole) = self._ends, whole_ends(other)
        corners = (a * c, b * d) if a >= 0 <= c else sorted([a * c, a * d, b * c, b * d])
        return _shortened(corners[0], corners[-1], total * whole)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Enclosure:
        return _bounds(-self._ends[1], -self._ends[0], self._ends[2])

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Any) -> Any:
        if self.low <= 0 <= self.high:
            raise Imprecise(f"Cannot divide by {self.show()}, which may be zero.", "Ask for more digits.")
        return Enclosure(1 / self.high, 1 / self.low) * other

    def __pow__(self, exponent: int) -> Any:
        if exponent < 0:
            return 1 / self ** (-exponent)
        base = self.absolute() if exponent % 2 == 0 else self
        return between(*(power(tidy(end), exponent) for end in ends(base)))

    def absolute(self) -> Value:
        return between(max(self.low, -self.high, Fraction(0)), max(-self.low, self.high))

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        return rule(self.low) if rule(self.low) == rule(self.high) else self.undecided("be rounded")

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if name in ("+", "-", "*") and type(a) in EXACT and type(b) in EXACT:
            return FIELD[name](a, b)
        if name == "^" and type(b) is int:
            return a**b
        if float in (type(a), type(b)):
            return beside_infinity(name, a, b)
        if not all(isinstance(x, int | Fraction | Enclosure) for x in (a, b)):
            return NotImplemented
        if name in RELATIONS:
            return self.related(name, a, b)
        if name == "/" and b == 0:
            raise OddlyError("Cannot divide by zero.")
        return FIELD[name](a, b) if name in FIELD else NotImplemented

    def related(self, name: str, a: Value, b: Value) -> Value:
        (a_low, a_high), (b_low, b_high) = ends(a), ends(b)
        apart = a_high < b_low or b_high < a_low
        verdicts = {RELATIONS[name](a_low, b_high), RELATIONS[name](a_high, b_low)}
        if len(verdicts) > 1 or (name in ("==", "!=") and not apart):
            self.undecided("settle this comparison")
        return TRUTHS[verdicts.pop()]

    def undecided(self, what: str) -> NoReturn:
        hint = "The numbers may be exactly equal, and their exact values are out of reach."
        raise Imprecise(f"The bounds {self.show()} are too wide to {what}.", hint)

    def force(self) -> NoReturn:
        hint = "Bounds can be added, multiplied, compared and rounded, but cannot be keys, weights or outcomes."
        raise NeedsExact(f"An exact number is needed here, and this one is only known as {self.show()}.", hint)

    def show(self) -> str:
        """The text has the most decimal places, up to 40, that are right to within one in the last."""
        width = self.high - self.low
        places = next((places for places in range(40, 0, -1) if width * 10**places <= 1), None)
        if places is None:
            return f"[{write_decimal(self.low.__floor__(), 0)} to {write_decimal(self.high.__ceil__(), 0)}]"
        return "~" + write_decimal((self.low + self.high) / 2, places)


EXACT = frozenset([int, Fraction, Enclosure])


def _bounds(low: int, high: int, total: int) -> Enclosure:
    enclosure = Enclosure.__new__(Enclosure)
    enclosure._ends = low, high, total
    return enclosure


def _shortened(low: int, high: int, total: int) -> Value:
    """Long ends are rounded outwards, by far less than their distance, so that a long product stays short."""
    if (high - low).bit_length() > 3 * SPARE_BITS:
        shift = max(total.bit_length() - (high - low).bit_length() + SPARE_BITS, 0)
        low, high, total = (low << shift) // total, -((-high << shift) // total), 1 << shift
    return over(low, high, total)


def over(low: int, high: int, total: int) -> Value:
    """The number lies between `low / total` and `high / total`, and is exact if those meet."""
    return tidy(Fraction(low, total)) if low == high else _bounds(low, high, total)


def whole_ends(number: Any) -> Ends:
    if isinstance(number, Enclosure):
        return number._ends
    if isinstance(number, AbstractValue):
        return whole_ends(number.enclosed())
    top, bottom = number.as_integer_ratio()
    return top, top, bottom


def ends(number: Any) -> tuple[Any, Any]:
    return (number.low, number.high) if isinstance(number, Enclosure) else (number, number)


def between(low: int | Fraction, high: int | Fraction) -> Value:
    """The result is an enclosure with these ends, or the number itself if they meet."""
    return tidy(low) if low == high else Enclosure(low, high)
