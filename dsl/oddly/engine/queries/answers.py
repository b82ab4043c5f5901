"""Queries: each is an experiment of its own, over its subject and the top-level rolls that this reaches."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NoReturn

from oddly.base.errors import OddlyError
from oddly.base.limits import budget, need_room_for_arrays
from oddly.engine import frontier, laws
from oddly.engine.run import Env, current
from oddly.exact import quantiles, summaries
from oddly.exact.dice import die_of
from oddly.exact.law import Law, Lost, Table
from oddly.ir import core
from oddly.ir.core import DECIDES, TOP, Expr
from oddly.ir.graph import Graph
from oddly.ir.inference import shape_in
from oddly.ir.model import Model, experiment
from oddly.values.bounds import Bounds, Imprecise
from oddly.values.coercion import truth
from oddly.values.comparisons import compare, equal
from oddly.values.notation import brief
from oddly.values.roots import square_root
from oddly.values.shapes import ANY, Shape, may_equal, shape_of
from oddly.values.value import TRUTHS, Map, Special, Value


class EndlessMap(Special):
    """`dist` of endless outcomes, or of a loop that was not explored to its end. It cannot be listed."""

    kind = "map"

    def __init__(self, table: Table, outcomes: Shape = ANY) -> None:
        self.table, self.outcomes = table, outcomes

    def as_list(self, name: str, *arguments: Value) -> Value:
        if name in ("item", "get"):
            chance = self.chance(arguments[0])
            if name == "get" and isinstance(chance, Bounds) and chance.low <= 0 and not equal(arguments[1], 0):
                message = f"The bounds cannot tell whether {brief(arguments[0])} is an outcome, or the default is due."
                raise Imprecise(message, "Give 0 as the default, which is right either way.")
            if chance == 0 and name == "item":
                raise OddlyError(f"The map has no key {brief(arguments[0])}.", "That is not among its outcomes.")
            return chance if chance != 0 else arguments[1]
        return quantiles.mode(self.table) if name == "argmax" else NotImplemented

    def chance(self, outcome: Value) -> Value:
        """Runs that were not explored could end in anything of the right shape."""
        if not may_equal(self.outcomes, shape_of(outcome)):
            return 0
        return summaries.chance(self.table, lambda x: compare("==", x, outcome))

    def settle(self) -> NoReturn:
        hint = "Ask `P(x == k)` for one of them."
        raise OddlyError("This has endlessly many outcomes, so it cannot be listed.", hint)

    def show(self) -> str:
        return "a map of endlessly many outcomes"


die_of.register(EndlessMap, lambda chances: chances.table)


class Picture(Special):
    """What `plot` gives. `subject` is a table, or a value."""

    kind = "picture"

    def __init__(self, subject: Value, title: str, style: str, at_least: bool) -> None:
        self.subject, self.title, self.style, self.at_least = subject, title, style, at_least


def graph_of(subject: Expr, model: Model) -> Graph:
    """The statements behind the subject, and then the subject."""
    if model not in subject.compiled:
        fragments = model.slice(name for name in subject.free if name.startswith(TOP))
        subject.compiled[model] = experiment(fragments, subject)
    graph: Graph = subject.compiled[model]
    return graph


def law_of(subject: Expr, model: Model, env: Env) -> Law:
    if subject.effects & DECIDES:
        raise laws.stray_decision().at(subject.span)
    if any(name.startswith(TOP) for name in subject.free):
        return frontier.run_graph(graph_of(subject, model), env)
    return laws.law(subject, env)


def style_of(expr: Expr) -> str:
    """Which query gives this value directly, where that says how to show it."""
    while isinstance(expr, core.Let):
        expr = expr.body
    return expr.kind if isinstance(expr, core.Query) else "value"


def as_map(law: Law, outcomes: Callable[[], Shape] = lambda: ANY) -> Value:
    table = summaries.finished(law)
    kept = summaries.Conditioned(table)
    if kept.unexplored and kept.weights.keys() != set(TRUTHS):
        return EndlessMap(Table({**kept.weights, Lost.UNEXPLORED: kept.slack}, kept.total), outcomes())
    if not table.leaves:
        return Map(summaries.distribution(table))
    return EndlessMap(Table.of(summaries.distribution(table)), outcomes())


SUMMARIES: dict[str, Callable[..., Value]] = {
    "E": summaries.mean,
    "mean": summaries.mean,
    "variance": summaries.variance,
    "sd": lambda law: square_root(summaries.variance(law)),
    "median": lambda law: quantiles.quantile(law, Fraction(1, 2)),
    "quantile": quantiles.quantile,
    "mode": quantiles.mode,
}


def answer(query: core.Query, outer: Env) -> Value:
    run, env = current(), {name: outer[name] for name in query.free}
    key = (query, *env.values())
    if key in run.memo:
        return run.memo[key]
    budget().tick()
    samples = run.samples
    cycle, run.cycle = run.cycle, None  # its subject is no part of any cycle being solved
    try:
        value = _answer(query, env, [env[setting.name] for setting in query.settings if isinstance(setting, core.Var)])
    except OddlyError as error:
        raise error.at(query.span) from None
    finally:
        run.cycle = cycle
    if run.samples == samples:
        run.memo[key] = value
    return value


def _answer(query: core.Query, env: Env, settings: list[Value]) -> Value:
    kind, subject = query.kind, query.subject
    if kind == "P":
        table = law_of(subject, query.model, env).table()
        ways = sum(weight for outcome, weight in table.weights.items() if outcome is not Lost.REJECTED)
        current().out_of = ways if type(ways) is int else None
        return summaries.chance(table)
    if kind == "dist":
        return as_map(law_of(subject, query.model, env), lambda: shape_in(graph_of(subject, query.model), env))
    if kind in SUMMARIES:
        return SUMMARIES[kind](law_of(subject, query.model, env), *settings)
    if kind == "sample":
        from oddly.engine.queries.sampler import sample

        current().samples += settings[1] is None
        return sample(graph_of(subject, query.model), env, *settings)
    if kind in ("best", "least", "strategy"):
        need_room_for_arrays()
        from oddly.engine.queries.decisions import optimum

        return optimum(query, env)
    from oddly.engine.queries import symbols

    return _picture(query, env, settings[0]) if kind == "plot" else symbols.answer(query, env, settings[0])


def _picture(query: core.Query, env: Env, at_least: Value) -> Picture:
    from oddly.engine.queries import symbols

    subject, cumulative = query.subject, truth(at_least, "`at_least`")
    return Picture(symbols.whole_value(query, env), subject.span.text, style_of(subject), cumulative)
