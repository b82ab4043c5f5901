"""These functions write values as a program would write them."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import singledispatch
from itertools import pairwise

from oddly.base import write_decimal, write_fraction
from oddly.values.value import AbstractValue, Map, Set, Value, kind

BRIEF = 60
MOST_PLACES = 400
LARGEST_TOTAL = 5000
ESCAPES = {"\n": "\\n", "\t": "\\t", "\\": "\\\\", '"': '\\"'}


@singledispatch
def write(value: Value) -> str:
    match value:
        case None:
            return "none"
        case int() | Fraction():
            return write_fraction(value)
        case str():
            return quote(value)
        case tuple():
            return f"[{', '.join(map(write, value))}]"
        case Map():
            return "{" + ", ".join(f"{write(key)}: {write(item)}" for key, item in value.items()) + "}"
        case Set():
            return "{" + ", ".join(map(write, value)) + "}" if value else "set()"
        case AbstractValue():
            return value.show()
    return repr(value)


def as_decimal(x: Value) -> str | None:
    """A fraction is written as a decimal, if it has one that ends within a few hundred places."""
    if type(x) is not Fraction or 10**MOST_PLACES % x.denominator:
        return None
    return write_decimal(x, MOST_PLACES).rstrip("0")


def common_total(products: Iterable[str]) -> int | None:
    """Products of written fractions may be added without cancelling, if one small denominator of theirs serves all.

    A share of a share, such as 75/120 * 54/75, is out of the first total. Cards that run out one by one are not that.
    """

    def total_of(product: str) -> int:
        pairs = [(int(top), int(bottom)) for top, bottom in re.findall(r"(\d+)/(\d+)", product)]
        later = (bottom for (part, whole), (_, bottom) in pairwise(pairs) if not part == bottom < whole - 1)
        return math.prod([*(bottom for _, bottom in pairs[:1]), *later])

    totals = list(map(total_of, products))
    return max(totals) if math.lcm(*totals) == max(totals) <= LARGEST_TOTAL else None


def quote(text: str) -> str:
    return '"' + printable("".join(ESCAPES.get(letter, letter) for letter in text)) + '"'


def printable(text: str) -> str:
    """Control characters are spelt out, so that a program's text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in "\u200c\u200d\xa0" else c.encode("unicode_escape").decode() for c in text
    )


def brief(value: Value) -> str:
    """The value is written, and cut short enough for a message."""
    return shortened(write(value[:BRIEF] if isinstance(value, tuple | str) else value), BRIEF)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def describe(value: Value) -> str:
    """A description names the kind as well as the value, as in "the number 3"."""
    if isinstance(value, AbstractValue):
        return f"a {value.kind}"
    noun = kind(value)
    return brief(value) if noun in ("nothing", "truth") else f"the {noun} {brief(value)}"
