"""Results, errors and progress are written here to a terminal, or to whatever stands in for one."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Iterator
from typing import Any, TextIO

from oddly.base import Progress, Report

QUIET_SECONDS = 1.0
LONG_WAIT = 3.0  # seconds still to go
OFFER = "note: Exact fractions make this slow. With --digits 9, it gives proven bounds much sooner."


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

    Terminal or not, it says once if exact arithmetic is going to keep the person waiting.
    """

    def __init__(self) -> None:
        self.started, self.is_shown = time.monotonic(), sys.stderr.isatty()
        self.display: Any = None
        self.phase: tuple[str, int | None] | None = None
        self.phase_started = self.subject_due = self.started
        self.subject, self.has_offered = "", False

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *_: object) -> None:
        if self.display:
            self.display.stop()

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
