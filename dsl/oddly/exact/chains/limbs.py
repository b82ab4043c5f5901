"""Stepping a large chain with sparse products: exactly in machine words, or in floats with a proven error."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from oddly.exact.chains.chain import Chain, Column, as_list
from oddly.exact.chains.phases import Phase, lags, phases
from oddly.exact.chains.sparse import Array, Matrix, by_source, common_denominator
from oddly.exact.chains.stepping import Stepper, flow, need_room, whole_shares
from oddly.limits import budget
from oddly.values.bounds import Bounds, precision
from oddly.values.model import Value, ratio

LIMB = 44
BLOCK = 8  # limbs that are stepped together: one cache line for each state
THREADS = 2
THREADED_FROM = 2000
# Floats are kept from reaching zero, so that a state has weight exactly when it can be occupied.
TINY_BITS = 500
GRID_BITS = 128  # bounds are rounded outwards to this, which also covers the weight added to keep floats from zero


def array_stepper(chain: Chain, rounds: int) -> Stepper | None:
    """`None` where arrays would not help: no state comes round again, or the chances are too long for words."""
    depth, lag = lags(chain)
    if not lag.any():
        return None
    labels, bits = np.asarray(chain.labels), precision()
    if bits is not None and min(chain.chances) * 2**TINY_BITS > 1:
        fan_in = np.bincount(np.maximum(np.asarray(chain.targets), 0))[1:].max()
        # Not the long double of PowerPC, which is a pair of doubles and does not round as the proof needs.
        for kind in (np.float64, np.longdouble)[: 1 + (np.finfo(np.longdouble).nmant in (63, 112))]:
            if (rounds * (fan_in + 8) + len(labels) // 8) * np.finfo(kind).eps < 2.0 ** -(bits - 2):
                return FloatStepper(chain, phases(chain, _floats(chain, kind)[labels], depth, lag), kind)
    denominator, shares = common_denominator(chain, chain.offsets[1])
    if denominator >> 19:
        return None
    found = phases(chain, np.array(shares, np.uint64)[labels], depth, lag)
    return LimbStepper(chain, found, denominator, burst) if (burst := _burst(found)) else None


def _floats(chain: Chain, kind: Any) -> Array:
    """The chances, each within three roundings."""
    heads = [float(chance) for chance in chain.chances]
    tails = [float(chance - Fraction(head)) for chance, head in zip(chain.chances, heads)]
    chances: Array = np.array(heads, kind) + np.array(tails, kind)
    return chances


def _burst(found: list[Phase]) -> int:
    """How many rounds can pass between carries. After a carry, limbs are below 2^(LIMB + 1)."""
    growth = [np.ones(len(phase.states), np.uint64) for phase in found]
    for steps in range(32):
        # No overflow here: the first pass proves every row sum below 2^19, and so are the entries it multiplies.
        growth = [found[(start + steps) % len(found)].onward @ ones for start, ones in enumerate(growth)]
        if max(int(ones.max(initial=0)) for ones in growth) >> 63 - LIMB:
            return steps
    return 32


def _start(chain: Chain) -> tuple[int, dict[int, int]]:
    first = int(chain.offsets[1])
    start = Chain(0, [0, first], as_list(chain.targets[:first]), as_list(chain.labels[:first]), chain.chances)
    total, shares = whole_shares(chain.chances, start.labels)
    return total, flow(start, shares, {0: 1})


def _rows_of(phase: Phase, chain: Chain) -> Array:
    rows = np.zeros(chain.size, np.int32)
    rows[phase.states] = np.arange(len(phase.states))
    return rows


class LimbStepper(Stepper):
    """Each state's weight is a row of limbs. Between carries the columns are independent, so blocks run in threads."""

    def __init__(self, chain: Chain, found: list[Phase], denominator: int, burst: int) -> None:
        self.chain, self.phases, self.denominator, self.burst = chain, found, denominator, burst
        self.total, weights = _start(chain)
        self.done, self.ended = 0, {}
        self.blocks: list[Array] = []
        self.grow(0)
        rows = _rows_of(found[0], chain)
        for state, weight in weights.items():
            row = rows[state]
            for limb in range(weight.bit_length() // LIMB + 1):
                self.blocks[limb // BLOCK][row, limb % BLOCK] = weight >> limb * LIMB & (1 << LIMB) - 1

    @property
    def phase(self) -> Phase:
        return self.phases[self.done % len(self.phases)]

    def grow(self, steps: int) -> None:
        """No weight exceeds the total, so with room for that, nothing is carried out of the last block."""
        while len(self.blocks) * BLOCK * LIMB < (self.total * self.denominator**steps).bit_length():
            self.blocks.append(np.zeros((len(self.phase.states), BLOCK), np.uint64))

    def run(self, rounds: int) -> dict[tuple[int, int], Value]:
        with ThreadPoolExecutor(THREADS) as threads:
            each = threads.map if len(self.phase.states) >= THREADED_FROM else map
            while self.done < rounds and any(block.any() for block in self.blocks):
                budget().tick("Stepping", self.done**2, rounds**2)  # each round has longer numbers than the last
                if self.done >= min(self.chain.size, 200):
                    need_room(rounds, self.denominator, 2 * len(self.phase.states))
                steps = min(self.burst, rounds - self.done)
                self.grow(steps)
                carries = [0, *(block[:, -1] >> np.uint64(LIMB) for block in self.blocks[:-1])]
                results = list(each(self.advance, self.blocks, carries, [steps] * len(carries)))
                self.blocks = [block for block, _ in results]
                for step in range(steps):
                    self.total *= self.denominator
                    for way, weight in _joined([outs[step] for _, outs in results]).items():
                        self.ended[self.done + step, way] = ratio(weight, self.total)
                self.done += steps
        return self.ended

    def advance(self, block: Array, carry: Any, steps: int) -> tuple[Array, list[tuple[Array, Array]]]:
        high = block >> np.uint64(LIMB)
        high[:, -1] = 0
        block &= np.uint64((1 << LIMB) - 1)
        block.ravel()[1:] += high.ravel()[:-1]
        block[:, 0] += carry
        outs = []
        for step in range(self.done, self.done + steps):
            phase = self.phases[step % len(self.phases)]
            outs.append(_in_halves(phase.out, block[phase.leaving]))
            block = phase.onward @ block
        return block, outs

    def occupied(self) -> Array:
        return np.flatnonzero(np.logical_or.reduce([block.any(axis=1) for block in self.blocks]))

    def in_play(self) -> Column:
        return self.phase.states[self.occupied()]

    def finish(self, last: Chain) -> list[Value]:
        denominator, shares = common_denominator(last)
        rows, weights = self.occupied(), dict[int, int]()
        for shift in range(0, denominator.bit_length(), 20):  # long chances go 20 bits at a time
            digits = np.array([share >> shift & (1 << 20) - 1 for share in shares], np.uint64)
            out = by_source(last, digits[last.labels]).T.tocsr()[last.size :]
            for way, weight in _joined([_in_halves(out, block[rows]) for block in self.blocks]).items():
                weights[way] = weights.get(way, 0) + (weight << shift)
        return [ratio(weights.get(way, 0), self.total * denominator) for way in range(last.exits)]


def _in_halves(out: Matrix, block: Array) -> tuple[Array, Array]:
    """The product by the low and by the high halves of the words, since an exit gathers from many states."""
    halves = block & np.uint64(0xFFFFFFFF), block >> np.uint64(32)
    if int(out.data.sum()) >> 32:
        rows = [slice(out.indptr[way], out.indptr[way + 1]) for way in range(out.shape[0])]
        low, high = (
            np.array([out.data[r].astype(object) @ h[out.indices[r]].astype(object) for r in rows]) for h in halves
        )
        return low, high
    return out @ halves[0], out @ halves[1]


def _joined(blocks: list[tuple[Array, Array]]) -> dict[int, int]:
    low, high = (np.hstack(half) for half in zip(*blocks))
    weights = {}
    for way in np.flatnonzero(((low != 0) | (high != 0)).any(axis=1)).tolist():
        weight = 0
        for lower, upper in zip(low[way, ::-1].tolist(), high[way, ::-1].tolist()):
            weight = (weight << LIMB) + lower + (upper << 32)
        weights[way] = weight
    return weights


class FloatStepper(Stepper):
    """Nothing is ever subtracted, so a result that has been through n roundings is within n * eps of itself."""

    def __init__(self, chain: Chain, found: list[Phase], kind: Any) -> None:
        self.chain, self.phases, self.kind = chain, found, kind
        first = int(chain.offsets[1])
        self.vector = np.zeros(len(found[0].states), kind)
        rows = _rows_of(found[0], chain)[chain.targets[:first]]
        np.add.at(self.vector, rows, _floats(chain, kind)[chain.labels[:first]])
        self.roundings, self.done, self.ended = first + 3, 0, {}

    def bounds(self, weight: Any, roundings: int) -> Value:
        """One rounding errs by half of `eps` at most. The extra hundredth covers the products of errors."""
        top, bottom = weight.as_integer_ratio()
        scaled = (top << GRID_BITS) // bottom
        error = (scaled * roundings * 51 // 100 >> int(np.finfo(self.kind).nmant)) + 3
        return Bounds(Fraction(max(scaled - error, 0), 1 << GRID_BITS), Fraction(scaled + error, 1 << GRID_BITS))

    def run(self, rounds: int) -> dict[tuple[int, int], Value]:
        costs = [[_fan_in(matrix) + 3 for matrix in (p.onward, p.out)] for p in self.phases]
        safe_steps = max(TINY_BITS // int(1 / min(self.chain.chances)).bit_length(), 1)
        parts = THREADS if len(self.vector) >= BLOCK * THREADED_FROM else 1
        onward = [_by_rows(phase.onward, parts) for phase in self.phases]
        spare = [np.empty(len(phase.states), self.kind) for phase in self.phases for _ in range(2)]
        with ThreadPoolExecutor(THREADS) as threads:
            while self.done < rounds:
                budget().tick("Stepping", self.done, rounds)
                if self.done % safe_steps == 0:
                    budget().need_states(len(self.ended), "This loop", "ways to end")
                    self.keep_from_zero()
                    if not self.vector.any():
                        break
                turn = self.done % len(self.phases)
                following = spare[2 * ((turn + 1) % len(self.phases)) + self.done % 2]
                others = [threads.submit(_multiply, *part, self.vector, following) for part in onward[turn][1:]]
                _multiply(*onward[turn][0], self.vector, following)
                ended = self.phases[turn].out @ self.vector[self.phases[turn].leaving]
                for other in others:
                    other.result()
                self.vector = following
                for way in np.flatnonzero(ended).tolist():
                    self.ended[self.done, way] = self.bounds(ended[way], self.roundings + costs[turn][1])
                self.roundings += costs[turn][0]
                self.done += 1
        return self.ended

    def keep_from_zero(self) -> None:
        np.maximum(self.vector, 2.0**-TINY_BITS, out=self.vector, where=self.vector > 0)

    def in_play(self) -> Column:
        return self.phases[self.done % len(self.phases)].states[np.flatnonzero(self.vector)]

    def finish(self, last: Chain) -> list[Value]:
        self.keep_from_zero()
        chances = np.maximum(_floats(last, self.kind), 2.0**-TINY_BITS)
        out = by_source(last, chances[last.labels]).T.tocsr()[last.size :]
        ended, counts = out @ self.vector[self.vector > 0], np.diff(out.indptr).tolist()
        return [self.bounds(weight, self.roundings + count + 4) for weight, count in zip(ended, counts)]


def _fan_in(matrix: Matrix) -> int:
    return int(np.diff(matrix.indptr).max(initial=0))


def _multiply(rows: slice, part: Matrix, vector: Array, into: Array) -> None:
    into[rows] = part @ vector


def _by_rows(matrix: Matrix, parts: int) -> list[tuple[slice, Matrix]]:
    """Slices with about the same number of entries."""
    cuts = [0, *np.searchsorted(matrix.indptr, np.arange(1, parts) * matrix.nnz // parts), matrix.shape[0]]
    return [(slice(start, stop), matrix[start:stop]) for start, stop in pairwise(cuts)]
