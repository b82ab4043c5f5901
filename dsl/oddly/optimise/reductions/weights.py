"""A reduction pays if it makes the state lighter. Weights only guide that choice, and change no answer."""

from oddly.analysis.interpreter import ranges_of
from oddly.analysis.ranges import COLLECTIONS, Range
from oddly.base import derived
from oddly.ir.graph import Graph
from oddly.ir.loops import random_loops
from oddly.optimise.passes.pipeline import optimised
from oddly.optimise.passes.totals import mark_totals
from oddly.optimise.reductions import folds

LONGEST_LIST = 1000


@derived
def weights_of(graph: Graph) -> list[int]:
    """The weight of a random loop is about twice as many numbers as it carries. A running total counts half."""
    graph = optimised(graph) if graph.deals else graph  # which writes out whatever goes card by card
    ranges, totals = ranges_of(graph), mark_totals(graph).totals

    def size(name: str, held: Range) -> int:
        return LONGEST_LIST if held.only("text") and folds.grows(graph, name) else _size(held)

    return [
        sum(
            1 if name in totals.get(loop.head, ()) and held.numeric else 2 * size(name, held)
            for name, held in ranges.before.get(loop.head, {}).items()
            if name in graph.live[loop.head] and not held.known and name not in graph.code[loop.head].value.free
        )
        for loop in random_loops(graph)
    ]


def _size(held: Range) -> int:
    if not held.kinds <= COLLECTIONS or held.item is None:
        return 1
    if held.fields is not None:
        return sum(_size(item) for _, item in held.fields if not item.known)
    return int(min(held.longest, LONGEST_LIST)) * _size(held.item)
