"""This module finds the loops of a graph, and what each reads and writes."""

from oddly.base import cached, derived
from oddly.ir.graph import Assign, Branch, Decide, Graph, Head
from oddly.ir.nodes import RANDOM, Const


class Loop:
    """The instructions `inside` a loop are those from which another round can follow. Its `extent` has inner loops
    too.
    """

    def __init__(self, graph: Graph, head: int) -> None:
        self.graph, self.head = graph, head
        self.first = graph.code[head].targets[0]
        # An enclosing loop has its head further on, so without passing one there is no other way back.
        body = graph.reachable([head], range(head + 1))
        self.extent, self.inside = range(min(body), head + 1), leading_to(graph, {head}, body)
        code = [graph.code[place] for place in self.inside]
        self.writes = {name for instruction in code for name in instruction.writes}
        self.reads = {name for place in self.inside for name in graph.code[place].value.free}
        self.random = any(instruction.value.effects & RANDOM for instruction in code)
        self.exits = {target for instruction in code for target in instruction.targets} - self.inside
        self.totals = graph.totals.get(head, {})
        self.counts_rounds = not isinstance(graph.code[head].value, Const)

    @cached
    def carried(self) -> set[str]:
        """The carried variables are those that the loop changes and takes into its next round."""
        return self.writes.intersection(self.graph.live[self.head])

    @cached
    def entries(self) -> set[tuple[int, int]]:
        """The entries are the edges that lead into the loop from outside."""
        outside = set(self.graph.places) - self.inside
        return {(place, to) for place in outside for to in self.graph.code[place].targets if to in self.inside}

    @cached
    def has_last_word(self) -> bool:
        """A loop has the last word if what follows it rolls nothing, and reads nothing that was set aside before it."""
        graph = self.graph
        after = graph.reachable(list(self.exits))
        earlier = {name for place in set(graph.places) - after for name in graph.code[place].writes} - self.writes
        rolls = any(graph.code[place].value.effects & RANDOM for place in after)
        return not rolls and all(earlier.isdisjoint(graph.live[place]) for place in self.exits)

    def tail(self, untouched: set[str]) -> frozenset[int]:
        """The tail is what follows the loop, as far as that leaves these variables alone and has no random loop."""
        graph, plain = self.graph, set[int]()
        for place in graph.reachable(list(self.exits), range(self.first, len(graph.code))) - self.inside:
            instruction = graph.code[place]
            if isinstance(instruction, Head):
                fits = not loops_of(graph)[place].random
            else:
                names = instruction.value.free | instruction.writes
                fits = type(instruction) in (Assign, Branch) and (graph.is_idle(place) or names.isdisjoint(untouched))
            plain |= {place} if fits else set()
        return frozenset(graph.reachable(list(self.exits), plain))

    @cached
    def later_rolls(self) -> frozenset[int]:
        """A later roll can follow another in a round, outside inner loops, with no more live than at the head."""
        graph, one_round = self.graph, self.inside - {self.head}
        rolls = {place for place in one_round if graph.code[place].value.effects & RANDOM}
        later = graph.reachable([target for place in rolls for target in graph.code[place].targets], one_round)
        inner = [loop.extent for head, loop in loops_of(graph).items() if head in one_round]
        plain = (rolls & later).difference(*inner, graph.in_tallies(one_round))
        live = set(graph.live[self.head])
        return frozenset(p for p in plain if type(graph.code[p]) in (Assign, Branch) and live.issuperset(graph.live[p]))

    def inner_heads(self) -> set[int]:
        """The result has the heads of the inner `while` loops that roll, except those in the body of a tally."""
        graph = self.graph
        tallied = graph.in_tallies(self.inside)
        heads = (place for place in self.inside - tallied - {self.head} if isinstance(graph.code[place], Head))
        return {place for place in heads if (loop := loops_of(graph)[place]).random and not loop.counts_rounds}


@derived
def loops_of(graph: Graph) -> dict[int, Loop]:
    """The result maps the place of each head in the graph to its loop."""
    return {place: Loop(graph, place) for place, head in enumerate(graph.code) if isinstance(head, Head)}


@derived
def random_loops(graph: Graph) -> list[Loop]:
    """A random loop can be reached and can go round. It rolls or decides, or else may turn over cards."""
    reached = set(graph.places)
    loops = [loop for head, loop in loops_of(graph).items() if head in reached and loop.first in loop.inside]
    return [x for x in loops if x.random or graph.deals or any(type(graph.code[place]) is Decide for place in x.inside)]


def leading_to(graph: Graph, goals: set[int], among: set[int]) -> set[int]:
    """The result has the goals, and each place `among` those given from which such places lead to a goal."""
    places, size, backwards = set(goals), -1, sorted(among, reverse=True)
    while size < len(places):
        size = len(places)
        for place in backwards:
            if not places.isdisjoint(graph.code[place].targets):
                places.add(place)
    return places
