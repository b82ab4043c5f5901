"""An estimate is what a simulation gives. It can be shown, and is refused wherever an exact value is needed."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from oddly.base import OddlyError
from oddly.values.value import AbstractValue


@dataclass(frozen=True)
class Estimated(AbstractValue):
    """The `runs` of a simulation averaged `value`. Its 95% interval is within `margin` of that, on either side."""

    value: Fraction
    margin: Fraction
    runs: int
    is_chance: bool
    kind = "simulated estimate"

    def force(self) -> NoReturn:
        hint = "Do the arithmetic inside the query, as in `estimate(E(2 * x))`."
        raise OddlyError("An estimate is not exact, so it can be shown but not used as a value.", hint)

    def show(self) -> str:
        return f"about {float(self.value):.6g} ± {float(self.margin):.2g}"
