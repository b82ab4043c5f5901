"""For handouts, which show the text around each result."""

import os
from collections.abc import Mapping
from functools import partial
from random import Random
from typing import Any, NamedTuple

from oddly.api.results import Result
from oddly.api.session import Session
from oddly.base import Budget, Source, Span
from oddly.base.watchdog import enforce
from oddly.engine.toplevel import Shown
from oddly.syntax.files import read_program


class Program(NamedTuple):
    """One that was run, with the `values` that it was given, and with where each result was asked for."""

    source: Source
    values: Mapping[str, Any]
    results: list[tuple[Span, Result]]


class Transcript(Session):
    """A session that keeps its `programs`. The same `seed` gives the same samples."""

    def __init__(self, seed: bytes | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self._seeds = Random(seed)
        self.programs: list[Program] = []
        self._places: dict[int, Span] = {}

    def _run(self, source: Source | str | os.PathLike[str], values: Mapping[str, Any]) -> list[Result]:
        if not isinstance(source, Source):
            source = enforce(Budget(self.limits), partial(read_program, source))
        results = super()._run(source, values)
        self.programs.append(Program(source, values, [(self._places[id(result)], result) for result in results]))
        return results

    def _result(self, shown: Shown, digits: int | None) -> Result:
        result = super()._result(shown, digits)
        self._places[id(result)] = shown.span
        return result
