"""A recursion that comes back to the same arguments is solved as a chain, a grammar or a system of equations.

Each body is run with stand-ins for the calls of the cycle, whose weights are unknowns, so the resulting weights are
polynomials in those. If every result is that of one call plus a number, that is a chain with a reward. If it is a sum
of multiples of several, that is a grammar. Otherwise the outcomes are collected until no new one appears, and their
chances are the least solution of the polynomials.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from oddly.base import NotExact, OddlyError, budget, derived, ticking
from oddly.base.limits import SafePoint
from oddly.engine import growth
from oddly.engine.calls.sums import as_grammar
from oddly.engine.edges import Edges, PendingReward, owed_by, unfolded
from oddly.engine.graphs import law_of_graph
from oddly.engine.run import CallKey, Run
from oddly.engine.unknowns import Unsolvable, pending, terms_of, unknown
from oddly.ir.core import is_op
from oddly.ir.graph import Function, Graph
from oddly.ir.rewrites import with_expressions
from oddly.maths.chains.absorption import Absorption
from oddly.maths.chains.branching.equations import Equations, least_solution
from oddly.maths.chains.rewards import Reward
from oddly.maths.endless.polynomials import EndlessNumber, endless, without_short_counts
from oddly.maths.law import Law, Lost, Table, Weight
from oddly.maths.splits import Split
from oddly.maths.stand_ins import Inspected, StandIn
from oddly.optimise.passes.faces import loop_for
from oddly.optimise.passes.pipeline import body_of, plain_form
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import Enclosure, ends
from oddly.values.value import Value, abstract_values_in, kind, ratio

WORK_OF_A_CALL = 4
MOST_UNEXPLORED = Fraction(1, 20)
MOST_PASSES = 200
MOST_BRANCHING = 100  # outcomes of a call that makes several others
Outcome = tuple[Value, Weight, int]  # an outcome of a body, with its chance as a weight over a total


def _result_of(call: int) -> StandIn:
    """A call may return anything, so even to ask what kind of value this is counts as inspecting it."""
    return StandIn.of(call, is_number=False)


class Cycle:
    """A cycle numbers its calls from 1 as they are found. `result` gives what stands in for the result of each."""

    def __init__(self, run: Run, root: CallKey, functions: set[Function], result: Callable[[int], Law]) -> None:
        self.run, self.result = run, result
        self.functions = functions | (run.cycle.functions if run.cycle else set())
        self.keys, self.numbers, self.known = [root, root], {root: 1}, 0
        self.steps: list[Table] = []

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
        except NotExact:  # a comprehension may make an endless number of calls, as only a loop can
            if not (looped := _with_ranges_as_loops(function.graph)):
                raise
            return law_of_graph(looped, function.variables(arguments)).table()
        finally:
            run.cycle, run.active, run.depth, run.stand_ins = saved

    def bodies(self) -> Iterator[tuple[int, Table]]:
        """This yields the body of every call by its number, and then the steps of loops by theirs."""
        for number, _ in islice(enumerate(self.keys), 1, None):  # which grow meanwhile
            yield number, self.body(number)
        yield from ((~number, table) for number, table in enumerate(self.steps))


@derived
def _with_ranges_as_loops(graph: Graph) -> Graph | None:
    """The result is `None` if the graph has no comprehension over a range."""
    looped = with_expressions(plain := plain_form(graph), partial(loop_for, lambda each: is_op(each.items, "range")))
    return None if looped is plain else looped


def solve_cycle(run: Run, root: CallKey, functions: set[Function]) -> Law:
    try:
        return _as_chain(Cycle(run, root, functions, lambda call: Table({_result_of(call): unknown(call)}, 1)))
    except (Unsolvable, Inspected):
        pass
    total = None
    with suppress(Unsolvable, Inspected, Split, OddlyError):  # if that is not the stand-in's fault, it comes again
        total = as_grammar(Cycle(run, root, functions, lambda call: Table({pending(call): unknown(call)}, 1)).bodies())
    if not (total and total.is_endless):
        try:
            return _as_system(run, root, functions)
        except Unsolvable:
            if not total:
                raise
    return _with_never(total.chances())


def _steps(cycle: Cycle) -> list[list[Outcome]]:
    """The result has the outcomes of the start, and then those of the body of each call. Each must come from at most
    one further call.
    """
    rows, table = list[list[Outcome]](), Table({_result_of(1): unknown(1)}, 1)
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
    waiting, passes, number = {1: None}, dict[int, int](), 1

    def result(call: int) -> Law:
        callers.setdefault(call, set()).add(number)
        if call not in tables:
            waiting[call] = None
        return Table({x: unknown(n) for x, n in outcomes.get(call, {}).items()}, 1)

    cycle = Cycle(run, root, functions, result)
    while waiting:
        number = waiting.popitem()[0]
        table = tables[number] = without_short_counts(cycle.body(number))
        known = outcomes.setdefault(number, {})
        if new := [x for x in table.weights if x not in known]:
            known.update({x: unknowns.setdefault((number, x), len(unknowns)) for x in new})
            waiting.update(dict.fromkeys(callers.get(number, ())))
            passes[number] = passes.get(number, 0) + 1
            most = MOST_BRANCHING if _branches([table, *cycle.steps]) else MOST_PASSES**2
            if passes[number] > MOST_PASSES or len(known) > most or table.lazy_rolls:
                raise Unsolvable
    rows = [(n, tables[call].weights[x], tables[call].total) for (call, x), n in unknowns.items()]
    rows += [(~n, sum(table.weights.values()), table.total) for n, table in enumerate(cycle.steps)]
    equations: Equations = {n: [(ratio(x, total), own) for own, x in terms_of(w).items()] for n, w, total in rows}
    solution = least_solution(equations, outcomes[1].values(), are_chances=True)
    # Weight that was rounded away may have made further calls, and so could come to anything.
    branches = _branches([*tables.values(), *cycle.steps])
    lost = {Lost.ROUNDED: Lost.UNEXPLORED} if branches else {}
    chances = [(lost.get(x, x), solution.get(n, 0)) for x, n in outcomes[1].items()]
    if branches and any(x is Lost.UNEXPLORED and ends(chance)[0] > MOST_UNEXPLORED for x, chance in chances):
        raise Unsolvable  # a family that goes on for ever is bound to meet what was left out
    return _with_never(chances)


def _branches(tables: list[Table]) -> bool:
    return any(len(parts) > 1 for table in tables for weight in table.weights.values() for parts in terms_of(weight))


def _with_never(chances: list[tuple[Value, Value]]) -> Table:
    """What the chances leave never ends. If bounds do not show that there is any such, it counts as unexplored."""
    is_sure = not isinstance(never := 1 - sum(chance for _, chance in chances), Enclosure) or never.low > 0
    return Table.of([*chances, (Lost.NEVER if is_sure else Lost.UNEXPLORED, never)])
