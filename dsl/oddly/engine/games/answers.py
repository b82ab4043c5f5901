"""Each query on a game is answered from its rules, which `passes/turning.py` has written out and checked."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from oddly.analysis.sight.doubts import sighted
from oddly.engine.games import plays, strategies
from oddly.engine.games.problems import DecisionProblem
from oddly.engine.games.sure_wins import refuse_sure_wins
from oddly.engine.recalls import recalling
from oddly.engine.restarts import RestartPlan, watched
from oddly.engine.states import Env
from oddly.ir.graph import Graph
from oddly.maths.cards.states import shuffles_in
from oddly.maths.law import Table
from oddly.maths.splits import transform
from oddly.optimise.passes.pipeline import optimised
from oddly.values.decks import NotInTurn
from oddly.values.value import Value, written_out

if TYPE_CHECKING:
    from oddly.optimise.reductions.plans import Plan


def value(rules: Graph, env: Env, aim: int) -> Value:
    return _solved(rules, env, "value", lambda graph: _problem(graph, env, aim, only_value=True).value)


def strategy(rules: Graph, env: Env) -> Value:
    """The result has the rows of best play. They show the program's own variables, so those are kept from the
    reductions, except for any that cannot affect the outcome.
    """
    from oddly.optimise.reductions.plans import sliced, with_state_pinned

    rules = with_state_pinned(sliced(rules))
    return _solved(rules, env, "strategy", lambda graph: strategies.rows_of(_problem(graph, env)))


def played(rules: Graph, env: Env) -> Value:
    """The result is the law of the outcome under best play. Its cards are turned over here, while the game can still be
    solved again if one of them was forgotten.
    """

    def outcomes(graph: Graph) -> Table:
        table = plays.played(_problem(graph, env)).table()
        return transform(table, written_out) if shuffles_in(table.weights) else table

    return _solved(rules, env, "play", outcomes)


def _problem(graph: Graph, env: Env, aim: int = 1, *, only_value: bool = False) -> DecisionProblem:
    refuse_sure_wins(problem := DecisionProblem(graph, env, aim, only_value=only_value))
    return problem


def _solved(rules: Graph, env: Env, wanted: str, solve: Callable[[Graph], Value]) -> Value:
    """A game is solved from its rules, or from smaller rules that serve as well."""

    def follow(plan: Plan) -> RestartPlan:
        return RestartPlan(partial(carry_out, plan), plan.steps, plan.graph)

    def carry_out(plan: Plan) -> Value:
        if plan.fallback:
            with suppress(NotInTurn):
                return recalling(partial(solve, plan.graph), face_down=True)
        return solve(plan.fallback or plan.graph)

    attempt = partial(watched, rules, env, wanted, partial(solve, graph := optimised(rules)), follow)
    # A player who sees the whole state must find no card in it that the program has not turned over.
    return recalling(attempt, face_down=True) if graph.deals and sighted(graph) else attempt()
