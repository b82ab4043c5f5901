"""A `for` loop over `tally`, run face by face.

Given how many dice are still unassigned, the number that show the next face is binomial (hypergeometric for cards),
and states merge as in any loop. This is the Icepool algorithm (Liu, 2022) with the loop's body as its transition. The
body sees neither the dice that are left nor the weights, so it runs once for each state and row.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from oddly.analysis import core
from oddly.analysis.graph import Resume
from oddly.engine import frontier as frontiers
from oddly.engine import laws
from oddly.engine.run import Env, State
from oddly.exact.drawing import Split, together, transform
from oddly.exact.law import BYTES_PER_OUTCOME, Law, Lost, Point, Table, Weight, Weights
from oddly.exact.pools.groups import Dealer, faces_of
from oddly.exact.pools.pool import Pool
from oddly.exact.summaries import listed
from oddly.limits import budget
from oddly.values.model import Value

Left = tuple[int, ...]


def pools(tally: core.Expr, env: Env) -> Table:
    """The law of the pools to go through. One that cannot go face by face is listed, and comes as fixed dice."""

    def as_pools(law: Law) -> Law:
        if isinstance(law, Pool) and law.plain and not law.added:
            return Point(law)
        return transform(law, lambda xs: Pool.of(listed(xs)))

    return together([as_pools(laws.law(member, env)) for member in tally.parts])


def enter(frontier: frontiers.Frontier, place: int, groups: list[tuple[Table, list[frontiers.Entry]]]) -> None:
    body = Body(frontier, place)
    for table, members in groups:
        for chosen, share in table.weights.items():
            entries = [(state, weight * share, total * table.total) for state, weight, total in members]
            if type(chosen) is Lost:
                for _, weight, total in entries:
                    frontier.out.add(chosen, weight, total)
            else:
                Walk(body, chosen).run(entries)


class Body:
    """One round of the loop. States are numbered, as are the places where a round can leave the loop."""

    def __init__(self, frontier: frontiers.Frontier, place: int) -> None:
        self.frontier, self.program = frontier, frontier.program
        graph, self.step = self.program.graph, self.program.steps[place]
        self.end = next(p for p, i in enumerate(graph.code) if isinstance(i, Resume) and i.targets == (place,))
        inside = {p for p in range(place + 1, self.end) if graph.code[p].targets}
        self.stops = set(self.program.steps) - inside
        self.names = graph.live[self.end]
        self.numbers: dict[Value, int] = {}
        self.states: list[Value] = []
        self.moves: dict[State, dict[int, int | Table]] = {}

    def number(self, state: Value, *, leaves: bool = False) -> int:
        """The number of a way out is negative."""
        if (leaves, state) not in self.numbers:
            self.numbers[leaves, state] = ~len(self.states) if leaves else len(self.states)
            self.states.append(state)
        return self.numbers[leaves, state]

    def move(self, number: int, row: State) -> int | Table:
        env = dict(zip(self.names, self.states[number]))
        env[self.step.name] = row
        place = self.program.coast(self.step.next, env, self.stops)
        if place in self.stops:
            return self.arrival((place, self.program.steps[place].pack(env)))
        inner = frontiers.Frontier(self.program, self.stops)
        inner.enter(place, env)
        ends = self.frontier.drawer.draw(inner.run())
        weights = {self.arrival(end): weight for end, weight in ends.weights.items()}
        return Table(weights, ends.total)

    def arrival(self, end: Value) -> int:
        return self.number(end[1]) if type(end) is not Lost and end[0] == self.end else self.number(end, leaves=True)


class Walk:
    def __init__(self, body: Body, chosen: Sequence[Pool]) -> None:
        self.body, self.pools = body, chosen
        self.faces = faces_of([group for pool in chosen for group in pool.groups])
        self.dealers = [Dealer(group, self.faces) for pool in chosen for group in pool.groups]
        ends = list(itertools.accumulate((len(pool.groups) for pool in chosen), initial=0))
        self.parts = [(slice(a, b), pool.size, pool.kept) for a, b, pool in zip(ends, ends[1:], chosen)]
        self.out = Weights()

    def run(self, entries: list[frontiers.Entry]) -> None:
        body, frontier, start = self.body, self.body.frontier, Weights()
        for state, weight, total in entries:
            env = body.step.env(state)
            start.add(body.number(tuple([env[name] for name in body.names])), weight, total)
        try:
            self.walk(start.table())
        except Split as split:  # about a roll made before the loop
            for entry in entries:
                self.__init__(body, self.pools)  # type: ignore[misc]
                self.run(list(frontier.refined(entry, split)))
            return
        ends = self.out.table()
        for number, weight in ends.weights.items():
            if number >= 0:
                frontier.enter(body.step.otherwise, dict(zip(body.names, body.states[number])), weight, ends.total)
            elif type(end := body.states[~number]) is Lost:
                frontier.out.add(end, weight, ends.total)
            else:
                frontier.enter(end[0], body.program.steps[end[0]].env(end[1]), weight, ends.total)

    def options(self, face: int, left: Left) -> Iterator[tuple[State | None, Left, Weight]]:
        """Each row that this face can make (`None` if it does not show), what is then left, and its weight."""
        for picks in itertools.product(*[dealer.ways(face, n) for dealer, n in zip(self.dealers, left)]):
            counts, weights = zip(*picks) if picks else ((), ())
            row = []
            for part, size, kept in self.parts:
                position = size - sum(left[part])
                row.append(max(min(position + sum(counts[part]), kept.stop) - max(position, kept.start), 0))
            after = tuple([n - count for n, count in zip(left, counts)])
            yield (self.faces[face], *row) if any(row) else None, after, math.prod(weights)

    def walk(self, start: Table) -> None:
        """A body that rolls brings denominators of its own, so states are kept apart by those as well."""
        total = start.total * math.prod(dealer.total for dealer in self.dealers)
        states = {(tuple(dealer.size for dealer in self.dealers), total): start.weights}
        for face in range(len(self.faces)):
            following: dict[tuple[Left, int], dict[int, Weight]] = {}
            for (left, total), weights in states.items():
                budget().tick("Going face by face", face, len(self.faces))
                for row, after, ways in self.options(face, left):
                    into = following.setdefault((after, total), {})
                    moves = self.body.moves.setdefault(row, {}) if row else {number: number for number in weights}
                    for number, weight in weights.items():
                        target = moves.get(number)
                        if target is None:
                            target = moves[number] = self.body.move(number, row or ())
                        if type(target) is int:
                            into[target] = into.get(target, 0) + weight * ways
                        else:
                            assert isinstance(target, Table)
                            mixed = following.setdefault((after, total * target.total), {})
                            for other, share in target.weights.items():
                                mixed[other] = mixed.get(other, 0) + weight * ways * share
                if len(self.body.states) > 10_000:
                    self.check(following)
            states = {}
            for (left, total), weights in following.items():
                over = all(size - sum(left[part]) >= kept.stop for part, size, kept in self.parts)
                rest = math.prod(dealer.completions(face + 1, n) for dealer, n in zip(self.dealers, left))
                for number in [number for number in weights if over or number < 0]:
                    self.out.add(number, weights.pop(number) * rest, total)
                if weights:
                    states[left, total] = weights
            self.check(states)
        for (_, total), weights in states.items():  # there are no faces at all
            self.out.mix(Table(weights, total), 1, 1)

    def check(self, states: dict[tuple[Left, int], dict[int, Weight]]) -> None:
        size = sum(map(len, states.values())) + 4 * len(self.body.states)
        budget().need_states(size, "This loop over a tally", "states")
        budget().need_memory(size * BYTES_PER_OUTCOME, "This loop over a tally")
