"""These tests call `answer`, the one function behind the page."""

import base64
import json
import re
from fractions import Fraction
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddly
from oddly.display.tails import TAILS, tails
from oddly.web import runs
from oddly.web.answers import answer
from served import ENDLESS

LIMITS = oddly.Limits(seconds=60)
SLIPS = ["Observe x > 3", "obsrve(x > 3)", "(x, y) = (5, oops)", "x[len(x)-1] = oops", "x++", "x: 5", "sum(x) = 3"]
SLIPS += ["fi x < 5 {\nx = 9\n}", "max(x) {\nx = 9\n}"]


def ask(request, notes=None):
    return json.loads(json.dumps(answer(request, LIMITS, ([] if notes is None else notes).append), allow_nan=False))


def run(program, notes=None, **settings):
    return ask({"ask": "results", "program": program, **settings}, notes)


def csv(program, part=0, **settings):
    return ask({"ask": "csv", "program": program, "part": part, **settings})["text"]


def table(program, **settings):
    panel = next(x for x in run(program, **settings)["parts"][0]["panels"] if x["kind"] == "table")
    return [" ".join("".join(cell) for cell in row) for row in (panel["headings"], *panel["rows"])]


@pytest.mark.parametrize(
    ("program", "tail", "rows"),
    [
        ("2d2", None, ["outcome probability at least", "2 1/4 1", "3 1/2 3/4", "4 1/4 1/4"]),
        ("2d2", "at least", ["outcome at least", "2 1", "3 3/4", "4 1/4"]),
        ("2d2", "at most", ["outcome at most", "2 1/4", "3 3/4", "4 1"]),
        ("{n: P(d4 <= 4 - n) for n in [3, 1]}", "at most", ["key value", "3 1/4", "1 3/4"]),
        ("dist(d{1, 3})", "at most", ["outcome probability", "1 1/2", "3 1/2"]),
        ("geometric(1/2)", "at most", ["outcome at most", "1 1/2", "2 3/4", "3 7/8"]),
        ("d100", "at most", ["outcome at most", "4 1/25", "9 9/100"]),
        ("d100", "at least", ["outcome at least", "1 1", "5 24/25"]),
        ("compare(d2, d{1, 3})", "at least", ["at least d2 d{1, 3}", "1 1 1", "2 1/2 1/2", "3 0 1/2", "mean 3/2 2"]),
        ("d{'a', 'b'}", "at least", ["outcome probability", "a 1/2"]),
        ("plot(d2, at_least=true)", None, ["outcome at least", "1 1", "2 1/2"]),
        ("{1: 5, 2: 7}", "at most", ["key value", "1 5", "2 7"]),
    ],
)
def test_tables_of_tails(program, tail, rows):
    assert table(program, tail=tail, form="fraction")[: len(rows)] == rows


@given(st.dictionaries(st.integers(-9, 9), st.integers(1, 9), min_size=1), st.sampled_from(TAILS))
def test_tails_are_the_engines(weights, tail):
    die = oddly.evaluate("d(w)", w=weights)
    wanted = list(map(die.at_least if tail == "at least" else die.at_most, range(-10, 11)))
    assert tails(die, range(-10, 11), tail) == tails(dict(die), range(-10, 11), tail) == wanted


def test_a_tail_of_bounds_allows_for_outcomes_that_were_not_explored():
    (beyond,) = tails({1: oddly.Bounds(Fraction(9, 10), 1)}, [2], "at least")
    assert (beyond.low, beyond.high) == (0, Fraction(1, 10))


@pytest.mark.parametrize("die", ["d6!", "-geometric(1/3)", "2d4!", "3d6", "3d20!"])
@pytest.mark.parametrize("tail", TAILS)
def test_a_curve_is_where_its_tails_are(die, tail):
    exact = oddly.evaluate(die)
    for x, y, *_ in run(die, tail=tail)["parts"][0]["chart"]["series"][0]["points"]:
        assert y == pytest.approx((exact.at_least if tail == "at least" else exact.at_most)(int(x)), abs=1e-3)


