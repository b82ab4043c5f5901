"""A loop that builds up numbers without bound still has finitely many states if only their means are wanted.

Each of those numbers is given a stand-in, so a round says what sum of multiples of the old ones each new one is. Their
means, summed over the visits to each state, then obey linear equations. Those have a meaning only if they converge with
every sign dropped. If they do not, and nothing is negative, the mean is `inf`.

    while d6 != 1 { w = 1.1 * w + 5 }    # one state, whose edge back to itself has the factor 1.1 and the gain 5
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from oddly.engine.edges import Edges
from oddly.engine.loops.explorer import Explorer
from oddly.engine.regions import Explored, Region
from oddly.engine.states import Env, Position
from oddly.maths.chains.branching.equations import Node, Term, signed_solution
from oddly.maths.endless.counts import mean_given
from oddly.maths.law import Lost, Table
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.values.arithmetic import multiply
from oddly.values.value import Value, as_number, kind

Form = list[tuple[Value, str | None]]  # multiples of the old numbers by their names, and of 1
ONE: Form = [(1, None)]  # whose sum over the visits to a state is their number


class LinearExplorer(Explorer):
    """This explorer keeps the `forms` that each edge gives to the variables with these `names`."""

    def __init__(self, region: Region, names: set[str]) -> None:
        others = {name: base for name, base in region.counters.items() if name not in names}
        super().__init__(region._replace(counters=others))
        self.stand_ins = {name: StandIn.of((self, name), 0) for name in names}
        self.forms: list[dict[str, Form]] = []

    def add(self, edges: Edges, ends: Table, number: Callable[[Position], int] | None, _: Env | None = None) -> None:
        for end, weight in (pair for pair in ends.weights.items() if pair[1] != 0):
            env = {} if isinstance(end, Lost) else self.routine.steps[end[0]].env(end[1])
            self.forms.append({name: self.form(env[name]) for name in env.keys() & self.stand_ins})
            end = end if isinstance(end, Lost) else (end[0], self.routine.steps[end[0]].pack(env | self.stand_ins))
            super().add(edges, Table({end: weight}, ends.total), number)

    def form(self, x: Value) -> Form:
        factors, gain = (x.factors, x.gain) if isinstance(x, StandIn) else ((), as_number(x))
        if kind(gain) != "number" or any(type(key) is not tuple or key[0] is not self for key, _ in factors):
            raise Inspected
        return [(gain, None), *((factor, key[1]) for key, factor in factors)]  # type: ignore[index]


class LinearMeans(NamedTuple):
    """A region was `explored` with stand-ins, by this `explorer`."""

    explored: Explored
    explorer: LinearExplorer

    def ends(self) -> Table:
        """The result is the law of where the region is left, with each averaged variable at its mean there."""
        equations: dict[Node, list[Term]] = {(0, None): [(1, ())]}
        for (state, target, chance), forms in zip(self.explored.chain.steps(), self.explorer.forms):
            for name, form in [(None, ONE), *forms.items()]:
                terms = ((multiply(chance, x), ((state, old),)) for x, old in form)
                equations.setdefault((target, name), []).extend(terms)
        names, ways = self.explorer.stand_ins, range(self.explored.chain.exits)
        sums = signed_solution(equations, [(~way, name) for way in ways for name in (None, *names)])

        def end_at(way: int, end: Position | Lost) -> Position | Lost:
            if isinstance(end, Lost):
                return end
            means = {name: mean_given(sums.get((~way, name), 0), sums[~way, None]) for name in names}
            return end[0], (step := self.explorer.routine.steps[end[0]]).pack(step.env(end[1]) | means)

        ends = [(end_at(way, end), sums[~way, None]) for way, end in enumerate(self.explored.ends)]
        return Table.of([*ends, (Lost.NEVER, 1 - sum(chance for _, chance in ends))])


def explore_linearly(region: Region, start: Table, most: int) -> LinearMeans | None:
    """The result is `None` unless the averaged variables leave no other total, and no more than `most` states."""
    graph = region.graph
    names = {name for place in region.inside for name in graph.code[place].writes} & graph.averaged
    if names.issubset(region.counters):
        return None
    explored = (explorer := LinearExplorer(region, names)).explore(start, None, most)
    fits = Lost.UNEXPLORED not in explored.ends and region.read_after(explored).isdisjoint(explorer.region.counters)
    return LinearMeans(explored, explorer) if fits else None
