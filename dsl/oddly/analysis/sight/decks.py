"""This analysis follows the decks of a game, and finds where cards leave them.

A *deck* is a shuffle, less any cards that were taken off it. A card leaves it by being indexed. So does a *hand*, which
is a list of cards that the program counts out, as in `deal(5, cards)` or `deck[:5]`. A hand that is indexed or gone
through at once, without getting a name, is a small deck instead.
"""

from collections.abc import Callable, Iterable

from oddly.analysis.dataflow import Dataflow
from oddly.analysis.sight.containment import Holders, Path, Trace, Tracer, assigned, merged
from oddly.base import derived
from oddly.ir import core
from oddly.ir.graph import Assign, Function, Graph, Return
from oddly.ir.nodes import DEALS, RANDOM, Const, Expr

DECK = Trace(frozenset([()]))
GOING_THROUGH = ("item", "listed", "unpack", "enumerate", "zip", "len")
KEEPING = ("slice", "without item", "reversed", "enumerate", "zip")
TESTING = ("truth", "bool", "not")  # for a list, these only ask whether it is empty
OPEN_FORMS = (core.Op, core.If, core.Let, core.Each, core.Repeat, core.Call, core.Roll, core.Draw)


class Decks(Tracer, Dataflow[Holders]):
    """A fact has the variables that may hold a deck. Only the shuffles for which `follows` is true are followed.

    The `sources` make those decks, the `keepers` give what is left of one, and the `takes` give a card or a hand. The
    `calls` are given a deck or deal one, and the `searches` are the places that read a deck in any other way.
    """

    sure = False

    def __init__(self, graph: Graph, follows: Callable[[Expr], bool] = lambda source: True) -> None:
        super().__init__(graph)
        self.follows = follows
        self.sources, self.keepers, self.takes = set[Expr](), set[Expr](), set[Expr]()
        self.calls: set[core.Call] = set()
        self.searches: set[int] = set()
        self.values: dict[int, frozenset[Path]] = {}  # the paths to a deck in the value of each instruction
        self.gone_through = {x for node in graph.nodes if core.is_op(node, *GOING_THROUGH) for x in node.parts}
        self.solve({graph.start: frozenset()})

    def transfer(self, place: int, holders: Holders) -> Iterable[tuple[int, Holders]]:
        instruction = self.graph.code[place]
        self.values[place], reads = self.trace(instruction.value, holders)
        if reads:
            self.searches.add(place)
        if isinstance(instruction, Assign):
            holders = assigned(holders, instruction.name, self.values[place] if type(instruction) is Assign else ())
        return [(target, holders) for target in instruction.targets]

    def join(self, a: Holders, b: Holders) -> Holders:
        return a | b

    def other(self, expr: Expr, holders: Holders) -> Trace:
        if isinstance(expr, core.Each):
            items, body = self.trace(expr.items, holders), self.trace(expr.body, holders)
            if items == DECK and body == Trace() and expr.gather == "items" and not expr.body.effects & RANDOM:
                self.keepers.add(expr)
                return DECK
            return merged([items.when_read, body.when_read])
        if isinstance(expr, OPEN_FORMS):
            given = super().other(expr, holders)
        else:
            given = Trace(reads=any(name in expr.free for name, _ in holders))
        if isinstance(expr, core.Call) and (given.reads or expr.effects & DEALS):
            self.calls.add(expr)
        if not (isinstance(expr, core.Call | core.Deal) and expr.own_effects() & DEALS and self.follows(expr)):
            return given
        self.sources.add(expr)
        paths = _decks_from(expr.function) if isinstance(expr, core.Call) else frozenset([()] * expr.whole)
        return merged([given, Trace(paths) if paths else self.hand(expr)])

    def hand(self, expr: Expr) -> Trace:
        if expr in self.gone_through:
            self.keepers.add(expr)
            return DECK
        self.takes.add(expr)
        return Trace()

    def itself(self, expr: core.Op, place: int, holders: Holders) -> Trace | None:
        name = expr.name
        if name in TESTING or (name in ("==", "!=") and any(map(_is_empty, expr.parts))):
            return Trace()
        if name == "item" and place == 0:
            self.takes.add(expr)
            return Trace()
        if name == "slice" and place == 0 and _counts_out(*expr.parts[1:3]):
            return self.hand(expr)
        if name in ("+", "zip") or (name in KEEPING and place == 0):
            self.keepers.add(expr)
            return DECK
        return None


decks_of = derived(Decks)


def _is_empty(expr: Expr) -> bool:
    return (isinstance(expr, Const) and expr.value == ()) or (core.is_op(expr, "list") and not expr.parts)


def _counts_out(start: Expr, stop: Expr) -> bool:
    """A slice counts cards out if its length does not depend on that of the deck."""
    return _is_from_end(start) or not (_is_from_end(stop) or (isinstance(stop, Const) and stop.value is None))


def _is_from_end(end: Expr) -> bool:
    return core.is_op(end, "negative") or (isinstance(end, Const) and type(end.value) is int and end.value < 0)


@derived
def _decks_from(function: Function) -> frozenset[Path]:
    """The result has the paths to decks in what a function returns. One that recurses is taken to return none."""
    if function.recursive:
        return frozenset()
    values = decks_of(function.graph).values
    return frozenset().union(*(values[place] for place in values if isinstance(function.graph.code[place], Return)))