def test_a_point_has_its_exact_text():
    chart = run("d{1/2: 1, 3: 2}")["parts"][0]["chart"]
    assert [point[2:] for point in chart["series"][0]["points"]] == [["1/2", "1/3 ≈ 33.33%"], ["3", "2/3 ≈ 66.67%"]]


def test_distributions_go_together_and_nothing_is_dropped():
    reply = run("P(d2 == 1); d2; d2; compare(a=d3, b=d4); d{'x', 'y'}", together=True)
    assert [part["source"] for part in reply["parts"]] == ["P(d2 == 1)", "d2, d2 (2), a, b", "d{'x', 'y'}"]
    assert len(reply["parts"][1]["chart"]["series"]) == 4
    assert reply["canMerge"] and not run("d2; P(d2 == 1)")["canMerge"]


def test_a_column_with_no_mean_spoils_no_comparison():
    program = ":digits 3\nx = 0; n = 0; while flip() { n += 1; x = max(x, n * d2) }; x; d6"
    assert table(program, together=True)[-1] == "mean  3.5"


def test_a_line_does_not_pass_over_what_cannot_happen():
    series = run("compare(d20, d{2, 4, 10})")["parts"][0]["chart"]["series"]
    assert [x["holes"] for x in series] == [[], [3, 5, 9]]


def test_bars_share_a_column_however_many_keys_are_left_out():
    series = run("compare(d{'1', '2'}, d([str(n) for n in 1..400]))")["parts"][0]["chart"]["series"]
    assert [list(x["bar"]) for x in series] == [[0.4, -0.2], [0.4, 0.2]]


def test_each_field_is_a_part():
    assert [part["source"] for part in run("{a: d2, b: d3}")["parts"]] == ["{a: d2, b: d3} · a", "{a: d2, b: d3} · b"]


def test_a_strategy_is_a_table():
    assert table("strategy(pig_choice())") == ["total best choice", "2 to 19 roll", "20 roll or hold", "21 and up hold"]


@pytest.mark.parametrize(
    ("program", "numbers"),
    [
        ("hold = 20\np = 1/6; q = -0.25; pig(hold)", ["hold 20", "p 1/6", "q -0.25"]),
        ("pig(hold=20, sides=2 * 3)", ["hold 20"]),
        ("total = 0; for n in 1..3 { total += n }; total", []),
        ("def f(a = 2) { b = 3; return pig(hold=a + b, sides=6) }; x = d6", []),
        ("[pig(hold=2), pig(hold=3)]\nhold = 4", ["hold, line 1 (1) 2", "hold, line 1 (2) 3", "hold, line 2 4"]),
        ("\ufeffn = 3; n", ["n 3"]),
    ],
)
def test_the_numbers_that_can_be_varied(program, numbers):
    run(program, notes := [])
    assert [f"{x['name']} {program[x['from'] : x['to']]}" for x in notes[0]["outline"]["numbers"]] == numbers


@pytest.mark.parametrize(
    ("program", "ends"),
    [
        ("n = 3; assert n in 2..5; n", [2, 5]),
        ("def f(a, b) { assert a in 1..9 and b in -2..inf; return a }; n = 3; f(1, n)", [-2, None]),
        ("pig(sides=4)", [2, None]),
        ("n = 3; pig(sides=n + 1)", [None, None]),
    ],
)
def test_asserts_bound_a_number(program, ends):
    run(program, notes := [])
    assert [[x["least"], x["most"]] for x in notes[0]["outline"]["numbers"]] == [ends]


def test_a_programs_names_are_known_even_if_it_fails():
    assert run("## Twice.\ndef twice(x) = 2 * x\n1/0", notes := [])["error"]["place"]["line"] == 3
    assert notes[0]["outline"]["names"] == [
        {"name": "twice", "signature": "twice(x)", "parameters": ["x"], "doc": "Twice."}
    ]


