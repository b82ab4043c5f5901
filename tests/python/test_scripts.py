"""Whole simulations in `scripts/` have cases in their opening comments, in the form of `test_cases`."""

import ast
import codecs
import re
from fractions import Fraction
from pathlib import Path

import pytest

import oddly
from oracle.simulations import verdict
from test_cases import matches

SCRIPTS = Path(__file__).with_name("scripts")
TURN = Path(__file__).parents[2] / "docs" / "pig_turn.py"
SLOW = ("all_the_same", "duel_class", "yahtzee_counter", "risk_battle")


def cases():
    for path in sorted(SCRIPTS.glob("*.py")):
        for place, case in enumerate(re.finditer(r"(?m)^# (.*) ([=~!])> (.*)", path.read_text(encoding="utf-8"))):
            marks = [pytest.mark.slow] * (path.stem in SLOW)
            yield pytest.param(path, *case.groups(), id=f"{path.stem}:{place}", marks=marks)


@pytest.mark.parametrize(("path", "question", "mark", "want"), list(cases()))
def test_script(path, question, mark, want):
    session, program = oddly.Session(paths=[SCRIPTS]), f'use "{path.name}"\n{question}'
    if mark == "!":
        with pytest.raises(oddly.OddlyError, match=want) as caught:
            session.evaluate(program)
        assert "# refused here" in path.read_text(encoding="utf-8").split("\n")[caught.value.line - 1]
    else:
        assert matches(session.evaluate(program), ast.parse(want, mode="eval").body, want)


@pytest.mark.parametrize("seeds", [range(30), pytest.param(range(30, 600), marks=pytest.mark.slow)], ids=str)
def test_a_generated_script_gives_what_every_path_through_it_gives(seeds):
    verdicts = list(map(verdict, seeds))
    assert verdicts.count("same") > 2 * verdicts.count("refused") > 0


def test_a_file_is_never_run(command, tmp_path):
    mark = tmp_path / "ran"
    (path := tmp_path / "sim.py").write_text(f"open({str(mark)!r}, 'w')\n{TURN.read_text()}\nraise SystemExit")
    assert command(path, "P(turn(1) == 0)")[:2] == (0, "1/6 ≈ 16.67%\n")
    assert not mark.exists()


def test_text_that_no_function_uses_cannot_be_read(tmp_path):
    (tmp_path / "bot.py").write_text("KEYS = {'a': 'hunter2'}\nN = 3\nSIDES = 'ht'\ndef sides():\n    return SIDES\n")
    (session := oddly.Session(paths=[tmp_path])).evaluate('use "bot.py"')
    assert session.evaluate("[N, SIDES]") == (3, "ht")
    assert "KEYS" not in session.names()


def test_every_kind_of_question_works_on_a_script(command):
    _, shown, errors = command(
        TURN,
        "argmax({hold: E(turn(hold)) for hold in 15..25}); tree(turn(2)); explain(P(turn(3) == 0)); sample(2, turn(0))",
    )
    assert "[20, 21]" in shown and "roll is 6" in shown and "7/36" in shown and not errors
    assert command(TURN, "estimate(E(turn(1)))")[1].startswith("3.3")
    assert command("--show-ir", TURN, "E(turn())")[1].count("def turn(") == 1
    assert "7/36" in command(TURN, "P(turn(3) == 0)", "--markdown")[1]


def test_the_printed_translation_is_a_program(command):
    status, printed, _ = command(TURN, "--show-oddly")
    assert status == 0 and "    while total < hold {\n        roll = randint(1, 6)\n" in printed
    assert oddly.evaluate(f"{printed}\nE(turn())") == Fraction(492303203, 60466176)


def test_a_function_has_its_own_heading_and_help(tmp_path):
    (tmp_path / "sim.py").write_text('def f(a, b=1 + 2):\n    """Add them."""\n    return a + b\n')
    (session := oddly.Session(paths=[tmp_path])).evaluate('use "sim.py"')
    assert (session.names()["f"].signature, session.names()["f"].doc) == ("f(a, b=1 + 2)", "Add them.")


def test_the_printed_translation_has_nothing_of_the_driver(command):
    assert command(SCRIPTS / "craps_pass.py", "--show-oddly")[1].endswith("    }\n}\n")


def test_a_script_alone_says_what_to_ask(command):
    status, _, errors = command(TURN)
    assert status == 1 and "'E(turn())'" in errors


def test_a_script_that_is_typed_as_a_program_says_how_to_solve_it():
    with pytest.raises(oddly.OddlyError, match=r"oddly\.exact\(trial\)"):
        oddly.evaluate(TURN.read_text().split('"""')[-1])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("    ", "\t").replace("\n", "\r").encode(),
        lambda text: f"#!/usr/bin/env python\n# coding: utf-8\n\f\n{text}".rstrip().encode(),
    ],
)
def test_a_script_as_people_save_it(command, tmp_path, saved):
    text = "import random\ndef dé():\n    return random.choice('éa') == 'é'\ndef f():\n    return 'é' + input()\n"
    (path := tmp_path / "SIM.py").write_bytes(saved(text))
    assert command(path, "P(dé())")[:2] == (0, "1/2 = 50%\n")
    assert "^^^^^^^\n" in command(path, "f()")[2]


@pytest.mark.parametrize(
    "text", ["print 'a'", "1\0", "(" * 500, "1 + " * 20_000 + "1", "-" * 50_000 + "1", "9" * 5000], ids=len
)
def test_a_file_that_cannot_be_read_gets_a_message(command, tmp_path, text):
    (path := tmp_path / "sim.py").write_text(f"x = {text}")
    status, _, errors = command(path, "x")
    assert status in (1, 3) and errors.startswith("error: ")
