"""The REPL is driven through a real pseudo-terminal, and the magics run in a real IPython."""

import io
import os
import re
import subprocess
import sys
from unittest import mock

import pytest

import oddly
from oddly.display.numbers import Style
from oddly.shell import repl

pexpect = pytest.importorskip("pexpect")


class Terminal:
    def __init__(self, folder, *options, **environment):
        environment = (
            os.environ | {"TERM": "xterm", "XDG_STATE_HOME": str(folder), "PROMPT_TOOLKIT_NO_CPR": "1"} | environment
        )
        self.child = pexpect.spawn(
            sys.executable, ["-m", "oddly", *options], cwd=folder, env=environment, encoding="utf-8", timeout=60
        )
        self.seen = ""
        self.ready()

    def ready(self):
        """This waits for a prompt, which turns bracketed paste on."""
        self.child.expect_exact("\x1b[?2004h")
        self.seen += self.child.before
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]|\r", "", self.child.before.rpartition("\x1b[?2004l")[2]).strip()

    def ask(self, keys):
        self.child.send(keys + "\r")
        return self.ready()

    def close(self):
        self.child.sendeof()
        self.child.expect(pexpect.EOF)
        return self.child.wait()


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    assert terminal.close() == 0 and "Traceback" not in terminal.seen


def test_a_conversation(terminal):
    assert "`x` is one roll" in terminal.ask("x = d6")
    assert terminal.ask("def f(n) {\rreturn n + x\r}") == ""
    assert terminal.ask("E(f(1))") == "9/2 = 4.5"
    assert "Did you mean `pig`?" in terminal.ask("pgi()")
    assert "compares the sum" in terminal.ask("P(4d6 >= 5)")
    assert terminal.ask("def r = d4") == ""
    assert re.search(r"f\(n\) +a function\nr +a recipe.*\nx +one roll", terminal.ask(":names"))
    assert terminal.ask(":roll 2d1 + 1") == "3"
    assert len(terminal.ask(":help").split("\n")) < 23
    assert "holds at 20" in terminal.ask(":help pig") and "total += roll" in terminal.ask(":source pig")
    assert ":full" in terminal.ask("1/3^70") and str(3**70) in terminal.ask(":full")
    assert "5 places" in terminal.ask(":digits 5") and "Did you mean `names`" in terminal.ask(":nmaes")
    assert re.search(r"\x1b\[[0-9;]*35[0-9;]*md6", terminal.seen)


def test_a_warning_stands_under_the_result(tmp_path):
    terminal = Terminal(tmp_path, "--anydice")
    for _ in range(2):  # Python would show it only once
        assert re.search(r"(?s)outcome.*\nwarning: .*explode depth", terminal.ask("output [explode d2]"))
    terminal.close()


def test_saving_and_loading(terminal):
    terminal.ask("def a = 41")
    terminal.ask("1 / 0")
    assert "Saved 1 input" in terminal.ask(":save mine.odds") and "exists already" in terminal.ask(":save mine.odds")
    terminal.ask(":reset")
    assert "Nothing is called" in terminal.ask("a")
    terminal.ask(":load mine.odds")
    assert terminal.ask("a + 1") == "42"


def test_a_conversation_in_anydice(tmp_path, command):
    terminal = Terminal(tmp_path, "--anydice", "--set", "FACES=[3, 3]")
    assert terminal.ask("function: twice N:n\r{\rresult: 2 * N\r}") == ""
    assert terminal.ask(":roll [twice dFACES]") == "6"
    assert terminal.ask('if 0 { output 1 }\relse { output d{} named "no" }') == "no: the empty die"
    assert "[highest N:n of D:d]" in terminal.ask(":help highest")
    terminal.ask('output [twice 1@FACES] named "six"')
    assert "Saved" in terminal.ask(":save mine.anydice") and terminal.close() == 0
    assert command(tmp_path / "mine.anydice", "--csv")[1].splitlines()[1:] == ["no,,,,", "six,6,1,1,1"]


def test_what_was_saved_runs(tmp_path, command):
    terminal = Terminal(tmp_path, "--set", "goal=1", "--set", "side=up")
    pasted = ":digits 4\nx = 0; while flip() { x += d{-1, 1} }\nP(x == goal)\n:digits off\nside"
    assert re.search(
        r'4 places.\n~0.1547 .*\n.*\nAnswers are exact.\n"up"', terminal.ask(f"\x1b[200~{pasted}\x1b[201~")
    )
    terminal.ask(":save mine.odds")
    terminal.close()
    status, out, _ = command(tmp_path / "mine.odds")
    assert status == 0 and "~0.1547" in out and '"up"' in out


def test_saving_never_empties_a_file(terminal, tmp_path):
    (path := tmp_path / "mine.odds").write_text("def kept = 1")
    os.write(terminal.child.child_fd, b"x = 'caf\xe9' ")
    assert "0xE9 is not UTF-8" in terminal.ask("")
    assert "nothing to save" in terminal.ask(":save! mine.odds") and path.read_text() == "def kept = 1"
    terminal.ask("def other = 2")
    assert "Saved 1" in terminal.ask(":save! mine.odds") and path.read_text() == "def other = 2\n"


def test_with_no_console_it_reads_plain_lines(monkeypatch, capsys):
    monkeypatch.setattr(repl, "NO_CONSOLE", (LookupError,))
    monkeypatch.setattr(repl, "PromptSession", mock.Mock(side_effect=LookupError))
    monkeypatch.setattr("sys.stdin", io.StringIO("(6 *\n7)\n"))
    assert repl.repl(oddly.Session(), Style(), {}) == 0 and "> . 42" in capsys.readouterr().out


def test_an_else_may_follow_whether_typed_or_pasted(terminal):
    assert terminal.ask("if 1 > 2 { y = 1 }\relse { y = 2 }") == "" and terminal.ask("y") == "2"
    assert terminal.ask("if y > 1 { y }\r") == "2"
    assert terminal.ask('"a" if y == 1\relse "b"') == '"b"'
    assert terminal.ask("\x1b[200~z = 3\nif z > 5 { z = 0 }\nelse { z += 1 }\nz\x1b[201~") == "4"


def test_completion(terminal):
    for keys, shown in (("E(disadvantage_o\t", "dvantage"), ("(d2)) + E(pig(rol\t", "ls=")):
        terminal.child.send(keys)
        terminal.child.expect_exact(shown)
    assert terminal.ask("1))") == "235/48 ≈ 4.89583"
    terminal.child.send("len(permut\t")
    terminal.child.expect_exact("ations")
    assert terminal.ask("(1..3))") == "6"


def test_ctrl_c_stops_long_work_and_keeps_definitions(terminal):
    terminal.ask("def kept = 7")
    terminal.child.send("dreidel(coins=12)\r")
    terminal.child.expect("Exploring states|Stepping")
    terminal.child.sendintr()
    assert "Stopped" in terminal.ready() and terminal.ask("kept") == "7"


def test_history_lasts_and_no_color_is_honoured(tmp_path):
    first = Terminal(tmp_path, NO_COLOR="1")
    first.ask("6 * 7")
    first.ask("oops")
    first.close()
    assert not re.search(r"\x1b\[(?:[0-9]+;)*[39][0-7](?:;[0-9]+)*m", first.seen)
    second = Terminal(tmp_path)
    second.child.expect(">")
    assert second.ask("\x1b[A\x1b[A") == "42"
    second.close()


def test_ipython(tmp_path):
    (script := tmp_path / "cells.py").write_text(
        "from IPython.utils.capture import capture_output\n"
        "shell = get_ipython()\n"
        "shell.run_cell('%load_ext oddly')\n"
        "with capture_output() as shown:\n"
        "    shell.run_cell('%%oddly\\ndef hit = d{1, 2}\\nhit\\nsymbol p\\nP(flip(p) and flip(p))')\n"
        "print([sorted(output.data) for output in shown.outputs], shown.outputs[1].data['text/latex'])\n"
        "shell.run_cell('mean = %oddly E(hit + d{3})\\nprint(repr(mean))')\n"
        "shell.run_cell('%%oddly\\nP(coin == 1)')\n"
        "with capture_output() as shown:\n"
        "    shell.run_cell('%%oddly\\nfor n in [2] { p^n }\\n1/0')\n"
        "print('Finished', shown.outputs[0].data['text/markdown'].split())\n"
        "print(shell.run_cell('%oddly hti').success)\n"
    )
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    out = subprocess.run(
        [sys.executable, "-m", "IPython", script], capture_output=True, text=True, env=environment
    ).stdout
    assert "[['text/html', 'text/plain'], ['text/latex'," in out and "p^{2}" in out and "Fraction(9, 2)" in out
    assert "error: This can never be true" in out and re.search(r"Finished .*for.*2:.*p\^\{2\}", out)
    assert "Did you mean `hit`?" in out and "Traceback" not in out and out.strip().endswith("False")
