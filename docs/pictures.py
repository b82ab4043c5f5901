"""This draws the pictures of the manual from Oddly programs, in a few minutes: python docs/pictures.py [NAME...]"""

import sys
from pathlib import Path

import oddly

WAYS = "compare(dis(adv(d20)), d20, adv(dis(d20)))"
STUDY = 'plot({{f"{{coins}} coins": {{shin: {} for shin in 1..4}} for coins in [3, 5, 10]}})'
BY_COINS = 'plot({{f"{{coins}} coins": dist(dreidel(coins=coins){}) for coins in [3, 5, 10]}})'
BY_SHIN = 'plot({{f"Shin {{shin}}": dist(dreidel(coins=10, shin=shin){}) for shin in 1..4}})'
LENGTH, LENGTHS = ".turns // 50 * 50", {"across": "turns, rounded down to a multiple of 50", "apart": True}
SEATS = {"across": "seat", "up": "probability of winning"}
DUEL = """
rows = strategy(pig_duel())
holds = [row.state for row in rows if row.line == rows[0].line and row.options == ["hold"]]
def first_holds(round) {
    near = [state for state in holds if state.round == round and abs(state.lead) <= 50]
    return {lead: min(state.total for state in near if state.lead == lead) for lead in -50..50}
}
plot({f"round {round}": first_holds(round) for round in [5, 8, 10]})
"""
# The program, the title, and whatever else `save` needs.
PICTURES = {
    "pig-tree": ("tree(pig(rolls=3) == 0)", "Three rolls of Greedy Pig: is it all lost?", {}),
    "pig-sample": (
        "plot(played = sample(20, pig(hold=20), seed=1), theory = pig(hold=20))",
        "Twenty turns beside the theory, holding at 20",
        {"across": "score"},
    ),
    "pig-rolls": (
        "plot({n: E(pig(rolls=n)) for n in 1..15})",
        "Rolling a fixed number of times",
        {"across": "rolls", "up": "mean score"},
    ),
    "pig-duel": (
        DUEL,
        "Ten rounds of Greedy Pig: when the first player should stop",
        {"across": "lead at the start of the turn", "up": "hold at"},
    ),
    "pig-race": (
        "plot(strategy(pig_race(goal=100, second=d100 - 1)))",
        "The race to 100, with nothing banked",
        {"across": "opponent's score", "up": "turn total"},
    ),
    "lesson-class": (
        "ours = [0, 7, 9, 0, 8, 11, 0, 6, 10, 8, 0, 0, 5, 9, 7, 0, 12, 8, 0, 6, 9, 0, 7, 10]; plot(ours, pig(rolls=2))",
        "Two rolls each: a class of 24 beside the theory",
        {"across": "score"},
    ),
    "advantage": (f"plot({WAYS})", "Three ways to roll a d20", {}),
    "advantage-at-least": (f"plot({WAYS}, at_least=true)", "The chance of reaching a target", {"across": "target"}),
    "dreidel-length": (
        "plot({c: E(dreidel(players=2, coins=c, limit=inf).turns) for c in 1..12})",
        "Dreidel for two, with no limit",
        {"across": "coins each", "up": "mean turns"},
    ),
    "dreidel-lengths-by-coins": (BY_COINS.format(LENGTH), "Dreidel for four: how long a game lasts", LENGTHS),
    "dreidel-lengths-by-shin": (BY_SHIN.format(LENGTH), "Dreidel for four, with ten coins each", LENGTHS),
    "dreidel-winners-by-coins": (BY_COINS.format(".winner"), "Dreidel for four: who wins", SEATS),
    "dreidel-winners-by-shin": (BY_SHIN.format(".winner"), "Dreidel for four, with ten coins each: who wins", SEATS),
    "dreidel-study-length": (
        STUDY.format("E(dreidel(coins=coins, shin=shin).turns)"),
        "Dreidel for four, stopped at 1000 turns",
        {"across": "Shin", "up": "mean turns"},
    ),
    "dreidel-study-first": (
        STUDY.format("P(dreidel(coins=coins, shin=shin).winner == 1)"),
        "Dreidel for four: the first seat's chance",
        {"across": "Shin", "up": "chance of winning"},
    ),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        program, title, settings = PICTURES[name]
        picture = oddly.Session(digits=4).evaluate(program)
        picture.save(Path(__file__).with_name("pictures") / f"{name}.png", title=title, **settings)
