"""Tiny games are solved, and checked by trying every strategy."""

import itertools
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import oddly
from oddly.base.thresholds import THRESHOLDS
from oddly.exact.chains import games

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
    if None in values.values():
        with pytest.raises(oddly.OddlyError, match="never end"):
            session.evaluate("best(game())")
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


GUESS = "choose([1, 2])"
FACE_DOWN = [
    f"deck = shuffle([1, 2]); return {GUESS} == deck[0]",
    f"card = shuffle([1, 2])[0]; return {GUESS} == card",
    f"return deal(1, [1, 2])[0] == {GUESS}",
    f"a, b = deal(2, [1, 2, 2]); t = a + 1; return t + ({GUESS} == b)",
    "a, b = deal(2, [true, false, false]); return choose([true, false]) == a",
    "deck = shuffle([1, 1, 0, 0]); return deck[choose(0..3)]",
    f"deck = shuffle([1, 2] * 3); ones = count(deck, 1); return ones + ({GUESS} == deck[0])",
    f"deck = [x + 1 for x in shuffle([0, 1])] + [9]; return {GUESS} == deck[0]",
    f"deck = shuffle([0, 1]); worth = [deck[i] + 1 for i in 0..1]; return {GUESS} == worth[0]",
    f"piles = {{a: [shuffle([1, 2])]}}; top = piles.a[0][0]; return {GUESS} == top",
    f"rank, suit = shuffle([[1, 'a'], [2, 'b']])[0]; return {GUESS} == rank",
    f"deck = without(shuffle([1, 2, 3]), [3]); return {GUESS} == deck[0]",
    f"card, rest = take(fresh); return {GUESS} == rest[0]",
    f"card, rest = take(fresh); return {GUESS} == card",
    f"deck = burn(fresh, 0); return {GUESS} == deck[0]",
    "return guess(fresh)",
    "car = index(shuffle(['car', 'goat']), 'car'); return choose(0..1) == car",
    f"hole = {{a: 1, b: 2}}[shuffle(['a', 'b'])[0]]; return {GUESS} == hole",
    "t = 0; for card in shuffle([1, -1] * 26) { if choose([true, false]) { break }; t += card }; return t",
    "t = 0; for card in shuffle([2, 1, -9]) { t += card; if choose([true, false]) { break } }; return t",
]
FACE_UP = [
    (f"return {GUESS} == shuffle([1, 2])[0]", Fraction(1, 2)),
    (f"hand = draw(1, [1, 2]); return {GUESS} == hand[0]", 1),
    (f"hand = sorted(deal(2, [1, 2, 3])); return {GUESS} == hand[0]", 1),
    ("card = fresh[0]; if card > 1 { return 0 }; return card * choose([1, 2])", 1),
    ("deck = shuffle(1..3); t = sum(deck[:2]); return t if choose([true, false]) else 4", Fraction(13, 3)),
    ("t = score(deal(2, 1..3)); return t if choose([true, false]) else 4", Fraction(13, 3)),
    ("hand = deal(2, 1..3); return choose(hand)", Fraction(8, 3)),
    (f"deck = {{1: 1, 2: 2}}; card = d(deck); deck = without(deck, [card]); return {GUESS} == d(deck)", Fraction(2, 3)),
]
DEALERS = """
def fresh = shuffle([1, 2])
def take(deck) = [deck[0], deck[1:]]
def burn(deck, n) = deck if n == 0 else burn(deck[1:], n - 1)
def score(hand) = 0 if hand == [] else hand[0] + score(hand[1:])
def guess(deck) = choose([1, 2]) == deck[0]
"""


@pytest.mark.parametrize("query", ["best", "least", "strategy", "played"])
@pytest.mark.parametrize("body", FACE_DOWN)
def test_no_player_sees_a_card_that_is_face_down(body, query):
    with pytest.raises(oddly.OddlyError, match="not yet turned"):
        oddly.evaluate(f"{DEALERS}def game() {{ {body} }}\n{query}(game())")


@pytest.mark.parametrize(
    "program",
    [
        "deck = fresh; played(guess(deck))",
        "def play() { deck = fresh; return played(guess(deck)) }; sample(3, play())",
        "def worth(deck) = best(guess(deck)); E(worth(fresh))",
    ],
)
def test_no_game_is_given_a_deck_from_outside(program):
    with pytest.raises(oddly.OddlyError, match="not yet turned"):
        oddly.evaluate(DEALERS + program)


@pytest.mark.parametrize(("body", "value"), FACE_UP)
def test_cards_that_were_turned_or_are_shuffled_later_are_no_obstacle(body, value):
    assert oddly.evaluate(f"{DEALERS}def game() {{ {body} }}\nbest(game())") == value
