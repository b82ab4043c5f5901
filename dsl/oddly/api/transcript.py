"""Handouts and the page show the text around each result, so their session keeps a transcript."""

from collections.abc import Mapping
from random import Random
from typing import Any

from oddly.api.session import Session
from oddly.base import Source, Span
from oddly.results.result import Placed, Program


class Transcript(Session):
    """This session keeps the `programs` that it has run. The same `seed` gives the same samples."""

    def __init__(self, seed: bytes | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self._seeds = Random(seed)
        self.programs: list[Program] = []

    @property
    def place(self) -> Span | None:
        """This is the statement that is running, or at which the latest input stopped."""
        return self._budget.place

    def _ran(self, source: Source, language: str, values: Mapping[str, Any], results: Placed) -> None:
        self.programs.append(Program(source, language, values, results))
