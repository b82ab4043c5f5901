"""Thousands of runs go through the bulk engine at once here. Each is a row, and a roll gives each row one outcome.

No run is ever begun again, since that would favour the runs that suit columns. Whatever has no form here is done for
one row after another by the hot sampler, which also takes over the last few rows of a loop, and all of them once
columns have turned out to cost more than they save.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat, starmap, zip_longest
from typing import Any

import numpy as np

from oddly.analysis import ranges
from oddly.analysis.ranges import Range
from oddly.base import OddlyError, derived
from oddly.engine import laws
from oddly.engine.bulk import columns
from oddly.engine.bulk.batches import Batch, BatchInterpreter, merged, parted
from oddly.engine.bulk.columns import (
    Cells,
    Coded,
    Column,
    Flags,
    Row,
    Unsupported,
    Wholes,
    as_row,
    is_whole,
    record_of,
)
from oddly.engine.bulk.evaluator import RESULT, inputs_of
from oddly.engine.bulk.vectors import in_order, tallied
from oddly.engine.runner import Discarded, as_members, in_pool_order
from oddly.engine.simulation.shapes import shape
from oddly.engine.simulation.throws import Piece, Throws
from oddly.engine.simulation.translations import HotSampler
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.graph import Graph, Head, Resume, Tally
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import RANDOM, Expr, Var, fresh
from oddly.maths.chains.sparse import Array
from oddly.values import lists
from oddly.values.value import UNSET, Value

FEW_ROWS = 150  # which are quicker one by one
MOST_GROUPS = 64  # of rows that roll different dice
MOST_ITEMS = 400  # of a list that is rolled item by item
DEEPEST_CALL = 30
FEW_STEPS = 20
REARRANGING = ("len", "list", "map", "listed", "unpack", "slice")  # which touch no array
# In the pilot's units, this is the work on one number of a column, on starting a column, and on one row by itself.
WORK_OF_A_CELL, WORK_OF_A_COLUMN, WORK_OF_A_ROW = 1 / 10, 600, 60


class RowSampler(BatchInterpreter):
    """`work` is counted as the pilot counts it, but for the steps of the `hot` sampler, which has its own clock."""

    def __init__(self, hot: HotSampler) -> None:
        super().__init__()
        self.hot, self.throws = hot, Throws(hot)
        self.work, self.allowance, self.pace, self.depth = 0.0, 0.0, 0.0, 0

    def outcomes(self, graph: Graph, env: Env, size: int, rate: float, steps: float) -> tuple[list[Value], Array]:
        """So many runs are made. The result has a palette, and for each run that is kept the place of its outcome.

        Columns are given up if they take more work than the `rate` for each run. If a run has many `steps`, most of
        that is allowed only as they are taken, so that little is lost.
        """
        self.allowance, self.pace = self.work + size * rate * min(1, 1 / 16 + FEW_STEPS / steps), rate / steps
        palette, codes = list[Value](), np.full(size, -1)
        start = dict.fromkeys(graph.live[graph.start], UNSET) | env
        for _, rows in self.run(graph, graph.start, [_numbered(start, size)], ()):
            coded = columns.as_coded(rows.env[RESULT], rows.size)
            codes[rows.origins] = coded.array + len(palette)
            palette += coded.palette
        return palette, codes[codes >= 0]

    @staticmethod
    def counted(palette: list[Value], codes: Array) -> Counter[Value]:
        counts = Counter[Value]()
        for outcome, count in zip(palette, np.bincount(codes).tolist()):
            counts[outcome] += count
        return +counts

    def spend(self, count: float, size: int) -> None:
        self.work += count * (WORK_OF_A_COLUMN + WORK_OF_A_CELL * size)

    # What is left to the hot sampler

    def by_values(self, function: Callable[..., Value], given: Sequence[Cells], size: int) -> Cells:
        def charged(*values: Value) -> Value:
            self.work += WORK_OF_A_ROW * (1 + width)
            return function(*values)

        self.spend(2 * (width := _width(given)), size)
        return super().by_values(charged, given, size)

    def one_by_one(self, name: str, run: Callable[..., Value], names: Sequence[str], batch: Batch) -> list[Batch]:
        given = [batch.env[variable] for variable in names]
        self.work += batch.size * (WORK_OF_A_ROW + 3 * _width(given))
        inputs = zip(*[columns.values_at(cells, np.arange(batch.size)) for cells in given])
        outcomes = self.hot.outcomes(run, inputs if given else repeat((), batch.size))
        if not (rows := [row for row, outcome in enumerate(outcomes) if outcome is not Discarded]):
            return []
        cells = columns.column_of([outcomes[row] for row in rows], np.arange(len(rows)))
        self.work += batch.size * 5 * _width([cells])
        return [(batch if len(rows) == batch.size else batch.rows(np.array(rows))).plus(name, cells)]

    def by_closure(
        self, name: str, expr: Expr, batch: Batch, code: Callable[[Env], Value] | None = None
    ) -> list[Batch]:
        names, closure = sorted(expr.free), code or self.hot.closure(expr)
        return self.one_by_one(name, lambda *values: closure(dict(zip(names, values))), names, batch)

    # Statements

    def another_round(self, loop: Loop, rounds: int, through: Collection[int]) -> None:
        pass

    def step(self, graph: Graph, place: int, batch: Batch) -> Iterator[tuple[int | None, Batch]]:
        instruction, names = graph.code[place], graph.live[place]
        self.allowance += self.pace * batch.size * (place == graph.start or isinstance(instruction, Head | Resume))
        is_few = isinstance(instruction, Head) and batch.size < FEW_ROWS and place in _outermost(graph)
        is_hard = isinstance(instruction, Tally) and place not in _tallies(graph)
        if (is_few or is_hard or self.work > self.allowance) and not any(place in x for x in _tallies(graph).values()):
            return self.finished(graph, place, batch)
        copied = _width([batch.env[name] for name in names]) if len(instruction.targets) > 1 else 0
        self.spend(1 + copied, batch.size)
        self.lost.clear()
        return self.tally(graph, place, batch) if isinstance(instruction, Tally) else super().step(graph, place, batch)

    def finished(self, graph: Graph, place: int, batch: Batch) -> Iterator[tuple[None, Batch]]:
        given = {name: batch.env[name] for name in graph.live[place]}
        known = {name: x for name, x in given.items() if not isinstance(x, Column) and x is not UNSET}
        run = self.hot.entered(graph, place, known, {name: shape(_range_of(x)) for name, x in given.items()})
        return ((None, rows) for rows in self.one_by_one(RESULT, run, graph.live[place], batch))

    def tally(self, graph: Graph, place: int, batch: Batch) -> Iterator[tuple[int | None, Batch]]:
        """The body of a loop over `tally` is run for each face in turn, on the rows in which that face shows."""
        tally, body = graph.code[place], _tallies(graph)[place]
        assert isinstance(tally, Tally)
        stops = {p for p in graph.places if p not in body or isinstance(graph.code[p], Resume)}
        first, after = (set(graph.live[target]) for target in tally.targets)
        names = sorted(first - {tally.name} | after)
        simple, batches = self.with_parts(tally.value, batch)
        for rolled in batches:
            waiting, ended = [_numbered({name: rolled.env[name] for name in names}, rolled.size)], []
            for row, shows in self.tally_rows(
                [self.value(x, rolled.env, rolled.size) for x in simple.parts], rolled.size
            ):
                self.spend(2 * (_width([row]) + len(names)), rolled.size)
                showing, waiting = waiting, []
                if not shows.all():
                    waiting = [rows.rows(np.flatnonzero(~shows[rows.origins])) for rows in showing]
                    showing = [rows.rows(np.flatnonzero(shows[rows.origins])) for rows in showing]
                started = [rows.plus(tally.name, columns.take(row, rows.origins)) for rows in showing if rows.size]
                for end, rows in self.run(graph, tally.targets[0], started, stops):
                    if isinstance(graph.code[end], Resume):
                        waiting.append(rows)
                    else:
                        ended.append((end if end in stops else None, rows))
                waiting = merged([rows for rows in waiting if rows.size], names)
            for target, rows in [*ended, *((tally.targets[1], rows) for rows in waiting)]:
                yield target, rows._replace(origins=rolled.origins[rows.origins])

    def tally_rows(self, pools: list[Cells], size: int) -> Iterator[tuple[Cells, Array]]:
        """For each turn of a loop over the tally of these pools, this yields its row, and which runs take that turn."""
        dice = [row.items for pool in pools if (row := as_row(pool)) and all(map(is_whole, row.items))]
        if len(dice) == len(pools):
            self.spend(6 * sum(map(len, dice)), size)
            for face, *counts in zip(*tallied(dice, size)):
                yield Row([Wholes(face), *map(Wholes, counts)]), sum(counts[1:], counts[0]) > 0
            return
        inputs, codes = inputs_of(pools, size)
        self.work += len(inputs) * WORK_OF_A_ROW * (1 + _width(pools))
        for rows in zip_longest(*starmap(lists.tally, inputs)):
            some = next(filter(None, rows))
            yield columns.column_of([row or some for row in rows], codes), np.array(list(map(bool, rows)))[codes]

    # Expressions

    def worth_entering(self, call: core.Call, env: Env, size: int) -> bool:
        return size >= FEW_ROWS and super().worth_entering(call, env, size)

    def operated(self, name: str, operands: list[Cells], size: int, expr: Expr) -> Cells:
        is_join = name == "+" and Row in map(type, operands)
        is_free = name in REARRANGING or is_join or (name == "item" and not _width(operands[1:]))
        self.spend(1 if is_free else _width(operands), 0 if is_free else size)
        return super().operated(name, operands, size, expr)

    def assign(self, name: str, expr: Expr, batch: Batch) -> list[Batch]:
        try:
            batches = super().assign(name, expr, batch)
        except Unsupported:  # which only comes before anything is rolled
            return self.by_closure(name, expr, batch)
        except OddlyError as error:
            raise error.at(expr.span) from None
        if len(batches) < 2:
            return batches
        self.spend(len(batches) * _width(batch.env.values()), batch.size // len(batches))
        return merged(batches, sorted(batch.env.keys() | {name}))

    def drawn(self, name: str, expr: Expr, batch: Batch) -> list[Batch]:
        match expr:
            case core.If() | core.Let():
                return self.in_turn(name, expr, batch)
            case core.FaceDown(rolls=rolls):
                return self.assign(name, rolls, batch)
            case core.Given(condition=condition, value=value):
                sides = (
                    x for rows in self.assign(RESULT, condition, batch) for x in parted(rows, condition, [None, ()])
                )
                return [done for side, rows in sides if not side for done in self.assign(name, value, rows)]
            case core.Mention(name=recipe) if not isinstance(thunk := batch.env[recipe], Column):
                return _returned(name, batch, partial(self.assign, RESULT, thunk.code), thunk.env())
            case core.Each() | core.Repeat():
                return [
                    done
                    for rows in self.assign(_turns(expr)[0], expr.parts[0], batch)
                    for done in self.each(name, expr, rows)
                ]
            case core.Pooled():
                return self.pooled(name, expr, batch)
            case core.Op() | core.Call() | core.Roll() | core.Draw() | core.Deal():
                simple, batches = self.with_parts(expr, batch)
                finish = {core.Op: self.assign, core.Call: self.called}.get(type(simple), self.rolled)
                return [done for rows in batches for done in finish(name, simple, rows)]
        return self.by_closure(name, expr, batch)

    def called(self, name: str, call: Expr, batch: Batch) -> list[Batch]:
        assert isinstance(call, core.Call)
        if not call.effects & RANDOM:
            return self.assign(name, call, batch)
        if batch.size < FEW_ROWS or self.depth >= DEEPEST_CALL:
            return self.by_closure(name, call, batch)
        self.depth += 1
        returned = _returned(name, batch, lambda rows: list(self.entered(call, rows.env, rows.labels)), batch.env)
        self.depth -= 1
        return returned

    def rolled(self, name: str, expr: Expr, batch: Batch, *, apart: bool = False) -> list[Batch]:
        """The parts of a dice term or a deal are at hand. If its dice are kept `apart`, the result lists them."""
        inputs, codes = inputs_of([self.value(part, batch.env, batch.size) for part in expr.parts], batch.size)
        throws = [self.throws.of(expr, values, apart) for values in inputs] if len(inputs) <= MOST_GROUPS else [None]
        if not all(throws):
            code = self.hot.kept(expr) if apart and isinstance(expr, core.Roll) else None
            return self.by_closure(name, expr, batch, code)
        shapes: dict[Any, list[Piece]] = {}
        for group, throw in enumerate(filter(None, throws)):
            rows = np.flatnonzero(codes == group) if len(throws) > 1 else np.arange(batch.size)
            for some, cells in throw(rows):
                shapes.setdefault(columns.layout_of(cells), []).append((some, cells))
        self.work, self.throws.cells = self.work + 4 * WORK_OF_A_CELL * self.throws.cells, 0
        self.spend(4 * len(throws), batch.size // 4)
        batches = []
        for pieces in shapes.values():
            places, parts = zip(*pieces)
            if len(shapes) > 1:
                cells = columns.concatenated(parts, [len(rows) for rows in places])
                batches.append(batch.rows(np.concatenate(places)).plus(name, cells))
            else:
                batches.append(
                    batch.plus(name, columns.scattered(parts, places, batch.size) if parts[1:] else parts[0])
                )
        return batches

    def each(self, name: str, expr: core.Each | core.Repeat, batch: Batch) -> list[Batch]:
        """What the comprehension goes through, or the number of repeats, is at hand. Each turn adds to a total."""
        source, total, turn, whole = _turns(expr)
        if isinstance(cells := batch.env[source], Wholes) and np.ptp(cells.array) < MOST_GROUPS:
            groups = [
                batch.rows(np.flatnonzero(cells.array == n)).plus(source, n) for n in np.unique(cells.array).tolist()
            ]
            return [done for rows in groups for done in self.each(name, expr, rows)]
        gather = getattr(expr, "gather", "items")
        length = cells if isinstance(expr, core.Repeat) else _length(cells)
        if type(length) is not int or length < 0 or (length > MOST_ITEMS and gather in ("items", "lists")):
            return self.by_closure(name, whole, batch)
        batches = [batch.plus(total, core.IDENTITIES[gather])]
        names = list(batches[0].env)
        for place in range(length):
            if isinstance(expr, core.Each):
                batches = [rows.plus(expr.name, _item(rows.env[source], place)) for rows in batches]
            batches = merged([done for rows in batches for done in self.assign(total, turn, rows)], names)
        return [rows.plus(name, rows.env.pop(total)) for rows in batches]

    def pooled(self, name: str, expr: core.Pooled, batch: Batch) -> list[Batch]:
        if any(isinstance(x, core.Mention) and isinstance(batch.env[x.name], Column) for x in expr.members):
            return self.by_closure(name, expr, batch)
        batches, slots = [batch], _slots(expr)
        for slot, member in zip(slots, expr.members):
            inner, env = laws.seen_through(member, batch.env)
            batches = [
                done
                for rows in batches
                for done in _returned(slot, rows, partial(self.members, inner), rows.env if env is batch.env else env)
            ]
        return [rows.plus(name, self.ordered([rows.env.pop(slot) for slot in slots], rows.size)) for rows in batches]

    def members(self, expr: Expr, batch: Batch) -> list[Batch]:
        if isinstance(expr, core.Roll):
            simple, batches = self.with_parts(expr, batch)
            return [done for rows in batches for done in self.rolled(RESULT, simple, rows, apart=True)]
        return [
            rows
            if isinstance(cells := rows.env[RESULT], Row) and cells.keys is None
            else rows.plus(RESULT, self.by_values(partial(as_members, expr), [cells], rows.size))
            for rows in self.assign(RESULT, expr, batch)
        ]

    def ordered(self, members: list[Cells], size: int) -> Cells:
        """The result has all the items of these lists, highest first."""
        rows = [row for cells in members if (row := as_row(cells))]
        items = [item for row in rows for item in row.items]
        if len(rows) < len(members) or not all(map(is_whole, items)):
            return self.by_values(lambda *values: in_pool_order([x for xs in values for x in xs]), members, size)
        self.spend(3 * len(items), size)
        return record_of([Wholes(array) for array in in_order(items, size)[::-1]])


def _width(given: Collection[Cells]) -> int:
    """The width of some cells is the number of arrays in them."""
    return sum(_width(x.items) if isinstance(x, Row) else isinstance(x, Column) for x in given)


def _range_of(cells: Cells) -> Range:
    if isinstance(cells, Row):
        items = [_range_of(item) for item in cells.items]
        return ranges.row(items) if cells.keys is None else ranges.record(list(zip(cells.keys, items)))
    if isinstance(cells, Coded):
        return ranges.one_of(cells.palette) if len(cells.palette) < FEW_ROWS else ranges.ANY
    return {Wholes: ranges.WHOLE, Flags: ranges.TRUTH}.get(type(cells)) or ranges.range_of(cells)


def _length(cells: Cells) -> int | None:
    """The result is the length of a list that is as long in every row, and is `None` for anything else."""
    items = cells.items if isinstance(cells, Row) and cells.keys is None else cells if type(cells) is tuple else None
    return None if items is None else len(items)


def _item(cells: Cells, place: int) -> Cells:
    return cells.items[place] if isinstance(cells, Row) else cells[place]


def _numbered(env: Env, size: int) -> Batch:
    return Batch(env, np.arange(size), np.zeros(size, np.int8))


def _returned(name: str, batch: Batch, run: Callable[[Batch], list[Batch]], env: Env) -> list[Batch]:
    """Something is `run` for the rows of a batch, but on the variables in `env`. Its result goes to `name`."""
    parts = run(_numbered(dict(env), batch.size))
    cells, places = [rows.env[RESULT] for rows in parts], [rows.origins for rows in parts]
    if sum(map(len, places)) == batch.size and len(set(map(columns.layout_of, cells))) == 1:
        return [batch.plus(name, columns.scattered(cells, places, batch.size))]
    return [batch.rows(rows).plus(name, result) for rows, result in zip(places, cells)]


@derived
def _outermost(graph: Graph) -> set[int]:
    """The result has the heads of the loops that are in no other. A few rows in an inner one rejoin the rest."""
    return set(loops := loops_of(graph)).difference(*(loop.extent[:-1] for loop in loops.values()))


@derived
def _slots(pool: core.Pooled) -> list[str]:
    return [fresh() for _ in pool.members]


@derived
def _turns(expr: core.Each | core.Repeat) -> tuple[str, str, Expr, Expr]:
    """The result names the source of a comprehension or a `repeat`, and its total. Then come what one turn makes of the
    total, and the whole expression as it reads the source.
    """
    span, gather = expr.span, getattr(expr, "gather", "items")
    source, total = Var(span, fresh()), Var(span, fresh())
    whole = replace(expr, items=source) if isinstance(expr, core.Each) else replace(expr, count=source)
    if gather in ("any", "all"):
        test = core.op("==", core.Op(span, "counted", (expr.body,)), 1)
        turn: Expr = core.If(span, total, *((total, test) if gather == "any" else (test, total)))
    else:
        turn = core.op("+", total, core.op("list", expr.body) if gather == "items" else expr.body)
    return source.name, total.name, turn, whole


@derived
def _tallies(graph: Graph) -> dict[int, set[int]]:
    """The result has the body of each loop over `tally` that has no other loop inside or around it."""
    bodies = {place: graph.in_tallies([place]) for place in graph.places if isinstance(graph.code[place], Tally)}
    inner = set().union(*bodies.values())
    return {
        place: body
        for place, body in bodies.items()
        if place not in inner and not any(isinstance(graph.code[x], Head | Tally) for x in body)
    }
