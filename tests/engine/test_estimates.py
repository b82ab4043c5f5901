"""An estimate has an honest interval, is never taken for exact, and is offered wherever a question is too large."""

from fractions import Fraction

import pytest

import oddly
from oddly.base.advice import offers
from oddly.engine.queries import offers as offering
from oracle import simulating

SMALL = oddly.Limits(states=2000)


def refusal(program, limits=SMALL):
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.Session(limits=limits).run(program)
    return caught.value


@pytest.mark.parametrize(
    ("question", "most"),
    [("P(d2 == 1)", 294), ("E(d6)", 294), ("P(d100 == 1)", 300), ("E(100 * (d50 == 1) + d2)", 300)],
)
def test_the_interval_holds_the_answer_about_19_times_in_20(question, most):
    exact = oddly.evaluate(question)
    estimates = oddly.evaluate(f"[estimate({question}, 400, seed) for seed in 1..300]")
    assert 276 <= sum(abs(x.value - exact) <= x.margin for x in estimates) <= most


def test_no_hits_still_leave_a_margin():
    estimate = oddly.evaluate("estimate(P(d(10^12) == 1), 1000, seed=1)")
    assert estimate.value == 0 and Fraction(38, 10_000) < estimate.margin < Fraction(39, 10_000)


def test_only_a_seed_makes_two_estimates_equal():
    a, b, c, d = oddly.evaluate("[estimate(E(d(10^9)), 100, seed) for seed in [1, 1, none, none]]")
    assert a.value == b.value and c.value != d.value


@pytest.mark.parametrize("way", simulating.WAYS)
@pytest.mark.parametrize(
    ("before", "question"),
    [
        ("x = d6; observe x > 2", "E(x)"),
        ("", "E(len(unique([d365 for person in 1..23])))"),
        ("", "E(sum(face * a * b for face, a, b in tally(3d4, pool(d{-90, 2, 3}, d4))))"),
        ("", "E(len(unique([rank for rank, suit in deal(3, standard_deck)])))"),
        ("x = 0; for i in 1..3 { while d6 == 1 { x += 1 } }", "E(x)"),
        ("x = d4", "P(flip(x / 5))"),
        ("x = d2000", "P(flip(x / 3000))"),
        ("def a(x) = x.a", "E(sorted([{a: d2, b: 1}, {a: d2, b: 5}, {a: d2, b: 9}], key=a, reverse=d3 == 1)[0].b)"),
        ("s = set(); for i in range(4) { s.add(d3); if d4 == 1 { s.discard(2) } }", "E(len(s) + sum(s))"),
        ("m = {}; for i in 1..4 { k = d{1, true, 2}; m[k] = m.get(k, 0) + 1 }", "E(max(m.values()))"),
        ("xs = [1, 2]; for i in 1..3 { old = xs.copy(); for j in 1..2 { xs.append(xs.pop(0) + d2) } }", "E(old[0])"),
        ("q = [3]; n = 0; while q { x = q.pop(); n += 1; if x > 0 { q.extend([randint(0, x - 1)] * d2) } }", "E(n)"),
        ("xs = [1, 2, 3]; xs[d3 - 1] = d6 > 2", "E(xs[d6 - 4] + count(xs, 1) + count([d2 == 1, true]))"),
    ],
)
def test_every_way_of_simulating_comes_near_the_exact_answer(before, question, way):
    exact = oddly.evaluate(f"{before}\n{question}")
    with simulating.using(way):
        estimate = oddly.evaluate(f"{before}\nestimate({question}, 3000, seed=1)")
    assert abs(estimate.value - exact) <= 2 * estimate.margin


