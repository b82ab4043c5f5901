"""Poisson answers are compared with those of a finite die that has nearly the same chances, and with mpmath's sums."""

import math
from collections import Counter
from random import Random

import mpmath
import pytest

import oddly
from oddly.maths.law import Table
from oddly.maths.variates import POINT_BITS, pick
from oddly.results.bounds import ends
from oddly.values.irrationals import exp

# For means up to 2, this leaves out less than 1e-15.
FINITE = """
def poisson(mean) {
    odds = {k: mean^k / factorial(k) for k in 0..22}
    return d(odds / sum(values(odds)))
}
"""
ROUNDS = "def f() { t = 0; for _ in 1..poisson(2) { %s }; return t }\n"
STOCK = """
def lost() {
    stock = 3; lost = 0
    for day in 1..3 {
        wanted = poisson(2)
        lost += max(wanted - stock, 0); stock = max(stock - wanted, 0)
        if stock == 0 { stock = 3 }
    }
    return lost
}
"""
EXACT = [
    "x = poisson(2); [E(min(x, 3)), variance(max(x - 2, 0)), P(1 <= x <= 4), variance(x given x > 1)]",
    "x = poisson(2); [E(x // 2), variance(x // 2), P(x % 2 == 1 given x > 2), E(x // 2 given x > 0)]",
    "x = 2 * poisson(1) + 3 * poisson(0.5); [P(x == 7), E(x % 2), variance(x // 2), E(x^3)]",
    "x = (poisson(2)) d{0, 1, 4}; [P(x == 5), E(x^2 given x > 1), median(x)]",
    "[P((poisson(d2) + 1) d{-1/2, -1} > -2), P(max(poisson(1), poisson(2)) == 2)]",
    "n = poisson(2); observe n > 1; k = n d{1, 2}; [P(k == 4), variance(k)]",
    "k = binomial(max(poisson(2) - 2, 0), 1/3); [P(k == 1), E(k^2)]",
    "k = (max(poisson(2) - 2, 0)) d{2, 3}; [P(k == 5), E(k^2 given k > 2)]",
    "n = poisson(2); k = binomial(n, 1/3); j = binomial(n, 1/2); [P(n == 3 given k == j == 1), covariance(k, j)]",
    "n = poisson(2); t = 1 + 2 * (n d2); [P(n == 2 given t == 7), covariance(n, t)]",
    "n = poisson(1); k = binomial(poisson(1), 1/3) if n >= 0 else 0  # meant\n[covariance(n, k)]",
    "n = poisson(2); [E(n given binomial(n, 1/3) == 1), variance(n - count(flip() for _ in 1..n))]",
    ROUNDS % "if flip(1/3) { t += 1 }" + "[P(f() == 1), variance(f())]",
    ROUNDS % "t -= d3" + "[P(f() < -3), E(f())]",
    STOCK + "[E(lost()), P(lost() == 1)]",
]
BOUNDED = [
    "a = poisson(2); b = poisson(1); [P(a == b), E(abs(a - b)), variance(max(a - b, 0)), E(max(a, b)), sd(min(a, b))]",
    "[E(abs(max(poisson(2) - 1, 0) - poisson(1))), E(max(poisson(d2), 2 * poisson(1)))]",
    "[P(poisson(2) % 3 == 0), P((poisson(2)) d{-1, 1} == 0)]",
    ROUNDS % "t = 1 - t" + "[P(f() == 1)]",
    ROUNDS % "t += 1; if flip() { break }" + "[P(f() == 2)]",
    "n = poisson(2); k = min(binomial(n, 1/2), n - 1); [P(k == 1)]",
]


@pytest.mark.parametrize("program", EXACT)
def test_exact_answers(program):
    got, want = oddly.evaluate(program), oddly.evaluate(FINITE + program)
    assert [float(x) for x in got] == pytest.approx([float(x) for x in want], abs=1e-11)


@pytest.mark.parametrize("program", BOUNDED)
def test_bounds(program):
    got, want = oddly.Session(digits=6).evaluate(program), oddly.evaluate(FINITE + program)
    for bounds, near in zip(got, want, strict=True):
        low, high = map(float, ends(bounds))
        assert high - 1e-6 <= low < float(near) + 1e-11
        assert float(near) - 1e-11 < high


@pytest.mark.parametrize("mean", [100, 1000])
def test_large_means(mean):
    want = mpmath.gammainc(mean + 31, 0, mean, regularized=True)
    assert float(oddly.evaluate("P(poisson(m) > m + 30)", m=mean)) == pytest.approx(float(want), rel=1e-12)


def test_samples_have_the_right_chances():
    for outcomes in oddly.evaluate("sample(4000, poisson(2), seed=1)"), oddly.evaluate("poisson(2)").sample(4000, 1):
        seen, due = (
            Counter(min(x, 5) for x in outcomes),
            [4000 * math.exp(-2) * 2**k / math.factorial(k) for k in range(5)],
        )
        assert sum((seen[k] - x) ** 2 / x for k, x in enumerate([*due, 4000 - sum(due)])) < 20  # 1 in 800 by chance


def test_a_large_mean_is_sampled_in_pieces():
    outcomes = oddly.evaluate("sample(400, poisson(600), seed=1)")
    assert abs(sum(outcomes) / 400 - 600) < 5
    assert 450 < sum((x - 600) ** 2 for x in outcomes) / 400 < 750


@pytest.mark.parametrize(("change", "outcome"), [(-1, "below"), (1, "above")])
def test_a_point_beside_an_irrational_total_gets_more_bits(change, outcome):
    with mpmath.workprec(200):
        point = int(mpmath.exp(-1) * 4**POINT_BITS) + change
    words, generator = iter(divmod(point, 2**POINT_BITS)), Random()
    generator.getrandbits = lambda bits: next(words)
    assert pick(Table.of([("below", exp(-1)), ("above", 1 - exp(-1))]), generator) == outcome
    assert next(words, None) is None
