"""Short programs with their answers, from `cases/`.

A case is a program and then one line about its last result: `=>` exactly this, `~>` this to the decimals shown,
`$>` this formula, or `!>` an error with this whole message, perhaps followed by its hint. `LIMIT` before the message
marks a `LimitError`. `@digits N` allows bounds. None may draw a warning.
"""

import ast
import math
import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import oddly


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.cases")):
        text = path.read_text(encoding="utf-8")
        for case in re.finditer(r"(?P<program>(?:.*\n)*?)(?P<mark>[=~$!])> (?P<want>.*)\n", text):
            line = text.count("\n", 0, case.start("mark")) + 1
            marks = [pytest.mark.slow] if path.stem == "slow" else []
            yield pytest.param(*case.groups(), id=f"{path.stem}:{line}", marks=marks)


def matches(got, node, text):
    match node:
        case ast.Dict(keys, values):
            pairs = [(key, value, [k for k in got if matches(k, key, text)]) for key, value in zip(keys, values)]
            fits = all(len(found) == 1 and matches(got[found[0]], value, text) for _, value, found in pairs)
            return isinstance(got, Mapping) and len(got) == len(keys) and fits
        case ast.List(items):
            return (
                isinstance(got, tuple)
                and len(got) == len(items)
                and all(matches(*pair, text) for pair in zip(got, items))
            )
        case ast.Name(name):
            want = {"true": True, "false": False, "none": None, "inf": math.inf}[name]
            return type(got) is type(want) and got == want
        case ast.Constant(str() as want):
            return got == want
    written = ast.get_source_segment(text, node)
    if "." not in written:
        return type(got) in (int, Fraction) and got == Fraction(written)
    ends = (got.low, got.high) if isinstance(got, oddly.Bounds) else (got,)
    return all(abs(end - Fraction(written)) * 10 ** len(written.partition(".")[2]) <= 1 for end in ends)


@pytest.mark.parametrize(("program", "mark", "want"), list(cases()))
def test_case(program, mark, want):
    digits = re.search(r"^@digits (\d+)\n", program, re.MULTILINE)
    session, program = oddly.Session(digits=digits and int(digits[1])), re.sub(r"(?m)^@.*\n", "", program)
    if mark == "!":
        with pytest.raises(oddly.OddlyError) as caught:
            session.evaluate(program)
        said = "LIMIT " * isinstance(caught.value, oddly.LimitError) + caught.value.message
        assert want in (said, f"{said} {caught.value.hint}")
    elif mark == "$":
        got = session.evaluate(program)
        assert sympy.simplify(got - sympy.sympify(want, locals={s.name: s for s in got.free_symbols})) == 0
    else:
        got = session.evaluate(program)
        assert matches(got, ast.parse(want, mode="eval").body, want), got
