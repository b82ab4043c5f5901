"""This module writes simulations in Python, runs each under a `random` that walks every path, and asks Oddly too.

The patterns are those of `pythonic`, with all that only Python has: its rounding, floats, arrays, classes, closures and
a module's state. Half of the scripts make another trial first, so state that is carried over would show. Oddly may
refuse a script, but only for one of the reasons in the manual. Its answer, and that of the program that it prints, must
be Python's. The stand-in for `random()` gives the middle of one of five equal parts, and every threshold is in fifths.

`python -m oracle.simulations SEED COUNT` looks further than the tests do.
"""

import builtins
import collections
import functools
import itertools
import random
import re
import sys
import warnings
from fractions import Fraction
from types import SimpleNamespace

import numpy

import oddly
from oddly.api.python import Translator
from oddly.base import Source
from oracle import paths, pythonic
from oracle.plain import Failed

PRELUDE = """
import collections, copy, enum, heapq, itertools, math, random, statistics
import numpy as np
from collections import Counter, defaultdict, deque
from random import choice as pick
rng = np.random.default_rng()
DECK = [1, 2]
DECK += [2]
TABLE = [("a", 0.2), ("b", 0.6), ("c", 0.2)]
LOG = []
pot = 0
class Purse:
    START = 2
    def __init__(self, coins=2):
        self.coins, self.spent = coins, []
    def pay(self, other, n=1):
        self.coins -= n
        self.spent.append(n)
        other.coins += n
        return self.coins
    @property
    def broke(self):
        return self.coins <= 0
class Hand:
    def __init__(self, cards):
        self.cards = list(cards)
    def __len__(self):
        return len(self.cards) // 2
    def __getitem__(self, place):
        return self.cards[place] + 1
    def __lt__(self, other):
        return sum(self.cards) < sum(other.cards)
class Move(enum.Enum):
    UP = 1
    DOWN = -1
Card = collections.namedtuple("Card", "rank suit")
MOVES = list(Move)
GRID = np.array([[1, 2], [3, 4]])
def ante(n):
    global pot
    pot += n
    return pot
def swap(a):
    a[0], a[-1] = a[-1], a[0]
    return len(a)
def wipe(a):
    a[:] = a[:1]
def flip(a):
    return -a
def loot(r):
    for name, p in TABLE:
        r -= p
        if r < 0:
            return name
def band(r):
    return 0 if r < 0.2 else 1 if r <= 0.4 + 0.2 else 2
def top():
    return DECK[0]
"""
EXPRESSIONS = {
    "int": """round(<int> / 2); int(<int> / -2); (<int> ^ <int>); (<int> & 6); (<int> | 1); (1 << <int> % 3);
        (<int> >> 1); r.coins; ps[<place>].coins; r.pay(q); len(row); row[0]; len(Hand(<list>)); Hand(<list>)[<place>];
        Card(<int>, 1).rank; max(Card(1, <int>), Card(<int>, 2))[1]; MOVES[<place>].value; GRID[<place>, <place>];
        (<set> - {1}).pop(); (<list> + [1]).pop(); int(statistics.median(<list> + [1]) * 2); list(<set> | {3})[0];
        int(<float>); round(<float>); math.ceil(<float>); int(<float> // 0.1); (<int> ** 2); (-<int>); (~<int>);
        swap(<$list>); ante(<int>); pot; top(); len(DECK); flip(<int>); sum(<array>); int((<array> > 1).sum());
        int(<array>.max()); len(np.unique(<array>)); p.pay(q, <int>); q.pay(<$purse>); <$purse>.coins; <$purse>.START;
        c[<int>]; dd[<text>]; len(dd); inner(<int>); (<truth> + <truth>); (<int> or <truth>); (<int> and <truth>);
        max(set(<list> + [1]), key=<$list>.count); sum(a for a in <set>); d6; len(deque(<list>))""",
    "truth": """(<float> < <float>); (<float> == <float>); (<float> >= 0.3); (<truth> ^ <truth>); (<truth> & <truth>);
        <$purse>.broke; (<$purse> == <$purse>); (tuple(<list>) == <list>); (tuple(<list>) == (3, 1, 2)); any(<list>);
        all(<list>); bool((<array> == 1).any()); (<truth> is True); ((<int>, 1) in [(0, 1), (1, 1)]);
        (Hand(<list>) > Hand(<list>)); (MOVES[<place>] is Move.UP); (Card(<int>, 1) == (1, 1)); bool(Hand(<list>))""",
    "test": "<int>; <$purse>; (<float> - 0.3)",
    "float": "(<float> + <float>); (<int> * <float>); (<float> * 10); (<int> / 10); (<float> - 0.1); abs(<float>)",
    "list": """list(<set>); DECK[:]; <array>.tolist(); copy.deepcopy(<rows>)[0]; list(c.values()); sorted(c.elements());
        <$purse>.spent; list(dd.values()); DECK; list({**<map>, 'a': 7}.values()); list(Hand(<list>));
        heapq.nlargest(<int>, <list>); np.flatnonzero(<array>).tolist();
        np.setdiff1d(<array>, <list> + [1]).tolist()""",
    "rows": "copy.deepcopy(<rows>)",
    "array": """np.array(<list> + [1]); (<array> + <int>); (<array> * <array>); np.sort(<array>); <array>[1:];
        np.cumsum(<array>); np.where(<array> > 1, 0, <int>); <$array>[<$array> != 2]; (-<array>); <array>.copy()""",
    "text": 'f"{<int>}-{<text>}"; str(<truth>)',
}
STATEMENTS = """<$list>[<place>] = <int>; <$list>[<place>] += <int>; <$list> += <list>; <$list> *= 2; wipe(<$list>);
    <$list>[1:] = <list>; <$list>[2:1] = <list>; del <$list>[:1]; <$set> -= <set>; <$rows>[<place>][0] = <int>;
    <$map>[<text>] = <int>; <$float> += <float>; <$float> = <float>; print(<int>, <list>); print(f"{<float>:.2f}");
    c[<int>] += 1; c.update(<list>); dd[<text>] += <int>; pot = <int>; pot = 0; random.shuffle(DECK); DECK.sort();
    LOG.append(<int>); <$purse>.coins += <int>; p, q = q, p; p = q; <$array>[<place>] = <int>; <$array> += 1;
    <$array> = <array>; xs = ys = <list>; swap(<$list>); <$rows>[<place>] += <list>; i += ante(<int>); d6 = <int>;
    r = ps[<place>]; r.coins += <int>; r.coins += <int>; ps[<place>].coins -= 1; ps.reverse(); ps[0] = Purse(<int>);
    ps = ps[::-1]; ps.append(r); r, j = ps[<place>], <int>; row = table[<place>];
    table[<place>].append(1); table.reverse(); table[0] = [5];
    row.append(<int>); row[0] += 1;
    arr[arr > <int>] = <int>; arr[arr > 1] = arr[arr > 1] * 2; arr[1:].sort(); swap(arr[:2]); <$set>.add(8)"""
