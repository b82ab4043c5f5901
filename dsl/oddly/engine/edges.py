"""A chain is built here, one state at a time, from the edges that an explorer finds."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from oddly.base import Unsolved
from oddly.engine.states import Position
from oddly.maths.chains.chain import CHANCE, Chain
from oddly.maths.endless.counts import Count
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import Lost, Weight
from oddly.values.arithmetic import divide, multiply
from oddly.values.notation import describe
from oddly.values.value import AbstractValue, Map, Value, common_step, forced, ratio, tidy

# Endless counts that are still to be added, each with the number of its counter and a factor.
PendingReward = tuple[tuple[int, Count, Value], ...]


def owed_by(gain: EndlessNumber, counter: int = 0) -> PendingReward | None:
    """The result has the endless counts that `gain` adds to its shift, or is `None` if one of them cannot be
    unfolded.
    """
    counts = gain.independent_counts()
    unfolds = counts and all(count.unfolds for count, _ in counts)
    return tuple((counter, count, factor) for count, factor in counts or ()) if unfolds else None


def unfolded(owed: PendingReward) -> Iterator[tuple[Value, int, Value, PendingReward]]:
    """The first owed count takes one step. Each way that it can go is given as a chance, the counter, what the counter
    gains, and what is then owed.
    """
    (counter, count, factor), *later = owed
    for chance, gain, rest in count.unfolded():
        if chance != 0:
            still = (*((counter, part, multiply(factor, times)) for part, times in rest), *later)
            yield chance, counter, multiply(factor, gain), still


class Edges:
    def __init__(self, counters: int) -> None:
        self.offsets, self.targets, self.labels, self.owners = [0], list[int](), list[int](), list[int]()
        self.gains: list[list[Value]] = [[] for _ in range(counters)]
        self.chances: dict[Value, int] = {}
        self.known: dict[tuple[Value, int], int] = {}
        self.ends: dict[Position | Lost, int] = {}

    def add(self, target: int, weight: Weight, total: int, gains: Sequence[Value]) -> None:
        self.targets.append(target)
        self.labels.append(self.label(weight, total))
        for column, gain in zip(self.gains, gains):
            column.append(gain)

    def label(self, weight: Value, total: int) -> int:
        if (weight, total) not in self.known:
            self.known[weight, total] = self.chances.setdefault(ratio(weight, total), len(self.chances))
        return self.known[weight, total]

    def exit(self, end: Position | Lost) -> int:
        # Weight that was rounded away may have gone round again, to any outcome.
        return ~self.ends.setdefault(Lost.UNEXPLORED if end is Lost.ROUNDED else end, len(self.ends))

    def close_state(self, owner: int = CHANCE) -> None:
        self.offsets.append(len(self.targets))
        self.owners.append(owner)

    def chain(self) -> tuple[Chain, list[Value]]:
        units = [_unit(set(gains)) for gains in self.gains]
        rewards = tuple(map(_in_units, self.gains, units))
        chances = list(self.chances)
        return Chain(len(self.ends), self.offsets, self.targets, self.labels, chances, rewards, self.owners), units


def _in_units(gains: list[Value], unit: Value) -> list[int]:
    return gains if unit == 1 else [divide(gain, unit) for gain in gains]


def _unit(gains: set[Value]) -> Value:
    """The result is the largest amount of which every gain is a whole multiple."""
    symbolic = next((gain for gain in gains if isinstance(gain, AbstractValue)), 1)
    shares = [divide(gain, symbolic) for gain in gains]
    for share in shares:
        if not isinstance(share, int | Fraction):
            hint = "Start a total of maps at `{}`, not at 0." if isinstance(share, Map) else None
            raise Unsolved(f"A running total of an endless loop cannot grow by {describe(forced(share))}.", hint)
    return multiply(tidy(common_step(shares)), symbolic)
