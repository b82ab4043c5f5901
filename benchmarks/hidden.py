"""Time games with secrets beside Gambit and OpenSpiel, and shuffled decks beside maps of the cards that are left.

    python benchmarks/hidden.py

Oddly starts from the program's text. OpenSpiel has the games built in, and solves them in floats. Gambit is handed the
finished tree, and only its exact solving is timed.
"""

import io
import time
from fractions import Fraction

import peers
from run import duration, in_child, load_oddly, measured, row

PATIENCE = 60  # seconds that a peer is given
KUHN = """
def kuhn() {
    mine, theirs = deal(2, 1..3)
    sign = 1 if mine > theirs else -1
    if choose(["check", "bet"], seeing=[mine]) == "bet" {
        return 1 if oppose(["fold", "call"], seeing=[theirs]) == "fold" else 2 * sign
    }
    if oppose(["check", "bet"], seeing=[theirs]) == "check" { return sign }
    return -1 if choose(["fold", "call"], seeing=[mine]) == "fold" else 2 * sign
}
best(kuhn())
"""
LEDUC = """
def leduc() {
    a, b, up = deal(3, [1, 1, 2, 2, 3, 3])
    paid = [1, 1]; board = none; said = []
    for stake in [2, 4] {
        if stake == 4 { board = up }
        raises = 0; turns = 0
        while turns < 2 or paid[0] != paid[1] {
            seat = turns % 2
            options = (["fold"] if paid[0] != paid[1] else []) + ["call"] + (["raise"] if raises < 2 else [])
            if seat == 0 { move = choose(options, seeing=[a, board, said]) }
            else { move = oppose(options, seeing=[b, board, said]) }
            said += [move]; turns += 1
            if move == "fold" { return -paid[0] if seat == 0 else paid[1] }
            paid[seat] = max(paid) + stake * (move == "raise")
            raises += move == "raise"
        }
    }
    a += 10 * (a == up); b += 10 * (b == up)
    return paid[0] * ((a > b) - (a < b))
}
best(leduc())
"""
LIAR = """
def liar() {
    a = d6; b = d6; bid = 0; first = true
    while true {
        options = ([0] if bid > 0 else []) + (bid + 1..12)
        move = choose(options, seeing=[a, bid]) if first else oppose(options, seeing=[b, bid])
        if move == 0 { break }
        bid = move; first = not first
    }
    face = (bid - 1) % 6 + 1
    held = count(die == face or die == 6 for die in [a, b]) >= (bid - 1) // 6 + 1
    return 1 if held != first else -1
}
best(liar())
"""
GOOFSPIEL = """
def goofspiel(n) {
    mine = 1..n; theirs = 1..n; lead = 0
    for prize in shuffle(1..n) {
        a, b = choose(mine), oppose(theirs)  # meant
        mine = without(mine, [a]); theirs = without(theirs, [b])
        lead += prize * ((a > b) - (a < b))
    }
    return lead
}
"""
BLACKJACK = """
def score(cards) = sum(cards) + 10 if 1 in cards and sum(cards) <= 11 else sum(cards)
def hand(player, up) {
    shoe = shuffle(without([min(r, 10) for r in 1..13] * 4, player + [up]))
    while score(player) < 21 and choose(["hit", "stand"]) == "hit" {
        player += [shoe[0]]
        shoe = shoe[1:]
    }
    if score(player) > 21 { return -1 }
    dealer = [up]
    while score(dealer) < 17 {
        dealer += [shoe[0]]
        shoe = shoe[1:]
    }
    if score(dealer) > 21 or score(player) > score(dealer) { return 1 }
    return 0 if score(player) == score(dealer) else -1
}
best(hand([10, 2], 4))
"""
BLACKJACK_BY_MAP = """
def score(cards) = sum(cards) + 10 if 1 in cards and sum(cards) <= 11 else sum(cards)
def hand(player, up) {
    shoe = without({r: 16 if r == 10 else 4 for r in 1..10}, player + [up])
    while score(player) < 21 and choose(["hit", "stand"]) == "hit" {
        c = d(shoe); player += [c]
        shoe = without(shoe, [c])
    }
    if score(player) > 21 { return -1 }
    dealer = [up]
    while score(dealer) < 17 {
        c = d(shoe); dealer += [c]
        shoe = without(shoe, [c])
    }
    if score(dealer) > 21 or score(player) > score(dealer) { return 1 }
    return 0 if score(player) == score(dealer) else -1
}
best(hand([10, 2], 4))
"""
BAG = """
bag = [["white", 1]] * 4 + [["white", 2]] * 2 + [["white", 3], ["green", 1], ["green", 2], ["blue", 2], ["red", 4]]
bag += [["orange", 1]] * 3
def brew() {
    space = 0; white = 0
    for colour, value in shuffle(bag) {
        space += value
        if colour == "white" { white += value }
        if white > 7 { return space / 2 }
        if choose(["draw", "stop"]) == "stop" { break }
    }
    return space
}
best(brew())
"""
BAG_BY_MAP = BAG.replace(
    "for colour, value in shuffle(bag) {",
    """left = {chip: count(bag, chip) for chip in bag}
    while sum(values(left)) > 0 {
        colour, value = d(left); left = without(left, [[colour, value]])""",
)
# Each has its program, the digits that are asked for, and OpenSpiel's name for it.
GAMES = {
    "Kuhn poker": (KUHN, None, "kuhn_poker"),
    "Leduc poker": (LEDUC, None, "leduc_poker(suit_isomorphism=true)"),
    "Liar's dice": (LIAR, None, "liars_dice"),
    "Goofspiel, 5 cards": (
        GOOFSPIEL + "best(goofspiel(5))",
        None,
        "goofspiel(num_cards=5,returns_type=point_difference)",
    ),
    "Goofspiel, 8 cards, 6 digits": (
        GOOFSPIEL + "best(goofspiel(8))",
        6,
        "goofspiel(num_cards=8,returns_type=point_difference)",
    ),
}
DECKS = {"Blackjack, 10 and 2 against a 4": (BLACKJACK, BLACKJACK_BY_MAP), "A bag of 14 chips": (BAG, BAG_BY_MAP)}


