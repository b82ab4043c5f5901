"""A horizon says which counters of a loop need not be state, and for how long, given the values that it is entered
with.
"""

import math

from oddly.base import OddlyError
from oddly.engine import closures
from oddly.engine.states import Env
from oddly.ir.graph import RunningTotal
from oddly.ir.loops import Loop
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.comparisons import less
from oddly.values.lists import larger, smaller
from oddly.values.value import Value, is_symbolic, is_whole, kind


class Horizon:
    """The `counters` need not be state for the next `rounds` rounds, which may be `inf`, a roll or a formula.

    Those in `ticks` are clocks. Of those in `moduli` the remainder is state; a modulus has the sign of the tick.
    """

    def __init__(self, loop: Loop, env: Env) -> None:
        self.rounds: Value = math.inf
        self.counters: Env = {}
        self.ticks: dict[str, int] = {}
        self.moduli: dict[str, int] = {}
        for name, total in loop.totals.items():
            if safe := _safe_rounds(total, env[name], env):
                self.rounds = smaller(self.rounds, safe[0])
                self.counters[name] = env[name]
                self.ticks |= {name: total.tick} if total.tick else {}
                self.moduli |= {name: safe[1] * (total.tick or 1)} if safe[1] > 1 else {}

    def clocks_after(self, rounds: Value) -> Env:
        return {name: add(self.counters[name], multiply(rounds, tick)) for name, tick in self.ticks.items()}

    def put_back(self, name: str, rounds: int) -> int:
        """The result is how far the clock `name` has been put back in all, after so many rounds."""
        gained = rounds * self.ticks[name]
        return gained - gained % self.moduli.get(name, 1)


def _safe_rounds(total: RunningTotal, value: Value, env: Env) -> tuple[Value, int] | None:
    """The result is the number of rounds for which no test of the counter changes its answer, and the counter's
    modulus. It is `None` if the counter must be state.
    """
    rounds, modulus = math.inf, 1
    if kind(value) != "number" or type(value) is float:
        return None
    for relation, limit, after_tick in total.tests:
        try:
            bound = closures.closure(limit)(dict(env))
        except OddlyError:
            return None
        if relation == "%":
            if type(value) is not int or type(bound) is not int or not bound:
                return None
            modulus = math.lcm(modulus, bound)
        elif type(bound) is not float and kind(bound) in ("number", "truth"):
            if not total.tick or is_symbolic(value) or not (is_whole(value) and is_whole(bound)):
                return None
            # The test sees the clock, or the clock after its tick. Its answer turns at the bound, or just past it.
            distance = multiply(total.tick, subtract(bound, value))
            turns_late = relation in (("<=", ">") if total.tick > 0 else (">=", "<"))
            if not less(distance, 0):
                rounds = smaller(rounds, larger(add(distance, turns_late - after_tick), 0))
    return rounds, modulus
