"""The simplest condition on one symbol.

The roots of the condition's factors cut the symbol's range into stretches, and in each the sign of every factor is
known. Where a factor is of too high a degree, or its roots cannot be put in order, the factored condition stands.
"""

from __future__ import annotations

import math
from functools import cmp_to_key
from typing import Any

import sympy

from oddly.symbolic.cases import Case, Cases, cases_of, symbols_in
from oddly.symbolic.export import expanded, exported, relation, symbol_of
from oddly.symbolic.facts import FACTS, Fact, signs_of, simplest
from oddly.symbolic.formula import Formula, Symbol, of_atom
from oddly.symbolic.operations import Condition
from oddly.values import expecting
from oddly.values.model import Value, settled

HIGHEST_DEGREE = 12


class Unordered(Exception):
    pass


class Solved(Cases):
    """A condition that is shown as limits on `symbol`."""

    kind = "truth"

    def __init__(self, condition: Value, symbol: Symbol) -> None:
        super().__init__(cases_of(condition), complete=not isinstance(condition, Cases) or condition.complete)
        self.symbol = symbol
        for _, value in self.cases:
            if not isinstance(value, Condition):
                expecting.truth(value, "What is solved")

    def settle(self) -> Value:
        return settled(super().settle())

    def limits(self) -> Any:
        symbol = next((s for s in symbols_in(self) if s.name == self.symbol.name), self.symbol)
        shared = set() if self.complete else set.intersection(*(set(facts) for facts, _ in self.cases))
        token = FACTS.set(list(shared))
        try:
            return sympy.Or(*(_limits_in(case, symbol, shared) for case in self.cases))
        finally:
            FACTS.reset(token)


def _limits_in(case: Case, symbol: Symbol, assumed: set[Fact]) -> Any:
    facts = [fact for fact in case.facts if fact not in assumed]
    if isinstance(case.value, Condition):
        facts.append(Fact(case.value.formula, case.value.signs))
    parts = [_limits(fact, symbol) for fact in facts]
    return sympy.And(*parts, True if isinstance(case.value, Condition) else exported(case.value))


def _limits(fact: Fact, symbol: Symbol) -> Any:
    possible = signs_of(fact.formula)
    if possible <= fact.signs or not possible & fact.signs:
        return sympy.true if possible <= fact.signs else sympy.false
    try:
        return Line(fact, symbol).limits()
    except Unordered:
        return relation(simplest(*fact))


class Line:
    def __init__(self, fact: Fact, symbol: Symbol) -> None:
        self.fact, self.symbol, self.x = fact, symbol, symbol_of(symbol)
        others = [other for other in symbols_in(fact.formula) if other is not symbol and other.within]
        # Counted from the low end of its range, each other symbol is not negative, which SymPy can use.
        self.shifts = [
            (symbol_of(s), exported(s.within[0]) + sympy.Dummy(nonnegative=True)) for s in others[::-1] if s.within
        ]
        number, factors = fact.formula.factors()
        self.sign, self.roots = 1 if number > 0 else -1, list[tuple[Any, int]]()
        for factor, exponent in factors:
            self.add(factor, exponent)
        self.points = sorted({root for root, _ in self.roots}, key=cmp_to_key(self.order))

    def add(self, factor: Formula, exponent: int) -> None:
        if self.symbol not in factor.symbols():
            if len(signs := signs_of(factor)) != 1:
                raise Unordered
            self.sign *= next(iter(signs)) ** abs(exponent)
            return
        if not all(isinstance(atom, Symbol) for atom in factor.atoms):
            raise Unordered
        polynomial = sympy.Poly(expanded(factor), self.x)
        self.sign *= self.order(polynomial.LC(), 0) ** abs(exponent)
        if polynomial.degree() == 1:
            roots = [-polynomial.TC() / polynomial.LC()]
        elif polynomial.degree() == 2:
            a, b, c = polynomial.all_coeffs()
            square = sympy.factor(b * b - 4 * a * c)
            roots = [(-b + side * sympy.sqrt(square)) / (2 * a) for side in (1, -1) if self.order(square, 0) > 0]
        elif len(factor.atoms) == 1 and polynomial.degree() <= HIGHEST_DEGREE and self.symbol.within:
            roots = polynomial.real_roots()
        else:
            raise Unordered
        self.roots += [
            (sympy.collect(sympy.expand(root), sorted(root.free_symbols, key=str)), exponent) for root in roots
        ]

    def sign_of(self, value: Any) -> int:
        """1 or -1 if that is its sign over the whole range of the other symbols, and otherwise 0."""
        shifted = sympy.expand(sympy.sympify(value).subs(self.shifts))
        unknowns = sorted(shifted.free_symbols, key=str)
        if unknowns and all(x.is_nonnegative for x in unknowns) and shifted.is_polynomial(*unknowns):
            polynomial = sympy.Poly(shifted, *unknowns, domain="EX")
            signs = {self.sign_of(c) for c in (*polynomial.coeffs(), polynomial.coeff_monomial(1))}
            return signs.pop() if len(signs) == 1 else 0
        return 1 if shifted.is_positive else -1 if shifted.is_negative else 0

    def order(self, a: Any, b: Any) -> int:
        if not (sign := self.sign_of(a - b)):
            raise Unordered
        return sign

    def holds(self, piece: int) -> bool:
        """Odd pieces are the points, and even ones the stretches around them."""
        sign = self.sign
        for root, exponent in self.roots:
            side = piece - (2 * self.points.index(root) + 1)
            if not side and exponent < 0:
                return False
            sign *= ((side > 0) - (side < 0)) ** abs(exponent)
        return sign in self.fact.signs

    def side(self, point: Any, name: str) -> Any:
        """`x name point`, or a truth value where the range and the assumptions decide it."""
        if self.symbol.within and point.is_number:
            down = name in ("<=", ">")
            point = (sympy.floor if down else sympy.ceiling)(point) + {"<": -1, ">": 1}.get(name, 0)
            name = name[0] + "="
        if point.is_number:
            near = (
                [point] if point.is_Rational else [rule(point * 10**9) / 10**9 for rule in (sympy.floor, sympy.ceiling)]
            )
            signs = {sign for end in near for sign in signs_of(of_atom(self.symbol) * int(end.q) - int(end.p))}
            verdicts = {bool(sympy.Rel(sign, 0, name)) for sign in signs}
            return verdicts.pop() if len(verdicts) == 1 else sympy.Rel(self.x, point, name, evaluate=False)
        for end, outward in zip(self.symbol.within or (), (-1, 1)):
            if end != math.inf and self.sign_of(point - exported(end)) == outward:
                return (name[0] == "<") == (outward > 0)
        return sympy.Rel(self.x, point, name, evaluate=False)

    def limits(self) -> Any:
        last, runs = 2 * len(self.points), []
        for piece in filter(self.holds, range(last + 1)):
            if piece == 0 or not self.holds(piece - 1):
                above = piece == 0 or self.side(self.points[(piece - 1) // 2], ">=" if piece % 2 else ">")
            if piece == last or not self.holds(piece + 1):
                runs.append(
                    sympy.And(above, piece == last or self.side(self.points[piece // 2], "<=" if piece % 2 else "<"))
                )
        return sympy.Or(*runs)
