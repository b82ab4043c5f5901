"""Statements are held as a control-flow graph of instructions.

Instructions are numbered so that every edge goes forward, except the one from a loop's `Head` to its body. Taking the
lowest-numbered instruction first therefore moves all states through a loop in step, and lets them merge.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from oddly.base import Span, cached
from oddly.ir.nodes import DEALS, TOP, Const, Expr, Var
from oddly.values.value import Value

BOTH = 2


@dataclass(eq=False, repr=False)
class Instruction:
    """An instruction evaluates `value`, acts on the outcome, and goes on at one of its `targets`."""

    span: Span
    value: Expr
    targets: tuple[int, ...]

    @property
    def writes(self) -> set[str]:
        """This set has the variable that the instruction sets, if there is one."""
        return {self.name} if isinstance(self, Assign) else set()


@dataclass(eq=False, repr=False)
class Assign(Instruction):
    name: str


class Branch(Instruction):
    """A branch goes on at its first target if its value is true, and at its second if it is false."""


class Head(Instruction):
    """A head starts another round of a loop. Its `value` is the number of rounds left, or `none` in a `while` loop."""


class Chooser(NamedTuple):
    """The `owner` of a decision is 1 for `choose`, -1 for `oppose`, and `BOTH` for two moves that are made at once.

    `seeing` has the text of each value that the player is shown, or is `None` if they see all that is face up. A
    strategy shows the variables that are `pins`, so no reduction may change those.
    """

    owner: int
    seeing: tuple[str, ...] | None = None
    pins: frozenset[str] = frozenset()
    scope: frozenset[str] = frozenset()  # the names that the program could write there, for hints

    @property
    def is_paired(self) -> bool:
        """A paired decision has two lists, and gives a pair with an item of each. The second list has the opponent's
        options, or else the list of the values that are shown as its only item.
        """
        return self.owner == BOTH or bool(self.seeing)

    @property
    def is_open(self) -> bool:
        """An open decision is made by one player, who sees all that is face up."""
        return self.owner != BOTH and self.seeing is None


@dataclass(eq=False, repr=False)
class Decide(Assign):
    """At a decision, the `chooser` takes one of the items of `value`."""

    chooser: Chooser


class Tally(Assign):
    """A tally loops over the rows of the pools in `value`. Its targets are its body and what follows the loop."""


class Resume(Instruction):
    """This instruction ends the body of a tally. Its target is the `Tally`."""


class Return(Instruction):
    pass


class Reject(Instruction):
    pass


@dataclass(eq=False, repr=False)
class Fail(Instruction):
    """A failure raises an error whose message is `value`. It is an `assumption` if it comes from an `assert`."""

    hint: str | None
    assumption: bool


class Test(NamedTuple):
    """A loop tests `total relation limit`, perhaps after the total has moved in that round. `%` is a relation too."""

    relation: str
    limit: Expr
    after_tick: bool


class RunningTotal(NamedTuple):
    """A running total is only added to and tested in its loop. `tick` is 1 or -1 for a clock, and otherwise 0."""

    tests: list[Test]
    tick: int


class Change(NamedTuple):
    """An assignment replaces the item at `keys` in its variable, which was `old`, by `new`.

    The program `assigns` the item, or else calls a method of it. The change is `shared` if it is meant to be made in
    place, as in Python. If it `takes`, the instruction before it has taken something out of the item.
    """

    span: Span
    keys: tuple[Expr, ...]
    old: Expr
    new: Expr
    assigns: bool
    shared: bool
    takes: bool


@dataclass(eq=False, repr=False)
class Graph:
    """A graph is never changed once made. Its `owner` is the function whose body it is, and an experiment has none."""

    code: Sequence[Instruction]
    start: int = 0
    guards: Sequence[Sequence[int]] = ()  # as lowered: the branches that decide whether each instruction runs
    owner: Function | None = None
    changes: Mapping[int, Change] = field(default_factory=dict)  # as lowered, by their places
    key_loops: Collection[int] = ()  # as lowered: where a loop lists items that it uses as keys
    # What passes have found, and the engine may use.
    totals: Mapping[int, Mapping[str, RunningTotal]] = field(default_factory=dict)  # of each loop, by its head
    game_totals: Sequence[str] = ()  # those that are only added to for as long as decisions are made
    deferrable: frozenset[str] = frozenset()  # the variables that may hold a law, to be rolled where they are read
    averaged: frozenset[str] = frozenset()  # those that may hold their means, as only the mean of the result is wanted

    def annotated(self, **findings: Any) -> Graph:
        graph = replace(self, **findings)
        graph.live = self.live
        return graph

    @cached
    def expression(self) -> Expr | None:
        """This is what the graph returns if it is a single `return`, and otherwise it is `None`."""
        first = self.code[self.start]
        return first.value if isinstance(first, Return) else None

    @cached
    def nodes(self) -> list[Expr]:
        """The nodes are all the expressions in the graph, with all their parts."""
        return [node for instruction in self.code for node in instruction.value.walk()]

    @cached
    def decisions(self) -> dict[int, Decide]:
        return {place: x for place in self.places if isinstance(x := self.code[place], Decide)}

    @cached
    def owners(self) -> set[int]:
        return {decision.chooser.owner for decision in self.decisions.values()}

    @cached
    def is_open(self) -> bool:
        """In an open game the players move one at a time, and see all that is face up."""
        return all(decision.chooser.is_open for decision in self.decisions.values())

    @cached
    def deals(self) -> bool:
        return any(instruction.value.effects & DEALS for instruction in self.code)

    def reachable(self, starts: Sequence[int], within: range | set[int] | None = None) -> set[int]:
        reached, pending = set[int](), list(starts)
        while pending:
            place = pending.pop()
            if place not in reached and (within is None or place in within):
                reached.add(place)
                pending += self.code[place].targets
        return reached

    @cached
    def places(self) -> list[int]:
        """The places are the numbers of the instructions that can be reached, in order."""
        return sorted(self.reachable([self.start]))

    @cached
    def laid_out(self) -> list[int]:
        """A copy of the graph needs these places. A tally is found by its `Resume`, even if no round comes to that."""
        reached = set(self.places)
        return [p for p, x in enumerate(self.code) if (x.targets[0] if isinstance(x, Resume) else p) in reached]

    def in_tallies(self, places: Collection[int]) -> set[int]:
        """The result has the bodies of the loops over `tally` that start at any of these places."""
        starts = [place for place in places if isinstance(self.code[place], Tally)]
        return {place for start in starts for place in range(start + 1, self.code[start].targets[1])}

    @cached
    def live(self) -> list[tuple[str, ...]]:
        """The live variables before each instruction are those that may still be read."""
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
                    needed = live[targets[0]] - {instruction.name} | live[targets[1]] | self.code[place].value.free
                elif not isinstance(instruction, Assign):
                    needed |= self.code[place].value.free
                elif instruction.name in needed or not is_copy(instruction):
                    needed = needed - {instruction.name} | self.code[place].value.free
                if needed != live[place]:
                    live[place], changed = needed, True
        return [tuple(sorted(names)) for names in live]

    @cached
    def joins(self) -> set[int]:
        """The joins are the instructions that more than one edge leads to."""
        edges = Counter(target for instruction in self.code for target in instruction.targets)
        return {place for place, count in edges.items() if count > 1}

    def is_idle(self, place: int) -> bool:
        """An instruction is idle if it only copies a value to a variable that nothing reads."""
        instruction = self.code[place]
        unread = isinstance(instruction, Assign) and instruction.name not in self.live[instruction.targets[0]]
        return unread and is_copy(instruction)

    def unsure(self) -> list[str]:
        """A function's variable is unsure if it may be read before it has a value. Each call starts without those."""
        names = {node.name for node in self.nodes if isinstance(node, Var) and node.unsure}
        return sorted(name for name in names if not name.startswith(TOP))


