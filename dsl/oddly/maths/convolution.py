"""The law of a sum of independent numbers is a product of polynomials."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from oddly.base import THRESHOLDS, budget, cached
from oddly.base.limits import SafePoint
from oddly.base.platform import in_worker
from oddly.maths.law import BYTES_PER_OUTCOME, Table, Weight
from oddly.values.value import Value, common_step, tidy

SECONDS_PER_BIT = 1.5e-8
WORDS_OF_A_PRODUCT = 100  # a power of a polynomial with fewer words than this costs less in proportion


class Polynomial:
    """This stands in for FLINT's `fmpz_poly` where the work is small, or the weights are formulas."""

    def __init__(self, coefficients: Sequence[Weight]) -> None:
        self.coefficients = list(coefficients)

    def __add__(self, other: Polynomial) -> Polynomial:
        short, long = sorted((self.coefficients, other.coefficients), key=len)
        return Polynomial([a + b for a, b in zip(short, long)] + long[len(short) :])

    def __mul__(self, other: Polynomial) -> Polynomial:
        product = [0] * (len(self.coefficients) + len(other.coefficients) - 1)
        budget().tick()
        for i, a in enumerate(self.coefficients):
            if a != 0:
                for k, b in enumerate(other.coefficients, i):
                    product[k] += a * b
        return Polynomial(product)

    def left_shift(self, places: int) -> Polynomial:
        return Polynomial([0] * places + self.coefficients)

    def __pow__(self, exponent: int) -> Polynomial:
        result = self if exponent else Polynomial([1])
        for _ in range(exponent - 1):
            result *= self
        return result


def polynomials(work: int, tables: Sequence[Table]) -> Any:
    """The result is the class of polynomials to use for about `work` multiplications of the weights of these tables."""
    if work < THRESHOLDS.plain_products or not all(table.plain_weights for table in tables):
        return Polynomial
    from flint import fmpz_poly

    return fmpz_poly


class Coefficients:
    """This reads a polynomial of FLINT's as Python's numbers, on demand. To read them all takes as long as finding them
    did.
    """

    def __init__(self, polynomial: Any) -> None:
        self.polynomial = polynomial

    def __iter__(self) -> Iterator[int]:
        return (int(self.polynomial[k]) for k in range(len(self.polynomial)))


def coefficients(polynomial: Any) -> Iterable[Weight]:
    return polynomial.coefficients if isinstance(polynomial, Polynomial) else Coefficients(polynomial)


