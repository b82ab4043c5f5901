"""Writing to a terminal, or to whatever stands in for one."""

from __future__ import annotations

import os
import sys
import time
from typing import Any, TextIO

from oddly import Progress
from oddly.display.text import encodable

QUIET_SECONDS = 1.0


def columns() -> int:
    try:
        return int(os.environ.get("COLUMNS") or os.get_terminal_size(sys.stdout.fileno()).columns) or 80
    except (OSError, ValueError):
        return 80


def write(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(encodable(text, stream.encoding), file=stream)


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
