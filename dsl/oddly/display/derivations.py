"""An explanation is laid out as numbered steps. Its arithmetic comes in Oddly, as `classroom/notation.py` says."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from oddly.display.markup import Code, Line, Math, Sheet, Text, between
from oddly.display.numbers import Style, has_decimal
from oddly.results.result import ExplanationData

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
LARGE_DENOMINATOR = 100_000
LONG_QUOTIENT = 60  # letters above the line, past which it could not be broken to fit a page


class ShownStep(NamedTuple):
    heading: str
    lines: list[Text | Sheet]


class Steps(NamedTuple):
    steps: list[ShownStep]


def explained(explanation: ExplanationData, style: Style) -> list[Text | Steps]:
    data = explanation.data
    if data["steps"]:
        *earlier, last = data["steps"]
        return [Steps([*(_step(step, style) for step in earlier), _step(last, style, _size(data, style))])]
    return [
        "No short derivation was found.",
        f"The method was {data['method']}.",
        Line(Code(data["question"]), *_equals(data["answer"], style), _size(data, style)),
    ]


def _size(data: Mapping[str, Any], style: Style) -> str:
    """The answer is repeated as a decimal or percentage, if that form was chosen or its size would be hard to tell."""
    answer = data["answer"]
    if not has_decimal(answer) or style.is_long(answer) or style.form == "fraction":
        return ""
    if not style.form and type(answer) is Fraction and answer.denominator < LARGE_DENOMINATOR:
        return ""
    shown, rounded = style.in_form(answer, style.form or "decimal", share=data["question"].startswith("P("))
    text = str(shown)
    return style.marks(f" {text[0]} {text[1:]}" if text[0] == ">" else f" {'≈' if rounded else '='} {text}")


def _equals(value: Any, style: Style) -> tuple[str, Text]:
    return " " if style.is_long(value) else " = ", style.typeset(value)


def _step(step: Mapping[str, Any], style: Style, size: str = "") -> ShownStep:
    lines: list[Text | Sheet] = []
    for equation in step["equations"]:
        meaning = f"   ({equation['meaning']})" * bool(equation["meaning"])
        lines.append(
            Line(arithmetic(equation["unknown"], style), " = ", arithmetic(equation["working"], style), meaning)
        )
    if solved := [Line(arithmetic(x["unknown"], style), *_equals(x["value"], style)) for x in step["equations"][1:]]:
        lines.append(Line("These give ", between(", ", solved), "."))
    working = (" = ", arithmetic(step["working"], style)) * (step["working"] != Style(full=True).value(step["value"]))
    lines.append(Line(Code(step["quantity"]), *working, *_equals(step["value"], style), size))
    return ShownStep(f"{step['rule']}: {step['reason']}", lines)


def arithmetic(source: str, style: Style) -> Line:
    """Oddly's arithmetic becomes a line with a piece for each term, so that a page can break it at a plus sign."""
    source = re.sub(r"perm\((\d+), (\d+)\)", lambda call: _falling(int(call[1]), int(call[2])), source)
    quotient = re.fullmatch(r"(1 - )?(.*) / (.*)", source)
    if quotient and len(quotient[2]) <= LONG_QUOTIENT:
        top, bottom = (_latex(_bare(side)) for side in quotient.groups()[1:])
        return Line(Math(_text(source, style), lambda: rf"{quotient[1] or ''}\frac{{{top}}}{{{bottom}}}"))
    terms = source.split(" + ")
    return between(" + ", [Math(_text(term, style), lambda term=term: _latex(term)) for term in terms])  # type: ignore[misc]


def _falling(first: int, count: int) -> str:
    factors = [str(first - n) for n in range(count)]
    return " * ".join(factors if count <= 4 else [*factors[:2], "...", factors[-1]])


def _bare(side: str) -> str:
    """One side of a quotient loses its brackets, if they are around all of it."""
    inner = side[1:-1]
    while inner != (inner := re.sub(r"\([^()]*\)", "", inner)):
        pass
    return side[1:-1] if side[0] + side[-1] == "()" and "(" not in inner else side


def _text(source: str, style: Style) -> str:
    text = source.replace("comb(", "C(")
    if style.plain:
        return text
    text = re.sub(r"\^(\d+)", lambda power: power[1].translate(RAISED), text)
    return text.replace("*", "×").replace("-", "−").replace("...", "…")


def _latex(source: str) -> str:
    rules = [
        (r"comb\((\d+), (\d+)\)", r"\\binom{\1}{\2}"),
        (r"(\d+)/(\d+)", r"\\frac{\1}{\2}"),
        (r"\(([^()]*\\frac[^()]*)\)", r"\\left(\1\\right)"),
        (r"\^(\d+)", r"^{\1}"),
        (r"\b([a-z])(\d+)", r"\1_{\2}"),
        (r"\*", r"\\times"),
        (r"\.\.\.", r"\\cdots"),
    ]
    for pattern, replacement in rules:
        source = re.sub(pattern, replacement, source)
    return source
