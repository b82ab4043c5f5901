"""Best play in a chain with decisions.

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
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, identity

from oddly.base import THRESHOLDS, OddlyError, budget
from oddly.exact.chains.chain import CHANCE, OPPONENT, Chain, Indices, Stalled
from oddly.exact.chains.elimination import Rows, Scalar, System
from oddly.exact.chains.induction import EPS, Induction
from oddly.exact.chains.lu import Factoriser
from oddly.exact.chains.sparse import Array, SparseStructure, by_source, nodes, reachable, sources, spread
from oddly.exact.endless.series import from_flint, to_flint
from oddly.values.bounds import between, precision
from oddly.values.value import Value, tidy

FLOAT_ROUNDS = 40


class Solution(NamedTuple):
    """`best` marks the edges of best play: all of chance's, and every option that ties for best."""

    value: Value
    best: Array


def solve(chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value], only_value: bool) -> Solution:
    """If `only_value` is wanted, no edges may be marked."""
    with suppress(Stalled):
        backwards, bits = Induction(chain, payoffs, worth), precision()
        large = only_value and bits is not None and chain.size > THRESHOLDS.small_chain
        if large and bits and (value := backwards.within(bits)) is not None:
            return Solution(value, np.zeros(0, bool))
        return Solution(*backwards.exactly(only_value))
    return Game(chain, payoffs, worth).solve()


