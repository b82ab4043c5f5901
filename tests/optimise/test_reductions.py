"""Plainly written programs are answered with little work, however they are written, and only thanks to a reduction."""

from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import comb, perm
from unittest import mock

import pytest

import oddly
from oddly.api.inspection import Listing
from oddly.base.limits import Budget
from oddly.base.thresholds import THRESHOLDS
from oddly.values import coercion, operations
from oracle import comparing, models, programs
from oracle.checks import counting_firings

LITTLE_WORK = 80_000
COUPONS = 30 * sum(Fraction(1, k) for k in range(1, 31))
TWO_OF_FORTY = comb(40, 2) * Fraction(1, 12) ** 2 * Fraction(11, 12) ** 38
EMPTY_BINS = sum((1 - Fraction(weight, 30)) ** 25 for weight in [2] * 10 + [1] * 10)
LEAD = Fraction(3**8, 3**8 + 2**8)
GROWTH = Fraction(sum(comb(300, k) for k in range(301) if 21**k * 24 ** (300 - k) > 20**k * 25 ** (300 - k)), 2**300)
# A pawn that moves 1 or 2 has not covered 40 after n moves with this chance.
SHORT = [Fraction(sum(comb(n, k) for k in range(min(40 - n, n + 1))), 2**n) for n in range(41)]
FIRST_OF_FIVE = sum((SHORT[n] - SHORT[n + 1]) * SHORT[n] ** 4 for n in range(40))
# Of 40 fair tosses, 14 of the 39 neighbouring pairs differ. Each does so by itself, with the chance 1/2.
CHANGES = Fraction(comb(39, 14), 2**39)


def ask(question, *bodies):
    return [f"{helpers}\ndef f() {{ {body} }}\n{question}" for helpers, _, body in (b.rpartition(";;") for b in bodies)]


