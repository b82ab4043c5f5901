"""These tests say what AnyDice programs mean, and that each method gives that."""

import itertools
import math
import warnings
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddly
from oddly.anydice.lexer import KEYWORDS
from oddly.display.text import error_text
from oracle import anydice as generated

LOWEST_FIRST = 'set "position order" to "lowest first"'


def run(program, **options):
    return oddly.Session(language="anydice", **options).run(program)


def table(program, **options):
    return dict(run(program, **options)[-1].value)


def shares(weights):
    """The result has the chance of each outcome. A plain number is one certain outcome."""
    weights = Counter([weights] if isinstance(weights, int) else weights)
    return {outcome: Fraction(weight, weights.total()) for outcome, weight in weights.items()}


def over_rolls(function, *sides):
    """The result is found by brute force over every roll, with the dice highest first."""
    rolls = itertools.product(*(range(1, n + 1) for n in sides))
    return shares(function(sorted(roll, reverse=True)) for roll in rolls)


EXPRESSIONS = {
    # Numbers
    "2 + 3 * 4 - 1": 13,
    "2 ^ 3 ^ 2": 64,
    "-2 ^ 2": 4,
    "{7 / 2, -7 / 2, 7 / 0} = {3, -3, 0}": 1,
    "1 | 0 & 0": 0,
    "3 > 2 > 1": 0,
    "!5 + !0": 1,
    "#-1234": 4,
    "{1, 3}@-789": -16,
    # Sequences
    "{1..3, 3, 0:2}": [0, 0, 1, 2, 3, 3],
    "#{3..1}": 0,
    "{{1, 2}:2, 2d2} = {1, 2, 1, 2, 2, 3, 4}": 1,
    "{1, 2} + {3, 4}": 10,
    "{1, 5, 6} >= 5": 2,
    "5 > {1, 4, 6}": 2,
    "{2} > {1, 9}": 1,
    "{1, 2} < {1, 2, 0}": 1,
    "{1, 1, 3, 7}@{10, 20, 30}": 50,
    "{}": [],
    # Dice
    "2d3": [2, 3, 3, 4, 4, 4, 5, 5, 6],
    "d{1, 1, 5}": [1, 1, 5],
    "d-2": [-2, -1],
    "-2d2": [-4, -3, -3, -2],
    "d0 + 0d6": 0,
    "d2d2": {1: 2, 2: 3, 3: 2, 4: 1},
    "(d{-1, 1})d2": [-2, -1, 1, 2],
    "2d(2d1)": 4,
    "d2 - d2": [-1, 0, 0, 1],
    "d2 * d3": [1, 2, 2, 3, 4, 6],
    "d4 >= {1, 2}": [0, 0, 1, 1],
    "d3 = d3": [0, 0, 1],
    "d{0, 2} & d{0, 3}": [0, 0, 0, 1],
    "#(3d6) * 10 + #(3d6 + 0)": 31,
    "{1, 3}@3d4": over_rolls(lambda r: r[0] + r[2], 4, 4, 4),
    "4@3d6": 0,
    "d{} + 3": 3,
    "d{} * 3": [],
    "3d{}": [],
    # Built-in functions
    "[absolute d3 - 2]": [0, 1, 1],
    "[{1, 4} contains 4]": 1,
    "[3d4 contains 4]": over_rolls(lambda r: 4 in r, 4, 4, 4),
    "[count {3, 4, 4} in 3d4]": over_rolls(lambda r: r.count(3) + 2 * r.count(4), 4, 4, 4),
    "[highest 2 of 4d3]": over_rolls(lambda r: sum(r[:2]), 3, 3, 3, 3),
    "[lowest 9 of 2d2]": [2, 3, 3, 4],
    "[middle 1 of 5d3]": over_rolls(lambda r: r[2], 3, 3, 3, 3, 3),
    "[middle 2 of 4d3]": over_rolls(lambda r: r[1] + r[2], 3, 3, 3, 3),
    "[highest 2 of 2d2 and d4 and d3]": over_rolls(lambda r: sum(r[:2]), 2, 2, 4, 3),
    "[lowest 1 of d{} and d2]": [1, 2],
    "[lowest of d3 and 2]": [1, 2, 2],
    "2d[absolute {-3}] + 2d[highest of {1, 2} and 2] + 2d[lowest of 9 and {4}]": 20,
    "{1, 1} = [{4} contains {1, 3}]": 0,
    "[maximum of 3d6]": 18,
    "1@[reverse {1, 2, 3}]": 3,
    "[sort {1, 3, 2}] = {3, 2, 1}": 1,
    # Where the site is at fault
    "2 ^ 64 + 1": 2**64 + 1,
    "d4 <= {1, 2}": [0, 1, 1, 1],
    "d{} + {}": 0,
    "d{} + {1, 2}": 3,
    "#(3d6 + d{})": 1,
    "d{} - 2d1": -2,
    "{2 ^ -1, (-1) ^ -3} = {0, -1}": 1,
}
PROGRAMS = {
    "X: d2 output X - X": [-1, 0, 0, 1],
    "N: 2 SIDES: 1 output NdSIDES \\ a\ncomment \\ + 1": 3,
    "T: 0 loop N over {1..4} { if N = 2 { T: T + 10 } elseif N = 3 {} else { T: T + N } } output T * N": 60,
    "function: same N:n { result: N - N } output [same d6]": 0,
    "function: same D:d { result: D - D } output [same d2]": [-1, 0, 0, 1],
    "function: size S:s { result: #S } output [size 7] + [size 3d2] + [size 2d2 + 0]": 5,
    "function: sum N:n { result: N } output [sum {1, 2}]": 3,
    "function: w N:n { result: {0:1, 1:2} } output 2d[w 1]": {0: 1, 1: 4, 2: 4},
    "function: w N:n { result: {0:1, 1:2} } output 2d[w {1}]": 4,
    "function: w N:n { result: {N, 5} } output [w {}]": 5,
    "function: w D:d { result: {1, 5} } output [w {1}]": [1, 5],
    "function: same N:n { result: N } output 2d[same {1, 2}]": 6,
    "function: pool N:n { result: Nd6 } output #[pool 3] * 10 + #[pool {1, 2}]": 31,
    "function: w N:n { result: {N, 1} } function: f S:s { result: #[w S] } output [f 9d6]": 1,
    "function: both N:n { result: {N, N} } output [both d2]": [2, 4],
    "function: again N:n { if N = 1 { result: d3 } result: N } output [again d3]": {1: 1, 2: 4, 3: 4},
    "function: odd N:n { if N = 2 { result: d{} } result: N } output [odd d3]": [1, 3],
    "function: A:n if B:n to result { result: A * B } output [2 if 3 to result]": 6,
    "function: highest of A and B { result: 0 } output [highest of 1 and 2]": 0,
    "function: f { result: 1 } A: [f] function: f { result: 2 } output A * 10 + [f]": 12,
    "function: f { result: X } X: 1 A: [f] X: 2 output A * 10 + [f]": 12,
    "function: in { result: X } function: out X { result: [in] } output [out 4] * 10 + [out 5]": 45,
    "X: 1 function: f { X: 9 result: X } output [f] * 10 + X": 91,
    "function: f X:n and X:n { result: X } output [f 1 and d6]": 1,
    "X: 0 function: f N:n { X: X + 1 result: X * N } output [f d3]": [1, 4, 9],
    "function: f N:n and K:n { K: K + N result: K } output [f d3 and 10]": [11, 12, 13],
    f"{LOWEST_FIRST} output 1@2d2": [1, 1, 1, 2],
    f"{LOWEST_FIRST} output 1@123 * 10 + 1@[sort {{5, 4}}]": 34,
    f"{LOWEST_FIRST} output [highest 1 of 2d2]": [1, 2, 2, 2],
    f"function: f S:s {{ result: 1@S }} A: [f 2d2] {LOWEST_FIRST} output A - [f 2d2]": {-1: 1, 0: 6, 1: 9},
}


