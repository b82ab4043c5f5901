"""A count is a law on 0, 1, 2, ... with no largest outcome. Counts are the sources of the lazy rolls in endless
numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from oddly.base import THRESHOLDS, TRY_DIGITS, NotExact, budget, cached, ticking
from oddly.maths.law import Table
from oddly.maths.splits import needs_both_totals
from oddly.values.arithmetic import add, divide, multiply, polynomial_at, power, subtract
from oddly.values.assumptions import has_symbols
from oddly.values.bounds import precision
from oddly.values.comparisons import less
from oddly.values.value import Value, added_up, ratio

if TYPE_CHECKING:
    from oddly.maths.endless.series import GeneratingFunction

MOST_UNFOLDED = 200
# While this is set, a far tail is only bounded, to so many bits, even where exact answers are wanted.
ROUGH_TAILS: ContextVar[int | None] = ContextVar("rough tails", default=None)


def all_fractions(chances: Sequence[Value]) -> bool:
    return all(isinstance(chance, int | Fraction) for chance in chances)


def is_far(start: int) -> bool:
    """A value is far if those before it are too many to list. With symbols they are listed all the same."""
    return start >= THRESHOLDS.far_values and not has_symbols()


class Unfolding(NamedTuple):
    """With this `chance`, a count is `gain` plus the `rest`, which are fresh counts that each have a whole factor."""

    chance: Value
    gain: int
    rest: Sequence[tuple[Count, int]] = ()


class Top(NamedTuple):
    """A count never passes `value`, and `terms` gives its chances of being 0, 1, 2, ... below that."""

    value: Value
    terms: Callable[[int], Sequence[Value]]


class Count:
    """The chances and moments of a count are fractions, bounds or formulas. A `signed` count also takes negative
    values.
    """

    signed = False
    peelings = 0  # how many times its first values have been split off already
    _known: Sequence[Value] = ()

    def terms(self, count: int) -> Sequence[Value]:
        """The result has the chances of the values from 0 to `count - 1`."""
        if count > len(self._known):
            if count > 1000:  # the k-th chance has about k bits, or more
                budget().need_memory(count * (count if precision() is None else 400), "This tail", TRY_DIGITS)
            self._known = self.first_terms(max(count, len(self._known) * 3 // 2))
        return self._known[:count]

    def first_terms(self, count: int) -> Sequence[Value]:
        raise NotImplementedError

    def moment(self, order: int) -> Value:
        return self.generating.moment(order)

    @property
    def unfolds(self) -> bool:
        """A count unfolds if `unfolded`, applied again and again, meets only finitely many counts. It is then a small
        chain.
        """
        return False

    def unfolded(self) -> list[Unfolding]:
        raise NotImplementedError

    def from_top(self) -> Top | None:
        """If the count has a largest value that is a formula, the result describes it from there downwards."""
        return None

    def power_mean(self, base: Value) -> Value:
        """The result is the mean of `base` to the power of the count. It may be `inf` if the base is above 0, and must
        be known to converge if that is below.
        """
        return self.generating.at(base)

    def joint_power_mean(self, bases: Mapping[Count, Value]) -> Value:
        """This is `power_mean` for a product of powers of several counts of this one's family."""
        raise needs_both_totals()

    def by_sign(self) -> Table | None:
        """The result is the law of a signed count in terms of counts that go one way, if there is a method for it."""
        return None

    def signed_values(self, bits: int) -> Table:
        """The result is a table of the values of a signed count, which leaves out a weight below 2^-bits."""
        raise NotExact("This total can both rise and fall, or shrink, so it has only a mean and a variance here.")

    def order(self) -> int:
        """The result is a bound on the length of a linear recurrence for the terms."""
        raise NotImplementedError

    @cached
    def generating(self) -> GeneratingFunction:
        from oddly.maths.endless.series import GeneratingFunction, need_order

        need_order(order := self.order())
        terms = self.terms(2 * order)
        if not all_fractions(terms):
            raise NotExact("These endless outcomes can only be combined where their chances are fractions.")
        return GeneratingFunction.through(terms)

    def least_order(self) -> int:
        """The result is a bound like that of `order`. Where the chances are fractions, it is the least one."""
        try:
            return self.generating.order
        except NotExact:
            if not has_symbols():
                raise
        return self.order()

    def jumps_to(self, start: int) -> bool:
        """A count jumps to a far term if it has a generating function, which costs less than the terms before that."""
        try:
            return is_far(start) and self.is_soon_fitted(start) and self.generating.order <= start
        except NotExact:
            return False

    def is_soon_fitted(self, terms: int) -> bool:
        """The result says whether the generating function is found sooner than so many terms are. Fitting one takes
        about as long as listing terms up to the square of its order.
        """
        return self.order() ** 2 <= 4 * terms

    def tail(self, start: int) -> Value:
        """The result is the chance of reaching `start`."""
        if not self.jumps_to(start):
            return 1 - added_up(self.terms(start))
        is_long = self.generating.bits_at(start) > THRESHOLDS.exact_tail_bits
        if bits := ROUGH_TAILS.get() or (is_long and precision()):
            return self.generating.bounded_tail(start, bits + 8)
        return self.generating.onward(start).moment(0)

    def beyond(self, start: int) -> tuple[Value, Count]:
        """The result is the chance of reaching `start`, and the law of the excess when it is reached."""
        chance = self.tail(start)
        return chance, Beyond(self, start, chance)

    def section(self, modulus: int, residue: int) -> tuple[Value, Count]:
        """The result is the chance of leaving this residue, and the law of the quotient when it does."""
        from oddly.maths.endless.series import GeneratingFunction, need_order

        need_order(order := self.generating.order)
        return normalised(GeneratingFunction.through(self.terms(2 * order * modulus)[residue::modulus]))


