"""`oddly test` runs the examples in documents, and compares their outputs. Each file is one session."""

import difflib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from oddly.api.session import Session, deferred_warnings
from oddly.base import Budget, LimitError, Limits, OddlyError, OddlyWarning
from oddly.base.platform import enforce
from oddly.display.numbers import Style
from oddly.display.text import error_text
from oddly.lower.library import is_in_library
from oddly.shell.anydice import conversation_in
from oddly.shell.conversation import Conversation
from oddly.shell.examples import LEFT_ALONE, Document, Example
from oddly.shell.journal import journal_path
from oddly.shell.terminal import complain, write
from oddly.syntax.files import LANGUAGES, ODDLY
from oddly.values.notation import printable

ENDINGS = (".md", ".markdown", ".odds")


class Mismatch(NamedTuple):
    example: Example
    output: list[str]

    @property
    def mendable(self) -> bool:
        return self.example.expected is not None

    def report(self, path: str, what: str = "the output differs") -> str:
        source = [f"{'.' if n else '>'} {line}" for n, line in enumerate(self.example.source.split("\n"))]
        diff = difflib.unified_diff(self.example.recorded(self.output), self.output, "expected", "got", lineterm="")
        lines = [
            f"{path}:{self.example.line + 1}: {what}",
            *source,
            *(line for line in diff if line[:2] != "@@"),
        ]
        return "\n".join(map(printable, lines))


@dataclass
class DocumentReport:
    """A report says which examples of a document differ. Its `remarks` are warnings that fail no example."""

    examples: int = 0
    mismatches: list[Mismatch] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass
class Totals:
    examples: int = 0
    failed: int = 0
    updated: int = 0
    limited: bool = False


def check(document: Document, limits: Limits, *, strict: bool = False) -> DocumentReport:
    """Every example of a document is run. Unless `strict`, an example need not show its warnings."""
    path, folder = document.path, os.path.dirname(os.path.abspath(document.path))
    sessions = {language: Session(limits=limits, paths=[folder], language=language) for language in LANGUAGES}
    talks = {language: conversation_in(session, Style(), folder) for language, session in sessions.items()}
    report = DocumentReport(remarks=[f"{path}: warning: {message}." for message in document.open_fences()])
    if document.is_program and not is_in_library(path):  # those names are there already
        with deferred_warnings(lambda warning: report.remarks.append(f"{path}: {error_text(warning)}")):
            sessions[ODDLY].run_file(path)
    for example in document.examples():
        texts = _replies(talks[example.language], example)
        output, quiet = _lines(texts), _lines([text for text in texts if isinstance(text, str)])
        report.examples += 1
        if output == example.recorded(output):
            continue
        if quiet == example.recorded(output) and not strict:
            report.remarks += [f"{path}:{example.line + 1}: {error_text(x)}" for x in texts if not isinstance(x, str)]
        else:
            report.mismatches.append(Mismatch(example, output))
    return report


def _replies(talk: Conversation, example: Example) -> list[str | OddlyWarning]:
    """The list has what the REPL would show for an example: answers, warnings, and any error."""
    texts: list[str | OddlyWarning] = []
    try:
        for piece in talk.pieces(example.source):
            with deferred_warnings(texts.append):
                answer = ""
                try:
                    answer = enforce(Budget(talk.session.limits), partial(talk.answer, piece))
                finally:
                    answer = answer or talk.finished()
                    texts += [] if example.expected is None else [answer]
    except OddlyError as error:
        texts.append(error_text(error))
    return texts


def _lines(texts: Sequence[str | OddlyWarning]) -> list[str]:
    shown = (text if isinstance(text, str) else error_text(text) for text in texts)
    return [line.rstrip() for text in shown if text for line in text.split("\n")]


def _files(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if not os.path.isdir(path):
            yield path
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            yield from (os.path.join(folder, name) for name in sorted(names) if name.lower().endswith(ENDINGS))


def test_files(paths: Sequence[str], limits: Limits, *, update: bool, strict: bool) -> Totals:
    totals = Totals()
    for path in _files(paths):
        try:
            document = Document(path, limits)
            if update and (open_fences := document.open_fences()):
                raise OddlyError(f"{open_fences[0]}, {LEFT_ALONE}", "End it with a line of the marks that open it.")
            report = check(document, limits, strict=strict)
            if path in paths and not report.examples:
                report.remarks.append(f"{path}: warning: There is no example in this file.")
            _report(document, report, totals, update=update)
            totals.failed += len(report.remarks) * strict
        except OddlyError as error:
            complain(f"{printable(path)}: {error_text(error)}")
            totals.failed += 1
            totals.limited |= isinstance(error, LimitError)
    if totals.updated:
        write(f"The lines that were replaced are kept in {printable(journal_path())}.")
    counted = f"{totals.examples} example{'' if totals.examples == 1 else 's'}, {totals.failed} failed"
    write(counted + (f", {totals.updated} updated" if update else ""))
    return totals


def _report(document: Document, report: DocumentReport, totals: Totals, *, update: bool) -> None:
    totals.examples += report.examples
    for remark in report.remarks:
        complain(remark)
    mended = [mismatch for mismatch in report.mismatches if update and mismatch.mendable]
    if mended:
        document.rewrite([(mismatch.example, mismatch.output) for mismatch in mended])
    totals.updated += len(mended)
    for mismatch in report.mismatches:
        if update and mismatch.mendable:
            write(mismatch.report(document.path, "updated") + "\n")
        else:
            write(mismatch.report(document.path) + "\n")
            totals.failed += 1
