"""This module finds, from the graph of a game, whether play can stall and who can bring it to an end.

A state is *safe* for a side if that side can make play end with chance 1, whatever the other does. The rest are traps:
there the other side, or chance, can keep play from ever leaving them. An option that leads to a trap is infinitely bad
if every way of staying among the traps loses in the long run, and may then be struck out. To have that proved, the
traps are kept as a game apart, in which the side makes every decision and may resign before each step.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oddly.base import budget
from oddly.maths.chains.chain import CHANCE, OPPONENT, Chain
from oddly.maths.chains.sparse import Array, by_source, different, nodes, sources, spread, transposed, wholes

MAY_NEVER_END = "There is a way of choosing with which this game may never end."
NEVER = np.iinfo(np.int32).max
PLAYER, TOGETHER = -OPPONENT, CHANCE  # sides; the last is both players, with neither working against it


class WayOut(NamedTuple):
    """A `side` is sure to end the game on this `chain` by taking, in each state, the edge that `policy` gives.

    The chain starts with the states and edges of the first one, and has one more exit, for resigning. The edges that
    are not `open` led to traps or lie among them.
    """

    side: int
    chain: Chain
    policy: Array
    open: Array


def attractor(chain: Chain, goals: Array, willing: Array, edges: Array) -> Array:
    """For each state and exit, the result has how many steps it is from the `goals` along the marked `edges`, or
    `NEVER`. A state that is `willing` needs one such edge that gets nearer, and any other needs all of them to.
    """
    lacking = np.where(willing, 1, np.add.reduceat(edges, chain.offsets[:-1], dtype=np.int32)).astype(np.int32)
    lacking[goals[goals < chain.size]] = 0
    into, steps, done = transposed(by_source(chain, edges)), np.full(chain.size + chain.exits, NEVER, np.int32), 0
    while len(goals):
        budget().tick("Checking that play ends", 0, None)
        steps[goals], done = done, done + 1
        entries = spread(into.indptr[goals], into.indptr[goals + 1] - into.indptr[goals])
        states = into.indices[entries]
        states = states[(lacking.take(states) > 0) & into.data[entries]]
        np.subtract.at(lacking, states, np.int32(1))
        goals = different(states[lacking.take(states) <= 0])
    return steps


def must_end(chain: Chain, edges: Array) -> bool:
    """The result is true if play ends from every state, however the players choose among the marked `edges`."""
    exits = chain.size + np.arange(chain.exits)
    return bool(attractor(chain, exits, np.asarray(chain.owners) == CHANCE, edges).max() < NEVER)


def ways_out(chain: Chain) -> Iterator[WayOut]:
    """This yields a way out for each side that is safe at the start. Two players together must have no trap, since it
    would not be known whose loss that is.
    """
    owners, source, target = np.asarray(chain.owners), sources(chain), nodes(chain)
    sides = [side for side in (PLAYER, OPPONENT) if side in owners]
    for side in sides + [TOGETHER] * (len(sides) > 1):
        steps = _safe_steps(chain, (owners != CHANCE) & (owners != -side))
        if steps[0] < NEVER and (side != TOGETHER or steps.max() < NEVER):
            nearest = np.lexsort((steps[target], source))[chain.offsets[:-1]]
            yield _with_traps_apart(chain, side, steps == NEVER, nearest)


def _safe_steps(chain: Chain, own: Array) -> Array:
    """The result is the attractor of the exits over the states that are safe for the side whose `own` are marked.

    A state from which the side can be kept from every exit is a trap, and so is one from which it may be taken to a
    trap. Without those states others may lose their way to an exit, so this is repeated.
    """
    exits, every = chain.size + np.arange(chain.exits), np.ones(len(chain.labels), bool)
    willing, source, edges = own | (np.asarray(chain.owners) == CHANCE), sources(chain), every
    while True:
        steps = attractor(chain, exits, willing, edges)
        trapped = attractor(chain, np.flatnonzero(steps == NEVER), ~own, every) < NEVER
        if not (trapped & (steps < NEVER)).any():
            return steps
        edges = ~trapped[source]


def _with_traps_apart(chain: Chain, side: int, trapped: Array, policy: Array) -> WayOut:
    """An option that leads into a trap becomes a copy of the one that `policy` takes. A step from one trap to another
    goes through a new state, in which the side resigns or goes on.
    """
    source, target, traps = sources(chain), nodes(chain), np.flatnonzero(trapped)
    copied = np.where(trapped[target] & ~trapped[source], policy[source], np.arange(len(source)))
    within = trapped[target] & trapped[source]
    targets = np.where(within, chain.size + np.searchsorted(traps, target), np.asarray(chain.targets)[copied])
    resigning = len(source) + 2 * np.arange(len(traps))
    owners = np.array(chain.owners)
    owners[traps[owners[traps] != CHANCE]] = side
    apart = Chain(
        chain.exits + 1,
        np.append(chain.offsets, resigning + 2),
        np.append(targets, np.stack([np.full(len(traps), ~chain.exits), traps], axis=1)),
        np.append(chain.labels, np.full(2 * len(traps), len(chain.chances))),
        [*chain.chances, Fraction(1)],
        tuple(np.append(wholes(column)[copied], np.zeros(2 * len(traps), np.int32)) for column in chain.rewards),
        np.append(owners, np.full(len(traps), side)),
    )
    return WayOut(side, apart, np.append(policy, resigning), ~trapped[source] & ~trapped[target])
