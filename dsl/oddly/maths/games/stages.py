"""A game of two players is solved backwards, in stages that begin wherever both know the whole state.

From a node that `knowledge.py` finds public, the game is one of its own, and only its value matters to what comes
before. If a public node leads straight to others, its value is a mean, an extreme, or that of a matrix game. Otherwise
a secret begins there, and the stretch up to the next public nodes is solved in its sequence form.

The value of a game moves by no more than its payoffs do. So in floats, the errors of the stages add up.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from oddly.base import THRESHOLDS, TRY_DIGITS, budget, cached
from oddly.base.numerals import from_flint
from oddly.maths.chains.chain import CHANCE, Chain
from oddly.maths.chains.elimination import Scalar
from oddly.maths.chains.induction import EPS, Induction
from oddly.maths.chains.layers import BYTES_PER_NUMBER, by_layer
from oddly.maths.chains.sparse import Array, different, spread, wholes
from oddly.maths.endless.series import to_flint
from oddly.maths.games.extensive import PLAYERS, Advice, ExtensiveGame
from oddly.maths.games.knowledge import secret_from
from oddly.maths.games.matrices import equilibria
from oddly.maths.games.sequence_form import SequenceForm, Sequences
from oddly.values.value import Value, tidy

EDGES_AT_ONCE = 200_000
LOOSE = 1e-12  # as a share of its payoffs, the width of the bounds on a matrix game that floats have failed to solve
_exact = np.frompyfunc(lambda x: to_flint(Fraction(x)), 1, 1)


class Stages(Induction):
    """A memory is the node where a secret began, with the players' sequences. Between secrets it is `None`."""

    def __init__(
        self, chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value], signals: Mapping[int, int]
    ) -> None:
        super().__init__(chain, payoffs, worth)
        self.game = ExtensiveGame(self, signals)
        self.forms: dict[int, SequenceForm] = {}
        self.mixtures: dict[int, dict[int, Advice]] = {}
        self.tolerance = 0.0

    @cached
    def public(self) -> Array:
        public = np.ones(len(self.layers), bool)
        for player in PLAYERS if self.game.signals else ():
            public[list(secret_from(self.game, player))] = False
        return public

    @cached
    def begins_secret(self) -> Array:
        """A large matrix game is treated as a secret too, since HiGHS is then quicker than pivoting in arrays."""
        public, is_large = self.public, (self.owners > 1) & (np.diff(self.offsets) > THRESHOLDS.small_matrix)
        leads_openly = np.logical_and.reduceat(public[self.targets], self.offsets[:-1])
        begins: Array = public[: self.game.size] & (is_large | ~leads_openly)
        return begins

    def steps(self, *, bounds_help: bool = False) -> Iterator[tuple[Array, Array, Array]]:
        """A wide layer is taken in pieces, since a matrix game needs several copies of its payoffs."""
        wanted, done = self.public[: self.game.size], 0
        for layer in list(by_layer(self.layers))[1:]:
            layer = layer[wanted[layer]]
            edges = int((self.offsets[layer + 1] - self.offsets[layer]).sum())
            for states in np.array_split(layer, min(edges // EDGES_AT_ONCE + 1, len(layer))) if edges else ():
                budget().tick("Working backwards", done := done + len(states), len(wanted), bounds_help=bounds_help)
                counts = self.offsets[states + 1] - self.offsets[states]
                yield states, spread(self.offsets[states], counts), counts

    def combined(self, terms: Array, states: Array, counts: Array) -> Array:
        values = super().combined(terms, states, counts)
        owners, secret = self.owners[states], self.begins_secret[states]
        firsts, slack = np.cumsum(counts) - counts, 0.0
        shapes = np.where((owners > 1) & ~secret, counts.astype(np.int64) << 32 | owners, 0)
        for shape in different(shapes[shapes > 0]).tolist():
            count, width, alike = shape >> 32, (shape & 0xFFFFFFFF) - 1, np.flatnonzero(shapes == shape)
            values[alike], error = _values(terms[firsts[alike] + np.arange(count).reshape(-1, width, 1)])
            slack = max(slack, error)
        for place in np.flatnonzero(secret).tolist():
            form = self.forms[states[place]] = SequenceForm(self.game, int(states[place]), self.value_of)
            low, high = form.solve(self.tolerance)
            values[place] = float(low) if self.tolerance else low
            slack = max(slack, float(high - low) + EPS * abs(float(low))) if self.tolerance else 0
        self.error += slack
        return values

    def value_of(self, node: int) -> Scalar | None:
        if not self.public[node]:
            return None
        return _exact(self.values[node]) if self.tolerance else self.values[node]

    def within(self, bits: int) -> Value | None:
        self.tolerance = 2.0 ** -(bits + 3) / int(self.layers[0])
        with np.errstate(all="ignore"):
            return super().within(bits)

    def exact_value(self) -> Value:
        game, held, self.tolerance = self.game, 0, 0
        self.values = np.array([*[to_flint(0)] * game.size, *game.payoffs], object)
        for states, edges, counts in self.steps(bounds_help=True):
            self.values[states] = found = self.combined(self.terms(edges), states, counts)
            bits = max(x.height_bits() for x in found)
            held += len(states) * (BYTES_PER_NUMBER + bits // 4)
            budget().need_bits(bits, "The exact answer", TRY_DIGITS)
            budget().need_memory(held, "The exact answer", TRY_DIGITS)
        return tidy(from_flint(self.values[0]))

    @cached
    def exact_chances(self) -> Array:
        return np.array(list(map(to_flint, self.chain.chances)), object)

    def terms(self, edges: Array) -> Array:
        """For each edge, the result has its chance times its gain and the exact value that it leads to."""
        gains = (wholes(column)[edges].astype(object) * w for w, column in zip(self.game.worth, self.chain.rewards))
        terms: Array = sum(gains, self.values[self.targets[edges]]) * self.exact_chances[self.labels[edges]]
        return terms

    def secret_at(self, state: int, memory: Any) -> tuple[int, Sequences] | None:
        """The result has the node where the secret in hand began, and the players' sequences since then."""
        if self.public[state]:
            return (state, (0, 0)) if self.begins_secret[state] else None
        return memory  # type: ignore[no-any-return]

    def advice(self, state: int, memory: Hashable, player: int) -> Advice:
        if secret := self.secret_at(state, memory):
            return self.forms[secret[0]].advice(state, secret[1], player)
        if state not in self.mixtures:
            terms, owner = self.terms(np.array(self.game.chain.edges(state))), self.game.owners[state]
            if owner > 1:
                sides = equilibria(terms.reshape(-1, owner - 1, 1))[:2]
                self.mixtures[state] = {mover: Advice.mixing(side[:, 0]) for mover, side in zip(PLAYERS, sides)}
            else:
                self.mixtures[state] = {owner: Advice(tuple(np.flatnonzero(terms == self.values[state]).tolist()))}
        return self.mixtures[state][player]

    def after(self, state: int, memory: Hashable, branch: int) -> Hashable:
        secret = self.secret_at(state, memory)
        if not secret or self.public[self.game.targets[self.game.chain.edges(state)[branch]]]:
            return None
        is_chance = self.game.owners[state] == CHANCE
        return secret if is_chance else (secret[0], self.forms[secret[0]].following(state, secret[1])[branch])


def _values(payoffs: Array) -> tuple[Array, float]:
    """The results are the values of these matrix games, and a bound on their error.

    In floats, each chance of a mixture is within a few roundings of one that adds up to exactly 1.
    """
    _, _, low, high = equilibria(payoffs)
    if payoffs.dtype == object:
        assert (low == high).all(), "The best replies disagree."
        return low, 0
    largest = float(np.abs(payoffs).max())
    if (loose := ~(high - low <= LOOSE * largest)).any():
        low[loose] = high[loose] = _values(_exact(payoffs[..., loose]))[0].astype(float)
    return low, float((high - low).max().clip(0)) + (2 * max(payoffs.shape[:2]) + 8) * EPS * largest
