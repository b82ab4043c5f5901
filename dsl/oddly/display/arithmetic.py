"""The arithmetic of working comes in Oddly, and is set here as a textbook has it, both in characters and in LaTeX.

An operator with spaces around it binds more loosely than one without, so `6/n * 5/(n - 1)` is two fractions.
"""

import re
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from oddly.display.markup import Line, Math, Text
from oddly.display.numbers import Style
from oddly.syntax.quotes import blanked_out
from oddly.syntax.spoken import RAISED

LONG_QUOTIENT = 60  # letters above the line, past which it could not be broken to fit a page
SIDE_BY_SIDE = re.compile(r"(\(.*\)|[^\W\d])(\^\d+)?")  # a factor that needs no sign before or after it
SIGNS = {"+": ("+", "+"), "-": ("−", "-"), "*": ("×", r"\times"), "/": ("/", "/")}


class Setting(NamedTuple):
    text: str
    latex: str


def arithmetic(source: str, style: Style) -> Line:
    """The line has a piece for each term of a sum, so that a page can break it there."""
    source = re.sub(r"perm\((\d+), (\d+)\)", lambda call: _falling(int(call[1]), int(call[2])), source)
    bracketed = re.fullmatch(r"([^()]*\()(.* \+ .*)(\)(?: / [^()]*)?)", source)
    if bracketed and len(source) > LONG_QUOTIENT and _inside(f"({bracketed[2]})") == bracketed[2]:
        opening, closing = (_plain(x, style) or x.replace("*", "×").replace("-", "−") for x in bracketed.group(1, 3))
        return Line(opening, arithmetic(bracketed[2], style), closing)
    pieces: list[str | Math] = []
    for place, part in enumerate(_split(source, " [-+] ")):
        text, latex = (part.replace("-", "−"), "") if place % 2 else _set(part)
        text = _plain(part, style) or text
        pieces.append(text if place % 2 else Math(text, partial(str, latex)))
    return Line(*pieces)


def as_factor(text: Text) -> Text:
    """A sum is put in brackets."""
    return Line("(", text, ")") if len(_split(str(text), " [-−+] ")) > 1 else text


def _plain(source: str, style: Style) -> str:
    return source.replace("comb(", "C(").replace("…", "...") if style.plain else ""


def _falling(first: int, count: int) -> str:
    factors = [str(first - n) for n in range(count)]
    return " * ".join(factors if count <= 4 else [*factors[:2], "…", factors[-1]])


def _split(source: str, operator: str) -> list[str]:
    """The source is cut at each operator that is outside all brackets. The operators are at the odd places."""
    cuts = [0, *(end for match in re.finditer(operator, blanked_out(source)) for end in match.span()), len(source)]
    return [source[start:end] for start, end in pairwise(cuts)]


def _inside(source: str) -> str:
    """The source loses its brackets, if they are around all of it."""
    return source[1:-1] if re.fullmatch(r"\(_*", blanked_out(source)) else source


def _set(source: str) -> Setting:
    for operator in (" [-+] ", " / ", r" \* ", "^-", "[*/]"):
        if len(parts := _split(source, operator)) == 1:
            continue
        if parts[-2].strip() == "/":
            top, bottom = "".join(parts[:-2]), parts[-1]
            latex = rf"\frac{{{_set(_inside(top)).latex}}}{{{_set(_inside(bottom)).latex}}}"
            return Setting(_set(top).text + parts[-2] + _set(bottom).text, latex)
        pairs = [_sign(part) if place % 2 else _set(part) for place, part in enumerate(parts)]
        if not parts[0]:
            return Setting("".join(text for text, _ in pairs), f"{{-{pairs[-1].latex}}}")
        if set(parts[1::2]) == {"*"} and all(map(SIDE_BY_SIDE.fullmatch, parts[parts[0].isdigit() * 2 :: 2])):
            pairs = [Setting(text, f"{latex} ") for text, latex in pairs[::2]]  # as in 2p(1 − p)
        return Setting(*("".join(side) for side in zip(*pairs)))
    if len(parts := _split(source, r"\^")) > 1:
        return _power(_set(f"({parts[0]})" if parts[0].startswith("exp(") else parts[0]), "".join(parts[2:]))
    if call := re.fullmatch(r"(\w*)\((.*)\)", source):
        return _call(call[1], call[2])
    if not source[:1].isalpha():
        return Setting(source, source.replace("…", r"\ldots "))
    if letter := re.fullmatch(r"([A-Za-z])_?(\d*)", source):
        return Setting(source, f"{letter[1]}_{{{letter[2]}}}" if letter[2] else letter[1])
    return Setting(source, rf"\text{{{source}}}".replace("_", r"\_"))


def _sign(operator: str) -> Setting:
    text, latex = SIGNS[operator.strip()]
    return Setting(operator.replace(operator.strip(), text), f" {latex} ")


def _power(base: Setting, exponent: str) -> Setting:
    raised = exponent.translate(RAISED).replace("-", "⁻") if re.fullmatch(r"-?\d+", exponent) else ""
    inner = _set(_inside(exponent))
    text = raised or (f"^{inner.text}" if exponent.isalpha() else f"^({inner.text})")
    return Setting(base.text + text, f"{base.latex}^{{{inner.latex}}}")


def _call(name: str, arguments: str) -> Setting:
    if series := name == "sum" and re.fullmatch(r"(.*) for (\w+) in (\d+)\.\.(\d+)", arguments):
        term, index, first, last = _set(series[1]), *series.groups()[1:]
        latex = rf"\sum_{{{index}={first}}}^{{{last}}} {term.latex}"
        return Setting(f"Σ({term.text} for {index} = {first} to {last})", latex)
    parts = [_set(part) for part in _split(arguments, ", ")[::2]]
    text, latex = (", ".join(side) for side in zip(*parts))
    match name:
        case "comb":
            return Setting(f"C({text})", rf"\binom{{{parts[0].latex}}}{{{parts[1].latex}}}")
        case "factorial" if arguments.isalnum():
            return Setting(f"{text}!", f"{latex}!")
        case "exp":
            return _power(Setting("e", "e"), arguments)
        case "sqrt":
            return Setting(f"√{text}" if re.fullmatch(r"[\w.…]+", text) else f"√({text})", rf"\sqrt{{{latex}}}")
    word = rf"\operatorname{{{name}}}" * bool(name)
    return Setting(f"{name}({text})", rf"{word}\left({latex}\right)" if "\\" in latex else f"{word}({latex})")
