"""A graph without cycles can be worked through a layer at a time, in whole numbers.

A node's layer is the length of the longest path to it. All values in a layer are kept over one denominator, which is
that of the layer before times whatever its edges still need. So an edge costs one multiplication and one addition, in
a NumPy array of Python integers, and no fraction is reduced until the end.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from oddly.base import TRY_DIGITS, budget
from oddly.maths.chains.chain import Stalled
from oddly.maths.chains.sparse import Array, different, spread, tallied

BYTES_PER_NUMBER = 40


def layers_of(offsets: Array, targets: Array, size: int, width: int) -> Array:
    """The result has the layer of each node, by Kahn's method. Nodes past the end of `offsets` have no edges, and come
    last.

    It raises `Stalled` if there is a cycle, or if the layers have fewer edges than `width` on average.
    """
    inner = len(offsets) - 1
    waiting, layers = tallied(targets, size), np.full(size, -1, np.int32)
    ready, done = np.flatnonzero(waiting[:inner] == 0), 0
    while len(ready):
        budget().tick("Ordering states", 0, None)
        layers[ready], done = done, done + 1
        if done * width > len(targets):
            raise Stalled
        reached = targets[spread(offsets[ready], offsets[ready + 1] - offsets[ready])]
        np.subtract.at(waiting, reached, np.int32(1))
        ready = different(reached[(waiting.take(reached) == 0) & (reached < inner)])
    if layers[:inner].min() < 0:
        raise Stalled
    layers[inner:] = done
    return layers


def by_layer(layers: Array) -> Iterator[Array]:
    """This yields the nodes of each layer, from the first layer to the last."""
    order = np.argsort(layers, kind="stable")
    return (order[start:stop] for start, stop in pairwise([0, *np.cumsum(np.bincount(layers)).tolist()]))


class LayerValues:
    """The value of each node that is done is kept as `numerators[node] / denominators[layers[node]]`."""

    def __init__(self, layers: Array, last_use: Array, chances: Sequence[Fraction], first: int) -> None:
        self.layers, self.chances = layers, chances
        self.numerators, self.denominators = np.zeros(len(layers), object), [first]
        self.spent, self.held = by_layer(last_use), 0

    def terms(self, nodes: Array, labels: Array, gains: Array | None = None) -> Array:
        """For each edge of the next layer, the result has its chance times the value at its entry in `nodes`, over that
        layer's denominator.

        `gains` are added to those values, and are over the first denominator.
        """
        denominators, count = self.denominators, len(self.chances)
        kinds, codes = np.unique(self.layers[nodes].astype(np.int64) * count + labels, return_inverse=True)
        pairs = [(kind // count, self.chances[kind % count]) for kind in kinds.tolist()]
        since = {layer: denominators[-1] // denominators[layer] for layer, _ in pairs}
        lacking = {x.denominator // math.gcd(x.denominator, since[layer]) for layer, x in pairs}
        more = math.lcm(*lacking)
        if more.bit_length() > 4 * max(lacking).bit_length() + 64:  # no one path would need them all
            raise Stalled
        factors = np.array([since[layer] * more // x.denominator * x.numerator for layer, x in pairs], object)
        values = self.numerators[nodes]
        if gains is not None:
            values = (
                values + gains * np.array([denominators[layer] // denominators[0] for layer, _ in pairs], object)[codes]
            )
        denominators.append(denominators[-1] * more)
        terms: Array = values * factors[codes]
        return terms

    def store(self, nodes: Array, numerators: Array | Sequence[int]) -> None:
        """The numerators of a whole layer are stored, and those that no later layer reads are let go."""
        self.numerators[nodes] = numerators
        self.numerators[spent := next(self.spent, nodes[:0])] = 0
        self.held, bits = self.held + len(nodes) - len(spent), self.denominators[-1].bit_length()
        budget().need_bits(bits, "The exact answer", TRY_DIGITS)
        budget().need_memory(self.held * (BYTES_PER_NUMBER + bits // 8), "The exact answer", TRY_DIGITS)

    def fraction(self, node: int) -> Fraction:
        return Fraction(self.numerators[node], self.denominators[self.layers[node]])
