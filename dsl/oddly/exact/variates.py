"""An outcome of a law is picked at random here, with exactly its chance."""

from bisect import bisect_right
from random import Random

from oddly.base import OddlyError
from oddly.exact.endless.polynomials import peeled
from oddly.exact.law import Law, Lost, Table
from oddly.exact.splits import Drawer, lazy_rolls_in
from oddly.exact.sums import Uniform
from oddly.values.value import Value

FIRST_VALUES = 32


def pick(law: Law, generator: Random) -> Value:
    if isinstance(law, Uniform):
        return generator.randrange(law.sides) + 1
    outcome = _pick_row(table := law.table(), generator)
    while table.lazy_rolls and (lazy_roll := next(lazy_rolls_in([outcome]), None)):
        if lazy_roll.source.signed:
            raise OddlyError("These endless outcomes cannot be picked from.", "Use `sample(n, x)` on the program.")
        drawer = Drawer()
        drawer.own.add(lazy_roll)
        cases = drawer.refine(outcome, (peeled(lazy_roll, FIRST_VALUES * (1 + lazy_roll.source.peelings))))
        outcome = _pick_row(Table({case: weight for case, weight, _ in cases}, 1), generator)
    return outcome


def _pick_row(table: Table, generator: Random) -> Value:
    if not table.plain_weights or Lost.UNEXPLORED in table.weights or Lost.ROUNDED in table.weights:
        raise OddlyError("Outcomes can only be picked where their chances are exact fractions.")
    outcomes, ends = table.running_totals
    return outcomes[bisect_right(ends, generator.randrange(ends[-1]))]
