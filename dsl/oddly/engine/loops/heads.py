"""States at the head of a loop: go round in step, or solve the loop as a chain."""

from __future__ import annotations

import math

from oddly.base import THRESHOLDS, OddlyError, budget
from oddly.base.limits import SafePoint
from oddly.engine import laws
from oddly.engine.frontier import Frontier, Particle
from oddly.engine.loops import tallies
from oddly.engine.loops.clocks import stepped
from oddly.engine.loops.exits import solved_in_pieces
from oddly.engine.loops.explorer import look_at
from oddly.engine.loops.horizon import Horizon
from oddly.engine.loops.means import with_means
from oddly.engine.loops.random_rounds import random_rounds
from oddly.engine.regions import Region
from oddly.engine.states import Deferred, Env, State
from oddly.engine.steps import Step, rounds_left, routine_of
from oddly.exact.cards.decks import Card
from oddly.exact.cards.states import forgotten, renamed, shuffles_in
from oddly.exact.endless.polynomials import LeafPolynomial
from oddly.exact.law import Law, Lost, Point, Table, Weights
from oddly.exact.splits import Split, together
from oddly.ir.graph import Graph, Tally
from oddly.ir.loops import Loop, loops_of
from oddly.values.value import AbstractValue, Value, abstract_values_in, is_symbolic


def run_graph(graph: Graph, env: Env) -> Law:
    """The law of what it returns. It has been through the passes."""
    if graph.expression and graph.expression.free <= env.keys():
        return laws.law(graph.expression, env)
    frontier = Frontier(routine := routine_of(graph), enter)
    env = routine.unset | env
    if handed := {name: x.law for name, x in env.items() if type(x) is Deferred}:
        rolls = frontier.drawer.draw(together(list(handed.values())))
        for values, weight in rolls.weights.items():
            frontier.enter(graph.start, env | dict(zip(handed, values)), weight, rolls.total)
    else:
        frontier.enter(graph.start, env)
    return frontier.run()


def enter(frontier: Frontier, head: int, entries: list[Particle]) -> None:
    if isinstance(frontier.routine.graph.code[head], Tally):
        return tallies.enter(frontier, head, entries)
    step, loop = frontier.routine.steps[head], loops_of(frontier.routine.graph)[head]
    if loop.graph.averaged:
        entries = with_means(frontier, step, entries)
    if loop.graph.deals:
        entries = _forgetful(frontier, entries)
    left = [rounds_left(step, step.env(state)) for state, _, _ in entries]
    if not loop.random and not any(isinstance(rounds, AbstractValue) for rounds in left) and loop.graph.deals:
        return _go_round(frontier, step, entries)
    counted = all(type(rounds) is int for rounds in left)
    if counted and len(entries) > 1 and _can_catch_up(step, entries, left):
        return _let_catch_up(frontier, head, entries, left)
    if counted and all(_in_step(loop, rounds, len(entries)) for rounds in set(left)):
        return _go_round(frontier, step, entries)
    # Loops that are entered with different constants or clocks are different chains.
    clocks = {name for name, total in loop.totals.items() if total.tick}
    constants = set(step.live) - loop.writes
    if counted and _is_wide(min(left), len(entries)) and not any(abstract_values_in(state for state, _, _ in entries)):
        limits = [test.limit.free for total in loop.totals.values() for test in total.tests]
        constants &= step.value.free.union(*limits)  # the others can be state, so that the crowd stays together
    return _enter_apart(frontier, loop, entries, clocks | constants, len(entries))


def _forgetful(frontier: Frontier, entries: list[Particle]) -> list[Particle]:
    merged = Weights()
    for state, weight, total in entries:
        merged.add(forgotten(state, frontier.drawer.own.__contains__), weight, total)
    states = merged.table()
    return [(state, weight, states.total) for state, weight in states.weights.items()]


def _enter_apart(frontier: Frontier, loop: Loop, entries: list[Particle], names: set[str], crowd: int) -> None:
    shared = [n for n, name in enumerate(loop.graph.live[loop.head]) if name in names]
    groups: dict[State, list[Particle]] = {}
    for entry in entries:
        groups.setdefault(tuple([entry[0][n] for n in shared]), []).append(entry)
    for members in groups.values():
        try:
            _enter_group(frontier, loop, members, crowd)
        except Split as split:
            for entry in members:
                for case in frontier.refined(entry, split):
                    frontier.wait(loop.head, *case)


def _can_catch_up(step: Step, entries: list[Particle], left: list[int]) -> bool:
    """Whether they have one end, and different counts, so that those behind can come to the same states."""
    ends = {state[step.live.index(name)] for name in step.value.parts[0].free for state, _, _ in entries}
    return min(left) < max(left) and len(ends) <= 1


def _let_catch_up(frontier: Frontier, head: int, entries: list[Particle], left: list[int]) -> None:
    most = max(left)
    _go_round(frontier, frontier.routine.steps[head], [x for x, rounds in zip(entries, left) if rounds == most])
    for entry, rounds in zip(entries, left):
        if rounds < most:
            frontier.wait(head, *entry)


def _in_step(loop: Loop, rounds: int, states: int) -> bool:
    if rounds >= THRESHOLDS.many_rounds and len(loop.exits) == 1:  # nothing can end it early
        budget().need_states(rounds, "This loop", "rounds")
    holds = loop.writes.intersection(loop.graph.live[loop.head], loop.graph.deferrable)  # a held total is one state
    if not loop.writes.isdisjoint(loop.graph.averaged):  # which only going in step can merge
        return True
    return not _is_wide(rounds, states) and (
        rounds < THRESHOLDS.few_rounds
        or (states < THRESHOLDS.few_states and (rounds < THRESHOLDS.many_rounds or bool(holds)))
    )


