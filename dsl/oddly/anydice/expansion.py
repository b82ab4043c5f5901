"""A call with dice for a number or a sequence runs the body for each roll, and the results make a die.

The site lists the rolls, first parameter fastest, and keeps the body's variables from one to the next. Where the rolls
are few, so does `in_order`. Where they are many, `by_questions` lists only what the body can tell apart. It runs the
body with its numbers left out of the variables, and its sequences not yet looked at (`rolls`). Reading such a number,
or asking a sequence something new, stops the run, which starts again for each possible answer. A run that ends has
given the result of every roll that agrees with its answers, as it has read nothing else. This is the `RollQuestion` of
`maths/splits.py`. Only the loop that catches it is AnyDice's own, since a weight here is a whole number of ways.

That takes for granted that no run sees what the one before it assigned. So the variables that could be seen in this way
are left out too, and if one is read, the work starts again in order.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from oddly.anydice.bounds import EXACT
from oddly.anydice.rolls import AskedPool, RollCase
from oddly.anydice.sequences import PoolRoll
from oddly.anydice.values import EMPTY, Dice, Value, as_number, dice_of
from oddly.base import THRESHOLDS, OddlyError, Span, budget, derived
from oddly.maths.law import LazyRoll, Weights, reduced
from oddly.maths.splits import RollQuestion

Frame = dict[str, Value]
# It gives `None` if it ends without a `result`.
Body = Callable[[Frame], Value]
Cases = Sequence[tuple[Value, int]]
# The weight of each result.
Results = dict[Value, int]

PHASE = "Running a function for each roll"


class UnsetVariable(OddlyError):
    """A variable was read that has no value, or none yet."""

    def __init__(self, name: str, span: Span | None) -> None:
        super().__init__("A variable has no value.", None, span)
        self.name = name


@dataclass(eq=False)
class RolledArgument:
    """These dice were given for a parameter that takes their total, or that takes them `separately` as a sequence."""

    name: str
    dice: Dice
    separately: bool

    @property
    def is_pool(self) -> bool:
        return self.separately and self.dice.count > 1

    @property
    def size(self) -> int:
        return _every_roll(self.dice).pool.different if self.is_pool else len(self.dice.total.weights)

    @property
    def ways(self) -> int:
        return _every_roll(self.dice).ways if self.is_pool else self.dice.total.total

    def cases(self, highest_first: bool) -> Cases:
        """The result has each value that the parameter can take, with its weight, in the order in which the site goes
        through them.
        """
        if not self.is_pool:
            return [((face,), ways) for face, ways in _totals(self.dice)] if self.separately else _totals(self.dice)
        rolls = _every_roll(self.dice).rolls
        return rolls if highest_first else sorted((roll[::-1], ways) for roll, ways in rolls)


@derived
def _totals(dice: Dice) -> Cases:
    return sorted(dice.total.weights.items())


@derived
def _every_roll(dice: Dice) -> RollCase:
    pool = AskedPool(dice.die, dice.count)
    return RollCase(pool, pool.ways)


class Expansion(NamedTuple):
    """An expansion runs a body for each roll. `frame` has the `fixed` parameters, and none that is `rolled`. A run may
    read the `carried` variables of the run before it.
    """

    body: Body
    frame: Frame
    fixed: Frame
    rolled: Sequence[RolledArgument]
    carried: Collection[str]
    highest_first: bool

    def results(self) -> Results:
        size = math.prod([x.size for x in self.rolled])
        if size > THRESHOLDS.few_runs and (len(self.rolled) > 1 or self.rolled[0].is_pool):
            try:
                if results := self.by_questions(size):
                    return results
            except UnsetVariable as error:
                if error.name not in self.carried:
                    raise
        return self.in_order(size)

    def in_order(self, size: int) -> Results:
        meter, body, frame, results = budget(), self.body, self.frame, Results()
        meter.need_states(size, "This call", "combinations of rolls")
        (name, cases), *others = [(x.name, x.cases(self.highest_first)) for x in self.rolled]
        names, done = [other for other, _ in others[::-1]], 0
        for slower in product(*[cases for _, cases in others[::-1]]):
            given = self.fixed | {other: value for other, (value, _) in zip(names, slower)}
            share = math.prod([weight for _, weight in slower])
            for value, weight in cases:
                frame.update(given)
                frame[name] = value
                result = body(frame)
                if type(result) is not int:
                    result = _outcome(result)
                results[result] = results.get(result, 0) + weight * share
                if not (done := done + 1) & 63:
                    meter.tick(PHASE, done, size)
        return results

    def by_questions(self, size: int) -> Results | None:
        """The body is run once for each case that it tells apart. A weight is a number of ways to roll, so it divides
        exactly among the answers.

        It gives up if so many runs are stopped that the body must be telling most of the `size` rolls apart.
        """
        stops = max(size // THRESHOLDS.rolls_per_stop, THRESHOLDS.few_runs)
        meter, results, done, whole, finished = budget(), Results(), 0, math.prod(x.ways for x in self.rolled), 0
        frame = {name: value for name, value in self.frame.items() if name not in self.carried}
        numbers = {x.name: x for x in self.rolled if not x.is_pool}
        pools = {LazyRoll(x.name, free=False): x.dice for x in self.rolled if x.is_pool}
        rolls = {
            lazy_roll.source: PoolRoll(_every_roll(x), lazy_roll, self.highest_first, x.count)
            for lazy_roll, x in pools.items()
        }
        pending: list[tuple[Frame, int]] = [(rolls, whole)]
        while pending:
            known, weight = pending.pop()
            try:
                result = _outcome(self.body(frame | known))
                results[result], finished = results.get(result, 0) + weight, finished + weight
            except UnsetVariable as error:
                if not (rolled := numbers.get(name := error.name)):
                    raise
                share, cases = weight // rolled.ways, rolled.cases(self.highest_first)
                pending += [(known | {name: value}, share * ways) for value, ways in cases]
            except RollQuestion as question:
                if question.lazy_roll not in pools:  # it is about the argument of a call further out
                    raise
                name = question.lazy_roll.source
                if (stops := stops - 1) < 0 and size <= meter.limits.states:
                    return None
                share, cases = weight // known[name].case.ways, known[name].cases_for(question.asked)
                pending += [(known | {name: value}, share * ways) for value, ways in cases]
            if not (done := done + 1) & 63:
                meter.tick(PHASE, 100 * finished // whole, 100)
                meter.need_states(done + len(pending), "This call", "combinations of rolls that it tells apart")
        return results


def _outcome(result: Value) -> Value:
    return result if result is None or type(result) in (int, Dice) else as_number(result)


def mixed(results: Results, rolled: Sequence[RolledArgument]) -> Dice:
    """The results of all the runs make one die. Those that are empty or missing drop out, and the others share their
    weight.
    """
    weights, kept, error = Weights(), 0, EXACT
    for result, weight in results.items():
        if type(result) is int:
            weights.add(result, weight, 1)
        elif result is not None and not result.is_empty:
            budget().need_bits(weight.bit_length() + result.total.total.bit_length() - 1, "A probability here")
            weights.mix(result.total, weight, 1)
            error = max(error, result.error)
            budget().tick()
        else:
            continue
        kept += weight
    if not kept:
        return EMPTY
    shares, error = weights.table().weights, sum((x.dice.error for x in rolled), error)
    return dice_of(reduced(shares, sum(shares.values())), error and error * Fraction(sum(results.values()), kept))
