"""A recursion that comes back to the same arguments is solved as a chain, or as a linear system.

Each body is run once with stand-ins for the calls of the cycle, whose weights are unknowns. With one call on each path
the resulting weights are linear in those. If every result is the call's own plus a number, that is a chain with a
reward. Otherwise the outcomes are collected until no new one appears, and their chances are a linear system.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, NoReturn

from oddly.base import OddlyError, budget, ticking
from oddly.engine import growth
from oddly.engine.edges import Edges, PendingReward, owed_by, unfolded
from oddly.engine.graphs import law_of_graph
from oddly.engine.run import CallKey, Run
from oddly.exact.chains.absorption import Absorption
from oddly.exact.chains.elimination import Rows, System, field
from oddly.exact.chains.rewards import Reward
from oddly.exact.endless.polynomials import EndlessNumber, endless, without_short_counts
from oddly.exact.law import Law, Lost, Table, Unknown, Weight
from oddly.exact.stand_ins import Inspected, StandIn
from oddly.ir.graph import Function
from oddly.optimise.passes.pipeline import body_of
from oddly.values.arithmetic import add, multiply
from oddly.values.value import Value, abstract_values_in, kind, ratio

MOST_PASSES = 200
Outcome = tuple[Value, Weight, int]  # an outcome of a body, with its chance as a weight over a total


class Unsolvable(Exception):
    """The cycle is not of the shape being tried."""


class Linear(Unknown):
    """This weight is a sum of multiples of unknowns. Its constant term is under the key `None`."""

    __slots__ = ("unknowns",)

    def __init__(self, unknowns: dict[Hashable, Weight]) -> None:
        self.unknowns = unknowns

    def __add__(self, other: Any) -> Linear:
        total = dict(self.unknowns)
        for unknown, weight in terms_of(other).items():
            total[unknown] = total.get(unknown, 0) + weight
        return Linear(total)

    def __mul__(self, other: Any) -> Linear:
        if isinstance(other, Linear):
            raise Unsolvable
        return Linear({unknown: weight * other for unknown, weight in self.unknowns.items()})

    def __truediv__(self, other: Any) -> NoReturn:
        raise Unsolvable

    __radd__, __rmul__, __rtruediv__, __sub__, __rsub__ = __add__, __mul__, __truediv__, __truediv__, __truediv__


def terms_of(weight: Weight) -> dict[Hashable, Weight]:
    return weight.unknowns if isinstance(weight, Linear) else {None: weight} if weight != 0 else {}


def _result_of(call: int) -> StandIn:
    """A call may return anything, so even to ask what kind of value this is counts as inspecting it."""
    return StandIn.of(call, is_number=False)


class Cycle:
    """A cycle numbers its calls from 1 as they are found. `result` gives what stands in for the result of each."""

    def __init__(self, run: Run, root: CallKey, functions: set[Function], result: Callable[[int], Law]) -> None:
        self.run, self.result = run, result
        self.functions = functions | (run.cycle.functions if run.cycle else set())
        self.keys, self.numbers, self.known = [root, root], {root: 1}, 0

    def stand_in(self, key: CallKey) -> Law:
        if (number := self.numbers.setdefault(key, len(self.keys))) == len(self.keys):
            self.keys.append(key)
            if not number & 1023:
                self.known = self.known or growth.scale(body_of(key[0]), self.keys[1][1], {})
                growth.check(key[0].parameters, key[1], number, number, self.known, calls=True)
                budget().need_states(number, "This recursion", "different calls")
        return self.result(number)

    def body(self, number: int) -> Table:
        run, (function, arguments) = self.run, self.keys[number]
        budget().tick("Exploring calls", number, None)
        budget().used("equations for {:,} recursive calls", number + 1)
        saved = run.cycle, run.active, run.depth, run.stand_ins
        run.cycle, run.active, run.depth = self, {}, 0
        try:
            return law_of_graph(function.graph, function.variables(arguments)).table()
        finally:
            run.cycle, run.active, run.depth, run.stand_ins = saved


def solve_cycle(run: Run, root: CallKey, functions: set[Function]) -> Law:
    try:
        return _as_chain(Cycle(run, root, functions, lambda call: Table({_result_of(call): Linear({call: 1})}, 1)))
    except (Unsolvable, Inspected):
        return _as_system(run, root, functions)


def _steps(cycle: Cycle) -> list[list[Outcome]]:
    """The result has the outcomes of the start, and then those of the body of each call. Each must come from at most
    one further call.
    """
    rows, table = list[list[Outcome]](), Table({_result_of(1): Linear({1: 1})}, 1)
    while True:
        for outcome, weight in table.weights.items():
            call = outcome.unknown if isinstance(outcome, StandIn) else None
            wrapped = call is None and any(isinstance(x, StandIn) for x in abstract_values_in([outcome]))
            if wrapped or terms_of(weight).keys() != {call}:
                raise Unsolvable
        rows.append([(x, sum(terms_of(weight).values()), table.total) for x, weight in table.weights.items()])
        if len(rows) == len(cycle.keys):
            return rows
        try:
            table = cycle.body(len(rows))
        except OddlyError:  # it may be the stand-in's fault; if not, the other method meets it too
            raise Unsolvable from None


def _edges(steps: list[list[Outcome]]) -> Edges:
    """The calls become the states of a chain. An endless gain is unfolded in further states of its own, which come
    after them.
    """
    edges, owing, numbers = Edges(1), list[tuple[int, PendingReward]](), dict[tuple[int, PendingReward], int]()

    def through(call: int, owed: PendingReward) -> int:
        if owed and (call, owed) not in numbers:
            numbers[call, owed] = len(steps) + len(owing)
            owing.append((call, owed))
        return numbers[call, owed] if owed else call

    for row in steps:
        for outcome, weight, total in row:
            if not isinstance(outcome, StandIn):
                edges.add(edges.exit(outcome if type(outcome) is Lost else (0, (outcome,))), weight, total, [0])
            elif isinstance(gain := outcome.gain or 0, int | Fraction):
                edges.add(outcome.unknown, weight, total, [gain])
            elif (
                isinstance(gain, EndlessNumber)
                and all(lazy_roll.free for lazy_roll in gain.inner())
                and (owed := owed_by(gain))
            ):
                edges.add(through(outcome.unknown, owed), weight, total, [gain.shift])
            else:
                raise Unsolvable
        edges.close_state()
    for call, owed in ticking(owing):  # which grows meanwhile
        for chance, _, gain, still in unfolded(owed):
            edges.add(through(call, still), chance, 1, [gain])
        edges.close_state()
    return edges


def _as_chain(cycle: Cycle) -> Law:
    edges = _edges(steps := _steps(cycle))
    adds = any(isinstance(x, StandIn) and x.gain is not None for row in steps for x, _, _ in row)
    chain, (unit,) = edges.chain()
    absorption = Absorption(chain)
    outcomes = [end if isinstance(end, Lost) else end[1][0] for end in edges.ends] + [
        Lost.NEVER
    ] * absorption.may_never_end
    if adds:
        numbers = all(type(x) is Lost or kind(x) == "number" for x in outcomes)
        if not numbers or not absorption.structure.unbounded_exits(0):
            raise Unsolvable
        counts = [Reward(absorption, 0, way) for way in range(len(outcomes))]
        outcomes = [
            x if type(x) is Lost else add(x, endless(c, multiply(unit, c.sign))) for x, c in zip(outcomes, counts)
        ]
    return Table.of(zip(outcomes, absorption.chances))


def _as_system(run: Run, root: CallKey, functions: set[Function]) -> Law:
    unknowns: dict[tuple[int, Value], int] = {}
    outcomes: dict[int, dict[Value, int]] = {}
    callers: dict[int, set[int]] = {}
    tables: dict[int, Table] = {}
    pending, passes, number = {1: None}, dict[int, int](), 1

    def result(call: int) -> Law:
        callers.setdefault(call, set()).add(number)
        if call not in tables:
            pending[call] = None
        return Table({x: Linear({unknown: 1}) for x, unknown in outcomes.get(call, {}).items()}, 1)

    cycle = Cycle(run, root, functions, result)
    while pending:
        number = pending.popitem()[0]
        table = tables[number] = without_short_counts(cycle.body(number))
        known = outcomes.setdefault(number, {})
        if new := [x for x in table.weights if x not in known]:
            known.update({x: unknowns.setdefault((number, x), len(unknowns)) for x in new})
            pending.update(dict.fromkeys(callers.get(number, ())))
            passes[number] = passes.get(number, 0) + 1
            if passes[number] > MOST_PASSES or len(known) > MOST_PASSES**2 or table.lazy_rolls:
                raise Unsolvable
    terms = {unknown: terms_of(tables[call].weights[x]) for (call, x), unknown in unknowns.items()}
    weights = [weight for row in terms.values() for weight in row.values()]
    into, back = field(all(type(weight) is int for weight in weights), len(weights))
    rows: Rows = {}
    for (call, _), unknown in unknowns.items():
        rows[unknown] = {other: into(ratio(w, tables[call].total)) for other, w in terms[unknown].items()}  # type: ignore[misc]
    constants = {unknown: row.pop(None) for unknown, row in rows.items() if None in row}  # type: ignore[call-overload]
    solution = System(rows, list(outcomes[1].values())).solve(constants)
    chances = [(x, back(solution.get(unknown, 0))) for x, unknown in outcomes[1].items()]
    return Table.of([*chances, (Lost.NEVER, 1 - sum(chance for _, chance in chances))])
