"""AnyDice programs are run from Python, at the command line and in documents."""

import csv
import io
import json
import warnings
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import oddly

PROGRAM = '\\ Coins \\\n\n\\ Toss\nthem. \\\noutput 2d2 named "=two <b>"\noutput d{} named "none"\noutput d2\n'


@pytest.fixture
def saved(tmp_path):
    (path := tmp_path / "coins.anydice").write_text(PROGRAM)
    return path


def test_a_session_keeps_what_worked():
    session = oddly.Session(language="anydice")
    assert session.run('X: 2d2 function: f N:n { result: -N } set "position order" to "lowest first"') == []
    with pytest.raises(oddly.OddlyError):
        session.run('X: 9 function: f N:n { result: 0 } set "position order" to "highest first" output Y')
    assert session.evaluate("output [f 1@X]") == {-2: Fraction(1, 4), -1: Fraction(3, 4)}
    assert {name for name, entry in session.names().items() if entry.own} == {"X", "f ?"}
    session.reset()
    assert "X" not in session.names()


def test_an_output_is_a_distribution():
    [result] = oddly.Session(language="anydice").run("output NdFACES", N=2, FACES=[0, 3])
    assert (result.kind, result.value.mean(), result.value.at_least(3)) == ("output", 3, Fraction(3, 4))
    assert oddly.evaluate("E(d(x) + d(x))", x=result.value) == 6


@pytest.mark.parametrize(
    ("program", "values", "message"),
    [
        ("output 1", {"N": 1}, "never mentions"),
        ("N: 2 output N", {"N": 1}, "sets it itself"),
        ("function: f { result: N } N: 2 output [f]", {"N": 1}, "sets it itself"),
        ("if 1 { N: 2 } output N", {"N": 1}, "sets it itself"),
        ("loop N over {2} { output N }", {"N": 1}, "sets it itself"),
        ("function: f N:n { result: N } output [f 2] \\ N \\", {"N": 1}, "never mentions"),
        ("output N", {"N": 0.5}, "no value like"),
    ],
)
def test_a_value_that_would_be_lost_is_refused(program, values, message):
    with pytest.raises(oddly.OddlyError, match=message):
        oddly.Session(language="anydice").run(program, **values)


def test_an_unknown_language_is_refused():
    with pytest.raises(oddly.OddlyError, match='"oddly" or "anydice"'):
        oddly.Session(language="troll")


@pytest.mark.parametrize("program", [PROGRAM, "output 3d6", "X: d6\nloop N over {1..3} { output NdX }"])
def test_a_pasted_program_is_told_how_to_run(program):
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.evaluate(program)
    assert all(way in caught.value.hint for way in ("--anydice", "`.anydice`", 'language="anydice"'))


def test_an_output_of_the_programs_own_is_not_taken_for_anydice():
    with pytest.raises(oddly.OddlyError) as caught:
        oddly.evaluate("output = 3\noutput + missing")
    assert "--anydice" not in (caught.value.hint or "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_ending_or_the_option_chooses_the_language(command, saved, encoding):
    saved.write_text(PROGRAM, encoding=encoding, newline="\r\n")
    status, out, _ = by_ending = command(saved)
    assert status == 0 and out.startswith("=two <b>:\noutcome") and "\nnone: the empty die\n" in out
    assert by_ending == command("--anydice", PROGRAM) == command("--anydice", saved.rename(saved.with_suffix(".odds")))


def test_text_after_a_file_is_in_its_language(command, tmp_path):
    (path := tmp_path / "rules.anydice").write_text("function: twice N:n { result: 2 * N + BONUS }")
    status, out, _ = command(path, "output [twice 3]", "--set", "BONUS=1", "--csv")
    assert (status, out) == (0, "output,outcome,probability,numerator,denominator\noutput 1,7,1,1,1\n")


def test_a_setting_may_be_read_only_by_the_text_after_a_file(command, saved):
    assert command(saved, "output EXTRA", "--set", "EXTRA=4", "--csv")[1].endswith(",4,1,1,1\n")


def test_exports(command, saved):
    rows = list(csv.reader(io.StringIO(command(saved, "--csv")[1])))
    assert rows[1] == ["'=two <b>", "2", "0.25", "1", "4"] and rows[4] == ["none", "", "", "", ""] and len(rows) == 7
    two, none, _ = json.loads(command(saved, "--json")[1])
    assert two["value"]["outcomes"][1] == {"outcome": 3, "probability": "1/2"}
    assert none == {"source": "none", "kind": "distribution", "value": {"outcomes": []}}


def test_a_handout_has_the_comments_as_wording(command, saved):
    page = command(saved, "--html")[1]
    assert "<h1>Coins</h1>" in page and "<h2>Toss them.</h2>" in page and "<b>" not in page


def test_a_plot_has_every_output(command, saved):
    assert command(saved, "--plot", picture := saved.with_suffix(".svg"))[0] == 0
    assert {"=two <b>", "output 3"} <= set(ElementTree.parse(picture).getroot().itertext())


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["output [explode d6]", "--strict"], 1, "warning: The explode depth is 2"),
        (["output 9d100", "--max-states", "10"], 3, "--max-states"),
        (["output 1", "--show-ir"], 2, "not compiled"),
        (["output d{}", "--plot", "never.png"], 1, "error: "),
    ],
)
def test_the_exit_status(command, arguments, status, said):
    got, _, errors = command("--anydice", *arguments)
    assert got == status and said in errors