class Streak(Count):
    """A streak is what is gained before the first failure. `gains` has the chance of each kind of success, under what
    it adds.
    """

    unfolds = True

    def __init__(self, gains: Mapping[int, Value]) -> None:
        self.gains, self.failure = gains, 1 - sum(gains.values())

    def unfolded(self) -> list[Unfolding]:
        return [
            *(Unfolding(chance, gain, [(self, 1)]) for gain, chance in self.gains.items()),
            Unfolding(self.failure, 0),
        ]

    def first_terms(self, count: int) -> Sequence[Value]:
        terms = [self.failure]
        for k in ticking(range(1, count)):
            terms.append(sum(chance * terms[k - gain] for gain, chance in self.gains.items() if gain <= k))
        return terms

    def moment(self, order: int) -> Value:
        lower = [1, *map(self.moment, range(1, order))]
        parts = (
            math.comb(order, k) * lower[k] * p * gain ** (order - k)
            for k in range(order)
            for gain, p in self.gains.items()
        )
        return sum(parts) / self.failure

    def order(self) -> int:
        return max(self.gains)


class Geometric(Streak):
    """This is the number of successes before the first failure."""

    def __init__(self, success: Value) -> None:
        super().__init__({1: success})
        self.success = success

    def first_terms(self, count: int) -> Sequence[Value]:
        return list(accumulate([self.success] * (count - 1), lambda a, b: a * b, initial=self.failure))

    def beyond(self, start: int) -> tuple[Value, Count]:
        return self.tail(start) if self.jumps_to(start) else self.success**start, Geometric(self.success)


class Recurrent(Count):
    """Such a count unfolds if its generating function is `top / (1 - again)` with no negative term. It is then a head
    plus a streak.
    """

    @cached
    def head_and_streak(self) -> list[Unfolding]:
        try:
            top, bottom = self.generating.coefficients()
        except NotExact:
            return []
        gains = {k: -x for k, x in enumerate(bottom) if k and x}
        if min([*top, *gains.values()]) < 0:
            return []
        rest = [(Streak(gains), 1)] if gains else []
        return [Unfolding(x / sum(top), k, rest) for k, x in enumerate(top) if x]

    @property
    def unfolds(self) -> bool:
        return bool(self.head_and_streak)

    def unfolded(self) -> list[Unfolding]:
        return self.head_and_streak


class Rational(Recurrent):
    def __init__(self, generating: GeneratingFunction) -> None:
        self.generating = generating

    def first_terms(self, count: int) -> Sequence[Value]:
        return self.generating.terms(count)

    def is_soon_fitted(self, terms: int) -> bool:
        return True

    def order(self) -> int:
        return self.generating.order


