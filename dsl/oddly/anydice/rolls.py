"""The rolls of a pool are sorted into cases by what a program asks of them.

Whatever a program asks of a sequence, short of all its items, is a sum: of a score for each face, over some places. A
`RollCase` is the rolls that give the same answers to the questions so far, and a new question parts it into smaller
ones. For a large pool, the weights of those are found face by face (`maths/pools/`). Once that has cost as much as
listing the rolls would, they are listed, and each case sorts out its own. The cases stay with the pool, for later
calls.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from oddly.base import THRESHOLDS, budget, cached
from oddly.maths.convolution import bits_of, need_room
from oddly.maths.law import Table
from oddly.maths.pools import groups
from oddly.maths.pools.folds import FaceMap, Fold
from oddly.maths.pools.pool import PoolRolls
from oddly.maths.pools.rules import LIST, SUM
from oddly.maths.pools.views import KnownAnswer

Score = Callable[[int, Any], int]
# The places from one up to another, highest first; and `score(face, given)`, or `None` for the face itself.
ScoreSum = tuple[int, int, Score | None, Any]
# Each with the number of ways to roll it.
Listed = list[tuple[tuple[int, ...], int]]


class AskedPool(PoolRolls):
    def __init__(self, die: Table, count: int) -> None:
        super().__init__([groups.DiceGroup(die, count)], ())
        fewer, more = sorted((count, len(die.weights) - 1))
        self.different = math.comb(fewer + more, min(fewer, 100))  # or else it is more than anyone could list
        self.allowance = self.different if self.different > THRESHOLDS.few_sequences else 0
        need_room(1, bits_of(die.total, count))
        self.ways = die.total**count
        self.scores: dict[tuple[Score | None, Any], FaceMap | None] = {(None, None): None}

    def fold(self, question: ScoreSum) -> Fold:
        start, stop, score, given = question
        if score and (score, given) not in self.scores:
            self.scores[score, given] = FaceMap((face, (int(score(face, given)),)) for face in self.faces)
        return Fold(SUM, start, stop, self.scores[score, given])

    def shares(self, facts: tuple[KnownAnswer, ...], fold: Fold) -> Table:
        before = budget().work
        table = self.cases(facts, fold)
        self.allowance -= int(budget().work - before)
        return table

    def listed(self) -> Listed:
        table = self.joint([Fold(LIST, 0, self.size)])
        scale, self.allowance = self.ways // table.total, 0
        return sorted(((roll, weight * scale) for (roll,), weight in table.weights.items()), reverse=True)


class RollCase:
    """A case has so many `ways` to be rolled. It is the part of its `parent` that gives one answer to `question`."""

    def __init__(
        self, pool: AskedPool, ways: int, parent: RollCase | None = None, question: ScoreSum | None = None
    ) -> None:
        self.pool, self.ways, self.parent, self.question = pool, ways, parent, question
        self.answers: dict[ScoreSum, int] = dict(parent.answers) if parent else {}
        self.facts: tuple[KnownAnswer, ...] = ()
        self.only: tuple[int, ...] = ()  # its roll, if it is known to have just one
        self._parts: dict[ScoreSum, dict[int, RollCase]] = {}
        self._sorted: dict[ScoreSum, dict[int, Listed]] = {}

    @cached
    def rolls(self) -> Listed:
        if self.parent is None or self.question is None:
            return self.pool.listed()
        return self.parent.sorted_by(self.question)[self.answers[self.question]]

    def sorted_by(self, question: ScoreSum) -> dict[int, Listed]:
        if question not in self._sorted:
            fold, by_answer = self.pool.fold(question), dict[int, Listed]()
            score = {face: fold.items_of(face)[0] for face in self.pool.faces}.__getitem__
            for entry in self.rolls:
                by_answer.setdefault(sum(map(score, entry[0][fold.start : fold.stop])), []).append(entry)
            self._sorted[question] = by_answer
            budget().tick()
        return self._sorted[question]

    def parts(self, question: ScoreSum) -> dict[int, RollCase]:
        """The result has the smaller case for each answer that the question can have."""
        if question not in self._parts:
            parts = {}
            if self.pool.allowance > 0:
                shares = self.pool.shares(self.facts, self.pool.fold(question))
                for reply, share in shares.weights.items():
                    part = parts[reply.fact.answer] = RollCase(
                        self.pool, self.ways * share // shares.total, self, question
                    )
                    part.facts = (*self.facts, reply.fact)
            else:
                for answer, rolls in self.sorted_by(question).items():
                    part = parts[answer] = RollCase(self.pool, sum([ways for _, ways in rolls]), self, question)
                    part.only = rolls[0][0] if len(rolls) == 1 else ()
            for answer, part in parts.items():
                part.answers[question] = answer
            self._parts[question] = parts
        return self._parts[question]
