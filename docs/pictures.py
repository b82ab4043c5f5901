"""Draws the pictures of the manual, in a few minutes: python docs/pictures.py [NAME...]"""

import sys
from pathlib import Path

import oddly

STUDY = (
    '{{label: {{shin: {} for shin in 1..4}} for label, coins in items({{"3 coins": 3, "5 coins": 5, "10 coins": 10}})}}'
)
WAYS = "compare(dis(adv(d20)), d20, adv(dis(d20)))"
# The program, the title, and the names of the axes where the program does not say.
PICTURES = {
    "pig-sample": ("sample(20, pig(hold=20), seed=1)", "Twenty simulated turns, holding at 20", "score", None),
    "pig-exact": ("pig(hold=20)", "The exact chances, holding at 20", "score", None),
    "pig-rolls": ("{n: E(pig(rolls=n)) for n in 1..15}", "Rolling a fixed number of times", "rolls", "mean score"),
    "pig-race": (
        "strategy(pig_race(goal=100))",
        "The race to 100, with nothing banked",
        "opponent's score",
        "turn total",
    ),
    "advantage": (WAYS, "Three ways to roll a d20", None, None),
    "advantage-at-least": (f"{WAYS}, at_least=true", "The chance of reaching a target", "target", None),
    "dreidel-length": (
        "{c: E(dreidel(players=2, coins=c, limit=inf).turns) for c in 1..12}",
        "Dreidel for two, with no limit",
        "coins each",
        "mean turns",
    ),
    "dreidel-study-length": (
        STUDY.format("E(dreidel(coins=coins, shin=shin).turns)"),
        "Dreidel for four, stopped at 1000 turns",
        "Shin",
        "mean turns",
    ),
    "dreidel-study-first": (
        STUDY.format("P(dreidel(coins=coins, shin=shin).winner == 1)"),
        "Dreidel for four: the first seat's chance",
        "Shin",
        "chance of winning",
    ),
}

if __name__ == "__main__":
    session = oddly.Session(digits=4)
    for name in sys.argv[1:] or PICTURES:
        program, title, across, up = PICTURES[name]
        plot = session.evaluate(f"plot({program})")
        plot.save(Path(__file__).with_name("pictures") / f"{name}.png", title=title, across=across, up=up)
