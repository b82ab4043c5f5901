"""`oddly.exact` reads a function of the running program, with the values that its names have now."""

import collections
import dataclasses
import enum
import functools
import importlib
import random
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from random import randint as roll

import numpy as np
import pytest

import oddly

SIDES = 4
DECK = [1, 1, 2]
WEIGHTS = {"a": 0.3, "b": 0.7}
rng = np.random.default_rng(1)
streak = 0


def turn(hold=20):
    total = 0
    while total < hold:
        face = random.randint(1, 6)
        if face == 1:
            return 0
        total += face
    return total


def die(sides=SIDES):
    return roll(1, sides)


def two_dice():
    return die() + die(sides=SIDES - 2)


def top_card():
    random.shuffle(DECK)
    return DECK[0]


def with_generator(generator, n):
    return generator.integers(0, 2, size=n).sum()


def adder(n):
    def added():
        return die() + n

    return added


def walk(n):
    return 0 if n == 0 else random.choice([0, 2]) + walk(n - 1)


def take(cards):
    return cards.pop(random.randrange(len(cards)))


@functools.cache
def square(n):
    return n * n


class Fighter:
    BONUS = 1

    def __init__(self, sides):
        self.sides = sides

    def strike(self):
        return die(self.sides) + self.BONUS


@dataclasses.dataclass
class Coin:
    heads: float = 0.3

    def toss(self):
        return random.random() < self.heads


class Suit(enum.Enum):
    RED = 1
    BLACK = 2


@dataclasses.dataclass(frozen=True)
class Card:
    rank: int
    suit: Suit


Pair = collections.namedtuple("Pair", "a b")


class Oddity(Fighter):
    pass


def test_the_answer_is_a_distribution():
    found = oddly.exact(turn, hold=20)
    assert isinstance(found, oddly.Distribution)
    assert found.mean() == Fraction(492303203, 60466176)
    assert dict(oddly.exact(square, 3)) == {9: 1}


@pytest.mark.parametrize(
    ("function", "arguments", "program"),
    [
        (two_dice, [], "d4 + d2"),
        (die, [3], "d3"),
        (random.randint, [2, 4], "d3 + 1"),
        (top_card, [], "d{1, 1, 2}"),
        (with_generator, [rng, 3], "binomial(3, 1/2)"),
        (with_generator, [rng, np.int64(2)], "binomial(2, 1/2)"),
        (adder(3), [], "d4 + 3"),
        (walk, [3], "2 * binomial(3, 1/2)"),
        (functools.partial(die, sides=5), [], "d5"),
        (lambda: square(die()), [], "d4 ^ 2"),
        (lambda: (lambda: die())() + 1, [], "d4 + 1"),
        (lambda f: f() + f(), [die], "2d4"),
        (lambda f: f(1, 3), [random.randint], "d3"),
        (lambda r: r.choice(range(2, 4)), [random.Random(5)], "d2 + 1"),
        (lambda: rng.choice(list(WEIGHTS), p=list(WEIGHTS.values())), [], 'd{"a": 3, "b": 7}'),
        (lambda p: random.random() < p, [Fraction(1, 3)], "flip(1/3)"),
        (lambda p: random.random() < p, [1 / 3], "flip(1/3)"),
        (lambda xs: random.choice(xs), [np.array([1, 5])], "d{1, 5}"),
        (lambda xs: random.choice(xs), [range(1, 6, 2)], "d{1, 3, 5}"),
        (lambda c: c[die(2)], [collections.Counter([1, 1])], "d{0, 2}"),
        (lambda xs: take(xs[:]) + len(xs), [[1, 2]], "d2 + 2"),
        (lambda: (die(2), "a"), [], '[d2, "a"]'),
        (Fighter(6).strike, [], "d6 + 1"),
        (lambda: Fighter(2).strike(), [], "d2 + 1"),
        (lambda a, b: a.strike() > b.strike(), [Fighter(2), Fighter(3)], "d2 > d3"),
        (lambda cards: random.choice(cards) == Card(1, Suit.RED), [[Card(1, x) for x in Suit]], "flip(1/2)"),
        (lambda p: random.choice([p, Pair(3, 4)]).b, [Pair(1, 2)], "2 * d2"),
        (lambda: len(defaultdict(int)) + die(), [], "d4"),
        (lambda t: random.choice(t[1, :]), [np.array([[1, 2], [3, 4]])], "d2 + 2"),
        (lambda: np.any(np.random.randint(1, 3, 1) == 2), [], "flip(1/2)"),
        (Coin().toss, [], "flip(0.3)"),
        (lambda: Coin(0.9).toss(), [], "flip(0.9)"),
    ],
)
def test_what_a_function_reads_is_taken_as_it_is_now(function, arguments, program):
    assert dict(oddly.exact(function, *arguments)) == dict(oddly.evaluate(program))


