"""Warnings: what draws one, what does not, that each hint gives what was meant, and where a person sees them."""

import re
import warnings
from fractions import Fraction

import pytest

import oddly

BAG = "{red: 3, blue: 2}"
BOOST = "def boost = d{1, 1, 2}\n"
PAIRS = "def a = d{(1, 0), (0, 1)}\n"
DOUBTFUL = 'P(coin == "heads")'


def run(program):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", oddly.OddlyWarning)
        value = oddly.Session().evaluate(program)
    return value, [record.message for record in caught]


def following_the_hint(program, warning):
    *helpers, code, _ = re.findall(r"`([^`]+)`", warning.hint)
    helpers = [helper for helper in helpers if helper.startswith("def ")]
    return "\n".join([*helpers, program[: warning.span.start] + code + program[warning.span.end :]])


# What was written, words of the warning, and what was meant, in a spelling of its own.
MISREAD = [
    (BOOST + "dist(3d(boost))", "number of sides", "dist(3d{1, 1, 2})"),
    (BOOST + "n = 3; dist(n d(boost)kh2)", "number of sides", "dist(3d{1, 1, 2}kh2)"),
    (BOOST + "dist(highest(2, 3d(boost)))", "number of sides", "dist(3d{1, 1, 2}kh2)"),
    (BOOST + "dist(pool(2d(boost)))", "number of sides", "dist(pool(2d{1, 1, 2}))"),
    (BOOST + "dist(adv(2d(boost)))", "number of sides", "dist(adv(2d{1, 1, 2}))"),
    ("def atk = d8 + 3\nvariance(3d{atk})", "rolled once", "variance(3d8)"),
    ("def thrice(x: Dice) = 3d{x}\nvariance(thrice(d4))", "rolled once", "variance(3d4)"),
    ("x = dist({1: 1/4, 2: 3/4}); x", "one certain outcome", "d{1, 2, 2, 2}"),
    ("def step(s) = dist({a: 1/2, b: 1/2}) if s == 1 else s\nstep(1)", "one certain outcome", "d{'a', 'b'}"),
    ("dist(2d{0, d2})", "rolled once", "dist(2d{0, 0, 1, 2})"),
    ("E(explode(5d10, on=[9, 10]))", "total of `5d10`", "5 * (11/2) / (8/10)"),
    ("def hand = 4d6\ndist(reroll(hand, [1]))", "total of `hand`", "dist(4d6rr1)"),
    ("dist(reroll(2d6, on=1..2, times=1))", "not each die", "dist(2d6ro<=2)"),
    ("compare({n: n d2 for n in 1..2})", "one column", "{1: dist(d2), 2: dist(2d2)}"),
    ("compare([n d2 for n in 1..2])", "one column", "{1: dist(d2), 2: dist(2d2)}"),
    ("compare({a: d2, b: d3})", "one column", "{a: dist(d2), b: dist(d3)}"),
    ("compare([d2, d3])", "one column", "compare(d2, d3)"),
    ("compare({n: dist(d(n)) for n in 1..2})", "one column", "{1: dist(d1), 2: dist(d2)}"),
    ("dist(median([d6, d6, d6]))", "a list itself", "dist(middle(1, 3d6))"),
    ("dist(median(pool(4d4kh3)))", "a list itself", "dist(4d4kh2kl1)"),
    ("median([3, 1, 2, 9, 7])", "whole list", "3"),
    ("data = [1, 1, 2]; mode(data)", "whole list", "[1]"),
    ("quantile({1: 1, 5: 3}, 1/2)", "whole map", "5"),
    (f'P(draw(1, {BAG}) == "red")', "a list of 1", "3/5"),
    (f'P("red" != draw(2, {BAG}))', "always true", "1/10"),
    (f'P(draw(1, {BAG}) in ["red", "green"])', "never among", "3/5"),
    ('P(draw(1, standard_deck) == [14, "spades"])', "a list of 1", "1/52"),
    ("P(d6 == 5..6)", "a list of 2", "1/3"),
    (DOUBTFUL, '"H" or "T"', "1/2"),
    ('x = d{"hit", "miss"}\ndef won() = x == "Hit"\nP(won())', "never be true", "1/2"),
    ('n = 0\nfor i in 1..2 { if coin == "h" { n += 1 } }\nE(n)', "never be true", "1"),
    ('E(count(c == "tails" for c in repeat(3, coin)))', "never be true", "3/2"),
    ('E(count(repeat(3, coin), "heads"))', "never among", "3/2"),
    ('P(coin not in ["heads", "tails"])', "never among", "0"),
    ('P(draw(1, standard_deck)[0][1] == "heart")', '"hearts" or "spades"', "1/4"),
    (f'P(draw(2, {BAG}) == ["red", "Red"])', "never be true", "3/10"),
    (f'P(draw(2, {BAG}) == ["blue", "red"])', "highest first", "3/5"),
    (f'P(draw(2, {BAG}) in [["blue", "red"]])', "highest first", "3/5"),
    ("P(sorted(repeat(2, d6)) == [2, 1])", "lowest first", "1/18"),
    ('c = coin; P(c == "heads")', "never be true", "1/2"),
    (f'deck = {BAG}; c = draw(1, deck); P(c == "Red")', "a list of 1", "3/5"),
    ('hand = draw(1, standard_deck); P(any(s == "Hearts" for r, s in hand))', "never be true", "1/4"),
    ("r = pool(3d6); dist(median(r))", "a list itself", "dist(middle(1, 3d6))"),
    ("P(median([d6, d6, d6]) == 4)", "a list itself", "P(middle(1, 3d6) == 4)"),
    ("median(x * x for x in 1..5)", "whole list", "9"),
    ("compare([dist(n d2) for n in 1..2])", "one column", "{1: dist(d2), 2: dist(2d2)}"),
    ('P(repeat(3, coin) == "HTH")', "a list of 3", "1/8"),
    ('P(coin + coin == "hh")', "never be true", "1/4"),
    ('P(coin in ["H", "tails"])', "never some of", "1"),
    ("P(pool(2d6) == 7)", "a list of 2", "1/6"),
    ("P(pool(2d6) in [[1, 2], [6, 6]])", "never some of", "3/36"),
    ("P(pool(3d4) in [1..3, 2..4])", "highest first", "12/64"),
    ("P(pool(3d2)[:2] == [1, 2])", "highest first", "3/8"),
    ("P(matching_sets(5d6) == [2, 3])", "highest first", "25/648"),
    ("dist(reroll(2d6 + 3, on=[1, 2], times=1))", "not each die", "dist(2d6ro<=2 + 3)"),
    ("dist(reroll(3d6ro1dl1, on=[3]))", "not each die", "dist(3d(dist(d6ro1))rr3kh2)"),
    ("E(explode(2d4, on=[4]))", "not each die", "E(2d4!)"),
    ("def f(k) { s = d2; return 2d(s + d2)kh }\nE(f(1))", "number of sides", "E(d2 + 2d2kh)"),
    ("def f(x: Dice) = 3d(x)\nE(f(d4 + 1))", "number of sides", "21/2"),
    (PAIRS + "dist(a + a + a)", "joins", "n = binomial(3, 1/2); dist([n, 3 - n])"),
    ("def b = d{(1, 2), (2, 1)}\nP(b + b == [3, 3])", "joins", "1/2"),
    ("def b = d{(1, 2), (2, 1)}\nE((b + b)[0])", "joins", "3"),
    (PAIRS + "r = a + a\nP(r[0] >= 1)", "joins", "3/4"),
    (PAIRS + "t = [0, 0]\nfor i in 1..2 { t += a }\nP(t[0] >= 1)", "joins", "3/4"),
]