def test_a_plot_of_many_outputs_has_room_for_them(command, tmp_path, recwarn):
    program = 'loop N over {1..70} { output d10 + N named "bonus [N]" }'
    assert command("--anydice", program, "--plot", picture := tmp_path / "many.svg")[0] == 0 and not recwarn
    assert {"bonus 1", "bonus 59", "and 11 more"} <= set(ElementTree.parse(picture).getroot().itertext())


def test_a_deviation_with_wide_bounds_is_not_given_as_proven(command):
    out = command("--anydice", "--digits", "5", "D: d{0, 1} loop I over {1..14} { D: D * D } output D * 10^20")[1]
    assert "sd [0" in out


def test_an_update_reads_an_example_in_its_own_language_only(command, tmp_path):
    (page := tmp_path / "page.md").write_text(text := "```oddly\n> output 3\n3\n```\n")
    assert command("test", "--update", page)[0] != 0 and page.read_text() == text


def test_a_document_runs_and_updates_blocks_with_a_prompt(command, saved):
    quoted = "```anydice\noutput not run\n```\n"
    block = "```anydice\n> :load coins.anydice\n> X: {}\n> output dX\n{old}```\n```oddly\n> 1 + 1\n2\n```\n"
    (page := saved.with_suffix(".md")).write_text(quoted + block.replace("{old}", "old: the empty die\n"))
    assert command("test", page)[0] == 1 and command("test", "--update", page)[0] == 0
    assert page.read_text() == quoted + block.replace("{old}", "output 1: the empty die\n")


CUT_OFF = "output [explode d2]"


def test_python_gets_a_warning_at_the_callers_line():
    with pytest.warns(oddly.OddlyWarning, match="explode depth") as caught:
        oddly.Session(language="anydice").run(CUT_OFF)
    assert caught[0].filename == __file__


def test_a_warning_made_an_error_leaves_the_session_as_it_was():
    session = oddly.Session(language="anydice")
    session.run("X: 1")
    with warnings.catch_warnings(action="error"), pytest.raises(oddly.OddlyWarning):
        session.run(f"X: 2 {CUT_OFF}")
    assert session.evaluate("output X") == {1: 1}


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"]])
def test_the_command_line_warns_on_standard_error(command, form):
    status, out, err = command("--anydice", *form, CUT_OFF)
    assert status == 0 and "warning" not in out and err.startswith("warning: The explode depth")
    assert command("--anydice", "--strict", *form, CUT_OFF) == (1, out, err)


def test_a_document_saved_without_the_warning_passes_unless_strict(command, tmp_path):
    (path := tmp_path / "lesson.md").write_text(f"```anydice\n> {CUT_OFF}\n{command('--anydice', CUT_OFF)[1]}```\n")
    assert command("test", path)[0] == 0
    assert command("test", "--strict", path)[0] == 1
