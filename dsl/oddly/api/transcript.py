"""For handouts, which show the text around each result."""

from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

from oddly.api.results import Placed
from oddly.api.session import Session
from oddly.base import Source


class Program(NamedTuple):
    """One that was run, with the `values` that it was given, and with where each result was asked for."""

    source: Source
    language: str
    values: Mapping[str, Any]
    results: Placed


class Transcript(Session):
    """A session that keeps its `programs`. The same `seed` gives the same samples."""

    def __init__(self, seed: bytes | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self._seeds = Random(seed)
        self.programs: list[Program] = []

    def _ran(self, source: Source, language: str, values: Mapping[str, Any], results: Placed) -> None:
        self.programs.append(Program(source, language, values, results))
