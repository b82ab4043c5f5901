"""This module runs a graph, and carries out the plans for the states that come to the heads of its loops."""

from __future__ import annotations

from oddly.base import budget
from oddly.base.limits import SafePoint
from oddly.engine import laws
from oddly.engine.frontier import Frontier
from oddly.engine.loops import tallies
from oddly.engine.loops.clocks import stepped
from oddly.engine.loops.exits import solved_in_pieces
from oddly.engine.loops.horizon import Horizon
from oddly.engine.loops.means import with_means
from oddly.engine.loops.planner import LoopPlan, Route, plan_for_arrivals, plan_for_group
from oddly.engine.regions import Region
from oddly.engine.run import current
from oddly.engine.shuffles import look_at
from oddly.engine.states import Deferred, Env, Particle, State
from oddly.engine.steps import CompiledStep, rounds_left, routine_of
from oddly.ir.graph import Graph, Tally
from oddly.ir.loops import Loop
from oddly.maths.cards.decks import Card
from oddly.maths.law import Law, Lost, Point, Table, Weights
from oddly.maths.splits import Split, together
from oddly.values.value import Value, abstract_values_in


def run_graph(graph: Graph, env: Env) -> Law:
    """The result is the law of what the graph returns. The graph must have been through the passes."""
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
    """The frontier hands over the states at a loop, and gets them back after one round, or after the whole loop."""
    routine = frontier.routine
    if isinstance(routine.graph.code[head], Tally):
        return tallies.enter(frontier, head, entries)
    step = routine.steps[head]
    if routine.graph.averaged:
        entries = with_means(frontier, step, entries)
    entries = routine.shuffles.at_head(entries, frontier.drawer)
    plan = plan_for_arrivals(step, [state for state, _, _ in entries])
    return _carry_out(plan, frontier, entries, len(entries))


def _carry_out(plan: LoopPlan, frontier: Frontier, entries: list[Particle], crowd: int) -> None:
    step = frontier.routine.steps[plan.place]
    match plan.route:
        case Route.IN_STEP:
            _go_round(frontier, step, entries)
        case Route.CATCH_UP:
            _catch_up(frontier, step, entries)
        case Route.APART:
            _take_apart(frontier, step, entries, plan.names, crowd)
        case Route.ROLL:
            _roll(frontier, step, entries, plan.names)
        case Route.HAND_OVER if plan.endless:
            plan.endless.ask_for_law()
        case _:
            _as_chain(plan, frontier, entries)


def _go_round(frontier: Frontier, step: CompiledStep, entries: list[Particle]) -> None:
    budget().tick()
    budget().safe_point(SafePoint.BETWEEN_ROUNDS)
    for state, weight, total in entries:
        frontier.enter(step.next, step.env(state), weight, total)


def _catch_up(frontier: Frontier, step: CompiledStep, entries: list[Particle]) -> None:
    left = [rounds_left(step, step.env(state)) for state, _, _ in entries]
    most = max(left)
    _go_round(frontier, step, [entry for entry, rounds in zip(entries, left) if rounds == most])
    for entry, rounds in zip(entries, left):
        if rounds < most:
            frontier.wait(step.loop.head, *entry)


def _take_apart(
    frontier: Frontier, step: CompiledStep, entries: list[Particle], names: frozenset[str], crowd: int
) -> None:
    """Each group gets a plan of its own. One that must be split comes back to the head, case by case."""
    slots = [n for n, name in enumerate(step.live) if name in names]
    groups: dict[State, list[Particle]] = {}
    for entry in entries:
        groups.setdefault(tuple([entry[0][n] for n in slots]), []).append(entry)
    for members in groups.values():
        try:
            plan = plan_for_group(step, [state for state, _, _ in members], crowd, frontier.drawer)
            _carry_out(plan, frontier, members, crowd)
        except Split as split:
            for entry in members:
                for case in frontier.refined(entry, split):
                    frontier.wait(step.loop.head, *case)


def _roll(frontier: Frontier, step: CompiledStep, entries: list[Particle], names: frozenset[str]) -> None:
    for state, weight, total in entries:
        laws = [x.law if type(x) is Deferred and name in names else Point(x) for name, x in zip(step.live, state)]
        states = frontier.drawer.draw(together(laws))
        for drawn, share in states.weights.items():
            frontier.wait(step.loop.head, drawn, weight * share, total * states.total)


def _as_chain(plan: LoopPlan, frontier: Frontier, entries: list[Particle]) -> None:
    """The loop is explored from these states as one chain, and the frontier goes on from wherever that ends."""
    step, shuffles, horizon = frontier.routine.steps[plan.place], frontier.routine.shuffles, plan.horizon
    assert horizon
    loop, first = step.loop, step.env(entries[0][0])
    if plan.phases:
        entries = [(plan.phases.started(state), weight, total) for state, weight, total in entries]
    changing = [n for n, name in enumerate(step.live) if name in loop.writes - horizon.counters.keys()]
    weights = Weights()
    for state, weight, total in entries:
        shuffles.look_at([state[n] for n in changing], set())
        look_at([x for name, x in zip(step.live, state) if name in horizon.counters and isinstance(x, Card)], set())
        if weight == 0:  # it was rounded down, and where it leads is not explored
            frontier.out.add(Lost.UNEXPLORED, 0, 1)
        else:
            weights.add((loop.head, shuffles.into_chain(state, frontier.drawer)), weight, total)
    if not (start := weights.table()).weights:
        return
    share = sum(start.weights.values())
    entry = Point(next(iter(start.weights))) if len(start.weights) == 1 else _normalised(start, share)
    same = [all(state[n] == value for state, _, _ in entries) for n, value in enumerate(entries[0][0])]
    fixed = {name: first[name] for name, is_same in zip(step.live, same) if is_same and name not in loop.writes}
    fixed = shuffles.without_own(fixed, frontier.drawer)
    inside, cuts = frozenset(loop.inside), frozenset([loop.head])
    region = Region(loop.graph, enter, inside, cuts, horizon.counters, {}, fixed, horizon.moduli)
    if not (plan.phases or frontier.stops):
        unread = {*horizon.counters, *(name for name, value in fixed.items() if any(abstract_values_in([value])))}
        region = region._replace(tail=loop.tail(unread))
    ends = _ends(plan, loop, horizon, region, entry)
    if Lost.NEVER in ends.weights:
        current().endless_loops.add(loop)
    frontier.resume(ends, share, start.total)


def _ends(plan: LoopPlan, loop: Loop, horizon: Horizon, region: Region, entry: Table) -> Table:
    match plan.route:
        case Route.RANDOM_ROUNDS if plan.phases:
            return plan.phases.ends(region, entry)
        case Route.ABSORB:
            return solved_in_pieces(loop, region._replace(cuts=region.cuts | loop.inner_heads()), entry)
        case Route.FORMULA:
            from oddly.engine.loops.repeats import symbolic_rounds

            return symbolic_rounds(region, entry, horizon, rolls=loop.random)
    return stepped(region._replace(counters={}, clock=horizon.clocks_after(0)), entry, horizon)


def _normalised(start: Table, share: Value) -> Table:
    if type(share) is int:
        return Table(start.weights, share)
    return Table.of((position, weight / share) for position, weight in start.weights.items())
