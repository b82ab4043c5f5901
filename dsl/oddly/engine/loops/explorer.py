"""An explorer finds every state of a region, and the edges between them.

A round may add an endless roll to a counter, as in `total += d6!`. The edge then leads through states of its own, in
which what is still owed is unfolded: for each explosion, one more trip round a cycle that adds 6.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from oddly.base import THRESHOLDS, OddlyError, Undecided, budget, need_room_for_arrays
from oddly.base.limits import SafePoint
from oddly.engine import growth
from oddly.engine.census import Census, working_on
from oddly.engine.edges import Edges, PendingReward, owed_by, unfolded
from oddly.engine.frontier import Frontier
from oddly.engine.regions import Explored, LastRound, Region
from oddly.engine.shuffles import look_at
from oddly.engine.states import Env, Position
from oddly.engine.steps import CompiledStep, routine_of
from oddly.ir.graph import BOTH, Decide, Head
from oddly.maths.cards.states import shuffles_in
from oddly.maths.chains.chain import CHANCE, Chain, Indices, as_list, at_once
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import LazyRoll, Lost, Point, Table
from oddly.maths.splits import lazy_rolls_in, transform
from oddly.maths.summaries import rounded_if_bounded
from oddly.values import coercion
from oddly.values.arithmetic import add, remainder, subtract
from oddly.values.value import Value, written_out

OWING = -2  # in place of a place, in a position that holds where it leads and what is owed on the way
CHOSEN = -3  # and in one that holds the law of where an option leads
BYTES_PER_STATE = 700
FIRST_STATES = 50
USUAL_ROUND = 30  # steps of work
WORK_OF_ARRAYS = 8000  # steps that take about as long as loading NumPy does
FORKING_STATES = 6  # only so many states of a loop may split a formula into cases


class TooWide(Exception):
    """One of the first states has more edges than the `widest` that was asked for."""


def explore(
    region: Region, start: Table, rounds: int | None = None, most: int | None = None, widest: float = math.inf
) -> Explored:
    """The result is the region's chain. States first found after `rounds` rounds get no edges, and those past the first
    `most` lead to `UNEXPLORED`.
    """
    return Explorer(region, may_owe=rounds is None and most is None).explore(start, rounds, most, widest)


class Explorer:
    def __init__(self, region: Region, *, may_owe: bool = False) -> None:
        self.region, self.routine = region, routine_of(region.graph)
        self.stops = region.stops
        self.positions: list[Position] = [(-1, ())]
        self.numbers: dict[Position, int] = {}
        self.edges = Edges(len(region.counters))
        self.may_owe = may_owe  # only where nobody counts rounds, or states
        self.slots = {place: self.slots_at(place) for place in self.stops}

    def slots_at(self, place: int) -> list[tuple[int, Value, int | None, int]]:
        """For each counter, the result has its slot in a state at `place`, its value between rounds, the number of its
        reward, and its modulus.
        """
        region, live = self.region, self.region.graph.live[place]
        counters = [(name, base, n) for n, (name, base) in enumerate(region.counters.items())]
        clock = [(name, base, None) for name, base in region.clock.items() if place in region.cuts]
        return [
            (live.index(name), base, n, region.moduli.get(name, 0))
            for name, base, n in (*counters, *clock)
            if name in live
        ]

    def explore(self, start: Table, rounds: int | None, most: int | None, widest: float = math.inf) -> Explored:
        with working_on(lambda: Census(self.region.graph, len(self.positions), self.positions.__getitem__)):
            explored = self.search(start, rounds, most, widest)
        budget().used("a Markov chain of {:,} states", explored.chain.size)
        return explored

    def search(self, start: Table, rounds: int | None, most: int | None, widest: float) -> Explored:
        edges, positions = self.edges, self.positions
        self.add(edges, start, self.numbered)
        edges.close_state()
        done, depth, level_end, bulk, known = 1, 0, len(positions), not (most or self.region.policy), 0
        bulk = bulk and not (self.region.rounds or shuffles_in(start.weights))
        started = (meter := budget()).work
        while done < len(positions):
            if done == level_end:
                depth, level_end = depth + 1, len(positions)
            if 1 < done < FIRST_STATES and edges.offsets[-1] - edges.offsets[-2] > widest:
                raise TooWide
            if bulk and _repays_arrays(len(positions), done, work := meter.work - started):
                meter.safe_point(SafePoint.BEFORE_ARRAYS, WORK_OF_ARRAYS)
                need_room_for_arrays()
                from oddly.engine.bulk.levels import explore_in_bulk

                if explored := explore_in_bulk(self.region, start, rounds, self.round_from, int(work / done)):
                    return explored
                bulk = False
            if most is not None and done > most:
                self.add(edges, Point(Lost.UNEXPLORED), self.numbered)
                edges.close_state()
            else:
                edges.close_state(CHANCE if depth == rounds else self.expand_next(done))
            done += 1
            if not done & 63:
                known = known or (self.region.scale(start) if done >= 256 or self.region.is_wary else 0)
                latest = next(position for position in reversed(positions) if position[0] >= 0)
                memory = len(positions) * (BYTES_PER_STATE + 8 * sum(map(growth.length, latest[1])))
                self.region.check(
                    latest, len(positions), depth, known if rounds is None and most is None else 0, memory
                )
        chain, units = edges.chain()
        return Explored(chain, list(edges.ends), units, positions.__getitem__, self.last_round)

    def expand_next(self, number: int) -> int:
        if self.positions[number][0] == OWING:
            return self.unfold(*self.positions[number][1])
        if self.positions[number][0] == CHOSEN:
            self.add(self.edges, self.positions[number][1][0], self.numbered)
            return CHANCE
        try:
            return self.expand(self.edges, self.positions[number], self.numbered)
        except Undecided:
            if number < FORKING_STATES:
                raise
            hint = "Sweep it instead: `{h: E(f(h)) for h in 1..30}`."
            raise OddlyError("This loop compares a symbol with ever new values, so it has no formula.", hint) from None

    def unfold(self, end: Position, owed: PendingReward) -> int:
        for chance, counter, gain, still in unfolded(owed):
            gains = [gain if n == counter else 0 for n in range(len(self.edges.gains))]
            self.edges.add(self.target(self.edges, end, still, self.numbered), chance, 1, gains)
        return CHANCE

    def numbered(self, position: Position) -> int:
        number = self.numbers.setdefault(position, len(self.positions))
        if number == len(self.positions):
            self.positions.append(position)
        return number

    def expand(self, edges: Edges, position: Position, number: Callable[[Position], int] | None) -> int:
        place, state = position
        step, policy = self.routine.steps[place], self.region.policy
        env = step.env(state)
        if not isinstance(step.instruction, Decide):
            play, rounds = partial(self.kernel, place, first=True), self.region.rounds
            self.add(edges, rounds(env, play) if rounds else play(env), number)
            return CHANCE
        lists = ([policy(place, env)],) if policy else lists_at(step, env)
        for option in options_of(lists):
            ends = self.kernel(step.next, env | {step.name: option})
            if len(ends.weights) > 1 and number:  # an option is one edge, even if it turns a card over
                edges.add(number((CHOSEN, (ends,))), 1, 1, [0] * len(edges.gains))
            else:
                self.add(edges, ends, number)
        owner = CHANCE if policy else step.instruction.chooser.owner
        return at_once(len(lists[1])) if owner == BOTH else owner

    def kernel(self, place: int, env: Env, *, first: bool = False) -> Table:
        """The result is the law of where one round leads from `place`. If `first` is set, `place` is the cut that the
        round starts from.
        """
        frontier = Frontier(self.routine, self.region.loops, self.stops, self.region.through)
        step, shuffles = self.routine.steps[place], self.routine.shuffles
        env = shuffles.before_round(env, frontier.drawer)
        if first and not isinstance(step.instruction, Head):
            frontier.wait(place, step.pack(env))
        else:
            frontier.enter(step.next if first else place, env)
        ends = frontier.run().table()
        if not frontier.drawer.own:
            return ends
        given = {lazy_roll for lazy_roll in ends.lazy_rolls if not lazy_roll.free}
        ends = transform(ends, partial(self.looked_at, lambda lazy_roll: lazy_roll not in given))
        return shuffles.after_round(rounded_if_bounded(ends))

    def looked_at(self, owns: Callable[[LazyRoll], bool], end: Position) -> Position:
        """A roll that goes round the loop again must be plain data, or no state would ever be found twice.

        What is known of a shuffle is plain data already.
        """
        place, state = end
        outer = set(lazy_rolls_in([*self.region.fixed.values(), *self.region.counters.values()]))
        owing = self.owing_slots(end, outer)
        look_at([state[slot] for slot, *_ in self.slots[place] if slot not in owing], outer)
        if place not in self.region.cuts:
            return end
        shuffles, step = self.routine.shuffles, self.routine.steps[place]
        shuffles.look_at([x for slot, x in enumerate(state) if slot not in owing], outer)
        if shuffles.keeps_cards and isinstance(step.instruction, Decide):
            lists_at(step, step.env(state))  # which turns over the cards that the player is shown
        return place, shuffles.at_cut(state, owns)

    def owing_slots(self, end: Position, outer: set[LazyRoll]) -> set[int]:
        """The result has the slots of the counters that have gained endless counts which can be unfolded, and which
        nothing else holds.
        """
        slots, held = set(), [lazy_roll for lazy_roll in lazy_rolls_in(end[1]) if lazy_roll not in outer]
        for slot, base, counter, modulus in self.slots[end[0]] if self.may_owe else ():
            if counter is not None and not modulus and isinstance(gain := subtract(end[1][slot], base), EndlessNumber):
                lazy_rolls = gain.inner()
                alone = all(
                    held.count(lazy_roll) == 1 and not lazy_roll.family and lazy_roll.source.unfolds
                    for lazy_roll in lazy_rolls
                )
                slots |= {slot} if alone and len(lazy_rolls) == len(gain.factors) else set()
        return slots

    def add(
        self, edges: Edges, ends: Table, number: Callable[[Position], int] | None, bases: Env | None = None
    ) -> None:
        """An edge is added for each of the `ends`. With no `number` for new states, every edge is an exit and no
        counter is put back.
        """
        for end, weight in ends.weights.items():
            if weight == 0:
                continue
            gains = [0] * len(edges.gains)
            owed: PendingReward = ()
            if type(end) is not Lost and number and (slots := self.slots[end[0]]):
                state = list(end[1])
                for slot, base, counter, modulus in slots:
                    if modulus:
                        base = add(base, remainder(subtract(state[slot], base), modulus))
                    if counter is not None:
                        gains[counter] = gain = subtract(state[slot], base)
                        if type(gain) is EndlessNumber and (counts := self.owed(gain, counter)):
                            gains[counter], owed = gain.shift, owed + counts
                    state[slot] = base if bases is None else bases[self.region.graph.live[end[0]][slot]]
                end = end[0], tuple(state)
            edges.add(self.target(edges, end, owed, number), weight, ends.total, gains)

    def owed(self, gain: EndlessNumber, counter: int) -> PendingReward | None:
        return owed_by(gain, counter) if self.may_owe and all(lazy_roll.free for lazy_roll in gain.inner()) else None

    def target(
        self, edges: Edges, end: Position | Lost, owed: PendingReward, number: Callable[[Position], int] | None
    ) -> int:
        if number and owed:
            return number((OWING, (end, owed)))
        return number(end) if number and not isinstance(end, Lost) and end[0] in self.region.cuts else edges.exit(end)

    def last_round(self, states: Indices, clock: Env) -> LastRound:
        return self.round_from([self.positions[number] for number in as_list(states)], clock)

    def round_from(self, positions: list[Position], clock: Env) -> LastRound:
        """One round is played from these positions, with the clock at another value. The result is a chain in which
        every edge is an exit.
        """
        edges = Edges(0)
        for done, (place, state) in enumerate(positions):
            budget().tick("Playing the last round", done, len(positions))
            step = self.routine.steps[place]
            self.expand(edges, (place, step.pack(step.env(state) | clock)), None)
            edges.close_state()
        return edges.chain()[0], list(edges.ends)

    def with_last_round(self, clock: Env) -> tuple[Chain, list[Position | Lost], list[Value]]:
        """The result is the chain with a second copy of each state. In that copy the clock is at another value, and
        every edge is an exit.
        """
        region, edges = self.region, self.edges
        late = Explorer(region._replace(counters=region.counters | clock))

        def goes_on(position: Position) -> int:
            raise OddlyError("This loop goes on after a symbol's number of rounds, so it has no formula.")

        edges.close_state()  # in place of the start
        for place, state in self.positions[1:]:
            ends = late.kernel(place, self.routine.steps[place].env(state) | clock, first=True)
            late.add(edges, ends, goes_on, region.counters)
            edges.close_state()
        chain, units = edges.chain()
        return chain, list(edges.ends), units


def _repays_arrays(states: int, done: int, work: float) -> bool:
    """Arrays pay once many states are known and many are waiting. A state whose round is much work counts as
    several.
    """
    each = max(work / done / USUAL_ROUND, 1)
    return states * each > THRESHOLDS.bulk_states and (states - done) * each >= THRESHOLDS.bulk_width


def lists_at(step: CompiledStep, env: Env) -> tuple[Sequence[Value], ...]:
    """The result has the list of a decision's options, and also its second list if it is paired."""
    assert isinstance(step.instruction, Decide)
    value = written_out(step.closure(env))
    sides = value if step.instruction.chooser.is_paired else [value]
    lists = tuple([coercion.items(side, "The options") for side in sides])
    if not all(lists):
        raise OddlyError("A decision needs at least one option.", None, step.value.span)
    return lists


def options_of(lists: Sequence[Sequence[Value]]) -> Sequence[Value]:
    """The result has the value that each edge of a decision gives, which is a pair if the decision has two lists."""
    return list(product(*lists)) if lists[1:] else lists[0]
