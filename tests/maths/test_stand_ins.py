"""A stand-in follows arithmetic that is linear in its unknown, and notices anything else."""

import math
from fractions import Fraction

import pytest

import oddly
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.values.arithmetic import add, divide, floor, multiply, power, remainder, subtract
from oddly.values.comparisons import less
from oddly.values.value import kind

X, Y = StandIn.of("x"), StandIn.of("y")


def test_sums_and_multiples_keep_their_factors():
    mixed = subtract(multiply(2, add(X, 3)), divide(Y, 4))
    assert (dict(mixed.factors), mixed.gain) == ({"x": 2, "y": Fraction(-1, 4)}, 6)
    assert subtract(add(X, 5), X) == 5 and less(X, add(X, 1)) and less(X, math.inf)
    assert add(power(X, 1), 1).unknown == "x"


@pytest.mark.parametrize(
    "use",
    [
        lambda: multiply(X, Y),
        lambda: divide(1, X),
        lambda: remainder(X, 2),
        lambda: power(X, 2),
        lambda: floor(X),
        lambda: less(X, Y),
        lambda: multiply(2, X).unknown,
        lambda: kind(StandIn.of("call", is_number=False)),
    ],
)
def test_any_other_use_is_noticed(use):
    with pytest.raises(Inspected):
        use()


@pytest.mark.parametrize(("payoff", "best"), [("3 - t / 2", 2), ("t * d3", 8), ("min(t, inf)", 4)])
def test_a_game_with_no_bound_on_its_total_needs_only_a_linear_payoff(payoff, best):
    game = f"def g() {{ t = 0; while true {{ t += choose([1, 2]); if flip() {{ return {payoff} }} }} }}"
    assert oddly.evaluate(f"{game}; best(g())") == best
