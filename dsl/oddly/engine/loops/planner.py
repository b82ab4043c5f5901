"""The planner decides what to do with the states that are waiting at a loop. `heads` and `tallies` carry that out.

A plan depends on those states: on how many there are, and on how many rounds each has left. So it is made when they
arrive, and again for each round that is run in step. `plan_for_arrivals` looks at all of them, and may part them into
groups that could share a chain. `plan_for_group` then looks at one group. No plan changes an answer.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from oddly.base import THRESHOLDS, Unsolved, budget
from oddly.engine.journal import noted
from oddly.engine.loops.faces import TallyWalk
from oddly.engine.loops.horizon import Horizon
from oddly.engine.loops.random_rounds import RandomRounds, random_rounds
from oddly.engine.loops.rows import TallyBody
from oddly.engine.states import Deferred, State
from oddly.engine.steps import CompiledStep, rounds_left
from oddly.ir.graph import Graph
from oddly.ir.loops import Loop
from oddly.ir.nodes import shown_name
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.splits import Drawer
from oddly.values.value import AbstractValue, Value, abstract_values_in, is_symbolic


class Route(Enum):
    """These are the ways of dealing with a loop. Each says itself in words, with a gap for the plan's `names`."""

    IN_STEP = "run a round of every state, in step"
    CATCH_UP = "run a round of the states that are furthest behind"
    APART = "part the states by {}"
    ROLL = "roll {} first"
    HAND_OVER = "ask for the law of its endless number of rounds"
    RANDOM_ROUNDS = "solve as a chain that rolls its number of rounds as it goes"
    ABSORB = "solve as an absorbing chain"
    STEP = "step as a chain while its rounds are alike"
    FORMULA = "find a formula in its number of rounds"
    ASK = "put it as one more question to its pool"
    WALK = "go face by face"
    SIEVE = "find which faces show, by inclusion and exclusion"


class LoopPlan(NamedTuple):
    """This is what to do with some states at the loop that has its head at `place`.

    `names` are the variables to part them by, or to roll. A route that builds a chain has a `horizon`, which says what
    need not be state. `phases` is for `Route.RANDOM_ROUNDS`, and `endless` is the number for `Route.HAND_OVER`.
    """

    graph: Graph
    place: int
    route: Route
    names: frozenset[str] = frozenset()
    horizon: Horizon | None = None
    phases: RandomRounds | None = None
    endless: EndlessNumber | None = None

    def described(self) -> str:
        owner = f" of {self.graph.owner.name}" if self.graph.owner else ""
        counters = self.horizon.counters if self.horizon else ()
        aside = f", with {_in_words(counters)} kept out of its states" if counters else ""
        return f"the loop at {self.place}{owner}: {self.route.value.format(_in_words(self.names))}{aside}"


def _in_words(names: Iterable[str]) -> str:
    return ", ".join(sorted({shown_name(name) or "a hidden variable" for name in names}))


def _plan(loop: Loop, route: Route, **details: Value) -> LoopPlan:
    plan = LoopPlan(loop.graph, loop.head, route, **details)
    return plan if route is Route.APART and not plan.names else noted(plan, loop, route)


def plan_for_arrivals(step: CompiledStep, states: Sequence[State]) -> LoopPlan:
    """The result is the plan for all the states at the head `step`."""
    loop, left = step.loop, [rounds_left(step, step.env(state)) for state in states]
    # A loop without chance waits here only to forget cards, or because its number of rounds is not a plain number.
    if not loop.random and step.paused and not any(isinstance(rounds, AbstractValue) for rounds in left):
        return _plan(loop, Route.IN_STEP)
    counted = all(type(rounds) is int for rounds in left)
    if counted and len(states) > 1 and _can_catch_up(step, states, left):
        return _plan(loop, Route.CATCH_UP)
    if counted and all(_in_step(loop, rounds, len(states)) for rounds in set(left)):
        return _plan(loop, Route.IN_STEP)
    # States with different constants or clocks belong to different chains.
    clocks = {name for name, total in loop.totals.items() if total.tick}
    constants = set(step.live) - loop.writes
    if counted and _is_wide(min(left), len(states)) and not any(abstract_values_in(states)):
        limits = [test.limit.free for total in loop.totals.values() for test in total.tests]
        constants &= step.value.free.union(*limits)  # the others can be state, so that the crowd stays together
    return _plan(loop, Route.APART, names=_differing(step, states, clocks | constants))


