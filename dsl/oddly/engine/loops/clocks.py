"""A clock is a counter that changes by one in every round. The rounds in which no test of it can change its answer are
all alike, so they are stepped as a chain.

Then one round is played with the clocks as they are. A chain that was explored to its end is cached, and serves every
later start that is among its states.
"""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from oddly.base import OddlyError, cached
from oddly.engine.census import working_on
from oddly.engine.loops.explorer import explore
from oddly.engine.loops.horizon import Horizon
from oddly.engine.regions import Explored, LastRound, Region
from oddly.engine.run import current
from oddly.engine.states import Position
from oddly.ir.nodes import ASKS
from oddly.maths.chains.chain import as_list
from oddly.maths.chains.methods import stepper_for, stepper_for_any_start
from oddly.maths.chains.stepper import Stepper
from oddly.maths.law import Lost, Table
from oddly.maths.splits import lazy_rolls_in
from oddly.values.arithmetic import add
from oddly.values.value import Value, added_up

MOST_CACHED = 8
LARGEST_CACHED = 50_000


class CachedChain:
    def __init__(self, explored: Explored, rounds: int) -> None:
        self.explored, self.rounds, self.starts = explored, rounds, 1
        self.complete = explored.chain.offsets[-2] < explored.chain.offsets[-1]  # even the last state has edges
        self.last_rounds: dict[Hashable, LastRound] = {}  # by the states in play

    @cached
    def stepper(self) -> Stepper | None:
        return stepper_for_any_start(self.explored.chain, self.rounds)

    @cached
    def numbers(self) -> dict[Position, int]:
        return {self.explored.position(number): number for number in range(1, self.explored.chain.size)}

    def stepper_from(self, entry: Table) -> Stepper | None:
        if not (self.complete and entry.plain_weights and self.stepper and self.numbers.keys() >= entry.weights.keys()):
            return None
        self.stepper.start_from({self.numbers[position]: chance for position, chance in entry.chances()})
        return self.stepper


def stepped(region: Region, entry: Table, horizon: Horizon) -> Table:
    """The result is the law of the position after the horizon's rounds and one more, or of the exit that is taken
    sooner.
    """
    rounds, cached_chains = horizon.rounds, current().cached_chains
    key = region.graph, region.cuts, region.tail, rounds, *region.fixed.values(), *region.clock.values()
    if not ((cached_chain := cached_chains.get(key)) and (stepper := cached_chain.stepper_from(entry))):
        cached_chain = _further(region, entry, rounds, cached_chains.get(key)) or CachedChain(
            explore(region, entry, rounds), rounds
        )
        cached_chain.starts += cached_chains[key].starts if key in cached_chains else 0
        stepper = stepper_for(cached_chain.explored.chain, rounds)
        if cached_chain.explored.chain.size <= LARGEST_CACHED and _may_serve_again(
            region, cached_chain.explored, entry
        ):
            cached_chains[key] = cached_chain
            if len(cached_chains) > MOST_CACHED:
                del cached_chains[next(iter(cached_chains))]
    with working_on(partial(region.census, cached_chain.explored)):
        return _ends(region, horizon, cached_chain, stepper)


def _ends(region: Region, horizon: Horizon, cached_chain: CachedChain, stepper: Stepper) -> Table:
    rounds, chances = horizon.rounds, defaultdict[Value, list[Value]](list)
    for (done, way), chance in stepper.run(rounds).items():
        end = cached_chain.explored.ends[way]
        if not isinstance(end, Lost):
            named = zip(region.graph.live[end[0]], end[1])
            state = [add(x, horizon.put_back(name, done)) if name in horizon.ticks else x for name, x in named]
            end = end[0], tuple(state)
        chances[end].append(chance)
    if len(playing := stepper.in_play()):
        if (states := tuple(as_list(playing))) not in cached_chain.last_rounds:
            cached_chain.last_rounds[states] = cached_chain.explored.last_round(playing, horizon.clocks_after(rounds))
        last, ends = cached_chain.last_rounds[states]
        for end, chance in zip(ends, stepper.finish(last)):
            chances[end].append(chance)
    return Table.of((end, added_up(parts)) for end, parts in chances.items())


def _further(region: Region, entry: Table, rounds: int, earlier: CachedChain | None) -> CachedChain | None:
    """When a third start comes, this looks once whether the whole chain is not much larger than what the rounds reach.
    If so, the result is that chain.
    """
    if earlier and earlier.starts == 2 and not earlier.complete:
        with suppress(OddlyError):  # which no run may come to
            explored = explore(region, entry, most=4 * earlier.explored.chain.size)
            return None if Lost.UNEXPLORED in explored.ends else CachedChain(explored, rounds)
    return None


def _may_serve_again(region: Region, explored: Explored, entry: Table) -> bool:
    """A chain can be cached if its edges depend on nothing but its states."""
    asks = any(region.graph.code[place].value.effects & ASKS for place in region.inside)
    return not (asks or current().cycle or any(lazy_rolls_in([*entry.weights, *explored.ends])))
