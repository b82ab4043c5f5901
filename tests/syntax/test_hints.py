"""A hint that holds code is made from the person's own program. Each is put in, and must give what it promises."""

import re

import pytest

import oddly
from oddly.base.advice import TRY_ANYDICE

BOOST = "def boost = d{1, 1, 2}\n"
KEPT_EXPLODE = "a, b = pool(3d4kh2); E(a + b + (a == 4) * d4! + (b == 4) * d4!)"

# A program with the mistake in « », and then what each piece of code in the hint should give, in another spelling.
MISTAKES = [
    ("E(«3d4kh2!»)", KEPT_EXPLODE),
    ("x = 3; E(«x d{1..4}dl1!!»)", KEPT_EXPLODE),
    ("E(«2d4rr1kh!»)", "x = 2d{2, 3, 4}kh; E(x + (x == 4) * d{2, 3, 4}!)"),
    ("E(«2d4klro1»)", "E(min(d4ro1, d4ro1))", "x = 2d4kl; E(x if x > 1 else d4)"),
    ("E(«2d4klrr<3»)", "E(2d{3, 4}kl)", "x = 2d4kl; E(x if x > 2 else d{3, 4})"),
    ("E(«2d4klro([1, 2])»)", "E(2d4ro<3kl)"),
    ("E(«d6!>4»)", "1/3", "21/4", "7"),
    ("E(«d10!>9»)", "1/10", "55/9", "55/8"),
    ("def red = d{0, 2}\n1 + «4red»", "1 + 2 * binomial(4, 1/2)", "d{1, 9}"),
    ("n = 2; «n(d4 + 1)»", "2d4 + 2", "2 * d4 + 2"),
    ("2 * «10 (2d6 + 3)»", "2 * 2d6 + 6", "2 * (20d6 + 30)", "20 * (2d6 + 3)"),
    ("P(2d6 «=>» 7)", "7/12"),
    ("P(2d6 «= <» 4)", "1/6"),
    ("P(d6 «<>» 4)", "5/6"),
    ("E(«[[2d6+3]]»)", "10"),
    ("P(2 * «[[ d4 + 1 ]]» >= 8)", "1/2"),
    ("E(d{0, «1,500»})", "750", "3/4", "167"),
    ("def f() { return «0,5» }; f()", "1/2", "[0, 5]"),
    ("x = «1,000,000»; x", "10^6", "[1, 0, 0]"),
    ("keys({«inf»: 2, tank: 3})", "[inf, 'tank']", "['inf', 'tank']"),
    ("m = {1: 5}; x = d2; «m[x]»", "d{0, 5}"),
    ("«d{{a: 1}, {b: 1}}.a»", "d{0, 1}"),
    ("E(«3d10!9»)", "P(3d10 == 9)", "3 * (11/2) / (9/10)"),
    (BOOST + "«3dboost»", "3d{1, 1, 2}"),
    (BOOST + "n = 2; 1 + «n dboost»", "1 + 2d{1, 1, 2}"),
    (BOOST + "«(1 + 1)dboost»", "2d{1, 1, 2}"),
    (BOOST + "E(«dboost»)", "4/3"),
    ("def hit(n) = d(n) > 1\nE(«3dhit(4)»)", "9/4"),
    (BOOST + "«3d boost»", "3d{1, 1, 2}"),
    (BOOST + "E(highest(1, «2dboost»))", "14/9", "8/3"),
    ("def f(x: Dice) = «2dx»\nf(d4 + 1)", "2d4 + 2"),
    ("«d [1, 2]»", "d2"),
    ("xs = repeat(3, d6); P(«mean(xs)» > 4)", "7/27"),
    ("«52 choose 5»", "2598960"),
    ("«count(9 <= 5d10 + 1)»", "binomial(5, 3/10)"),
    ("«9 ^ 1.5»", "27"),
    ("x = d6; «P(x = 1 + 2)»", "1/6"),
    ("y = d2; x = y + d2; «E(x given y)»", "{1: 5/2, 2: 7/2}"),
    ("s = 4; «3ds»", "3d4"),
    ("n = 3; «nd6»", "3d6"),
    ('«d["S", "A"]»', 'd{"S": 1, "A": 1}'),
    ("E(«2d[0, 1, 2]»)", "2"),
    ("«d[1..3]»", "d3"),
    ("«d[x * 2 for x in 1..3]»", "2 * d3"),
    ('«d["]": 1, "#": 2]» # d[', 'd{"]", "#", "#"}'),
    ("def atk = d8 + 3\n«3 @ atk»", "3d8 + 9"),
    ("E(«d2 @ (d4 + 1)») + 1", "25/4"),
    ("E(«2@3d4»)", "E(middle(1, 3d4))", "15"),
    ('«compare("sword": 2d6, "axe": max(d12, 2))»', "{sword: dist(2d6), axe: dist(max(d12, 2))}"),
    ('«compare("long sword" = d8,\n "axe" = d6)»', '{"long sword": dist(d8), axe: dist(d6)}'),
    ("E(«highest(1, dice: 2d6)»)", "E(2d6kh)"),
    ("«5d(d10 >= 8)»", "binomial(5, 3/10)"),
    ("«3d(d6 == 1)»", "binomial(3, 1/6)"),
    ("def hit = d20 + 5 >= 15\n«2d(hit)»", "binomial(2, 11/20)"),
    ("«count(5d10 >= 8)»", "binomial(5, 3/10)"),
    ("x = 7; «sum(5d10 > x)»", "binomial(5, 3/10)"),
    ("P(«any(2d6 == 6)»)", "11/36"),
    ("count(«pool(5d10) >= 8»)", "binomial(5, 3/10)"),
    ("«max(3d6)»", "3d6kh"),
    ("«3d6[0]»", "3d6kh", "d6"),
    ("P(«6 in 2d6»)", "11/36"),
    ("sum(«x * 2 for x in 2d6»)", "2 * 2d6"),
    ('P(«2d{"a", "b"}» == ["a", "a"])', "1/4"),
    ("«remove([1, 2, 1], 1)»", "[2, 1]"),
    ("best(«choose(52, 5)»)", "2598960", "52"),
    ('best(«choose("a", "b")» == "b")', "1"),
    ("«(2d6).mean()»", "7"),
    ("data = [1, 2, 6]; «E(data)»", "3"),
    ("«variance(x for x in 1..2)»", "1/4"),
    ("«[4, 5].length»", "2"),
    ("«max(x for x in pool(d2) if x > 1)»", "d{0, 2}"),
    ("«[1] + d2»", "[1, d2]", "1 + d2", "[1 + d2]"),
    ("rest = [2]; «1 + rest»", "[1, 2]", "3", "[3]"),
    ("m = {1: 1, 2: 3}; P(«m > 1»)", "3/4"),
    ("a, b = «draw(2, 1..3)»; P(a < b)", "1/2"),
    ("x = «2,25»; x", "9/4", "[2, 25]"),
    ("«2(d6)»", "d6 + d6", "2 * d6"),
    ("«4d6d1»", "4d6kh3", "4d6"),
    ("«d6r1»", "d6ro1", "d{2..6}"),
    ("«/roll 1d20+5»", "d20 + 5"),
    ("«output 3d6»", "3d6"),
]


