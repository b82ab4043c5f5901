"""Worker processes for a server. Each answers one request at a time, and is killed if nobody waits for that any more.

A request is one line. Its answer is any number of lines, and then an empty one. On Linux, workers are forked from a
process that has imported their module, so a new one is warm within milliseconds.
"""

import asyncio
import multiprocessing
import os
import signal
import socket
import sys
import sysconfig
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.process import BaseProcess

from oddly.base.errors import OddlyError
from oddly.base.limits import BYTES_OF_LIBRARIES, SPACE_OF_ARRAYS, SPACE_OF_THREAD, Limits, over_limit
from oddly.base.workers import in_background

MOST_BUSY, MOST_IDLE = 8, 3
SPACE_OF_LIBRARIES = BYTES_OF_LIBRARIES + SPACE_OF_ARRAYS + SPACE_OF_THREAD
LONGEST_LINE = 200_000_000
GRACE = 3.0  # seconds past its limit, in which a worker can still give a refusal of its own
HEAVY = 1.0  # seconds of work, after which a process may be bloated or have threads running
KEPT = 600.0  # seconds for which an idle worker stays


class Worker:
    """It remembers what it worked out for its latest `topic`. Once it is `spent`, it gets no other."""

    def __init__(self, process: BaseProcess, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.process, self.reader, self.writer = process, reader, writer
        self.topic, self.spent = "", False
        self.expiry: asyncio.TimerHandle | None = None

    def kill(self) -> None:
        self.process.kill()
        if sys.platform != "win32" and self.process.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)  # for any process that it has started
        self.writer.close()


class Pool:
    """`module` has `respond(request, limits, send)`, which gives the last line of an answer and sends the others."""

    def __init__(self, module: str, limits: Limits) -> None:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # more need address space, and do not survive a fork
        self._context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
        self._context.set_forkserver_preload(["__main__", module])
        self._module, self._limits = module, limits
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._places, self._is_closed = asyncio.Semaphore(MOST_BUSY), False
        self._spare = asyncio.create_task(self._start())

    async def answer(self, request: bytes, topic: str) -> AsyncGenerator[bytes, None]:
        """Raises an `OddlyError` if the worker dies or overruns."""
        async with self._places:
            try:
                worker = await self._take(topic)
            except (OSError, EOFError) as error:
                raise OddlyError(f"No process could be started to run this: {error}.") from None
            started, is_done = time.monotonic(), False
            try:
                worker.writer.write(request + b"\n")
                while (line := await self._next_line(worker, started)) != b"\n":
                    yield line
                is_done = True
            finally:
                worker.topic, worker.spent = topic, worker.spent or time.monotonic() - started > HEAVY
                if is_done:
                    self._keep(worker)
                else:
                    self._retire(worker)

    def close(self) -> None:
        self._is_closed = True
        self._spare.cancel()
        for worker in list(self._workers):
            self._retire(worker)

    async def _next_line(self, worker: Worker, started: float) -> bytes:
        seconds = self._limits.seconds
        try:
            async with asyncio.timeout(seconds and started + seconds + GRACE - time.monotonic()):
                return await worker.reader.readuntil()
        except TimeoutError:
            raise over_limit("seconds", f"This takes more than {seconds:g} seconds.") from None
        except asyncio.LimitOverrunError:
            raise OddlyError(f"The answer is longer than {LONGEST_LINE:,} bytes.", "Use the command line.") from None
        except (EOFError, OSError):
            if self._is_closed:
                raise OddlyError("The server was stopped before this had an answer.") from None
            hint = "It may have run out of memory: `oddly serve --max-memory 8G` allows more."
            raise OddlyError("The process that ran this ended without an answer.", hint) from None

    async def _take(self, topic: str) -> Worker:
        fit = [x for x in self._idle if (x.topic == topic or not x.spent) and not x.reader.at_eof()]
        if fit:
            self._wake(worker := max(reversed(fit), key=lambda x: x.topic == topic))
            return worker
        if self._is_closed:
            raise OSError("the server is stopping")
        spare, self._spare = self._spare, asyncio.create_task(self._start())
        if (worker := await spare).reader.at_eof():
            self._retire(worker)
            return await self._start()
        return worker

    async def _start(self) -> Worker:
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=ours, limit=LONGEST_LINE)
        arguments = theirs, self._module, self._limits
        process = self._context.Process(target=_work, args=arguments, daemon=True)  # type: ignore[attr-defined]

        def start() -> None:
            with theirs:
                _hide_current_folder()
                process.start()

        try:
            await asyncio.to_thread(start)
        except BaseException:
            writer.close()  # which ends the process, if it does start
            raise
        self._workers.add(worker := Worker(process, reader, writer))
        if self._is_closed:
            self._retire(worker)
        return worker

    def _keep(self, worker: Worker) -> None:
        worker.expiry = asyncio.get_running_loop().call_later(KEPT, self._retire, worker)
        self._idle.append(worker)
        if len(self._idle) > MOST_IDLE:
            self._retire(self._idle[0])

    def _wake(self, worker: Worker) -> None:
        if worker.expiry and worker in self._idle:
            self._idle.remove(worker)
            worker.expiry.cancel()

    def _retire(self, worker: Worker) -> None:
        self._wake(worker)
        if worker in self._workers:
            self._workers.remove(worker)
            worker.kill()


def _hide_current_folder() -> None:
    """New processes will import from the current folder only if this one does.

    `multiprocessing` starts them with `python -c`, which looks there first, and takes no option such as `-P`.
    """
    if os.getcwd() in sys.path:
        return
    os.environ["PYTHONSAFEPATH"] = "1"
    if sys.flags.ignore_environment:  # as under pipx, and then they ignore it too
        os.chdir(sysconfig.get_path("stdlib"))


def _work(connection: socket.socket, module: str, limits: Limits) -> None:
    """The worker's side."""
    _confine(int(limits.memory) + SPACE_OF_LIBRARIES)
    in_background(_follow_parent)
    respond: Callable[[bytes, Limits, Callable[[bytes], None]], bytes] = import_module(module).respond
    with suppress(ConnectionError):
        for request in connection.makefile("rb"):
            connection.sendall(respond(request, limits, lambda line: connection.sendall(line + b"\n")) + b"\n\n")


def _confine(space: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server to act on
    if sys.platform != "win32":
        os.setsid()
        os.nice(5)  # so that the page and its Stop button stay quick
    if sys.platform == "linux":
        import resource

        caps = [cap for cap in resource.getrlimit(resource.RLIMIT_AS) if cap != resource.RLIM_INFINITY]
        resource.setrlimit(resource.RLIMIT_AS, (min(space, sys.maxsize, *caps),) * 2)


def _follow_parent() -> None:
    """A server that is killed cannot kill its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)
