"""Oversized work is refused, with the limit's name. That this is quick is measured in `benchmarks/`."""

import contextlib
import itertools
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddly
from oddly.base import platform
from oddly.base.thresholds import THRESHOLDS
from oddly.display.json_export import as_json
from oddly.display.numbers import Style
from oddly.display.spreadsheets import as_csv
from oddly.display.text import all_as_text, error_text
from oddly.maths.chains import lu
from oddly.syntax import driver
from oddly.values.operations import OPERATIONS

OVERSIZED = {
    "(" * 50_000 + "1" + ")" * 50_000: "nesting",
    "-" * 50_000 + "1": "nesting",
    "1" + " ^ 1" * 50_000: "nesting",
    "x = []; for i in 1..100000 { x = [x] }; len(x)": "nesting",
    "x = [1]; for i in 1..60 { x = [x, x] }; x": "states",
    "x = {a: 1}; for i in 1..60 { x = {a: x, b: x} }; x": "states",
    "x = [1]; for i in 1..60 { x = zip(x, x) }; x": "states",
    "x = [1, 1]; for i in 1..60 { y = x; x[0] = y; x[1] = y }; x": "states",
    "x = [1]; for i in 1..60 { x = repeat(9000, x) }; x": "states",
    "def f(x) = f([x, x]); f(0)": "states",
    "[[0] * 10^6] * 10^6": "states",
    "[[0] * 10^6 for i in 1..1000]": "states",
    '["a" * 10^7] * 10^6': "states",
    "[10^99999] * 10^6": "states",
    "pool((10^6)d2)[500000]": "memory",
    "#" * 1_000_001: "source",
    "1418750000d20": "states",
    "d" + "9" * 69: "states",
    "10^10^10": "number-digits",
    "[0] * 10^12": "states",
    '"a" * 10^12': "states",
    "sorted(1..10^12)": "states",
    "pool(500d500)": "states",
    "factorial(10^9)": "number-digits",
    "comb(10^9, 10^8)": "number-digits",
    "round(1, 10^9)": "number-digits",
    "x = 3; while true { x *= x }": "number-digits",
    "x = [1]; while true { x += x }": "states",
    "300000d6": "memory",
    "10^9 * d2 + (10^9)d6kh3": "number-digits",
    "P(d6! > 10^9)": "number-digits",
    "repeat(10^9, d6)": "states",
    "sample(10^12, d6)": "states",
    "t = 0; for i in 1..10^12 { t += d6 }; t": "states",
}


@pytest.mark.parametrize(("program", "limit"), OVERSIZED.items(), ids=[program[:30] for program in OVERSIZED])
def test_oversized_work_is_refused(command, program, limit):
    status, out, errors = command("-e", program)
    assert (status, out) == (3, "") and f"--max-{limit}" in errors


@pytest.mark.parametrize(
    ("option", "low", "program"),
    [
        ("source", 5, "1 + 2 + 3"),
        ("nesting", 2, "(((1)))"),
        ("states", 100, "50d6"),
        ("memory", 1000, "50d6"),
        ("number-digits", 10, "10^20"),
        ("seconds", 0.001, "dreidel(coins=1, limit=40)"),
    ],
)
def test_each_limit_can_be_set(command, option, low, program):
    assert command(program, f"--max-{option}", low)[0] == 3
    assert command(program, f"--max-{option}", "1k" if option == "nesting" else "1G")[0] == 0


CHAINS = {
    "1" + " + 1" * 1499: 1500,
    "E(0" + " - d3 + 3 - -d3" * 500 + ")": 1500,
    "E(d3" + " * 6 // 2 / 3 % 7" * 375 + ")": 2,
    "len('a'" + " + 'b'" * 1499 + ")": 1500,
    "x = d4; 4 * P(x > 1" + " and x > 2" * 1499 + ")": 2,
    "false" + " or false" * 1499 + " or true or 1 / 0 > 1": True,
    "t = 0; while flip() { t = t" + " + 1" * 1500 + " }; E(t)": 1500,
}


@pytest.mark.parametrize(("program", "value"), CHAINS.items(), ids=[program[:20] for program in CHAINS])
def test_a_flat_chain_is_not_nesting(program, value):
    assert oddly.Session(limits=oddly.Limits(nesting=3)).evaluate(program) == value


