"""A recursion that comes back to the same arguments is solved as a chain, a grammar or a system of equations.

Each body is run with stand-ins for the calls of the cycle, whose weights are unknowns, so the resulting weights are
polynomials in those. If every result is that of one call plus a number, that is a chain with a reward. If it is a sum
of multiples of several, that is a grammar. Otherwise the outcomes are collected until no new one appears, and their
chances are the least solution of the polynomials.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any, NoReturn

from oddly.base import OddlyError, budget, ticking
from oddly.base.limits import SafePoint
from oddly.engine import growth
from oddly.engine.edges import Edges, PendingReward, owed_by, unfolded
from oddly.engine.graphs import law_of_graph
from oddly.engine.run import CallKey, Run
from oddly.exact.chains.absorption import Absorption
from oddly.exact.chains.branching.equations import Node, Term, least_solution
from oddly.exact.chains.branching.grammars import Grammar, Part, Production, Yield, weights_of
from oddly.exact.chains.rewards import Reward
from oddly.exact.endless.counts import Count, all_fractions
from oddly.exact.endless.polynomials import EndlessNumber, endless, endless_number, without_short_counts
from oddly.exact.law import Law, LazyRoll, Lost, Table, Unknown, Weight
from oddly.exact.splits import Split
from oddly.exact.stand_ins import Inspected, StandIn
from oddly.ir.graph import Function
from oddly.optimise.passes.pipeline import body_of
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import Enclosure
from oddly.values.value import Value, abstract_values_in, common_step, kind, ratio, tidy

WORK_OF_A_CALL = 4
MOST_PASSES = 200
MOST_BRANCHING = 100  # outcomes of a call that makes several others
MOST_TERMS = 100_000
Unknowns = tuple[int, ...]
Outcome = tuple[Value, Weight, int]  # an outcome of a body, with its chance as a weight over a total


class Unsolvable(Exception):
    """The cycle is not of the shape being tried."""


class Polynomial(Unknown):
    """This weight maps products of unknowns, each in order, to their coefficients."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Unknowns, Weight]) -> None:
        self.terms = terms

    def __add__(self, other: Any) -> Polynomial:
        total = dict(self.terms)
        for unknowns, weight in terms_of(other).items():
            total[unknowns] = total.get(unknowns, 0) + weight
        return Polynomial(total)

    def __mul__(self, other: Any) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial({unknowns: weight * other for unknowns, weight in self.terms.items()})
        if len(self.terms) * len(other.terms) > MOST_TERMS:
            raise Unsolvable
        total: dict[Unknowns, Weight] = {}
        for (a, x), (b, y) in product(self.terms.items(), other.terms.items()):
            unknowns = tuple(sorted(a + b))
            total[unknowns] = total.get(unknowns, 0) + x * y
        return Polynomial(total)

    def __truediv__(self, other: Any) -> NoReturn:
        raise Unsolvable

    __radd__, __rmul__, __rtruediv__, __sub__, __rsub__ = __add__, __mul__, __truediv__, __truediv__, __truediv__


def terms_of(weight: Weight) -> dict[Unknowns, Weight]:
    return weight.terms if isinstance(weight, Polynomial) else {(): weight} if weight != 0 else {}


def _unknown(number: int) -> Polynomial:
    return Polynomial({(number,): 1})


class Pending:
    """This is the source of a lazy roll that stands for what one call returns. It can only be added and scaled."""

    def __init__(self, call: int) -> None:
        self.call = call

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("__") else Inspected


def _pending_result(call: int) -> Law:
    return Table({endless_number([((LazyRoll(Pending(call)),), 1)]): _unknown(call)}, 1)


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
        budget().safe_point(SafePoint.BEFORE_A_GRAPH, WORK_OF_A_CALL)
        budget().used("equations for {:,} recursive calls", number + 1)
        saved = run.cycle, run.active, run.depth, run.stand_ins
        run.cycle, run.active, run.depth = self, {}, 0
        try:
            return law_of_graph(function.graph, function.variables(arguments)).table()
        finally:
            run.cycle, run.active, run.depth, run.stand_ins = saved


def solve_cycle(run: Run, root: CallKey, functions: set[Function]) -> Law:
    try:
        return _as_chain(Cycle(run, root, functions, lambda call: Table({_result_of(call): _unknown(call)}, 1)))
    except (Unsolvable, Inspected):
        pass
    sums = None
    with suppress(Unsolvable, Inspected, Split):
        sums = _as_grammar(Cycle(run, root, functions, _pending_result))
    if sums and not sums[0].signed and 1 in sums[0].grammar.unbounded:
        return _law_of(*sums)
    try:
        return _as_system(run, root, functions)
    except Unsolvable:
        if not sums:
            raise
    return _law_of(*sums)


