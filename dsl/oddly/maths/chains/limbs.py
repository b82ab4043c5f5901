"""A large chain can be stepped by sparse products in machine words, either exactly or in fixed point with a proven
error.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from oddly.base import THRESHOLDS, budget
from oddly.base.platform import threads
from oddly.maths.chains.chain import Chain, Indices, as_list
from oddly.maths.chains.phases import Phase, phases, rows_of
from oddly.maths.chains.sparse import Array, Matrix, by_source, common_denominator, transposed
from oddly.maths.chains.stepper import Stepper, flow, need_room, whole_shares
from oddly.values.bounds import Enclosure, precision
from oddly.values.value import Value, ratio

SPARE_BITS = 19  # of a word, at most, into which a limb can grow between carries
FEWEST_STEPS = 4  # between carries, for longer limbs to pay
THREADED_FROM = 2000


def limb_stepper(chain: Chain, rounds: int, bits: int | None, depth: Array, lag: Array) -> Stepper | None:
    """The result is a stepper, or `None` if the chances are too long for words. With `bits`, it may give bounds."""
    denominator, shares = common_denominator(chain, chain.offsets[1])
    if denominator >> SPARE_BITS:
        return None
    cycle = phases(chain, np.array(shares, np.uint64)[chain.labels], depth, lag)
    if not (growth := _growth(cycle)):
        return None
    limb = 63 - growth[:FEWEST_STEPS][-1]
    burst = sum(spare <= 63 - limb for spare in growth)
    # Each exit in each round can err by a unit for each state and each time that limbs were dropped.
    width = bits and 2 + (bits + (chain.exits * rounds * chain.size * (rounds // burst + 1)).bit_length()) // limb
    if width and 2 * width * limb < rounds * denominator.bit_length():
        return FixedPointStepper(chain, cycle, denominator, limb, burst, width)
    return LimbStepper(chain, cycle, denominator, limb, burst)


def _growth(cycle: list[Phase]) -> list[int]:
    """The result has the most bits that a limb can gain in up to 1, 2, ... rounds. Just after a carry, a limb has one
    bit more than its length.
    """
    sums, gains = [np.ones(len(phase.states), np.uint64) for phase in cycle], [1]
    while len(gains) <= 32:
        # No overflow here: the first pass proves that row sums fit the spare bits, as do the entries they meet.
        sums = [cycle[(start + len(gains) - 1) % len(cycle)].onward @ ones for start, ones in enumerate(sums)]
        if (bits := max(int(ones.max(initial=0)) for ones in sums).bit_length()) > SPARE_BITS:
            break
        gains.append(max(bits, gains[-1]))
    return gains[1:]


def _start(chain: Chain) -> tuple[int, dict[int, int]]:
    first = int(chain.offsets[1])
    start = Chain(0, [0, first], as_list(chain.targets[:first]), as_list(chain.labels[:first]), chain.chances)
    total, shares = whole_shares(chain.chances, start.labels)
    return total, flow(start, shares, {0: 1})


class LimbStepper(Stepper):
    """Each state's weight is a row of limbs. Between carries the columns are independent, so blocks run in threads."""

    def __init__(self, chain: Chain, cycle: list[Phase], denominator: int, limb: int, burst: int) -> None:
        self.chain, self.phases, self.denominator, self.burst = chain, cycle, denominator, burst
        self.limb, self.shift, self.mask = limb, np.uint64(limb), np.uint64((1 << limb) - 1)
        self.total, weights = _start(chain)
        self.done, self.ended = 0, {}
        self.blocks: list[Array] = []
        # SciPy steps a lone limb twice as fast as one of a block, which repays a call for each in a large chain.
        self.together = together = 1 if len(cycle[0].states) >= THRESHOLDS.lone_limbs else 8
        self.grow(0)
        rows = rows_of(cycle[0], chain)
        for state, weight in weights.items():
            row = rows[state]
            for n in range(-(-weight.bit_length() // limb)):
                self.blocks[n // together][row, n % together] = weight >> n * limb & (1 << limb) - 1

    @property
    def phase(self) -> Phase:
        return self.phases[self.done % len(self.phases)]

    def grow(self, steps: int) -> None:
        """Blocks are added until the total after so many steps fits. No weight exceeds the total, so nothing is carried
        out of the last block.
        """
        while len(self.blocks) * self.together * self.limb < (self.total * self.denominator**steps).bit_length():
            self.blocks.append(np.zeros((len(self.phase.states), self.together), np.uint64))

    def make_room(self, steps: int, rounds: int) -> None:
        """This checks the limits and makes room, before the next `steps` of all the `rounds`."""
        budget().tick("Stepping", self.done**2, rounds**2, bounds_help=precision() is None)  # its numbers grow
        if self.done >= min(self.chain.size, 200):
            need_room(rounds, self.denominator, 2 * len(self.phase.states))
        self.grow(steps)

    def chance(self, weight: int, total: int) -> Value:
        return ratio(weight, total)

    def run(self, rounds: int) -> dict[tuple[int, int], Value]:
        with threads(2) as executor:
            each = executor.map if len(self.phase.states) >= THREADED_FROM else map
            while self.done < rounds and any(block.any() for block in self.blocks):
                steps = min(self.burst, rounds - self.done)
                self.make_room(steps, rounds)
                carries = [0, *each(lambda block: block[:, -1] >> self.shift, self.blocks[:-1])]
                results = list(each(self.advance, self.blocks, carries, [steps] * len(carries)))
                self.blocks = [block for block, _ in results]
                for step in range(steps):
                    self.total *= self.denominator
                    for way, weight in _joined([outs[step] for _, outs in results], self.limb).items():
                        self.ended[self.done + step, way] = self.chance(weight, self.total)
                self.done += steps
        return self.ended

    def advance(self, block: Array, carry: Any, steps: int) -> tuple[Array, list[tuple[Array, Array]]]:
        high = block[:, :-1] >> self.shift
        block &= self.mask
        block[:, 1:] += high
        block[:, 0] += carry
        outs = []
        for step in range(self.done, self.done + steps):
            phase = self.phases[step % len(self.phases)]
            outs.append(_in_halves(phase.out, block[phase.leaving]))
            block = phase.onward @ block
        return block, outs

    def occupied(self) -> Array:
        return np.flatnonzero(np.logical_or.reduce([block.any(axis=1) for block in self.blocks]))

    def in_play(self) -> Indices:
        return self.phase.states[self.occupied()]

    def finish(self, last: Chain) -> list[Value]:
        denominator, shares = common_denominator(last)
        rows, weights = self.occupied(), dict[int, int]()
        for shift in range(0, denominator.bit_length(), 20):  # long chances go 20 bits at a time
            digits = np.array([share >> shift & (1 << 20) - 1 for share in shares], np.uint64)
            out = transposed(by_source(last, digits[last.labels]))[last.size :]
            for way, weight in _joined([_in_halves(out, block[rows]) for block in self.blocks], self.limb).items():
                weights[way] = weights.get(way, 0) + (weight << shift)
        return [self.chance(weights.get(way, 0), self.total * denominator) for way in range(last.exits)]


class FixedPointStepper(LimbStepper):
    """Only the highest `width` limbs are kept, so every round costs the same.

    After a carry, the limbs that are dropped come to less than three units of the lowest that stays, and a state that
    loses anything gets those three. So no weight is too small, and a state has weight exactly when it can be occupied.
    Rounds only move the weight that was added, so no chance is too large by more than all of that, the `excess`.
    """

    def __init__(self, chain: Chain, cycle: list[Phase], denominator: int, limb: int, burst: int, width: int) -> None:
        super().__init__(chain, cycle, denominator, limb, burst)
        self.width, self.grid = width, 1 << width * self.limb  # bounds and the excess are whole parts of the grid
        self.dropped = self.excess = 0

    def make_room(self, steps: int, rounds: int) -> None:
        budget().tick("Stepping", self.done, rounds)
        budget().need_states(len(self.ended), "This loop", "ways to end")
        # Twice the total fits in what stays, so there is room for the excess too.
        drop = max(self.total.bit_length() // self.limb + 1 - self.width - self.dropped, 0)
        old = [block[:, n] for block in self.blocks for n in range(block.shape[1])]
        nothing = np.zeros_like(old[0])
        limbs = [(own & self.mask) + (below >> self.shift) for own, below in zip([*old, nothing], [nothing, *old])]
        kept = np.zeros((len(self.phase.states), self.width), np.uint64)
        for n, column in enumerate(limbs[drop : drop + self.width]):
            kept[:, n] = column
        if drop:
            kept[:, 0] += np.logical_or.reduce(limbs[:drop]) * np.uint64(3)
            self.dropped += drop
            self.excess += (3 * len(kept) * self.grid << self.dropped * self.limb) // self.total + 1
        self.blocks = [kept]

    def chance(self, weight: int, total: int) -> Value:
        most = (weight * self.grid << self.dropped * self.limb) // total + 1
        return (
            Enclosure(Fraction(max(most - 1 - self.excess, 0), self.grid), Fraction(most, self.grid)) if weight else 0
        )


def _in_halves(out: Matrix, block: Array) -> tuple[Array, Array]:
    """The low and the high halves of the words are multiplied apart, since an exit gathers from so many states that
    whole words could overflow.
    """
    halves = block & np.uint64(0xFFFFFFFF), block >> np.uint64(32)
    if int(out.data.sum()) >> 32:
        rows = [slice(out.indptr[way], out.indptr[way + 1]) for way in range(out.shape[0])]

        def in_python(half: Array) -> Array:
            return np.array([out.data[row].astype(object) @ half[out.indices[row]].astype(object) for row in rows])

        return in_python(halves[0]), in_python(halves[1])
    return out @ halves[0], out @ halves[1]


def _joined(blocks: list[tuple[Array, Array]], limb: int) -> dict[int, int]:
    low, high = (np.hstack(half) for half in zip(*blocks))
    weights = {}
    for way in np.flatnonzero(((low != 0) | (high != 0)).any(axis=1)).tolist():
        weight = 0
        for lower, upper in zip(low[way, ::-1].tolist(), high[way, ::-1].tolist()):
            weight = (weight << limb) + lower + (upper << 32)
        weights[way] = weight
    return weights
