"""Running work under a budget, with backstops for whatever does not tick.

Long loops tick and large calls are sized first, which stops them at a good place and with a good message. But SymPy
does not tick, and neither does every walk over a long list. So under a time limit a watchdog thread interrupts overdue
work, as Ctrl-C would. That takes effect between two steps of Python, so one long call into C must still be sized.
"""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import FrameType
from typing import TypeVar

from oddly.base.context import setting
from oddly.base.errors import LimitError
from oddly.base.limits import OVERFLOW, RUNNING, Budget, over_limit

T = TypeVar("T")
FRAMES_PER_BRACKET = 70
MOST_FRAMES = 100_000
LOOK_INTERVAL = 0.1
YOUNG_OBJECTS = 50_000  # states hold no cycles, and looking for some every 700 objects takes a fifth of the time


def enforce(budget: Budget, work: Callable[[], T]) -> T:
    try:
        with setting(RUNNING, budget), _room_to_run(int(budget.limits.nesting * FRAMES_PER_BRACKET)):
            return _in_one_block(work if budget.limits.seconds is None else partial(Watchdog(budget).watch, work))
    except RecursionError:
        raise over_limit("nesting", "Calls or values are nested too deeply.") from None
    except MemoryError:
        raise over_limit("memory", "This needs more memory than there is.") from None
    except OverflowError:
        raise LimitError(OVERFLOW) from None


def _in_one_block(work: Callable[[], T]) -> T:
    """CPython keeps frames in blocks of 16 KiB, and maps and unmaps one for each call that crosses a block's end.

    A hot loop that happens to lie there is several times slower. This frame claims to be large, so it gets a block of
    twice its size, and the work's frames go in the rest.
    """
    return work()


_in_one_block.__code__ = _in_one_block.__code__.replace(co_stacksize=2**15)


class Interruption(BaseException):
    """Not an `Exception`, so that no library takes it for a failure of its own."""


class Watchdog:
    """It interrupts the thread that made it, once at most."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.thread = budget, threading.get_ident()
        self.done, self.lock = threading.Event(), threading.Lock()
        self.reason: LimitError | None = None

    def watch(self, work: Callable[[], T]) -> T:
        try:
            try:
                threading.Thread(target=self.look, daemon=True).start()
                return work()
            finally:
                with self.lock:
                    self.done.set()
                # It may not have come yet. Withdrawing it would leave Python 3.11 spinning under a debugger.
                while self.reason:
                    _interrupt(self.thread, Interruption)
        except Interruption:
            if self.reason is None:  # it comes from an enclosing watchdog
                raise
            raise self.reason from None

    def look(self) -> None:
        overdue = 0
        while not self.done.wait(LOOK_INTERVAL):
            try:
                self.budget.need_to_go_on()
                continue
            except LimitError as error:
                reason, overdue = error, overdue + 1
            import_module("ctypes")  # now, and not between the look below and the interruption
            with self.lock:
                # The work gets time to stop by itself.
                if overdue > 1 and not self.done.is_set() and not _delicate(sys._current_frames().get(self.thread)):
                    self.reason = reason
                    return _interrupt(self.thread, Interruption)


def _delicate(frame: FrameType | None) -> bool:
    """NumPy cannot be loaded twice. A thread that is being started would get the interruption, and never start."""
    while frame and frame.f_code is not Watchdog.watch.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib") or frame.f_code is threading.Thread.start.__code__:
            return True
        frame = frame.f_back
    return False


def _interrupt(thread: int, exception: type[BaseException]) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(exception))


_SETTINGS_LOCK = threading.Lock()
_SETTINGS: list[tuple[int, int]] = []


@contextmanager
def _room_to_run(frames: int) -> Iterator[None]:
    """Deeper calls and fewer collections. All threads share these, so the last session to finish puts them back."""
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
