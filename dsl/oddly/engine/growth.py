"""This module tells a loop with endlessly many states from one that is only large, early enough to be useful.

This cannot be decided in general, so it is a limit and not a proof: raising `states` makes it more patient. A loop is
taken for endless when it has many states, has gone on for far more rounds than any number it mentions, and has a
variable that has outgrown them all.
"""

import contextlib
from collections.abc import Iterable
from fractions import Fraction

from oddly.base import LimitError, NotExact, OddlyError, budget, over_limit
from oddly.base.advice import BOUND_IT_OR_DIGITS
from oddly.engine import closures
from oddly.engine.states import Captured, Env, Position, State
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.nodes import Const, shown_name
from oddly.optimise.passes.pipeline import body_of
from oddly.values.bounds import precision
from oddly.values.value import Map, Set, Value

PATIENCE = 400  # the limit on states, over the number at which growth is looked for
OUTGROWN = 8
SOON = 1000  # under --digits a false alarm costs nothing
SUSPICIOUS = 2  # times all the numbers in the program, which a variable must pass to be suspect
WIDEST_WALK = 100  # states for each unit of that number
FOR_CALLS = "Give the recursion a way to stop, or write it as a loop, whose running totals need no bound."


class Unbounded(NotExact):
    """A variable seems to grow for ever. A loop says where that was `seen`: at the latest of so many positions."""

    seen: tuple[Position, int] | None = None


class Suspicion(Unbounded):
    """It is too soon to refuse the loop, but not to try the methods that need no bound."""


def size(value: Value) -> int:
    if isinstance(value, int | Fraction):
        return max(abs(value.numerator), value.denominator)
    if isinstance(value, tuple | Set | Map | Captured):
        return max([length(value), *map(size, value.values if isinstance(value, Captured) else _parts(value))])
    return length(value)


def _parts(value: tuple[Value, ...] | Set | Map) -> Iterable[Value]:
    return value.items() if isinstance(value, Map) else value


def length(value: Value) -> int:
    return len(value) if isinstance(value, tuple | str | Set | Map) else 0


def scale(graph: Graph, values: Iterable[Value], fixed: Env) -> int:
    """The result is the largest number in `values` or in the code, once whatever depends only on `fixed` has been
    worked out.
    """
    largest, pending, seen = max([2, *map(size, values)]), [graph], {graph}
    while pending:
        code = pending.pop()
        known = fixed if code is graph else {}
        for node in code.nodes:
            if isinstance(node, Const | core.Op) and not node.effects and node.free <= known.keys():
                with contextlib.suppress(OddlyError):
                    value = closures.closure(node)(dict(known))
                    largest = max(largest, 0 if type(value) is str else size(value))
            if isinstance(node, core.Call) and (body := body_of(node.function)) not in seen:
                seen.add(body)
                pending.append(body)
    return largest


def check(names: Iterable[str], state: State, count: int, depth: int, known: int, *, calls: bool = False) -> None:
    """This raises `Unbounded` if a variable seems to grow for ever. The `state` is among the latest of `count`, and was
    reached after `depth` rounds or calls. `known` is the result of `scale`.
    """
    many = count >= (SOON if precision() and not calls else budget().limits.states // PATIENCE)
    for name, value in zip(names, state):
        long = length(value) > (known if many else OUTGROWN * known + SOON)
        doubling = depth > OUTGROWN * known + SOON and size(value).bit_length() > OUTGROWN * known + SOON
        if long or doubling or (many and depth > OUTGROWN * known // 2 and size(value) > OUTGROWN * known):
            message = f"This seems to have endlessly many states: `{shown_name(name) or 'a total'}` keeps growing."
            raise Unbounded(message, over_limit("states", "", FOR_CALLS if calls else BOUND_IT_OR_DIGITS).hint)


def suspect(state: State, count: int, known: int) -> None:
    """This raises `Suspicion` if a number has outgrown the program while the states are as few as a walk's would be."""
    if count <= WIDEST_WALK * (known + 10) and max(map(size, state), default=0) > SUSPICIOUS * known:
        raise Suspicion("This may have endlessly many states.")


def too_many(graph: Graph, place: int, unit: str = "states") -> LimitError:
    return over_limit("states", f"This loop has more than {budget().limits.states:,} {unit}.").at(
        graph.code[place].span
    )
