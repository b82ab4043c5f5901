"""A graph is run on a batch of many rows at once. Branches part the rows, and rolls repeat them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oddly.base import budget, derived
from oddly.engine import laws
from oddly.engine.bulk import columns
from oddly.engine.bulk.columns import Cells, Column, Regroup, Unsupported, distinct, values_at
from oddly.engine.bulk.evaluator import RESULT, ColumnEvaluator, inputs_of, mask_of
from oddly.engine.states import Deferred, Env, State
from oddly.engine.steps import fail
from oddly.ir import core
from oddly.ir import graph as instructions
from oddly.ir.graph import Function, Graph
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import RANDOM, Const, Expr, Var, fresh, rebuilt
from oddly.maths.cards.states import shuffles_in
from oddly.maths.chains.sparse import Array, spread
from oddly.maths.law import Lost, Table
from oddly.maths.pools.views import Rolls
from oddly.maths.splits import transform
from oddly.optimise.passes.pipeline import body_of
from oddly.values.value import UNSET, Value, written_out

MOST_ROWS = 6_000_000
MOST_ROUNDS = 500
FEW_OUTCOMES = 6
LONGEST_POOL = 6


class Batch(NamedTuple):
    """A batch has a column for each variable. Each row also has its origin, which is the state that it came from, and
    the label of its chance.
    """

    env: Env
    origins: Array
    labels: Array

    @property
    def size(self) -> int:
        return len(self.origins)

    def rows(self, rows: Array, names: Iterable[str] | None = None) -> Batch:
        env = {name: columns.take(self.env[name], rows) for name in (self.env if names is None else names)}
        return Batch(env, self.origins.take(rows), self.labels.take(rows))

    def plus(self, name: str, cells: Cells) -> Batch:
        return self._replace(env=self.env | {name: cells})


class BatchInterpreter(ColumnEvaluator):
    def __init__(self) -> None:
        self.chances: list[Fraction] = [Fraction(1)]
        self.scalar_only = set()
        self.labels: dict[Value, int] = {1: 0}
        self.lost: list[tuple[Lost, Batch]] = []
        self.tables: dict[tuple[Expr, State], tuple[list[Value], list[int]]] = {}

    def label(self, chance: Value) -> int:
        if not isinstance(chance, int | Fraction) or not chance:
            raise Unsupported
        if self.labels.setdefault(chance, len(self.chances)) == len(self.chances):
            self.chances.append(Fraction(chance))
        return self.labels[chance]

    def product(self, a: Array, b: Array) -> Array:
        if not a.any():
            return b
        examples, codes = distinct([a, b], len(a))
        pairs = zip(a[examples].tolist(), b[examples].tolist())
        products: Array = np.array([self.label(self.chances[x] * self.chances[y]) for x, y in pairs], np.int32)[codes]
        return products

    # Statements

    def run(
        self,
        graph: Graph,
        place: int,
        batches: Sequence[Batch],
        stops: Collection[int],
        through: Collection[int] = (),
        *,
        first: bool = False,
    ) -> Iterator[tuple[int, Batch]]:
        """This yields the rows that reach a stop or return, with their places. If `first` is set, they leave `place`
        even though it is a stop.
        """
        waiting, rounds = {place: list(batches)}, 0
        while waiting:
            place = min(waiting)
            instruction, arrived = graph.code[place], waiting.pop(place)
            if place in graph.joins or place in stops or len(arrived) > FEW_OUTCOMES:
                arrived = merged(arrived, graph.live[place])
            if place in stops and not first:
                yield from ((place, batch) for batch in arrived)
                continue
            if isinstance(instruction, instructions.Head) and not first:
                self.another_round(loops_of(graph)[place], rounds := rounds + 1, through)
            first = False
            budget().tick()
            for batch in arrived:
                for target, rows in self.step(graph, place, batch):
                    if target is None:
                        yield place, rows
                    else:
                        waiting.setdefault(target, []).append(rows)

    def another_round(self, loop: Loop, rounds: int, through: Collection[int]) -> None:
        if rounds > MOST_ROUNDS or (loop.random and not loop.counts_rounds and loop.head not in through):
            raise Unsupported

    def step(self, graph: Graph, place: int, batch: Batch) -> Iterator[tuple[int | None, Batch]]:
        instruction = graph.code[place]
        form, targets = type(instruction), instruction.targets
        if form is instructions.Head or graph.is_idle(place):
            yield targets[0], batch
        elif form is instructions.Reject:
            self.lost.append((Lost.REJECTED, batch))
        elif form in (instructions.Tally, instructions.Decide):
            raise Unsupported
        else:
            name = instruction.name if isinstance(instruction, instructions.Assign) else RESULT
            for rows in self.assign(name, instruction.value, batch):
                if isinstance(instruction, instructions.Fail):
                    fail(instruction, values_at(rows.env[RESULT], np.array([0]))[0])
                if form is instructions.Branch:
                    for side, part in parted(rows, instruction.value, [graph.live[target] for target in targets]):
                        yield targets[side], part
                else:
                    yield targets[0] if targets else None, rows

    def assign(self, name: str, expr: Expr, batch: Batch) -> list[Batch]:
        if any(type(batch.env[variable]) is Deferred for variable in expr.free):
            raise Unsupported
        if expr.effects & RANDOM:
            return self.drawn(name, expr, batch)
        try:
            return [batch.plus(name, self.value(expr, dict(batch.env), batch.size))]
        except Regroup as regroup:
            examples, codes = distinct([regroup.keys], batch.size)
            if not 1 < len(examples) < 200:
                raise Unsupported from None
            return [
                part
                for code in range(len(examples))
                for part in self.assign(name, expr, batch.rows(np.flatnonzero(codes == code)))
            ]

    # Expressions that roll

    def drawn(self, name: str, expr: Expr, batch: Batch) -> list[Batch]:
        listed = isinstance(expr, core.Each) and expr.free  # whose law would be a list that is not yet rolled
        if not (listed or any(isinstance(batch.env[variable], Column) for variable in expr.free)):
            return self.by_laws(name, expr, batch)
        match expr:
            case core.If() | core.Let():
                return self.in_turn(name, expr, batch)
            case core.Each(gather="items", items=items) if not items.effects & RANDOM and not _has_lazy_part(expr):
                return [
                    done for rows in self.assign(RESULT, items, batch) for done in self.item_by_item(name, expr, rows)
                ]
            case core.Op() | core.Call() | core.Roll() if not _has_lazy_part(expr):
                simple, batches = self.with_parts(expr, batch)
                finish = self.assign if isinstance(simple, core.Op) else self.call_or_laws
                return [done for rows in batches for done in finish(name, simple, rows)]
        return self.by_laws(name, expr, batch)

    def in_turn(self, name: str, expr: core.If | core.Let, batch: Batch) -> list[Batch]:
        if isinstance(expr, core.Let):
            bound = self.assign(expr.name, expr.value, batch)
            return [done for rows in bound for done in self.assign(name, expr.body, rows)]
        tested = self.assign(RESULT, expr.condition, batch)
        sides = (pair for rows in tested for pair in parted(rows, expr.condition, [None, None]))
        return [done for side, part in sides for done in self.assign(name, expr.parts[1 + side], part)]

    def with_parts(self, expr: Expr, batch: Batch) -> tuple[Expr, list[Batch]]:
        """The parts of the expression are worked out into variables. The result has a copy of it that reads those."""
        simple, parts = _with_parts_named(expr)
        batches = [batch]
        for inner, part in parts:
            batches = [done for rows in batches for done in self.assign(inner, part, rows)]
        return simple, batches

    def item_by_item(self, name: str, expr: core.Each, batch: Batch) -> list[Batch]:
        """A comprehension that rolls is run for one item after another. The list that it goes through is in the
        variable `RESULT`.
        """
        row = columns.as_row(batch.env[RESULT])
        if row is None or row.keys is not None:
            return self.by_laws(name, expr, batch)
        slots = [f"{expr.name} {place}" for place in range(len(row.items))]
        batches = [batch._replace(env=batch.env | dict(zip(slots, row.items)))]
        names = list(batches[0].env.keys() - {RESULT})
        for slot in slots:
            started = (rows.plus(expr.name, rows.env[slot]) for rows in batches)
            batches = merged([done for rows in started for done in self.assign(slot, expr.body, rows)], names)
        return [rows.plus(name, columns.record_of([rows.env.pop(slot) for slot in slots])) for rows in batches]

    def call_or_laws(self, name: str, expr: Expr, batch: Batch) -> list[Batch]:
        if isinstance(expr, core.Call) and self.worth_entering(expr, batch.env, batch.size):
            before = len(self.lost)
            try:
                returned = list(self.entered(expr, batch.env, batch.labels))
            except Unsupported:
                self.scalar_only.add(expr)
                del self.lost[before:]
            else:
                self.lost[before:] = [
                    (way, rows._replace(origins=batch.origins[rows.origins])) for way, rows in self.lost[before:]
                ]
                return [
                    batch.rows(rows.origins)._replace(labels=rows.labels).plus(name, rows.env[RESULT])
                    for rows in returned
                ]
        return self.by_laws(name, expr, batch)

    def returned(self, call: core.Call, env: Env, size: int) -> list[tuple[Cells, Array]]:
        return [(rows.env[RESULT], rows.origins) for rows in self.entered(call, env, np.zeros(size, np.int32))]

    def entered(self, call: core.Call, env: Env, labels: Array) -> Iterator[Batch]:
        """This yields the rows that return from the call. Their origins are the numbers of the caller's rows."""
        function: Function = call.function
        given = [self.value(argument, env, len(labels)) for argument in call.arguments]
        given += [env[name] for name in function.hidden]
        graph = body_of(function)
        inner = dict.fromkeys(graph.live[graph.start], UNSET) | function.variables(given)
        return (rows for _, rows in self.run(graph, graph.start, [Batch(inner, np.arange(len(labels)), labels)], ()))

    def by_laws(self, name: str, expr: Expr, batch: Batch) -> list[Batch]:
        """The scalar engine finds the law of `expr` for each different input, and each row is repeated for each of its
        outcomes.
        """
        names = sorted(expr.free)
        inputs, codes = inputs_of([batch.env[variable] for variable in names], batch.size)
        tables = [self.tables.get((expr, values)) or self.table(expr, names, values) for values in inputs]
        if len(tables) == 1 and len(tables[0][0]) <= FEW_OUTCOMES and Lost not in map(type, tables[0][0]):
            return self.side_by_side(name, batch, *tables[0])
        lengths = np.array([len(outcomes) for outcomes, _ in tables])
        counts = lengths[codes]
        if counts.sum(dtype=np.int64) > MOST_ROWS:
            raise Unsupported
        places = spread((np.cumsum(lengths) - lengths)[codes], counts)
        outcomes = [outcome for outcomes, _ in tables for outcome in outcomes]
        batch = batch.rows(np.repeat(np.arange(batch.size), counts))
        shares = np.array([label for _, labels in tables for label in labels], np.int32)[places]
        batch = batch._replace(labels=self.product(batch.labels, shares))
        palette: dict[Value, int] = {}
        places = np.array([palette.setdefault(outcome, len(palette)) for outcome in outcomes])[places]
        for way in Lost:
            if way in palette and (gone := places == palette[way]).any():
                self.lost.append((way, batch.rows(np.flatnonzero(gone), ())))
                batch, places = batch.rows(np.flatnonzero(~gone)), places[~gone]
        kept = next((outcome for outcome in palette if type(outcome) is not Lost), None)
        values = [kept if type(x) is Lost else x for x in palette]
        return [batch.plus(name, columns.column_of(values, places))] if batch.size else []

    def side_by_side(self, name: str, batch: Batch, outcomes: list[Value], labels: list[int]) -> list[Batch]:
        """The result has one batch for each outcome. They share their columns, so a branch on the outcome copies
        nothing.
        """
        if batch.size * len(outcomes) > MOST_ROWS:
            raise Unsupported
        products = {label: self.product(batch.labels, np.full(batch.size, label, np.int32)) for label in set(labels)}
        return [batch._replace(labels=products[label]).plus(name, x) for x, label in zip(outcomes, labels)]

    def table(self, expr: Expr, names: Sequence[str], values: State) -> tuple[list[Value], list[int]]:
        table: Table = laws.law(expr, dict(zip(names, values))).table()
        if table.lazy_rolls:
            short = all(
                isinstance(lazy_roll.source, Rolls) and lazy_roll.source.size <= LONGEST_POOL
                for lazy_roll in table.lazy_rolls
            )
            if not short or shuffles_in(table.weights):
                raise Unsupported
            table = transform(table, written_out)
        outcomes, chances = zip(*table.chances())
        self.tables[expr, values] = list(outcomes), list(map(self.label, chances))
        return self.tables[expr, values]