def normalised(generating: GeneratingFunction) -> tuple[Value, Count]:
    """The result is the sum of the function's terms, and the count whose chances are in proportion to them."""
    chance = generating.moment(0)
    return chance, Rational(generating.scaled(1 / chance) if chance else generating)


class Beyond(Recurrent):
    """This is the excess of the count `whole` over `start`, given that it gets that far, which has this `chance`."""

    def __init__(self, whole: Count, start: int, chance: Value) -> None:
        self.whole, self.start, self.chance = whole, start, chance

    @cached
    def generating(self) -> GeneratingFunction:
        if self.whole.jumps_to(self.start):
            return normalised(self.whole.generating.onward(self.start))[1].generating
        return super().generating

    def is_soon_fitted(self, terms: int) -> bool:
        return self.whole.is_soon_fitted(terms)

    def tail(self, start: int) -> Value:
        return self.beyond(start)[0]

    def first_terms(self, count: int) -> Sequence[Value]:
        if self.whole.jumps_to(self.start):
            return self.generating.terms(count)
        return [ratio(term, self.chance) for term in self.whole.terms(self.start + count)[self.start :]]

    def moment(self, order: int) -> Value:
        if self.whole.jumps_to(self.start):
            return self.generating.moment(order)
        head = sum(term * (k - self.start) ** order for k, term in enumerate(self.whole.terms(self.start)))
        return mean_given(subtract(shifted_moment(self.whole, -self.start, order), head), self.chance)

    def power_mean(self, base: Value) -> Value:
        rest = subtract(self.whole.power_mean(base), polynomial_at(self.whole.terms(self.start), base))
        return mean_given(rest, multiply(self.chance, power(base, self.start)))

    def from_top(self) -> Top | None:
        if not (whole := self.whole.from_top()):
            return None
        top = whole.value - self.start
        return Top(top, lambda n: [0 if less(top, k) else ratio(x, self.chance) for k, x in enumerate(whole.terms(n))])

    def order(self) -> int:
        return self.whole.least_order()

    def beyond(self, start: int) -> tuple[Value, Count]:
        chance, rest = self.whole.beyond(self.start + start)
        return ratio(chance, self.chance), rest


class Short(Count):
    """This is the count `whole`, given that it falls short of a far `stop`, which it has the chance `reached` to reach.

    It is the one count with a largest value. It stays lazy for comparisons and means, and is listed for anything else.
    """

    unfolds = True

    def __init__(self, whole: Count, stop: int, reached: Value) -> None:
        if isinstance(whole, Short):
            reached = whole.reached + reached * (1 - whole.reached)
            whole = whole.whole
        self.whole: Count = whole
        self.reached: Value = reached
        self.stop = stop

    def first_terms(self, count: int) -> Sequence[Value]:
        return [ratio(term, 1 - self.reached) for term in self.whole.terms(min(count, self.stop))]

    def power_mean(self, base: Value) -> Value:
        return polynomial_at(self.terms(self.stop), base)

    def moment(self, order: int) -> Value:
        if self.whole.moment(order) == math.inf:
            return sum(term * k**order for k, term in enumerate(self.terms(self.stop)))
        far = self.reached and self.reached * shifted_moment(self.whole.beyond(self.stop)[1], self.stop, order)
        return ratio(self.whole.moment(order) - far, 1 - self.reached)

    def beyond(self, start: int) -> tuple[Value, Count]:
        chance, rest = self.whole.beyond(start)
        rest = Short(rest, self.stop - start, self.reached and ratio(self.reached, chance))
        return ratio(chance - self.reached, 1 - self.reached), rest

    def unfolded(self) -> list[Unfolding]:
        return [Unfolding(chance, value) for value, chance in enumerate(self.terms(self.stop))]

    @cached
    def listed(self) -> Table:
        if not all_fractions(terms := self.whole.terms(self.stop)):
            return Table.of(enumerate(self.terms(self.stop)))
        weights = Table.of(enumerate(terms)).weights  # which are in proportion, with no long division for each
        return Table(weights, sum(weights.values()))


