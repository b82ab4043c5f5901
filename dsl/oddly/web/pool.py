"""The server keeps a pool of workers. Each answers one request at a time, and is killed if nobody waits for that."""

import asyncio
import os
import time
from collections.abc import AsyncGenerator, Iterator
from functools import partial

from oddly.base.errors import OddlyError
from oddly.base.limits import BYTES_OF_LIBRARIES, SPACE_OF_ARRAYS, SPACE_OF_THREAD, Limits, over_limit
from oddly.base.platform import LOST, Executor, Worker
from oddly.web.answers import SPARE_SECONDS, respond

MODULE = "oddly.web.worker"  # which the server itself does not import, since that warms it up
MOST_BUSY, MOST_IDLE = 8, 3
MOST_THREADS = 2 * MOST_BUSY + 2  # to wait for each busy worker, and for those that are starting or ending
SPACE_OF_LIBRARIES = BYTES_OF_LIBRARIES + SPACE_OF_ARRAYS + SPACE_OF_THREAD
GRACE = SPARE_SECONDS + 1  # seconds past its limit, in which a worker can still give a refusal of its own
HEAVY = 1.0  # seconds of work, after which a process may be bloated or have threads running
KEPT = 600.0  # seconds for which an idle worker stays


class PooledWorker(Worker):
    """This worker remembers what it worked out for its latest `topic`. Once it is `spent`, it gets no other topic."""

    topic, spent = "", False


class WorkerPool:
    """A pool reuses idle workers and has a spare one ready. Whatever would block is left to its `threads`."""

    def __init__(self, limits: Limits, threads: Executor) -> None:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # more need address space, and do not survive a fork
        self._limits, self._threads = limits, threads
        self._workers: set[PooledWorker] = set()
        self._idle: dict[PooledWorker, asyncio.TimerHandle] = {}  # oldest first, each with the timer that retires it
        self._places, self._is_closed = asyncio.Semaphore(MOST_BUSY), False
        self._spare = threads.submit(self._start)

    async def answer(self, request: str, topic: str) -> AsyncGenerator[str, None]:
        """The lines of the answer are yielded as they come. It is an `OddlyError` if the worker dies or overruns."""
        async with self._places:
            try:
                worker = await self._take(topic)
            except LOST as error:
                raise OddlyError(f"No process could be started to run this: {error}.") from None
            started, is_done = time.monotonic(), False
            try:
                lines = worker.call(partial(respond, request, self._limits))
                while line := await self._next_line(lines, started):
                    yield line
                is_done = True
            finally:
                worker.topic, worker.spent = topic, worker.spent or time.monotonic() - started > HEAVY
                self._keep(worker) if is_done else self._retire(worker)

    def close(self) -> None:
        self._is_closed = True
        for worker in list(self._workers):
            self._retire(worker)

    async def _next_line(self, lines: Iterator[str], started: float) -> str:
        seconds = self._limits.seconds
        try:
            async with asyncio.timeout(seconds and started + seconds + GRACE - time.monotonic()):
                return await asyncio.wrap_future(self._threads.submit(next, lines, ""))
        except TimeoutError:
            raise over_limit("seconds", f"This takes more than {seconds:g} seconds.") from None
        except (*LOST, ValueError):  # the last if its pipes have been closed
            if self._is_closed:
                raise OddlyError("The server was stopped before this had an answer.") from None
            hint = "It may have run out of memory: `oddly serve --max-memory 8G` allows more."
            raise OddlyError("The process that ran this ended without an answer.", hint) from None

    async def _take(self, topic: str) -> PooledWorker:
        """The worker that has this topic is taken if it is idle, or else the latest idle one, or else the spare."""
        if fit := [x for x in reversed(self._idle) if (x.topic == topic or not x.spent) and x.is_alive]:
            worker = max(fit, key=lambda x: x.topic == topic)
            self._idle.pop(worker).cancel()
            return worker
        if not (worker := await self._take_spare()).is_alive:
            self._retire(worker)
            return await self._take_spare()
        return worker

    async def _take_spare(self) -> PooledWorker:
        if self._is_closed:
            raise OSError("the server is stopping")
        spare, self._spare = asyncio.wrap_future(self._spare), self._threads.submit(self._start)
        try:
            return await asyncio.shield(spare)
        except asyncio.CancelledError:  # the client has hung up, and the worker can serve another
            spare.add_done_callback(lambda _: None if spare.exception() else self._keep(spare.result()))
            raise

    def _start(self) -> PooledWorker:
        worker = PooledWorker(MODULE, int(self._limits.memory) + SPACE_OF_LIBRARIES)
        self._workers.add(worker)
        if self._is_closed:
            worker.close()
        return worker

    def _keep(self, worker: PooledWorker) -> None:
        self._idle[worker] = asyncio.get_running_loop().call_later(KEPT, self._retire, worker)
        if len(self._idle) > MOST_IDLE:
            self._retire(next(iter(self._idle)))

    def _retire(self, worker: PooledWorker) -> None:
        if worker in self._idle:
            self._idle.pop(worker).cancel()
        if worker in self._workers:
            self._workers.remove(worker)
            worker.kill()
            self._threads.submit(worker.close)
