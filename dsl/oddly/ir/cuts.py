"""This module finds where a graph with decisions in it has to be cut into the states of a game."""

from oddly.base import OddlyError
from oddly.ir.graph import Decide, Graph, Head
from oddly.ir.loops import leading_to, loops_of
from oddly.ir.nodes import RANDOM, shown_name


class CutPoints:
    """The instructions `inside` a game are those that a decision can follow.

    The `cuts` are the decisions; the first roll after each, so that an option leads to a single state; and the heads
    of those loops that could go round without passing another cut. The other heads are passed `through`.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, code = graph, graph.code
        reached = set(graph.places)
        decisions = {place for place in reached if isinstance(code[place], Decide)}
        self.inside = leading_to(graph, decisions, reached)
        tallied = graph.in_tallies(reached)
        for place in decisions & tallied:
            hint = "Name the rows first, `rows = tally(dice)`, and loop over those."
            raise OddlyError("A decision cannot be made inside a loop over `tally`.", hint, code[place].span)
        rolling = {place for place in self.inside if code[place].value.effects & RANDOM} - tallied
        calm = self.inside - rolling - decisions
        after = [target for place in decisions for target in code[place].targets]
        after += [target for place in graph.reachable(after, calm) for target in code[place].targets]
        self.cuts = decisions | rolling.intersection(after)
        self.through: set[int] = set()
        for place in sorted(self.inside - tallied):
            if isinstance(code[place], Head) and (loop := loops_of(graph)[place]).inside & (rolling | decisions):
                goes_round = place in graph.reachable(code[place].targets, loop.inside - self.cuts)
                (self.cuts if goes_round else self.through).add(place)

    def labels(self, place: int) -> list[str]:
        """The labels name the live variables at a decision, with primes to tell apart those of one name."""
        labels: list[str] = []
        for name in self.graph.live[place]:
            label = shown_name(name) or "earlier"
            labels.append(label + "'" * sum(other.rstrip("'") == label for other in labels))
        return labels
