"""The engine meets symbols here. It runs a result once for each case, and answers `subs` and `solve`."""

from collections.abc import Callable
from functools import partial

from oddly.base import OddlyError, setting
from oddly.engine.queries.outcomes import outcome_of
from oddly.engine.run import CURRENT, Memo, Run, current
from oddly.engine.states import Env
from oddly.ir import core
from oddly.maths.law import Table
from oddly.values.assumptions import has_symbols
from oddly.values.value import Value, forced


def in_cases(attempt: Callable[[], Value], assumed: tuple[Value, ...]) -> Value:
    """The attempt is run for each case of the symbols. `assumed` has the cases that each top-level `assert` on a symbol
    leaves.
    """
    from oddly.symbolic.cases import by_cases

    def afresh() -> Value:
        run = current()  # not its memo: what holds in one case need not hold in another
        with setting(CURRENT, Run(run.call, run.answer, Memo(), assumed, run.seeds)):
            for assertion in assumed:
                assertion.force()
            return attempt()

    return by_cases(afresh)


def whole_value(query: core.Query, env: Env) -> Value:
    """The result is the query's subject in all the cases of its symbols, and not only in the case at hand."""
    if not has_symbols():
        return outcome_of(query.subject, query.model, env)
    from oddly.symbolic.cases import apart

    # Local variables were worked out in the case at hand, so they are only good for that.
    reads_locals = bool(query.subject.free & env.keys())
    attempt = partial(outcome_of, query.subject, query.model, env)
    return apart(partial(in_cases, attempt, current().assumed), same_case=reads_locals)


def formula_answer(query: core.Query, env: Env, argument: Value) -> Value:
    from oddly.symbolic.cases import Cases, cases_of, symbols_in
    from oddly.symbolic.formula import Formula, Symbol, of_atom
    from oddly.symbolic.solving import Solved
    from oddly.symbolic.substitution import Substitution

    subject = whole_value(query, env)
    if any(isinstance(value, Table) for _, value in cases_of(subject)):
        hint = "Give it a query, such as `P(...)`, `E(...)` or `dist(...)`."
        raise OddlyError(f"`{query.kind}` takes a formula, and this is a roll.", hint, query.subject.span)
    if query.kind == "solve":
        symbol = argument.atoms[0] if isinstance(argument, Formula) else None
        if not isinstance(symbol, Symbol) or argument != of_atom(symbol):
            raise OddlyError("`solve` needs the symbol to solve for.", "Write `solve(condition, b)`.")
        return Solved(subject, symbol)
    filled = in_cases(lambda: Substitution(subject, dict(argument.items())).filled(subject), ())
    if isinstance(subject, Solved) and symbols_in(filled):
        return Solved(filled, subject.symbol)
    return forced(filled) if isinstance(filled, Cases) else filled