def test_nothing_is_called_or_changed(monkeypatch):
    before = random.getstate(), list(DECK)
    oddly.exact(top_card)
    assert (random.getstate(), DECK) == before
    monkeypatch.setitem(globals(), "SIDES", 5)
    assert dict(oddly.exact(two_dice)) == dict(oddly.evaluate("d4 + d3"))  # the default was 4 when it was defined


def lucky():
    global streak
    streak += die()
    return streak


def doubled(function):
    @functools.wraps(function)
    def wrapper():
        return 2 * function()

    return wrapper


@doubled
def decorated():
    return die()


@functools.cache
def remembered():
    return die()


def shown():
    print(die())


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (lucky, [], "`streak` is carried"),
        (take, [[1, 2]], "carried from one trial"),
        (decorated, [], "decorator"),
        (remembered, [], "carries results"),
        (shown, [], "returns nothing"),
        (lambda: random.gauss(0, 1), [], "continuous"),
        (lambda: sys.stdin.read(), [], "sys.stdin.read"),
        (lambda x: x, [1j], "no value like this complex"),
        (lambda x: x[0][0][0], [np.zeros((1, 1, 1))], "not of one dimension"),
        (Oddity(2).strike, [], "not a simple class"),
        (lambda a, b: a.random() < b.random(), [random.Random(1), random.Random(1)], "the same seed"),
        (die, [1, 2], "do not fit"),
        (8, [], "not int"),
    ],
)
def test_what_cannot_be_read_faithfully_is_refused(function, arguments, words):
    with pytest.raises(oddly.OddlyError, match=words):
        oddly.exact(function, *arguments)


def test_what_has_been_patched_is_refused(monkeypatch):
    (fighter := Fighter(2)).strike = lambda: 6
    with pytest.raises(oddly.OddlyError, match="no value like this Fighter"):
        oddly.exact(lambda: fighter.strike())
    monkeypatch.setattr(random, "randint", lambda a, b: b)
    with pytest.raises(oddly.OddlyError, match="another meaning"):
        oddly.exact(turn)


def test_an_error_is_at_the_line_of_the_file():
    with pytest.raises(oddly.OddlyError) as raised:
        oddly.exact(lucky)
    assert raised.value.line == lucky.__code__.co_firstlineno + 2


def test_a_file_that_was_edited_is_not_taken_for_the_function(tmp_path, monkeypatch):
    (path := tmp_path / "edited.py").write_text("import random\ndef trial():\n    return random.randint(1, 6)\n")
    monkeypatch.syspath_prepend(tmp_path)
    trial = importlib.import_module("edited").trial
    path.write_text(path.read_text().replace("6", "8"))
    with pytest.raises(oddly.OddlyError, match="has changed"):
        oddly.exact(trial)


def test_a_function_with_no_source_is_refused():
    exec("def trial(): return 1", names := {})
    with pytest.raises(oddly.OddlyError, match="cannot be found"):
        oddly.exact(names["trial"])


def test_a_session_gives_its_limits():
    with pytest.raises(oddly.LimitError):
        oddly.Session(limits=oddly.Limits(states=100)).exact(turn, 1000)


def test_the_cells_of_a_notebook(tmp_path):
    cells = [
        "import enum, random, oddly\nN = 6\nclass Step(enum.Enum):\n    UP = 0",
        "class Die:\n    def roll(self):\n        return random.randint(1, N)",
        "%time pass\ndef trial():\n    return Die().roll() + Step.UP.value",
        "N = 8\nprint('mean', oddly.exact(trial).mean())",
    ]
    script = f"import IPython\nshell = IPython.InteractiveShell()\nfor cell in {cells}: shell.run_cell(cell, True)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env={"IPYTHONDIR": tmp_path})
    assert "mean 9/2" in done.stdout
