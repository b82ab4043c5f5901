"""The planner chooses the route that suits each loop, and `--show-ir` prints what it really chose."""

import pytest

import oddly
from oddly.api.inspection import Listing
from oddly.base import THRESHOLDS, NotExact, setting
from oddly.engine.journal import JOURNAL
from oddly.engine.loops.planner import LoopPlan, Route

WAIT = "n = 0; while d6 < 6 { n += 1 }; return n"
BODIES = {
    Route.IN_STEP: "x = 0; for i in 1..3 { x = x * d2 + 1 }; return x",
    Route.CATCH_UP: "x = 0; for i in d2..4 { x = x * d2 + i }; return x",
    Route.APART: "k = d2; x = 0; while x < 3 { x = (x + k * d3) % 5 }; return x + k",
    Route.ROLL: "x = d6; while d2 == 1 { x = (x + d2) % 7 }; return x",
    Route.HAND_OVER: "x = 0; n = geometric(1/2); for i in 1..n { x += i }; return x",
    Route.RANDOM_ROUNDS: "x = 0; for i in 1..geometric(1/2) { x = (x + d2) % 3 }; return x",
    Route.ABSORB: WAIT,
    Route.STEP: "x = 0; for i in 1..3000 { x = (x + d2) % 3; if x == d9 { break } }; return x",
    Route.FORMULA: "x = 0; for i in 1..K { x += d2 }; return x",
    Route.ASK: "hand = pool(4d6); return largest_set(hand) + sum(hand)",
    Route.WALK: "return largest_set(4d6)",
    Route.SIEVE: "return longest_run(9d6)",
}


def plans_for(body):
    symbols = "symbol K in 1..inf; " * ("K" in body)
    with setting(JOURNAL, journal := {}):
        try:
            oddly.evaluate(f"{symbols}def f() {{ {body} }}; E(f())")
        except NotExact:
            assert body == BODIES[Route.HAND_OVER]
    return {plan.route: plan for plan in journal.values() if isinstance(plan, LoopPlan)}


@pytest.mark.parametrize("route", Route)
def test_each_route_is_chosen_for_a_loop_that_suits_it(route):
    assert route in plans_for(BODIES[route])


def test_a_short_loop_builds_no_chain_and_a_long_one_is_stepped(monkeypatch):
    body = "x = 0; for i in 1..10 { x = (x + d2) % 3 }; return x"
    assert plans_for(body).keys() == {Route.IN_STEP}
    monkeypatch.setattr(THRESHOLDS, "few_rounds", 1)
    monkeypatch.setattr(THRESHOLDS, "few_states", 0)
    assert Route.STEP in plans_for(body)


def test_a_plan_says_which_variables_it_is_about():
    assert plans_for(BODIES[Route.APART])[Route.APART].names == {"k"}
    assert plans_for(WAIT)[Route.ABSORB].horizon.counters == {"n": 0}


def test_the_listing_follows_the_values_and_not_the_text():
    program = "def f(n) {{ x = 0; for i in 1..n {{ x = (x + d2) % 3; if x == d9 {{ break }} }}; return x }}; f({})"
    short, long = (Listing().evaluate(program.format(n)).partition("\nplan\n")[2] for n in (3, 3000))
    assert Route.IN_STEP.value in short and Route.STEP.value not in short
    assert Route.STEP.value in long and " of f: " in long


def test_a_listing_has_a_plan_only_if_something_was_planned():
    assert "plan" not in Listing().evaluate("3d6")
    assert "solve as an absorbing chain, with n kept out" in Listing().evaluate(f"def f() {{ {WAIT} }}; f()")


def test_a_listing_says_when_its_run_did_not_finish():
    heavy = "def f() { x = 1; for i in 1..18 { x = x * d6 + d6 }; return x }; f()"
    assert Listing().evaluate(heavy).endswith("the run was cut short")
    failing = "def f() { x = 0; for i in 1..3 { x = x * d2 + 1 }; return 1 / (x - 3) }; f()"
    assert Listing().evaluate(failing).endswith("stops with an error")