class Game:
    """The payoff is that of the exit, plus `worth` times each counter."""

    def __init__(self, chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value]) -> None:
        self.chain, self.payoffs, self.worth = chain, payoffs, worth
        self.offsets, self.owners, self.labels = (np.asarray(x) for x in (chain.offsets, chain.owners, chain.labels))
        self.source, self.target = sources(chain), nodes(chain)
        self.deciders = np.flatnonzero(self.owners != CHANCE)
        self.is_option = self.owners[self.source] != CHANCE
        self.options = np.flatnonzero(self.is_option)
        self.widths = np.diff(self.offsets)[self.deciders]
        self.firsts = np.cumsum(self.widths) - self.widths  # where each decider's options start in `options`
        self.aims = np.repeat(self.owners[self.deciders], self.widths)
        self.policy = self.offsets[self.deciders]

    def solve(self) -> Solution:
        self.check_that_it_ends()
        exact = np.zeros(len(self.options), bool)
        with np.errstate(all="ignore"):
            self.prepare_floats()
            values, error = self.float_search()
            while True:
                doubts = self.doubts(values, error)
                bits = precision()
                if not doubts.any() and bits is not None and error < 2.0 ** -(bits + 1):
                    value = between(Fraction(values[0]) - Fraction(error), Fraction(values[0]) + Fraction(error))
                    break
                value, exact, improved = self.exact_check(doubts)
                if not improved:
                    break
                values, error = self.evaluate()
        best = self.played()
        best[self.options[exact]] = True
        return Solution(value, best)

    def check_that_it_ends(self) -> None:
        """Work back from the exits: chance needs one edge that gets nearer the end, and a decision needs them all."""
        size = self.chain.size
        lacking = np.where(self.owners == CHANCE, 1, np.diff(self.offsets))
        into = by_source(self.chain, np.ones(len(self.target), bool)).tocsc()
        reached = np.arange(size, size + self.chain.exits)
        while len(reached):
            budget().tick("Checking that play ends", 0, None)
            edges = spread(into.indptr[reached], into.indptr[reached + 1] - into.indptr[reached])
            states, counts = np.unique(into.indices[edges], return_counts=True)
            waiting = lacking[states] > 0
            lacking[states] -= counts
            reached = states[waiting & (lacking[states] <= 0)]
        if (lacking > 0).any():
            hint = "Limit the number of moves, or make every option lead on towards the end."
            raise OddlyError("There is a way of choosing with which this game may never end.", hint)

    def played(self) -> Array:
        mask: Array = ~self.is_option
        mask[self.policy] = True
        return mask

    def prepare_floats(self) -> None:
        size = self.chain.size
        self.chances = np.array([float(chance) for chance in self.chain.chances])[self.labels]
        prizes = np.concatenate([np.zeros(size), [_float(payoff) for payoff in self.payoffs]])[self.target]
        terms = [_float(w) * _floats(rewards) for w, rewards in zip(self.worth, self.chain.rewards)]
        self.gains = sum(terms, prizes)
        self.largest_gain = sum(np.abs(term).max() for term in (prizes, *terms))
        self.onward = by_source(self.chain, self.chances)[:, :size]
        self.mean_gains = np.add.reduceat(self.chances * self.gains, self.offsets[:-1])
        self.option_gains, self.option_targets = self.gains[self.options], np.minimum(self.target[self.options], size)
        # With components in order the matrix is block triangular, and its factors hardly fill in.
        self.order = np.lexsort((-np.arange(size), SparseStructure(self.chain).component_of[:size]))

    def merits(self, values: Array) -> Array:
        """What each option is worth to whoever chooses it."""
        worth: Array = (self.option_gains + np.append(values, 0.0)[self.option_targets]) * self.aims
        return worth

    def chosen(self, merits: Array) -> Array:
        """For each option, the merit of the one that the policy takes in its place."""
        return np.repeat(merits[self.firsts + self.policy - self.offsets[self.deciders]], self.widths)

    def improve(self, values: Array, margin: float) -> bool:
        merits = self.merits(values)
        tops = np.repeat(np.maximum.reduceat(merits, self.firsts), self.widths)
        better = np.flatnonzero((merits == tops) & (merits > self.chosen(merits) + margin))[::-1]
        self.policy[np.searchsorted(self.firsts, better, "right") - 1] = self.options[better]
        return bool(len(better))

    def float_search(self) -> tuple[Array, float]:
        if not len(self.deciders):
            return self.evaluate()
        values = np.zeros(self.chain.size)
        for sweep in range(THRESHOLDS.warm_up_sweeps):
            budget().tick("Searching for the strategy", sweep, None)
            values = np.where(self.owners == CHANCE, self.onward @ values + self.mean_gains, values)
            values[self.deciders] = np.maximum.reduceat(self.merits(values), self.firsts) * self.owners[self.deciders]
        self.improve(values, 0)
        for _ in range(FLOAT_ROUNDS):
            values, error = self.evaluate()
            if not self.improve(values, 2 * error):
                return values, error
        return self.evaluate()

    def evaluate(self) -> tuple[Array, float]:
        """The values of the policy, and a proven bound on their error, which is infinite if floats are no use."""
        size, played = self.chain.size, self.played()
        budget().tick("Searching for the strategy", 0, None)
        inner = played & (self.target < size)
        step = csr_array((self.chances[inner], (self.source[inner], self.target[inner])), shape=(size, size))
        gains = np.bincount(self.source[played], (self.chances * self.gains)[played], size)
        matrix = (identity(size, format="csr") - step)[self.order][:, self.order].T
        values, times = np.empty(size), np.empty(size)
        try:
            with Factoriser("Searching for the strategy") as factoriser:
                lu = factoriser.add(matrix, "NATURAL", relax=1, panel_size=1)
                values[self.order] = factoriser.solve(lu, gains[self.order], transpose=True)
                times[self.order] = factoriser.solve(lu, np.full(size, 2.0), transpose=True)
        except Stalled:
            return np.zeros(size), math.inf
        rounding = (np.diff(self.offsets).max() + len(self.worth) + 8) * EPS
        noise = rounding * (2 * np.abs(values).max() + self.largest_gain) + 1e-300
        times_proved = times.min() >= 0 and (times - step @ times).min() - 2 * rounding * times.max() >= 1
        if not (times_proved and noise < math.inf):
            return np.zeros(size), math.inf
        return values, float((np.abs(values - step @ values - gains).max() + noise) * times.max() * 1.001 + noise)

    def doubts(self, values: Array, error: float) -> Array:
        """A mask of the options not taken that are not proved worse than the one taken."""
        merits = self.merits(values)
        doubtful: Array = ~(merits < self.chosen(merits) - 2 * error) & ~self.played()[self.options]
        return doubtful

    def exact_check(self, doubts: Array) -> tuple[Value, Array, bool]:
        """The exact value of the policy, the doubtful options that tie with it, and whether it had to be improved."""
        edges = self.options[doubts]
        wanted = np.unique(np.concatenate([[0], self.source[edges], self.target[edges]]))
        values = self.exact_values(wanted[wanted < self.chain.size])
        ties, improvements = np.zeros(len(self.options), bool), dict[int, tuple[Scalar, int]]()
        for place, e, gain in zip(np.flatnonzero(doubts).tolist(), edges.tolist(), self.exact_gains(edges)):
            state = int(self.source[e])
            lead = (gain + values.get(int(self.target[e]), 0) - values.get(state, 0)) * int(self.owners[state])
            ties[place] = lead == 0
            if lead > improvements.get(state, (0,))[0]:
                improvements[state] = lead, e
        for state in [state for state in improvements if self.owners[state] == OPPONENT] or improvements:
            self.policy[np.searchsorted(self.deciders, state)] = improvements[state][1]
        return tidy(from_flint(values.get(0, to_flint(0)))), ties, bool(improvements)

    def exact_gains(self, edges: Array) -> list[Scalar]:
        prizes, size = [to_flint(payoff) for payoff in self.payoffs], self.chain.size
        gains = [prizes[target - size] if target >= size else 0 for target in self.target[edges].tolist()]
        for worth, rewards in zip(map(to_flint, self.worth), self.chain.rewards):
            gains = [gain + worth * reward for gain, reward in zip(gains, np.asarray(rewards)[edges].tolist())]
        return gains

    def exact_values(self, wanted: Array) -> dict[int, Scalar]:
        size, played = self.chain.size, self.played()
        graph = csr_array((played[played], (self.source[played], self.target[played])), (size, size + self.chain.exits))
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


def _floats(numbers: Indices) -> Array:
    return np.asarray(numbers, float) if isinstance(numbers, np.ndarray) else np.array([_float(x) for x in numbers])


def _float(number: Value) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.nan
