"""A frontier runs a graph by dynamic programming: every state moves forward in step, and equal states merge.

A state is the values of the variables that are still to be read. `waiting` holds the weights of the states at each
barrier, and the lowest-numbered barrier is always dealt with first.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from oddly.base import THRESHOLDS, OddlyError, budget
from oddly.base.limits import SafePoint
from oddly.engine import laws
from oddly.engine.census import Census, working_on
from oddly.engine.states import Deferred, Env, Particle, State
from oddly.engine.steps import NEVER, CompiledStep, Routine
from oddly.ir.graph import Decide, Head, Return, Tally
from oddly.ir.nodes import Expr
from oddly.maths.cards.states import gathered
from oddly.maths.endless.colouring import coloured
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import Law, Lost, Point, Table, Weight, Weights
from oddly.maths.pools.sequence import Independent
from oddly.maths.splits import Drawer, NeedsDistribution, Split

CARRIED_LISTS = 40  # times as many as are otherwise listed
# Takes over the particles at the start of a loop, and gives them back to the frontier where they leave it.
Loops = Callable[["Frontier", int, list[Particle]], None]


class Frontier:
    """The outcomes of a frontier are returned values, or pairs `(place, state)` at its `stops`. It leaves loops to
    `loops`.
    """

    def __init__(
        self, routine: Routine, loops: Loops, stops: Collection[int] = (), through: Collection[int] = ()
    ) -> None:
        self.routine, self.loops, self.stops, self.through = routine, loops, stops, through
        self.waiting: dict[int, Weights] = {}
        self.out = Weights()
        self.drawer = Drawer()
        self.arrivals = 0
        self.in_hand: tuple[int, Collection[State]] = 0, ()

    def enter(self, place: int, env: Env, weight: Weight = 1, total: int = 1, pauses: Collection[int] = ()) -> None:
        place = self.routine.execute(place, env, self.stops, self.through, pauses)
        if place < 0:
            self.out.add(Lost.NEVER if place == NEVER else Lost.REJECTED, weight, total)
        elif place in self.stops:
            self.out.add((place, self.routine.steps[place].pack(env)), weight, total)
        else:
            self.wait(place, self.routine.steps[place].pack(env), weight, total)

    def wait(self, place: int, state: State, weight: Weight = 1, total: int = 1) -> None:
        waiting = self.waiting.get(place) or self.waiting.setdefault(place, Weights())
        waiting.add(state, weight, total)
        self.arrivals += 1
        if not self.arrivals & 255:
            budget().tick(None if self.stops else "Following states", len(self.in_hand[1]), None)
            waiting.check("This program")

    def resume(self, ends: Table, weight: Weight = 1, total: int = 1) -> None:
        """The frontier goes on from the positions at which a loop was left, whose law is `ends`."""
        ends = self.drawer.draw(ends)
        for end, share in ends.weights.items():
            if type(end) is Lost:
                self.out.add(end, weight * share, total * ends.total)
            else:
                self.enter(end[0], self.routine.steps[end[0]].env(end[1]), weight * share, total * ends.total)

    def census(self) -> Census:
        """The result is a census of the states at the place that has the most."""
        waiting = [(place, [state for part in w.over.values() for state in part]) for place, w in self.waiting.items()]
        place, states = max([self.in_hand, *waiting], key=lambda pair: len(pair[1]))
        listed = list(states)
        return Census(self.routine.graph, len(listed), lambda number: (place, listed[number]))

    def run(self) -> Law:
        if self.stops:  # it is one round of something larger
            return self.finish()
        with working_on(self.census):
            return self.finish()

    def finish(self) -> Law:
        while self.waiting:
            place = min(self.waiting)
            step, states = self.routine.steps[place], self.waiting.pop(place).table()
            self.in_hand = place, states.weights
            if not self.stops:
                budget().used("dynamic programming over up to {:,} states at a time", len(states.weights))
            entries = [(state, weight, states.total) for state, weight in states.weights.items()]
            try:
                if isinstance(step.instruction, Head | Tally):
                    self.loops(self, place, entries)
                elif isinstance(step.instruction, Decide):
                    raise laws.stray_decision()
                elif not isinstance(step.instruction, Return):
                    self.advance(step, entries)
                elif lazy := self.give_back(step, entries):
                    return lazy
            except OddlyError as error:
                raise error.at(step.instruction.span) from None
        self.drawer.release()
        return self.out.table()

    def refined(self, entry: Particle, split: Split) -> Iterator[Particle]:
        state, weight, total = entry
        for case, share, whole in self.drawer.refine(state, split):
            if type(case) is Lost:
                self.out.add(case, weight * share, total * whole)
            else:
                yield case, weight * share, total * whole

    def handed_over(self, step: CompiledStep, entry: Particle, split: Split) -> list[Particle]:
        """If this instruction is the last to read an endless number, the result has the state with that number's law in
        its place. Otherwise it is empty.
        """
        if not isinstance(split, NeedsDistribution) or isinstance(step.instruction, Tally):
            return []
        state, weight, total = entry
        later = {name for place in step.instruction.targets for name in self.routine.steps[place].live} - {step.name}
        for n, x in enumerate(state):
            holds = isinstance(x, EndlessNumber) and split.lazy_roll in x.inner() and step.live[n] not in later
            if holds and (law := self.drawer.law_of(x, state[:n] + state[n + 1 :])):
                return [((*state[:n], Deferred(law), *state[n + 1 :]), weight, total)]
        return []

    def coloured(
        self, step: CompiledStep, entry: Particle, split: Split, evaluate: Callable[[Expr, Env], Law]
    ) -> tuple[Law, list[Particle]] | None:
        """If this instruction rolls a Poisson number of dice, the result has its value, and the state that fits it."""
        if not isinstance(split, NeedsDistribution) or isinstance(step.instruction, Tally):
            return None
        (state, weight, total), env = entry, step.env(entry[0])

        def law_given(name: str, law: Law) -> Law:
            return evaluate(step.value, env | {name: Deferred(law)})

        for name, x in env.items():
            holds = name in step.value.free and isinstance(x, EndlessNumber) and split.lazy_roll in x.inner()
            if holds and (pair := coloured(x, partial(law_given, name), self.drawer, state)):
                return Point(pair[0]), [(pair[1], weight, total)]
        return None

    def evaluated(
        self, step: CompiledStep, entries: list[Particle], evaluate: Callable[[Expr, Env], Law] = laws.remembered_law
    ) -> list[tuple[Law, list[Particle]]]:
        """The result has each law that the instruction's value can have, with the states that give it that law."""
        by_inputs: dict[State, tuple[Law, list[Particle]]] = {}
        for done, entry in enumerate(entries):  # splitting a state adds its cases to the end
            env = step.env(entry[0])
            inputs = step.inputs(env)
            if done & 63 == 63:
                self.out.check()
            try:
                group = by_inputs.get(inputs) or by_inputs.setdefault(inputs, (evaluate(step.value, env), []))
            except Split as split:
                handed = self.handed_over(step, entry, split)
                if not handed and (own_group := self.coloured(step, entry, split, evaluate)):
                    by_inputs[inputs, done] = own_group
                else:
                    entries += handed or self.refined(entry, split)
            else:
                group[1].append(entry)
        return list(by_inputs.values())

    def advance(self, step: CompiledStep, entries: list[Particle]) -> None:
        if step.gathers:
            slot, owns = step.live.index(step.name), self.drawer.own.__contains__
            entries = [(gathered(state, slot, owns), weight, total) for state, weight, total in entries]
        groups = self.evaluated(step, entries)
        for law, members in groups:
            if step.unused and law.closed:
                law = Point(None)
            elif step.averages and not self.stops and law.summable and not law.lazy and type(law) is not Point:
                law = Point(law.mean())
            elif step.defers and not self.stops and (len(groups) == 1 or law.lazy) and _worth_deferring(law):
                law = Point(Deferred(law))
            elif self.stops and step.carried and isinstance(law, Independent):  # it is bound to be listed in the end
                law = law.listed(CARRIED_LISTS * THRESHOLDS.few_lists)
            table = self.drawer.draw(law)
            budget().safe_point(SafePoint.BETWEEN_STATES, len(members) * len(table.weights))
            for state, weight, total in members:
                before, whole = step.env(state), total * table.total
                for outcome, share in table.weights.items():
                    if type(outcome) is Lost:
                        self.out.add(outcome, weight * share, whole)
                    else:
                        env = before.copy()
                        self.enter(step.act(env, outcome), env, weight * share, whole, step.pauses)

    def give_back(self, step: CompiledStep, entries: list[Particle]) -> Law | None:
        """The states return their values. If they are the only way out, the result is their law itself, which may then
        never need its table.
        """
        groups = self.evaluated(step, entries)
        for law, members in groups:
            if len(groups) > 1 and type(law) is Point:
                for _, weight, total in members:
                    self.out.add(law.value, weight, total)
                continue
            weights = Weights()
            for _, weight, total in members:
                weights.add(None, weight, total)
            share = weights.table()
            if share.weights[None] == share.total and not (self.waiting or self.out.over or self.drawer.own):
                return law
            self.out.mix(law.table(), share.weights[None], share.total)
        return None


def _worth_deferring(law: Law) -> bool:
    return law.closed and (law.lazy or not isinstance(law, Point))
