"""A follower moves product terms through a graph in step, as a frontier moves states."""

import math
from collections import Counter
from fractions import Fraction

from oddly.base import OddlyError, budget
from oddly.engine import growth
from oddly.engine.factors.evaluator import Evaluator, Values, last_use, plain_table
from oddly.engine.factors.worlds import Cell, Entangled, Factor, Packed, ProductTerm, cells_in, lowest
from oddly.engine.run import Divergence
from oddly.engine.states import Env
from oddly.exact.law import Lost, Table, Weights
from oddly.exact.splits import transform
from oddly.exact.summaries import written_out
from oddly.ir.graph import Assign, Branch, Graph, Head, Reject, Return
from oddly.ir.loops import loops_of
from oddly.values import coercion
from oddly.values.value import UNSET, Value, abstract_values_in

MOST_WORLDS = 100  # at the head of a loop
MERGE_WITH = 24  # of the latest worlds at the same place
GAIN = 2  # states that a round must stand for, for each step that it takes
WORK_OF_A_WORLD = 8


def factored_law(graph: Graph, env: Env, bits: int | None) -> Table | None:
    """The result is the graph's law, or `None` if factoring does not work for it. With `bits`, the runs still going
    once their weight is below that precision are left unexplored.
    """
    if any(special.kind not in ("function", "recipe") for special in abstract_values_in(env.values())):
        return None
    try:
        return Follower(graph, bits).run(env)
    except (Entangled, Divergence, OddlyError):
        budget().need_to_go_on()
        return None


class Follower(Evaluator):
    def __init__(self, graph: Graph, bits: int | None) -> None:
        super().__init__()
        self.graph, self.bits = graph, bits
        self.waiting: dict[int, list[Packed]] = {}
        self.out, self.rounds = Weights(), 0
        self.supports = Counter[tuple[int, frozenset[object]]]()
        self.rounds_left = (4 if bits is None else 100) * growth.scale(graph, (), {}) + 100

    def run(self, env: Env) -> Table:
        self.arrive(
            self.graph.start,
            dict.fromkeys(self.graph.live[self.graph.start], UNSET) | env,
            ProductTerm(Fraction(1), {}),
        )
        while self.waiting:
            worlds = self.waiting.pop(place := min(self.waiting))
            if isinstance(self.graph.code[place], Head) and not self.goes_round(place, worlds):
                self.out.add(Lost.UNEXPLORED, *sum(world.weight for world in worlds).as_integer_ratio())
                continue
            for packed in worlds:
                self.step(place, *packed.opened(self.graph.live[place]))
        budget().used("following independent parts apart for {:,} rounds", self.rounds)
        return self.out.table()

    def goes_round(self, head: int, worlds: list[Packed]) -> bool:
        budget().tick("Following the parts apart", self.rounds, None)
        self.rounds += 1
        self.allowance += sum(math.prod(map(len, world.blocks.values())) for world in worlds) // GAIN
        if len(worlds) > MOST_WORLDS:
            raise Entangled
        env, world = worlds[0].opened(self.graph.live[head])
        if type(next(self.values(self.graph.code[head].value, env, world))[0]) in (int, Cell):  # the rounds left
            return True
        blocks = [block for world in worlds for block in world.blocks.items() if len(block[1]) > 1]
        tables = frozenset((slots, frozenset(rows)) for slots, rows in blocks)
        self.supports[head, tables] += bool(tables)
        self.rounds_left -= 1
        if self.rounds_left < 0 or (self.bits is None and self.supports[head, tables] > 3):  # it would never be over
            raise Entangled
        return self.bits is None or sum(world.weight for world in worlds) * 2 ** (self.bits + 8) > 1

    def step(self, place: int, env: Env, world: ProductTerm) -> None:
        instruction = self.graph.code[place]
        self.spend(WORK_OF_A_WORLD)
        if isinstance(instruction, Head) or self.graph.is_idle(place):
            self.arrive(instruction.targets[0], env, world)
        elif isinstance(instruction, Reject):
            self.out.add(Lost.REJECTED, *world.weight.as_integer_ratio())
        elif type(instruction) not in (Assign, Branch, Return):
            raise Entangled
        else:
            for value, later in self.outcomes(place, env, world):
                if isinstance(instruction, Assign):
                    self.arrive(instruction.targets[0], env | {instruction.name: value}, later)
                elif isinstance(instruction, Branch):
                    for holds, case in self.known(value, later):
                        self.arrive(instruction.targets[not coercion.truth(holds)], env, case)
                else:
                    self.give_back(value, later)

    def outcomes(self, place: int, env: Env, world: ProductTerm) -> Values:
        instruction, value = self.graph.code[place], self.graph.code[place].value
        if any(place in loop.inside for loop in loops_of(self.graph).values()):
            return self.values(value, env, world)
        kept = {name for target in instruction.targets for name in self.graph.live[target]}
        kept -= instruction.writes
        read, needed = (set(map(id, world.of(env[name] for name in names))) for names in (value.free, kept))
        if not read.isdisjoint(needed) or (law := last_use(value, env, world)) is None:
            return self.values(value, env, world)
        rows = lowest({(x,): weight for x, weight in plain_table(transform(law, written_out)).weights.items()})
        return iter([(cell := Cell(), world.having(Factor((cell,), rows)))])

    def give_back(self, value: Value, world: ProductTerm) -> None:
        if any(cells_in([value])):
            value, world = self.by_rows(lambda whole: whole, (value,), world)
        for outcome, case in self.known(value, world):
            self.out.add(outcome, *case.weight.as_integer_ratio())

    def arrive(self, place: int, env: Env, world: ProductTerm) -> None:
        packed, worlds = (
            world.packed(tuple([env[name] for name in self.graph.live[place]])),
            self.waiting.setdefault(place, []),
        )
        self.spend(len(packed.blocks))
        position = len(worlds)
        while (position := position - 1) >= max(len(worlds) - MERGE_WITH, 0):
            if both := worlds[position].merged(packed):
                del worlds[position]
                packed, position = both, len(worlds)
        worlds.append(packed)
