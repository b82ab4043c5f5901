"""The classroom answers `tree` and `explain` here, and passes every other query on to the engine."""

from oddly.base import OddlyError, setting
from oddly.engine.queries import dispatch
from oddly.engine.queries.answers import Working
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.nodes import Var
from oddly.values.value import Value


def answer(query: core.Query | core.Played | core.LongRun, outer: Env) -> Value:
    if not isinstance(query, core.Query) or query.kind not in ("tree", "explain"):
        return dispatch.answer(query, outer)
    from oddly.classroom.explanations import explanation
    from oddly.classroom.trees import tree
    from oddly.classroom.vocabulary import VOCABULARY, Vocabulary

    env = {name: outer[name] for name in query.subject.free & query.free}
    subject = query.subject
    try:
        if query.kind == "explain":
            return Working("explanation", subject.span.text, explanation(query, env))
        [depth] = (outer[option.name] for option in query.settings if isinstance(option, Var))
        with setting(VOCABULARY, Vocabulary(query, subject, env)):
            return Working("tree", subject.span.text, tree(query, env, depth))
    except OddlyError as error:
        raise error.at(query.span) from None
