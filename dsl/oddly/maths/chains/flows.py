"""In a large chain with no long cycle, the weight flows forwards a layer at a time, with no matrix.

A short cycle is first taken out. Its states become two nodes each, one where weight enters and one where it leaves, and
the edges between those are the mean numbers of visits. A moment of a counter is a further copy of the chain, which
the lower ones feed by the binomial theorem.
"""

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from oddly.base import THRESHOLDS, budget, ticking
from oddly.maths.chains.chain import Chain
from oddly.maths.chains.elimination import System, rows_of
from oddly.maths.chains.layers import LayerValues, by_layer, layers_of
from oddly.maths.chains.sparse import Array, components_of, graph_of, grouped, nodes, sources, spread, wholes
from oddly.values.value import Value


class Network(NamedTuple):
    """In a network, edge `e` multiplies the weight on it by `factors[labels[e]]`. The last `ends` of the nodes have no
    edges out.
    """

    size: int
    ends: int
    sources: Array
    targets: Array
    labels: Array
    factors: list[Fraction]


class Flow:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain

    def moments(self, counter: int, order: int) -> list[list[Value]]:
        """The result has what `Absorption.moments` gives, for every power up to `order`."""
        at_ends, exits = _flow(_without_cycles(self.copies(counter, order))), self.chain.exits
        return [at_ends[power * exits : (power + 1) * exits] for power in range(order + 1)]

    def copies(self, counter: int, order: int) -> Network:
        chain, size = self.chain, self.chain.size
        starts, targets, labels = sources(chain), nodes(chain), np.asarray(chain.labels)
        factors, parts = list(map(Fraction, chain.chances)), list[tuple[Array, Array, Array]]()
        for power in range(order + 1):
            into = np.where(targets < size, targets + power * size, targets + order * size + power * chain.exits)
            parts.append((starts + power * size, into, labels))
            for lower in range(power):
                rewards, codes = np.unique(wholes(chain.rewards[counter]), return_inverse=True)
                edges = np.flatnonzero((rewards != 0)[codes])
                kinds, kind_of = np.unique(
                    labels[edges].astype(np.int64) * len(rewards) + codes[edges], return_inverse=True
                )
                parts.append((starts[edges] + lower * size, into[edges], kind_of + len(factors)))
                pairs = (divmod(kind, len(rewards)) for kind in kinds.tolist())
                factors += [factors[x] * math.comb(power, lower) * int(rewards[n]) ** (power - lower) for x, n in pairs]
        starts, targets, labels = map(np.concatenate, zip(*parts))
        return Network((order + 1) * (size + chain.exits), (order + 1) * chain.exits, starts, targets, labels, factors)


def _without_cycles(network: Network) -> Network:
    size, ends, starts, targets, labels, factors = network
    component = components_of(graph_of(starts, targets, size))
    inner = component[starts] == component[targets]
    if not inner.any():
        return network
    cycles: dict[int, list[tuple[int, int, int]]] = {}
    for start, target, label in zip(starts[inner].tolist(), targets[inner].tolist(), labels[inner].tolist()):
        cycles.setdefault(component[start], []).append((start, target, label))
    factors = list(factors)

    @cache
    def visits(edges: tuple[tuple[int, int, int], ...]) -> list[tuple[int, int, int]]:
        rows = rows_of((start for start, _, _ in edges), ((target, start, factors[x]) for start, target, x in edges))
        members = list(rows)
        system = System(rows)
        counts = [(entry, way, x) for entry in members for way, x in system.solve({entry: Fraction(1)}).items()]
        factors.extend(x for _, _, x in counts)
        return [(entry, way, label) for label, (entry, way, _) in enumerate(counts, len(factors) - len(counts))]

    added = []
    for edges in ticking(cycles.values()):
        places = {start: place for place, start in enumerate(dict.fromkeys(start for start, _, _ in edges))}
        members = list(places)
        local = tuple((places[start], places[target], label) for start, target, label in edges)
        added += [(members[entry], members[way], label) for entry, way, label in visits(local)]
    entries, ways, more = np.array(added).T
    # The nodes where weight leaves go in just before the ends.
    cyclic, first = np.unique(ways), size - ends
    leaving, targets = np.arange(size), np.where(targets < first, targets, targets + len(cyclic))
    leaving[cyclic] = first + np.arange(len(cyclic))
    columns = (leaving[starts[~inner]], entries), (targets[~inner], leaving[ways]), (labels[~inner], more)
    starts, targets, labels = map(np.concatenate, columns)
    return Network(size + len(cyclic), ends, starts, targets, labels, factors)


def _flow(network: Network) -> list[Value]:
    """The result has the weight that reaches each end, when node 0 is given a weight of 1."""
    size, ends, starts, targets, labels, factors = network
    order, offsets = grouped(starts, size - ends)
    layers = layers_of(offsets, targets[order], size, THRESHOLDS.wide_layer)
    last_use = np.where(layers == layers.max(), layers + 1, layers)
    np.maximum.at(last_use, starts, layers[targets])
    values, (order, offsets) = LayerValues(layers, last_use, factors, 1), grouped(targets, size)
    for done, members in enumerate(by_layer(layers)):
        budget().tick("Following the weight", done, int(layers[-1]))
        counts, inflows = offsets[members + 1] - offsets[members], (members == 0).astype(int).astype(object)
        if len(edges := order[spread(offsets[members], counts)]):
            firsts = (np.cumsum(counts) - counts)[counts > 0]
            inflows[counts > 0] = np.add.reduceat(values.terms(starts[edges], labels[edges]), firsts)
        values.store(members, inflows)
    return [values.fraction(node) for node in range(size - ends, size)]
