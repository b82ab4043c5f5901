"""Numbers of any length are read from digits and written as digits. Python refuses past 4,300, but FLINT does not."""

from fractions import Fraction

SHORT = 600  # under the lowest limit that Python can be set to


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
