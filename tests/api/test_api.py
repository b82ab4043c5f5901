import enum
import gc
import math
import pickle
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

import oddly
from oddly.base.thresholds import THRESHOLDS


@pytest.mark.parametrize(
    ("given", "got"),
    [
        (0.1, Fraction(1, 10)),
        (2.0, 2),
        (Decimal("1.5"), Fraction(3, 2)),
        (np.int64(3), 3),
        (np.float64(0.25), Fraction(1, 4)),
        (np.array([1, 2]), (1, 2)),
        (range(3), (0, 1, 2)),
        (True, True),
        (None, None),
        (math.inf, math.inf),
        ("d6", "d6"),
        ([1, [False]], (1, (False,))),
    ],
)
def test_values_go_in_as_data(given, got):
    value = oddly.evaluate("x", x=given)
    assert value == got and type(value) is type(got)


@pytest.mark.parametrize("value", [math.nan, 1j, object(), b"1", print])
def test_other_values_are_refused(value):
    with pytest.raises(oddly.OddlyError, match="no value like"):
        oddly.evaluate("x", x=value)


def test_a_value_that_would_have_no_effect_is_an_error():
    with pytest.raises(oddly.OddlyError, match="never mentions"):
        oddly.evaluate("d6", n=3)
    with pytest.raises(oddly.OddlyError, match="sets it itself"):
        oddly.evaluate("n = 2; n d6", n=3)
    with pytest.raises(oddly.OddlyError, match="makes it a symbol"):
        oddly.evaluate("symbol p; P(flip(p))", p=0.5)
    assert oddly.evaluate("source + self", source=1, self=2) == 3


def test_maps_are_hashable_and_read_only():
    record = oddly.evaluate("{a: 1, b: {c: [2]}}")
    assert record == {"a": 1, "b": {"c": (2,)}} and {record: 1}[oddly.evaluate("{b: {c: [2]}, a: 1}")]
    with pytest.raises(TypeError):
        record["a"] = 2


def test_a_distribution():
    two = oddly.evaluate("2d6")
    assert list(two) == list(range(2, 13)) and sum(two.values()) == 1 and two.finite
    assert two[1] == 0 and 1 not in two and two.get(1) is None and two[7] == Fraction(1, 6)
    assert (two.mean(), two.variance(), two.sd()) == (7, Fraction(35, 6), sympy.sqrt(210) / 6)
    assert (two.median(), two.quantile(0.9), two.mode()) == (7, 10, (7,))
    assert (two.at_least(11), two.at_most(2)) == (Fraction(1, 12), Fraction(1, 36))
    assert oddly.evaluate("d(x)", x=two) == two and list(two.head(3)) == [7, 6, 8]
    assert two.sample(9, seed=1) == two.sample(9, seed=1) and set(two.sample(300)) <= set(two)
    assert set(random.choices(list(two), two.values(), k=50)) <= set(two)
    assert np.array(list(two.items()), float).shape == (11, 2)
    assert oddly.evaluate("[d2, 1]")[[1, 1]] == Fraction(1, 2)


def test_an_endless_distribution():
    die = oddly.evaluate("d6!")
    assert not die.finite and die[7] == Fraction(1, 36) and 6 not in die and 13 in die
    assert list(die.head(6)) == [1, 2, 3, 4, 5, 7] and die.at_least(13) == Fraction(1, 36)
    assert oddly.evaluate("E(d(x))", x=die) == die.mean() == Fraction(21, 5)
    assert max(die.sample(500, seed=1)) > 12 and "..." in repr(die)
    for listing in (len, list):
        with pytest.raises(oddly.OddlyError, match="endlessly many"):
            listing(die)


@pytest.mark.parametrize(
    "program",
    ["3d6", "d2 == 1", "{a: d2}", "{a: [1/2]}", "sd(3d6)", "symbol p; flip(p)", "symbol p; P(flip(p))", "dist(d3)"],
)
def test_results_pickle(program):
    result = oddly.Session().run(program)[-1]
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("program", ["3d6!!kh2", "geometric(1/3)", "dreidel(players=2, coins=7, limit=inf).turns"])
def test_endless_results_pickle(program):
    die = oddly.evaluate(program)
    figures = die.mean(), die[5]
    copy = pickle.loads(pickle.dumps(die))
    assert (copy.mean(), copy[5]) == figures and copy.variance() == die.variance()


