"""Each of these is a way to print a wrong "exact" number, and the test that would show it."""

from fractions import Fraction

import numpy as np
import pytest

import oddly
from oddly.base.thresholds import THRESHOLDS
from oddly.maths.chains import approximations, games, refinement
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.approximations import by_blocks
from oddly.maths.chains.chain import Chain
from oddly.maths.chains.limbs import limb_stepper
from oddly.maths.chains.phases import lags
from oddly.maths.chains.stepper import Stepper
from oddly.results.bounds import as_bounds
from oracle.comparing import ends, using

WALK = """
def walk(n, p) {
    at = n; steps = 0
    while 0 < at < 2 * n { at += 1 if flip(p) else -1; steps += 1 }
    return {won: at > 0, steps: steps}
}
"""
TRAP = """
at = 0; steps = 0
while abs(at) < 80 {
    if at == 0 { at = -1 if flip(0.7) else 1 } else if flip() { at += 1 if at > 0 else -1 } else { at = 0 }
    steps += 1
}
"""
NO_CLOSED_FORM = "P(isqrt(geometric(1/2)) % 2 > 0)"
FIGURES = "[P(walk(70, 2/5).won), E(walk(70, 2/5).steps), variance(walk(70, 2/5).steps)]"


@pytest.fixture(scope="module")
def by_elimination():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(THRESHOLDS, "small_component", 10**6)
        figures = oddly.evaluate(WALK + FIGURES)
    assert figures[0] == 1 / (1 + Fraction(3, 2) ** 70)
    return figures


@pytest.fixture
def no_elimination(monkeypatch):
    monkeypatch.delattr("oddly.maths.chains.absorption.Absorption.visits")


# Reconstructing a fraction, and bounds


def test_reconstruction_gives_long_fractions_and_their_variance(by_elimination, no_elimination):
    with using("bulk") as session:
        assert session.evaluate(WALK + FIGURES) == by_elimination


@pytest.mark.parametrize("digits", [None, 3, 12, 30])
def test_a_sloppy_float_solver_only_costs_time(by_elimination, no_elimination, monkeypatch, digits):
    def sloppy(*arguments):
        solve, noise = by_blocks(*arguments), np.random.default_rng(0)
        return lambda b, *how: solve(b, *how) * (1 + 1e-9 * noise.standard_normal(len(b)))

    monkeypatch.setattr(approximations, "by_blocks", sloppy)
    monkeypatch.setattr(THRESHOLDS, "small_component", 10)
    for got, exact in zip(oddly.Session(digits=digits).evaluate(WALK + FIGURES), by_elimination):
        low, high = ends(got)
        assert low <= exact <= high and (high - low) * 10 ** (digits or 0) <= bool(digits)


def test_bounds_on_a_mean_allow_for_how_long_the_chain_lasts(monkeypatch):
    size = 301  # a fair walk from the middle of 1..301, which takes 151^2 steps
    steps = [target if 0 < target <= size else ~0 for at in range(1, size + 1) for target in (at - 1, at + 1)]
    offsets, ones = [0, *range(1, 2 * size + 2, 2)], [1] * len(steps)
    chain = Chain(1, offsets, [151, *steps], [0, *ones], [1, Fraction(1, 2)], ([0, *ones],))
    monkeypatch.setattr(refinement, "precision", lambda: 20)

    def biased(*arguments):
        solve = by_blocks(*arguments)
        return lambda b, *how: solve(b, *how) * (1 + 1e-7)

    monkeypatch.setattr(approximations, "by_blocks", biased)
    low, high = ends(as_bounds(refinement.Refinement(chain).moments(0, 1)[1][0]))
    assert low <= 151**2 <= high and high - low < Fraction(1, 2**20)


def test_a_lying_float_solver_is_caught(by_elimination, monkeypatch):
    monkeypatch.setattr(approximations, "by_blocks", lambda *_: lambda b, *how: b * 0.5)
    assert oddly.evaluate(WALK + FIGURES) == by_elimination


@pytest.mark.parametrize("digits", [None, 9])
def test_floats_are_useless_on_a_haddad_monmege_chain(digits):
    left, steps = oddly.Session(digits=digits).evaluate(TRAP + "[P(at < 0), E(steps)]")
    assert ends(as_bounds(left))[0] <= Fraction(7, 10) <= ends(as_bounds(left))[1]
    assert ends(as_bounds(steps))[0] <= 3 * 2**79 - 2 <= ends(as_bounds(steps))[1]


