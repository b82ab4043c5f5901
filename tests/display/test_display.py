"""These tests cover the form of amounts, experiments beside the theory, and what a notebook is given."""

import csv
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import oddly
from oddly.display.charts import chart_in
from oddly.display.numbers import Style
from oddly.shell.notebook import _bundle

TWO_WAY = "{a: {1: P(d3 == 1), 2: P(d2 == 1)}, b: {1: P(d4 == 1), 2: 1}}"
WALK = "at = 0; while flip() { at += d{-1, 1} }\n"


@pytest.mark.parametrize(
    ("program", "form", "shown"),
    [
        ("P(d3 == 1)", "fraction", "1/3"),
        ("P(d3 == 1)", "decimal", "≈0.333333"),
        ("P(d3 == 1)", "percent", "≈33.33%"),
        ("P(d4 == 1)", "percent", "25%"),
        ("E(d6)", "percent", "3.5"),
        ("E(d6 - 3)", "percent", "0.5"),
        ("1 / P(d6 == 6)", "percent", "6"),
        ("sum(P(d6 >= k) for k in 1..6)", "percent", "3.5"),
        ("1/2", "percent", "0.5"),
        ("[P(d2 == 1), variance(d2)]", "percent", "[0.5, 0.25]"),
        ("2 * P(d4 == 1)", "percent", "0.5"),
        ("p = P(d4 == 1); [1 - p, p^2, 0]", "percent", "[75%, 6.25%, 0%]"),
        ("def hit(n) = P(d4 >= n); hit(2) - hit(3)", "percent", "25%"),
        ("t = {}; for n in 1..2 { t[n] = P(d4 == n) }; t[2]", "percent", "25%"),
        ("{n: P(d4 <= n) for n in 1..2 if n > 1}", "percent", "key value 2 50%"),
        ("{n: E(d2 - 1) for n in 1..1} + {2: 1/2}", "percent", "key value 1 0.5"),
        ("{n: E(d2 - 1) for n in 1..2}", None, "key value decimal 1 1/2 0.5"),
        ("1/3^70", "fraction", f"1/{3**70}"),
        ("d{1/3}", "decimal", "outcome probability at least 1/3 1 1"),
        ("sample(2, d{1/3})", "decimal", "[1/3, 1/3]"),
        ("count([1, 2], 1)", "percent", "1"),
        ("P(true)", "percent", "100%"),
        (TWO_WAY, None, "a b 1 33.33% 25.00% 2 50.00% 100.00% (These are rounded: --full shows the fractions.)"),
        (TWO_WAY, "fraction", "a b 1 1/3 1/4 2 1/2 1"),
        (TWO_WAY, "percent", "a b 1 33.33% 25.00% 2 50.00% 100.00% (These are rounded.)"),
        ("{a: {1: 1/4}, b: {1: 2}}", None, "a b 1 0.25 2"),
    ],
)
def test_forms(command, program, form, shown):
    assert " ".join(command(program, *["--as", form] * bool(form))[1].split()).partition(" █")[0] == shown


@pytest.mark.parametrize(
    ("form", "row"),
    [
        (None, "1,0.333333333333333,0.25,1,3,1,4"),
        ("fraction", "1,1/3,1/4"),
        ("decimal", "1,0.333333333333333,0.25"),
        ("percent", "1,33.3333333333333%,25%"),
    ],
)
def test_forms_in_csv(command, form, row):
    assert command(TWO_WAY, "--csv", *["--as", form] * bool(form))[1].split("\n")[1] == row


@pytest.mark.parametrize(
    ("program", "table"),
    [
        ("d2", "outcome,probability,numerator,denominator 1,0.5,1,2 2,0.5,1,2"),
        ("d{1/2}", "outcome,probability,numerator,denominator,outcome numerator,outcome denominator 0.5,1,1,1,1,2"),
        ("1/4", "source,value,numerator,denominator '1/4,0.25,1,4"),
        ('d{"3-4"}', "outcome,probability,numerator,denominator '3-4,1,1,1"),
        ("sd(d3)", "source,value,numerator,denominator,exact sd(d3),0.816496580927726,,,sqrt(6)/3"),
        ("symbol p; E(flip(p))", "source,value,numerator,denominator,assumptions E(flip(p)),p,,,p >= 0 and p <= 1"),
        ("plot(d2, at_least=true)", "at least,probability,numerator,denominator 1,1,1,1 2,0.5,1,2"),
        ("ours = [1, 1, 1, 2]; plot(ours, d2)", "outcome,ours,expected in 4: d2 1,3,2 2,1,2"),
        ("plot([5, 5, 2])", "outcome,times 2,1 5,2"),
    ],
)
def test_csv_by_default(command, program, table):
    assert command(program, "--csv")[1].replace("\n", " ").strip() == table


@pytest.mark.parametrize(
    "program",
    ["d6 / 4", "tree(d3 / 2)", "explain(P(2d6 > 9))", "sample(3, d{1/3})", "{p: dist(flip(p)) for p in [1/3, 1/2]}"],
)
def test_no_cell_of_a_csv_is_a_bare_fraction(command, program):
    cells = [cell for row in csv.reader(command(program, "--csv")[1].splitlines()) for cell in row]
    assert cells and not [cell for cell in cells if re.fullmatch(r"-?\d+/\d+", cell)]