# For each reduction: an answer, and the same problem written in several ways.
PROBLEMS = {
    "splitting": (
        TWO_OF_FORTY,
        ask(
            "P(f() == 2)",
            "n = [0] * 12; for i in 1..40 { n[d12 - 1] += 1; n[11] += i }; return n[3]",
            "n = {k: 0 for k in 1..12}; i = 0; while i < 40 { i = i + 1; k = d12; "
            "n[k] = n[k] + (k == 3) + k // 4 * i }; return n[3]",
            "def up(xs, i) { xs[d12 - 1] += 1; xs[11] += i; return xs };; "
            "n = [0] * 12; for i in 1..40 { n = up(n, i) }; return n[3]",
            "g = {n: [0] * 12, sum: 0}; for i in 1..40 { k = d12 - 1; g.sum += k; g.n[k] += 1 + k // 4 * i }; "
            "return g.n[3]",
            "n = {}; for i in 1..40 { k = d12; n[k] = get(n, k, 0) + 1 + k // 4 * i }; return get(n, 3, 0)",
        ),
    ),
    "slicing": (
        TWO_OF_FORTY,
        ask(
            "P(f()[0] == 2)",
            "n = 0; h = 1; for i in 1..40 { r = d12; h = h * 13 + r; n += r == 1 }; return [n, h]",
            "n = 0; h = ''; i = 0; while i < 40 { if d12 == 1 { n = n + 1; h += 'a' } else { h += d{'b', 'c'} }; "
            "i += 1 }; return [n, h]",
        ),
    ),
    "folds": (
        TWO_OF_FORTY,
        ask(
            "P(f() == 2)",
            "xs = []; while len(xs) < 40 { r = d12; xs = xs + [r] }; return sum(x == 1 for x in xs)",
            "xs = []; for i in 1..40 { r = d12; if r > 0 { xs += [r] } }; return count(xs, 1)",
        ),
    ),
    "saturation": (
        6 * sum(Fraction(1, k) for k in range(1, 7)),
        ask(
            "E(f())",
            "n = [0] * 6; t = 0; while min(n) == 0 { n[d6 - 1] += 1; t += 1 }; return t",
            "n = {k: 1 for k in 1..6}; t = 0; while any(x > 0 for x in values(n)) { t = t + 1; k = d6; "
            "n[k] = n[k] - 1 }; return t",
        ),
    ),
    "symmetry": (
        COUPONS,
        ask(
            "E(f())",
            "have = [false] * 30; t = 0; while not all(have) { have[d30 - 1] = true; t += 1 }; return t",
            "t = 0; have = {}; while len(have) < 30 { t = t + 1; have[d30] = 1 }; return t",
            "have = []; for t in 1..inf { c = d30; if c not in have { have += [c] }; if len(have) == 30 { return t } }",
            "have = []; t = 0; while len(unique(have)) < 30 { have += [d30]; t += 1 }; return t",
            "left = 1..30; t = 0; while left != [] { c = d30; left = [x for x in left if x != c]; t += 1 }; return t",
            "def pack = d30\ndef full(h) { for i in 1..30 { if h[i] == 0 { return false } }; return true };;"
            "h = [0] * 31; t = 0; while not full(h) { h[pack] = 1; t += 1 }; return t",
            "def full(h) { i = 0; while i < len(h) { if not h[i] { return false }; i += 1 }; return true }\nsymbol p;;"
            "h = [false] * 30; t = 0; while not full(h) { h[d30 - 1] = true; t += 1 }; return t",
        ),
    ),
    "linearity": (
        EMPTY_BINS,
        ask(
            "E(f())",
            "b = [0] * 20; for i in 1..25 { b[d{0..19, 0..9}] += 1 }; return sum(1 // (x * x + 1) for x in b)",
            "b = {k: 0 for k in 1..20}; for i in 1..25 { k = d{1..20, 1..10}; b[k] = b[k] + i };"
            "n = 0; for k in 1..20 { if b[k] * b[k] == 0 { n = n + 1 } }; return n",
        ),
    ),
    "averages": (
        60 * Fraction(31, 2) ** 2,
        ask(
            "E(f())",
            "a = 0; for i in 1..60 { r = d30; if r > 15 { a += r * d30 } else { a += r * d30 } }; return a",
            "a = 0; i = 0; while i < 60 { i += 1; r = d30; if r > 0 { a = a + r * d30 } }; return a",
        ),
    ),
    "differences": (
        LEAD,
        ask(
            "P(f())",
            "a = 0; b = 0; while abs(a - b) < 8 { if flip(0.6) { a += 1 } else { b += 1 } }; return a > b",
            "s = [0, 0]; while max(s) - min(s) < 8 { k = d{0: 3, 1: 2}; s[k] = s[k] + 1 }; return s[0] > s[1]",
            "def over(x, y) = x >= y + 8 or y >= x + 8;;"
            "s = {a: 0, b: 0}; while not over(s.a, s.b) { s[d{'a': 3, 'b': 2}] += 1 }; return s.a > s.b",
            "s = {a: 0, b: 0}; while max(values(s)) - min(values(s)) < 8 { s[d{'a': 3, 'b': 2}] += 1 };"
            "return argmax(s) == ['a']",
            "a = 0; b = 0; while max(a, b) < 5 or abs(a - b) < 8 { if flip(0.6) { a += 1 } else { b += 1 } };"
            "return a > b",
        ),
    ),
    "running sums": (
        40 * (2 * LEAD - 1),  # the lead gains 1/5 a point on average, and ends at 8 or -8
        ask(
            "E(f())",
            "a = 0; b = 0; while abs(a - b) < 8 { if flip(0.6) { a += 1 } else { b += 1 } }; return a + b",
            "s = {a: 0, b: 0}; while abs(s.a - s.b) < 8 { s[d{'a': 3, 'b': 2}] += 1 }; return sum(values(s))",
            "s = [5, 5]; while max(s) - min(s) < 8 { s[d{0: 3, 1: 2}] += 1 }; return sum(x - 5 for x in s)",
        ),
    ),
    "products": (
        GROWTH,
        ask(
            "P(f() > 1)",
            "x = 1; for i in 1..300 { if flip() { x *= 1.05 } else { x *= 0.96 } }; return x",
            "x = 1; i = 0; while i < 300 { part = x / 100; x = x + (5 * part if flip() else -4 * part); i += 1 }; "
            "return x",
        ),
    ),
    "streaming": (
        Fraction(5, 6) ** 30 - Fraction(4, 6) ** 30,
        ask(
            "P(f() == 5)",
            "top = 0; for x in pool(30d6) { if x > top { top = x } }; while top > 6 and flip() { top = 0 }; return top",
            "def both(n) { top = 0; dice = pool(n d6); for i in 0..n - 1 { top = max(top, dice[i]) }; return top };;"
            "return both(30)",
        ),
    ),
    "elimination": (
        CHANGES,
        ask(
            "P(f() == 14)",
            "xs = [coin]; for i in 1..39 { xs += [coin] }; n = 0; for i in 1..39 { n += xs[i] != xs[i - 1] }; return n",
            "xs = {}; i = 0; while i < 40 { xs[i] = d2; i += 1 }; return count(xs[k] != xs[k + 1] for k in 0..38)",
            "def pairs(xs, a, b) = count(x == a and y == b for x, y in zip(xs, xs[1:]));;"
            "xs = repeat(40, coin); return pairs(xs, 'H', 'T') + pairs(xs, 'T', 'H')",
            "g = [[flip() for c in 1..8] for r in 1..5]; n = 0;"
            "for k in 1..39 { if g[k // 8][k % 8] == g[(k - 1) // 8][(k - 1) % 8] { continue }; n += 1 }; return n",
        ),
    ),
    "factoring": (
        FIRST_OF_FIVE,
        ask(
            "P(f() == 0)",
            "at = [0] * 5; while true { for s in 0..4 { at[s] += d2; if at[s] >= 40 { return s } } }",
            "def move(x) = x + d2;; at = {s: 0 for s in 0..4}; s = 0;"
            "while true { at[s] = move(at[s]); if at[s] > 39 { break }; s = (s + 1) % 5 }; return s",
        ),
    ),
}
VARIANTS = [pytest.param(name, text, id=f"{name} {n}") for name in PROBLEMS for n, text in enumerate(PROBLEMS[name][1])]