def test_digits_are_offered_only_where_a_hint_proposes_them():
    endless = "at = 0; while flip() { at += 1 }; P(isqrt(at) % 2 == 0)"
    assert run(endless)["error"]["digits"] == 9
    assert run(f":digits 9\n{endless}")["parts"][0]["panels"][0]["line"][0].startswith("~0.56056210")
    assert run("1/0")["error"]["digits"] is None
    quoting = run('explain("--digits 7")')["error"]
    assert "--digits 7" in quoting["hint"] and quoting["digits"] is None


def test_a_warning_is_kept_beside_an_error_and_for_another_view():
    assert len(run("output [explode d2]\noutput X", anydice=True)["warnings"]) == 1
    views = [run("output [explode d2]", anydice=True, run="a", form=form) for form in (None, "percent")]
    assert [len(view["warnings"]) for view in views] == [1, 1]


def test_a_download_has_the_sample_that_was_shown():
    shown = run("sample(40, d100)", run="a")["parts"][0]["panels"][0]["line"][0]
    runs._LATEST.clear()  # as if another worker had the request
    assert csv("sample(40, d100)", run="a").split()[1:] == shown[1:-1].split(", ")
    assert run("sample(40, d100)", run="b")["parts"][0]["panels"][0]["line"][0] != shown


def test_downloads():
    assert csv("d2", tail="at most").endswith("at most,probability,numerator,denominator\n1,0.5,1,2\n2,1,1,1\n")
    assert csv("d1; d2", tail="at least", together=True).endswith("\n1,1,1,1,1\n2,0,0.5,1,2\n")
    assert csv("d{'=1+1'}", None).split()[1] == "'=1+1,1,1,1"
    assert len(csv("d6!", full=True).split()) > 100
    handout = ask({"ask": "handout", "program": "# Title\n\nplot(d2); tree(d2)"})
    assert "<h1>Title</h1>" in handout["html"][0] and len(handout["html"]) == 2
    assert [picture["kind"] for picture in handout["pictures"]] == ["chart"]
    for copy, charts in [("no-code", 1), ("questions", 0)]:
        handout = ask({"ask": "handout", "program": "plot(d2)", "copy": copy})
        assert len(handout["pictures"]) == charts and "plot(" not in "".join(handout["html"])
    assert ask({"ask": "handout", "program": "d2", "copy": "other"})["error"]


@pytest.mark.parametrize(
    ("program", "sources"),
    [
        ("1\n1/0\n2\nnope\n3", "1 2 3"),
        ("1; 2; 1/0; 3\n4", "1 2"),
        ("1\nP(d6 >\n2", "1 2"),
        ("1\n\n# Why?\n2 +* 3\n4", "1 4"),
        ("1\nmax(\n  7,\n  nope,\n)\n2", "1 2"),
        ("def f() = 1/0\n1\nf()\n2", "1 2"),
        ("x = 1\nx\nx = 1/0\nx", "x"),
        ("x = 1\nx\nx += (\nx", "x"),
        ("x = d6\n1\nobserve x >> 3\nE(x)", "1"),
        ("xs = []\n1\nxs.append(1/0)\nxs", "1"),
        ("1\ndef pig() {\n  return )\n}\npig()", "1"),
        *((f"x = [1]\nx\n{slip}\nx", "x") for slip in SLIPS),
        ("1\nif true {\n1/0\n2\n}\n3", "1"),
    ],
)
def test_a_failing_line_hides_only_what_could_depend_on_it(program, sources):
    reply = run(program)
    assert reply["error"] and [part["source"] for part in reply["parts"]] == sources.split()


def test_a_failing_output_of_anydice_leaves_the_earlier_ones():
    assert len(run("output 1\noutput 2\noutput 3 +* 1\noutput 4", anydice=True)["parts"]) == 2


def test_what_was_finished_in_time_is_shown():
    reply = answer({"ask": "results", "program": f"1\n{ENDLESS}\n2"}, oddly.Limits(seconds=0.3), lambda _: None)
    assert reply["error"]["isTooLarge"] and [part["source"] for part in reply["parts"]] == ["1", "2"]


