"""Running a subject after the top-level statements that it depends on."""

from __future__ import annotations

from collections.abc import Callable

from oddly.base.caches import derived
from oddly.engine import laws
from oddly.engine.loops.heads import law_of_graph
from oddly.engine.states import Env
from oddly.exact import summaries
from oddly.exact.law import Law, Table
from oddly.ir import core
from oddly.ir.core import DECIDES, TOP, Expr
from oddly.ir.graph import Graph
from oddly.ir.model import Model, experiment
from oddly.values.value import Value

_graphs: Callable[[Expr], dict[Model, Graph]] = derived(lambda subject: {})


def graph_of(subject: Expr, model: Model) -> Graph:
    if model not in (graphs := _graphs(subject)):
        graphs[model] = experiment(model.slice(name for name in subject.free if name.startswith(TOP)), subject)
    return graphs[model]


def law_of(subject: Expr, model: Model, env: Env) -> Law:
    if subject.effects & DECIDES:
        raise laws.stray_decision().at(subject.span)
    if any(name.startswith(TOP) for name in subject.free):
        return law_of_graph(graph_of(subject, model), env)
    return laws.law(subject, env)


def outcome_of(subject: Expr, model: Model, env: Env) -> Value:
    """A finished table if the subject involves chance, and otherwise its value."""
    law = law_of(subject, model, env)
    return certain(law) if not core.is_chancy(subject) else _possible(summaries.finished(law))


def _possible(table: Table) -> Table:
    """The table, unless every run is discarded or some never end."""
    summaries.Conditioned(table)
    return table


def certain(law: Law) -> Value:
    """The outcome of code that cannot roll."""
    table = law.table()
    [outcome] = summaries.Conditioned(summaries.finished(table) if table.leaves else table).weights
    return outcome
