"""This module finds where a sum of terms `c * n^d * b^n` changes sign, as the whole number n grows.

Divide by the term that grows fastest. Each other is then a constant times two monotone factors, so its values over a
stretch lie between the products of those at the ends; and far enough out it only falls. A stretch on which these
bounds leave the sign in doubt is halved, down to single numbers, which are worked out exactly. The bounds are FLINT's
balls, which are proven, so ten million lottery tickets need no power of that length.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from oddly.base import budget
from oddly.symbolic.formula import Atom, Formula, Power, Symbol
from oddly.values.arithmetic import power
from oddly.values.value import Value

BITS = 512


class GrowthTerm(NamedTuple):
    """A term is `factor * n^degree * base^n`. Terms sort in the order of their growth."""

    base: Fraction
    degree: int
    factor: Fraction


def terms_in(polynomial: Formula, symbol: Symbol) -> list[GrowthTerm] | None:
    """A polynomial has such terms if it has no other symbol, its bases are above 0 and the symbol is never negative."""
    if not symbol.within or type(symbol.within[0]) is not int or symbol.within[0] < 0:
        return None
    bases: dict[Atom, Value] = {
        atom: atom.base for atom in polynomial.atoms if isinstance(atom, Power) and atom.exponent is symbol
    }
    if set(polynomial.atoms) - {symbol, *bases} or not all(
        isinstance(b, int | Fraction) and b > 0 for b in bases.values()
    ):
        return None
    factors: dict[tuple[Fraction, int], int] = {}
    for factor, atoms in polynomial.terms(polynomial.top):
        growth = Fraction(math.prod(bases.get(atom, 1) ** n for atom, n in atoms)), dict(atoms).get(symbol, 0)
        factors[growth] = factors.get(growth, 0) + factor
    return sorted(GrowthTerm(*growth, Fraction(factor)) for growth, factor in factors.items() if factor) or None


def crossings(terms: list[GrowthTerm], least: int) -> tuple[int, list[Fraction]]:
    """The pair is the sum's last sign, and the roots of a polynomial with its sign at each n from `least` on."""
    *others, top = terms
    scaled = [GrowthTerm(base / top.base, degree - top.degree, factor / top.factor) for base, degree, factor in others]
    with ctx.workprec(BITS):
        stretches = list(_stretches(terms, scaled, least))
    last = sign = 1 if top.factor > 0 else -1
    roots = []
    for end, own in reversed(stretches):
        if own != sign:
            roots.append(Fraction(end) if own == 0 else end + Fraction(1, 2))
            sign = -sign
    return last, roots


def _stretches(terms: list[GrowthTerm], scaled: list[GrowthTerm], least: int) -> Iterator[tuple[int, int]]:
    """Each stretch of one sign is yielded as its end and that sign, until the last term's sign holds for good."""
    far, last = max(least, 1), 1 if terms[-1].factor > 0 else -1
    while not (all(_falls_from(term, far) for term in scaled) and sum(abs(_at(term, far, far)) for term in scaled) < 1):
        budget().tick()
        far *= 2
    pending = [(least, far)]
    while pending:
        budget().tick()
        low, high = pending.pop()
        within = arb(1) + sum(_over(term, low, high) for term in scaled) if low else arb(0)
        if within > 0 or within < 0:
            yield high, last if within > 0 else -last
        elif low == high:
            value = sum(factor * low**degree * power(base, low) for base, degree, factor in terms)
            yield high, (value > 0) - (value < 0)
        else:
            pending += [((low + high) // 2 + 1, high), (low, (low + high) // 2)]


def _falls_from(term: GrowthTerm, n: int) -> bool:
    """A scaled term never grows from `n` on if its ratio from n to n + 1 is at most 1, since later ratios are less."""
    return term.degree <= 0 or term.base * Fraction(n + 1, n) ** term.degree <= 1


def _at(term: GrowthTerm, n: int, exponent: int) -> Any:
    factor, base = (arb(fmpq(*x.as_integer_ratio())) for x in (term.factor, term.base))
    return factor * arb(n) ** term.degree * base**exponent


def _over(term: GrowthTerm, low: int, high: int) -> Any:
    smallest, largest = (low, high) if term.degree > 0 else (high, low)
    return _at(term, smallest, high).union(_at(term, largest, low))
