"""Time Oddly beside its peers, check that the answers agree, and print Markdown tables.

    python benchmarks/run.py [start-up exploring stepping limits ctrl-c session qcomp growth pipeline]
    python benchmarks/run.py [sums pools cards networks designs everyday games large duel]

Each measurement is made in a process of its own, forked after the imports, so that no cache carries over.
Quick ones are repeated and the median is taken. Needs Linux, Python 3.12, and `benchmarks/requirements.txt`.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import pkgutil
import resource
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from functools import partial

import models
import peers
import tasks

SECONDS_OF_REPEATS = 1.5
MOST_REPEATS = 21
SECONDS_FOR_STORM = 60
MODULES = {
    "Icepool": "icepool",
    "Storm": "stormpy",
    "SymPy": "sympy",
    "FLINT": "flint",
    "ProbLog": "problog.sdd_formula",
}


def in_child(work, seconds=None):
    """`None` if it takes more than `seconds`."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: theirs.send(work()))
    child.start()
    theirs.close()
    found = ours.recv() if ours.poll(seconds) else child.kill()
    child.join()
    return found


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measured(load, work, warm_up=lambda: None, plain=lambda answer: answer):
    """The answer, the seconds and the peak memory."""

    def once():
        warm_up()
        started = time.perf_counter()
        answer = work()
        seconds = time.perf_counter() - started
        answer, seconds = (answer.answer, answer.seconds) if isinstance(answer, peers.Timed) else (answer, seconds)
        return plain(answer), seconds, peak_megabytes()

    def repeatedly():
        load()
        gc.freeze()  # or collecting would copy every page of the parent
        runs = [in_child(once)]
        while len(runs) < MOST_REPEATS and sum(seconds for _, seconds, _ in runs) < SECONDS_OF_REPEATS:
            runs.append(in_child(once))
        return runs[0][0], statistics.median(seconds for _, seconds, _ in runs), runs[0][2]

    return in_child(repeatedly)


def load_oddly():
    import oddly
    import oddly.api.session

    for package in (oddly.maths, oddly.engine, importlib.import_module("oddly.optimise.reductions")):
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            if not module.name.endswith("repeats"):
                importlib.import_module(module.name)
    importlib.import_module("scipy.sparse.csgraph")
    oddly.Session().names()  # reads the grammar and the library


def with_oddly(task):
    def work():
        import oddly

        return oddly.Session(digits=task.digits).evaluate(task.program)

    return measured(
        load_oddly, work, task.warm_ups[0], lambda answer: dict(answer) if isinstance(answer, Mapping) else answer
    )


def agree(ours, theirs, tolerance):
    if isinstance(ours, dict):
        return ours.keys() == theirs.keys() and all(agree(ours[key], theirs[key], tolerance) for key in ours)
    return abs(float(ours) - theirs) <= tolerance if tolerance else ours == theirs


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def compare(group):
    row("Program", "Oddly", "Memory", "Peer", "Its time", "Its memory", "Ratio")
    row("---", "--:", "--:", "---", "--:", "--:", "--:")
    for task in group:
        ours, seconds, memory = with_oddly(task)
        beside = ["", "", "", ""]
        if task.peer:
            module = MODULES.get(task.peer, "random")
            theirs, their_seconds, their_memory = measured(
                lambda m=module: importlib.import_module(m), task.answer, task.warm_ups[1]
            )
            if not agree(ours, theirs, task.tolerance):
                sys.exit(f"The answers differ for {task.name}")
            beside = [task.peer, duration(their_seconds), f"{their_memory:.0f} MB", f"{their_seconds / seconds:.3g}"]
        row(task.name, duration(seconds), f"{memory:.0f} MB", *beside)


