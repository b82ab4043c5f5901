"""An expression is evaluated in one product term. It gives each value that it can have, with the term in which it has
that value.

What reads one factor is worked out for each of its rows by the ordinary engine, and becomes another cell of it. What
reads several is taken apart, as far as lists, conditions and searches allow, and otherwise joins them.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial, reduce

from oddly.base import THRESHOLDS, derived
from oddly.engine import closures, laws
from oddly.engine.factors.terms import TERM, Cell, Factor, Inseparable, ProductTerm, cells_in, lowest, mapped, product
from oddly.engine.run import current
from oddly.engine.states import Deferred, Env, State
from oddly.ir import core
from oddly.ir.core import IDENTITIES
from oddly.ir.graph import Function
from oddly.ir.nodes import RANDOM, Const, Expr, Var
from oddly.maths.law import Law, Lost, Point, Table, Weights
from oddly.maths.pools.sequence import Independent
from oddly.values import coercion
from oddly.values.operations import OPERATIONS, Operation
from oddly.values.value import FALSE, TRUE, TRUTHS, Map, Value

Values = Iterator[tuple[Value, ProductTerm]]
FEW_CASES, MOST_CASES = 2, 4000  # of one cell, and of the parts of one expression together
MOST_TERMS = 100  # that go on from one round of a loop that rolls, or one item of a search, to the next


class TermEvaluator:
    def __init__(self) -> None:
        self.allowance = THRESHOLDS.trial_work

    def spend(self, work: int) -> None:
        self.allowance -= work + 1
        if self.allowance < 0:
            raise Inseparable

    def values(self, expr: Expr, env: Env, term: ProductTerm) -> Values:
        if isinstance(expr, Var) and not expr.unsure:
            return iter([(env[expr.name], term)])
        names = sorted(expr.free)
        inputs = tuple([env[name] for name in names])
        if not (factors := term.of(inputs)) and not expr.effects & RANDOM:
            return iter([(closures.closure(expr)(dict(env)), term)])
        # A list is taken apart even if it is all one factor, as its items may not stay so.
        if Map in map(type, inputs) or tuple in map(type, inputs) or len(factors) > 1 or _builds(expr):
            match expr:
                case core.If():
                    return self.conditional(expr, env, term)
                case core.Let(name=name, value=value, body=body):
                    return (x for v, w in self.values(value, env, term) for x in self.values(body, env | {name: v}, w))
                case core.Each(items=items):
                    return (x for v, w in self.values(items, env, term) for x in self.each(expr, v, env, w))
                case core.Repeat(count=Const(value=int(count)), body=body) if count >= 0:
                    return iter(self.in_turn([partial(self.values, body, env)] * count, term))
                case core.Op():
                    return self.operation(expr, env, term)
                case core.Call(function=Function(hidden=())) | core.Roll():
                    given = self.in_turn([partial(self.values, part, env) for part in expr.parts], term)
                    return (self.by_rows(partial(_given_its_parts, expr), v, w) for v, w in given)
        return iter([self.by_rows(lambda *row: laws.remembered_law(expr, dict(zip(names, row))), inputs, term)])

    def in_turn(
        self, steps: Sequence[Callable[[ProductTerm], Values]], term: ProductTerm
    ) -> list[tuple[State, ProductTerm]]:
        cases: list[tuple[State, ProductTerm]] = [((), term)]
        for step in steps:
            cases = [((*done, value), later) for done, earlier in cases for value, later in step(earlier)]
            if len(cases) > MOST_CASES:
                raise Inseparable
        return cases

    def by_rows(self, work_out: Callable[..., Value], inputs: State, term: ProductTerm) -> tuple[Value, ProductTerm]:
        """The factors of the inputs are joined into one. For each of its rows, `work_out` takes the inputs' values and
        gives a value or a law, which becomes a new cell.
        """
        factors, weights = term.of(inputs), Weights()
        cells = tuple(cell for factor in factors for cell in factor.cells)
        work_out, filled = cache(work_out), _filler(inputs, cells)
        self.spend(math.prod(len(factor.rows) for factor in factors) // 4)
        joined = factors[0].rows if len(factors) == 1 else product(factor.rows for factor in factors)
        for row, weight in joined.items():
            if not isinstance(result := work_out(*filled(row)), Law):
                weights.add((*row, result), weight, 1)
                continue
            table = plain_table(result)
            self.spend(len(table.weights) // 4)
            for outcome, share in table.weights.items():
                weights.add((*row, outcome), weight * share, table.total)
        rows = lowest(weights.table().weights)
        if len(outcomes := {row[-1] for row in rows}) == 1:
            return outcomes.pop(), term
        return (cell := Cell()), term.having(Factor((*cells, cell), rows))

    def known(self, value: Value, term: ProductTerm) -> Values:
        return term.cases(value) if type(value) is Cell else iter([(value, term)])

    def conditional(self, expr: core.If, env: Env, term: ProductTerm) -> Values:
        for condition, tested in self.values(expr.condition, env, term):
            for holds, case in self.known(condition, tested):
                yield from self.values(expr.then if coercion.truth(holds) else expr.otherwise, env, case)

    def each(self, expr: core.Each, items: Value, env: Env, term: ProductTerm) -> Values:
        if type(items) is Cell:
            raise Inseparable
        steps = [partial(self.values, expr.body, env | {expr.name: x}) for x in coercion.items(items, "")]
        if expr.gather in ("any", "all"):
            yield from self.search(steps, IDENTITIES[expr.gather], term)
            return
        for parts, later in self.in_turn(steps, term):
            yield from [(parts, later)] if expr.gather == "items" else self.added(IDENTITIES[expr.gather], parts, later)

    def first(self, steps: Sequence[Callable[[ProductTerm], Values]], sought: Value, term: ProductTerm) -> Values:
        """The result is the place of the first step that gives the truth value `sought`, or `None` if none does."""
        going = [term]
        for place, step in enumerate(steps):
            cases = [case for earlier in going for value, later in step(earlier) for case in self.known(value, later)]
            going = [later for holds, later in cases if coercion.truth(holds) != (sought is TRUE)]
            if len(going) > MOST_TERMS:
                raise Inseparable
            yield from ((place, later) for holds, later in cases if holds is sought)
        yield from ((None, later) for later in going)

    def search(self, steps: Sequence[Callable[[ProductTerm], Values]], usual: Value, term: ProductTerm) -> Values:
        """This is `any` or `all`. It gives the opposite of `usual` as soon as a step does, and `usual` if none does."""
        other = TRUTHS[usual is FALSE]
        return ((usual if place is None else other, later) for place, later in self.first(steps, other, term))

    def added(self, start: Value, parts: State, term: ProductTerm) -> list[tuple[Value, ProductTerm]]:
        totals = [(start, term)]
        for part in parts:
            totals = [x for total, earlier in totals for x in self.applied(OPERATIONS["+"], (total, part), earlier)]
        return totals

    def extreme(self, largest: bool, items: Sequence[Value], term: ProductTerm) -> Values:
        """The extreme of independent items is known in a term for each value, and each item that is first to have it.

        There the earlier items are worse, and the later ones no better. So the items stay independent, for whatever
        goes on to ask which of them leads.
        """
        worse, no_better = (operator.lt, operator.le) if largest else (operator.gt, operator.ge)
        outcomes, where = list(map(term.outcomes, items)), cache(term.where)
        assured = (max if largest else min)(map(min if largest else max, outcomes))
        self.allowance += TERM * len(items) ** 2 * sum(map(len, outcomes))  # so many terms are to be expected
        for first, own in enumerate(outcomes):
            tests = [*[worse] * first, operator.eq, *[no_better] * (len(items) - first - 1)]
            for best in (x for x in own if no_better(assured, x)):
                parts = [where(item, test, best) for item, test in zip(items, tests)]
                if all(share for _, share in parts):
                    yield best, reduce(lambda inner, part: inner.having(*part), parts, term)

    def index(self, items: State, sought: Value, term: ProductTerm) -> Values:
        tests = [partial(self.applied, OPERATIONS["=="], (item, sought)) for item in items]
        for place, later in self.first(tests, TRUE, term):
            if place is None:
                raise Inseparable
            yield place, later

    def operation(self, expr: core.Op, env: Env, term: ProductTerm) -> Values:
        for place, side in enumerate(expr.operands if expr.operation.mirror and expr.name not in ("==", "!=") else ()):
            if isinstance(side, core.Op) and side.operation.largest is not None and not expr.effects & RANDOM:
                relation = OPERATIONS[expr.operation.mirror if place else expr.name]
                return self.of_extreme(side, relation, expr.operands[1 - place], env, term)
        given = self.in_turn([partial(self.values, operand, env) for operand in expr.operands], term)
        return (x for operands, later in given for x in self.applied(expr.operation, operands, later))

    def of_extreme(self, extreme: core.Op, relation: Operation, limit: Expr, env: Env, term: ProductTerm) -> Values:
        """An extreme is compared with a limit item by item: for example, the largest item is below the limit if each
        one is.
        """
        usual = TRUE if extreme.operation.largest == (relation.name in ("<", "<=")) else FALSE
        for (*items, end), later in self.in_turn([partial(self.values, x, env) for x in (*extreme.parts, limit)], term):
            items = list(coercion.items(items[0], "")) if len(items) == 1 and type(items[0]) is not Cell else items
            # It stops at the first that decides, so it must be known that none of the others would fail.
            tests = self.in_turn([partial(self.applied, relation, (item, end)) for item in items], later)
            if len(items) < 2 or type(end) not in (int, Fraction):
                raise Inseparable
            for verdicts, last in tests:
                yield from self.search([partial(self.known, verdict) for verdict in verdicts], usual, last)

    def applied(self, row: Operation, operands: State, term: ProductTerm) -> Values:
        self.spend(1)
        moved = row.moved(operands)
        read = [x for place, x in enumerate(operands) if place not in moved]
        if not (factors := term.of(read)):
            return iter([(row.run(*operands), term)])
        if row.name in ("any", "all") and type(operands[0]) is tuple:
            return self.search([partial(self.known, item) for item in operands[0]], IDENTITIES[row.name], term)
        items, apart = operands if len(operands) > 1 else operands[0], len(term.of(operands)) > 1
        if row.largest is not None and type(items) is tuple and term.are_apart(items):
            return self.extreme(row.largest, items, term)
        if row.name == "index" and apart and type(operands[0]) is tuple and not term.of(operands[1:]):
            return self.index(operands[0], operands[1], term)
        for cell in cells_in(read) if apart else ():  # a term for each of its values keeps the others apart
            cases = list(term.cases(cell))
            if len(cases) <= FEW_CASES or (moved and len(factors) == 1):
                return (x for value, case in cases for x in self.applied(row, _with(operands, cell, value), case))
        return iter([self.by_rows(row.run, operands, term)])


def _given_its_parts(expr: core.Call | core.Roll, *values: Value) -> Law:
    if isinstance(expr, core.Call):
        return current().call(expr.function, values)
    return laws.roll_of(expr, values)


def _filler(inputs: State, cells: tuple[Cell, ...]) -> Callable[[State], State]:
    """The result is a function that takes a row of these cells, and gives the inputs with the row's values in place of
    the cells.
    """
    places = {cell: place for place, cell in enumerate(cells)}
    if any(type(x) in (tuple, Map) and any(cells_in([x])) for x in inputs):
        return lambda row: mapped(inputs, lambda x: row[places[x]] if type(x) is Cell else x)
    taken = [places[x] if type(x) is Cell else len(cells) + place for place, x in enumerate(inputs)]
    return lambda row: tuple(map((row + inputs).__getitem__, taken))


def _with(values: State, cell: Cell, value: Value) -> State:
    filled: State = mapped(values, lambda x: value if x is cell else x)
    return filled


@derived
def _builds(expr: Expr) -> bool:
    """An expression builds a list or map if that is its value, or if it gives one a name."""
    return any(
        core.is_op(x, "list", "map", "map of pairs") or type(x) is core.Repeat or getattr(x, "gather", "") == "items"
        for x in (expr, *(part.value for part in expr.walk() if isinstance(part, core.Let)))
    )


def plain_table(law: Law) -> Table:
    table = law.table()
    if table.abstract_values or Lost in table.kinds or not table.plain_weights:
        raise Inseparable
    return table


def last_use(expr: Expr, env: Env, term: ProductTerm) -> Law | None:
    """If each cell that `expr` reads is alone in its factor, the result is its law by the ordinary engine, which has
    shortcuts for independent parts. It has none for a map of them, nor for a list that is read place by place.
    """
    values = [env[name] for name in expr.free]
    cells, in_maps = list(cells_in(values)), any(cells_in(x for x in values if type(x) is Map))
    held = {name for name in expr.free if any(cells_in([env[name]]))}
    indexed = [x.parts[0] for x in expr.walk() if core.goes_by_place(x) and not core.is_op(x.parts[0], "sorted")]
    by_place = any(not held.isdisjoint(x.free) for x in indexed)
    if not 1 < len(cells) == len(term.of(cells)) or in_maps or by_place:
        return None
    given = env | {name: Deferred(law_of(env[name], term, {})) for name in held}
    return laws.law(expr, given)


def law_of(value: Value, term: ProductTerm, known: dict[Hashable, Law]) -> Law:
    """The result is the law of a value whose cells are each in a factor of their own. Like cells share one of the
    `known`, so that a pool knows them for like dice.
    """
    if type(value) is Cell:
        rows = term.factors[value].projected([value])
        table = Table({x: weight for (x,), weight in rows.items()}, sum(rows.values()))
        return known.setdefault(frozenset(rows.items()), table)
    if type(value) is Map and any(cells_in([value])):
        raise Inseparable
    return Independent([(law_of(item, term, known), 1) for item in value]) if any(cells_in([value])) else Point(value)
