"""Numbers that hang on endless counts: polynomials in leaves, such as `3 + 6 * explosions`."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import NoReturn

from oddly.base import TRY_DIGITS, NotExact, OddlyError
from oddly.exact.endless.counts import Count
from oddly.exact.endless.races import race
from oddly.exact.law import Leaf, Lost, Table
from oddly.exact.splits import Changes, Holder, Split, entangled
from oddly.values.arithmetic import add, divide, floor, multiply, subtract
from oddly.values.bounds import Bounds, ends, no_bounds_on_formulas, precision
from oddly.values.comparisons import RELATIONS, beside_infinity, compare, less
from oddly.values.value import TRUTHS, Special, Value, is_symbolic, kind, tidy

# Leaves that are multiplied together, in order of `id`. The empty product holds the constant term.
Product = tuple[Leaf, ...]
LARGEST_POWER = 16
LARGEST_MODULUS = 200
MOST_PEELINGS = 300
FARTHEST_TARGET = 60


def endless(count: Count, factor: Value = 1, shift: Value = 0, family: object = None) -> Value:
    """`shift + factor * count`, for a new roll of the count."""
    return leaf_polynomial([((Leaf(count, family),), factor), ((), shift)])


def leaf_polynomial(terms: Iterable[tuple[Product, Value]]) -> Value:
    collected: dict[Product, Value] = {}
    for product, factor in terms:
        collected[product] = add(collected[product], factor) if product in collected else factor
    shift = collected.pop((), 0)
    collected = {product: factor for product, factor in collected.items() if factor != 0}
    return LeafPolynomial(collected, shift) if collected else shift


def _terms(x: Value) -> list[tuple[Product, Value]]:
    return [*x.factors.items(), ((), x.shift)] if isinstance(x, LeafPolynomial) else [((), x)]


class LeafPolynomial(Holder):
    __slots__ = ("factors", "shift")
    rank = 5
    adds_up = True

    def __init__(self, factors: dict[Product, Value], shift: Value) -> None:
        self.factors, self.shift = factors, shift

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LeafPolynomial) and self.shift == other.shift and self.factors == other.factors

    def __hash__(self) -> int:
        return hash((frozenset(self.factors), self.shift))

    def inner(self) -> list[Leaf]:
        return [leaf for product in self.factors for leaf in product]

    def show(self) -> str:
        return "an endless number"

    def changed(self, changes: Changes) -> Value:
        total = self.shift
        for product, factor in self.factors.items():
            for leaf in product:
                new = changes.get(leaf, leaf)
                factor = multiply(factor, LeafPolynomial({(new,): 1}, 0) if isinstance(new, Leaf) else new)
            total = add(total, factor)
        return total

    @property
    def is_whole(self) -> bool:
        return all(type(factor) is int for _, factor in _terms(self))

    def mean(self) -> Value:
        return reduce(add, (multiply(factor, _mean(product)) for product, factor in self.factors.items()), self.shift)

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if kind(a) != "number" or kind(b) != "number":
            return NotImplemented
        if float in (type(a), type(b)):
            return beside_infinity(name, a, b)
        if name in RELATIONS:
            difference = subtract(a, b)
            return difference.related(name) if isinstance(difference, LeafPolynomial) else compare(name, difference, 0)
        if name in ("+", "-"):
            return leaf_polynomial(
                _terms(a) + [(product, f if name == "+" else multiply(-1, f)) for product, f in _terms(b)]
            )
        if name == "*":
            return leaf_polynomial(
                (tuple(sorted(p + q, key=id)), multiply(f, g)) for p, f in _terms(a) for q, g in _terms(b)
            )
        if isinstance(b, LeafPolynomial):
            return NotImplemented
        if name == "^":
            return reduce(multiply, [a] * b, 1) if type(b) is int and 0 <= b <= LARGEST_POWER else NotImplemented
        quotient = multiply(a, divide(1, b))
        if name == "/":
            return quotient
        return floor(quotient) if name == "//" else subtract(a, multiply(b, floor(quotient)))

    def direction(self) -> int:
        """1 if this can only grow as its counts do, -1 if only shrink, and otherwise 0."""
        if any(leaf.source.signed for leaf in self.inner()) or isinstance(self.shift, Bounds):
            return 0
        if not all(isinstance(factor, int | Fraction) for factor in self.factors.values()):
            return 0
        signs = {1 if factor > 0 else -1 for factor in self.factors.values()}
        return signs.pop() if len(signs) == 1 else 0

    def related(self, name: str) -> Value:
        """Compare with 0. Far enough out the answer no longer changes, so split off the values before that."""
        sign = self.direction()
        if not sign:
            split = race(self.factors, endless, lambda leaf: cut_short(leaf.source))
            raise split or Split(leaf := self.inner()[0], cut_short(leaf.source))
        relation, distance = RELATIONS[name], multiply(-sign, self.shift)
        if isinstance(distance, Special):  # a formula: take its values case by case
            if less(FARTHEST_TARGET, distance):
                hint = "Give the symbol a short range, or sweep it: `{b: P(x >= b) for b in 1..30}`."
                raise OddlyError("Comparing endless outcomes with a symbol would take endlessly many cases.", hint)
            distance = -1 if less(distance, 0) else next(k for k in itertools.count() if not less(k, distance))
            zero_is_far = False
        else:
            zero_is_far = relation(0, 0) == relation(sign, 0)
        if distance < 0 or (distance == 0 and zero_is_far):
            return TRUTHS[relation(sign, 0)]
        product, factor = max(self.factors.items(), key=lambda term: abs(term[1]))
        steps = Fraction(distance) / abs(factor)
        count = math.ceil(steps) if zero_is_far else math.floor(steps) + 1
        raise Split(product[0], peeled(product[0].source, count if len(product) == 1 else min(count, 16)))

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        if not self.direction() or isinstance(self.shift, Special):
            self.settle()
        for product, factor in self.factors.items():
            if type(factor) is not int:
                if factor.denominator > LARGEST_MODULUS:
                    self.settle()
                raise Split(product[0], sections(product[0].source, factor.denominator))
        less(self, 0)  # once its sign is settled, adding whole numbers commutes with rounding
        return LeafPolynomial(self.factors, rule(Fraction(self.shift)))

    def settle(self) -> NoReturn:
        leaf = self.inner()[0]
        raise Split(leaf, cut_short(leaf.source))


def _mean(product: Product) -> Value:
    powers = Counter(product)
    families = [leaf.family for leaf in powers if leaf.family]
    if len(set(families)) < len(families):
        raise entangled()
    return reduce(multiply, (tidy(leaf.source.moment(power)) for leaf, power in powers.items()))


def peeled(count: Count, first: int) -> Table:
    """The first values one by one, and the rest as one."""
    if count.peelings > MOST_PEELINGS:  # a loop is counting it down
        return cut_short(count)
    head = list(enumerate(count.terms(first)))
    chance, rest = count.beyond(first)
    rest.peelings = count.peelings + 1
    return Table.of([*head, (endless(rest, 1, first), chance)])


def sections(count: Count, modulus: int) -> Table:
    parts = [count.section(modulus, residue) for residue in range(modulus)]
    return Table.of((endless(rest, modulus, residue), chance) for residue, (chance, rest) in enumerate(parts))


def cut_short(count: Count) -> Table:
    """Values one by one, until so little weight is left that it can stand as the width of the bounds."""
    bits = precision()
    if bits is None:
        raise NotExact("This needs infinitely many outcomes one by one, so it has no exact answer here.", TRY_DIGITS)
    if count.signed:
        return count.signed_values(bits)
    first = 8
    while not is_symbolic(rest := 1 - sum(count.terms(first))):
        if ends(rest)[0] * 2**bits <= 1:
            return Table.of([*enumerate(count.terms(first)), (Lost.UNEXPLORED, rest)])
        first += first // 2
    raise no_bounds_on_formulas()
