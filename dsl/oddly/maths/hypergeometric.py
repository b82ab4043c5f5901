"""The number of marked cards in a hand is hypergeometric, and its weights are found here.

Its law stays the same if the hand and the marked cards change roles. So the weights may count the ways to choose either
of them, and the one with fewer ways gives shorter numbers. Each weight is its neighbour times a short fraction.

    10 marked cards among 10^7, and a hand of 10^5: comb(10^7, 10) has 211 bits, and comb(10^7, 10^5) has 800,000
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from oddly.base import budget, cached
from oddly.maths.law import Law, Table, reduced
from oddly.values.value import Value, tidy


def in_roles(deck: int, a: int, b: int) -> tuple[int, int]:
    """The result has the sizes of two sets of cards, first the one that there are fewer ways to choose."""
    return (a, b) if min(a, deck - a) <= min(b, deck - b) else (b, a)


def overlaps(deck: int, chosen: int, fixed: int) -> Iterator[tuple[int, int]]:
    """This yields each number of cards that a `chosen` set can share with a `fixed` one, largest first, with the ways
    to choose it so. They add up to `comb(deck, chosen)`.
    """
    others, most = deck - fixed, min(chosen, fixed)
    ways = math.comb(fixed, most) * math.comb(others, chosen - most)
    for shared in range(most, max(chosen - others, 0) - 1, -1):
        yield shared, ways
        ways = ways * (shared * (others - chosen + shared)) // ((fixed - shared + 1) * (chosen - shared + 1))
        if shared & 255 == 255:
            budget().tick()


def need_room(deck: int, chosen: int, outcomes: int) -> None:
    """There must be room for so many weights as long as `comb(deck, chosen)`, which is below `(e * deck / k)^k` if k
    cards are chosen, or are left.
    """
    if fewer := min(chosen, deck - chosen):
        budget().need_memory(outcomes * fewer * (3 * deck // fewer).bit_length() // 8, "Counting in this hand")


class HandTotal(Law):
    """This is the law of the sum of a hand from a `deck` of two or more numbers. Its moments need no table."""

    summable = True

    def __init__(self, deck: Table, hand: int, listed: Callable[[], Table]) -> None:
        self.deck, self.hand, self.listed = deck, hand, listed

    def mean(self) -> Value:
        return tidy(self.hand * self.deck.mean())

    def variance(self) -> Value:
        cards = self.deck.total
        return tidy(self.hand * self.deck.variance() * Fraction(cards - self.hand, cards - 1))

    @cached
    def _table(self) -> Table:
        return self.listed()


def hypergeometric(deck: int, marked: int, hand: int) -> Law:
    """The result is the law of how many of the `marked` cards of a deck are in a hand."""

    def listed() -> Table:
        chosen, fixed = in_roles(deck, marked, hand)
        need_room(deck, chosen, min(chosen, deck - chosen))
        return reduced(dict(overlaps(deck, chosen, fixed)), math.comb(deck, chosen))

    return HandTotal(Table({1: marked, 0: deck - marked}, deck), hand, listed)
