"""Every thread and every process that Oddly uses is started here, and all work can be done without either.

`enforce` runs work under a budget. Long loops tick and large calls are sized first, which stops them at a good place
and with a good message. But SymPy does not tick, and neither does every walk over a long list, so under a time limit a
`Watchdog` interrupts overdue work, as Ctrl-C would. That takes effect between two steps of Python. One long call into
C must therefore be sized, or be left to one of the `threads` or to a `Worker` process while the caller goes on ticking.

Where nothing can be started, as under Pyodide, `threads` is an `InlineExecutor`, `in_worker` does the work in place,
and the watchdog looks at the time from inside the work's own thread.
"""

import gc
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from itertools import islice
from types import FrameType
from typing import IO, Any, TypeVar

from oddly.base.context import setting
from oddly.base.errors import LimitError
from oddly.base.limits import OVERFLOW, REPORT_INTERVAL, RUNNING, Budget, budget, over_limit

T = TypeVar("T")
Send = Callable[[Any], None]
FRAMES_PER_BRACKET = 70
MOST_FRAMES = 100_000
YOUNG_OBJECTS = 50_000  # states hold no cycles, and looking for some every 700 objects takes a fifth of the time
LOOK_INTERVAL = 0.1
ITEMS_PER_MESSAGE = 256
CAN_FORK = sys.platform == "linux"
START = "import sys; sys.path[:] = sys.argv[1:]; from oddly.base.platform import serve_pipes; serve_pipes()"
# This is set where something outside will end the whole of an overdue Python, so that no watchdog is needed.
IS_SUPERVISED = ContextVar("is_supervised", default=False)


# Running under a budget


def enforce(budget: Budget, work: Callable[[], T]) -> T:
    """The `work` runs under the `budget`. If Python runs out of stack or memory, that becomes a `LimitError` too."""
    try:
        with setting(RUNNING, budget), _room_to_run(int(budget.limits.nesting * FRAMES_PER_BRACKET)):
            is_watched = budget.limits.seconds is not None and not IS_SUPERVISED.get()
            return _in_one_block(partial(Watchdog(budget).watch, work) if is_watched else work)
    except RecursionError:
        raise over_limit("nesting", "Calls or values are nested too deeply.") from None
    except MemoryError:
        raise over_limit("memory", "This needs more memory than there is.") from None
    except OverflowError:
        raise LimitError(OVERFLOW) from None


def _in_one_block(work: Callable[[], T]) -> T:
    """This frame claims a large stack, so that CPython gives it a block of memory with room for the work's frames too.

    Frames are otherwise kept in blocks of 16 KiB, and a block is mapped and unmapped for each call that crosses the end
    of one. Whether a hot loop lies there depends on the caller's depth. Measured on Python 3.11, the same program took
    2.6 times as long at the worst depth. No answer rests on this.
    """
    return work()


_in_one_block.__code__ = _in_one_block.__code__.replace(co_stacksize=2**15)
_SETTINGS_LOCK = threading.Lock()
_SETTINGS: list[tuple[int, int]] = []


@contextmanager
def _room_to_run(frames: int) -> Iterator[None]:
    """Calls may go deeper, and garbage is sought less often. Threads share both, so the last to end puts them back."""
    with _SETTINGS_LOCK:
        depth, young = sys.getrecursionlimit(), gc.get_threshold()[0]
        _SETTINGS.append((depth, young))
        sys.setrecursionlimit(max(depth, min(frames, MOST_FRAMES)))
        gc.set_threshold(young and max(young, YOUNG_OBJECTS))
    try:
        yield
    finally:
        with _SETTINGS_LOCK:
            depth, young = _SETTINGS.pop()
            if not _SETTINGS:
                sys.setrecursionlimit(depth)
                gc.set_threshold(young)


class Interruption(BaseException):
    """A watchdog raises this in overdue work. It is no `Exception`, so no library takes it for a failure of its own."""