def with_little_work(text):
    """A step that is about to be taken counts as no more than it takes to start again instead."""
    with comparing.Meter(LITTLE_WORK).counting(Budget, "spend", lambda work: min(work, 4 * THRESHOLDS.heavy_work)):
        return oddly.Session(limits=oddly.Limits(states=20_000)).evaluate(text)


@pytest.mark.parametrize(("name", "text"), VARIANTS)
def test_a_harmless_rewrite_stays_quick(name, text):
    with counting_firings() as fired:
        assert with_little_work(text) == PROBLEMS[name][0]
    assert name in fired


def test_a_part_that_reads_nothing_before_it_is_worked_out_once():
    hands = "mine = repeat(12, d10); yours = repeat(12, d10)\n"
    below = sum((k**12 - (k - 1) ** 12) * (10 - k) ** 12 for k in range(1, 11))
    with comparing.Meter(LITTLE_WORK // 2).running(), counting_firings() as fired:
        found = oddly.evaluate(hands + "P(max(mine) < min(yours) or max(yours) < min(mine))")
    assert found == Fraction(2 * below, 10**24)
    assert "elimination" in fired


def test_a_part_within_a_part_passes_its_results_out(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "heavy_work", 0)
    hands = "a = repeat(6, d4); b = repeat(6, d4); c = repeat(6, d4)\n"
    with counting_firings() as fired:
        ends = oddly.evaluate(hands + "[max(a), min(a), max(b), min(b), max(c), min(c)]")
    assert ends[4, 4, 3, 2, 2, 1] == Fraction(62**2, 4**18)
    assert "elimination" in fired


def test_a_list_that_no_run_comes_to_is_not_taken_for_a_sum(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "heavy_work", 0)
    assert oddly.evaluate("v = (d2 - 1)d{1: 2, 3: 1, 4: 0} if 3 <= 0d{-1, 2}kh2 else 2\nE(v)") == 2


@pytest.mark.parametrize("name", PROBLEMS)
def test_it_is_the_reduction_that_makes_it_quick(name, monkeypatch):
    stand_ins = ["factoring", "elimination", *["symmetry"] * (name == "folds")]
    monkeypatch.setattr(THRESHOLDS, "passes_off", frozenset([name, *stand_ins]))
    with pytest.raises(oddly.LimitError):
        with_little_work(PROBLEMS[name][1][0])


@pytest.mark.parametrize(
    "body",
    [
        "days = [d100 for person in 1..12]; return len(unique(days)) < len(days)",
        "days = repeat(12, d100); return any(count(days, day) > 1 for day in days)",
        "days = []; for person in 1..12 { days += [d100] }; return len(unique(days)) < 12",
        "days = {}; for person in 1..12 { day = d100; if day in days { return true }; days[day] = 1 }; return false",
    ],
)
def test_shared_birthdays(body):
    assert with_little_work(ask("P(f())", body)[0]) == 1 - Fraction(perm(100, 12), 100**12)


@pytest.mark.parametrize(
    ("question", "body", "answer"),
    [
        ("E(f())", 'seen = ""; while seen[-3:] != "HTH" { seen += coin }; return len(seen)', 10),
        ("E(f())", 'seen = "H"; while "HHH" not in seen { seen = seen + coin }; return len(seen)', 13),
        ("E(f())", 'seen = ""; while "THH" not in seen { seen += coin + coin }; return len(seen)', Fraction(128, 15)),
        ("P(f())", 's = ""; while not ("THH" in s or "HHH" in s) { s += coin }; return "THH" in s', Fraction(7, 8)),
        ("P(f())", 's = coin; while s[-2:] != "HT" { s += coin }; return s[0] == "T"', Fraction(1, 2)),
    ],
)
def test_text_that_grows_is_summed_up(question, body, answer):
    assert with_little_work(ask(question, body)[0]) == answer


@pytest.mark.parametrize("has_six", ["6 in xs", "any(x == 6 for x in xs)", "not all(x < 6 for x in xs)"])
def test_a_search_of_a_list_that_grows_is_summed_up(has_six):
    text = ask("P(f())", f"xs = []; while len(xs) < 40 {{ r = d6; xs += [r] }}; return {has_six}")[0]
    with counting_firings() as fired:
        assert with_little_work(text) == 1 - Fraction(5, 6) ** 40
    assert "folds" in fired


def test_an_addition_that_fails_is_not_summed_up_away():
    text = "s = 'T'; for i in 1..3 { s += d{'H', 1}; s = coin; if len(s) > 2 { break } }; return 'HT' in s"
    with comparing.using("bulk") as session, pytest.raises(oddly.OddlyError, match="Cannot add"):
        session.evaluate(ask("f()", text)[0])


@pytest.mark.parametrize(
    "leader",
    [
        "return index(at, max(at))",
        "return index(at, sorted(at, reverse=true)[0])",
        "return argmax({0: at[0], 1: at[1], 2: at[2], 3: at[3], 4: at[4], 5: at[5]})[0]",
        "top = max(at); for s in 0..5 { if at[s] == top { return s } }",
    ],
)
def test_the_leader_of_pawns_that_never_meet(leader):
    [race] = ask("P(f() == 0)", f"at = [0] * 6; for t in 1..4 {{ at = [x + d4 for x in at] }}; {leader}")
    assert with_little_work(race) == oddly.evaluate("P(4d4 >= max(repeat(5, 4d4)))")


def test_the_leader_is_found_by_splitting_as_by_listing(monkeypatch):
    monkeypatch.setattr("oddly.engine.factors.terms.TERM", 0)
    race = "at = [0, 1, 0, 2]; for t in 1..2 { at = [at[0] + d2, at[1] + d2, at[2] + d3, 4] }\n"
    for question in ("index(at, max(at))", "[count(at, min(at)), index(at, min(at))]", "max(at[0], at[2]) - at[0]"):
        assert comparing.check(race + question, most_runs=2000)["factored"].result == "exact"


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ("hats = shuffle(1..14); n = 0; for i in 0..13 { if hats[i] == i + 1 { n += 1 } }; return n", 1),
        (
            "b = [0] * 20; for i in 1..9 { b[d20 - 1] += 1 }; return count(b, 0)",
            20 * Fraction(19, 20) ** 9 + 380 * Fraction(18, 20) ** 9 - 400 * Fraction(19, 20) ** 18,
        ),
    ],
)
def test_a_variance_is_taken_apart_by_pairs(body, answer):
    with counting_firings() as fired:
        assert with_little_work(ask("variance(f())", body)[0]) == answer
    assert "linearity" in fired


