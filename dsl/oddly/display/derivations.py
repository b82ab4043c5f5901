"""An explanation is laid out as numbered steps. Its arithmetic comes in Oddly, as `classroom/notation.py` says."""

import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from oddly.base import write_decimal
from oddly.display.arithmetic import arithmetic
from oddly.display.markup import Code, Line, Sheet, Text, between
from oddly.display.numbers import Style, exponent, has_decimal, marked, middle
from oddly.display.prompts import QUANTITIES
from oddly.results.kinds import is_irrational
from oddly.results.result import ExplanationData
from oddly.syntax import tree
from oddly.syntax.sites import expression
from oddly.syntax.spoken import told_apart, without_code

FACTOR = r"(-?\d+([./]\d+)?|\(\d+/\d+\))(\^\d+)?"
FIGURES = 6  # of a number that is too long to show whole
LONG_NUMBER, LONG_DECIMAL = 15, 8  # figures
LARGE_DENOMINATOR = 1000
MOST_LISTED = 3  # equations, beyond which they go in a table


class ShownStep(NamedTuple):
    heading: str
    lines: list[Text | Sheet]


class Steps(NamedTuple):
    steps: list[ShownStep]


def explained(explanation: ExplanationData, style: Style) -> list[Text | Steps]:
    data, answer = explanation.data, explanation.data["answer"]
    if data["steps"]:
        return [Steps([_step(data, place, style) for place in range(len(data["steps"]))])]
    equals = (" " if style.is_long(answer) else " = ", style.typeset(answer))
    size = "" if style.is_long(answer) else _size(answer, data["is_chance"], style)
    line = Line(_quantity(data["question"], data["dice"], style), *equals, size)
    return ["No short derivation was found.", f"The method was {data['method']}.", line]


def _quantity(text: str, dice: Sequence[str], style: Style) -> Text:
    """Without code, a quantity that has no words goes by its kind. The step or the question above says what it is."""
    if style.code:
        return Code(text)
    call = expression(text.rpartition("; ")[2])
    kind = QUANTITIES.get(call.function.name, "") if isinstance(call, tree.Call) else ""
    return without_code(told_apart(text, dice) if kind else text) or kind.capitalize() or "Answer"


def _size(answer: Any, is_chance: bool, style: Style, *, is_wanted: bool = False) -> str:
    """The answer is repeated as a decimal or percentage, if that form was chosen or its size would be hard to tell."""
    is_plain = type(answer) is Fraction and answer.denominator < LARGE_DENOMINATOR
    if not has_decimal(answer) or style.form == "fraction" or (is_plain and not (style.form or is_wanted)):
        return ""
    shown, rounded = style.in_form(answer, style.form or "decimal", share=is_chance)
    text = str(shown)
    return style.marks(f" {text[0]} {text[1:]}" if text[0] == ">" else f" {'≈' if rounded else '='} {text}")


def _is_long(step: Mapping[str, Any], style: Style) -> bool:
    is_cut = has_decimal(step["value"]) and not style.full and style.form != "fraction"
    figures = len(step["written"].lstrip("-0.").replace(".", ""))
    return is_cut and (
        figures > (LONG_DECIMAL if "." in step["written"] else LONG_NUMBER) or is_irrational(step["value"])
    )


def _cut_short(value: Any) -> str:
    """A number is written by its first figures, with dots for the rest, as a calculator's display is copied down."""
    places = max(FIGURES - 1 - exponent(x := middle(value)), 1)
    cut = Fraction(math.trunc(x * 10**places), 10**places)
    return write_decimal(cut, places) + ("" if cut == value else "…")


