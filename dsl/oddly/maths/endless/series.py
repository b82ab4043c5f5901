"""In a generating function, the coefficient of z^k is the chance of k. Those here are quotients of polynomials."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import arb_poly, ctx, fmpq, fmpq_poly

from oddly.base import TRY_DIGITS, NotExact, budget
from oddly.base.numerals import Reduced, from_flint
from oddly.maths.convolution import interruptibly
from oddly.maths.endless.berlekamp_massey import shortest_recurrence
from oddly.values.arithmetic import divide, polynomial_at
from oddly.values.bounds import over
from oddly.values.comparisons import less
from oddly.values.irrationals import of_field
from oddly.values.number_fields import FieldNumber
from oddly.values.real_roots import roots_of
from oddly.values.value import Value

LARGEST_ORDER = 1500
Z = fmpq_poly([0, 1])


def to_flint(x: int | Fraction) -> Any:
    return fmpq(x.numerator, x.denominator)


def polynomial(terms: Sequence[int | Fraction]) -> Any:
    return fmpq_poly([to_flint(term) for term in terms])


class GeneratingFunction:
    """The function is `top / bottom`, in lowest terms."""

    def __init__(self, top: Any, bottom: Any = 1) -> None:
        budget().tick()
        top, bottom = fmpq_poly(top), fmpq_poly(bottom)
        common = top.gcd(bottom)
        self.top, self.bottom = top // common, bottom // common

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, tuple([from_flint(c) for c in part.coeffs()] for part in (self.top, self.bottom))

    @staticmethod
    def finite(weights: Mapping[int, int], total: int) -> GeneratingFunction:
        """The result is the function of a law with finitely many whole outcomes, none of them negative."""
        return GeneratingFunction(polynomial([Fraction(weights.get(k, 0), total) for k in range(max(weights) + 1)]))

    @staticmethod
    def through(terms: Sequence[int | Fraction]) -> GeneratingFunction:
        """The result is the one function of order at most n that begins with these 2n terms."""
        series = [to_flint(term) for term in terms]
        order, factors = shortest_recurrence(series, fmpq(1))
        bottom = fmpq_poly(factors)
        return GeneratingFunction((fmpq_poly(series[:order]) * bottom).truncate(order), bottom)

    @property
    def order(self) -> int:
        """The order is the length of the shortest linear recurrence that gives every term from the first few."""
        return int(max(self.top.degree() + 1, self.bottom.degree()))

    def coefficients(self) -> list[list[Fraction]]:
        """The result has the coefficients of the top and of the bottom, scaled so that the bottom's first is 1."""
        return [[from_flint(c / self.bottom[0]) for c in part.coeffs()] for part in (self.top, self.bottom)]

    def __add__(self, other: GeneratingFunction) -> GeneratingFunction:
        return GeneratingFunction(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: GeneratingFunction) -> GeneratingFunction:
        return GeneratingFunction(self.top * other.top, self.bottom * other.bottom)

    def __pow__(self, times: int) -> GeneratingFunction:
        need_order(self.order * times)
        return GeneratingFunction(self.top**times, self.bottom**times)

    def scaled(self, factor: int | Fraction, shift: int = 0) -> GeneratingFunction:
        need_order(shift)
        return GeneratingFunction(self.top.left_shift(shift) * to_flint(factor), self.bottom)

    def of(self, inner: Any) -> GeneratingFunction:
        need_order(self.order * inner.degree())
        return GeneratingFunction(self.top(inner), self.bottom(inner))

    def after(self, inner: GeneratingFunction) -> GeneratingFunction:
        """The result is this function of another quotient. Its top and bottom are both multiplied through by a power of
        that quotient's bottom.
        """
        need_order(self.order * inner.order)
        top, bottom, scale = fmpq_poly(), fmpq_poly(), fmpq_poly([1])
        for k in reversed(range(self.order + 1)):
            budget().tick()
            top, bottom = top * inner.top + self.top[k] * scale, bottom * inner.top + self.bottom[k] * scale
            scale *= inner.bottom
        return GeneratingFunction(top, bottom)

    def bits_at(self, place: int) -> int:
        """The result is roughly the length of the term at this place."""
        return int(place * (self.bottom / self.bottom[0]).denom().bit_length() // max(self.bottom.degree(), 1))

    def terms(self, count: int) -> list[Fraction]:
        return list(map(Fraction, interruptibly(count * self.bits_at(count), _expanded, self, count)))

    def onward(self, start: int) -> GeneratingFunction:
        """The result has the terms from `start` on, which must be at least the order."""
        budget().need_bits(bits := self.bits_at(start), "The exact answer", TRY_DIGITS)
        budget().need_memory(bits * self.order, "This tail", TRY_DIGITS)
        [function] = interruptibly(8 * bits * self.order, _onward, self, start)
        return function  # type: ignore[no-any-return]

    def bounded_tail(self, start: int, bits: int) -> Value:
        """The result has bounds, good to so many bits, on the sum of the terms that `onward` gives. It is found in the
        same way, but with balls for numbers, which stay short however far the start is.
        """
        working = bits + 2 * start.bit_length() + 64
        while True:
            budget().tick()
            with ctx.workprec(working):
                top = _top_from(self, start, arb_poly)
                tail = top(1) / self.bottom(1) * 2**bits
                if tail.rad() < 1:
                    low, high = (int(end.unique_fmpz()) for end in (tail.lower().floor(), tail.upper().ceil()))
                    return over(low, high, 2**bits)
            working *= 2

    def peak(self) -> Fraction:
        """The result is a number that no term exceeds.

        The square of a term t[m] is the sum, over k from m on, of (t[k] - t[k+1]) * (t[k] + t[k+1]). By Cauchy and
        Schwarz, its fourth power is then at most the product of the sums of the squares of those two factors. Both are
        found from the sums of t[k]^2 and of t[k] * t[k+1]. For geometric terms, the bound is the first term itself.
        """
        [first], (squares, neighbours) = self.terms(1), self.excess(self).terms(2)
        fourth = (2 * squares - first**2) ** 2 - 4 * neighbours**2
        scale = 2 ** (fourth.denominator.bit_length() - fourth.numerator.bit_length() + 64)
        return Fraction(math.isqrt(math.isqrt(math.floor(fourth * scale**4))) + 1, scale)

    def moment(self, order: int) -> Fraction:
        """Differentiating and then multiplying by z multiplies the k-th term by k. After `order` such steps, z = 1 adds
        the terms up.
        """
        top = self.top
        for done in range(order):
            top = (top.derivative() * self.bottom - (done + 1) * top * self.bottom.derivative()) * Z
        return from_flint(top(1) / self.bottom(1) ** (order + 1))

    def at(self, z: Value) -> Value:
        """The result is the sum of the series at `z`, which is `inf` from its radius of convergence on. No term is
        negative, so that radius is the least pole above 0 (Pringsheim).
        """
        poles = (of_field(x if isinstance(x, Fraction) else FieldNumber(x)) for x in roots_of(self.bottom))
        if (radius := min((pole for pole in poles if pole > 0), default=None)) and not less(z, radius):
            return math.inf
        return divide(*(polynomial_at(part, z) for part in self.coefficients()))

    def excess(self, other: GeneratingFunction) -> GeneratingFunction:
        """The result has the chances that this count less the other is 0, 1, 2, and so on.

        The difference has the function self(z) * other(1/z). The poles of the first factor lie outside the unit circle
        and those of the second inside, so partial fractions part the powers from 0 up from the negative ones.
        """
        size = other.order
        top, inside = (fmpq_poly([part[size - k] for k in range(size + 1)]) for part in (other.top, other.bottom))
        _, inverse, _ = inside.xgcd(self.bottom)
        whole, rest = divmod(self.top * top, self.bottom * inside)
        return GeneratingFunction(whole * self.bottom + rest * inverse % self.bottom, self.bottom)


def _onward(function: GeneratingFunction, start: int) -> list[GeneratingFunction]:
    return [GeneratingFunction(_top_from(function, start, fmpq_poly), function.bottom)]


def _top_from(function: GeneratingFunction, start: int, ring: Any) -> Any:
    """The result is the top that gives, over the same bottom, the terms from `start` on. It is worked out in `ring`.

    If `top / bottom` is its first terms plus `z^start * rest / bottom`, then `rest` is `top / z^start` modulo `bottom`.
    From the order on, `rest` has a lower degree than `bottom`, and so is that remainder. It is found by squaring.
    """
    bottom = function.bottom
    modulus, inverse, power = ring(bottom), ring((1 - bottom / bottom[0]) // Z), ring([1])
    for digit in bin(start)[2:]:
        power = (power * power * inverse if digit == "1" else power * power) % modulus
    return ring(function.top) * power % modulus


def _expanded(function: GeneratingFunction, count: int) -> Iterator[Any]:
    inverse, known = fmpq_poly([1 / function.bottom[0]]), 1
    while known < count:  # Newton's method doubles the known terms of 1 / bottom
        budget().tick()
        known = min(2 * known, count)
        inverse = (inverse * (2 - (function.bottom * inverse).truncate(known))).truncate(known)
    return _first_terms(function.top * inverse, count)


def series_product(a: Sequence[int | Fraction], b: Sequence[int | Fraction]) -> list[Fraction]:
    """The result has as many terms of the product of two series as each of them has."""
    bits = len(a) * sum(max(x.denominator for x in series).bit_length() for series in (a, b))
    pairs = ([Reduced(x.numerator, x.denominator) for x in series] for series in (a, b))
    return list(map(Fraction, interruptibly(2 * bits, _multiplied, *pairs)))


def _multiplied(a: Sequence[Any], b: Sequence[Any]) -> Iterator[Any]:
    return _first_terms(polynomial(a) * polynomial(b), len(a))


def _first_terms(series: Any, count: int) -> Iterator[Reduced]:
    return (Reduced(int((term := series[k]).p), int(term.q)) for k in range(count))


def _restored(top: list[Fraction], bottom: list[Fraction]) -> GeneratingFunction:
    return GeneratingFunction(polynomial(top), polynomial(bottom))


def need_order(order: int) -> None:
    if order > LARGEST_ORDER:
        raise NotExact("These endless outcomes are too intricate to combine exactly.", TRY_DIGITS)
