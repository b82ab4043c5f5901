"""Small games with secrets are generated, and checked against a list of their every play.

From `tests/`: python -m oracle.hidden FIRST_SEED COUNT

A game is made as a list of statements, which are both written out in Oddly and played here, on a deck in every order.
What a player knows is kept as the manual words it: all that they were shown, and all that they did. The value comes
from a linear program in floats. Where every decision has `seeing`, the tables of `strategy` are also followed as a
player would follow them, and the best reply to each must give exactly the value.
"""

import itertools
import random
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

import oddly
from oracle.comparing import using

NAMES = {1: "choose", -1: "oppose"}
DECKS = ([1, 2, 3], [1, 1, 2, 3], [0, 1, 1, 2])
TAKES = ("{} = deck.pop(0)", "{} = deck[0]; deck = deck[1:]", "{} = deck[place]; place += 1")
METHODS = {
    "usual": {},
    "lazy": {"small_program": 0, "small_matrix": 0},
    "reduced": {},
    "bulk": {},
    "reduced bounds": {"small_program": 0, "small_game": 0},
}
MOST_PLAYS = 1500


class Move(NamedTuple):
    """A decision sets `name`. Its `options`, and each value of `seeing`, are expressions in both languages."""

    name: str
    player: int
    options: str
    seeing: tuple | None

    def written(self):
        seeing = "" if self.seeing is None else f", seeing=[{', '.join(self.seeing)}]"
        return f"{NAMES[self.player]}({self.options}{seeing})"


class Maker:
    def __init__(self, seed):
        self.random, self.serials = random.Random(seed), itertools.count()
        self.deck, self.take = self.pick(*DECKS), self.pick(*TAKES)
        self.players, self.sight = self.pick((1,), (1, -1), (1, -1), (-1, 1)), self.pick(0, 0.6, 1, 1)
        self.cards_left = 3

    def pick(self, *options):
        return self.random.choice(options)

    def number(self, names):
        a, b, k = self.pick(*names), self.pick(*names[-3:]), self.pick(1, 2, 3, -1, -2)
        return self.pick(
            f"{k} * ({a} == {b})", f"({a} + {b}) % 2 * {k}", f"{a} * {b}", f"{k} * ({a} > {b})", f"{a} - {b}"
        )

    def move(self, names, player):
        options = self.pick("[0, 1]", "[0, 1]", "[0, 1, 2]", f"[0, 1 + {self.pick(*names)} % 2]")
        shown = tuple(self.random.sample(names, min(len(names), self.pick(0, 1, 1, 2))))
        shown = tuple(self.pick(x, x, x, f"{x} > 1") for x in shown)
        return Move(f"m{next(self.serials)}", player, options, shown if self.random.random() < self.sight else None)

    def statement(self, names, depth):
        """The statement's variables are added to `names`."""
        kind = self.pick(
            "roll", "card", "card", "move", "move", "move", "at once", "if", "for", "score", "burn", "show"
        )
        name = f"v{next(self.serials)}"
        if kind in ("card", "burn", "show") and depth != 2 and self.cards_left:
            self.cards_left -= 1
            names += [name] * (kind == "card")
            return kind, name
        if kind in ("move", "at once"):
            players = [self.pick(*self.players)] if kind == "move" else [*self.players, *self.pick((), (), (1,))]
            moves = [self.move(names, player) for player in players]
            names += [move.name for move in moves]
            return "moves", moves
        if kind == "if" and not depth:
            ending = self.pick([], [("return", self.number(names))])
            return "if", f"{self.pick(*names)} % 2 == 1", self.block(list(names), self.pick(1, 2), 1) + ending
        if kind == "for" and not depth:
            return "for", self.block(list(names), 2, 2)
        if kind == "roll":
            names.append(name)
            return self.pick("roll", "roll", "reroll"), name
        return "score", self.number(names)

    def block(self, names, length, depth):
        """Every variable counts in the end, so that no card is burnt but by `burn`."""
        before = len(names)
        statements = [self.statement(names, depth) for _ in range(length)]
        scores = [f"{name} * ({self.number(names)})" for name in names[before:]]
        return [*statements, *(("score", score) for score in scores)]

    def game(self):
        start = [("roll", "first"), *self.pick([], [], [("roll", "second"), ("observe", "first + second > 2")])]
        names = ["first"]
        opening = ("moves", [self.move(names, self.players[0])])
        middle = self.block([*names, opening[1][0].name], self.pick(2, 3, 4), 0)
        return [*start, opening, *middle, ("return", f"first * {opening[1][0].name}")]

    def lines(self, statements):
        for kind, *parts in statements:
            if kind == "moves":
                moves = parts[0]
                yield f"{', '.join(x.name for x in moves)} = {', '.join(x.written() for x in moves)}  # meant"
            elif kind in ("if", "for"):
                yield f"if {parts[0]} {{" if kind == "if" else "for round in 1..2 {"
                yield from [*self.lines(parts[-1]), "}"]
            else:
                patterns = {"roll": "{} = d2", "reroll": "{0} = d3; while {0} == 3 {{ {0} = d3 }}", "card": self.take}
                patterns |= {"burn": self.take, "score": "t += {}", "observe": "observe {}", "return": "return t + {}"}
                patterns["show"] = self.take.replace("{}", "{0}") + "; unused = {0} > 1"
                yield patterns[kind].format(*parts)


