"""This analysis proves that a program cannot tell if some of its numbers are all shifted, or one of them is scaled.

Suppose that an amount t is added to each of some variables. Every later value then moves by a whole multiple of t,
which is its *weight*: 1 for those variables, 0 for a constant, and the sum of the weights for a sum. The weight of a
list is that of each of its items. Scaling is the same with products for sums: a value of weight w is multiplied by t^w.
If all paths agree on each weight, and whatever is tested, returned or otherwise used has the weight 0, then nothing
can tell.
"""

import math
from collections.abc import Collection, Iterable
from contextlib import suppress

from oddly.analysis.dataflow import Dataflow
from oddly.analysis.interpreter import Env, Ranges, ranges_of
from oddly.analysis.ranges import COLLECTIONS, Range, numbers, record, row
from oddly.analysis.transfer import carriers
from oddly.ir import core
from oddly.ir.graph import Assign, Graph
from oddly.ir.loops import Loop
from oddly.ir.nodes import Const, Expr, Var
from oddly.values.operations import MATCHES, MOVES, RANKS
from oddly.values.value import Number

Weight = int | None  # `None` is for the number 0 under scaling, which fits any weight
Weights = dict[str, Weight]  # of the live variables; one that is left out has the weight 0


class Noticed(Exception):
    """Something that the program does may depend on the shift or the scale."""


def _agreed(*weights: Weight) -> Weight:
    """The result is the one weight that all of these have."""
    if len(different := set(weights) - {None}) > 1:
        raise Noticed
    return different.pop() if different else None


class Invariance(Dataflow[Weights]):
    """A subclass says how each operation weighs its operands, and how far the weights are to be followed."""

    zero: Weight = 0  # the weight of the number 0

    def of_operation(self, expr: core.Op, weights: list[Weight], place: int) -> Weight:
        raise NotImplementedError

    def follows(self, place: int, weights: Weights) -> bool:
        raise NotImplementedError

    def holds(self, weights: Weights, starts: Collection[int]) -> bool:
        """The program cannot tell if its variables have these weights at any of these places."""
        with suppress(Noticed):
            self.solve(dict.fromkeys(starts, weights))
            return True
        return False

    def transfer(self, place: int, weights: Weights) -> Iterable[tuple[int, Weights]]:
        graph, instruction = self.graph, self.graph.code[place]
        weight = 0 if graph.is_idle(place) else self.weight(instruction.value, weights, place)
        weights = weights | dict.fromkeys(instruction.writes, weight)
        if type(instruction) is not Assign:
            _agreed(weight, 0)
        ways = [
            (to, {x: w for x, w in weights.items() if w != 0 and x in graph.live[to]}) for to in instruction.targets
        ]
        return [way for way in ways if way[0] in ranges_of(graph).before and self.follows(*way)]

    def join(self, a: Weights, b: Weights) -> Weights:
        return {name: weight for name in {*a, *b} if (weight := _agreed(a.get(name, 0), b.get(name, 0))) != 0}

    def weight(self, expr: Expr, weights: Weights, place: int) -> Weight:
        match expr:
            case Const(value=int(0)):
                return self.zero
            case Var(name=name):
                return weights.get(name, 0)
            case _ if not any(map(weights.get, expr.free)):
                return 0
            case core.Let(name=name, value=value, body=body) | core.Each(name=name, items=value, body=body):
                given = self.weight(value, weights, place)
                if isinstance(expr, core.Each) and not ranges_of(self.graph).at[place].of(value).only("list"):
                    _agreed(given, 0)  # a map's weight is not that of its keys
                inner = self.weight(body, weights | {name: given}, place)
                return inner if isinstance(expr, core.Let) or expr.gather == "items" else _agreed(inner, 0)
        parts = [self.weight(part, weights, place) for part in expr.parts]
        match expr:
            case core.If():
                _agreed(parts[0], 0)
                return _agreed(*parts[1:])
            case core.Op() if any(parts):
                return self.of_operation(expr, parts, place)
            case core.Op() | core.Roll() | core.Repeat() | core.Given() | core.Call():
                return _agreed(0, *parts, *map(weights.get, expr.reads(frozenset())))
        raise Noticed