HEADS = {
    "for i, j in enumerate(<$list>)": "xs[i] = j + 1; ys[-1] += j; xs.pop(); pass",
    "for j in xs": "xs.remove(j); xs[0] = j; xs = xs[1:]",
    "for j in <set>": "i += j; i = j; xs.append(j); i = max(i, j)",
    "for word, j in m.items()": "m[word] = j + 1; m['a'] += j",
    "for i, j in zip(xs, ys)": "xs[-1] = j; pass",
    "for j in (a + i for a in <list>)": "i += 1; pass",
    "for r in ps": "r.coins += ps[0].coins; ps[1].coins += 1; r.pay(q); ps.reverse()",
    "for j, r in enumerate(ps)": "r.coins += len(ps) + j; ps[0].coins += r.coins",
    "for j in itertools.cycle(<list>)": "break",
    "for pot in <list>": "i += ante(1)",
    "for p in [p, q]": "p.coins += 1; pass",
}
ROLLS = {
    "int": """pick((0, 5)); random.randrange(1, 6, 2); np.random.randint(1, 3); int(rng.integers(2));
        band(random.random()); random.choice(MOVES).value;
        int(random.random() * 5); random.choices([1, 2, 1], [1, 2, 2])[0]; int(rng.choice([0, 4], p=[0.2, 0.8]));
        np.random.binomial(2, 0.5); random.getrandbits(1); int(rng.integers(1, 2, endpoint=True));
        int(random.uniform(-3, 2))""",
    "truth": "(random.random() < 0.4); (0.2 < rng.random() <= 0.6); (random.uniform(0, 10) > 4); (u < 0.6); (u >= 0.2)",
    "list": "random.choices(range(2), k=2); random.sample(DECK, 2); random.choices([3, 4], cum_weights=[1, 3], k=2)",
    "array": "np.random.randint(0, 2, size=3); rng.choice(3, 2, replace=False); rng.permutation([1, 2, 2])",
    "text": "loot(random.random()); random.choice('ab')",
}
REFUSAL = re.compile(
    pythonic.REFUSAL.pattern
    + "|carried from|order in which|whole objects|the same thing|item by item|makes each item|view of an array"
    "|loop is going through|:=.* has no translation|in place"
    "|other than text|NumPy's truth|top-level variable|one object|opposite of a truth|that is kept"
    "|may be in its list|could change the type|has special methods|no first or last"
)


