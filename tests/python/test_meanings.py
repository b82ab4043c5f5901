"""Each small script either has the distribution of an Oddly program, or is refused at the line that is marked."""

import textwrap

import pytest

import oddly

HEAD = "import collections, dataclasses, enum, itertools, random, typing\nimport numpy as np\nfrom random import *\n"
PLAYERS = "ps = [{'n': 0}, {'n': 0}]"
CARD = "class Card(typing.NamedTuple):\n    rank: int\n    suit: str = 's'\n    def high(self): return self.rank > 1"
DECK = """
class Deck:
    def __init__(self): self.cards = [1, 2, 3]
    def __len__(self): return len(self.cards)
    def __getitem__(self, n): return self.cards[n]
    def __lt__(self, other): return self.cards[0] < other.cards[0]
"""


@pytest.fixture
def outcomes(tmp_path):
    """Each `;;` in the body of the trial begins a line."""

    def of(top, body):
        text = f"{HEAD}{top}\ndef trial():\n{textwrap.indent(body.replace(';; ', chr(10)), '    ')}\n"
        (tmp_path / "sim.py").write_text(text)
        return oddly.Session(paths=[tmp_path]).evaluate('use "sim.py"\nd{trial()}')

    return of


@pytest.mark.parametrize(
    ("top", "body", "program"),
    [
        ("", "return round(randint(1, 5) / 2), int(-randint(3, 3) / 2)", "[d{0, 1, 2, 2, 2}, -1]"),
        ("", "return int(100 * 0.29), randrange(2), np.random.randint(1, 3)", "[28, d2 - 1, d2]"),
        ("", "r = random();; return 0 if r < 0.3 else 1 if r < 0.8 else 2", "d{0: 3, 1: 5, 2: 2}"),
        ("", "return [f() for f in [lambda: randint(1, 2)]]", "[d2]"),
        ("", "return (set(range(3)) - {0, randint(0, 1)}).pop()", "d2"),
        ("", "s = {7, 9};; s.remove(choice([7, 9]));; return s.pop()", "d{7, 9}"),
        ("A = {1: 2}\nB = {**A, 1: 3, **dict(x=4)}", "return choice(list(B.values()))", "d{3, 4}"),
        ("", "for n in itertools.cycle([1, 2]):;;     if randrange(2): return n", "d{1: 2, 2: 1}"),
        ("", "q = collections.deque([1, 2, 3]);; q.rotate(randrange(2));; return q[0]", "d{1, 3}"),
        ("bets = 0\nlog = {}", "global bets;; bets += 1;; log[bets := 1] = 2;; return randint(1, 2)", "d2"),
        ("DECK = [1, 2]", "shuffle(DECK);; return DECK[0]", "d2"),
        ("def make(seed): return Random(seed)", "return make(None).randint(1, 2)", "d2"),
        ("", f"{PLAYERS};; p = ps[randrange(2)];; p['n'] += 1;; return ps[0]['n']", "d2 - 1"),
        ("", f"{PLAYERS};; p = choice(ps);; p['n'] += 1;; return ps[0]['n']", "d2 - 1"),
        ("", f"{PLAYERS};; for p in ps: p['n'] += ps[0]['n'] + randint(1, 2);; return ps[1]['n']", "2d2"),
        ("", "m = {'a': [], 'b': []};; for k, v in m.items(): v.append(len(m['a']));; return m['b'][0]", "d{1}"),
        (CARD, "c = max(Card(1), Card(randint(1, 2), 'h'));; return c.suit, c.high()", 'd{["s", false], ["h", true]}'),
        ("P = collections.namedtuple('P', 'x, y')", "x, y = p = P(y=randint(1, 2), x=0);; return p.y + y", "2 * d2"),
        ("class M(enum.Enum):\n A = enum.auto()\n B = enum.auto()", "return choice(list(M)) is M.A", "flip(1/2)"),
        (DECK, "a, b = Deck(), Deck();; b.cards.pop(0);; return b[randrange(len(b))] * (b > a)", "d2 + 1"),
        (
            f"{DECK}    @property\n    def top(self): return self.cards.pop()",
            "a = Deck();; print(a.top);; return choice(a.cards)",
            "d2",
        ),
        ("def new(): return [1, 2]\nA = new()\nB = new()", "shuffle(A);; shuffle(B);; return A[0] + B[0]", "2d2"),
        ("def six(a): return np.any(a == 2)", "return six(np.random.randint(1, 3, 1))", "flip(1/2)"),
        ("T = np.array([[0.5, 0.5], [1, 0]])", "return np.random.choice(2, p=T[0]) + T[1, 0]", "d2"),
        ("", "a = np.random.randint(1, 3, 2);; a[a == 1] = 0;; return a.sum()", "2 * (2d2 - 2)"),
        ("", "a = np.zeros(2, dtype=int);; a[randrange(2)] = 1;; return np.where(a)[0][0]", "d2 - 1"),
    ],
)
def test_a_script_keeps_the_meaning_of_python(outcomes, top, body, program):
    assert dict(outcomes(top, body)) == dict(oddly.evaluate(program))


