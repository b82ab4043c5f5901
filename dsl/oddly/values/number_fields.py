"""All that `+ - * /` make of one real root and the fractions is a number field.

Each of its numbers is one polynomial in that root, with a lower degree than the root's own. Where numbers of two fields
meet, both are written in a field that holds the two.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_poly

from oddly.base import TRY_DIGITS, NotExact, budget
from oddly.base.numerals import from_flint
from oddly.values.real_roots import RealRoot, near, real_roots, roots_of

HIGHEST_DEGREE = 64
X = fmpq_poly([0, 1])


class FieldNumber:
    """This number is the `polynomial` at the `root`. It is never a fraction, and has Python's operators."""

    __slots__ = ("modulus", "polynomial", "root")

    def __init__(self, root: RealRoot, polynomial: Any = X, modulus: Any = None) -> None:
        self.root, self.polynomial, self.modulus = root, fmpq_poly(polynomial), modulus or root.polynomial()

    @staticmethod
    def square_root(square: int) -> FieldNumber:
        return FieldNumber(real_roots(fmpz_poly([-square, 0, 1]))[1])

    def coefficients(self) -> tuple[Fraction, ...]:
        return tuple(map(from_flint, self.polynomial.coeffs()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.root, self.coefficients())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FieldNumber) and self.root == other.root and self.polynomial == other.polynomial

    def __hash__(self) -> int:
        return hash((self.root, self.coefficients()))

    def at_root(self, polynomial: Any) -> FieldNumber | Fraction:
        """The result is the value of another polynomial at this number's root."""
        rest = polynomial % self.modulus
        return FieldNumber(self.root, rest, self.modulus) if rest.degree() > 0 else from_flint(rest[0])

    def combined(self, other: Any, rule: Callable[[Any, Any], Any]) -> FieldNumber | Fraction:
        if not isinstance(other, FieldNumber):
            return self.at_root(rule(self.polynomial, fmpq(other.numerator, other.denominator)))
        if other.root is self.root or other.root == self.root:
            return self.at_root(rule(self.polynomial, other.polynomial))
        joint, mine, theirs = _compositum(self.root, other.root)
        return joint.at_root(rule(self.polynomial(mine) % joint.modulus, other.polynomial(theirs) % joint.modulus))

    def __add__(self, other: Any) -> FieldNumber | Fraction:
        return self.combined(other, operator.add)

    def __mul__(self, other: Any) -> FieldNumber | Fraction:
        return self.combined(other, operator.mul)

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, other: Any) -> Any:
        return self.at_root(self.polynomial.xgcd(self.modulus)[1]) * other

    def bounds(self, bits: int) -> Any:
        """The bounds close in on the number as the root's own are narrowed to so many `bits`."""
        root, total = self.root.bounds(bits), 0
        for coefficient in reversed(self.coefficients()):
            total = root * total + coefficient
        return total

    def quadratic(self) -> tuple[Fraction, Fraction] | None:
        """If the square of this number x is `a * x + b` for two fractions, the result has those."""
        square, degree = self.polynomial**2 % self.modulus, self.polynomial.degree()
        rest = square - (a := square[degree] / self.polynomial[degree]) * self.polynomial
        return (from_flint(a), from_flint(rest[0])) if rest.degree() < 1 else None


def _restored(root: RealRoot, coefficients: tuple[Fraction, ...]) -> FieldNumber:
    return FieldNumber(root, [fmpq(*x.as_integer_ratio()) for x in coefficients])


@lru_cache(maxsize=64)
def _compositum(a: RealRoot, b: RealRoot) -> tuple[FieldNumber, Any, Any]:
    """The result is a root whose field holds `a` and `b`, and the polynomials in it that give those two.

    Every polynomial in `a` and `b` is a sum of n products of their powers, where n is the product of their degrees. For
    all but a few k, the first n powers of `c = a + k * b` are independent when they are written so. Solving for `a`,
    `b` and `c^n` in terms of them then gives the two polynomials, and one that has `c` for a root.
    """
    if b.coefficients < a.coefficients or (b.coefficients == a.coefficients and b.place < a.place):
        joint, theirs, mine = _compositum(b, a)
        return joint, mine, theirs
    rows, columns = len(a.coefficients) - 1, len(b.coefficients) - 1
    if (size := rows * columns) > HIGHEST_DEGREE:
        raise NotExact("These irrational numbers are too intricate to combine exactly.", TRY_DIGITS)
    one, times_a, times_b = fmpq_mat(rows, columns, [1] + [0] * (size - 1)), _times(a).transpose(), _times(b)
    for k in itertools.count(1):
        budget().tick()
        powers = [one]
        for _ in range(size):
            powers.append(times_a * powers[-1] + powers[-1] * times_b * k)
        basis, wanted = (
            fmpq_mat([x.entries() for x in group]).transpose()
            for group in (powers[:-1], [times_a * one, one * times_b, powers[-1]])
        )
        if basis.rank() == size:
            break
    mine, theirs, last = map(fmpq_poly, basis.solve(wanted).transpose().tolist())
    roots, bits = roots_of(X**size - last), 16
    while len(roots := near(roots, a.bounds(bits) + b.bounds(bits) * k, bits)) > 1:
        bits *= 2
    [root] = roots
    assert isinstance(root, RealRoot)  # since `a` is a polynomial in it
    joint = FieldNumber(root)
    return joint, mine % joint.modulus, theirs % joint.modulus


def _times(root: RealRoot) -> Any:
    """Each row of this matrix has one power of the root, times the root."""
    polynomial = root.polynomial()
    degree = polynomial.degree()
    return fmpq_mat([[(X ** (n + 1) % polynomial)[k] for k in range(degree)] for n in range(degree)])
