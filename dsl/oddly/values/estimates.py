"""An estimate is what a simulation gives. It can be shown, and is refused wherever an exact value is needed."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from oddly.base import OddlyError
from oddly.values.value import AbstractValue, Value, abstract_values_in


@dataclass(frozen=True)
class Estimated(AbstractValue):
    """The `runs` of a simulation averaged `value`. Its 95% interval is within `margin` of that, on either side.

    Its kind is "number", or comparing it with a number would quietly be false.
    """

    value: Fraction
    margin: Fraction
    runs: int
    is_chance: bool
    rank = 100  # so that it is asked about any operator, and refuses

    def operate(self, name: str, a: Value, b: Value) -> NoReturn:
        self.force()

    def force(self) -> NoReturn:
        hint = "Do the arithmetic inside the query, as in `estimate(E(2 * x))`."
        raise OddlyError("An estimate is not exact, so it can be shown but not used as a value.", hint)

    def show(self) -> str:
        return f"about {float(self.value):.6g} ± {float(self.margin):.2g}"


def refuse_as_outcomes(outcomes: Iterable[Value]) -> None:
    for value in abstract_values_in(outcomes):
        if isinstance(value, Estimated):
            hint = (
                "Put all the chance inside the estimate, or sweep over the cases: `{n: estimate(...) for n in 1..6}`."
            )
            raise OddlyError("An estimate is not exact, so it cannot be an outcome.", hint)
