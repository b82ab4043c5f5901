"""A loop without chance that goes round often is compiled to one Python function.

If an instruction fails or meets anything unusual, the variables are handed back as they were before it, and the
interpreter does that one itself; so errors, and lazy rolls that must be split, are its business alone. A list or map
that the loop only indexes, sets items of and adds to is a buffer meanwhile.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from oddly.base import derived
from oddly.engine import closures
from oddly.engine.states import Env, Position
from oddly.engine.translator import BUFFER_READS, DEEPEST, Translator, buffer_read, compare, is_slight, load, store
from oddly.ir import core
from oddly.ir.core import is_op
from oddly.ir.graph import Assign
from oddly.ir.loops import Loop
from oddly.ir.nodes import Expr, Var
from oddly.values.buffers import BUFFERS

ROUNDS_AT_ONCE = 1024
LOOP = """
def run(values, at, fuel, marked):
    VARIABLES = values
    try:
        while True:
            BODY
            break
    except LimitError:
        raise
    except (OddlyError, Split, Unusual):
        pass
    return at, fuel, VARIABLES
"""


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


class HotLoop:
    """A hot loop is the compiled form of `loop`. `kinds` has the type that each buffered variable had when it was
    compiled.
    """

    def __init__(self, loop: Loop, env: Env, recurrent: Callable[[int], tuple[str, ...]]) -> None:
        graph, self.loop = loop.graph, loop
        self.kinds = {name: type(env[name]) for name in in_place(loop) if type(env.get(name)) in BUFFERS}
        self.names = tuple(sorted(loop.writes | loop.reads | set(graph.live[loop.head])))
        translator = Translator(closures.closure, frozenset(self.kinds))

        def at_head(place: int) -> list[ast.stmt]:
            stops = [compare(load("fuel"), ast.Eq, ast.Constant(0))]
            if not graph.code[place].value.parts and not self.kinds:
                state = ast.Tuple([load(translator.local(name)) for name in recurrent(place)], ast.Load())
                stops.append(compare(ast.Tuple([ast.Constant(place), state], ast.Load()), ast.Eq, load("marked")))
            return [
                ast.If(ast.BoolOp(ast.Or(), stops) if len(stops) > 1 else stops[0], [ast.Break()], []),
                store("fuel", ast.BinOp(load("fuel"), ast.Sub(), ast.Constant(1))),
                store("at", ast.Constant(graph.code[place].targets[0])),
                ast.Continue(),
            ]

        self.function = translator.function(
            LOOP, translator.statements(graph, sorted(loop.inside), at_head), self.names
        )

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