def test_bounds_by_iteration_hold_the_exact_answer(monkeypatch):
    question = "game = dreidel(players=3, coins=2, limit=inf); [P(game.winner == 1), E(game.turns)]"
    exact = oddly.evaluate(question)
    monkeypatch.setattr(THRESHOLDS, "iterate_from", 0)
    monkeypatch.setattr(THRESHOLDS, "shared_product", 0)
    monkeypatch.setattr(approximations, "SMALLEST_BLOCK", 10)
    monkeypatch.delattr(approximations, "_by_factors")
    for bounds, number in zip(oddly.Session(digits=12).evaluate(question), exact):
        assert bounds.low <= number <= bounds.high <= bounds.low + Fraction(1, 10**12)


# Machine numbers


@pytest.mark.parametrize("p", ["1/3", "1/99991", "1/10^12"])
def test_words_do_not_wrap_round_in_stepping(p):
    program = f"x = d(40)\nfor i in 1..150 {{ x = 1 if flip({p}) else (x * 7 + d2) % 41; if x == 5 {{ break }} }}\nx"
    with using("bulk") as session:
        assert session.evaluate(program) == oddly.evaluate(program)


def test_stepped_bounds_hold_the_exact_answer_and_every_outcome():
    program = "x = 0\nfor i in 1..400 { x = x + 1 if flip(1/10) else 0 }\nx"
    with using("bounds") as session:
        bounds, exact = session.evaluate(program), oddly.evaluate(program)
    assert list(bounds) == list(exact) == list(range(401))  # 10^-400 is less than any float
    assert all(bounds[x].low <= exact[x] <= bounds[x].high <= bounds[x].low + Fraction(1, 10**8) for x in exact)


@pytest.mark.parametrize(
    "program",
    [
        "x = 0\nfor i in 1..400 { x = x + 1 if flip(1/10) else 0 }\nx",
        "x = d{1: 1, 2: 10^90}\n"
        "for i in 1..300 { x = (x * 7 + d3) % 41; if x == 5 and flip(1/99) { break } }\n[i % 7, x]",
    ],
)
@pytest.mark.parametrize("digits", [8, 40])
def test_fixed_point_bounds_hold_the_exact_answer_and_every_outcome(monkeypatch, program, digits):
    exact = oddly.evaluate(program)
    monkeypatch.setattr("oddly.maths.chains.floats.float_stepper", lambda *_: None)
    with using("bounds") as session:
        session.digits, session.limits = digits, oddly.Limits()
        bounds = session.evaluate(program)
    assert list(bounds) == list(exact)
    assert all(bounds[x].low <= exact[x] <= bounds[x].high <= bounds[x].low + Fraction(1, 10**digits) for x in exact)


def test_each_fixed_point_bound_holds_by_itself():
    chain = Chain(1, [0, 1, 4, 6], [1, 1, 2, ~0, 1, 2], [0, 1, 1, 1, 2, 3], [1, *(Fraction(n, 21) for n in (7, 1, 20))])
    chain = chain._replace(targets=np.array(chain.targets), labels=np.array(chain.labels))
    exact, stepper = Stepper(chain).run(200), limb_stepper(chain, 200, 10, *lags(chain))
    bounds = stepper.run(200)
    assert stepper.dropped and bounds.keys() == exact.keys()
    assert all(bounds[end].low <= exact[end] <= bounds[end].high for end in exact)


# Removing a clock


@pytest.mark.parametrize("method", ["chains", "bulk", "bounds"])
def test_a_failure_counts_only_if_the_clock_lets_it_be_reached(method):
    program = "x = 0; t = 0\nwhile t < {} {{ t += 1; x += d2 - 1; y = 1 / (x - 31) }}\nP(x < 31)"
    only_late = (
        "x = 0; t = 0\nwhile t < 30 { t += 1; x = (x + 2 * d2 - 1) % 4; if t == 30 { y = 1 / (1 - x % 2) } }\nP(x < 4)"
    )
    only_early = "x = 0; t = 0\nwhile t < 30 { t += 1; x += d2 - 1; if t < 30 { y = 1 / (x - 30) } }\nP(x < 31)"
    with using(method) as session:
        assert {session.evaluate(text) for text in (program.format(30), only_late, only_early)} == {1}
        with pytest.raises(oddly.OddlyError, match="Cannot divide 1 by zero"):
            session.evaluate(program.format(31))


# Rewards and infinite sums


def test_a_total_that_is_reset_or_read_is_state():
    assert oddly.evaluate("n = 0; while flip() { n += 1; if n == 3 { n = 0 } }; P(n == 0)") == Fraction(4, 7)
    assert oddly.evaluate("n = 0; while flip() { n += 1; if flip() { n = 0 } }; E(n)") == Fraction(1, 3)


