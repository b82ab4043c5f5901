"""Results, errors and progress are written here to a terminal, or to whatever stands in for one."""

from __future__ import annotations

import io
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, TextIO

from oddly.base import Progress, Report, Span, setting
from oddly.base.advice import USUAL_DIGITS, hint_of
from oddly.base.context import DIGITS
from oddly.base.limits import ONLOOKER
from oddly.syntax.files import ANYDICE, is_anydice_file
from oddly.values.notation import printable, shortened

QUIET_SECONDS = 1.0
SLOW_SECONDS = 10.0
LONG_WAIT = 3.0  # seconds still to go
OFFER = "note: Exact fractions make this slow. With --digits 9, it gives proven bounds much sooner."
TRY_BOUNDS = f"With {{}} {USUAL_DIGITS}, proven bounds may come much sooner."
TRY_SIMULATING = "For a simulated answer, write `estimate(P(...))` or `estimate(E(...))`."
NOT_SIMULATED = re.compile(r"\b(estimate|sample|best|least|strategy|played|solve)\(")
TRY_LESS = "Try smaller numbers first, to see how the time grows."


def columns() -> int:
    try:
        return int(os.environ.get("COLUMNS") or os.get_terminal_size(sys.stdout.fileno()).columns) or 80
    except (OSError, ValueError):
        return 80


def encodable(text: str, stream: TextIO) -> str:
    """Whatever the stream's encoding cannot carry is replaced by an escape."""
    encoding = stream.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def needs_plain_marks() -> bool:
    return encodable("≈█▏●", sys.stdout) != "≈█▏●"


def write(text: str) -> None:
    print(encodable(text, sys.stdout))


def write_data(text: str) -> None:
    """Data for other programs is written in UTF-8, whatever the terminal takes."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write(text)


def complain(text: str) -> None:
    """The text goes to standard error. If that fails there is nowhere to say so, and the exit status must do."""
    try:
        print(encodable(text, sys.stderr), file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """A stream that has failed is pointed at the null device, so that Python can flush it at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class ProgressLine:
    """This shows the progress of work that has taken more than a second, on standard error if that is a terminal.

    Terminal or not, it says once if exact arithmetic is going to keep the person waiting, and once which line is slow.
    """

    def __init__(self, language: str, digits_switch: str = "--digits") -> None:
        self.started, self.is_shown = time.monotonic(), sys.stderr.isatty()
        self.display: Any = None
        self.phase: tuple[str, int | None] | None = None
        self.phase_started = self.subject_due = self.looked = self.started
        self.subject, self.has_offered, self.has_blamed = "", False, False
        self.language, self.try_bounds = language, TRY_BOUNDS.format(digits_switch)
        self.spent, self.exits = defaultdict[Span, float](float), ExitStack()

    def __enter__(self) -> ProgressLine:
        self.exits.enter_context(setting(ONLOOKER, self.look))
        return self

    def __exit__(self, *_: object) -> None:
        self.exits.close()
        if self.display:
            self.display.stop()
            self.display = None

    def look(self, place: Span) -> None:
        """The time since the last look is put down to this `place`, and a slow run names the one that has the most."""
        now = time.monotonic()
        self.spent[place], self.looked = self.spent[place] + now - self.looked, now
        if now - self.started >= SLOW_SECONDS and not self.has_blamed:
            complain(self.slow_note(max(self.spent, key=self.spent.__getitem__)))
            self.has_blamed = self.has_offered = True

    def slow_note(self, place: Span) -> str:
        name, code = place.source.name, shortened(place.text.partition("\n")[0], 60)
        can_simulate = (
            self.language != ANYDICE and not is_anydice_file(name or "") and not NOT_SIMULATED.search(place.text)
        )
        can_bound = not (DIGITS.get() or self.has_offered or re.search(r"\b(estimate|sample)\(", place.text))
        advice = hint_of(self.try_bounds * can_bound, TRY_SIMULATING * can_simulate)
        where = f"Line {place.line}" + f" of {name}" * bool(name)
        return printable(f"note: {where} is slow: {code}") + f"\nhint: {advice or TRY_LESS}"

    def __call__(self, progress: Progress) -> None:
        assert isinstance(progress, Report)
        now, is_new = time.monotonic(), self.phase != (progress.phase, progress.total)
        if is_new:
            self.phase, self.phase_started = (progress.phase, progress.total), now
        spent, left = now - self.phase_started, (progress.total or 0) - progress.done
        if progress.bounds_help and spent > QUIET_SECONDS and spent * left > LONG_WAIT * progress.done:
            if not self.has_offered:
                complain(OFFER)
            self.has_offered = True
        if self.is_shown and now - self.started >= QUIET_SECONDS:
            self.show(progress, is_new)

    def show(self, report: Report, is_new: bool) -> None:
        self.display = self.display or _display()
        if is_new or not self.display.task_ids:
            for task in self.display.task_ids:
                self.display.remove_task(task)
            self.display.add_task(report.phase, total=report.total, completed=report.done, count="", subject="")
        if (now := time.monotonic()) >= self.subject_due:
            self.subject = report.subject() if report.subject else ""
            self.subject_due = now + max(QUIET_SECONDS, 20 * (time.monotonic() - now))  # counting takes time too
        count = f"{report.done:,}" if report.done and not report.total else ""
        self.display.update(self.display.task_ids[0], completed=report.done, count=count, subject=self.subject)


def _display() -> Any:
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class Display(progress.Progress):
        def get_renderables(self) -> Iterator[Any]:
            yield from super().get_renderables()
            yield from (Text(f"in {task.fields['subject']}") for task in self.tasks if task.fields["subject"])

    parts = progress.BarColumn(), progress.TaskProgressColumn(), "{task.fields[count]}", progress.TimeRemainingColumn()
    display = Display("{task.description}", *parts, console=Console(stderr=True), transient=True, redirect_stdout=False)
    display.start()
    return display
