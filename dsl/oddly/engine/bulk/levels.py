"""A region is explored breadth first, with a whole level of states in each batch."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from oddly.base import ticking
from oddly.engine.bulk.batches import Batch, BatchInterpreter
from oddly.engine.bulk.columns import (
    Cells,
    Coded,
    Row,
    Unsupported,
    Wholes,
    column_of,
    is_whole,
    layout_of,
    raw,
    record_of,
    take,
)
from oddly.engine.bulk.evaluator import RESULT
from oddly.engine.bulk.indexes import Encoder, StateTable
from oddly.engine.census import Census, working_on
from oddly.engine.regions import Explored, LastRound, Region
from oddly.engine.run import Divergence
from oddly.engine.states import Env, Position, State
from oddly.ir.graph import BOTH, Decide
from oddly.maths.chains.chain import Chain, Indices, at_once
from oddly.maths.chains.sparse import Array
from oddly.maths.law import Lost, Table
from oddly.maths.splits import lazy_rolls_in

ROWS_AT_ONCE = 250_000
WIDEST_ROUND = 400  # rows for each state; past this, merging after every draw is worth more than columns are
OPTION_BITS = 16
BYTES_PER_STATE = 100

ScalarRound = Callable[[list[Position], Env], LastRound]


def explore_in_bulk(
    region: Region, start: Table, rounds: int | None, scalar: ScalarRound, width: int
) -> Explored | None:
    """The result is the explored region, or `None` if it needs the scalar engine. What follows the loop is explored
    too, if it can be.

    The scalar engine, which merges after every roll, has taken `width` steps for each state.
    """
    for inside in dict.fromkeys([region.inside | region.tail, region.inside]):
        try:
            explorer = BulkExplorer(region._replace(inside=inside), scalar, width)
            with working_on(explorer.census):
                return explorer.explore(start, rounds)
        except (Unsupported, Divergence):
            continue
    return None


class StateShape(NamedTuple):
    """States of one kind are at the same `place`, and have these variables in these shapes. The other variables have
    their usual values.
    """

    place: int
    names: tuple[str, ...]
    shapes: tuple[Any, ...]


class StateIndex:
    """An index numbers positions as they are found, starting from `first`."""

    def __init__(self, region: Region, encoder: Encoder, usual: Env, first: int) -> None:
        self.live, self.encoder, self.usual, self.count = region.graph.live, encoder, usual, first
        self.tables: dict[StateShape, StateTable] = {}
        self.starts: list[int] = []
        self.runs: list[
            tuple[StateShape | Lost, int]
        ] = []  # with `starts`: where on which shelf each stretch of numbers is

    def number(self, place: int, batch: Batch) -> Array:
        env, usual = batch.env, self.usual
        names = tuple(name for name in self.live[place] if name not in usual or env[name] is not usual[name])
        kind = StateShape(place, names, tuple([layout_of(batch.env[name]) for name in names]))
        letters = [array for name in names for array in self.encoder.spell(batch.env[name], batch.size)]
        table = self.tables.get(kind) or self.tables.setdefault(kind, StateTable(len(letters)))
        numbers, new = table.number(letters, batch.size, self.count)
        self.extend(kind, table.count - new, new)
        return numbers

    def extend(self, kind: StateShape | Lost, row: int, count: int) -> None:
        if count:
            self.starts.append(self.count)
            self.runs.append((kind, row))
            self.count += count

    def way(self, way: Lost) -> int:
        way = Lost.UNEXPLORED if way is Lost.ROUNDED else way
        if (way, 0) not in self.runs:
            self.extend(way, 0, 1)
        return self.starts[self.runs.index((way, 0))]

    def position(self, number: int) -> Any:
        run = bisect_right(self.starts, number) - 1
        kind, row = self.runs[run]
        if isinstance(kind, Lost):
            return kind
        table = self.tables[kind]
        letters = iter(table.unpack(int(table.keys[row + number - self.starts[run]])))
        env = self.usual | {n: self.encoder.read_one(shape, letters) for n, shape in zip(kind.names, kind.shapes)}
        return kind.place, tuple([env[name] for name in self.live[kind.place]])

    def batch(self, kind: StateShape, rows: Array | slice, origins: Array) -> Batch:
        table = self.tables[kind]
        letters = iter(table.unpack(table.keys[rows]))
        env = {name: self.encoder.read(shape, letters) for name, shape in zip(kind.names, kind.shapes)}
        return Batch(self.usual | env, origins.astype(np.int64) << OPTION_BITS, np.zeros(len(origins), np.int32))


class BulkExplorer:
    def __init__(self, region: Region, scalar: ScalarRound, width: int) -> None:
        self.scalar, self.region, self.graph = scalar, region, region.graph
        self.stops = region.stops
        self.interpreter, self.encoder = BatchInterpreter(), Encoder()
        self.states = StateIndex(region, self.encoder, self.usual(region.counters | region.clock), 1)
        self.at_once, self.widest = min(256, ROWS_AT_ONCE // (width + 1) + 1), max(WIDEST_ROUND, 8 * width)
        self.owners: list[tuple[Array, int]] = []  # of the states at decisions
        if not all(map(is_whole, region.counters.values())):
            raise Unsupported

    def census(self) -> Census:
        return Census(self.graph, self.states.count - 1, lambda number: self.states.position(number + 1))

    def usual(self, counters: Env) -> Env:
        """The result has the variables whose values are the same in every state, and so need not be stored with
        each.
        """
        return self.region.fixed | {name: base for name, base in counters.items() if name not in self.region.moduli}

    def explore(self, start: Table, rounds: int | None) -> Explored:
        exits = StateIndex(self.region, self.encoder, self.usual(self.region.counters), 0)
        levels = [self.sorted_edges(list(self.edges(self.entries(start), exits, self.states)))]
        done, known = dict[StateShape, int](), self.region.scale(start) if rounds is None else 0
        depth = held = 0
        while depth != rounds and (
            fresh := [(k, done.get(k, 0), s.count) for k, s in self.states.tables.items() if s.count > done.get(k, 0)]
        ):
            edges: list[list[Array]] = []
            for kind, row, end in fresh:
                while row < end:
                    rows = slice(row, row := min(row + self.at_once, end))
                    numbers = self.states.tables[kind].numbers[rows]
                    ends = self.round(kind.place, self.states.batch(kind, rows, numbers))
                    edges += self.edges(ends, exits, self.states)
                done[kind] = end
            levels.append(self.sorted_edges(edges))
            depth += 1
            held += sum(column.nbytes for column in levels[-1])
            memory = BYTES_PER_STATE * self.states.count + 3 * held  # a solver makes its own copies of the edges
            for number in {self.states.count - 1, self.states.starts[-1]}:
                self.region.check(self.states.position(number), self.states.count, depth, known, memory)
        for table in self.states.tables.values():
            table.close()
        column = np.zeros(self.states.count, np.int32 if any(owner > 127 for _, owner in self.owners) else np.int8)
        for numbers, owner in self.owners:
            column[numbers] = owner
        chain = self.chain(levels, self.states.count, exits.count)._replace(owners=column)
        return Explored(chain, self.ends(exits), [1] * len(chain.rewards), self.states.position, self.last_round)

    def ends(self, exits: StateIndex) -> list[Position | Lost]:
        return [exits.position(number) for number in ticking(range(exits.count))]

    def entries(self, start: Table) -> Iterator[tuple[int | Lost, Batch]]:
        alike: dict[tuple[int | Lost, Any], list[tuple[State, int]]] = {}
        for end, chance in start.chances():
            place, state = (end, ()) if type(end) is Lost else end
            if any(lazy_roll.free for lazy_roll in lazy_rolls_in(state)):
                raise Unsupported
            alike.setdefault((place, tuple(map(layout_of, state))), []).append((state, self.interpreter.label(chance)))
        for (place, _), members in alike.items():
            states, labels = zip(*members)
            live = () if isinstance(place, Lost) else self.graph.live[place]
            env = {name: column_of(values, np.arange(len(values))) for name, values in zip(live, zip(*states))}
            env |= {name: usual for name, usual in self.region.fixed.items() if name in env}
            yield place, Batch(env, np.zeros(len(states), np.int64), np.array(labels, np.int32))

    def round(self, place: int, batch: Batch) -> list[tuple[int | Lost, Batch]]:
        interpreter, instruction, through = self.interpreter, self.graph.code[place], self.region.through
        if isinstance(instruction, Decide):
            chosen = list(self.options(instruction, batch))
            ends = list(interpreter.run(self.graph, instruction.targets[0], chosen, self.stops, through))
            if any(rows.labels.any() for _, rows in ends):  # an option must be one edge
                raise Unsupported
        else:
            ends = list(interpreter.run(self.graph, place, [batch], self.stops, through, first=True))
        ended: list[tuple[int | Lost, Batch]] = [*ends, *interpreter.lost]
        interpreter.lost = []
        width = sum(rows.size for _, rows in ended) / batch.size
        if width > self.widest:
            raise Unsupported
        self.at_once = int(ROWS_AT_ONCE / width) + 1
        return ended

    def options(self, decision: Decide, batch: Batch) -> Iterator[Batch]:
        """This yields the rows once for each of their options, and notes who owns them."""
        chooser = decision.chooser
        for rows in self.interpreter.assign(RESULT, decision.value, batch):
            for part, lists in _listed(rows, [rows.env[RESULT]]):
                for some, sides in _listed(part, lists[0]) if chooser.is_paired else [(part, lists)]:
                    options = list(map(record_of, product(*sides))) if chooser.is_paired else sides[0]
                    if not options or len(options) >> OPTION_BITS:
                        raise Unsupported
                    owner = at_once(len(sides[1])) if chooser.owner == BOTH else chooser.owner
                    self.owners.append(((some.origins >> OPTION_BITS).astype(np.int32), owner))
                    for n, option in enumerate(options):
                        yield some._replace(origins=some.origins + n).plus(decision.name, option)

    def edges(self, ends: Any, exits: StateIndex, states: StateIndex | None) -> Iterator[list[Array]]:
        """This yields the edges as columns of origins, targets, labels and then rewards. With no `states`, every edge
        is an exit.
        """
        region = self.region
        for place, batch in ends:
            live = () if isinstance(place, Lost) else self.graph.live[place]
            kept = self.put_back(region.counters, batch, live)
            gains = [np.int32(raw(batch.env[n]) - raw(x) if n in live else 0) for n, x in kept.items()]
            batch = batch._replace(env=batch.env | kept)
            if isinstance(place, Lost):
                targets = np.full(batch.size, ~exits.way(place), np.int32)
            elif states and place in region.cuts:
                targets = states.number(place, batch._replace(env=batch.env | self.put_back(region.clock, batch, live)))
            else:
                targets = ~exits.number(place, batch)
            yield [batch.origins, targets, batch.labels, *(np.broadcast_to(gain, batch.size) for gain in gains)]

    def put_back(self, bases: Env, batch: Batch, live: Collection[str]) -> Env:
        """The result has the value that each counter is put back to after a round: its base, plus any remainder that is
        state.
        """
        kept = dict(bases)
        for name, base in bases.items():
            if name in live and not is_whole(batch.env[name]):
                raise Unsupported
            if name in live and (modulus := self.region.moduli.get(name)):
                if not (is_whole(modulus) and is_whole(base + modulus)):
                    raise Unsupported
                value = base + (raw(batch.env[name]) - base) % modulus
                kept[name] = Wholes(np.full(batch.size, value, np.int32))
        return kept

    @staticmethod
    def sorted_edges(edges: list[list[Array]]) -> list[Array]:
        """The result has the columns of the edges in the order of their origins. In place of the origins it has how
        many edges leave each state.

        The states of a level have consecutive numbers, and each has an edge, since its weight must go somewhere.
        """
        origins, *columns = map(np.concatenate, zip(*edges))
        order, states = np.argsort(origins, kind="stable"), (origins >> OPTION_BITS).astype(np.intp, copy=False)
        return [np.bincount(states - states.min()).astype(np.int32), *(column[order] for column in columns)]

    def chain(self, levels: list[list[Array]], size: int, exits: int) -> Chain:
        """The levels are joined into one chain. They are emptied a column at a time, so that no more than one column is
        held twice.
        """
        columns = [np.concatenate([level.pop(0) for level in levels]) for _ in range(len(levels[0]))]
        counts, targets, labels, *rewards = columns
        offsets = np.full(size + 1, len(targets))
        offsets[: len(counts)] = np.cumsum(counts) - counts
        return Chain(exits, offsets, targets, labels, list(self.interpreter.chances), tuple(rewards))

    def last_round(self, states: Indices, clock: Env) -> LastRound:
        places = np.full(self.states.count, -1)
        places[states] = np.arange(len(states))
        exits, edges = StateIndex(self.region, self.encoder, self.region.fixed, 0), list[list[Array]]()
        try:
            for kind, table in self.states.tables.items():
                rows = np.flatnonzero(places[table.numbers[: table.count]] >= 0)
                while len(rows):
                    some, rows = rows[: self.at_once], rows[self.at_once :]
                    batch = self.states.batch(kind, some, places[table.numbers[some]])
                    edges += self.edges(self.round(kind.place, batch._replace(env=batch.env | clock)), exits, None)
        except (Unsupported, Divergence):
            return self.scalar([self.states.position(number) for number in states], clock)
        return self.chain([self.sorted_edges(edges)], len(states), exits.count), self.ends(exits)


def _listed(batch: Batch, lists: Sequence[Cells]) -> Iterator[tuple[Batch, list[Sequence[Cells]]]]:
    """The rows are parted until each of these lists has one length in a part. Each part comes with their items."""
    if coded := next((x for x in lists if isinstance(x, Coded)), None):
        for code, value in enumerate(coded.palette):
            if len(rows := np.flatnonzero(coded.array == code)):
                yield from _listed(batch.rows(rows), [value if x is coded else take(x, rows) for x in lists])
        return
    if not all(type(x) is tuple or isinstance(x, Row) for x in lists):
        raise Unsupported
    yield batch, [x if type(x) is tuple else x.items for x in lists]
