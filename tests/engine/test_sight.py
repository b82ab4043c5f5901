"""What a player sees is set by the program, and a program that leaves it in doubt is refused."""

from fractions import Fraction

import pytest

import oddly
from oracle.comparing import using

GUESS = "choose([1, 2])"
HELPERS = """
def fresh = shuffle([1, 2])
def take(deck) = [deck[0], deck[1:]]
def draw_from(deck) { return deck.pop() }
def burn(deck, n) = deck if n == 0 else burn(deck[1:], n - 1)
def score(hand) = 0 if hand == [] else hand[0] + score(hand[1:])
def total(hand) { t = 0; for card in hand { t += card }; return t }
def showing(hand) = hand[0] + 0
def guess(deck) = choose([1, 2]) == deck[0]
def mine() = choose(0..2)
def theirs() = oppose(0..2)
"""
CARD, ORDER, MOVE, ROLL, SURE = "the card ", "the order", "other player's move", "the roll `", "sure to win"
IN_DOUBT = [
    (CARD, f"card = shuffle([1, 2])[0]; return {GUESS} * card"),
    (CARD, f"return deal(1, [1, 2])[0] * {GUESS}"),
    (CARD, f"a, b = deal(2, [1, 2, 2]); t = a + 1; return t + {GUESS} * b"),
    (CARD, "a, b = deal(2, [true, false, false]); return choose([true, false]) == a"),
    (CARD, f"hand = deal(2, 1..3); return {GUESS} * sum(hand)"),
    (CARD, f"deck = shuffle(1..3); hand = deck[:2]; t = hand[0] + 1; return t + {GUESS} * hand[1]"),
    (CARD, f"piles = {{a: [shuffle([1, 2])]}}; top = piles.a[0][0]; return {GUESS} * top"),
    (CARD, f"rank, suit = shuffle([[1, 'a'], [2, 'b']])[0]; return {GUESS} * rank"),
    (CARD, f"card, rest = take(fresh); return {GUESS} * card"),
    (CARD, f"deck = fresh; card = draw_from(deck); return {GUESS} * card"),
    (
        CARD,
        f"deck = shuffle(1..3); dealer = [deck.pop(), deck.pop()]; t = showing(dealer); return t + {GUESS} * dealer[1]",
    ),
    (CARD, f"deck = shuffle(1..3); card = deck.pop(); t = card if flip() else 0; return t + {GUESS} * deck[0]"),
    (CARD, f"t = 0; hand = deal(3, 1..4); for card in hand {{ t += card * {GUESS} }}; return t"),
    (CARD, f"a, b = deal(2, 1..3); sign = 1 if a > b else -1; return sign * {GUESS}"),
    (ORDER, f"deck = without(shuffle([1, 2, 3]), [3]); return {GUESS} * deck[0]"),
    (ORDER, f"deck = [x for x in shuffle(1..3) if x != 3]; return {GUESS} * deck[0]"),
    (ORDER, f"deck = fresh; t = score(deck); return t + {GUESS} * deck[0]"),
    (ORDER, "car = index(shuffle(['car', 'goat']), 'car'); return choose(0..1) * car"),
    (MOVE, "a = choose(0..2); b = oppose(0..2); return a * b"),
    (MOVE, "a, b = mine(), theirs(); return a * b"),
    (MOVE, "moves = []; moves += [oppose(0..2)]; moves += [choose(0..2)]; return product(moves)"),
    (ROLL, "return d6 == choose(1..6)"),
    (ROLL, "price = d10; bid = choose(1..10); return bid if bid <= price else 0"),
    (ROLL, "t = 0; for round in 1..3 { x = d6; y = x; t += y == choose(1..3) }; return t"),
    (ROLL, "x = d3; m = 1 * choose([0, 1], seeing=[x]); return (m - oppose([0, 1])) * (x - 2)"),
    (SURE, "x = d6; return -abs(x - choose(1..6))"),
    (SURE, "x = d6; return (x % 2 == 0) == (choose(['odd', 'even']) == 'even')"),
    (SURE, "x = d6; return (x + oppose([0, 1])) % 2"),
    (SURE, "t = 0; for round in 1..3 { x = d2; t += (x + choose([0, 1])) % 2 }; return t"),
    (SURE, "x = d2; m = choose([0, 1]); return (x + m + choose([0, 2], seeing=[])) % 2"),
]
PLAIN = [
    # Cards that are still in the deck are not seen.
    (f"deck = shuffle([1, 2]); return {GUESS} == deck[0]", Fraction(1, 2)),
    (f"deck = [x + 1 for x in shuffle([0, 1])] + [9]; return {GUESS} == deck[0]", Fraction(1, 2)),
    (f"card, rest = take(shuffle(1..3)); t = 0 * card; return t + ({GUESS} == rest[0])", Fraction(1, 2)),
    (f"deck = fresh; deck.pop(); return {GUESS} == deck[0]", Fraction(1, 2)),
    (f"deck = burn(shuffle([1, 2, 2]), 1); return {GUESS} == deck[0]", Fraction(2, 3)),
    ("return guess(fresh)", Fraction(1, 2)),
    ("t = 0; for card in shuffle([2, 1, -9]) { t += card; if choose([true, false]) { break } }; return t", -1),
    (
        "t = 0; deck = shuffle([1, -1]); while deck and choose([true, false]) { t += deck.pop() }; return t",
        Fraction(1, 2),
    ),
    # Cards that have been read are seen whole, even if nothing comes of the reading.
    ("card = fresh[0]; if card > 1 { return 0 }; return card * choose([1, 2])", 1),
    ("deck = shuffle(1..3); big = deck[0] > 2; return deck[choose(0..1)]", Fraction(5, 2)),
    (
        "deck = shuffle([[1, 2], [1, 0]]); r = deck.pop()[0] + 0; return deck[0][1] if choose([true, false]) else 1",
        Fraction(3, 2),
    ),
    ("deck = shuffle(1..3); t = sum(deck[:2]); return t if choose([true, false]) else 4", Fraction(13, 3)),
    ("t = score(deal(2, 1..3)); return t if choose([true, false]) else 4", Fraction(13, 3)),
    ("hand = deal(2, 1..3); t = hand[0] + hand[1]; return sum(hand) if choose([true, false]) else 4", Fraction(13, 3)),
    ("hand = deal(2, 1..3); return total(hand) if total(hand) > 4 or choose([true, false]) else 4", Fraction(13, 3)),
    ("hand = sorted(deal(2, 1..3)); return hand[0] if choose([true, false]) else 3/2", Fraction(5, 3)),
    ("hand = deal(2, 1..3); return choose(hand)", Fraction(8, 3)),
    (
        "deck = shuffle(1..3); x = deck.pop(); hand = [x]; t = 1 * x; return hand[0] if choose([true, false]) else 2",
        Fraction(7, 3),
    ),
    ("car = index(shuffle(['car', 'goat']), 'car'); return car * choose([1, 2])  # meant\n", 1),
    # A card may be read again, and a deck may be shuffled again.
    ("deck = shuffle(1..3); t = deck[0] + 0; return deck[0] if choose([true, false]) else deck[1]", Fraction(5, 2)),
    (
        "t = 0; for i in 1..2 { xs = fresh; t += xs.pop(); t += xs[0] if choose([true, false]) else 3/2 }; return t",
        Fraction(13, 2),
    ),
    # A roll is seen.
    ("x = d6; return choose([x, 3]) == x", 1),
    ("n = d3 + 1; t = 0; while n > 0 { k = choose(1..2); t += 1 if k > n else k; n -= k }; return t", 3),
    ("x = d6; return x + choose([0, 1]) > 0", 1),
    ("x = d6; return x == choose(1..6)  # meant\n", 1),
    ("x = d6; return x == choose(1..6, seeing=[x])", 1),
    ("x = d6; return x == choose(1..6, seeing=x % 2)", Fraction(1, 3)),
    ("x = d6; return x == choose([x, 7], seeing=[])", 1),
    # A move that has been read is seen, and moves in one statement are not.
    ("a = 1 * choose(0..1); return a == oppose(0..1)", 0),
    ("return choose(0..1) == oppose(0..1)", Fraction(1, 2)),
    ("return choose(0..1) + choose(0..1) == oppose(0..2)", Fraction(1, 3)),
    ("return len(unique([choose(0..1) if first else oppose(0..1) for first in [true, false]])) == 1", Fraction(1, 2)),
    ("x = d2; a, b = choose(1..2), oppose(1..2, seeing=[]); return (a == x) + (b != x)", Fraction(3, 2)),
    # A decision does not show which call it was reached by.
    ("x = d2; m = blind() if x == 1 else blind(); return m == x", Fraction(1, 2)),
]


