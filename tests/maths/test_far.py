"""Far values of endless counts, and counts in large hands, agree with closed forms and with plain listing."""

import math
from fractions import Fraction

import pytest

import oddly
from oddly.base import THRESHOLDS
from oddly.maths.endless.counts import Count
from oddly.maths.endless.series import GeneratingFunction, Z

Q = Fraction(4999, 5000)
WAITS = [
    "def wait() = geometric(1/5000)",
    "def wait() { n = 1; while not flip(1/5000) { n += 1 }; return n }",
    "def wait() = 1 if flip(1/5000) else 1 + wait()",
]
PAIR = "def pair() { n = 0; run = 0; while run < 2 { n += 1; run = run + 1 if flip(1/3) else 0 }; return n }\n"
CAPPED = "def capped() = min(geometric(1/4), 9)\n"


@pytest.fixture
def few_terms(monkeypatch):
    """No count may list more than its first few hundred terms."""
    terms = Count.terms

    def capped(self, count):
        assert count <= 600
        return terms(self, count)

    monkeypatch.setattr(Count, "terms", capped)


@pytest.mark.usefixtures("few_terms")
@pytest.mark.parametrize("wait", WAITS)
def test_a_rare_wait(wait):
    answers = {
        "P(wait() > 10000)": Q**10000,
        "P(wait() == 10000)": Q**9999 / 5000,
        "P(3000 < wait() < 9000)": Q**3000 - Q**8999,
        "P(-wait() / 2 >= -1000.25)": 1 - Q**2000,
        "E(min(wait(), 10000))": 5000 * (1 - Q**10000),
        "x = wait(); E(x given x > 10000)": 15000,
        "x = wait(); P(x > 3000 given x <= 4000)": (Q**3000 - Q**4000) / (1 - Q**4000),
        "median(wait())": 3466,
        "median(-wait())": -3466,
        "mode(wait())": (1,),
        "mode(wait() + wait())": (5000, 5001),
    }
    assert [question for question, answer in answers.items() if oddly.evaluate(f"{wait}\n{question}") != answer] == []


@pytest.mark.usefixtures("few_terms")
def test_a_sum_of_waits_is_negative_binomial():
    p = Fraction(1, 365)
    total = oddly.evaluate("sum(repeat(3, geometric(1/365)))")
    assert total.at_least(3001) == sum(math.comb(3000, k) * p**k * (1 - p) ** (3000 - k) for k in range(3))
    chances = {n: math.comb(n - 1, 2) * p**3 * (1 - p) ** (n - 3) for n in range(700, 760)}
    assert list(total.head(5).items()) == sorted(chances.items(), key=lambda pair: -pair[1])[:5]


@pytest.mark.usefixtures("few_terms")
def test_the_table_of_a_rare_wait(command):
    status, output, _ = command("-e", "geometric(1/1000)")
    assert status == 0 and "mean 1000" in output


def test_a_quantile_whose_level_is_met_exactly():
    assert oddly.evaluate("quantile(geometric(1/100), 1 - 0.99^700)") == 700
    assert oddly.evaluate("quantile(geometric(1/100), 1 - 0.99^700 + 1/10^90)") == 701


def test_a_tail_too_long_to_write_has_bounds():
    with pytest.raises(oddly.LimitError, match="digits"):
        oddly.evaluate("P(geometric(1/10^9) > 10^9)")
    bounds = oddly.Session(digits=12).evaluate("P(geometric(1/10^9) > 10^9)")
    assert bounds.low - 1e-15 < math.exp(10**9 * math.log1p(-1e-9)) < bounds.high + 1e-15


@pytest.mark.parametrize("bottom", [9 - 8 * Z, (9 - 8 * Z) ** 3, 9 - 8 * Z**2, (5 - 4 * Z) * (7 - Z - 5 * Z**3), 1])
def test_jumps_and_peaks_agree_with_the_terms(bottom):
    function = GeneratingFunction(1 + 2 * Z**4, bottom)
    terms = function.terms(60)
    for start in range(function.order, 50, 7):
        onward = function.onward(start)
        assert onward.terms(10) == terms[start : start + 10]
        assert onward.peak() >= max(terms[start:])
        bounds = function.bounded_tail(start, 40)
        assert getattr(bounds, "low", bounds) <= onward.moment(0) <= getattr(bounds, "high", bounds)


@pytest.mark.parametrize(
    "text",
    [
        "capped()",
        "capped() - capped()",
        "max(capped(), capped()) % 4",
        "(capped())d3",
        "variance(capped())",
        "median(capped())",
        "P(capped() > geometric(1/2))",
        "x = pair(); x given 4 < x < 12",
        "x = pair(); y = pair(); P(x + y > 12 given x < 8)",
        "x = pair(); observe x < 9; n = 0; while x > 0 { x -= 1; n += d2 }; n",
        "total = 0; while flip() { total += capped() }; P(total > 10)",
        "def f() = 0 if flip() else capped() + f(); P(f() > 6)",
        "E(min(max(pair(), geometric(1/4)), 14))",
        "mode(sum(repeat(9, pair())))",
        "P(3d6! == 40)",
        "h = draw(5, {a: 2, b: 2, c: 9}); [count(h, 'a'), count(h, 'b')]",
        "h = deal(5, {a: 2, b: 9}); ['a' in h, count(h[:3], 'b')]",
        "highest(2, draw(6, {1: 1, 2: 2, 3: 7}))",
    ],
)
def test_small_programs_agree_by_both_methods(text, monkeypatch):
    text = PAIR + CAPPED + text.replace("'", '"')
    listed = oddly.evaluate(text)
    monkeypatch.setattr(THRESHOLDS, "far_values", 3)
    monkeypatch.setattr(THRESHOLDS, "large_hand", 0)
    monkeypatch.setattr(THRESHOLDS, "few_hands", 0)
    monkeypatch.setattr(THRESHOLDS, "few_orders", 0)
    assert oddly.evaluate(text) == listed


@pytest.mark.parametrize("hand", ["draw({}, {})", "deal({}, {})", "shuffle({1})[:{0}]"])
def test_a_large_hand(hand):
    def ask(size, deck, question):
        return oddly.evaluate(f"h = {hand.format(size, deck)}; {question}")

    def ways(k):
        return math.comb(900, k) * math.comb(4100, 400 - k)

    lot = "{good: 3000, fair: 1100, bad: 900}"
    assert ask(400, lot, 'count(h, "bad")') == {k: Fraction(ways(k), math.comb(5000, 400)) for k in range(401)}
    assert ask(400, lot, 'E(sum(c == "bad" for c in h))') == 72
    assert ask(400, lot, 'variance(count(h, "bad"))') == Fraction(72 * 82 * 4600, 100 * 4999)

    n, deck, urn = 10**5, 10**6, "{marked: 10, gold: 5, plain: 10^6 - 15}"
    assert ask(n, urn, 'P("marked" in h)') == 1 - Fraction(math.perm(deck - n, 10), math.perm(deck, 10))
    both = Fraction(math.comb(10, 2) * 5 * math.perm(n, 3) * math.perm(deck - n, 12), math.perm(deck, 15))
    assert ask(n, urn, 'P(count(h, "marked") == 2 and count(h, "gold") == 1)') == both
