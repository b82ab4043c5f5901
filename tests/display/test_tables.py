"""A table says what it shows: its axes, its order, its round of a loop, and no more than bears on it."""

import json
from fractions import Fraction

import pytest

import oddly
from oddly.display.json_export import as_json
from oddly.display.layout import panels
from oddly.display.numbers import Style
from oddly.display.spreadsheets import as_csv
from oddly.shell.outputs import first_stray

SWEEP = "{n: {t: P(n d6 >= t) for t in [4, 18]} for n in [1, 3]}"
GRID = ["t \\ n       1       3", "    4  50.00%  99.54%", "   18   0.00%   0.46%"]
ATTACK = 'def attack(b) { x = d20 + b; if x < 10 { return "miss" }; return "hit" if x < 20 else "crit" }\n'
AGAIN = 'def again() { x = d6; return x if choose(["keep", "roll"]) == "keep" else d6 }\n'
BONUS = 'def bonus() { x = d6; y = d3; return y * (x if choose(["keep", "roll"]) == "keep" else d6) }\n'
ONCE = 'def once() = d6 if choose(["six", "four"]) == "six" else d4\n'
LONG = "P(100d6 > 350); P(101d6 > 350)"


@pytest.fixture
def lines(command):
    def run(*arguments):
        status, output, errors = command(*arguments)
        assert status == 0, errors
        return output.splitlines()

    return run


@pytest.mark.parametrize(
    "program",
    [
        SWEEP,
        f"table = {SWEEP}; table",
        f"def table() = {SWEEP}; table()",
        "def row(n) = {t: P(n d6 >= t) for t in [4, 18]}; {n: row(n) for n in [1, 3]}",
        "{[n, t]: P(n d6 >= t) for t in [4, 18] for n in [1, 3]}",
    ],
)
def test_a_two_way_sweep_names_its_axes_and_has_even_percentages(lines, program):
    assert lines("-e", program)[:3] == GRID


def test_axes_are_forgotten_with_the_sweep(lines):
    assert lines("-e", f"table = {SWEEP}; table = {{1: {{2: 3}}}}; table") == ["   1", "2  3"]


def test_only_chances_are_percentages(lines):
    assert lines("{n: {t: E(n d2 / t) for t in [2]} for n in [1, 10]}") == ["t \\ n     1    10", "    2  0.75   7.5"]


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("P(n d6 >= t)", ["100.00%", "<0.01%"]),
        ("P(n d6 < t)", ["0.00%", ">99.99%"]),
        ("P(n d6 == max(t, 59))", ["0.0000165%", "0.0000017%"]),
    ],
)
def test_no_chance_is_rounded_away(lines, cell, shown):
    assert [row.split()[1] for row in lines(f"{{n: {{t: {cell} for t in [1, 60]}} for n in [10]}}")[1:3]] == shown


@pytest.mark.parametrize(
    ("program", "names"),
    [
        (ATTACK + "attack(0)", "miss hit crit"),
        (ATTACK + "compare(attack(0), attack(5))", "miss hit crit"),
        (ATTACK + "{b: dist(attack(b)) for b in 0..1}", "miss hit crit"),
        (ATTACK + "plot(attack(0))", "miss hit crit"),
        ("sky = d{sun: 3, rain: 2, fog: 1}; sky", "sun rain fog"),
        ('names = ["z", "y", "a"]; names[d3 - 1]', "z y a"),
        ('def f(x) = x if x != "a" else x; f(d{"z", "y", "a"})', "z y a"),
        ('d{"1", 1, "z"}', '1 "1" z'),
        ('d{"z", "two  spaces", ""}', 'z "two ""'),
    ],
)
def test_text_outcomes_keep_the_order_written_without_quotes(lines, program, names):
    assert [row.split()[0] for row in lines("-e", program)[1:4]] == names.split()


def test_data_keeps_the_order_of_the_alphabet(command):
    [entry] = json.loads(command("--json", 'd{"z", "a"}')[1])
    assert [row["outcome"] for row in entry["value"]["outcomes"]] == ["a", "z"]