def test_a_hidden_chain_may_be_observed_last_and_have_its_chances_in_tables():
    tables = "move = {a: {a: 0.7, b: 0.3}, b: {a: 0.4, b: 0.6}}; show = {a: {x: 0.9, y: 0.1}, b: {x: 0.2, y: 0.8}}\n"
    tables += "seen = ['x', 'y', 'y'] * 15\n"
    in_step = "s = 'a'; for o in seen { s = d(move[s]); observe d(show[s]) == o }\nP(s == 'a')"
    last = "path = ['a']; for o in seen { path += [d(move[path[-1]])] }\n"
    last += "for s, o in zip(path[1:], seen) { observe d(show[s]) == o }\nP(path[-1] == 'a')"
    assert with_little_work(tables + last) == with_little_work(tables + in_step)


def test_the_reductions_serve_a_question_that_reads_a_symbol():
    packs = "def f() { h = [false] * 30; t = 0; while not all(h) { h[d30 - 1] = true; t += 1 }; return t }\n"
    log = "def g(q) { n = 1; log = []; while not flip(q) { n += 1; log += [n] }; return n }\n"
    assert with_little_work(f"symbol p\n{packs}{log}subs(p * E(f()) + E(g(p)), p = 1/2)") == COUPONS / 2 + 2


