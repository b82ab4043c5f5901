"""The ledger records how each generated program of the quick tests fared by each method, and with how much work.

The tests fail where a program fares worse than this. After a change that is meant to alter it, record it again and
read the diff. From `tests/`: python -m oracle.ledger [METHOD ...]
"""

import sys
import zlib
from pathlib import Path

from oracle import comparing, models, programs

PATH = Path(__file__).with_name("ledger.txt")
PROGRAMS = [(name, seed) for name in programs.FAMILIES for seed in range(8 if name in models.FAMILIES else 20)]
MOST_RUNS = 400
MARKS = {"exact": "=", "bounded": "~", "error": "!", "unknown": "?", "refused": "x"}
SPARE_WORK = 100


def key(family, seed):
    return f"{family} {seed} {zlib.crc32(programs.program(family, seed).encode()):08x}"


def read():
    """For each program's `key`, the result has the verdict on each method that was tried."""
    results = {mark: result for result, mark in MARKS.items()}
    methods, *rows = ([cell.strip() for cell in line.split("|")] for line in PATH.read_text("utf-8").splitlines())
    return {
        name: {method: comparing.Verdict(results[x[0]], int(x[1:])) for method, x in zip(methods[1:], cells) if x}
        for name, *cells in rows
    }


def setbacks(before, now):
    """The result has the methods that no longer answer, or that take over twice the work."""
    return {
        method: (was, now[method])
        for method, was in before.items()
        if was.result != "refused" and (now[method].result == "refused" or now[method].work > 2 * was.work + SPARE_WORK)
    }


def check(text, before):
    """The result has the program's setbacks. No method gets more work than would be a setback, and of those that
    refused, only one is tried.
    """
    most = 2 * max((was.work for was in before.values() if was.result != "refused"), default=0) + SPARE_WORK
    refused = [method for method, was in before.items() if was.result == "refused"]
    return setbacks(before, comparing.check(text, MOST_RUNS, most, but=refused[1:]))


def record(methods):
    """The `methods` are tried again, and so is every method for a program that has changed. The rest is kept."""
    before, lines = read(), [" | ".join(["program", *comparing.METHODS])]
    for family, seed in PROGRAMS:
        kept = before.get(key(family, seed), {})
        skipped = set(kept).difference(methods, ["usual"])
        verdicts = kept | comparing.check(programs.program(family, seed), MOST_RUNS, but=skipped)
        cells = [f"{MARKS[verdicts[m].result]}{verdicts[m].work}" if m in verdicts else "" for m in comparing.METHODS]
        lines.append(" | ".join([key(family, seed), *cells]).rstrip())
    PATH.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    record(sys.argv[1:] or comparing.METHODS)
