"""A loop that goes round a symbol's number of times has its answers found as formulas in that symbol.

Carry, for each state, some linear summary of a counter: its first moments, or its chances of the first few values. One
round then multiplies by a fixed matrix, so by Cayley and Hamilton every answer obeys a linear recurrence no longer than
that matrix is wide.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce

from oddly.base import OddlyError, Unsolved, budget
from oddly.engine.loops.explorer import Explorer
from oddly.engine.loops.horizon import Horizon
from oddly.engine.regions import Region
from oddly.engine.states import Position
from oddly.maths.chains.chain import Chain
from oddly.maths.endless.counts import Count, Top
from oddly.maths.endless.polynomials import endless
from oddly.maths.law import Lost, Point, Table
from oddly.symbolic.facts import supposing_positive
from oddly.symbolic.recurrences import nth
from oddly.values.arithmetic import add, multiply, power
from oddly.values.value import Value, kind, ratio

MOST_STATES = 40
WIDEST_MATRIX = 200
# How a summary changes along an edge with a given reward.
Carry = Callable[[list[Value], int], list[Value]]


def _moments(summary: list[Value], reward: int) -> list[Value]:
    return [sum(math.comb(n, k) * summary[k] * reward ** (n - k) for k in range(n + 1)) for n in range(len(summary))]


def _first_values(summary: list[Value], reward: int) -> list[Value]:
    return ([0] * min(abs(reward), len(summary)) + summary)[: len(summary)]


class Repeats:
    """The loop plays `rounds` rounds of the chain `early`, and then one of `late`, which has the same states and
    exits.
    """

    def __init__(self, early: Chain, late: Chain, rounds: Value) -> None:
        self.early, self.late, self.rounds = early, late, rounds

    def summary(self, way: int, counter: int | None, width: int, carry: Carry) -> list[Value]:
        order = self.early.size * width
        if order > WIDEST_MATRIX:
            raise OddlyError("With a symbol for its repeats, this loop is too large.", "Sweep the repeats instead.")

        def step(chain: Chain, summaries: dict[int, list[Value]]) -> dict[int, list[Value]]:
            following = {~way: summaries.get(~way, [0] * width)}
            for state in (state for state in summaries if state >= 0):
                budget().tick()
                for e in chain.edges(state):
                    moved = carry(summaries[state], 0 if counter is None else chain.rewards[counter][e])
                    before = following.get(chain.targets[e], [0] * width)
                    following[chain.targets[e]] = [
                        x + y * chain.chances[chain.labels[e]] for x, y in zip(before, moved)
                    ]
            return following

        summaries, history = step(self.early, {0: [1] + [0] * (width - 1)}), []
        for _ in range(2 * order):
            history.append(step(self.late, summaries)[~way])
            summaries = step(self.early, summaries)
        return [nth(terms, self.rounds) for terms in zip(*history)]


class RepeatedTotal(Count):
    def __init__(self, repeats: Repeats, way: int, counter: int, chance: Value) -> None:
        self.repeats, self.way, self.counter, self.chance = repeats, way, counter, chance
        rewards = [*repeats.early.rewards[counter], *repeats.late.rewards[counter]]
        self.signed = min(rewards) < 0 < max(rewards)
        self.sign = -1 if max(rewards) <= 0 else 1

    def first_terms(self, count: int) -> Sequence[Value]:
        return [ratio(x, self.chance) for x in self.repeats.summary(self.way, self.counter, count, _first_values)]

    def moment(self, order: int) -> Value:
        moments = self.repeats.summary(self.way, self.counter, order + 1, _moments)
        return ratio(moments[order] * self.sign**order, self.chance)

    def power_mean(self, base: Value) -> Value:
        [mean] = self.repeats.summary(self.way, self.counter, 1, lambda xs, n: [xs[0] * power(base, n * self.sign)])
        return ratio(mean, self.chance)

    def from_top(self) -> Top | None:
        """What each step falls short of the largest reward is a total too, if no run leaves early."""
        repeats, early = self.repeats, self.repeats.early
        if self.signed or min(early.targets[: early.offsets[-1]]) < 0:
            return None
        most = max(abs(reward) for reward in early.rewards[self.counter])

        def terms(count: int) -> list[Value]:
            shortfalls = repeats.summary(
                self.way, self.counter, most + count, lambda xs, n: _first_values(xs, most - abs(n))
            )
            return [ratio(x, self.chance) for x in shortfalls[most:]]  # the step from the start gains nothing

        return Top(most * (repeats.rounds + 1), terms)

    def order(self) -> int:
        raise OddlyError("A total over a symbol's number of repeats can be averaged, or compared near one of its ends.")


def symbolic_rounds(region: Region, entry: Table, horizon: Horizon, *, rolls: bool) -> Table:
    explorer, rounds = Explorer(region), horizon.rounds
    with supposing_positive(rounds):  # with no early rounds, what they would do does not matter
        explored = explorer.explore(entry, None, MOST_STATES)
    if Lost.UNEXPLORED in explored.ends:
        hint = "With a symbol for its repeats, a loop can have few states, besides totals that it only adds to."
        raise Unsolved("This loop has too many states for a formula.", hint)
    size = explored.chain.size
    both, ends, units = explorer.with_last_round(horizon.clocks_after(rounds))
    early, late = both._replace(offsets=both.offsets[: size + 1]), both._replace(offsets=both.offsets[size:])
    repeats = Repeats(early, late, rounds)
    chances = [repeats.summary(way, None, 1, _moments)[0] for way in range(len(ends))]
    alone = not rolls and len(entry.weights) == 1

    def outcome(way: int, end: Position | Lost) -> Position | Lost:
        if isinstance(end, Lost):
            return end
        state, live = list(end[1]), region.graph.live[end[0]]
        family = object() if len(region.counters.keys() & live) > 1 else None
        for counter, name in enumerate(region.counters):
            if name in live:
                total, slot = RepeatedTotal(repeats, way, counter, chances[way]), live.index(name)
                unit, mean = multiply(units[counter], total.sign), total.moment(1)
                certain = alone or total.moment(2) == mean * mean
                gain = multiply(unit, mean) if certain else endless(total, unit, 0, family)
                state[slot] = add(state[slot], gain)
        return end[0], tuple(state)

    outcomes = [(outcome(way, end), chance) for way, (end, chance) in enumerate(zip(ends, chances)) if chance != 0]
    if not alone:
        return Table.of(outcomes)
    if len({end if isinstance(end, Lost) else end[0] for end, _ in outcomes}) > 1:
        raise OddlyError("Where this loop ends depends on its symbol.", "Fill the symbol in with a number.")
    return Point(_blended(outcomes))


def _blended(outcomes: Sequence[tuple[Value, Value]]) -> Value:
    """Without dice, each chance is 0 or 1 according to the symbol, so the weighted sum is the one outcome."""
    values = [value for value, _ in outcomes]
    if len(set(values)) == 1:
        return values[0]
    if all(type(value) is tuple and len(value) == len(values[0]) for value in values):
        return tuple(_blended([(x, chance) for x, (_, chance) in zip(items, outcomes)]) for items in zip(*values))
    if any(type(value) is Lost or kind(value) != "number" for value in values):
        raise OddlyError("How this loop ends depends on its symbol in a way that has no formula.")
    return reduce(add, (multiply(value, chance) for value, chance in outcomes))
