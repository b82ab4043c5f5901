"""`oddly test` and `pytest --oddly` check documents, and through them the manual is checked."""

import doctest
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from unittest import mock

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "tests/errors.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("stdlib/*.odds")),
]
DOCUMENT = """# Title

```oddly
def two = 2
```

~~~ oddly extra
> two +
. 1
error: The line ends too soon: something must come after `+`.
  at line 1, column 6
  | two +
  |      ^
hint: To go on over several lines, put the expression in brackets.
~~~

- A list:

  > ```oddly
  > > (two +
  > . 1)
  > {}
  > ```

````markdown
```oddly
> not an example
```
````

```oddly
> x = two
> x * 2
{}
```"""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual(command, page):
    status, out, errors = command("test", page)
    assert status == 0, out + errors


@pytest.mark.slow
def test_the_long_examples(command):
    assert command("test", ROOT / "examples")[0] == 0


@pytest.mark.parametrize("page", ["python.md", "simulations.md"])
def test_the_pages_with_python(page):
    failed, tried = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_the_library_reference_is_up_to_date():
    made = subprocess.run(
        [sys.executable, "-X", "utf8", ROOT / "docs/library.py"], capture_output=True, check=True
    ).stdout
    assert made.decode() == (ROOT / "docs/library.md").read_text(encoding="utf-8")


def test_the_architecture_page_shows_what_is_there(command):
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    files = [path.as_posix() for top in ("dsl", "tests", "docs") for path in (ROOT / top).rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", page)
    assert named and not [name for name in named if not any(file.endswith(f"/{name}") for file in files)]
    _, listing, _ = command("--show-ir", "\n".join(re.findall(r"(?m)^[>.] (.*)", page)))
    before, after = map(textwrap.dedent, re.findall(r"(?s)```text\n(.*?) *```", page))
    assert before + after in listing


def test_a_mismatch_gives_file_line_and_diff(command, tmp_path):
    (path := tmp_path / "page.md").write_text(DOCUMENT.format(3, 5))
    status, out, _ = command("test", path)
    assert status == 1 and f"{path}:33:" in out and "-5\n+4" in out and "5 examples, 1 failed" in out


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_update_keeps_every_other_byte(command, tmp_path, encoding, ending):
    def saved(*outputs):
        return DOCUMENT.format(*outputs).replace("\n", ending).encode(encoding)

    (path := tmp_path / "page.md").write_bytes(saved("error: Old\n  > hint: lines.", 5))
    path.chmod(0o640)
    (link := tmp_path / "link.md").symlink_to(path)
    assert command("test", link, "--update")[0] == command("test", path)[0] == 0
    assert path.read_bytes() == saved(3, 4) and path.stat().st_mode & 0o777 == 0o640
    assert link.is_symlink() and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("writes", [0, 1])
def test_a_failed_update_loses_nothing(command, tmp_path, monkeypatch, writes):
    (path := tmp_path / "page.md").write_text(DOCUMENT.format(0, 0))
    monkeypatch.setattr("os.fsync", mock.Mock(side_effect=[*[None] * writes, OSError(28, "No space left"), None]))
    status, _, errors = command("test", path, "--update")
    assert status == 1 and "No space" in errors
    assert path.read_text() == DOCUMENT.format(0, 0) and list(tmp_path.iterdir()) == [path]


def test_examples_in_comments(command, tmp_path):
    text = "## Twice.\n##\n## > f(2)\n{}##\n## More words.\ndef f(x) = 2 * x\n"
    (path := tmp_path / "game.odds").write_text(text.format(""))
    assert [command("test", path, *flag)[0] for flag in ([], ["--update"], [])] == [1, 0, 0]
    assert path.read_text() == text.format("## 4\n")


def test_an_ending_may_be_in_capitals(command, tmp_path):
    (tmp_path / "GAME.ODDS").write_text("## > 1\n## 1\n")
    (tmp_path / "PAGE.MD").write_text("```oddly\n> 1\n1\n```")
    assert command("test", tmp_path) == (0, "2 examples, 0 failed\n", "")


@pytest.mark.parametrize(
    ("text", "examples"),
    [
        ("<details>\n<summary>More</summary>\n```oddly\n> 1\n1\n\n> 2\n2\n```\n</details>", 2),
        ("<details>\n\n    ```oddly\n    > 1\n    1\n    ```\n</details>\n\n    ```oddly\n    > 1\n    ```", 1),
        ("<div>\n```Oddly\n> 1\n1\n```\n</div>\n\n~~~ODDLY\n> 2\n2\n~~~", 2),
        ("<!--\n```oddly\n> 1\n```\n-->\n<pre>\n```oddly\n> 1\n```\n</pre>\n```oddly\n> 1\n1\n```", 1),
        ("```oddly\n> 1\n1\n\n# A comment.\n> {'#1': 1}\nkey  value\n #1      1  " + "█" * 30 + "\n```", 2),
        ("```oddly\n> :digits 3\n. 1\nAnswers may be proven bounds, to 3 places.\n1\n```", 1),
        ("```oddly\n>\xa0P(d2\xa0== 1)\n1/2\xa0=\xa050%\n> 'a\xa0b'\n\"a\xa0b\"\n```", 2),
    ],
)
def test_which_examples_run(command, tmp_path, text, examples):
    (path := tmp_path / "page.md").write_text(text, encoding="utf-8")
    status, out, errors = command("test", path)
    assert (status, out.split()[0], errors) == (0, str(examples), "")


@pytest.mark.parametrize(("text", "cause"), [("Prose.", "no example"), ("```oddly\n> 1\n1\n", "line 1 is not closed")])
def test_what_is_only_remarked_on(command, tmp_path, text, cause):
    (path := tmp_path / "page.md").write_text(text)
    status, _, errors = command("test", path)
    assert status == 0 and cause in errors and command("test", path, "--strict")[0] == 1


def test_documents_have_limits(command, tmp_path):
    (path := tmp_path / "page.md").write_text("```oddly\n> len(1..50000)\n50000\n```\n" + "Prose.\n" * 150_000)
    status, _, errors = command("test", path)
    assert status == 3 and "--max-source" in errors
    path.write_text("```oddly\n> len(1..50000)\n50000\n```\n")
    assert command("test", path, "--max-source", "20")[0] == 3 and command("test", path)[0] == 0
    assert "--max-states" in command("test", path, "--max-states", "100")[1]


def test_a_document_cannot_write_files(command, tmp_path):
    (path := tmp_path / "page.md").write_text(f"```oddly\n> :save {tmp_path / 'out'}\n```")
    assert "cannot save" in command("test", path)[1] and not (tmp_path / "out").exists()


def test_the_pytest_plugin(pytester):
    pytester.makefile(".md", good=DOCUMENT.format(3, 4), bad=DOCUMENT.format(3, 5), plain="No examples.")
    pytester.makepyfile(test_idle="import sys\ndef test_idle(): assert 'oddly.api.session' not in sys.modules")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    result = pytester.runpytest_subprocess("--oddly", "--ignore=test_idle.py")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*bad.md:33: the output differs"])
