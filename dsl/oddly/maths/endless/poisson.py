"""A compound Poisson count is the total of events that come independently, each size of event at its own rate.

Its generating function is `G(z) = exp(sum(rate * (z^size - 1)))`. So the rates of independent counts add up, and a
Poisson number of dice is such a count too, with a rate for each face. From `z * G' = G * sum(size * rate * z^size)`
follows Panjer's recursion: k times the chance of k is the sum of `size * rate` times the chance of `k - size`. Each
chance is therefore that of 0, which is a power of e, times a polynomial in the rates.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple, NoReturn

from oddly.base import TRY_DIGITS, NotExact, budget, cached, ticking
from oddly.maths.endless.counts import Added, Beyond, Count, shifted_moment
from oddly.values.arithmetic import add, multiply, power, subtract
from oddly.values.assumptions import has_symbols
from oddly.values.irrationals import exp
from oddly.values.value import Value, added_up, ratio


class Thinning(NamedTuple):
    """A count is the total of as many dice as the count `number` says. Each has these `chances` of its faces."""

    number: Count
    chances: Mapping[int, Value]


class NoClosedForm(NotExact):
    """A rational generating function was needed of a count that has none."""


class Transcendental(Count):
    """The chances of such a count obey no linear recurrence, so it has no rational generating function."""

    def order(self) -> NoReturn:
        hint = "Fill the symbols in with numbers, or sweep them." if has_symbols() else TRY_DIGITS
        raise NoClosedForm("No closed form is known for this, so it has no exact answer here.", hint)


class Poisson(Transcendental):
    """The `rates` are the mean numbers of events, under their sizes. One that was made from dice has an `origin`."""

    def __init__(self, rates: Mapping[int, Value], origin: Thinning | None = None) -> None:
        self.rates, self.origin = rates, origin
        self._odds: list[Value] = [1]

    @property
    def is_simple(self) -> bool:
        """A count is simple if all its events have the size 1."""
        return self.rates.keys() == {1}

    @cached
    def none(self) -> Value:
        """This is the chance that there is no event."""
        return exp(multiply(-1, sum(self.rates.values())))

    def odds(self, count: int) -> Sequence[Value]:
        """The result has so many of the first chances, each divided by that of 0."""
        if count > 1000:  # the k-th has about as many digits as k! has
            budget().need_memory(count**2 * count.bit_length() // 4, "This tail")
        odds = self._odds
        for k in ticking(range(len(odds), count)):
            odds.append(ratio(sum(odds[k - size] * (size * rate) for size, rate in self.rates.items() if size <= k), k))
        return odds[:count]

    def first_terms(self, count: int) -> Sequence[Value]:
        return [self.none * odds for odds in ticking(self.odds(count))]

    def tail(self, start: int) -> Value:
        return 1 - self.none * added_up(self.odds(start))

    def moment(self, order: int) -> Value:
        cumulants = [sum(rate * size**n for size, rate in self.rates.items()) for n in range(order + 1)]
        moments: list[Value] = [1]
        for n in range(order):
            moments.append(sum(math.comb(n, k) * cumulants[k + 1] * moments[n - k] for k in range(n + 1)))
        return moments[order]

    def power_mean(self, base: Value) -> Value:
        return exp(reduce(add, (multiply(rate, subtract(power(base, size), 1)) for size, rate in self.rates.items())))

    def beyond(self, start: int) -> tuple[Value, Count]:
        return (chance := self.tail(start)), Excess(self, start, chance)

    def section(self, modulus: int, residue: int) -> tuple[Value, Count]:
        if modulus != 2:  # the chances of other remainders have sines and cosines in them
            self.order()
        return (half := Half(self, residue)).chance, half

    def thinned(self, chances: Mapping[int, Value]) -> Poisson:
        """The result is the total of so many dice, with no negative face. This count must be simple."""
        return Poisson({x: self.rates[1] * chance for x, chance in chances.items() if x}, Thinning(self, chances))


class Excess(Beyond):
    """This is how far a Poisson count goes past a start that it reaches."""

    whole: Poisson

    def section(self, modulus: int, residue: int) -> tuple[Value, Count]:
        passed, remainder = divmod(self.start + residue, modulus)
        chance, quotient = self.whole.section(modulus, remainder)
        share, rest = quotient.beyond(passed) if chance != 0 else (0, quotient)
        return ratio(chance * share, self.chance), rest


class Half(Transcendental):
    """This is half of the count `whole`, rounded down, given that it leaves this `residue`, which has this `chance`.

    An outcome x counts `(1 + (-1)^(x + residue)) / 2` times. And `G(-z)` is `G(-1)` times the function of a count whose
    rates have changed sign for the odd sizes, so the mean of `(-1)^x` times a power of x comes from its moments.
    """

    def __init__(self, whole: Poisson, residue: int) -> None:
        self.whole, self.residue = whole, residue
        self.signed_rates = Poisson({size: rate * (-1) ** size for size, rate in whole.rates.items()})
        self.balance = (-1) ** residue * exp(multiply(-2, sum(rate for size, rate in whole.rates.items() if size % 2)))
        self.chance = ratio(1 + self.balance, 2)

    def first_terms(self, count: int) -> Sequence[Value]:
        return [ratio(term, self.chance) for term in self.whole.terms(2 * count)[self.residue :: 2]]

    def moment(self, order: int) -> Value:
        plain, signed = (shifted_moment(count, -self.residue, order) for count in (self.whole, self.signed_rates))
        return ratio(plain + self.balance * signed, 2 ** (order + 1) * self.chance)


class Difference(Transcendental):
    """This is the count that has the law `whole` once an independent number with these `chances` is added to it."""

    def __init__(self, whole: Count, chances: Mapping[int, Value]) -> None:
        self.whole, self.chances = whole, chances

    def first_terms(self, count: int) -> Sequence[Value]:
        least, terms = min(self.chances), list[Value]()
        for k, term in enumerate(ticking(self.whole.terms(least + count)[least:]), least):
            known = sum(chance * terms[k - x] for x, chance in self.chances.items() if least < x <= k)
            terms.append(ratio(term - known, self.chances[least]))
        return terms

    def moment(self, order: int) -> Value:
        own = [1, *map(self.moment, range(1, order))]
        other = [sum(chance * x ** (order - k) for x, chance in self.chances.items()) for k in range(order)]
        return self.whole.moment(order) - sum(math.comb(order, k) * own[k] * other[k] for k in range(order))


def added(parts: Sequence[tuple[Count, int, int]]) -> Count:
    """The result is the sum of the `parts`, which are those of `Added`. The Poisson counts among them become one."""
    rates, others = Counter[int](), []
    for count, factor, times in parts:
        if isinstance(count, Poisson):
            rates.update({size * factor: rate * times for size, rate in count.rates.items()})
        else:
            others.append((count, factor, times))
    return Added([(Poisson(rates), 1, 1)] * bool(rates) + others) if others else Poisson(rates)