@pytest.mark.parametrize(("expression", "want"), EXPRESSIONS.items())
def test_an_expression(expression, want):
    assert table(f"output {expression}") == shares(want)


@pytest.mark.parametrize(("program", "want"), PROGRAMS.items())
def test_a_program(program, want):
    assert table(program) == shares(want)


def test_labels():
    program = 'D: 2d6 S: {1} output 1 loop N over {7} { output 1 named "[N] [D] [S] [n]" } output 1 output 1 named “é”'
    assert [result.source for result in run(program)] == ["output 1", "7 2d6 {?} [n]", "output 3", "é"]


@pytest.mark.parametrize(
    ("program", "want", "message", "hint"),
    [
        ("output [explode d2]", {1: 4, 3: 2, 5: 1, 6: 1}, "Their chance is 1/8", "`d2!`"),
        ('set "explode depth" to 1 output [explode d{0, 5}]', {0: 2, 5: 1, 10: 1}, "depth is 1", "explode(die"),
        (
            'set "maximum function depth" to 2 function: f N:n { if N = 1 { result: 1 + [f d2] } result: 0 }\n'
            "output [f d2]",
            {0: 2, 1: 1, 2: 1},
            "depth of 2",
            "`while`",
        ),
        ("A: [explode d100] output [explode d1]", 3, "Their chance is 1.", "`d1!`"),
        ('set "explode depth" to 30 output [explode d2] > 0', 1, "about 4.7e-10", "to 60"),
        (
            "function: g N { if N { result: N } } function: f N:n { result: [g N] } output [f d3 - 1]",
            [1, 2],
            "end",
            "0",
        ),
        ("function: f N:n { if N > 1 { result: N } } output [f d3]", [2, 3], "without a `result`", "`result: 0`"),
    ],
)
def test_weight_that_is_cut_off_or_dropped_draws_a_warning(program, want, message, hint):
    with pytest.warns(oddly.OddlyWarning) as caught:
        assert table(program) == shares(want)
    [warning] = [x.message for x in caught]
    assert message in warning.message and hint in warning.hint and warning.line == 1


