"""A `for` loop over `tally` runs face by face, with its body as the reader of a `FaceWalk`.

The body sees neither the dice that are left nor the weights, so it runs only once for each state and row.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from typing import Any

from oddly.base import budget
from oddly.engine.frontier import Frontier
from oddly.engine.loops.rows import TallyBody
from oddly.engine.states import Deferred, Particle
from oddly.maths.law import Lost, Point, Table, Weight, Weights
from oddly.maths.pools.groups import Dealer, DiceGroup, Group, faces_of
from oddly.maths.pools.pool import Pool
from oddly.maths.pools.sieve import sieve
from oddly.maths.pools.walks import Counts, Ends, FaceWalk, LazyDict, Options, States, Weighted, Window
from oddly.values.arithmetic import add
from oddly.values.comparisons import less, representatives
from oddly.values.value import Value

# The faces that explosions add to a pool, each with how many: an endless number, until it has been looked at.
Extras = tuple[tuple[Value, Value], ...]
Chosen = tuple[tuple[Pool, Extras], ...]
NO_ROW = 0  # the number of counts that are all 0
SUBJECT = "This loop over a tally"


class Transitions:
    """The states of a loop's body are numbered here, and so are the counts in its rows. A way out is numbered below 0.

    `moves[face][number][row]` is the number of the next state, or a table of such numbers if the body rolls.
    """

    def __init__(self, frontier: Frontier, body: TallyBody) -> None:
        self.frontier, self.body, self.rolls = frontier, body, body.rolls
        self.states: list[Value] = []
        self.counts: list[tuple[Value, ...]] = [()]
        self.numbers, self.rows = LazyDict(self.new_state), LazyDict(self.new_row)
        self.moves = LazyDict[Value](lambda face: LazyDict(lambda n: LazyDict(partial(self.move, face, n))))

    def numbered(self, entries: list[Particle]) -> Table:
        """The result is the law of the state with which the loop starts."""
        start = Weights()
        for state, weight, total in entries:
            env = self.body.step.env(state)
            kept = tuple([env[name] for name in self.body.names])
            start.add(self.numbers[self.body.end, kept], weight, total)
            self.rolls |= Deferred in map(type, kept)  # reading it will roll it
        return start.table()

    def leave(self, ends: Table) -> None:
        """The frontier goes on from each of the numbered states in which the loop can end."""
        body, frontier = self.body, self.frontier
        for number, weight in ends.weights.items():
            if type(end := self.states[max(number, ~number)]) is Lost:
                frontier.out.add(end, weight, ends.total)
            else:
                frontier.enter(end[0] if number < 0 else body.step.otherwise, body.env_at(end), weight, ends.total)

    def new_state(self, end: Value) -> int:
        self.states.append(end)
        if not len(self.states) & 1023:
            budget().need_states(4 * len(self.states), SUBJECT, "states")
        return len(self.states) - 1 if type(end) is not Lost and end[0] == self.body.end else -len(self.states)

    def new_row(self, counts: tuple[Value, ...]) -> int:
        if not any(counts):
            return NO_ROW
        self.counts.append(counts)
        return len(self.counts) - 1

    def move(self, face: Value, number: int, row: int) -> int | Table:
        if row == NO_ROW or number < 0:
            return number
        body, frontier = self.body, self.frontier
        budget().spend(1)
        end = body.after(self.states[number][1], (face, *self.counts[row]), plain=not self.rolls)
        if isinstance(end, Lost) or end[0] in body.stops:
            target: int = self.numbers[end]
            return target
        inner = Frontier(body.routine, frontier.loops, body.stops)
        inner.wait(*end)
        ends = frontier.drawer.draw(inner.run())
        weights = {self.numbers[end]: weight for end, weight in ends.weights.items()}
        return Table(weights, ends.total) if self.rolls else next(iter(weights))


def _with_equal_faces_merged(groups: list[Group]) -> list[Group]:
    """`true` and 1 share a row, as do maps that differ only in their order."""
    tables = [group.law.table() for group in groups]
    one_for = representatives([face for table in tables for face in table.weights])
    return [type(g)(table.map(one_for.__getitem__), g.size) for g, table in zip(groups, tables)] if one_for else groups


def _copies(face: Value, added: Extras) -> Value:
    """The result is how many of this face are added. It is split by whether that is 0, since it then has no row."""
    count = reduce(add, (n for other, n in added if other == face), 0)
    return count if less(0, count) else 0


class TallyWalk(FaceWalk):
    """The reader is a body that does not roll. It has one window on each pool, which holds the dice that are kept."""

    subject = SUBJECT

    def __init__(self, transitions: Transitions, chosen: Chosen) -> None:
        self.transitions, self.body, (pools, added) = transitions, transitions.body, zip(*chosen)
        groups = [group for pool in pools for group in pool.groups]
        merged = _with_equal_faces_merged(
            [*groups, *(DiceGroup(Point(face), 1) for pairs in added for face, _ in pairs)]
        )
        faces = faces_of(merged)
        self.added = [[_copies(face, pairs) for pairs in added] for face in faces] if any(added) else None
        # Added dice can come after the last rolled one, so their pool gets a window that is never full.
        ends = itertools.pairwise(itertools.accumulate((len(pool.groups) for pool in pools), initial=0))
        windows = [
            Window(range(*own), pool.kept.start, pool.kept.stop + bool(extras))
            for own, (pool, extras) in zip(ends, chosen)
        ]
        super().__init__([Dealer(group, faces) for group in merged[: len(groups)]], faces, windows)
        self.sizes, self.every_group = tuple(group.size for group in groups), tuple(range(len(groups)))
        self.total = math.prod(dealer.total for dealer in self.dealers)
        self.blind = not (self.body.reads_face or self.added)
        self.fewest_alike = max(self.fewest_alike, sum(self.sizes) // 2 + 1)

    def walked(self, start: Table) -> Table:
        """The result is the law of the numbered state in which the loop ends."""
        return Table(self.run(self.sizes, dict(start.weights)), start.total * self.total)

    def sieved(self, start: Table) -> Table:
        """The result is the same as that of `walked`, by inclusion and exclusion."""
        return sieve(self.dealers[0], start, lambda face, number: self.moves(face)[number][self.told((1,))])

    def moves(self, face: int) -> LazyDict[int]:
        moves: LazyDict[int] = self.transitions.moves[self.faces[face] if self.body.reads_face else None]
        return moves

    def ends(self, face: int, *, closes: bool) -> Ends:
        def ends(options: Options, numbers: Iterable[int]) -> Iterable[Sequence[Value]]:
            if self.body.reads_counts or self.added:
                return zip(*self.ends_by_state(face, options, numbers))
            moves, row, unmoved = self.moves(face), max(options.counts), list(numbers)
            moved = [moves[number][row] for number in unmoved]
            return [unmoved if row == NO_ROW else moved for row in options.counts]

        return ends

    def ends_by_state(self, face: int, options: Options, numbers: Iterable[int]) -> list[list[Value]]:
        """For each state, the result has where each option takes it. If no face is read, that serves the next too."""
        moves, rows, memo = self.moves(face), options.counts, options.memo if self.blind else {}
        if self.added:
            shown = (map(add, self.transitions.counts[row] or itertools.repeat(0), self.added[face]) for row in rows)
            rows = [self.transitions.rows[tuple(counts)] for counts in shown]
        return [memo.get(n) or memo.setdefault(n, list(map(moves[n].__getitem__, rows))) for n in numbers]

    def likeness(self, face: int) -> object:
        return None if self.blind else face

    def batches(self, face: int) -> list[tuple[int, ...]]:
        """The body needs the whole row at once."""
        return [self.every_group]

    def told(self, counts: Counts) -> Any:
        return self.transitions.rows[counts if self.body.reads_counts else (int(any(counts)),) * len(counts)]

    def held(self, states: States) -> int:
        return super().held(states) + 4 * len(self.transitions.states)

    def before(self, face: int, states: States) -> States:
        """The states that no later face can change are done."""
        for left, weights in states.items():
            if final := self.final(face, left, weights):
                rest = self.completions([face] * len(left), left)
                for state in final:
                    self.done[state] += weights.pop(state) * rest
        return {left: weights for left, weights in states.items() if weights}

    def final(self, face: int, left: tuple[int, ...], weights: Weighted) -> list[Value]:
        """A state is final if it has left the loop, or if the body reads no face and no count that is left moves it."""
        if self.blind and self.body.reads_counts and len(left) == 1:
            options = self.options(face, self.every_group, left)
            if len(set(options.counts)) > left[0]:  # every count is about to be tried, so this meets no new error
                moved = zip(weights, self.ends_by_state(face, options, weights))
                return [number for number, ends in moved if ends[-1] == number and ends.count(number) == len(ends)]
        return [number for number in weights if number < 0]


class RollingTallyWalk(TallyWalk):
    """The body rolls, and so brings denominators of its own. Each state is a number with such a denominator."""

    def walked(self, start: Table) -> Table:
        ends, weights = Weights(), {(number, start.total): weight for number, weight in start.weights.items()}
        for (number, total), weight in self.run(self.sizes, weights).items():
            ends.add(number, weight, total * self.total)
        return ends.table()

    def likeness(self, face: int) -> object:
        return face

    def ends(self, face: int, *, closes: bool) -> Ends:
        ends = super().ends(face, closes=closes)
        return lambda options, states: ends(options, [number for number, _ in states])

    def final(self, face: int, left: tuple[int, ...], weights: Weighted) -> list[Value]:
        return [state for state in weights if state[0] < 0]

    @staticmethod
    def advance(weights: Weighted, steps: Iterable[tuple[Weighted, Weight, Sequence[Value]]]) -> None:
        for into, factor, moved in steps:
            for ((_, total), weight), ends in zip(weights.items(), moved):
                ends = ends if isinstance(ends, Table) else Point(ends)
                for end, share in ends.weights.items():
                    into[end, total * ends.total] += weight * factor * share