@pytest.mark.parametrize(
    "program",
    [
        "at = 0; while flip() { at += 1 }; P(isqrt(at) % 2 == 0)",
        "d6! / d6! < 1/d6!",
        "10^9d10^9",
        "use 'a.odds'",
        "X: 1 output X",
    ],
)
def test_hints_speak_only_of_what_the_page_has(program):
    hint = run(program)["error"]["hint"] or ""
    assert not re.search(r"(?<!serve )--|Session|Limits|Python", hint), hint


@pytest.mark.parametrize(
    ("program", "anydice", "is_other"),
    [("X: 3d6 output X", False, True), ("P(d6 > 1)", True, True), ("output X", True, False), ("1 +", False, False)],
)
def test_a_program_in_the_other_language_is_noticed(program, anydice, is_other):
    assert run(program, anydice=anydice)["isInOtherLanguage"] == is_other


@pytest.mark.parametrize(
    ("program", "settings"),
    [
        ("{n: n for n in 1..30000}", {}),
        ("1500d6", {"full": True, "form": "fraction"}),
        ("7^200000; sample(50000, d6)", {"full": True}),
        ("for n in 1..3000 { n }", {}),
        ("{k: {n: n for n in 1..300} for k in 1..300}", {}),
        ("tree([d6, d6, d6, d6], depth=4)", {}),
    ],
)
def test_what_is_long_is_cut_and_says_so(program, settings):
    text = json.dumps(reply := run(program, **settings), ensure_ascii=False)
    tables = [x for part in reply["parts"] for x in part["panels"] if x["kind"] == "table"]
    assert len(text) < 2_500_000
    assert reply["moreParts"] or any(x["moreRows"] or x["moreColumns"] for x in tables) or "The CSV has" in text


def test_a_thinned_chart_keeps_a_spike():
    points = run("d{1..5000} if d2 == 1 else 3333")["parts"][0]["chart"]["series"][0]["points"]
    assert len(points) < 1300 and max(points, key=lambda point: point[1])[2] == "3333"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_files_as_people_save_them(encoding):
    data = base64.b64encode("# café\r\nd6\r".encode(encoding)).decode()
    assert ask({"ask": "text", "name": "a.odds", "data": data}) == {"text": "# café\nd6\n"}


def test_a_run_reads_the_tables_that_it_is_given():
    for cost in (3, 4):
        assert table('d(read_csv("a.csv")).cost', tables={"a.csv": f"cost\n{cost}\n9"})[1].startswith(f"{cost} ")


def test_no_file_can_be_read():
    assert "has no file" in run('read_csv("cards.csv")')["error"]["message"]
    assert "may not read files" in run('use "stdlib/pig.odds"')["error"]["message"]


def test_the_examples_run_cleanly_and_dice_come_first():
    guide = ask({"ask": "guide"})
    assert [example["title"] for example in guide["examples"][:3]] == ["Two dice", "Greedy Pig", "Dreidel"]
    for example in guide["examples"]:
        reply = run(example["program"])
        assert reply["parts"] and not reply["error"] and not reply["warnings"], example["title"]
    for language in ("oddly", "anydice"):
        names = {name["name"] for name in guide["names"] if (name["group"] == "AnyDice") == (language == "anydice")}
        assert names == set(oddly.Session(language=language).names())


def test_the_notation_is_true(command):
    assert command("test", "--strict", files("oddly.api") / "notation.md")[0] == 0


WORDS = st.sampled_from(["results", "handout", "text", "csv", "d6", "1", "percent", "at most", "\ud800", ""])
ANYTHING = WORDS | st.none() | st.booleans() | st.integers(-1, 2) | st.lists(WORDS, max_size=1)
KEYS = ["ask", "program", "run", "form", "tail", "full", "part", "name", "data", "tables", "copy"]


@given(
    st.sampled_from(["results", "csv", "handout", "text"]), st.dictionaries(st.sampled_from(KEYS), ANYTHING, max_size=3)
)
def test_any_request_gets_an_answer_or_an_error(kind, changes):
    usual = {"ask": kind, "program": "d2", "part": 0, "name": "a", "data": "ZDI="}
    reply = ask(usual | changes)
    assert reply.get("error") or reply.keys() & {"parts", "html", "text"}
