"""Time the exact answer to each Python simulation beside 100,000 trials, check that they agree, and print Markdown.

    python benchmarks/simulations.py [FOLDER]    # of scripts that have a function `trial`

Both ask the first question in the script's opening comments, in this process. The exact time has the reading and the
translation in it, and is the least of three.
"""

import contextlib
import io
import random
import re
import runpy
import statistics
import sys
import time
from pathlib import Path

from estimates import timed
from run import duration, load_oddly, row

import oddly

TRIALS = 100_000
SCRIPTS = Path(__file__).parents[1] / "tests" / "python" / "scripts"


def exactly(path, question):
    return oddly.Session(paths=[path.parent]).evaluate(f'use "{path.name}"\n{question}')


def simulated(path, question):
    """The results are the outcome of each trial, and the time that they took."""
    with contextlib.redirect_stdout(io.StringIO()):
        one = eval(f"lambda: {question[1:]}", runpy.run_path(str(path)))
        start = time.process_time()
        return [one() for _ in range(TRIALS)], time.process_time() - start


def main(folder=SCRIPTS):
    load_oddly()
    random.seed(1)
    row("Script", "Exact", f"{TRIALS:,} trials", "Ratio")
    row("---", *["--:"] * 3)
    ratios = []
    for path in sorted(Path(folder).glob("*.py")):
        asked = re.search(r"(?m)^# (?:ask: )?([EP]\(.*?\))(?: [=~]> |$)", path.read_text(encoding="utf-8"))
        if not asked:
            continue
        try:
            answer, exact = timed(exactly, path, asked[1])
        except oddly.OddlyError:
            row(f"`{path.stem}`", "refused", "", "")
            continue
        outcomes, sampled = simulated(path, asked[1])
        outcomes = list(map(float, outcomes))
        assert abs(statistics.fmean(outcomes) - answer) <= 5 * statistics.pstdev(outcomes) / TRIALS**0.5 + 1e-4, path
        ratios.append(sampled / exact)
        row(f"`{path.stem}`", duration(exact), duration(sampled), f"{ratios[-1]:.3g}")
    sooner, median = sum(x > 1 for x in ratios), statistics.median(ratios)
    print(f"\nSooner for {sooner} of {len(ratios)}. The median ratio is {median:.2g}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
