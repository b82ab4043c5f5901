"""`oddly test --update` changes outputs and nothing else, however a document is damaged."""

import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddly
from oddly.shell.documents import test_files as run_documents
from oddly.shell.examples import Document
from oddly.shell.outputs import first_stray

ROOT = Path(__file__).parents[2]
STALE = "```oddly\n> 1 + 1\n3\n"
INPUTS = {
    "1 + 1": ["2", "3", "7/2 = 3.5", "error: Old.\nhint: Older."],
    "x = 4": ["", "4"],
    "P(d2 == 1)": ["1/2 = 50%", "1/6 ≈ 16.67%", ""],
    "(2 +\n. 3)": ["5", "[1, 2]"],
    "d1": ["outcome  probability  percent  at least\n      1            1     100%      100%  ██\nmean 1, sd 0"],
}
THEIRS = [
    "Some prose follows here.",
    "Note: this matters",
    "In short:",
    "# a comment",
    "  # an indented one",
    "## A heading",
    "// another comment",
    "(an aside)",
    "- an item",
    "1. An item",
    "| a | b |",
    "Two  spaces",
    "hint: try a bigger die",
    "warning: do not try this at home",
    ">2 + 2",
    "2 + 2",
    "+ 2",
    ".5)",
    "E(d6)",
    "3d6",
    "y = 3",
    "<details>",
    "``",
    "```",
    "```oddly",
    "```python",
    "~~~",
]


@st.composite
def damaged_documents(draw):
    """A document is generated as lines, each with whether it is output."""
    lines = []
    for _ in range(draw(st.integers(1, 3))):
        lines += [("Some words first.", False), ("", False), ("```oddly", False)]
        for source in draw(st.lists(st.sampled_from(list(INPUTS)), min_size=1, max_size=3)):
            lines += [(line, False) for line in f"> {source}".split("\n")]
            lines += [(line, True) for line in draw(st.sampled_from(INPUTS[source])).splitlines()]
        lines += [("```", False), ("", False), ("And some words after.", False)]
    for _ in range(draw(st.integers(0, 3))):
        place = draw(st.integers(0, len(lines) - 1))
        line, is_output = lines[place]
        slips = [[]] if is_output else [[], [line[:-1]], [line[1:]], [line.replace(" ", "", 1)]]
        changes = [[(slip, False) for slip in slipped] for slipped in slips]
        added = [[(theirs, False), lines[place]] for theirs in THEIRS]
        lines[place : place + 1] = draw(st.sampled_from(changes) | st.sampled_from(added))
    return lines


@settings(max_examples=600)
@given(damaged_documents(), st.sampled_from(["", "> ", "  "]))
def test_an_update_refuses_or_changes_only_outputs(tmp_path_factory, lines, margin):
    path = tmp_path_factory.getbasetemp() / "damaged.md"
    path.write_text(before := "".join(f"{margin}{line}\n" for line, _ in lines), encoding="utf-8")
    totals = run_documents([str(path)], oddly.Limits(), update=True, strict=False)
    after = path.read_text(encoding="utf-8")
    remaining = iter(after.split("\n"))
    assert all(margin + line in remaining for line, is_output in lines if not is_output)
    assert (after != before) == bool(totals.updated)
    assert totals.failed or not run_documents([str(path)], oddly.Limits(), update=False, strict=False).failed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STALE + "\nProse.\n", "fence that opens on line 1"),
        (STALE + "``\n\nProse.\n\n```\n", "fence that opens on line 1"),
        (STALE + "\nProse.\n\n" + STALE + "```\n", "fence that opens on line 1"),
        (STALE + "```\n```python\n" + STALE + "```\n", "fence that opens on line 5"),
        (STALE + "\nProse.\n\n```\ncode\n```\n", "close the fence of line 1"),
        (STALE + ">2 + 2\n4\n```\n", "Line 4, `>2 + 2`"),
        (STALE + "4\n```\n", "Line 4"),
        ("```oddly\n> (1 +\n2)\n3\n```\n", "Line 3"),
        ("```oddly\n> 1 +\n2\n```\n", "Line 3"),
        ("```oddly\n> x = 1\nx\n```\n", "Line 3"),
        ("```oddly\n> :names\nThese are the names that we have so far.\n```\n", "Line 3"),
        ("```oddly\n> :help flip\nThis is how to toss a coin, if you need one.\n```\n", "Line 3"),
        ("```oddly\n> 1 / 0\nerror: Cannot divide.  # they all do this\n```\n", "Line 3"),
        (
            "```oddly\n> d2\noutcome  probability\n      1   1/2  ██  a note\n      2   1/2  ██\n```\n",
            "does not look like output",
        ),
        ("```oddly\n> 1 + 1\nIn short:\n2\n```\n", "Line 3"),
        ("```oddly\n> 1\n# why\n2\n```\n", "Line 3"),
    ],
)
def test_a_refusal_names_the_line(command, tmp_path, text, cause):
    (path := tmp_path / "page.md").write_text(text)
    status, _, errors = command("test", path, "--update")
    assert status == 1 and cause in errors and path.read_text() == text


