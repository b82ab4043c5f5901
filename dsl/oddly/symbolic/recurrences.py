"""A sequence that is known to obey a linear recurrence, as powers of a matrix do, has a formula for its n-th term."""

from collections.abc import Sequence
from fractions import Fraction

from oddly.base import OddlyError
from oddly.maths.endless.berlekamp_massey import shortest_recurrence
from oddly.symbolic.facts import certainly
from oddly.symbolic.formula import Formula, Symbol, at, divisors, of_atom
from oddly.values.arithmetic import power
from oddly.values.comparisons import equal, less
from oddly.values.value import Value, ratio, tidy


class NoFormula(OddlyError):
    pass


def nth(terms: Sequence[Value], n: Value) -> Value:
    """The `n`-th term is found from the first `terms`, which must be twice as many as the order can be, to prove it.

    Each root r of the recurrence, taken m times, adds r^n times a polynomial of degree below m. Roots at 0 only
    disturb the first terms, which become cases of their own. The formula divides by differences of roots, so in a
    case where two roots meet, the symbol is filled in first.
    """
    order, recurrence = shortest_recurrence(terms, Fraction(1))
    roots = _roots(recurrence)
    start = order - sum(times for _, times in roots)
    basis = [(root, degree) for root, times in roots for degree in range(times)]
    rows = [[*(root**k * k**degree for root, degree in basis), terms[k]] for k in range(start, order)]
    factors = _solved(rows)
    if start and less(n, start):
        return next(tidy(terms[k]) for k in range(start) if k == start - 1 or equal(n, k))
    for divisor in divisors(factors):
        if certainly(divisor, "==") and (zero := _zero_of(divisor)):
            return nth([at(term, *zero) for term in terms], n)
    return tidy(sum(factor * power(root, n) * n**degree for factor, (root, degree) in zip(factors, basis)))


def _zero_of(polynomial: Formula) -> tuple[Symbol, Value] | None:
    """The pair is a symbol and the value of it that makes the polynomial 0, if finding that divides by no formula."""
    for symbol in reversed(polynomial.atoms):
        if isinstance(symbol, Symbol):
            rest = at(polynomial, symbol, 0)
            slope = (polynomial - rest) / of_atom(symbol)
            if not isinstance(slope, Formula):
                return symbol, ratio(-rest, slope)
    return None


def _roots(recurrence: list[Value]) -> list[tuple[Value, int]]:
    x = Symbol("x")
    polynomial = sum(tidy(c) * of_atom(x) ** k for k, c in enumerate(reversed(recurrence)))
    roots = []
    for factor, times in polynomial.factors()[1] if isinstance(polynomial, Formula) else []:
        if x in factor.atoms:
            at_zero, at_one = at(factor, x, 0), at(factor, x, 1)
            if factor.top.degrees()[factor.atoms.index(x)] > 1:
                hint = "Its formula needs irrational numbers. Sweep the number of repeats instead."
                raise NoFormula("This loop has no formula in powers of fractions.", hint)
            if at_zero != 0:
                roots.append((ratio(at_zero, at_zero - at_one), times))
    return roots


def _solved(rows: list[list[Value]]) -> list[Value]:
    """A small square system, with its constants in the last column, is solved by Gauss-Jordan elimination."""
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: row[i] == 0)
        pivot = rows[i] = [x * Fraction(1) / rows[i][i] for x in rows[i]]
        rows = [row if row is pivot else [x - row[i] * y for x, y in zip(row, pivot)] for row in rows]
    return [row[-1] for row in rows]
