"""Value iteration is done here in floats, in an order that carries values far in one sweep. Nothing rests on its
accuracy.

The cycles of a game mostly pass through a few *hubs*, such as the starts of turns, which many edges lead to. Without
those edges the states fall into layers. A sweep from the last layer to the first then plays a whole turn, where a sweep
of all states at once would play a single roll. It reads no old values but those of the first layer, so only these need
be extrapolated from the latest sweeps (Anderson, 1965). Without such hubs, or wide layers, all states are one.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oddly.base import THRESHOLDS, budget
from oddly.maths.chains.chain import CHANCE, OPPONENT, Chain, Stalled
from oddly.maths.chains.layers import layers_of
from oddly.maths.chains.sparse import Array, Matrix, by_rows, spread, tallied

HUB = 4  # times the mean number of edges that lead to a state
REMEMBERED = 8  # sweeps
CONVERGED = 2.0**-50  # of the largest value
PHASE = "Searching for the strategy"


class Block(NamedTuple):
    """A block has the states of one layer and owner. For chance it has a row for each state. For a player it has rows
    for all first options, then all second, and so on.
    """

    places: slice
    owner: int
    rows: Matrix
    gains: Array | float

    def options(self, values: Array) -> Array:
        worths: Array = self.rows @ values
        worths += self.gains
        return worths.reshape(-1, self.places.stop - self.places.start)


class Estimate(NamedTuple):
    """An estimate has the values of best play, and the option taken at each state. It has the mean `times` to the end
    only if the iteration converged.
    """

    values: Array
    choices: Array
    times: Array | None


class ValueIteration:
    """This iterates the values of a game. `targets` number the exits after the states, and `gains` gives what the
    counters are worth along some edges.
    """

    def __init__(self, chain: Chain, targets: Array, chances: Array, gains: Callable[[Array], Array] | None) -> None:
        offsets, owners, labels = (np.asarray(x) for x in (chain.offsets, chain.owners, chain.labels))
        layers, widths = _layers(offsets, targets, chain.exits), np.diff(offsets) * (owners != CHANCE)
        kinds = (widths - layers * np.int64(widths.max() + 1)) * 3 + owners
        order = np.argsort(kinds, kind="stable")
        self.first_layer = slice(np.count_nonzero(layers), chain.size)
        self.places = np.arange(chain.size + chain.exits, dtype=np.int32)  # of each state, in the order of a sweep
        self.places[order] = self.places[: chain.size].copy()
        self.blocks = []
        for start, stop in pairwise([0, *np.flatnonzero(np.diff(kinds[order])) + 1, chain.size]):
            states = order[start:stop]
            if width := widths[states[0]]:
                edges = (offsets[states] + np.arange(width)[:, None]).ravel()
                counts = np.ones(len(edges), np.int32)
            else:
                edges = spread(offsets[states], counts := offsets[states + 1] - offsets[states])
            firsts, weights = np.append(0, np.cumsum(counts)).astype(np.int32), chances[labels[edges]]
            rows = by_rows(weights, self.places[targets[edges]], firsts, len(self.places))
            means = np.add.reduceat(weights * gains(edges), firsts[:-1]) if gains else 0.0
            self.blocks.append(Block(slice(start, stop), int(owners[states[0]]), rows, means))

    def estimate(self, payoffs: Array) -> Estimate:
        values = np.append(np.full(len(self.places) - len(payoffs), payoffs.mean()), payoffs)
        times = np.zeros(len(values))

        def play_best() -> None:
            for block in self.blocks:
                rule = np.minimum if block.owner == OPPONENT else np.maximum
                rule.reduce(block.options(values), out=values[block.places])

        def play_chosen() -> None:
            for block, rows in zip(self.blocks, taken):
                times[block.places] = (block.rows @ times)[rows] + 1

        converged = self.converges(values, play_best, lambda stale: CONVERGED * np.abs(stale).max())
        choices = [(b.options(values) * b.owner).argmax(axis=0).astype(np.int32) for b in self.blocks]
        taken = [picks * len(picks) + np.arange(len(picks)) if picks.any() else slice(len(picks)) for picks in choices]
        converged = converged and self.converges(times, play_chosen, lambda _: 0.1)
        chosen = np.concatenate(choices)[self.places[: -len(payoffs)]]
        return Estimate(values[self.places], chosen, times[self.places] if converged else None)

    def converges(self, values: Array, sweep: Callable[[], None], tolerance: Callable[[Array], float]) -> bool:
        stale = values[self.first_layer]
        room = min(REMEMBERED, len(values) // len(stale) + 1)
        results, changes = np.zeros((2, room, len(stale)))
        for done in range(THRESHOLDS.most_sweeps):
            budget().tick(PHASE, done, None)
            before = stale.copy()
            sweep()
            results[done % room], changes[done % room] = stale, stale - before
            if not (change := np.abs(changes[done % room]).max()) > tolerance(stale):
                return bool(np.isfinite(change))
            if done >= room > 2:
                stale[:] = _extrapolated(results, changes / change)
        return False


def _layers(offsets: Array, targets: Array, exits: int) -> Array:
    size = len(offsets) - 1
    hubs = tallied(targets, size + exits) > HUB * len(targets) / size
    with suppress(Stalled):
        cut = np.where(hubs[targets], np.int32(size), targets)
        return layers_of(offsets, cut, size + exits, THRESHOLDS.wide_sweep)[:size]
    return np.zeros(size, np.int32)


def _extrapolated(results: Array, changes: Array) -> Array:
    """The result is the mixture of the results whose changes come nearest to cancelling. Using `einsum` keeps BLAS's
    threads asleep.
    """
    products = np.einsum("ik,jk->ij", changes, changes)
    shares = np.ones(len(changes))
    with suppress(np.linalg.LinAlgError):
        shares = np.linalg.solve(products + 1e-12 * np.diag(products.diagonal()), shares)
    mixed: Array = results[0] + np.einsum("i,ik->k", shares / shares.sum(), results - results[0])
    return mixed