@pytest.mark.parametrize("old", ["3", "?", "TODO", "old output"])
def test_a_comment_between_examples_stays(command, tmp_path, old):
    text = "```oddly\n> 1 + 1\n{}\n\n# Now twice that.\n> 2 * 2\n4\n```\n"
    (path := tmp_path / "page.md").write_text(text.format(old))
    assert command("test", path, "--update")[0] == 0 and path.read_text() == text.format(2)


def test_every_output_in_the_manual_could_be_replaced():
    pages = [ROOT / "README.md", ROOT / "tests/errors.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]
    for page in (*pages, *ROOT.glob("stdlib/*.odds")):
        symbols = re.findall(r"symbol (\w+)", page.read_text(encoding="utf-8"))
        for example in Document(str(page), oddly.Limits()).examples():
            assert first_stray(example.source, example.recorded([]), [], symbols, example.language) is None, example


def test_a_read_only_file_is_left_alone(command, tmp_path):
    (path := tmp_path / "page.md").write_text(STALE + "```")
    path.chmod(0o444)
    status, _, errors = command("test", path, "--update")
    assert status == 1 and "read-only" in errors and path.read_text() == STALE + "```"


def test_it_stays_the_same_file(command, tmp_path):
    """A document is updated in place, and so keeps its owner."""
    (path := tmp_path / "page.md").write_text(STALE + "```")
    os.link(path, twin := tmp_path / "twin.md")
    assert command("test", path, "--update")[0] == 0
    assert path.samefile(twin) and twin.read_text() == STALE.replace("3", "2") + "```"


@pytest.mark.parametrize("old", ["2", "3"])
@pytest.mark.parametrize(
    "theirs", ["mean in our class was 3.4, sd about 1.7", "Alice   12", "assuming the die is fair, so each p = 1/6"]
)
def test_a_line_that_looks_like_output_is_never_gone(command, tmp_path, monkeypatch, old, theirs):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (path := tmp_path / "page.md").write_text(text := f"```oddly\n> 1 + 1\n{old}\n{theirs}\n```\n")
    status, out, _ = command("test", path, "--update")
    if old == "2":
        assert status == 1 and path.read_text() == text
    else:
        journal = tmp_path / "oddly" / "replaced.txt"
        assert f"-{theirs}" in out and str(journal) in out
        path.write_text(STALE + "```")
        command("test", path, "--update")
        assert f"{path}\n3: 3\n4: {theirs}\n" in journal.read_text() and not journal.stat().st_mode & 0o077


def test_nothing_is_replaced_unless_it_can_be_kept(command, tmp_path, monkeypatch):
    (path := tmp_path / "page.md").write_text(STALE + "```")
    monkeypatch.setenv("XDG_STATE_HOME", str(path))
    status, _, errors = command("test", path, "--update")
    assert status == 1 and "Cannot keep" in errors and path.read_text() == STALE + "```"


def test_a_document_with_an_old_warning_is_mended(command, tmp_path):
    old = '0 = 0%\nwarning: This can never be true.\n  | P(coin == "h")\n  |   ^^^^^^^^^^^\nhint: Did you mean "H"?'
    (path := tmp_path / "page.md").write_text(f'```oddly\n> P(coin == "h")\n{old}\n```\n')
    assert command("test", path, "--update")[0] == command("test", path)[0] == 0
