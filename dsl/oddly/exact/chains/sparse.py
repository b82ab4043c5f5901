"""These functions turn a chain into NumPy arrays and SciPy matrices."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddly.base import LimitError, cached
from oddly.exact.chains.chain import Chain
from oddly.exact.chains.structure import Structure

Array = NDArray[Any]
Matrix = Any
ROUGH_STEPS = 200


def sources(chain: Chain) -> Array:
    """The result has the state that each edge leaves."""
    return np.repeat(np.arange(chain.size, dtype=np.int32), np.diff(chain.offsets))


def nodes(chain: Chain) -> Array:
    """The result has the target of each edge, with the exits numbered after the states."""
    targets = np.array(chain.targets, np.int32)
    return np.subtract(chain.size - 1, targets, out=targets, where=targets < 0)


def by_source(chain: Chain, entries: Array) -> Matrix:
    """The result is a matrix of the edges' `entries`, with a row for each state and a column for each state and exit.
    Parallel edges stay apart.
    """
    from scipy.sparse import csr_array

    if len(entries) + chain.size + chain.exits >> 31:  # SciPy's graph routines count in 32 bits
        raise LimitError("This loop has more than two thousand million steps between its states.")
    offsets = np.array(chain.offsets, np.int32)
    return csr_array((entries, nodes(chain), offsets), shape=(chain.size, chain.size + chain.exits))


def common_denominator(chain: Chain, first_edge: int = 0) -> tuple[int, list[int]]:
    """The result is the least common denominator of the edges from `first_edge` on, and the numerator over it of each
    chance that they use.
    """
    used = tallied(np.asarray(chain.labels)[first_edge:], len(chain.chances)) > 0
    denominator = math.lcm(*(chance.denominator for chance, wanted in zip(chain.chances, used) if wanted))
    return denominator, [int(chance * denominator) if wanted else 0 for chance, wanted in zip(chain.chances, used)]


def spread(starts: Array, counts: Array) -> Array:
    """The result is the ranges `start .. start + count - 1`, joined end to end."""
    ends = np.cumsum(counts)
    joined: Array = np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)
    return joined


def tallied(numbers: Array, size: int) -> Array:
    """This is `bincount`, without first copying the numbers into 64 bits."""
    counts = np.zeros(size, np.int32)
    np.add.at(counts, numbers, np.int32(1))
    return counts


def different(numbers: Array) -> Array:
    """This is `unique` by sorting, which is several times quicker than its hash table."""
    numbers = np.sort(numbers)
    unique: Array = numbers[np.append(True, numbers[1:] != numbers[:-1])[: len(numbers)]]
    return unique


def reachable(graph: Matrix, starts: Array) -> Array:
    """The result is a mask of the columns that paths lead to from `starts`, including those themselves."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    size = graph.shape[1]
    last = graph.indptr[-1]
    pointers = np.concatenate([graph.indptr, np.full(size - graph.shape[0], last), [last + len(starts)]])
    indices = np.concatenate([graph.indices, starts]).astype(np.int32)
    rooted = csr_array((np.ones(len(indices)), indices, pointers.astype(np.int32)), shape=(size + 1, size + 1))
    mask = np.zeros(size + 1, bool)
    mask[breadth_first_order(rooted, size, return_predecessors=False)] = True
    return mask[:size]


def crowding(chain: Chain) -> list[float]:
    """The result is a rough guess at the weight that gathers in each state. Nothing but speed rests on it."""
    onward = by_source(chain, np.array([float(chance) for chance in chain.chances])[chain.labels]).T.tocsr()
    weights = np.ones(chain.size)
    for _ in range(ROUGH_STEPS):
        weights = (weights + (onward @ weights)[: chain.size]) / 2
    guesses: list[float] = weights.tolist()
    return guesses


class SparseStructure(Structure):
    @cached
    def graph(self) -> Matrix:
        graph = by_source(self.chain, np.ones(len(self.chain.targets), bool))
        graph.resize(graph.shape[1], graph.shape[1])
        graph.sum_duplicates()
        return graph

    @cached
    def component_of(self) -> Array:
        from scipy.sparse.csgraph import connected_components

        labels: Array = connected_components(self.graph, connection="strong")[1]
        return labels

    @property
    def largest_component(self) -> int:
        return int(np.bincount(self.component_of).max())

    def without_traps(self) -> Chain | None:
        chain = self.chain
        ending = reachable(self.graph.T.tocsr(), np.arange(chain.size, chain.size + chain.exits))
        if ending.all():
            return None
        targets = np.where(ending[nodes(chain)], chain.targets, ~chain.exits)
        return chain._replace(exits=chain.exits + 1, targets=targets)

    def unbounded_exits(self, counter: int) -> set[int]:
        chain, targets = self.chain, nodes(self.chain)
        cyclic = (self.component_of[sources(chain)] == self.component_of[targets]) & (chain.rewards[counter] != 0)
        starts = np.flatnonzero(np.bincount(targets[cyclic], minlength=1))
        return set(np.flatnonzero(reachable(self.graph, starts)[chain.size :]).tolist())

    def extent(self, counter: int) -> tuple[int, int]:
        return int(np.min(self.chain.rewards[counter])), int(np.max(self.chain.rewards[counter]))

    def as_clock(self, counter: int, sign: int) -> tuple[Chain, list[tuple[int, int]]] | None:
        chain, first = self.chain, self.chain.offsets[1]
        targets, rewards = np.array(chain.targets), np.asarray(chain.rewards[counter]) * sign
        if np.any((targets[first:] >= 0) & (rewards[first:] != 1)):
            return None
        leaving = targets < 0
        ends, codes = np.unique(np.stack([~targets[leaving], rewards[leaving]], axis=1), axis=0, return_inverse=True)
        targets[leaving] = ~codes.ravel()
        return chain._replace(exits=len(ends), targets=targets), [(end, reward) for end, reward in ends.tolist()]
