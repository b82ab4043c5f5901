"""Sums of powers of e with fractions for factors are polynomials in one such power, which FLINT works with quickly.

Every power of e but the 0th is transcendental. So two quotients of such polynomials are equal as numbers only if they
are equal as quotients, and one in lowest terms is a fraction only if it has the degree 0.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from oddly.base import budget
from oddly.base.numerals import from_flint
from oddly.values.value import common_step, ratio

HIGHEST_DEGREE = 5000
Factors = Mapping[int | Fraction, Fraction]  # of the powers of e, under their exponents


class PowerRatio(NamedTuple):
    """The number is `top / bottom` at `e^-step`, in lowest terms. The step of a fraction is 0."""

    step: Fraction
    top: Any
    bottom: Any

    @staticmethod
    def of(top: Factors, bottom: Factors) -> PowerRatio | None:
        """The result is `None` if the exponents have no common step that keeps the degrees low."""
        exponents = [*top, *bottom]
        highest = max(exponents)
        step = common_step([highest - exponent for exponent in exponents])
        if highest - min(exponents) > HIGHEST_DEGREE * step:
            return None

        def polynomial(factors: Factors) -> Any:
            result = fmpq_poly()
            for exponent, factor in factors.items():
                result[int((highest - exponent) / step)] = fmpq(factor.numerator, factor.denominator)
            return result

        return _lowest(step, polynomial(top), polynomial(bottom))

    @property
    def degree(self) -> int:
        return int(max(self.top.degree(), self.bottom.degree(), 0))

    def factors(self) -> list[Factors]:
        """The result has the factors of the top and of the bottom, scaled so that the bottom's highest power is 1."""
        first, (step, whole) = next(n for n, f in enumerate(self.bottom.coeffs()) if f), self.step.as_integer_ratio()
        parts = ((x / self.bottom[first]).coeffs() for x in (self.top, self.bottom))
        return [{ratio((first - n) * step, whole): from_flint(f) for n, f in enumerate(x) if f} for x in parts]

    def combined(self, other: PowerRatio, *, is_sum: bool) -> PowerRatio | None:
        """The result is the sum or else the product of two numbers, or `None` if its degree would be too high."""
        step = self.step if other.step in (0, self.step) else common_step([self.step, other.step])
        times = [1 if x.step in (0, step) else int(x.step / step) for x in (self, other)]
        if (degree := times[0] * self.degree + times[1] * other.degree) > HIGHEST_DEGREE:
            return None
        budget().spend(1 + degree / 8)
        a, b, c, d = (p if n == 1 else p(fmpq_poly([0] * n + [1])) for x, n in zip((self, other), times) for p in x[1:])
        return _lowest(step, *((a * c, b * d) if not is_sum else (a + c, b) if b == d else (a * d + c * b, b * d)))


def _lowest(step: Fraction, top: Any, bottom: Any) -> PowerRatio:
    budget().tick()
    budget().need_bits(max(top.numer().height_bits(), top.denom().bit_length()), "This")
    if bottom != 1:
        common = top.gcd(bottom) * bottom[bottom.degree()]
        top, bottom = top // common, bottom // common
    return PowerRatio(step if max(top.degree(), bottom.degree()) > 0 else Fraction(0), top, bottom)