def _is_wide(rounds: int, states: int) -> bool:
    """Whether exploring these rounds in bulk repays setting it up."""
    return rounds > 1 and states >= THRESHOLDS.wide_states and states * rounds >= THRESHOLDS.wide_steps


def _go_round(frontier: Frontier, step: Step, entries: list[Particle]) -> None:
    budget().tick()
    budget().safe_point(SafePoint.BETWEEN_ROUNDS)
    for state, weight, total in entries:
        frontier.enter(step.next, step.env(state), weight, total)


def _enter_group(frontier: Frontier, loop: Loop, members: list[Particle], crowd: int) -> None:
    step = frontier.routine.steps[loop.head]
    env = step.env(members[0][0])
    horizon, left = Horizon(loop, env), rounds_left(step, env)
    if _group_in_step(loop, horizon.rounds, left, len(members), crowd):
        return _go_round(frontier, step, members)
    if type(left) is not int and type(horizon.rounds) is not int and _totals_differ(loop, members):
        return _enter_apart(frontier, loop, members, set(loop.totals), crowd)  # as they will be rewards
    if type(left) is int and horizon.rounds == math.inf:  # it reads its counter, so all is state, and none comes twice
        horizon.counters, horizon.moduli = {}, {}
    if (is_symbolic(left) and not is_symbolic(horizon.rounds)) or (is_symbolic(horizon.rounds) and horizon.moduli):
        raise OddlyError("A loop can repeat a symbol's number of times only if it does not read its own counter.")
    touched = [n for n, name in enumerate(step.live) if name in loop.reads or name in loop.writes]
    if any(type(state[n]) is Deferred for state, _, _ in members for n in touched):
        return _roll_deferred(frontier, loop.head, members, touched)
    if phased := random_rounds(frontier, loop, horizon, [state for state, _, _ in members]):
        members = [(phased.started(state), weight, total) for state, weight, total in members]
    elif endless := next((x for x in (horizon.rounds, left) if isinstance(x, LeafPolynomial)), None):
        endless.spend()
    changing = [n for n, name in enumerate(step.live) if name in loop.writes - horizon.counters.keys()]
    weights = Weights()
    for state, weight, total in members:
        look_at([state[n] for n in changing], set(), keeps_cards=loop.graph.deals)
        look_at([x for name, x in zip(step.live, state) if name in horizon.counters and isinstance(x, Card)], set())
        if loop.graph.deals:  # the chain takes over the shuffles, so that it can split them state by state
            state = renamed(state, frontier.drawer.own.__contains__)
        if weight == 0:  # it was rounded down, and where it leads is not explored
            frontier.out.add(Lost.UNEXPLORED, 0, 1)
        else:
            weights.add((loop.head, state), weight, total)
    if not (start := weights.table()).weights:
        return None
    share = sum(start.weights.values())
    entry = Point(next(iter(start.weights))) if len(start.weights) == 1 else _normalised(start, share)
    same = [all(state[n] == value for state, _, _ in members) for n, value in enumerate(members[0][0])]
    fixed = {name: env[name] for name, is_same in zip(step.live, same) if is_same and name not in loop.writes}
    if loop.graph.deals:
        fixed = {name: x for name, x in fixed.items() if frontier.drawer.own.isdisjoint(shuffles_in([x]))}
    region = Region(
        loop.graph, enter, frozenset(loop.inside), frozenset([loop.head]), horizon.counters, {}, fixed, horizon.moduli
    )
    if phased:
        return frontier.resume(phased.ends(region, entry), share, start.total)
    return frontier.resume(_ends(loop, horizon, region, entry, with_tail=not frontier.stops), share, start.total)


def _group_in_step(loop: Loop, alike: Value, left: Value, size: int, crowd: int) -> bool:
    """For `size` states among a `crowd`, whose next rounds are `alike` but for their counters."""
    if type(alike) is int:  # a crowd is wide only if it goes into one chain
        return _in_step(loop, alike, max(size, min(crowd, THRESHOLDS.few_states)))
    in_bulk = type(left) is int and alike == math.inf and _is_wide(left, size)
    return type(left) is int and not (in_bulk and loop.writes.isdisjoint(loop.graph.averaged))


def _totals_differ(loop: Loop, members: list[Particle]) -> bool:
    slots = [n for n, name in enumerate(loop.graph.live[loop.head]) if name in loop.totals]
    return any(state[n] != members[0][0][n] for n in slots for state, _, _ in members)


def _roll_deferred(frontier: Frontier, head: int, members: list[Particle], touched: list[int]) -> None:
    for state, weight, total in members:
        laws = [x.law if type(x) is Deferred and n in touched else Point(x) for n, x in enumerate(state)]
        states = frontier.drawer.draw(together(laws))
        for drawn, share in states.weights.items():
            frontier.wait(head, drawn, weight * share, total * states.total)


def _ends(loop: Loop, horizon: Horizon, region: Region, entry: Table, *, with_tail: bool) -> Table:
    if with_tail:
        unread = {
            *horizon.counters,
            *(name for name, value in region.fixed.items() if any(abstract_values_in([value]))),
        }
        region = region._replace(tail=loop.tail(unread))
    if horizon.rounds == math.inf:
        return solved_in_pieces(loop, region._replace(cuts=region.cuts | loop.inner_heads()), entry)
    if isinstance(horizon.rounds, AbstractValue):
        from oddly.engine.loops.repeats import symbolic_rounds

        return symbolic_rounds(region, entry, horizon, rolls=loop.random)
    return stepped(region._replace(counters={}, clock=horizon.clocks_after(0)), entry, horizon)


def _normalised(start: Table, share: Value) -> Table:
    if type(share) is int:
        return Table(start.weights, share)
    return Table.of((position, weight / share) for position, weight in start.weights.items())
