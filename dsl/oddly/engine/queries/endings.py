"""A chance is answered in spite of runs that never end only if it has one reading.

A run that never ends does not get to `true`. But a person may mean that only a test of the call which never ends is
false, and that the rest goes on. So the experiment is run in that way too, and both must give the same chance.

    P(dies() and dies())    # either way, both lines must die out
    P(dies() or dies())     # as written, the second is never tried if the first goes on for ever

A loop among the program's own statements has no result that could be false. So if it may never end, nothing else
may have a say in the answer, as a second walk has in `P(x == 0 or y == 0)`.
"""

from collections.abc import Callable
from contextlib import suppress

from oddly.base import OddlyError, setting
from oddly.engine.run import CURRENT, Memo, Run, current
from oddly.engine.states import Env, State
from oddly.ir.core import LongRun, Played, Query
from oddly.ir.graph import Function
from oddly.ir.loops import random_loops
from oddly.maths import summaries
from oddly.maths.law import Law, Lost, Table
from oddly.optimise.passes.pipeline import body_of
from oddly.values.arithmetic import subtract
from oddly.values.bounds import Enclosure
from oddly.values.comparisons import RELATIONS
from oddly.values.notation import brief
from oddly.values.value import FALSE, AbstractValue, Value, kind


class NoNumber(AbstractValue):
    """This stands for the number that a call never gives. Every comparison with it is false."""

    rank = 10

    def operate(self, name: str, a: Value, b: Value) -> Value:
        return FALSE if name in RELATIONS else self


def refuse_two_readings(chance: Value, law: Callable[[], Law]) -> None:
    """The `chance` is that of the experiment whose `law` is given, in which some runs never end."""
    first = current()

    def call(function: Function, arguments: State) -> Law:
        if not (function.recursive or any(not loop.counts_rounds for loop in random_loops(body_of(function)))):
            return first.call(function, arguments)
        with setting(CURRENT, first):
            result = first.call(function, arguments)
        if not (isinstance(result, Table) and Lost.NEVER in result.weights):
            return result
        instead = NoNumber() if any(kind(x) == "number" for x in result.weights if type(x) is not Lost) else FALSE
        weights = dict(result.weights)
        weights[instead] = weights.get(instead, 0) + weights.pop(Lost.NEVER)
        return Table(weights, result.total)

    def answer(query: Query | Played | LongRun, env: Env) -> Value:
        with setting(CURRENT, first):
            return first.answer(query, env)

    other, second = chance, Run(call, answer, Memo(), first.assumed)
    with suppress(OddlyError), setting(CURRENT, second):
        other = summaries.chance(law())
    if not all(loop.has_last_word for loop in second.endless_loops):
        message = "Some runs never leave a loop. It is not clear if those are false, or if the rest goes on."
        hint = "Put the loop in a function. A call that never ends is then false, as in `P(dies() and dies())`."
        raise OddlyError(message, hint)
    if (gap := subtract(other, chance)) != 0 and not (isinstance(gap, Enclosure) and gap.low <= 0 <= gap.high):
        message = (
            f"Some runs never end, so this has two readings. It is {brief(chance)} if those are false, and "
            f"{brief(other)} if the rest goes on after a call that never ends."
        )
        raise OddlyError(message, "Ask for the chance of one call first, as in `q = P(f())`, and go on with `flip(q)`.")
