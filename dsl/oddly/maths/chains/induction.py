"""A game that never comes back to a state is solved by backward induction, a layer at a time.

Exactly, the options of a state are over one denominator, and are compared as whole numbers. In floats, a mean or an
extreme of values that are each within e is within e too, but for its own rounding; so the errors of the layers add up.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from oddly.base import budget
from oddly.maths.chains.chain import CHANCE, OPPONENT, Chain
from oddly.maths.chains.layers import LayerValues, by_layer, layers_of
from oddly.maths.chains.sparse import Array, nodes, spread, wholes
from oddly.values.bounds import between, precision
from oddly.values.value import Value, tidy

EPS = 2.0**-52
LARGEST = 1 << 53


class Induction:
    """The game pays the payoff of its exit, plus `worth` times each counter. Making this raises `Stalled` if there is a
    cycle, or if the layers have fewer edges than `width` on average.
    """

    values: Array  # in floats, those of the states and then those of the exits
    error = 0.0

    def __init__(self, chain: Chain, payoffs: Sequence[Value], worth: Sequence[Value], width: int = 0) -> None:
        self.chain, self.payoffs, self.worth = chain, payoffs, worth
        self.offsets, self.owners, self.labels = (np.asarray(x) for x in (chain.offsets, chain.owners, chain.labels))
        self.targets = nodes(chain)
        forwards = layers_of(self.offsets, self.targets, chain.size + chain.exits, width)
        self.layers = forwards.max() - forwards

    def steps(self, *, bounds_help: bool = False) -> Iterator[tuple[Array, Array, Array]]:
        """For each layer, from the exits backwards, this yields its states, their edges, and how many edges each
        has.
        """
        for done, states in enumerate(by_layer(self.layers)):
            budget().tick("Working backwards", done, int(self.layers[0]), bounds_help=bounds_help)
            if done:
                counts = self.offsets[states + 1] - self.offsets[states]
                yield states, spread(self.offsets[states], counts), counts

    def combined(self, terms: Array, states: Array, counts: Array) -> Array:
        """For each state, the result has the sum of the terms of its edges if chance owns it, and otherwise its owner's
        best term.
        """
        values, owners = np.empty(len(states), terms.dtype), self.owners[states]
        for owner, rule in ((CHANCE, np.add), (-OPPONENT, np.maximum), (OPPONENT, np.minimum)):
            if (own := owners == owner).any():
                values[own] = rule.reduceat(terms[np.repeat(own, counts)], np.cumsum(counts[own]) - counts[own])
        return values

    def exactly(self, only_value: bool) -> tuple[Value, Array]:
        """The result is the exact value of the game, and a mask of the edges of best play."""
        chain, best = self.chain, np.ones(len(self.targets), bool)
        first = math.lcm(*(x.denominator for x in (*self.payoffs, *self.worth)))
        rewards = [(int(w * first), wholes(column)) for w, column in zip(self.worth, chain.rewards) if w]
        last_use = self.layers.copy()
        np.maximum.at(last_use, self.targets, np.repeat(self.layers[: chain.size], np.diff(self.offsets)))
        last_use[0] += 1
        values = LayerValues(self.layers, last_use, list(map(Fraction, chain.chances)), first)
        values.store(np.arange(chain.exits) + chain.size, [int(x * first) for x in self.payoffs])
        for states, edges, counts in self.steps(bounds_help=only_value and precision() is None):
            gains = sum(column[edges].astype(object) * w for w, column in rewards) if rewards else None
            terms = values.terms(self.targets[edges], self.labels[edges], gains)  # type: ignore[arg-type]
            layer_values = self.combined(terms, states, counts)
            options = np.repeat(self.owners[states] != CHANCE, counts)
            best[edges[options]] = terms[options] == np.repeat(layer_values, counts)[options]
            values.store(states, layer_values)
        return tidy(values.fraction(0)), best

    def within(self, bits: int) -> Value | None:
        """The result is bounds on the value of the game, or `None` if floats are not good for so many bits."""
        chain = self.chain
        extents = [max(-int(np.min(column)), int(np.max(column))) for column in chain.rewards]
        if max(map(abs, (*self.payoffs, *self.worth, *extents))) >= LARGEST:
            return None
        chances = np.array([float(chance) for chance in chain.chances])
        self.values = values = np.concatenate([np.zeros(chain.size), [float(x) for x in self.payoffs]])
        rewards = [(float(w), np.asarray(column)) for w, column in zip(self.worth, chain.rewards)]
        gain = sum(abs(float(w)) * extent for w, extent in zip(self.worth, extents))
        for states, edges, counts in self.steps():
            ahead = values[self.targets[edges]]
            terms = sum((w * column[edges] for w, column in rewards), ahead) * chances[self.labels[edges]]
            values[states] = self.combined(terms, states, counts)
            largest = float(np.abs(ahead).max()) + gain
            self.error += (int(counts.max()) + 3 * len(rewards) + 4) * EPS * largest + 1e-300
        value, slack = Fraction(values[0]), Fraction(self.error * 1.001)
        return between(value - slack, value + slack) if slack * 2 ** (bits + 1) < 1 else None
