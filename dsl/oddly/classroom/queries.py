"""Where the classroom's two queries join the engine's."""

from oddly.base import OddlyError
from oddly.engine.queries import dispatch
from oddly.engine.queries.answers import Working
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.experiments import graph_of
from oddly.ir.nodes import Var
from oddly.values.value import Value


def answer(query: core.Query | core.Played | core.LongRun, outer: Env) -> Value:
    if not isinstance(query, core.Query) or query.kind not in ("tree", "explain"):
        return dispatch.answer(query, outer)
    from oddly.classroom.explanations import explanation
    from oddly.classroom.trees import tree

    env = {name: outer[name] for name in query.subject.free & query.free}
    try:
        if isinstance(query.subject, core.Query) and query.kind == "explain":
            return Working("explanation", query.subject.span.text, explanation(query.subject, env))
        [depth] = (outer[setting.name] for setting in query.settings if isinstance(setting, Var))
        return Working("tree", query.subject.span.text, tree(graph_of(query.subject, query.model), env, depth))
    except OddlyError as error:
        raise error.at(query.span) from None
