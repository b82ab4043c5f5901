"""Solving the chain of a loop says where the loop is left, and with what totals."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from oddly.base import THRESHOLDS, NotExact
from oddly.engine import growth
from oddly.engine.census import working_on
from oddly.engine.loops.explorer import TooWide, explore
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Position
from oddly.exact.chains.absorption import Absorption
from oddly.exact.chains.rewards import Reward
from oddly.exact.endless.polynomials import endless
from oddly.exact.law import Lost, Point, Table
from oddly.exact.splits import bind
from oddly.ir.loops import Loop, loops_of
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import ends as both_ends
from oddly.values.bounds import no_bounds_on_formulas, precision
from oddly.values.value import Value

FIRST_CUT, LAST_CUT = 256, 300_000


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
    try:
        explored = explore(region, entry, widest=widest)
        absorption = Absorption(explored.chain)
    except growth.Unbounded:
        if (bits := precision()) is None:
            raise
        explored, absorption = _cut_short(region, entry, bits)
    with working_on(partial(region.census, explored)):
        return _ends(region, entry, explored, absorption)


def _ends(region: Region, entry: Table, explored: Explored, absorption: Absorption) -> Table:
    names = list(region.counters)
    read = [{k for k, end in enumerate(explored.ends) if _slot(region, end, name) is not None} for name in names]
    unbounded = [absorption.structure.unbounded_exits(n) if ways else ways for n, ways in enumerate(read)]
    # A total with a largest value may as well be state, and then it is known jointly with everything else.
    finite = {name for name, ways, far in zip(names, read, unbounded) if ways and not far}
    as_state = finite and not (_takes_means(region) or _is_timed(absorption))
    if as_state and not absorption.may_never_end and Lost.UNEXPLORED not in explored.ends:
        return solved(region._replace(counters={n: v for n, v in region.counters.items() if n not in finite}), entry)
    ends = [*explored.ends, *([Lost.NEVER] if absorption.may_never_end else [])]

    def outcome(way: int) -> Table:
        with_totals = any(way in ways for ways in read)
        return _with_totals(region, explored, absorption, way, unbounded) if with_totals else Point(ends[way])

    return bind(Table.of(enumerate(absorption.chances)), outcome).table()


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
        if way not in unbounded[n] and _takes_means(region):
            state[slot] = add(base, multiply(unit, count.moment(1)))
            continue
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