def test_a_log_stays_out_of_a_strategy_and_of_best_play():
    game = "def f() {{ t = 0; log = []; for i in 1..12 {{ r = d6; {} t += (r - 3) * choose([0, 1]) }}; return t }}\n"
    for question in ("strategy(f())", "played(f())"):
        assert with_little_work(game.format("log += [r];") + question) == oddly.evaluate(game.format("") + question)


def test_dice_that_are_kept_in_any_order_are_a_pool():
    turn = "dice = {}; for r in 1..2 {{ kept = choose(subsets(dice)); dice = kept + {} }}; return count(dice, 1) >= 4"
    [listed] = ask("best(f())", turn.format("repeat(5, d6)", "[d6 for i in 1..5 - len(kept)]"))
    assert with_little_work(listed) == oddly.evaluate("P(binomial(5, 1 - (5/6)^3) >= 4)")


@pytest.mark.parametrize(
    ("slow", "quick"),
    [
        (
            "seen = []; t = 0; while len(seen) < 20 { for x in pool(2d20) { if x not in seen { seen += [x] } };"
            "t += 1 };"
            "return t",
            "n = 0; t = 0; while n < 20 { n += d20 > n; n += d20 > n; t += 1 }; return t",
        ),
        (
            "hits = [r for r in repeat(30, d6) if r >= 3]; wounds = [h for h in hits if h == 6 or d6 >= 4]; hp = 9;"
            "for w in wounds { hp = max(hp - d2, 0) % 7 }; return hp",
            "hp = 9; for w in 1..binomial(30, 5/12) { hp = max(hp - d2, 0) % 7 }; return hp",
        ),
        (
            "xs = repeat(30, flip()); next = [b for a, b in zip(xs, xs[1:]) if a];return sum(next) / max(len(next), 1)",
            "a = flip(); n = 0; k = 0; for i in 2..30 { b = flip(); n += a; k += a and b; a = b };return k / max(n, 1)",
        ),
        (
            "s = [0] * 5; for t in 1..4 { for k in 0..4 { s[k] += d6 } }; ranked = sorted(s);"
            "return ranked[4] - ranked[3]",
            "ranked = sorted(repeat(5, 4d6)); return ranked[4] - ranked[3]",
        ),
        ("h = draw(900, {a: 5000, b: 3000, c: 2000}); return count(h, 'a') - count(h, 'b')", "return 180"),
        ("return sum(draw(5000, {0: 90000, 2: 9000, 50: 1000}))", "return 3400"),
        ("t = 0; for x in pool(200d10) { if x >= 8 { t += 1 } }; return t", "return 60"),
    ],
    ids=["seen", "filters", "filtered pairs", "ranking", "two counts", "a large sum", "a loop over a pool"],
)
def test_a_plain_spelling_has_the_mean_of_a_clever_one(slow, quick):
    plain, clever = ask("E(f())", slow, quick)
    assert with_little_work(plain) == oddly.evaluate(clever)


def test_a_hand_of_cards_forgets_its_order():
    cycle = "deck = shuffle({cycle: 8, land: 32}); hand = deck[:5]; deck = deck[5:];"
    cycle += "while 'cycle' in hand { hand = without(hand, ['cycle']) + deck[:1]; deck = deck[1:] }; return len(deck)"
    # Each of the 8 comes before the fifth land with the chance 5/33.
    assert with_little_work(ask("E(f())", cycle)[0]) == 35 - Fraction(8 * 5, 33)


@pytest.mark.parametrize(("zero", "step"), [("0", "1"), ("''", "d{'a', 'b'}"), ("[]", "[n]")])
def test_a_recursion_that_adds_keeps_its_order(zero, step):
    text = f"def f(n) = {zero} if n <= 0 else f(n - d2) + {step}\nf(4)"
    assert comparing.check(text)["reduced"].result == "exact"


