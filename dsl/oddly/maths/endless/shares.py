"""Shares count how often each of several faces comes before so many rolls have shown none of them. This is the negative
multinomial law.

Such counts are not independent, so their lazy rolls are a family, which is split as a whole. To the other faces, a roll
of the one that is looked at is as good as a stop. So if it comes k times among n stops, the others have the same law
with n + k stops. And if its k-th comes after s stops, they have that law with s + k stops until then, and from there
all start afresh with n - s.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from oddly.maths.endless.counts import Added, Count, Geometric, Streak
from oddly.values.value import Value, ratio


class Shares(NamedTuple):
    """The `chances` are those of the faces in one roll, by their numbers. Any other roll is a stop, and rolling ends
    after so many `stops`.
    """

    stops: int
    chances: Mapping[int, Value]

    def weighted(self, factors: Mapping[int, int]) -> Count:
        """The result is the sum of the counts of some faces, each times a whole factor above 0."""
        matters = 1 - sum(chance for face, chance in self.chances.items() if face not in factors)
        gains = Counter[int]()
        for face, factor in factors.items():
            gains[factor] += ratio(self.chances[face], matters)
        one = Geometric(gains[1]) if gains.keys() == {1} else Streak(gains)
        return one if self.stops == 1 else Added([(one, 1, self.stops)])

    def moment(self, powers: Mapping[int, int]) -> Value:
        """The result is the mean of a product of powers of the counts. It is found from that of falling powers, which
        has a closed form.
        """
        stop, total = 1 - sum(self.chances.values()), 0
        for falling in product(*(range(1, power + 1) for power in powers.values())):
            term: Value = math.perm(self.stops + sum(falling) - 1, sum(falling))
            for (face, power), k in zip(powers.items(), falling):
                term *= _partitions(power, k) * ratio(self.chances[face], stop) ** k
            total += term
        return total


def _partitions(n: int, k: int) -> int:
    """The result is Stirling's number of the second kind: the ways to part n things into k sets."""
    return sum((-1) ** j * math.comb(k, j) * (k - j) ** n for j in range(k + 1)) // math.factorial(k)


class Share(Count):
    """A share is the count of one face. Its terms and moments are those that it has alone."""

    def __init__(self, shares: Shares, face: int) -> None:
        self.shares, self.face, self.alone = shares, face, shares.weighted({face: 1})

    def first_terms(self, count: int) -> Sequence[Value]:
        return self.alone.terms(count)

    def moment(self, order: int) -> Value:
        return self.alone.moment(order)

    def order(self) -> int:
        return self.shares.stops

    def cases(self, first: int) -> Iterator[tuple[Value, int, list[Shares]]]:
        """The count is either one of the numbers below `first`, or `first` and more. Each case is given as its chance,
        that number, and the shares that are still to be added.
        """
        stops, chances = self.shares
        others = {face: chance for face, chance in chances.items() if face != self.face}
        for k, chance in enumerate(self.terms(first)):
            yield chance, k, [Shares(stops + k, others)]
        again = ratio(chances[self.face], 1 - sum(others.values()))
        for s in range(stops):
            chance = math.comb(first - 1 + s, s) * again**first * (1 - again) ** s
            yield chance, first, [Shares(first + s, others), Shares(stops - s, chances)]
