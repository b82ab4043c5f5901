"""A `for` loop over `tally`, run face by face.

Given how many dice are still unassigned, the number that show the next face is binomial (hypergeometric for cards),
and states merge as in any loop. This is the Icepool algorithm (Liu, 2022) with the loop's body as its transition. The
body sees neither the dice that are left nor the weights, so it runs once for each state and row.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar

from oddly.base import budget
from oddly.base.limits import SafePoint
from oddly.engine.frontier import Frontier, Particle
from oddly.engine.loops.rows import TallyBody
from oddly.engine.states import Deferred
from oddly.exact.law import BYTES_PER_OUTCOME, Lost, Point, Table, Weight, Weights
from oddly.exact.pools.groups import Dealer, Dice, Group, faces_of
from oddly.exact.pools.pool import Pool
from oddly.exact.pools.sieve import sieve
from oddly.exact.pools.walks import FACE_BY_FACE, Left, like_faces, over_like_faces
from oddly.values.arithmetic import add
from oddly.values.comparisons import less, representatives
from oddly.values.value import Value

K = TypeVar("K")
# The weights of numbered states; those by how many of each group are unassigned; and those by denominator.
Numbered = dict[int, Weight]
ByLeft = dict[Left, Numbered]
States = dict[int, ByLeft]
# The faces that explosions add to a pool, each with how many: an endless number, until it has been looked at.
Extras = tuple[tuple[Value, Value], ...]
Chosen = tuple[tuple[Pool, Extras], ...]
Pick = tuple[tuple[int, ...], Left, Weight]
NO_ROW = 0
KEPT_OPTIONS = 100_000


class Lazy(dict[K, Any]):
    """Each value is worked out on first use."""

    def __init__(self, make: Callable[[K], Any]) -> None:
        self.make = make

    def __missing__(self, key: K) -> Any:
        self[key] = value = self.make(key)
        return value


class Options(NamedTuple):
    """For each way that a face can show: the number of its counts, what is then left, and the weight."""

    rows: tuple[int, ...]
    lefts: tuple[Left, ...]
    ways: tuple[Weight, ...]
    targets: dict[int, list[int]]  # of the states that have come here, if the body does not read the face


class Round:
    """The body with its states numbered, and the counts in its rows too. The number of a way out is negative.

    `moves[face][state][row]` is the next state, or a table of them if the body rolls.
    """

    def __init__(self, frontier: Frontier, body: TallyBody) -> None:
        self.frontier, self.body, self.rolls = frontier, body, body.rolls
        self.states: list[Value] = []
        self.counts: list[tuple[Value, ...]] = [()]
        self.numbers, self.rows = Lazy(self.new_state), Lazy(self.new_row)
        self.moves: Lazy[Value] = Lazy(lambda face: Lazy(lambda number: Lazy(partial(self.move, face, number))))

    def new_state(self, end: Value) -> int:
        self.states.append(end)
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
    """How many of this face are added. Whether that is any at all decides whether it has a row, so it is settled."""
    count = reduce(add, (n for other, n in added if other == face), 0)
    return count if less(0, count) else 0


class Walk:
    def __init__(self, numbered: Round, pools_and_added: Chosen) -> None:
        self.round, self.body, (chosen, added) = numbered, numbered.body, zip(*pools_and_added)
        groups = [group for pool in chosen for group in pool.groups]
        merged = _with_equal_faces_merged([*groups, *(Dice(Point(face), 1) for pairs in added for face, _ in pairs)])
        self.faces = faces_of(merged)
        self.dealers = [Dealer(group, self.faces) for group in merged[: len(groups)]]
        self.added = [[_copies(face, pairs) for pairs in added] for face in self.faces] if any(added) else None
        ends = list(itertools.accumulate((len(pool.groups) for pool in chosen), initial=0))
        self.parts = [(slice(a, b), pool.size, pool.kept) for a, b, pool in zip(ends, ends[1:], chosen)]
        self.blind = not (self.body.reads_face or self.added)
        self.out = Weights()
        # These serve every face that is dealt alike.
        self.picked: dict[tuple[int, Left], list[Pick]] = {}
        self.known: dict[Left, Options] = {}
        self.room = KEPT_OPTIONS

    def run(self, entries: list[Particle]) -> None:
        body, frontier, start = self.body, self.round.frontier, Weights()
        for state, weight, total in entries:
            env = body.step.env(state)
            start.add(self.round.numbers[body.end, kept := tuple([env[name] for name in body.names])], weight, total)
            if Deferred in map(type, kept):  # reading it will roll it
                self.round.rolls = True
        budget().used(FACE_BY_FACE, sum(dealer.size for dealer in self.dealers))
        if self.suits_sieve():
            row = self.round.rows[1,]
            self.out.mix(sieve(self.dealers[0], start.table(), lambda face, n: self.moves_at(face)[n][row]), 1, 1)
        else:
            self.walk(start.table())
        ends = self.out.table()
        for number, weight in ends.weights.items():
            if type(end := self.round.states[max(number, ~number)]) is Lost:
                frontier.out.add(end, weight, ends.total)
            else:
                frontier.enter(end[0] if number < 0 else body.step.otherwise, body.env_at(end), weight, ends.total)

    def picks(self, pool: int, face: int, left: Left) -> list[Pick]:
        """How many kept dice of one pool can show this face, what is then left of it, and the weight of that."""
        if (pool, left) not in self.picked:
            part, size, kept = self.parts[pool]
            position, found = size - sum(left), [(0, Left(), 1)]
            for dealer, n in zip(self.dealers[part], left):
                ways = dealer.ways(face, n)
                found = [(a + count, (*x, n - count), v * w) for a, x, v in found for count, w in ways]
            low, high = max(kept.start - position, 0), max(kept.stop - position, 0)
            self.picked[pool, left] = [((max(min(n, high) - low, 0),), after, ways) for n, after, ways in found]
        return self.picked[pool, left]

    def options(self, face: int, left: Left) -> Options:
        if (found := self.known.get(left)) is None:
            first, *others = [self.picks(pool, face, left[part]) for pool, (part, _, _) in enumerate(self.parts)]
            for picks in others:
                first = [(a + b, x + y, v * w) for a, x, v in first for b, y, w in picks]
            counts, lefts, ways = zip(*first) if first else ((), (), ())
            shown = [tuple(map(add, n, self.added[face])) for n in counts] if self.added else counts
            found = Options(tuple(map(self.round.rows.__getitem__, shown)), lefts, ways, {})
            if (room := self.room - len(ways)) > 0:
                self.known[left], self.room = found, room
        return found

    def likeness(self, face: int) -> object:
        return face if self.added else [dealer.likeness(face) for dealer in self.dealers]

    def walk(self, start: Table) -> None:
        """A body that rolls brings denominators of its own, so states are kept apart by those as well."""
        sizes = tuple(dealer.size for dealer in self.dealers)
        states: States = {start.total * math.prod(dealer.total for dealer in self.dealers): {sizes: start.weights}}
        for first, times in like_faces(len(self.faces), self.likeness):
            self.picked, self.known, self.room = {}, {}, KEPT_OPTIONS
            if self.blind and not self.round.rolls and times > max(sum(sizes) // 2, 1):
                shown = partial(self.shown, first)
                states = {total: over_like_faces(by_left, times, shown) for total, by_left in states.items()}
                states = self.going_on(first + times - 1, states)
                continue
            for face in range(first, first + times):
                states = self.going_on(face, (self.rolled if self.round.rolls else self.moved)(face, states))
        for total, by_left in states.items():  # there are no faces at all
            for weights in by_left.values():
                self.out.mix(Table(weights, total), 1, 1)

    def suits_sieve(self) -> bool:
        """With at least as many dice as faces, any set of faces can show, so the body meets no impossible state."""
        if self.body.reads_counts or self.round.rolls or self.added or len(self.dealers) != 1 or len(self.parts) != 1:
            return False
        [dealer], [(_, size, kept)] = self.dealers, self.parts
        whole = not dealer.cards and all(type(weight) is int for weight in dealer.weights)
        return whole and len(kept) == size >= len(self.faces) and dealer.onward[0] <= size * size

    def moves_at(self, face: int) -> Lazy[int]:
        moves: Lazy[int] = self.round.moves[self.faces[face] if self.body.reads_face else None]
        return moves

    def rolled(self, face: int, states: States) -> States:
        following: States = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
        moves = self.moves_at(face)
        for total, by_left in states.items():
            for left, weights in by_left.items():
                self.tick(face, following)
                for row, after, ways in zip(*self.options(face, left)[:3]):
                    for number, weight in weights.items():
                        ends = moves[number][row]
                        ends = ends if isinstance(ends, Table) else Table({ends: 1}, 1)
                        for target, share in ends.weights.items():
                            following[total * ends.total][after][target] += weight * ways * share
        return following

    def moved(self, face: int, states: States) -> States:
        following: States = {total: defaultdict(lambda: defaultdict(int)) for total in states}
        for total, by_left in states.items():
            for left, weights in by_left.items():
                self.tick(face, following)
                options = self.options(face, left)
                if self.blind and self.body.reads_counts and len(left) == 1 and len(set(options.rows)) > left[0]:
                    weights = self.unsettled(face, left[0], weights, total, options)
                self.advance(face, weights, options, following[total])
        return following

    def targets(self, face: int, numbers: Iterable[int], options: Options) -> list[list[int]]:
        """Where each of the options takes each of these states."""
        moves, known = self.moves_at(face), options.targets if self.blind else {}
        return [known.get(n) or known.setdefault(n, list(map(moves[n].__getitem__, options.rows))) for n in numbers]

    def unsettled(self, face: int, left: int, weights: Numbered, total: int, options: Options) -> Numbered:
        """Let go of the states that no count of any face can change any more."""
        moves = zip(weights, self.targets(face, weights, options))
        settled = {n: weights[n] for n, ends in moves if ends[-1] == n and ends.count(n) == len(ends)}
        self.out.mix(Table(settled, total), self.dealers[0].completions(face, left), 1)
        return {number: weight for number, weight in weights.items() if number not in settled}

    def shown(self, face: int, by_left: ByLeft) -> ByLeft:
        """The states after a face that shows at least once."""
        following: ByLeft = defaultdict(lambda: defaultdict(int))
        for left, weights in by_left.items():
            self.tick(face, {1: following})
            self.advance(face, weights, self.options(face, left), following, first=1)
        return following

    def advance(self, face: int, weights: Numbered, options: Options, following: ByLeft, first: int = 0) -> None:
        """States are merged before they are multiplied, wherever that is quickly seen."""
        intos, ways = [following[left] for left in options.lefts[first:]], options.ways[first:]
        if not self.body.reads_counts:  # every row makes the same moves
            moves, row, merged = self.moves_at(face), int(any(options.rows)), defaultdict[int, Weight](int)
            for number, weight in weights.items():
                merged[moves[number][row]] += weight
            stay, move = list(weights.items()), list(merged.items())
            for into, way, row in zip(intos, ways, options.rows[first:]):
                for target, weight in move if row else stay:
                    into[target] += weight * way
            return
        each, together = list(weights.values()), sum(weights.values())
        for into, way, ends in zip(
            intos, ways, itertools.islice(zip(*self.targets(face, weights, options)), first, None)
        ):
            if ends[0] == ends[-1] and ends.count(ends[0]) == len(ends):
                into[ends[0]] += together * way
            else:
                for target, weight in zip(ends, each):
                    into[target] += weight * way

    def going_on(self, face: int, states: States) -> States:
        """Let go of the states that have left the loop or have no kept dice to come."""
        kept: States = {}
        for total, by_left in states.items():
            for left, weights in by_left.items():
                over = all(size - sum(left[part]) >= window.stop for part, size, window in self.parts)
                if done := [number for number in weights if over or number < 0]:
                    rest = math.prod(dealer.completions(face + 1, n) for dealer, n in zip(self.dealers, left))
                    for number in done:
                        self.out.add(number, weights.pop(number) * rest, total)
                if weights:
                    kept.setdefault(total, {})[left] = weights
        self.check(kept)
        return kept

    def tick(self, face: int, following: States) -> None:
        budget().tick("Going face by face", face, len(self.faces))
        budget().safe_point(SafePoint.BETWEEN_FACES)
        if len(self.round.states) > 10_000:
            self.check(following)

    def check(self, states: States) -> None:
        size = sum(len(weights) for by_left in states.values() for weights in by_left.values())
        size += 4 * len(self.round.states)
        budget().need_states(size, "This loop over a tally", "states")
        budget().need_memory(size * BYTES_PER_OUTCOME, "This loop over a tally")
