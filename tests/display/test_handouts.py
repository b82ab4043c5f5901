"""Handouts are written in HTML, LaTeX and Markdown."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import oddly
from oddly.display.derivations import ShownStep, Steps
from oddly.display.markup import Sheet
from oddly.display.numbers import Style
from oddly.web.views import views_of

LESSON = Path(__file__).parents[2] / "examples" / "lesson.odds"
COPIES = [[], ["--no-code"], ["--questions"]]
LARGE = (
    "tree(sum(pool(6d2))); tree(pig(rolls=9) == 0); {a: {b: a * b for b in 1..60} for a in 1..14}; explain(E(d30^2))"
)
EXTREMES = (
    "plot(d6 * 10^18); plot(d6 / 10^18); plot(d6 * 9999); plot({n: 10^(40 * n) for n in -2..2}); plot({1: 10^-30})"
)
HOSTILE = r"<script>*a* _b_ [c](d) $e$ `f` ~~g~~ | & % # ^ \input{h} </svg> ג"
QUOTED = '"' + HOSTILE.replace("\\", "\\\\") + '"'
# A person's text in every place that it can get to.
EVERYWHERE = f"""# {HOSTILE}

# - {HOSTILE}
name = {QUOTED}
name
d{{{QUOTED}, "b"}}
{{(name): {{(name): 1/3}}, b: {{(name): 1/2}}}}
tree(d{{"<b>$e$", "\\\\h%", name}})
plot(d{{name, "b"}})
plot([name, "b"], d{{name, "b"}})
explain(P(d{{{QUOTED}, "b"}} == name))
symbol a_b
solve(a_b^2 < 1/4, a_b)
"""
EVERY_KIND = """
3d6; d6!; 200d6; compare(d4, d6); {n: E(n d6kh1) for n in 1..3}; sample(5, d6, seed=1); E(pig(hold=40))
strategy(pig_choice()); plot(strategy(pig_choice())); plot(compare(d4, d6), at_least=true)
tree(pig(rolls=3) == 0); tree(3d6); tree(geometric(1/2)); tree(1)
explain(P(binomial(10, 1/4) <= 3)); explain(E(d6!)); explain(P(20d6 >= 100)); explain(P(len(unique(pool(6d9))) == 6))
symbol p; P(binomial(3, p) == 2); tree(flip(p) or flip(p))
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


def handout(command, program, form, *options):
    status, out, errors = command(program, f"--{form}", *options)
    assert (status, errors) == (0, "")
    return out


def test_a_page_has_questions_answers_and_pictures_and_needs_no_other_file(command):
    page = Page(handout(command, "# Dice\n\n# Seven?\nP(2d6 == 7)\nplot(2d6)\ntree(d4 > 1)", "html"))
    assert page.text.index("Seven?") < page.text.index("P(2d6 == 7)") < page.text.index("16.67%")
    assert (page.tags.count("h1"), page.tags.count("figure"), page.tags.count("svg")) == (1, 2, 2)
    assert "mfrac" in page.tags and all(address.startswith("#") for address in page.addresses)


@pytest.mark.parametrize("copy", COPIES)
def test_text_stays_text_in_html(command, copy):
    page = Page(handout(command, EVERYWHERE, "html", *copy))
    assert not {"script", "b"} & set(page.tags) and page.text.count(HOSTILE) >= 5


@pytest.mark.parametrize("copy", COPIES)
def test_text_stays_text_in_markdown(command, copy):
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = Page(reader.render(handout(command, EVERYWHERE, "markdown", *copy)))
    assert not {"script", "b", "em", "a", "s", "ul"} & set(page.tags) and page.text.count(HOSTILE) >= 5


@pytest.mark.parametrize("copy", COPIES)
def test_text_stays_text_in_latex(command, copy):
    written = handout(command, EVERYWHERE, "latex", *copy)
    assert r"\input" not in written and "$e$" not in written and r"\symbol{92}input\symbol{123}h" in written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(
    "program", [LESSON, EVERYWHERE, EVERY_KIND, EXTREMES, LARGE], ids=["lesson", "text", "kinds", "sizes", "large"]
)
@pytest.mark.parametrize("copy", [[], ["--questions"]])
def test_latex_compiles(command, tmp_path, program, copy):
    assert command(program, *copy, "--latex", tmp_path / "out.tex") == (0, "", "")
    call = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "out.tex"]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0 and (tmp_path / "out.pdf").exists(), done.stdout[-1000:]
    assert program not in (LESSON, LARGE) or "Overfull" not in done.stdout


