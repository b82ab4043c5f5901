"""Each kind of query is sent from here to the method that answers it, and its answer is remembered."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from oddly.analysis.chances import are_chances
from oddly.analysis.ranges import Range
from oddly.analysis.survey import range_of_result
from oddly.base import OddlyError, budget, need_room_for_arrays
from oddly.base.advice import BOUND_IT, BOUND_IT_OR_DIGITS, reworded
from oddly.engine.queries.answers import Picture, as_map, together
from oddly.engine.queries.endings import refuse_two_readings
from oddly.engine.queries.estimates import estimate
from oddly.engine.queries.long_run import long_run
from oddly.engine.queries.offers import offering
from oddly.engine.queries.outcomes import certain, law_of
from oddly.engine.queries.sampler import sample
from oddly.engine.queries.subjects import MOMENTS, OF_DATA, refuse_collection, refuse_rolled_lists
from oddly.engine.queries.symbols import formula_answer, whole_value
from oddly.engine.recalls import recalling
from oddly.engine.run import current
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.model import NO_MODEL
from oddly.ir.nodes import ASKS, RANDOM, Expr, Var, is_chancy
from oddly.lower.experiments import graph_of
from oddly.lower.forms import ESTIMATES
from oddly.maths import associations, quantiles, summaries
from oddly.maths.law import Lost, Point, Table
from oddly.optimise.passes.turning import rules_of
from oddly.values.coercion import truth
from oddly.values.estimates import refuse_as_outcomes
from oddly.values.irrationals import square_root
from oddly.values.value import Value
from oddly.values.value import kind as kind_of


def style_of(expr: Expr) -> str:
    """A value's style is the query that gives it directly, or else "chances", other "answers" or a plain "value"."""
    inner = expr
    while isinstance(inner, core.Let):
        inner = inner.body
    if isinstance(inner, core.Query) and inner.kind in ("P", "sample", "strategy"):
        return inner.kind
    return "chances" if are_chances(expr, {}) else "answers" if expr.effects & ASKS else "value"


SUMMARIES: dict[str, Callable[..., Value]] = {
    "E": summaries.mean,
    "mean": summaries.mean,
    "variance": summaries.variance,
    "sd": lambda law: square_root(summaries.variance(law)),
    "covariance": associations.covariance,
    "correlation": associations.correlation,
    "median": lambda law: quantiles.quantile(law, Fraction(1, 2)),
    "quantile": quantiles.quantile,
    "mode": quantiles.mode,
}
# How much of its subject each query needs, for the reductions. The others need it as it is written.
WANTED = dict.fromkeys((*SUMMARIES, "dist"), "law") | {"P": "chance", "E": "mean", "mean": "mean"}
WANTED |= {"variance": "variance", "sd": "variance"}


def answer(query: core.Query | core.Played | core.LongRun, outer: Env) -> Value:
    """The result is the answer to a query, whose variables are in `outer`. For `played` and `long_run`, that is a
    law.
    """
    run, env = current(), {name: outer[name] for name in query.free}
    if (key := (query, tuple(env.values()))) in run.memo.answers:
        return run.memo.answers[key]
    budget().tick()
    samples = run.samples
    cycle, run.cycle = run.cycle, None  # its subject is no part of any cycle being solved
    try:
        if isinstance(query, core.Query):
            solve = partial(_answer, query, env, [env[x.name] for x in query.settings if isinstance(x, Var)])
        elif isinstance(query, core.Played):
            solve = partial(_of_game, "played", graph_of(query.game, NO_MODEL), env)
        else:
            solve = partial(long_run, query, env)
        value = offering(partial(recalling, solve), query, env)
    except OddlyError as error:
        if isinstance(query, core.Query) and query.kind in MOMENTS:  # which have no such bounds
            error.hint = reworded(error, {BOUND_IT_OR_DIGITS: BOUND_IT})
        raise error.at(query.span) from None
    finally:
        run.cycle = cycle
    if run.samples == samples:
        run.memo.answers[key] = value
    return value


def _answer(query: core.Query, env: Env, settings: list[Value]) -> Value:
    kind, subject = query.kind, query.subject
    if kind == "P":
        table = (law := partial(law_of, subject, query.model, env, WANTED[kind]))().table()
        ways = sum(weight for outcome, weight in table.weights.items() if outcome is not Lost.REJECTED)
        current().out_of = ways if type(ways) is int else None
        chance = summaries.chance(table)
        if Lost.NEVER in table.weights:
            refuse_two_readings(chance, law)
        return chance
    if kind == "dist" or kind in SUMMARIES:
        return _summary(query, env, settings)
    if kind == "sample":
        if not subject.effects & RANDOM and not is_chancy(subject):
            refuse_collection(query, certain(law_of(subject, query.model, env)))
        return sample(graph_of(subject, query.model), env, *settings)
    if kind in ESTIMATES.values():
        return estimate(graph_of(subject, query.model), env, *settings, is_chance=kind == ESTIMATES["P"])
    if kind == "read_csv":
        from oddly.syntax.sheets import read_csv

        current().memo.reads_files = True
        return read_csv(query.span.source, *settings)
    if kind in ("best", "least", "strategy"):
        return _of_game(kind, graph_of(subject, query.model), env)
    if kind == "plot":
        at_least = truth(settings[0], "`at_least`") if settings else False
        return Picture(whole_value(query, env), subject.span.text, style_of(subject), at_least)
    if kind == "plots":
        return together(certain(law_of(subject, query.model, env)), truth(settings[0], "`at_least`"))
    return formula_answer(query, env, settings[0])


def _summary(query: core.Query, env: Env, settings: list[Value]) -> Value:
    """A summary is the answer to a query that needs only the law of its subject."""
    kind, subject = query.kind, query.subject
    law = law_of(subject, query.model, env, WANTED[kind])

    def outcomes() -> Range:
        return range_of_result(graph_of(subject, query.model), env)

    # A `Dice` parameter may have been given a plain list.
    may_roll = subject.effects & RANDOM and (kind in MOMENTS or not isinstance(law, Point))
    if not (may_roll or is_chancy(subject)):
        value = certain(law)
        if kind in OF_DATA and kind_of(value) == "list":
            return OF_DATA[kind](value)
        refuse_collection(query, value)
    elif kind in ("median", "quantile"):
        refuse_rolled_lists(query, law, outcomes)
    if subject.effects & ASKS and isinstance(law, Table):
        refuse_as_outcomes(law.weights)
    return as_map(law, outcomes) if kind == "dist" else SUMMARIES[kind](law, *settings)


def _of_game(kind: str, source: Graph, env: Env) -> Value:
    rules = rules_of(source)
    need_room_for_arrays()
    from oddly.engine.games import answers

    if kind in ("best", "least"):
        return answers.value(rules, env, 1 if kind == "best" else -1)
    return answers.strategy(rules, env) if kind == "strategy" else answers.played(rules, env)