def game(body):
    return f"{HELPERS}def blind() = choose(1..2, seeing=[])\ndef game() {{ {body} }}\n"


@pytest.mark.parametrize(("what", "body"), IN_DOUBT)
def test_what_is_in_doubt_is_refused_with_both_spellings(what, body):
    for query in ("best", "strategy", "played"):
        with pytest.raises(oddly.OddlyError, match="in doubt") as refusal:
            oddly.evaluate(f"{game(body)}{query}(game())")
        assert what in refusal.value.message
        assert "If it is hidden" in refusal.value.hint and "If it is seen" in refusal.value.hint


@pytest.mark.parametrize(("body", "value"), PLAIN)
def test_a_player_sees_just_what_is_face_up(body, value):
    assert oddly.evaluate(f"{game(body)}[best(game()), E(played(game()))]") == (value, value)
    with using("reduced") as session:
        assert session.evaluate(f"{game(body)}best(game())") == value


@pytest.mark.parametrize(
    "program",
    [
        "deck = fresh; played(guess(deck))",
        "def play() { deck = fresh; return played(guess(deck)) }; sample(3, play())",
        "def worth(deck) = best(guess(deck)); E(worth(fresh))",
        "x = d6; played(choose(1..6, seeing=[]) == x)",
    ],
)
def test_no_game_is_given_a_secret_from_outside(program):
    with pytest.raises(oddly.OddlyError, match="outside it"):
        oddly.evaluate(HELPERS + program)