def hint_for(program, session=None):
    with pytest.raises(oddly.OddlyError) as caught:
        (session or oddly.Session()).run(program)
    return caught.value.hint


@pytest.mark.parametrize(("program", "meanings"), [(program, meanings) for program, *meanings in MISTAKES])
def test_the_code_in_a_hint_gives_what_was_meant(program, meanings):
    before, mistake, after = re.split("[«»]", program)
    spellings = re.findall(r"`([^`]+)`", hint_for(before + mistake + after).removesuffix(TRY_ANYDICE))
    spellings = [code for code in spellings if code != "output"]
    assert [oddly.evaluate(before + code + after) for code in spellings] == list(map(oddly.evaluate, meanings))


@pytest.mark.parametrize(
    ("program", "right", "misleading"),
    [
        ("P(d6 + d6 == 8 given d6 > 3)", "a name of its own", "x + x"),
        ("x = 1; E(2d6 + x given 2d6 > 7)", "`roll = 2d6`, and write `roll + x given roll > 7`", "P("),
        ("P(d6 == 4 or 5 or 6)", "`in [4, 5, 6]`", "x > 0"),
        ("x = d6; 2(x + 1)", "`2 * (x + 1)`", "repeat"),
        ("highest(1, 2d6 + 3)", "`[x + 3 for x in pool(2d6)]`", "pool(2d6, 3)"),
        ("{red: 1}[draw(1, {red: 1})]", 'Its keys are ["red"]', "get("),
        ('dist(d2)["1"]', "Its keys are [1, 2]", "get("),
        ("/roll 5d10>8", "successes", "5d10>8"),
        ("2d6r<2", "Roll20", "None"),
        ("output d6 / 2", "--anydice", "d6 / 2"),
        ("a, b = 2d6", "highest first", "None"),
    ],
)
def test_a_hint_offers_nothing_that_means_something_else(program, right, misleading):
    hint = hint_for(program)
    assert right in hint and misleading not in hint


def test_a_hint_knows_what_earlier_inputs_defined():
    session = oddly.Session()
    session.run(BOOST + "once = d4; d = [1, 2]")
    assert "`sum(repeat(3, boost))`" in hint_for("3dboost", session)
    assert "Put `def` before" in hint_for("3donce", session)
    assert "Put `def` before" in hint_for("3 @ once", session)
    assert "d{" not in (hint_for("d[2]", session) or "")


@pytest.mark.parametrize(
    "program", ["@", "3 @", "@ d6", "d[", "d]", "f(:)", "(a: 1)", "compare(a:)", "if dcoin", "d[]", "d{1 for"]
)
def test_broken_surroundings_still_give_an_error(program):
    assert "None" not in (hint_for(program) or "")
