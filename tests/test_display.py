"""The form of amounts, experiments beside the theory, and what a notebook is given."""

import json
from xml.etree import ElementTree

import pytest

import oddly
from oddly.api.results import chart_in
from oddly.display.numbers import Style
from oddly.shell.notebook import _bundle

TWO_WAY = "{a: {1: 1/3, 2: 1/2}, b: {1: 1/4, 2: 1}}"


@pytest.mark.parametrize(
    ("program", "form", "shown"),
    [
        ("P(d3 == 1)", "fraction", "1/3"),
        ("P(d3 == 1)", "decimal", "≈0.333333"),
        ("P(d3 == 1)", "percent", "≈33.33%"),
        ("P(d4 == 1)", "percent", "25%"),
        ("E(d6)", "percent", "3.5"),
        ("1/3^70", "fraction", f"1/{3**70}"),
        ("d{1/3}", "decimal", "outcome probability at least 1/3 1 1"),
        ("sample(2, d{1/3})", "decimal", "[1/3, 1/3]"),
        ("count([1, 2], 1)", "percent", "1"),
        ("P(true)", "percent", "100%"),
        (TWO_WAY, None, "a b 1 0.333333 0.25 2 0.5 1 (These are rounded: --full shows the fractions.)"),
        (TWO_WAY, "fraction", "a b 1 1/3 1/4 2 1/2 1"),
        (TWO_WAY, "percent", "a b 1 33.33% 25% 2 50% 100% (These are rounded.)"),
        ("{a: {1: 1/4}, b: {1: 2}}", None, "a b 1 0.25 2"),
    ],
)
def test_forms(command, program, form, shown):
    assert " ".join(command(program, *["--as", form] * bool(form))[1].split()).partition(" █")[0] == shown


@pytest.mark.parametrize(
    ("form", "row"),
    [(None, "1,1/3,1/4"), ("decimal", "1,0.333333333333333,0.25"), ("percent", "1,33.3333333333333%,25%")],
)
def test_forms_in_csv(command, form, row):
    assert command(TWO_WAY, "--csv", *["--as", form] * bool(form))[1].split("\n")[1] == row


def test_json_stays_exact(command):
    assert json.loads(command("P(d3 == 1)", "--json", "--as", "percent")[1])[0]["value"] == "1/3"


def series(program):
    return [dict(points) for points in chart_in(oddly.evaluate(program)).series.values()]


@pytest.mark.parametrize(
    "program",
    ["plot([1, 1, 4, 9], d4)", "plot(theory = d4, ours = [1, 1, 4, 9])", "plot({1: 2, 2: 0, 4: 1, 9: 1}, d4)"],
)
def test_a_distribution_beside_a_list_is_scaled_to_its_counts(program):
    assert series(program) == [{1: 2, 2: 0, 3: 0, 4: 1, 9: 1}, {1: 1, 2: 1, 3: 1, 4: 1}]


def test_a_sample_beside_the_theory():
    assert [sum(counts.values()) for counts in series("plot(sample(20, d6), d6)")] == pytest.approx([20, 20])


def test_several_lists_are_shares():
    assert series("plot([1, 2], [1, 1, 1, 2])") == [{1: 0.5, 2: 0.5}, {1: 0.75, 2: 0.25}]


def test_a_second_argument_can_still_be_at_least():
    assert series("plot(d2, true)") == series("yes = 1 < 2; plot(d2, yes)") == [{1: 1, 2: 0.5}]


@pytest.mark.parametrize(
    ("program", "settings", "words", "panels"),
    [
        ("tree(pig(rolls=3) == 0)", {}, {"not 1", "5/6 × 5/6 × 5/6 = 125/216", "total for false: 125/216"}, 1),
        ("tree(geometric(1/2), depth=2)", {"title": "Heads"}, {"Heads", "What is cut off has the chance 1/4."}, 1),
        ("plot(ours = [1, 2], due = d4)", {}, {"ours", "expected in 2: due"}, 1),
        ("plot(d4, d6)", {"apart": True}, {"d4", "d6"}, 2),
        ("plot(strategy(pig_race(goal=50)))", {}, {"not reached by best play"}, 1),
    ],
)
def test_pictures_have_their_words(tmp_path, program, settings, words, panels):
    oddly.evaluate(program).save(path := tmp_path / "out.svg", **settings)
    assert words <= set(ElementTree.parse(path).getroot().itertext()) and path.read_text().count('id="axes_') == panels


@pytest.mark.parametrize(
    ("program", "kind", "part"),
    [
        ("P(d3 == 1)", "text/markdown", r"\frac{1}{3}"),
        ("symbol é; P(flip(é))", "text/latex", r"$\displaystyle \text{é}$"),
        ("d3", "text/html", "border-top:1px solid"),
        ("explain(P(2d6 == 7))", "text/markdown", r"\frac{6}{36}"),
        ("tree(d3)", "text/html", "data:image/png"),
    ],
)
def test_notebooks_typeset_fractions_and_draw_trees(program, kind, part):
    [result] = oddly.Session().run(program)
    assert part in _bundle(result, Style())[kind]