@pytest.mark.parametrize(("program", "words", "meant"), MISREAD)
def test_the_hint_gives_what_was_meant(program, words, meant):
    _, [warning] = run(program)
    assert words in warning.message
    assert run(following_the_hint(program, warning)) == (oddly.evaluate(meant), [])


@pytest.mark.parametrize("program", [row[0] for row in MISREAD])
def test_a_comment_says_that_it_was_meant(program):
    value, [warning] = run(program)
    lines = program.split("\n")
    lines[warning.line - 1] += "  " + re.findall(r"`([^`]+)`", warning.hint)[-1]
    assert run("\n".join(lines)) == (value, [])


@pytest.mark.parametrize(
    "program",
    [
        "P(2d6 == 13)",
        'def red = d{"hit", "crit"}; def blue = d{"hit", "miss"}; compare(red == "crit", blue == "crit")',
        'wild = ["joker"]; deck = ["a", "b"]; P(d(deck) in wild)',
        'P(coin in ["H", "edge"])',
        'c = coin; assert c != "edge", "no edge"; c',
        PAIRS + "P(a + a == [1, 0, 0, 1]) + E(largest_set(a + a)) + E(d(a + a)) + E((a + a)[2])",
        PAIRS + "w, x, y, z = a + a; E(w)",
        "def chest = d{[1, 5], [10, 20]}; loot = chest + chest; E(sum(loot))",
        "P(d6 in [7, 8])",
        "E(3d(d4))",
        "def sides = d{6, 8}\nE(2d(sides))",
        "sides = d4; E(2d(sides))",
        BOOST + "E(d(boost)) + E(3d(dist(boost)))",
        "E(explode(2d6, on=[12]))",
        "E(reroll(2d6, on=[2, 3]))",
        "E(explode(2d20kh, on=[20]))",
        "median(3d6) + len(mode(pool(2d4)))",
        "compare(pool(2d2))",
        'style = "easy"; P(d6 > (2 if style == "hard" else 1))',
        'for face in ["H", "edge"] { P(coin == face) }',
        'def score(c) = c == "joker"\nP(score(coin))',
        'P(d{1, "star"} == "star")',
        'P(coin + coin == "HH")',
        "P(d6 != none and pool(d6) != [])",
        "P(pool(2d6) == [2, 1] or repeat(2, d6) == [1, 2])",
        'x = "a"\nwhile x != "b" { x = d{"a", "b"} }\nx',
        'xs = ["a"]; xs[0] = coin\nP("H" in xs)',
        "P(6 in pool(2d6) + pool(2d8))",
        "hand = []\nfor i in 1..2 { hand += [d{(1, 0), (0, 1)}] }\nhand",
        "E(sum(d{(1, 0), (0, 1)} + d{(1, 1), (0, 0)}))",
    ],
)
def test_no_false_alarm(program):
    assert run(program)[1] == []