def _step(data: Mapping[str, Any], place: int, style: Style) -> ShownStep:
    """This shows the step at a place. Where it uses a long value of an earlier one, that is cut short."""
    *earlier, step = steps = data["steps"][: place + 1]
    is_last = len(steps) == len(data["steps"])
    long = {x["written"]: _cut_short(x["value"]) for x in earlier if _is_long(x, style)}

    def shortened(source: str) -> str:
        for written in sorted(long, key=len, reverse=True):
            # It must be a whole operand, and a sum is one only in brackets.
            whole = rf"(?<![\w)])\({re.escape(written)}\)"
            after = " )^" if re.fullmatch(r"[\d.]+|exp\([^()]*\)", written) else " )"
            whole += rf"|(?<![^ (]){re.escape(written)}(?![^{after}])" * (" " not in written)
            source = re.sub(whole, f"({long[written]})" if long[written][0] == "-" else long[written], source)
        return source

    lines = _equations(step["equations"], style, is_answer=step["working"].isalnum())
    for rows, left in ((step["cases"], (0,)), (step["table"], ())):
        if cells := [[_cell(shortened(cell), style) for cell in row] for row in rows]:
            lines.insert(0, Sheet(cells[0], cells[1:], left=left))
    value, written, working = step["value"], step["written"], shortened(step["working"])
    sides = [_quantity(step["quantity"], data["dice"], style)]
    if formula := step["formula"] and (Code(step["formula"]) if style.code else without_code(step["formula"])):
        sides.append(formula)
    if step["is_near"]:
        [near] = (x["value"] for x in step["equations"] if x["unknown"] == working)
        line = Line(sides[0], style.marks(" ≈ "), arithmetic(working, style), " = ", style.typeset(near))
        return ShownStep(f"{step['rule']}: {step['reason']}", [*lines, line])
    forms = [working] if _is_long(step, style) else [working, written]
    if re.fullmatch(r"\d+/\d+", written) and not _is_long(step, style):
        forms.append(Style(full=True).value(value))
    sides += (arithmetic(form, style) for form in dict.fromkeys(forms))
    size = ""
    if _is_long(step, style) and not is_last:
        sides.append(arithmetic(_cut_short(value), style))
    elif is_last and (style.form == "percent" or _is_long(step, style) or "." not in written):
        is_wanted = (
            _is_long(step, style) or not data["is_chance"] or any(re.search(r"\d\.\d", x["working"]) for x in steps)
        )
        size = _size(value, data["is_chance"], style, is_wanted=is_wanted)
    return ShownStep(f"{step['rule']}: {step['reason']}", [*lines, Line(between(" = ", sides), size)])


def _cell(text: str, style: Style) -> Text:
    """A cell is set as arithmetic if it is a product of numbers, and any other is text."""
    return arithmetic(text, style) if re.fullmatch(rf"{FACTOR}( \* {FACTOR})*", text) else text


def _equations(equations: Sequence[Mapping[str, Any]], style: Style, *, is_answer: bool) -> list[Text | Sheet]:
    """A few equations are listed and then solved, and more go in a table, with a row for each state."""
    unknowns = [arithmetic(x["unknown"], style) for x in equations]
    sides = [Line(unknown, " = ", arithmetic(x["working"], style)) for unknown, x in zip(unknowns, equations)]
    is_long = any(len(Style(full=True).value(x["value"])) > LONG_NUMBER // 2 for x in equations) and not style.full
    values = [
        style.marks(marked(x["value"], FIGURES))
        if is_long and has_decimal(x["value"])
        else Line("= ", style.typeset(x["value"]))
        for x in equations
    ]
    moves = [x["move"] for x in equations]
    if len(equations) > MOST_LISTED or any(moves):
        headings = ["State", "Equation", "Value", *["Best move"] * any(moves)]
        rows = zip((x["meaning"] or "at the start" for x in equations), sides, values, moves)
        return [Sheet(headings, [row[: len(headings)] for row in rows], left=(0, 1, 3))]
    if len(equations) == 1:  # whose value comes on the next line, if it is the answer
        return [sides[0] if is_answer else Line(sides[0], " ", values[0])]
    lines = [Line(side, f"   ({x['meaning']})" * bool(x["meaning"])) for side, x in zip(sides, equations)]
    solved = [Line(unknown, " ", value) for unknown, value in zip(unknowns, values)]
    return [*lines, Line("These give ", between(", ", solved), ".")] if lines else []
