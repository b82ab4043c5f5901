"""A loop that makes calls of a recursion which is still being solved has unknowns for its chances.

So it cannot be solved by itself, and its equations join those of the recursion. Each state and each exit gets an
unknown for the weight of the paths to it. If a total is read after the loop, it also gets a stand-in for that total.

    def size() { n = 1; while flip(1/3) { n += size() }; return n }
"""

from oddly.engine.edges import Edges
from oddly.engine.loops.explorer import Explorer
from oddly.engine.regions import Region
from oddly.engine.run import StandIns
from oddly.engine.states import Position
from oddly.engine.unknowns import Unsolvable, pending, unknown
from oddly.ir.core import Call
from oddly.ir.effects import reached_from
from oddly.maths.chains.chain import Chain
from oddly.maths.law import LazyRoll, Lost, Table, Weights
from oddly.values.arithmetic import add
from oddly.values.value import Value

MOST_STATES = 200


class CallingEdges(Edges):
    """The gains of these edges hold stand-ins, so they have no unit."""

    def chain(self) -> tuple[Chain, list[Value]]:
        return Chain(len(self.ends), self.offsets, self.targets, self.labels, list(self.chances)), []


class CallingExplorer(Explorer):
    def __init__(self, region: Region) -> None:
        super().__init__(region)
        self.edges = CallingEdges(len(region.counters))

    def owing_slots(self, end: Position, outer: set[LazyRoll]) -> set[int]:
        return {slot for slot, *_ in self.slots[end[0]]}


def makes_calls(region: Region, cycle: StandIns) -> bool:
    nodes = (node for place in region.inside for node in region.graph.code[place].value.walk())
    return not cycle.functions.isdisjoint(reached_from({node.function for node in nodes if isinstance(node, Call)}))


def ends_with_calls(region: Region, entry: Table, cycle: StandIns) -> Table:
    """The result is the law of the position at which the region is left, in terms of new unknowns of the cycle."""
    explored = (explorer := CallingExplorer(region)).explore(entry, None, MOST_STATES)
    chain, live = explored.chain, region.graph.live
    read = region.read_after(explored) & {*region.counters}
    if len(read) > 1 or Lost.UNEXPLORED in explored.ends:
        raise Unsolvable
    numbers = {node: ~(len(cycle.steps) + n) for n, node in enumerate(range(-chain.exits, chain.size))}
    steps = {node: Weights() for node in numbers}
    steps[0].add(0, 1, 1)
    gains = next((gains for name, gains in zip(region.counters, explorer.edges.gains) if name in read), None)
    for edge, (state, target, chance) in enumerate(chain.steps()):
        total = add(pending(numbers[state]), gains[edge]) if gains else 0
        steps[target].add(total, chance * unknown(numbers[state]), 1)
    cycle.steps += [step.table() for step in steps.values()]

    def with_total(end: Position | Lost, number: int) -> Position | Lost:
        if isinstance(end, Lost):
            return end
        return end[0], tuple([add(x, pending(number)) if name in read else x for name, x in zip(live[end[0]], end[1])])

    return Table({with_total(end, numbers[~way]): unknown(numbers[~way]) for way, end in enumerate(explored.ends)}, 1)
