"""This module finds best play in a chain with decisions.

If every way of choosing ends, a strategy that no single change improves is optimal. Floating point finds a candidate.
Its values are then bounded, from the residual and the longest mean time to the end, and a decision is proved wherever
the bounds of its options do not overlap. Those in doubt are compared exactly, and corrected if need be: the
opponent's first, so that the player only ever improves against a best reply.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oddly.base import THRESHOLDS, OddlyError, budget, cached
from oddly.base.libraries import is_installed
from oddly.base.numerals import from_flint
from oddly.maths.chains.chain import CHANCE, OPPONENT, Chain, Indices, Stalled
from oddly.maths.chains.elimination import Rows, Scalar, System
from oddly.maths.chains.gauss_seidel import PHASE, ValueIteration
from oddly.maths.chains.induction import EPS, Induction
from oddly.maths.chains.plain_factors import PlainFactors
from oddly.maths.chains.sparse import (
    Array,
    Matrix,
    SparseStructure,
    by_rows,
    graph_of,
    matrix_of,
    nodes,
    reachable,
    sources,
    spread,
    wholes,
)
from oddly.maths.chains.stalls import MAY_NEVER_END, WayOut, must_end, ways_out
from oddly.maths.endless.series import to_flint
from oddly.values.bounds import between, precision
from oddly.values.value import Value, tidy

FLOAT_ROUNDS = 40


class Unpunished(Exception):
    """A way of stalling was found that is not proved to cost its chooser."""


class Solution(NamedTuple):
    """A solution has the game's `value`. `best` marks the edges of best play, which are all of chance's and every
    option that ties for best.
    """

    value: Value
    best: Array


def solve(chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value], only_value: bool) -> Solution:
    """A game is solved backwards if it has no cycle, and otherwise as a `Game` or a `StallingGame`. If `only_value` is
    wanted, the edges may be left unmarked.
    """
    with suppress(Stalled):
        backwards, bits = Induction(chain, payoffs, worth, THRESHOLDS.wide_layer), precision()
        large = only_value and bits is not None and chain.size > THRESHOLDS.small_chain
        if large and bits and (value := backwards.within(bits)) is not None:
            return Solution(value, np.zeros(0, bool))
        return Solution(*backwards.exactly(only_value))
    if must_end(chain, np.ones(len(chain.labels), bool)):
        return Game(chain, payoffs, worth).solve()
    reason = "No player can make sure that it ends."
    for way_out in ways_out(chain):
        with suppress(Unpunished):
            value, best = StallingGame(way_out, payoffs, worth).solve()
            return Solution(value, best[: len(way_out.open)] & way_out.open)
        reason = "Stalling must cost its chooser in the long run, and here it may be free, or gain."
    raise OddlyError(MAY_NEVER_END, f"{reason} Limit the number of moves, or make every option lead towards the end.")


class Game:
    """A game pays the payoff of its exit, plus `worth` times each counter. An array of values has those of the states,
    and then those of the exits.
    """

    replier = OPPONENT  # whose choices are corrected first

    def __init__(self, chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value]) -> None:
        self.chain, self.payoffs, self.worth = chain, payoffs, worth
        self.offsets, self.owners, self.labels = (np.asarray(x) for x in (chain.offsets, chain.owners, chain.labels))
        self.target, self.deciders = nodes(chain), np.flatnonzero(self.owners != CHANCE)
        self.widths = np.diff(self.offsets)[self.deciders]
        self.policy = self.offsets[self.deciders]
        self.chances, self.prizes = _floats(list(chain.chances)), _floats(list(payoffs))
        self.rewards = [(_float(w), _floats(column)) for w, column in zip(worth, chain.rewards)]

    @cached
    def source(self) -> Array:
        return sources(self.chain)

    @cached
    def options(self) -> Array:
        return spread(self.offsets[self.deciders], self.widths)

    def solve(self) -> Solution:
        ties = np.zeros(0, int)
        with np.errstate(all="ignore"):
            values, error = self.float_search()
            while True:
                doubts, bits = self.doubts(values, error), precision()
                if not len(doubts) and bits is not None and error < 2.0 ** -(bits + 1):
                    value = between(Fraction(values[0]) - Fraction(error), Fraction(values[0]) + Fraction(error))
                    break
                value, ties, improved = self.exact_check(doubts)
                if not improved:
                    break
                values, error = self.evaluate()
        best = self.played()
        best[ties] = True
        return Solution(value, best)

    def played(self) -> Array:
        mask = np.repeat(self.owners == CHANCE, np.diff(self.offsets))
        mask[self.policy] = True
        return mask

    def gains(self, edges: Array | slice) -> Any:
        return sum(worth * column[edges] for worth, column in self.rewards)

    def leads(self, values: Array) -> Array:
        """For each option, the result says how much more it is worth to its chooser than the one that the policy
        takes.
        """
        chosen = np.repeat(values[self.target[self.policy]] + self.gains(self.policy), self.widths)
        ahead = values[self.target[self.options]] + self.gains(self.options) - chosen
        leads: Array = ahead * np.repeat(self.owners[self.deciders], self.widths)
        return leads

    def improve(self, values: Array, margin: float) -> bool:
        leads, firsts = self.leads(values), np.cumsum(self.widths) - self.widths
        if not (leads > margin).any():
            return False
        tops = np.repeat(np.maximum.reduceat(leads, firsts), self.widths)
        better = np.flatnonzero((leads == tops) & (leads > margin))[::-1]
        self.policy[np.searchsorted(firsts, better, "right") - 1] = self.options[better]
        return True

    def float_search(self) -> tuple[Array, float]:
        """A good policy is sought by value iteration, and where that converges slowly, by policy iteration from there.
        The result is its values and their `error`.
        """
        gains = self.gains if self.rewards else None
        values, choices, times = ValueIteration(self.chain, self.target, self.chances, gains).estimate(self.prizes)
        self.policy += choices[self.deciders]
        if times is not None and (error := self.error(values, times)) < math.inf:
            return values, error
        for _ in range(FLOAT_ROUNDS):
            values, error = self.evaluate()
            if not self.improve(values, 2 * error):
                return values, error
        return self.evaluate()

    def step(self) -> tuple[Matrix, Array]:
        """The result has the chance of each next state under the policy, and the mean gain on the way. The matrix
        shares its memory with `target`.
        """
        weights = self.chances[self.labels]
        weights *= self.played()
        gains = np.add.reduceat(weights * self.gains(slice(None)), self.offsets[:-1]) if self.rewards else np.zeros(1)
        return by_rows(weights, self.target, self.offsets, self.chain.size + self.chain.exits), gains

    @cached
    def order(self) -> Array:
        """The states are ordered by component, so that the matrix is block triangular and its factors hardly fill
        in.
        """
        size = self.chain.size
        return np.lexsort((-np.arange(size), SparseStructure(self.chain).component_of[:size]))

    def evaluate(self) -> tuple[Array, float]:
        """The result has the values of the policy, found by factorising, and their `error`."""
        size, (step, gains) = self.chain.size, self.step()
        budget().tick(PHASE, 0, None)
        values, times = np.append(np.zeros(size), self.prizes), np.zeros(step.shape[1])
        factorised = self.by_scipy if is_installed("scipy") else self.by_elimination
        with suppress(Stalled):
            values[:size], times[:size] = factorised(step, [gains + step @ values, np.ones(size)])
        return values, self.error(values, times)

    def by_scipy(self, step: Matrix, gains: list[Array]) -> list[Array]:
        """For each array of `gains` in one step, the result has the mean total from each state."""
        from scipy.sparse import identity

        from oddly.maths.chains.lu import Factoriser

        size, places = self.chain.size, np.argsort(self.order)
        matrix = (identity(size, format="csr") - step[:, :size])[self.order][:, self.order].T
        with Factoriser(PHASE) as factoriser:
            lu = factoriser.add(matrix, "NATURAL", relax=1, panel_size=1)
            return [factoriser.solve(lu, column[self.order], transpose=True)[places] for column in gains]

    def by_elimination(self, step: Matrix, gains: list[Array]) -> list[Array]:
        size, states = self.chain.size, np.arange(self.chain.size)
        inner = (self.target < size) & (step.data != 0)
        parts = (np.ones(size), -step.data[inner]), (states, self.source[inner]), (states, self.target[inner])
        entries, rows, columns = map(np.concatenate, parts)
        factors = PlainFactors(matrix_of(entries, rows, columns, (size, size)))
        return [factors.solve(column, transpose=False) for column in gains]

    def error(self, values: Array, times: Array) -> float:
        """The result is a proven bound on how far `values` are from those of the policy. It is infinite if floats are
        no use.

        If `times` are not negative, and fall by `least` or more in a mean step from any state, then no state is more
        than `times.max() / least` mean steps from the end. Each step adds at most the residual to the error.
        """
        size, (step, gains) = self.chain.size, self.step()
        rounding = (np.diff(self.offsets).max() + len(self.worth) + 8) * EPS
        largest_gain = sum(abs(worth) * np.abs(column).max() for worth, column in self.rewards)
        noise = rounding * (2 * np.abs(values).max() + largest_gain) + 1e-300
        least = (times[:size] - step @ times).min() - 2 * rounding * times.max()
        if not (times.min() >= 0 and least > 0 and noise < math.inf and np.array_equal(values[size:], self.prizes)):
            return math.inf
        residual = np.abs(values[:size] - step @ values - gains).max()
        return float((residual + noise) * times.max() / least * 1.001 + noise)

    def doubts(self, values: Array, error: float) -> Array:
        """The result has the options that the policy does not take, and that are not proved worse than the one that it
        does.
        """
        edges: Array = self.options[~(self.leads(values) < -2 * error) & ~self.played()[self.options]]
        return edges

    def exact_check(self, doubts: Array) -> tuple[Value, Array, bool]:
        """The result is the exact value of the policy, the doubtful options that tie with it, and whether the policy
        had to be improved.
        """
        wanted = np.unique(np.concatenate([[0], self.source[doubts], self.target[doubts]]))
        values = self.exact_values(wanted[wanted < self.chain.size])
        ties, improvements = np.zeros(len(doubts), bool), dict[int, tuple[Scalar, int]]()
        for place, (e, gain) in enumerate(zip(doubts.tolist(), self.exact_gains(doubts))):
            state = int(self.source[e])
            lead = (gain + values.get(int(self.target[e]), 0) - values.get(state, 0)) * int(self.owners[state])
            ties[place] = lead == 0
            if lead > improvements.get(state, (0,))[0]:
                improvements[state] = lead, e
        for state in [state for state in improvements if self.owners[state] == self.replier] or improvements:
            self.policy[np.searchsorted(self.deciders, state)] = improvements[state][1]
        return tidy(from_flint(values.get(0, to_flint(0)))), doubts[ties], bool(improvements)

    def exact_gains(self, edges: Array) -> list[Scalar]:
        prizes, size = [to_flint(payoff) for payoff in self.payoffs], self.chain.size
        gains = [prizes[target - size] if target >= size else 0 for target in self.target[edges].tolist()]
        for worth, rewards in zip(map(to_flint, self.worth), self.chain.rewards):
            gains = [gain + worth * reward for gain, reward in zip(gains, wholes(rewards)[edges].tolist())]
        return gains

    def exact_values(self, wanted: Array) -> dict[int, Scalar]:
        size, played = self.chain.size, self.played()
        graph = graph_of(self.source[played], self.target[played], size + self.chain.exits)
        edges = np.flatnonzero(played & reachable(graph, wanted)[self.source])
        chances = [to_flint(chance) for chance in self.chain.chances]
        rows: Rows = {}
        constants: dict[int, Scalar] = {}
        columns = (column[edges].tolist() for column in (self.source, self.target, self.labels))
        for state, target, label, gain in zip(*columns, self.exact_gains(edges)):
            row = rows.setdefault(state, {})
            if target < size:
                row[target] = row.get(target, 0) + chances[label]
            if gain:
                constants[state] = constants.get(state, 0) + chances[label] * gain
        return System(rows, wanted.tolist()).solve(constants)


class StallingGame(Game):
    """In this game some way of choosing never ends, so Bellman's equation may have false solutions.

    A solution is the true one if every way of choosing among its best options ends. For let one player keep to those.
    Each other option that the second takes loses a fixed amount against the solution, and play that never ends takes
    endlessly many, so it is infinitely bad for that player. A free stall shows as a cycle of best options.

    The search starts from a policy with which one side is sure to end the game, and that side improves only against
    best replies. An improvement can then lead to endless play only if stalling gains.
    """

    def __init__(self, way_out: WayOut, payoffs: Sequence[Value], worth: Sequence[Value]) -> None:
        super().__init__(way_out.chain, [*payoffs, 0], worth)
        self.way_out, self.replier = way_out, -way_out.side or OPPONENT

    def solve(self) -> Solution:
        solution = super().solve()
        if not must_end(self.chain, solution.best):
            raise Unpunished
        return solution

    def float_search(self) -> tuple[Array, float]:
        found = super().float_search()
        if must_end(self.chain, self.played() | (self.owners[self.source] == -self.way_out.side)):
            return found
        self.policy = self.way_out.policy[self.deciders]
        return self.evaluate()

    def exact_check(self, doubts: Array) -> tuple[Value, Array, bool]:
        if not must_end(self.chain, self.played()):
            raise Unpunished
        return super().exact_check(doubts)


def _floats(numbers: Indices | list[Value]) -> Array:
    return np.asarray(numbers, float) if isinstance(numbers, np.ndarray) else np.array([_float(x) for x in numbers])


def _float(number: Value) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.nan
