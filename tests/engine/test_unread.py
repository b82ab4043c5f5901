"""In a long model, a statement that nothing reads is run only if it might fail, observe or never end."""

import math
from fractions import Fraction
from random import Random
from unittest import mock

import pytest

import oddly
from oddly.base import THRESHOLDS
from oddly.engine.toplevel import TopLevel


def network(size):
    generator = Random(1)
    lines = [f"x{n} = flip(0.3)" for n in range(3)]
    for n in range(3, size):
        lines += [f"x{n} = flip(0.9 if {' and '.join(f'x{k}' for k in generator.sample(range(n), 3))} else 0.2)"]
    return "\n".join(lines) + "\n"


def test_a_dense_network_runs_only_what_is_asked():
    with mock.patch.object(TopLevel, "check") as check:
        assert oddly.evaluate(network(300) + "P(x3)") == Fraction(2, 10) + Fraction(7, 10) * Fraction(3, 10) ** 3
    assert not check.called


@pytest.mark.parametrize(
    "text",
    [
        "a = d6; b = 1 / (a - 3)",
        "a = d6; b = 1 / (a - 3); c = b > 0",
        "a = d6; a -= 1; b = 1 / a",
        "a = d6; if x9 { a = 0 }; b = 1 / a",
        "a = 1; for i in 1..3 { a -= d{0, 1} }; b = 1 / (a + 2)",
        "a = flip(1.1 if x9 else 0.5)",
        "a = [1, 2][d3]",
        "if x9 { a = 1 }; b = a + 1",
        "a = d6; assert a < 6",
        "a = d6; observe a > 6",
        "a = d6; observe a > 3; b = a + 1; observe b < 4",
        "a = d2; while a > 1 { a = 1 + d2 }",
        "def f(n) = f(n) if n == 2 else 0\na = f(d2)",
        "a = d6!; b = factorial(a)",
    ],
)
def test_no_error_is_lost(text, monkeypatch):
    messages = set()
    for length in (0, math.inf):
        monkeypatch.setattr(THRESHOLDS, "long_model", length)
        with pytest.raises(oddly.OddlyError) as caught:
            oddly.evaluate(f"{network(10)}{text}\nP(x0)")
        messages.add(caught.value.message)
    assert len(messages) == 1


def test_a_refused_input_leaves_the_model_as_it_was():
    session = oddly.Session()
    session.run(network(20) + "a = d6; b = a + 1")
    with pytest.raises(oddly.OddlyError):
        session.run("observe b > 4; a = d2; c = 1 / (a - 1)")
    session.run("c = b - a")
    assert [result.value for result in session.run("E(a); E(c)")] == [Fraction(7, 2), 1]
