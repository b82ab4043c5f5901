import csv
import errno
import io
import json
import ntpath
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from xml.etree import ElementTree

import pytest

import oddly
from oddly.base.errors import Source
from oddly.syntax import files

ODDLY = [sys.executable, "-m", "oddly"]
PROGRAM = '# Café\ndef f(n) {\n\treturn n d6 - 1\n}\nP(f(2) >= 7 and "x" != "y")\n'
TYPESET = PROGRAM.replace(" - ", "\xa0– ").replace(">=", "≥").replace('"x"', "“x”").replace('"y"', "‘y’")
HOSTILE = '"<b>&[red]$x$\x1b[31m"'


@pytest.mark.parametrize(
    "data",
    [
        PROGRAM.encode(),
        PROGRAM.encode("utf-8-sig"),
        PROGRAM.encode("utf-16"),
        PROGRAM.encode("utf-16-be"),
        PROGRAM.replace("\n", "\r\n").encode(),
        PROGRAM.replace("\n", "\r").encode(),
        PROGRAM.rstrip().encode(),
        TYPESET.encode(),
    ],
)
def test_files_as_people_save_them(command, tmp_path, data):
    (path := tmp_path / "game.odds").write_bytes(data)
    assert command(path) == (0, "5/12 ≈ 41.67%\n", "")


def test_an_older_encoding_is_named(command, tmp_path):
    (path := tmp_path / "game.odds").write_bytes(PROGRAM.encode("cp1252"))
    status, _, errors = command(path)
    assert status == 1 and "line 1 has the byte 0xE9" in errors and "UTF-8" in errors


def test_use_finds_files_beside_the_program_and_reports_cycles(command, tmp_path):
    for name, text in {
        "a": 'use "b.odds"\nE(hit)',
        "b": "def hit = d4",
        "c": 'use "d.odds"',
        "d": 'use "c.odds"',
        "e": 'use "z.odds"',
    }.items():
        (tmp_path / f"{name}.odds").write_text(text)
    assert command(tmp_path / "a.odds")[1] == command(tmp_path / "b.odds", "E(hit)")[1] == "5/2 = 2.5\n"
    assert "cycle: d.odds uses c.odds uses d.odds" in command(tmp_path / "c.odds")[2]
    assert "no file 'z.odds'" in command(tmp_path / "e.odds")[2]


@pytest.mark.parametrize(
    ("arguments", "out"),
    [
        (["P(2d6 == 7)", "--counts"], "6/36 ≈ 16.67%"),
        (["--set", "n=2", "--set", "side=up", "[n / 3, side]"], '[2/3, "up"]'),
        (["-1 + E(d3)"], "1"),
        (["-e", "-2^2"], "-4"),
        (["1/3^70", "--full"], f"1/{3**70} ≈ 3.99496e-34"),
        (["P(d{1: 1, 2: 10^30} == 1)", "--full"], f"1/{10**30 + 1} ≈ 1.000e-28%"),
        (["P(d(10^6) > 1)"], "999999/1000000 > 99.99%"),
        (["x = 0; while flip() { x += d{-1, 1} }; P(x == 1)", "--digits", "4"], "~0.1547 ≈ 15.47%"),
    ],
)
def test_options(command, arguments, out):
    assert command(*arguments)[1].split("\n")[0] == out


@pytest.mark.parametrize(
    "arguments",
    [
        ["--what"],
        ["3d6", "+", "2"],
        ["missing.odds"],
        ["d6", "--digits", "0"],
        ["n", "--set", "n"],
        ["n", "--set", "n=d6"],
        ["d6", "--plot", "x.gif"],
        ["test"],
    ],
)
def test_a_wrong_call_has_status_2(command, arguments):
    assert command(*arguments)[:2] == (2, "")


def test_json(command):
    program = "d2; P(true); 10^20; {1: 1/2}; d2!; symbol p; P(flip(p) and flip(p))"
    die, sure, large, sweep, endless, formula = json.loads(command(program, "--json")[1])
    assert die["value"] == {"outcomes": [{"outcome": n, "probability": "1/2"} for n in (1, 2)]}
    assert (sure["value"], large["value"], sweep["value"]) == ("1", str(10**20), {"1": "1/2"})
    assert endless["value"]["other"] == f"1/{2**20}"
    assert formula["value"] == {"formula": "p^2", "latex": "p^{2}"} and formula["assumptions"] == "p >= 0 and p <= 1"
    [bounds] = json.loads(command("x = 0; while flip() { x += d{-1, 1} }; P(x == 0)", "--json", "--digits", "3")[1])
    assert bounds["value"].keys() == {"low", "high"}


