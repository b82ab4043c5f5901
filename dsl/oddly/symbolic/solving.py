"""`solve` turns a condition into the simplest limits on one symbol.

The roots of the condition's factors cut the symbol's range into stretches, and in each the sign of every factor is
known. A factor with the symbol in an exponent has stand-ins for its roots (`exponents`). A root that is no fraction or
square root is a `RealRoot`. Where roots cannot be found or put in order, the factored condition stands.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cmp_to_key
from typing import Any, NamedTuple

import sympy
from flint import fmpz_poly

from oddly.base import setting
from oddly.symbolic import exponents
from oddly.symbolic.algebra import Condition
from oddly.symbolic.cases import Cases, SymbolicCase, cases_of, symbols_in
from oddly.symbolic.facts import signs_of, simplest
from oddly.symbolic.formula import Formula, Symbol, of_atom
from oddly.symbolic.real_roots import RealRoot
from oddly.symbolic.translation import expanded, exported, imported, relation, symbol_of
from oddly.values import coercion
from oddly.values.arithmetic import ceil, floor
from oddly.values.assumptions import FACTS, Fact
from oddly.values.bounds import ends
from oddly.values.comparisons import RELATIONS, less
from oddly.values.irrationals import enclosed, of_field
from oddly.values.number_fields import FieldNumber
from oddly.values.real_roots import real_roots
from oddly.values.value import FALSE, Value, forced

HIGHEST_DEGREE = 2000  # FLINT cannot be interrupted while it factors
LONGEST_FACTOR = 100  # in bits: SymPy takes long numbers under a root apart


class Unordered(Exception):
    pass


class Solved(Cases):
    """A solved condition is one that is shown as limits on `symbol`."""

    kind = "truth"

    def __init__(self, condition: Value, symbol: Symbol) -> None:
        super().__init__(cases_of(condition), complete=not isinstance(condition, Cases) or condition.complete)
        self.symbol = symbol
        for _, value in self.cases:
            if not isinstance(value, Condition):
                coercion.verdict(value, "What is solved")

    def force(self) -> Value:
        return forced(super().force())

    def limits(self) -> Any:
        symbol = next((s for s in symbols_in(self) if s.name == self.symbol.name), self.symbol)
        shared = set() if self.complete else set.intersection(*(set(facts) for facts, _ in self.cases))
        with setting(FACTS, list(shared)):
            cases = [_facts_of(case, shared) for case in self.cases if case.value is not FALSE]
            with suppress(Unordered):
                return SignChart(cases, symbol).limits()
            return sympy.Or(*(sympy.And(*(_limits(fact, symbol) for fact in facts)) for facts in cases))


def _facts_of(case: SymbolicCase, assumed: set[Fact]) -> list[Fact]:
    """These facts must hold for the condition to be true in this case, and are not known to hold already."""
    own = [Fact(case.value.formula, case.value.signs)] if isinstance(case.value, Condition) else []
    return [fact for fact in (*case.facts, *own) if fact not in assumed and not signs_of(fact.formula) <= fact.signs]


def _limits(fact: Fact, symbol: Symbol) -> Any:
    try:
        return SignChart([[fact]], symbol).limits()
    except Unordered:
        return relation(simplest(*fact))


class Factored(NamedTuple):
    """A formula in the symbol has a `sign` beyond all its `roots`, each of which comes with its multiplicity."""

    sign: int
    roots: list[tuple[Any, int]]


class SignChart:
    """A sign chart finds where, along one symbol, all the facts of some case hold.

    The roots of all the formulas are its `points`. They cut the line into numbered pieces: the odd ones are the points
    themselves, and the even ones are the stretches around them.
    """

    def __init__(self, cases: list[list[Fact]], symbol: Symbol) -> None:
        self.cases = [facts for facts in cases if all(signs_of(formula) & signs for formula, signs in facts)]
        self.symbol, self.x = symbol, symbol_of(symbol)
        formulas = tuple(dict.fromkeys(fact.formula for facts in self.cases for fact in facts))
        # Counted from the low end of its range, each other symbol is not negative, which SymPy can use.
        self.shifts = [
            (symbol_of(other), exported(other.within[0]) + sympy.Dummy(nonnegative=True))
            for other in reversed(symbols_in(formulas))
            if other is not symbol and other.within
        ]
        self.factored = {formula: self.factor(formula) for formula in formulas}
        roots = {root for _, roots in self.factored.values() for root, _ in roots}
        self.points = sorted(roots, key=cmp_to_key(self.order))

    def factor(self, formula: Formula) -> Factored:
        number, factors = formula.factors()
        parts = [(self.roots_of(factor), exponent) for factor, exponent in factors]
        sign = math.prod((sign ** abs(exponent) for (sign, _), exponent in parts), start=1 if number > 0 else -1)
        return Factored(sign, [(root, exponent) for (_, roots), exponent in parts for root in roots])

    def roots_of(self, factor: Formula) -> tuple[int, list[Any]]:
        """The pair is the sign of a factor beyond its last root, and the list of its roots."""
        if self.symbol not in factor.symbols():
            if len(signs := signs_of(factor)) != 1:
                raise Unordered
            return next(iter(signs)), []
        if not all(isinstance(atom, Symbol) for atom in factor.atoms):
            if not (self.symbol.within and (terms := exponents.terms_in(factor, self.symbol))):
                raise Unordered
            sign, points = exponents.crossings(terms, self.symbol.within[0])
            return sign, list(map(exported, points))
        polynomial = sympy.Poly(expanded(factor), self.x)
        if polynomial.degree() > (HIGHEST_DEGREE if len(factor.atoms) == 1 else 2):
            raise Unordered
        if len(factor.atoms) > 1:
            return self.order(polynomial.LC(), 0), self.by_formula(polynomial.all_coeffs(), _is_short(factor.top))
        roots = []
        for part, times in fmpz_poly(list(map(int, reversed(polynomial.all_coeffs())))).factor()[1]:
            has_formula = part.degree() == 1 or (part.degree() == 2 and _is_short(part))
            coefficients = [sympy.Integer(int(c)) for c in reversed(part.coeffs())]
            if has_formula:
                roots += self.by_formula(coefficients, True) * times
            else:
                roots += [RealRoot(of_field(FieldNumber(root))) for root in real_roots(part)] * times
        return self.order(polynomial.LC(), 0), roots

    def by_formula(self, coefficients: list[Any], is_short: bool) -> list[Any]:
        """The list has the roots of a line, or of a quadratic that `is_short`."""
        if len(coefficients) == 2:
            roots = [-coefficients[1] / coefficients[0]]
        elif is_short:
            a, b, c = coefficients
            square = sympy.factor(b * b - 4 * a * c)
            roots = [(-b + side * sympy.sqrt(square)) / (2 * a) for side in (1, -1) if self.order(square, 0) > 0]
        else:
            raise Unordered
        return [sympy.collect(sympy.expand(root), sorted(root.free_symbols, key=str)) for root in roots]

    def sign_of(self, value: Any) -> int:
        """The sign is 1 or -1 if the value has it over the whole range of the other symbols, and is otherwise 0."""
        shifted = sympy.expand(sympy.sympify(value).subs(self.shifts))
        if not shifted.free_symbols:
            return _order(shifted, sympy.S.Zero)
        unknowns = sorted(shifted.free_symbols, key=str)
        if all(x.is_nonnegative for x in unknowns) and shifted.is_polynomial(*unknowns):
            polynomial = sympy.Poly(shifted, *unknowns, domain="EX")
            signs = {self.sign_of(c) for c in (*polynomial.coeffs(), polynomial.coeff_monomial(1))}
            return signs.pop() if len(signs) == 1 else 0
        return 1 if shifted.is_positive else -1 if shifted.is_negative else 0

    def order(self, a: Any, b: Any) -> int:
        a, b = map(sympy.sympify, (a, b))
        if not (sign := _order(a, b) if a.is_number and b.is_number else self.sign_of(a - b)):
            raise Unordered
        return sign

    def holds(self, piece: int) -> bool:
        """The condition holds in a piece if all the facts of some case do."""
        return any(all(self.sign_in(piece, formula) in signs for formula, signs in facts) for facts in self.cases)

    def sign_in(self, piece: int, formula: Formula) -> int | None:
        """The result is the formula's sign in this piece, or `None` where it would divide by zero."""
        sign, roots = self.factored[formula]
        for root, exponent in roots:
            side = piece - (2 * self.points.index(root) + 1)
            if not side and exponent < 0:
                return None
            sign *= ((side > 0) - (side < 0)) ** abs(exponent)
        return sign

    def side(self, point: Any, name: str) -> Any:
        """The limit is `x name point`, or a truth value where the range and the assumptions decide it."""
        if point.free_symbols:
            for end, outward in zip(self.symbol.within or (), (-1, 1)):
                if end != math.inf and self.sign_of(point - exported(end)) == outward:
                    return (name[0] == "<") == (outward > 0)
            return sympy.Rel(self.x, point, name, evaluate=False)
        if self.symbol.within:
            point, name = sympy.Integer(_nearest_whole(point, name)), name[0] + "="
        near = ends(enclosed(_number(point)))
        verdicts = {RELATIONS[name](sign, 0) for end in near for sign in signs_of(of_atom(self.symbol) - end)}
        return verdicts.pop() if len(verdicts) == 1 else sympy.Rel(self.x, self.distinct(point), name, evaluate=False)

    def distinct(self, point: Any) -> Any:
        """A root that is written as a decimal gets enough places to tell it from every other point."""
        if not isinstance(point, RealRoot):
            return point
        gaps = (point.number.enclosed() - _number(x) for x in self.points if x != point and x.is_number)
        gap = min((gap.absolute().low for gap in gaps), default=0)
        places = next(n for n in itertools.count(point.places) if not 0 < gap * 10**n < 2)
        return RealRoot(point.number, places)

    def runs(self) -> Iterator[tuple[int, int]]:
        """Each run of pieces that hold is yielded as its first and last. Pieces with no whole number are skipped."""
        pieces = [piece for piece in range(2 * len(self.points) + 1) if not self.is_empty(piece)]
        for holds, run in itertools.groupby(pieces, self.holds):
            if holds:
                yield (members := list(run))[0], members[-1]

    def ends_of(self, first: int, last: int) -> list[tuple[Any, str]]:
        above = [(self.points[(first - 1) // 2], ">=" if first % 2 else ">")] if first else []
        return above + ([(self.points[last // 2], "<=" if last % 2 else "<")] if last < 2 * len(self.points) else [])

    def is_empty(self, piece: int) -> bool:
        ends = self.ends_of(piece, piece)
        if not self.symbol.within or len(ends) < 2 or any(point.free_symbols for point, _ in ends):
            return False
        return _nearest_whole(*ends[0]) > _nearest_whole(*ends[1])

    def limits(self) -> Any:
        return sympy.Or(*(self.between([self.side(*end) for end in self.ends_of(*run)]) for run in self.runs()))

    def between(self, sides: list[Any]) -> Any:
        points = [side.rhs for side in sides if isinstance(side, sympy.Rel)]
        single = len(points) == 2 and points[0] == points[1]
        return sympy.Eq(self.x, points[0], evaluate=False) if single else sympy.And(*sides)


def _is_short(polynomial: Any) -> bool:
    return not any(abs(c) >> LONGEST_FACTOR for c in polynomial.coeffs())


def _nearest_whole(point: Any, name: str) -> int:
    """Of the whole numbers that have the relation `name` to the point, this is the nearest."""
    whole: int = (floor if name in ("<=", ">") else ceil)(_number(point))
    return whole + {"<": -1, ">": 1}.get(name, 0)


def _number(point: Any) -> Value:
    if (number := imported(point)) is None:
        raise Unordered
    return number


def _order(a: Any, b: Any) -> int:
    """The result is the sign of `a - b` for two numbers, or 0 if one has a form that the engine lacks."""
    a, b = imported(a), imported(b)
    return 0 if a is None or b is None else less(b, a) - less(a, b)
