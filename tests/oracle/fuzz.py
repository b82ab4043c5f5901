"""Both parsers and the document reader are fuzzed, guided by coverage. From `tests/`: python -m oracle.fuzz SECONDS

It needs `pip install atheris`. The only outcomes allowed are a result and an `OddlyError`.
"""

import contextlib
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["oddly.syntax", "oddly.anydice", "oddly.shell"]):
    import oddly
    import oddly.api.anydice
    from oddly.display.text import error_text
    from oddly.shell.examples import Document
    from oracle.anydice import Writer

TESTS = Path(__file__).parent.parent
LIMITS = oddly.Limits(states=2000, number_digits=1000, seconds=0.05)


def run(text):
    for language in ("oddly", "anydice"):
        try:
            oddly.Session(limits=LIMITS, language=language).run(text)
        except oddly.OddlyError as error:
            error_text(error)


def one(data, folder):
    if b"```" not in data and b"## >" not in data:
        return run(data.decode(errors="replace"))
    (path := folder / ("page.md" if b"```" in data else "page.odds")).write_bytes(data)
    with contextlib.suppress(oddly.OddlyError):
        examples = list((document := Document(str(path), LIMITS)).examples())
        for example in examples:
            run(example.source)
        if not document.open_fences():
            document.rewrite([(example, ["new"]) for example in examples if example.expected is not None])
        assert [e.source for e in Document(str(path), LIMITS).examples()] == [e.source for e in examples]
    return None


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        (corpus := Path(name, "corpus")).mkdir()
        cases = "".join(path.read_text(encoding="utf-8") for path in TESTS.glob("cases/*.cases"))
        seeds = [*re.split(r"(?m)^[=~$!]> .*", cases), "- a\n  > ```oddly\n  > > d2\n  > 1\n  > ```", "## > 1\n## 1\n"]
        seeds += [Writer(number).program() for number in range(50)]
        seeds += re.findall(r"(?m)^> (output .*|function: .*)", (TESTS.parent / "docs/anydice.md").read_text("utf-8"))
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_text(seed, encoding="utf-8")
        options = [sys.argv[0], str(corpus), f"-max_total_time={sys.argv[1]}", "-max_len=600"]
        atheris.Setup(options, lambda data: one(data, Path(name)))
        atheris.Fuzz()