def mean_given(total: Value, chance: Value) -> Value:
    """A mean that counts 0 outside an event becomes the mean given that event, which has this chance."""
    return total if total == math.inf else ratio(total, chance)


def shifted_moment(count: Count, shift: int, order: int) -> Value:
    if order and count.moment(order) == math.inf:
        return math.inf
    return shift**order + sum(math.comb(order, k) * shift ** (order - k) * count.moment(k) for k in range(1, order + 1))


class Added(Count):
    """This is a sum of independent counts, each with its whole factor and the number of times that it is drawn."""

    def __init__(self, parts: Sequence[tuple[Count, int, int]]) -> None:
        self.parts = parts

    @property
    def unfolds(self) -> bool:
        return all(part.unfolds and type(times) is int and times <= MOST_UNFOLDED for part, _, times in self.parts)

    def unfolded(self) -> list[Unfolding]:
        return [Unfolding(1, 0, [(part, factor) for part, factor, times in self.parts for _ in range(times)])]

    def first_terms(self, count: int) -> Sequence[Value]:
        if self.jumps_to(count):
            return self.generating.terms(count)
        total: Sequence[Value] = [1] + [0] * (count - 1)
        for part, factor, times in self.parts:
            spread: list[Value] = [0] * count
            spread[::factor] = part.terms(-(-count // factor))
            while times:
                total = _product(total, spread) if times & 1 else total
                times >>= 1
                spread = _product(spread, spread) if times else spread
        return total

    def moment(self, order: int) -> Value:
        if any(part.moment(order) == math.inf for part, _, _ in self.parts):
            return math.inf
        # Cumulants of independent parts add up.
        cumulants: list[Value] = [0] * (order + 1)
        for part, factor, times in self.parts:
            moments, own = [1] + [factor**k * part.moment(k) for k in range(1, order + 1)], [0]
            for n in range(1, order + 1):
                own.append(moments[n] - sum(math.comb(n - 1, k - 1) * own[k] * moments[n - k] for k in range(1, n)))
                cumulants[n] += times * own[n]
        moments = [1]
        for n in range(1, order + 1):
            moments.append(sum(math.comb(n - 1, k - 1) * cumulants[k] * moments[n - k] for k in range(1, n + 1)))
        return moments[order]

    def power_mean(self, base: Value) -> Value:
        means = [part.power_mean(power(base, factor)) for part, factor, _ in self.parts]
        return math.inf if math.inf in means else reduce(multiply, map(power, means, (n for _, _, n in self.parts)), 1)

    def order(self) -> int:
        return sum(part.order() * factor * times for part, factor, times in self.parts)

    def is_soon_fitted(self, terms: int) -> bool:
        return all(part.is_soon_fitted(terms) for part, _, _ in self.parts)

    @cached
    def generating(self) -> GeneratingFunction:
        from oddly.maths.endless.series import GeneratingFunction, Z, need_order

        need_order(sum(part.generating.order * factor * times for part, factor, times in self.parts))
        return math.prod(
            (part.generating.of(Z**f) ** times for part, f, times in self.parts), start=GeneratingFunction(1)
        )


class Powered(Added):
    """This is the sum of a symbol's number of draws, each of which has these chances of 0, 1, 2, ..."""

    def __init__(self, chances: Sequence[Value], times: Value) -> None:
        super().__init__([(Mixed([(chance, k, None) for k, chance in enumerate(chances)]), 1, times)])
        self.chances, self.times = chances, times

    def first_terms(self, count: int) -> Sequence[Value]:
        # From g = f^n follows f g' = n f' g, which gives each term of g from those before.
        f, terms = self.chances, [power(self.chances[0], self.times)]
        for k in range(1, count):
            parts = (((self.times + 1) * j - k) * f[j] * terms[k - j] for j in range(1, min(k, len(f) - 1) + 1))
            terms.append(divide(sum(parts), k * f[0]))
        return terms

    def from_top(self) -> Top:
        return Top((len(self.chances) - 1) * self.times, Powered(self.chances[::-1], self.times).terms)

    def order(self) -> NoReturn:
        raise NotExact("With a symbol for the number of dice, a sum can be averaged, or compared near one of its ends.")

    @property
    def generating(self) -> GeneratingFunction:
        self.order()


def _product(a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
    """The result has as many terms of the product of two series as each of them has."""
    budget().tick()
    if len(a) > 24 and all_fractions(a) and all_fractions(b):
        from oddly.maths.endless.series import series_product

        return series_product(a, b)
    terms: list[Value] = [0] * len(a)
    for i, x in enumerate(a):
        if x != 0:
            budget().tick()
            for k, y in enumerate(b[: len(a) - i], i):
                terms[k] += x * y
    return terms


class Mixed(Count):
    """With each of its chances, this count is a shift plus another count, or the shift alone."""

    def __init__(self, parts: Sequence[tuple[Value, int, Count | None]]) -> None:
        self.parts = parts

    @property
    def unfolds(self) -> bool:
        return all(part.unfolds for _, _, part in self.parts if part)

    def unfolded(self) -> list[Unfolding]:
        return [Unfolding(chance, shift, [(part, 1)] if part else ()) for chance, shift, part in self.parts]

    def first_terms(self, count: int) -> Sequence[Value]:
        terms: list[Value] = [0] * count
        for chance, shift, part in self.parts:
            budget().tick()
            if shift < count:
                for k, term in enumerate(part.terms(count)[: count - shift] if part else [1], shift):
                    if term != 0:
                        terms[k] += chance * term
        return terms

    def moment(self, order: int) -> Value:
        moments = [shifted_moment(part, shift, order) if part else shift**order for _, shift, part in self.parts]
        return math.inf if math.inf in moments else sum(p * x for (p, _, _), x in zip(self.parts, moments))

    def power_mean(self, base: Value) -> Value:
        means = [part.power_mean(base) if part else 1 for _, _, part in self.parts]
        weights = (multiply(chance, power(base, shift)) for chance, shift, _ in self.parts)
        return math.inf if math.inf in means else reduce(add, map(multiply, weights, means))

    def tail(self, start: int) -> Value:
        if not is_far(start):
            return super().tail(start)
        tails = (1 if shift >= start else part.tail(start - shift) if part else 0 for _, shift, part in self.parts)
        return sum(chance * tail for (chance, _, _), tail in zip(self.parts, tails))

    def is_soon_fitted(self, terms: int) -> bool:
        return all(part.is_soon_fitted(terms) for _, _, part in self.parts if part)

    def order(self) -> int:
        parts = {part for _, _, part in self.parts if part}
        return 1 + max(shift for _, shift, _ in self.parts) + sum(part.order() for part in parts)

    @cached
    def generating(self) -> GeneratingFunction:
        from oddly.maths.endless.series import GeneratingFunction

        parts = [(part.generating if part else GeneratingFunction(1), p, shift) for p, shift, part in self.parts]
        if not all_fractions([chance for chance, _, _ in self.parts]):
            raise NotExact("These endless outcomes can only be combined where their chances are fractions.")
        return sum((part.scaled(p, shift) for part, p, shift in parts), GeneratingFunction(0))


class Extreme(Count):
    """This is the larger or the smaller of two independent counts. The smaller reaches k when both do."""

    def __init__(self, a: Count, b: Count, largest: bool) -> None:
        self.a, self.b, self.largest = a, b, largest

    def first_terms(self, count: int) -> Sequence[Value]:
        a, b = self.a.terms(count), self.b.terms(count)
        both = [(1 - x) * (1 - y) for x, y in zip(accumulate(a, initial=0), accumulate(b, initial=0))]
        least = [both[k] - both[k + 1] for k in range(count)]
        return [x + y - z for x, y, z in zip(a, b, least)] if self.largest else least

    def tail(self, start: int) -> Value:
        a, b = self.a.tail(start), self.b.tail(start)
        return 1 - (1 - a) * (1 - b) if self.largest else a * b

    def is_soon_fitted(self, terms: int) -> bool:
        return self.a.is_soon_fitted(terms) and self.b.is_soon_fitted(terms) and super().is_soon_fitted(terms)

    def order(self) -> int:
        a, b = self.a.least_order(), self.b.least_order()
        return a * b + (a + b if self.largest else 0)
