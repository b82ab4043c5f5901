"""A run's name seeds its samples, so every view and download has the same. The latest runs are remembered."""

from collections.abc import Callable
from typing import NamedTuple

from oddly.api.session import deferred_warnings
from oddly.api.transcript import Transcript
from oddly.base import Limits, OddlyError, OddlyWarning, Progress, setting
from oddly.results.result import Program, Result
from oddly.syntax.files import DROPPED

REMEMBERED = 4


class Job(NamedTuple):
    name: str
    text: str
    tables: tuple[tuple[str, str], ...]  # the name and the text of each CSV file
    language: str
    digits: int | None
    limits: Limits


class PageRun(NamedTuple):
    """A run for the page has either a `program` with its results, or an `error`."""

    program: Program | None
    error: OddlyError | None
    warnings: list[OddlyWarning]
    digits: int | None

    @property
    def results(self) -> list[Result]:
        return [result for _, result in self.program.results] if self.program else []


_LATEST: dict[Job, PageRun] = {}


def run_of(job: Job, progress: Callable[[Progress], None]) -> PageRun:
    run = _LATEST.pop(job, None) or _anew(job, progress)
    if run.program:  # an error holds on to all that its run had built
        _LATEST[job] = run
    if len(_LATEST) > REMEMBERED:
        del _LATEST[next(iter(_LATEST))]
    return run


def _anew(job: Job, progress: Callable[[Progress], None]) -> PageRun:
    seed, failure = job.name.encode(errors="replace"), None
    session = Transcript(seed, language=job.language, digits=job.digits, limits=job.limits, progress=progress)
    with deferred_warnings(lambda _: None) as warnings, setting(DROPPED, dict(job.tables)):
        try:
            session.run(job.text)
        except OddlyError as error:
            failure = error
    return PageRun(None if failure else session.programs[0], failure, warnings, session.digits)
