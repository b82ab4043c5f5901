"""What a counter comes to when its chain ends is given here as an endless count."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from oddly.base import budget, cached
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.branching.walks import walk_of_total
from oddly.maths.chains.elimination import System, rows_of
from oddly.maths.endless.counts import MOST_UNFOLDED, Count, Unfolding, mean_given
from oddly.maths.endless.polynomials import endless
from oddly.maths.law import Lost, Table
from oddly.values.arithmetic import power
from oddly.values.bounds import ends, no_bounds_on_formulas, precision
from oddly.values.value import Value, ratio

WIDEST_WALK = 100  # states times the largest reward, up to which a total of both signs is solved as a walk


class Reward(Count):
    """A reward is the size of a counter, given that the exit `way` is taken. One that goes both ways is `signed`, and
    is split by its sign before it is compared.
    """

    def __init__(self, absorption: Absorption, counter: int, way: int) -> None:
        self.absorption, self.counter, self.way = absorption, counter, way
        self.sign = absorption.sign(counter) or 1
        self.signed = not absorption.sign(counter)
        chance = absorption.chances[way]
        self.chance = Fraction(chance) if type(chance) is int else chance

    def first_terms(self, count: int) -> Sequence[Value]:
        return [level.get(self.way, 0) / self.chance for level in self.absorption.series(self.counter, count)[:count]]

    def moment(self, order: int) -> Value:
        return self.absorption.moments(self.counter, order)[self.way] * self.sign**order / self.chance

    def order(self) -> int:
        # By Cramer's rule, neither polynomial has a degree above the sum of the largest rewards of the states.
        return self.absorption.chain.size * max(map(abs, self.absorption.structure.extent(self.counter))) + 1

    @property
    def unfolds(self) -> bool:
        return self.absorption.chain.size <= MOST_UNFOLDED

    def unfolded(self) -> list[Unfolding]:
        return self.remainders[0].unfolded()

    @cached
    def remainders(self) -> list[Remainder]:
        return [Remainder(self, state) for state in range(self.absorption.chain.size)]

    @cached
    def prospects(self) -> dict[int, Value]:
        """This has the chance of taking the exit from each state or exit that can lead to it."""
        chain = self.absorption.chain.in_lists()
        steps = ((state, target, Fraction(1) * chance) for state, target, chance in chain.steps())
        rows = rows_of(range(-chain.exits, chain.size), steps)
        return System(rows, list(rows)).solve({~self.way: Fraction(1)})

    def by_sign(self) -> Table | None:
        chain, (least, most) = self.absorption.chain, self.absorption.structure.extent(self.counter)
        if chain.size * max(-least, most) > WIDEST_WALK or not chain.rational or precision():  # bounds come sooner
            return None
        walk, ends = walk_of_total(chain.in_lists(), self.counter, self.way)
        chances = [(way, walk.weights[~way]) for way in range(1, len(ends) + 1) if ~way in walk.weights]

        def total(way: int) -> Value:
            number, side = ends[way - 1]
            return endless(walk.reward(0, way), side, number)

        return Table.of((total(way), ratio(chance, self.chance)) for way, chance in chances)

    def power_mean(self, base: Value) -> Value:
        return self.joint_power_mean({self: base})

    def joint_power_mean(self, bases: Mapping[Count, Value]) -> Value:
        counts = [(count, base) for count, base in bases.items() if isinstance(count, Reward)]
        powers = tuple([(count.counter, power(base, count.sign)) for count, base in counts])
        return mean_given(self.absorption.power_means(powers).get(~self.way, 0), self.chance)

    def signed_values(self, bits: int) -> Table:
        """States and totals are followed together, rounding down, until little weight is still in play."""
        if not self.absorption.chain.rational:
            raise no_bounds_on_formulas()
        chain, one = self.absorption.chain.in_lists(), 1 << bits + 64
        most = ends(self.chance)[1]
        playing, totals = {(0, 0): one}, dict[Value, int]()
        while sum(playing.values()) << bits > one * most:
            following: dict[tuple[int, int], int] = {}
            for (state, total), weight in playing.items():
                for e in chain.edges(state):
                    chance, target = chain.chances[chain.labels[e]], chain.targets[e]
                    share = weight * chance.numerator // chance.denominator
                    after = total + chain.rewards[self.counter][e]
                    if target >= 0 and share:
                        following[target, after] = following.get((target, after), 0) + share
                    elif target == ~self.way:
                        totals[after] = totals.get(after, 0) + share
            playing = following
            budget().tick("Following totals", len(playing), None)
            budget().need_states(len(playing), "This loop", "states")
        scale = math.ceil(one * most)
        return Table({**totals, Lost.UNEXPLORED: scale - sum(totals.values())}, scale)


class Remainder(Count):
    """A remainder is what a reward has still to gain from one state of its chain. It is only ever unfolded."""

    def __init__(self, reward: Reward, state: int) -> None:
        self.reward, self.state = reward, state

    def unfolded(self) -> list[Unfolding]:
        """Given the exit, an edge is as likely as it was, times the chance of that exit after it over that before."""
        reward, chain, unfoldings = self.reward, self.reward.absorption.chain, []
        for e in chain.edges(self.state):
            if (target := int(chain.targets[e])) in reward.prospects:
                chance = chain.chances[chain.labels[e]] * reward.prospects[target] / reward.prospects[self.state]
                rest = [(reward.remainders[target], 1)] if target >= 0 else []
                unfoldings.append(Unfolding(chance, int(chain.rewards[reward.counter][e]) * reward.sign, rest))
        return unfoldings
