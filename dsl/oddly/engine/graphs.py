"""The law of a graph is found by running it as it stands, or by following a plan that the reductions have found."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from oddly.base import NotExact, derived
from oddly.engine.factors.follower import factored_law
from oddly.engine.loops.heads import run_graph
from oddly.engine.recalls import recalling
from oddly.engine.restarts import RestartPlan, watched
from oddly.engine.states import Env
from oddly.ir.core import Call, CallValue, Each, Repeat, is_op
from oddly.ir.effects import is_recursive
from oddly.ir.graph import Graph
from oddly.ir.nodes import RANDOM
from oddly.maths import summaries
from oddly.maths.cards.decks import Card
from oddly.maths.cards.states import shuffles_in
from oddly.maths.law import Law
from oddly.maths.splits import transform
from oddly.optimise.passes.pipeline import optimised
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import Enclosure, precision
from oddly.values.value import Value, is_symbolic

if TYPE_CHECKING:
    from oddly.optimise.reductions.plans import Plan

LONG_WAIT = 4


def law_of_graph(source: Graph, env: Env, wanted: str = "law") -> Law:
    """The result is the law of what `source` returns, which is a graph as lowered. If only the "mean" or the
    "variance" is `wanted`, it may tell nothing else.
    """
    plain = partial(run_graph, graph := optimised(source), env)
    if not (wait := _wait_for(graph)):
        return plain()
    return watched(source, env, wanted, plain, partial(_follow, env, wanted, plain), wait)


@derived
def _wait_for(graph: Graph) -> int:
    """The reductions are first tried after so many times `heavy_work`, or never if that is 0.

    A lone expression that calls nothing is seldom reduced, and never unless it lists its rolls one by one.
    """
    if is_recursive(graph) or not any(instruction.value.effects & RANDOM for instruction in graph.code):
        return 0
    if not graph.expression or any(isinstance(x, Call | CallValue) for x in graph.nodes):
        return 1
    return LONG_WAIT * any(isinstance(x, Each | Repeat) or is_op(x, "list", "map") for x in graph.nodes)


def _follow(env: Env, wanted: str, plain: Callable[[], Law], plan: Plan) -> RestartPlan | None:
    if plan.steps[-1] == "factoring":
        # Only a chance has bounds whatever the runs that were not explored come to.
        law = factored_law(plan.graph, env, precision() if wanted == "chance" and plan.cannot_fail else None)
        return RestartPlan(lambda: law, plan.steps, plan.graph) if law else None

    def reduced() -> Law:
        try:
            return Moment(_moment(plan, env, wanted)) if plan.parts else _law_of(plan, env)
        except NotExact:
            # Counts of factors can be endless where their product is not, and so can the mean of a part. In another
            # order, an endless number may no longer be read where its law would do.
            if {"products", "linearity", "elimination"}.isdisjoint(plan.steps):
                raise
        return plain()

    return RestartPlan(reduced, plan.steps, plan.graph)


def _law_of(plan: Plan, env: Env) -> Law:
    """A smaller problem that keeps its cards to itself finds out for itself what it must remember of them."""
    if not plan.graph.deals or shuffles_in(env.values()) or not plan.gives_numbers:
        return run_graph(plan.graph, env)
    law: Law = recalling(lambda: transform(run_graph(plan.graph, env), _turned_over), afresh=True)
    return law


def _turned_over(outcome: Value) -> Value:
    return outcome.force() if isinstance(outcome, Card) else outcome


def _moment(plan: Plan, env: Env, wanted: str) -> Value:
    if not plan.parts:
        return (summaries.mean if wanted == "mean" else summaries.variance)(_law_of(plan, env))
    total: Value = 0
    for times, part in plan.parts():
        if not (isinstance(moment := _moment(part, env, wanted), int | Fraction | Enclosure) or is_symbolic(moment)):
            raise NotExact(f"A part of this sum has no finite {wanted}.")
        total = add(total, multiply(times, moment))
    return total


class Moment(Law):
    """This stands for a law of which only one moment was wanted, and found."""

    summable = True

    def __init__(self, value: Value) -> None:
        self.value = value

    def mean(self) -> Value:
        return self.value

    variance = mean
