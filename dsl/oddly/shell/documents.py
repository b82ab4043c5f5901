"""`oddly test`: documents whose examples run. A file is one session."""

from __future__ import annotations

import difflib
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddly import OddlyError, Session
from oddly.display.numbers import Style
from oddly.display.text import error_text
from oddly.shell.conversation import Conversation
from oddly.shell.examples import Document, Example
from oddly.shell.terminal import write
from oddly.values.writing import printable

ENDINGS = (".md", ".markdown", ".odds")


class Mismatch(NamedTuple):
    example: Example
    output: list[str]

    def report(self, path: str) -> str:
        source = [f"{'.' if n else '>'} {line}" for n, line in enumerate(self.example.source.split("\n"))]
        diff = difflib.unified_diff(self.example.expected or [], self.output, "expected", "got", lineterm="")
        lines = [
            f"{path}:{self.example.line + 1}: the output differs",
            *source,
            *(line for line in diff if line[:2] != "@@"),
        ]
        return "\n".join(map(printable, lines))


def check(document: Document) -> tuple[int, list[Mismatch]]:
    """The number of examples, and those whose output differs."""
    folder = os.path.dirname(os.path.abspath(document.path))
    talk, examples = Conversation(Session(paths=[folder]), Style(), folder), list(document.examples())
    if document.is_program:
        talk.session.run_file(document.path)
    mismatches = []
    for example in examples:
        try:
            text = talk.answer(example.source)
            text = "" if example.expected is None else text
        except OddlyError as error:
            text = error_text(error)
        if (output := [line.rstrip() for line in text.split("\n")] if text else []) != (example.expected or []):
            mismatches.append(Mismatch(example, output))
    return len(examples), mismatches


def _files(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if not os.path.isdir(path):
            yield path
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(ENDINGS))


def test_files(paths: Sequence[str], *, update: bool) -> int:
    """The number of failures."""
    total = failed = updated = 0
    for path in _files(paths):
        try:
            count, mismatches = check(document := Document(path))
            fixed = {m.example.line: m for m in mismatches if update and m.example.expected is not None}
            if fixed:
                document.rewrite(fixed)
        except OddlyError as error:
            write(f"{path}: {error_text(error)}", sys.stderr)
            failed += 1
            continue
        for mismatch in mismatches:
            line = mismatch.example.line
            write(f"{path}:{line + 1}: updated" if line in fixed else mismatch.report(path) + "\n")
        total, failed, updated = total + count, failed + len(mismatches) - len(fixed), updated + len(fixed)
    write(f"{total} example{'' if total == 1 else 's'}, {failed} failed" + (f", {updated} updated" if update else ""))
    return failed
