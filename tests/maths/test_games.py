"""The solvers for games with secrets give proven answers, whatever floats propose."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import oddly
from oddly.base.thresholds import THRESHOLDS
from oddly.maths.games import linear_programs, matrices, sequence_form
from oddly.maths.games.beliefs import Beliefs
from oddly.maths.games.stages import Stages

CASES = (Path(__file__).parents[1] / "cases" / "hidden.cases").read_text(encoding="utf-8").split("\n\n")
KUHN, BANDIT, BIDS = (
    next(case for case in CASES if f"def {name}(" in case).rpartition("\nbest")[0]
    for name in ("kuhn", "bandit", "bids")
)
MATRICES = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(st.integers(-3, 3), min_size=width, max_size=width), min_size=1, max_size=4)
)


@given(MATRICES)
def test_no_reply_beats_the_mixtures_of_a_matrix_game(rows):
    payoffs = np.array([[[fmpq(x)] for x in row] for row in rows], object)
    mine, theirs, [low], [high] = matrices.equilibria(payoffs)
    assert min(*mine[:, 0], *theirs[:, 0]) >= 0 and mine.sum() == theirs.sum() == 1
    assert min(mine[:, 0] @ payoffs[..., 0]) == low == high == max(payoffs[..., 0] @ theirs[:, 0])
    rough = matrices.equilibria(payoffs.astype(float))
    assert rough.low == pytest.approx(float(low)) == rough.high


@given(MATRICES)
def test_the_sequence_form_agrees_with_the_matrix(rows):
    moves = "a = choose(0..len(m) - 1); b = oppose(0..len(m[0]) - 1, seeing=[])"
    at_once = "a, b = choose(0..len(m) - 1), oppose(0..len(m[0]) - 1)"
    values = [oddly.evaluate(f"def f() {{ {text}; return m[a][b] }}; best(f())", m=rows) for text in (moves, at_once)]
    assert values[0] == values[1]


@pytest.mark.parametrize("basis", ["of slacks", "singular", "infeasible"])
def test_a_wrong_basis_from_floats_is_mended(basis, monkeypatch):
    def lying(program):
        slacks = {~i for i in range(len(program.rows))}
        program.basis = slacks ^ {"of slacks": set(), "singular": {0, ~0}, "infeasible": {2, ~1, 1, ~0, 3, ~2}}[basis]
        return linear_programs.Solution({1: 1.0, 2: np.nan}, {9: -1.0})

    monkeypatch.setattr(THRESHOLDS, "small_program", 0)
    monkeypatch.setattr(THRESHOLDS, "small_game", 0)
    monkeypatch.setattr(linear_programs.LinearProgram, "in_floats", lying)
    assert oddly.evaluate(f"{KUHN}\nbest(kuhn())") == Fraction(-1, 18)
    bounds = oddly.Session(digits=6).evaluate(f"{KUHN}\nbest(kuhn())")
    assert bounds.low <= Fraction(-1, 18) <= bounds.high


def test_a_plan_that_is_not_best_is_never_taken_for_proved(monkeypatch):
    monkeypatch.setattr(linear_programs.LinearProgram, "exactly", lambda program: sequence_form.Solution({}, {}))
    with pytest.raises(AssertionError, match="best replies disagree"):
        oddly.evaluate(f"{KUHN}\nbest(kuhn())")


def test_a_lead_too_small_for_floats_changes_the_mixture(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "small_program", 0)
    game = "def f() { a = choose(0..2); b = oppose(0..1, seeing=[]); return 1/2 + 10^-40 if a == 2 else a == b }"
    assert oddly.evaluate(f"{game}; best(f())") == Fraction(1, 2) + Fraction(1, 10**40)


def test_matrix_games_that_floats_fail_on_are_solved_in_fractions(monkeypatch):
    exact = oddly.evaluate(f"{BIDS}\nbest(bids())")
    monkeypatch.setattr(matrices, "TOLERANCE", 0.3)
    bounds = oddly.Session(digits=9).evaluate(f"{BIDS}\nbest(bids())")
    assert bounds.low <= exact <= bounds.high


def solver_of(kind, program, monkeypatch):
    made, make = [], kind.__init__
    monkeypatch.setattr(kind, "__init__", lambda solver, *given: made.append(solver) or make(solver, *given))
    oddly.evaluate(program)
    return made[-1]


def test_equal_beliefs_are_one_state(monkeypatch):
    """There are 4^11 ways to come to the last of twelve tosses."""
    assert len(solver_of(Beliefs, f"{BANDIT}\nbest(bandit(12))", monkeypatch).beliefs) < 1500


def test_secrets_that_come_out_are_solved_apart(monkeypatch):
    rounds = """def f() {
        t = 0; last = none
        for round in 1..30 { x = d2; last = [choose(1..2, seeing=[x, last]), oppose(1..2, seeing=[last])]
            t += (last[0] == x) - (last[0] == last[1]) }
        return t
    }"""
    forms = solver_of(Stages, f"{rounds}; best(f())", monkeypatch).forms.values()
    assert max(sum(form.counts.values()) for form in forms) < 20
