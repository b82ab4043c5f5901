"""A phase has the matrices of one round, cut down to the states that can have weight in that round.

Where players take turns, most states can only be occupied every p-th round. Their phase is their distance from the
start, modulo p, unless they lie downstream of an edge that breaks the pattern.
"""

from typing import NamedTuple

import numpy as np

from oddly.maths.chains.chain import Chain
from oddly.maths.chains.halves import by_length
from oddly.maths.chains.sparse import Array, Matrix, by_rows, by_source, reachable, sources, tallied, transposed

PERIODS = (8, 7, 6, 5, 4, 3, 2)
REGULAR_SHARE = 0.7  # of the edges, for a period to be tried
WORTH_IT = 0.9


class Phase(NamedTuple):
    """In one phase, `onward` takes the weights of `states` to the next phase, and `out` takes those at `leaving` to the
    exits.
    """

    states: Array
    onward: Matrix
    leaving: Array
    out: Matrix


def lags(chain: Chain) -> tuple[Array, Array]:
    """The result has the number of rounds before each state can first be reached, and how much later than that each
    edge arrives.
    """
    targets, offsets = np.asarray(chain.targets), np.asarray(chain.offsets)
    furthest, ends = np.maximum.accumulate(targets), [1]
    while ends[-1] < chain.size:
        ends.append(int(furthest[offsets[ends[-1]] - 1]) + 1)
    depth = np.repeat(np.arange(-1, len(ends) - 1, dtype=np.int32), np.diff(ends, prepend=0))
    return depth, np.where(targets < 0, 0, depth[sources(chain)] + 1 - depth[np.maximum(targets, 0)])


def without_phases(chain: Chain) -> tuple[Array, Array]:
    """The result stands in for that of `lags`, and fits no period."""
    return np.zeros(chain.size, np.int32), np.ones(len(chain.targets), np.int32)


def phases(chain: Chain, entries: Array, depth: Array, lag: Array) -> list[Phase]:
    """The result has the phases that the chain goes round, in order. `entries` are the weights of its edges."""
    graph, size = by_source(chain, entries), chain.size
    counts, members = np.bincount(lag), [np.arange(1, size)]
    for period in PERIODS:
        if counts[::period].sum() > REGULAR_SHARE * len(lag):
            irregular = reachable(graph, np.flatnonzero(np.bincount(np.maximum(chain.targets, 0), lag % period)))[:size]
            if size / period + irregular.sum() * (1 - 1 / period) < WORTH_IT * len(members[0]):
                members = [
                    np.flatnonzero((irregular | (depth % period == phase)) & (depth >= 0)) for phase in range(period)
                ]
    fan_in = tallied(graph.indices, graph.shape[1])
    members = [by_length(states, fan_in) for states in members]
    cycle = []
    for states, following in zip(members, members[1:] + members[:1]):
        inflow = transposed(graph[states])
        out = inflow[size:]
        leaving, columns = np.unique(out.indices, return_inverse=True)
        out = by_rows(out.data, columns, out.indptr, len(leaving))
        cycle.append(Phase(states, inflow[following], leaving, out))
    return cycle


def rows_of(phase: Phase, chain: Chain) -> Array:
    """For each state of the phase, the result has its place in the phase's vector."""
    rows = np.zeros(chain.size, np.int32)
    rows[phase.states] = np.arange(len(phase.states))
    return rows
