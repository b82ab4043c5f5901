"""This checks that speed does not hang on spelling. From `tests/`: python -m oracle.respell SEED [FILE.cases ...]

Each respelling of a case must give the same answer, in at most five times the work. Work is what a `Meter` counts,
scaled to the engine's steps so that it can be set beside `heavy_work`.
"""

import argparse
import itertools
import math
import re
import sys
import time
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import NamedTuple

import sympy

import oddly
from oddly.base import THRESHOLDS, limits
from oddly.base.errors import Unsolved
from oddly.lint.findings import Slip
from oddly.results.distribution import is_endless
from oracle import comparing
from oracle.editing import Program
from oracle.respellings import RESPELLINGS

FILES = sorted(path for path in Path(__file__).parents[1].glob("cases/*.cases") if path.stem != "slow")
FACTOR = 5
MOST_WORK, MOST_SECONDS, MOST_MEMORY = 100_000, 5, 10**9
COUNTS_PER_STEP = comparing.WORK_OF_A_TICK // limits.WORK_OF_A_TICK
SHOW_THEIR_SPELLING = ("strategy", "sample", "explain", "tree", "plot")
# The language refuses a program with these words on purpose, so it is no spelling of anything.
AMBIGUOUS = ("two readings", "rolls dice of its own")


class Case(NamedTuple):
    place: str
    text: str
    digits: int | None = None
    seconds: float = 0


class Run(NamedTuple):
    """The `answer` of a run is its last result, or the exception that ended it."""

    answer: object
    work: int
    seconds: float


class Trial(NamedTuple):
    """The `verdict` on the respelt `text` of a case is "holds", "slow", "differs" or "error"."""

    case: Case
    kind: str
    text: str
    verdict: str
    original: Run
    respelt: Run

    def __str__(self):
        work = f"work {self.original.work:,} -> {self.respelt.work:,}"
        answers = f"{self.original.answer!r:.200} -> {self.respelt.answer!r:.200}"
        return f"{self.case.place} {self.kind}: {self.verdict}, {work}\n{answers}\n{self.text}\n"


def cases(paths=FILES):
    """Each case that has an answer is yielded, without the comments that head it."""
    for path in paths:
        text = path.read_text(encoding="utf-8")
        for case in re.finditer(r"(?P<program>(?:.*\n)*?)(?P<mark>[=~$!])> .*\n", text):
            if case["mark"] != "!":
                line = text.count("\n", 0, case.start("mark")) + 1
                options = dict(re.findall(r"(?m)^@(\w+) *(.*)", case["program"]))
                digits = int(options["digits"]) if "digits" in options else None
                program = re.sub(r"(?m)^[@#].*\n", "", case["program"]).strip()
                yield Case(f"{path.name}:{line}", program, digits, float(options.get("seconds", 0)))


def run(case, most_work, seconds):
    meter, start = comparing.Meter(most_work * COUNTS_PER_STEP), time.monotonic()
    ceilings = oddly.Limits(seconds=max(seconds, case.seconds), memory=MOST_MEMORY)
    try:
        with warnings.catch_warnings(action="ignore", category=oddly.OddlyWarning), meter.running():
            answer = oddly.Session(digits=case.digits, limits=ceilings).evaluate(case.text)
    except Exception as error:
        answer = error.with_traceback(None)
    return Run(answer, math.ceil(meter.work / COUNTS_PER_STEP), time.monotonic() - start)


def agree(a, b):
    """Two answers agree if they are equal, or could be for all that their bounds say."""
    if oddly.Bounds in (type(a), type(b)):
        return comparing.overlap(a, b)
    if isinstance(a, oddly.Distribution) != isinstance(b, oddly.Distribution):
        return agree(a[b] if isinstance(a, oddly.Distribution) else b[a], 1)
    if is_endless(a) or is_endless(b):
        return all(agree(a[x], b[x]) for x in [*a.head(5), *b.head(5)])
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return set(a) == set(b) and all(agree(a[key], b[key]) for key in a)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(agree, a, b))
    if a != b and isinstance(a, sympy.Expr) and isinstance(b, sympy.Expr):
        return all(_filled(a, n).equals(_filled(b, n)) for n in (1, 2, 3, 7, 20))
    return a == b


