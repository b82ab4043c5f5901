"""Each entry of the reference has one example, which is true of a fresh session with no files."""

import re

import pytest

import oddly
from oddly.api.notation import notation

ENTRIES = [
    *(("oddly", entry) for entry in [*oddly.Session().names().values(), *notation()]),
    *(("anydice", entry) for entry in oddly.Session(language="anydice").names().values()),
]


def test_each_entry_has_one_true_example(command, tmp_path):
    for n, (language, entry) in enumerate(ENTRIES):
        examples = [paragraph for paragraph in entry.doc.split("\n\n") if paragraph.startswith("> ")]
        assert len(examples) == 1 and "\nerror: " not in examples[0], entry.signature
        assert not examples[0].split("\n")[-1].startswith(("> ", ". ")), f"{entry.signature} shows no output"
        (tmp_path / f"{n}.md").write_text(f"```{language}\n{examples[0]}\n```\n", encoding="utf-8")
    status, out, errors = command("test", "--strict", tmp_path)
    assert status == 0, out + errors


def test_the_rows_in_the_help_for_read_csv_are_those_of_its_file(tmp_path):
    doc = oddly.Session().names()["read_csv"].doc
    (tmp_path / "cards.csv").write_text("\n".join(re.findall(r"`(\w+,\w+)`", doc)))
    rows = oddly.Session(paths=[tmp_path]).evaluate('read_csv("cards.csv")')
    assert rows == oddly.evaluate(re.search(r"> cards = (.*)", doc)[1])


@pytest.mark.parametrize(
    ("asked", "shown"), [("draw", "> P(count(draw("), ("symbol", "> E(d(N))"), ("d6!", "> E(d6!)")]
)
def test_help_shows_the_example(command, tmp_path, asked, shown):
    (path := tmp_path / "page.md").write_text(f"```oddly\n> :help {asked}\n```")
    assert shown in command("test", path)[1]


@pytest.mark.parametrize(
    ("words", "signature"),
    [
        ("expected value", "E("),
        ("average", "E("),
        ("exploding dice", "d6!"),
        ("exploding dice", "explode("),
        ("standard deviation", "sd("),
        ("probability chance", "P("),
        ("drop lowest", "4d6kh3"),
        ("conditional probability", "P(a given b)"),
        ("without replacement", "draw("),
        ("simulate", "sample("),
        ("simulate", "estimate("),
        ("graph", "plot("),
        ("percentile", "quantile("),
        ("combinations", "comb("),
    ],
)
def test_a_first_sentence_has_the_words_that_people_search_by(words, signature):
    doc = next(entry.doc for _, entry in ENTRIES if entry.signature.startswith(signature))
    assert all(word in re.split(r"\.\s", doc)[0].lower() for word in words.split())
