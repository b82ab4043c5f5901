"""A question that is refused for its size is offered an estimate, wherever a simulation could answer it."""

import re
from collections.abc import Callable

from oddly.analysis.survey import range_of_result
from oddly.base import Budget, Diagnostic, LimitError, NotExact, Unsolved, budget, setting
from oddly.base.advice import THE_LIMIT_IS, TRY_A_RULE, Offer, advises, hint_of, offers
from oddly.base.limits import RUNNING
from oddly.base.platform import Interruption
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.nodes import DECIDES, is_chancy
from oddly.lower.experiments import graph_of
from oddly.syntax import tree
from oddly.syntax.parser import node_at
from oddly.syntax.quotes import operand, quoted
from oddly.values.assumptions import has_symbols
from oddly.values.notation import shortened
from oddly.values.value import Value

TRY_ESTIMATE = "For a simulated answer, write"
LONGEST_QUOTE = 100
SIMULATED = ("P", "E", "mean", "dist", "variance", "sd", "covariance", "correlation", "median", "quantile", "mode")
LIMITS = [f"{THE_LIMIT_IS} `{name}`" for name in ("states", "memory", "seconds")]
# A single run would meet the limits on these too.
VALUES = re.compile("This (list(?! of cards| has .* outcomes)|text|power|number|arithmetic)")
Question = core.Query | core.Played | core.LongRun


def offering(solve: Callable[[], Value], query: Question, env: Env) -> Value:
    """The result is what `solve` gives for the query. If that is refused, the hint says how to estimate it."""
    return _advising(solve, lambda error: _offer(error, query, env))


def checking(run: Callable[[], Value]) -> Value:
    """A statement that no question has read is `run` for its errors. If that is refused, the hint says why it ran."""

    def advise(error: Diagnostic) -> None:
        why = "No question reads this line, so it was run to find any error in it."
        error.hint = hint_of(error.hint, f"{why} Take it out, or ask `estimate(E(...))` about what it rolls.")

    return _advising(run, advise)


def _advising(work: Callable[[], Value], advise: Callable[[Diagnostic], Offer | None]) -> Value:
    def advised(work: Callable[[], Value]) -> Value:
        try:
            return work()
        except (LimitError, Unsolved) as error:
            if not offers(error):
                offers(error).append(advise(error) if _is_for_size(error) else None)
            raise

    try:
        return advised(work)
    except Interruption:  # the watchdog would give its reason further out, where the question is no longer known
        advised(budget().need_to_go_on)
        raise


def _is_for_size(error: Diagnostic) -> bool:
    if isinstance(error, NotExact | Unsolved) or error.message.startswith(("A probability", "This loop")):
        return True
    return advises(error, *LIMITS) and not VALUES.match(error.message)


def _can_be_simulated(query: core.Query) -> bool:
    is_own = query.kind in SIMULATED and query.span.source.is_own
    return is_own and is_chancy(query.subject) and not query.subject.effects & DECIDES and not has_symbols()


def _offer(error: Diagnostic, query: Question, env: Env) -> Offer | None:
    """The hint gets its sentence. There is no offer if the person must first say what they want to know."""
    if isinstance(query, core.LongRun):
        error.hint = hint_of(error.hint, f"{TRY_ESTIMATE} a loop of many steps, and ask `estimate(E(...))` of its end.")
    elif isinstance(query, core.Played) or query.subject.effects & DECIDES:
        error.hint = hint_of(error.hint, TRY_A_RULE)
    if not (isinstance(query, core.Query) and _can_be_simulated(query)):
        return None
    subject = query.subject.parts[0] if query.kind in ("covariance", "correlation") else query.subject
    with setting(RUNNING, Budget()):  # the program's own may have run out
        held, node = range_of_result(graph_of(subject, query.model), env), node_at(subject.span, tree.Node)
    name = "P" if query.kind == "P" or (held.kinds == {"truth"} and query.kind == "dist") else "E"
    is_other = query.kind not in ("P", "E", "mean") and name != "P"
    if is_other and held.nouns.isdisjoint(("number", "map")) and node:
        error.hint = hint_of(
            error.hint, f"{TRY_ESTIMATE} `estimate(P({shortened(operand(node), LONGEST_QUOTE)} == ...))`."
        )
        return None
    gather = subject.gather if isinstance(subject, core.Each) else None
    written = f"{gather}({{}})" if gather in ("any", "all") else "{}"  # the span of a search is only its generator
    code = f"estimate({name}({written.format(shortened(quoted(subject.span), LONGEST_QUOTE))}))"
    more = " for the mean, or `estimate(P(...))` for a chance" * is_other
    error.hint = hint_of(error.hint, f"{TRY_ESTIMATE} `{code}`{more}.")
    inner = query.span.text if query.kind in ("P", "E", "mean") else f"{name}({written.format(subject.span.text)})"
    return Offer(query.span, f"estimate({inner})", is_other)
