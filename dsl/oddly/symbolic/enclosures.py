"""FLINT proves bounds on the irrational numbers that `solve` meets. SymPy's own tests of sign rest on floats."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from oddly.base.numerals import from_flint, write_decimal
from oddly.symbolic.real_roots import RealRoot, places_for

PRECISIONS = (64, 256, 2048)


def enclosures(number: Any, more_bits: int = 0) -> Iterator[tuple[Fraction, Fraction]]:
    """Ever narrower pairs of fractions are yielded around a number that is made of fractions and roots."""
    if number.is_Rational:
        yield (Fraction(int(number.p), int(number.q)),) * 2
        return
    for bits in (usual + more_bits for usual in PRECISIONS):
        with ctx.workprec(bits):
            ball = _ball(number, bits)
        if ball.is_finite():
            middle, radius = from_flint(ball.mid().fmpq()), from_flint(ball.rad().fmpq())
            yield middle - radius, middle + radius


def sign_of(number: Any) -> int:
    """The sign is 1 or -1 where that is proved, and otherwise 0."""
    return next((1 if low > 0 else -1 for low, high in enclosures(number) if low > 0 or high < 0), 0)


def least_size(number: Any) -> Fraction:
    """The number is proved to be at least this far from 0."""
    return next((min(abs(low), abs(high)) for low, high in enclosures(number) if low > 0 or high < 0), Fraction(0))


def proven_digits(number: Any, places: int | None) -> str:
    """The number is written to at least so many `places`, and is right to within 1 in the last."""
    places = max(places or 0, places_for(least_size(number) or Fraction(1)))
    near = next(low for low, high in enclosures(number, 4 * places) if (high - low) * 10 ** (places + 1) < 1)
    return "~" + write_decimal(near, places)


def _ball(number: Any, bits: int) -> Any:
    """FLINT's ball holds the number. It is not finite if the number has some other form, or may not be real."""
    if number.is_Rational:
        return arb(fmpq(int(number.p), int(number.q)))
    if isinstance(number, RealRoot):
        low, high = (arb(fmpq(*end.as_integer_ratio())) for end in number.within(Fraction(1, 2**bits)))
        return low.union(high)
    if number.is_Add or number.is_Mul:
        return (sum if number.is_Add else math.prod)(_ball(part, bits) for part in number.args)
    return _ball(number.base, bits) ** _ball(number.exp, bits) if number.is_Pow else arb.nan()
