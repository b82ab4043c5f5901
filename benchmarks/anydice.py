"""Time AnyDice programs beside the interpreter anydyce, check that the answers agree, and print Markdown.

    python benchmarks/anydice.py                   # the programs below
    python benchmarks/anydice.py FOLDER [COUNT]    # so many of the .txt files under a folder, drawn at random

Both run in this process, in turn, and their processor time is taken up to a table of fractions for each output.
"""

import contextlib
import gc
import resource
import signal
import sys
import time
import warnings
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import NamedTuple

from anydyce.anydice import run as run_by_anydyce
from run import duration, load_oddly, row

import oddly

SECONDS_FOR_OWN, SECONDS_FOR_SAVED = 30, 3
PROGRAMS = {
    "`[highest 3 of 4d6]`": "output [highest 3 of 4d6]",
    "`300d20`": "output 300d20",
    "`[highest 10 of 40d10]`": "output [highest 10 of 40d10]",
    "`[count {8..10} in 12d10]`": "output [count {8..10} in 12d10]",
    "Risk, 8d6 against 7d6 by their three highest": """
        function: risk A:s against B:s { result: (1@A > 1@B) + (2@A > 2@B) + (3@A > 3@B) }
        output [risk 8d6 against 7d6]""",
    "a loop that counts hits and ones in 10d10": """
        function: hits ROLL:s { N: 0 loop X over ROLL { if X >= 8 { N: N + 1 } if X = 1 { N: N - 1 } } result: N }
        output [hits 10d10]""",
    "the largest set in 8d10, which reads every roll": """
        function: set in ROLL:s { N: 0 loop X over {1..10} { N: [highest of N and ROLL = X] } result: N }
        output [set in 8d10]""",
    "rounds to lose 22 points at d6 each, by recursion": """
        set "maximum function depth" to 30
        function: rounds LEFT:n { if LEFT <= 0 { result: 0 } result: 1 + [rounds LEFT - d6] }
        output [rounds 22]""",
}


class Run(NamedTuple):
    """It has no `tables` if the program was refused."""

    seconds: float
    tables: list | None


def by_oddly(text):
    return [dict(result.value) for result in oddly.Session(language="anydice").run(text)]


def by_anydyce(text):
    return [{x: Fraction(n, die.total) for x, n in die.items() if n} for _, die in run_by_anydyce(text)]


class OutOfTime(BaseException):
    """Not an `Exception`, so that neither interpreter takes it for a failure of its own."""


def out_of_time(*_):
    raise OutOfTime


def timed(interpreter, text, seconds):
    """`None` if it takes longer than that."""
    signal.signal(signal.SIGALRM, out_of_time)
    started, tables = time.process_time(), None
    try:
        signal.alarm(seconds)
        with contextlib.suppress(oddly.OddlyError if interpreter is by_oddly else Exception):
            tables = interpreter(text)
        signal.alarm(0)
    except OutOfTime:
        return None
    return Run(time.process_time() - started, tables)


def agree(ours, theirs):
    """Not exactly, since anydyce rounds long weights."""
    if ours is None or len(ours) != len(theirs):
        return False
    return all(abs(a.get(x, 0) - b.get(x, 0)) < 1e-12 for a, b in zip(ours, theirs) for x in {*a, *b})


def own():
    row("Program", "Oddly", "anydyce", "Ratio")
    row("---", *["--:"] * 3)
    for name, text in PROGRAMS.items():
        ours, theirs = (timed(interpreter, text, SECONDS_FOR_OWN) for interpreter in (by_oddly, by_anydyce))
        if theirs and not agree(ours.tables, theirs.tables):
            sys.exit(f"The answers differ for {name}")
        over, seconds = ("", theirs.seconds) if theirs else ("over ", SECONDS_FOR_OWN)
        ratio = float(f"{seconds / ours.seconds:.2g}")
        row(name, duration(ours.seconds), over + duration(seconds), f"{over}{ratio:,g}")


def saved(folder, count=1500):
    paths = sorted(Path(folder).rglob("*.txt"))
    quick, slow, differing = [], [], []
    for path in Random(0).sample(paths, min(int(count), len(paths))):
        text = path.read_text(encoding="utf-8")
        ours, theirs = (timed(interpreter, text, SECONDS_FOR_SAVED) for interpreter in (by_oddly, by_anydyce))
        if not theirs:
            slow.append(bool(ours and ours.tables is not None))
        elif theirs.tables is not None:
            quick.append((ours.seconds if ours else SECONDS_FOR_SAVED, theirs.seconds))
            differing += [] if ours and agree(ours.tables, theirs.tables) else [path.stem]
    mine, other = map(sum, zip(*quick))
    print(f"anydyce answers {len(quick):,} within {SECONDS_FOR_SAVED} s each, in {duration(other)} altogether.")
    print(f"Oddly takes {duration(mine)}, a ratio of {other / mine:.3g}, and differs on {len(differing)}.", *differing)
    print(f"Of the {len(slow)} that take anydyce longer, Oddly answers {sum(slow)} within {SECONDS_FOR_SAVED} s.")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9,) * 2)  # anydyce has no limit on memory of its own
    warnings.simplefilter("ignore")
    load_oddly()
    for interpreter in (by_oddly, by_anydyce):
        interpreter("output 20d20")
    gc.freeze()
    saved(*sys.argv[1:]) if sys.argv[1:] else own()
