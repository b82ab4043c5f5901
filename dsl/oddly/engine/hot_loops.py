"""A loop without chance that goes round often is compiled to one Python function.

If an instruction fails or meets anything unusual, the variables are handed back as they were before it, and the
interpreter does that one itself; so errors, and lazy rolls that must be split, are its business alone. A list or map
that the loop only indexes, sets items of and adds to is a buffer meanwhile.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oddly.base import derived
from oddly.engine import closures
from oddly.engine.states import Env, Position
from oddly.engine.translator import (
    BUFFER_READS,
    DEEPEST,
    Lines,
    Translator,
    attempted,
    buffer_read,
    indented,
    is_slight,
)
from oddly.ir import core
from oddly.ir.core import is_op
from oddly.ir.graph import Assign, Graph, Head
from oddly.ir.loops import Loop
from oddly.ir.nodes import Expr, Var
from oddly.values.buffers import BUFFERS

ROUNDS_AT_ONCE = 1024


def _read_whole(expr: Expr, depth: int = 0) -> frozenset[str]:
    """The result has the variables that the expression needs as whole values, and so cannot be buffers."""
    if depth >= DEEPEST - 2 or not isinstance(expr, core.Op | core.If | core.Let | core.Call):
        return expr.free
    own = BUFFER_READS[expr.name][1] if isinstance(expr, core.Op) and buffer_read(expr) else None
    if isinstance(expr, core.Call) and not is_slight(expr.function):
        return expr.free
    return expr.reads(frozenset().union(*[_read_whole(x, depth + 1) for n, x in enumerate(expr.parts) if n != own]))


@derived
def in_place(loop: Loop) -> frozenset[str]:
    """The result has the variables that the loop only looks into, sets items of, and adds to."""
    names = set(loop.writes)
    for place in loop.inside:
        instruction = loop.graph.code[place]
        parts: tuple[Expr, ...] = (instruction.value,)
        if isinstance(instruction, Assign):
            whole = instruction.value.parts[0] if is_op(instruction.value, "with item", "+") else None
            if isinstance(whole, Var) and whole.name == instruction.name and not whole.unsure:
                parts = instruction.value.parts[1:]
            else:
                names.discard(instruction.name)
        names.difference_update(*[] if loop.graph.is_idle(place) else map(_read_whole, parts))
    return frozenset(names)


class LoopTranslator(Translator):
    """The code keeps its place in `at`, and stops at a head once its `fuel` is spent or its state is the `marked` one.
    `recurrent` gives the variables of that state for each head.
    """

    def __init__(self, buffered: frozenset[str], recurrent: Callable[[int], tuple[str, ...]]) -> None:
        super().__init__(closures.closure, buffered)
        self.recurrent = recurrent

    def arrival(self, place: int) -> Lines:
        return [f"at = {place}"]

    def jump(self, graph: Graph, place: int) -> Lines:
        if not isinstance(head := graph.code[place], Head):
            return ["break"]
        is_watched = not head.value.parts and not self.buffered
        again = f" or ({place}, ({self.listed(self.recurrent(place))})) == marked" if is_watched else ""
        return [f"if not fuel{again}: break", "fuel -= 1", *super().jump(graph, place)]

    def loop(self, loop: Loop, names: tuple[str, ...]) -> Callable[..., Any]:
        rounds = ["while True:", *indented([*self.statements(loop.graph, loop.inside, loop.first), "break"])]
        variables = f"[{self.listed(names)}]"
        body = [f"{variables} = values", *attempted(rounds), f"return at, fuel, {variables}"]
        return self.function("values, at, fuel, marked", body)


class HotLoop:
    """A hot loop is the compiled form of `loop`. `kinds` has the type that each buffered variable had when it was
    compiled.
    """

    def __init__(self, loop: Loop, env: Env, recurrent: Callable[[int], tuple[str, ...]]) -> None:
        graph, self.loop = loop.graph, loop
        self.kinds = {name: type(env[name]) for name in in_place(loop) if type(env.get(name)) in BUFFERS}
        self.names = tuple(sorted(loop.writes | loop.reads | set(graph.live[loop.head])))
        self.function = LoopTranslator(frozenset(self.kinds), recurrent).loop(loop, self.names)

    def run(self, env: Env, marked: Position) -> tuple[int, int]:
        """The loop runs from just after its head, and stops early if it comes to the `marked` state. The result is the
        place where it stopped, and the number of rounds that it ran.
        """
        first = self.loop.first
        if any(type(env[name]) is not kind for name, kind in self.kinds.items()):
            return first, 0
        # Freezing a buffer takes as long as it is, so that is done no more often than it repays.
        fuel = ROUNDS_AT_ONCE + sum(len(env[name]) for name in self.kinds)
        buffers = {name: BUFFERS[kind](env[name]) for name, kind in self.kinds.items()}
        place, left, values = self.function(
            [buffers.get(name) or env.get(name) for name in self.names], first, fuel, marked
        )
        env.update(zip(self.names, values))
        env.update({name: buffer.frozen() for name, buffer in buffers.items()})
        return place, fuel - left
