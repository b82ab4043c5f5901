"""The dataflow solver finds what holds before each instruction of a graph, whichever path leads there.

Every edge goes forward except the one that closes a loop, so the instructions are simply taken in order. Each loop is
gone round until what arrives at its end has stopped growing, and an inner loop is solved within each round of the outer
one. This is Bourdoncle's recursive strategy (1993). The facts must form a lattice, and `widen` must ensure that they
cannot grow for ever.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import Generic, TypeVar

from oddly.base import derived
from oddly.ir.graph import Graph, Head, Resume

Fact = TypeVar("Fact")


def fixpoint(improve: Callable[[Fact], Fact], fact: Fact) -> Fact:
    """The result is what `improve` no longer changes. It serves for facts that hold of a graph as a whole."""
    while (improved := improve(fact)) != fact:
        fact = improved
    return fact


@derived
def _loop_ends(graph: Graph) -> dict[int, list[int]]:
    """The result maps the first place of each loop to the last places of the loops that start there, innermost
    first.
    """
    firsts: dict[int, int] = {}
    ends = defaultdict[int, list[int]](list)
    for place, instruction in enumerate(graph.code):
        if isinstance(instruction, Head | Resume):
            first = min(instruction.targets[0], place)
            firsts[place] = min([first, *(start for inner, start in firsts.items() if inner >= first)])
            ends[firsts[place]].append(place)
    return dict(ends)


class Dataflow(Generic[Fact]):
    """A forward analysis defines `transfer` and `join`. `solve` fills in `before` for each place that can be reached.

    An analysis that `narrows` solves each inner loop afresh, and goes round once more from what the last round gave.
    That takes back most of what widening added, but its cost grows exponentially with the depth of the loops.
    """

    narrows = False

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.before: dict[int, Fact] = {}
        self._carried: dict[int, Fact] = {}  # what each loop last took into another round

    def transfer(self, place: int, fact: Fact) -> Iterable[tuple[int, Fact]]:
        """The result has each target that the instruction can go on to, with what holds on the way there."""
        raise NotImplementedError

    def join(self, a: Fact, b: Fact) -> Fact:
        """The result holds wherever either fact does."""
        raise NotImplementedError

    def widen(self, old: Fact, new: Fact, rounds: int) -> Fact:
        """The result covers both the `old` fact at the end of a loop, and the `new` one after so many more rounds."""
        return self.join(old, new)

    def solve(self, starts: dict[int, Fact]) -> dict[int, Fact]:
        """The analysis starts with these facts at these places, and gives back `before`."""
        self._sweep(0, len(self.graph.code), dict(starts))
        return self.before

    def _sweep(self, place: int, stop: int, waiting: dict[int, Fact]) -> None:
        """The places up to `stop` are taken in turn. Facts for places further on are left `waiting`."""
        loops = _loop_ends(self.graph)
        while place < stop:
            if place in loops and (ends := [end for end in loops[place] if end < stop]):
                self._loop(place, ends[-1], waiting)
                place = ends[-1]
            else:
                self._arrive(waiting, self._step(place, waiting))
            place += 1

    def _step(self, place: int, waiting: dict[int, Fact]) -> Iterable[tuple[int, Fact]]:
        if place not in waiting:
            self.before.pop(place, None)  # only an earlier, wider round came here
            return ()
        self.before[place] = waiting.pop(place)
        return self.transfer(place, self.before[place])

    def _loop(self, first: int, end: int, waiting: dict[int, Fact]) -> None:
        entries = {place: waiting.pop(place) for place in list(waiting) if first <= place <= end}
        [again] = self.graph.code[end].targets

        def go_round(carried: Fact | None) -> tuple[dict[int, Fact], Fact | None]:
            """The results are the facts that leave the loop, and the fact that goes round again."""
            leaving = dict(entries)
            self._arrive(leaving, [] if carried is None else [(again, carried)])
            self._sweep(first, end, leaving)
            return leaving, dict(self._step(end, leaving)).get(again)

        carried = None if self.narrows else self._carried.get(end)
        for rounds in count():
            leaving, arrived = go_round(carried)
            if arrived is None:
                break
            wider = arrived if carried is None else self.widen(carried, arrived, rounds)
            if wider == carried:
                if self.narrows and arrived != carried:
                    leaving, _ = go_round(arrived)
                break
            self._carried[end] = carried = wider
        self._arrive(waiting, leaving.items())

    def _arrive(self, waiting: dict[int, Fact], facts: Iterable[tuple[int, Fact]]) -> None:
        for place, fact in facts:
            waiting[place] = self.join(waiting[place], fact) if place in waiting else fact