def test_the_generator_sets_off_every_reduction():
    with counting_firings() as fired:
        for seed, family, method in product(range(60), models.FAMILIES, ["factored", "reduced", "eliminated"]):
            if not fired >= PROBLEMS.keys():
                with comparing.using(method) as session, suppress(oddly.OddlyError), comparing.Meter(5000).running():
                    session.evaluate(programs.program(family, seed))
    assert fired >= PROBLEMS.keys()


def test_the_listing_shows_the_smaller_problem():
    listing = Listing().evaluate(PROBLEMS["symmetry"][1][0])
    assert "start again" in listing and ", after symmetry, averages" in listing and "orbits(<30 alike>" in listing


HELPERS = """
def low(x) { observe x < 3; return x }
def one = d3
def two() = 2d2
def top(x: Dice) = max(pool(x))
"""
# Each would get a wrong answer, or lose its error, if one condition of a reduction were dropped.
NEAR_MISSES = {
    "an unread index can fail": "xs = [0, 0]; t = 0; for i in 1..2 { xs[d3 - 1] += 1; t += d2 }; return t",
    "an unread call observes": "log = []; for i in 1..2 { r = d3; log += [low(r)] }; return r",
    "an unread loop never ends": "t = 0; for i in 1..2 { t += d2; x = d2; while x == 2 { x = 2 } }; return t",
    "a negative index is another name": "xs = [0] * 3; for i in 1..3 { xs[d3 - 2] += 1 }; return xs[2]",
    "one item is read": "xs = [0] * 3; for i in 1..3 { xs[d3 - 1] += 1 }; return xs[0] - max(xs)",
    "an index is returned": "xs = [0] * 3; for i in 1..3 { k = d3 - 1; xs[k] += 1 }; return k + max(xs)",
    "the die is loaded": "xs = [0] * 3; for i in 1..3 { xs[d{0, 0, 1, 2}] += 1 }; return max(xs)",
    "the start is uneven": "xs = [0, 0, 2]; for i in 1..3 { xs[d3 - 1] += 1 }; return max(xs)",
    "rounds do not commute": "xs = [0] * 3; for i in 1..3 { xs[d3 - 1] += 1 }; t = 0; "
    "for x in xs { t = 2 * t + x }; return t",
    "a search stops before it fails": "xs = [0] * 3; for i in 1..2 { xs[d3 - 1] = 1 }; "
    "return any(1 / (1 - x) > 0 for x in xs)",
    "a map keeps its order": "m = {}; for i in 1..3 { m[d3] = i }; return values(m)[0]",
    "a count comes down again": "xs = [0] * 2; for i in 1..4 { xs[d2 - 1] += d{-1, 2} }; return max(xs) >= 2",
    "a score is read alone": "a = 0; b = 0; for i in 1..3 { a += d2; b += d2 }; return (a > b) + (a > 4)",
    "a part is squared": "xs = [0] * 4; for i in 1..3 { xs[d4 - 1] += 1 }; return count(xs, 0) ^ 2",
    "totals are multiplied": "a = 0; b = 0; for i in 1..3 { r = d2; a += r; b += r }; return a * b",
    "a total is observed": "a = 0; for i in 1..3 { a += d3; observe a != 4 }; return a",
    "a product is added to": "x = 1; for i in 1..3 { x = x * d{2, 3} + 1 }; return x % 5",
    "an index ends a loop": "s = [0] * 3; for r in 1..2 { s[d3 - 1] += 1 }; t = 0; "
    "for i in 0..2 { for j in 0..i { t += s[i] } }; return t",
    "a helper rolls twice": "s = []; for r in 1..2 { s += [one, one] }; return len(unique(s))",
    "nothing is repeated": "t = 0; n = 0; for r in 1..2 { if flip() { t += 1 + sum(repeat(n, 6 / n)) } }; return t",
    "a list starts as text": "h = ''; t = 0; for r in 1..3 { t += h == []; h = [1] * d2 + [2] * d2 }; return t",
    "a search asserts": "s = [0] * 3; for r in 1..3 { s[d3 - 1] += 1 }; "
    "for x in s { assert x < 3; if x == 0 { return 1 } }; return 0",
    "a die can only explode": "t = 0; for r in 1..2 { x = d2rr1!; t = 2 * t + d2 }; return t",
    "dice go through a variable": "h = top; t = 0; for r in 1..2 { t = 2 * t + h(two()) }; return t",
    "a failure comes before an observation": "xs = repeat(3, d2); y = 1 / (xs[0] - 1); observe xs[0] == 2; return y",
    "an observation comes before a failure": "xs = repeat(3, d2); observe xs[2] == 2; return 1 / (xs[2] - 1) + xs[0]",
    "a test guards a division": "xs = repeat(3, d2 - 1); t = 0; for x in xs { if x > 0 { t += 1 / x } }; return t",
    "only one side goes on": "x = d3 - 1; if x > 0 { y = 2 / x } else { observe false }; return y + d2",
    "a pool is gone through in order": "t = 0; for x in pool(3d3) { t = 2 * t + x }; return t",
    "a list is gone through twice": "xs = repeat(2, d3); t = 0; for k in 1..2 { for x in xs { t = max(t, k * x) } }; "
    "return t",
    "a score falls back past its limit": "a = 3; b = 3; t = 0; for i in 1..4 { a += d{-2, 1}; b += 1; t += a > 1 }; "
    "return t + (a > b)",
    "a count is read after its loop": "i = 0; t = 0; while i < d2 + 1 { i += 1 }; while i < 4 { t += i * d2; i += 1; "
    "if t > 5 { break } }; return 10 * t + i",
    "the top of a hand is read": "deck = shuffle([1, 1, 2, 3]); hand = deck[:2]; for i in 2..3 { "
    "hand = without(hand, hand[:1]) + [deck[i]] }; return count(hand, 1)",
    "a key is looked for before another": "s = [];"
    "for i in 1..2 { for x in pool(2d3) { if x - 1 not in s { s += [x] } } }; "
    "return len(s)",
    "a map has two defaults": "m = {}; for i in 1..3 { k = d3; m[k] = get(m, k, 0) + 1 }; return get(m, 1, 5)",
    "a sum is doubled in place": "s = [1, 1]; for i in 1..3 { k = d2 - 1; s[k] = s[k] + s[k] + 1 }; return sum(s)",
    "the parts share a roll": "a = 0; b = 0; for i in 1..3 { r = d2; a += r; b += r * d2 }; "
    "return max(a, 4) * min(b, 7)",
}


