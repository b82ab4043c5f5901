"""The engine starts again on a smaller problem once the one at hand has turned out to be heavy.

Each graph that is being run is watched. When one has taken `heavy_work`, the reductions are tried on it at the next
`SafePoint`, outermost graph first, since that knows most about what is asked. They are also tried when it is refused,
for its size or for want of a method. If they find something, all work on that graph is dropped. A graph for which they
find nothing waits twice as long the next time, so they never take much of the whole.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TypeVar, cast

from oddly.base import THRESHOLDS, LimitError, OddlyError, Unsolved, budget
from oddly.base.limits import SafePoint
from oddly.engine.journal import noted
from oddly.engine.run import CURRENT, Reconsider, WatchedGraph, current
from oddly.engine.states import Env
from oddly.ir.graph import Graph
from oddly.ir.printer import printed
from oddly.values.bounds import Imprecise
from oddly.values.value import Value

if TYPE_CHECKING:
    from oddly.optimise.reductions.plans import Plan

T = TypeVar("T")
FOR_AN_ERROR = 20  # times `heavy_work`, which the program as written may take to come to an error itself
STAND_INS = "This was found in a smaller problem that stands for yours, so the values shown may not be your own."


class RestartPlan(NamedTuple):
    """A restart will `run` the `graph` that these `steps` made. It is decided at a safe `point`, or else after a
    refusal.
    """

    run: Callable[[], Value]
    steps: Sequence[str]
    graph: Graph
    point: SafePoint | None = None

    def described(self) -> str:
        when = self.point.value if self.point else "when refused"
        return f"start again {when}, after {', '.join(self.steps)}\n{printed(self.graph)}"


# This gives the way to carry out what the reductions found, or `None` if a trial shows that it does not work.
Follow = Callable[["Plan"], RestartPlan | None]


class Restart(BaseException):
    """This unwinds to the watched graph that starts again. It is not an `Exception`, so nothing on the way takes it for
    a failure of its own.
    """

    def __init__(self, frame: WatchedGraph, again: Callable[[], object]) -> None:
        self.frame, self.again = frame, again


def watched(graph: Graph, env: Env, wanted: str, plain: Callable[[], T], follow: Follow, wait: int = 1) -> T:
    """The result is that of `plain`, or of a quicker way that `follow` makes from the reductions if the work turns out
    to be heavy, which is `wait` times `heavy_work`.
    """
    run = current()
    if run.cycle:
        return plain()
    patience = run.patience.get(graph, wait * THRESHOLDS.heavy_work)

    def reconsider(point: SafePoint | None) -> Callable[[], T] | None:
        from oddly.optimise.reductions.plans import covered_by, plans_for

        frames, run.frames = run.frames, []  # looking is itself work
        try:
            reduced = next(filter(None, map(follow, plans_for(graph, env, wanted))), None)
        finally:
            run.frames, budget().due = frames, 0
        for frame in () if reduced else frames:
            if frame.graph in covered_by(graph):  # there is no more to find there
                frame.due = math.inf
        run.patience[graph] = patience if reduced else 2 * patience
        return reduced and partial(_with_own_errors, noted(reduced._replace(point=point), graph).run, plain)

    return _until_due(graph, plain, patience, reconsider)


def _until_due(graph: Graph | None, plain: Callable[[], T], patience: float, reconsider: Reconsider) -> T:
    """This runs `plain`. After `patience` steps of work, or after a refusal, `reconsider` may give another way
    to take.
    """
    frames, meter = current().frames, budget()
    frames.append(frame := WatchedGraph(graph, meter.work + patience, reconsider))
    meter.due, meter.alarm = min(meter.due, frame.due), _alarm
    try:
        meter.safe_point(SafePoint.BEFORE_A_GRAPH)
        return plain()
    except Restart as restart:
        if restart.frame is not frame:
            raise
        again = cast(Callable[[], T], restart.again)
    except (LimitError, Unsolved):
        if meter.cancelled or meter.is_overdue or frame.due == math.inf or not (other_way := reconsider(None)):
            raise
        again = other_way
    finally:
        frames.pop()
    return again()


def _with_own_errors(reduced: Callable[[], T], plain: Callable[[], T]) -> T:
    """An error of the smaller problem is one of the program too, but may show values that the program never had."""
    try:
        return reduced()
    except (LimitError, Unsolved, Imprecise):
        raise
    except OddlyError as error:
        failure = error

    def give_up() -> NoReturn:
        if any(map(str.isdigit, failure.message)) and STAND_INS not in (failure.hint or ""):
            failure.hint = f"{failure.hint or ''} {STAND_INS}".strip()
        raise failure

    return _until_due(None, plain, FOR_AN_ERROR * THRESHOLDS.heavy_work, lambda point: give_up)


def _alarm(point: SafePoint) -> None:
    meter, frames = budget(), run.frames if (run := CURRENT.get(None)) else []
    for frame in frames:
        if frame.due <= meter.work:
            frame.due = math.inf
            if again := frame.reconsider(point):
                raise Restart(frame, again)
    meter.due = min((frame.due for frame in frames), default=math.inf)
