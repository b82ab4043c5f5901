"""A large chain can be stepped in floats, with a proven error."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from oddly.base import budget
from oddly.base.platform import threads
from oddly.maths.chains.chain import Chain, Indices
from oddly.maths.chains.halves import Halves
from oddly.maths.chains.phases import Phase, phases, rows_of
from oddly.maths.chains.sparse import Array, Matrix, by_source, transposed
from oddly.maths.chains.stepper import Stepper
from oddly.values.bounds import over
from oddly.values.value import Value

# Floats are kept from reaching zero, so that a state has weight exactly when it can be occupied.
TINY_BITS = 500
GRID_BITS = 128  # bounds are rounded outwards to this, which also covers the weight added to keep floats from zero


def float_stepper(chain: Chain, rounds: int, bits: int, depth: Array, lag: Array) -> Stepper | None:
    """The result is a stepper in the shortest kind of float that is good for so many bits, or `None` if none is."""
    if min(chain.chances) * 2**TINY_BITS <= 1:
        return None
    labels, fan_in = np.asarray(chain.labels), np.bincount(np.maximum(np.asarray(chain.targets), 0))[1:].max()
    # Not the long double of PowerPC, which is a pair of doubles and does not round as the proof needs.
    for kind in (np.float64, np.longdouble)[: 1 + (np.finfo(np.longdouble).nmant in (63, 112))]:
        if (rounds * (fan_in + 8) + len(labels) // 8) * np.finfo(kind).eps < 2.0 ** -(bits - 2):
            return FloatStepper(chain, phases(chain, _floats(chain.chances, kind)[labels], depth, lag), kind)
    return None


class FloatStepper(Stepper):
    """Nothing is ever subtracted, so a result that has been through n roundings is within n * eps of itself."""

    def __init__(self, chain: Chain, cycle: list[Phase], kind: Any) -> None:
        self.chain, self.phases, self.kind = chain, cycle, kind
        self.mantissa, first = int(np.finfo(kind).nmant), int(chain.offsets[1])
        self.place(chain.targets[:first], _floats(chain.chances, kind)[chain.labels[:first]])

    def start_from(self, chances: dict[int, Value]) -> None:
        """The stepper starts again with these chances on the states. It must have a single phase."""
        self.place(list(chances), _floats(list(chances.values()), self.kind))

    def place(self, states: Indices, weights: Array) -> None:
        self.vector = np.zeros(len(self.phases[0].states), self.kind)
        np.add.at(self.vector, rows_of(self.phases[0], self.chain)[states], np.maximum(weights, 2.0**-TINY_BITS))
        self.roundings, self.done, self.ended = len(weights) + 3, 0, {}

    def bounds(self, weight: Any, roundings: int) -> Value:
        """The result encloses a weight that has been rounded so many times. One rounding errs by half of `eps` at most,
        and the extra hundredth covers the products of errors.
        """
        top, bottom = weight.as_integer_ratio()
        scaled = (top << GRID_BITS) // bottom
        error = (scaled * roundings * 51 // 100 >> self.mantissa) + 3
        return over(max(scaled - error, 0), scaled + error, 1 << GRID_BITS)

    def run(self, rounds: int) -> dict[tuple[int, int], Value]:
        costs = [[_fan_in(matrix) + 3 for matrix in (p.onward, p.out)] for p in self.phases]
        safe_steps = max(TINY_BITS // int(1 / min(self.chain.chances)).bit_length(), 1)
        with threads(1) as thread:
            onward = [Halves(phase.onward, thread) for phase in self.phases]
            while self.done < rounds:
                budget().tick("Stepping", self.done, rounds)
                if self.done % safe_steps == 0:
                    budget().need_states(len(self.ended), "This loop", "ways to end")
                    self.keep_from_zero()
                    if not self.vector.any():
                        break
                turn = self.done % len(self.phases)
                ended = self.phases[turn].out @ self.vector[self.phases[turn].leaving]
                self.vector = onward[turn] @ self.vector
                for way in np.flatnonzero(ended).tolist():
                    self.ended[self.done, way] = self.bounds(ended[way], self.roundings + costs[turn][1])
                self.roundings += costs[turn][0]
                self.done += 1
        return self.ended

    def keep_from_zero(self) -> None:
        np.maximum(self.vector, 2.0**-TINY_BITS, out=self.vector, where=self.vector > 0)

    def in_play(self) -> Indices:
        return self.phases[self.done % len(self.phases)].states[np.flatnonzero(self.vector)]

    def finish(self, last: Chain) -> list[Value]:
        self.keep_from_zero()
        chances = np.maximum(_floats(last.chances, self.kind), 2.0**-TINY_BITS)
        out = transposed(by_source(last, chances[last.labels]))[last.size :]
        ended, counts = out @ self.vector[self.vector > 0], np.diff(out.indptr).tolist()
        return [self.bounds(weight, self.roundings + count + 4) for weight, count in zip(ended, counts)]


def _fan_in(matrix: Matrix) -> int:
    return int(np.diff(matrix.indptr).max(initial=0))


def _floats(chances: Sequence[Value], kind: Any) -> Array:
    """The result has the chances as floats of this kind, each within three roundings of its true value. They are put
    together from doubles, of which the long double of ARM and WebAssembly takes three.
    """
    pieces = [float(chance) for chance in chances]
    rounded = np.array(pieces, kind)
    for _ in range(np.finfo(kind).nmant // 53):
        chances = [chance - Fraction(piece) for chance, piece in zip(chances, pieces)]
        rounded += np.array(pieces := [float(chance) for chance in chances], kind)
    return rounded