class Unread(Table):
    """This table of whole numbers stays a polynomial until its weights are read. It can be compared with a number
    without them.
    """

    kinds, plain_weights = frozenset([int]), True

    def __init__(self, row: Coefficients, least: int, step: int, total: int) -> None:
        self.row, self.least, self.step, self.total = row, least, step, total
        self.footprint = len(row.polynomial) * (1 + total.bit_length() // 1000)

    @cached
    def weights(self) -> dict[Value, Weight]:
        return from_dense(self.row, self.least, self.step, self.total).weights

    def below_and_at(self, bound: Value) -> tuple[int, int]:
        """The result is the weight of the outcomes below `bound`, and the weight of `bound` itself."""
        polynomial, (place, rest) = self.row.polynomial, divmod(bound - self.least, self.step)
        ties = polynomial[place] if 0 <= place < len(polynomial) and not rest else 0
        return int(polynomial.truncate(min(max(place + bool(rest), 0), len(polynomial)))(1)), int(ties)


def interruptibly(bits: float, work: Callable[..., Iterable[Any]], *arguments: Any) -> Iterable[Any]:
    """The result is `work(*arguments)`, which multiplies polynomials of about so many bits in all. Long work is done
    where it can be stopped.
    """
    if bits < THRESHOLDS.worker_bits or Polynomial in arguments:
        return work(*arguments)
    return in_worker("Adding up", work, *arguments)


def spacing(tables: Sequence[Table]) -> Value:
    """The result is the largest step that divides every difference between two outcomes of one table."""
    gaps = [x - first for table in tables for first in [next(iter(table.weights))] for x in table.weights]
    return tidy(common_step(gaps))


def dense(table: Table, step: Value) -> list[Weight]:
    """The result lists the weight of the least outcome, and then that of each `step` above it."""
    least = min(table.weights)
    row = [0] * ((max(table.weights) - least) // step + 1)
    for x, weight in table.weights.items():
        row[(x - least) // step] = weight
    return row


def from_dense(row: Iterable[Weight], least: Value, step: Value, total: int) -> Table:
    if type(least) is int and type(step) is int:
        return Table({least + i * step: weight for i, weight in enumerate(row) if weight != 0}, total)
    return Table({tidy(least + i * step): weight for i, weight in enumerate(row) if weight != 0}, total)


def need_room(outcomes: int, bits: int) -> None:
    meter = budget()
    meter.need_states(outcomes, "This sum")
    meter.need_bits(bits, "A probability of this sum")
    meter.need_memory(outcomes * (BYTES_PER_OUTCOME + bits // 2), "This sum")
    meter.need_seconds(outcomes * (bits + 100) * SECONDS_PER_BIT, "This sum")


def bits_of(total: int, times: int) -> int:
    return int(math.log2(total) * 1024) * times // 1024 + 1


def convolve(parts: Sequence[tuple[Table, int]]) -> Table:
    """The result is the law of the sum of so many draws from each table. The outcomes must be rational numbers."""
    tables = [table for table, _ in parts]
    step = spacing(tables)
    length = 1 + sum((max(table.weights) - min(table.weights)) // step * times for table, times in parts)
    bits = sum(bits_of(table.total, times) for table, times in parts)
    scattered = _most_sums(parts, length)
    need_room(min(length, scattered), bits)
    budget().used("the convolution of {:,} rolls", sum(times for _, times in parts))
    if scattered < length // 4:
        return _convolve_scattered(parts)
    ring = polynomials(length * sum(len(table.weights) * times for table, times in parts) // 2, tables)
    powers = [(dense(table, step), times) for table, times in parts]
    words = len(powers[0][0]) * (1 + tables[0].total.bit_length() // 64) if len(parts) == 1 else WORDS_OF_A_PRODUCT
    row = interruptibly(length * bits * min(words / WORDS_OF_A_PRODUCT, 1), _product, ring, powers)
    least = sum(min(table.weights) * times for table, times in parts)
    total = math.prod(table.total**times for table, times in parts)
    if isinstance(row, Coefficients) and type(least) is type(step) is int:
        return Unread(row, least, step, total)
    return from_dense(row, least, step, total)


def _product(ring: Any, powers: Sequence[tuple[list[Weight], int]]) -> Iterable[Weight]:
    factors = [ring(row) ** (1 if row == [1] else times) for row, times in powers]
    while len(factors) > 1:  # in pairs, so that the operands stay of like size
        budget().tick()
        factors = [a * b for a, b in zip(factors[::2], factors[1::2])] + factors[len(factors) & ~1 :]
    return coefficients(factors[0])


def is_scattered(die: Table, times: int) -> bool:
    """The sums of so many dice are scattered if they lie too far apart for a polynomial to be worth it."""
    length = 1 + (max(die.weights) - min(die.weights)) // spacing([die]) * times
    return bool(_most_sums([(die, times)], length) < length // 4)


def _most_sums(parts: Sequence[tuple[Table, int]], enough: int) -> int:
    """The result is a bound on how many different sums there can be. Counting stops at `enough`."""
    count = 1
    for table, times in parts:
        fewer, more = sorted((len(table.weights) - 1, times))
        for i in range(1, fewer + 1):
            count = count * (more + i) // i
            if count >= enough:
                return enough
    return count


def _convolve_scattered(parts: Sequence[tuple[Table, int]]) -> Table:
    sums: dict[Value, Weight] = {0: 1}
    for table, times in parts:
        for _ in range(times):
            longer: dict[Value, Weight] = {}
            for x, share in table.weights.items():
                budget().tick()
                budget().safe_point(SafePoint.BETWEEN_OUTCOMES)
                for partial, weight in sums.items():
                    longer[partial + x] = longer.get(partial + x, 0) + weight * share
            sums = longer
    return Table({tidy(x): w for x, w in sums.items()}, math.prod(table.total**times for table, times in parts))


def compound(counts: Table, die: Table) -> Table:
    """The result is the law of the sum of a random number of dice, whose faces are whole and not negative. It is one
    polynomial put inside another.
    """
    most, highest = max(counts.weights), max(die.weights)
    length, bits = most * highest + 1, bits_of(die.total, most) + counts.total.bit_length()
    need_room(length, bits)
    budget().used("the convolution of up to {:,} dice", most)
    outer = [counts.weights.get(n, 0) * die.total ** (most - n) for n in range(most + 1)]
    ring = polynomials((most * highest) ** 2 // 2, [counts, die])
    faces = [die.weights.get(face, 0) for face in range(highest + 1)]
    row = interruptibly(length * bits, _composition, ring, outer, faces)
    return from_dense(row, 0, 1, counts.total * die.total**most)


def _composition(ring: Any, outer: list[Weight], faces: list[Weight]) -> Iterable[Weight]:
    return coefficients(composed(ring, outer, faces))


def composed(ring: Any, outer: list[Weight], faces: list[Weight]) -> Any:
    """The polynomial `faces` is put inside `outer`. Terms are joined in pairs, so that the operands stay of like
    size.
    """
    terms, inner = [ring([weight]) for weight in outer], ring(faces)
    while len(terms) > 1:
        budget().tick()
        terms = [a + b * inner for a, b in zip(terms[::2], terms[1::2])] + terms[len(terms) & ~1 :]
        inner = inner * inner if len(terms) > 1 else inner
    return terms[0]
