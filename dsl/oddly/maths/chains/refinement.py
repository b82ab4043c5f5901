"""Large cyclic chains are solved by numeric-symbolic refinement (Wan, 2006).

Let y[s] be the mean number of visits to s, over the denominator d[s] of its chances. Then A y = e, where A is the
integer matrix with d on its diagonal, less the numerators of the edges. Solve in floating point, scale by 2^k, round
to integers and subtract: the residual r is exact, and is the next right-hand side. After K bits in all,
A Y + r = 2^K e holds exactly, whatever the floats did. They only decide how fast K grows.

Moments of a counter are further blocks of the same system. The error in y is at most T |r| / 2^K in the 1-norm, where
T is the largest entry of a t >= 0 with A' t >= 1, checked in integers. Stopping early gives bounds. A is an M-matrix,
so its determinant, a common denominator, is at most the product D of its diagonal; and once the error is below
1 / (2 D^2), only one fraction with such a denominator is that near.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from oddly.base import THRESHOLDS, TRY_DIGITS, NotExact, budget, cached, over_limit
from oddly.base.libraries import is_installed, too_large_without
from oddly.base.platform import threads
from oddly.maths.chains.chain import Chain, Stalled
from oddly.maths.chains.plain_factors import PlainFactors
from oddly.maths.chains.sparse import (
    Array,
    Matrix,
    Solve,
    by_rows,
    common_denominator,
    matrix_of,
    nodes,
    rows_in,
    sources,
    transposed,
)
from oddly.values.bounds import between, precision
from oddly.values.value import Value

WORD = 62
SPARE_BITS = 12  # a mean multiplies the error in the chances, and these cost less than starting again
BITS_AT_ONCE, LOST_BITS = 36, 10  # that an iteration is asked for, and that go in rounding what it finds
LARGEST_DENOMINATOR = 1 << 34
# States times bits of the determinant, for each state that the limits allow.
WORK_PER_STATE = 300


class Refinement:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.numerators, self.denominators = _whole_rows(chain)
        self.matrix, self.exits = self.equations(0, 0)
        diagonal = self.matrix.data[self.matrix.indices == rows_in(self.matrix)]
        self.determinant_bits = int(np.log2(diagonal, dtype=float).sum() * (1 + 1e-9)) + 2

    def weighted(self, counter: int, power: int) -> Array:
        """The result has the numerator of each edge, times a power of its reward."""
        if not power:
            return self.numerators
        rewards = self.chain.rewards[counter]
        if max(-int(np.min(rewards)), int(np.max(rewards))) ** power * int(self.numerators.max()) >> 40:
            raise Stalled
        entries: Array = self.numerators * np.asarray(rewards, np.int64) ** power
        return entries

    def equations(self, counter: int, order: int) -> tuple[Matrix, Matrix]:
        """The results are the system for the powers up to `order`, and what takes its solution to the exits."""
        size, ways, width = self.chain.size, self.chain.exits, self.chain.size * (order + 1)
        starts, targets, diagonal = sources(self.chain), nodes(self.chain), np.arange(width, dtype=np.int32)
        if len(starts) * (order + 1) ** 2 + width >> 31:
            raise Stalled
        ending, parts = targets >= size, [(np.tile(self.denominators, order + 1), diagonal, diagonal)]
        for level in range(order + 1):
            rows = np.where(ending, targets + (order * size + level * ways), targets + level * size)
            for lower in range(level + 1):  # the binomial theorem
                entries = math.comb(level, lower) * self.weighted(counter, level - lower)
                parts.append((np.where(ending, entries, -entries), rows, starts + lower * size))
        entries, rows, columns = map(np.concatenate, zip(*parts))
        del parts, starts, targets
        both = matrix_of(entries, rows, columns, (width + ways * (order + 1), width))
        del entries, rows, columns
        return both[:width], both[width:]

    def moments(self, counter: int, order: int) -> list[list[Value]]:
        """The result has what `Absorption.moments` gives, for every power up to `order`."""
        ways = self.chain.exits
        self.need_room(order)
        system, exits = self.equations(counter, order) if order else (self.matrix, self.exits)
        at_exits = self.solved(partial(self.refine, system, exits, order, conserved=not order), order)
        return [at_exits[level * ways : (level + 1) * ways] for level in range(order + 1)]

    def visits(self) -> list[Value]:
        """The result has the mean number of visits to each state."""
        self.need_room(0)
        size = self.chain.size
        each = by_rows(self.denominators.astype(np.int64), np.arange(size), np.arange(size + 1), size)
        return self.solved(partial(self.refine, self.matrix, each, 0, conserved=False), 0)

    @cached
    def plain_factors(self) -> PlainFactors:
        return PlainFactors(self.matrix)

    def plain_solve(self, order: int) -> Solve:
        """Without SciPy each solve is slow, and an exact answer takes many. So a chain that hardly fills in is left to
        exact elimination.
        """
        size, factors = self.chain.size, self.plain_factors
        if precision() is None and factors.work < THRESHOLDS.narrow_chain * size:
            raise Stalled
        if precision() is None and size * self.determinant_bits * (order + 1) ** 2 > THRESHOLDS.plain_refinement:
            raise too_large_without("scipy", f"This loop of {size:,} states", exactly=True)
        return factors.solve

    def solved(self, refine: Callable[[Solve], list[Value]], order: int) -> list[Value]:
        if not is_installed("scipy"):
            return refine(self.plain_solve(order))
        from oddly.maths.chains.approximations import by_blocks
        from oddly.maths.chains.lu import Factoriser

        if precision() is not None and self.chain.size >= THRESHOLDS.iterate_from:
            with suppress(Stalled), Factoriser("Factorising") as factoriser, threads(1) as thread:
                return refine(by_blocks(self.matrix, factoriser, thread))
        with Factoriser("Factorising") as factoriser:
            return refine(by_blocks(self.matrix, factoriser))

    def need_room(self, order: int) -> None:
        if precision() is not None:
            return
        size, bits = self.chain.size, self.determinant_bits * (order + 1)
        if size * bits > WORK_PER_STATE * budget().limits.states:
            message = f"This loop has {size:,} states, and its exact answer may have {bits * 3 // 10:,} digits."
            raise NotExact(f"{message} That is out of reach.", over_limit("states", "", TRY_DIGITS).hint)
        budget().need_bits(bits, "The exact answer", TRY_DIGITS)

    def error_factor(self, system: Matrix, exits: Matrix, order: int, solve: Solve) -> int:
        """The 1-norm of the residual, times the result, is a bound on the error in any moment."""
        scale = 1024 * int(self.denominators.max())
        guess = 2 * scale * solve(np.ones(self.chain.size), True, 0.01 / math.sqrt(self.chain.size))
        if not np.abs(guess).max() * _norm(self.matrix, 0) < 2.0**WORD:
            raise Stalled
        times = np.ceil(guess).astype(np.int64)
        if times.min() < 0 or (transposed(self.matrix) @ times).min() < scale:
            raise Stalled
        longest = -(-int(times.max()) // scale)
        return int(_norm(exits, 0) * longest * (1 + _norm(system, 0) * longest) ** order)

    def refine(self, system: Matrix, exits: Matrix, order: int, solve: Solve, *, conserved: bool) -> list[Value]:
        """The result is `exits` times the solution of `system`. The weight is `conserved` if any that is out of place
        can count there only once.
        """
        size, wanted = self.chain.size, precision()
        factor = 1 if conserved else self.error_factor(system, exits, order, solve)
        width = _norm(system, 1)
        lower = [system[level * size : (level + 1) * size] for level in range(1, order + 1)]
        widest = max(width, _norm(exits, 1))
        denominator_bits, results = self.determinant_bits * (order + 1), exits.shape[0] // (order + 1)
        goal = 2 * denominator_bits + 1 if wanted is None else wanted + results.bit_length() + SPARE_BITS
        residual = np.zeros(system.shape[0], np.int64)
        residual[0] = 1
        totals, shift, proven, setbacks = [0] * exits.shape[0], 0, -WORD * (order + 2), 0
        while proven < goal:
            budget().tick("Refining", max(proven, 0), goal, bounds_help=wanted is None)
            z, tolerance = np.zeros(len(residual)), 2.0 ** -min(goal - proven + LOST_BITS, BITS_AT_ONCE)
            for level in range(order + 1):
                here = slice(level * size, (level + 1) * size)
                z[here] = solve(residual[here] - (lower[level - 1] @ z if level else 0.0), False, tolerance)
            largest = max(np.abs(z).max() * widest, np.abs(residual).max())
            if not 0 < largest < 2.0 ** (WORD - 4):
                raise Stalled
            miss = max(np.abs(residual - system @ z).max(), np.abs(z).max() * 2.0**-52)
            k = max(int(min(WORD - 1 - math.log2(largest), math.log2(width / miss))), 0)
            digits = np.rint(np.ldexp(z, k)).astype(np.int64)
            residual = (residual << k) - system @ digits
            totals = [(total << k) + new for total, new in zip(totals, (exits @ digits).tolist())]
            shift += k
            error = factor * math.ceil(np.abs(residual).sum(dtype=float) * (1 + 1e-6))
            setbacks = 0 if shift - error.bit_length() > proven + 1 else setbacks + 1
            proven = shift - error.bit_length() if error else goal
            if setbacks > 2:
                raise Stalled
        if wanted is None and error:
            return _reconstructed(totals, shift, error, 1 << denominator_bits)
        return [between(Fraction(x - error, 1 << shift), Fraction(x + error, 1 << shift)) for x in totals]


def _whole_rows(chain: Chain) -> tuple[Array, Array]:
    """The result has the numerator of each edge, and the denominator that each state's edges share.

    They are in the fewest bytes that hold a denominator, which no sum of one state's numerators passes. Whatever else
    is done with them is done in 64 bits.
    """
    common, shares = common_denominator(chain)
    if common < 1 << WORD:
        numerators = np.array(shares, np.min_scalar_type(-common - 1))[chain.labels]
        divisors = np.gcd.reduceat(numerators, chain.offsets[:-1])
        numerators //= np.repeat(divisors, np.diff(chain.offsets))
        denominators = common // divisors
    else:
        plain = chain.in_lists()
        rows = [[plain.chances[plain.labels[e]] for e in plain.edges(s)] for s in range(plain.size)]
        lcms = [math.lcm(*(chance.denominator for chance in row)) for row in rows]
        if max(lcms) > LARGEST_DENOMINATOR:
            raise Stalled
        numerators = np.array([int(chance * lcm) for row, lcm in zip(rows, lcms) for chance in row], np.int64)
        denominators = np.array(lcms, np.int64)
    if int(denominators.max()) > LARGEST_DENOMINATOR:
        raise Stalled
    return numerators, denominators


def _norm(matrix: Matrix, axis: int) -> int:
    """The result is an upper bound on the sums of absolute values along an axis. They are added in floats, which cannot
    wrap round.
    """
    sums = np.zeros(matrix.shape[1 - axis])
    np.add.at(sums, rows_in(matrix) if axis else matrix.indices, np.abs(matrix.data, dtype=float))
    return int(np.max(sums, initial=0) * (1 + 1e-6)) + 1


def _reconstructed(totals: list[int], shift: int, error: int, largest: int) -> list[Value]:
    """For each total, the result has the one fraction near `total / 2^shift` whose denominator is at most `largest`."""
    fractions, common = list[Value](), 1
    for total in totals:
        budget().tick("Reconstructing", len(fractions), len(totals))
        nearest = (total * common + (1 << shift - 1)) >> shift
        if abs((nearest << shift) - total * common) <= error * common:  # the denominators so far will do
            fractions.append(Fraction(nearest, common))
        else:
            fractions.append(_convergent(total, 1 << shift, largest))
            common = math.lcm(common, fractions[-1].denominator)
    return fractions


def _convergent(top: int, bottom: int, largest: int) -> Fraction:
    """The result is the last convergent of `top / bottom` whose denominator is at most `largest`."""
    p, q, p_before, q_before = 1, 0, 0, 1
    while bottom:
        quotient, rest = divmod(top, bottom)
        if (following := quotient * q + q_before) > largest:
            break
        p, q, p_before, q_before, top, bottom = quotient * p + p_before, following, p, q, bottom, rest
        budget().tick()
    return Fraction(p, q)
