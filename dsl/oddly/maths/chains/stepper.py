"""A stepper follows a chain for a given number of rounds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from oddly.base import TRY_DIGITS, budget
from oddly.base.limits import SafePoint
from oddly.base.numerals import as_reduced
from oddly.maths.chains.chain import Chain, Indices
from oddly.maths.law import Weight
from oddly.values.value import Value, ratio


class Stepper:
    """This stepper holds the weight on each state as a whole number over `total`. The edges of the start are taken at
    once.
    """

    def __init__(self, chain: Chain) -> None:
        self.chain = chain.in_lists()
        first = self.chain.offsets[1]
        self.total, shares = whole_shares(chain.chances, self.chain.labels[:first])
        self.denominator, self.shares = whole_shares(chain.chances, self.chain.labels[first:])
        self.weights = flow(self.chain, shares, {0: 1})
        self.ended: dict[tuple[int, int], Value] = {}

    def start_from(self, chances: dict[int, Value]) -> None:
        """The stepper starts again, with these chances on the states in place of the edges of the start."""
        self.total, shares = whole_shares(list(chances.values()), list(range(len(chances))))
        self.weights, self.ended = {state: shares[place] for place, state in enumerate(chances)}, {}

    def run(self, rounds: int) -> dict[tuple[int, int], Value]:
        """For each number of whole rounds and each exit, the result has the chance of leaving then and there. What
        cannot happen is left out.
        """
        primes = self.total * self.denominator  # a short number that has every prime factor of the later totals
        for done in range(rounds):
            if not self.weights:
                break
            budget().tick("Stepping", done, rounds)
            budget().safe_point(SafePoint.BETWEEN_ROUNDS)
            if done == self.chain.size:  # it has a cycle, so it will go the whole way
                need_room(rounds, self.denominator, self.chain.size)
            self.weights, self.total = flow(self.chain, self.shares, self.weights), self.total * self.denominator
            for target in [target for target in self.weights if target < 0]:
                weight = self.weights.pop(target)
                is_reduced = type(weight) is int and math.gcd(weight, primes) == 1 < self.total
                self.ended[done, ~target] = (as_reduced if is_reduced else ratio)(weight, self.total)
        return self.ended

    def in_play(self) -> Indices:
        """The result lists the states that have weight now."""
        return sorted(self.weights)

    def finish(self, last: Chain) -> list[Value]:
        """The result has the chance of each exit of a `last` round. That chain has one state for each that is in play,
        in order.
        """
        last = last.in_lists()
        denominator, shares = whole_shares(last.chances, last.labels)
        ended = flow(last, shares, {place: self.weights[state] for place, state in enumerate(self.in_play())})
        return [ratio(ended.get(~way, 0), self.total * denominator) for way in range(last.exits)]


def whole_shares(chances: Sequence[Value], labels: Indices) -> tuple[int, dict[int, Weight]]:
    used = {label: chances[label] for label in set(labels)}
    denominator = math.lcm(*(chance.denominator for chance in used.values() if isinstance(chance, Fraction)))
    shares = {label: chance * denominator for label, chance in used.items()}
    return denominator, {label: int(share) if isinstance(share, Fraction) else share for label, share in shares.items()}


def flow(chain: Chain, shares: dict[int, Weight], weights: dict[int, Weight]) -> dict[int, Weight]:
    following: dict[int, Weight] = {}
    offsets, targets, labels = chain.offsets, chain.targets, chain.labels
    for state, weight in weights.items():
        for e in range(offsets[state], offsets[state + 1]):
            following[targets[e]] = following.get(targets[e], 0) + weight * shares[labels[e]]
    return following


def need_room(rounds: int, denominator: int, states: int) -> None:
    bits = rounds * max((denominator - 1).bit_length(), 1)
    budget().need_bits(bits, "The exact answer", TRY_DIGITS)
    budget().need_memory(bits * (states + rounds) // 8, "The exact answer", TRY_DIGITS)