@pytest.mark.parametrize("question", ["f()", "E(f())"])
@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_reduced_wrongly(name, question):
    text = f"{HELPERS}\ndef f() {{ {NEAR_MISSES[name]} }}\n{question}"
    assert "refused" not in {verdict.result for verdict in comparing.check(text).values()}


def test_the_first_of_equal_items_is_still_the_largest():
    with comparing.using("reduced") as session:
        ties = "xs = [0] * 3; for i in 1..2 { xs[d3 - 1] = d{true, 1} }\nP(kind(max(xs)) == 'truth')"
        assert session.evaluate(ties) == Fraction(1, 2)


def test_bounds_hide_no_rare_error():
    rare = "a = 0; b = 0; while flip() { a = min(a + 1, 90); b = (b + d3) % 5; assert a < 90, 'rare' }\nP(a + b > 3)"
    with pytest.raises(oddly.OddlyError, match="rare"):
        oddly.Session(digits=8).evaluate(rare)


def test_an_error_shows_the_programs_own_values():
    late = "xs = [7] * 20; for i in 1..{} {{ xs[d20 - 1 + (i == {})] += 1 }}\nxs[0]"
    with pytest.raises(oddly.OddlyError, match=r"no item 20 in .*\[\d+, 7, 7"):
        oddly.evaluate(late.format(9, 4))
    with pytest.raises(oddly.OddlyError, match=r"(?s)no item 20.*may not be your own"):
        oddly.evaluate(late.format(50, 50))


def test_a_false_proposal_is_not_lumped(monkeypatch):
    import numpy as np

    def all_alike(chain, weights, rewards):
        return np.concatenate([[0], np.ones(chain.size - 1, int), 2 + np.arange(chain.exits)])

    from oddly.maths.chains import lumping

    monkeypatch.setattr(lumping, "proposed_blocks", all_alike)
    assert oddly.evaluate("x = 50; while 0 < x < 200 { x += d{-1, 1} }\nP(x == 200)") == Fraction(1, 4)


def test_a_ring_is_lumped():
    ring = "a = 0; b = 10; t = 0; while a != b { a = (a + d2) % 20; b = (b + d2) % 20; t += 1 }\nE(t)"
    with counting_firings() as fired:
        assert oddly.evaluate(ring) == 200
    assert "lumping" in fired


