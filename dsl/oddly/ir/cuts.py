"""This module finds where a graph with decisions in it has to be cut into the states of a game."""

from oddly.base import OddlyError
from oddly.ir.core import is_op
from oddly.ir.graph import Graph, Head, Reject
from oddly.ir.loops import leading_to, loops_of
from oddly.ir.nodes import OBSERVES, RANDOM


class CutPoints:
    """The instructions `inside` a game are those that a decision can follow. So are those that lead to a draw from the
    counts of a deck, since the cards that are left are much the same after many different plays.

    The `cuts` are the decisions; the first roll after each, so that an option leads to a single state; and the heads
    of those loops that could go round without passing another cut. The other heads are passed `through`.

    A game with `conditions` has no cut before its first decision, so that no run is discarded between two states. One
    with secrets has none in a `while` loop without decisions, so that rolling again makes no cycle.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, code = graph, graph.code
        reached, decisions = set(graph.places), set(graph.decisions)
        self.conditions = {p for p in reached if isinstance(code[p], Reject) or code[p].value.effects & OBSERVES}
        draws = {place for place in reached if any(is_op(part, "draws") for part in code[place].value.parts)}
        self.inside = leading_to(graph, decisions | draws, reached)
        later = graph.reachable([target for place in decisions for target in code[place].targets])
        for place in sorted(self.conditions) if decisions else ():
            is_early = place in self.inside or any(place in code[before].targets for before in self.inside)
            if (
                place in later
                or place in decisions
                or not (place in self.inside or (is_early and not code[place].value.effects))
            ):
                hint = "Put it before the first decision, or write what is known into the rules."
                raise OddlyError(
                    "A game can use `given` or `observe` only before any decision.", hint, code[place].span
                )
        whole = graph.in_tallies(reached)
        for place in decisions & whole:
            hint = "Name the rows first, `rows = tally(dice)`, and loop over those."
            raise OddlyError("A decision cannot be made inside a loop over `tally`.", hint, code[place].span)
        whole |= reached - later - decisions if self.conditions else set()
        for loop in () if graph.is_open else loops_of(graph).values():
            whole |= set() if loop.counts_rounds or loop.inside & (decisions | draws) else loop.inside
        rolling = {place for place in self.inside if code[place].value.effects & RANDOM} - whole
        calm = self.inside - rolling - decisions
        after = [target for place in decisions for target in code[place].targets]
        after += [target for place in graph.reachable(after, calm) for target in code[place].targets]
        self.cuts = decisions | rolling.intersection(after)
        self.through: set[int] = set()
        for place in sorted(self.inside - whole):
            if isinstance(code[place], Head) and (loop := loops_of(graph)[place]).inside & (rolling | decisions):
                goes_round = place in graph.reachable(code[place].targets, loop.inside - self.cuts)
                (self.cuts if goes_round else self.through).add(place)