@pytest.mark.parametrize(
    ("top", "body", "words"),
    [
        ("", "x = random();; return x * x < 0.5  # here", "`x` is a continuous value"),
        ("", "return len(open('a').read())  # here", "`open` reads or writes a file"),
        ("DECK = [1, 2]", "return DECK.pop()  # here", "`DECK` is carried"),
        ("N = randint(1, 2)  # here", "return N", "`N` is rolled outside"),
        ("", "return Random(3).randint(1, 6)  # here", "every trial the same"),
        ("a = Random(1)\nb = Random(1)  # here", "return a.randrange(2) == b.randrange(2)", "the same seed"),
        ("seed(1)\nb = Random(1)  # here", "return randrange(2) == b.randrange(2)", "the same seed"),
        ("", "a = np.arange(4);; np.random.shuffle(a[1:])  # here;; return a[1]", "view of an array"),
        ("", "a = np.random.permutation(3);; a[:2].sort()  # here;; return a[0]", "view of an array"),
        ("def bump(x): x[0] += 1", "a = np.arange(3);; bump(a[:2])  # here;; return a[0]", "view of an array"),
        ("", "s = {8, 1};; s.add(0);; s.remove(8);; return list(s)[0]  # here", "order in which"),
        ("", f"{PLAYERS};; p = ps[0];; ps.reverse();; p['n'] += 1;; return ps[0]['n']  # here", "two readings"),
        ("", f"{PLAYERS};; ps, p = ps[::-1], ps[0];; p['n'] += 1;; return ps[0]['n']  # here", "two readings"),
        (
            f"{DECK}    def __str__(self): return str(self.cards.pop())  # here",
            "return 1",
            "whenever the object is printed",
        ),
        ("A = [1, 2]\nG = {'deck': A}", "shuffle(A);; return G['deck'][0]  # here", "the same thing as `A`"),
        ("A = B = [1, 2]", "shuffle(A);; return B[0]  # here", "the same thing as `A`"),
        ("np.random.randint = max  # here", "return np.random.randint(1, 3)", "another meaning"),
        (
            "",
            f"{PLAYERS};; for p in ps[:]:  # here;;     ps[1]['n'] += 1 + p['n'];; return ps[1]['n']",
            "still in use",
        ),
        (DECK, "return 1 if Deck() else 0  # here", "special methods"),
        ("T = np.array([[1, 2], [3, 4]])", "return sum(T)[0]  # here", "two dimensions"),
        ("class M(enum.Enum):  # here\n A = 1\n B = 1", "return len(M)", "different values"),
        ("class C:\n    N = 1\n    def __add__(s, o): pass  # here", "return C.N", "cannot be translated in a class"),
    ],
)
def test_what_would_change_its_meaning_is_refused(outcomes, top, body, words):
    with pytest.raises(oddly.OddlyError, match=words) as caught:
        outcomes(top, body)
    assert caught.value.span.source.text.split("\n")[caught.value.line - 1].endswith("# here")


def test_an_argument_that_only_the_question_gives_can_be_changed(tmp_path):
    text = "A = [1, 2]\ndef turn(xs):\n    xs.append(xs.pop(0))\n    return xs[0]\n"
    (tmp_path / "sim.py").write_text(f"import random\n{text}def top(xs):\n    random.shuffle(A)\n    return xs[0]\n")
    (session := oddly.Session(paths=[tmp_path])).evaluate('use "sim.py"')
    assert session.evaluate("turn([1, 2, 3])") == 2
    with pytest.raises(oddly.OddlyError, match="Nothing is called `A`"):
        session.evaluate("E(top(A))")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("wins = 0\nfor _ in range(9):\n    x = random.randint(1, 6)\n    wins += x > 4", "lines 4 to 5"),
        (
            "def main():\n for n in [1, 2]:\n  for _ in range(9):\n   print(random.randrange(n))",
            "line 5",
        ),
        ("def roll(): return random.randrange(6)\nxs = []\nwhile len(xs) < 9:\n    xs.append(roll())", "line 5"),
    ],
)
def test_a_trial_that_is_a_loop_is_to_be_wrapped(tmp_path, text, lines):
    (tmp_path / "sim.py").write_text(f"import random\n{text}\n")
    with pytest.raises(oddly.OddlyError, match=f"Put {lines} in `def trial"):
        oddly.Session(paths=[tmp_path]).evaluate('use "sim.py"\nE(trial())')
