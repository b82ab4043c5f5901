"""The arithmetic of a line is written in Oddly, so what a person is shown is the very text that was checked.

A number keeps the form that the question gave it: a decimal stays a decimal, and a count stays out of its total. The
operators of the working have spaces around them, and those within one number, such as `5/(n - 1)`, bind more tightly.
The typesetter counts on that.
"""

import itertools
import math
import re
import string
from collections.abc import Iterable, Mapping
from fractions import Fraction

from oddly.base import OddlyError, Source, budget
from oddly.classroom.templates import outline
from oddly.classroom.terms import Stuck
from oddly.classroom.vocabulary import vocabulary
from oddly.engine.queries.outcomes import outcome_of
from oddly.engine.toplevel import TopLevel
from oddly.ir.model import NO_MODEL
from oddly.lower.names import Known, Names
from oddly.lower.units import lower_expression
from oddly.syntax import tree
from oddly.syntax.parser import parse
from oddly.values.notation import as_decimal, common_total, write
from oddly.values.value import Value, as_number, forced, is_symbolic, kind, tidy

FEW_WAYS = 3
LARGEST_COUNT = 10**7  # of a total that is worth leaving uncancelled


def numeral(x: Value, out_of: Value = None) -> str:
    """A number is written as a count `out_of` a whole total if it is one, and otherwise in the question's form."""
    if kind(x := tidy(as_number(x))) != "number" or type(x) is float:
        raise Stuck
    if type(out_of) is int and 1 < out_of <= LARGEST_COUNT and type(x) is Fraction and not out_of % x.denominator:
        return f"{x * out_of}/{out_of}"
    return (vocabulary().in_decimals and as_decimal(x)) or write(x)


def factor(text: str) -> str:
    """A text is put in brackets if it is a sum or is negative."""
    return f"({text})" if re.search("[-+]", outline(text)) else text


def figure(x: Value, out_of: Value = None) -> str:
    """A number is written so that it can be a factor."""
    return factor(numeral(x, out_of))


def grouped(text: str) -> str:
    return text if re.fullmatch(r"[\w.(]+", outline(text)) else f"({text})"


def power(base: str, exponent: int | str) -> str:
    return "1" if exponent == 0 else base if exponent == 1 else f"{grouped(base)}^{grouped(str(exponent))}"


def times(*factors: str) -> str:
    """Three or more like neighbours become a power, and a factor of 1 is left out."""
    runs = [(x, len(list(run))) for x, run in itertools.groupby(x for x in factors if x != "1")]
    return " * ".join(text for x, count in runs for text in ([power(x, count)] if count > 2 else [x] * count)) or "1"


def scaled(chance: str, value: str) -> str:
    """Two factors are multiplied, and both are shown even if one is 1, since each has a meaning."""
    return f"{chance} * {value}"


def plus(terms: Iterable[str]) -> str:
    return " + ".join(terms) or "0"


def over(top: str, bottom: str) -> str:
    if top.isdigit() and bottom.isdigit():
        return f"{top}/{bottom}"
    return f"{f'({top})' if re.search('[-+/]', outline(top)) else top} / {_divisor(bottom)}"


def _divisor(text: str) -> str:
    return f"({text})" if re.search("[-+*/]", outline(text)) else text


def one_minus(text: str) -> str:
    return f"1 - {factor(text)}"


def choices(n: int, k: int | str) -> str:
    """The ways to choose `k` of `n` are written as a plain number where a class would list them."""
    return str(math.comb(n, k)) if isinstance(k, int) and (n <= FEW_WAYS or k == 0) else f"comb({n}, {k})"


def series(term: str, index: str, first: int, last: int) -> str:
    return f"sum({term} for {index} in {first}..{last})"


def letter_for(kind: str) -> str:
    """This picks a letter for an unknown or an index, which the program does not use even with digits after it."""
    taken = {name.rstrip(string.digits) for name in vocabulary().taken}
    preferred = {"P": "pq", "index": "kj"}.get(kind, "mu")
    for letter in preferred + string.ascii_lowercase.replace("d", "").replace("e", ""):  # `d1` would be a die
        if letter not in taken:
            return letter
    raise Stuck


def total_of(working: str) -> Value:
    """The result is the denominator that a pupil gets by doing this arithmetic on counts with no cancelling, if any."""
    if quotient := re.fullmatch(r"(?:1 - )?[^/.]* / ([^/.]*)", working):
        return worked_out(quotient[1], {})
    if re.fullmatch(r"[-+*/() \d]+", working) and " / " not in working:
        return common_total(re.split(" [-+] ", working))
    return None


def worked_out(arithmetic: str, unknowns: Mapping[str, Value]) -> Value:
    [statement] = parse(Source(arithmetic))
    assert isinstance(statement, tree.Show)
    symbols = {name: x for name, x in vocabulary().names.variables.items() if isinstance(x, Known)}
    symbols = {name: x for name, x in symbols.items() if is_symbolic(x.value)}
    graph = lower_expression(statement.value, Names(symbols | {name: Known(x) for name, x in unknowns.items()}), {})
    return outcome_of(graph.code[0].value, NO_MODEL, {})


def read_back(quantity: str) -> Value:
    """This runs a quantity as if it were typed where the question stands. It gives `None` if that is an error."""
    names = vocabulary().names
    unchecked = [statement for _, statement in names.model.latest_first() if not statement.checked]
    top_level = TopLevel(names, {}, ())
    try:
        top_level.block(parse(Source(quantity)))
        value = top_level.results[-1].value
        return forced(value) if kind(value) == "cases" else value
    except OddlyError:
        budget().need_to_go_on()
        return None
    finally:
        for statement in unchecked:  # an error of the program's own must still be reported
            statement.checked = False