def joined(usual, more):
    return {kind: "; ".join(filter(None, [usual.get(kind), more.get(kind)])) for kind in usual | more}


class Writer(pythonic.Writer):
    variables = pythonic.VARIABLES | {"float": ["x"], "array": ["arr"], "purse": ["p", "q"]}
    leaves = pythonic.LEAVES | {"float": "0.1; 0.29; 0.7; 1.1", "array": "np.array([1, 2, 3])", "purse": "Purse(1)"}
    expressions, roll_patterns = joined(pythonic.EXPRESSIONS, EXPRESSIONS), joined(pythonic.ROLLS, ROLLS)
    statements, heads = f"{STATEMENTS}; {STATEMENTS}; {pythonic.STATEMENTS}", pythonic.HEADS | HEADS

    def script(self):
        """Some scripts take their first values as arguments, whose types the translation cannot know."""
        self.rolls, self.is_given = 2, self.random.random() < 0.3
        block, result = self.body()
        result = re.sub(r", (x|arr|p|q)\b(?=[\w, ]*\]$)", lambda x: SHOWN.get(x[1], f", {x[1]}.coins"), result)
        text = "\n".join(pythonic.lines(block, braces=False)) + result
        start = ["global pot", "c, dd, d6 = Counter([1]), defaultdict(int), 6"]
        if re.search(r"\b(ps|r)\b", text):
            start += ["ps = [Purse(1), Purse(3)]", "r = ps[0]"]
            result += ", [a.coins for a in ps]"
        start += ["table = [[1], [2, 3]]", "row = table[0]"] * bool(is_tabled := re.search(r"\b(row|table)\b", text))
        result += ", table" * bool(is_tabled)
        start += [("def inner(a)", ["nonlocal j", "j += a", "return j + len(xs)"])] * ("inner(" in text)
        start += ["u = random.random()"] * bool(re.search(r"\bu\b", text))
        start += ["pot = 1", "random.shuffle(DECK)" if "DECK" in text else "pass"] * (self.random.random() < 0.7)
        given = [x for x in block[:12] if self.is_given and re.fullmatch(r"(i|xs|ys|rows|m) = [^(]*", str(x))]
        given = list({line.split()[0]: line for line in reversed(given)}.values())
        for line in given:
            block.remove(line)
        self.call = f"trial({', '.join(given)})"
        trial = (f"def trial({', '.join(line.split()[0] for line in given)})", [*start, *block, f"return {result}"])
        return PRELUDE + "\n".join(pythonic.lines([*pythonic.HELPERS, trial], braces=False))


SHOWN = {"x": ", x > 1", "arr": ", arr.tolist()"}


