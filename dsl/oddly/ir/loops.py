"""Which variables of a loop need not be part of its state.

A counter is only added to, and at most compared with bounds that the loop does not change. Where no bound is in
reach, rounds do not depend on it, so it can be a reward on the edges of a chain. A clock is a counter that moves by
exactly one in every round, so it is known in advance how long its bounds stay out of reach. A counter may also be read
modulo a constant, as in `turns % players`: then only its remainder is part of the state.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from oddly.base.caches import cached, derived
from oddly.ir.core import RANDOM, Const, Expr, If, Op, Var
from oddly.ir.graph import Assign, Branch, Graph, Head
from oddly.values.comparisons import MIRRORED


class Bound(NamedTuple):
    """`counter relation limit`, which may come after the counter has moved in that round. `%` is a relation too."""

    relation: str
    limit: Expr
    after_tick: bool


class Counter(NamedTuple):
    """`tick` is 1 or -1 for a clock, and otherwise 0."""

    name: str
    bounds: list[Bound]
    tick: int


class Loop:
    """`inside` are the instructions from which another round can follow."""

    def __init__(self, graph: Graph, head: int) -> None:
        self.graph, self.head = graph, head
        self.first = graph.code[head].targets[0]
        # An enclosing loop has its head further on, so without passing one there is no other way back.
        self.inside = leading_to(graph, {head}, graph.reachable([head], range(head + 1)))
        code = [graph.code[place] for place in self.inside]
        self.writes = {instruction.name for instruction in code if isinstance(instruction, Assign)}
        self.reads = {name for place in self.inside for name in graph.reads(place)}
        self.random = any(instruction.value.effects & RANDOM for instruction in code)
        self.exits = {target for instruction in code for target in instruction.targets} - self.inside
        self.counts_rounds = not isinstance(graph.code[head].value, Const)

    @cached
    def counters(self) -> dict[str, Counter]:
        found = (self.counter(name) for name in self.graph.live[self.head] if name in self.writes)
        return {counter.name: counter for counter in found if counter}

    def counter(self, name: str) -> Counter | None:
        graph, steps, bounds = self.graph, dict[int, list[tuple[int, Expr]]](), list[tuple[int, str, Expr]]()
        for place in self.inside - {self.head}:
            instruction = graph.code[place]
            if isinstance(instruction, Assign) and instruction.name == name:
                if (added := increments(instruction, name)) is None:
                    return None
                steps[place] = added
            elif name in instruction.value.free and not graph.is_idle(place):
                for relation, limit in _comparisons(instruction.value, name):
                    constants = set(graph.live[self.head]) - self.writes
                    if limit is None or limit.effects & RANDOM or not limit.free <= constants:
                        return None
                    bounds.append((place, relation, limit))
        within_round = self.inside - {self.head}
        later = graph.reachable([target for place in steps for target in graph.code[place].targets], within_round)
        tick = 0
        match list(steps.items()):
            case [(place, [(sign, Const(value=1 | -1 as amount))])] if place not in later:
                skipping = graph.reachable([self.first], self.inside - {place})
                tick = 0 if self.head in skipping else sign * amount
        return Counter(name, [Bound(relation, limit, place in later) for place, relation, limit in bounds], tick)

    def tail(self, untouched: set[str]) -> frozenset[int]:
        """What follows the loop, as far as it leaves these variables alone and has no random loop of its own."""
        graph, plain = self.graph, set[int]()
        for place in graph.reachable(list(self.exits), range(self.first, len(graph.code))) - self.inside:
            instruction = graph.code[place]
            if isinstance(instruction, Head):
                fits = not loops_of(graph)[place].random
            else:
                names = graph.reads(place) | ({instruction.name} if isinstance(instruction, Assign) else set())
                fits = type(instruction) in (Assign, Branch) and (graph.is_idle(place) or names.isdisjoint(untouched))
            plain |= {place} if fits else set()
        return frozenset(graph.reachable(list(self.exits), plain))

    def inner_heads(self) -> set[int]:
        """The `while` loops inside this one that roll, other than those in the body of a tally."""
        graph = self.graph
        tallied = graph.in_tallies(self.inside)
        heads = (place for place in self.inside - tallied - {self.head} if isinstance(graph.code[place], Head))
        return {place for place in heads if (loop := loops_of(graph)[place]).random and not loop.counts_rounds}


@derived
def loops_of(graph: Graph) -> dict[int, Loop]:
    """By their heads."""
    return {place: Loop(graph, place) for place, head in enumerate(graph.code) if isinstance(head, Head)}


def leading_to(graph: Graph, goals: set[int], among: set[int]) -> set[int]:
    found = set(goals)
    while more := {place for place in among - found if not found.isdisjoint(graph.code[place].targets)}:
        found |= more
    return found


def increments(instruction: Assign, name: str) -> list[tuple[int, Expr]] | None:
    """What is added to the variable, with signs, if that is all that happens to it."""
    terms = list(summands(instruction.value))
    own = [(sign, term) for sign, term in terms if name in term.free]
    if type(instruction) is Assign and len(own) == 1 and own[0][0] == 1 and isinstance(own[0][1], Var):
        return [(sign, term) for sign, term in terms if name not in term.free]
    return None


def summands(expr: Expr, sign: int = 1) -> Iterator[tuple[int, Expr]]:
    if isinstance(expr, Op) and expr.name in ("+", "-"):
        yield from summands(expr.operands[0], sign)
        yield from summands(expr.operands[1], sign if expr.name == "+" else -sign)
    else:
        yield sign, expr


def _comparisons(expr: Expr, name: str) -> Iterator[tuple[str, Expr | None]]:
    """What the variable is compared with wherever it is read; `None` for any other use."""
    if isinstance(expr, Op) and expr.name in MIRRORED:
        for relation, (mine, other) in ((expr.name, expr.operands), (MIRRORED[expr.name], expr.operands[::-1])):
            if isinstance(mine, Var) and mine.name == name:
                yield relation, other
                return
    if isinstance(expr, Op) and expr.name == "%":
        own = [term for _, term in summands(expr.operands[0]) if name in term.free]
        if own and all(isinstance(term, Var) for term in own):
            yield "%", expr.operands[1]
            return
    readers = [part for part in expr.parts if name in part.free]
    if not isinstance(expr, Op | If):
        yield "", None
    for part in readers:
        yield from _comparisons(part, name)
