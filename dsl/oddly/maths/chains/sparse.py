"""These functions turn a chain into NumPy arrays and SciPy matrices.

Where SciPy is not installed, a matrix is only `Compressed`. Some of its rows can be taken, it can be multiplied by
an array, and it can be given to the functions here. Code that asks no more of a matrix works either way.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddly.base import LimitError, cached
from oddly.base.components import components
from oddly.base.libraries import is_installed
from oddly.maths.chains.chain import Chain, Indices
from oddly.maths.chains.structure import Structure

Array = NDArray[Any]
Matrix = Any
# Takes a right-hand side, whether to solve with the transpose, and a relative residual that would be good enough.
Solve = Callable[[Array, bool, float], Array]
ROUGH_STEPS = 200


class Compressed:
    """Row `i` has the entries from `indptr[i]` up to `indptr[i + 1]`, in the columns that `indices` gives."""

    def __init__(self, parts: tuple[Array, Array, Array], shape: tuple[int, int]) -> None:
        (self.data, self.indices, self.indptr), self.shape = parts, shape
        self.filled = np.flatnonzero(np.diff(self.indptr))

    def __matmul__(self, vector: Array) -> Array:
        terms = (vector.take(self.indices, axis=0).T * self.data).T
        product = np.zeros((self.shape[0], *vector.shape[1:]), terms.dtype)
        product[self.filled] = np.add.reduceat(terms, self.indptr[self.filled])
        return product

    def __getitem__(self, rows: Array | slice) -> Matrix:
        entries = spread(self.indptr[:-1][rows], counts := np.diff(self.indptr)[rows])
        return by_rows(self.data[entries], self.indices[entries], np.append(0, np.cumsum(counts)), self.shape[1])


def by_rows(entries: Array, columns: Array, offsets: Array, width: int) -> Matrix:
    """The result is a matrix that shares its memory with the `entries` and their `columns`."""
    parts, shape = (entries, columns, offsets.astype(np.int32, copy=False)), (len(offsets) - 1, width)
    if not is_installed("scipy"):
        return Compressed(parts, shape)
    from scipy.sparse import csr_array

    return csr_array(parts, shape)


def matrix_of(entries: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Matrix:
    """Entries in one place are added up, and those of each row are put in order. There must be under 2^63 places."""
    if is_installed("scipy"):
        from scipy.sparse import csr_array

        return csr_array((entries, (rows, columns)), shape)
    order = np.argsort(places := rows * np.int64(shape[1]) + columns, kind="stable")
    firsts = np.flatnonzero(np.diff(places[order], prepend=-1))
    sums, kept = np.add.reduceat(entries[order], firsts, dtype=entries.dtype), order[firsts]
    return by_rows(sums, columns[kept], np.searchsorted(rows[kept], np.arange(shape[0] + 1)), shape[1])


def graph_of(starts: Array, targets: Array, size: int) -> Matrix:
    return matrix_of(np.ones(len(starts), bool), starts, targets, (size, size))


def transposed(matrix: Matrix) -> Matrix:
    """The result is stored by rows too. Entries in one place stay apart."""
    if not isinstance(matrix, Compressed):
        return matrix.T.tocsr()
    order, offsets = grouped(matrix.indices, matrix.shape[1])
    return by_rows(matrix.data[order], rows_in(matrix)[order], offsets, matrix.shape[0])


def rows_in(matrix: Matrix) -> Array:
    """The result has the row of each entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def grouped(column: Array, size: int) -> tuple[Array, Array]:
    """The result has the edges in the order of this column, and the place in that order where the edges of each node
    start.
    """
    return np.argsort(column, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(column, minlength=size))])


def wholes(column: Indices) -> Array:
    """The result has exactly these numbers. Left to itself, NumPy makes floats of a list if one is just past 2^63."""
    array = np.asarray(column)
    return array if array.dtype.kind == "i" else np.array(column, object)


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
    if len(entries) + chain.size + chain.exits >> 31:  # SciPy's graph routines count in 32 bits
        raise LimitError("This loop has more than two thousand million steps between its states.")
    return by_rows(entries, nodes(chain), np.array(chain.offsets, np.int32), chain.size + chain.exits)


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
    if isinstance(graph, Compressed):
        return _components_from(graph, starts.tolist()) >= 0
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


def components_of(graph: Matrix) -> Array:
    """The result has the number of each node's strongly connected component, in a graph that `graph_of` could make."""
    if isinstance(graph, Compressed):
        return _components_from(graph, range(graph.shape[0]))
    from scipy.sparse.csgraph import connected_components

    labels: Array = connected_components(graph, connection="strong")[1]
    return labels


def _components_from(graph: Compressed, roots: Iterable[int]) -> Array:
    """A node that no root leads to gets -1. A view of an array gives Python's numbers without a list of them all."""
    labels, targets = [-1] * graph.shape[1], graph.indices.data
    offsets = np.pad(graph.indptr, (0, graph.shape[1] - graph.shape[0]), "edge").data
    for label, part in enumerate(components(roots, lambda node: targets[offsets[node] : offsets[node + 1]])):
        for node in part:
            labels[node] = label
    return np.array(labels)


def crowding(chain: Chain) -> list[float]:
    """The result is a rough guess at the weight that gathers in each state. Nothing but speed rests on it."""
    onward = transposed(by_source(chain, np.array([float(chance) for chance in chain.chances])[chain.labels]))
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
        return components_of(self.graph)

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
        return int((rewards := wholes(self.chain.rewards[counter])).min()), int(rewards.max())

    def as_clock(self, counter: int, sign: int) -> tuple[Chain, list[tuple[int, int]]] | None:
        chain, first = self.chain, self.chain.offsets[1]
        targets, rewards = np.array(chain.targets), np.asarray(chain.rewards[counter]) * sign
        if np.any((targets[first:] >= 0) & (rewards[first:] != 1)):
            return None
        leaving = targets < 0
        ends, codes = np.unique(np.stack([~targets[leaving], rewards[leaving]], axis=1), axis=0, return_inverse=True)
        targets[leaving] = ~codes.ravel()
        return chain._replace(exits=len(ends), targets=targets), [(end, reward) for end, reward in ends.tolist()]