@pytest.mark.parametrize("copy", COPIES)
def test_a_large_tree_fits_the_paper_with_text_that_can_be_read(command, copy):
    sizes = re.findall(
        r'<svg width="(.*?)pt" height="(.*?)pt".*? font-size="(.*?)"', handout(command, LARGE, "html", *copy)
    )
    assert len(sizes) > 2 and all(float(x) < 493 and float(y) < 600 and float(font) >= 8 for x, y, font in sizes)


def test_a_step_may_hold_a_table(command, monkeypatch):
    steps = Steps([ShownStep("Count.", [Sheet(["face", "<ways>"], [["six", "eleven"]]), "So."])])
    monkeypatch.setattr("oddly.display.layout.explained", lambda *_: [steps])
    program = "explain(E(d6))"
    markdown = MarkdownIt("commonmark").enable("table").render(handout(command, program, "markdown"))
    for page in (markdown, handout(command, program, "html")):
        assert re.search("(?s)<li>.*<table.*&lt;ways&gt;.*eleven.*</table>.*So.*</li>", page)
    assert re.search(r"(?s)\\item.*six & eleven.*So\.", handout(command, program, "latex"))
    assert "| six | \\_" in handout(command, program, "markdown", "--questions")
    [view] = views_of(oddly.Session().run(program), Style())
    assert [line["kind"] for line in view["panels"][0]["steps"][0]["lines"]] == ["table", "line"]


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_every_kind_of_result_has_a_place(command, form):
    written = handout(command, EVERY_KIND, form)
    assert all(
        statement.strip() in Page(written).text + written for statement in EVERY_KIND.replace("\n", ";").split(";")
    )


def test_a_program_after_the_option_is_not_taken_for_the_file(command, tmp_path):
    (program := tmp_path / "quiz.odds").write_text("E(d6)")
    assert "7/2" in command("--markdown", program)[1] and program.read_text() == "E(d6)"


def test_a_program_that_fails_leaves_the_old_handout(command, tmp_path):
    (page := tmp_path / "quiz.html").write_text("old")
    assert command("E(d6); 1/0", "--html", page)[0] == 1 and page.read_text() == "old"


def test_a_handout_cannot_replace_its_program(command, tmp_path):
    (notes := tmp_path / "notes.md").write_text("E(d6)")
    assert command("-f", notes, "--markdown", notes)[0] == 2 and notes.read_text() == "E(d6)"


def test_a_handout_has_all_that_its_answers_rest_on(command, tmp_path):
    (rules := tmp_path / "rules.odds").write_text("def hit = d8 + bonus")
    (quiz := tmp_path / "quiz.odds").write_text("#!/usr/bin/env oddly\n\n# Quiz\n\nE(hit)")
    blocks = command(rules, quiz, "--set", "bonus=3", "--markdown")[1].split("\n\n")
    assert blocks[:4] == ["# Quiz", "With `bonus = 3`.", "```text\ndef hit = d8 + bonus\n```", "```text\nE(hit)\n```"]


def test_a_formula_in_markdown_is_safe_from_escapes(command):
    """Between plain dollar signs, GitHub would take the two backslashes that end a case for one."""
    written = handout(command, "symbol N in 1..inf; P(d(N) >= 13)", "markdown")
    [formula] = [token.content for token in MarkdownIt().parseInline(written.split("\n")[-2])[0].children][1:-1]
    assert written.count("$`") == written.count("`$") == 1 and r"\\" in formula


def test_a_root_does_not_depend_on_the_readers_fonts(command):
    page = handout(command, "symbol N in 1..inf; sd(d(N))", "html")
    assert re.search("<msqrt>(<mrow>)?<mfrac>", page) and re.search(r"msqrt {[^}]*linear-gradient", page)
    assert re.search(r"math {[^}]*Cambria Math[^}]*, math }", page)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("[p, p^2]", "[<p>, <p^{2}>]"),
        ('[[p], {a: p^2, "b c": "$"}]', '[[<p>], {a: <p^{2}>, "b c": "$"}]'),
        ("[P(flip(p)), P(flip())]", "[<p>, 1/2] = [<p>, 0.5]"),
        ("{a: {x: [p, 1]}}", "| x | [<p>, 1] |"),
        ("d{[p, 1], [p, 2]}", "| [<p>, 2] | 1/2 |"),
        ("[p] * 2000", "[p, p, p"),
    ],
)
def test_formulas_are_typeset_inside_lists_and_maps(command, value, shown):
    markdown = handout(command, f"symbol p; {value}", "markdown")
    assert shown in re.sub(r"\$`\\displaystyle (.*?)`\$", r"<\1>", markdown).replace("\\", "")
