"""A run's name seeds its samples, so every view and download has the same. The latest runs are remembered."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from oddly.api.outline import parses
from oddly.api.session import deferred_warnings
from oddly.api.transcript import Transcript
from oddly.base import LimitError, Limits, OddlyError, OddlyWarning, Progress, Source, setting
from oddly.lower.names import Names
from oddly.results.result import Program, Result
from oddly.syntax import tree
from oddly.syntax.files import DROPPED, ODDLY
from oddly.syntax.parser import parse

REMEMBERED = 4
SALVAGE_SECONDS = 1.5
STATEMENT = re.compile(r".*(?:\n[ \t)\]}].*)*")  # a line, and those that are indented under it or close its brackets
OPENING = re.compile(r"[0-9]|d[0-9]|(\w+)\(")
MAY_CHANGE = re.compile(r";|:=|\.\w+\(|\)\s*=(?!=)|\{\s*$|\A\s*[A-Za-z]+ +[A-Za-z]", re.MULTILINE)


class Job(NamedTuple):
    name: str
    text: str
    tables: tuple[tuple[str, str], ...]  # the name and the text of each CSV file
    language: str
    digits: int | None
    limits: Limits


class PageRun(NamedTuple):
    """A run for the page has either a `program` or an `error`, which stopped it at a `line`. It has `results` even
    then, from the other lines. If it `has_begun`, the program could be read, and the lines before that one have run.
    """

    program: Program | None
    results: list[Result]
    warnings: list[OddlyWarning]
    digits: int | None
    error: OddlyError | None = None
    line: int | None = None
    has_begun: bool = True


_LATEST: dict[Job, PageRun] = {}


def run_of(job: Job, progress: Callable[[Progress], None]) -> PageRun:
    run = _LATEST.pop(job, None) or _anew(job, progress)
    if run.error:  # it holds on to all that its run had built, so it is not remembered
        return run._replace(results=_salvaged(job, run))
    _LATEST[job] = run
    if len(_LATEST) > REMEMBERED:
        del _LATEST[next(iter(_LATEST))]
    return run


def _anew(job: Job, progress: Callable[[Progress], None] | None) -> PageRun:
    seed = job.name.encode(errors="replace")
    session = Transcript(seed, language=job.language, digits=job.digits, limits=job.limits, progress=progress)
    with deferred_warnings(lambda _: None) as warnings, setting(DROPPED, dict(job.tables)):
        try:
            results = session.run(job.text)
        except OddlyError as error:
            line = place.line if (place := session.place or error.span) else None
            return PageRun(None, session.finished, warnings, session.digits, error, line, session.place is not None)
    return PageRun(session.programs[0], results, warnings, session.digits)


def _salvaged(job: Job, run: PageRun) -> list[Result]:
    """The program is run again without each statement that fails, for as long as that is quick."""
    results, deadline = run.results, time.monotonic() + SALVAGE_SECONDS
    with suppress(LimitError):
        while run.line and (left := deadline - time.monotonic()) > 0:
            before, after = _around(job.text, run.line, job.language)
            if (text := before + after) == job.text or (run.has_begun and not after.strip()):
                break
            run = _anew(job := job._replace(text=text, limits=replace(job.limits, seconds=left)), None)
            results = max(results, run.results, key=len)
    return results


def _around(text: str, line: int, language: str) -> tuple[str, str]:
    """The pair is the text before and after the top-level statement that has this `line`. The second is empty unless
    that statement only asks a question.
    """
    lines = text.split("\n")
    start = next(n for n in reversed(range(line)) if not n or parses("\n".join(lines[:n]), language))
    while start < line - 1 and not lines[start].partition("#")[0].strip():
        start += 1
    before, after = "".join(f"{x}\n" for x in lines[:start]), "\n".join(lines[start:])
    statement = STATEMENT.findall(after)[0]
    # AnyDice numbers its outputs, so later ones would get the wrong names.
    return before, after.removeprefix(statement) if language == ODDLY and _is_question(statement) else ""


def _is_question(statement: str) -> bool:
    """A statement that has failed was surely meant to change nothing if it opens with a number, dice or a call of
    Oddly's own, or is an expression that hands no variable to a function. Any other could be a slip for an `observe`,
    an assignment or an `if`.
    """
    if MAY_CHANGE.search(statement):
        return False
    if (opening := OPENING.match(statement)) and opening[1] in (None, *Names().everything()):
        return True
    match parse(Source(statement)) if parses(statement, ODDLY) else ():
        case [tree.Show(value=tree.Call(arguments=arguments))]:
            return not any(isinstance(x, tree.Name) for x in tree.walk(tuple(x.value for x in arguments)))
        case [tree.Show()]:
            return True
    return False