@pytest.mark.parametrize(
    "program",
    [
        'P(d{"red", "blue"} == "green") + P(d{"red"} == "green")',
        DOUBTFUL + " # meant to be heads",
        'P(coin == "# meant")',
        "m = {n: n d2 for n in 1..2}; compare(m)",
    ],
)
def test_a_warning_with_no_code_to_offer(program):
    assert run(program)[1]


def test_a_place_is_warned_of_once_however_often_it_runs():
    _, [warning] = run('def f() = coin == "h"\nfor i in 1..3 { P(f()) }\nP(f())')
    assert (warning.line, warning.column) == (1, 11)


def test_a_warning_explains_the_failure_that_follows_it(command):
    status, _, err = command('n = 1; while coin != "heads" { n += 1 }; E(n)')
    assert status == 1 and re.findall(r"(?m)^\w+(?=:)", err) == ["warning", "hint", "error", "hint"]


def test_python_gets_a_warning_at_the_callers_line():
    with pytest.warns(oddly.OddlyWarning, match="never be true") as caught:
        assert oddly.evaluate(DOUBTFUL) == 0
    assert caught[0].filename == __file__


def test_a_warning_made_an_error_leaves_the_session_as_it_was():
    session = oddly.Session()
    session.run("x = 1/2")
    with warnings.catch_warnings(action="error"), pytest.raises(oddly.OddlyWarning):
        session.run(f"x = 2; {DOUBTFUL}")
    assert session.evaluate("x") == Fraction(1, 2)


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"]])
def test_the_command_line_warns_on_standard_error(command, form):
    _, clean, _ = command(*form, DOUBTFUL + " # meant")
    status, out, err = command(*form, DOUBTFUL)
    assert (status, out) == (0, clean)
    assert err.startswith("warning: This can never be true") and 'hint: Did you mean `coin == "H"`?' in err
    assert command("--strict", *form, DOUBTFUL) == (1, out, err)
    assert command("--strict", *form, DOUBTFUL + " # meant") == (0, out, "")


def test_a_document_saved_without_the_warning_passes_unless_strict(command, tmp_path):
    path = tmp_path / "lesson.md"
    path.write_text(f"```oddly\n> {DOUBTFUL}\n0 = 0%\n```\n")
    assert command("test", path)[0] == 0
    assert command("test", "--strict", path)[0] == 1
