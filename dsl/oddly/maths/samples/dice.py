"""Any number of like dice have statistics that count faces, or say that some do not show.

A set of faces is a mask of bits. A term has k sets, its *marks*, and one more, the `rest`. It counts the ways to pick k
different dice so that each shows a face of its mark, and all other dice show faces of the rest. So one mark is a count
if the rest has every face. No mark says that every die is in a set, and k like marks outside the rest, over k!, say
that a count is just k. With n dice the mean is n (n - 1) ... (n - k + 1), times the chance of each mark, times that of
the rest to the power n - k.

In a product of two terms, a die is picked by both, by one, or by neither. So the product has a term for each way to
pair off some marks of one with marks of the other, and each of its sets is the overlap of a die's two.

What is known of the dice is a statistic that is 1 where it holds and otherwise 0. A mean given that is the mean of the
product with it, over its chance.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from oddly.base import budget
from oddly.maths.law import Law, LazyRoll, Point, Table, mean_of
from oddly.maths.samples.bags import Entry, Question, bag_of
from oddly.maths.samples.statistics import Sample, of_term, sum_of, too_many_values, whole_compared
from oddly.maths.splits import substitute, transform
from oddly.values.arithmetic import multiply, power, subtract
from oddly.values.combinatorics import falling
from oddly.values.comparisons import compare, equal
from oddly.values.value import Value, is_symbolic, ratio, written_out

MOST_MARKS = 100


class Picks(NamedTuple):
    marks: tuple[int, ...]
    rest: int


class LikeDice(Sample):
    """There are `count` rolls of the `die`. What is `known` of them is written in terms of the roll `fresh`, of which
    nothing is known, and has a `chance`. The `answers` are those that led to it.
    """

    def __init__(self, die: Table, count: Value) -> None:
        self.die, self.count, self.every = die, count, (1 << len(die.weights)) - 1
        self.alike = Counter[Value]()  # the faces that have each weight
        for place, weight in enumerate(die.weights.values()):
            self.alike[weight] |= 1 << place
        self.fresh, self.answers = LazyRoll(self), dict[Value, bool]()
        self.sides: dict[Value, tuple[LikeDice, LikeDice]] = {}  # of each event that has been asked about
        self.known: Value = 1
        self.chance: Value = 1
        self.weight_of, self.mean_by_weights = cache(self._weight_of), cache(self._mean_by_weights)

    def entries(self) -> list[Entry]:
        """The result has an entry for each face of a new roll. The last has the dice that the others leave, so that the
        counts are seen to add up.
        """
        roll, faces = LazyRoll(self), [1 << place for place in range(len(self.die.weights))]
        counts = [of_term(roll, Picks((face,), self.every)) for face in faces[:-1]]
        counts.append(subtract(self.count, sum_of(counts)))
        absences = (of_term(roll, Picks((), self.every ^ face)) for face in faces)
        return list(map(Entry, zip(self.die.weights), counts, absences))

    def product(self, a: Picks, b: Picks) -> Iterable[tuple[Picks, int]]:
        ways: dict[tuple[tuple[int, ...], tuple[int, ...]], int] = {((), b.marks): 1}  # sets made, and marks unpaired
        for mark in a.marks:
            before, ways = ways, {}
            for (made, left), times in before.items():
                for place, other in enumerate((*left, b.rest)):
                    if both := mark & other:
                        way = tuple(sorted([*made, both])), left[:place] + left[place + 1 :]
                        ways[way] = ways.get(way, 0) + times
        every = ((sorted([*made, *[mark & a.rest for mark in left]]), times) for (made, left), times in ways.items())
        return [(Picks(tuple(marks), a.rest & b.rest), times) for marks, times in every if all(marks)]

    def _weight_of(self, faces: int) -> Value:
        return sum(weight * (faces & alike).bit_count() for weight, alike in self.alike.items())

    def _mean_by_weights(self, rest: Value, *marks: Value) -> Value:
        """The power of the rest is divided down, so that its chance need not be assumed above 0 if that cancels."""
        picked = math.prod(ratio(mark, self.die.total) for mark in marks) * falling(self.count, len(marks))
        if rest == 0:
            return picked if equal(self.count, len(marks)) else 0
        chance = ratio(rest, self.die.total)
        return ratio(picked * power(chance, self.count), chance ** len(marks))

    def mean(self, term: Picks) -> Value:
        if self.known == 1:
            return self.mean_by_weights(self.weight_of(term.rest), *map(self.weight_of, term.marks))
        return ratio(mean_of(multiply(of_term(self.fresh, term), self.known)), self.chance)

    def holds(self, roll: LazyRoll, event: Value) -> bool:
        """The result says whether an event of the `fresh` dice holds of this roll, which is split if it may or not."""
        if event in self.answers:
            return self.answers[event]
        if event not in self.sides:
            chance = mean_of(both := multiply(event, self.known))
            no = self.given(event, False, subtract(self.known, both), subtract(self.chance, chance))
            self.sides[event] = self.given(event, True, both, chance), no
        yes, no = self.sides[event]
        if 0 in (yes.chance, no.chance):
            return bool(no.chance == 0)
        raise Question(roll, substitute(event, {self.fresh: roll}), ratio(yes.chance, self.chance), yes, no)

    def given(self, event: Value, answer: bool, known: Value, chance: Value) -> LikeDice:
        dice = copy(self)
        dice.known, dice.chance, dice.answers, dice.sides = known, chance, self.answers | {event: answer}, {}
        return dice

    def value(self, roll: LazyRoll, term: Picks) -> Value:
        if any(mark & term.rest or mark != term.marks[0] for mark in term.marks):
            raise too_many_values()
        return math.factorial(len(term.marks)) * self.holds(roll, self.exactly(term))

    def exactly(self, term: Picks) -> Value:
        """A term of k like marks outside its rest is 0 or k!, and the result is the event that it is not 0."""
        return multiply(of_term(self.fresh, term), Fraction(1, math.factorial(len(term.marks))))

    def compared(self, roll: LazyRoll, name: str, terms: dict[Picks, Value], target: Value) -> Value:
        """A sum of counts in which a die scores one of two amounts is a count itself, of the dice that score either."""
        if any(len(marks) != 1 or rest != self.every for marks, rest in terms):
            return NotImplemented
        faces = Counter[Value]()
        for place in range(len(self.die.weights)):
            faces[sum(x for term, x in terms.items() if term.marks[0] >> place & 1)] |= 1 << place
        if len(faces) == 1:
            return compare(name, multiply(next(iter(faces)), self.count), target)
        for usual, scored in [(*faces,), (*reversed(faces),)] if len(faces) == 2 else ():
            if not is_symbolic(left := subtract(target, multiply(usual, self.count))):
                return whole_compared(name, scored - usual, left, partial(self.at_most, roll, faces[scored]))
        return NotImplemented

    def at_most(self, roll: LazyRoll, faces: int, most: int) -> bool:
        if most > MOST_MARKS:
            raise too_many_values()
        counts = (self.exactly(Picks((faces,) * k, self.every ^ faces)) for k in range(most + 1))
        return self.holds(roll, sum_of(counts))


def rolled(groups: Sequence[tuple[Law, Value]], *, pooled: bool) -> Table | None:
    """The result is the law of the list of some groups of like dice, or `None` unless their faces are all plain. The
    list is highest first if it is `pooled`.
    """
    if not all(law.closed for law, _ in groups):
        return None
    dice = [LikeDice(transform(law, written_out), count) for law, count in groups]
    if any(group.die.abstract_values for group in dice):
        return None
    budget().used("moments of the counts of {:,} faces", sum(len(group.die.weights) for group in dice))
    bag = bag_of((entry for group in dice for entry in group.entries()), ordered=False)
    return Point(bag.highest_first() if pooled else bag)
