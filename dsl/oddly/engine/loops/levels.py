"""A loop with one number that has no bound is explored here as a walk, whose far states stand for all large values.

In a far state that number is a `Level`: a known value plus any multiple of a step. A round runs with it as usual. A
comparison is answered only if it has one answer for every multiple, and any use but adding and comparing is refused.
So a round that finishes is proved to be the same at every height, however the program spells it. A comparison that is
not settled moves the far states further out, and exploring starts again.

    while queue > 0 { queue = max(queue + d3 - d4, 0) }    # one far state, for every queue from 4 up
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from oddly.engine.edges import Edges
from oddly.engine.loops.explorer import Explorer
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Env, Position
from oddly.maths.chains.branching.walks import Walk
from oddly.maths.chains.chain import Chain
from oddly.maths.law import Lost, Table
from oddly.maths.splits import Changes, substitute
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.values import lists
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.comparisons import RELATIONS
from oddly.values.value import TRUTHS, Map, Value, abstract_values_in, common_step, tidy

MOST_TRIES = 40
MOST_FAR = 400
Path = tuple[Value, ...]  # the name of a variable, and then any keys that lead to an item of it


class TooNear(Exception):
    """The answer for this `level` would be the same at all heights only if it were so many `steps` further out, and
    only if its step were so many `times` as long.
    """

    def __init__(self, level: Level, steps: int, times: int = 1) -> None:
        self.level, self.steps, self.times = level, steps, times


class Level(StandIn):
    """A level is its gain plus a multiple of an unknown height, which is any whole number from 0 up."""

    @property
    def height(self) -> Value:
        return self.only_factor[0]

    @property
    def only_factor(self) -> tuple[Value, Value]:
        (first, *others), numbers = self.factors, (int, Fraction)
        return first if not others and type(first[1]) in numbers and type(self.gain) in numbers else self.force()

    @property
    def is_whole(self) -> bool:
        return type(self.gain) is int and type(self.only_factor[1]) is int

    def changed(self, changes: Changes) -> Value:
        if len(self.factors) == 1 and (pair := next(iter(self.factors)))[0] in changes:
            return add(self.gain, multiply(pair[1], changes[pair[0]]))
        return super().changed(changes)

    def operate(self, name: str, a: Value, b: Value) -> Value:
        if name in RELATIONS and float not in (type(a), type(b)) and type(difference := subtract(a, b)) is Level:
            slope, holds = difference.only_factor[1], RELATIONS[name]
            if (steps := Fraction(-difference.gain) / slope) > 0 or (steps == 0 and holds(0, 0) != holds(slope, 0)):
                raise TooNear(difference, math.floor(steps) + 1)
            return TRUTHS[holds(slope, 0)]
        if name == "%" and a is self and type(b) in (int, Fraction) and b:
            if (times := (Fraction(self.only_factor[1]) / b).denominator) > 1:
                raise TooNear(self, 0, times)
            return tidy(self.gain % b)
        return super().operate(name, a, b)


class Scale(NamedTuple):
    """The number at `path` is far from `high` up and from `low` down. Each unit of height is one `step`."""

    path: Path
    step: Value
    low: Value
    high: Value


class LevelExplorer(Explorer):
    """This explorer has one more counter than its region, which is the height as `Walk` has it."""

    def __init__(self, region: Region, scale: Scale, most: int) -> None:
        super().__init__(region)
        self.scale, self.most, self.height = scale, most, object()
        self.edges = Edges(len(region.counters) + 1)
        self.far: set[int] = set()
        self.slope: Value = 0  # of the level in the state that is being expanded, or 0 if that is near

    def number_in(self, end: Position) -> Value:
        """The result is what the position has at the scale's path, or `None` if it has nothing there."""
        return dict(_items(self.routine.steps[end[0]].env(end[1]))).get(self.scale.path)

    def placed(self, end: Position | Lost) -> tuple[Position | Lost, int]:
        """The result is the state that stands for this end of a round, and the change of height on the way."""
        levels = [] if isinstance(end, Lost) else _levels_in(end, self.height)
        if isinstance(end, Lost) or (end[0] not in self.region.cuts and all(x.only_factor for x in levels)):
            return end, 0
        (path, step, low, high), x = self.scale, self.number_in(end)
        if levels and (levels != [x] or x.only_factor[1] != self.slope):
            raise Inspected
        if not levels and (self.slope or type(x) not in (int, Fraction) or low < x < high):
            return end, 0
        slope = self.slope or (step if x >= high else -step)
        height, rest = divmod((x.gain if levels else x) - (edge := high if slope > 0 else low), slope)
        level, at = Level(frozenset([(self.height, slope)]), tidy(edge + rest), True), self.routine.steps[end[0]]
        env = at.env(end[1])
        return (end[0], at.pack(env | {path[0]: _with_item(env[path[0]], path[1:], level)})), height

    def add(self, edges: Edges, ends: Table, number: Callable[[Position], int] | None, _: Env | None = None) -> None:
        for end, weight in (pair for pair in ends.weights.items() if pair[1] != 0):
            end, height = self.placed(end)
            super().add(edges, Table({end: weight}, ends.total), number)
            edges.gains[-1][-1] = height

    def landing(self, state: int, depth: int) -> int:
        place, values = self.positions[state]
        return self.numbered((place, substitute(values, {self.height: -depth})))  # type: ignore[dict-item]

    def walk_from(self, start: Table) -> tuple[Explored, Walk]:
        """A state in which a fall lands is explored only once the walk is known to get there."""
        self.add(self.edges, start, self.numbered)
        self.edges.close_state()
        while True:
            while (done := len(self.edges.offsets) - 1) < len(self.positions):
                if done > self.most or len(self.far) > MOST_FAR:
                    raise Inspected
                levels = _levels_in(self.positions[done], self.height)
                self.slope = levels[0].only_factor[1] if levels else 0
                self.far.update([done] * len(levels))
                self.edges.close_state(self.expand_next(done))
            chain, units = self.edges.chain()
            chain = chain._replace(rewards=(*chain.rewards[:-1], self.edges.gains[-1]))
            walk = Walk(chain, self.far, self.landing)
            if chain.size == len(self.positions):
                return Explored(chain, list(self.edges.ends), units, self.positions.__getitem__, self.last_round), walk