def test_the_csv_of_several_curves_has_their_tails(command):
    table = command("plot(d2, d3, at_least=true)", "--csv", "--as", "fraction")[1]
    assert table == "at least,d2,d3\n1,1,1\n2,1/2,2/3\n3,0,1/3\n"


def test_the_csv_of_a_plotted_strategy_is_the_strategy(command):
    assert command("plot(strategy(pig_choice(cap=6)))", "--csv") == command("strategy(pig_choice(cap=6))", "--csv")


def test_trees_and_explanations_have_tables_of_their_own(command):
    steps, leaves = command("{b: explain(E(d2)), a: tree(d2)}", "--csv")[1].split("\n\n")
    assert steps.endswith(",1.5,3,2") and leaves.endswith("a,d2 is 2,2,0.5,1,2\n")


def test_the_row_for_other_outcomes_has_a_name_of_its_own(command):
    names = [row.split(",")[0] for row in command('"other" if flip() else d2!', "--csv")[1].splitlines()]
    assert len(set(names)) == len(names) and names[-1] == "(other)"


@pytest.mark.parametrize("options", [[], ["--csv"], ["--json"], ["--as", "percent"]])
@pytest.mark.parametrize("question", ["at", "compare(at, at + 1)"])
def test_the_chance_of_other_outcomes_is_never_negative(command, question, options):
    status, out, _ = command("--digits", 2, WALK + question, *options)
    assert status == 0 and not re.search(r"other.*-\d|\"low\": \"-", out)
    assert "other" in out or question != "at"


def test_bounds_keep_their_mark_as_percentages(command):
    assert command("--digits", 4, "--as", "percent", WALK + "P(at == 0)")[1].startswith("~57.7")
    assert "~57.7" in command("--digits", 4, WALK + "compare(at, -at)")[1]
    assert Style(form="percent").probability(oddly.Bounds(Fraction(1, 2), Fraction(3, 5))) == "50..60%"


def test_a_png_has_no_boxes_for_letters(tmp_path):
    """The second face is a Chinese character that hardly any font has."""
    plot = oddly.evaluate("plot(d(faces))", faces=["ג", "\U0003134a"])
    with pytest.raises(oddly.OddlyError, match="No font here can draw \U0003134a in"):
        plot.save(tmp_path / "boxes.png")
    plot.save(tmp_path / "text.svg")
    oddly.evaluate("plot(d{'a', '\u2322'})").save(tmp_path / "other font.png")  # which only matplotlib's STIX has
    assert {path.name for path in tmp_path.iterdir()} == {"text.svg", "other font.png"}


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


@pytest.mark.parametrize(
    ("program", "heading"),
    [
        ("dist(d2)", "outcome"),
        ("m = dist(d2); def same(x) = x; [same(m)][0]", "outcome"),
        ("symbol p; subs(dist(flip(p)), p = 1/3)", "outcome"),
        (f":digits 6\n{WALK}dist(at > 0)", "outcome"),
        ("compare(3, d2)", "outcome"),
        ("{1: 1/2, 2: 1/2}", "key"),
        ("{n: P(d4 <= n) for n in [1, 3]}", "key"),
        ("m = dist(d2); m[1] = 3; m", "key"),
    ],
)
def test_a_map_is_a_distribution_only_if_it_was_made_as_one(command, program, heading):
    assert command("-e", program)[1].split()[0] == heading


def test_a_plot_that_needs_chances_takes_a_map_of_them():
    assert series("plot({1: 1/4, 2: 3/4}, at_least=true)") == [{1: 1, 2: 0.75}]
    assert series("plot([1, 1, 1, 2], {1: 1/4, 2: 3/4})") == [{1: 3, 2: 1}, {1: 1, 2: 3}]
    with pytest.raises(oddly.OddlyError, match="Only distributions"):
        oddly.evaluate("plot({1: 1/4, 2: 1/4}, at_least=true)")


def test_at_least_is_given_by_name():
    assert series("yes = 1 < 2; plot(d2, at_least=yes)") == [{1: 1, 2: 0.5}]
    with pytest.raises(oddly.OddlyError, match="at_least=true"):
        oddly.evaluate("plot(d2, true)")


@pytest.mark.parametrize(
    ("program", "settings", "words", "panels"),
    [
        ("tree(pig(rolls=3) == 0)", {}, {"not 1", "5/6 × 5/6 × 5/6 = 125/216", "total for no: 125/216"}, 1),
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


def test_a_remembered_call_does_not_take_a_distribution_for_an_equal_map(command):
    program = "def same(m) = m\nbuilt = same({1: 1/2, 2: 1/2})\n"
    assert command("-e", program + "same(dist(d2))") == command("-e", "dist(d2)")
    assert command("-e", program + "P((built if flip() else dist(d2)) == built)")[1].startswith("1 ")