def test_a_hint_lists_all_else_that_the_player_can_see():
    body = "deck = shuffle(1..5); n = 3; mine = 1 * deck.pop(); up = deck.pop(); return choose([0, n]) * (mine - up)"
    with pytest.raises(oddly.OddlyError, match=r"the card in `up`") as refusal:
        oddly.evaluate(game(body) + "best(game())")
    assert "`seeing=[mine]`" in refusal.value.hint
    with pytest.raises(oddly.OddlyError, match=r"the card in `a`") as refusal:
        oddly.evaluate(game("a, b = deal(2, 1..3); wins = a > b; return wins * choose([0, 1])") + "best(game())")
    assert "`seeing=[]`" in refusal.value.hint


@pytest.mark.parametrize("seeing", ["", ", seeing=[card]"])
def test_cards_that_are_read_alike_are_counted_as_one(seeing):
    body = f"""deck = shuffle(standard_deck); card = deck.pop()
        for turn in 1..3 {{
            is_up = choose([true, false]{seeing})  # meant
            next = deck.pop()
            if next[0] == card[0] or (next[0] > card[0]) != is_up {{ return false }}
            card = next
        }}
        return true"""
    session = oddly.Session(limits=oddly.Limits(states=20_000))
    assert session.evaluate(game(body) + "best(game())") == Fraction(18952, 54145)


def test_a_reading_that_is_guarded_is_not_tried_on_other_cards():
    body = "t = 0; for x in shuffle(0..2) { t += 2 / x if x > 0 else -3; if choose([0, 1]) > 0 { break } }; return t"
    with using("reduced") as session:
        assert session.evaluate(game(body) + "best(game())") == Fraction(7, 6)


def test_a_part_of_a_card_that_is_only_seen_still_tells_cards_apart():
    body = "rank, suit = shuffle([[1, 1], [1, 0], [2, 1], [2, 1]])[0]; return rank == choose(1..2, seeing=[suit])"
    with using("reduced") as session:
        assert session.evaluate(game(body) + "best(game())") == Fraction(3, 4)


def test_a_shuffle_that_an_earlier_query_listed_is_still_face_down():
    assert oddly.evaluate(HELPERS + "[P(fresh == [1, 2]), best(guess(fresh))]") == (Fraction(1, 2), Fraction(1, 2))


def test_a_strategy_with_a_deck_is_the_same_once_the_deck_is_counted():
    program = game("t = 0; for x in shuffle([3, 1, 1, -4]) { t += x; if choose([0, 1]) == 1 { break } }; return t")
    with using("reduced") as session:
        rows = session.evaluate(program + "strategy(game())")
    assert rows == oddly.evaluate(program + "strategy(game())")
    assert [row["options"] for row in rows if row["state"]["unseen"] == {1: 1, 3: 1, -4: 1}] == [(0,)]
