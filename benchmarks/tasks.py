"""What is measured. A task with a `tolerance` has a peer that is not exact."""

import re
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import cards
import networks
import peers
from peers import chances


class Task(NamedTuple):
    program: str
    peer: str | None = None
    answer: Callable | None = None
    digits: int | None = None
    tolerance: float = 0
    label: str | None = None
    warm_ups: tuple[Callable, Callable] = (lambda: None,) * 2

    @property
    def name(self):
        return (self.label or f"`{self.program}`") + (f", {self.digits} digits" if self.digits else "")


def icepool(program, build):
    def answer():
        import icepool

        found = build(icepool)
        return chances(found) if isinstance(found, icepool.Die) else found

    return Task(program, "Icepool", answer)


def everyday(program, build):
    """These take about a millisecond, so each tool first warms up on the same question with other dice."""

    def warm_ours():
        import oddly

        oddly.evaluate(
            re.sub(r"d(\d+)", lambda die: f"d{int(die[1]) + 1}", program).replace("other:", "odd: 1, other:")
        )

    def warm_theirs():
        import icepool

        dice = {f"d{sides}": icepool.d(sides + 1) + 100 for sides in (6, 8, 10, 20)}
        build(
            SimpleNamespace(
                **vars(icepool) | dice | {"Deck": lambda cards: icepool.Deck(cards | {"land": 9, "other": 9})}
            )
        )

    return icepool(program, build)._replace(warm_ups=(warm_ours, warm_theirs))


def simulated():
    return peers.simulated_dreidel(4, 10, 1000, 10_000)


def iterated():
    return peers.pig_by_value_iteration(100)


# The library's rules, written another way: one list, a `for` loop, helpers and early returns.
OTHER_DREIDEL = """
def next_seat(coins, seat) {
    for step in 1..4 {
        if coins[(seat + step) % 4] >= 0 { return (seat + step) % 4 }
    }
    return seat
}
def game(start) {
    coins = [start, start, start, start]; pot = 4; who = 0
    for spin in 1..1000 {
        side = d4
        gain = pot if side == 1 else floor(pot / 2) if side == 2 else 0
        if side == 3 and coins[who] > 0 { pot += 1 }
        coins[who] += -1 if side == 3 else gain
        pot -= gain
        if pot == 0 {
            for i in 0..3 {
                if coins[i] > 0 { pot += 1 }
                if coins[i] >= 0 { coins[i] -= 1 }
            }
        }
        if count(c >= 0 for c in coins) == 1 { return index(coins, max(coins)) + 1 }
        who = next_seat(coins, who)
    }
    return d([i + 1 for i, c in enumerate(coins) if c == max(coins)])
}
game(10)
"""
SYMBOL_DICE = """
def ability = d([{s: s, a: a} for s, a in [[0, 0], [1, 0], [1, 0], [2, 0], [0, 1], [0, 1], [1, 1], [0, 2]]])
r = sum(repeat(20, ability))
P(r.s >= 12 and r.a >= 12)
"""
RING = """
def move(at) = (at + 2d6) % 300 if at % 7 != 3 else at // 2
P(long_run(move, 0) == 10)
"""

GROUPS = {
    "sums": [
        icepool("60d100", lambda i: 60 @ i.d100),
        icepool("500d6", lambda i: 500 @ i.d6),
        Task("P(2000d6 >= 7100)", "FLINT", peers.tail_by_flint),
    ],
    "pools": [
        icepool("100d20kh50", lambda i: i.d20.highest(100, 50)),
        icepool("largest_set(100d10)", lambda i: i.d10.pool(100).largest_count()),
        icepool("longest_run(50d12)", lambda i: i.d12.pool(50).largest_straight()),
        icepool("pairs_won(12d6, 12d6)", lambda i: i.d6.pool(12).sort_pair(">", i.d6.pool(12)).size()),
    ],
    "cards": [
        *(icepool(program, build)._replace(label=label) for label, (program, build) in cards.QUESTIONS.items()),
    ],
    "networks": [
        Task(program, "ProbLog", partial(networks.problog, model), tolerance=1e-9, label=name)
        for name, (program, model) in networks.NETWORKS.items()
    ],
    "designs": [
        icepool(SYMBOL_DICE, peers.symbol_dice)._replace(label="twenty dice with two symbols"),
        icepool("P(10d10!!(8..10) >= 60)", peers.eight_again),
        Task(RING, "SymPy", peers.ring_by_sympy, label="the long run on a ring of 300 squares"),
    ],
    "everyday": [
        everyday("4d6kh3", lambda i: i.d6.highest(4, 3)),
        everyday("8d6", lambda i: 8 @ i.d6),
        everyday("adv(d20) + 5 >= 15", lambda i: i.d20.highest(2) + 5 >= 15),
        everyday("2d6ro<3 + 4", lambda i: 2 @ i.d6.reroll([1, 2], depth=1) + 4),
        everyday("4d6kh3 > 4d6kh3", lambda i: i.d6.highest(4, 3) > i.d6.highest(4, 3)),
        everyday("successes(10d10, 8)", lambda i: 10 @ (i.d10 >= 8)),
        everyday("highest(2, pool(d6, 2d8, d10))", lambda i: i.Pool([i.d6, i.d8, i.d8, i.d10]).highest(2).sum()),
        everyday("pairs_won(3d6, 2d6)", lambda i: i.d6.pool(3).sort_pair(">", i.d6.pool(2)).size()),
        everyday("matching_sets(5d6)", lambda i: i.d6.pool(5).all_counts(filter=2)),
        everyday("P(max(d8!, d6!) >= 8)", lambda i: i.highest(i.d8.explode(), i.d6.explode()).probability(">=", 8)),
        everyday(
            'count(draw(7, {land: 24, other: 36}), "land")',
            lambda i: i.Deck({"land": 24, "other": 36}).deal(7).keep_outcomes(["land"]).size(),
        ),
        everyday("sum(repeat(6, 4d6kh3))", lambda i: 6 @ i.d6.highest(4, 3)),
    ],
    "games": [
        Task("dreidel(coins=2, limit=100).winner", "Icepool", lambda: peers.icepool_dreidel(4, 2, 100)),
        Task("dreidel(coins=3).winner"),
        Task("P(dreidel(players=2, coins=14, limit=inf).winner == 1)", "Storm", lambda: peers.storm_dreidel(2, 14)),
        Task("dreidel(coins=10).winner", "10,000 games", simulated, digits=9, tolerance=0.02),
        Task(OTHER_DREIDEL, "10,000 games", simulated, digits=9, tolerance=0.02, label="the same, written differently"),
    ],
    "large": [
        Task("dreidel(coins=10).winner"),
        Task("dreidel(coins=2, limit=inf).winner"),
        Task("dreidel(coins=3, limit=inf).winner"),
        Task("dreidel(coins=10, limit=inf).winner", digits=9),
        Task("dreidel(players=5, coins=8, limit=inf).winner", digits=6),
        Task("best(pig_race(goal=100))", "value iteration", iterated, digits=10, tolerance=1e-8),
        Task("best(pig_race(goal=100))", "value iteration", iterated, tolerance=1e-8),
    ],
    "duel": [
        Task("best(pig_duel())", "backward induction", peers.duel_by_induction, digits=9, tolerance=1e-8),
        Task("best(pig_duel())", "backward induction", peers.duel_by_induction, tolerance=1e-12),
    ],
}