def plan_for_group(step: CompiledStep, states: Sequence[State], crowd: int, drawer: Drawer) -> LoopPlan:
    """The result is the plan for states that agree in their constants and clocks, among a `crowd` that arrived."""
    loop, env = step.loop, step.env(states[0])
    horizon, left = Horizon(loop, env), rounds_left(step, env)
    if _group_in_step(loop, horizon.rounds, left, len(states), crowd):
        return _plan(loop, Route.IN_STEP)
    if int not in (type(left), type(horizon.rounds)) and (totals := _differing(step, states, loop.totals)):
        return _plan(loop, Route.APART, names=totals)  # they will be rewards, which start from one value
    if type(left) is int and horizon.rounds == math.inf:  # it reads its counter, so all is state, and none comes twice
        horizon.counters, horizon.moduli = {}, {}
    if (is_symbolic(left) and not is_symbolic(horizon.rounds)) or (is_symbolic(horizon.rounds) and horizon.moduli):
        raise Unsolved("A loop can repeat a symbol's number of times only if it does not read its own counter.")
    held = {name for state in states for name, value in zip(step.live, state) if type(value) is Deferred}
    if touched := held & (loop.reads | loop.writes):
        return _plan(loop, Route.ROLL, names=frozenset(touched))
    if phases := random_rounds(drawer, loop, horizon, states):
        return _plan(loop, Route.RANDOM_ROUNDS, horizon=horizon, phases=phases)
    if endless := next((x for x in (horizon.rounds, left) if isinstance(x, EndlessNumber)), None):
        return _plan(loop, Route.HAND_OVER, endless=endless)
    if horizon.rounds == math.inf:
        return _plan(loop, Route.ABSORB, horizon=horizon)
    return _plan(loop, Route.FORMULA if isinstance(horizon.rounds, AbstractValue) else Route.STEP, horizon=horizon)


def plan_for_tally(body: TallyBody, walk: TallyWalk | None) -> LoopPlan:
    """The result is the plan for a loop over `tally`. There is no `walk` for a pool that is not yet listed."""
    route = Route.ASK if walk is None else Route.SIEVE if _suits_sieve(walk) else Route.WALK
    return noted(LoopPlan(body.routine.graph, body.place, route), body, route)


def _suits_sieve(walk: TallyWalk) -> bool:
    """With at least as many dice as faces, any set of faces can show, so the body meets no impossible state."""
    if (
        walk.body.reads_counts
        or walk.transitions.rolls
        or walk.added
        or not len(walk.dealers) == len(walk.windows) == 1
    ):
        return False
    [dice], [window] = walk.dealers, walk.windows
    whole = not dice.cards and all(type(weight) is int for weight in dice.weights)
    return whole and window.stop - window.start == dice.size >= len(walk.faces) and dice.onward[0] <= dice.size**2


def _differing(step: CompiledStep, states: Sequence[State], names: Iterable[str]) -> frozenset[str]:
    """The result has those of the variables whose values are not the same in all the states."""
    slots = [(name, step.live.index(name)) for name in names if name in step.live]
    return frozenset(name for name, n in slots if len({state[n] for state in states}) > 1)


def _can_catch_up(step: CompiledStep, states: Sequence[State], left: list[int]) -> bool:
    """States that count to one end from different counts can meet, if those that are behind go first."""
    ends = {state[step.live.index(name)] for name in step.value.parts[0].free for state in states}
    return min(left) < max(left) and len(ends) <= 1


def _in_step(loop: Loop, rounds: int, states: int) -> bool:
    """Running so many states in step for so many rounds is quicker than building a chain, if this is true."""
    if rounds >= THRESHOLDS.many_rounds and len(loop.exits) == 1:  # nothing can end it early
        budget().need_states(rounds, "This loop", "rounds")
    holds = loop.writes.intersection(loop.graph.live[loop.head], loop.graph.deferrable)  # a held total is one state
    if not loop.writes.isdisjoint(loop.graph.averaged):  # only going in step can merge these
        return True
    return not _is_wide(rounds, states) and (
        rounds < THRESHOLDS.few_rounds
        or (states < THRESHOLDS.few_states and (rounds < THRESHOLDS.many_rounds or bool(holds)))
    )


def _group_in_step(loop: Loop, alike: Value, left: Value, size: int, crowd: int) -> bool:
    """This is `_in_step` for `size` states of a `crowd`, with rounds `left`, of which the next so many are `alike`."""
    if type(alike) is int:  # a crowd is wide only if it goes into one chain
        return _in_step(loop, alike, max(size, min(crowd, THRESHOLDS.few_states)))
    in_bulk = type(left) is int and alike == math.inf and _is_wide(left, size)
    return type(left) is int and not (in_bulk and loop.writes.isdisjoint(loop.graph.averaged))


def _is_wide(rounds: int, states: int) -> bool:
    """Exploring so many rounds of so many states in bulk repays setting it up, if this is true."""
    return rounds > 1 and states >= THRESHOLDS.wide_states and states * rounds >= THRESHOLDS.wide_steps
