"""The law of a sum gives its mean and variance without a table, so `E(1000000d6)` costs nothing."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce

from oddly.base import budget, cached
from oddly.maths.convolution import compound, convolve, need_room
from oddly.maths.endless import powers  # noqa: F401  It registers the rule for an endless exponent.
from oddly.maths.endless.compositions import any_number_of, compounded, fused_sum
from oddly.maths.endless.counts import Mixed
from oddly.maths.endless.poisson import Difference, Excess, NoClosedForm, Poisson
from oddly.maths.endless.polynomials import EndlessNumber, endless, without_short_counts
from oddly.maths.law import BYTES_PER_OUTCOME, Law, Point, Table
from oddly.maths.splits import bind, together, transform
from oddly.values import coercion
from oddly.values.arithmetic import add, multiply, positive
from oddly.values.value import AbstractValue, Value, common_step, ratio, tidy

# A law and the factor it is multiplied by. A sum holds each with the number of times it is drawn.
Term = tuple[Law, Value]


class Uniform(Law):
    """Each whole number from 1 to `sides` is as likely as any other."""

    summable = True

    def __init__(self, sides: int) -> None:
        self.sides = sides

    def table(self) -> Table:
        if self.sides > 1000:
            budget().need_states(self.sides, "This die", "sides")
            budget().need_memory(self.sides * BYTES_PER_OUTCOME, "This die")
            budget().need_seconds(self.sides * 2e-7, "This die")
            return Table(dict.fromkeys(range(1, self.sides + 1), 1), self.sides)
        return self._small_table

    @cached
    def _small_table(self) -> Table:
        return Table(dict.fromkeys(range(1, self.sides + 1), 1), self.sides)

    def mean(self) -> Value:
        return ratio(self.sides + 1, 2)

    def variance(self) -> Value:
        return ratio(self.sides**2 - 1, 12)


@lru_cache(maxsize=128)
def uniform(sides: int) -> Uniform:
    """The same die gets the same object, so that a sum can count its copies."""
    return Uniform(sides)


class Sum(Law):
    summable = True

    def __init__(self, terms: dict[Term, Value], shift: Value) -> None:
        self.terms, self.shift = terms, shift

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sum) and (self.terms, self.shift) == (other.terms, other.shift)

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.shift))

    @property
    def lazy(self) -> bool:
        return any(law.lazy for law, _ in self.terms)

    def mean(self) -> Value:
        means = (multiply(multiply(factor, times), law.mean()) for (law, factor), times in self.terms.items())
        return reduce(add, means, self.shift)

    def variance(self) -> Value:
        parts = (multiply(multiply(multiply(f, f), times), law.variance()) for (law, f), times in self.terms.items())
        return reduce(add, parts, 0)

    @cached
    def _table(self) -> Table:
        finite, endless, others = (list[tuple[Table, int]]() for _ in range(3))
        for (law, factor), times in self.terms.items():
            if isinstance(times, AbstractValue):
                endless.append((any_number_of(law.table().map(positive), factor, times), 1))
                continue
            count = times
            if isinstance(law, Uniform):
                need_room(count * (law.sides - 1) + 1, 0)
            table = without_short_counts(law.table())
            if not table.rational or factor != 1:
                table = transform(table, lambda x, factor=factor: multiply(factor, positive(x)))  # type: ignore[misc]
            if count:
                (finite if table.rational else endless if table.lazy_rolls else others).append((table, count))
        tables = [convolve(finite)] if finite else []
        if endless:
            fused, unfused = fused_sum(endless)
            tables.append(fused)
            others += unfused
        for table, count in others:
            budget().need_states(count, "This sum", "terms")
            tables += [table] * count
        total = reduce(lambda a, b: transform(together([a, b]), lambda pair: add(*pair)), tables or [Point(0)])
        return total if self.shift == 0 else transform(total, lambda x: add(x, self.shift))


def summed(parts: Iterable[tuple[Law, Value, Value]]) -> Law:
    """The result is the law of a sum of summable laws. Each is given with its factor and the number of times that it is
    drawn.
    """
    terms: dict[Term, Value] = {}
    shift: Value = 0
    for law, factor, times in parts:
        if factor == 0 or times == 0:
            continue
        if isinstance(law, Table) and len(law.weights) == 1 and not law.lazy_rolls:
            shift = add(shift, multiply(multiply(factor, times), next(iter(law.weights))))
            continue
        inner = law if isinstance(law, Sum) else Sum({(law, 1): 1}, 0)
        shift = add(shift, multiply(multiply(factor, times), inner.shift))
        for (part, scale), count in inner.terms.items():
            term = part, multiply(scale, factor)
            terms[term] = add(terms.get(term, 0), multiply(count, times))
    return Sum(terms, shift) if terms else Point(shift)


class Compound(Law):
    """This is the law of the sum of a random number of dice. The counts are known to be whole and not negative."""

    summable = True

    def __init__(self, counts: Table, die: Law) -> None:
        self.counts, self.die = counts, die

    def mean(self) -> Value:
        return multiply(self.counts.mean(), self.die.mean())

    def variance(self) -> Value:
        squared = multiply(self.die.mean(), self.die.mean())
        return add(multiply(self.counts.mean(), self.die.variance()), multiply(self.counts.variance(), squared))

    @cached
    def _table(self) -> Table:
        counts, die = without_short_counts(self.counts), without_short_counts(self.die.table())
        if table := poisson_many(counts, die):
            return table
        dense = die.kinds == {int} and min(die.weights) >= 0 and Fraction(max(die.weights), len(die.weights)) < 8
        if dense and not counts.lazy_rolls:
            return compound(counts, die)
        with suppress(NoClosedForm):
            if counts.lazy_rolls and (dense or die.lazy_rolls) and (table := compounded(counts, die)):
                return table
        return bind(counts, lambda n: summed([(die, 1, coercion.natural(n, "The number of dice"))])).table()


def poisson_many(counts: Table, die: Table) -> Table | None:
    """If every endless one of the `counts` is a Poisson count, or what is left of one, the result is the law of the
    sum of so many dice. Otherwise it is `None`, as it is if the faces have both signs.
    """
    numbers = [x for x in counts.weights if isinstance(x, EndlessNumber)]
    if not (numbers and die.rational and all(map(is_poisson, numbers))) or min(die.weights) < 0 < max(die.weights):
        return None
    step = tidy(common_step(die.weights) * (1 if max(die.weights) > 0 else -1))
    unit = die.map(lambda face: int(face / Fraction(step)))

    def rolls(times: int) -> Law:
        return summed([(unit, 1, times)])

    def total(number: Value) -> Law:
        if not isinstance(number, EndlessNumber):
            return rolls(number)
        source = number.inner()[0].source
        whole, start = (source.whole, source.start) if isinstance(source, Excess) else (source, 0)
        count = whole.thinned(dict(unit.chances()))
        if start:  # the runs with fewer dice are taken out again, by weights that are negative
            fewer = bind(Table.of(enumerate(whole.terms(start))), rolls).table()
            parts = [(1, 0, count), *((-chance, x, None) for x, chance in fewer.chances())]
            count = Mixed([(ratio(chance, source.chance), x, part) for chance, x, part in parts])
        if number.shift < start:
            count = Difference(count, dict(rolls(start - number.shift).table().chances()))
        return summed([(Point(endless(count)), 1, 1), (unit, 1, max(number.shift - start, 0))])

    return transform(bind(counts, total), lambda x: multiply(step, x)) if max(unit.weights) else Point(0)


def is_poisson(number: EndlessNumber) -> bool:
    """The number is a shift plus one count of events of size 1, or plus the excess of such a count."""
    source = number.inner()[0].source
    whole = source.whole if isinstance(source, Excess) else source
    is_alone = len(number.inner()) == 1 and list(number.factors.values()) == [1]
    return is_alone and isinstance(whole, Poisson) and whole.is_simple
