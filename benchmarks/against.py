"""Time this checkout beside an earlier commit, and print a Markdown table.

    python benchmarks/against.py COMMIT [sums pools cards everyday games large]

The two sides take turns, one forked run each, so that a busy moment of the machine slows both. The ratio is the median
over the turns.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import tasks
from run import duration, row

HERE = Path(__file__).resolve().parent.parent
MOST_TURNS, SECONDS_OF_TURNS = 101, 10
# Each side loads Oddly by its own `run.py`, and then times this checkout's tasks as it is asked.
SERVE = f"""
import gc, runpy, sys, time, run
run.load_oddly()
import oddly
sys.modules.pop("peers")
sys.path.insert(0, {str(HERE / "benchmarks")!r})
groups = runpy.run_path({str(HERE / "benchmarks" / "tasks.py")!r})["GROUPS"]
gc.freeze()

def once(task):
    task.warm_ups[0]()
    gc.collect()  # or whether one falls in a short run would depend on the warm-up
    started = time.perf_counter()
    oddly.Session(digits=task.digits).evaluate(task.program)
    return time.perf_counter() - started

for group, place in map(str.split, sys.stdin):
    print(run.in_child(lambda: once(groups[group][int(place)])), flush=True)
"""


def side(tree):
    environment, pipe = os.environ | {"PYTHONPATH": str(tree / "dsl")}, subprocess.PIPE
    command = [sys.executable, "-c", SERVE]
    return subprocess.Popen(command, cwd=tree / "benchmarks", env=environment, stdin=pipe, stdout=pipe, text=True)


def seconds(process, group, place):
    print(group, place, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def compare(sides, group):
    for place, task in enumerate(tasks.GROUPS[group]):
        turns = []
        while len(turns) < MOST_TURNS and sum(now for _, now in turns) < SECONDS_OF_TURNS:
            turns.append([seconds(process, group, place) for process in sides])
        before, now = map(statistics.median, zip(*turns))
        row(task.name, duration(before), duration(now), f"{statistics.median(b / a for a, b in turns):.2f}")


if __name__ == "__main__":
    row("Program", "Before", "Now", "Now over before")
    row("---", "--:", "--:", "--:")
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", sys.argv[1]], cwd=HERE, stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with side(Path(folder)) as earlier, side(HERE) as current:
            for name in sys.argv[2:] or tasks.GROUPS:
                compare([earlier, current], name)
