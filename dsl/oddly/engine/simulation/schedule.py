"""A simulation makes its runs in batches, and chooses for each batch the quickest way that it knows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from random import Random
from typing import TYPE_CHECKING

from oddly.analysis.ranges import ANY
from oddly.base import OddlyError, budget, need_room_for_arrays, over_limit
from oddly.engine.run import Divergence, current
from oddly.engine.runner import Discarded, refuse_decisions
from oddly.engine.simulation.pilots import Pilot
from oddly.engine.simulation.translations import HotSampler
from oddly.engine.states import Env
from oddly.ir.graph import Graph
from oddly.maths.variates import Variates
from oddly.optimise.passes.pipeline import optimised
from oddly.values.value import Value

if TYPE_CHECKING:
    from oddly.engine.simulation.rows import RowSampler

DISCARDS_SHARE = 100  # of the limit on states: the runs that may be discarded for each that is kept
# These amounts of work are in the pilot's units.
PILOT_WORK = 20_000  # which is about what translating takes
BULK_WORK = 5_000_000  # and loading NumPy
BATCH_WORK = 1_000_000  # between two reports of progress
USUAL_WORK = 50_000_000  # of a simulation whose number of runs is not given
ROWS_SHARE = 0.4  # of the work of a run, which takes as long in rows as all of it does in translated code
FEWEST_RUNS, USUAL_RUNS = 10, 1_000_000
FEWEST_ROWS, FIRST_ROWS, MOST_ROWS = 1000, 8192, 50_000


class Simulation:
    """Of the runs that have been `tried` so far, so many were `kept`. Each of the latest took the work `rate`."""

    def __init__(self, graph: Graph, env: Env, seed: Value) -> None:
        if not (seed is None or type(seed) in (int, str)):
            raise OddlyError("A seed must be a whole number or text.")
        refuse_decisions(graph)
        current().samples += seed is None
        if seed is None and (seeds := current().seeds):
            seed = seeds.getrandbits(128)
        self.graph, self.env, self.hot = optimised(graph), env, HotSampler(Variates(Random(seed)))
        self.pilot, self.tried, self.kept, self.rate = Pilot(self.hot), 0, 0, 1.0
        self.rows: RowSampler | None = None
        self.scalar_rate, self.rows_pay = 1.0, True

    @property
    def work(self) -> float:
        """A step of translated code is taken to be as much work as a step of the pilot was."""
        hot = self.hot.steps * self.pilot.work / max(self.pilot.steps, 1)
        return self.pilot.work + hot + (self.rows.work if self.rows else 0)

    def batches(self, count: int | None, *, in_order: bool) -> Iterator[list[Value] | Counter[Value]]:
        """This yields the outcomes of `count` runs that are not discarded, or of as many as the usual work allows. They
        may be counted, unless they are wanted `in_order`.
        """
        while (wanted := (self.affordable() if count is None else count) - self.kept) > 0:
            budget().tick("Sampling", self.kept, self.kept + wanted)
            self.need_to_keep(count)
            tries, tried, work = math.ceil(wanted * (self.tried + 1) / (self.kept + 1)), self.tried, self.work
            try:
                outcomes = self.batch(tries, wanted, in_order)
            except Divergence:
                raise OddlyError("A loop or recursion here never ends.") from None
            if self.work > work:
                self.rate = (self.work - work) / (self.tried - tried)
            self.kept += outcomes.total() if isinstance(outcomes, Counter) else len(outcomes)
            yield outcomes

    def affordable(self) -> int:
        """The result is a round number of runs that can be kept, in all, with the usual work."""
        more = (USUAL_WORK - self.work) / self.rate * (self.kept + 1) / (self.tried + 1)
        runs = int(min(max(self.kept + more, FEWEST_RUNS), USUAL_RUNS))
        return runs - runs % int(10 ** (len(str(runs)) - 1))

    def need_to_keep(self, count: int | None) -> None:
        most = (budget().limits.states // DISCARDS_SHARE) * (self.kept + 1)
        if self.tried > most if count else self.work > USUAL_WORK and self.tried > 100 * FEWEST_RUNS > 100 * self.kept:
            how = (
                f"true in only {self.kept:,} of {self.tried:,} runs"
                if self.kept
                else f"false in {self.tried:,} runs in a row"
            )
            message, advice = f"The condition was {how}.", "It may be impossible, or too rare to sample."
            raise over_limit("states", message, advice) if count else OddlyError(message, advice)

    def batch(self, tries: int, wanted: int, in_order: bool) -> list[Value] | Counter[Value]:
        if not self.tried or (self.work < PILOT_WORK and not self.hot.steps):
            outcomes = self.piloted(tries)
        elif self.rows_pay and tries >= FEWEST_ROWS and (self.rows or tries * self.scalar_rate >= BULK_WORK):
            palette, codes = self.in_rows(tries)
            assert self.rows
            codes = codes[:wanted]
            return [palette[code] for code in codes.tolist()] if in_order else self.rows.counted(palette, codes)
        else:
            self.tried += (size := min(tries, math.ceil(BATCH_WORK / self.scalar_rate)))
            run = self.hot.entered(self.graph, self.graph.start, self.env, dict.fromkeys(self.env, ANY))
            outcomes = self.hot.outcomes(run, repeat(tuple(self.env.values()), size))
        return [outcome for outcome in outcomes if outcome is not Discarded][:wanted]

    def piloted(self, tries: int) -> list[Value]:
        outcomes: list[Value] = []
        while not outcomes or (len(outcomes) < min(tries, 100) and self.work < PILOT_WORK):
            outcomes += self.hot.outcomes(self.pilot.whole_run, iter([(self.graph, self.env)]))
        self.tried += len(outcomes)
        self.scalar_rate, self.rows_pay = self.work / self.tried, not self.pilot.is_ragged
        return outcomes

    def in_rows(self, tries: int) -> tuple[list[Value], Value]:
        """The first batch of rows is a trial, and no more follow one that saves too little."""
        need_room_for_arrays()
        from oddly.engine.simulation.rows import RowSampler

        size = min(tries, MOST_ROWS if self.rows else max(FEWEST_ROWS, min(FIRST_ROWS, tries // 4)))
        self.rows, before = self.rows or RowSampler(self.hot), self.work
        rate, steps = self.scalar_rate * ROWS_SHARE, max(self.pilot.steps / len(self.pilot.courses), 1)
        outcomes = self.rows.outcomes(self.graph, self.env, size, rate, steps)
        self.tried += size
        self.rows_pay = self.work - before < size * rate
        return outcomes
