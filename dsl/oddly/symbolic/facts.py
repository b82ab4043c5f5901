"""This module keeps what is known about the symbols in the case at hand, and works out what follows from it.

A fact limits the sign of a formula. A formula's possible signs are those of its factors: a linear factor is tested
against the ranges and linear facts by Fourier-Motzkin elimination, and any other by its coefficients once every symbol
is counted from an end of its range. Both may allow a sign that cannot occur, but never rule out one that can.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oddly.base import Undecided, Unmet
from oddly.symbolic.formula import Atom, Exponential, Formula, Power, Symbol, at, of_atom
from oddly.values.assumptions import FACTS, Fact, Signs
from oddly.values.comparisons import less
from oddly.values.value import Value, assume_nonzero, common_step

ANY_SIGN: Signs = frozenset([-1, 0, 1])
NONZERO: Signs = frozenset([-1, 1])
SIGNS = {
    "<": frozenset([-1]),
    "<=": frozenset([-1, 0]),
    "==": frozenset([0]),
    "!=": NONZERO,
    ">=": frozenset([0, 1]),
    ">": frozenset([1]),
}
MOST_INEQUALITIES = 500


class CaseSplit(Undecided):
    """The answer depends on which of two facts holds."""

    def __init__(self, *cases: Fact) -> None:
        self.cases = cases


def times(a: Iterable[int], b: Iterable[int]) -> Signs:
    return frozenset(x * y for x in a for y in b)


def signs_of(value: Value) -> Signs:
    if not isinstance(value, Formula):
        return frozenset([less(0, value) - less(value, 0)])
    number, factors = value.factors()
    signs = signs_of(number)
    for factor, exponent in factors:
        signs = times(signs, _raised(_factor_signs(factor), exponent))
    return signs & _recorded(value)


def _raised(signs: Signs, exponent: int) -> Signs:
    return frozenset(sign ** abs(exponent) for sign in signs if sign or exponent > 0)


def _recorded(formula: Formula) -> Signs:
    return ANY_SIGN.intersection(*(fact.signs for fact in FACTS.get([]) if fact.formula == formula))


def _factor_signs(factor: Formula) -> Signs:
    if (line := factor.linear()) is None:
        return _recorded(factor) & _by_coefficients(factor) & _by_discriminant(factor)
    known = _inequalities(factor)
    above = Inequality(line[0], line[1], True)
    below = Inequality(-line[0], {symbol: -x for symbol, x in line[1].items()}, True)
    tests = {1: [above], -1: [below], 0: [above._replace(strict=False), below._replace(strict=False)]}
    return frozenset(sign for sign in _recorded(factor) if _feasible([*known, *tests[sign]]))


def _by_coefficients(polynomial: Formula) -> Signs:
    for from_top in (False, True):
        shifted: Value = polynomial
        for symbol in sorted(polynomial.symbols(), key=lambda symbol: symbol.order, reverse=True):
            if symbol.within and isinstance(shifted, Formula):
                low, high = symbol.within
                start = high - of_atom(symbol) if from_top and high != math.inf else low + of_atom(symbol)
                shifted = at(shifted, symbol, start)
        if not isinstance(shifted, Formula):
            return signs_of(shifted)
        signs = [_term_signs(factor, atoms, polynomial) for factor, atoms in shifted.terms(shifted.top)]
        for side in (1, -1):
            if all(-side not in term for term in signs):
                return frozenset([side] if any(0 not in term for term in signs) else [0, side])
    return ANY_SIGN


def _by_discriminant(polynomial: Formula) -> Signs:
    """A quadratic in one atom that has no real root keeps its sign."""
    if len(polynomial.atoms) != 1 or polynomial.top.total_degree() != 2:
        return ANY_SIGN
    factors = {sum(n for _, n in atoms): factor for factor, atoms in polynomial.terms(polynomial.top)}
    a, b, c = (factors.get(degree, 0) for degree in (2, 1, 0))
    return signs_of(a) if b * b < 4 * a * c else ANY_SIGN


def _term_signs(factor: int, atoms: list[tuple[Atom, int]], whole: Formula) -> Signs:
    signs = signs_of(factor)
    for atom, exponent in atoms:
        if isinstance(atom, Symbol):
            shifted = atom.within and atom in whole.symbols()
            own = SIGNS[">="] if shifted else _factor_signs(of_atom(atom))
        elif isinstance(atom, Power):
            own = SIGNS[">"] if signs_of(atom.base) == SIGNS[">"] else ANY_SIGN
        else:
            own = SIGNS[">"] if isinstance(atom, Exponential) or certainly(atom.square, "!=") else SIGNS[">="]
        signs = times(signs, _raised(own, exponent))
    return signs


class Inequality(NamedTuple):
    """An inequality says that `constant + sum(factor * symbol)` is at least 0, or above 0 if it is `strict`."""

    constant: Value
    factors: dict[Symbol, Value]
    strict: bool

    def tightened(self) -> Inequality:
        """The constant is rounded down if all symbols are whole, as their sum is a multiple of the factors' divisor."""
        if not self.factors or not all(symbol.within for symbol in self.factors):
            return self
        step = common_step(self.factors.values())
        constant = math.ceil(self.constant / step) - 1 if self.strict else math.floor(self.constant / step)
        return Inequality(constant, {symbol: factor / step for symbol, factor in self.factors.items()}, False)