class Shift(Invariance):
    """The same whole number is added to some whole numbers, or to the items of a list or map of them.

    A comparison of different weights is let pass for now, and noted among the `tests`, with the `edges` followed.
    """

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.tests: dict[tuple[int, Expr], Range] = {}  # each with the range of its side that does not move
        self.edges: set[tuple[int, int]] = set()

    def follows(self, place: int, weights: Weights) -> bool:
        return bool(weights)

    def transfer(self, place: int, weights: Weights) -> Iterable[tuple[int, Weights]]:
        ways = list(super().transfer(place, weights))
        self.edges.update((place, target) for target, _ in ways)
        return ways

    def of_operation(self, expr: core.Op, weights: list[Weight], place: int) -> Weight:
        operation, held = expr.operation, [ranges_of(self.graph).at[place].of(part) for part in expr.parts]
        if not all((x.items if x.kinds <= COLLECTIONS else x).only("whole") for x, w in zip(held, weights) if w):
            raise Noticed
        if all(x.numeric for x in held) and (operation.signs or operation.name == "negative"):
            return sum(sign * (weight or 0) for sign, weight in zip(operation.signs or (-1,), weights))
        if all(x.numeric for x in held) and operation.mirror:
            if weights.count(0) == 1:
                self.tests[place, expr] = held[weights.index(0)]
            else:
                _agreed(*weights)
            return 0
        divisor = held[-1].value if operation.name in ("%", "//") and held[0].integral and not weights[1] else None
        if type(divisor) is int and divisor > 0 and not (weight := weights[0] or 0) % divisor:
            return weight // divisor * (operation.name == "//")
        commutes = operation.traits & (MOVES | RANKS | MATCHES) and operation.gives != "rows"
        places = carriers(operation, held) if commutes else []
        _agreed(0, *[weight for position, weight in enumerate(weights) if position not in places])
        carried = _agreed(*[weights[position] for position in places])
        return carried if operation.gives in ("item", "items") else 0


class Scale(Invariance):
    """One number is multiplied as a round of a loop starts. Where the round ends, it alone must have the weight 1."""

    zero = None

    def __init__(self, loop: Loop, name: str) -> None:
        super().__init__(loop.graph)
        self.loop, self.name = loop, name
        self.borders = {loop.head, *loop.exits, *(target for _, target in loop.entries)}

    def follows(self, place: int, weights: Weights) -> bool:
        if not all(ranges_of(self.graph).held(name).only("whole", "fraction") for name in weights if weights[name]):
            raise Noticed
        for name in self.graph.live[place] if place in self.borders else ():
            _agreed(weights.get(name, 0), int(name == self.name))
        return place in self.loop.inside and place != self.loop.head

    def of_operation(self, expr: core.Op, weights: list[Weight], place: int) -> Weight:
        if expr.name == "*" or (expr.name == "/" and weights[1] == 0):
            return None if None in weights else sum(filter(None, weights))
        if expr.operation.signs or expr.name == "negative":
            return _agreed(*weights)
        raise Noticed


class RangesAlong(Ranges):
    """These ranges are found from some `starts` on, along some `edges` only. They note each place that they come to."""

    def __init__(self, graph: Graph, starts: dict[int, Env], edges: set[tuple[int, int]]) -> None:
        self.edges, self.arrivals = edges, set[int]()
        super().__init__(graph, {}, starts=starts)

    def transfer(self, place: int, env: Env) -> Iterable[tuple[int, Env]]:
        ways = [way for way in super().transfer(place, env) if (place, way[0]) in self.edges]
        self.arrivals.update(target for target, _ in ways)
        return ways


def floor_of_shift(graph: Graph, group: Collection[str], starts: Collection[int], step: int = 1) -> Number | None:
    """The program cannot tell if one multiple of `step` is added to all the variables of the group at any of these
    places, so long as none is below the floor that is returned, before or after. That is `-inf` if any will do.

    A floor is needed where the variables are compared with other numbers. It lies past all of those, and ranges must
    then show that each such test can go only one way. It is `None` if they do not, or if a run that is so far along
    never comes back to these places.
    """
    if not (shift := Shift(graph)).holds(dict.fromkeys(group, step), starts):
        return None
    if not shift.tests:
        return -math.inf
    if (furthest := max(limit.high for limit in shift.tests.values())) == math.inf:
        return None
    far, before = numbers(math.floor(furthest) + 1, math.inf, whole=True), ranges_of(graph).before

    def past(held: Range) -> Range:
        if not held.layout:
            return far
        return row([far] * len(held.layout)) if held.only("list") else record([(key, far) for key in held.layout])

    envs = {p: before[p] | {name: past(before[p][name]) for name in group} for p in starts if p in before}
    ranges = RangesAlong(graph, envs, shift.edges)
    is_settled = all(not (x := ranges.at[place].of(test)).kinds or x.known for place, test in shift.tests)
    return far.low if is_settled and not ranges.arrivals.isdisjoint(starts) else None


def is_only_scaled(loop: Loop, name: str) -> bool:
    """Each round of the loop multiplies this variable by something that does not depend on it, and never tests it."""
    return Scale(loop, name).holds({name: 1}, [loop.first])
