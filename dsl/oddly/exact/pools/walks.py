"""The joint law of several folds, found face by face.

A state is how many of each group are still unassigned, with the answers so far. Faces that no fold tells apart are
merged first. Once the positions that any fold looks at are filled, the remaining dice are counted all at once.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from oddly.base import budget
from oddly.base.advice import TryTally
from oddly.base.limits import SafePoint
from oddly.exact.law import BYTES_PER_OUTCOME, Table, Weight, reduced
from oddly.exact.pools.folders import Move, folders_for
from oddly.exact.pools.folds import FaceMap, Fold
from oddly.exact.pools.groups import Cards, Dealer, Group
from oddly.exact.pools.rules import Order
from oddly.values.value import Value

USE_TALLY = TryTally("Write the rule as a `for` loop over `tally(...)`, which goes face by face.")
FACE_BY_FACE = "going face by face through {:,} dice or cards"
FEW_LIKE_FACES = 3

Left = tuple[int, ...]
States = dict[Left, dict[Value, Weight]]


def like_faces(count: int, likeness: Callable[[int], object]) -> Iterator[tuple[int, int]]:
    """The faces in runs: the first of each run, and its length."""
    for _, run in groupby(range(count), likeness):
        faces = list(run)
        yield from [(faces[0], len(faces))] if len(faces) >= FEW_LIKE_FACES else ((face, 1) for face in faces)


def over_like_faces(states: States, faces: int, shown: Callable[[States], States]) -> States:
    """The states after so many like faces, given what one of them does to the states if it shows at all.

    A face that does not show changes nothing, so each is the step `1 + shown`, and all of them are the sum over `j` of
    `comb(faces, j)` times `shown` done `j` times. That sum ends with the dice, however many faces there are.
    """
    total = {left: dict(weights) for left, weights in states.items()}
    for showing in range(1, faces + 1):
        if not (states := shown(states)):
            break
        ways = math.comb(faces, showing)
        for left, weights in states.items():
            into = total.setdefault(left, {})
            for state, weight in weights.items():
                into[state] = into.get(state, 0) + weight * ways
    return total


def face_by_face(
    groups: Sequence[Group], faces: Sequence[Value], folds: Sequence[Fold], places: Sequence[int] | None = None
) -> Table:
    """The `groups` make a pool, highest first; or each stands where `places` has one of its positions.

    In that case no fold may need the order within a group, and groups of cards are hands from one deck.
    """
    size = sum(group.size for group in groups)
    any_order = places is not None or not any(f.needs_order or f.added or f.overlap(0, size) < size for f in folds)
    standing_for = merged_faces(faces, folds, any_order=any_order)
    groups = [type(group)(group.law.table().map(standing_for.__getitem__), group.size) for group in groups]
    faces = list(dict.fromkeys(standing_for.values()))
    return FoldWalk(groups, _best_order(groups, faces, folds) if any_order else faces, folds, places).run()


def merged_faces(faces: Sequence[Value], folds: Sequence[Fold], *, any_order: bool) -> dict[Value, Value]:
    """For each face, the first that no fold tells it from. Where order matters, only neighbours can merge."""
    added, first, found = {face for fold in folds for face, _ in fold.added}, dict[Value, Value](), {}
    for number, face in enumerate(faces):
        items = number if face in added else tuple([fold.items_of(face) for fold in folds])
        if not any_order and items not in first:
            first.clear()
        found[face] = first.setdefault(items, face)
    return found


def _best_order(groups: Sequence[Group], faces: list[Value], folds: Sequence[Fold]) -> list[Value]:
    """That of a ranked fold. Or else the commonest card last, where it only fills the places that are left."""
    if fold := next((fold for fold in folds if fold.rule.order is Order.RANKED), None):
        ranked = FaceMap((face, fold.items_of(face)) for face in faces).ranked or ()
        rank = {item: n for n, item in enumerate(ranked)}
        return sorted(faces, key=lambda face: min(map(rank.__getitem__, fold.items_of(face)), default=-1))
    deck = next((group.law for group in groups if isinstance(group, Cards)), None)
    return sorted(faces, key=lambda face: deck.weights.get(face, 0)) if deck else faces


class FoldWalk:
    """With hands from one deck, a state's last count is of the copies of the present face that have been dealt."""

    def __init__(
        self, groups: Sequence[Group], faces: Sequence[Value], folds: Sequence[Fold], places: Sequence[int] | None
    ) -> None:
        self.faces, self.folds, self.places = faces, folds, places
        self.dealers = [Dealer(group, faces) for group in groups]
        self.folders = folders_for(folds, faces)
        self.one_deck = places is not None and any(dealer.cards for dealer in self.dealers)
        self.size = sum(dealer.size for dealer in self.dealers)
        self.needed = max(fold.stop for fold in folds) if places is None else self.size
        self.offsets = [0] * len(folds)  # how many added dice have come, for each fold
        self.done: dict[Value, Weight] = {}

    def run(self) -> Table:
        sizes = [dealer.size for dealer in self.dealers]
        budget().used(FACE_BY_FACE, sum(sizes))
        states: States = {(*sizes, 0): {self.folders.start: 1}}
        for face, times in like_faces(len(self.faces), self.likeness):
            states = self.with_added(face, states)
            if times == 1:
                states = self.dealt(face, states, {})
            else:
                states = over_like_faces(states, times, partial(self.dealt, face, {}))
        answers = Counter[Value]()
        for weights in (self.done, *states.values()):
            for state, weight in weights.items():
                answers[self.folders.answers(state)] += weight
        if not self.one_deck:
            return reduced(dict(answers), math.prod(dealer.total for dealer in self.dealers))
        return reduced(dict(answers), sum(answers.values()))

    def likeness(self, face: int) -> object:
        if any(fold.added for fold in self.folds):
            return face
        return [x.likeness(face) for x in self.dealers], [x.likeness(face) for x in self.folders.each]

    def with_added(self, face: int, states: States) -> States:
        added = [sum(n for other, n in fold.added if other == self.faces[face]) for fold in self.folds]
        if not any(added):
            return states
        following: States = {}
        for left, weights in states.items():
            starts = [self.size - sum(left) + offset for offset in self.offsets]
            move = self.folders.move(face, tuple(map(Fold.overlap, self.folds, starts, added)), closes=False)
            advance(following.setdefault(left, {}), weights, move, 1)
        self.offsets = [offset + count for offset, count in zip(self.offsets, added)]
        return following

    def counts(self, group: int, position: int, count: int) -> tuple[int, ...]:
        if self.places is not None:
            return tuple([count * fold.covers(self.places[group]) for fold in self.folds])
        return tuple([fold.overlap(position + offset, count) for fold, offset in zip(self.folds, self.offsets)])

    def dealt(self, face: int, states: States, waiting: States) -> States:
        """Deal the face to each group in turn. The `waiting` states go on only once it has shown."""
        dealing = [g for g, dealer in enumerate(self.dealers) if dealer.weights[face] != 0]
        for g in dealing:
            following: States = {}
            moves: dict[tuple[int, ...], Move] = {}
            for least, source in enumerate((states, waiting)):
                for left, weights in source.items():
                    budget().tick("Going face by face", face, len(self.faces))
                    for counts, after, ways in self.options(face, g, left, least, may_finish=not waiting):
                        into = self.done if after is None else following.setdefault(after, {})
                        if counts not in moves:
                            moves[counts] = self.folders.move(face, counts, closes=g == dealing[-1])
                        advance(into, weights, moves[counts], ways)
            states = following
            held = len(self.done) + sum(map(len, states.values()))
            budget().need_states(held, "This pool", advice=USE_TALLY)
            budget().need_memory(held * BYTES_PER_OUTCOME, "This pool", USE_TALLY)
        return states

    def options(
        self, face: int, g: int, left: Left, least: int, *, may_finish: bool
    ) -> Iterator[tuple[tuple[int, ...], Left | None, Weight]]:
        """For each number of group `g` that show the face: the counts for the folds, what is left, and the weight."""
        gone, last = left[-1], g == len(self.dealers) - 1
        position, filled, before, later = self.size - sum(left) + gone, 0, left[:g], left[g + 1 : -1]
        for count, ways in self.dealers[g].ways(face, left[g], gone):
            after = (*before, left[g] - count, *later, gone + count if self.one_deck and not last else 0)
            if count < least or (self.one_deck and last and sum(after) > self.dealers[g].onward[face + 1]):
                continue
            if position + count >= self.needed and may_finish:
                rest = [other.completions(face + (h <= g), after[h]) for h, other in enumerate(self.dealers)]
                filled += ways * math.prod(rest)
            else:
                yield self.counts(g, position, count), after, ways
        if filled != 0:
            yield self.counts(g, position, max(self.needed - position, 0)), None, filled


def advance(into: dict[Value, Weight], states: dict[Value, Weight], move: Move, ways: Weight) -> None:
    budget().safe_point(SafePoint.BETWEEN_FACES, len(states) / 4)
    for answers, weight in zip(map(move, states), states.values()):
        into[answers] = into.get(answers, 0) + weight * ways
