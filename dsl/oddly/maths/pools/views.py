"""A view is a list of rolls that has not been looked at, or a slice or comprehension of such a list.

A view knows the answers already given about its roll, as facts. Asked a new question, it splits by the possible
answers given those facts. So several questions about one named pool cost their joint answers, not its rolls.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oddly.base import cached
from oddly.maths.law import Law, LazyRoll, Table, Weight
from oddly.maths.pools.folds import FaceMap, Fold, unmapped
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.pools.rules import LIST, SORTED, SUM, Rule
from oddly.maths.splits import Changes, PartlyKnown, RollQuestion, substitute
from oddly.values import coercion, lists
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.comparisons import less
from oddly.values.value import Value

# Slices applied in turn, with Python's meaning.
Slices = tuple[tuple[int | None, int | None], ...]


class KnownAnswer(NamedTuple):
    fold: Fold
    answer: Value


class Rolls(Law):
    """This is a law of lists of `size` items from `faces`, and it can give the joint law of several folds."""

    faces: tuple[Value, ...]
    size: int
    descending = False

    def __init__(self) -> None:
        self._cases: dict[tuple[Fold, ...], dict[Value, Table]] = {}

    @cached
    def unmapped(self) -> FaceMap:
        return unmapped(self.faces)

    def joint(self, folds: Sequence[Fold]) -> Table:
        raise NotImplementedError

    def cases(self, facts: tuple[KnownAnswer, ...], fold: Fold) -> Table:
        """The result is the law of the answer to `fold`, given the facts."""
        folds = (*(fact.fold for fact in facts), fold)
        if folds not in self._cases:
            grouped: dict[Value, dict[Value, Weight]] = {}
            joint = self.joint(folds)
            for answers, weight in joint.weights.items():
                grouped.setdefault(answers[:-1], {})[NewFact(fold, answers[-1])] = weight
            self._cases[folds] = {known: _conditional(weights) for known, weights in grouped.items()}
        return self._cases[folds][tuple(fact.answer for fact in facts)]


class NewFact:
    """This carries a new fact to all the views of one lazy roll."""

    __slots__ = ("fact",)

    def __init__(self, fold: Fold, answer: Value) -> None:
        self.fact = KnownAnswer(fold, answer)


def _conditional(weights: dict[Value, Weight]) -> Table:
    total = sum(weights.values())
    return Table(weights, total) if type(total) is int else Table.of((x, w / total) for x, w in weights.items())


def positions(slices: Slices, size: int) -> range:
    chosen = range(size)
    for start, stop in slices:
        chosen = chosen[start:stop]
    return chosen


@dataclass(repr=False)
class View(PartlyKnown, LazyList):
    """A view shows some `slices` of a lazy roll. `added` are faces that the roll holds a given number of times, which
    may be endless.
    """

    lazy_roll: LazyRoll
    added: tuple[tuple[Value, Value], ...] = ()
    slices: Slices = ()
    mapping: FaceMap | None = None
    backwards: bool = False
    facts: tuple[KnownAnswer, ...] = ()

    def __hash__(self) -> int:
        return hash((self.lazy_roll, self.added, self.slices, tuple([fact.answer for fact in self.facts])))

    def inner(self) -> Iterator[Value]:
        return iter((self.lazy_roll, self.added))

    def changed(self, changes: Changes) -> Value:
        new, added = changes.get(self.lazy_roll, self.lazy_roll), self.added and substitute(self.added, changes)
        if isinstance(new, LazyRoll):
            return self.but(lazy_roll=new, added=added)
        fold, answer = new.fact
        if fold.rule is LIST and not self.added:
            chosen = positions(self.slices, self.lazy_roll.source.size)
            if fold.mapping is None and fold.start <= chosen.start and chosen.stop <= fold.stop:
                answer = answer[chosen.start - fold.start : max(chosen.stop - fold.start, 0)]
                if self.mapping is not None:
                    answer = tuple([item for face in answer for item in self.mapping[face]])
                return answer[::-1] if self.backwards else answer
            if fold == Fold(LIST, chosen.start, chosen.stop, self.mapping):
                return answer[::-1] if self.backwards else answer
        return self.but(facts=(*self.facts, new.fact))

    def ask(self, rule: Rule) -> Value:
        source, (added, in_middle) = self.lazy_roll.source, self.added_in_reach(rule)
        chosen = positions(self.slices, source.size + sum(count for _, count in added))
        further: Value = 0
        if in_middle:
            for (face, count), (_, taken) in zip(self.added, added):
                items = self.items[face]
                if rule is SUM:
                    further = add(further, multiply(sum(items), subtract(count, taken)))
                elif rule in (LIST, SORTED) and count != taken:
                    added = tuple((face, coercion.whole(n, "")) for face, n in self.added)
                    chosen = positions(self.slices, source.size + sum(count for _, count in added))
        fold = Fold(rule, chosen.start, chosen.stop, self.mapping, added)
        answer = self.answer_to(fold) if chosen else rule.start
        return add(answer, further) if rule is SUM else answer

    def added_in_reach(self, rule: Rule) -> tuple[tuple[tuple[Value, int], ...], bool]:
        """The result has the added dice as far as a cut can tell them apart, and says whether the view takes in any
        others.

        Cuts fall only near the two ends. A die with more than that above it and below it lands in the middle.
        """
        if not self.added:
            return (), False
        source, ends = self.lazy_roll.source, [end for cut in self.slices for end in cut if end]
        top, bottom = sum(end for end in ends if end > 0), -sum(end for end in ends if end < 0)
        in_middle = len(positions(self.slices, top + bottom + 1)) > len(positions(self.slices, top + bottom))
        ranks, rolled, taken = [source.faces.index(face) for face, _ in self.added], source.rolled, dict[int, int]()
        for place in sorted(range(len(ranks)), key=ranks.__getitem__):
            above = sum(taken.values()) + source.size * (ranks[place] >= rolled[-1])
            below = source.size * (ranks[place] <= rolled[0])
            reach = max(top - above, 0) + max(bottom - below, 0) + (in_middle and rule is not SUM)
            taken[place] = coercion.whole(n, "") if less(n := self.added[place][1], reach) else reach
        return tuple((face, taken[place]) for place, (face, _) in enumerate(self.added)), in_middle

    def answer_to(self, fold: Fold) -> Value:
        for fact in self.facts:
            if fact.fold == fold:
                return fact.answer
        self.cases_for(fold)  # they are found at once, so that a refusal points at the code that asked
        raise RollQuestion(self.lazy_roll, fold)

    def cases_for(self, asked: Fold) -> Table | None:
        rolls: Rolls = self.lazy_roll.source
        return None if any(fact.fold == asked for fact in self.facts) else rolls.cases(self.facts, asked)

    @property
    def items(self) -> FaceMap:
        return self.lazy_roll.source.unmapped if self.mapping is None else self.mapping

    @property
    def size(self) -> int:
        return len(positions(self.slices, self.lazy_roll.source.size))

    @property
    def endless(self) -> bool:  # type: ignore[override]
        return bool(self.added)

    @property
    def shows_any_face(self) -> bool:  # type: ignore[override]
        return not (self.facts or self.slices or not self.lazy_roll.source.size)

    @property
    def is_pool(self) -> bool:
        return self.mapping is None and self.lazy_roll.source.descending

    def highest_first(self) -> LazyList | None:
        return self.but(backwards=False) if self.is_pool else super().highest_first()

    def as_list(self, name: str, *arguments: Value) -> Value:
        if name == "extreme" and self.is_pool and self.items.comparable:
            end = self.but(slices=(*self.slices, (0, 1) if arguments[0] else (-1, None))).ask(LIST)
            return end[0] if end else lists.maximum(()) if arguments[0] else lists.minimum(())
        return super().as_list(name, *arguments)

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Value:
        if step not in (None, 1):
            return self.but(backwards=not self.backwards) if (start, stop, step) == (None, None, -1) else NotImplemented
        if self.backwards:
            start, stop = (None if stop is None else -stop, -start if start else None) if stop != 0 else (0, 0)
        return self.but(slices=(*self.slices, (start, stop)))
