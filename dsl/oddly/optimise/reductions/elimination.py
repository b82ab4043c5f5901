"""The nodes of an unrolled program are put in an order that keeps few of them alive at once.

The frontier is variable elimination: a value is summed out as soon as nothing is left to read it, and the time goes
with the widest state. So the order is all that matters. A roll waits until something needs it, and an observation
follows its last input. A sum, an extreme or a row of observations takes its terms one at a time in any order, so two
loops over one list become one. A few such orders are tried, and the narrowest is kept if it beats the program's own.
A stretch of that order which reads nothing from before it is worked out apart.

    wet = chain of 40 days; for i in 1..39 { observe flip(0.9 if wet[i] else 0.2) }; return wet[-1]    # 2^40 states
    w1 = next(w0); observe flip(0.9 if w1 else 0.2); w2 = next(w1); observe ...; return w39    # 4
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass, replace

from oddly.analysis.interpreter import TooLong
from oddly.analysis.ranges import NEVER
from oddly.base import THRESHOLDS
from oddly.ir.assembler import Assembler, Assignments, Label
from oddly.ir.core import Call, Op, op
from oddly.ir.effects import linked
from oddly.ir.graph import Function, Graph, Reject, Return
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.ir.rewrites import rewritten
from oddly.optimise.reductions.edits import with_values
from oddly.optimise.reductions.network import Node, Stuck, fold_of, is_plain, shares
from oddly.optimise.reductions.unrolling import Unroller
from oddly.values.operations import EXTREMES
from oddly.values.value import Value

LARGEST_EXPRESSION = 40  # nodes, that are worked out in one instruction
SMALL_PART = 4  # an independent part of at most so many tasks is not worth a call


@dataclass(eq=False)
class Task:
    """A task works out a `value` from some `inputs`. That is its `node`, or one term of it if it has a `fold`."""

    node: Node
    value: Expr
    inputs: list[Node]
    fold: str = ""
    size: int = 1

    @property
    def needs(self) -> list[Node]:
        return [*self.inputs, *self.node.after]


def eliminate(graph: Graph, spared: Collection[str] = ()) -> Graph:
    unroller, span = Unroller(spared), graph.code[graph.start].span
    try:
        result = unroller.written(unroller.start(graph), span)
    except (Stuck, TooLong, RecursionError):
        return graph
    if unroller.width < THRESHOLDS.saved_bits:
        return graph
    last = unroller.added(result, NEVER, safe=False)
    last.after = [node for node in unroller.nodes.values() if not node.safe and node is not last]
    tasks = Tasks(unroller)
    agendas = [[task for node in unroller.nodes.values() for task in tasks.of.get(node, ()) if task.inputs], []]
    orders = [Order(tasks, [*agenda, *tasks.of[last]], eager=eager) for agenda in agendas for eager in (False, True)]
    best = min(orders, key=lambda order: order.cost)
    saved = unroller.width - best.widest
    return _emitted(deque(best.done)) if saved >= THRESHOLDS.saved_bits * max(1, unroller.width / 18) else graph


class Tasks:
    """These are the tasks `of` each node that is needed, and the `readers` that need each node."""

    def __init__(self, unroller: Unroller) -> None:
        self.network, nodes = unroller, list(unroller.nodes.values())
        self.uses = Counter[str]()
        for node in reversed(nodes):
            if not node.safe or self.uses[node.name]:
                self.uses.update(part.name for part in node.value.walk() if isinstance(part, Var))
        self.inner = set[Node]()  # the sums and extremes that are taken into a larger one
        folds = {}
        for node in reversed(nodes):
            if (not node.safe or self.uses[node.name]) and node not in self.inner:
                folds[node] = self.terms(node)
        self.of: dict[Node, list[Task]] = {}
        for node, (fold, terms) in reversed(folds.items()):
            self.of[node] = [self.task(node, term, fold) for term in terms]
        self.readers = defaultdict[Node, list[Task]](list)
        for task in (task for tasks in self.of.values() for task in tasks):
            for node in task.needs:
                self.readers[node].append(task)

    def terms(self, whole: Node) -> tuple[str, list[Expr]]:
        """The results are the fold of a node that is a long sum or the like, and its terms. Any other has one term."""
        if type(whole.exit) is Reject and not whole.after:
            return "observe", self.flattened(whole.operands[0], EXTREMES[False], whole)
        match whole.operation, *whole.operands:
            # The largest item passes a limit if any does, and stays within it if all do.
            case ("<" | "<=" | ">" | ">=" as relation, Node() as extreme, limit) if whole.safe and is_plain(limit):
                if (fold := fold_of(extreme)) in EXTREMES.values():
                    bound = Const(whole.value.span, limit)
                    tests: list[Expr] = [op(relation, term, bound) for term in self.flattened(extreme, fold, whole)]
                    return EXTREMES[(fold == EXTREMES[True]) == relation.startswith(">")], tests
        if (fold := fold_of(whole)) and any(self.is_inner(x, fold) for x in whole.operands):
            return fold, self.flattened(whole, fold, whole)
        return "", [whole.value]

    def is_inner(self, x: Value, fold: str) -> bool:
        return type(x) is Node and fold_of(x) == fold and self.uses[x.name] == 1

    def flattened(self, start: Value, fold: str, whole: Node) -> list[Expr]:
        """The result has the terms that a value gathers by this fold, and theirs in turn if nothing else reads them."""
        terms, pending = list[tuple[Value, Value]](), [(1, start)]
        while pending:
            factor, x = pending.pop()
            if x is whole or self.is_inner(x, fold):
                self.inner.add(x)
                pending += [(factor * share, part) for share, part in shares(x)]
            else:
                terms.append((factor, x))
        terms.sort(key=lambda term: term[1].number if type(term[1]) is Node else 0)
        written = [(factor, self.network.written(x, whole.value.span)) for factor, x in terms]
        return [x if factor == 1 else op("*", x, factor) for factor, x in written]

    def task(self, node: Node, value: Expr, fold: str) -> Task:
        """A node that only this task reads is worked out here, unless it is smaller than what it is made from."""
        taken: dict[str, Task] = {}
        inputs, size = dict[Node, None](), sum(1 for _ in value.walk())
        for x in self.network.inputs(value):
            [own, *others] = self.of[x]
            is_private = x.safe and self.uses[x.name] == 1 and not (others or own.fold or isinstance(own.value, Var))
            is_free = fold or x.bits >= sum(y.bits for y in own.inputs)
            if is_private and is_free and size + own.size <= LARGEST_EXPRESSION:
                taken[x.name], size = self.of.pop(x)[0], size + own.size
            inputs |= dict.fromkeys(own.inputs if x.name in taken else [x])
        fused = rewritten(value, lambda x: taken[x.name].value if isinstance(x, Var) and x.name in taken else None)
        return Task(node, fused, list(inputs), fold, size)


class Order:
    """The tasks of the `agenda` are done in turn, each after whatever it needs.

    In between, any task that is ready is done at once if it does not widen the state, or in any case if the order is
    `eager`. The `cost` adds up the number of states at each task.
    """

    def __init__(self, tasks: Tasks, agenda: list[Task], *, eager: bool) -> None:
        self.tasks, self.eager = tasks, eager
        self.done: dict[Task, None] = {}
        self.left = {node: len(own) for node, own in tasks.of.items()}
        self.unread = Counter(node for own in tasks.of.values() for task in own for node in task.inputs)
        self.missing = {task: len(task.needs) for own in tasks.of.values() for task in own}
        self.width = self.widest = self.cost = 0.0
        for task in agenda:
            pending = [task]
            while pending:
                if self.missing[task := pending[-1]]:
                    needed = [x for node in task.needs for x in tasks.of[node] if x not in self.done]
                    pending += reversed(needed)
                else:
                    self.do_and_follow(pending.pop())

    def growth(self, task: Task) -> float:
        opens = self.left[task.node] == len(self.tasks.of[task.node]) and self.unread[task.node]
        return task.node.bits * bool(opens) - sum(node.bits for node in task.inputs if self.unread[node] == 1)

    def do_and_follow(self, first: Task) -> None:
        ready = deque([first])
        while ready:
            task = ready.popleft()
            if task in self.done or self.missing[task] or not (task is first or self.eager or self.growth(task) <= 0):
                continue
            self.widest = max(self.widest, self.width, self.width + (growth := self.growth(task)))
            self.cost += 2 ** min(self.width + max(growth, 0), 500)
            self.width += growth
            self.done[task] = None
            if self.left[task.node] == len(terms := self.tasks.of[task.node]):
                ready += [term for term in terms if term.inputs]
            self.left[task.node] -= 1
            for reader in () if self.left[task.node] else self.tasks.readers[task.node]:
                self.missing[reader] -= 1
                ready += [reader] if reader.inputs else []
            for node in task.inputs:
                self.unread[node] -= 1
                ready += self.tasks.readers[node] if self.unread[node] == 1 else []


def _emitted(order: deque[Task]) -> Graph:
    """The result does the tasks in their order, and returns the value of the last."""
    assembler, begun, last = Assembler(), set[Node](), order.pop()
    while order:
        if begun and (part := _independent(order, begun)):
            begun.update(task.node for task in part)
            assembler.assign_all(_called(part, [*order, last]))
            continue
        task = order.popleft()
        node, value, span = task.node, task.value, task.value.span
        if node.exit:
            assembler.branch(value, stays := Label(), leaves := Label())
            assembler.mark(leaves)
            assembler.copy(node.exit, ())
            assembler.mark(stays)
        elif task.fold and (node in begun or task.fold == "+"):
            assembler.assign(node.name, op(task.fold, Var(span, node.name) if node in begun else Const(span, 0), value))
        else:
            assembler.assign(node.name, value)
        begun.add(node)
    assembler.emit(Return, last.value.span, last.value, ())
    return with_values(assembler.finish(), {})


def _independent(order: deque[Task], begun: set[Node]) -> list[Task]:
    """The next tasks are taken off the order if several in a row cannot fail, and read nothing that came before."""
    names, size = set[str](), 0
    for task in order:
        if not (task.node.safe and task.value.free <= names) or task.node in begun:
            break
        names.add(task.node.name)
        size += 1
    return [order.popleft() for _ in range(size)] if size > SMALL_PART else []


def _called(part: list[Task], later: list[Task]) -> Assignments:
    """An independent part becomes a call, so that it is worked out once, and not for each state that it comes after."""
    span, wanted = part[0].value.span, {node for task in later for node in (task.node, *task.inputs)}
    kept = [node for node in dict.fromkeys(task.node for task in part) if node in wanted]
    last = Task(part[-1].node, Op(span, "list", tuple(Var(span, node.name) for node in kept)), kept)
    function = Function("a part of the program", span, (), ())
    function.graph = replace(_emitted(deque([*part, last])), owner=function)
    yield (whole := fresh()), linked(Call(span, function, ()))
    yield from ((node.name, op("item", Var(span, whole), place)) for place, node in enumerate(kept))