@pytest.mark.parametrize(
    ("program", "latex"),
    [
        ("symbol critical; symbol hit; critical * hit", r"\mathit{critical} \cdot \mathit{hit}"),
        ("symbol p1; symbol p_1; p1 - p_1^2", r"\mathit{p1} - p_{1}^{2}"),
        ("symbol _; symbol a__b; _ + a__b", r"\mathit{\_} + \mathit{a\_\_b}"),
        ("symbol alpha; symbol p_hat; alpha * p_hat", r"\alpha p_{\mathit{hat}}"),
        ("symbol шанс; шанс", r"\text{шанс}"),
        ("symbol p; p * 10^5000", "1" + "0" * 5000 + " p"),
        ("symbol p; p > -1/10^5000", r"p > - \frac{1}{1" + "0" * 5000 + "}"),
    ],
    ids=lambda text: text[:40],
)
def test_latex_keeps_names_and_long_numbers(command, program, latex):
    assert json.loads(command(program, "--json")[1])[0]["value"]["latex"] == latex


def test_csv_has_nothing_that_a_spreadsheet_would_run(command):
    rows = list(csv.reader(io.StringIO(command('d{"=1+1", " @x", -2, "a,b"}', "--csv")[1])))
    assert [row[0] for row in rows] == ["outcome", "-2", "' @x", "'=1+1", "a,b"] and rows[1][1:] == ["0.25", "1", "4"]
    assert '61,20,"[""roll"", ""hold""]"'.partition(",")[2] in command("strategy(pig_choice())", "--csv")[1]


@pytest.mark.parametrize(
    "program", ["d{{{0}, 1}}", "{{({0}): 1}}", "assert false, {0}", "{0} + 1", "plot(d{{{0}}})", "{0}; {0}"]
)
def test_text_cannot_steer_a_terminal(command, program):
    shown = "".join(command(program.format(HOSTILE))[1:])
    assert "\x1b" not in shown and "[red]$x$\\x1b" in shown


def test_text_stays_text_in_html_and_svg(tmp_path):
    die = oddly.evaluate(f"d{{{HOSTILE}, 'b'}}")
    assert "&lt;b&gt;&amp;" in die._repr_html_() and "<b>" not in die._repr_html_()
    die.plot().save(tmp_path / "die.svg")
    assert any("<b>&[red]$x$" in text for text in ElementTree.parse(tmp_path / "die.svg").getroot().itertext())


@pytest.mark.parametrize(
    "program",
    [
        "3d6",
        "d6!",
        "plot(compare(adv(), d20), at_least=true)",
        "{n: E(n d6kh1) for n in 1..5}",
        "sample(20, pig(), seed=1)",
        "{a: {}, b: {1: 2}}",
        "{a: {}, b: {x: 2}}",
        "strategy(pig_race(goal=25))",
        "symbol p; P(binomial(3, p) == 2)",
    ],
)
def test_pictures(command, tmp_path, program):
    assert command(program, "--plot", tmp_path / "out.png")[0] == 0
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("subject", "cause"),
    [("{a: {}}", "empty"), ("{}", "empty"), ("sample(0, d6)", "empty"), ("{1: 10^308, 2: -10^308}", "too large")],
)
def test_what_cannot_be_plotted(command, subject, cause):
    status, _, errors = command(f"plot({subject})")
    assert status == 1 and cause in errors


def test_a_persons_matplotlib_settings_change_no_picture(tmp_path):
    import matplotlib

    plot, theirs = oddly.evaluate("plot(d6)"), {"axes.facecolor": "red", "savefig.bbox": "tight", "text.usetex": True}
    plot.save(tmp_path / "plain.png")
    with matplotlib.rc_context(theirs):
        plot.save(tmp_path / "styled.png")
        assert matplotlib.rcParams["axes.facecolor"] == "red"
    assert (tmp_path / "plain.png").read_bytes() == (tmp_path / "styled.png").read_bytes()


@pytest.mark.parametrize("program", ["pig()", "plot(10d6)", "100d6", "{n: E(pig(rolls=n)) for n in 1..4}"])
def test_a_narrow_window(command, monkeypatch, program):
    monkeypatch.setenv("COLUMNS", "36")
    assert max(len(line) for line in command(program)[1].split("\n") if not line.startswith(("mean", "("))) <= 36


