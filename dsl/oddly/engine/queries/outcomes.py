"""The subject of a query or result is run here, after the top-level statements that it depends on."""

from functools import partial

from oddly.analysis.hazards import hazards_in, is_proved_safe
from oddly.base import THRESHOLDS, LimitError, budget, setting
from oddly.base.limits import OVERFLOW
from oddly.engine import laws
from oddly.engine.graphs import law_of_graph
from oddly.engine.queries.offers import offering
from oddly.engine.queries.probes import Allowance, probe
from oddly.engine.recalls import recalling
from oddly.engine.run import Memo, current
from oddly.engine.states import Env
from oddly.ir.core import Query
from oddly.ir.graph import Graph
from oddly.ir.model import Model
from oddly.ir.nodes import DECIDES, Expr, is_chancy
from oddly.lint.findings import Slip
from oddly.lower.experiments import graph_of
from oddly.maths import summaries
from oddly.maths.law import Law, Lost, Table
from oddly.values.bounds import PRECISION, precision
from oddly.values.estimates import refuse_as_outcomes
from oddly.values.value import Value


def law_of(subject: Expr, model: Model, env: Env, wanted: str = "law") -> Law:
    if subject.effects & DECIDES:
        raise laws.stray_decision().at(subject.span)
    return checked_law(graph_of(subject, model), env, wanted)


def checked_law(graph: Graph, env: Env, wanted: str = "law") -> Law:
    """The law of a whole experiment is returned once the runs that its bounds leave out are searched for errors."""
    law = law_of_graph(graph, env, wanted)
    if not ((bits := precision()) and _is_cut_short(law)):
        return law
    if not (isinstance(budget(), Allowance) or is_proved_safe(graph, env)):
        if graph not in current().probed:  # once for a whole sweep
            current().probed.add(graph)
            probe(partial(_explore_further, graph, env, bits))
        for span in hazards_in(graph, env):
            message = "This can fail once its number has grown far enough, in runs that proven bounds leave out."
            Slip(message, "Guard it with a test, or keep that number in range with `min` and `max`.").refuse(span)
    return law


def _is_cut_short(law: Law) -> bool:
    return not law.summable and Lost.UNEXPLORED in law.table().weights


def _explore_further(graph: Graph, env: Env, bits: int) -> None:
    """The engine is asked for ever narrower bounds, and so follows ever rarer runs, until the allowance is spent."""
    while bits < THRESHOLDS.probed_bits:
        bits, current().memo = 4 * bits, Memo()
        with setting(PRECISION, bits):
            if not _is_cut_short(recalling(partial(law_of_graph, graph, env))):
                return


def outcome_of(subject: Expr, model: Model, env: Env) -> Value:
    """The result is a finished table if the subject involves chance, and is otherwise its value."""
    try:
        if not is_chancy(subject):
            return certain(law_of(subject, model, env))
        solve = partial(recalling, lambda: _possible(summaries.finished(law_of(subject, model, env))))
        return offering(solve, Query(subject.span, "dist", subject, (), model), env)
    except OverflowError:  # further out, its place is no longer known
        raise LimitError(OVERFLOW, span=subject.span) from None


def _possible(table: Table) -> Table:
    """The table is returned as it is, unless every run is discarded or some never end, which are errors."""
    summaries.Conditioned(table)
    refuse_as_outcomes(table.abstract_values)
    return table


def certain(law: Law) -> Value:
    """The result is the one outcome in the law of code that cannot roll."""
    table = law.table()
    [outcome] = summaries.Conditioned(summaries.finished(table) if table.lazy_rolls else table).weights
    return outcome
