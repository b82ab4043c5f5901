"""This is dynamic programming over the faces of some dice or cards, one face at a time.

Given how many dice are still unassigned, the number that show the next face is binomial, or hypergeometric for cards.
So the weights are kept by how many of each group are left, and by the state of whatever reads the roll, and equal
states merge. This is the Icepool algorithm (Liu, 2022). The reader is a subclass: several folds, or the body of a loop
over `tally`. It is told only how many copies of each face fall in each of its windows.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice, product
from operator import mul
from typing import Any, NamedTuple, TypeVar

from oddly.base import budget
from oddly.base.limits import SafePoint
from oddly.maths.law import BYTES_PER_OUTCOME, Weight
from oddly.maths.pools.groups import Dealer
from oddly.values.value import Value

K = TypeVar("K")
FACE_BY_FACE = "going face by face through {:,} dice or cards"
KEPT_OPTIONS = 100_000
Left = tuple[int, ...]  # how many of each group are still unassigned
Counts = tuple[int, ...]  # how many copies of one face fall in each window
Weighted = dict[Value, Weight]
States = dict[Left, Weighted]


class LazyDict(dict[K, Any]):
    """Each value is worked out on first use."""

    def __init__(self, make: Callable[[K], Any]) -> None:
        self.make = make

    def __missing__(self, key: K) -> Any:
        self[key] = value = self.make(key)
        return value


class Window(NamedTuple):
    """Of the dice of these `groups`, in the order in which they are dealt, a window holds those from `start` up to
    `stop`.
    """

    groups: Collection[int]
    start: int
    stop: int


class Options(NamedTuple):
    """These are the ways to deal one face from one `Left`. Each has its counts, what is then left, and its weight.

    The last of them, from `filling` on, leave every window full, and so all have the same counts. The reader may keep
    what it has worked out about them in `memo`.
    """

    counts: Sequence[Any]
    lefts: Sequence[Left]
    ways: Sequence[Weight]
    filling: int
    memo: dict[Value, Any]


# For each of the options in turn, this gives where it takes each of the states. Equal options may share one list.
Ends = Callable[[Options, Iterable[Value]], Iterable[Sequence[Value]]]


class FaceWalk:
    """A walk deals every face to the `dealers`. The weights that it finds are over the product of their totals."""

    subject, advice = "This pool", ""  # for a refusal
    fewest_alike = 3  # faces in a row, for it to pay to take them together
    work_of_a_move = 0.0

    def __init__(self, dealers: Sequence[Dealer], faces: Sequence[Value], windows: Sequence[Window]) -> None:
        self.dealers, self.faces = dealers, faces
        self.done: Weighted = defaultdict(int)
        self.look_through(windows)

    # What a reader must say, and may

    def ends(self, face: int, *, closes: bool) -> Ends:
        """The result is what copies of the face do to states. A batch `closes` if no more copies can come after it."""
        raise NotImplementedError

    def likeness(self, face: int) -> object:
        """The result is the same for faces in a row whose moves are the same."""
        raise NotImplementedError

    def batches(self, face: int) -> list[tuple[int, ...]]:
        """The groups of a batch are dealt the face at once. One at a time is quicker, if the reader can allow it."""
        return [(g,) for g, dealer in enumerate(self.dealers) if dealer.weights[face] != 0]

    def told(self, counts: Counts) -> Any:
        """The result stands for these counts in `Options`. It can be one for all that the reader cannot tell apart."""
        return counts

    def before(self, face: int, states: States) -> States:
        """A reader can change the states before a face, or before a run of like faces."""
        return states

    # The walk

    def look_through(self, windows: Sequence[Window]) -> None:
        """How full the windows are is written as the digits of one number, so that counts come from a subtraction."""
        lengths = [max(stop - start, 0) for _, start, stop in windows]
        base = max(lengths, default=0) + 1
        units = [base**place for place in range(len(windows))]
        sizes = [sum(self.dealers[g].size for g in window.groups) for window in windows]

        def fullness(left: Left) -> int:
            digits, left_in = 0, left.__getitem__
            for (groups, start, _), size, length, unit in zip(windows, sizes, lengths, units):
                if (filled := size - sum(map(left_in, groups)) - start) > 0:
                    digits += unit * (filled if filled < length else length)
            return digits

        def counts(digits: int) -> Any:
            return self.told(tuple([digits // unit % base for unit in units]))

        self.windows, self.fullness, self.counts = windows, LazyDict(fullness), LazyDict(counts)
        self.full = sum(map(mul, lengths, units))
        self.forget_options()

    def forget_options(self) -> None:
        self.kept_options: dict[tuple[tuple[int, ...], Left], Options] = {}
        self.kept_ways: dict[tuple[int, int], tuple[list[int], Sequence[Weight]]] = {}
        self.room = KEPT_OPTIONS

    def run(self, left: Left, weights: Weighted) -> Weighted:
        """The result has the weight of each state in which the reader can end, from these at the start."""
        budget().used(FACE_BY_FACE, sum(left))
        states = {left: weights}
        for _, dealt_alike in groupby(range(len(self.faces)), lambda face: [x.likeness(face) for x in self.dealers]):
            self.forget_options()
            for face, times in self.runs(dealt_alike):
                states = self.before(face, states)
                states = self.dealt(face, states, {}) if times == 1 else self.dealt_alike(face, times, states)
        for weights in states.values():
            _add_to(self.done, weights, 1)
        return dict(self.done)

    def runs(self, faces: Iterator[int]) -> Iterator[tuple[int, int]]:
        """Like faces come in runs, each given as its first face and its length."""
        for _, alike in groupby(faces, self.likeness):
            run = list(alike)
            yield from [(run[0], len(run))] if len(run) >= self.fewest_alike else [(face, 1) for face in run]

    def dealt_alike(self, first: int, faces: int, states: States) -> States:
        """The result has the states after so many like faces.

        A face that does not show changes nothing, so each face is the step `1 + shown`. All of them together are the
        sum over `j` of `comb(faces, j)` times `shown` done `j` times. That sum ends when the dice run out, however many
        faces there are.
        """
        total: States = defaultdict(lambda: defaultdict(int))
        for showing in range(faces + 1):
            if showing and not (states := self.dealt(first, {}, states)):
                break
            for left, weights in states.items():
                _add_to(total[left], weights, math.comb(faces, showing))
        return total

    def dealt(self, face: int, states: States, waiting: States) -> States:
        """The face is dealt to each batch in turn. The `waiting` states go on only in the rolls where it shows.

        Once every window is full, nothing more can matter to the reader. So the state is done, and its weight is
        multiplied by all the ways in which the remaining dice can fall.
        """
        batches, meter, kept = self.batches(face), budget(), self.kept_options
        for batch in batches:
            following: States = defaultdict(lambda: defaultdict(int))
            ends = self.ends(face, closes=batch is batches[-1])
            dealt = batch[-1] + 1 if batch else 0
            onward = [face + 1] * dealt + [face] * (len(self.dealers) - dealt)
            rests = LazyDict(partial(self.completions, onward))
            for source in (states, waiting):
                for left, weights in source.items():
                    options = kept.get((batch, left)) or self.options(face, batch, left)
                    _, lefts, ways, filling, _ = options
                    first = 1 if source is waiting and left in lefts[:1] else 0  # in that option it does not show
                    if first == len(ways):
                        continue
                    meter.tick("Going face by face", face, len(self.faces))
                    meter.safe_point(SafePoint.BETWEEN_FACES, len(weights) * (filling + 1) * self.work_of_a_move)
                    if waiting or filling == len(ways):
                        intos, factors = list(map(following.__getitem__, lefts[first:])), ways[first:]
                    else:
                        intos = [*map(following.__getitem__, lefts[:filling]), self.done]
                        rest = map(rests.__getitem__, lefts[filling:])
                        factors = [*ways[:filling], sum(map(mul, ways[filling:], rest))]
                    self.advance(weights, zip(intos, factors, islice(ends(options, weights), first, None)))
            states = following
            meter.need_states(held := self.held(states), self.subject, advice=self.advice)
            meter.need_memory(held * BYTES_PER_OUTCOME, self.subject, self.advice)
        return states

    def held(self, states: States) -> int:
        return len(self.done) + sum(map(len, states.values()))

    def completions(self, onward: Sequence[int], left: Left) -> Weight:
        """The result is the weight of all ways for what is left of each group to fall on its `onward` face or later."""
        return math.prod([dealer.completions(face, n) for dealer, face, n in zip(self.dealers, onward, left)])

    def options(self, face: int, batch: tuple[int, ...], left: Left) -> Options:
        """The ways to deal a face to a batch are kept for the next face, if that is dealt alike and there is room."""
        if (options := self.kept_options.get((batch, left))) is None:
            lefts, ways = self.deals(face, batch, left)
            before, afters = self.fullness[left], list(map(self.fullness.__getitem__, lefts))
            filling = len(afters) - afters.count(self.full)
            if self.full in afters[:filling]:
                order = sorted(range(len(afters)), key=lambda n: afters[n] == self.full)
                lefts, ways, afters = [lefts[n] for n in order], [ways[n] for n in order], [afters[n] for n in order]
            options = Options([self.counts[after - before] for after in afters], lefts, ways, filling, {})
            if len(ways) < self.room:
                self.kept_options[batch, left], self.room = options, self.room - len(ways)
        return options

    def deals(self, face: int, batch: tuple[int, ...], left: Left) -> tuple[list[Left], list[Weight]]:
        """For each way to deal the face to a batch, fewest first, the result has what is then left, and the weight."""
        if len(batch) == 1:
            [g] = batch
            pairs, before, later = self.dealers[g].ways(face, left[g]), left[:g], left[g + 1 :]
            return [(*before, left[g] - count, *later) for count, _ in pairs], [way for _, way in pairs]
        rests: list[Sequence[int]] = list(zip(left))
        weights = []
        for g in batch:
            if (g, left[g]) not in self.kept_ways:
                counts, ways = zip(*self.dealers[g].ways(face, left[g]))
                self.kept_ways[g, left[g]] = [left[g] - count for count in counts], ways
            rests[g], own = self.kept_ways[g, left[g]]
            weights.append(own)
        return list(product(*rests)), list(map(math.prod, product(*weights)))

    @staticmethod
    def advance(weights: Weighted, steps: Iterable[tuple[Weighted, Weight, Sequence[Value]]]) -> None:
        """In each step, the weight of every state, times a factor, is added to a table at the end that it moves to.

        Weights are long numbers, so states are merged before they are multiplied wherever that is quickly seen: when
        they all have one end, and when the ends are those of the step before.
        """
        each, together = list(weights.values()), 0
        last: Sequence[Value] = ()
        merged: list[tuple[Value, Weight]] = []
        for into, factor, ends in steps:
            if ends is last:
                for end, weight in merged or (merged := _merged(ends, each)):
                    into[end] += weight * factor
            elif ends[0] == ends[-1] and ends.count(ends[0]) == len(ends):
                together = together or sum(each[1:], each[0])
                into[ends[0]] += together * factor
            else:
                last, merged = ends, []
                for end, weight in zip(ends, each):
                    into[end] += weight * factor


def _merged(states: Iterable[Value], weights: Iterable[Weight]) -> list[tuple[Value, Weight]]:
    merged: Weighted = defaultdict(int)
    for state, weight in zip(states, weights):
        merged[state] += weight
    return list(merged.items())


def _add_to(into: Weighted, weights: Weighted, factor: Weight) -> None:
    for state, weight in weights.items():
        into[state] += weight * factor
