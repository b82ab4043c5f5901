"""The real roots of a polynomial with whole coefficients are found here, in exact arithmetic alone.

Descartes' rule of signs parts the roots, and each is then known by two fractions between which the polynomial changes
sign. The polynomial has no factor, so it is never 0 at a fraction.

    real_roots(fmpz_poly([-1, -1, 0, 1]))    # [~1.324718], for x^3 - x - 1
"""

import itertools
import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from oddly.base import budget
from oddly.base.numerals import from_flint
from oddly.values.bounds import Enclosure, ends


@dataclass(unsafe_hash=True)
class RealRoot:
    """This is the real root at this `place`, in rising order, of the polynomial with these `coefficients`.

    The constant comes first among those. No other root lies between the two `ends`, which close in as they are needed.
    """

    coefficients: tuple[int, ...]
    place: int
    ends: tuple[Fraction, Fraction] = field(compare=False)

    def polynomial(self) -> Any:
        return fmpq_poly(list(self.coefficients))

    def bounds(self, bits: int) -> Enclosure:
        """The ends are on either side of the root, and no more than 2^-bits apart."""
        polynomial, parts, most = self.polynomial(), 2, fmpq(1, 1 << bits)
        low, high = (fmpq(*x.as_integer_ratio()) for x in self.ends)
        while high - low > most:  # the chord picks one of ever more parts, and a miss falls back on halving
            budget().tick()
            below, step = polynomial(low), (high - low) / parts
            guess = low + step * (parts * below / (below - polynomial(high))).floor()
            if (polynomial(guess) > 0) != (polynomial(guess + step) > 0):
                low, high, parts = guess, guess + step, parts**2
            else:
                middle, parts = (low + high) / 2, max(math.isqrt(parts), 2)
                low, high = (middle, high) if (polynomial(middle) > 0) == (below > 0) else (low, middle)
        self.ends = from_flint(low), from_flint(high)
        return Enclosure(*self.ends)


def real_roots(polynomial: Any) -> list[RealRoot]:
    """The polynomial is FLINT's, of degree 2 or more and with no factor. Its roots come in rising order."""
    coefficients = tuple(map(int, polynomial.coeffs()))
    top, *others = (abs(c).bit_length() for c in reversed(coefficients))
    reach = fmpq(2) ** (2 + max((bits - top + 1) // n for n, bits in enumerate(others, 1)))  # Fujiwara's bound
    pending = [(fmpq(0), reach), (-reach, fmpq(0))]
    roots: list[RealRoot] = []
    while pending:
        budget().tick("Finding roots", len(roots))
        low, high = pending.pop()
        stretched = fmpq_poly(polynomial)(fmpq_poly([low, high - low]))
        signs = [c > 0 for c in fmpq_poly(stretched.coeffs()[::-1])(fmpq_poly([1, 1])).coeffs() if c]
        changes = sum(a != b for a, b in itertools.pairwise(signs))
        if changes == 1:
            roots.append(RealRoot(coefficients, len(roots), (from_flint(low), from_flint(high))))
        elif changes:
            pending += [((low + high) / 2, high), (low, (low + high) / 2)]
    return roots


def roots_of(polynomial: Any) -> list[RealRoot | Fraction]:
    """The list has the different real roots of any polynomial but 0, in no order."""
    roots: list[RealRoot | Fraction] = []
    for factor, _ in fmpq_poly(polynomial).numer().factor()[1]:
        roots += real_roots(factor) if factor.degree() > 1 else [Fraction(-int(factor[0]), int(factor[1]))]
    return roots


def near(roots: list[RealRoot | Fraction], bounds: Any, bits: int) -> list[RealRoot | Fraction]:
    """The list has those of the roots that may lie within the `bounds`, as far as so many `bits` of each tell."""
    (low, high), pairs = ends(bounds), ((x, ends(x.bounds(bits) if isinstance(x, RealRoot) else x)) for x in roots)
    return [x for x, (least, most) in pairs if least <= high and low <= most]
