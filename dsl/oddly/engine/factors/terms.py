"""A product term stands for many states. Its variables hold *cells*, which are the columns of independent tables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from oddly.engine.states import Env, State
from oddly.maths.law import Weights
from oddly.values.value import AbstractValue, Map, Value

LARGEST_JOIN = 100_000
TERM = 10  # rows of a factor, which cost about as much as one more term
Rows = dict[State, int]  # weights with no common factor, whose sum is the denominator


class Inseparable(Exception):
    """Following the parts apart is impossible, or gains nothing."""


class Cell(AbstractValue):
    """A cell is a value that differs from row to row of its factor."""

    __slots__ = ()

    def force(self) -> NoReturn:
        raise Inseparable


class Factor(NamedTuple):
    cells: tuple[Cell, ...]
    rows: Rows

    def projected(self, cells: Sequence[Cell]) -> Rows:
        if tuple(cells) == self.cells:
            return self.rows
        places, rows = [self.cells.index(cell) for cell in cells], Rows()
        for row, weight in self.rows.items():
            key = tuple([row[place] for place in places])
            rows[key] = rows.get(key, 0) + weight
        return lowest(rows)


def lowest(rows: Rows) -> Rows:
    common = math.gcd(*rows.values())
    return rows if common == 1 else {row: weight // common for row, weight in rows.items()}


def product(tables: Iterable[Rows]) -> Rows:
    rows: Rows = {(): 1}
    for table in tables:
        if len(rows) * len(table) > LARGEST_JOIN:
            raise Inseparable
        rows = {a + b: v * w for a, v in rows.items() for b, w in table.items()}
    return rows


def mapped(value: Value, change: Callable[[Value], Value]) -> Value:
    """The result is `value` with `change` applied to each item that is not itself a list or a map, at any depth."""
    if type(value) is tuple:
        return tuple([mapped(item, change) for item in value])
    return Map((key, mapped(item, change)) for key, item in value.items()) if type(value) is Map else change(value)


def cells_in(values: Iterable[Value]) -> Iterator[Cell]:
    for value in values:
        if type(value) is Cell:
            yield value
        elif type(value) in (tuple, Map):
            yield from cells_in(value.values() if type(value) is Map else value)


class ProductTerm(NamedTuple):
    """With the chance `weight`, the cells are drawn from their `factors`."""

    weight: Fraction
    factors: dict[Cell, Factor]

    def of(self, values: Iterable[Value]) -> list[Factor]:
        """The result has the factors that these values depend on."""
        return list({id(factor): factor for factor in map(self.factors.__getitem__, cells_in(values))}.values())

    def having(self, factor: Factor, share: Fraction | int = 1) -> ProductTerm:
        return ProductTerm(self.weight * share, self.factors | dict.fromkeys(factor.cells, factor))

    def cases(self, cell: Cell) -> Iterator[tuple[Value, ProductTerm]]:
        """This yields each value of the cell, with the term in which it has that value."""
        factor, parts = self.factors[cell], dict[Value, Rows]()
        place, whole = factor.cells.index(cell), sum(factor.rows.values())
        for row, weight in factor.rows.items():
            parts.setdefault(row[place], {})[row] = weight
        for value, rows in parts.items():
            share = Fraction(sum(rows.values()), whole)
            yield value, self if share == 1 else self.having(Factor(factor.cells, lowest(rows)), share)

    def are_apart(self, items: State) -> bool:
        """The items are numbers in different factors, and too many to be worth joining."""
        factors = self.of(items)
        sizes = [len(factor.rows) for factor in factors]
        if len(factors) != sum(type(x) is Cell for x in items) or math.prod(sizes) <= len(items) * sum(sizes) * TERM:
            return False
        return all(type(x) in (int, Fraction) for item in items for x in self.outcomes(item))

    def outcomes(self, item: Value) -> list[Value]:
        return [x for (x,) in self.factors[item].projected([item])] if type(item) is Cell else [item]

    def where(self, item: Value, test: Callable[[Value, Value], bool], other: Value) -> tuple[Factor, Fraction]:
        """The results are an item's factor with only the rows in which it passes a test, and the chance of those."""
        factor = self.factors[item] if type(item) is Cell else Factor((), {(item,): 1})
        place = factor.cells.index(item) if factor.cells else 0
        rows = {row: weight for row, weight in factor.rows.items() if test(row[place], other)}
        return Factor(factor.cells, lowest(rows)), Fraction(sum(rows.values()), sum(factor.rows.values()))

    def packed(self, values: State) -> Packed:
        slots: list[Value] = []
        shape = mapped(values, lambda value: slots.append(value))
        blocks, members = dict[tuple[int, ...], Rows](), dict[int, list[int]]()
        for slot, value in enumerate(slots):
            if type(value) is Cell:
                members.setdefault(id(self.factors[value]), []).append(slot)
            else:
                blocks[slot,] = {(value,): 1}
        for group in members.values():
            blocks |= _blocks(group, self.factors[slots[group[0]]].projected([slots[slot] for slot in group]))
        return Packed(self.weight, shape, blocks)


