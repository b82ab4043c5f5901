"""Lumping makes one state of all those that behave alike, even where a program's text does not show that they do.

Blocks of states are split by a hash of where their edges lead, until none splits. The hash only proposes. The blocks
are used if, in whole numbers, all states of each have the same weight into every block and exit, reward by reward.
The chain of blocks then has the same law of exits and counters (Kemeny and Snell, 1960).
"""

from fractions import Fraction

import numpy as np

from oddly.base import budget
from oddly.maths.chains.chain import Chain
from oddly.maths.chains.sparse import Array, common_denominator, matrix_of, nodes, sources, wholes

WORTH_IT = 0.6  # of the states, at most
MOST_STEPS = 200_000_000  # edges, over all rounds of splitting


def _mixed(numbers: Array) -> Array:
    """The numbers are hashed by the finaliser of SplitMix64."""
    x = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    mixed: Array = x ^ x >> np.uint64(31)
    return mixed


def proposed_blocks(chain: Chain, weights: Array, rewards: Array) -> Array | None:
    """The result has a block for each state and exit, numbered as they first occur, or is `None` if there would be too
    many. The start and the exits stay alone.
    """
    size, targets, firsts = chain.size, nodes(chain), np.asarray(chain.offsets[:-1])
    marks, count = _mixed(np.concatenate([[0], np.ones(size - 1), 2 + np.arange(chain.exits)])), 0
    weights = weights.astype(np.uint64) * (_mixed(rewards) | np.uint64(1))
    for _ in range(MOST_STEPS // len(targets)):
        budget().tick("Lumping states", 0, None)
        marks[:size] = _mixed(marks[:size] + _mixed(np.add.reduceat(marks[targets] * weights, firsts)))
        ordered = np.sort(marks[:size])
        if count == (count := 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))):
            _, examples, codes = np.unique(marks[:size], return_index=True, return_inverse=True)
            return np.concatenate([np.argsort(np.argsort(examples))[codes], count + np.arange(chain.exits)])
        if count > WORTH_IT * size:
            break
    return None


def lumped(chain: Chain) -> Chain | None:
    """The result is the chain of blocks, or `None` unless that has many fewer states."""
    denominator, shares = common_denominator(chain)
    if denominator >> 62:
        return None
    weights, kinds = np.array(shares, np.int64)[chain.labels], np.zeros(len(chain.targets), np.int64)
    for column in chain.rewards:
        amounts, codes = np.unique(wholes(column), return_inverse=True)
        kinds = np.unique(kinds * np.int64(len(amounts)) + codes, return_inverse=True)[1]
    if (blocks := proposed_blocks(chain, weights, kinds)) is None:
        return None
    examples, width = np.unique(blocks[: chain.size], return_index=True)[1], int(kinds.max()) + 1
    span = (len(examples) + chain.exits) * width
    if blocks[1:].min() == 0 or chain.size * span >> 62:
        return None
    rows = matrix_of(weights, sources(chain), blocks[nodes(chain)] * np.int64(width) + kinds, (chain.size, span))
    twins = rows[examples[blocks[: chain.size]]]
    if not all(map(np.array_equal, (rows.indptr, rows.indices, rows.data), (twins.indptr, twins.indices, twins.data))):
        return None
    rows, one_of_kind = rows[examples], np.unique(kinds, return_index=True)[1]
    targets, kinds = (part.astype(np.int32) for part in np.divmod(rows.indices, width))
    amounts, labels = np.unique(rows.data, return_inverse=True)
    return Chain(
        chain.exits,
        rows.indptr,
        np.where(targets < len(examples), targets, ~(targets - len(examples))),
        labels,
        [Fraction(amount, denominator) for amount in amounts.tolist()],
        tuple(wholes(column)[one_of_kind[kinds]] for column in chain.rewards),
    )
