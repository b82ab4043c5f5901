"""An endless number is a polynomial in lazy rolls of endless counts, such as `3 + 6 * explosions`."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import reduce, singledispatch
from typing import NoReturn

from oddly.base import TRY_DIGITS, NotExact, OddlyError
from oddly.maths.endless.counts import Count, Short, is_far
from oddly.maths.endless.races import race
from oddly.maths.endless.shares import Share, Shares
from oddly.maths.law import LazyRoll, Lost, Table
from oddly.maths.splits import Changes, FamilySplit, NeedsDistribution, RollHolder, Split, needs_both_totals, transform
from oddly.values.arithmetic import add, divide, floor, multiply, subtract
from oddly.values.bounds import Enclosure, ends, no_bounds_on_formulas, precision
from oddly.values.comparisons import RELATIONS, beside_infinity, compare, less
from oddly.values.irrationals import roughly
from oddly.values.value import TRUTHS, AbstractValue, Value, common_step, is_symbolic, kind, tidy

# A product of lazy rolls has them in order of `id`. The empty product holds the constant term.
Product = tuple[LazyRoll, ...]
LARGEST_POWER = 16
LARGEST_MODULUS = 200
MOST_PEELINGS = 300
FARTHEST_TARGET = 60


def endless(count: Count, factor: Value = 1, shift: Value = 0, family: object = None) -> Value:
    """The result is `shift + factor * count`, for a new roll of the count."""
    return endless_number([((LazyRoll(count, family),), factor), ((), shift)])


def shared_out(shares: Shares, faces: int) -> tuple[Value, ...]:
    """The result has the count of each face, for a new roll of the shares."""
    if len(shares.chances) == 1:
        counts = {face: endless(shares.weighted({face: 1})) for face in shares.chances}
    else:
        family = object()
        counts = {face: endless(Share(shares, face), family=family) for face in shares.chances}
    return tuple(counts.get(face, 0) for face in range(faces))


def endless_number(terms: Iterable[tuple[Product, Value]]) -> Value:
    collected: dict[Product, Value] = {}
    for product, factor in terms:
        collected[product] = add(collected[product], factor) if product in collected else factor
    shift = collected.pop((), 0)
    collected = {product: factor for product, factor in collected.items() if factor != 0}
    return EndlessNumber(collected, shift) if collected else shift


def _terms(x: Value) -> list[tuple[Product, Value]]:
    return [*x.factors.items(), ((), x.shift)] if isinstance(x, EndlessNumber) else [((), x)]


class EndlessNumber(RollHolder):
    __slots__ = ("factors", "shift")
    rank = 5
    adds_up = True

    def __init__(self, factors: dict[Product, Value], shift: Value) -> None:
        self.factors, self.shift = factors, shift

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EndlessNumber) and self.shift == other.shift and self.factors == other.factors

    def __hash__(self) -> int:
        return hash((frozenset(self.factors), self.shift))

    def inner(self) -> list[LazyRoll]:
        return [lazy_roll for product in self.factors for lazy_roll in product]

    def show(self) -> str:
        return "an endless number"

    def changed(self, changes: Changes) -> Value:
        total = self.shift
        for product, factor in self.factors.items():
            for lazy_roll in product:
                new = changes.get(lazy_roll, lazy_roll)
                factor = multiply(factor, EndlessNumber({(new,): 1}, 0) if isinstance(new, LazyRoll) else new)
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
            return difference.related(name) if isinstance(difference, EndlessNumber) else compare(name, difference, 0)
        if name in ("+", "-"):
            return endless_number(
                _terms(a) + [(product, f if name == "+" else multiply(-1, f)) for product, f in _terms(b)]
            )
        if name == "*":
            return endless_number(
                (tuple(sorted(p + q, key=id)), multiply(f, g)) for p, f in _terms(a) for q, g in _terms(b)
            )
        if isinstance(b, EndlessNumber):
            return raised(b, a) if name == "^" else NotImplemented
        if name == "^":
            return reduce(multiply, [a] * b, 1) if type(b) is int and 0 <= b <= LARGEST_POWER else NotImplemented
        quotient = multiply(a, divide(1, b))
        if name == "/":
            return quotient
        return floor(quotient) if name == "//" else subtract(a, multiply(b, floor(quotient)))

    def direction(self) -> int:
        """The result is 1 if this number can only grow as its counts do, -1 if it can only shrink, and otherwise 0."""
        if any(lazy_roll.source.signed for lazy_roll in self.inner()) or isinstance(self.shift, Enclosure):
            return 0
        if not all(isinstance(factor, int | Fraction) for factor in self.factors.values()):
            return 0
        signs = {1 if factor > 0 else -1 for factor in self.factors.values()}
        return signs.pop() if len(signs) == 1 else 0

    def related(self, name: str) -> Value:
        """The number is compared with 0. Far enough out the answer no longer changes, so the values before that are
        split off. The `near` ones among them all give the opposite answer, so if they are many they stay together.
        """
        sign, is_alone = self.direction(), len(self.inner()) == 1
        if not (sign and is_alone):
            self.listed_out()
        if not sign:
            split = race(self.factors, endless, lambda lazy_roll: cut_short(lazy_roll.source))
            raise split or self.listing()
        relation, distance = RELATIONS[name], multiply(-sign, self.shift)
        zero_is_far = relation(0, 0) == relation(sign, 0)
        if isinstance(distance, AbstractValue):
            if len(lazy_rolls := self.inner()) == 1:
                steps = divide(distance, abs(self.factors[lazy_rolls[0],]))
                if stays_below(add(steps, int(relation(0, 0) == relation(-sign, 0))), lazy_rolls[0].source):
                    return TRUTHS[relation(-sign, 0)]
                if cases := split_at(add(steps, int(not zero_is_far)), lazy_rolls[0].source):
                    raise Split(lazy_rolls[0], cases)
            distance, zero_is_far = _case_by_case(distance), False
        if distance < 0 or (distance == 0 and zero_is_far):
            return TRUTHS[relation(sign, 0)]
        product, factor = max(self.factors.items(), key=lambda term: abs(term[1]))
        steps = Fraction(distance) / abs(factor)
        near = math.floor(steps) + 1 if relation(0, 0) == relation(-sign, 0) else math.ceil(steps)
        if isinstance(source := product[0].source, Short) and source.stop <= near:
            return TRUTHS[relation(-sign, 0)]
        if is_alone and near and is_far(near) and not isinstance(source, Share):
            raise halved(product[0], near)
        count = math.ceil(steps) if zero_is_far else math.floor(steps) + 1
        raise peeled(product[0], count if len(product) == 1 else min(count, 16))

    def rounded(self, rule: Callable[[Fraction], int]) -> Value:
        if not self.direction() or isinstance(self.shift, AbstractValue):
            self.force()
        for product, factor in self.factors.items():
            if type(factor) is not int:
                self.listed_out()
                if factor.denominator > LARGEST_MODULUS or isinstance(product[0].source, Share):
                    self.force()
                try:
                    cases = sections(product[0].source, factor.denominator)
                except NotExact:
                    self.force()
                raise Split(product[0], cases)
        less(self, 0)  # once its sign is known, adding whole numbers commutes with rounding
        return EndlessNumber(self.factors, rule(Fraction(self.shift)))

    def listed_out(self) -> Value:
        """Any count that has a largest value is listed, so that the number is truly endless or else plain."""
        for lazy_roll in self.inner():
            if isinstance(lazy_roll.source, Short):
                raise one_by_one(lazy_roll)
        return self

    def force(self) -> NoReturn:
        self.listed_out()
        raise self.listing()

    def listing(self) -> Split:
        """A count that can rise and fall is split first, since what is left of it may not need listing."""
        return one_by_one(max(self.inner(), key=lambda lazy_roll: lazy_roll.source.signed))

    def ask_for_law(self) -> NoReturn:
        """The caller needs only this number's law, and asks its owner for that."""
        self.listed_out()
        raise NeedsDistribution(self.inner()[0], one_by_one)

    def fused(self) -> Value:
        counts = self.independent_counts() if all(lazy_roll.free for lazy_roll in self.inner()) else None
        fewer = counts and len(counts) < len(self.factors)
        return reduce(add, itertools.starmap(endless, counts or ()), self.shift) if fewer else self

    def independent_counts(self) -> list[tuple[Count, Value]] | None:
        """If this number is its shift plus multiples of independent counts, the result has each with its factor. A
        family becomes one count, so the roll must not be read again.
        """
        families: dict[object, list[tuple[Count, Value]]] = {}
        for (lazy_roll, *others), factor in self.factors.items():
            if others:
                return None
            families.setdefault(lazy_roll.family or lazy_roll, []).append((lazy_roll.source, factor))
        counts = [_as_one(members) for members in families.values()]
        return None if None in counts else list(filter(None, counts))


