"""A sequence that has rolls in it looks at them no further than it is asked to."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeAlias

from oddly.anydice.rolls import RollCase, Score, ScoreSum
from oddly.maths.law import LazyRoll
from oddly.maths.splits import RollQuestion


class LazySequence:
    """A lazy sequence has `size` items, at places that count from 0."""

    __slots__ = ()
    size: int

    def total(self, start: int, stop: int, score: Score | None = None, given: Any = None) -> int:
        """The result is the sum of the items at these places, or of `score(item, given)` for each."""
        raise NotImplementedError

    def items(self) -> tuple[int, ...]:
        raise NotImplementedError

    def reversed(self) -> "LazySequence":
        raise NotImplementedError


Items: TypeAlias = tuple[int, ...] | LazySequence


def size_of(items: Items) -> int:
    return items.size if isinstance(items, LazySequence) else len(items)


def total_of(items: Items, start: int, stop: int, score: Score | None = None, given: Any = None) -> int:
    if isinstance(items, LazySequence):
        return items.total(start, stop, score, given)
    return sum([score(item, given) for item in items[start:stop]] if score else items[start:stop])


def listed(items: Items) -> tuple[int, ...]:
    return items.items() if isinstance(items, LazySequence) else items


def backwards(items: Items) -> Items:
    return items.reversed() if isinstance(items, LazySequence) else items[::-1]


def ranked(items: Items, highest_first: bool) -> Items:
    if isinstance(items, PoolRoll):
        return PoolRoll(items.case, items.lazy_roll, highest_first, items.size)
    if isinstance(items, JoinedSequence):
        return Merged([ranked(part, highest_first) for part in items.parts], highest_first)
    return tuple(sorted(listed(items), reverse=highest_first))


@dataclass(slots=True, unsafe_hash=True)
class PoolRoll(LazySequence):
    """This is one roll of a pool. Rolls of the same pool are told apart by their lazy rolls, whose sources name their
    parameters.
    """

    case: RollCase
    lazy_roll: LazyRoll
    highest_first: bool
    size: int

    def total(self, start: int, stop: int, score: Score | None = None, given: Any = None) -> int:
        case = self.case
        if not self.highest_first:
            start, stop = self.size - stop, self.size - start
        if (answer := case.answers.get(question := (start, stop, score, given))) is None:
            if len(parts := case.parts(question)) > 1:
                raise RollQuestion(self.lazy_roll, question)
            [answer] = parts
            case.answers[question] = answer
        return answer

    def items(self) -> tuple[int, ...]:
        raise RollQuestion(self.lazy_roll, None)

    def reversed(self) -> LazySequence:
        return PoolRoll(self.case, self.lazy_roll, not self.highest_first, self.size)

    def cases_for(self, question: ScoreSum | None) -> list[tuple[Items, int]]:
        """The result has what this roll may be once the question is answered, with the ways to roll each. With no
        question, it is listed in full.
        """
        step = 1 if self.highest_first else -1
        if question is None:
            return [(roll[::step], ways) for roll, ways in self.case.rolls]
        return [
            (case.only[::step] or PoolRoll(case, self.lazy_roll, self.highest_first, self.size), case.ways)
            for case in self.case.parts(question).values()
        ]


class JoinedSequence(LazySequence):
    """This sequence is its parts, one after another."""

    def __init__(self, parts: Sequence[Items]) -> None:
        self.parts, self.size = parts, sum(map(size_of, parts))

    def total(self, start: int, stop: int, score: Score | None = None, given: Any = None) -> int:
        total = 0
        for part in self.parts:
            size = size_of(part)
            if max(start, 0) < min(stop, size):
                total += total_of(part, max(start, 0), min(stop, size), score, given)
            start, stop = start - size, stop - size
        return total

    def items(self) -> tuple[int, ...]:
        return tuple(chain.from_iterable(map(listed, self.parts)))

    def reversed(self) -> LazySequence:
        return JoinedSequence([backwards(part) for part in self.parts[::-1]])


def joined(parts: Sequence[Items]) -> Items:
    flat = [x for part in parts for x in (part.parts if type(part) is JoinedSequence else [part]) if size_of(x)]
    return flat[0] if len(flat) == 1 else JoinedSequence(flat)


class Merged(JoinedSequence):
    """Several sorted sequences are merged into one. Its first few items need only the first few of each, and likewise
    its last.
    """

    def __init__(self, parts: Sequence[Items], highest_first: bool) -> None:
        super().__init__(parts)
        self.highest_first = highest_first

    def total(self, start: int, stop: int, score: Score | None = None, given: Any = None) -> int:
        if stop - start == self.size:
            return super().total(start, stop, score, given)
        if self.size - start < stop:
            return self.reversed().total(self.size - stop, self.size - start, score, given)
        merged = heapq.merge(*map(_one_by_one, self.parts), reverse=self.highest_first)
        return total_of(tuple(islice(merged, stop)), start, stop, score, given)

    def items(self) -> tuple[int, ...]:
        return tuple(sorted(super().items(), reverse=self.highest_first))

    def reversed(self) -> LazySequence:
        return Merged([backwards(part) for part in self.parts], not self.highest_first)


def _one_by_one(items: Items) -> Iterator[int]:
    return (items.total(n, n + 1) for n in range(items.size)) if isinstance(items, LazySequence) else iter(items)
