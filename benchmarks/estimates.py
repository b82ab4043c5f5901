"""Time `estimate` beside a plain Python loop for the same question, check that they agree, and print Markdown.

    python benchmarks/estimates.py [WORD]    # only the questions whose names have the word

Both make the same number of runs in this process, in turn. The times are the processor's, and the least of three.
"""

import random
import sys
import time
from collections import Counter
from random import randint

from peers import simulated_dreidel
from run import duration, load_oddly, row

import oddly

DECK = [(rank, suit) for rank in range(2, 15) for suit in range(4)]
LIBRARY = ["land"] * 24 + ["spell"] * 36
DUEL = """
def duel() {
    a = 60; b = 60
    while true {
        if d20 + 5 >= 14 { b -= 2d6 + 3 }
        if b <= 0 { return true }
        if d20 + 7 >= 15 { a -= d10 + 4 }
        if a <= 0 { return false }
    }
}
"""
WAR = """
def war() {
    deck = shuffle([rank for rank in 2..14] * 4); a = deck[:26]; b = deck[26:]; turns = 0
    while len(a) > 0 and len(b) > 0 and turns < 200 {
        x = a[0]; y = b[0]; a = a[1:]; b = b[1:]; turns += 1
        if x > y { a += [x, y] } else if y > x { b += [y, x] }
    }
    return len(a)
}
"""
WALK = """
def visited() {
    x = 0; y = 0; seen = [[0, 0]]
    for step in 1..50 {
        dx, dy = d{[0, 1], [0, -1], [1, 0], [-1, 0]}
        x += dx; y += dy
        if [x, y] not in seen { seen += [[x, y]] }
    }
    return len(seen)
}
"""
KINDS = [(8, 1, 1, 100), (6, 2, 3, 75), (4, 3, 6, 60), (2, 5, 12, 50)]
SPELLS = [{"cost": cost, "damage": damage, "hit": hit} for n, cost, damage, hit in KINDS for _ in range(n)]
SOLITAIRE = (
    f"deck = {SPELLS}"
    + """
def cost(card) = card.cost
def turns() {
    pile = shuffle(deck); hand = pile[:3]; dealt = 0
    for turn in 1..17 {
        mana = turn; kept = []
        for card in sorted(hand + [pile[turn + 2]], key=cost, reverse=true) {
            if card.cost > mana { kept += [card]; continue }
            mana -= card.cost
            if flip(card.hit / 100) { dealt += card.damage }
        }
        if dealt >= 30 { return turn }
        hand = kept
    }
    return 18
}
"""
)
FAMILY = "def family(depth) = 1 if depth == 0 else 1 + sum(family(depth - 1) for child in 1..d3 - 1)\n"
EPIDEMIC = """
def epidemic() {
    sick = {0}; queue = [0]
    while queue {
        queue.pop(0)
        for _ in range(3) {
            other = random.randrange(100)
            if other not in sick and random.randint(1, 10) <= 5 { sick.add(other); queue.append(other) }
        }
    }
    return len(sick)
}
"""
COMMONEST = """
def commonest() {
    counts = {}
    for _ in range(40) { letter = random.choice("abcdefgh"); counts[letter] = counts.get(letter, 0) + 1 }
    return counts[max(counts, key=lambda letter: counts[letter])]
}
"""
URN = """
def urn() {
    balls = ["red", "blue"]
    for _ in range(100) { balls.append(random.choice(balls)) }
    return balls.count("red")
}
"""
TRIPLE = """
def take(deck, hand, n) { for _ in range(n) { hand.append(deck.pop()) } }
def triple() {
    deck = list(standard_deck); hand = []
    random.shuffle(deck)
    take(deck, hand, 5)
    while max(Counter(rank for rank, _ in hand).values()) < 3 and deck {
        hand.sort(key=lambda card: card[0])
        hand.pop(0)
        take(deck, hand, 1)
    }
    return len(deck)
}
"""


def pig():
    total = 0
    while total < 20:
        if (roll := randint(1, 6)) == 1:
            return 0
        total += roll
    return total


def duel():
    a = b = 60
    while True:
        if randint(1, 20) + 5 >= 14:
            b -= randint(1, 6) + randint(1, 6) + 3
        if b <= 0:
            return True
        if randint(1, 20) + 7 >= 15:
            a -= randint(1, 10) + 4
        if a <= 0:
            return False


def war():
    deck = list(range(2, 15)) * 4
    random.shuffle(deck)
    a, b, turns = deck[:26], deck[26:], 0
    while a and b and turns < 200:
        x, y, turns = a.pop(0), b.pop(0), turns + 1
        if x > y:
            a += [x, y]
        elif y > x:
            b += [y, x]
    return len(a)


def visited():
    x, y, seen = 0, 0, {(0, 0)}
    for _ in range(50):
        dx, dy = random.choice([(0, 1), (0, -1), (1, 0), (-1, 0)])
        x, y = x + dx, y + dy
        seen.add((x, y))
    return len(seen)


