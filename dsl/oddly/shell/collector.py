"""These classes let pytest collect documents as tests."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from oddly.base import Limits, OddlyError
from oddly.display.text import error_text
from oddly.shell.documents import ENDINGS, check
from oddly.shell.examples import Document


class Collector:
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return DocumentFile.from_parent(parent, path=file_path) if file_path.suffix.lower() in ENDINGS else None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            wanted = any(Document(str(self.path), Limits()).examples())
        except OddlyError:  # it fails as a test, and not the whole collection
            wanted = True
        if wanted:
            yield Examples.from_parent(self, name="examples")


class Examples(pytest.Item):
    """All of a file's examples are one test, since each builds on those before."""

    def runtest(self) -> None:
        try:
            checked = check(Document(str(self.path), Limits()), Limits())
            reports = [mismatch.report(str(self.path)) for mismatch in checked.mismatches]
        except OddlyError as error:
            reports = [error_text(error)]
        if reports:
            pytest.fail("\n\n".join(reports), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, f"examples in {self.path.name}"
