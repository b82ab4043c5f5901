"""Proven bounds on the irrational numbers that `solve` meets. SymPy's own tests of sign rest on floating point."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy

from oddly.values.bounds import Bounds, Imprecise, ends
from oddly.values.roots import square_root

PRECISIONS = (64, 256, 2048)


def enclosures(number: Any) -> Iterator[tuple[Fraction, Fraction]]:
    """Ever narrower pairs of fractions around a number made of fractions, square roots and roots of polynomials."""
    for bits in PRECISIONS:
        try:
            yield ends(_enclosed(number, bits))
        except Imprecise:
            continue


def sign_of(number: Any) -> int:
    """1 or -1 where that is proved, and otherwise 0."""
    return next((1 if low > 0 else -1 for low, high in enclosures(number) if low > 0 or high < 0), 0)


def _enclosed(number: Any, bits: int) -> Any:
    if number.is_Rational:
        return Fraction(int(number.p), int(number.q))
    if isinstance(number, sympy.CRootOf):
        middle, error = _enclosed(number.eval_rational(sympy.Rational(1, 2**bits)), bits), Fraction(1, 2**bits)
        return Bounds(middle - error, middle + error)
    if number.is_Add or number.is_Mul:
        return (sum if number.is_Add else math.prod)(_enclosed(part, bits) for part in number.args)
    if not (number.is_Pow and (2 * number.exp).is_Integer):
        raise Imprecise("This number has no known bounds.")
    base = _enclosed(number.base, bits)
    if number.exp.is_Integer:
        return base ** int(number.exp)
    low, high = ends(base)
    return square_root(Bounds(low, high + Fraction(1, 2**bits))) ** int(2 * number.exp)
