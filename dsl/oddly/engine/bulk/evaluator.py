"""Expressions without chance are evaluated here on whole columns.

Whatever has no operation on columns is done by the scalar engine, once for each different combination of inputs. That
is also how errors are raised, so the two agree on those.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oddly.base import THRESHOLDS, OddlyError, derived
from oddly.engine import closures
from oddly.engine.bulk import columns
from oddly.engine.bulk.columns import Cells, Coded, Column, Flags, Regroup, as_row, distinct
from oddly.engine.bulk.vectors import BULK, kinds_in
from oddly.engine.states import Env, State
from oddly.ir import core
from oddly.ir.core import IDENTITIES
from oddly.ir.effects import is_recursive
from oddly.ir.nodes import ASKS, Const, Expr, Var
from oddly.maths.chains.sparse import Array
from oddly.optimise.passes.pipeline import body_of
from oddly.values.operations import OPERATIONS
from oddly.values.value import FALSE, TRUE, UNSET, Value

RESULT = "#result"


class ColumnEvaluator:
    scalar_only: set[core.Call]

    def returned(self, call: core.Call, env: Env, size: int) -> list[tuple[Cells, Array]]:
        """The result has each value that the call returns, with the rows for which it returns that."""
        raise NotImplementedError

    def worth_entering(self, call: core.Call, env: Env, size: int) -> bool:
        function = call.function
        if is_recursive(body_of(function)) or function.effects & ASKS or any(function.dice) or call in self.scalar_only:
            return False
        arrays = [array for name in call.free for array in columns.arrays_in(env[name])]
        return len(distinct(arrays, size)[0]) > THRESHOLDS.few_calls

    def value(self, expr: Expr, env: Env, size: int) -> Cells:
        if isinstance(expr, Var) and not (expr.unsure and _may_be_unset(env[expr.name])):
            return env[expr.name]
        if not any(isinstance(env[name], Column) for name in expr.free):
            return closures.closure(expr)(env)
        match expr:
            case core.Op(name="len", operands=(core.Op(name="unique", operands=(items,)) as unique,)):
                cells = self.value(items, env, size)  # the lists would have many lengths, so they are not made
                return kinds_in(cells, size) or self.operated(
                    "len", [self.operated("unique", [cells], size, unique)], size, expr
                )
            case core.Op(name=name, operands=operands):
                return self.operated(name, [self.value(operand, env, size) for operand in operands], size, expr)
            case core.If():
                return self.conditional(expr, env, size)
            case core.Let(name=name, value=value, body=body):
                env[name] = self.value(value, env, size)
                return self.value(body, env, size)
            case core.Each() if (row := as_row(self.value(expr.items, env, size))) and row.keys is None:
                return self.unrolled(expr, row.items, env, size)
            case core.Call() if self.worth_entering(expr, env, size):
                parts, places = zip(*self.returned(expr, env, size))
                return _gathered(list(parts), list(places), size)
        names, closure = sorted(expr.free), closures.closure(expr)
        return self.by_values(lambda *values: closure(dict(zip(names, values))), [env[name] for name in names], size)

    def operated(self, name: str, operands: list[Cells], size: int, expr: Expr) -> Cells:
        try:
            row = OPERATIONS[name]
            form = BULK.get(row) if any(isinstance(x, Column) for x in operands) else None
            in_bulk = form and form(name, operands, size)
            return in_bulk[0] if in_bulk else self.by_values(row.run, operands, size)
        except OddlyError as error:
            raise error.at(expr.span) from None

    def by_values(self, function: Callable[..., Value], given: Sequence[Cells], size: int) -> Cells:
        return _by_values(function, given, size)

    def conditional(self, expr: core.If, env: Env, size: int) -> Cells:
        mask = mask_of(self.value(expr.condition, env, size), expr.condition, size)
        return self.masked(mask, expr.then, expr.otherwise, env, size)

    def masked(self, mask: Array | bool, then: Expr, otherwise: Expr, env: Env, size: int) -> Cells:
        if isinstance(mask, bool):
            return self.value(then if mask else otherwise, env, size)
        if _cannot_fail(then) and _cannot_fail(otherwise):
            return columns.either(mask, self.value(then, env, size), self.value(otherwise, env, size))
        places, parts = [np.flatnonzero(mask), np.flatnonzero(~mask)], []
        for rows, side in zip(places, (then, otherwise)):
            try:
                parts.append(self.value(side, {name: columns.take(env[name], rows) for name in side.free}, len(rows)))
            except Regroup as regroup:
                keys = np.full(size, -1)
                keys[rows] = regroup.keys
                raise Regroup(keys) from None
        return _gathered(parts, places, size)

    def unrolled(self, expr: core.Each, items: Sequence[Cells], env: Env, size: int) -> Cells:
        results: list[Cells] = []
        total: Cells = IDENTITIES[expr.gather]
        for item in items:
            env[expr.name] = item
            if expr.gather in ("any", "all"):  # only the rows still undecided look at the next item
                test, decided = _as_truth(expr.body), Var(expr.span, RESULT)
                yes, no = (decided, test) if expr.gather == "any" else (test, decided)
                env[RESULT] = total
                total = self.masked(mask_of(total, expr, size), yes, no, env, size)
            elif expr.gather == "items":
                results.append(self.value(expr.body, env, size))
            else:
                total = self.operated("+", [total, self.value(expr.body, env, size)], size, expr)
        return columns.record_of(results) if expr.gather == "items" else total


@derived
def _as_truth(expr: Expr) -> Expr:
    return core.Op(expr.span, "truth", (expr,))


def _may_be_unset(cells: Cells) -> bool:
    return cells is UNSET or isinstance(cells, Coded)


def _cannot_fail(expr: Expr) -> bool:
    return isinstance(expr, Const) or (isinstance(expr, Var) and not expr.unsure)


def inputs_of(given: Sequence[Cells], size: int) -> tuple[list[State], Array]:
    examples, codes = distinct([array for cells in given for array in columns.arrays_in(cells)], size)
    return list(zip(*[columns.values_at(cells, examples) for cells in given])) or [()], codes


def _by_values(function: Callable[..., Value], given: Sequence[Cells], size: int) -> Cells:
    if not any(isinstance(cells, Column) for cells in given):
        return function(*given)
    inputs, codes = inputs_of(given, size)
    return columns.column_of([function(*values) for values in inputs], codes)


def _gathered(parts: list[Cells], places: list[Array], size: int) -> Cells:
    shapes: dict[Any, int] = {}
    numbers = [shapes.setdefault(columns.layout_of(part), len(shapes)) for part in parts]
    if len(shapes) > 1 and any(isinstance(part, Column) and as_row(part) for part in parts):
        raise Regroup(columns.scattered(numbers, places, size).array)
    return columns.scattered(parts, places, size)


def mask_of(cells: Cells, condition: Expr, size: int) -> Array | bool:
    """The result marks the rows where a condition holds. It is a plain `bool` if that is all of them or none."""
    if not isinstance(cells, Flags):
        cells = _by_values(lambda value: TRUE if closures.truth(value, condition) else FALSE, [cells], size)
    if not isinstance(cells, Flags):
        return cells is TRUE
    held = np.count_nonzero(cells.array)
    return cells.array if 0 < held < size else bool(held)