class Run(NamedTuple):
    """A run has its `chance` by the dice, all that is `face_up`, and what each player has seen and done."""

    chance: Fraction
    env: dict
    deck: tuple
    face_up: tuple
    pasts: dict
    payoff: int | None = None

    def given(self, name, value, chance=1):
        env, face_up = self.env | {name: value}, (*self.face_up, (name, value))
        return self._replace(chance=self.chance * chance, env=env, face_up=face_up)


class Turn(NamedTuple):
    """A player is at a decision, and has been `shown` some values."""

    move: Move
    shown: tuple
    options: tuple


def after(statement, run):
    kind, *parts = statement
    if kind in ("roll", "reroll"):
        return [run.given(parts[0], face, Fraction(1, 2)) for face in (1, 2)]
    if kind in ("card", "burn", "show"):
        return [(run if kind == "burn" else run.given(parts[0], run.deck[0]))._replace(deck=run.deck[1:])]
    if kind == "moves":
        return after_moves(parts[0], run)
    if kind == "for":
        return played(parts[0] * 2, [run])
    value = eval(parts[0], {}, run.env)
    if kind == "score":
        return [run._replace(env=run.env | {"t": run.env["t"] + value})]
    if kind == "return":
        return [run._replace(payoff=run.env["t"] + value)]
    return [run] * value if kind == "observe" else played(parts[1] * value, [run])


def after_moves(moves, start):
    """If both players move in one statement, they see only what was face up before it."""
    runs, at_once = [start], len({move.player for move in moves}) > 1
    for move in moves:
        options, later = tuple(eval(move.options, {}, start.env)), []
        for run, option in itertools.product(runs, options):
            shown = (start if at_once else run).face_up
            shown = shown if move.seeing is None else tuple(eval(x, {}, start.env) for x in move.seeing)
            past = (*run.pasts[move.player], Turn(move, shown, options), option)
            later.append(run.given(move.name, option)._replace(pasts=run.pasts | {move.player: past}))
        runs = later
    return runs


def played(statements, runs):
    for statement in statements:
        runs = [later for run in runs for later in (after(statement, run) if run.payoff is None else [run])]
        if len(runs) > MOST_PLAYS:
            raise OverflowError
    return runs


def every_play(statements, deck):
    orders = sorted(set(itertools.permutations(deck)))
    opening = [kind for kind, *_ in statements].index("moves")
    runs = played(statements[:opening], [Run(Fraction(1), {"t": 0}, order, (), {1: (), -1: ()}) for order in orders])
    total = sum(run.chance for run in runs)
    return played(statements[opening:], [run._replace(chance=run.chance / total) for run in runs])


def constraints(runs, player):
    """The results are a number for each of the player's pasts, and the equations that their weights must meet."""
    numbers, situations = {(): 0}, defaultdict(set)
    for past in (run.pasts[player] for run in runs):
        for end in range(2, len(past) + 1, 2):
            situations[past[: end - 1]].add(numbers.setdefault(past[:end], len(numbers)))
    equations = np.eye(len(situations) + 1, len(numbers)) * 0
    equations[0, 0] = 1
    for row, (situation, options) in enumerate(situations.items(), 1):
        equations[row, list(options)], equations[row, numbers[situation[:-1]]] = 1, -1
    return numbers, equations


