"""Everything works in a Python that can start no thread and no process, as under Pyodide."""

import json
import subprocess
import sys
import textwrap

import pytest

import oddly
from oddly.web.answers import answer

ALONE = """
import _posixsubprocess, contextlib, ctypes, json, os, signal, subprocess, sys, threading
import scipy.sparse.linalg  # which reads the real platform as it loads

def refusing(error):
    def refuse(*_, **__):
        raise error
    return refuse

threading.Thread.start = refusing(RuntimeError("can't start new thread"))
os.fork = os.posix_spawn = _posixsubprocess.fork_exec = subprocess.Popen = refusing(OSError("not supported"))
del ctypes.pythonapi, signal.setitimer, signal.alarm
sys.modules["resource"], sys.platform = None, "emscripten"

import oddly
from oddly.base import THRESHOLDS
from oddly.values.operations import OPERATIONS
from oddly.web.answers import answer

def stubborn(*_):
    while True:
        with contextlib.suppress(Exception):
            sum(range(1000))

def refusal(program, **settings):
    try:
        oddly.Session(**settings).run(program)
    except oddly.LimitError as error:
        return str(error)
"""
# With these, small programs take every path that would use a thread or a worker.
LOW = ("worker_bits", "shared_product", "iterate_from", "small_chain", "plain_steps", "most_sweeps", "lone_limbs")
PROGRAMS = [
    "40d20 + 30d7",
    "(10d6)d20",
    "P(2d2! > 70)",
    "best(pig_choice(20))",
    "best(pig_race(goal=10))",
    "dreidel(players=2, coins=7, limit=inf).winner",
    "dreidel(players=2, coins=5, limit=200).winner",
    ":digits 9\nP(dreidel(players=2, coins=7, limit=inf).winner == 1)",
    ":digits 9\nP(dreidel(players=2, coins=5, limit=200).winner == 1)",
    "symbol N in 1..inf; E(max(d(N), d(N)))",
    "tree(d2 + d2); explain(P(2d6 >= 11)); plot(3d6)",
]


def alone(script):
    done = subprocess.run([sys.executable, "-c", ALONE + textwrap.dedent(script)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_page_gets_the_same_answers():
    requests = [{"ask": "results", "program": program} for program in PROGRAMS]
    script = f"""
        for name in {LOW}:
            setattr(THRESHOLDS, name, 0)
        print(json.dumps([answer(request, oddly.Limits(seconds=600), bool) for request in {requests}]))
    """
    for got, request in zip(alone(script), requests, strict=True):
        assert got["error"] is None and got["parts"]
        lines = [panel for part in got["parts"] for panel in part["panels"]]
        expected = json.loads(json.dumps(answer(request, oddly.Limits(), bool)))
        if request["program"].startswith(":digits"):  # another method may give bounds in place of a fraction
            assert lines[0]["line"][-1][-6:] == expected["parts"][0]["panels"][0]["line"][-1][-6:]
        else:
            assert lines == [panel for part in expected["parts"] for panel in part["panels"]]


@pytest.mark.parametrize(
    "call",
    [
        "refusal('floor(2)', limits=oddly.Limits(seconds=0.05))",
        "refusal('dreidel(coins=12)', limits=oddly.Limits(seconds=0.05))",
        "answer({'ask': 'results', 'program': 'floor(2)'}, oddly.Limits(seconds=0.05), bool)['error']['hint']",
    ],
    ids=["without ticks", "with ticks", "from the page"],
)
def test_time_limits_hold(call):
    script = f"""
        OPERATIONS["floor"].run = stubborn
        print(json.dumps([{call}, sys.getprofile(), oddly.evaluate("E(d3)")]))
    """
    said, hook, later = alone(script)
    assert "--max-seconds" in said and (hook, later) == (None, 2)


def test_other_limits_and_cancelling_hold():
    script = """
        session = oddly.Session(progress=lambda _: session.cancel())
        try:
            session.run("dreidel(coins=12)")
        except oddly.LimitError as error:
            print(json.dumps([str(error), refusal("300000d6"), refusal("def f(x) = f([x, x]); f(0)")]))
    """
    cancelled, memory, states = alone(script)
    assert "cancelled" in cancelled and "--max-memory" in memory and "--max-states" in states


def test_an_enclosing_time_limit_holds_inside_a_longer_one():
    script = """
        from oddly.base import Budget
        from oddly.base.platform import enforce
        try:
            enforce(Budget(oddly.Limits(seconds=0.05)), lambda: enforce(Budget(oddly.Limits(seconds=9999)), stubborn))
        except oddly.LimitError as error:
            print(json.dumps([error.message, sys.getprofile()]))
    """
    assert alone(script) == ["This takes more than 0.05 seconds.", None]