def _case_by_case(distance: Value) -> int:
    """The result is the least whole number that a formula does not pass, or -1 if it is negative. Each comparison may
    make a case.
    """
    if less(FARTHEST_TARGET, distance):
        hint = (
            "A whole symbol works with waits such as `geometric(p)`, and near the ends of a sum of dice. Otherwise "
            "give it a short range, or sweep it: `{b: P(x >= b) for b in 1..30}`."
        )
        raise OddlyError("Comparing these endless outcomes with a symbol would take endlessly many cases.", hint)
    return -1 if less(distance, 0) else next(k for k in itertools.count() if not less(k, distance))


def _as_one(family: list[tuple[Count, Value]]) -> tuple[Count, Value] | None:
    factors = {count.face: factor for count, factor in family if isinstance(count, Share)}
    if not isinstance(first := family[0][0], Share):
        return family[0] if len(family) == 1 else None
    if (
        any(isinstance(factor, AbstractValue) for factor in factors.values())
        or len({f > 0 for f in factors.values()}) > 1
    ):
        return None
    step = common_step(factors.values()) * (1 if factors[first.face] > 0 else -1)
    return first.shares.weighted({face: int(factor / step) for face, factor in factors.items()}), tidy(step)


def _mean(product: Product) -> Value:
    families: dict[object, Counter[LazyRoll]] = {}
    for lazy_roll in product:
        families.setdefault(lazy_roll.family or lazy_roll, Counter())[lazy_roll] += 1
    moments = [tidy(_moment(powers)) for powers in families.values()]
    if math.inf in moments and any(lazy_roll.source.signed for lazy_roll in product) and len(moments) > 1:
        raise no_mean()
    return reduce(multiply, moments)