@pytest.mark.parametrize(
    "program",
    [
        "n = geometric(1/2); E(n * 3^n)",
        "def size() = 1 if flip(2/3) else 1 + size() + size(); E(2^size())",
        "a = 0; b = 0; while flip() { a += 1; b += d2 }; variance(a + b)",
        "a = 0; b = 0; while flip() { a += 1; b += d2 }; E(a * b)",
    ],
)
def test_what_has_no_proved_value_is_refused(program):
    with pytest.raises(oddly.LimitError):
        oddly.evaluate(program)


def test_bounds_on_unexplored_runs_give_no_mean():
    with pytest.raises(oddly.LimitError, match="no proven bounds"):
        oddly.Session(digits=9).evaluate("E(factorial(geometric(1/2)))")


def test_one_endless_roll_is_not_independent_of_itself():
    assert oddly.evaluate("x = d6!; [variance(x + x), E(x * x), P(x > x), P(max(x, x) >= 7)]") == (
        4 * Fraction(266, 25),
        Fraction(266 + 441, 25),
        0,
        Fraction(1, 6),
    )


# Failing, rejected and unending runs


@pytest.mark.parametrize("digits", [None, 5])
def test_the_slightest_chance_of_never_ending_or_failing_counts(digits):
    with pytest.raises(oddly.OddlyError, match="the chance that it runs for ever"):
        oddly.Session(digits=digits).evaluate(WALK + "x = walk(70, 1/1000); while x.won { }; x.won")
    with pytest.raises(oddly.OddlyError, match="Cannot divide 1 by zero"):
        oddly.Session(digits=digits).evaluate(WALK + "P(1 / (1 - walk(70, 1/1000).won) == 1)")


def test_conditioning_is_normalised_once_for_the_whole_query():
    program = "def f(n) { observe d(n) == 1; return n }\ndef g() = f(d2) if flip() else 0\ng()"
    assert oddly.evaluate(program) == {0: Fraction(4, 7), 1: Fraction(2, 7), 2: Fraction(1, 7)}


# Memo and state keys


def test_memo_keys():
    session = oddly.Session()
    assert session.evaluate("def k(x) = kind(x[0].a); [k([{a: 1}]), k([{a: true}])]") == ("number", "truth")
    assert session.evaluate("n = 1; def g() = n; def f() = g() + E(d(n)); f()") == 2
    assert session.evaluate("n = 3; f()") == 5
    assert session.evaluate("def g() = 10; f()") == 12
    assert session.evaluate("x = d6; def h() = E(x); h()") == Fraction(7, 2)
    assert session.evaluate("observe x > 4; h()") == Fraction(11, 2)
    assert session.evaluate("[E(adv(d2 + k)) for k in [0, 10]]") == (Fraction(7, 4), Fraction(47, 4))
    session.digits = 5
    assert isinstance(session.evaluate(WALK + "E(walk(70, 2/5).steps)"), oddly.Bounds)
    session.digits = None
    assert isinstance(session.evaluate("E(walk(70, 2/5).steps)"), Fraction)


# Comparing bounds


def test_bounds_that_overlap_decide_nothing():
    session = oddly.Session(digits=6)
    assert session.evaluate(WALK + "P(walk(70, 1/2).won) == 1/2") is True
    assert session.evaluate("[round(P(walk(70, 1/2).won)), floor(E(walk(70, 1/2).steps))]") == (1, 4900)
    with pytest.raises(oddly.OddlyError, match="too wide to settle this comparison"):
        oddly.Session(digits=3).evaluate(f"{NO_CLOSED_FORM} == {NO_CLOSED_FORM.replace('> 0', '>= 1')}")


@pytest.mark.parametrize("use", ["P(flip({}))", "keys({{({}): 1}})[0]", "min(keys(dist(d2 - 1 + {})))"])
def test_bounds_are_never_keys_weights_or_outcomes(use):
    session = oddly.Session(digits=6, limits=oddly.Limits(states=10**6))
    assert session.evaluate(WALK + use.format("P(walk(70, 1/3).won)")) == Fraction(1, 1 + 2**70)
    with pytest.raises(oddly.OddlyError, match="exact number is needed"):
        session.evaluate(use.format(NO_CLOSED_FORM))


# Formulas


