"""Tiny games are solved, and checked by trying every strategy."""

import itertools
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import oddly
from oddly.base.thresholds import THRESHOLDS
from oddly.maths.chains import games

STATES = 3
# An option pays at once, and then leads to one of a few states. The states from `STATES` on are the ends.
OPTIONS = st.lists(
    st.tuples(st.integers(-2, 2), st.lists(st.integers(0, STATES + 1), min_size=1, max_size=3)), min_size=1, max_size=2
)
PROGRAM = """
def game() {
    at = 0; total = 0
    while at < len(moves) {
        move = choose(moves[at]) if mine[at] else oppose(moves[at])
        total += move[0]
        at = d(move[1])
    }
    return total + 3 * (at - len(moves))
}
"""


def value_of(moves, picks):
    """The result is the mean payoff of one strategy for each side, or `None` if play may never end."""
    reached = [0]
    for state in reached:
        reached += sorted({t for t in moves[state][picks[state]][1] if t < STATES} - set(reached))
    matrix, gains = sympy.eye(len(reached)), sympy.zeros(len(reached), 1)
    for row, state in enumerate(reached):
        gains[row], targets = moves[state][picks[state]]
        for target in targets:
            if target < STATES:
                matrix[row, reached.index(target)] -= sympy.Rational(1, len(targets))
            else:
                gains[row] += sympy.Rational(3 * (target - STATES), len(targets))
    return Fraction(str(matrix.solve(gains)[0])) if matrix.det() else None


@pytest.mark.parametrize("floats", ["help", "are useless"])
@given(
    moves=st.lists(OPTIONS, min_size=STATES, max_size=STATES),
    mine=st.lists(st.booleans(), min_size=STATES, max_size=STATES),
)
def test_best_play_is_the_best_of_all_strategies(floats, moves, mine):
    values = {picks: value_of(moves, picks) for picks in itertools.product(*(range(len(options)) for options in moves))}
    session = oddly.Session()
    session.run(PROGRAM, moves=moves, mine=mine)
    if None in values.values():  # a stall that costs the player pays them if they want the least
        if all(mine):
            with pytest.raises(oddly.OddlyError, match="never end"):
                session.evaluate("[best(game()), least(game())]")
        return
    replies = {}
    for picks, value in values.items():
        replies.setdefault(tuple(itertools.compress(picks, mine)), []).append(value)
    with pytest.MonkeyPatch.context() as patch:
        if floats == "are useless":
            patch.setattr(games, "EPS", 1.0)
            patch.setattr(THRESHOLDS, "most_sweeps", 0)
        best, least, played = session.evaluate("[best(game()), least(game()), E(played(game()))]")
    assert best == played == max(map(min, replies.values()))
    assert least == min(map(max, replies.values()))


def test_every_tie_is_reported():
    rows = oddly.evaluate("strategy(pig_choice())")
    assert {row["state"]["total"]: row["options"] for row in rows if row["state"]["total"] in (19, 20, 21)} == {
        19: ("roll",),
        20: ("roll", "hold"),
        21: ("hold",),
    }


def test_a_lead_too_small_for_floats_is_not_a_tie():
    assert oddly.evaluate('strategy(1 + 10^-40 if choose(["less", "more"]) == "more" else 1)')[0]["options"] == (
        "more",
    )


def test_a_game_of_turns_settles_in_few_sweeps_with_no_factors(monkeypatch):
    monkeypatch.delattr(games.Game, "evaluate")
    monkeypatch.setattr(THRESHOLDS, "most_sweeps", 60)
    bounds = oddly.Session(digits=10).evaluate("best(pig_race(goal=30))")
    assert bounds.low <= Fraction(52242776064, 91990525991) <= bounds.high


def test_a_large_game_is_the_same_in_bulk_and_in_bounds():
    exact, bounds = (oddly.Session(digits=digits).evaluate("best(pig_race(goal=25))") for digits in (None, 10))
    assert bounds == exact or bounds.low <= exact <= bounds.high
    assert oddly.evaluate("P(played(pig_race(goal=25)))") == exact
