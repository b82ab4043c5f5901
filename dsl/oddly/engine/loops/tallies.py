"""A `for` loop over `tally`, run face by face.

Given how many dice are still unassigned, the number that show the next face is binomial (hypergeometric for cards),
and states merge as in any loop. This is the Icepool algorithm (Liu, 2022) with the loop's body as its transition. The
body sees neither the dice that are left nor the weights, so it runs once for each state and row.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from typing import Any

from oddly.base import budget
from oddly.engine import laws
from oddly.engine.frontier import Frontier, Particle
from oddly.engine.states import Deferred, Env, State
from oddly.engine.steps import NEVER, Step
from oddly.exact.law import BYTES_PER_OUTCOME, Law, Lost, Point, Table, Weight, Weights
from oddly.exact.pools.groups import Dealer, Dice, Group, faces_of
from oddly.exact.pools.pool import Pool
from oddly.exact.splits import Split, together, transform
from oddly.ir import core
from oddly.ir.graph import Resume
from oddly.ir.nodes import RANDOM, Const, Expr
from oddly.values.arithmetic import add
from oddly.values.comparisons import less, representatives
from oddly.values.value import Value, plain

# How many of each group are unassigned; the weights of numbered states; and those by denominator and what is left.
Left = tuple[int, ...]
Numbered = dict[int, Weight]
States = dict[int, dict[Left, Numbered]]
# The faces that explosions add to a pool, each with how many: an endless number, until it has been looked at.
Extras = tuple[tuple[Value, Value], ...]
Chosen = tuple[tuple[Pool, Extras], ...]
Pick = tuple[tuple[int, ...], Left, Weight]


def pools(tally: Expr, env: Env) -> Table:
    """The law of the pools to go through, each with its `Extras`."""

    def as_pools(law: Law) -> Law:
        if isinstance(law, Pool) and law.plain and (not law.added or law.unsliced):
            return Point((Pool(law.groups, (), law.slices), law.added_counts()))
        return transform(law, lambda xs: (Pool.of(plain(xs)), ()))  # it is listed, and comes as fixed dice

    rolled = laws.with_shared_rolled(tally, env, pools)
    return rolled.table() if rolled else together([as_pools(laws.law(member, env)) for member in tally.parts])


def enter(frontier: Frontier, place: int, entries: list[Particle]) -> None:
    body = Round(frontier, place)
    for law, members in frontier.evaluated(body.step, entries, pools):
        table = frontier.drawer.draw(law)
        for chosen, share in table.weights.items():
            entries = [(state, weight * share, total * table.total) for state, weight, total in members]
            if type(chosen) is Lost:
                for _, weight, total in entries:
                    frontier.out.add(chosen, weight, total)
            else:
                _walk(body, chosen, entries)


def _walk(body: Round, chosen: Chosen, entries: list[Particle]) -> None:
    """If the body looks at a roll made before the loop, or at how many dice were added, start again for each case."""
    pending = [(chosen, entries)]
    while pending:
        chosen, entries = pending.pop()
        try:
            Walk(body, chosen).run(entries)
        except Split as split:
            cases: dict[Chosen, list[Particle]] = {}
            for entry in [((state, chosen), weight, total) for state, weight, total in entries]:
                for (case, refined), weight, total in body.frontier.refined(entry, split):
                    cases.setdefault(refined, []).append((case, weight, total))
            pending += cases.items()


class Moves(dict[int, Any]):
    """Where the body takes each state for one row: to a number, or a table of them. Worked out on first use."""

    def __init__(self, move: Callable[[int], int | Table]) -> None:
        self.move = move

    def __missing__(self, number: int) -> int | Table:
        self[number] = target = self.move(number)
        return target


class Round:
    """One round of the loop. States are numbered, as are the places where a round can leave the loop."""

    def __init__(self, frontier: Frontier, place: int) -> None:
        self.frontier, self.routine = frontier, frontier.routine
        graph, self.step = self.routine.graph, self.routine.steps[place]
        self.end = next(p for p, i in enumerate(graph.code) if isinstance(i, Resume) and i.targets == (place,))
        inside = {p for p in range(place + 1, self.end) if graph.code[p].targets}
        self.stops = set(self.routine.steps) - inside
        self.names = graph.live[self.end]
        self.numbers: dict[Value, int] = {}
        self.states: list[Value] = []
        self.moves: dict[State, Moves] = {}
        steps = [step for p, step in self.routine.steps.items() if place < p < self.end]
        unread = _unread_items(steps, self.step.name)
        self.reads_face, self.reads_counts = 0 not in unread, unread | {0} != set(range(len(self.step.value.parts) + 1))
        self.rolls = any(step.value.effects & RANDOM for step in steps if step.instruction.targets)

    def moves_for(self, face: Value, counts: tuple[int, ...]) -> Moves:
        if not any(counts):
            return Moves(lambda number: number)
        key = (face if self.reads_face else None, counts if self.reads_counts else None)
        if key not in self.moves:
            self.moves[key] = Moves(lambda number: self.move(number, (face, *counts)))
        return self.moves[key]

    def number(self, state: Value, *, leaves: bool = False) -> int:
        """The number of a way out is negative."""
        if (leaves, state) not in self.numbers:
            self.numbers[leaves, state] = ~len(self.states) if leaves else len(self.states)
            self.states.append(state)
        return self.numbers[leaves, state]

    def move(self, number: int, row: State) -> int | Table:
        env = dict(zip(self.names, self.states[number]))
        env[self.step.name] = row
        place = self.routine.execute(self.step.next, env, self.stops)
        if place in self.stops:
            return self.arrival((place, self.routine.steps[place].pack(env)))
        if place < 0:
            return self.arrival(Lost.NEVER if place == NEVER else Lost.REJECTED)
        inner = Frontier(self.routine, self.frontier.loops, self.stops)
        inner.enter(place, env)
        ends = self.frontier.drawer.draw(inner.run())
        weights = {self.arrival(end): weight for end, weight in ends.weights.items()}
        return Table(weights, ends.total) if self.rolls else next(iter(weights))

    def arrival(self, end: Value) -> int:
        return self.number(end[1]) if type(end) is not Lost and end[0] == self.end else self.number(end, leaves=True)


def _unread_items(steps: list[Step], row: str) -> set[int]:
    """The places in the row that are unpacked into variables which nothing reads."""
    whole = [step.name for step in steps if row in step.value.free and core.is_op(step.value, "unpack")]
    if len(whole) != 1 or sum(row in step.value.free for step in steps) != 1:
        return set()
    places = (step.value.parts[1] for step in steps if whole[0] in step.value.free and step.unused)
    return {place.value for place in places if isinstance(place, Const)}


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
    def __init__(self, body: Round, pools_and_added: Chosen) -> None:
        self.body, (chosen, added) = body, zip(*pools_and_added)
        groups = [group for pool in chosen for group in pool.groups]
        merged = _with_equal_faces_merged([*groups, *(Dice(Point(face), 1) for pairs in added for face, _ in pairs)])
        self.faces = faces_of(merged)
        self.dealers = [Dealer(group, self.faces) for group in merged[: len(groups)]]
        self.added = [[_copies(face, pairs) for pairs in added] for face in self.faces] if any(added) else None
        ends = list(itertools.accumulate((len(pool.groups) for pool in chosen), initial=0))
        self.parts = [(slice(a, b), pool.size, pool.kept) for a, b, pool in zip(ends, ends[1:], chosen)]
        self.out = Weights()
        self.known: dict[tuple[int, int, Left], list[Pick]] = {}

    def run(self, entries: list[Particle]) -> None:
        body, frontier, start = self.body, self.body.frontier, Weights()
        for state, weight, total in entries:
            env = body.step.env(state)
            start.add(body.number(kept := tuple([env[name] for name in body.names])), weight, total)
            if Deferred in map(type, kept):  # reading it will roll it
                body.rolls = True
        self.walk(start.table())
        ends = self.out.table()
        for number, weight in ends.weights.items():
            if number >= 0:
                frontier.enter(body.step.otherwise, dict(zip(body.names, body.states[number])), weight, ends.total)
            elif type(end := body.states[~number]) is Lost:
                frontier.out.add(end, weight, ends.total)
            else:
                frontier.enter(end[0], body.routine.steps[end[0]].env(end[1]), weight, ends.total)

    def picks(self, pool: int, face: int, left: Left) -> list[Pick]:
        """How many kept dice of one pool can show this face, what is then left of it, and the weight of that."""
        if (pool, face, left) not in self.known:
            part, size, kept = self.parts[pool]
            position, found = size - sum(left), list[Pick]()
            for ways in itertools.product(*[dealer.ways(face, n) for dealer, n in zip(self.dealers[part], left)]):
                after = tuple([n - count for n, (count, _) in zip(left, ways)])
                shown = max(min(size - sum(after), kept.stop) - max(position, kept.start), 0)
                found.append(((shown,), after, math.prod([weight for _, weight in ways])))
            self.known[pool, face, left] = found
        return self.known[pool, face, left]

    def options(self, face: int, left: Left) -> list[Pick]:
        first, *others = [self.picks(pool, face, left[part]) for pool, (part, _, _) in enumerate(self.parts)]
        for picks in others:
            first = [(a + b, x + y, v * w) for a, x, v in first for b, y, w in picks]
        return first

    def walk(self, start: Table) -> None:
        """A body that rolls brings denominators of its own, so states are kept apart by those as well."""
        total = start.total * math.prod(dealer.total for dealer in self.dealers)
        states: States = {total: {tuple(dealer.size for dealer in self.dealers): start.weights}}
        for face in range(len(self.faces)):
            following: States = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
            rounds: dict[tuple[int, ...], Moves] = {}
            for total, by_left in states.items():
                for left, weights in by_left.items():
                    budget().tick("Going face by face", face, len(self.faces))
                    self.advance(face, left, weights, total, rounds, following)
                    if len(self.body.states) > 10_000:
                        self.check(following)
            self.check(states := self.going_on(face, following))
        for total, by_left in states.items():  # there are no faces at all
            for weights in by_left.values():
                self.out.mix(Table(weights, total), 1, 1)

    def advance(
        self,
        face: int,
        left: Left,
        weights: Numbered,
        total: int,
        rounds: dict[tuple[int, ...], Moves],
        following: States,
    ) -> None:
        into_by_left, items, merged_for, merged = following[total], list(weights.items()), None, Numbered()
        for counts, after, ways in self.options(face, left):
            into, moves = into_by_left[after], rounds.get(counts)
            if moves is None:
                shown = tuple(map(add, counts, self.added[face])) if self.added else counts
                moves = rounds[counts] = self.body.moves_for(self.faces[face], shown)
            if self.body.rolls:
                for number, weight in items:
                    ends = moves[number]
                    ends = ends if isinstance(ends, Table) else Table({ends: 1}, 1)
                    for target, share in ends.weights.items():
                        following[total * ends.total][after][target] += weight * ways * share
            elif self.body.reads_counts:
                for number, weight in items:
                    into[moves[number]] += weight * ways
            else:  # every count makes the same moves, so states can be merged once for all of them
                if moves is not merged_for:
                    merged_for, merged = moves, defaultdict(int)
                    for number, weight in items:
                        merged[moves[number]] += weight
                for number, weight in merged.items():
                    into[number] += weight * ways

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
        return kept

    def check(self, states: States) -> None:
        size = sum(len(weights) for by_left in states.values() for weights in by_left.values())
        size += 4 * len(self.body.states)
        budget().need_states(size, "This loop over a tally", "states")
        budget().need_memory(size * BYTES_PER_OUTCOME, "This loop over a tally")
