"""A slow run says once which line is slow. The clock here moves only when it is read, so nothing is timed."""

import itertools
from types import SimpleNamespace

import pytest

from oddly.api.session import Session
from oddly.base import Source
from oddly.display.numbers import Style
from oddly.shell import repl
from oddly.shell.conversation import Conversation
from oddly.shell.terminal import ProgressLine
from oddly.syntax.parser import parse

GAME = "def game() { at = 0; for i in 1..60 { at = (at * d6 + d4) % 31 }; return at }\n"
CHOICE = "def pick() { at = 0; for i in 1..30 { at = (at * d6 + choose([1, 2])) % 31 }; return at }\n"
OUTPUTS = "output d2\nloop N over {1..300} { output N }\n"
BOUNDS = "With --digits 9, proven bounds may come much sooner."
SIMULATE = "For a simulated answer, write `estimate(P(...))` or `estimate(E(...))`."


@pytest.fixture(autouse=True)
def counting_clock(monkeypatch):
    readings = itertools.count()
    monkeypatch.setattr("oddly.shell.terminal.time", SimpleNamespace(monotonic=lambda: next(readings) / 5))
    monkeypatch.setattr("oddly.base.limits.REPORT_INTERVAL", 0)


@pytest.mark.parametrize(
    ("arguments", "slow", "hint"),
    [
        ([GAME + "1\nP(game() > 3)\nP(game() > 4)"], "3 is slow: P(game() > 3)", f"{BOUNDS} {SIMULATE}"),
        (["--digits", 4, GAME + "P(game() > 3)"], "2 is slow: P(game() > 3)", SIMULATE),
        ([CHOICE + "best(pick())"], "2 is slow: best(pick())", BOUNDS),
        (["--digits", 4, CHOICE + "best(pick())"], "2 is slow: best(pick())", "Try smaller numbers first, to see"),
        (["--anydice", OUTPUTS], "2 is slow: loop N over {1..300} { output N }", BOUNDS + "\n"),
    ],
)
def test_a_slow_run_names_its_line_once_and_says_what_to_try(command, arguments, slow, hint):
    status, output, errors = command(*arguments)
    assert status == 0 and "slow" not in output
    assert errors.startswith(f"note: Line {slow}\nhint: {hint}") and errors.count("\n") == 2


def test_a_quick_run_says_nothing(command):
    assert command("1 + 1") == (0, "2\n", "")


def test_the_file_is_named_and_several_programs_are_one_run(command, tmp_path):
    (path := tmp_path / "game.odds").write_text(GAME + "P(game() > 3)")
    errors = command(path, "P(game() * game() > 4)")[2]
    assert errors.startswith(f"note: Line 2 of {path} is slow") and errors.count("note:") == 1


def test_the_line_that_took_longest_is_named_and_not_the_one_that_is_running(capsys):
    progress = ProgressLine("oddly")
    slow, running = (statement.span for statement in parse(Source("1\n2")))
    for place in [slow] * 40 + [running] * 20:
        progress.look(place)
    assert capsys.readouterr().err.startswith("note: Line 1 is slow")


def test_the_repl_names_its_own_command(capsys):
    repl._reply(Conversation(Session(), Style()), GAME + "P(game() > 3)")
    assert "hint: With :digits 9," in capsys.readouterr().err