def test_bounds_have_only_their_ends_and_can_be_passed_back_in():
    session = oddly.Session(digits=6)
    bounds = session.evaluate("at = 0; while flip() { at += d{-1, 1} }; P(at == 0)")
    assert type(bounds) is oddly.Bounds and [name for name in dir(bounds) if name[0] != "_"] == ["high", "low"]
    assert bounds.low**2 < Fraction(1, 3) < bounds.high**2 and float(bounds) == pytest.approx(3**-0.5)
    assert session.evaluate("b > 1/2", b=bounds) is True


def test_plots_bounds_and_errors_pickle():
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.evaluate("\n 1 / 0")
    plot, bounds, error = pickle.loads(pickle.dumps([oddly.evaluate("plot(d4)"), oddly.Bounds(0, 1), caught.value]))
    assert "█" in str(plot) and bounds.high == 1 and (error.line, error.column) == (2, 2)


def test_long_numbers_leave_the_interpreter_alone():
    before = sys.get_int_max_str_digits(), sys.getrecursionlimit(), gc.get_threshold()
    assert oddly.evaluate("1" + "0" * 5000) == 10**5000
    assert len(repr(oddly.evaluate("{a: 10^5000}"))) > 5000
    assert (sys.get_int_max_str_digits(), sys.getrecursionlimit(), gc.get_threshold()) == before


def test_run_gives_every_result_with_its_source():
    assert oddly.evaluate("x = 1") is None
    results = oddly.Session().run("x = d6\nP(x > 3); for n in 1..2 { n * 2 }")
    assert [(result.source, result.value) for result in results] == [("P(x > 3)", 0.5), ("n * 2", 2), ("n * 2", 4)]


def test_a_failed_input_leaves_the_session_as_it_was():
    session = oddly.Session()
    session.run("x = d6; def f = 1")
    for program in ("def f = 2; observe x > 4; x = 0; 1 / 0", "observe x > 6", "y = 1 / (x - 1)"):
        with pytest.raises(oddly.OddlyError):
            session.run(program)
    assert session.evaluate("[E(x), f]") == (Fraction(7, 2), 1) and "y" not in session.names()


def test_progress_and_cancelling(monkeypatch):
    monkeypatch.setattr("oddly.base.limits.REPORT_INTERVAL", 0)
    phases, started = [], threading.Event()
    session = oddly.Session(progress=lambda progress: (phases.append(progress.phase), started.set()))
    with ThreadPoolExecutor() as threads:
        work = threads.submit(session.evaluate, "def kept = 1; dreidel(coins=12)")
        started.wait()
        session.cancel()
        with pytest.raises(oddly.LimitError, match="cancelled"):
            work.result()
    assert phases[0] == "Exploring states" and "kept" not in session.names() and session.evaluate("1 + 1") == 2


def test_sessions_in_separate_threads():
    def work(n):
        session = oddly.Session()
        return [
            session.evaluate(f"k = {n}; [E(pig(hold=k + {i})), E(largest_set(k d6)), P(d6! > k)]") for i in range(5)
        ]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(2, 10))) == [work(n) for n in range(2, 10)]


def test_a_long_session_forgets(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "kept_entries", 50)
    session = oddly.Session()
    for n in range(1, 300):
        session.evaluate(f"def f(x) = x + {n}\ny = d({n % 7 + 1})\nE(f(y) + 2d({n}))")
    assert (
        sum(len(table) for memo in session._memos.values() for table in vars(memo).values() if type(table) is dict)
        <= 150
        and len(session._lowered) == 1
    )
    assert len(list(session._names.model.latest_first())) <= 100


def test_samples_follow_the_exact_distribution():
    for subject in (
        "4d4!kh2",
        "3d6ro1dl1 + d{1: 3, 5: 1}",
        "pig(hold=6)",
        "pairs_won(3d4, draw(2, 1..4))",
        "x given x > d6",
    ):
        exact, sample = (oddly.evaluate(f"x = 2d4\n{query}") for query in (subject, f"sample(3000, {subject}, seed=7)"))
        assert abs(sum(sample) / 3000 - exact.mean()) < 4 * math.sqrt(exact.variance() / 3000)
        assert all(outcome in exact for outcome in set(sample))


