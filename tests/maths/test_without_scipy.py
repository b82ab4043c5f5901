"""Without SciPy and HiGHS, as in a browser, the solvers give the same answers or refuse at once."""

import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import oddly
from oddly.base import THRESHOLDS, LimitError, NotExact, setting
from oddly.base.libraries import is_installed
from oddly.maths.chains import games, lumping
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.floats import float_stepper
from oddly.maths.chains.flows import Flow
from oddly.maths.chains.limbs import limb_stepper
from oddly.maths.chains.phases import lags
from oddly.maths.chains.plain_factors import PlainFactors
from oddly.maths.chains.refinement import Refinement
from oddly.maths.chains.sparse import matrix_of, transposed
from oddly.values.bounds import PRECISION, ends
from oracle import chains
from oracle.comparing import using

each_seed = pytest.mark.parametrize("seed", range(6))
CASES = (Path(__file__).parents[1] / "cases" / "hidden.cases").read_text(encoding="utf-8").split("\n\n")
KUHN = next(case for case in CASES if "def kuhn(" in case).rpartition("\nbest")[0] + "\nbest(kuhn())"
DREIDEL = "dreidel(players=2, coins=5, limit={}).winner"
PAYOFFS, WORTH = [3, Fraction(-1, 2)], Fraction(2, 3)


@pytest.fixture(autouse=True)
def without_libraries(monkeypatch):
    """An import of either library fails too, even of a part that another test has loaded."""
    monkeypatch.setattr(THRESHOLDS, "libraries_off", frozenset(["scipy", "highspy"]))
    monkeypatch.setattr(THRESHOLDS, "narrow_chain", 0)
    monkeypatch.setattr(THRESHOLDS, "wide_layer", 0)
    monkeypatch.setattr(THRESHOLDS, "wide_sweep", 0)
    names = {name for name in sys.modules if name.partition(".")[0] in THRESHOLDS.libraries_off}
    for name in names | THRESHOLDS.libraries_off | {"oddly.maths.chains.lu", "oddly.maths.chains.approximations"}:
        monkeypatch.setitem(sys.modules, name, None)


def holds(bounds, number):
    low, high = ends(bounds)
    return low <= number <= high < low + Fraction(1, 10**7)


def test_a_library_is_looked_for():
    assert is_installed("numpy") and not is_installed("scipy") and not is_installed("oddly_has_no_such_library")


def test_a_matrix_adds_up_repeats_and_may_have_empty_rows():
    entries, rows, columns = np.array([[5, 1, 2, 3, 4], [3, 1, 1, 1, 3], [2, 2, 0, 2, 1]])
    matrix, dense = matrix_of(entries, rows, columns, (5, 4)), np.zeros((5, 4), int)
    np.add.at(dense, (rows, columns), entries)
    assert len(matrix.data) == 4 and (matrix @ np.eye(4) == dense).all()
    assert (transposed(matrix) @ np.arange(5) == np.arange(5) @ dense).all()
    assert (matrix[np.array([3, 0, 1])] @ np.eye(4) == dense[[3, 0, 1]]).all()
    assert not (matrix[4:] @ np.ones(4)).any()


@each_seed
def test_factors_in_floats_solve_a_system_and_its_transpose(seed):
    matrix = Refinement(chains.random_chain(seed)).matrix
    factors, dense, b = PlainFactors(matrix), matrix @ np.eye(matrix.shape[0]), np.arange(matrix.shape[0])
    assert dense @ factors.solve(b, False) == pytest.approx(b) == factors.solve(b, True) @ dense


@each_seed
def test_every_solver_finds_the_moments(seed):
    chain = chains.random_chain(seed, 6, rewards=(-1, 0, 2))
    absorption, expected = Absorption(chains.in_arrays(chain)), chains.moments(chain)
    assert [absorption.moments(0, order) for order in range(3)] == expected
    assert Flow(chain).moments(0, 2) == Refinement(chain).moments(0, 2) == expected
    with setting(PRECISION, 30):
        assert all(all(map(holds, *rows)) for rows in zip(Refinement(chain).moments(0, 2), expected))


@each_seed
def test_twins_are_lumped(seed):
    chain = chains.random_chain(seed, 5)
    rows = [chains.edges_of(chain, state % chain.size) for state in range(3 * chain.size)]
    rows = [[(t if t < 0 else t + n * chain.size, p / 3, r) for t, p, r in row for n in range(3)] for row in rows]
    smaller = lumping.lumped(chains.built(rows))
    assert smaller.size <= chain.size and chains.moments(smaller.in_lists()) == chains.moments(chain)


@each_seed
def test_chains_are_stepped_in_words_and_in_floats(seed):
    chain = chains.random_chain(seed, 5)
    ended, _ = chains.stepped(chain, 120)
    assert limb_stepper(chain, 120, None, *lags(chain)).run(120) == ended
    for stepper in (float_stepper, limb_stepper):
        bounds = stepper(chain, 120, 30, *lags(chain)).run(120)
        assert bounds.keys() == ended.keys() and all(holds(bounds[key], ended[key]) for key in ended)


@each_seed
@pytest.mark.parametrize("most_sweeps", [0, 150])
def test_a_game_is_solved_by_sweeps_or_by_factors(seed, most_sweeps, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "most_sweeps", most_sweeps)
    game = chains.random_game(seed)
    expected = chains.game_value(game, PAYOFFS, WORTH)
    assert games.Game(game, PAYOFFS, [WORTH]).solve().value == expected
    assert games.Game(game, PAYOFFS, [WORTH]).float_search()[1] < 1e-9


def test_programs_take_the_paths_of_large_ones():
    program = "game = dreidel(players=2, coins=1, limit={}); [P(game.winner == 1), E(game.turns)]"
    for text in (program.format("inf"), program.format(30), "E(played(pig_choice(30)))"):
        with using("layers") as session:
            found = session.evaluate(text)
        assert found == oddly.evaluate(text)


def test_a_linear_program_starts_from_a_tableau(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "small_program", 0)
    monkeypatch.setattr(THRESHOLDS, "small_game", 0)
    assert oddly.evaluate(KUHN) == Fraction(-1, 18)
    bounds = oddly.Session(digits=8).evaluate(KUHN)
    assert bounds.low <= Fraction(-1, 18) <= bounds.high


@pytest.mark.parametrize(
    ("threshold", "program", "kind", "message"),
    [
        ("plain_elimination", DREIDEL.format("inf"), LimitError, r"This loop of \d+ states needs SciPy, "),
        ("plain_refinement", DREIDEL.format("inf"), NotExact, "states needs SciPy for an exact answer"),
        ("plain_stepping", DREIDEL.format(5000), NotExact, "rounds needs SciPy for an exact answer"),
        ("plain_tableau", KUHN, LimitError, "needs HiGHS"),
    ],
)
def test_hopeless_work_is_refused(threshold, program, kind, message, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, threshold, 10)
    monkeypatch.setattr(THRESHOLDS, "small_program", 0)
    with pytest.raises(kind, match=message):
        oddly.evaluate(program)
