"""A statistic is a number that depends on samples which have not been looked at.

It is a sum of monomials, each with a coefficient that may be a formula. A monomial has one *term* for each of some lazy
rolls. The source of a roll says which whole number each term stands for, and the rolls are independent. Statistics are
closed under sums and products, which is all that a mean, a variance or a covariance needs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

from oddly.base import OddlyError, budget, ticking
from oddly.maths.law import LazyRoll
from oddly.maths.splits import Changes, RollHolder
from oddly.values.arithmetic import add, divide, multiply, subtract
from oddly.values.coercion import TRY_A_NUMBER
from oddly.values.comparisons import RELATIONS, beside_infinity, compare
from oddly.values.value import TRUTHS, Value, forced, is_symbolic, is_whole, tidy

Term: TypeAlias = Any
Monomial: TypeAlias = frozenset[tuple[LazyRoll, Term]]
ONE: Monomial = frozenset()
COST_OF_A_PRODUCT = 2  # of two monomials, in plain outcomes


class Sample:
    """A sample is the source of a lazy roll, with all that has been learnt of it."""

    def product(self, a: Term, b: Term) -> Iterable[tuple[Term, int]]:
        """The result has the terms, with their coefficients, whose sum is `a` times `b`."""
        raise NotImplementedError

    def mean(self, term: Term) -> Value:
        raise NotImplementedError

    def value(self, roll: LazyRoll, term: Term) -> Value:
        """The result is the plain value of a term. Finding it may split the roll."""
        raise NotImplementedError

    def compared(self, roll: LazyRoll, name: str, terms: dict[Term, Value], target: Value) -> Value:
        """A sum of terms is compared with a target. The result is `NotImplemented` if that needs the value of each."""
        raise NotImplementedError


def too_many_values() -> OddlyError:
    message = "This needs each value of a number in turn, and how many it has depends on a symbol."
    return OddlyError(message, TRY_A_NUMBER)


def of_term(roll: LazyRoll, term: Term) -> Statistic:
    return Statistic({frozenset([(roll, term)]): 1})


def _collected(parts: Iterable[tuple[Monomial, Value]]) -> Value:
    """Like monomials are added up. The result is a plain number or formula if no roll is left."""
    sums: dict[Monomial, Value] = {}
    for monomial, coefficient in parts:
        sums[monomial] = sums.get(monomial, 0) + coefficient
    kept = {monomial: tidy(coefficient) for monomial, coefficient in sums.items() if coefficient != 0}
    return Statistic(kept) if kept.keys() - {ONE} else kept.get(ONE, 0)


def _parts(x: Value) -> Iterable[tuple[Monomial, Value]]:
    return x.coefficients.items() if isinstance(x, Statistic) else [(ONE, x)]


def is_polynomial(x: Value) -> bool:
    return isinstance(x, int | Fraction | Statistic) or is_symbolic(x)


def sum_of(polynomials: Iterable[Value]) -> Value:
    return _collected(part for x in polynomials for part in _parts(x))


def _products(a: Value, b: Value) -> Iterator[tuple[Monomial, Value]]:
    left, right = list(_parts(a)), list(_parts(b))
    budget().need_states(len(left) * len(right) * COST_OF_A_PRODUCT, "This formula", "terms")
    for (first, x), (second, y) in ticking(product(left, right)):
        own = dict(first)
        ways: list[tuple[tuple[tuple[LazyRoll, Term], ...], Value]] = [((), x * y)]
        for roll, term in second:
            factors = roll.source.product(own.pop(roll), term) if roll in own else [(term, 1)]
            ways = [((*made, (roll, factor)), z * times) for factor, times in factors for made, z in ways]
        for made, z in ways:
            yield frozenset([*made, *own.items()]), z


@dataclass(repr=False)
class Statistic(RollHolder):
    rank = 6
    has_moments = True

    coefficients: dict[Monomial, Value]

    def __hash__(self) -> int:
        return hash(frozenset(self.coefficients))

    @property
    def is_whole(self) -> bool:
        return all(map(is_whole, self.coefficients.values()))

    def inner(self) -> list[LazyRoll]:
        return list(dict.fromkeys(roll for monomial in self.coefficients for roll, _ in monomial))

    def changed(self, changes: Changes) -> Value:
        return _collected((frozenset([(changes.get(r, r), term) for r, term in m]), x) for m, x in _parts(self))

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if float in (type(a), type(b)):
            return beside_infinity(name, a, b)
        if not (is_polynomial(a) and is_polynomial(b)):
            return NotImplemented
        if name in RELATIONS:
            difference = subtract(a, b)
            return difference.compared(name) if isinstance(difference, Statistic) else compare(name, difference, 0)
        if name in ("+", "-"):
            return _collected([*_parts(a), *((m, x if name == "+" else -x) for m, x in _parts(b))])
        if name == "*":
            return _collected(_products(a, b))
        if name == "/":
            return multiply(a, divide(1, forced(b) if isinstance(b, Statistic) else b))
        if name == "^" and type(b) is int and b >= 0:
            result: Value = 1
            for _ in ticking(range(b)):
                result = multiply(result, a)
            return result
        return NotImplemented

    def compared(self, name: str) -> Value:
        """The result says whether this is so related to 0."""
        roll, *others = self.inner()
        terms = {term: x for monomial, x in _parts(self) for _, term in monomial}
        result = NotImplemented if others else roll.source.compared(roll, name, terms, -self.coefficients.get(ONE, 0))
        return compare(name, self.force(), 0) if result is NotImplemented else result

    def mean(self) -> Value:
        """A roll that is not free was made outside the query, and so stays. Monomials whose terms have the same means
        are added up first, since formulas are slow to add.
        """
        alike: dict[tuple[Monomial, tuple[Value, ...]], Value] = {}
        for monomial, x in ticking(_parts(self)):
            outer = frozenset([(roll, term) for roll, term in monomial if not roll.free])
            key = outer, tuple([roll.source.mean(term) for roll, term in monomial if roll.free])
            alike[key] = alike.get(key, 0) + x
        return _collected((outer, math.prod(means) * x) for (outer, means), x in alike.items())

    def force(self) -> Value:
        total: Value = 0
        for monomial, x in _parts(self):
            total = add(total, tidy(x * math.prod(roll.source.value(roll, term) for roll, term in monomial)))
        return total

    def listed_out(self) -> Value:
        return self.force()

    def show(self) -> str:
        return "a number that depends on the rolls"


def whole_compared(name: str, scale: Value, target: Value, at_most: Callable[[Value], bool]) -> Value:
    """A multiple of a whole number is compared with a target, by asking only whether that number is `at_most` this or
    that. The result is `NotImplemented` if the quotient of the target cannot be rounded.
    """
    if is_symbolic(scale):
        return NotImplemented
    if is_symbolic(limit := divide(target, scale)) and not is_whole(limit):
        return NotImplemented
    below, within = (limit - 1, limit) if is_symbolic(limit) else (math.ceil(limit) - 1, math.floor(limit))
    under, level, over = (RELATIONS[name](side * scale, 0) for side in (-1, 0, 1))
    if under != level and at_most(below):
        return TRUTHS[under]
    return TRUTHS[level if level == over or at_most(within) else over]