def start_up():
    """Whole processes, taken in turn, with bytecode compiled."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    ours = [os.path.join(os.path.dirname(sys.executable), "oddly"), "3d6"]
    theirs = [sys.executable, "-c", "import icepool; print(3 @ icepool.d6)"]
    times = [], []
    for _ in range(MOST_REPEATS):
        for command, found in zip((ours, theirs), times):
            started = time.perf_counter()
            subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
            found.append(time.perf_counter() - started)
    mine, other = map(statistics.median, times)
    print(f"`oddly 3d6`: {duration(mine)}. Icepool: {duration(other)}. Oddly takes {mine / other:.2f} times as long.")


def exploring():
    """Four-player dreidel with no limit, stopped as soon as its chain is known."""

    def explored(coins):
        import oddly
        from oddly.engine.loops import exits

        def stop(chain):
            raise StopIteration(chain.size, peak_megabytes() - before)

        exits.Absorption, before = stop, peak_megabytes()
        try:
            oddly.evaluate("dreidel(coins=coins, limit=inf)", coins=coins)
        except StopIteration as found:
            return found.args

    row("Coins", "States", "Time", "For each state", "Memory for each state")
    row(*["--:"] * 5)
    for coins in (5, 7, 10, 13):
        (states, memory), seconds, _ = measured(load_oddly, lambda coins=coins: explored(coins))
        row(
            str(coins),
            f"{states:,}",
            duration(seconds),
            f"{1e6 * seconds / states:.2f} µs",
            f"{memory * 2**20 / states:.0f} bytes",
        )


def stepping():
    """More digits than a double can prove, as on this machine and as where a long double is only a double."""

    def seconds(long_double):
        def work():
            import numpy

            import oddly

            numpy.longdouble = numpy.longdouble if long_double else numpy.float64
            return float(oddly.Session(digits=13).evaluate("P(dreidel(coins=6).winner == 1)"))

        return measured(load_oddly, work)[1]

    having, lacking = duration(seconds(True)), duration(seconds(False))
    print(f"`P(dreidel(coins=6).winner == 1)` to 13 digits takes {having} with a long double, and {lacking} without.")


def qcomp():
    """From source text to answer. Storm is tried in two ways, and its floats must be near the exact answer."""

    def storm(model, symbolic):
        importlib.import_module("stormpy")
        started = time.perf_counter()
        return peers.storm_floats(model, symbolic), time.perf_counter() - started

    row("Model", "Oddly, exact", "Memory", "Storm, diagrams", "Storm, sparse", "Ratio to its quicker")
    row("---", *["--:"] * 5)
    for model in models.MODELS:
        ours, seconds, memory = with_oddly(tasks.Task(model.oddly))
        found = [in_child(partial(storm, model, symbolic), SECONDS_FOR_STORM) for symbolic in (True, False)]
        if not all(agree(ours, answer, 1e-3 * ours) for answer, _ in filter(None, found)):
            sys.exit(f"The answers differ for {model.name}: {float(ours)}, {found}")
        times = [duration(run[1]) if run else f"over {SECONDS_FOR_STORM} s" for run in found]
        ratio = min((run[1] for run in found if run), default=SECONDS_FOR_STORM) / seconds
        row(model.name, duration(seconds), f"{memory:.0f} MB", *times, f"{'' if any(found) else 'over '}{ratio:.3g}")


def growth():
    """Each program at one size and at ten times that, beside plain Python where that is a fair peer."""
    row("Program", "Size", "Oddly", "Memory", "Plain Python")
    row("---", *["--:"] * 4)
    for name, (size, program, plain) in tasks.GROWING.items():
        for n in (size, 10 * size):
            ours, seconds, memory = with_oddly(tasks.Task(program(n)))
            theirs, their_seconds, _ = measured(lambda: None, partial(plain, n))
            if ours != theirs:
                sys.exit(f"The answers differ for {name}")
            row(name, f"{n:,}", duration(seconds), f"{memory:.0f} MB", duration(their_seconds))


def pipeline():
    """The passes and the watch for heavy work, on and off in turn. The least of many runs is the steadiest."""

    def work():
        import oddly
        from oddly.base import THRESHOLDS
        from oddly.engine import graphs
        from oddly.optimise.passes.pipeline import PASSES

        sides = {"on": (frozenset(), graphs.watched), "off": (frozenset(PASSES), lambda *given: given[3]())}
        times = {side: [] for side in sides}
        for _ in range(500):
            for side, (THRESHOLDS.passes_off, graphs.watched) in sides.items():
                started = time.perf_counter()
                oddly.evaluate(tasks.ONE_LINE)
                times[side].append(time.perf_counter() - started)
        return min(times["on"]), min(times["off"])

    on, off = measured(load_oddly, work)[0]
    print(f"`{tasks.ONE_LINE}` takes {duration(on)}, of which the pipeline adds {duration(on - off)}.")


def limits():
    """Whole processes under a 6 GB address-space cap, which must end with status 3."""

    def refused(program, *options):
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "oddly", *options],
            input=program.encode(),
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9,) * 2),
        )
        if done.returncode != 3:
            sys.exit(f"{program[:60]} ended with status {done.returncode}")
        return time.perf_counter() - started, program[:40]

    seconds, _ = max(map(refused, tasks.OVERSIZED))
    print(f"The slowest of {len(tasks.OVERSIZED)} oversized programs is refused in {duration(seconds)}.")
    seconds, program = max(refused(program, "--max-seconds", "3") for program in tasks.INTERRUPTED)
    print(
        f"With `--max-seconds 3`, the slowest of {len(tasks.INTERRUPTED)} ends after {duration(seconds)}: `{program}`."
    )


def interrupting():
    """Whole processes, sent Ctrl-C at several moments."""

    def stopped(program, after):
        command = [sys.executable, "-m", "oddly", program]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            time.sleep(after)
            process.send_signal(signal.SIGINT)
            started = time.perf_counter()
        return time.perf_counter() - started, program[:40]

    programs = [*tasks.LONG_SUMS, *tasks.INTERRUPTED]
    waits = sorted(max(stopped(program, after) for after in (1, 4)) for program in programs)
    print(f"Ctrl-C stops the slowest of {len(programs)} in {duration(waits[-1][0])}: `{waits[-1][1]}`.")
    print(f"It stops `{tasks.LONG_SUMS[0]}` in {duration(next(s for s, p in waits if p == tasks.LONG_SUMS[0]))}.")


def session():
    """One session, and ever different inputs. A tenth of them fail."""

    def work():
        import oddly

        session, sizes = oddly.Session(), []
        for n in range(1, 100_001):
            with contextlib.suppress(oddly.OddlyError):
                session.run(tasks.VARIED[n % len(tasks.VARIED)].replace("#", str(n)))
            sizes += [peak_megabytes()] * (n % 20_000 == 0)
        return sizes

    sizes, seconds, _ = measured(load_oddly, work)
    shown = ", ".join(f"{size:.0f}" for size in sizes)
    print(f"100,000 varied inputs to one session take {seconds:.0f} s. After every 20,000 its peak is {shown} MB.")


if __name__ == "__main__":
    special = {
        "start-up": start_up,
        "exploring": exploring,
        "stepping": stepping,
        "limits": limits,
        "ctrl-c": interrupting,
        "session": session,
        "qcomp": qcomp,
        "growth": growth,
        "pipeline": pipeline,
    }
    for name in sys.argv[1:] or [*special, *tasks.GROUPS]:
        print(f"\n### {name.capitalize()}\n")
        special[name]() if name in special else compare(tasks.GROUPS[name])
