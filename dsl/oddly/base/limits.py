"""Limits say how much a program may use, and a budget is the meter that long work reports to."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, fields
from enum import Enum
from typing import NamedTuple, TypeVar

from oddly.base.advice import THE_LIMIT_IS, hint_of
from oddly.base.errors import LimitError, OddlyError, Span

T = TypeVar("T")
REPORT_INTERVAL = 0.1
WORK_OF_A_TICK = 2
MAPPED, RESIDENT = 0, 1  # fields of /proc/self/statm
OVERFLOW = "A number here is too large for what is done with it."
BYTES_OF_LIBRARIES = 300_000_000  # which a program may cause to be loaded
# The address space that NumPy, SciPy and matplotlib map as they start, and what OpenBLAS adds for each thread.
SPACE_OF_ARRAYS, SPACE_OF_THREAD = 300_000_000, 100_000_000


@dataclass(frozen=True, kw_only=True)
class Limits:
    """These are the ceilings on one input. `source` and `memory` are bytes, and `number_digits` is for one number."""

    source: int = 1_000_000
    nesting: int = 200
    states: int = 20_000_000
    memory: int = 4_000_000_000
    number_digits: int = 1_000_000
    seconds: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name == "seconds" and value is None:
                continue
            if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
                raise OddlyError(f"The limit `{field.name}` must be a number above 0, not {value!r}.")


USUAL_LIMITS = Limits()


class Progress(NamedTuple):
    """A long `phase` has come as far as `done` out of `total`, which is `None` while nobody can know it."""

    phase: str
    done: int
    total: int | None


class Report(Progress):
    """A report tells a person who waits more: `subject()` says what is large, and `bounds_help` if `--digits` would."""

    subject: Callable[[], str] | None = None
    bounds_help = False

    def __repr__(self) -> str:
        return repr(Progress(*self))


def over_limit(name: str, message: str, advice: str = "") -> LimitError:
    """The error refuses work that passes the limit `name`, and its hint says how to raise that limit."""
    flag = name.replace("_", "-")
    raising = f"{THE_LIMIT_IS} `{name}`: raise it with --max-{flag}, or Limits({name}=...) from Python."
    return LimitError(message, hint_of(advice, raising))


def roughly(number: float) -> str:
    """A size is written for a message: in full if it is short, and otherwise as a power of ten."""
    if number < 10**15:
        return f"{int(number):,}"
    return f"about 10^{int(int(number).bit_length() * 0.30103):,}" if number != float("inf") else "endlessly many"


def _process_bytes(field: int) -> int:
    """The result is the mapped or resident size of this process, or 0 where the system does not tell."""
    try:
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[field]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


def need_room_for_arrays() -> None:
    """This is called before NumPy is loaded, and refuses if a cap on the address space leaves no room for it.

    The sizes are estimates, since no library tells them. Without this check, caps of 150, 200 and 260 MB were seen to
    end in a false Ctrl-C, in a traceback and in a hang inside OpenBLAS.
    """
    if "numpy" in sys.modules or sys.platform != "linux":
        return
    import resource

    cap, threads = resource.getrlimit(resource.RLIMIT_AS)[0], len(os.sched_getaffinity(0))
    asked = os.environ.get("OPENBLAS_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    threads = min(threads, int(asked) or threads) if asked.isdecimal() else threads
    needed = _process_bytes(MAPPED) + SPACE_OF_ARRAYS + SPACE_OF_THREAD * threads
    if cap != resource.RLIM_INFINITY and cap < needed:
        message = f"This needs NumPy, and so {needed:,} bytes of address space. The process is allowed {cap:,}."
        raise LimitError(message, "Raise that cap on memory (`ulimit -v`), or set OPENBLAS_NUM_THREADS=1.")


class SafePoint(Enum):
    """Only at these points may the engine drop its work and start again on a smaller problem.

    At each of them, whatever is half done is held in local variables, so no cache is left half written.
    """

    BEFORE_A_GRAPH = "before running a function or a query"
    BETWEEN_STATES = "between two states"
    BETWEEN_ROUNDS = "between two rounds of a loop"
    BETWEEN_OUTCOMES = "between two outcomes of a table"
    BETWEEN_FACES = "while going face by face, or item by item"
    BEFORE_LISTING = "before listing many outcomes"
    BEFORE_ARRAYS = "before exploring in arrays"


class Budget:
    """A budget holds one running input to its limits. Work is sized here beforehand, and ticks here as it goes on."""

    def __init__(self, limits: Limits | None = None, progress: Callable[[Progress], object] | None = None) -> None:
        self.limits = limits or USUAL_LIMITS
        self.cancelled = False
        self.sizes: dict[int, tuple[object, int, int]] = {}  # of the latest large lists, by `id`
        # Work is counted in steps between states, the same on any machine.
        # Once it is `due`, a safe point calls `alarm`.
        self.work, self.due = 0.0, math.inf
        self.alarm: Callable[[SafePoint], None] = lambda point: None
        self.subject: Callable[[], str] | None = None  # what the work at hand is on
        self.place: Span | None = None  # the top-level statement that is running
        self.explained: LimitError | None = None  # the latest refusal that has been told that
        self.methods: dict[str, int] = {}  # for `explain`: each with the largest size that it has been used at
        self._progress = progress
        self._reported = time.monotonic()
        self._deadline = None if self.limits.seconds is None else self._reported + self.limits.seconds
        self._looked, self._resident = self._reported, 0

    @property
    def is_overdue(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline

    def need_to_go_on(self) -> None:
        if self.cancelled:
            raise LimitError("The work was cancelled.")
        if self._deadline is not None and self.is_overdue:
            raise over_limit("seconds", f"This takes more than {self.limits.seconds:g} seconds.")

    def begin(self, place: Span) -> None:
        """The work goes on to the top-level statement at this `place`."""
        self.tick()
        self.place = place

    def spend(self, work: float) -> None:
        self.work += work

    def safe_point(self, point: SafePoint, work: float = 0) -> None:
        """The `work` that is about to be done is counted, and the engine may then start again instead of doing it."""
        self.spend(work)
        if self.work >= self.due:
            self.alarm(point)

    def used(self, method: str, size: int) -> None:
        """A solver records for `explain` that it used a `method`, which is a phrase with `{:,}` for the `size`."""
        if size > self.methods.get(method, 1):
            self.methods[method] = size

    def tick(
        self, phase: str | None = None, done: int = 0, total: int | None = None, *, bounds_help: bool = False
    ) -> None:
        """Long work calls this often. It raises if cancelled or out of time or memory, and may report progress."""
        self.need_to_go_on()
        self.spend(WORK_OF_A_TICK)
        now = time.monotonic()
        if now - self._looked >= REPORT_INTERVAL:
            # Estimates are for one structure each, so this catches many that are too large together.
            self._looked, self._resident = now, self._resident or _process_bytes(RESIDENT)
            if _process_bytes(RESIDENT) - self._resident > self.limits.memory + BYTES_OF_LIBRARIES:
                raise over_limit("memory", f"This takes more than {self.limits.memory:,} bytes of memory.")
            if self.place and (onlooker := ONLOOKER.get()):
                onlooker(self.place)
        if phase and self._progress and now - self._reported >= REPORT_INTERVAL:
            self._reported = now
            report = Report(phase, done, total)
            report.subject, report.bounds_help = self.subject, bounds_help
            self._progress(report)

    def need_seconds(self, estimate: float, what: str) -> None:
        """A call that cannot be interrupted is refused, if its `estimate` runs well past the deadline."""
        self.need_to_go_on()
        if self._deadline is not None and time.monotonic() + estimate > self._deadline + 0.5:
            raise over_limit("seconds", f"{what} would take more than {self.limits.seconds:g} seconds.")

    def need_states(self, count: float, what: str, unit: str = "outcomes", advice: str = "") -> None:
        if count > self.limits.states:
            message = f"{what} has {roughly(count)} {unit}, and the most allowed is {self.limits.states:,}."
            raise over_limit("states", message, advice)

    def need_memory(self, size: float, what: str, advice: str = "") -> None:
        if size > self.limits.memory:
            message = f"{what} needs {roughly(size)} bytes of memory, and the most allowed is {self.limits.memory:,}."
            raise over_limit("memory", message, advice)

    def need_bits(self, bits: int, what: str, advice: str = "") -> None:
        digits = bits * 30103 // 100000
        if digits > self.limits.number_digits:
            message = f"{what} has {roughly(digits)} digits, and the most allowed is {self.limits.number_digits:,}."
            raise over_limit("number_digits", message, advice)


# Per thread, so that sessions in separate threads do not share a budget. The default serves the layout of results,
# and lasts as long as the process, whose growth is not its concern.
RUNNING: ContextVar[Budget] = ContextVar("budget", default=Budget(Limits(memory=sys.maxsize)))  # noqa: B039
budget = RUNNING.get
# This is told now and then which statement is running, even by work that has no progress to report.
ONLOOKER: ContextVar[Callable[[Span], None] | None] = ContextVar("onlooker", default=None)


def ticking(items: Iterable[T]) -> Iterator[T]:
    meter = budget()
    for item in items:
        meter.tick()
        yield item