def test_one_call_can_draw_two_warnings():
    with pytest.warns(oddly.OddlyWarning) as caught:
        run("function: f N:n { if N = 3 { result: [f d3] } if N > 1 { result: N } } output [f d3]")
    assert len(caught) == 2


def test_a_call_is_remembered_only_at_its_own_depth():
    program = """set "maximum function depth" to 3
        function: down N { if N = 0 { result: 7 } result: [down N - 1] }
        function: later N { result: [down N] }
        output [down 2] output [later 2] output [down 2]"""
    with pytest.warns(oddly.OddlyWarning):
        assert [dict(result.value) for result in run(program)] == [{7: 1}, {}, {7: 1}]


@pytest.mark.parametrize(
    ("slip", "message", "hint"),
    [
        ("output 3d6 +", "must come after `+`", ""),
        ("output [highest 1 of 2d6", "`[` is never closed", "`]`"),
        ("\\ note", "comment is never closed", "another"),
        ("output 3D6", "`3D6` cannot come", "lower case"),
        ("output 4d6kh3", "`4d6kh3` cannot come", "[highest 3 of 4d6]"),
        ("output 4d6.kh3", "`.` has no meaning", "[highest 3 of 4d6]"),
        ("output 4dF", "no variable `F`", "4d{-1..1}"),
        ("output d2 // note", "`/` cannot come", "backslashes"),
        ("function: f X { return X }", "`return` cannot come", "`result:`"),
        ("output 1.5", "`.` has no meaning", "whole numbers"),
        ("output d6, d8", "`,` cannot come", "Each `output`"),
        ("N = 3", "`=` cannot come", "`NAME: value`"),
        ('output legacy "4d6h3"', "`legacy` cannot come", "[highest 3 of 4d6]"),
        ("output [highest of 2d8]", "no function `[highest of ?]`", "`[highest 1 of 2d8]`"),
        ("output [explod d6]", "no function", "`[explode D:d]`"),
        ("output BONSU", "no variable `BONSU`", "`BONUS`"),
        ('output 1 named "[N]"', "no variable `N`", "`N: 5`"),
        ("if d6 > 3 { output 1 }", "must be a number, not a die", "ROLL:n"),
        ("loop N over 5 { output N }", "goes over a sequence", "{1..N}"),
        ("output {1..d6}", "end of a range must be a number", "ROLL:n"),
        ("output d2@3d6", "position must be", "N:n"),
        ("output 0 ^ -1", "zero", ""),
        ("result: 1", "belongs in a function", "`output`"),
        ("function: f { output 1 }", "cannot be inside a function", "`result:`"),
        ('set "explode dept" to 3', "no setting", '"explode depth"'),
        ('set "explode depth" to 0', "above 0", ""),
        ('set "position order" to 1', '"lowest first"', ""),
        ("function: f A:s and B:n { result: 1@A + B + C } output [f 9d6 and d6]", "no variable `C`", ""),
    ],
)
def test_an_error_has_its_line_and_a_hint(slip, message, hint):
    with pytest.raises(oddly.OddlyError) as caught:
        run(f"BONUS: 1\n\n{slip}")
    assert message in caught.value.message and hint in (caught.value.hint or "") and caught.value.line == 3


@pytest.mark.parametrize("seed", range(120))
def test_every_method_agrees_with_listing_in_order(seed):
    generated.check(seed)


HITS = {k: math.comb(30, k) * 3**k * 7 ** (30 - k) for k in range(31)}


@pytest.mark.parametrize(
    "body",
    [
        "result: ROLL >= 8",
        "result: [count {8..10} in ROLL]",
        "N: 0 loop X over ROLL { if X > 7 { N: N + 1 } } result: N",
        "N: 0 loop P over {1..#ROLL} { N: N + (8 <= P@ROLL) } result: N",
        "loop P over {1..#ROLL} { X: P@ROLL if X < 8 { result: P - 1 } } result: #ROLL",
        "N: 0 SIZE: #ROLL loop P over {1..SIZE} { if P@{ROLL} >= 8 { N: N + 1 } } result: N",
        "result: [sort {ROLL, 1, 2}] >= 8",
    ],
)
def test_a_function_is_run_only_for_what_it_tells_apart(body):
    few = oddly.Limits(states=5000)
    assert table(f"function: f ROLL:s {{ {body} }} output [f 30d10]", limits=few) == shares(HITS)


