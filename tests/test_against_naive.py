"""Generated programs give what the naive evaluator gives, by every method. `oracle/hunt.py` does this for longer."""

from collections import Counter

import pytest

from oracle import comparing, programs


@pytest.mark.parametrize("family", programs.FAMILIES)
def test_generated_programs(family):
    verdicts = Counter()
    for seed in range(20):
        verdicts.update(comparing.check(programs.program(family, seed), most_runs=400))
    assert verdicts["exact"] + verdicts["bounded"] + verdicts["error"] > verdicts.total() / 3


def test_a_wrong_answer_is_noticed(monkeypatch):
    from oddly.exact import order

    monkeypatch.setattr(order, "highest_sum", lambda die, dice, keep: die)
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
        "x = 1\nfor t in 1..4 { x = x * d{1, 3000000, -7} }\nx",
        "x = 3\nfor t in 1..4 { x = 6 // (x - d3) }\nx",
        "x = 0; y = 0\nfor t in 1..4 { x += d3 - 2; y += any(x == k and 1 / k > 0 for k in [1, 2]) }\n[x, y]",
        "x = none\nfor t in 1..4 { x = d2 if x == none else none if x == 2 else x + d2 }\nx == none",
    ],
)
def test_lists_and_large_numbers_in_bulk(text):
    verdicts = comparing.check(text)
    assert verdicts.keys() & {"exact", "error"} and "refused" not in verdicts