def is_copy(instruction: Instruction) -> bool:
    value = instruction.value
    certain = isinstance(value, Const) or (isinstance(value, Var) and not value.unsure)
    return type(instruction) is Assign and certain


class Function:
    """A function keeps its `graph` as lowered. `hidden` are the top-level rolls that it reads, passed last."""

    graph: Graph

    def __init__(self, name: str, span: Span, parameters: Sequence[str], dice: Sequence[bool]) -> None:
        self.name, self.span, self.parameters, self.dice = name, span, tuple(parameters), tuple(dice)
        self.is_recipe = self.is_comprehension = False
        self.defaults: dict[str, Expr] = {}
        self.changed: Collection[str] = ()  # the parameters that it gives back, for the caller to put in place
        self.effects = 0
        self.hidden: tuple[str, ...] = ()
        self.callees: set[Function] = set()
        self.recursive = False
        self.height = 0  # the longest chain of different functions that a call of it can start
        # As a value it can be called in any way, so there its defaults count too.
        self.effects_as_value, self.hidden_as_value = 0, tuple[str, ...]()

    def variables(self, arguments: Iterable[Value]) -> dict[str, Value]:
        """The result has the variables that a call starts with, given the arguments and then the hidden ones."""
        return dict(zip(self.parameters + self.hidden, arguments))
