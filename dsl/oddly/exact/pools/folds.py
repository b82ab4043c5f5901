"""A fold is one question about a list, such as its sum, that can be answered a few items at a time."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from oddly.base import OddlyError, budget, cached
from oddly.exact.law import BYTES_PER_OUTCOME, Table, Weight, reduced
from oddly.exact.pools.groups import Dealer, Group
from oddly.values.arithmetic import add
from oddly.values.comparisons import in_order
from oddly.values.lists import larger, smaller
from oddly.values.value import Truth, Value, identity

USE_TALLY = "Write the rule as a `for` loop over `tally(...)`, which goes face by face."

Update = Callable[[Value, int, int], Value]


class FaceMap(dict[Value, tuple[Value, ...]]):
    """What each face becomes in a comprehension's result: any number of items. It is never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    @cached
    def _hash(self) -> int:
        return hash(tuple(self.values()))

    @cached
    def kinds(self) -> set[type]:
        return {type(item) for items in self.values() for item in items}

    @cached
    def one_each(self) -> bool:
        return all(len(items) == 1 for items in self.values())

    @cached
    def comparable(self) -> bool:
        """Whether `<` puts all the items in order, with no two that tie and yet differ."""
        items = tuple([item for items in self.values() for item in items])
        try:
            return Truth not in self.kinds and len(set(map(identity, in_order(items)))) == len(set(items))
        except OddlyError:
            return False


class Fold(NamedTuple):
    """The `sum`, `largest`, `smallest`, `list` or `sorted` list of the items from `start` up to `stop`, once mapped.

    `added` faces, each with a count, stand in the list beside the rolled ones. An extreme is a list of one or none.
    """

    kind: str
    start: int
    stop: int
    mapping: FaceMap | None = None
    added: tuple[tuple[Value, int], ...] = ()

    @property
    def empty(self) -> Value:
        return 0 if self.kind == "sum" else ()

    def stepper(self, face: Value, items: tuple[Value, ...], offset: int) -> Update:
        """How the answer changes when `count` of this face come at a position, after `offset` added faces."""
        start, stop, kind = self.start - offset, self.stop - offset, self.kind
        worth = sum(items) if kind == "sum" else 0
        pick = larger if kind == "largest" else smaller

        def step(answer: Value, position: int, count: int) -> Value:
            count = min(position + count, stop) - max(position, start)
            if count <= 0 or not items:
                return answer
            if kind == "sum":
                return add(answer, worth * count)
            if kind in ("list", "sorted"):
                return answer + items * count if kind == "list" else in_order(answer + items * count)
            for item in items:
                answer = (pick(answer[0], item),) if answer else (item,)
            return answer

        return step


def steppers(folds: Sequence[Fold], faces: Sequence[Value]) -> list[tuple[list[Update], list[Update], list[int]]]:
    """For each face: every fold's step for its added copies, then its step for rolled ones, and the copies added."""
    offsets, plan = [0] * len(folds), []
    for face in faces:
        items = [(face,) if fold.mapping is None else fold.mapping[face] for fold in folds]
        added = [sum(count for other, count in fold.added if other == face) for fold in folds]
        before = [fold.stepper(face, xs, offset) for fold, xs, offset in zip(folds, items, offsets)]
        offsets = [offset + count for offset, count in zip(offsets, added)]
        after = [fold.stepper(face, xs, offset) for fold, xs, offset in zip(folds, items, offsets)]
        plan.append((before, after, added))
    return plan


def face_by_face(groups: Sequence[Group], faces: Sequence[Value], folds: Sequence[Fold]) -> Table:
    """The joint law of the answers. A state is how many of each group are unassigned, with the answers so far.

    Once the positions that any fold looks at are filled, the remaining dice are counted all at once.
    """
    dealers = [Dealer(group, faces) for group in groups]
    size, needed = sum(dealer.size for dealer in dealers), max(fold.stop for fold in folds)
    states: dict[tuple[int, ...], dict[Value, Weight]] = {
        tuple(dealer.size for dealer in dealers): {tuple(fold.empty for fold in folds): 1}
    }
    done: dict[Value, Weight] = {}
    for face, (for_added, for_rolled, added) in enumerate(steppers(folds, faces)):
        if any(added):
            for left, answers in states.items():
                states[left] = _advance({}, answers, for_added, size - sum(left), added, 1)
        for g, dealer in enumerate(dealers):
            if dealer.weights[face] == 0:
                continue
            following: dict[tuple[int, ...], dict[Value, Weight]] = {}
            for left, answers in states.items():
                budget().tick("Going face by face", face, len(faces))
                position, filled = size - sum(left), 0
                for count, ways in dealer.ways(face, left[g]):
                    after = (*left[:g], left[g] - count, *left[g + 1 :])
                    if position + count >= needed:
                        rest = (other.completions(face + (h <= g), after[h]) for h, other in enumerate(dealers))
                        filled += ways * math.prod(rest)
                    else:
                        into = following.setdefault(after, {})
                        _advance(into, answers, for_rolled, position, [count] * len(folds), ways)
                if filled != 0:
                    _advance(done, answers, for_rolled, position, [needed - position] * len(folds), filled)
            states = following
            held = len(done) + sum(map(len, states.values()))
            budget().need_states(held, "This pool", advice=USE_TALLY)
            budget().need_memory(held * BYTES_PER_OUTCOME, "This pool", USE_TALLY)
    for answers in states.values():
        _advance(done, answers, [], 0, [], 1)
    return reduced(done, math.prod(dealer.total for dealer in dealers))


def _advance(
    into: dict[Value, Weight],
    states: dict[Value, Weight],
    steps: list[Update],
    at: int,
    counts: list[int],
    ways: Weight,
) -> dict[Value, Weight]:
    moves = any(counts)
    budget().spend(len(states) / 4)
    for answers, weight in states.items():
        if moves:
            answers = tuple([step(answer, at, count) for step, answer, count in zip(steps, answers, counts)])
        into[answers] = into.get(answers, 0) + weight * ways
    return into
