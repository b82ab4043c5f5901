"""FLINT proves bounds on the irrational numbers that `solve` meets. SymPy's own tests of sign rest on floats."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from oddly.base.numerals import from_flint

PRECISIONS = (64, 256, 2048)


def enclosures(number: Any) -> Iterator[tuple[Fraction, Fraction]]:
    """Ever narrower pairs of fractions are yielded around a number that is made of fractions and roots."""
    if number.is_Rational:
        yield (Fraction(int(number.p), int(number.q)),) * 2
        return
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            ball = _ball(number, bits)
        if ball.is_finite():
            middle, radius = from_flint(ball.mid().fmpq()), from_flint(ball.rad().fmpq())
            yield middle - radius, middle + radius


def sign_of(number: Any) -> int:
    """The sign is 1 or -1 where that is proved, and otherwise 0."""
    return next((1 if low > 0 else -1 for low, high in enclosures(number) if low > 0 or high < 0), 0)


def _ball(number: Any, bits: int) -> Any:
    """FLINT's ball holds the number. It is not finite if the number has some other form, or may not be real."""
    if number.is_Rational:
        return arb(fmpq(int(number.p), int(number.q)))
    if isinstance(number, sympy.CRootOf):
        return _ball(number.eval_rational(sympy.Rational(1, 2**bits)), bits) + arb(0, fmpq(1, 2**bits))
    if number.is_Add or number.is_Mul:
        return (sum if number.is_Add else math.prod)(_ball(part, bits) for part in number.args)
    return _ball(number.base, bits) ** _ball(number.exp, bits) if number.is_Pow else arb.nan()