@pytest.mark.parametrize(
    "program",
    [
        "subs(P(flip(p)), p = 2)",
        "subs(E(d(N - 1)), N = 1)",
        "subs((N^2 - 1) / (N - 1), N = 1)",
        "subs(E(d(N)), N = 0)",
        "subs(E(d(N)), N = 3/2)",
        "x = 0; while not flip(p) { x = 0 }; subs(P(x == 0), p = 0)",
        "x = flip(p); subs(P(x given x), p = 0)",
        "subs(E(d{1: 1/2, 2: 1/2 - p, 3: p}!), p = 0)",
        "subs(E(d{inf: p, 2: 1 - p}), p = 0)",
        "subs(quantile(d{1: p, 2: 1 - p}, 0), p = 0)",
        "subs(E(max(repeat(N - 1, d6))), N = 1)",
    ],
)
def test_formulas_carry_their_conditions(program):
    with pytest.raises(oddly.OddlyError, match=r"The formula assumes|The value of `N` must be a whole number"):
        oddly.evaluate("symbol p; symbol N in 1..inf\n" + program)


# Decisions


def test_no_roll_moves_across_a_decision():
    assert oddly.evaluate("best(d6 == choose(1..6))  # meant") == 1
    assert oddly.evaluate("best(choose(1..6) == d6)") == Fraction(1, 6)
    assert oddly.evaluate("def f() { x = d6; y = choose(1..6); return x == y }; best(f())  # meant") == 1


@pytest.mark.parametrize("fault", ["values", "choices", "times"])
def test_a_lying_value_iteration_is_caught(fault, monkeypatch):
    exact, estimate = oddly.evaluate("best(pig_race(goal=10))"), games.ValueIteration.estimate

    def lying(*given):
        honest = estimate(*given)
        lies = {"values": honest.values * 0.999, "times": honest.times * 1e-9}
        return honest._replace(**{fault: lies.get(fault, honest.choices * 0)})

    monkeypatch.setattr(games.ValueIteration, "estimate", lying)
    low, high = ends(oddly.Session(digits=9).evaluate("best(pig_race(goal=10))"))
    assert low <= exact <= high <= low + Fraction(1, 10**9)


def test_one_side_at_a_time_changes_its_strategy(monkeypatch):
    """If both did at once, they could chase each other for ever."""
    check, movers = games.Game.exact_check, []

    def watched(game, doubts):
        before, checked = game.policy.copy(), check(game, doubts)
        movers.append(set(game.owners[game.deciders[before != game.policy]]))
        return checked

    monkeypatch.setattr(games.Game, "exact_check", watched)
    monkeypatch.setattr(games.Game, "float_search", lambda game: (np.zeros(game.chain.size + game.chain.exits), np.inf))
    assert oddly.evaluate("def f() { a = 1 * choose([1, 2]); return a * oppose([4, 3]) }; best(f())") == 6
    assert movers == [{-1}, {1}, set()]


@pytest.mark.parametrize("stall", ["n += 0", "n += 1", "n += d{-1, 1}", "n -= 1; while true { n += 1 }"])
def test_a_stall_that_costs_nothing_is_refused(stall):
    with pytest.raises(oddly.OddlyError, match="a way of choosing with which this game may never end"):
        oddly.evaluate(f"def f() {{ n = 0; while choose([true, false]) {{ {stall} }}; return n }}; best(f())")


def test_a_total_that_the_payoff_inspects_is_state():
    game = "def f() { t = 0; for i in 1..2 { t += d4 if choose([true, false]) else 2 }; return t }\n"
    assert oddly.evaluate(game + "[best(f()), best(f() >= 4), best(f() * 0 + 1)]") == (5, 1, 1)


@pytest.mark.parametrize(("target", "reward", "quarters"), [(1, 1, [1, 1.5, 0.75]), (~0, 0, [3, 0.5, 0.25])])
def test_a_start_that_adds_or_leaves_is_no_round(target, reward, quarters):
    """Half of the runs start in this way. Then each round ends it, or adds 1."""
    chain = Chain(1, [0, 2, 4], [1, target, 1, ~0], [0] * 4, [Fraction(1, 2)], ([0, reward, 1, 0],))
    assert [4 * chances.get(0, 0) for chances in Absorption(chain).series(0, 3)] == quarters


@pytest.mark.parametrize("relation", ["<", "<=", "==", "!=", ">=", ">"])
@pytest.mark.parametrize("bound", ["-10^30", "29", "30", "31", "97", "195/2", "180", "181", "10^30"])
def test_a_sum_that_is_still_a_polynomial_compares_as_its_table_does(relation, bound, monkeypatch):
    question = f"P(30d{{1, 3, 6}} + 2d{{0, 0}} {relation} {bound}) + P({bound} {relation} 15d{{2, 6, 12}}) / 7"
    monkeypatch.setattr(THRESHOLDS, "plain_products", 0)
    unread = oddly.evaluate(question)
    monkeypatch.setattr(THRESHOLDS, "plain_products", 10**9)
    assert unread == oddly.evaluate(question)
