"""Absorption is how a chain ends. This module finds the chance of each exit, and the law of each counter there."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from oddly.base import cached, ticking
from oddly.maths.chains.branching.equations import Node, Term, least_solution
from oddly.maths.chains.chain import Chain, Stalled
from oddly.maths.chains.elimination import Scalar, System, field, rows_of
from oddly.maths.chains.methods import Solver, solvers_for, stepper_for, structure_of, with_states_lumped
from oddly.values import arithmetic
from oddly.values.value import Value


class Absorption:
    """This solves one chain, as far as it is asked. If the chain `may_never_end`, doing so is one more exit, the
    last.
    """

    def __init__(self, chain: Chain) -> None:
        self.structure = structure_of(chain)
        trimmed = self.structure.without_traps()
        self.may_never_end = trimmed is not None
        self.chain = trimmed or chain
        self.structure = structure_of(trimmed) if trimmed else self.structure
        if smaller := with_states_lumped(self.chain, self.structure):
            self.chain, self.structure = smaller, structure_of(smaller)
        self.into, self.back = field(chain.rational, len(self.chain.targets))
        self._moments: dict[tuple[int, int], list[Value]] = {}
        self._visits: dict[tuple[int, int], dict[int, Scalar]] = {}
        self._series: dict[int, list[dict[int, Value]]] = {}
        self._powers: dict[Value, dict[Node, Value]] = {}
        self._clocks: dict[int, tuple[Chain, list[tuple[int, int]]] | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Absorption, (self.chain,)

    @property
    def chances(self) -> list[Value]:
        # With a symbol, solving also finds what must be assumed for it to end at all.
        return [1] if self.chain.exits == 1 and self.chain.rational else self.moments(0, 0)

    def moments(self, counter: int, order: int) -> list[Value]:
        """For each exit, the result has the mean of this power of the counter, counting 0 in the runs that take another
        exit.
        """
        key = (counter if order else 0, order)
        if key not in self._moments and (by_power := self.refined(counter, order)):
            self._moments.update({(counter if power else 0, power): row for power, row in enumerate(by_power)})
        if key not in self._moments:
            visits = self.visits(*key)
            self._moments[key] = [self.back(visits.get(self.chain.size + k, 0)) for k in range(self.chain.exits)]
        return self._moments[key]

    def refined(self, counter: int, order: int) -> list[list[Value]] | None:
        """The result has the moments up to `order`, from the first solver that does not stall. It is `None` if they are
        left to elimination.
        """
        while self.solver:
            try:
                return self.solver.moments(counter, order)
            except Stalled:
                self.solver = next(self.solvers, None)
        return None

    @cached
    def solvers(self) -> Iterator[Solver]:
        return solvers_for(self.chain, self.structure)

    @cached
    def solver(self) -> Solver | None:
        return next(self.solvers, None)

    @cached
    def edges(self) -> list[tuple[int, int, Scalar, int]]:
        """Each edge is listed as its source, its target, its chance and its number. The exits are numbered after the
        states.
        """
        chain = self.chain.in_lists()
        chances, size = [self.into(chance) for chance in chain.chances], chain.size
        return [
            (state, t if (t := chain.targets[e]) >= 0 else size + ~t, chances[chain.labels[e]], e)
            for state in range(size)
            for e in chain.edges(state)
        ]

    def system_of(self, edges: list[tuple[int, int, Scalar, int]], wanted: Sequence[int] | None = None) -> System:
        """The result is the system which says that the visits to each state are what flows into it along these
        edges.
        """
        nodes = range(self.chain.size + self.chain.exits)
        return System(rows_of(nodes, ((target, state, chance) for state, target, chance, _ in edges)), wanted)

    @cached
    def system(self) -> System:
        exits = range(self.chain.size, self.chain.size + self.chain.exits)
        return self.system_of(self.edges, None if self.chain.rewards else exits)

    def visits(self, counter: int, order: int) -> dict[int, Scalar]:
        """For each state, the result has the mean of this power of the counter so far, summed over the visits to that
        state.
        """
        if (counter, order) not in self._visits:
            inflow: dict[int, Scalar] = {} if order else {0: self.into(1)}
            for power in range(order):  # the binomial theorem, on (counter + reward)^order
                lower, rewards = self.visits(counter if power else 0, power), self.chain.rewards[counter]
                for state, target, chance, e in self.edges:
                    if rewards[e] and state in lower:
                        gain = math.comb(order, power) * int(rewards[e]) ** (order - power)
                        inflow[target] = inflow.get(target, 0) + lower[state] * chance * gain
            self._visits[counter, order] = self.system.solve(inflow)
        return self._visits[counter, order]

    def power_means(self, bases: tuple[tuple[int, Value], ...]) -> dict[Node, Value]:
        """Each exit `~k` has the mean of a product of bases, each to the power of a counter, counting 0 in the runs
        that take another exit. Every edge is weighed by the powers of what it adds, and the paths are then summed.
        """
        if bases not in self._powers:
            chain, equations = self.chain.in_lists(), dict[Node, list[Term]]({0: [(1, ())]})
            for e, (state, target, chance) in enumerate(ticking(chain.steps())):
                powers = (arithmetic.power(base, chain.rewards[counter][e]) for counter, base in bases)
                equations.setdefault(target, []).append((math.prod(powers, start=chance), (state,)))
            self._powers[bases] = least_solution(equations, range(-chain.exits, 0))
        return self._powers[bases]

    def sign(self, counter: int) -> int:
        """The result is 1 if the counter never falls, -1 if it never rises, and otherwise 0."""
        least, most = self.structure.extent(counter)
        return 1 if least >= 0 else -1 if most <= 0 else 0

    def clock(self, counter: int) -> tuple[Chain, list[tuple[int, int]]] | None:
        """If the counter counts whole rounds, the result is that of `Structure.as_clock`. The start takes no round, so
        it may neither add to the counter nor leave.
        """
        if counter not in self._clocks:
            chain = self.chain
            idle = all(chain.targets[n] >= 0 and not chain.rewards[counter][n] for n in range(chain.offsets[1]))
            self._clocks[counter] = self.structure.as_clock(counter, self.sign(counter)) if idle else None
        return self._clocks[counter]

    def series(self, counter: int, count: int) -> list[dict[int, Value]]:
        """For each of the first `count` sizes of a counter that goes one way, the result has the chance of taking each
        exit with that size.
        """
        if len(self._series.get(counter, ())) < count:
            clock = self.clock(counter)
            self._series[counter] = _by_stepping(*clock, count) if clock else self.by_levels(counter, count)
        return self._series[counter]

    def by_levels(self, counter: int, count: int) -> list[dict[int, Value]]:
        """This finds the `series` by one solve for each size of the counter, over the edges that leave the counter
        alone.
        """
        rewards, size = [abs(int(reward)) for reward in self.chain.rewards[counter]], self.chain.size
        system = self.system_of([edge for edge in self.edges if not rewards[edge[3]]])
        rising = [edge for edge in self.edges if rewards[edge[3]]]
        inflows: dict[int, dict[int, Scalar]] = {0: {0: self.into(1)}}
        series: list[dict[int, Value]] = []
        for level in range(count):
            visits = system.solve(inflows.pop(level)) if level in inflows else {}
            series.append({node - size: self.back(x) for node, x in visits.items() if node >= size})
            for state, target, chance, e in rising if visits else ():
                if state in visits and level + rewards[e] < count:
                    inflow = inflows.setdefault(level + rewards[e], {})
                    inflow[target] = inflow.get(target, 0) + visits[state] * chance
        return series


def _by_stepping(chain: Chain, exits: list[tuple[int, int]], count: int) -> list[dict[int, Value]]:
    series: list[dict[int, Value]] = [{} for _ in range(count)]
    for (rounds, end), chance in stepper_for(chain, count).run(count).items():
        way, last = exits[end]
        if rounds + last < count:
            series[rounds + last][way] = series[rounds + last].get(way, 0) + chance
    return series
