"""These errors and hints answer the slips that people make in AnyDice."""

import re
from collections.abc import Iterable, Mapping

from oddly.anydice import tree
from oddly.base import OddlyError, Source, Span, did_you_mean, nearest
from oddly.syntax.lexer import CLOSERS, Token, Unfinished
from oddly.values.notation import BRIEF, shortened

MARKS = {
    "%": "For a remainder, write `A - A / B * B`. A percentile die is `d100`.",
    ".": "A range has two dots: `{1..6}`.",
    ";": "Statements need nothing between them.",
    "'": "A label goes in double quotes.",
    "?": "Write `if CONDITION { ... } else { ... }`.",
}
ASK_LESS = "Ask less of the roll: a sum, a count, `@` or a comparison with a number does not list it."
FUDGE = "Write `4d{-1..1}` for Fudge dice."
CALL = "A function is called in square brackets: `[highest 1 of 2d20]`."
# The first that is found in the line of the slip.
HABITS = {
    r"\blegacy\b": "The site's `legacy` notation is not read here. `4d6h3` is `[highest 3 of 4d6]`.",
    r"//|/\*|^\s*#\s": r"A comment goes between backslashes: `\ like this \`.",
    r"(?!output|named|function|result|loop)\b(?i:output|named|function|result|loop)\b": "Keywords are in lower case.",
    r"\d *# *\d*d\d": "For several rolls of the same dice, write `3d(2d6)`.",
    r"(?<!\.)\.\d": "AnyDice has only whole numbers. For one and a half times `X`, write `X * 3 / 2`.",
    r"\dD\d": "The `d` of dice is in lower case.",
    r"^\s*[A-Za-z_]+\s*=[^=]": "Write `NAME: value` to set a variable.",
    r"^\s*function\s+[^:]|\bresult\s+[^:]": "`function` and `result` are followed by a colon.",
    r"\breturn\b": "Write `result:` to give a value back.",
    r"^\s*[A-Z_]+\s*$": "Write `output` before what is to be shown, or `NAME: value` to set a variable.",
    r"==": "Write `=` to compare.",
    r"=[<>]": "Write `<=` or `>=`.",
    r"&&|\|\|": "Write `&` for and, and `|` for or.",
    r"\dd[fF]\b": FUDGE,
    r"\d[ .]*(k[hl]?\d|d[hl]\d|drop|keep)": "Write `[highest 3 of 4d6]` or `[lowest 3 of 4d6]` to keep some dice.",
    r"d\d+!(?!=)": "Write `[explode d6]`.",
    r"(?<!\[)(?<!\[ )\b(highest|lowest|middle|explode|count|absolute)\b": CALL,
    r"\b[A-Z_]+[0-9]+\s*:": "A variable's name has only capitals and `_`, and no digits.",
}


def stray(span: Span) -> OddlyError:
    mark = span.text
    if mark == "\\":
        return Unfinished("This comment is never closed.", "End it with another `\\`.", span)
    if mark in '"“”„':
        return OddlyError("This label is never closed.", 'End it with a `"`.', span)
    shown = f"`{mark}`" if mark.isprintable() else f"The character U+{ord(mark):04X}"
    hint = "Names have only the letters from A to Z." if mark.isalpha() else MARKS.get(mark)
    return OddlyError(f"{shown} has no meaning in AnyDice.", _habit(span) or hint, span)


def _habit(span: Span) -> str | None:
    line = re.sub(r'"[^"]*"|\\[^\\]*\\', "", span.source.text.split("\n")[span.line - 1][:200])
    return next((hint for pattern, hint in HABITS.items() if re.search(pattern, line)), None)


def unexpected(source: Source, tokens: list[Token], position: int, _: set[str]) -> OddlyError:
    """The result is the error for a token that is out of place. It quotes whole words, as a person sees them, though
    `4D6` is three tokens.
    """
    token, word = tokens[position], _whole(source, tokens, position)
    before = [n for n in range(position) if tokens[n].start < word.start or token.kind == "$END"][-1:]
    last = _whole(source, tokens, before[0]).text if before else ""
    if token.kind == "$END":
        span = Span(source, token.start, token.end)
        return token.value or OddlyError(
            f"The program ends too soon: something must come after `{last}`.", _habit(span), span
        )
    place = f"after `{shortened(last, BRIEF)}`" if last else "at the start of a program"
    return OddlyError(
        f"`{shortened(word.text, BRIEF)}` cannot come {place}.", _habit(word) or _advice(tokens, position), word
    )