@pytest.mark.parametrize(
    "use",
    ["x + 1", "x == 1", "[x] == [x]", "round(x)", "sum([x])", "E(x)", "P(d6 > x)", "d{x, 1}", "flip(x)", "str(x)"],
)
def test_an_estimate_is_not_a_value(use):
    assert refusal(f"x = estimate(P(d2 == 1), 100)\n{use}").message.startswith("An estimate is not exact")


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("estimate(3d6)", "Write `estimate(E(3d6))`"),
        ("estimate(d6 > 2)", "Write `estimate(P(d6 > 2))`"),
        ("estimate(2 * E(d6))", "with any arithmetic inside"),
        ("estimate(best(choose([1, 2])))", "Best play cannot be simulated"),
        ("def f() = d{[1], []}; estimate(P(f()), 100)", "must be true or false"),
        ("estimate(E(d6), 3)", "at least 10 runs"),
        ("x = d(10^12); estimate(E(x given x == 1), 100)", "The condition was false"),
    ],
)
def test_what_cannot_be_estimated_says_why(program, words):
    assert words in str(refusal(program))


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("P(100d100 > 5000)", "estimate(P(100d100 > 5000))"),
        ("100d100 > 5000", "estimate(P(100d100 > 5000))"),
        ("median(100d100)", "estimate(E(100d100))"),
        ("{n: P(n d100 > 5000) for n in [99, 100]}", "estimate(P(n d100 > 5000))"),
    ],
)
def test_a_refusal_for_size_offers_code_that_runs(program, code):
    error = refusal(program)
    [offer] = offers(error)
    assert isinstance(error, oddly.LimitError) and f"`{code}`" in error.hint and offer.code == code
    assert oddly.evaluate(program[: offer.span.start] + code[:-1] + ", 100)" + program[offer.span.end :])


@pytest.mark.parametrize(
    "program",
    ["shuffle(1..40)", "repeat(9, d6)", "best(pig_race(goal=90))", "def f(x) = (7 * x + d6) % 9973; E(long_run(f, 1))"],
)
def test_other_refusals_for_size_name_estimate(program):
    assert "`estimate(" in refusal(program).hint


@pytest.mark.parametrize("program", ["1..10^9", "E(len([0] * (10^9 + d2)))", "estimate(E(len([0] * (10^9 + d2))))"])
def test_nothing_is_offered_where_one_run_is_too_large(program):
    assert "estimate" not in refusal(program).hint


@pytest.mark.parametrize("way", simulating.WAYS)
@pytest.mark.parametrize("step", ["[x, x]", "{a: x, b: [x]}", "[x for i in 1..2]"])
def test_a_value_that_keeps_doubling_is_refused_in_a_late_run(step, way):
    program = (
        f"def f() {{ x = 1; for i in 1..(60 if d200 == 1 else 1) {{ x = {step} }}; return x }}; sample(3000, f(), 1)"
    )
    with simulating.using(way):
        assert "with all that is in it" in refusal(program, oddly.Limits(states=10**5)).message


@pytest.mark.parametrize("way", simulating.WAYS)
@pytest.mark.parametrize("step", ["t += xs[i]", "xs[i] = 0", "del xs[i]", "if xs[i] > 9 { t = 0 }"])
def test_an_index_that_is_out_of_bounds_in_a_late_run_is_refused(step, way):
    body = f"xs = [1, 2, 3]; t = 0; for n in 1..2 {{ xs.append(n); i = 7 if d200 == 1 else 0; {step} }}"
    with simulating.using(way):
        assert "no item 7" in refusal(f"def f() {{ {body}; return t + len(xs) }}; sample(1900, f(), 1)").message


@pytest.mark.parametrize("use", ["f(1)", "sample(100, f(d1))"])
@pytest.mark.parametrize("step", ["xs += big", "xs[i] = big", "xs.append(big)"])
def test_a_list_that_grows_in_place_is_refused_in_time(step, use):
    body = f"xs = [0] * 3000; for i in 0..2999 {{ big = [0] * (n if i < 1500 else 10^4); {step} }}"
    message = refusal(f"def f(n) {{ {body}; return len(xs) }}; {use}", oddly.Limits(states=10**5)).message
    assert "the most allowed is 100,000" in message


def test_a_line_that_no_question_reads_says_why_it_was_run():
    error = refusal("x = 1 / 100d100kh50; 1")
    assert "No question reads this line" in error.hint and "`estimate(E(...))`" in error.hint


def test_the_offer_outlives_an_interruption_while_it_is_made(monkeypatch):
    session = oddly.Session(limits=oddly.Limits(states=2000, seconds=3600))

    def held_up(*given):
        monkeypatch.undo()
        session._budget._deadline = 0
        while True:  # until the watchdog steps in
            pass

    monkeypatch.setattr(offering, "range_of_result", held_up)
    with pytest.raises(oddly.LimitError, match=r"(?s)3600 seconds.*`estimate\(E\(100d100kh50\)\)`"):
        session.run("E(100d100kh50)")