def _has_lazy_part(expr: Expr) -> bool:
    """An expression that may have a pool among its parts is best left to the scalar engine as a whole."""
    return any(isinstance(node, core.Pooled | core.Draw | core.Repeat | core.Mention) for node in expr.walk())


@derived
def _with_parts_named(expr: Expr) -> tuple[Expr, list[tuple[str, Expr]]]:
    parts: list[tuple[str, Expr]] = []

    def named(part: Expr) -> Expr:
        if isinstance(part, Const | core.Recipe):
            return part
        if core.is_op(expr, "len") and core.is_op(part, "unique"):  # the evaluator does these two in one step
            return rebuilt(part, named)
        parts.append((fresh(), part))
        return Var(part.span, parts[-1][0])

    return rebuilt(expr, named), parts


def parted(batch: Batch, condition: Expr, names: Sequence[Iterable[str] | None]) -> Iterator[tuple[int, Batch]]:
    """The rows where the condition in `RESULT` holds are side 0, and the others side 1. Each side keeps only the
    variables in its entry of `names`.
    """
    mask = mask_of(batch.env[RESULT], condition, batch.size)
    if isinstance(mask, bool):
        yield 1 - mask, batch
    else:
        yield 0, batch.rows(np.flatnonzero(mask), names[0])
        yield 1, batch.rows(np.flatnonzero(~mask), names[1])


def merged(batches: list[Batch], names: Sequence[str]) -> list[Batch]:
    """The batches are joined, so that there is one for each shape of the lists among their variables."""
    if len(batches) == 1:
        return [batches[0]._replace(env={name: batches[0].env[name] for name in names})]
    alike: dict[Any, list[Batch]] = {}
    for batch in batches:
        alike.setdefault(tuple([columns.layout_of(batch.env[name]) for name in names]), []).append(batch)
    joined = []
    for group in alike.values():
        sizes = [batch.size for batch in group]
        env = {name: columns.concatenated([batch.env[name] for batch in group], sizes) for name in names}
        joined.append(Batch(env, np.concatenate([b.origins for b in group]), np.concatenate([b.labels for b in group])))
    return joined
