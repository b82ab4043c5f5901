"""The real roots of a polynomial with whole coefficients are found here, in exact arithmetic alone.

Descartes' rule of signs parts the roots, and each is then known by two fractions between which the polynomial changes
sign. The polynomial has no factor, so it is never 0 at a fraction.

    real_roots(fmpz_poly([-1, -1, 0, 1]))    # [~1.324718], for x^3 - x - 1
"""

import itertools
import math
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq, fmpq_poly

from oddly.base import budget, write_decimal
from oddly.base.context import DIGITS
from oddly.base.numerals import from_flint

FEWEST_PLACES = 6


class RealRoot(sympy.AtomicExpr):  # type: ignore[misc]
    """This irrational number is the only root between two `ends` of the polynomial with these `coefficients`.

    The constant comes first among those. The number is exact, and is written with so many proven decimal `places`.
    """

    __slots__ = ("coefficients", "ends", "places")
    is_number = is_irrational = is_algebraic = is_commutative = True
    coefficients: tuple[int, ...]
    ends: tuple[Fraction, Fraction]
    places: int

    def __new__(cls, coefficients: tuple[int, ...], ends: tuple[Fraction, Fraction], places: int) -> Any:
        root = super().__new__(cls)
        root.coefficients, root.ends, root.places = coefficients, ends, places
        return root

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.coefficients, self.ends, self.places

    _hashable_content = __getnewargs__

    def within(self, width: Fraction) -> tuple[Fraction, Fraction]:
        """The fractions are on either side of the root, and no more than `width` apart."""
        polynomial, parts = fmpq_poly(list(self.coefficients)), 2
        low, high, most = (fmpq(*x.as_integer_ratio()) for x in (*self.ends, width))
        while high - low > most:  # the chord picks one of ever more parts, and a miss falls back on halving
            budget().tick()
            below, step = polynomial(low), (high - low) / parts
            guess = low + step * (parts * below / (below - polynomial(high))).floor()
            if (polynomial(guess) > 0) != (polynomial(guess + step) > 0):
                low, high, parts = guess, guess + step, parts**2
            else:
                middle, parts = (low + high) / 2, max(math.isqrt(parts), 2)
                low, high = (middle, high) if (polynomial(middle) > 0) == (below > 0) else (low, middle)
        return from_flint(low), from_flint(high)

    def bounds(self) -> tuple[Fraction, Fraction]:
        """The fractions are short decimals on either side of the root, and are closer than its last place."""
        scale = 10 ** (self.places + 2)
        low, high = self.within(Fraction(1, scale))
        return Fraction(math.floor(low * scale), scale), Fraction(math.ceil(high * scale), scale)

    def _sympystr(self, _: Any) -> str:
        return "~" + write_decimal(self.within(Fraction(1, 10 ** (self.places + 9)))[0], self.places)

    def _latex(self, printer: Any) -> str:
        return r"{\sim}" + self._sympystr(printer)[1:]

    def _eval_evalf(self, bits: int) -> Any:
        low, _ = self.within(min(map(abs, self.ends)) / 2 ** (bits + 2))
        return sympy.Rational(*low.as_integer_ratio())._eval_evalf(bits)


def real_roots(polynomial: Any) -> list[RealRoot]:
    """The polynomial is FLINT's, of degree 2 or more and with no factor. Its roots come in rising order."""
    coefficients = tuple(map(int, polynomial.coeffs()))
    top, *others = (abs(c).bit_length() for c in reversed(coefficients))
    reach = fmpq(2) ** (2 + max((bits - top + 1) // n for n, bits in enumerate(others, 1)))  # Fujiwara's bound
    pending = [(fmpq(0), reach), (-reach, fmpq(0))]
    roots: list[tuple[Fraction, Fraction]] = []
    while pending:
        budget().tick("Finding roots", len(roots))
        low, high = pending.pop()
        stretched = fmpq_poly(polynomial)(fmpq_poly([low, high - low]))
        signs = [c > 0 for c in fmpq_poly(stretched.coeffs()[::-1])(fmpq_poly([1, 1])).coeffs() if c]
        changes = sum(a != b for a, b in itertools.pairwise(signs))
        if changes == 1 and low and high:  # with no end at 0, the ends tell its size
            roots.append((from_flint(low), from_flint(high)))
        elif changes:
            pending += [((low + high) / 2, high), (low, (low + high) / 2)]
    return [RealRoot(coefficients, ends, places_for(min(map(abs, ends)))) for ends in roots]


def places_for(size: Fraction) -> int:
    """A number of this size is written to as many places as were asked for, or to more if it would show few figures."""
    zeros = next(n for n in itertools.count() if size * 10 ** (n + 2) >= 1)
    return max(DIGITS.get() or 0, FEWEST_PLACES + zeros)
