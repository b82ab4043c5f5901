"""The assembler puts instructions in order, and turns labels into their numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from oddly.base import Span
from oddly.ir.core import Op
from oddly.ir.graph import Assign, Branch, Change, Function, Graph, Head, Instruction, Resume, Tally
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.values.value import FALSE, TRUE


class Label:
    place: int | Label


Targets = tuple[Label, ...]
Assignments = Iterable[tuple[str, Expr]]


class Jumps(NamedTuple):
    """A loop has labels to which `continue` and `break` go, and `guards`, the branches that decide how long it runs."""

    again: Label
    done: Label
    guards: list[int]


class Assembler:
    def __init__(self) -> None:
        self.code: list[Instruction] = []
        self.guards: list[list[list[int]]] = []
        self.open_guards: list[list[int]] = []
        self.loops: list[Jumps] = []
        self.changes: dict[int, Change] = {}
        self.key_loops: set[int] = set()
        self.start = Label()
        self.waiting = [self.start]  # labels of whatever comes next

    def mark(self, label: Label) -> None:
        self.waiting.append(label)

    def jump(self, label: Label) -> None:
        for waiting in self.waiting:
            waiting.place = label
        self.waiting = []

    def emit(self, kind: type[Instruction], span: Span, value: Expr, targets: Targets, *rest: Any) -> None:
        for label in self.waiting:
            label.place = len(self.code)
        self.waiting = []
        self.code.append(kind(span, value, targets, *rest))  # type: ignore[arg-type]
        self.guards.append(list(self.open_guards))

    def assign(self, name: str, value: Expr, kind: type[Assign] = Assign, *rest: Any) -> Var:
        following = Label()
        self.emit(kind, value.span, value, (following,), name, *rest)
        self.mark(following)
        return Var(value.span, name)

    def assign_all(self, assignments: Assignments) -> None:
        for name, value in assignments:
            self.assign(name, value)

    def simple(self, value: Expr) -> Expr:
        """The result is a constant or a variable for the value, which is assigned to a new variable if need be."""
        return value if isinstance(value, Const | Var) else self.assign(fresh(), value)

    def branch(self, condition: Expr, yes: Label, no: Label, guards: list[int] | None = None) -> None:
        if isinstance(condition, Const) and (condition.value is TRUE or condition.value is FALSE):
            self.jump(yes if condition.value is TRUE else no)
            return
        if guards is not None:
            guards.append(len(self.code))
        self.emit(Branch, condition.span, condition, (yes, no))

    def either(self, condition: Expr, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        yes, no, after = Label(), Label(), Label()
        self.open_guards.append(guards := list[int]())
        self.branch(condition, yes, no, guards)
        for label, side in ((yes, then), (no, otherwise)):
            self.mark(label)
            side()
            self.jump(after)
        self.open_guards.pop()
        self.mark(after)

    def unless(self, condition: Expr, kind: type[Instruction], span: Span, value: Expr, *rest: object) -> None:
        """This emits an instruction that ends the run, for where the condition is false."""
        holds, fails = Label(), Label()
        self.branch(condition, holds, fails)
        self.mark(fails)
        self.emit(kind, span, value, (), *rest)
        self.mark(holds)

    def leave(self, *, done: bool) -> None:
        """This emits a `break` or a `continue`. The branches that decide on it become guards of the whole loop."""
        loop = self.loops[-1]
        loop.guards.extend([place for guards in self.open_guards for place in guards])
        self.jump(loop.done if done else loop.again)

    @contextmanager
    def _loop(self) -> Iterator[Jumps]:
        self.loops.append(loop := Jumps(Label(), Label(), []))
        self.open_guards.append(loop.guards)
        yield loop
        self.open_guards.pop()
        self.loops.pop()

    def while_loop(self, span: Span, condition: Callable[[], Expr], body: Callable[[], object]) -> None:
        first, head = Label(), Label()
        with self._loop() as loop:
            self.jump(loop.again)
            self.mark(first)
            body()
            self.mark(loop.again)
            self.branch(condition(), head, loop.done, loop.guards)
            self.mark(head)
            self.emit(Head, span, Const(span, None), (first,))
        self.mark(loop.done)

    def counting_loop(
        self, first: Expr, last: Expr, name: str, body: Callable[[Var], object], ending: Callable[[Var], object]
    ) -> None:
        """This emits a loop from `first` to `last`. `ending` follows the last round, if there was one."""
        span = first.span
        counter, end = self.assign(fresh(name), first), self.assign(fresh(), last)
        start, step, head, after = Label(), Label(), Label(), Label()
        with self._loop() as loop:
            self.branch(Op(span, "<=", (counter, end)), head, after, loop.guards)
            self.mark(start)
            body(counter)
            self.mark(loop.again)
            self.branch(Op(span, "<", (counter, end)), step, loop.done)
            self.mark(step)
            self.assign(counter.name, Op(span, "+", (counter, Const(span, 1))))
            self.mark(head)
            self.emit(Head, span, Op(span, "-", (end, counter)), (start,))
            self.mark(loop.done)
            ending(counter)
        self.mark(after)

    def list_loop(self, items: Expr, body: Callable[[Expr], object]) -> None:
        span = items.span
        listed = self.assign(fresh(), Op(span, "listed", (items,)))
        last = Op(span, "-", (Op(span, "len", (listed,)), Const(span, 1)))
        self.counting_loop(
            Const(span, 0), last, "", lambda i: body(Op(span, "item", (listed, i), sure=True)), lambda i: None
        )

    def tally_loop(self, pools: Expr, body: Callable[[Expr], object]) -> None:
        row, top, first = fresh(), Label(), Label()
        with self._loop() as loop:
            self.mark(top)
            loop.guards.append(len(self.code))
            self.emit(Tally, pools.span, pools, (first, loop.done), row)
            self.mark(first)
            body(Var(pools.span, row))
            self.mark(loop.again)
            self.emit(Resume, pools.span, Const(pools.span, None), (top,))
        self.mark(loop.done)

    def splice(self, graph: Graph, copy: Callable[[Instruction, Targets], object]) -> None:
        """Another graph is laid out here. `copy` emits each instruction, given the labels of its targets."""
        labels = [Label() for _ in graph.code]
        self.jump(labels[graph.start])
        resumed: dict[int, Label] = {}  # a tally resumes after whatever `copy` put before it
        for place in graph.laid_out:
            self.mark(labels[place])
            instruction = graph.code[place]
            onward = resumed if isinstance(instruction, Resume) else labels
            copy(instruction, tuple(onward[target] for target in instruction.targets))
            if isinstance(instruction, Tally):
                resumed.setdefault(place, Label()).place = len(self.code) - 1

    def copy(self, instruction: Instruction, targets: Targets, value: Expr | None = None) -> None:
        """An instruction is emitted as it was, but with these targets, and with another value if one is given."""
        rest = [getattr(instruction, name) for name in list(instruction.__dataclass_fields__)[3:]]
        self.emit(type(instruction), instruction.span, value or instruction.value, targets, *rest)

    def detoured(self, old: Instruction, targets: Targets, detours: Sequence[Assignments]) -> None:
        """An instruction is emitted with some assignments on the way to each of its targets."""
        self.copy(old, labels := tuple(Label() for _ in targets))
        for label, detour, target in zip(labels, detours, targets):
            self.mark(label)
            self.assign_all(detour)
            self.jump(target)

    def finish(self, owner: Function | None = None) -> Graph:
        def place(label: Any) -> int:
            while isinstance(label, Label):
                label = label.place
            return int(label)

        code = [replace(instruction, targets=tuple(map(place, instruction.targets))) for instruction in self.code]
        guards = [[p for guards in lists for p in guards] for lists in self.guards]
        return Graph(code, place(self.start), guards, owner, self.changes, self.key_loops)