def _blocks(slots: Sequence[int], rows: Rows) -> dict[tuple[int, ...], Rows]:
    """The result is one table of these slots, and one more for each slot that has the same value in every row and so
    depends on no other.
    """
    first = next(iter(rows))
    open_places = [place for place, value in enumerate(first) if any(row[place] != value for row in rows)]
    blocks = {(slot,): {(first[place],): 1} for place, slot in enumerate(slots) if place not in open_places}
    if blocks:
        rows = {tuple([row[place] for place in open_places]): weight for row, weight in rows.items()}
    return blocks | ({tuple([slots[place] for place in open_places]): rows} if open_places else {})


class Packed(NamedTuple):
    """A term is packed between instructions. The items of its variables become numbered slots, each of which is in one
    of the `blocks`.
    """

    weight: Fraction
    shape: Any
    blocks: dict[tuple[int, ...], Rows]

    def opened(self, names: Sequence[str]) -> tuple[Env, ProductTerm]:
        slots, factors = dict[int, Value](), dict[Cell, Factor]()
        for group, rows in self.blocks.items():
            cells = next(iter(rows)) if len(rows) == 1 else tuple([Cell() for _ in group])
            slots.update(zip(group, cells))
            factors |= dict.fromkeys(cells, Factor(cells, rows)) if len(rows) > 1 else {}
        items = map(slots.get, range(len(slots)))
        return dict(zip(names, mapped(self.shape, lambda _: next(items)))), ProductTerm(self.weight, factors)

    def merged(self, other: Packed) -> Packed | None:
        """The result is one term for both, if they differ only in fixed values and in one factor. Otherwise it is
        `None`.
        """
        if self.shape != other.shape:
            return None
        same = {
            group: rows for group, rows in self.blocks.items() if rows is (x := other.blocks.get(group)) or rows == x
        }
        sides = [{group: rows for group, rows in side.blocks.items() if group not in same} for side in (self, other)]
        spread = [[set(group) for group, rows in side.items() if len(rows) > 1] for side in sides]
        if max(map(len, spread)) > 1 or (all(spread) and spread[0][0].isdisjoint(spread[1][0])):
            return None
        weight, slots, both = (
            self.weight + other.weight,
            sorted(slot for group in sides[0] for slot in group),
            Weights(),
        )
        for side, share in zip(sides, (self.weight / weight, other.weight / weight)):
            order, rows = [slot for group in side for slot in group], product(side.values())
            places, total = [order.index(slot) for slot in slots], share.denominator * sum(rows.values())
            for row, amount in rows.items():
                both.add(tuple([row[place] for place in places]), amount * share.numerator, total)
        return Packed(weight, self.shape, same | _blocks(slots, lowest(both.table().weights)))
