"""A loop without chance that goes round often is compiled to one Python function.

If an instruction fails or meets anything unusual, the variables are handed back as they were before it, and the
interpreter does that one itself; so errors, and lazy rolls that must be split, are its business alone. A list, map or
set that the loop changes is a buffer meanwhile, where that pays.
"""

from __future__ import annotations

from collections.abc import Callable, Sized
from typing import Any

from oddly.engine import closures
from oddly.engine.states import Env, Position
from oddly.engine.translator import Lines, Translator, attempted, indented
from oddly.ir.graph import Graph, Head
from oddly.ir.loops import Loop
from oddly.values.buffers import frozen, thawed

ROUNDS_AT_ONCE = 1024


class LoopTranslator(Translator):
    """The code keeps its place in `at`, and stops at a head once its `fuel` is spent or its state is the `marked` one.
    `recurrent` gives the variables of that state for each head.
    """

    def __init__(self, recurrent: Callable[[int], tuple[str, ...]]) -> None:
        super().__init__(closures.closure)
        self.recurrent = recurrent

    def arrival(self, place: int) -> Lines:
        return [f"at = {place}"]

    def jump(self, graph: Graph, place: int) -> Lines:
        if not isinstance(head := graph.code[place], Head):
            return ["break"]
        is_watched = not head.value.parts and not self.buffered
        again = f" or ({place}, ({self.listed(self.recurrent(place))})) == marked" if is_watched else ""
        return [f"if not fuel{again}: break", "fuel -= 1", *super().jump(graph, place)]

    def loop(self, loop: Loop, names: tuple[str, ...], env: Env) -> Callable[..., Any]:
        lines = self.with_buffers(loop.graph, loop.inside, loop.first, lambda x: isinstance(env.get(x.name), Sized))
        rounds = ["while True:", *indented([*lines, "break"])]
        variables = f"[{self.listed(names)}]"
        body = [f"{variables} = values", *attempted(rounds), f"return at, fuel, {variables}"]
        return self.function("values, at, fuel, marked", body)


class HotLoop:
    """A hot loop is the compiled form of `loop`. The variables that are `buffered` hold buffers while it runs."""

    def __init__(self, loop: Loop, env: Env, recurrent: Callable[[int], tuple[str, ...]]) -> None:
        self.loop, translator = loop, LoopTranslator(recurrent)
        self.names = tuple(sorted(loop.writes | loop.reads | set(loop.graph.live[loop.head])))
        self.function, self.buffered = translator.loop(loop, self.names, env), translator.buffered

    def run(self, env: Env, marked: Position) -> tuple[int, int]:
        """The loop runs from just after its head, and stops early if it comes to the `marked` state. The result is the
        place where it stopped, and the number of rounds that it ran.
        """
        buffers = {name: thawed(env.get(name)) for name in self.buffered}
        # Freezing a buffer takes as long as it is, so that is done no more often than it repays.
        fuel = ROUNDS_AT_ONCE + sum(len(x) for x in buffers.values() if isinstance(x, Sized))
        place, left, values = self.function(list(map((env | buffers).get, self.names)), self.loop.first, fuel, marked)
        env.update((name, frozen(x) if name in buffers else x) for name, x in zip(self.names, values))
        return place, fuel - left