def by_oddly(program, digits=None):
    def work():
        import oddly

        return oddly.Session(digits=digits).evaluate(program)

    def load():
        load_oddly()
        import highspy  # noqa: F401

    return measured(load, work, plain=lambda answer: answer.low if digits else answer)


def by_open_spiel(name):
    import pyspiel
    from open_spiel.python.algorithms import sequence_form_lp, value_iteration

    started, game = time.perf_counter(), pyspiel.load_game(name)
    if game.get_type().dynamics == pyspiel.GameType.Dynamics.SEQUENTIAL:
        value = sequence_form_lp.solve_zero_sum_game(game)[0]
    else:
        values, first = value_iteration.value_iteration(game, -1, 1e-6), game.new_initial_state()
        value = sum(chance * values[str(first.child(prize))] for prize, chance in first.chance_outcomes())
    return peers.Timed(value, time.perf_counter() - started)


def tree_of(state, sets, ends):
    """This yields the lines of Gambit's file for the tree from one of OpenSpiel's states."""
    if state.is_terminal():
        mine, theirs = map(int, state.returns())
        yield f't "" {ends.setdefault(mine, len(ends) + 1)} "" {{ {mine} {theirs} }}'
        return
    if state.is_chance_node():
        chances = " ".join(f'"{x}" {Fraction(p).limit_denominator(1000)}' for x, p in state.chance_outcomes())
        yield f'c "" {sets.setdefault(state.history_str(), len(sets) + 1)} "" {{ {chances} }} 0'
    else:
        player, options = state.current_player(), " ".join(f'"{x}"' for x in state.legal_actions())
        number = sets.setdefault((player, state.information_state_string()), len(sets) + 1)
        yield f'p "" {player + 1} {number} "" {{ {options} }} 0'
    for action in state.legal_actions():
        yield from tree_of(state.child(action), sets, ends)


def by_gambit(name):
    import pygambit
    import pyspiel

    lines = tree_of(pyspiel.load_game(name).new_initial_state(), {}, {})
    game = pygambit.read_efg(io.StringIO("\n".join(['EFG 2 R "" { "first" "second" } ""', *lines])))
    started = time.perf_counter()
    [profile] = pygambit.nash.lp_solve(game, rational=True).equilibria
    return peers.Timed(Fraction(profile.payoff("first")), time.perf_counter() - started)


def beside(solve, name, ours, seconds):
    """The result has the cells for a peer's time and ratio."""
    try:
        timed = in_child(lambda: solve(name), PATIENCE)
    except EOFError:
        return "fails", ""
    if timed is None:
        return f"over {PATIENCE} s", f"over {PATIENCE / seconds:.0f}"
    assert abs(timed.answer - ours) < 1e-5, name
    return duration(timed.seconds), f"{timed.seconds / seconds:.2g}"


def main():
    row("Game", "Oddly", "Memory", "OpenSpiel", "Ratio", "Gambit", "Ratio")
    row("---", *["--:"] * 6)
    for title, (program, digits, name) in GAMES.items():
        value, seconds, memory = by_oddly(program, digits)
        gambit = ("", "") if program.startswith(GOOFSPIEL) else beside(by_gambit, name, value, seconds)
        row(title, duration(seconds), f"{memory:.0f} MB", *beside(by_open_spiel, name, value, seconds), *gambit)
    print()
    row("Game", "With a shuffle", "With a map", "Ratio")
    row("---", *["--:"] * 3)
    for title, programs in DECKS.items():
        (ours, shuffled, _), (theirs, mapped, _) = map(by_oddly, programs)
        assert ours == theirs, title
        row(title, duration(shuffled), duration(mapped), f"{mapped / shuffled:.2g}")


if __name__ == "__main__":
    main()
