"""A number with an endless exponent, such as `1.1^geometric(p)`, is held here as a sum of products of powers.

The mean of a power is its count's generating function at the base, which may diverge. That is settled first with the
sign of every base dropped. A sum that diverges is then `inf` if it has no negative term, and otherwise has no mean.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from functools import cache, reduce
from typing import NoReturn

from oddly.base import NotExact, Unmet
from oddly.maths.endless.polynomials import EndlessNumber, endless_number, no_mean, one_by_one, peeled, raised
from oddly.maths.law import LazyRoll, mean_of
from oddly.maths.splits import Changes, RollHolder, lazy_rolls_in, substitute
from oddly.values.arithmetic import add, divide, multiply, power, subtract
from oddly.values.comparisons import RELATIONS, beside_infinity, compare, equal, less
from oddly.values.irrationals import Irrational
from oddly.values.lists import absolute
from oddly.values.value import TRUTHS, AbstractValue, Value, is_symbolic, is_whole, kind

Powers = frozenset[tuple[LazyRoll, Value]]  # a product of bases, each to the power of its own lazy roll
LARGEST_POWER = 16
MOST_STEPS = 2000


@raised.register
def _raised(exponent: EndlessNumber, base: Value) -> Value:
    is_line = is_whole(exponent.shift) and all(len(x) == 1 and type(f) is int for x, f in exponent.factors.items())
    if not is_line or isinstance(base, RollHolder | float):
        return NotImplemented
    if base == 0:
        return power(0, -1) if less(exponent, 0) else int(equal(exponent, 0))
    bases = ((lazy_roll, power(base, factor)) for (lazy_roll,), factor in exponent.factors.items())
    return _collected([(_product(bases), power(base, exponent.shift))])


def _product(pairs: Iterable[tuple[LazyRoll, Value]]) -> Powers:
    bases: dict[LazyRoll, Value] = {}
    for lazy_roll, base in pairs:
        bases[lazy_roll] = multiply(bases.get(lazy_roll, 1), base)
    return frozenset(pair for pair in bases.items() if pair[1] != 1)


def _collected(terms: Iterable[tuple[Powers, Value]]) -> Value:
    factors: dict[Powers, Value] = {}
    for powers, factor in terms:
        factors[powers] = add(factors.get(powers, 0), factor)
    factors = {powers: factor for powers, factor in factors.items() if factor != 0}
    return EndlessPower(factors) if any(factors) else factors.get(frozenset(), 0)


def _terms(x: Value) -> Iterable[tuple[Powers, Value]]:
    return x.terms.items() if isinstance(x, EndlessPower) else [(frozenset(), x)]


class EndlessPower(RollHolder):
    """Each product of powers in the `terms` has a factor, which may be an endless number."""

    rank = 6
    adds_up = True

    def __init__(self, terms: dict[Powers, Value]) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EndlessPower) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def inner(self) -> list[Value]:
        return [*(lazy_roll for powers in self.terms for lazy_roll, _ in powers), *self.terms.values()]

    def show(self) -> str:
        return "an endless number"

    def changed(self, changes: Changes) -> Value:
        def exponent(lazy_roll: LazyRoll) -> Value:
            new = changes.get(lazy_roll, lazy_roll)
            return endless_number([((new,), 1)]) if isinstance(new, LazyRoll) else new

        terms = (
            reduce(multiply, (power(base, exponent(x)) for x, base in powers), substitute(factor, changes))
            for powers, factor in self.terms.items()
        )
        return reduce(add, terms)

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if kind(a) != "number" or kind(b) != "number":
            return NotImplemented
        if float in (type(a), type(b)):
            return beside_infinity(name, a, b)
        if name in RELATIONS:
            difference = subtract(a, b)
            return difference.related(name) if isinstance(difference, EndlessPower) else compare(name, difference, 0)
        if name in ("+", "-"):
            return _collected([*_terms(a), *((p, f if name == "+" else multiply(-1, f)) for p, f in _terms(b))])
        if name == "*":
            return _collected((_product([*p, *q]), multiply(f, g)) for p, f in _terms(a) for q, g in _terms(b))
        if name == "^" and type(b) is int and abs(b) <= LARGEST_POWER:
            return reduce(multiply, [a if b >= 0 else divide(1, a)] * abs(b), 1)
        if name == "/" and len(list(_terms(b))) == 1:
            [(powers, factor)] = _terms(b)
            return multiply(a, _collected([(_product((x, divide(1, base)) for x, base in powers), divide(1, factor))]))
        return NotImplemented

    def mean(self) -> Value:
        return reduce(add, (self.mean_of_term(*term) for term in self.terms.items()))

    def mean_of_term(self, powers: Powers, factor: Value) -> Value:
        families: dict[object, dict[Value, Value]] = {}
        for lazy_roll, base in powers:
            families.setdefault(lazy_roll.family or lazy_roll, {})[lazy_roll.source] = base
        if any((x.family or x) in families for x in lazy_rolls_in([factor])):
            raise NotExact("There is no method for the mean of a power times its own endless exponent.")
        means = [_power_mean(bases) for bases in families.values()]
        if math.inf in means:
            sign = factor.direction() if isinstance(factor, EndlessNumber) else None
            has_one_sign = sign is None or (sign and not less(multiply(sign, factor.shift), 0))
            if any(less(base, 0) for _, base in powers) or not has_one_sign:
                raise no_mean()
            return multiply(math.inf, mean_of(factor))
        return reduce(multiply, means, mean_of(factor))

    @property
    def shift(self) -> Value:
        """The shift is what this number is where all its counts are 0."""
        return substitute(self, dict.fromkeys(lazy_rolls_in([self]), 0))

    def direction(self) -> int:
        """The result is 1 if this number can only grow as its counts do, -1 if it can only shrink, and otherwise 0."""
        numbers = [*self.terms.values(), *(base for powers in self.terms for _, base in powers)]
        if any(isinstance(x, AbstractValue) and not isinstance(x, Irrational) for x in numbers):
            return 0
        moves = {
            0 if base < 0 or lazy_roll.source.signed else 1 if (base > 1) == (factor > 0) else -1
            for powers, factor in self.terms.items()
            for lazy_roll, base in powers
        }
        return moves.pop() if len(moves) == 1 else 0

    def related(self, name: str) -> Value:
        """The number is compared with 0. If it moves one way, the values of a count are split off until it has passed
        0, unless it never will.
        """
        if not (sign := self.direction()):
            self.force()
        rising = [x for powers in self.terms for x, base in powers if base > 1]
        if less(0, multiply(sign, self.shift)):
            return TRUTHS[RELATIONS[name](sign, 0)]
        if not rising and not less(0, multiply(sign, self.terms.get(frozenset(), 0))):
            return TRUTHS[RELATIONS[name](-sign, 0)]
        lazy_roll, zeros = next(iter(rising or lazy_rolls_in([self]))), dict.fromkeys(lazy_rolls_in([self]), 0)
        steps = 1
        while steps < MOST_STEPS and not less(0, multiply(sign, substitute(self, zeros | {lazy_roll: steps}))):
            steps *= 2
        raise peeled(lazy_roll, steps) if steps < MOST_STEPS else one_by_one(lazy_roll)

    def force(self) -> NoReturn:
        raise one_by_one(max(lazy_rolls_in([self]), key=lambda lazy_roll: lazy_roll.source.signed))


def _power_mean(bases: dict[Value, Value]) -> Value:
    """The counts are of one family. A formula in a base is tried with both signs, and is assumed to converge."""
    first = next(iter(bases))

    @cache
    def mean(*taken: Value) -> Value:
        return first.joint_power_mean(dict(zip(bases, taken))) if taken[1:] else first.power_mean(*taken)

    sizes = [[base, -base] if is_symbolic(base) else [absolute(base)] for base in bases.values()]
    if any(mean(*trial) == math.inf for trial in itertools.product(*sizes)):
        if any(map(is_symbolic, bases.values())):
            raise Unmet("This mean does not converge.")
        return math.inf
    return mean(*bases.values())