def _whole(source: Source, tokens: list[Token], position: int) -> Span:
    """The result spans a token, and the letters and digits that touch it."""
    start, end, text = tokens[position].start, tokens[position].end, source.text
    while text[start:end].isalnum() and text[start - 1 : start].isalnum() and end - start < BRIEF:
        start -= 1
    while text[start:end].isalnum() and text[end : end + 1].isalnum() and end - start < BRIEF:
        end += 1
    return Span(source, start, end)


def _advice(tokens: list[Token], position: int) -> str | None:
    kind, before, opened = tokens[position].kind, tokens[position - 1].kind, list[str]()
    for token in tokens[:position]:
        if token.kind in CLOSERS:
            opened.append(token.kind)
        elif token.kind in CLOSERS.values():
            opened.pop()
    after_value, inside = before in ("NUMBER", "VARIABLE", *")]}"), opened[-1] if opened else ""
    if kind == "if":
        return "`if` is a statement, and has no value: `if N > 3 { result: 1 } else { result: 0 }`."
    if kind == "TEXT":
        return 'Text can only be a label: `output 3d6 named "damage"`.'
    if kind == "WORD":
        return "A variable's name is in capitals, a function is called in square brackets, and a label follows `named`."
    if kind in (",", "..") and inside != "{":
        return "A sequence goes in braces: `{1, 2}` or `{1..6}`. Each `output` shows one thing."
    if kind in CLOSERS.values() and not inside:
        return "Nothing is open here."
    if inside and after_value and kind in ("output", "named", *")]}") and kind != CLOSERS[inside]:
        return f"A `{CLOSERS[inside]}` is missing before it."
    if not position or before == "{":
        return "Write `output` before what is to be shown, or `result:` in a function."
    if after_value and kind in ("NUMBER", "DICE", "PREFIX", "VARIABLE", *CLOSERS):
        return "An operator or an `output` is missing between them."
    return None if after_value else "A value is missing between them."


def misplaced(statement: tree.Statement) -> OddlyError:
    if isinstance(statement, tree.Return):
        return OddlyError("`result` belongs in a function.", "Write `output` to show a value.", statement.span)
    word = {tree.Output: "output", tree.Setting: "set"}.get(type(statement), "function")
    hint = "Give the value back with `result:`, and output the call." if word == "output" else "Move it out."
    return OddlyError(f"`{word}` cannot be inside a function.", hint, statement.span)


def no_variable(name: str, span: Span | None, known: Iterable[str]) -> OddlyError:
    is_fudge = name == "F" and span and span.source.text[: span.start].endswith("d")
    hint = FUDGE if is_fudge else did_you_mean(name, known) or f"Set it first: `{name}: 5`."
    return OddlyError(f"There is no variable `{name}`.", hint, span)


def no_function(call: tree.Call, known: Mapping[tree.Signature, str]) -> OddlyError:
    """The result is the error for a call that matches no function. `known` has how each function is written."""
    words = call.signature.replace("?", "").split()
    alike = [other for other in known if other.replace("?", "").split() == words]
    if call.signature in ("highest of ?", "lowest of ?"):
        hint = f"Say how many dice to keep: `[{words[0]} 1 of {shortened(call.arguments[0].span.text, BRIEF)}]`."
    elif (
        alike
        and alike[0].count("?") > len(call.arguments)
        and any(re.search(r" (d|-\S)", x.span.text) for x in call.arguments)
    ):
        hint = f"Did you mean `{known[alike[0]]}`? Put an argument that starts with `d` or `-` in round brackets."
    elif not words and not alike:
        hint = "Square brackets call a function. Group with round ones, and write a sequence in braces."
    elif near := next(iter(alike), None) or nearest(call.signature, known):
        hint = f"Did you mean `{known[near]}`?"
    else:
        hint = "A function must be defined above the `output` that uses it."
    return OddlyError(f"There is no function `[{call.signature}]`.", hint, call.span)
