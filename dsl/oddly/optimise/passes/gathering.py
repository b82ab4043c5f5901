"""A loop that only adds up or collects what it makes of each item of a list becomes a comprehension.

A pool or a hand answers a comprehension face by face, where a loop would list it. The loop must have no other effect:
each variable that outlives a round starts as a number or a list, and is only added to. If there are several, each gets
its own comprehension, so the body must then roll nothing.

    t = 0; for x in pool(200d10) { if x >= 8 { t += 1 } }    # 10^15 rolls
    t = 0; t += sum(1 if x >= 8 else 0 for x in pool(200d10))    # one convolution
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count

from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import IDENTITIES, is_op, is_var, op
from oddly.ir.graph import Assign, Branch, Graph, Instruction
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import ASKS, DECIDES, OBSERVES, Const, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import renamed, rewritten, with_instructions

LONGEST_BODY = 60  # instructions, along all the ways through it
PROLOGUE, EPILOGUE = 4, 2  # instructions that `Assembler.list_loop` puts before the body, and between that and the head


class Unfit(Exception):
    """The loop does more than a comprehension can."""


def list_loops(graph: Graph) -> Iterator[tuple[Loop, Assign]]:
    """Each loop over a list that can reach a second round is yielded, with the assignment that lists its items."""
    for loop in loops_of(graph).values():
        start = graph.code[loop.first - PROLOGUE] if loop.first >= PROLOGUE and loop.counts_rounds else None
        goes_on = loop.head in graph.places and graph.code[loop.head - 1].targets == (loop.head,)
        if type(start) is Assign and is_op(start.value, "listed") and goes_on:
            yield loop, start


def gather_loops(graph: Graph) -> Graph:
    """A loop that was itself made from a comprehension is left as it is. Inner loops go first."""
    for loop, start in () if graph.owner and graph.owner.is_comprehension else list_loops(graph):
        with suppress(Unfit):
            return gather_loops(Gatherer(loop, start).gathered())
    return graph


class Gatherer:
    """The loop goes over the list that its `start` assigns. Its `last` place tests whether there is another item."""

    def __init__(self, loop: Loop, start: Assign) -> None:
        self.loop, self.graph, self.start, self.last = loop, loop.graph, start, loop.head - EPILOGUE
        self.counter, self.steps = loop.graph.code[loop.head].value.parts[-1].free, count()
        test = self.graph.code[self.last]
        if type(test) is not Branch or self.last not in loop.inside or loop.exits != {test.targets[1]}:
            raise Unfit
        self.totals = loop.writes.intersection(self.graph.live[self.last]) - self.counter
        if not self.totals or (loop.random and len(self.totals) > 1):
            raise Unfit

    def gathered(self) -> Graph:
        span, items = self.start.span, self.start.value.parts[0]
        named = [(self.start.name, items)] if len(self.totals) > 1 else []
        items = Var(items.span, self.start.name) if named else items
        sums = [(name, op("+", Var(span, name), self.comprehension(name, items))) for name in sorted(self.totals)]
        test = self.graph.code[self.last]

        def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
            if old is test:
                assembler.assign_all([*named, *sums])
                assembler.jump(targets[1])
            else:
                assembler.copy(old, targets)

        # The start leads straight to that test, so the rest of the loop is no longer reached.
        code = [
            replace(x, value=Const(span, None), targets=(self.last,)) if x is self.start else x for x in self.graph.code
        ]
        code[self.last] = test = replace(test, targets=(test.targets[1],) * 2)
        return with_instructions(Graph(code, self.graph.start, owner=self.graph.owner), emit)

    def comprehension(self, total: str, items: Expr) -> core.Each:
        gather, item = self.gather_for(total), Var(items.span, fresh())
        body = self.added(total, gather, self.loop.first, {}, item)
        inner, lets = body, list[core.Let]()
        while isinstance(inner, core.Let):
            lets, inner = [inner, *lets], inner.body
        if gather == "lists" and is_op(inner, "list") and len(inner.parts) == 1:  # just one item for each
            gather, body = "items", inner.parts[0]
            for let in lets:
                body = replace(let, body=body)
        return core.Each(self.start.span, gather, item.name, items, body)

    def gather_for(self, total: str) -> str:
        """The result says how a variable gathers, if all that is ever assigned to it keeps it a number or a list."""
        starts = [x.value for x in self.graph.code if total in x.writes and not _increment(x)]
        if starts and total not in self.graph.live[self.graph.start]:
            if all(isinstance(x, Const) and type(x.value) in (int, Fraction) for x in starts):
                return "sum"
            if all(is_op(x, "list") or (isinstance(x, Const) and type(x.value) is tuple) for x in starts):
                return "lists"
        raise Unfit

    def added(self, total: str, gather: str, place: int, names: dict[str, str], item: Var) -> Expr:
        """The result is what a round adds to one total from this place on. Its own variables have got new `names`."""
        old = self.graph.code[place]
        if place == self.last:
            return Const(old.span, IDENTITIES[gather])
        is_total = not self.totals.isdisjoint(old.writes)
        value = _increment(old) if is_total else old.value
        if type(old) not in (Assign, Branch) or not place < self.last or next(self.steps) > LONGEST_BODY or not value:
            raise Unfit
        value = rewritten(value, lambda x: item if is_op(x, "item") and is_var(x.parts[0], self.start.name) else None)
        if value.effects & (ASKS | DECIDES | OBSERVES) or not value.free.isdisjoint(self.loop.writes - names.keys()):
            raise Unfit
        if any(x.reads(frozenset()) & names.keys() for x in value.walk() if isinstance(x, core.Call | core.Reference)):
            raise Unfit
        value = renamed(value, lambda name: names.get(name, name), {})
        if isinstance(old, Assign) and not is_total:
            name = fresh(shown_name(old.name))
            return core.Let(
                old.span, name, value, self.added(total, gather, old.targets[0], names | {old.name: name}, item)
            )
        rests = [self.added(total, gather, target, names, item) for target in old.targets]
        if isinstance(old, Branch):
            return core.If(old.span, value, *rests)
        if total not in old.writes:
            return rests[0]
        if gather == "lists" and not is_op(value, "list"):
            raise Unfit
        is_last = isinstance(rests[0], Const) and rests[0].value == IDENTITIES[gather]
        return value if is_last else core.Op(old.span, "+", (value, rests[0]))


def _increment(instruction: Instruction) -> Expr | None:
    """The result is what an instruction adds to its own variable, if that is all it does."""
    match instruction.value:
        case core.Op(name="+", operands=(Var(name=name, unsure=False), added)) if {name} == instruction.writes:
            return added if type(instruction) is Assign else None
        case core.Op(name="-", operands=(Var(name=name, unsure=False), Const(value=int(amount)) as taken)):
            return Const(taken.span, -amount) if {name} == instruction.writes and type(instruction) is Assign else None
    return None
