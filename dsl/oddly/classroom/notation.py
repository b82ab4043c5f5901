"""The arithmetic of a line is written in Oddly, so what a person is shown is the very text that was checked.

A fraction has no spaces, and a line has at most one ` / `, which spans all but a leading `1 - `. The typesetter counts
on both.
"""

import itertools
import string
from collections.abc import Iterable, Mapping
from fractions import Fraction

from oddly.base import OddlyError, Source, budget, write_fraction
from oddly.classroom.terms import Stuck
from oddly.classroom.vocabulary import vocabulary
from oddly.engine.queries.outcomes import outcome_of
from oddly.engine.toplevel import TopLevel
from oddly.ir.model import NO_MODEL
from oddly.lower.names import Known, Names
from oddly.lower.units import lower_expression
from oddly.syntax import tree
from oddly.syntax.parser import parse
from oddly.values.value import Value, as_number


def figure(x: Value) -> str:
    """A number is written so that it can be a factor, which needs brackets if it is negative."""
    x = as_number(x)
    return f"({write_fraction(x)})" if x < 0 else write_fraction(x)


def grouped(text: str) -> str:
    return text if text.isalnum() else f"({text})"


def power(base: str, exponent: int) -> str:
    return "1" if exponent == 0 else base if exponent == 1 else f"{grouped(base)}^{exponent}"


def times(*factors: str) -> str:
    """Like neighbours become a power, and a factor of 1 is left out."""
    runs = itertools.groupby(factor for factor in factors if factor != "1")
    return " * ".join(power(factor, len(list(run))) for factor, run in runs) or "1"


def scaled(chance: str, value: str) -> str:
    """Two factors are multiplied, and both are shown even if one is 1, since each has a meaning."""
    return f"{chance} * {value}"


def plus(terms: Iterable[str]) -> str:
    return " + ".join(terms) or "0"


def over(top: str, bottom: str) -> str:
    if top.isdigit() and bottom.isdigit():
        return f"{top}/{bottom}"
    needs_brackets = [any(sign in side for sign in ("/", " + ", " - ")) for side in (top, bottom)]
    return " / ".join(f"({side})" if needs else side for side, needs in zip((top, bottom), needs_brackets))


def one_minus(text: str) -> str:
    whole = " / " in text or not (" + " in text or " - " in text)
    return f"1 - {text if whole else f'({text})'}"


def letter_for(kind: str) -> str:
    """This picks a letter for an unknown chance or mean, which the program does not use even with a digit after it."""
    letters = ("pq" if kind == "P" else "mu") + string.ascii_lowercase.replace("d", "")  # `d1` would be a die
    for letter in letters:
        if not any(vocabulary().is_taken(letter + digit) for digit in ("", *string.digits)):
            return letter
    raise Stuck


def worked_out(arithmetic: str, unknowns: Mapping[str, int | Fraction]) -> Value:
    [statement] = parse(Source(arithmetic))
    assert isinstance(statement, tree.Show)
    graph = lower_expression(statement.value, Names({name: Known(x) for name, x in unknowns.items()}), {})
    return outcome_of(graph.code[0].value, NO_MODEL, {})


def read_back(quantity: str) -> Value:
    """This runs a quantity as if it were typed where the question stands. It gives `None` if that is an error."""
    names = vocabulary().names
    unchecked = [statement for _, statement in names.model.latest_first() if not statement.checked]
    top_level = TopLevel(names, {}, ())
    try:
        top_level.block(parse(Source(quantity)))
        return top_level.results[-1].value
    except OddlyError:
        budget().need_to_go_on()
        return None
    finally:
        for statement in unchecked:  # an error of the program's own must still be reported
            statement.checked = False