@pytest.mark.parametrize(
    ("program", "shown"),
    [
        ("[P(d6 >= k) for k in 1..3]", ["[1, 5/6, 2/3] ≈ [1, 0.833333, 0.666667]"]),
        ("[[P(d2 == 1)], [P(d4 == 1)]]", ["[[1/2], [1/4]] = [[0.5], [0.25]]"]),
        ("[P(d3 == 1) for k in 1..6]", [f"[{', '.join(['1/3'] * 6)}]", f"≈ [{', '.join(['0.333333'] * 6)}]"]),
        ("[P(d6 > 0), P(d6 > 6)]", ["[1, 0]"]),
        ("[1/2, 1/3]", ["[1/2, 1/3]"]),
        (AGAIN + "best(again() >= 5)", ["5/9 ≈ 55.56%"]),
        (AGAIN + "least(again() >= 5)", ["1/9 ≈ 11.11%"]),
        (AGAIN + "best(again() / 10)", ["17/40 = 0.425"]),
        ("for n in 1..2 { n + 1 }", ["n + 1 for n = 1: 2", "", "n + 1 for n = 2: 3"]),
        ('for a, _ in [[1, 2]] { for b in ["x"] { a } }', ['a for a = 1, b = "x": 1']),
        ("k = 0; while k < 1 { k += 1; k }; 5", ["k for round 1: 1", "", "5: 5"]),
        (BONUS + "strategy(bonus())", ["The decision on line 1:", "  x 1 to 3: roll; 4 and up: keep"]),
        (ONCE + "strategy(once())", ["The decision on line 1:", "  always: six"]),
    ],
)
def test_results_as_they_are_shown(lines, program, shown):
    assert lines("-e", program) == shown


def test_data_keeps_the_kind_of_a_best_chance_and_every_variable_of_a_strategy(command):
    best, strategy = json.loads(command("--json", "-e", BONUS + "best(bonus() > 4); strategy(bonus())")[1])
    assert best["kind"] == "value" and len(strategy["value"]) == 18


def test_a_strategy_keeps_a_variable_that_matters_only_sometimes(lines):
    game = 'def g() { x = d4; y = d2; return x if choose(["keep", "swap"]) == "keep" else 5 * y - 5/2 }\n'
    assert lines("-e", game + "strategy(g())")[1:] == ["  y 1, x 1 to 2: swap; 3 and up: keep", "  y 2: swap"]


@pytest.mark.parametrize(
    ("option", "mark"), [("--json", '"round": "n = 2"'), ("--csv", ",n = 2"), ("--markdown", "for n = 2:")]
)
def test_every_format_names_the_round(command, option, mark):
    assert mark in command(option, "for n in 1..2 { E(n d6) }")[1]


@pytest.mark.parametrize("options", [[], ["--html"], ["--latex"], ["--markdown"]])
def test_the_note_on_long_fractions_comes_once_a_run(command, options):
    assert command(*options, "-e", LONG)[1].count("Long fractions") == 1


def test_each_input_of_a_document_is_a_run(command, tmp_path):
    (path := tmp_path / "a.md").write_text(f"```oddly\n> {LONG}\n> {LONG}\n```\n")
    command("test", "--update", path)
    assert path.read_text().count("Long fractions") == 2


@pytest.mark.parametrize(
    "program",
    [
        SWEEP,
        "{n: {t: P(n d6 >= t) for t in [1, 60]} for n in [10]}",
        "{n: {low: E(n d2), high: E(n d4)} for n in 1..2}",
        "{n: dist(n d2) for n in 1..2}",
        '{side: {t: t for t in 1..2} for side in ["left", "right"]}',
        ATTACK + "attack(0)",
        "[P(d3 == 1) for k in 1..2]",
        "[P(d3 == 1) for k in 1..6]",
        'for a in ["x"] { d2; [P(d3 == 1)] }',
        ONCE + "strategy(once())",
    ],
)
def test_update_knows_these_for_output(lines, program):
    shown = [line.replace("--full", ":full") for line in lines("-e", program) if line]
    assert first_stray(program, shown, ["0"], (), "oddly") is None


