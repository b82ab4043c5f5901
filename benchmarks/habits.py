"""Time programs in Python's spellings beside the same in Oddly's own, check that they agree, and print Markdown.

    python benchmarks/habits.py

Each is run in a new session of this process. The times are the processor's, and the least of three.
"""

from estimates import timed
from run import duration, load_oddly, row

import oddly

TENS = "deck = shuffle([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10] * 4)"
# The body of a function whose mean is asked for, in each spelling.
PAIRS = {
    "a weighted sum over `range`": (
        "t = 0; for i in range(300) { t += d6 * i }; return t",
        "t = 0; for i in 0..299 { t += d6 * i }; return t",
    ),
    "`map` and `lambda` over 60 dice": (
        "return sum(map(lambda x: x * x, pool(60d10)))",
        "return sum(x * x for x in pool(60d10))",
    ),
    "a set of 40 coupons": (
        "seen = set(); n = 0; while len(seen) < 40 { seen.add(d40); n += 1 }; return n",
        "seen = []; n = 0; while len(seen) < 40 { x = d40; if x not in seen { seen += [x] }; n += 1 }; return n",
    ),
    "`deck.pop()` up to 17": (
        f"{TENS}; t = 0; while t < 17 {{ t += deck.pop() }}; return t",
        f"{TENS}; t = 0; while t < 17 {{ t += deck[0]; deck = deck[1:] }}; return t",
    ),
    "two hands by `pop`": (
        f"{TENS}; a = [deck.pop() for _ in range(5)]; b = [deck.pop() for _ in range(5)]; return sum(a) > sum(b)",
        f"{TENS}; a = deck[:5]; b = deck[5:10]; return sum(a) > sum(b)",
    ),
    "`endswith` eight tosses": (
        "s = ''; while not s.endswith('HTHHTHTH') { s += coin }; return len(s)",
        "s = ''; while s[-8:] != 'HTHHTHTH' { s += coin }; return len(s)",
    ),
    "a `Counter` of 20 dice": (
        "return max(Counter(pool(20d10)).values())",
        "return max(n for face, n in tally(20d10))",
    ),
}


def main():
    load_oddly()
    row("Program", "Python's spelling", "Oddly's own", "Ratio")
    row("---", *["--:"] * 3)
    for name, bodies in PAIRS.items():
        (a, habit), (b, own) = (timed(oddly.evaluate, f"def f() {{ {body} }}\nE(f())") for body in bodies)
        assert a == b, name
        row(name, duration(habit), duration(own), f"{habit / own:.2g}")


if __name__ == "__main__":
    main()
