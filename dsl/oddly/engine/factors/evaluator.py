"""An expression is evaluated in one product term. It gives each value that it can have, with the term in which it has
that value.

What reads one factor is worked out for each of its rows by the ordinary engine, and becomes another cell of it. What
reads several is taken apart, as far as lists, conditions and searches allow, and otherwise joins them.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial

from oddly.base import THRESHOLDS
from oddly.engine import closures, laws
from oddly.engine.factors.terms import Cell, Factor, Inseparable, ProductTerm, cells_in, lowest, mapped, product
from oddly.engine.run import current
from oddly.engine.states import Deferred, Env, State
from oddly.exact.law import Law, Lost, Point, Table, Weights
from oddly.exact.pools.sequence import Independent
from oddly.exact.splits import together
from oddly.ir import core
from oddly.ir.core import IDENTITIES
from oddly.ir.nodes import RANDOM, Expr, Var
from oddly.values import coercion
from oddly.values.comparisons import equal
from oddly.values.operations import MOVES, OPERATIONS, Operation
from oddly.values.value import FALSE, TRUE, Map, Value

Values = Iterator[tuple[Value, ProductTerm]]
FEW_CASES = 2


def _moved(row: Operation, operands: State) -> Collection[int]:
    """The result has the places of the operands whose items are only moved about. The other operands must be known."""
    if row.name == "map":
        return range(1, len(operands), 2)
    if row.name == "+" and all(type(x) is tuple for x in operands):
        return 0, 1
    places, words = row.carriers(len(operands)), row.words(len(operands))
    is_open = all(words[place] == "item" or type(operands[place]) in (tuple, Map) for place in places)
    return places if MOVES in row.traits and is_open else ()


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
                case core.Op():
                    return self.operation(expr, env, term)
                case core.Call(function=function) if not function.hidden:
                    given = self.in_turn([partial(self.values, part, env) for part in expr.parts], term)
                    return (self.by_rows(lambda *row: current().call(function, row), v, w) for v, w in given)
        return iter([self.by_rows(lambda *row: laws.remembered_law(expr, dict(zip(names, row))), inputs, term)])

    def in_turn(
        self, steps: Sequence[Callable[[ProductTerm], Values]], term: ProductTerm
    ) -> list[tuple[State, ProductTerm]]:
        cases: list[tuple[State, ProductTerm]] = [((), term)]
        for step in steps:
            cases = [((*done, value), later) for done, earlier in cases for value, later in step(earlier)]
        return cases

    def by_rows(self, work_out: Callable[..., Value], inputs: State, term: ProductTerm) -> tuple[Value, ProductTerm]:
        """The factors of the inputs are joined into one. For each of its rows, `work_out` takes the inputs' values and
        gives a value or a law, which becomes a new cell.
        """
        factors, weights = term.of(inputs), Weights()
        cells = tuple(cell for factor in factors for cell in factor.cells)
        work_out, filled = cache(work_out), _filler(inputs, cells)
        joined = factors[0].rows if len(factors) == 1 else product(factor.rows for factor in factors)
        self.spend(len(joined) // 4)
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

    def search(self, steps: Sequence[Callable[[ProductTerm], Values]], usual: Value, term: ProductTerm) -> Values:
        """This is `any` or `all`. It gives the opposite of `usual` as soon as a step does, and `usual` if none does."""
        going = [term]
        for step in steps:
            cases = [case for earlier in going for value, later in step(earlier) for case in self.known(value, later)]
            going = [later for holds, later in cases if coercion.truth(holds) == (usual is TRUE)]
            yield from (case for case in cases if case[0] is not usual)
        yield from ((usual, later) for later in going)

    def added(self, start: Value, parts: State, term: ProductTerm) -> list[tuple[Value, ProductTerm]]:
        totals = [(start, term)]
        for part in parts:
            totals = [x for total, earlier in totals for x in self.applied(OPERATIONS["+"], (total, part), earlier)]
        return totals

    def leader(self, extreme: Operation, items: Value, term: ProductTerm) -> tuple[Value, ProductTerm]:
        """The result is the first position of the largest or smallest item. The items' factors are used up one at a
        time, so nothing may need them again.
        """
        if type(items) is not tuple or len(factors := term.of(items)) != len(list(cells_in(items))):
            raise Inseparable
        best: Law = Point(None)
        for place, item in enumerate(items):
            self.spend(len(best.table().weights))

            def ahead(pair: State, place: int = place) -> Value:
                return pair[0] if pair[0] and equal(extreme.run(pair[0][0], pair[1]), pair[0][0]) else (pair[1], place)

            best = together([best, law_of(item, term)]).map(ahead)
        rows = lowest(best.table().map(lambda pair: pair[1:]).weights)
        left = {cell: factor for cell, factor in term.factors.items() if all(factor is not x for x in factors)}
        return (cell := Cell()), term._replace(factors=left).having(Factor((cell,), rows))

    def operation(self, expr: core.Op, env: Env, term: ProductTerm) -> Values:
        if extreme := _leader_of(expr):
            return (self.leader(extreme, items, later) for items, later in self.values(expr.parts[0], env, term))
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
        moved = _moved(row, operands)
        read = [x for place, x in enumerate(operands) if place not in moved]
        if not (factors := term.of(read)):
            return iter([(row.run(*operands), term)])
        if row.name in ("any", "all") and type(operands[0]) is tuple:
            return self.search([partial(self.known, item) for item in operands[0]], IDENTITIES[row.name], term)
        apart = len(term.of(operands)) > 1
        for cell in cells_in(read) if apart else ():  # a term for each of its values keeps the others apart
            cases = list(term.cases(cell))
            if len(cases) <= FEW_CASES or (moved and len(factors) == 1):
                return (x for value, case in cases for x in self.applied(row, _with(operands, cell, value), case))
        return iter([self.by_rows(row.run, operands, term)])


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


def _builds(expr: Expr) -> bool:
    return core.is_op(expr, "list", "map") or (isinstance(expr, core.Each) and expr.gather == "items")


def plain_table(law: Law) -> Table:
    table = law.table()
    if table.abstract_values or Lost in table.kinds or not table.plain_weights:
        raise Inseparable
    return table


def last_use(expr: Expr, env: Env, term: ProductTerm) -> Law | None:
    """If each cell that `expr` reads is alone in its factor, the result is its law by the ordinary engine, which has
    shortcuts for independent parts. Otherwise it is `None`.
    """
    cells = list(cells_in(env[name] for name in expr.free))
    if not 1 < len(cells) == len(term.of(cells)) or any(map(_leader_of, expr.walk())):
        return None

    given = {name: Deferred(law_of(env[name], term)) if any(cells_in([env[name]])) else env[name] for name in expr.free}
    return laws.law(expr, given)


def law_of(value: Value, term: ProductTerm) -> Law:
    """The result is the law of a value whose cells are each in a factor of their own."""
    if type(value) is Cell:
        rows = term.factors[value].projected([value])
        return Table({x: weight for (x,), weight in rows.items()}, sum(rows.values()))
    if type(value) is Map and any(cells_in([value])):
        raise Inseparable
    return Independent([(law_of(item, term), 1) for item in value]) if any(cells_in([value])) else Point(value)


def _leader_of(expr: Expr) -> Operation | None:
    """If `expr` is `index(xs, max(xs))` or the same with `min`, the result is that extreme. Otherwise it is `None`."""
    match expr:
        case core.Op(name="index", operands=(Var(name=name), core.Op(operands=(Var(name=other),)) as extreme)):
            return extreme.operation if name == other and extreme.operation.largest is not None else None
    return None
