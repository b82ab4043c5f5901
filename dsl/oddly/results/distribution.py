"""Python sees a distribution as a mapping, which works out its chances and summaries only when they are asked for."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import Any

from oddly.base import Budget, Limits, OddlyError, cached, setting
from oddly.base.platform import enforce
from oddly.engine.queries.answers import as_map
from oddly.maths import quantiles, summaries
from oddly.maths.law import Table
from oddly.maths.splits import transform
from oddly.maths.variates import pick
from oddly.results import conversion
from oddly.results.bounds import Bounds, as_enclosure
from oddly.results.result import short_repr
from oddly.values import coercion, lists
from oddly.values.bounds import PRECISION
from oddly.values.comparisons import compare
from oddly.values.irrationals import Irrational, square_root
from oddly.values.sizes import collected, need_length
from oddly.values.value import Map, Value

SHOWN_IN_REPR = 12


class DistributionData(Mapping[Any, Any]):
    """A distribution answers from the engine's table, under the limits and the precision that it was found with."""

    def __init__(self, table: Table, limits: Limits, bits: int | None = None) -> None:
        self._table, self._limits, self._bits = table, limits, bits

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (Table(self._table.weights, self._table.total), self._limits, self._bits)

    @abstractmethod
    def _to_python(self, value: Value) -> Any:
        """An outcome or an answer becomes a public object. Those can show themselves, so only `api` can make them."""

    def _ask(self, question: Callable[..., Value], *arguments: Any) -> Any:
        def work() -> Any:
            return self._to_python(question(self._table, *map(conversion.from_python, arguments)))

        with setting(PRECISION, self._bits):
            return enforce(Budget(self._limits), work)

    @property
    def finite(self) -> bool:
        return not self._table.lazy_rolls

    @cached
    def _kept(self) -> summaries.Conditioned:
        return summaries.Conditioned(self._table)

    @cached
    def _outcomes(self) -> dict[Any, Value]:
        if not self.finite:
            raise OddlyError("This distribution has endlessly many outcomes.", "`head(n)` gives the n likeliest.")
        outcomes = self._kept.in_order()
        return dict(zip(outcomes if self._table.kinds == {int} else map(self._to_python, outcomes), outcomes))

    @cached
    def _plain_chance(self) -> Callable[[int], Fraction] | None:
        """If outcomes and weights are whole, this turns a weight into a chance. It caches, since many are equal."""
        is_plain = self._table.kinds == {int} and self._table.plain_weights
        return cache(partial(Fraction, denominator=self._table.total)) if is_plain else None

    def __getitem__(self, outcome: Any) -> Any:
        if type(outcome) is int and (chance_of := self._plain_chance):
            return chance_of(self._table.weights.get(outcome, 0))
        if not self.finite or (self._kept.unexplored and outcome not in self._outcomes):
            chance = self._ask(lambda table, x: summaries.chance(table, lambda y: compare("==", x, y)), outcome)
        elif (key := conversion.frozen(outcome)) in self._outcomes:
            chance = self._to_python(self._kept.share(self._kept.weights[self._outcomes[key]]))
        else:
            chance = 0
        return Fraction(chance) if type(chance) is int else chance

    def __contains__(self, outcome: object) -> bool:
        if self.finite and conversion.frozen(outcome) in self._outcomes:
            return True
        chance = self[outcome]
        if isinstance(chance, Bounds) and chance.low <= 0:
            hint = "Index the distribution for bounds on its chance."
            raise OddlyError(f"The runs that were not explored may or may not end in {short_repr(outcome)}.", hint)
        return bool(chance != 0)

    def get(self, key: Any, default: Any = None) -> Any:
        """The result is the outcome's probability, or `default` if it is impossible. An unexplored one has bounds."""
        chance = self[key]
        return default if chance == 0 else chance

    def __iter__(self) -> Iterator[Any]:
        return iter(self._outcomes)

    def __len__(self) -> int:
        return len(self._kept.weights if self.finite else self._outcomes)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        both_finite = self.finite and not is_endless(other)
        return super().__eq__(other) if both_finite else self is other

    def __hash__(self) -> int:
        return hash(frozenset(self.items())) if self.finite else id(self)

    def mean(self) -> Any:
        return self._ask(summaries.mean)

    def variance(self) -> Any:
        return self._ask(summaries.variance)

    def sd(self) -> Any:
        """The standard deviation is a SymPy square root, unless it is a fraction."""
        if isinstance(as_enclosure(variance := self.variance()), Irrational) and self._bits is None:
            return variance ** Fraction(1, 2)
        return self._ask(lambda table: square_root(summaries.variance(table)))

    def median(self) -> Any:
        return self.quantile(Fraction(1, 2))

    def quantile(self, q: Any) -> Any:
        """The quantile is the least outcome that is reached or undercut with at least the chance `q`."""
        return self._ask(quantiles.quantile, q)

    def mode(self) -> Any:
        """The result has every outcome that ties for likeliest."""
        return self._ask(quantiles.mode)

    def at_least(self, outcome: Any) -> Any:
        return self._ask(summaries.at_least, outcome)

    def at_most(self, outcome: Any) -> Any:
        return self._ask(summaries.at_most, outcome)

    def head(self, n: int) -> Mapping[Any, Any]:
        """The mapping has the `n` likeliest outcomes with their probabilities, likeliest first."""
        count = coercion.natural(conversion.from_python(n), "The number of outcomes")
        return self._mapping(lambda table: quantiles.likeliest(table, count) if count else [])

    def _mapping(self, question: Callable[[Table], list[tuple[Value, Value]]]) -> Mapping[Any, Any]:
        """The pairs that the question gives become a public map. The engine's own can have no irrational key."""
        pairs = self._ask(lambda table: tuple(question(table)))
        mapping: Mapping[Any, Any] = type(self._to_python(Map()))(pairs)
        return mapping

    def sample(self, n: int, seed: int | str | None = None) -> tuple[Any, ...]:
        """The tuple has `n` outcomes that are drawn at random. The same `seed` draws the same ones."""
        generator = Random(seed)

        def picked(table: Table, count: Value) -> Value:
            need_length(size := coercion.natural(count, "A sample's size"))
            return collected(pick(table, generator) for _ in range(size))

        outcomes: tuple[Any, ...] = self._ask(picked, n)
        return outcomes

    def __repr__(self) -> str:
        shown = dict(itertools.islice(self.items(), SHOWN_IN_REPR) if self.finite else leading(self, 3)[0].items())
        more = "" if self.finite and len(self) <= SHOWN_IN_REPR else ", ..."
        return f"Distribution({short_repr(shown)[:-1]}{more}}})"