@pytest.mark.parametrize("digits", [None, 9])
def test_one_chain_serves_many_starts(digits, monkeypatch):
    from oddly.engine.loops import clocks

    walk = "def f(x) { for t in 1..60 { x = (x + d6) % 61; assert x < 61 }; return x }\n"
    walk += "[P(f(x) == (x + 27) % 61) for x in 0..60]"
    monkeypatch.setattr(clocks, "explore", explore := mock.Mock(wraps=clocks.explore))
    chances, exact = oddly.Session(digits=digits).evaluate(walk), oddly.evaluate("P(60d6 % 61 == 27)")
    assert explore.call_count == 1 and all(comparing.overlap(chance, exact) for chance in chances)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("xs = []; for i in 1..2000 { xs += [i]; if i == 900 { old = xs } }\n[len(old), len(xs)]", (900, 2000)),
        ("xs = [0] * 9; old = xs; for i in 1..2000 { xs[i % 9] += 1 }\n[sum(old), sum(xs)]", (0, 2000)),
        ("m = {true: 0}; for i in 1..2000 { m[i % 2] = i }\n[kind(keys(m)[0]), m[1]]", ("truth", 1999)),
        ("t = 0; for i in 1..2000 { t = t + (1/2 if i > 1500 else i > 1000) }\nt", 750),
        ("def f(n) { t = 0; for i in 1..2000 { if i > 1990 and n > 3 { t += 1 } }; return t }\nE(f(d2!))", 2.5),
    ],
)
def test_a_compiled_loop_keeps_the_meaning(program, expected):
    assert oddly.evaluate(program) == expected


@pytest.mark.parametrize(
    ("program", "message", "blamed"),
    [
        ("t = 0; for i in 1..2000 { t += 1 + 7 // (1500 - i) }", "Cannot divide 7 by zero", "7 // (1500 - i)"),
        ("xs = [0] * 1500; for i in 0..2000 { xs[i] = 1 }", "no item 1500", "xs[i]"),
        ("x = 1; while x != 0 { x = x * 5 % 100003 }", "never ends", "while"),
    ],
)
def test_a_compiled_loop_fails_in_the_same_place(program, message, blamed):
    with pytest.raises(oddly.OddlyError, match=message) as caught:
        oddly.evaluate(program)
    assert caught.value.column == program.index(blamed) + 1


def test_a_long_chain_of_definitions():
    chain = "def f0(x) = x + base\n" + "".join(f"def f{i + 1}(x) = f{i}(x) + 1\n" for i in range(2500))
    session = oddly.Session()
    assert session.evaluate(f"base = 0\n{chain}f2500(0)") == 2500
    assert session.evaluate("base = 7\nf2500(0)") == 2507


def test_a_mean_in_bounds_can_go_on_to_another_loop():
    text = "t = 0; for k in 1..2 { hp = 5; while hp > 0 { hp -= d2; t += 1 } }; while flip() { t += 1 }\nE(t)"
    with comparing.using("reduced bounds", trial_work=0, wide_chain=10**6) as session:
        assert comparing.overlap(session.evaluate(text), oddly.evaluate(text))


@pytest.mark.parametrize(
    ("reduction", "body"),
    [
        ("saturation", "n = [0] * 6; t = 0; while min(rotated(n)) == 0 { n[d6 - 1] += 1; t += 1 }; return t"),
        ("symmetry", "n = [false] * 30; t = 0; while not all(rotated(n)) { n[d30 - 1] = true; t += 1 }; return t"),
        ("differences", "n = [0, 0]; t = 0; while max(rotated(n)) - min(n) < 3 { n[d2 - 1] += 1; t += 1 }; return t"),
    ],
)
def test_the_traits_of_a_new_row_are_enough_for_the_reductions(reduction, body, monkeypatch):
    def rotated(xs):
        items = coercion.items(xs, "The argument of `rotated`")
        return items[1:] + items[:1]

    row = operations.Operation("rotated", rotated, "list", "items", operations.REARRANGES, "xs", "The first is last.")
    for table in (operations.OPERATIONS, operations.BUILTINS):
        monkeypatch.setitem(table, row.name, row)
    [program] = ask("E(f())", body)
    with counting_firings() as fired:
        mean = oddly.Session(limits=oddly.Limits(states=10**5)).evaluate(program)
    assert reduction in fired and mean == oddly.evaluate(program.replace("rotated(n)", "n"))