def _filled(formula, n):
    """Formulas are compared at points, since equal ones may be split into different cases."""
    numbers = {x: n + ord(x.name[0]) % 3 for x in formula.free_symbols}
    return formula.subs({x: k if x.is_integer else sympy.Rational(1, k + 1) for x, k in numbers.items()})


def verdict_on(original, respelt, allowance):
    """A respelling for which the engine has no method is as slow as can be."""
    if respelt.work > allowance or is_among(respelt.answer, oddly.LimitError | Unsolved, comparing.NO_FORMULA):
        return "slow"
    if isinstance(respelt.answer, Exception):
        return "error"
    return "holds" if agree(original.answer, respelt.answer) else "differs"


def is_among(answer, kinds, phrases):
    """An answer is among these errors if it is of one of the `kinds`, or its message has one of the `phrases`."""
    return isinstance(answer, kinds) or any(phrase in getattr(answer, "message", "") for phrase in phrases)


def trials(case, original, seed, respellings=RESPELLINGS, each=1, seconds=MOST_SECONDS):
    """Each respelling is tried in `each` places, which depend only on the seed, its name and the case's text."""
    program, allowance = Program(case.text), FACTOR * max(original.work, THRESHOLDS.heavy_work)
    seconds = max(seconds, FACTOR * original.seconds)
    for kind, respelling in respellings.items():
        texts = list(dict.fromkeys(respelling(program)))
        Random(f"{seed} {kind} {case.text}").shuffle(texts)
        runs = ((text, run(case._replace(text=text), allowance, seconds)) for text in texts)
        allowed = ((text, respelt) for text, respelt in runs if not is_among(respelt.answer, Slip, AMBIGUOUS))
        for text, respelt in itertools.islice(allowed, each):
            yield Trial(case, kind, text, verdict_on(original, respelt, allowance), original, respelt)


def measured(cases, skipped, most_work=MOST_WORK, seconds=MOST_SECONDS):
    """Each case that can be respelt is yielded with its run. The others are counted in `skipped`, by their reason."""
    for case in cases:
        original = run(case, most_work, seconds)
        if isinstance(original.answer, Exception):
            skipped["too much work" if isinstance(original.answer, oddly.LimitError) else "an error"] += 1
        elif Program(case.text).calls(*SHOW_THEIR_SPELLING):
            skipped["an answer that shows its spelling"] += 1
        else:
            yield case, original


def share(trials):
    held = sum(trial.verdict == "holds" for trial in trials)
    return f"{held}/{len(trials)} {held / len(trials):6.1%}" if trials else "-"


def table(trials):
    groups = {kind: [trial for trial in trials if trial.kind == kind] for kind in RESPELLINGS} | {"all": trials}
    yield f"{'kind':28}{'held':>18}{'of heavy cases':>18}{'slow':>6}{'differs':>9}{'error':>7}"
    for kind, group in groups.items():
        heavy = [trial for trial in group if trial.original.work >= THRESHOLDS.heavy_work]
        failures = "{slow:6}{differs:9}{error:7}".format_map(Counter(trial.verdict for trial in group))
        if group:
            yield f"{kind:28}{share(group):>18}{share(heavy):>18}{failures}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("files", nargs="*", type=Path, default=FILES, metavar="FILE.cases")
    parser.add_argument("--each", type=int, default=1, metavar="N", help="places to try for each kind in each case")
    parser.add_argument("--only", action="append", choices=RESPELLINGS, metavar="KIND", help="one of: %(choices)s")
    parser.add_argument("--most-work", type=int, default=MOST_WORK, help="skip the cases that take more")
    parser.add_argument("--seconds", type=float, default=MOST_SECONDS, help="a backstop for work that is not counted")
    sys.set_int_max_str_digits(0)
    options = parser.parse_intermixed_args()
    respellings, done, skipped = {kind: RESPELLINGS[kind] for kind in options.only or RESPELLINGS}, [], Counter()
    for case, original in measured(cases(options.files), skipped, options.most_work, options.seconds):
        for trial in trials(case, original, options.seed, respellings, options.each, options.seconds):
            if trial.verdict != "holds":
                print(trial, flush=True)
            done.append(trial._replace(respelt=None))
    print(*table(done), *(f"Cases skipped for {reason}: {count}" for reason, count in skipped.items()), sep="\n")
    return any(trial.verdict == "differs" for trial in done)


if __name__ == "__main__":
    sys.exit(main())
