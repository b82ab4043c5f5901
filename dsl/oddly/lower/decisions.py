"""This module lowers `choose` and `oppose`, and makes those that stand in one statement move at once.

Two plain decisions become one that both players make. Any others become blind, after their players have had one look
at all that is face up, which is a decision with nothing to choose.

    choose(xs) - oppose(ys)
    pair = both(xs, ys); pair[0] - pair[1]
"""

from collections.abc import Iterator
from dataclasses import replace

from oddly.base import OddlyError
from oddly.ir import core
from oddly.ir.arguments import by_signature
from oddly.ir.core import Choose, Let, Op, op
from oddly.ir.graph import BOTH, Chooser
from oddly.ir.nodes import DECIDES, Const, Expr, Var, fresh, rebuilt
from oddly.lower.names import FORMS
from oddly.lower.scope import Scope
from oddly.syntax import idioms, tree

OWNERS = {"choose": 1, "oppose": -1}  # as the owners of states in a chain
TWO_PLAYERS = "A game has two players at most: one decides with `choose`, and the other with `oppose`."
FIXED_RULE = "Write any other player's moves as a fixed rule, with `if` and dice, and return one number."


def decision(scope: Scope, node: tree.Call) -> Expr:
    name, span = node.function.name, node.span
    if len(plain := [argument for argument in node.arguments if not argument.name]) > 1:
        raise OddlyError(f"`{name}` takes one list of options.", idioms.for_options(name, plain), span)
    if any(label in ("player", "who", "by") for label, _ in node.arguments):
        raise OddlyError(TWO_PLAYERS, FIXED_RULE, span)
    bound = by_signature(name, span, FORMS[name][0], node.arguments)
    options = scope.passed(bound["options"])
    if (seeing := bound.get("seeing")) is None:
        return Choose(span, options, Chooser(OWNERS[name], scope=frozenset(scope.variables)))
    is_listed = isinstance(seeing, tree.ListOf) and tree.Starred not in map(type, seeing.items)
    shown = seeing.items if isinstance(seeing, tree.ListOf) and is_listed else [seeing]
    chooser = Chooser(OWNERS[name], tuple(" ".join(value.span.text.split()) for value in shown))
    values = Op(seeing.span, "list", tuple(map(scope.lower, shown)))
    return Choose(span, options, chooser, op("list", values) if shown else None)


def with_moves_at_once(expr: Expr) -> Expr:
    """Each smallest part of a statement's expression in which both players decide is rewritten."""
    if Choose not in map(type, expr.walk()):
        return expr
    deciding = [part for part in expr.parts if any(_moves(part))]
    is_either = isinstance(expr, core.If) and expr.condition not in deciding
    if is_either or not has_both_players(expr) or (len(deciding) == 1 and not isinstance(expr, Choose)):
        expr = rebuilt(expr, with_moves_at_once)
        # In a comprehension, the two sides of an `if` can both be taken.
        if not (isinstance(expr, core.Each | core.Repeat) and has_both_players(expr)):
            return expr
    moves = sorted((move for move in _moves(expr) if move.chooser.is_open), key=lambda move: -move.chooser.owner)
    if not moves:
        return expr
    owners, pair = {move.chooser.owner for move in moves}, Var(moves[0].span, fresh())
    together = moves[0].chooser._replace(owner=BOTH)
    if len(moves) == len(owners) == 2 and set(_plain_moves(expr)) == set(moves):
        both = Choose(pair.span, moves[0].options, together, moves[1].options)
        return Let(expr.span, pair.name, both, _replaced(expr, {x: op("item", pair, n) for n, x in enumerate(moves)}))
    nothing = Const(pair.span, (None,))
    look = Choose(expr.span, nothing, together, nothing) if len(owners) == 2 else replace(moves[0], options=nothing)
    blind: dict[Choose, Expr] = {move: replace(move, chooser=move.chooser._replace(seeing=())) for move in moves}
    return Let(expr.span, pair.name, replace(look, span=expr.span), _replaced(expr, blind))


def has_both_players(expr: Expr) -> bool:
    return {move.chooser.owner for move in _moves(expr)} >= {1, -1}


def _moves(expr: Expr) -> Iterator[Choose]:
    """The moves of an expression are the decisions that are written in it, outside any game of its own."""
    if isinstance(expr, Choose):
        yield expr
    for part in () if isinstance(expr, core.Query | core.Played) else expr.parts:
        yield from _moves(part)


def _plain_moves(expr: Expr) -> Iterator[Choose]:
    """A plain move is made just once whenever the expression is evaluated, and its options depend on no other move."""
    if isinstance(expr, Choose) and not expr.options.effects & DECIDES:
        yield expr
    for part in expr.parts if isinstance(expr, Op | core.Call | core.Roll) else ():
        yield from _plain_moves(part)


def _replaced(expr: Expr, moves: dict[Choose, Expr]) -> Expr:
    return rebuilt(moves.get(expr, expr) if isinstance(expr, Choose) else expr, lambda part: _replaced(part, moves))