@pytest.mark.parametrize(
    ("program", "old"),
    [
        (SWEEP, "      1           3\n 4  0.5    0.995370\n18    0  0.00462963"),
        ('d{"a  b"}', 'outcome  probability  percent\n "a  b"            1     100%  ██'),
        (ONCE.strip() + "; strategy(once())", "The decision on line 1:\n  six"),
        ("for n in 1..2 { n }", "n: 1\nn: 2"),
    ],
)
def test_update_mends_the_output_of_earlier_releases(command, tmp_path, program, old):
    (path := tmp_path / "a.md").write_text(f"```oddly\n> {program}\n{old}\n```\n")
    assert command("test", "--update", path)[1].endswith("0 failed, 1 updated\n")
    assert command("test", path)[0] == 0


def test_a_mixture_is_shown_with_its_chances(command):
    _, out, _ = command("-e", 'strategy((choose(["up", "down"]) == oppose(["up", "down"])) * 1)')
    assert out.splitlines()[1:3] == ["  always: up 1/2, down 1/2", "The opponent's decision on line 1:"]
    _, out, _ = command("-e", "strategy(choose(1..2) == oppose(1..2))")
    assert "  always: 1 with chance 1/2, 2 with chance 1/2" in out
    _, out, _ = command("-e", "strategy(choose(1..4) == oppose(1..4))")
    assert out.splitlines()[1:3] == ["  always: one of these, by their chances", "    1: 1/4"]
    _, out, _ = command("--csv", "-e", "strategy(choose(1..2) == oppose(1..2))")
    assert out.splitlines()[1] == "choose,1,1,0.5,1,2"


ENDLESS = "(There are endlessly many outcomes, and these are the "


def table(program, **style):
    """The rows of the program's one table as text, and its last note."""
    sheet, *_, remark = panels(oddly.Session().run(program)[-1], Style(**style))
    return [list(map(str, row)) for row in sheet.rows], str(remark)


@pytest.mark.parametrize("tail", [None, "at least", "at most"])
@pytest.mark.parametrize(("program", "means"), [("geometric(1/2)", 0), ("compare(geometric(1/2), d4)", 1)])
def test_an_endless_table_says_that_it_stops_and_goes_further_in_full(program, means, tail):
    for full, count in [(False, 20), (True, 200)]:
        rows, remark = table(program, tail=tail, full=full, form="fraction")
        chance = Fraction(1, 2 ** (count - (tail == "at least")))
        assert rows[count - 1][:2] == [str(count), str(1 - chance if tail == "at most" else chance)]
        assert len(rows) == count + (not tail) + means
        assert tail or rows[count][:2] == ["other", str(chance)]
        assert remark.startswith(f"{ENDLESS}{count} likeliest") and remark.endswith("--full shows more.)") != full


@pytest.mark.parametrize("tail", ["at least", "at most"])
@pytest.mark.parametrize("program", ["d6! - d4!", "d2! + d{0: 99, 1/2: 1}", "d2! * d{-1, 3}"])
def test_tails_count_the_outcomes_between_the_rows(program, tail):
    roll = oddly.evaluate(program)
    rows, _ = table(program, tail=tail, form="fraction")
    ask = roll.at_least if tail == "at least" else roll.at_most
    assert [Fraction(chance) for _, chance in rows] == [ask(Fraction(outcome)) for outcome, _ in rows]


def test_a_table_in_full_is_shorter_if_a_limit_stops_it(monkeypatch):
    head = oddly.Distribution.head

    def limited(roll, count):
        if count > 50:
            raise oddly.LimitError("This is too much.")
        return head(roll, count)

    monkeypatch.setattr(oddly.Distribution, "head", limited)
    rows, remark = table("d6!", full=True)
    assert len(rows) == 51 and remark == f"{ENDLESS}50 likeliest.)"


def test_endless_data_says_that_it_stops_and_goes_further_in_full():
    results = oddly.Session().run("geometric(1/2)")
    assert as_csv(results, "fraction", "at least").split("\n")[-1] == "and so on,,"
    assert as_csv(results, "fraction", full=True).split("\n")[-1].startswith(f"other,1/{2**200},")
    assert json.loads(as_json(results, full=True))[0]["value"]["other"] == f"1/{2**200}"
