"""This module runs a loop whose number of rounds is an endless roll, as in `for i in 1..geometric(p)`.

If nothing else reads that roll, it can be made as the loop goes. Its variable then holds a *phase*: so many rounds for
certain, and the counts that are still owed. There are finitely many phases, so the loop is a chain again. The clock's
tests see only whether a round is the last, so for each round the variable gets a number that says as much.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from oddly.engine.edges import PendingReward, owed_by, unfolded
from oddly.engine.loops.exits import solved
from oddly.engine.loops.explorer import Explorer
from oddly.engine.loops.horizon import Horizon
from oddly.engine.regions import Region
from oddly.engine.run import current
from oddly.engine.states import Env, Position, State
from oddly.ir.core import summands
from oddly.ir.loops import Loop
from oddly.ir.nodes import Var
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import Lost, Point, Table
from oddly.maths.splits import Drawer, bind, lazy_rolls_in, together, transform
from oddly.maths.sums import is_poisson, poisson_many
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.value import Value


class RoundsLeft(NamedTuple):
    """The rounds that follow this one are so many for `certain`, plus the counts that are still `owed`."""

    certain: int
    owed: PendingReward


class RandomRounds:
    """The variable `holder` has the value `offset + sign * rounds`. It is the `clock`, or the limit that the clock is
    tested against.
    """

    def __init__(self, loop: Loop, horizon: Horizon, holder: str, clock: str, offset: int, sign: int) -> None:
        self.loop, self.rounds, self.base = loop, horizon.rounds, horizon.counters[clock]
        self.holder, self.clock, self.offset, self.sign = holder, clock, offset, sign
        self.slot = loop.graph.live[loop.head].index(holder)
        self.first = RoundsLeft(self.rounds.shift, owed_by(self.rounds) or ())

    def started(self, state: State) -> State:
        return self.with_phase(state, self.first)

    def with_phase(self, state: State, phase: RoundsLeft) -> State:
        return (*state[: self.slot], phase, *state[self.slot + 1 :])

    def ends(self, region: Region, entry: Table) -> Table:
        counters = {name: base for name, base in region.counters.items() if name != self.holder}
        fixed = {name: x for name, x in region.fixed.items() if name != self.holder}
        return solved(region._replace(counters=counters, fixed=fixed, rounds=self.round), entry)

    def round(self, env: Env, play: Callable[[Env], Table]) -> Table:
        (certain, owed), head = env[self.holder], self.loop.head
        if owed and not certain:  # no round is played until it is known whether this is the last
            state = tuple(env.values())
            phases = ((RoundsLeft(gain, still), chance) for chance, _, gain, still in unfolded(owed))
            return Table.of(((head, self.with_phase(state, phase)), chance) for phase, chance in phases)
        # A clock that keeps its remainder is that far ahead of where it started.
        ahead = 0 if self.holder == self.clock else abs(subtract(env[self.clock], self.base))
        ends = play(env | {self.holder: self.offset + self.sign * (min(certain, 1) + ahead)})

        def going_on(end: Value) -> Value:
            if type(end) is Lost or end[0] != head:
                return end
            if not certain:  # the test that turned did not end the loop
                self.rounds.ask_for_law()
            return head, self.with_phase(end[1], RoundsLeft(certain - 1, owed))

        return ends.map(going_on)


class AlikeRounds(RandomRounds):
    """A Poisson number of rounds has no phases. But if a round changes nothing except to add to one total, then all but
    the last are so many rolls of one die. Any other loop asks for the number's values one by one, and so does one in
    a recursion that is still being solved, whose rounds may not all come back.
    """

    def started(self, state: State) -> State:
        return state

    def ends(self, region: Region, entry: Table) -> Table:
        return bind(entry, partial(self.ends_from, region)).table()

    def ends_from(self, region: Region, start: Position) -> Table:
        (head, state), live = start, self.loop.graph.live
        env, play = dict(zip(live[head], state)), partial(Explorer(region).kernel, head, first=True)
        last, middle = (play(env | {self.holder: self.offset + self.sign * left}) for left in (0, 1))
        onward, out = ({type(end) is not Lost and end[0] == head for end in ends.weights} for ends in (middle, last))
        reads_clock = region.moduli or any(self.clock in live[x] for x in self.loop.exits)
        if current().cycle or False in onward or True in out or reads_clock:
            self.rounds.ask_for_law()
        changed = {name for _, after in middle.weights for name, x in zip(live[head], after) if x != env[name]}
        name, *others = changed - {self.holder, self.clock} or [self.clock]
        if others or name not in region.counters:
            self.rounds.ask_for_law()
        slot = live[head].index(name)
        die = Point(0) if name == self.clock else middle.map(lambda end: subtract(end[1][slot], state[slot]))
        gains = poisson_many(Point(self.rounds), die) or self.rounds.ask_for_law()

        def with_gain(pair: tuple[Position, Value]) -> Position:
            (place, after), gain = pair
            return place, tuple([add(x, gain) if own == name else x for own, x in zip(live[place], after)])

        return transform(together([last, gains]), with_gain)


def random_rounds(drawer: Drawer, loop: Loop, horizon: Horizon, states: Sequence[State]) -> RandomRounds | None:
    rounds, live = horizon.rounds, loop.graph.live[loop.head]
    if not isinstance(rounds, EndlessNumber) or rounds.direction() <= 0 or not (owed_by(rounds) or is_poisson(rounds)):
        return None
    lazy_rolls, env = set(rounds.inner()), dict(zip(live, states[0]))
    holder = next((name for name in live if not lazy_rolls.isdisjoint(lazy_rolls_in([env[name]]))), None)
    if holder is None or not isinstance(held := env[holder], EndlessNumber):
        return None
    others = [x for state in states for name, x in zip(live, state) if name != holder]
    offset, clock = subtract(held, multiply(sign := held.direction(), rounds)), _only_reader(loop, holder, sign)
    if type(offset) is not int or clock not in horizon.counters or not drawer.law_of(held, others):
        return None
    return (RandomRounds if owed_by(rounds) else AlikeRounds)(loop, horizon, holder, clock, offset, sign)


def _only_reader(loop: Loop, holder: str, sign: int) -> str | None:
    """The result is the clock that `holder` is, or that runs towards it. It is `None` if anything else reads `holder`,
    in the loop or after.
    """
    graph = loop.graph
    if any(holder in graph.live[place] for place in loop.exits):
        return None
    if holder in loop.totals:
        return holder if loop.totals[holder].tick else None
    code = [graph.code[place].value for place in loop.inside - {loop.head} if not graph.is_idle(place)]
    reads = {node for value in code for node in value.walk() if holder in node.reads(frozenset())}
    for name, total in loop.totals.items():
        terms = (term for test in total.tests if test.relation != "%" for term in summands(test.limit))
        if reads <= {term for factor, term in terms if isinstance(term, Var) and factor * sign * total.tick > 0}:
            return name
    return None
