"""Solving the chain of a loop says where the loop is left, and with what totals."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from oddly.base import THRESHOLDS, NotExact, budget
from oddly.base.limits import SafePoint
from oddly.engine import growth
from oddly.engine.census import working_on
from oddly.engine.loops.calling import ends_with_calls, makes_calls
from oddly.engine.loops.explorer import TooWide, explore
from oddly.engine.loops.levels import FarChain
from oddly.engine.loops.linear_means import LinearMeans
from oddly.engine.loops.unbounded import explore_any
from oddly.engine.regions import Explored, Region
from oddly.engine.run import current
from oddly.engine.states import Position
from oddly.ir.loops import Loop, loops_of
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.branching.grammars import Yield
from oddly.maths.chains.branching.walks import Walk
from oddly.maths.chains.rewards import Reward
from oddly.maths.chains.structure import Structure
from oddly.maths.endless.counts import Count
from oddly.maths.endless.polynomials import endless
from oddly.maths.law import Lost, Point, Table
from oddly.maths.splits import bind
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import ends as both_ends
from oddly.values.bounds import no_bounds_on_formulas, precision
from oddly.values.irrationals import Irrational
from oddly.values.value import Value

FIRST_CUT, LAST_CUT = 256, 300_000
EXACT = (int, Fraction, Irrational)


def solved_in_pieces(loop: Loop, region: Region, entry: Table) -> Table:
    """This is `solved`, but a wide round is cut at each of its rolls. The edges are then the sum of the rolls'
    outcomes, and not their product.
    """
    if not loop.later_rolls or not loop.graph.averaged.issuperset(region.counters):  # a clock must count whole rounds
        return solved(region, entry)
    try:
        return solved(region, entry, THRESHOLDS.wide_round)
    except TooWide:
        pass
    with suppress(NotExact):  # an endless roll may be forced only later in the round
        return solved(region._replace(cuts=region.cuts | loop.later_rolls), entry)
    return solved(region, entry)


def solved(region: Region, entry: Table, widest: float = math.inf) -> Table:
    """The result is the law of the position at which the region is left, if it is entered as `entry` says."""
    if (cycle := current().cycle) and makes_calls(region, cycle):
        return ends_with_calls(region, entry, cycle)
    try:
        explored = explore_any(region, entry, widest)
        if isinstance(explored, LinearMeans):
            return explored.ends()
        if isinstance(explored, FarChain):
            return _far_ends(region, explored)
        absorption = Absorption(explored.chain)
    except growth.Unbounded:
        if (bits := precision()) is None:
            raise
        explored, absorption = _cut_short(region, entry, bits)
    with working_on(partial(region.census, explored)):
        unbounded = _unbounded(region, explored, absorption.structure)
        # A total with a largest value may as well be state, and then it is known jointly with everything else.
        finite = {name for name, ways in zip(region.counters, unbounded) if ways is not None and not ways}
        as_state = finite and not (_takes_means(region) or _is_timed(absorption))
        if as_state and not absorption.may_never_end and Lost.UNEXPLORED not in explored.ends:
            counters = {name: base for name, base in region.counters.items() if name not in finite}
            return solved(region._replace(counters=counters), entry)
        return _ends(region, explored, absorption, partial(Reward, absorption), unbounded)


def _far_ends(region: Region, far: FarChain) -> Table:
    """This is `_ends` for a walk, whose height at an exit is one more total."""
    explored, walk = far.explored, far.walk
    if precision() and any(far.is_far(end) and _slots(region, end) for end in explored.ends):
        raise growth.Unbounded("Only a chain that is cut short knows the height together with another total.")
    try:
        if chain := far.as_rising:
            absorption = Absorption(chain)
            unbounded = _unbounded(region, explored, absorption.structure)
            return _ends(region, explored, absorption, partial(Reward, absorption), unbounded, far)
        return _ends(region, explored, walk, walk.reward, _unbounded(region, explored, walk), far)
    except NotExact as error:
        raise growth.Unbounded(error.message, error.hint) from None


def _unbounded(region: Region, explored: Explored, structure: Structure | Walk) -> list[set[int] | None]:
    """Each counter has the exits at which it has no largest value, or `None` if nothing reads it after any."""
    read = {n for end in explored.ends for n in _slots(region, end)}
    return [structure.unbounded_exits(n) if n in read else None for n in range(len(region.counters))]


def _ends(
    region: Region,
    explored: Explored,
    solution: Absorption | Walk,
    reward: Callable[[int, int], Reward | Yield],
    unbounded: list[set[int] | None],
    far: FarChain | None = None,
) -> Table:
    ends = [*explored.ends, *([Lost.NEVER] if solution.may_never_end else [])]

    def outcome(way: int) -> Table:
        slots, is_far = _slots(region, end := ends[way]), far and far.is_far(end)
        if isinstance(end, Lost) or not (slots or is_far):
            return Point(end)
        family = object() if len(slots) + bool(is_far) > 1 else None
        if far and is_far:
            end = far.at_height(end, endless(reward(len(region.counters), way), family=family))
        state = list(end[1])
        for n, slot in slots.items():
            count, is_bounded = reward(n, way), way not in (unbounded[n] or ())
            unit, base = multiply(explored.units[n], count.sign), state[slot]
            if is_bounded and _takes_means(region):
                state[slot] = add(base, multiply(unit, count.moment(1)))
            elif is_bounded and not family and not count.signed and type(count.chance) in EXACT:
                totals = Table.of(_all_terms(count)).map(partial(multiply, unit)).map(partial(add, base))
                return totals.map(lambda x: (end[0], (*state[:slot], x, *state[slot + 1 :])))  # noqa: B023
            else:
                state[slot] = endless(count, unit, base, family)
        return Point((end[0], tuple(state)))

    return bind(Table.of(enumerate(solution.chances)), outcome).table()


def _takes_means(region: Region) -> bool:
    """Totals can be replaced by their means if only the mean of every one is wanted. Under --digits there must be no
    other random loop, since bounds could not be a total there.
    """
    alone = precision() is None or sum(loop.random for loop in loops_of(region.graph).values()) == 1
    return alone and region.graph.averaged.issuperset(region.counters)


def _is_timed(absorption: Absorption) -> bool:
    """A large chain is timed if its one counter is a clock. The chances of that counter can then be read off by
    stepping.
    """
    chain = absorption.chain
    sized = THRESHOLDS.small_component < chain.size < THRESHOLDS.timed_chain
    if precision() is not None or not chain.rational or not sized or len(chain.rewards) != 1:
        return False
    return absorption.structure.extent(0) in ((0, 1), (-1, 0)) and absorption.clock(0) is not None


def _slots(region: Region, end: Position | Lost) -> dict[int, int]:
    """Each counter that is read after this end is mapped, by its number, to its slot there."""
    live = () if isinstance(end, Lost) else region.graph.live[end[0]]
    return {n: live.index(name) for n, name in enumerate(region.counters) if name in live}


def _all_terms(count: Count) -> Iterator[tuple[int, Value]]:
    first = 8
    while both_ends(sum(count.terms(first)))[1] < 1:
        budget().safe_point(SafePoint.BEFORE_LISTING, first := 2 * first)
    return enumerate(count.terms(first))


def _cut_short(region: Region, entry: Table, bits: int) -> tuple[Explored, Absorption]:
    """More and more of the region is explored, until the weight that reaches unexplored states is too little to
    matter.
    """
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
