"""The chances of a Poisson count are a map with endlessly many keys, which the library rolls as a die."""

from dataclasses import dataclass

from oddly.base import OddlyError
from oddly.values import coercion
from oddly.values.bounds import Enclosure
from oddly.values.irrationals import Irrational
from oddly.values.value import AbstractValue, Value, is_symbolic


@dataclass(unsafe_hash=True, repr=False)
class PoissonChances(AbstractValue):
    """The `average` is that of the count, and the library has checked that it is not negative."""

    kind = "map"
    average: Value


def poisson_chances(mean: Value) -> PoissonChances:
    if type(mean) is float:
        raise OddlyError("The mean must be finite.")
    is_known = is_symbolic(mean) or isinstance(mean, Irrational | Enclosure)
    return PoissonChances(mean if is_known else coercion.number(mean, "The mean"))