def _inequalities(subject: Formula) -> list[Inequality]:
    system, pending, seen = [], subject.symbols(), set[Symbol]()

    def at_least_zero(formula: Value, strict: bool = False) -> None:
        if isinstance(formula, Formula) and (line := formula.linear()):
            system.append(Inequality(*line, strict))
            pending.update(line[1])

    for formula, signs in FACTS.get([]):
        for side in (1, -1):
            if -side not in signs:
                at_least_zero(formula * side, 0 not in signs)
    while pending := pending - seen:
        seen.add(symbol := next(iter(pending)))
        if symbol.within:
            at_least_zero(of_atom(symbol) - symbol.within[0])
            at_least_zero(symbol.within[1] != math.inf and symbol.within[1] - of_atom(symbol))
    return system


def _feasible(system: list[Inequality]) -> bool:
    while len(system) <= MOST_INEQUALITIES:
        system = [inequality.tightened() for inequality in system]
        if any(not factors and (constant <= 0 if strict else constant < 0) for constant, factors, strict in system):
            return False
        symbols = {symbol for inequality in system for symbol in inequality.factors}
        if not symbols:
            break
        symbol = max(symbols, key=lambda symbol: symbol.order)
        lower, upper = ([i for i in system if i.factors.get(symbol, 0) * side > 0] for side in (1, -1))
        system = [i for i in system if i.factors and symbol not in i.factors]
        system += [_without(symbol, a, b) for a in lower for b in upper]
    return True


def _without(symbol: Symbol, a: Inequality, b: Inequality) -> Inequality:
    x, y = -b.factors[symbol], a.factors[symbol]
    factors = {s: x * a.factors.get(s, 0) + y * b.factors.get(s, 0) for s in a.factors.keys() | b.factors.keys()}
    return Inequality(x * a.constant + y * b.constant, {s: f for s, f in factors.items() if f}, a.strict or b.strict)


def certainly(value: Value, relation: str) -> bool:
    """The result is true only if `value relation 0` is proved."""
    return signs_of(value) <= SIGNS[relation]


def simplest(formula: Formula, signs: Signs) -> Fact:
    """The fact that `formula` has these `signs` is restated about one factor, if the signs of the others are known."""
    number, factors = formula.factors()
    rest, unsure = signs_of(number), []
    for factor, exponent in factors:
        own = _raised(_factor_signs(factor), exponent)
        if len(own) == 1:
            rest = times(rest, own)
        else:
            unsure.append((factor, exponent))
    if len(unsure) != 1 or unsure[0][1] < 0:
        return Fact(formula, signs & signs_of(formula))
    [(factor, exponent)] = unsure
    return Fact(factor, frozenset(sign for sign in _factor_signs(factor) if times(rest, [sign**exponent]) <= signs))


def decide(value: Value, signs: Signs) -> bool:
    possible = signs_of(value)
    if possible <= signs or not possible & signs:
        return possible <= signs
    raise CaseSplit(simplest(value, signs), simplest(value, ANY_SIGN - signs))


@contextmanager
def supposing_positive(value: Value) -> Iterator[None]:
    known, supposed = FACTS.get(), [Fact(value, SIGNS[">"])] if isinstance(value, Formula) else []
    place = len(known)
    known += supposed
    try:
        yield
    finally:
        del known[place : place + len(supposed)]


@assume_nonzero.register
def _assume_nonzero(formula: Formula) -> None:
    for factor, exponent in formula.factors()[1]:
        if exponent > 0 and 0 in (signs := _factor_signs(factor)):
            if signs == {0}:
                raise Unmet(f"Cannot divide by {formula.show()}, which is zero here.")
            FACTS.get([]).append(Fact(factor, signs - {0}))
