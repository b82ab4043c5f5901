"""This module carries out the plans for the states that come to a `for` loop over `tally`.

Dice that are rolled for the loop are walked face by face. A pool that has a name may be asked other things as well, so
there the loop is one more question about it, whose answer is the state that it ends in.
"""

from functools import partial

from oddly.engine import laws
from oddly.engine.frontier import Frontier
from oddly.engine.loops.faces import Chosen, RollingTallyWalk, TallyWalk, Transitions
from oddly.engine.loops.planner import Route, plan_for_tally
from oddly.engine.loops.rows import TallyBody, body_at
from oddly.engine.states import Deferred, Env, Particle, Position, State
from oddly.ir.nodes import Expr
from oddly.maths.law import Law, Lost, Point, Table
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.pool import Pool
from oddly.maths.pools.rules import Order, Rule
from oddly.maths.samples.bags import Bag
from oddly.maths.samples.statistics import is_polynomial
from oddly.maths.splits import Split, lazy_rolls_in, together, transform
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.value import Value, plain


def pools(body: TallyBody, tally: Expr, env: Env) -> Table:
    """The result is the law of the pools that the loop goes through. Each comes with its `Extras`, unless it is a lone
    lazy list.
    """

    def held(xs: Value) -> Value:
        asks = isinstance(xs, Bag) or (isinstance(xs, LazyList) and not xs.endless and xs.items.ranked is not None)
        return xs if asks and len(tally.parts) == 1 and not body.rolls else _as_fixed_dice(xs)

    def as_pools(law: Law) -> Law:
        if isinstance(law, Pool) and law.plain and (not law.added or law.unsliced):
            return Point((Pool(law.groups, (), law.slices), law.added_counts()))
        return transform(law, held)

    rolled = laws.with_shared_rolled(tally, env, partial(pools, body))
    return rolled.table() if rolled else together([as_pools(laws.law(member, env)) for member in tally.parts])


def _as_fixed_dice(xs: Value) -> tuple[Pool, tuple[()]]:
    return Pool.of(plain(xs)), ()


def enter(frontier: Frontier, place: int, entries: list[Particle]) -> None:
    body = body_at(frontier.routine, place)
    transitions = Transitions(frontier, body)
    for law, members in frontier.evaluated(body.step, entries, partial(pools, body)):
        table = frontier.drawer.draw(law)
        for chosen, share in table.weights.items():
            entries = [(state, weight * share, total * table.total) for state, weight, total in members]
            if type(chosen) is Lost:
                for _, weight, total in entries:
                    frontier.out.add(chosen, weight, total)
            elif isinstance(chosen[0], LazyList | Bag):
                plan_for_tally(body, None)
                _ask(transitions, [((state, chosen[0]), weight, total) for state, weight, total in entries])
            else:
                _walk(transitions, chosen, entries)


def _ask(transitions: Transitions, entries: list[Particle]) -> None:
    """The loop is put as a question to a lazy list. Each entry has a state paired with its list."""
    body, frontier = transitions.body, transitions.frontier
    listed: dict[Value, list[Particle]] = {}
    for entry in entries:  # splitting one adds its cases to the end
        (state, pool), weight, total = entry
        env = body.step.env(state)
        try:
            end = _end_of(body, pool, env)
            if end is None:
                listed.setdefault(plain(pool), []).append((state, weight, total))
                continue
        except Split as split:
            entries += frontier.refined(entry, split)
            continue
        if type(end) is Lost:
            frontier.out.add(end, weight, total)
        else:
            after = body.env_at(end) | {name: env[name] for name in body.passengers}
            frontier.enter(body.step.otherwise if end[0] == body.end else end[0], after, weight, total)
    for faces, members in listed.items():
        _walk(transitions, (_as_fixed_dice(faces),), members)


def _end_of(body: TallyBody, pool: Value, env: Env) -> Value:
    """The result is the position at which the loop ends for this lazy list, or `None` if the list must be written
    out.
    """
    start = tuple([None if name in body.passengers else env[name] for name in body.names])
    if isinstance(pool, Bag) and Deferred not in map(type, start):
        return _end_in_statistics(body, pool, start)
    if not isinstance(pool, LazyList) or any(lazy_rolls_in(start)) or Deferred in map(type, start):
        return None
    return pool.ask(Rule(body, (body.end, start), Order.RANKED, not body.reads_face, body.trimmed))


def _end_in_statistics(body: TallyBody, bag: Bag, state: State) -> Position | None:
    """The body is run for every face of a bag, and what it changes is undone where that face is absent. The result is
    `None` unless it only does arithmetic.
    """
    for (face,), times, absent in bag.highest_first().entries():
        if isinstance(reached := body.after(state, (face, times), plain=False), Lost) or reached[0] != body.end:
            return None
        pairs = list(zip(state, reached[1]))
        if not all(old == new or (is_polynomial(old) and is_polynomial(new)) for old, new in pairs):
            return None
        state = tuple(old if old == new else add(new, multiply(absent, subtract(old, new))) for old, new in pairs)
    return body.end, state


def _walk(transitions: Transitions, chosen: Chosen, entries: list[Particle]) -> None:
    """The pools are gone through face by face. If the body looks at a roll made before the loop, or at how many dice
    were added, the walk starts again for each case.
    """
    pending = [(chosen, entries)]
    while pending:
        chosen, entries = pending.pop()
        try:
            start = transitions.numbered(entries)
            walk = (RollingTallyWalk if transitions.rolls else TallyWalk)(transitions, chosen)
            plan = plan_for_tally(transitions.body, walk)
            transitions.leave(walk.sieved(start) if plan.route is Route.SIEVE else walk.walked(start))
        except Split as split:
            cases: dict[Chosen, list[Particle]] = {}
            for entry in [((state, chosen), weight, total) for state, weight, total in entries]:
                for (case, refined), weight, total in transitions.frontier.refined(entry, split):
                    cases.setdefault(refined, []).append((case, weight, total))
            pending += cases.items()
