"""The results that are finished are shown before a later error, a limit or Ctrl-C."""

import json
from fractions import Fraction

import pytest

import oddly
from oddly.base import Budget
from oddly.display.numbers import Style
from oddly.shell import repl
from oddly.shell.conversation import Conversation

MEAN = "E(d6): 7/2 = 3.5\n"
WALK = "def walk() { at = 0; while flip() { at += d{-1, 1} }; return at }\n"


@pytest.mark.parametrize(
    ("arguments", "status", "start"),
    [
        (["E(d6); 1/0; 3"], 1, MEAN),
        (["-e", "E(d6)", "-e", "1 +"], 1, MEAN),
        (["-e", "E(d6)", "-e", "2; 1/0", "-e", "3"], 1, MEAN + "\n2: 2\n"),
        (["--max-states", 100, "E(d6); d1000 * d1000"], 3, MEAN),
        (["for n in 0..1 { 1 / (1 - n) }"], 1, "1 / (1 - n) for n = 0: 1\n"),
        (["E(d6)\n:digits 3\n2\n1/0"], 1, MEAN + "\n2: 2\n"),
        (["1/0; E(d6)"], 1, ""),
    ],
)
def test_results_come_before_a_failure(command, arguments, status, start):
    got, output, errors = command(*arguments)
    assert (got, output) == (status, start) and errors.startswith("error: ")


@pytest.mark.parametrize(("last", "status"), [("output [nothing]", 1), ("output 1000d1000", 3)])
def test_anydice_outputs_come_before_a_failure(command, last, status):
    got, output, _ = command("--anydice", "--max-states", 100, f"output d2\n{last}")
    assert (got, output) == (status, command("--anydice", "output d2")[1])


@pytest.mark.parametrize("arguments", [["E(d6)\nE(d8)"], ["--anydice", "output d6\noutput d8"]])
def test_results_come_before_ctrl_c(command, monkeypatch, arguments):
    def begin(self, place):
        if place.line == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Budget, "begin", begin)
    status, output, errors = command(*arguments)
    assert (status, errors) == (130, "Stopped.\n") and "7/2" in output and "9/2" not in output


def test_a_result_is_shown_once_however_often_the_program_runs_for_its_digits(command):
    output = command("--digits", 3, WALK + "E(d6); 10^9 * P(walk() == 0); 1/0")[1]
    assert output.startswith(MEAN) and output.count("E(d6)") == output.count("~577350269.1") == 1


def test_data_is_whole_and_files_are_left_alone(command, tmp_path):
    status, output, _ = command("--json", "E(d6); 1/0")
    assert status == 1 and [entry["value"] for entry in json.loads(output)] == ["7/2"]
    assert command("--html", tmp_path / "a.html", "d6; 1/0")[:2] == (1, "")
    assert command("--plot", tmp_path / "a.svg", "d6; 1/0")[1].startswith("d6:\noutcome")
    assert not list(tmp_path.iterdir())


def test_a_session_has_the_results_of_a_failed_input_and_none_of_its_names():
    session = oddly.Session()
    with pytest.raises(oddly.OddlyError):
        session.run("x = 1; E(d6); 1/0")
    assert [result.value for result in session.finished] == [Fraction(7, 2)] and "x" not in session.names()
    session.run("2")
    assert session.finished == []


def test_the_repl_shows_them_once(capsys):
    talk = Conversation(oddly.Session(), Style())
    for piece, shown in [("E(d6); 1/0", MEAN), (":nothing", "")]:
        with pytest.raises(oddly.OddlyError):
            repl._reply(talk, piece)
        assert capsys.readouterr().out == shown


def test_a_document_shows_them_and_can_be_updated_again(command, tmp_path):
    (path := tmp_path / "a.md").write_text("```oddly\n> E(d6); 1/0\nerror: Old.\n```\n")
    assert command("test", "--update", path)[0] == 0
    mended = path.read_text()
    assert f"{MEAN}error: Cannot divide" in mended
    path.write_text(mended.replace("7/2", "9/2").partition("error")[0] + "error: Old.\n```\n")
    assert command("test", "--update", path)[0] == 0 and path.read_text() == mended