def test_a_sample_repeats_for_its_seed_and_needs_no_solving():
    program = "game = dreidel(players=6, coins=50, limit=30); sample(9, game.winner, seed={})"
    assert oddly.evaluate(program.format(1)) == oddly.evaluate(program.format(1)) != oddly.evaluate(program.format(2))


def test_a_sample_without_a_seed_is_not_remembered():
    session = oddly.Session()
    session.run("def rolls() = sample(30, d1000)")
    assert session.evaluate("rolls()") != session.evaluate("rolls()")


@pytest.mark.parametrize(
    "program",
    [
        "def f() = n d6; n = 2; E(f())",
        "n, m = 1, 2; n",
        "if true { n = 2 }; n",
        "if flip() { n = 2 } else { m = n }; E(n)",
        "while flip() { n = 2 }; E(n)",
        "for n in 1..2 { n }",
        "def n = 2; n",
        "def f(n) = n; f(1); n = 2; n",
        "[n for n in 1..2]; n = 2; n",
        'use "sets.odds"; n',
        "1\n:digits 3\nn = 2; n",
    ],
)
def test_a_given_value_is_never_overridden(program, tmp_path):
    (tmp_path / "sets.odds").write_text("n = 2")
    with pytest.raises(oddly.OddlyError, match="sets it itself"):
        oddly.Session(paths=[tmp_path]).run(program, n=5)


@pytest.mark.parametrize(
    "program",
    ["def f(n = 2) = n; f()", "def f() { n = 2; return n }; f()", "[n for n in 1..2]", 'use "other.odds"; m'],
)
def test_another_variable_of_the_same_name_is_no_mention(program, tmp_path):
    (tmp_path / "other.odds").write_text("m = 2")
    session = oddly.Session(paths=[tmp_path])
    with pytest.raises(oddly.OddlyError, match="never mentions"):
        session.run(program, n=5)
    assert not any(entry.own for entry in session.names().values())


@pytest.mark.parametrize(
    "program",
    [
        "n += 1; n - 1",
        "def g() = n; def f() = g(); m = f(); n = 2; m",
        "def f(n = n) = n; f()",
        "[n for n in [n]][0]",
        "m = 0; while n > 0 { n = n - 1; m += 1 }; m",
        'use "reads.odds"; f()',
    ],
)
def test_a_given_value_can_change_once_it_has_been_read(program, tmp_path):
    (tmp_path / "reads.odds").write_text("def f() = n")
    assert oddly.Session(paths=[tmp_path]).evaluate(program, n=5) == 5


def test_a_later_input_may_read_or_set_a_given_value():
    session = oddly.Session()
    session.run("def f() = n", n=5)
    assert [session.evaluate(text) for text in ("f()", "n = 2; f()")] == [5, 2]


def test_an_enum_goes_in_and_is_looked_up_as_its_value():
    colour = enum.Enum("Colour", {"RED": "red", "BLUE": "blue"}, type=str)
    plain = enum.Enum("Plain", {"RED": "red", "SIX": 6})
    assert oddly.evaluate("P(d(bag) == c)", bag={colour.RED: 3, colour.BLUE: 2}, c=plain.RED) == Fraction(3, 5)
    assert oddly.evaluate("[c, n]", c=colour.RED, n=plain.SIX) == ("red", 6)
    assert oddly.evaluate("d{'red', 6}")[plain.RED] == Fraction(1, 2)


def test_an_outcome_that_was_not_explored_is_not_called_impossible():
    walk = oddly.Session(digits=2).evaluate("at = 0; while flip() { at += d{-1, 1} }; 50 * (at == 50)")
    assert list(walk) == [0]
    assert walk.get(50, "never") == walk[50] and walk[50].high > 0
    with pytest.raises(oddly.OddlyError, match="not explored"):
        assert 50 not in walk
    assert oddly.evaluate("d6").get(7, "never") == "never"


@pytest.mark.parametrize("name", [".env", "notes.txt", "link.odds"])
def test_use_reads_only_programs(tmp_path, name):
    for secret in (".env", "notes.txt"):
        (tmp_path / secret).write_text("PASSWORD=hunter2 !")
    (tmp_path / "link.odds").symlink_to(tmp_path / ".env")
    with pytest.raises(oddly.OddlyError, match="is not a program"):
        oddly.Session(paths=[tmp_path]).run(f'use "{name}"')
