"""A probe looks for an error in the runs that an answer has left out: past the cut of a tree, or past proven bounds.

An error on any possible path counts. But runs are left out because there are too many of them, and whether a program
can fail is not decidable. So the engine gets a small allowance of work, and if that runs out the answer stands. Its
numbers are right whatever those runs come to.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from oddly.base import RUNNING, Budget, LimitError, Unsolved, budget, setting
from oddly.engine.run import CURRENT, current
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


def probe(search: Callable[[], object]) -> None:
    """A probe runs a search within an allowance, and lets through only the errors that are the program's own."""
    with (
        suppress(LimitError, Unsolved, Imprecise),
        setting(RUNNING, Allowance(budget())),
        setting(CURRENT, current().afresh()),
    ):
        search()
    budget().need_to_go_on()
