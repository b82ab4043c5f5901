"""A region is explored as usual until it is suspected to have no bound. Methods that need none are then tried."""

import math

from oddly.base import LimitError, NotExact, OddlyError
from oddly.engine.loops.explorer import explore
from oddly.engine.loops.levels import FarChain, explore_far
from oddly.engine.loops.linear_means import LinearMeans, explore_linearly
from oddly.engine.regions import Explored, Region, Suspicion
from oddly.exact.law import Table
from oddly.exact.stand_ins import Inspected

FEWEST_STATES = 500  # that such a method may explore, however few were seen before


def explore_any(region: Region, start: Table, widest: float = math.inf) -> Explored | FarChain | LinearMeans:
    try:
        return explore(region._replace(is_wary=not region.policy), start, widest=widest)
    except Suspicion as suspicion:
        latest, most = suspicion.args[0], max(4 * suspicion.args[1], FEWEST_STATES)
    for method in (lambda: explore_linearly(region, start, most), lambda: explore_far(region, start, latest, most)):
        try:
            if found := method():
                return found
        except (Inspected, OddlyError) as error:  # a true error is met again, with the program's own values
            if isinstance(error, LimitError) and not isinstance(error, NotExact):
                raise
    return explore(region, start, widest=widest)
