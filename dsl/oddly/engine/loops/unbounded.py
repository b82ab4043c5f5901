"""A region is explored as usual until it is suspected to have no bound. Methods that need none are then tried."""

import math

from oddly.base import LimitError, NotExact, OddlyError
from oddly.engine.growth import Suspicion, Unbounded
from oddly.engine.loops.explorer import explore
from oddly.engine.loops.levels import FarChain, explore_far
from oddly.engine.loops.linear_means import LinearMeans, explore_linearly
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Position
from oddly.maths.law import Table
from oddly.maths.stand_ins import Inspected

MOST_STATES = 20_000  # that such a method may explore, or else twice as many as were seen before


def explore_any(
    region: Region, start: Table, widest: float = math.inf, *, is_wary: bool = True
) -> Explored | FarChain | LinearMeans:
    """The methods are tried on a first suspicion, and again once the region is about to be refused."""
    try:
        return explore(region._replace(is_wary=is_wary and not region.policy), start, widest=widest)
    except Unbounded as error:
        seen, error.seen = error.seen, None  # it is this region's, and no outer one's
        if seen and not region.policy and (found := _without_bound(region, start, *seen)):
            return found
        if not isinstance(error, Suspicion):
            raise
    return explore_any(region, start, widest, is_wary=False)


def _without_bound(region: Region, start: Table, latest: Position, count: int) -> FarChain | LinearMeans | None:
    most = min(2 * count, MOST_STATES)
    for method in (lambda: explore_linearly(region, start, most), lambda: explore_far(region, start, latest, most)):
        try:
            if found := method():
                return found
        except (Inspected, OddlyError) as error:  # a true error is met again, with the program's own values
            if isinstance(error, LimitError) and not isinstance(error, NotExact):
                raise
    return None
