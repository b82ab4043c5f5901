"""A handout has a pupil's copy with no code or answers, and a teacher's copy with no code."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FORMS = ["html", "latex", "markdown"]
# Every kind of result, and every way for an answer to get into a label. All the answers depend on K.
QUIZ = """# Quiz

## A secret recipe.
def secret_die = d{1: K, 2: 1}
secret = P(secret_die == 1)  # the secret is K
secret_mean = E(d(2 * K + 1))

# (a) How likely?
P(secret_die == 2)
secret; secret_die; [secret, 1]; {red: secret, blue: 1 - secret}; {(secret): 1}; K; [K, 1]
compare(max(secret_die, 1), d2); {n: {m: secret * n * m for m in 1..2} for n in 1..2}; d{{a: 1}: K, {a: 2}: 1}
plot(max(secret_die, 1)); plot(sample(K, d6), max(d6, 1)); sample(K, d6); estimate(P(secret_die == 1), seed=1)
tree(flip(secret) and flip(1/K)); explain(P(flip(1/K) and flip(1/K))); explain(P(floor(20d6) >= 100 + K))
strategy(choose(["stay", "go"]) == "go" and flip(1/K))
explain(P(d(secret_mean) + d3 == 4)); d2 + secret_mean; tree(d2 + secret_mean); dist(d2 * secret_mean); d{K}
for n in 1..secret_mean { P(d20 > n) }
print(secret); print(f"It is {secret}"); print("It is K"); print("chance", secret)
def secret_change(xs) { xs.append(secret) }
changed = [1]; secret_change(changed); changed; len(changed)
appended = [1]; appended.append(secret); appended; plot(appended)
counts = {a: {x: 1}}; counts.a.x = secret_mean; counts
symbol p; P(binomial(K, p) == 2)
"""


@pytest.fixture
def copy(command):
    def written(program, *options):
        status, out, errors = command(program, *options)
        assert (status, errors) == (0, "")
        return out

    return written


@pytest.fixture
def lines(copy):
    """Gives the lines of a pupil's copy after the name, with each blank as one underscore and no ruled lines."""

    def written(program, *options):
        text = re.sub(r"(\\?_){3,}", "_", copy(program, "--questions", "--markdown", *options)).replace("\\", "")
        return [line for line in text.partition("Name: _")[2].split("\n") if line not in ("", "_", "│")]

    return written


@pytest.mark.parametrize("form", FORMS)
def test_a_pupils_copy_is_the_same_whatever_the_code_and_the_answers(copy, form):
    programs = QUIZ.replace("K", "3"), QUIZ.replace("K", "7").replace("secret", "hidden").replace("max(", "min(")
    first, second = (copy(program, "--questions", f"--{form}") for program in programs)
    assert first == second and "How likely?" in first and not re.search(r"secret|\b(P|flip|tree|plot|max)\(", first)


@pytest.mark.parametrize("form", FORMS)
def test_a_teachers_copy_has_the_answers_without_the_code(copy, form):
    program = "# Odds?\nP(d8 > 3)  # secret\ntree(flip(0.3)); plot([1, 2], max(d2, d2)); compare(d2, max(d2, d2))"
    written = copy(program, "--no-code", f"--{form}")
    assert "62.5" in written and not re.search(r"secret|\b(P|flip|tree|plot|max)\(", written)


def test_working_is_told_whether_it_may_use_code(copy, monkeypatch):
    monkeypatch.setattr("oddly.display.layout.explained", lambda _, style: [f"code is {style.code}"])
    assert "code is True" in copy("explain(E(d6))", "--html") and "code is False" in copy("explain(E(d6))", "--no-code")


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("# Which?\nd2", ["### Which?", "| outcome | probability |", "| --: | --: |", "| 1 | _ |", "| 2 | _ |"]),
        ("# Which?\n{n: E(d(n)) for n in [4]}", ["### Which?", "| n | value |", "| --: | --: |", "| 4 | _ |"]),
        ("# Why?\nexplain(E(d6))", ["### Why?", "Answer: _"]),
        ("# Ours.\nxs = [4, 1]\nxs\n# How many?\nlen(xs)", ["### Ours.", "4, 1", "### How many?", "Answer: _"]),
        ("t = {boys: {bus: 12}}; t", ["|  | boys |", "| --: | --: |", "| bus | 12 |"]),
        ('n = 5; print(f"Roll {n} dice."); 2 * n', ["Roll 5 dice.", "### Work out the answer.", "Answer: _"]),
        ("P(2d6 == 7)", ["### Find P(the total of 2 dice = 7).", "Answer: _"]),
        ("a = flip(); b = flip(); P(a given b)", ["### Find P(a | b).", "Answer: _"]),
        (
            "# The pupils:\n#        bus  car\n#  boys  12   9\n# One is picked.  Who?\nP(d2 == 1)",
            [
                "The pupils:",
                "|  | bus | car |",
                "| --: | --: | --: |",
                "| boys | 12 | 9 |",
                "### One is picked.  Who?",
                "Answer: _",
            ],
        ),
        (
            "# | x | 1 |\n# |---|---|\n# | p | b |\n[1]",
            ["| x | 1 |", "| --: | --: |", "| p | b |", "### Work out the answer.", "Answer: _"],
        ),
        ("# (a)  Why?\n# (b)  How?\n1 + 1; 2 + 2", ["### (a)  Why?", "Answer: _", "### (b)  How?", "Answer: _"]),
        ("# P(A|B) is 1.\n# P(B | A)?\n1 + 1", ["### P(A|B) is 1. P(B | A)?", "Answer: _"]),
        (
            "# x | 1 | 2\n# p | a |\n[1]",
            ["| x | 1 | 2 |", "| --: | --: | --: |", "| p | a |  |", "### Work out the answer.", "Answer: _"],
        ),
        ("P(4d6kh3 > 9)", ["### Find the probability.", "Answer: _"]),
    ],
)
def test_what_a_pupil_gets(lines, program, expected):
    assert lines(program) == expected


