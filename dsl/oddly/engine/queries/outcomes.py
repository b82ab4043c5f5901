"""Running a subject after the top-level statements that it depends on."""

from oddly.engine import laws
from oddly.engine.graphs import law_of_graph
from oddly.engine.states import Env
from oddly.exact import summaries
from oddly.exact.law import Law, Table
from oddly.ir.experiments import graph_of
from oddly.ir.model import Model
from oddly.ir.nodes import DECIDES, Expr, is_chancy
from oddly.values.value import Value


def law_of(subject: Expr, model: Model, env: Env, wanted: str = "law") -> Law:
    if subject.effects & DECIDES:
        raise laws.stray_decision().at(subject.span)
    return law_of_graph(graph_of(subject, model), env, wanted)


def outcome_of(subject: Expr, model: Model, env: Env) -> Value:
    """A finished table if the subject involves chance, and otherwise its value."""
    law = law_of(subject, model, env)
    return certain(law) if not is_chancy(subject) else _possible(summaries.finished(law))


def _possible(table: Table) -> Table:
    """The table, unless every run is discarded or some never end."""
    summaries.Conditioned(table)
    return table


def certain(law: Law) -> Value:
    """The outcome of code that cannot roll."""
    table = law.table()
    [outcome] = summaries.Conditioned(summaries.finished(table) if table.leaves else table).weights
    return outcome
