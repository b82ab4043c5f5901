"""Folds are made ready here for one walk, in which the faces come in a fixed order and are known by their numbers."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import accumulate
from operator import call

from oddly.maths.pools.folds import FaceMap, Fold, stepped
from oddly.maths.pools.rules import LIST, SORTED, SUM, Order
from oddly.values.value import Value

Move = Callable[[Value], Value]


class CompiledFold:
    """This is one fold, with the items of each face looked up beforehand."""

    def __init__(self, fold: Fold, faces: Sequence[Value]) -> None:
        self.rule, self.items = fold.rule, [fold.items_of(face) for face in faces]
        self.start = fold.rule.start

    def move(self, face: int, count: int, *, closes: bool) -> Move:
        """The result is what so many copies of a face do to the fold's state. The move `closes` if no more of that
        face, or of earlier ones, can come.
        """
        move = partial(stepped, self.rule, self.items[face], count) if count else _unchanged
        return cache(move) if count and self.rule not in (LIST, SORTED) else move  # a list seldom comes twice

    def answer(self, state: Value) -> Value:
        return state

    def likeness(self, face: int) -> Value:
        """The result is the same for faces in a row that the fold treats alike."""
        return self.items[face]


def _unchanged(state: Value) -> Value:
    return state


class RankedFold(CompiledFold):
    """This fold needs its items highest first. They wait, as pairs of a rank and a count, until no later face can bring
    one that is as high.

    If the faces come highest first, none ever waits past its own face. At worst all do, and the hand is listed.
    """

    def __init__(self, fold: Fold, faces: Sequence[Value]) -> None:
        super().__init__(fold, faces)
        self.ranked = FaceMap(enumerate(self.items)).ranked or ()
        rank = {item: n for n, item in enumerate(self.ranked)}
        self.ranks = [[rank[item] for item in items] for items in self.items]
        highest, lowest = (min(x, default=math.inf) for x in self.ranks[::-1]), (max(x, default=-1) for x in self.ranks)
        self.to_come = list(accumulate(highest, min, initial=math.inf))[-2::-1]  # the highest after each face
        self.gone = list(accumulate(lowest, max, initial=-1))  # and the lowest before it
        self.start, self.step = (self.rule.start, ()), cache(self.rule.step)

    def move(self, face: int, count: int, *, closes: bool) -> Move:
        def moved(state: Value) -> Value:
            waiting = dict(state[1])
            for rank in self.ranks[face] if count else ():
                waiting[rank] = waiting.get(rank, 0) + count
            return self.let_in(state[0], tuple(sorted(waiting.items())), self.to_come[face] if closes else 0)

        return cache(moved)

    def let_in(self, answer: Value, waiting: tuple[tuple[int, int], ...], above: float) -> Value:
        while waiting and waiting[0][0] < above:
            answer, waiting = self.step(answer, self.ranked[waiting[0][0]], waiting[0][1]), waiting[1:]
        return answer, waiting

    def answer(self, state: Value) -> Value:
        return (self.rule.trim or _unchanged)(self.let_in(state[0], state[1], math.inf)[0])

    def likeness(self, face: int) -> Value:
        ranks = self.ranks[face]
        alone = len(ranks) == 1 and self.gone[face] < ranks[0] < self.to_come[face]
        return None if alone and self.rule.blind else ranks and face + 1


class CompiledFolds:
    """Several folds are run at once. Their joint state is a tuple of the state of each."""

    def __init__(self, folds: Sequence[Fold], faces: Sequence[Value]) -> None:
        self.each = [(RankedFold if fold.rule.order is Order.RANKED else CompiledFold)(fold, faces) for fold in folds]
        self.start: Value = tuple([compiled_fold.start for compiled_fold in self.each])

    def move(self, face: int, counts: Sequence[int], *, closes: bool) -> Move:
        """The result is what a face does to the joint state, given how many copies of it each fold sees."""
        moves = [compiled_fold.move(face, count, closes=closes) for compiled_fold, count in zip(self.each, counts)]
        if len(moves) == 1:
            [only] = moves
            return lambda state: (only(state[0]),)
        return lambda state: tuple(map(call, moves, state))

    def answers(self, state: Value) -> tuple[Value, ...]:
        return tuple([compiled_fold.answer(x) for compiled_fold, x in zip(self.each, state)])


class PackedSums(CompiledFolds):
    """Several sums of whole numbers are kept as the signed digits of one number, so that a move is one addition."""

    def __init__(self, folds: Sequence[Fold], faces: Sequence[Value]) -> None:
        super().__init__(folds, faces)
        self.amounts = [list(map(sum, compiled_fold.items)) for compiled_fold in self.each]
        self.most = max((f.stop - f.start) * max(map(abs, xs), default=0) for f, xs in zip(folds, self.amounts))
        self.base, self.start = 2 * self.most + 1, 0

    def move(self, face: int, counts: Sequence[int], *, closes: bool) -> Move:
        added: int = sum(count * xs[face] * self.base**n for n, (count, xs) in enumerate(zip(counts, self.amounts)))
        return added.__add__

    def answers(self, state: Value) -> tuple[Value, ...]:
        sums = []
        for _ in self.each:
            state, digit = divmod(state + self.most, self.base)
            sums.append(digit - self.most)
        return tuple(sums)


def compiled_folds(folds: Sequence[Fold], faces: Sequence[Value]) -> CompiledFolds:
    whole = all(f.rule is SUM and all(type(x) is int for face in faces for x in f.items_of(face)) for f in folds)
    return (PackedSums if whole else CompiledFolds)(folds, faces)