def test_standard_input_and_an_output_that_is_not_utf_8():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(ODDLY, input='d{"ג": 1, "b": 2}\nP(d3 == 1)'.encode(), capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"###" in done.stdout and b"\\u05d2" in done.stdout and b"1/3 about 33.33%" in done.stdout


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_an_encoding_changes_no_meaning(encoding):
    def shown(*arguments):
        return subprocess.run(
            [*ODDLY, *arguments], capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}
        )

    assert "é≈ג" in shown('d{"é≈ג"}', "--csv").stdout.decode()
    assert json.loads(shown('"é≈ג"', "--json").stdout.decode())[0]["value"] == "é≈ג"
    assert shown('"≈█"').stdout.strip() == rb'"\u2248\u2588"'
    own_marks = shown("3d6; 1/3^70; sd(d6); plot(compare(d4, d6)); plot(d6); d{1: 1, 2: 3^70}").stdout
    assert b"~" not in own_marks and b"\\u" not in own_marks


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("3d6 > /dev/full", 1, "No space left"),
        ("300d6 --full --csv > /dev/full", 1, "No space left"),
        ("--version > /dev/full", 1, "No space left"),
        ("3d6 >&-", 1, "output is closed"),
        ("<&-", 1, "input is closed"),
        ("0> /dev/null", 1, "Cannot read standard input"),
        ("3d6 <&- 2>&-", 0, ""),
        ("oops 2>&-", 1, ""),
        ("1..10^12 2> /dev/full", 3, ""),
    ],
)
def test_streams_that_fail(line, status, cause):
    done = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *ODDLY], capture_output=True, text=True)
    assert done.returncode == status and cause in done.stderr and "Error" not in done.stderr
    assert "error" not in done.stdout


def test_a_closed_pipe_on_windows_is_quiet(command, monkeypatch):
    monkeypatch.setattr("oddly.shell.command.write", mock.Mock(side_effect=OSError(errno.EINVAL, "Invalid argument")))
    monkeypatch.setattr("oddly.shell.command.abandon", mock.Mock())
    assert command("1")[0] == 1
    monkeypatch.setattr("sys.platform", "win32")
    assert command("1") == (0, "", "")


@pytest.mark.parametrize("name", [r"\\host\share\a.odds", "//host/share/a.odds", r"\\?\UNC\host\share\a.odds"])
def test_a_windows_share_is_not_even_resolved(monkeypatch, name):
    resolve = mock.Mock()
    monkeypatch.setattr(ntpath, "realpath", resolve)
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    with pytest.raises(oddly.OddlyError, match="outside"):
        files.find_program(name, Source(""), [r"C:\games"])
    resolve.assert_not_called()


def test_a_program_can_set_its_digits(command, tmp_path):
    endless = "P(isqrt(geometric(1/2) - 1) % 2 == 1)"
    assert command("-e", f":digits 4\n{endless}")[1].startswith("~0.4394 ≈")
    assert command("-e", f":digits off\n{endless}", "--digits", "4")[0] == 3
    session = oddly.Session(digits=3, paths=[tmp_path])
    (tmp_path / "used.odds").write_text(":digits 5")
    with pytest.raises(oddly.OddlyError):
        session.run(":digits 6\n1 / 0")
    assert session.run('use "used.odds"') == [] and session.digits == 3
    assert session.run(":digits 6") == [] and session.digits == 6


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*ODDLY, "300d6", "--full"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_engine_knows_no_library_name():
    names = {name for name, entry in oddly.Session().names().items() if entry.source}
    names -= {"list", "map", "set", "range"}  # these are kinds of value and an operator too
    names -= {"tuple", "dict", "Counter"}  # and these are Python's own types, in the code that the translator writes
    for layer in ("engine", "ir", "lint", "lower", "maths", "optimise", "symbolic", "values"):
        for path in (Path(oddly.__file__).parent / layer).rglob("*.py"):
            assert not [name for name in names if f'"{name}"' in path.read_text(encoding="utf-8")], path


def test_a_setting_is_for_all_the_programs_of_a_call(command, tmp_path):
    library = tmp_path / "lib.odds"
    library.write_text("def hit(bonus) = d20 + bonus >= 15\ndef level() = bonus")
    assert command(library, "hit(bonus + 20) and level() == 3", "--set", "bonus=3", "--csv")[1].count("true,1") == 1
    assert "sets it itself" in command(library, "bonus = 1; level()", "--set", "bonus=3")[2]
    library.write_text("def hit(bonus) = d20 + bonus >= 15")
    assert command(library, "E(hit(bonus))", "--set", "bonus=3")[1] == "9/20 = 0.45\n"
    assert "never mentions" in command(library, "E(hit(1))", "--set", "bonus=3")[2]
