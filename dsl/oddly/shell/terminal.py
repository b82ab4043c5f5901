"""Writing to a terminal, or to whatever stands in for one."""

from __future__ import annotations

import io
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from oddly.base import OddlyWarning, Progress

QUIET_SECONDS = 1.0


def columns() -> int:
    try:
        return int(os.environ.get("COLUMNS") or os.get_terminal_size(sys.stdout.fileno()).columns) or 80
    except (OSError, ValueError):
        return 80


def encodable(text: str, stream: TextIO) -> str:
    """With escapes for whatever the stream cannot carry."""
    encoding = stream.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def needs_plain_marks() -> bool:
    return encodable("≈█▏●", sys.stdout) != "≈█▏●"


def write(text: str) -> None:
    print(encodable(text, sys.stdout))


def write_data(text: str) -> None:
    """In UTF-8, whatever the terminal takes."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write(text)


def complain(text: str) -> None:
    """If standard error fails there is nowhere to say so, and the exit status must do."""
    try:
        print(encodable(text, sys.stderr), file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """So that Python does not try to flush it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def deferred_warnings(report: Callable[[OddlyWarning], None]) -> Iterator[list[OddlyWarning]]:
    """Oddly's warnings are reported at the end, and so under a result or above an error. Others go as usual."""
    found: list[OddlyWarning] = []
    usual = warnings.showwarning

    def show(message: Any, *rest: Any) -> None:
        found.append(message) if isinstance(message, OddlyWarning) else usual(message, *rest)

    with warnings.catch_warnings(action="always", category=OddlyWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            yield found
        finally:
            for warning in found:
                report(warning)


class ProgressLine:
    """Shows work that has taken more than a second, on standard error, if that is a terminal."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.display: Any = None
        self.phase: tuple[str, int | None] | None = None

    def __enter__(self) -> ProgressLine | None:
        return self if sys.stderr.isatty() else None

    def __exit__(self, *_: object) -> None:
        if self.display:
            self.display.stop()

    def __call__(self, progress: Progress) -> None:
        if time.monotonic() - self.started < QUIET_SECONDS:
            return
        self.display = self.display or _display()
        if self.phase != (progress.phase, progress.total):
            for task in self.display.task_ids:
                self.display.remove_task(task)
            self.phase = progress.phase, progress.total
            self.display.add_task(progress.phase, total=progress.total, completed=progress.done, count="")
        count = f"{progress.done:,}" if progress.done and not progress.total else ""
        self.display.update(self.display.task_ids[0], completed=progress.done, count=count)


def _display() -> Any:
    from rich import progress
    from rich.console import Console

    parts = progress.BarColumn(), progress.TaskProgressColumn(), "{task.fields[count]}", progress.TimeRemainingColumn()
    display = progress.Progress(
        "{task.description}", *parts, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    display.start()
    return display
