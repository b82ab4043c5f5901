"""Whatever goes through a shuffle one card at a time is written out in the graph that owns the shuffle.

A question about a card is answered by the owner of the shuffle, who then runs the whole instruction again. If that is
a call or a comprehension, it reads its cards from the first each time, so none can be forgotten. As instructions of
the owner's own, it goes on from where it was. The same things are worked out in the same order.

    deck = shuffle(1..10); return all(deck[i] != i + 1 for i in 0..9)    # millions of beginnings
    deck = shuffle(1..10); for i in 0..9 { if deck[i] == i + 1 { return false } }; return true    # 1,000 states

A long list of rolls that is read one item at a time is marked `FaceDown`, and then counts as a shuffle.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from enum import IntEnum
from functools import partial

from oddly.analysis.dataflow import fixpoint
from oddly.base import THRESHOLDS
from oddly.ir import core
from oddly.ir.effects import is_recursive
from oddly.ir.graph import Assign, Function, Graph
from oddly.ir.loops import loops_of
from oddly.ir.nodes import ASKS, DEALS, DECIDES, RANDOM, ROLLS, Const, Expr, Var, rebuilt
from oddly.ir.rewrites import with_expressions, with_instructions
from oddly.optimise.passes.faces import loop_for
from oddly.optimise.passes.inlining import CallInliner, outer_parts
from oddly.values.operations import MOVES

DEEPEST, LONGEST_GRAPH = 8, 2000


class Holds(IntEnum):
    """This is a guess at how a value holds shuffled cards. A wrong guess costs only time."""

    NOTHING = 0
    CARDS = 1
    ROWS = 2  # as `zip` and `enumerate` make of cards
    DECKS = 3  # anything that may have lists of cards in it


class Shuffles:
    """This analysis guesses which variables of a graph hold shuffled cards, wherever in it they are.

    `analysis.sight` follows decks too, but what players see rests on that, so it cannot guess.
    """

    def __init__(self, graph: Graph) -> None:
        self.sources = [(i.name, i.value) for i in graph.code if isinstance(i, Assign)]
        self.sources += [(node.name, node.value) for node in graph.nodes if isinstance(node, core.Let)]
        self.variables: dict[str, Holds] = fixpoint(self.go_over, {})

    def go_over(self, known: dict[str, Holds]) -> dict[str, Holds]:
        self.variables = dict(known)
        for name, value in self.sources:
            self.variables[name] = max(self.variables.get(name, Holds.NOTHING), self.holds(value))
        return self.variables

    def holds(self, expr: Expr) -> Holds:
        most = max(map(self.holds, expr.parts), default=Holds.NOTHING)
        match expr:
            case Var(name=name) | core.Mention(name=name):
                return self.variables.get(name, Holds.NOTHING)
            case core.FaceDown():
                return Holds.CARDS
            case core.Call(function=function) if function.effects & DEALS:
                return Holds.CARDS if function.span.source.library else Holds.DECKS
            case core.Op(name="zip" | "enumerate"):
                return most and max(most, Holds.ROWS)
            case core.Op(name="item" | "unpack" | "get" | "values" | "items"):
                return most if most is Holds.DECKS else Holds.NOTHING
            case core.Op(name="list" | "map" | "with item" | "map of pairs"):
                return most and Holds.DECKS
            case core.Each(gather="items" | "lists", items=items, body=body):
                return Holds.DECKS if self.holds(body) else self.holds(items)
            case core.If() | core.Let() | core.Given() | core.Recipe():
                return max(map(self.holds, expr.parts[not isinstance(expr, core.Recipe) :]))
            case core.Op(operation=row) if row.name == "+" or (MOVES in row.traits and row.gives == "items"):
                return most
        return Holds.NOTHING

    def reads_cards(self, expr: Expr) -> bool:
        return any(self.variables.get(name) for name in expr.free)

    def goes_card_by_card(self, each: core.Each) -> bool:
        """A comprehension goes card by card if it indexes cards or pairs them. Mapping them does not."""
        if each.effects & (ASKS | DECIDES) or (each.gather == "items" and each.body.effects & RANDOM):
            return False
        by_index = not self.holds(each.items) and each.name in each.body.free and self.reads_cards(each.body)
        return by_index or self.holds(each.items) is Holds.ROWS

    def looks_along(self, expr: Expr) -> bool:
        """An expression looks along a shuffle if it takes cards from a place that varies."""
        return core.is_op(expr, "item", "slice") and bool(expr.parts[1].free and self.holds(expr.parts[0]))

    def takes_cards(self, call: core.Call) -> bool:
        if call.function.is_comprehension and call.effects & DEALS:  # it goes over a shuffle that has no name
            return True
        return any(map(self.holds, call.arguments)) or any(map(self.variables.get, call.function.hidden))


def write_out(graph: Graph, body_of: Callable[[Function], Graph]) -> Graph:
    def with_face_down(lists: Collection[Expr]) -> Graph:
        return _written_out(_face_down(graph, lists) if lists else graph, body_of)

    plain = with_face_down(())
    if not (lists := _long_lists(graph)):
        return plain
    before = _looks(plain)
    read = [rolls for rolls in lists if _looks(with_face_down([rolls])) > before]
    return with_face_down(read) if read else plain


def _long_lists(graph: Graph) -> list[Expr]:
    """The result has the long lists of rolls that are made outside any loop."""
    lists = [
        (place, part)
        for place in graph.places
        if graph.code[place].value.effects & RANDOM
        for part in outer_parts(graph.code[place].value)
        if _most_rolls(part) > THRESHOLDS.few_rolls
    ]
    return [part for place, part in lists if not any(place in loop.inside for loop in loops_of(graph).values())]


def _most_rolls(expr: Expr) -> float:
    match expr:
        case core.Repeat(count=Const(value=int(count))):
            return count
        case core.Each(
            gather="items", items=core.Op(name="range", operands=(Const(value=int(a)), Const(value=int(b))))
        ):
            return b - a + 1 if expr.body.effects & RANDOM else 0
        case core.Repeat(body=body) | core.Each(gather="items", body=body) if body.effects & RANDOM:
            return math.inf
    return 0


def _face_down(graph: Graph, lists: Collection[Expr]) -> Graph:
    def marked(expr: Expr) -> Expr:
        return core.FaceDown(expr.span, expr) if expr in lists else rebuilt(expr, marked)

    return Graph([replace(old, value=marked(old.value)) for old in graph.code], graph.start, owner=graph.owner)


def _looks(graph: Graph) -> int:
    return sum(map(Shuffles(graph).looks_along, graph.nodes)) if graph.deals else 0


def _written_out(graph: Graph, body_of: Callable[[Function], Graph]) -> Graph:
    for _ in range(DEEPEST if graph.deals else 0):
        if len(graph.code) > LONGEST_GRAPH or graph is (graph := _one_level(graph, body_of)):
            break
    return graph


def _outermost(graph: Graph) -> set[Expr]:
    return {part for place in graph.places for part in outer_parts(graph.code[place].value)}


def _one_level(graph: Graph, body_of: Callable[[Function], Graph]) -> Graph:
    shuffles, outer = Shuffles(graph), _outermost(graph)
    eaches = {part for part in outer if isinstance(part, core.Each) and shuffles.goes_card_by_card(part)}
    looped = with_expressions(graph, partial(loop_for, eaches.__contains__))
    takers = [part for part in _outermost(looped) if isinstance(part, core.Call) and shuffles.takes_cards(part)]
    if not (calls := {call for call in takers if _can_open(call.function, body_of)}):
        return graph
    return with_instructions(
        looped, lambda assembler, old, to: CallInliner(assembler, body_of, calls).instruction(old, to, None)
    )


def _can_open(function: Function, body_of: Callable[[Function], Graph]) -> bool:
    """A function can be inlined unless it is the library's, whose errors are shown at its calls, or it recurses.

    A recursion that rolls may lead back to the very graph that is being rewritten.
    """
    if function.span.source.library or function.effects & (ASKS | DECIDES):
        return False
    return not (function.recursive and function.effects & ROLLS) and not is_recursive(body_of(function))