class Watchdog:
    """A watchdog interrupts work that is overdue or cancelled and has not stopped by itself. It does so once at most.

    The plain way is a profiling hook, which looks at the time on every call. That was measured to make programs 2.9
    times slower, so it serves only where there is no other thread to look. Such a thread raises the exception through
    CPython's C API, since a signal would reach only the main thread.
    """

    def __init__(self, budget: Budget) -> None:
        self.budget, self.overdue_looks = budget, 0
        self.reason: LimitError | None = None
        self.done, self.lock = threading.Event(), threading.Lock()

    def watch(self, work: Callable[[], T]) -> T:
        try:
            try:
                stop_looking = self.look_from_thread()
            except (ImportError, RuntimeError):
                stop_looking = self.look_from_hook()
            try:
                return work()
            finally:
                stop_looking()
        except Interruption as interruption:
            if self.reason is None:  # it comes from an enclosing watchdog
                raise
            own = interruption.__context__  # if the work was already on its way out, its refusal says more
            raise own if isinstance(own, LimitError) else self.reason from None
        finally:
            self.done.set()

    def must_interrupt(self, frame: FrameType | None) -> bool:
        """The work, which is at `frame`, has one interval to stop by itself. After that the `reason` is recorded."""
        try:
            self.budget.need_to_go_on()
        except LimitError as error:
            self.overdue_looks += 1
            if self.overdue_looks > 1 and not self.done.is_set() and not _is_delicate(frame):
                self.reason = error
        return self.reason is not None

    def look_from_thread(self) -> Callable[[], None]:
        """Another thread starts to watch this one, until the function that is returned is called."""
        from ctypes import c_ulong, py_object, pythonapi

        watched = threading.get_ident()
        interrupt = partial(pythonapi.PyThreadState_SetAsyncExc, c_ulong(watched), py_object(Interruption))

        def look() -> None:
            while not self.reason and not self.done.wait(LOOK_INTERVAL):
                with self.lock:
                    if self.must_interrupt(sys._current_frames().get(watched)):
                        interrupt()

        def stop() -> None:
            with self.lock:
                self.done.set()
            # The exception may be on its way. Withdrawing it would leave Python 3.11 spinning under a debugger.
            while self.reason:
                interrupt()

        in_background(look)
        return stop

    def look_from_hook(self) -> Callable[[], None]:
        """This thread starts to watch itself, until the function that is returned is called."""
        enclosing, next_look = sys.getprofile(), 0.0

        def look(frame: FrameType, event: Any, argument: Any) -> None:
            nonlocal next_look
            if (now := time.monotonic()) >= next_look:
                next_look = now + LOOK_INTERVAL
                if self.must_interrupt(frame):
                    raise Interruption  # and Python takes the hook off
                if enclosing:
                    enclosing(frame, event, argument)

        sys.setprofile(look)
        return partial(sys.setprofile, enclosing)


def _is_delicate(frame: FrameType | None) -> bool:
    """Work is not interrupted in an import, since NumPy cannot be loaded twice, or while it starts a thread."""
    while frame and frame.f_code is not Watchdog.watch.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib") or frame.f_code is threading.Thread.start.__code__:
            return True
        frame = frame.f_back
    return False


# Threads