conversion.from_python.register(DistributionData, lambda distribution: as_map(distribution._table))


# For the layout of results, and no part of the public class.


def is_endless(value: object) -> bool:
    return isinstance(value, DistributionData) and not value.finite


def weights_of(distribution: DistributionData) -> summaries.Conditioned:
    return distribution._kept


def has_formulas(distribution: DistributionData) -> bool:
    """A distribution has formulas if a symbol is among its chances."""
    return not distribution._table.numeric_weights


def leading(distribution: DistributionData, count: int) -> tuple[Mapping[Any, Any], bool]:
    """The pair has so many outcomes with their chances, and says if they are the likeliest, or only the first."""
    try:
        return distribution.head(count), True
    except quantiles.HeavyTail:
        return distribution._mapping(lambda table: quantiles.earliest(table, count)), False


def fields_of(distribution: DistributionData) -> dict[Any, DistributionData]:
    """If all outcomes are maps with the same keys, each key is mapped to its own distribution. Otherwise none is."""
    outcomes = distribution._kept.weights
    if not all(type(x) is Map for x in outcomes) or len({frozenset(x) for x in outcomes}) != 1:
        return {}

    def field(table: Table, key: Value) -> Table:
        return summaries.finished(transform(table, lambda x: lists.item(x, key)))

    return {key: distribution._ask(field, key) for key in map(distribution._to_python, next(iter(outcomes)))}