def test_a_plot_becomes_axes_after_its_data_which_is_given_once(lines):
    assert lines("# Draw.\nxs = [4, 1]\nplot(xs, d6)")[:4] == ["### Draw.", "4, 1", "```text", "times"]
    assert lines("xs = [4, 1]; xs; plot(xs)").count("4, 1") == 1


def test_a_tree_has_a_box_for_each_chance_and_product(copy):
    program = "six = P(d6 == 6); tree(flip(six) and flip(six))"
    assert copy(program, "--questions").count("<rect") == 4 + 3
    assert copy(program, "--questions", "--latex").partition("begin{document}")[2].count("framebox") == 4 + 3


def test_a_setting_is_stated_only_if_the_wording_needs_it(lines):
    program = "# Roll n dice.\nP(n d6 > goal)"
    assert lines(program, "--set", "n=2", "--set", "goal=9") == ["Here n is 2.", "### Roll n dice.", "Answer: _"]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("# One long\n# question?\n1", "### One long question?; Answer: _"),
        (
            "# Q2 Dice.\n# (a) This?\n# (b) That?\n1\n2",
            "### Q2 Dice.; ### (a) This?; Answer: _; ### (b) That?; Answer: _",
        ),
        ("# Dice.\n# (a) This?\n# (b) That?\n1", "Dice.; ### (a) This?; (b) That?; Answer: _"),
        ("# 1. This\n# 2. That\n1\n2", "### 1. This; Answer: _; ### 2. That; Answer: _"),
        ("# The total is\n# 6. How likely?\n1", "### The total is 6. How likely?; Answer: _"),
        ("x = 1\n# Read this.\n\n# This?\n\nx\n# The end.", "Read this.; ### This?; Answer: _; The end."),
    ],
)
def test_comments_become_headings_and_paragraphs(lines, program, expected):
    assert "; ".join(lines(program)) == expected


def test_an_anydice_program_has_a_worksheet(lines):
    shown = lines('\\ Toss. \\\noutput d2 named "coin"', "--anydice")
    assert shown[:2] == ["### Toss.", "coin"] and shown[-1] == "| 2 | _ |"


@pytest.mark.parametrize("option", ["--questions", "--no-code"])
def test_a_copy_takes_its_format_from_its_file(copy, tmp_path, option):
    for form, name in zip(FORMS, ["a.html", "a.tex", "a.md"]):
        assert copy("E(d6)", option, tmp_path / name) == ""
        assert (tmp_path / name).read_text("utf-8") == copy("E(d6)", option, f"--{form}")
    assert copy("E(d6)", option) == copy("E(d6)", option, "--html")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--questions --json", "cannot go with --json"),
        ("--csv --no-code", "cannot go with --csv"),
        ("--questions --no-code", "not allowed with"),
        ("--latex --questions a.html", "ending in .tex"),
        ("--questions a.pdf", "ending in .html, .tex or .md"),
    ],
)
def test_a_clash_is_a_wrong_call(command, monkeypatch, tmp_path, options, said):
    monkeypatch.chdir(tmp_path)
    status, out, errors = command("E(d6)", *options.split())
    assert (status, out) == (2, "") and said in errors and not list(tmp_path.iterdir())


def test_the_lessons_worksheet_is_current(copy):
    [call] = re.findall(r"(?m)^oddly .* --questions .*", (ROOT / "docs/lesson.md").read_text("utf-8"))
    _, program, option, worksheet = shlex.split(call)
    assert (ROOT / worksheet).read_text("utf-8") == copy(ROOT / program, option), f"Run: {call}"
