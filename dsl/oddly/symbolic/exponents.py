"""Where a sum of terms `c * n^d * b^n` changes sign, as the whole number n grows.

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


class Term(NamedTuple):
    """In the order of their growth."""

    base: Fraction
    degree: int
    factor: Fraction


def terms_in(polynomial: Formula, symbol: Symbol) -> list[Term] | None:
    """If it has no other symbol, its bases are above 0, and the symbol is never negative."""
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
    return sorted(Term(*growth, Fraction(factor)) for growth, factor in factors.items() if factor) or None


def crossings(terms: list[Term], least: int) -> tuple[int, list[Fraction]]:
    """Its last sign, and the roots of a polynomial that has its sign at every whole number from `least` on."""
    *others, top = terms
    scaled = [Term(base / top.base, degree - top.degree, factor / top.factor) for base, degree, factor in others]
    with ctx.workprec(BITS):
        stretches = list(_stretches(terms, scaled, least))
    last = sign = 1 if top.factor > 0 else -1
    roots = []
    for end, own in reversed(stretches):
        if own != sign:
            roots.append(Fraction(end) if own == 0 else end + Fraction(1, 2))
            sign = -sign
    return last, roots


def _stretches(terms: list[Term], scaled: list[Term], least: int) -> Iterator[tuple[int, int]]:
    """The end and the sign of each, from the lowest, until the sign is that of the last term for good."""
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


def _falls_from(term: Term, n: int) -> bool:
    """From one number to the next it is multiplied by no more than this, which only falls if it is above the base."""
    return term.degree <= 0 or term.base * Fraction(n + 1, n) ** term.degree <= 1


def _at(term: Term, n: int, exponent: int) -> Any:
    factor, base = (arb(fmpq(*x.as_integer_ratio())) for x in (term.factor, term.base))
    return factor * arb(n) ** term.degree * base**exponent


def _over(term: Term, low: int, high: int) -> Any:
    smallest, largest = (low, high) if term.degree > 0 else (high, low)
    return _at(term, smallest, high).union(_at(term, largest, low))
