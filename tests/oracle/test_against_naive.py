"""Generated programs give what the naive evaluator gives, by every method. `oracle/hunt.py` does this for longer."""

from unittest import mock

import pytest

import oddly
from oracle import comparing, ledger, programs

LEDGER = ledger.read()


@pytest.mark.parametrize(("family", "seed"), ledger.PROGRAMS)
def test_generated_programs(family, seed):
    assert ledger.key(family, seed) in LEDGER, "the generator has changed, so record the ledger again"
    text = programs.program(family, seed)
    assert not ledger.check(text, LEDGER[ledger.key(family, seed)]), text


def test_a_lost_shortcut_is_noticed(monkeypatch):
    before = comparing.check("sum(pool(8d6))")
    monkeypatch.setattr("oddly.maths.pools.pool.Pool.apply", lambda *_: None)
    monkeypatch.setattr("oddly.maths.pools.views.View.as_list", lambda *_: NotImplemented)
    assert "usual" in ledger.check("sum(pool(8d6))", before)


def test_a_new_refusal_is_noticed(monkeypatch):
    before = comparing.check("3d4kh2")
    monkeypatch.setattr("oddly.maths.pools.pool.highest_sum", mock.Mock(side_effect=oddly.LimitError("Too large.")))
    assert "usual" in ledger.check("3d4kh2", before)


def test_a_crash_in_a_formula_is_noticed(monkeypatch):
    monkeypatch.setattr(
        "oddly.symbolic.substitution.Substitution.filled", mock.Mock(side_effect=oddly.OddlyError("Cannot add."))
    )
    with pytest.raises(AssertionError, match=r"formulas: .* Cannot add"):
        comparing.check("K = 2; Q = 1/3\nd2 + K")


def test_a_wrong_answer_is_noticed(monkeypatch):

    monkeypatch.setattr("oddly.maths.pools.pool.highest_sum", lambda die, dice, keep: die)
    with pytest.raises(AssertionError, match="got"):
        comparing.check("3d4kh2")


@pytest.mark.parametrize(
    "text",
    [
        "a = [0, 0, 0]; i = 0\nfor t in 1..4 { a[i] += d2; i = (i + d2) % 3 }\na",
        "xs = [2, 1, 3]\nfor t in 1..3 { i = d(len(xs)) - 1; xs[i] -= 1; xs = [x for x in xs if x > 0] }\nxs",
        "xs = [1, 2, 3]\nfor t in 1..2 { i = d(len(xs)) - 1; xs = xs[:i] + xs[i + 1:] }\nxs",
        "def f(xs) = sorted([xs[0] + d2, xs[1]])\nxs = [0, 0]\nfor t in 1..4 { xs = f(xs) }\nxs",
        "def f(x) { observe x < 4 or d2 == 1; return x + d2 }\nx = 0\nfor t in 1..4 { x = f(x) }\nx",
        "x = 2\nfor a in repeat(0, x) { b = 0; while b <= 2 { b += 1; x = a } }\nx",
        "x = 1\nfor t in 1..4 { x = x * d{1, 3000000, -7} }\nx",
        "x = 3\nfor t in 1..4 { x = 6 // (x - d3) }\nx",
        "x = 0; y = 0\nfor t in 1..4 { x += d3 - 2; y += any(x == k and 1 / k > 0 for k in [1, 2]) }\n[x, y]",
        "x = none\nfor t in 1..4 { x = d2 if x == none else none if x == 2 else x + d2 }\nx == none",
    ],
)
def test_lists_and_large_numbers_in_bulk(text):
    results = {verdict.result for verdict in comparing.check(text).values()}
    assert results & {"exact", "error"} and "refused" not in results
