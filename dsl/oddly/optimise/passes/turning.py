"""The rules of a game are written out here as one graph, in which it is plain where each card is turned over.

A shuffle stays lazy, so a player sees none of the cards that are still in it. A card that leaves the deck is turned
over whole, there and then, if a player is to see it: `analysis/sight/` has made sure that the program reads it
before the next decision anyway. What a player sees then no longer depends on how much of a card the program asks about,
or on what a reduction leaves out. A card that is taken and never used is burnt, and stays face down.

    total += deck[0][1]; choose(["draw", "stop"])
    #1 = turned(deck[0]); total += #1[1]; #2 = decide ["draw", "stop"]
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from oddly.analysis.sight.decks import decks_of
from oddly.analysis.sight.doubts import before_sighted
from oddly.analysis.sight.guesses import refuse_guesses
from oddly.analysis.sight.unread import refuse_unread
from oddly.base import derived
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.effects import is_recursive
from oddly.ir.graph import Assign, Function, Graph, Instruction
from oddly.ir.nodes import ASKS, Expr, fresh, rebuilt
from oddly.ir.rewrites import copied, with_instructions
from oddly.optimise.passes.inlining import CallInliner, Inliner, inline_decisions
from oddly.optimise.passes.tail_calls import eliminate_tail_calls

DEEPEST = 8  # calls, one inside another, that are opened


@derived
def rules_of(source: Graph) -> Graph:
    """The result is the graph to solve for a game as it was lowered. A game that is in doubt is refused."""
    graph = inline_decisions(source, _as_written)
    refuse_unread(graph := with_takes_apart(graph) if graph.deals else graph)
    refuse_guesses(graph)
    if not graph.deals:
        return source
    takes, code = decks_of(graph).takes, list(graph.code)
    for place in before_sighted(graph):
        old = code[place]
        is_take = old.value in takes or (core.is_op(old.value, "sorted") and old.value.parts[0] in takes)
        if is_take and isinstance(old, Assign) and old.name in graph.live[old.targets[0]]:
            code[place] = replace(old, value=core.op("turned", old.value))
    return Graph(code, graph.start)


def with_takes_apart(graph: Graph) -> Graph:
    """Functions that handle decks are copied in, and each card or hand leaves its deck by an instruction of its own."""
    for _ in range(DEEPEST):
        graph = Graph([replace(old, value=copied(old.value)) for old in graph.code], graph.start)
        decks = decks_of(graph)
        calls = {call for call in decks.calls if _can_open(call.function)}
        graph = hoisted(graph, decks.takes | calls)
        if not calls:
            break
        functions = {call.function for call in calls}
        calls = {call for call in decks_of(graph).calls if call.function in functions}
        graph = with_instructions(graph, partial(_opened, calls))
    return graph


def _opened(calls: set[core.Call], assembler: Assembler, old: Instruction, targets: Targets) -> None:
    CallInliner(assembler, _as_written, calls).instruction(old, targets, None)


def hoisted(graph: Graph, parts: Collection[Expr]) -> Graph:
    """Each of these parts of the graph's expressions is given an instruction of its own."""
    return with_instructions(graph, lambda assembler, old, to: Hoister(assembler, parts).instruction(old, to, None))


class Hoister(Inliner):
    """A hand that is sorted at once is kept together with its sorting, so that its order is never asked for."""

    def __init__(self, assembler: Assembler, parts: Collection[Expr]) -> None:
        super().__init__(assembler, _as_written)
        self.parts = parts

    def opens(self, call: core.Call) -> bool:
        return False

    def reaches(self, expr: Expr) -> bool:
        return any(node in self.parts for node in expr.walk())

    def value(self, expr: Expr) -> Expr:
        if core.is_op(expr, "sorted") and (hand := expr.parts[0]) in self.parts and not core.is_op(hand, "item"):
            return self.assembler.assign(fresh(), rebuilt(expr, lambda x: self.bare(x) if x is hand else self.value(x)))
        return self.assembler.assign(fresh(), self.bare(expr)) if expr in self.parts else super().value(expr)

    def bare(self, expr: Expr) -> Expr:
        """The result is the expression once the parts inside it have been hoisted."""
        return super().value(expr) if any(map(self.reaches, expr.parts)) else expr


@derived
def _as_written(function: Function) -> Graph:
    """No pass may change what counts as read. Turning a recursion into a loop does not."""
    return eliminate_tail_calls(function.graph)


def _can_open(function: Function) -> bool:
    """The library's functions stay closed, since their errors are shown at their calls."""
    return not (function.span.source.library or is_recursive(_as_written(function)) or function.effects & ASKS)