def _steps(cycle: Cycle) -> list[list[Outcome]]:
    """The result has the outcomes of the start, and then those of the body of each call. Each must come from at most
    one further call.
    """
    rows, table = list[list[Outcome]](), Table({_result_of(1): _unknown(1)}, 1)
    while True:
        for outcome, weight in table.weights.items():
            call = outcome.unknown if isinstance(outcome, StandIn) else None
            wrapped = call is None and any(isinstance(x, StandIn) for x in abstract_values_in([outcome]))
            if wrapped or terms_of(weight).keys() != {() if call is None else (call,)}:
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
        return Table({x: _unknown(unknown) for x, unknown in outcomes.get(call, {}).items()}, 1)

    cycle = Cycle(run, root, functions, result)
    while pending:
        number = pending.popitem()[0]
        table = tables[number] = without_short_counts(cycle.body(number))
        known = outcomes.setdefault(number, {})
        if new := [x for x in table.weights if x not in known]:
            known.update({x: unknowns.setdefault((number, x), len(unknowns)) for x in new})
            pending.update(dict.fromkeys(callers.get(number, ())))
            passes[number] = passes.get(number, 0) + 1
            branches = any(len(parts) > 1 for weight in table.weights.values() for parts in terms_of(weight))
            most = MOST_BRANCHING if branches else MOST_PASSES**2
            if passes[number] > MOST_PASSES or len(known) > most or table.lazy_rolls:
                raise Unsolvable
    equations: dict[Node, list[Term]] = {}
    for (call, x), unknown in unknowns.items():
        terms = terms_of(tables[call].weights[x])
        equations[unknown] = [(ratio(weight, tables[call].total), parts) for parts, weight in terms.items()]
    solution = least_solution(equations, outcomes[1].values(), are_chances=True)
    return _with_never([(x, solution.get(unknown, 0)) for x, unknown in outcomes[1].items()])


def _with_never(chances: list[tuple[Value, Value]]) -> Table:
    if isinstance(never := 1 - sum(chance for _, chance in chances), Enclosure) and never.low <= 0:
        never.undecided("tell whether this recursion ends")
    return Table.of([*chances, (Lost.NEVER, never)])


def _as_grammar(cycle: Cycle) -> tuple[Yield, Value]:
    """Each way through a body is a production, if it gives a number plus multiples of what its calls return.

    The result is the first call's total, with the unit that it counts in. Any other endless count in a sum is unfolded
    into productions too.
    """
    rows: dict[Node, list[Production]] = {}
    counts: list[tuple[Count, Value]] = []

    def part(count: Count, factor: Value) -> Part:
        counts.extend([] if (count, factor) in counts else [(count, factor)])
        return (count, factor), 1

    while (call := len(rows) + 1) < len(cycle.keys):
        try:
            table, rows[call] = cycle.body(call), []
        except OddlyError:  # it may be the stand-in's fault; if not, the other method meets it too
            raise Unsolvable from None
        for outcome, weight in (pair for pair in table.weights.items() if pair[0] is not Lost.NEVER):
            gain, rolls = _summands(outcome)
            read = [(roll.source.call, factor) for roll, factor in rolls if isinstance(roll.source, Pending)]
            others = [part(roll.source, factor) for roll, factor in rolls if not isinstance(roll.source, Pending)]
            for made, share in terms_of(weight).items():
                unread = (Counter(made) - Counter(call for call, _ in read)).elements()
                parts = (*read, *others, *((call, 0) for call in unread))
                rows[call].append(Production(ratio(share, table.total), gain, parts))
    for count, factor in ticking(counts):  # which grows meanwhile
        rows[count, factor] = [
            Production(chance, factor * gain, tuple([part(x, factor * times) for x, times in rest]))
            for chance, gain, rest in count.unfolded()
        ]
    unit = common_step([x.gain for row in rows.values() for x in row])
    rows = {node: [x._replace(gain=int(x.gain / unit)) for x in row] for node, row in rows.items()}
    if 1 not in (weights := weights_of(rows, [1])):
        raise Unsolvable
    return Yield(Grammar(rows, weights), 1), tidy(unit)


def _summands(outcome: Value) -> tuple[Value, list[tuple[LazyRoll, Value]]]:
    """The outcome must be a fraction plus multiples of independent rolls of its own, which are given with those."""
    shift, factors = (outcome.shift, outcome.factors) if isinstance(outcome, EndlessNumber) else (outcome, {})
    rolls = [(rolls[0], factor) for rolls, factor in factors.items() if len(rolls) == 1]
    is_plain = all(x.free and not x.family and (isinstance(x.source, Pending) or x.source.unfolds) for x, _ in rolls)
    if len(rolls) < len(factors) or not is_plain or not all_fractions([shift, *factors.values()]):
        raise Unsolvable
    return shift, rolls


def _law_of(total: Yield, unit: Value) -> Table:
    return _with_never([(endless(total, multiply(unit, total.sign)), total.chance)])