def test_long_chains_need_no_large_stack():
    script = """if True:
        import threading, oddly
        programs = [
            "1" + " + 1" * 4999,
            "1" + " <= 1" * 1500,
            "0 if false else " * 1500 + "2",
            "def f(x) { if x == 0 { return 0 }" + " elif x == 1 { return 1 }" * 1500 + "; return 3 }; f(2)",
        ]
        threading.stack_size(2**19)
        threading.Thread(target=lambda: print(*map(oddly.evaluate, programs))).start()
    """
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True).stdout.split() == b"5000 True 2 3".split()
    )


def test_work_that_never_ticks_is_interrupted(monkeypatch):
    def stubborn(*operands):
        while True:
            with contextlib.suppress(Exception):
                sum(range(1000))

    monkeypatch.setattr(OPERATIONS["floor"], "run", stubborn)
    session = oddly.Session(limits=oddly.Limits(seconds=0.05))
    with pytest.raises(oddly.LimitError, match="--max-seconds"):
        session.run("kept = 1; floor(2)")
    assert "kept" not in session.names()


def test_work_that_never_ticks_is_interrupted_off_the_main_thread(monkeypatch):
    monkeypatch.setattr(OPERATIONS["floor"], "run", lambda *_: any(False for _ in itertools.count()))
    with ThreadPoolExecutor() as thread, pytest.raises(oddly.LimitError, match="--max-seconds"):
        thread.submit(oddly.Session(limits=oddly.Limits(seconds=0.05)).run, "floor(2)").result()


@pytest.mark.parametrize("program", ["40d20 + 30d7", "(10d6)d20", "P(2d2! > 70)", "P(d2! - d3! == 1)"])
@pytest.mark.parametrize("python", [sys.executable, "missing"])
def test_a_worker_gives_the_same_sum(monkeypatch, program, python):
    expected, delegated = oddly.evaluate(program), mock.Mock(wraps=platform.awaited)
    monkeypatch.setattr(THRESHOLDS, "worker_bits", 0)
    monkeypatch.setattr(platform, "awaited", delegated)
    monkeypatch.setattr(sys, "executable", python)
    if python != "missing":
        monkeypatch.setattr(platform, "LOST", ())
    assert oddly.evaluate(program) == expected and delegated.called == (python != "missing")


