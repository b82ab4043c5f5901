"""A game is solved for each value of the variables that it is given, so none of those can be a secret."""

from collections.abc import Iterator

from oddly.analysis.sight.decks import Decks
from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.effects import callees, reached_from
from oddly.ir.graph import Graph
from oddly.ir.nodes import TOP, Expr, Var

GAMES = ("best", "least", "strategy")


def refuse_secrets_from_outside(experiment: Graph) -> None:
    for graph in (experiment, *(function.graph for function in reached_from(callees(experiment)))):
        if graph.deals and _has_game(graph):
            _refuse_decks(graph)
        for node in graph.nodes:  # `played` is a roll like any other, and so is given the rolls of the top level
            is_given_a_roll = isinstance(node, core.Played) and any(name.startswith(TOP) for name in node.free)
            if is_given_a_roll and any(isinstance(x, core.Choose) and x.chooser.seeing is not None for x in _all(node)):
                raise _given("a roll that was made", node.span)


def _refuse_decks(graph: Graph) -> None:
    decks = Decks(graph)
    for place, holders in decks.before.items():
        for node in graph.code[place].value.walk():
            is_game = _is_game(node) or (isinstance(node, core.Call) and _has_game(node.function.graph))
            given = node.parts if isinstance(node, core.Call) else [Var(node.span, name) for name in node.free]
            if is_game and any(decks.trace(part, holders).paths for part in given):
                raise _given("a deck that was shuffled", node.span)


def _given(what: str, span: Span) -> OddlyError:
    hint = "Shuffle and roll inside the game's own function."
    return OddlyError(f"This game is given {what} outside it, and so its players would see that.", hint, span)


def _is_game(expr: Expr) -> bool:
    return isinstance(expr, core.Played) or (isinstance(expr, core.Query) and expr.kind in GAMES)


def _has_game(graph: Graph) -> bool:
    return any(_is_game(node) for instruction in graph.code for node in _all(instruction.value))


def _all(expr: Expr) -> Iterator[Expr]:
    """This yields the parts of an expression, and those of every function that it can lead to."""
    yield from expr.walk()
    for function in reached_from({node.function for node in expr.walk() if isinstance(node, core.Call)}):
        yield from function.graph.nodes
