"""States at the head of a loop: go round in step, or solve the loop as a chain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from oddly.base import THRESHOLDS, OddlyError, budget
from oddly.engine import growth, laws
from oddly.engine.frontier import Frontier, Particle
from oddly.engine.loops import tallies
from oddly.engine.loops.explorer import explore, look_at
from oddly.engine.loops.horizon import Horizon
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Deferred, Env, Position, State
from oddly.engine.steps import Step, rounds_left, routine_of
from oddly.exact.chains.absorption import Absorption
from oddly.exact.chains.methods import stepper_for
from oddly.exact.chains.rewards import Reward
from oddly.exact.endless.polynomials import endless
from oddly.exact.law import Law, Lost, Point, Table, Weights
from oddly.exact.splits import Split, bind, together
from oddly.ir.graph import Graph, Tally
from oddly.ir.loops import Loop, loops_of
from oddly.passes.pipeline import optimised
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import ends as both_ends
from oddly.values.bounds import no_bounds_on_formulas, precision
from oddly.values.value import Special, Value, specials_in

FIRST_CUT, LAST_CUT = 256, 300_000


def law_of_graph(graph: Graph, env: Env) -> Law:
    """From a graph as lowered."""
    if (graph := optimised(graph)).expression and graph.expression.free <= env.keys():
        return laws.law(graph.expression, env)
    frontier = Frontier(routine := routine_of(graph), enter)
    frontier.enter(graph.start, routine.unset | env)
    return frontier.run()


def enter(frontier: Frontier, head: int, entries: list[Particle]) -> None:
    if isinstance(frontier.routine.graph.code[head], Tally):
        return tallies.enter(frontier, head, entries)
    step, loop = frontier.routine.steps[head], loops_of(frontier.routine.graph)[head]
    left = [rounds_left(step, step.env(state)) for state, _, _ in entries]
    if all(type(rounds) is int and _in_step(loop, rounds, len(entries)) for rounds in left):
        return _go_round(frontier, step, entries)
    # Loops that are entered with different constants or totals so far are different chains.
    shared = [n for n, name in enumerate(step.live) if name not in loop.writes or name in loop.totals]
    groups: dict[State, list[Particle]] = {}
    for entry in entries:
        groups.setdefault(tuple([entry[0][n] for n in shared]), []).append(entry)
    for members in groups.values():
        try:
            _enter_group(frontier, loop, members, len(entries))
        except Split as split:
            for entry in members:
                for case in frontier.refined(entry, split):
                    frontier.wait(head, *case)
    return None


def _in_step(loop: Loop, rounds: int, states: int) -> bool:
    if rounds >= THRESHOLDS.many_rounds and len(loop.exits) == 1:  # nothing can end it early
        budget().need_states(rounds, "This loop", "rounds")
    holds = loop.writes.intersection(loop.graph.live[loop.head], loop.graph.deferrable)  # a held total is one state
    return rounds < THRESHOLDS.few_rounds or (
        states < THRESHOLDS.few_states and (rounds < THRESHOLDS.many_rounds or bool(holds))
    )


def _go_round(frontier: Frontier, step: Step, entries: list[Particle]) -> None:
    budget().tick()
    for state, weight, total in entries:
        frontier.enter(step.next, step.env(state), weight, total)


def _enter_group(frontier: Frontier, loop: Loop, members: list[Particle], crowd: int) -> None:
    step = frontier.routine.steps[loop.head]
    env = step.env(members[0][0])
    horizon, left = Horizon(loop, env), rounds_left(step, env)
    if _in_step(loop, horizon.rounds, crowd) if type(horizon.rounds) is int else type(left) is int:
        return _go_round(frontier, step, members)
    symbolic = isinstance(horizon.rounds, Special)
    if (isinstance(left, Special) and not symbolic) or (symbolic and horizon.moduli):
        raise OddlyError("A loop can repeat a symbol's number of times only if it does not read its own counter.")
    touched = [n for n, name in enumerate(step.live) if name in loop.reads or name in loop.writes]
    if any(type(state[n]) is Deferred for state, _, _ in members for n in touched):
        return _roll_deferred(frontier, loop.head, members, touched)
    weights, changing = (
        Weights(),
        [n for n, name in enumerate(step.live) if name in loop.writes - horizon.counters.keys()],
    )
    for state, weight, total in members:
        look_at([state[n] for n in changing], set())
        if weight == 0:  # it was rounded down, and where it leads is not explored
            frontier.out.add(Lost.UNEXPLORED, 0, 1)
        else:
            weights.add((loop.head, state), weight, total)
    if not (start := weights.table()).weights:
        return None
    share = sum(start.weights.values())
    entry = Point(next(iter(start.weights))) if len(start.weights) == 1 else _normalised(start, share)
    return frontier.resume(_ends(loop, horizon, env, entry, with_tail=not frontier.stops), share, start.total)


def _roll_deferred(frontier: Frontier, head: int, members: list[Particle], touched: list[int]) -> None:
    for state, weight, total in members:
        laws = [x.law if type(x) is Deferred and n in touched else Point(x) for n, x in enumerate(state)]
        states = frontier.drawer.draw(together(laws))
        for drawn, share in states.weights.items():
            frontier.wait(head, drawn, weight * share, total * states.total)


def _ends(loop: Loop, horizon: Horizon, env: Env, entry: Table, *, with_tail: bool) -> Table:
    fixed = {name: value for name, value in env.items() if name not in loop.writes}
    region = Region(
        loop.graph, enter, frozenset(loop.inside), frozenset([loop.head]), horizon.counters, {}, fixed, horizon.moduli
    )
    if with_tail:
        unread = {*horizon.counters, *(name for name, value in fixed.items() if any(specials_in([value])))}
        region = region._replace(tail=loop.tail(unread))
    if horizon.rounds == math.inf:
        return solved(region._replace(cuts=region.cuts | loop.inner_heads()), entry)
    if isinstance(horizon.rounds, Special):
        from oddly.engine.loops.repeats import symbolic_rounds

        return symbolic_rounds(region, entry, horizon, rolls=loop.random)
    return _stepped(region._replace(counters={}, clock=horizon.clocks_after(0)), entry, horizon)


def _normalised(start: Table, share: Value) -> Table:
    if type(share) is int:
        return Table(start.weights, share)
    return Table.of((position, weight / share) for position, weight in start.weights.items())


def solved(region: Region, entry: Table) -> Table:
    """The law of where the region is left."""
    try:
        explored = explore(region, entry)
        absorption = Absorption(explored.chain)
    except growth.Unbounded:
        if (bits := precision()) is None:
            raise
        explored, absorption = _cut_short(region, entry, bits)
    names = list(region.counters)
    read = [{k for k, end in enumerate(explored.ends) if _slot(region, end, name) is not None} for name in names]
    unbounded = [absorption.structure.unbounded_exits(n) if ways else ways for n, ways in enumerate(read)]
    # A total with a largest value may as well be state, and then it is known jointly with everything else.
    finite = {name for name, ways, far in zip(names, read, unbounded) if ways and not far}
    if finite and not absorption.may_never_end and Lost.UNEXPLORED not in explored.ends:
        return solved(region._replace(counters={n: v for n, v in region.counters.items() if n not in finite}), entry)
    ends = [*explored.ends, *([Lost.NEVER] if absorption.may_never_end else [])]

    def outcome(way: int) -> Table:
        with_totals = any(way in ways for ways in read)
        return _with_totals(region, explored, absorption, way, unbounded) if with_totals else Point(ends[way])

    return bind(Table.of(enumerate(absorption.chances)), outcome).table()


def _slot(region: Region, end: Position | Lost, name: str) -> int | None:
    live = () if isinstance(end, Lost) else region.graph.live[end[0]]
    return live.index(name) if name in live else None


def _with_totals(
    region: Region, explored: Explored, absorption: Absorption, way: int, unbounded: list[set[int]]
) -> Table:
    end = explored.ends[way]
    assert not isinstance(end, Lost)
    slots = {n: slot for n, name in enumerate(region.counters) if (slot := _slot(region, end, name)) is not None}
    state, family = list(end[1]), object() if len(slots) > 1 else None
    for n, slot in slots.items():
        count = Reward(absorption, n, way)
        unit, base = multiply(explored.units[n], count.sign), state[slot]
        if way not in unbounded[n] and not family and not count.signed and isinstance(count.chance, Fraction):
            sizes = Table.of(_all_terms(count))
            return sizes.map(lambda k: (end[0], (*state[:slot], add(base, multiply(unit, k)), *state[slot + 1 :])))  # noqa: B023
        state[slot] = endless(count, unit, base, family)
    return Point((end[0], tuple(state)))


def _all_terms(count: Reward) -> Iterator[tuple[int, Value]]:
    first = 8
    while both_ends(sum(count.terms(first)))[1] < 1:
        first *= 2
    return enumerate(count.terms(first))


def _cut_short(region: Region, entry: Table, bits: int) -> tuple[Explored, Absorption]:
    """Explore more and more, until the weight that reaches the edge is too little to matter."""
    most = FIRST_CUT
    while True:
        explored = explore(region, entry, most=most)
        if not explored.chain.rational:
            raise no_bounds_on_formulas()
        absorption = Absorption(explored.chain)
        beyond = absorption.chances[explored.ends.index(Lost.UNEXPLORED)] if Lost.UNEXPLORED in explored.ends else 0
        if both_ends(beyond)[1] * 2 ** (bits + 1) <= 1:
            return explored, absorption
        if most > LAST_CUT // 4:
            message = f"After {most:,} states, runs with a chance of {float(beyond):.2g} are still not settled."
            raise growth.Unbounded(message, "Ask for fewer --digits, or keep the growing variable within bounds.")
        most *= 4


def _stepped(region: Region, entry: Table, horizon: Horizon) -> Table:
    """The rounds in which no test of a clock can turn are all alike. Then one is played with the clocks as they are."""
    explored = explore(region, entry, rounds := horizon.rounds)
    stepper, chances = stepper_for(explored.chain, rounds), dict[Value, Value]()

    def record(end: Position | Lost, chance: Value) -> None:
        chances[end] = chances[end] + chance if end in chances else chance

    for (done, way), chance in stepper.run(rounds).items():
        end = explored.ends[way]
        if not isinstance(end, Lost):
            named = zip(region.graph.live[end[0]], end[1])
            end = (
                end[0],
                tuple([add(x, horizon.put_back(name, done)) if name in horizon.ticks else x for name, x in named]),
            )
        record(end, chance)
    if len(playing := stepper.in_play()):
        last, ends = explored.last_round(playing, horizon.clocks_after(rounds))
        for end, chance in zip(ends, stepper.finish(last)):
            record(end, chance)
    return Table.of(chances.items())
