"""Work in other threads, and work that cannot be interrupted in a process that can be killed.

FLINT holds the interpreter for as long as one product takes, which can be a minute. Cutting the product into short ones
would make it several times slower. So it is done by another Python, while this one goes on ticking.
"""

import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, TypeVar

from oddly.base.limits import REPORT_INTERVAL, budget

T = TypeVar("T")
Threads = ThreadPoolExecutor
START = "import sys; sys.path[:] = sys.argv[1:]; from oddly.base.workers import serve; serve()"


def in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def awaited(work: Future[T], phase: str) -> T:
    """Its result. Limits and Ctrl-C hold while it is waited for."""
    while wait([work], REPORT_INTERVAL).not_done:
        budget().tick(phase)
    return work.result()


def in_worker(phase: str, work: Callable[..., Iterable[T]], *arguments: Any) -> list[T]:
    """The items of `work(*arguments)`. Where no worker can run, as in an embedded Python, they are found here."""
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        if sys.executable and not hasattr(sys, "frozen"):
            return _delegated(phase, pickle.dumps((work, arguments)))
    return list(work(*arguments))


def _delegated(phase: str, task: bytes) -> list[Any]:
    command, pipe = [sys.executable, "-P", "-c", START, *map(str, sys.path)], subprocess.PIPE
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    with worker, Threads(1) as thread:
        try:
            return awaited(thread.submit(_exchange, task, worker.stdin, worker.stdout), phase)  # type: ignore[arg-type]
        finally:
            worker.kill()


def _exchange(task: bytes, requests: IO[bytes], replies: IO[bytes]) -> list[Any]:
    with requests:
        requests.write(task)
    items = []
    while (item := pickle.load(replies)) is not None:
        items.append(item)
    return items


def serve() -> None:
    """The worker's side. Items go one at a time, so that neither side holds two copies; `None` ends them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the other side to act on
    work, arguments = pickle.load(sys.stdin.buffer)
    for item in work(*arguments):
        pickle.dump(item, sys.stdout.buffer)
    pickle.dump(None, sys.stdout.buffer)