class Walk(pythonic.Replay):
    def randrange(self, *ends):
        return self.choice(range(*ends))

    def getrandbits(self, k):
        return self.randrange(2**k)

    def random(self):
        return self.choice([0.1, 0.3, 0.5, 0.7, 0.9])

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def choices(self, items, weights=None, *, cum_weights=None, k=1):
        weights = [b - a for a, b in itertools.pairwise([0, *cum_weights])] if cum_weights else weights
        repeated = [x for x, n in zip(items, weights or itertools.repeat(1)) for _ in range(n)]
        return [self.choice(repeated) for _ in range(k)]

    def modules(self):
        """The result has stand-ins for `random` and `numpy`, whose rolls have NumPy's own types."""

        def integers(low, high=None, size=None, endpoint=False):
            faces = range(low) if high is None else range(low, high + endpoint)
            return numpy.array(self.choices(faces, k=size)) if size else numpy.int64(self.choice(faces))

        def choice(items, size=None, replace=True, p=None):
            if not replace:
                return numpy.array(self.sample(range(items), size))
            return numpy.int64(self.choices(items, [round(5 * x) for x in p])[0])

        rolls = SimpleNamespace(integers=integers, choice=choice, random=self.random, default_rng=lambda: rolls)
        rolls.randint = lambda *ends, size=None: integers(*ends, size=size) if size else int(integers(*ends))
        rolls.binomial = lambda n, p: sum(self.choices([0, 1], k=n))
        rolls.permutation = lambda items: numpy.array(self.sample(items, len(items)))
        return {"random": self, "numpy": SimpleNamespace(**vars(numpy) | {"random": rolls})}


def in_python(code, call, earlier, path):
    """The trial follows the `path`. If there is an `earlier` seed, another trial is made first."""
    modules = (walk := Walk(())).modules()
    own = {"__import__": lambda name, *rest: modules.get(name) or __import__(name, *rest), "print": lambda *_: None}
    exec(code, names := {"__builtins__": vars(builtins) | own, "__name__": "script"})
    trial = functools.partial(eval, call, names)
    if earlier:
        walk.path = iter(functools.partial(random.Random(earlier).choice, [0, -1]), None)
        pythonic.bounded(trial)
    walk.path = iter(path)
    return plain(pythonic.bounded(trial))


def plain(value):
    """A truth value is taken as its number, since Oddly merges the two where both are outcomes."""
    if isinstance(value, collections.abc.Mapping):
        return "map", frozenset((plain(key), plain(item)) for key, item in value.items())
    if isinstance(value, list | tuple | set | frozenset):
        return (frozenset if isinstance(value, set | frozenset) else tuple)(map(plain, value))
    return value if value is None or isinstance(value, str) else Fraction(getattr(value, "item", lambda: value)())


def chances_in(value):
    pairs = value.items() if isinstance(value, oddly.Distribution) else [(value, 1)]
    return {plain(outcome): chance for outcome, chance in pairs}


def verdict(seed):
    """The result says what came of one script. It is an error if Oddly's answer is not Python's."""
    text = (writer := Writer(seed)).script()
    try:
        with warnings.catch_warnings(action="ignore"):
            wanted = paths.chances_of(
                functools.partial(in_python, compile(text, "program", "exec"), writer.call, seed % 2 * seed), 600
            )
    except (Failed, paths.TooLong, RuntimeError, SyntaxError, NameError, AttributeError):
        return "not Python"
    trial = text[text.index("def trial") :]
    try:
        (session := oddly.Session())._run(Source(text, python=True), {})
        got = chances_in(session.evaluate(writer.call))
    except oddly.OddlyError as error:
        assert REFUSAL.search(error.message), f"{seed}\n{trial}\n{error}"
        return "refused"
    assert got == wanted, f"{seed}\n{trial}\n{got}\n{wanted}"
    if seed % 3 == 0:
        printed = Translator().as_oddly(Source(text))
        assert chances_in(oddly.evaluate(f"{printed}\n{writer.call}  # meant")) == wanted, f"{seed}\n{printed}"
    return "same"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(collections.Counter(map(verdict, range(first, first + count))))