class InlineExecutor(Executor):
    """This executor does each piece of work as soon as it is submitted, in the thread that submits it."""

    def submit(self, work: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future = Future[T]()
        try:
            future.set_result(work(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


def threads(count: int) -> Executor:
    """The executor has up to `count` threads, or is inline if no thread can be started."""
    executor = futures.ThreadPoolExecutor(count)
    try:
        executor.submit(int).result()
    except RuntimeError:
        return InlineExecutor()
    return executor


def in_background(work: Callable[[], object]) -> None:
    """The `work` starts in a thread that nothing waits for, not even the end of the process."""
    threading.Thread(target=work, daemon=True).start()


def has_other_threads() -> bool:
    return threading.active_count() > 1


def awaited(work: Future[T], phase: str) -> T:
    """The budget ticks until the `work` has its result, so limits and Ctrl-C take effect meanwhile."""
    while futures.wait([work], REPORT_INTERVAL).not_done:
        budget().tick(phase)
    return work.result()


# Processes


class Worker:
    """A worker is another Python, which does one task at a time, can be killed, and ends when this one does.

    A worker that is given a `module` is a server's: it imports the module at once, and its address `space` is capped.
    Where possible it is forked from a process that has the module already, which takes milliseconds instead of the two
    seconds that the page's module needs. Any other worker is started afresh, because `multiprocessing` would run the
    script of whoever imported Oddly again.
    """

    def __init__(self, module: str = "", space: int = 0) -> None:
        self.is_forked, self.leads_group = bool(module) and CAN_FORK, bool(module) and sys.platform != "win32"
        self.process, self.replies, self.requests = _forked(module) if self.is_forked else _fresh(quiet=not module)
        _send(self.requests, (module, space))

    def call(self, task: Callable[[Send], object]) -> Iterator[Any]:
        """The worker runs `task(send)`, and what that sends is yielded here. If it dies, one of `LOST` is raised."""
        _send(self.requests, task)
        while (message := pickle.load(self.replies)) is not None:
            yield message

    @property
    def is_alive(self) -> bool:
        return bool(self.process.is_alive() if self.is_forked else self.process.poll() is None)

    def kill(self) -> None:
        """The worker is killed at once, with any worker that it has started."""
        self.process.kill()
        if self.leads_group:
            _kill_group(self.process.pid)

    def close(self) -> None:
        """The worker is killed and waited for."""
        self.kill()
        self.process.join() if self.is_forked else self.process.wait()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()


LOST = (OSError, EOFError, pickle.UnpicklingError)  # a worker could not be started, or has died


def in_worker(phase: str, work: Callable[..., Iterable[T]], *arguments: Any) -> list[T]:
    """The items of `work(*arguments)` are worked out by a worker, or here if no worker can run.

    This is for FLINT, which holds the interpreter for as long as one product takes. That can be a minute, and cutting
    the product into short ones would make it several times slower.
    """
    with suppress(ImportError, *LOST), threads(1) as thread, closing(Worker()) as worker:
        batches = worker.call(partial(_send_items, work, arguments))
        return awaited(thread.submit(lambda: [item for batch in batches for item in batch]), phase)
    return list(work(*arguments))


def _send_items(work: Callable[..., Iterable[Any]], arguments: tuple[Any, ...], send: Send) -> None:
    """The items go a few at a time, so that neither process holds two copies of them all."""
    items = iter(work(*arguments))
    while batch := list(islice(items, ITEMS_PER_MESSAGE)):
        send(batch)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _fresh(*, quiet: bool) -> tuple[Any, Any, Any]:
    """A new Python is started. The result is its process, and the pipes from it and to it."""
    from subprocess import DEVNULL, PIPE, Popen

    if not sys.executable or hasattr(sys, "frozen"):
        raise OSError("this Python is embedded in another program")
    command = [sys.executable, "-P", "-c", START, *map(str, sys.path)]
    process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL if quiet else None)
    return process, process.stdout, process.stdin


def _forked(module: str) -> tuple[Any, Any, Any]:
    """A process that has imported `module` is forked. The result is the copy, and the pipes from it and to it."""
    import multiprocessing
    import socket
    import sysconfig

    # `multiprocessing` uses `python -c`, which would import from the current folder even if this process does not.
    if os.getcwd() not in sys.path:
        os.environ["PYTHONSAFEPATH"] = "1"
        if sys.flags.ignore_environment:  # as under pipx, and then the new process ignores it too
            os.chdir(sysconfig.get_path("stdlib"))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", "queue", module])
    ours, theirs = socket.socketpair()
    with ours, theirs:
        process = context.Process(target=_serve_socket, args=[theirs], daemon=True)
        process.start()
        return process, *_pipes(ours.fileno(), ours.fileno())


def _pipes(incoming: int, outgoing: int) -> tuple[IO[bytes], IO[bytes]]:
    return open(os.dup(incoming), "rb"), open(os.dup(outgoing), "wb")


def _kill_group(leader: int) -> None:
    import signal

    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


# The worker's side


def serve_pipes() -> None:
    """A fresh worker starts here. It moves its pipes aside, where no library will read from them or print to them."""
    requests, replies = _pipes(0, 1)
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    _serve(requests, replies)


def _serve_socket(connection: Any) -> None:
    _serve(*_pipes(connection.fileno(), connection.fileno()))


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Tasks are done in turn. A second thread reads them, and so learns even during a task that the parent has gone."""
    import signal
    from queue import SimpleQueue

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    module, space = pickle.load(requests)
    tasks = SimpleQueue[Callable[[Send], object]]()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        finally:
            if module and sys.platform != "win32":
                _kill_group(0)
            os._exit(1)

    if module:
        _confine(space)
    in_background(listen)
    if module:
        import_module(module)
    with suppress(ConnectionError):
        while True:
            tasks.get()(partial(_send, replies))
            _send(replies, None)


def _confine(space: int) -> None:
    """A server's worker leads a process group of its own, runs at a low priority and has its address `space` capped."""
    if sys.platform != "win32":
        os.setsid()
        os.nice(5)  # so that the page and its Stop button stay quick
    if sys.platform == "linux":
        import resource

        caps = [cap for cap in resource.getrlimit(resource.RLIMIT_AS) if cap != resource.RLIM_INFINITY]
        resource.setrlimit(resource.RLIMIT_AS, (min(space, sys.maxsize, *caps),) * 2)
