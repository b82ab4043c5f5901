"""Statements as a control-flow graph.

Instructions are numbered so that every edge goes forward, except the one from a loop's `Head` to its body. Taking the
lowest-numbered instruction first therefore moves all states through a loop in step, and lets them merge.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from oddly.base.caches import cached
from oddly.base.errors import Span
from oddly.ir import core
from oddly.ir.core import Expr
from oddly.values.value import Value


@dataclass(eq=False, repr=False)
class Instruction:
    """Evaluates `value`, acts on the outcome, and goes on at one of `targets`."""

    span: Span
    value: Expr
    targets: tuple[int, ...]


@dataclass(eq=False, repr=False)
class Assign(Instruction):
    name: str


class Branch(Instruction):
    """Its targets are for true and for false."""


class Head(Instruction):
    """The start of another round. For a `for` loop, `value` is the number of rounds left; for `while`, `none`."""


@dataclass(eq=False, repr=False)
class Decide(Assign):
    """`owner` chooses one of the items of `value`."""

    owner: int


class Tally(Assign):
    """A loop over the rows of a tally of the pools in `value`. Its targets are the body and what follows."""


class Resume(Instruction):
    """The end of a tally's body. Its target is the `Tally`."""


class Return(Instruction):
    pass


class Reject(Instruction):
    pass


@dataclass(eq=False, repr=False)
class Fail(Instruction):
    """`value` is the message. An `assumption` is an `assert`."""

    hint: str | None
    assumption: bool


class Graph:
    """`guards[i]` are the branches that decide whether instruction `i` runs."""

    def __init__(self, code: Sequence[Instruction], start: int, guards: Sequence[Sequence[int]] = ()) -> None:
        self.code, self.start, self.guards = code, start, guards

    @cached
    def expression(self) -> Expr | None:
        """What it returns, if it is a single `return`."""
        first = self.code[self.start]
        return first.value if isinstance(first, Return) else None

    def reachable(self, starts: Sequence[int], within: range | set[int] | None = None) -> set[int]:
        found, pending = set[int](), list(starts)
        while pending:
            place = pending.pop()
            if place not in found and (within is None or place in within):
                found.add(place)
                pending += self.code[place].targets
        return found

    def in_tallies(self, places: Collection[int]) -> set[int]:
        """The bodies of the loops over `tally` that start at any of these places."""
        starts = [place for place in places if isinstance(self.code[place], Tally)]
        return {place for start in starts for place in range(start + 1, self.code[start].targets[1])}

    def reads(self, place: int) -> frozenset[str]:
        instruction = self.code[place]
        if isinstance(instruction, Resume):
            return frozenset()
        return instruction.value.free

    @cached
    def live(self) -> list[tuple[str, ...]]:
        """The variables that may still be read, before each instruction."""
        live = [frozenset[str]()] * len(self.code)
        changed = True
        while changed:
            changed = False
            for place in reversed(range(len(self.code))):
                instruction = self.code[place]
                targets = instruction.targets
                # On to the next row or past the loop. The pools are not rolled again.
                if isinstance(instruction, Resume):
                    instruction = self.code[targets[0]]
                    targets = instruction.targets
                needed = frozenset[str]().union(*[live[target] for target in targets])
                if isinstance(instruction, Tally):
                    needed = live[targets[0]] - {instruction.name} | live[targets[1]] | self.reads(place)
                elif not isinstance(instruction, Assign):
                    needed |= self.reads(place)
                elif instruction.name in needed or not is_copy(instruction):
                    needed = needed - {instruction.name} | self.reads(place)
                if needed != live[place]:
                    live[place], changed = needed, True
        return [tuple(sorted(names)) for names in live]

    @cached
    def joins(self) -> set[int]:
        """The instructions that more than one edge leads to."""
        edges = Counter(target for instruction in self.code for target in instruction.targets)
        return {place for place, count in edges.items() if count > 1}

    def is_idle(self, place: int) -> bool:
        """Whether this only copies a value to a variable that nothing reads."""
        instruction = self.code[place]
        unread = isinstance(instruction, Assign) and instruction.name not in self.live[instruction.targets[0]]
        return unread and is_copy(instruction)

    @cached
    def deferrable(self) -> frozenset[str]:
        """Variables that only one instruction reads before they change. These can hold a law until then."""
        once = {i.name for i in self.code if type(i) is Assign}
        for place in self.reachable([self.start]):
            instruction = self.code[place]
            if self.is_idle(place):
                continue
            later = {name for target in instruction.targets for name in self.live[target]}
            later -= {instruction.name} if isinstance(instruction, Assign) else set()
            once -= instruction.value.free & later
        # Only a variable that is given a roll, or another such variable, ever holds a law.
        deferred: set[str] = set()
        assignments = [i for i in self.code if isinstance(i, Assign) and i.name in once]
        while (
            more := {i.name for i in assignments if i.value.effects & core.RANDOM or i.value.free & deferred} - deferred
        ):
            deferred |= more
        return frozenset(deferred)


def is_copy(instruction: Instruction) -> bool:
    value = instruction.value
    certain = isinstance(value, core.Const) or (isinstance(value, core.Var) and not value.unsure)
    return type(instruction) is Assign and certain


class Function:
    """`hidden` are the top-level rolls that it reads; they are passed after the arguments."""

    graph: Graph

    def __init__(self, name: str, span: Span, parameters: Sequence[str], dice: Sequence[bool]) -> None:
        self.name, self.span, self.parameters, self.dice = name, span, tuple(parameters), tuple(dice)
        self.is_recipe = False
        self.defaults: dict[str, Expr] = {}
        self.effects = 0
        self.hidden: tuple[str, ...] = ()
        self.callees: set[Function] = set()
        self.recursive = False
        # As a value it can be called in any way, so there its defaults count too.
        self.effects_as_value, self.hidden_as_value = 0, tuple[str, ...]()

    def variables(self, arguments: Iterable[Value]) -> dict[str, Value]:
        """How a call starts, given the arguments and then the hidden ones."""
        return dict(zip(self.parameters + self.hidden, arguments))

    def unsure(self) -> list[str]:
        """Its own variables that may be read before they have values. Each call starts without those."""
        variables = (node for instruction in self.graph.code for node in instruction.value.walk())
        names = {node.name for node in variables if isinstance(node, core.Var) and node.unsure}
        return sorted(name for name in names if not name.startswith(core.TOP))