ONE_LINE = "P(adv(d20) + 5 >= 15)"
# For each: a size, the program at a size, and the same in plain Python.
GROWING = {
    "mean rounds to lose the hit points, at 2d6 each": (
        1000,
        lambda n: f"def fight() {{ hp = {n}; t = 0; while hp > 0 {{ hp -= 2d6; t += 1 }}; return t }}\nE(fight())",
        peers.rounds_to_lose,
    ),
    "`t = (t * 31 + i) % 1000003`": (
        300_000,
        lambda n: f"t = 0; for i in 1..{n} {{ t = (t * 31 + i) % 1000003 }}\nt",
        peers.churn,
    ),
    "`m[i] = i`": (
        10_000,
        lambda n: f"m = {{}}; for i in 1..{n} {{ m[i] = i }}\nlen(m)",
        lambda n: len({i: i for i in range(n)}),
    ),
    "`xs += [i]`": (
        100_000,
        lambda n: f"xs = []; for i in 1..{n} {{ xs += [i] }}\nlen(xs)",
        lambda n: len([i + 1 for i in range(n)]),
    ),
    "definitions, each calling the last": (
        3000,
        lambda n: "def f0(x) = x\n" + "".join(f"def f{i + 1}(x) = f{i}(x) + 1\n" for i in range(n)) + f"f{n}(0)",
        peers.definitions,
    ),
}

OVERSIZED = [
    "(" * 50_000 + "1" + ")" * 50_000,
    "1418750000d20",
    "d" + "9" * 69,
    "10^10^10",
    "[0] * 10^12",
    '"a" * 10^12',
    "sorted(1..10^12)",
    "pool(500d500)",
    "factorial(10^9)",
    "x = [1]; for i in 1..60 { x = [x, x] }; x",
    "[[0] * 10^6 for i in 1..1000]",
]
# Each is stopped in a different phase.
INTERRUPTED = [
    "dreidel(coins=12)",
    "dreidel(coins=4)",
    "dreidel(coins=3, limit=inf)",
    "best(pig_race(goal=120))",
    "3000d100",
    "largest_set(500d20)",
    "sorted([x * 7919 % 10007 for x in 1..10^7])",
    "x = 1; while true { x = x * 3 % (10^900000 + 1) }",
    "symbol p; symbol q; symbol r; E(sum(d{1: p * q, 2: r, 3: 1 - r - p * q} for i in 1..90) % 7)",
    "symbol N in 1..inf; solve(N^12 - 10^25 * N^5 + 77777777777 * N > 3, N); (N + 1)^1500 + N",
    "max([1/3] * 10^7)",
    "1..10^7",
]
LONG_SUMS = ["P(3000d100 > 150000)", "P(1000d100 + 1000d99 > 5)", "P((200d6)d100 > 5)", "P(600d100kh500 > 5)"]
# `#` is the number of the input.
VARIED = [
    "P(adv(d6 + #) > # + 3)",
    "def f(x) = x + #\nE(f(2d4))",
    "x = d4 + #; observe x > # + 1; E(x)",
    "E(highest(2, 3d{#, 0, 1}))",
    "def g() { t = #; while flip() { t += 1 }; return t }\nE(g())",
    "E(largest_set(3d{#, 0}))",
    "P(d4! + # > 6 + #)",
    "def broken(x) = x / 0 + #\nbroken(d2)",
    "sample(2, binomial(2, 1/#))",
    "m = {k: k + # for k in 1..3}; max(values(m))",
]
