"""Algebraic numbers are guessed here from their digits. Nothing is proved, so the caller must check each guess.

Lattice reduction finds small whole numbers by which some given ones add up to nearly 0. Among the powers of a number t,
that is a polynomial p with the root t. Among those powers and `x * p'(t)`, it writes x as a number of t's field. The
factor `p'(t)` keeps the whole numbers small.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq_poly

from oddly.base import budget
from oddly.base.numerals import from_flint
from oddly.maths.chains.branching.lattices import short_vector
from oddly.values.bounds import Enclosure
from oddly.values.irrationals import of_field
from oddly.values.number_fields import FieldNumber
from oddly.values.real_roots import RealRoot, near, roots_of
from oddly.values.value import Value, tidy

MOST_TRIES = 4
BELIEVABLE = 0.8  # of the bits, that the whole numbers of a relation may use up between them


class Guesser(NamedTuple):
    """The numbers are `near` these balls, to so many `bits`. They are looked for in one field of up to this
    `degree`.
    """

    near: Sequence[Any]
    bits: int
    degree: int

    def exact(self, places: Sequence[int]) -> list[Value] | None:
        """The result has the numbers at these places. One that lies outside the field so far is added to its root."""
        numbers = [self.near[place] for place in places]
        t = numbers[0]
        for tries in range(1, MOST_TRIES + 1):
            factors = self.relation([t**n for n in range(self.degree + 1)])
            if not (root := factors and self.root_near(factors, t)):
                return None
            found = list[Value]()
            while len(found) < len(numbers) and (x := self.in_field(numbers[len(found)], root, t)) is not None:
                found.append(x)
            if len(found) == len(numbers):
                return found
            t += tries * numbers[len(found)]
        return None

    def relation(self, numbers: Sequence[Any]) -> list[int] | None:
        budget().tick("Finding roots", 0, None)
        size, scale = len(numbers), 2**self.bits / max(abs(x).mid() for x in numbers)
        last = [(x * scale).mid().floor().unique_fmpz() for x in numbers]
        *factors, _ = short_vector([[*(int(i == j) for j in range(size)), last[i]] for i in range(size)])
        is_small = size * max(factor.bit_length() for factor in factors) < BELIEVABLE * self.bits
        return factors if is_small else None

    def root_of(self, polynomial: Any, place: int) -> list[Value] | None:
        """The result has the number at this place, which is known to be a root of the polynomial."""
        root = self.root_near(polynomial, self.near[place])
        return root and [of_field(FieldNumber(root) if isinstance(root, RealRoot) else root)]

    def root_near(self, polynomial: Any, t: Any) -> Value:
        """The result is a fraction or a `RealRoot` that lies within the known digits of `t`, or else `None`."""
        middle = from_flint(t.mid().fmpq())
        margin = middle / 2 ** (self.bits // 2)
        return next(iter(near(roots_of(polynomial), Enclosure(middle - margin, middle + margin), self.bits)), None)

    def in_field(self, x: Any, root: Value, t: Any) -> Value:
        if not isinstance(root, RealRoot):
            factors = self.relation([x, t**0])
            return tidy(from_flint(fmpq_poly([-factors[1]])[0] / factors[0])) if factors and factors[0] else None
        slope = root.polynomial().derivative()
        powers = [t**n for n in range(slope.degree() + 1)]
        factors = self.relation([x * sum(c * power for c, power in zip(slope.coeffs(), powers)), *powers])
        if not (factors and factors[0]):
            return None
        field = FieldNumber(root)
        return of_field(field.at_root(fmpq_poly(factors[1:])) * (1 / field.at_root(slope * -factors[0])))
