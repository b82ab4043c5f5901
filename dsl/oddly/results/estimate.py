"""An estimate leaves the engine as a record of a simulation. It has no arithmetic, so it cannot pass for exact."""

from dataclasses import dataclass
from fractions import Fraction

from oddly.values.estimates import Estimated


@dataclass(frozen=True, repr=False)
class Estimate:
    """The `runs` of a simulation averaged `value`, which `is_chance` if they counted an event.

    The 95% interval lies within `margin` of that, from `low` to `high`. `float` gives the value.
    """

    value: Fraction
    margin: Fraction
    runs: int
    is_chance: bool

    @property
    def low(self) -> Fraction:
        return max(self.value - self.margin, Fraction(0)) if self.is_chance else self.value - self.margin

    @property
    def high(self) -> Fraction:
        return min(self.value + self.margin, Fraction(1)) if self.is_chance else self.value + self.margin

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        return f"<Estimate of {as_estimated(self).show()} from {self.runs:,} runs>"


def as_estimated(x: Estimate) -> Estimated:
    """An estimate goes back to the engine as an estimate, which a program can show but not use."""
    return Estimated(x.value, x.margin, x.runs, x.is_chance)
