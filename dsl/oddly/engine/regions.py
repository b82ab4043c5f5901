"""A region is a part of a graph that is solved as one chain. `Explored` is what exploring it finds."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from oddly.base import budget
from oddly.base.limits import SafePoint
from oddly.engine import growth
from oddly.engine.census import Census
from oddly.engine.frontier import Loops
from oddly.engine.states import Env, Position
from oddly.engine.steps import routine_of
from oddly.ir.graph import Graph
from oddly.maths.chains.chain import Chain, Indices
from oddly.maths.law import Lost, Table
from oddly.values.value import Value

LastRound = tuple[Chain, list[Position | Lost]]  # a round in which every edge is an exit, and those exits


# The law of where a round leads from a state, given how to play it from that state's variables.
Rounds = Callable[[Env, Callable[[Env], Table]], Table]


class Region(NamedTuple):
    """A region's chain has its states at the `cuts`, and is left at any place that is not `inside`. The heads in
    `through` need no cut.

    After each round the `counters` are put back to the values given here, and what they gained becomes a reward. A
    `clock` is put back too, except on leaving, but gives no reward. A counter in `moduli` keeps its remainder. The
    variables in `fixed` have the same value in every state.

    `policy` makes the decisions, where they are not left open. The `tail` is code after the loop that could as well be
    counted inside, so that many exits become few. Where the number of rounds is an endless roll, `rounds` plays each.
    A region that `is_wary` may raise `growth.Suspicion`.
    """

    graph: Graph
    loops: Loops
    inside: frozenset[int]
    cuts: frozenset[int]
    counters: Env
    clock: Env
    fixed: Env
    moduli: dict[str, int]
    through: frozenset[int] = frozenset()
    policy: Callable[[int, Env], Value] | None = None
    tail: frozenset[int] = frozenset()
    rounds: Rounds | None = None
    is_wary: bool = False

    @property
    def stops(self) -> set[int]:
        return (routine_of(self.graph).steps.keys() - self.inside) | self.cuts

    def read_after(self, explored: Explored) -> set[str]:
        """The result has the variables that may be read after some exit of the explored region."""
        return {name for end in explored.ends if not isinstance(end, Lost) for name in self.graph.live[end[0]]}

    def census(self, explored: Explored) -> Census:
        return Census(self.graph, explored.chain.size - 1, lambda number: explored.position(number + 1))

    def scale(self, start: Table) -> int:
        states = [end[1] for end in start.weights if type(end) is not Lost]
        return growth.scale(self.graph, states, self.fixed)

    def check(self, latest: Position, count: int, depth: int, known: int, memory: int) -> None:
        """This refuses a region that passes the limits or seems endless. `known` is the result of `scale`, or 0 to
        allow any growth.
        """
        meter, graph = budget(), self.graph
        meter.tick("Exploring states", count, None)
        meter.safe_point(SafePoint.BETWEEN_STATES)
        if count > meter.limits.states:
            raise growth.too_many(graph, latest[0])
        meter.need_memory(memory, "This loop")
        try:
            if known and self.is_wary:
                growth.suspect(latest[1], count, known)
            if known:
                growth.check(graph.live[latest[0]], latest[1], count, depth, known)
        except growth.Unbounded as error:
            error.seen = latest, count
            raise


class Explored(NamedTuple):
    """An explored region has a `chain`, whose exits lead to the `ends`. Each counter gains its reward times its entry
    in `units`.
    """

    chain: Chain
    ends: list[Position | Lost]
    units: list[Value]
    position: Callable[[int], Position]
    last_round: Callable[[Indices, Env], LastRound]
