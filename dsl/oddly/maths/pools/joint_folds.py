"""The joint law of several folds over one roll is found face by face. Faces that no fold tells apart merge first."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial

from oddly.base.advice import TRY_TALLY
from oddly.maths.hypergeometric import hypergeometric
from oddly.maths.law import Table, Weight, reduced
from oddly.maths.pools.compiled_folds import compiled_folds
from oddly.maths.pools.folds import FaceMap, Fold, folded
from oddly.maths.pools.groups import CardGroup, Group, dealers_for, is_large_hand
from oddly.maths.pools.rules import Order
from oddly.maths.pools.walks import Ends, FaceWalk, LazyDict, Left, States, Window
from oddly.values.value import Value


def face_by_face(
    groups: Sequence[Group], faces: Sequence[Value], folds: Sequence[Fold], places: Sequence[int] | None = None
) -> Table:
    """The result is the law of the tuple of the folds' answers. The `groups` make one pool, highest first, unless
    `places` has a position of each in a list.

    With `places`, no fold may need the order within a group, and groups of cards are hands from one deck.
    """
    size = sum(group.size for group in groups)
    any_order = places is not None or not any(f.needs_order or f.added or f.overlap(0, size) < size for f in folds)
    standing_for = merged_faces(faces, folds, any_order=any_order)
    groups = [type(group)(group.law.table().map(standing_for.__getitem__), group.size) for group in groups]
    faces = list(dict.fromkeys(standing_for.values()))
    if len(faces) == 2 and is_large_hand(groups) and any_order and all(f.rule.order is Order.ANY for f in folds):
        return _of_two_faces(groups[0].law.table(), size, faces, folds)
    walk = HandsWalk if places is not None and sum(isinstance(group, CardGroup) for group in groups) > 1 else FoldWalk
    return walk(groups, _best_order(groups, faces, folds) if any_order else faces, folds, places).joint_law()


def _of_two_faces(deck: Table, size: int, faces: Sequence[Value], folds: Sequence[Fold]) -> Table:
    """A hand of two faces needs no walk, since the count of the first says all. Each fold must cover the whole hand."""
    items = [[fold.items_of(face) for face in faces] for fold in folds]

    def answers(first: int) -> Value:
        return tuple([folded(fold.rule, zip(own, (first, size - first))) for fold, own in zip(folds, items)])

    return hypergeometric(deck.total, deck.weights[faces[0]], size).table().map(answers)


def merged_faces(faces: Sequence[Value], folds: Sequence[Fold], *, any_order: bool) -> dict[Value, Value]:
    """For each face, the result has the first face that no fold tells it from. Where order matters, only neighbours can
    merge.
    """
    added, first, standing_for = {face for fold in folds for face, _ in fold.added}, dict[Value, Value](), {}
    for number, face in enumerate(faces):
        items = number if face in added else tuple([fold.items_of(face) for fold in folds])
        if not any_order and items not in first:
            first.clear()
        standing_for[face] = first.setdefault(items, face)
    return standing_for


def _best_order(groups: Sequence[Group], faces: list[Value], folds: Sequence[Fold]) -> list[Value]:
    """The faces are put in the order that a ranked fold needs. Failing that, the commonest card goes last, where it
    only fills the places that are left.
    """
    if fold := next((fold for fold in folds if fold.rule.order is Order.RANKED), None):
        ranked = FaceMap((face, fold.items_of(face)) for face in faces).ranked or ()
        rank = {item: n for n, item in enumerate(ranked)}
        return sorted(faces, key=lambda face: min(map(rank.__getitem__, fold.items_of(face)), default=-1))
    deck = next((group.law for group in groups if isinstance(group, CardGroup)), None)
    return sorted(faces, key=lambda face: deck.weights.get(face, 0)) if deck else faces


class FoldWalk(FaceWalk):
    """The reader is a list of folds, each with one window. Its state has the answer so far of each fold."""

    advice = TRY_TALLY
    work_of_a_move = 1 / 4

    def __init__(
        self, groups: Sequence[Group], faces: Sequence[Value], folds: Sequence[Fold], places: Sequence[int] | None
    ) -> None:
        if places is None:
            windows = [Window(range(len(groups)), fold.start, fold.stop) for fold in folds]
        else:
            covered = [[g for g, place in enumerate(places) if fold.covers(place)] for fold in folds]
            windows = [Window(own, 0, sum(groups[g].size for g in own)) for own in covered]
        super().__init__(dealers_for(groups, faces), faces, windows)
        self.folds, self.compiled = folds, compiled_folds(folds, faces)
        self.sizes = tuple(dealer.size for dealer in self.dealers)

    def joint_law(self) -> Table:
        return reduced(self.answers(self.sizes), math.prod(dealer.total for dealer in self.dealers))

    def answers(self, left: Left) -> dict[Value, Weight]:
        answers = Counter[Value]()
        for state, weight in self.run(left, {self.compiled.start: 1}).items():
            answers[self.compiled.answers(state)] += weight
        return dict(answers)

    def ends(self, face: int, *, closes: bool) -> Ends:
        moves = LazyDict(partial(self.compiled.move, face, closes=closes))
        return lambda options, states: (list(map(moves[counts], states)) for counts in options.counts)

    def likeness(self, face: int) -> object:
        return face if any(fold.added for fold in self.folds) else [x.likeness(face) for x in self.compiled.each]

    def before(self, face: int, states: States) -> States:
        """The copies of the face that are added to a fold's pool come first, and push the rolled dice further on."""
        added = [sum(n for other, n in fold.added if other == self.faces[face]) for fold in self.folds]
        if not any(added):
            return states
        following: States = {left: Counter() for left in states}
        for left, weights in states.items():
            dealt = sum(self.sizes) - sum(left)
            counts = [
                max(min(dealt + n, stop) - max(dealt, start), 0) for n, (_, start, stop) in zip(added, self.windows)
            ]
            move = self.compiled.move(face, counts, closes=False)
            self.advance(weights, [(following[left], 1, list(map(move, weights)))])
        self.look_through([Window(own, start - n, stop - n) for n, (own, start, stop) in zip(added, self.windows)])
        return following


class HandsWalk(FoldWalk):
    """The groups are hands from one deck. After what is left of each comes how many of the present face are dealt."""

    def joint_law(self) -> Table:
        answers = self.answers((*self.sizes, 0))
        return reduced(answers, sum(answers.values()))

    def deals(self, face: int, batch: tuple[int, ...], left: Left) -> tuple[list[Left], list[Weight]]:
        [g], gone = batch, left[-1]
        ways, before, later = self.dealers[g].ways(face, left[g], gone), left[:g], left[g + 1 : -1]
        if not later:  # the later faces must be able to fill all the hands
            fewest = sum(left[:-1]) - self.dealers[g].onward[face + 1]
            ways = [(count, way) for count, way in ways if count >= fewest]
        lefts = [(*before, left[g] - count, *later, gone + count if later else 0) for count, _ in ways]
        return lefts, [way for _, way in ways]