@pytest.mark.parametrize(
    ("program", "same"),
    [
        ("output [highest 3 of 20d10]", "20d10kh3"),
        ("output [middle 1 of 41d6]", "sorted(pool(41d6))[20]"),
        ("function: f R:s { result: {1, 2}@R - (R = 1) } output [f 25d8]", "r = pool(25d8); r[0] + r[1] - count(r, 1)"),
        ("function: f A:s B:s { result: 1@A > 1@B } output [f (30d6) (20d8)]", "1 if 30d6kh1 > 20d8kh1 else 0"),
        ("function: f A:s B:s { result: {1, 2}@[sort {A, B}] } output [f (9d6) (9d8)]", "sum(pool(9d6, 9d8)[:2])"),
    ],
)
def test_large_pools_agree_with_oddly(program, same):
    assert table(program, limits=oddly.Limits(states=50_000)) == dict(oddly.evaluate(same))


def test_calls_are_remembered():
    program = """set "maximum function depth" to 100
        function: fib N:n { if N < 2 { result: N } result: [fib N - 1] + [fib N - 2] } output [fib 90]"""
    assert table(program) == {2880067194370816120: 1}


SQUARED = """function: odd N:n { if N = 4 { result: d{} } result: N > 1 }
    X: d{0, 1, 1} loop I over {1..ROUNDS} { X: [odd X + X + d{0, 0, 0, 1} + 1@2dX] } output X"""


def test_bounds_hold_the_exact_chances():
    program = SQUARED.replace("ROUNDS", "7")
    exact, bounds = table(program), table(program, digits=20)
    assert exact.keys() == bounds.keys() == {0, 1}
    assert all(bounds[x].low <= exact[x] <= bounds[x].high <= bounds[x].low + Fraction(1, 10**20) for x in exact)


def test_fractions_that_grow_too_long_are_refused_and_bounds_answer():
    program = SQUARED.replace("ROUNDS", "40")
    with pytest.raises(oddly.LimitError) as caught:
        run(program, limits=oddly.Limits(number_digits=10_000))
    assert "--digits" in caught.value.hint
    assert sum(map(float, table(program, digits=9).values())) == pytest.approx(1)


@pytest.mark.parametrize(
    ("program", "limit"),
    [
        ("output d(10^12)", "states"),
        ("output {1..10^12}", "states"),
        ("S: {1} loop N over {1..99} { S: {S, S} }", "states"),
        ("N: 2 loop I over {1..99} { N: N * N }", "number_digits"),
        ("output 1@(10^12)d6", "number_digits"),
        ('set "explode depth" to 10^12 output [explode d6]', "states"),
        ('set "maximum function depth" to 10^9 function: f N { result: [f N + 1] } output [f 1]', "nesting"),
        ("function: f S:s { N: 1 loop X over S { N: N * X } result: N } output [f 40d20]", "states"),
        ("output " + "(" * 5000 + "1" + ")" * 5000, "nesting"),
    ],
    ids=lambda text: text[:30],
)
def test_limits(program, limit):
    with pytest.raises(oddly.LimitError) as caught:
        run(program, limits=oddly.Limits(states=100_000))
    assert f"`{limit}`" in caught.value.hint and "tally" not in caught.value.hint and caught.value.line == 1


def test_long_work_reports_progress_and_can_be_cancelled():
    def progress(report):
        reports.append(report)
        session.cancel()

    session, reports = oddly.Session(language="anydice", progress=progress), []
    with pytest.raises(oddly.LimitError, match="cancel"):
        session.run("X: 0 function: f A:n B:n C:n { X: X + A result: B } output [f (d200) (d200) (d200)]")
    assert reports[0].phase == "Running a function for each roll" and reports[0].total == 200**3


PIECES = [*KEYWORDS, *'d()[]{},:@#!^*/+-<>=&|\\"X S 0 1 2 6', "..", "N:n", "S:s", "f", "explode", '"explode depth"']


@st.composite
def damaged(draw):
    """The result is a working program with pieces put in and taken out."""
    text = draw(st.sampled_from([*PROGRAMS, *(f"output {x}" for x in EXPRESSIONS)]))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from([*PIECES, ""])) + text[at + draw(st.integers(0, 3)) :]
    return text


@settings(max_examples=600)
@given(damaged() | st.lists(st.sampled_from(PIECES)).map(" ".join) | st.text())
def test_any_text_gives_results_or_an_error_with_a_line(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            results = run(text, limits=oddly.Limits(states=2000, number_digits=1000))
    except oddly.OddlyError as error:
        assert error.line and error_text(error).startswith("error: ")
    else:
        assert all(not result.value or sum(result.value.values()) == 1 for result in results)
