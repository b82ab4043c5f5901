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

    A `while` loop may be a trap that play never leaves. `with_traps` makes each one a part of the game, so that what it
    costs can be seen.
    """

    def __init__(self, graph: Graph, *, with_traps: bool = False) -> None:
        self.graph, code = graph, graph.code
        reached, decisions = set(graph.places), set(graph.decisions)
        self.draws = {place for place in reached if any(is_op(part, "draws") for part in code[place].value.parts)}
        traps = {head for head, loop in loops_of(graph).items() if with_traps and not loop.counts_rounds}
        self.inside = leading_to(graph, decisions | self.draws | traps, reached)
        self.conditions = {p for p in reached if isinstance(code[p], Reject) or code[p].value.effects & OBSERVES}
        uncut = self.uncut()
        rolling = {place for place in self.inside if code[place].value.effects & RANDOM} - uncut
        calm = self.inside - rolling - decisions
        after = [target for place in decisions for target in code[place].targets]
        after += [target for place in graph.reachable(after, calm) for target in code[place].targets]
        self.cuts = decisions | rolling.intersection(after)
        self.through: set[int] = set()
        may_cut = rolling | decisions | traps
        for place in sorted(self.inside - uncut):
            if isinstance(code[place], Head) and (loop := loops_of(graph)[place]).inside & may_cut:
                goes_round = place in graph.reachable(code[place].targets, loop.inside - self.cuts)
                (self.cuts if goes_round else self.through).add(place)

    def uncut(self) -> set[int]:
        """A loop over `tally` is never cut. A game with conditions is not cut before its first decision, so that no run
        is discarded between two states. One with secrets is not cut in a `while` loop that only rolls dice, so that
        rolling again makes no cycle.
        """
        graph, uncut = self.graph, self.graph.in_tallies(self.graph.places)
        for place in sorted(graph.decisions.keys() & uncut):
            hint = "Name the rows first, `rows = tally(dice)`, and loop over those."
            raise OddlyError("A decision cannot be made inside a loop over `tally`.", hint, graph.code[place].span)
        for loop in () if graph.is_open else loops_of(graph).values():
            if not loop.counts_rounds and loop.inside.isdisjoint([*graph.decisions, *self.draws]):
                uncut |= loop.inside
        return uncut | self.opening() if self.conditions and graph.decisions else uncut

    def opening(self) -> set[int]:
        """The opening is all that comes before the first decision. It must have every condition."""
        graph, code = self.graph, self.graph.code
        opening = set(graph.places) - graph.reachable(list(graph.decisions))
        leading = opening & leading_to(graph, set(graph.decisions), set(graph.places))
        rejections = {target for place in leading for target in code[place].targets if isinstance(code[target], Reject)}
        for place in sorted(self.conditions - leading - (rejections & opening)):
            hint = "Put it before the first decision, or write what is known into the rules."
            raise OddlyError("A game can use `given` or `observe` only before any decision.", hint, code[place].span)
        return opening
