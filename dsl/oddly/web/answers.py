"""The page calls only `answer`. `page/src/protocol.ts` has the shapes of what goes in and comes out."""

import base64
import json
import re
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from oddly.api.outline import Outline, outline_of, outline_of_anydice, parses
from oddly.base import Budget, Limits, OddlyError, Progress, Report, Source, budget
from oddly.base.advice import TRY_ANYDICE, TRY_PYTHON, advises
from oddly.base.platform import enforce
from oddly.display.handouts import COPIES, WHOLE
from oddly.display.numbers import FORMS, Style
from oddly.display.spreadsheets import as_csv
from oddly.display.tails import TAILS
from oddly.syntax.files import ANYDICE, ODDLY, decode, plain_lines
from oddly.web.guide import described, guide
from oddly.web.parts import Json, parts_of
from oddly.web.problems import place_of, problems
from oddly.web.runs import SALVAGE_SECONDS, Job, PageRun, run_of
from oddly.web.views import handout_view, views_of

Tell = Callable[[Json], None]
MOST_NAMES, MOST_NUMBERS = 1000, 8
LONGEST_LINE = 200_000_000
SPARE_SECONDS = SALVAGE_SECONDS + 0.5  # after a run has used up its time, to show what it had finished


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

    def ran(self, limits: Limits, tell: Tell) -> PageRun:
        def report(progress: Progress) -> None:
            assert isinstance(progress, Report)
            line = place.line if (place := budget().place) else None
            tell({"progress": progress._asdict() | {"boundsHelp": progress.bounds_help, "line": line}})

        language = ANYDICE if self.anydice else ODDLY
        tables = tuple((self.tables or {}).items())
        return run_of(Job(self.run, self.program, tables, language, self.digits, limits), report)

    def style(self, run: PageRun, switch: str = "") -> Style:
        return Style(width=100, full=self.full, digits=run.digits, switch=switch, form=self.form, tail=self.tail)


def respond(request: str, limits: Limits, send: Callable[[str], None]) -> None:
    """The answer to a request in JSON is sent as lines of JSON: any notes, and then the reply."""
    try:
        reply = answer(json.loads(request), limits, lambda note: send(_line(note=note)))
    except ConnectionError:
        raise
    except Exception as fault:
        traceback.print_exc()
        hint = "For a report, the details are in the terminal that runs `oddly serve`, or else the browser's console."
        reply = problems(OddlyError(f"This met a fault in Oddly itself: {type(fault).__name__}.", hint))
    if len(line := _line(reply=reply)) > LONGEST_LINE:
        error = OddlyError(f"The answer is longer than {LONGEST_LINE:,} bytes.", "Use the command line.")
        line = _line(reply=problems(error))
    send(line)


def _line(**message: object) -> str:
    return json.dumps(message) + "\n"


def answer(request: Any, limits: Limits, tell: Tell) -> Json:
    """The reply to a request is JSON, with an `error` if it failed. Meanwhile `tell` gets an outline and progress."""
    in_all = replace(limits, seconds=limits.seconds and limits.seconds + SPARE_SECONDS)
    try:
        return enforce(Budget(in_all), partial(_answer, request, limits, tell))
    except OddlyError as error:
        return problems(error)


def _answer(request: Any, limits: Limits, tell: Tell) -> Json:
    match request:
        case {"ask": "results"}:
            return _results(_work(request), limits, tell)
        case {"ask": "csv", "part": int() | None as place}:
            return {"text": _csv(work := _work(request), work.ran(limits, tell), place)}
        case {"ask": "handout"} if (copy := request.get("copy", WHOLE)) in COPIES:
            run = (work := _work(request)).ran(limits, tell)
            return handout_view(run.program, work.style(run), copy) if run.program else problems(run.error)
        case {"ask": "text", "name": str(name), "data": str(data)}:
            with suppress(ValueError):
                return {"text": plain_lines(decode(base64.b64decode(data), name)[0])}
        case {"ask": "python"}:
            return {"text": _from_python(_work(request).program, limits)}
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


def _results(work: PageRequest, limits: Limits, tell: Tell) -> Json:
    with suppress(OddlyError):  # the run finds the same error, and has a better hint for it
        tell({"outline": _outline((outline_of_anydice if work.anydice else outline_of)(work.program))})
    run = work.ran(limits, tell)
    reply = {"parts": [], "moreParts": 0, "canMerge": False, **problems(run.error, run.warnings), "line": run.line}
    try:
        parts, can_merge = parts_of(run.results, together=work.together)
        shown = views_of(parts, work.style(run, "“In full”"))
        reply |= {"parts": shown, "moreParts": len(parts) - len(shown), "canMerge": can_merge}
        reply["isPython"] = bool(run.error and advises(run.error, TRY_PYTHON))
        return reply | {"isInOtherLanguage": bool(run.error and _is_in_other_language(work, run.error))}
    except OddlyError as error:
        return reply | problems(run.error or error, run.warnings)


def _outline(outline: Outline) -> Json:
    """Sliders that would have one name are told apart by their lines, and within a line by their order."""
    settings = outline.numbers[:MOST_NUMBERS]
    names = Counter(x.name for x in settings)
    labels = [f"{x.name}, line {x.span.line}" if names[x.name] > 1 else x.name for x in settings]
    labels = [f"{x} ({labels[: n + 1].count(x)})" if labels.count(x) > 1 else x for n, x in enumerate(labels)]
    numbers = [
        {"name": label, "least": x.least, "most": x.most, **place_of(x.span)} for label, x in zip(labels, settings)
    ]
    return {"names": described(outline.names)[:MOST_NAMES], "numbers": numbers, "fields": outline.fields[:MOST_NAMES]}


def _is_in_other_language(work: PageRequest, error: OddlyError) -> bool:
    own, other = (ANYDICE, ODDLY) if work.anydice else (ODDLY, ANYDICE)
    return advises(error, TRY_ANYDICE) or (not parses(work.program, own) and parses(work.program, other))


def _from_python(script: str, limits: Limits) -> str:
    from oddly.api.python import Translator

    translator = Translator(limits=limits)
    return f"{translator.as_oddly(Source(script))}\n\n{translator.call()}\n"


def _csv(work: PageRequest, run: PageRun, place: int | None) -> str:
    """The text is the table of the part at this `place`, or else of all the results."""
    parts, _ = parts_of(run.results, together=work.together)
    if not (parts and place in (None, *range(len(parts)))):
        raise run.error or OddlyError("There is no such result to download.")
    return as_csv(run.results if place is None else [parts[place]], work.form, work.tail, full=work.full) + "\n"
