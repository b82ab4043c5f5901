"""A future is what can follow a roll. The faces that lead to the same future are shown as one branch.

Two choice points have the same future if they roll the same thing, go on to the same futures with the same chances, and
no face that both have takes them different ways. So after the ace of clubs is as after the ace of hearts, though
another ace is missing. A roll whose faces all lead to one future is that future. Forks start apart and are merged
only on such evidence, so one that was not explored is like no other, and a merge is never wrong.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from oddly.base import budget, cached
from oddly.base.components import components
from oddly.classroom.faces import in_order
from oddly.classroom.labels import naming_of
from oddly.classroom.notation import numeral
from oddly.classroom.replay import ChoicePoint, Ending, Replay
from oddly.classroom.vocabulary import vocabulary
from oddly.maths.cards.recall import Retry
from oddly.maths.chains.merging import Merger
from oddly.values.value import Value, ratio


class Effort(NamedTuple):
    """An effort says how far to explore. The first `levels` are explored whatever they cost."""

    choice_points: int
    faces: int
    deepest: int
    levels: float = 1


def explored(replay: Replay, effort: Effort) -> ChoicePoint | Ending:
    while True:
        try:
            return _breadth_first(replay, effort)
        except Retry as retry:
            if retry.used != replay.turned.get(retry.deal):  # the cards were dealt further out
                raise
            replay.turned[retry.deal] = retry.better


def _breadth_first(replay: Replay, effort: Effort) -> ChoicePoint | Ending:
    start, faces = replay.start(), 0
    levels = {start: 0} if isinstance(start, ChoicePoint) else {}
    for done, point in enumerate(queue := list(levels)):
        budget().tick("Growing the tree", done, None)
        budget().need_states(100 * done, "This tree", "steps")
        spent = len(levels) > effort.choice_points or faces > effort.faces or levels[point] >= effort.deepest
        if spent and levels[point] >= effort.levels:
            break
        for face in point.die.weights:
            point.next[face], point.settled[face] = replay.after(point.frames, face), replay.settled
        faces += sum(1 + len(point.frames) // 16 + len(point.roll.results) // 16 for _ in point.next)
        for later in point.next.values():
            if isinstance(later, ChoicePoint) and later not in levels:
                levels[later] = levels[point] + 1
                queue.append(later)
    return start


class TreeBranch(NamedTuple):
    """A branch has a short `label` and whole `words` for its faces. Its chance is `written` in the question's form."""

    label: str
    words: str
    chance: Value
    written: str
    then: Future


class Fork:
    """A fork is one roll in a tree. `leads` has the future of each face, here or at a fork merged with it, and is empty
    if it is unexplored.
    """

    def __init__(self, point: ChoicePoint) -> None:
        self.point, self.naming = point, naming_of(point)
        self.leads: dict[Value, Future] = {}

    def chances(self) -> dict[Future, Value]:
        weights: dict[Future, Value] = {}
        for face, weight in self.point.die.weights.items() if self.leads else ():
            weights[self.leads[face]] = weights.get(self.leads[face], 0) + weight
        return {future: ratio(weight, self.point.die.total) for future, weight in weights.items()}

    @cached
    def branches(self) -> list[TreeBranch]:
        faces: dict[Future, list[Value]] = {}
        for face in in_order(
            [face for face in {**self.point.whole.table().weights, **self.leads} if face in self.leads]
        ):
            faces.setdefault(self.leads[face], []).extend(alike.get(face) if (alike := self.point.alike) else [face])
        chances, branches = self.chances(), []
        for then, (label, words) in zip(faces, self.naming.told(list(faces.values()))):
            total = self.point.out_of or vocabulary().denominators.get(chances[then])
            branches.append(TreeBranch(label, words, chances[then], numeral(chances[then], total), then))
        return branches


Future: TypeAlias = Fork | Ending


def future_of(start: ChoicePoint | Ending) -> Future:
    if isinstance(start, Ending):
        return start
    forks = {point: Fork(point) for part in components([start], _later) for point in part}
    for point, fork in forks.items():
        fork.leads = {face: forks[x] if isinstance(x, ChoicePoint) else x for face, x in point.next.items()}
    merger = Merger[Any]()
    merger.merge([fork for fork in forks.values() if fork.leads], partial(_signature, merger), _absorbs)
    future: Future = merger.standing_for(forks[start])
    return future


def _later(point: ChoicePoint) -> Iterable[ChoicePoint]:
    return (later for later in point.next.values() if isinstance(later, ChoicePoint))


def _signature(merger: Merger[Future], fork: Fork) -> Hashable:
    """The result says what the fork rolls and where that leads. If that is one future, the fork becomes that future."""
    fork.leads = {face: merger.standing_for(then) for face, then in fork.leads.items()}
    chances = fork.chances()
    if len(chances) == 1 and fork not in chances:
        [merger.same[fork]] = chances
    return fork.naming, fork.point.alike, fork.point.out_of, frozenset(chances.items())


def _absorbs(twin: Fork, fork: Fork) -> bool:
    """The twin takes on the fork's faces, unless a face that both have takes them different ways."""
    if agree := all(twin.leads.get(face, then) == then for face, then in fork.leads.items()):
        twin.leads |= fork.leads
    return agree


def forks_after(future: Future) -> list[list[Fork]]:
    """The result has every fork from here on, in groups that lead round to each other. Each group comes after all that
    it leads to.
    """

    def later(fork: Fork) -> Iterable[Fork]:
        return (then for then in fork.leads.values() if isinstance(then, Fork))

    return list(components([future] if isinstance(future, Fork) else [], later))
