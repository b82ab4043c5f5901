"""The loops of a graph."""

from oddly.base import derived
from oddly.ir.graph import Assign, Branch, Graph, Head
from oddly.ir.nodes import RANDOM, Const


class Loop:
    """`inside` are the instructions from which another round can follow."""

    def __init__(self, graph: Graph, head: int) -> None:
        self.graph, self.head = graph, head
        self.first = graph.code[head].targets[0]
        # An enclosing loop has its head further on, so without passing one there is no other way back.
        self.inside = leading_to(graph, {head}, graph.reachable([head], range(head + 1)))
        code = [graph.code[place] for place in self.inside]
        self.writes = {instruction.name for instruction in code if isinstance(instruction, Assign)}
        self.reads = {name for place in self.inside for name in graph.code[place].value.free}
        self.random = any(instruction.value.effects & RANDOM for instruction in code)
        self.exits = {target for instruction in code for target in instruction.targets} - self.inside
        self.totals = graph.totals.get(head, {})
        self.counts_rounds = not isinstance(graph.code[head].value, Const)

    def tail(self, untouched: set[str]) -> frozenset[int]:
        """What follows the loop, as far as it leaves these variables alone and has no random loop of its own."""
        graph, plain = self.graph, set[int]()
        for place in graph.reachable(list(self.exits), range(self.first, len(graph.code))) - self.inside:
            instruction = graph.code[place]
            if isinstance(instruction, Head):
                fits = not loops_of(graph)[place].random
            else:
                names = graph.code[place].value.free | (
                    {instruction.name} if isinstance(instruction, Assign) else set()
                )
                fits = type(instruction) in (Assign, Branch) and (graph.is_idle(place) or names.isdisjoint(untouched))
            plain |= {place} if fits else set()
        return frozenset(graph.reachable(list(self.exits), plain))

    def inner_heads(self) -> set[int]:
        """The `while` loops inside this one that roll, other than those in the body of a tally."""
        graph = self.graph
        tallied = graph.in_tallies(self.inside)
        heads = (place for place in self.inside - tallied - {self.head} if isinstance(graph.code[place], Head))
        return {place for place in heads if (loop := loops_of(graph)[place]).random and not loop.counts_rounds}


@derived
def loops_of(graph: Graph) -> dict[int, Loop]:
    """By their heads."""
    return {place: Loop(graph, place) for place, head in enumerate(graph.code) if isinstance(head, Head)}


def leading_to(graph: Graph, goals: set[int], among: set[int]) -> set[int]:
    found = set(goals)
    while more := {place for place in among - found if not found.isdisjoint(graph.code[place].targets)}:
        found |= more
    return found
