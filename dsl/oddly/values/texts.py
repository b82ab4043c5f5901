"""The methods of text are Python's own. This module checks what goes in, and sizes what comes out beforehand."""

import re

from oddly.base import OddlyError, budget, read_whole
from oddly.values import coercion, sizes
from oddly.values.arithmetic import ceil, floor, numeric
from oddly.values.comparisons import less
from oddly.values.notation import brief, describe
from oddly.values.value import TRUTHS, Value, kind, plain

PADDING = ("center", "ljust", "rjust", "zfill")
METHODS = frozenset(
    "capitalize find isalnum isalpha isdigit islower isspace isupper lower lstrip partition removeprefix "  # noqa: SIM905
    "removesuffix replace rfind rsplit rstrip split splitlines startswith strip swapcase title upper".split()
).union(PADDING)


def method(name: str, text: Value, *arguments: Value) -> Value:
    if kind(text) != "text":
        raise OddlyError(f"Only text has the method `{name}`, and here is {describe(text)}.")
    text, *given = plain((text, *arguments))
    try:
        if name == "join":
            given = [plain(coercion.items(given[0], "What is joined"))]
            sizes.need_length(sum(len(text) + len(part) for part in given[0]), str)
        elif name == "replace" and len(given) > 1:
            sizes.need_length(len(text) + text.count(given[0]) * len(given[1]), str)
        elif name in PADDING and given:
            sizes.need_length(given[0], str)
        result = getattr(text, name)(*given)
    except (TypeError, ValueError, OverflowError):
        hint = "Its items must be text: write `str(x) for x in xs`." if name == "join" else None
        raise OddlyError(f"`{name}` cannot take {', '.join(map(brief, given)) or 'no argument'}.", hint) from None
    return TRUTHS[result] if type(result) is bool else tuple(result) if type(result) is list else result


def reach(endings: Value) -> int:
    """The result is the number of letters, at least 1, that decide whether a text has this ending or one of these."""
    endings = plain(endings)
    return max([1, *(len(x) for x in (endings if type(endings) is tuple else [endings]) if type(x) is str)])


def integer(x: Value) -> Value:
    """A number is rounded towards zero, and text is read as a whole number."""
    if kind(x) != "text":
        x = numeric(x, "The argument of `int`")
        return coercion.whole(x, "The argument of `int`") if type(x) is float else (ceil if less(x, 0) else floor)(x)
    if not (numeral := re.fullmatch(r"\s*([-+]?)([0-9]+(?:_[0-9]+)*)\s*", text := plain(x))):
        raise OddlyError(f"{brief(text)} is not a whole number in digits.")
    budget().need_bits(len(numeral[2]) * 3322 // 1000, "This number")
    return read_whole(numeral[2].replace("_", "")) * (-1 if numeral[1] == "-" else 1)


def code_of(letter: Value) -> int:
    if type(letter := plain(letter)) is not str or len(letter) != 1:
        raise OddlyError(f"`ord` takes one letter, not {describe(letter)}.")
    return ord(letter)


def letter_of(code: Value) -> str:
    if not 0 <= (number := coercion.whole(code, "The argument of `chr`")) < 0x110000 or 0xD800 <= number < 0xE000:
        raise OddlyError(f"No letter has the code {brief(number)}.")
    return chr(number)
