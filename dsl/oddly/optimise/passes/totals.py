"""This pass marks running totals and clocks, which are variables that need not be part of a loop's state.

A running total is only added to, and at most compared with limits that the loop does not change. While no limit is in
reach, rounds do not depend on it, so it can be a reward on the edges of a chain. It may also be read modulo a constant,
as in `turns % players`: then only its remainder is state. A clock is a total that moves by exactly one in every round,
so it is known in advance how long its limits stay out of reach. In a game, a total is set once and then never read.

    while flip() { n += d6 }    # endlessly many states, or one if `n` is a running total
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oddly.ir.core import If, Op, is_op, summands
from oddly.ir.cuts import CutPoints
from oddly.ir.graph import Assign, Decide, Graph, RunningTotal, Test
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import RANDOM, Const, Expr, Var

Terms = list[tuple[int, Expr]]


class TotalUses(NamedTuple):
    """A variable's uses are the places that add to it, with their terms, that set it otherwise, and that read it."""

    additions: dict[int, Terms]
    settings: set[int]
    readers: list[int]


def mark_totals(graph: Graph) -> Graph:
    totals = {head: dict(_of_loop(loop)) for head, loop in loops_of(graph).items()}
    decides = any(isinstance(instruction, Decide) for instruction in graph.code)
    game_totals = totals_of_game(CutPoints(graph)) if decides else []
    return graph.annotated(totals=totals, game_totals=game_totals) if game_totals or any(totals.values()) else graph


def totals_of_game(points: CutPoints) -> list[str]:
    names = sorted({name for place in points.cuts for name in points.graph.live[place]})
    return [name for name in names if _is_game_total(points.graph, name, points.inside)]


def _uses(graph: Graph, name: str, places: set[int]) -> TotalUses:
    uses = TotalUses({}, set(), [])
    for place in places:
        instruction = graph.code[place]
        if name in instruction.writes:
            terms = list(summands(instruction.value))
            own = [(sign, type(term)) for sign, term in terms if name in term.free]
            if type(instruction) is Assign and own == [(1, Var)]:
                uses.additions[place] = [(sign, term) for sign, term in terms if name not in term.free]
                continue
            uses.settings.add(place)
        if name in instruction.value.free and not graph.is_idle(place):
            uses.readers.append(place)
    return uses


def _after(graph: Graph, places: Iterable[int], within: set[int]) -> set[int]:
    return graph.reachable([target for place in places for target in graph.code[place].targets], within)


def _is_game_total(graph: Graph, name: str, inside: set[int]) -> bool:
    additions, settings, readers = _uses(graph, name, inside)
    if readers or not additions or {type(graph.code[place]) for place in settings} != {Assign}:
        return False
    return _after(graph, [*settings, *additions], inside).isdisjoint(settings)


def _of_loop(loop: Loop) -> Iterator[tuple[str, RunningTotal]]:
    graph, one_round = loop.graph, loop.inside - {loop.head}
    constants = set(graph.live[loop.head]) - loop.writes
    for name in (name for name in graph.live[loop.head] if name in loop.writes):
        additions, settings, readers = _uses(graph, name, one_round)
        readings = [(place, *test) for place in readers for test in _tests(graph.code[place].value, name)]
        later = _after(graph, additions, one_round)
        tests = [
            Test(relation, limit, place in later)
            for place, relation, limit in readings
            if limit and not limit.effects & RANDOM and limit.free <= constants
        ]
        if not settings and len(tests) == len(readings):
            yield name, RunningTotal(tests, _tick(loop, additions, later))


def _tick(loop: Loop, additions: dict[int, Terms], later: set[int]) -> int:
    match list(additions.items()):
        case [(place, [(sign, Const(value=1 | -1 as amount))])] if place not in later:
            return 0 if loop.head in loop.graph.reachable([loop.first], loop.inside - {place}) else sign * amount
    return 0


def _tests(expr: Expr, name: str) -> Iterator[tuple[str, Expr | None]]:
    """The result has what the variable is compared with wherever it is read, and `None` for any other use."""
    if isinstance(expr, Op) and expr.operation.mirror:
        for relation, (mine, other) in ((expr.name, expr.operands), (expr.operation.mirror, expr.operands[::-1])):
            if isinstance(mine, Var) and mine.name == name:
                yield relation, other
                return
    if is_op(expr, "%"):
        own = [term for _, term in summands(expr.parts[0]) if name in term.free]
        if own and all(isinstance(term, Var) for term in own):
            yield "%", expr.parts[1]
            return
    if not isinstance(expr, Op | If):
        yield "", None
    for part in expr.parts:
        yield from _tests(part, name) if name in part.free else ()