class FarChain(NamedTuple):
    """A region was `explored` as this `walk`. A far position has levels, which are written in its unknown `height`."""

    explored: Explored
    walk: Walk
    height: object

    def is_far(self, end: Position | Lost) -> bool:
        return not isinstance(end, Lost) and bool(_levels_in(end, self.height))

    def at_height(self, end: Position, height: Value) -> Position:
        return end[0], substitute(end[1], {self.height: height})  # type: ignore[dict-item]

    @property
    def as_rising(self) -> Chain | None:
        """If no far state leads down or back, the height is an ordinary reward, and this is the chain that has it."""
        chain, far = self.walk.chain, self.walk.far
        resets = any(state in far and target >= 0 and target not in far for state, target, _ in chain.steps())
        return None if resets or min(chain.rewards[-1]) < 0 else chain


def explore_far(region: Region, start: Table, latest: Position, most: int) -> FarChain | None:
    """The result is the region as a walk of no more than `most` states, if it is one and has no bound.

    The level is the largest number of the `latest` position, and its step is what a round from there moves it by.
    """
    explorer, constants = Explorer(region), region.fixed.keys() | region.counters.keys()

    def numbers_at(end: Position) -> dict[Path, Value]:
        items = _items(explorer.routine.steps[end[0]].env(end[1]))
        return {path: x for path, x in items if type(x) in (int, Fraction) and path[0] not in constants}

    if not (numbers := numbers_at(latest)):
        return None
    path, value = max(numbers.items(), key=lambda pair: abs(pair[1]))
    ends = explorer.kernel(latest[0], explorer.routine.steps[latest[0]].env(latest[1]), first=True).weights
    step = tidy(common_step([numbers_at(end).get(path, value) - value for end in ends if type(end) is tuple]))
    far = _explored(region, start, Scale(path, step, -step, step), most)
    return far if far.walk.is_unbounded else None


def _explored(region: Region, start: Table, scale: Scale, most: int) -> FarChain:
    for _ in range(MOST_TRIES):
        explorer = LevelExplorer(region, scale, most)
        try:
            return FarChain(*explorer.walk_from(start), explorer.height)
        except TooNear as near:
            if near.level.height is not explorer.height:
                raise
            most -= len(explorer.positions) // 2
            side = "high" if explorer.slope > 0 else "low"
            further = {side: tidy(getattr(scale, side) + near.steps * explorer.slope)}
            scale = scale._replace(step=scale.step * near.times, **further)
    raise Inspected


def _levels_in(end: Position, height: object) -> list[Level]:
    return [x for x in abstract_values_in(end[1]) if isinstance(x, Level) and height in dict(x.factors)]


def _items(whole: Env | Map | tuple[Value, ...]) -> Iterator[tuple[Path, Value]]:
    """Each item that is no list or map is given with its path, at any depth."""
    for key, item in enumerate(whole) if isinstance(whole, tuple) else whole.items():
        inner = _items(item) if type(item) in (tuple, Map) else [((), item)]
        yield from (((key, *path), x) for path, x in inner)


def _with_item(whole: Value, keys: Path, new: Value) -> Value:
    return lists.with_item(whole, keys[0], _with_item(lists.item(whole, keys[0]), keys[1:], new)) if keys else new