def value_of(runs):
    (mine, own), (theirs, other) = constraints(runs, 1), constraints(runs, -1)
    payoffs = np.zeros((len(theirs), len(mine)))
    for run in runs:
        payoffs[theirs[run.pasts[-1]], mine[run.pasts[1]]] += run.chance * run.payoff
    aim, zeros = -np.eye(1, len(mine) + len(other), len(mine))[0], np.zeros((len(own), len(other)))
    bounds = [(0, None)] * len(mine) + [(None, None)] * len(other)
    replies, plan = np.hstack([-payoffs, other.T]), np.hstack([own, zeros])
    return -linprog(aim, replies, np.zeros(len(theirs)), plan, np.eye(1, len(own))[0], bounds).fun


def chance_by_table(rows, past):
    """The result is the chance that a player who follows these rows makes all the moves of this past."""
    chance, earlier, whole = Fraction(1), (), ()
    for number, (turn, option) in enumerate(zip(past[::2], past[1::2]), 1):
        known = dict(zip(turn.move.seeing, turn.shown)) | {"turn": number, "earlier": earlier}
        known["choosing from"] = turn.options
        views = (known, known | {"earlier": whole})
        [row] = [row for row in rows[turn.move.name] if any(row["state"].items() <= view.items() for view in views)]
        if not (chance := chance * dict(zip(row["options"], row.get("chances", [1]))).get(option, 0)):
            break
        earlier += ((*turn.shown, option) if turn.shown else option,)
        whole += ((row["line"], turn.options, *turn.shown, option),)
    return chance


def best_reply(runs, player, depth=0):
    """The result is the mean payoff when this player does their best. The runs' chances include the other's moves."""
    total, situations = 0, defaultdict(lambda: defaultdict(list))
    for run in runs:
        if past := run.pasts[player][depth : depth + 2]:
            situations[past[0]][past[1]].append(run)
        else:
            total += run.chance * run.payoff
    worth = ([best_reply(some, player, depth + 2) for some in options.values()] for options in situations.values())
    return total + sum(map(max if player > 0 else min, worth))


def check_tables(session, lines, runs, value):
    rows = defaultdict(list)
    for row in session.evaluate("strategy(game())"):
        rows[lines[row["line"] - 1].split()[0]].append(row)
    chances = {player: [chance_by_table(rows, run.pasts[player]) for run in runs] for player in NAMES}
    for player in NAMES:
        following = [run._replace(chance=run.chance * chance) for run, chance in zip(runs, chances[player])]
        assert best_reply(following, -player) == value, f"the table for {NAMES[player]} can be beaten"
    outcomes = Counter()
    for run, mine, theirs in zip(runs, *chances.values()):
        outcomes[run.payoff] += run.chance * mine * theirs
    assert dict(session.evaluate("played(game())")) == +outcomes, "`played` does not follow the tables"


def verdict(seed):
    maker = Maker(seed)
    statements = maker.game()
    try:
        runs = every_play(statements, maker.deck)
    except OverflowError:
        return "too large"
    lines = [f"def game() {{ t = 0; place = 0; deck = shuffle({maker.deck})", *maker.lines(statements), "}"]
    wanted, text = value_of(runs), "\n".join(lines)
    has_tables = maker.sight == 1 and not any(", m" in line.partition("=")[0] for line in lines)
    for method, thresholds in METHODS.items():
        with using(method, **thresholds) as session:
            try:
                session.run(text)
                value = session.evaluate("best(game())")
                low, high = (value.low, value.high) if isinstance(value, oddly.Bounds) else (value, value)
                assert low - 1e-9 <= wanted <= high + 1e-9 and high - low < 1e-7, f"{value} is not {wanted}"
                if not method.endswith("bounds"):
                    assert session.evaluate("E(played(game()))") == value, "`played` has another mean"
                    check_tables(session, lines, runs, value) if has_tables else session.evaluate("strategy(game())")
            except Exception as error:
                error.add_note(f"seed {seed}, {method}:\n{text}")
                raise
    return "tables" if has_tables else "value"


if __name__ == "__main__":
    print(Counter(map(verdict, range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])))))
