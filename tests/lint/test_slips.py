"""These tests show what is refused as a slip, what is not, and that each hint gives what was meant."""

import re
from fractions import Fraction

import pytest

import oddly

BAG = "{red: 3, blue: 2}"
BOOST = "def boost = d{1, 1, 2}\n"
PAIRS = "def a = d{(1, 0), (0, 1)}\n"
DOUBTFUL = 'P(coin == "heads")'


def slip_in(program):
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.evaluate(program)
    assert caught.value.hint.endswith("`# meant`.")
    return caught.value


def following_the_hint(program, slip):
    spellings = [code for code in re.findall(r"`([^`]+)`", slip.hint) if code != "dist"]
    helpers = [code for code in spellings if code.startswith("def ")]
    return "\n".join([*helpers, program[: slip.span.start] + spellings[len(helpers)] + program[slip.span.end :]])


# What was written, words of the error, and what was meant, in a spelling of its own.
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
    ("quantile([3, 1, 2, 9], 3/4)", "whole list", "3"),
    ("def usual(m) = mode(m)\nusual({1: 1, 5: 3})", "whole map", "[5]"),
    ("def one(xs) = sample(2, xs)\none([4, 4])", "whole list", "[4, 4]"),
    ("def roll(m) = dist(m)\nroll({1: 1/4, 2: 3/4})", "one certain outcome", "d{1, 2, 2, 2}"),
    ("compare(a = dist(d2), b = d3)", "one certain outcome", "compare(a = d2, b = d3)"),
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
    (f'P(draw(2, {BAG}) == ["Red", "Red"])', "never be true", "3/10"),
    (f'P(draw(2, {BAG}) == ["blue", "red"])', "order dealt", "3/10"),
    (f'P(draw(2, {BAG}) == ["red", "blue"])', "order dealt", "3/10"),
    (f'P(draw(2, {BAG})[0] == "red")', "order dealt", "3/5"),
    (f'n = 0; for c in draw(2, {BAG}) {{ if c == "blue" {{ break }}; n += 1 }}; E(n)', "order dealt", "3/5 + 3/10"),
    (f'def top() {{ for c in draw(2, {BAG}) {{ return c }} }}; P(top() == "red")', "order dealt", "3/5"),
    (
        'def f() { for c in draw(2, ["a", "b"]) { if c == "a" { return 1 }; if c == "b" { return 0 } } }; E(f())',
        "order dealt",
        "1/2",
    ),
    (f'P("red" in draw(3, {BAG})[1:2])', "order dealt", "3/5"),
    (f'E(index(draw(4, {BAG}), "red"))', "order dealt", "1/2"),
    ('P(draw(2, [["a", 1], ["b", 1]])[-1][0] == "a")', "order dealt", "1/2"),
    (f'P(draw(2, {BAG}) in [["blue", "red"]])', "highest first", "3/10"),
    ("P(sorted(repeat(2, d6)) == [2, 1])", "lowest first", "1/18"),
    ('c = coin; P(c == "heads")', "never be true", "1/2"),
    (f'deck = {BAG}; c = draw(1, deck); P(c == "Red")', "a list of 1", "3/5"),
    ('hand = draw(1, standard_deck); P(any(s == "Hearts" for r, s in hand))', "never be true", "1/4"),
    ("r = pool(3d6); dist(median(r))", "a list itself", "dist(middle(1, 3d6))"),
    ("P(median([d6, d6, d6]) == 4)", "a list itself", "P(middle(1, 3d6) == 4)"),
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
    # Through variables and helpers.
    (f'def hit(hand) = hand == "red"\nP(hit(draw(1, {BAG})))', "a list of 1", "3/5"),
    ('def won(c) = c == "heads"\ndef game(c) = won(c)\nP(game(coin))', "never be true", "1/2"),
    ('def heads(cs) { n = 0; for c in cs { n += c == "h" }; return n }\nE(heads(repeat(2, coin)))', "never", "1"),
    ("def run(dice) = dice == [1, 2]\nP(run(pool(2d6)))", "highest first", "1/18"),
    ("def boom(x: Dice) = explode(x, on=[9, 10])\nE(boom(5d10))", "total of `5d10`", "5 * (11/2) / (8/10)"),
    ("def four = 4d6\ndef hand() = four\ndist(reroll(hand(), [1]))", "total of `hand()`", "dist(4d6rr1)"),
    ("def b = d{(1, 2), (2, 1)}\nr = b + b\nE(r[0])", "joins", "3"),
    ("def b = d{(1, 2), (2, 1)}\ndef both(p, q) = p + q\nx, y = both(b, b)\nE(x)", "joins", "3"),
    ("dist(median(pool(2d2)))", "a list itself", "dist(2d2 / 2)"),
]


