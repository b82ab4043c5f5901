"""A run holds what one input remembers while it runs, and lets its innermost parts reach the solvers around them."""

from bisect import bisect
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from itertools import accumulate, islice
from random import Random
from typing import Any, Protocol, TypeAlias, TypeVar

from oddly.base import THRESHOLDS
from oddly.base.limits import SafePoint
from oddly.engine.states import DirectCall, Env, State
from oddly.ir.core import CallValue, LongRun, Played, Query
from oddly.ir.graph import Function, Graph
from oddly.ir.loops import Loop
from oddly.ir.nodes import Expr
from oddly.maths.cards.packs import DealSpec
from oddly.maths.cards.recall import DeckAbstraction
from oddly.maths.law import Law, Table
from oddly.values.value import Map, Value

K = TypeVar("K")
V = TypeVar("V")
CallKey: TypeAlias = tuple[Function, State]
# At a safe point, or with `None` after a refusal, this may give another way to a graph's result.
Reconsider: TypeAlias = Callable[[SafePoint | None], Callable[[], Value] | None]


class Memo:
    """A memo may serve many inputs at one precision, since its keys hold all that a result depends on."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.reads_files = False  # which the keys do not hold, so that nothing may outlast the input
        self.calls: dict[CallKey, Law] = {}
        self.dice: dict[tuple[Hashable, ...], Law] = {}
        self.answers: dict[tuple[Expr, State], Value] = {}
        self.steps: dict[tuple[Expr, State], Law] = {}  # the latest few, which the next state or round may need again
        self.bindings: dict[tuple[CallValue, Hashable], DirectCall] = {}

    def forget_most(self) -> None:
        """Only the latest entries are kept, so that a long session does not grow without end."""
        if self.reads_files:
            self.forget()
        self.calls, self.dice = _latest(self.calls), _latest(self.dice)
        self.answers, self.bindings = _latest(self.answers), _latest(self.bindings)
        self.steps = {}


def _latest(entries: dict[K, V]) -> dict[K, V]:
    if not entries:
        return entries
    sizes, most = list(accumulate(map(_size, reversed(entries.values())))), THRESHOLDS.kept_entries
    if len(sizes) <= most and sizes[-1] <= THRESHOLDS.kept_outcomes:
        return entries
    kept = islice(reversed(entries.items()), min(most // 2, bisect(sizes, THRESHOLDS.kept_outcomes // 2)))
    return dict(reversed(list(kept)))


def _size(entry: object) -> int:
    """The result is roughly how many outcomes or items an entry of a memo holds."""
    if isinstance(entry, Law):
        return entry.footprint
    return len(entry) if isinstance(entry, tuple | Map) else 1


class StandIns(Protocol):
    """While a cycle of calls to these `functions` is being solved, this gives what stands in for their results.

    A loop that makes such calls adds its `steps`, each of which is like the body of a call. Step n has the number ~n.
    """

    functions: set[Function]
    steps: list[Table]

    def stand_in(self, key: CallKey) -> Law: ...


class WatchedGraph:
    """This is a graph that is being run. Once the work is `due`, `reconsider` may find a quicker way to the same
    result.
    """

    __slots__ = ("due", "graph", "reconsider")

    def __init__(self, graph: Graph | None, due: float, reconsider: Reconsider) -> None:
        self.graph, self.due, self.reconsider = graph, due, reconsider


class Run:
    """Expressions hold calls and queries, which hold expressions. `call` and `answer` close that circle."""

    def __init__(
        self,
        call: Callable[[Function, State], Law],
        answer: Callable[[Query | Played | LongRun, Env], Value],
        memo: Memo,
        assumed: tuple[Value, ...] = (),
        seeds: Random | None = None,
    ) -> None:
        self.call, self.answer, self.memo = call, answer, memo
        self.assumed = assumed  # about symbols, by the top level
        self.out_of: int | None = None  # the number of ways that the latest `P` was counted over
        self.active: dict[CallKey, None] = {}  # the recursive calls under way, outermost first
        self.depth = 0
        self.cycle: StandIns | None = None
        self.stand_ins = 0
        self.samples = 0  # those without a seed, which must not be remembered
        self.seeds = seeds  # for those, where a run must be repeatable
        self.frames: list[WatchedGraph] = []  # outermost first
        self.cached_chains: dict[
            Hashable, Any
        ] = {}  # the latest chains that were explored to their end, for other starts
        self.probed: set[Graph] = set()  # the experiments whose unexplored runs have been searched for errors
        self.recalls: dict[DealSpec, DeckAbstraction] = {}  # for the deals that have made the query at hand start again
        self.first_recall = DeckAbstraction()  # for the others
        self.patience: dict[Graph, float] = {}
        self.endless_loops: set[Loop] = set()  # those that some runs were found never to leave

    def recall_of(self, deal: DealSpec) -> DeckAbstraction:
        return self.recalls.get(deal, self.first_recall)

    def afresh(self) -> "Run":
        """The result is a run under the same assumptions that remembers nothing of this one."""
        return Run(self.call, self.answer, Memo(), self.assumed)


CURRENT: ContextVar[Run] = ContextVar("run")
current = CURRENT.get


class Divergence(Exception):
    """Code that involves no chance has come back to a state it was in."""
