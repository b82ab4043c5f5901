"""Numbers of any length are read, written and put in lowest terms here. Python refuses past 4,300 digits, and its gcd
takes quadratic time, so long numbers go to FLINT.
"""

import numbers
from fractions import Fraction
from typing import Any, NamedTuple

SHORT = 600  # under the lowest limit that Python can be set to
LONG_BITS = 100_000  # from which a gcd or two repay the import of FLINT


@numbers.Rational.register
class Reduced(NamedTuple):
    """`Fraction` trusts a rational to be in lowest terms, and so skips its gcd."""

    numerator: int
    denominator: int


def as_reduced(top: int, bottom: int) -> Fraction:
    """The fraction is made from two numbers that are known to have no common factor."""
    return Fraction(Reduced(top, bottom))  # type: ignore[call-overload, no-any-return]


def from_flint(x: Any) -> Fraction:
    return as_reduced(int(x.p), int(x.q))


def lowest_terms(top: int, bottom: int) -> Fraction:
    if bottom.bit_length() < LONG_BITS:
        return Fraction(top, bottom)
    from flint import fmpq

    return from_flint(fmpq(top, bottom))


def read_whole(digits: str) -> int:
    if len(digits) < SHORT:
        return int(digits)
    from flint import fmpz

    return int(fmpz(digits))


def write_whole(number: int) -> str:
    if number.bit_length() < 3 * SHORT:
        return str(number)
    from flint import fmpz

    return str(fmpz(number))


def write_fraction(number: int | Fraction) -> str:
    top = write_whole(number.numerator)
    return top if number.denominator == 1 else f"{top}/{write_whole(number.denominator)}"


def write_decimal(number: int | Fraction, places: int) -> str:
    """The number is written with so many decimal `places`. Halves are rounded away from zero."""
    scaled = (2 * abs(number.numerator) * 10**places + number.denominator) // (2 * number.denominator)
    digits = write_whole(scaled).rjust(places + 1, "0")
    sign = "-" if number < 0 and scaled else ""
    return sign + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)