@pytest.mark.parametrize(("program", "words", "meant"), MISREAD)
def test_the_hint_gives_what_was_meant(program, words, meant):
    slip = slip_in(program)
    assert words in slip.message
    assert oddly.evaluate(following_the_hint(program, slip)) == oddly.evaluate(meant)


# Unpacking a joined list is an error even when it is meant.
@pytest.mark.parametrize("program", [row[0] for row in MISREAD if "x, y = both" not in row[0]])
def test_every_slip_can_be_meant(program):
    lines = program.split("\n")
    lines[slip_in(program).line - 1] += "  # meant"
    assert oddly.evaluate("\n".join(lines)) is not None


@pytest.mark.parametrize(
    ("program", "value"),
    [
        (DOUBTFUL + "  # meant", 0),
        (DOUBTFUL + "  # Meant: it is a trick question", 0),
        ('def won(c) = c == "heads"  # meant\nP(won(coin))', 0),
        ('def won(c) = c == "heads"\nP(won(coin))  # meant', 0),
        (BOOST + "E(3d(boost))  # meant", Fraction(7, 2)),
        (f'P(draw(2, {BAG})[0] == "red")  # meant', Fraction(9, 10)),
        ("median(pool(2d2))  # meant", (2, 1)),
        ("sample(1, [1, 2])  # meant", ((1, 2),)),
        (PAIRS + "E(len(a + a) + (a + a)[0])  # meant", Fraction(9, 2)),
    ],
)
def test_a_comment_lets_it_stand(program, value):
    assert oddly.evaluate(program) == value


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("median([3, 1, 2, 9, 7])", 3),
        ("median([4, 1, 2, 3])", Fraction(5, 2)),
        ("median(x * x for x in 1..5)", 9),
        ('median(["b", "a", "c"])', "b"),
        ("def usual(xs: Dice) = mode(xs); usual([1, 2, 2])", (2,)),
        ("data = [2, 1, 1, 2, 3]; mode(data)", (1, 2)),
        ("def mid(xs) = median(xs); P(mid(pool(3d6)) == 4)", Fraction(13, 54)),
        ("def mid(xs) = median(xs); E(mid([d6, d6]))", Fraction(7, 2)),
        ("def usual(xs) = mode(xs); P(usual(repeat(2, d6)) == [6])", Fraction(1, 36)),
    ],
)
def test_a_list_with_no_chance_in_it_is_data(program, value):
    assert oddly.evaluate(program) == value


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
        'def worth(f) = 2 if f == "hits" else 1; a = d{"hit", "hits"}; b = d{"hit", "miss"}; E(worth(a)); E(worth(b))',
        'x = d6; P(kind(x) == "text" or x > 3)',
        'def red(x) = x == "red" if kind(x) == "text" else "red" in x; P(red(draw(2, ["red", "blue"])))',
        'def attack(mode) = adv() if mode == "advantage" else d20; E(attack("ad"))',
        'def worth(h) = 2 * count(h, "uncommon") + count(h, "common"); E(worth(draw(2, {common: 5, rare: 1})))',
        'def hits(f) = f in ["hit", "hit+surge"]; P(hits(d{"hit", "miss"}))',
        'def worth(c) = 11 if c == "A" else c; deck = ["A", 2]; E(worth(d6))',
        'h = draw(2, [[s, r] for s in "ab" for r in 1..2]); P(h[0][0] == h[1][0])',
        f'h = draw(3, {BAG}); E(count(h[i] == "red" for i in 0..2)) + P(h[d3 - 1] == "red")',
        "median(d(standard_deck))",
        'def on(side) = P(coin == side); [on("H"), on("edge")]',
        'def top(xs) = xs == "red" or top(xs[0]); P(top(draw(1, ["red"])))',
        f"h = draw(2, {BAG}); P(h[0] == h[1]) + P(h[0] != h[-1])",
        f"h = draw(3, {BAG}); [P(h[0] == h[1] == h[2]), P(count(h, h[0]) == 3), P(all(c == h[0] for c in h[1:]))]",
        f'[sorted(draw(2, {BAG}))[0], draw(1, {BAG})[0], draw(2, 1..5)[0], draw(2, {BAG}) == ["red", "red"]]',
        f'n = 0; for card in draw(2, {BAG}) {{ n += card == "red" }}; n',
        f'hit = false; for card in draw(2, {BAG}) {{ if card == "red" {{ hit = true; break }} }}; hit',
        f'def run() {{ n = 0; for c in draw(2, {BAG}) {{ if c == "blue" {{ return 0 }}; n += 1 }}; return n }}; run()',
        f'n = 0; for c in draw(2, {BAG}) {{ for i in 1..2 {{ n += 1; if c == "red" {{ break }} }} }}; n',
        f'n = 0; for c in draw(2, {BAG}) {{ if c == "blue" {{ n = 0; break }}; n += 1 }}; n',
        "n = 0; for card in draw(3, 1..5) { if card < 3 { break }; n += card }; n",
        "def boom(n) = explode(d10, on=[9, 10]) + n; sides = d{6, 8}; x = d6; E(boom(2d10) + 2d(sides) + 2d{0, x})",
    ],
)
def test_no_false_alarm(program):
    assert oddly.evaluate(program) is not None


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ('P(d{"red", "blue"} == "green") + P(d{"red"} == "green")', "can be rolled"),
        ('bet = "green"; P(d{"red", "blue"} == bet)', "can be rolled"),
        (DOUBTFUL + " # meant to be heads", '"H"'),
        ('P(coin == "# meant")', "can be rolled"),
        ('side = "heads"; P(coin == side)', '`"H"` in place of "heads"'),
        ('def on(side) = P(coin == side); on("tails")', '`"T"` in place of "tails"'),
        ('for side in ["heads", "tails"] { P(coin == side) }', '`"H"` in place of "heads"'),
        ("m = {n: n d2 for n in 1..2}; compare(m)", "`dist(...)`"),
        ("def sweep() = [n d2 for n in 1..2]; compare(sweep())", "`dist(...)`"),
        ("boost = d{1, 1, 2}; E(3d(boost))", "`sum(repeat(3, boost))`"),
        ("def thrice(x) = 3d{x}; variance(thrice(d4))", "`: Dice`"),
        ("def dice(n) = n d10; E(explode(dice(5), on=[10]))", "one die"),
        (f'hand = draw(2, {BAG}); P(hand[0] == "red" and hand[1] == "blue")', "`deal`"),
        (f"hand = draw(3, {BAG}); P(hand[0] == hand[1])", "`deal`"),
        (f"hand = draw(3, {BAG}); P(hand[0] == hand[1] or hand[1] == hand[2])", "`deal`"),
        (f"hand = draw(2, {BAG}); first, second = hand; first", "`deal`"),
        (f'hand = draw(3, {BAG}); [P(hand[i] == "red") for i in 0..2]', "`deal`"),
        (f'hand = draw(3, {BAG}); for i in 0..2 {{ P(hand[i] == "red") }}', "`deal`"),
        (f'{{n: P(draw(n, {BAG})[0] == "red") for n in 1..3}}', "`deal(n, "),
        (f'hand = draw(3, {BAG}); P(hand[0] == hand[1] and "blue" in hand)', "`deal`"),
        (f"hand = draw(4, {BAG}); P(hand[0] == hand[1] and hand[2] == hand[3])", "`deal`"),
        (f'P(draw(2, {BAG}) in [["red", "blue"]])', "`deal(2, "),
        ('draw(2, [{c: "red"}, {c: "blue"}])[0].c', "`deal(2, "),
        ('def aces(hand) = count(rank == "A" for rank, suit in hand); aces(draw(5, standard_deck))', "can be rolled"),
        ('def next(day) = d{"sun", "rain"}; P(long_run(next, "rain") == "sunny")', '== "sun"'),
        (f"def first(xs) = xs[0]; first(draw(2, {BAG}))", "`deal`"),
    ],
)
def test_a_slip_whose_cause_is_somewhere_else(program, words):
    assert words in slip_in(program).hint


def test_a_slip_leaves_the_session_as_it_was():
    session = oddly.Session()
    session.run("x = 1/2")
    with pytest.raises(oddly.OddlyError, match="never be true"):
        session.run(f"x = 2; {DOUBTFUL}")
    assert session.evaluate("x") == Fraction(1, 2)


def test_the_command_line_prints_no_number(command):
    status, out, err = command(f"1; {DOUBTFUL}")
    assert (status, out) == (1, "1: 1\n")
    assert err.startswith("error: This can never be true") and 'hint: Did you mean `coin == "H"`?' in err
