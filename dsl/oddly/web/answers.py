"""The page calls only `answer`. `page/src/protocol.ts` has the shapes of what goes in and comes out."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from oddly.api.outline import outline_of, outline_of_anydice
from oddly.base import Budget, Limits, OddlyError, Progress, Report, budget
from oddly.base.platform import enforce
from oddly.display.numbers import FORMS, Style
from oddly.display.pictures import rendered
from oddly.display.spreadsheets import as_csv
from oddly.display.tails import TAILS
from oddly.display.writers import written
from oddly.syntax.files import ANYDICE, ODDLY, decode, plain_lines
from oddly.web.guide import described, guide
from oddly.web.parts import Json, parts_of, picture_of
from oddly.web.problems import place_of, problems
from oddly.web.runs import Job, PageRun, run_of
from oddly.web.views import views_of

Tell = Callable[[Json], None]
MOST_NAMES, MOST_NUMBERS = 1000, 8


class PageRequest(NamedTuple):
    """A request has a program, and says how to show it. The page gives each `run` a name of its own."""

    program: str
    run: str = ""
    form: str | None = None
    tail: str | None = None
    full: bool = False
    together: bool = False
    anydice: bool = False
    digits: int | None = None
    tables: dict[str, str] | None = None

    def ran(self, tell: Tell) -> PageRun:
        def report(progress: Progress) -> None:
            assert isinstance(progress, Report)
            tell({"progress": progress._asdict() | {"boundsHelp": progress.bounds_help}})

        language = ANYDICE if self.anydice else ODDLY
        tables = tuple((self.tables or {}).items())
        return run_of(Job(self.run, self.program, tables, language, self.digits, budget().limits), report)

    def style(self, run: PageRun, switch: str = "") -> Style:
        return Style(width=100, full=self.full, digits=run.digits, switch=switch, form=self.form, tail=self.tail)


def answer(request: Any, limits: Limits, tell: Tell) -> Json:
    """The reply to a request is JSON, with an `error` if it failed. Meanwhile `tell` gets an outline and progress."""
    try:
        return enforce(Budget(limits), partial(_answer, request, tell))
    except OddlyError as error:
        return problems(error)


def _answer(request: Any, tell: Tell) -> Json:
    match request:
        case {"ask": "results"}:
            return _results(_work(request), tell)
        case {"ask": "file", "format": "csv" | "svg" | "png" | "html" as form, "part": int() | None as place}:
            return {"data": base64.b64encode(_file(_work(request), form, place, tell)).decode()}
        case {"ask": "text", "name": str(name), "data": str(data)}:
            with suppress(ValueError):
                return {"text": plain_lines(decode(base64.b64decode(data), name)[0])}
        case {"ask": "guide"}:
            return guide()
    raise _unknown()


def _unknown() -> OddlyError:
    return OddlyError("Oddly does not understand this request.", "The page may be out of date: reload it.")


def _work(request: Json) -> PageRequest:
    match work := PageRequest._make(
        request.get(key, PageRequest._field_defaults.get(key)) for key in PageRequest._fields
    ):
        case PageRequest(str(), str(), form, tail, bool(), bool(), bool(), int() | None, tables) if _are_known(
            form, tail, tables
        ):
            # A session would drop a byte-order mark, and every place would be out by one.
            return work._replace(program=re.sub("^\ufeff", " ", work.program))
    raise _unknown()


def _are_known(form: object, tail: object, tables: object) -> bool:
    are_texts = tables is None or (type(tables) is dict and all(type(text) is str for text in tables.values()))
    return form in (None, *FORMS) and tail in (None, *TAILS) and are_texts


def _results(work: PageRequest, tell: Tell) -> Json:
    with suppress(OddlyError):  # the run finds the same error, and has a better hint for it
        names, numbers = (outline_of_anydice if work.anydice else outline_of)(work.program)
        places = [{"name": name, **place_of(span)} for name, span in numbers[:MOST_NUMBERS]]
        tell({"outline": {"names": described(names)[:MOST_NAMES], "numbers": places}})
    run = work.ran(tell)
    parts, can_merge = parts_of(run.results, together=work.together)
    shown = views_of(parts, work.style(run, "“In full”"))
    counts = {"moreParts": len(parts) - len(shown), "canMerge": can_merge}
    return {"parts": shown, **counts, **problems(run.error, run.warnings)}


def _file(work: PageRequest, form: str, place: int | None, tell: Tell) -> bytes:
    """The bytes are a download in that `form`, of the part at this `place` or else of all the results."""
    run = work.ran(tell)
    parts, _ = parts_of(run.results, together=work.together)
    if not (run.program and parts and place in (None, *range(len(parts)))):
        raise run.error or OddlyError("There is no such result to download.")
    if form == "html":
        return f"{written([run.program], form, work.style(run))}\n".encode(errors="replace")
    if form == "csv":
        text = as_csv(run.results if place is None else [parts[place]], work.form, work.tail)
        return f"{text}\n".encode("utf-8-sig", "replace")  # without the mark, Excel takes it for an older encoding
    return rendered(picture_of(parts[place or 0], work.tail), form, work.style(run))