def turns():
    pile = random.sample(SPELLS, len(SPELLS))
    hand, dealt = pile[:3], 0
    for turn in range(1, 18):
        mana, kept = turn, []
        for card in sorted([*hand, pile[turn + 2]], key=lambda card: card["cost"], reverse=True):
            if card["cost"] > mana:
                kept.append(card)
                continue
            mana -= card["cost"]
            if random.random() < card["hit"] / 100:
                dealt += card["damage"]
        if dealt >= 30:
            return turn
        hand = kept
    return 18


def family(depth):
    return 1 if depth == 0 else 1 + sum(family(depth - 1) for _ in range(randint(0, 2)))


def epidemic():
    sick, queue = {0}, [0]
    while queue:
        queue.pop(0)
        for _ in range(3):
            other = random.randrange(100)
            if other not in sick and randint(1, 10) <= 5:
                sick.add(other)
                queue.append(other)
    return len(sick)


def commonest():
    counts = {}
    for _ in range(40):
        letter = random.choice("abcdefgh")
        counts[letter] = counts.get(letter, 0) + 1
    return counts[max(counts, key=lambda letter: counts[letter])]


def urn():
    balls = ["red", "blue"]
    for _ in range(100):
        balls.append(random.choice(balls))
    return balls.count("red")


def take(deck, hand, n):
    for _ in range(n):
        hand.append(deck.pop())


def triple():
    deck, hand = list(DECK), []
    random.shuffle(deck)
    take(deck, hand, 5)
    while max(Counter(rank for rank, _ in hand).values()) < 3 and deck:
        hand.sort(key=lambda card: card[0])
        hand.pop(0)
        take(deck, hand, 1)
    return len(deck)


def dice(count, sides):
    return [randint(1, sides) for _ in range(count)]


def mean_of(run):
    return lambda runs: sum(run() for _ in range(runs)) / runs


# Each question has its definitions, its query, its number of runs, and the loop.
QUESTIONS = {
    "`E(4d6kh3)`": ("", "E(4d6kh3)", 500_000, mean_of(lambda: sum(sorted(dice(4, 6))[1:]))),
    "a turn of Pig": ("", "E(pig(hold=20))", 500_000, mean_of(pig)),
    "a duel to 60 hit points": (DUEL, "P(duel())", 100_000, mean_of(duel)),
    "three lands in seven cards": (
        "",
        'P(count(deal(7, {land: 24, spell: 36}), "land") >= 3)',
        300_000,
        mean_of(lambda: random.sample(LIBRARY, 7).count("land") >= 3),
    ),
    "the ranks in a hand of poker": (
        "",
        "E(len(unique([rank for rank, suit in deal(5, standard_deck)])))",
        300_000,
        mean_of(lambda: len({rank for rank, _ in random.sample(DECK, 5)})),
    ),
    "the birthdays of 200 people": (
        "",
        "E(len(unique([d365 for person in 1..200])))",
        10_000,
        mean_of(lambda: len(set(dice(200, 365)))),
    ),
    "the largest match in 5d6": (
        "",
        "E(max(n for face, n in tally(5d6)))",
        200_000,
        mean_of(lambda: max(Counter(dice(5, 6)).values())),
    ),
    "dreidel, with ten coins": (
        "",
        "P(dreidel(coins=10).winner == 1)",
        5_000,
        lambda runs: simulated_dreidel(4, 10, 1000, runs)[1],
    ),
    "200 turns of War": (WAR, "E(war())", 10_000, mean_of(war)),
    "the squares that a walk visits": (WALK, "E(visited())", 20_000, mean_of(visited)),
    "a game with cards that are maps": (SOLITAIRE, "E(turns())", 10_000, mean_of(turns)),
    "a family tree, by recursion": (FAMILY, "E(family(12))", 50_000, mean_of(lambda: family(12))),
    "an epidemic, with a set and a queue": (EPIDEMIC, "E(epidemic())", 10_000, mean_of(epidemic)),
    "the commonest of 40 letters": (COMMONEST, "E(commonest())", 20_000, mean_of(commonest)),
    "Pólya's urn": (URN, "E(urn())", 10_000, mean_of(urn)),
    "drawing to three of a kind, with a helper": (TRIPLE, "E(triple())", 10_000, mean_of(triple)),
}


def timed(work, *given):
    times = []
    for _ in range(3):
        started = time.process_time()
        answer = work(*given)
        times.append(time.process_time() - started)
    return answer, min(times)


def main(word=""):
    load_oddly()
    random.seed(1)
    row("Question", "Runs", "Oddly", "Plain Python", "Ratio")
    row("---", *["--:"] * 4)
    for name, (definitions, query, runs, loop) in QUESTIONS.items():
        if word in name:
            estimate, own = timed(oddly.evaluate, f"{definitions}estimate({query}, {runs}, seed=1)")
            answer, plain = timed(loop, runs)
            assert abs(estimate.value - answer) <= 3 * estimate.margin, (name, estimate, answer)
            row(name, f"{runs:,}", duration(own), duration(plain), f"{plain / own:.3g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