def test_ctrl_c_is_heard_during_a_long_product_and_ends_its_worker(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **named: started.append(popen(*given, **named)) or started[0]
    )
    session = oddly.Session(progress=lambda progress: started and signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        session.run("P(3000d100 > 150000)")
    assert started[0].returncode not in (None, 0)


def test_laying_out_a_result_counts_towards_the_time(command, monkeypatch):
    monkeypatch.setattr("oddly.shell.command.all_as_text", lambda *_, **__: any(False for _ in itertools.count()))
    status, out, errors = command("1", "--max-seconds", "0.05")
    assert (status, out) == (3, "") and "--max-seconds" in errors


@pytest.mark.skipif(sys.platform != "linux", reason="the size of a process is read from /proc")
def test_values_that_are_only_too_large_together(monkeypatch):
    monkeypatch.setattr("oddly.base.limits.BYTES_OF_LIBRARIES", 0)
    monkeypatch.setattr("oddly.base.limits.REPORT_INTERVAL", 0)
    with pytest.raises(oddly.LimitError, match="--max-memory"):
        oddly.Session(limits=oddly.Limits(memory=10**8)).run("\n".join(f"x{n} = [{n}] * 10^7" for n in range(9)))


@pytest.mark.parametrize("program", ["best(pig_choice(20))", "dreidel(players=2, coins=7, limit=inf).winner"])
def test_factors_are_freed_in_the_thread_that_made_them(monkeypatch, program):
    """SciPy leaks factors that are freed in any other thread."""
    made, freed, splu = [], [], lu.splu

    class Watched:
        def __init__(self, *arguments, **named):
            self.solve = splu(*arguments, **named).solve
            made.append(threading.current_thread())

        def __del__(self):
            freed.append(threading.current_thread())

    monkeypatch.setattr(lu, "splu", Watched)
    monkeypatch.setattr(THRESHOLDS, "most_sweeps", 0)
    oddly.evaluate(program)
    assert made and made == freed


def test_an_exact_answer_out_of_reach_names_digits():
    with pytest.raises(oddly.LimitError, match=r"26,929 states.*\n.*--digits"):
        oddly.Session(limits=oddly.Limits(states=10**5)).evaluate("dreidel(limit=inf).winner")


def test_files_outside_the_paths_cannot_be_reached(tmp_path):
    (inside := tmp_path / "in").mkdir()
    (tmp_path / "inner.odds").write_text("secret = 1")
    (inside / "ok.odds").write_text("fine = 2\nd6")
    (inside / "link.odds").symlink_to(tmp_path / "inner.odds")
    session = oddly.Session(paths=[inside])
    assert [result.value for result in session.run('use "ok.odds"; fine')] == [2]
    for name in ("../inner.odds", "link.odds", tmp_path / "inner.odds", "../missing.odds"):
        with pytest.raises(oddly.OddlyError, match="outside"):
            session.run(f'use "{name}"')
    with pytest.raises(oddly.OddlyError, match="may not read"):
        oddly.evaluate(f'use "{inside / "ok.odds"}"')


@pytest.mark.parametrize(
    "program", ["(1).__class__", '"".join', "pig.graph", "max.name", "__import__('os')", "sd(d6).square"]
)
def test_python_objects_cannot_be_reached(program):
    with pytest.raises(oddly.OddlyError):
        oddly.evaluate(program)


@pytest.mark.parametrize("damage", [b"", b"junk", b"1\n[]", None])
def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    driver.grammar.__wrapped__("oddly")
    [saved] = (tmp_path / "oddly").iterdir()
    written = saved.stat().st_mtime_ns
    assert driver.grammar.__wrapped__("oddly") and saved.stat().st_mtime_ns == written
    if damage is None:
        monkeypatch.setenv("XDG_CACHE_HOME", str(saved))
    else:
        saved.write_bytes(damage)
    monkeypatch.setattr("oddly.syntax.driver.grammar", driver.grammar.__wrapped__)
    assert oddly.evaluate("1 + 2 * 3") == 7


def test_small_queries_load_no_large_library():
    script = "import sys; from oddly.shell.command import main; main(['3d6; pig(); P(d6! > 9)']); print(*sys.modules)"
    for _ in range(2):  # the first run fills the cache
        loaded = subprocess.run(
            [sys.executable, "-c", script], capture_output=True, check=True, env=os.environ
        ).stdout.split()
    assert not {b"numpy", b"sympy", b"flint", b"rich", b"prompt_toolkit", b"matplotlib"} & set(loaded)


VALUES = [
    "0",
    "1",
    "-2",
    "1/2",
    "inf",
    "true",
    "none",
    '"a"',
    "[]",
    "[1, 2]",
    "{a: 1}",
    "d2",
    "2d3!",
    "pool(2d2)",
    "p",
    "n",
    "max",
    "adv",
]
VALUES += [
    "sd(d4)",
    "dist(d2)",
    "dist(d2!)",
    "plot(d2)",
    "p > 0",
    "[d2, 'a']",
    "(1 given d2 == n)",
    "pool(d2!)",
    "d(n)",
    "flip(p)",
]
SHAPES = [
    f"({{}}) {operator} ({{}})" for operator in ("+", "-", "*", "/", "//", "%", "^", "<", "==", "in", "..", "and")
]
SHAPES += [
    "({})[{}]",
    "({})[{}:]",
    "({})d({})",
    "2d({})kh({})",
    "d{{({}): {}}}",
    "[x for x in ({}) if ({})]",
    "{{({}): {}}}",
    "(d({})!, -({}))",
    "pool(2d({})!({}))",
    'f"{{ {} }}{{ {}:.1%}}"',
    "max({}, key = {})",
]
NAMES = [name for name, entry in oddly.Session().names().items() if name not in ("dreidel", "pig_race")]
CALLS = st.builds(
    lambda name, given: f"{name}({', '.join(given)})",
    st.sampled_from(NAMES),
    st.lists(st.sampled_from(VALUES), min_size=1, max_size=2),
)
ILL_TYPED = CALLS | st.builds(
    str.format, st.sampled_from(SHAPES), st.sampled_from(VALUES) | CALLS, st.sampled_from(VALUES)
)
WORDS = [
    *'()[]{},:;.=+-*!<\n"#',
    "d",
    "d6",
    "2",
    "x",
    " ",
    "if ",
    " else ",
    "def ",
    "for ",
    " in ",
    "kh",
    "..",
    "while ",
    "return ",
    "é",
    "\0",
]


@given(
    ILL_TYPED.map("symbol p; symbol n in 1..inf\n".__add__) | st.lists(st.sampled_from(WORDS)).map("".join) | st.text()
)
@settings(max_examples=600)
def test_any_text_gives_a_result_or_an_oddly_error(program):
    try:
        results = oddly.Session(limits=oddly.Limits(states=10**5, seconds=2)).run(program)
        assert isinstance(all_as_text(results, Style()) + as_json(results) + as_csv(results), str)
    except oddly.OddlyError as error:
        assert error_text(error).startswith("error: ")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is read on Linux only")
@pytest.mark.parametrize(("megabytes", "status"), [(200, 3), (330, 3), (700, 0)])
@pytest.mark.parametrize("program", ["best(pig_race(goal=10))", "dreidel(players=2, coins=14, limit=inf).winner"])
def test_a_cap_on_the_address_space(program, megabytes, status):
    capped = ["sh", "-c", f'ulimit -v {megabytes * 976}; exec "$@"', "sh", sys.executable, "-m", "oddly", program]
    done = subprocess.run(capped, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert done.returncode == status and ("address space" in done.stderr) == bool(status)


DAYS = "seen = []; last = 0\nfor i in 1..9 { last = d20; seen = [last + sum(seen)] + seen }\nseen"
WALKS = "x = 0; y = 0\nwhile abs(x) < 900 and abs(y) < 9 { x += d{-1, 1}; y += d{-1, 1} * (x % 2) }\nx"


@pytest.mark.parametrize(
    ("program", "said", "advice"),
    [
        (DAYS, r"loop on line 2, where `seen` has [\d,]+ values", "needs of `seen`"),
        (WALKS, r"loop on line 2, where `x` has [\d,]+ values, `y` has 17", "Cap `x`"),
        ("dreidel(coins=9)", r"loop of the library's dreidel.odds, where `purse` has", "needs of `purse`"),
    ],
)
def test_a_refusal_says_what_is_large(program, said, advice):
    with pytest.raises(oddly.LimitError, match=said) as caught:
        oddly.Session(limits=oddly.Limits(states=5000)).evaluate(program)
    assert advice in caught.value.hint and "--digits" not in caught.value.hint


def test_an_overflow_has_its_line(monkeypatch):
    monkeypatch.setattr(OPERATIONS["floor"], "run", mock.Mock(side_effect=OverflowError))
    with pytest.raises(oddly.LimitError, match="too large") as caught:
        oddly.evaluate("x = 1\nfloor(x)")
    assert caught.value.line == 2


def test_progress_says_what_is_large(monkeypatch):
    monkeypatch.setattr("oddly.base.limits.REPORT_INTERVAL", 0)
    said = []
    session = oddly.Session(progress=lambda report: report.done > 200 and not said and said.append(report.subject()))
    session.evaluate(WALKS.replace("900", "30"))
    assert re.fullmatch(r"the loop on line 2, where `x` has \d+ values, `y` has \d+", said[0])


@pytest.mark.parametrize(("query", "offered"), [("P(x > 0)", True), ("E(x)", False)])
def test_digits_are_offered_only_where_they_can_help(query, offered):
    with pytest.raises(oddly.LimitError, match="keeps growing") as caught:
        oddly.Session(limits=oddly.Limits(states=10**5)).evaluate(
            f"x = 1; while x > 0 and d9 > 1 {{ x += d3 - 2 + x // 99 }}\n{query}"
        )
    assert ("--digits" in caught.value.hint) == offered


@pytest.mark.parametrize(("options", "offers"), [((), 1), (("--digits", 9), 0)])
def test_a_long_exact_run_offers_digits_once_even_when_piped(options, offers, command, monkeypatch):
    for name in ("base.limits.REPORT_INTERVAL", "shell.terminal.QUIET_SECONDS", "shell.terminal.LONG_WAIT"):
        monkeypatch.setattr(f"oddly.{name}", 0)
    status, _, errors = command(*options, "P(dreidel(players=2, coins=9, limit=inf).winner == 1)")
    assert status == 0 and errors.count("--digits") == offers


def test_a_list_too_long_to_write_out_is_refused_where_it_is_needed():
    question = "P(sum(xs) > 3 and index(xs, 1) + 1 > 2)"
    with pytest.raises(oddly.LimitError, match="This list has") as caught:
        oddly.evaluate(f"xs = repeat(30, d20)\n{question}")
    assert caught.value.column == question.index("index") + 1