def no_mean() -> OddlyError:
    return OddlyError("This mean cannot be found: it has terms of both signs, and their sizes add up to `inf`.")


def _moment(powers: Counter[LazyRoll]) -> Value:
    """The result is the mean of a product of powers of lazy rolls that are all of one family."""
    (first, power), *others = powers.items()
    if not others:
        return first.source.moment(power)
    if not isinstance(first.source, Share):
        raise needs_both_totals()
    return first.source.shares.moment({lazy_roll.source.face: power for lazy_roll, power in powers.items()})


def peeled(lazy_roll: LazyRoll, first: int) -> Split:
    """The result splits a count into each of its `first` values, and one case for all the rest."""
    count = lazy_roll.source
    if count.signed or count.peelings > MOST_PEELINGS:  # a loop is counting it down
        return one_by_one(lazy_roll)
    if isinstance(count, Short) and count.stop <= first:
        return one_by_one(lazy_roll)
    if isinstance(count, Share):
        return FamilySplit(lazy_roll, Table.of(_family_cases(count, first)))
    head = list(enumerate(count.terms(first)))
    chance, rest = count.beyond(first)
    rest.peelings = count.peelings + 1
    return Split(lazy_roll, Table.of([*head, (endless(rest, 1, first), chance)]))


def halved(lazy_roll: LazyRoll, middle: int) -> Split:
    """The result splits a count into two cases, which are both lazy: it falls short of `middle`, or it gets there."""
    count = lazy_roll.source
    if count.peelings > MOST_PEELINGS:
        return one_by_one(lazy_roll)
    chance, rest = count.beyond(middle)
    short = Short(count, middle, chance)
    short.peelings = rest.peelings = count.peelings + 1
    return Split(lazy_roll, Table.of([(endless(short), 1 - chance), (endless(rest, 1, middle), chance)]))


def has_short_counts(table: Table) -> bool:
    return any(isinstance(lazy_roll.source, Short) and lazy_roll.free for lazy_roll in table.lazy_rolls)


def without_short_counts(table: Table) -> Table:
    """The result is the same law, in which only counts that have no largest value are still lazy."""
    if not has_short_counts(table):
        return table
    return transform(table, lambda x: x.listed_out() if isinstance(x, EndlessNumber) else x)


def _family_cases(count: Share, first: int) -> Iterator[tuple[Value, Value]]:
    faces = max(count.shares.chances) + 1
    for chance, known, rests in count.cases(first):
        parts = [[known * (face == count.face) for face in range(faces)], *(shared_out(rest, faces) for rest in rests)]
        yield tuple(reduce(add, column) for column in zip(*parts)), chance


def one_by_one(lazy_roll: LazyRoll) -> Split:
    count = lazy_roll.source
    values = (count.signed and count.by_sign()) or cut_short(count)
    if not isinstance(count, Share):
        return Split(lazy_roll, values)
    first, unexplored = len(values.weights) - 1, dict(values.chances())[Lost.UNEXPLORED]
    return FamilySplit(
        lazy_roll, Table.of([*itertools.islice(_family_cases(count, first), first), (Lost.UNEXPLORED, unexplored)])
    )


@singledispatch
def raised(exponent: EndlessNumber, base: Value) -> Value:
    """The result is a power with an endless exponent, or `NotImplemented`. `powers` has the rule."""
    return NotImplemented


@singledispatch
def stays_below(target: Value, count: Count) -> bool:
    """The result says whether the count is proved to be less than the formula `target`."""
    return False


@singledispatch
def split_at(target: Value, count: Count) -> Table | None:
    """The result writes the count as `target` plus or minus another count, so that it is plain which side it lies on.
    It is `None` if there is no way to.
    """
    return None


def sections(count: Count, modulus: int) -> Table:
    parts = [count.section(modulus, residue) for residue in range(modulus)]
    return Table.of((endless(rest, modulus, residue), chance) for residue, (chance, rest) in enumerate(parts))


def cut_short(count: Count) -> Table:
    """The result lists the count's values one by one, until so little weight is left that it can stand as the width of
    the bounds.
    """
    if isinstance(count, Short):
        return count.listed
    bits = precision()
    if bits is None:
        raise NotExact("This needs infinitely many outcomes one by one, so it has no exact answer here.", TRY_DIGITS)
    if count.signed:
        return count.signed_values(bits)
    first = 8
    while not is_symbolic(rest := 1 - sum(count.terms(first))):
        if ends(rest)[0] * 2**bits <= 1:
            return Table.of([*enumerate(map(roughly, count.terms(first))), (Lost.UNEXPLORED, roughly(rest))])
        first += first // 2
    raise no_bounds_on_formulas()
