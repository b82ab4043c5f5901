"""A formula for a sample that a symbol sizes is, at each small size, what the numeric engine gives."""

import pytest

import oddly

ROLLS = [
    ("repeat(n, d4)", "covariance(count(x >= 3 for x in xs), sum(xs))"),
    ("repeat(n, d4)", "covariance(max(xs), min(xs))"),
    ("repeat(n, d4)", "covariance(max(xs, default=0), len(set(xs)))"),
    ("repeat(n, d4)", "variance(len([f for f in 1..4 if f not in xs]))"),
    ("repeat(n, d4)", "variance(count(count(xs, f) >= 2 for f in 1..4))"),
    ("repeat(n, d4)", "E(count(xs, max(xs)) given 1 in xs)"),
    ("repeat(n, d4)", "P(len(unique(xs)) == 2 or count(xs, 4) == n)"),
    ("repeat(n, pool(2d2))", "covariance(sum(x[0] for x in xs), count(1 in x for x in xs))"),
    ("repeat(n, d4); def inner(k) = variance(k * d2)", "E(inner(count(xs, 1) + len(set(xs))))"),
    ("repeat(n, d2)", "variance(count(count(xs, f) == 1 for f in 1..2))"),
    ("repeat(n, coin)", 'covariance(count(xs, "H"), all(x == "T" for x in xs))'),
    ("repeat(n, flip(p))", "covariance(sum(xs), all(xs))"),
    ("[d{1: p, 2: 1 - p} for _ in 1..n] + repeat(2, d3)", "variance(sum(set(xs)) - count(xs, 1))"),
    ("pool(n d4, d6)", "variance(xs[0] - xs[-1])"),
    ("pool(n d4)", "covariance(len(tally(xs)), sum(k * (k - 1) for face, k in tally(xs)))"),
    ("0", "variance(len(set(repeat(n, d4))) + len(pool(n d4)))"),
]
HANDS = [
    ("draw(3, 1..n)", "covariance(max(xs), min(xs))"),
    ("draw(3, 1..n)", "variance(xs[1] * xs[2])"),
    ("draw(2, 1..n)", "covariance(count(x <= 3 for x in xs), sum(xs))"),
    ("draw(2, 0..2 * n)", "E(max(xs) given n in xs)"),
    ("deal(3, 1..n)", "covariance(xs[0], sum(xs[1:]))"),
    ("deal(3, 1..n)", "covariance(xs[-1] < xs[0], sum(x % 2 for x in xs if x in 2..3))"),
    ("deal(2, 1..n)", "P(2 * min(xs) > 3 and max(xs) != n)"),
]


def answer(session, program):
    try:
        return session.evaluate(program)
    except oddly.OddlyError:
        return None


@pytest.mark.parametrize(("sample", "question"), ROLLS + HANDS)
def test_a_formula_holds_just_where_the_numbers_have_an_answer(sample, question):
    session = oddly.Session()
    session.run(f"symbol n in 0..inf; symbol p; xs = {sample}; formula = {question}")
    for n, p in [(0, "1/3"), (1, "0"), (2, "1"), (3, "1/3"), (5, "1/4")]:
        wanted = answer(oddly.Session(), f"n = {n}; p = {p}; xs = {sample}; {question}")
        assert answer(session, f"subs(formula, n = {n}, p = {p})") == wanted
    assert wanted is not None
