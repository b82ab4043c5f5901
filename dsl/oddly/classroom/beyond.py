"""An error on any possible path counts, so the engine looks for one in the part of a tree that was not followed.

A tree is often asked for because the whole is too large to solve. So the engine gets a small allowance of work, and if
that runs out the tree is drawn anyway. Its numbers are the chances of the paths shown, whatever comes after them.
"""

from contextlib import suppress
from dataclasses import replace

from oddly.base import RUNNING, Budget, LimitError, Unsolved, budget, setting
from oddly.engine.queries.outcomes import law_of, recalling
from oddly.engine.run import CURRENT, Memo, Run, current
from oddly.engine.states import Env
from oddly.exact.law import Lost
from oddly.exact.summaries import Conditioned
from oddly.ir import core
from oddly.ir.nodes import Const, fresh
from oddly.values.bounds import Imprecise

MOST_WORK = 100_000
# Work on large numbers and arrays is hardly counted, so it is held back by its size and by the clock.
CEILINGS = {"states": 1_000_000, "memory": 200_000_000, "number_digits": 20_000}
MOST_SECONDS = 1


class Allowance(Budget):
    """An allowance is a small budget inside another. Once it is used up, its work counts as cancelled."""

    def __init__(self, outer: Budget) -> None:
        ceilings = {name: min(most, getattr(outer.limits, name)) for name, most in CEILINGS.items()}
        super().__init__(replace(outer.limits, seconds=MOST_SECONDS, **ceilings))
        self.outer = outer

    def need_to_go_on(self) -> None:
        self.outer.need_to_go_on()
        self.cancelled = self.work > MOST_WORK
        super().need_to_go_on()


def raise_errors(query: core.Query, env: Env) -> None:
    """This raises any error of the query's subject that the engine finds within its allowance."""
    span, run = query.subject.span, current()
    outcome_unused = core.Let(span, fresh(), query.subject, Const(span, None))
    with (
        suppress(LimitError, Unsolved, Imprecise),
        setting(RUNNING, Allowance(budget())),
        setting(CURRENT, Run(run.call, run.answer, Memo(), run.assumed)),
    ):
        table = recalling(lambda: law_of(outcome_unused, query.model, env).table())
        if Lost.NEVER not in table.weights:  # a run that never ends can still be drawn up to the cut
            Conditioned(table)
    budget().need_to_go_on()
