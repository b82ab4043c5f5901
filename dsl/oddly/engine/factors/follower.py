"""A follower moves product terms through a graph in step, as a frontier moves states."""

import math
from collections import Counter
from fractions import Fraction

from oddly.base import OddlyError, budget
from oddly.engine import growth
from oddly.engine.factors.evaluator import MOST_TERMS, TermEvaluator, Values, last_use, plain_table
from oddly.engine.factors.terms import Cell, Factor, Inseparable, Packed, ProductTerm, cells_in, lowest
from oddly.engine.run import Divergence
from oddly.engine.states import Env
from oddly.ir.graph import Assign, Branch, Graph, Head, Reject, Return
from oddly.ir.loops import loops_of
from oddly.maths.law import Lost, Table, Weights
from oddly.maths.splits import transform
from oddly.values import coercion
from oddly.values.value import UNSET, Value, abstract_values_in, written_out

MERGE_WITH = 24  # of the latest terms at the same place
GAIN = 2  # states that a round must stand for, for each step that it takes
WORK_OF_A_TERM = 8


def factored_law(graph: Graph, env: Env, bits: int | None) -> Table | None:
    """The result is the graph's law, or `None` if factoring does not work for it. With `bits`, the runs still going
    once their weight is below that precision are left unexplored.
    """
    if any(abstract.kind not in ("function", "recipe") for abstract in abstract_values_in(env.values())):
        return None
    try:
        return Follower(graph, bits).run(env)
    except (Inseparable, Divergence, OddlyError):
        budget().need_to_go_on()
        return None


class Follower(TermEvaluator):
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
            terms = self.waiting.pop(place := min(self.waiting))
            if isinstance(self.graph.code[place], Head) and not self.goes_round(place, terms):
                self.out.add(Lost.UNEXPLORED, *sum(term.weight for term in terms).as_integer_ratio())
                continue
            for packed in terms:
                self.step(place, *packed.opened(self.graph.live[place]))
        budget().used("following independent parts apart for {:,} rounds", self.rounds)
        return self.out.table()

    def goes_round(self, head: int, terms: list[Packed]) -> bool:
        budget().tick("Following the parts apart", self.rounds, None)
        self.rounds += 1
        self.allowance += sum(math.prod(map(len, term.blocks.values())) for term in terms) // GAIN
        if len(terms) > MOST_TERMS and loops_of(self.graph)[head].random:
            raise Inseparable
        env, term = terms[0].opened(self.graph.live[head])
        if type(next(self.values(self.graph.code[head].value, env, term))[0]) in (int, Cell):  # the rounds left
            return True
        blocks = [block for term in terms for block in term.blocks.items() if len(block[1]) > 1]
        tables = frozenset((slots, frozenset(rows)) for slots, rows in blocks)
        self.supports[head, tables] += bool(tables)
        self.rounds_left -= 1
        if self.rounds_left < 0 or (self.bits is None and self.supports[head, tables] > 3):  # it would never be over
            raise Inseparable
        return self.bits is None or sum(term.weight for term in terms) * 2 ** (self.bits + 8) > 1

    def step(self, place: int, env: Env, term: ProductTerm) -> None:
        instruction = self.graph.code[place]
        self.spend(WORK_OF_A_TERM)
        if isinstance(instruction, Head) or self.graph.is_idle(place):
            self.arrive(instruction.targets[0], env, term)
        elif isinstance(instruction, Reject):
            self.out.add(Lost.REJECTED, *term.weight.as_integer_ratio())
        elif type(instruction) not in (Assign, Branch, Return):
            raise Inseparable
        else:
            for value, later in self.outcomes(place, env, term):
                if isinstance(instruction, Assign):
                    self.arrive(instruction.targets[0], env | {instruction.name: value}, later)
                elif isinstance(instruction, Branch):
                    for holds, case in self.known(value, later):
                        self.arrive(instruction.targets[not coercion.truth(holds)], env, case)
                else:
                    self.give_back(value, later)

    def outcomes(self, place: int, env: Env, term: ProductTerm) -> Values:
        instruction, value = self.graph.code[place], self.graph.code[place].value
        if any(place in loop.inside for loop in loops_of(self.graph).values()):
            return self.values(value, env, term)
        kept = {name for target in instruction.targets for name in self.graph.live[target]}
        kept -= instruction.writes
        read, needed = (set(map(id, term.of(env[name] for name in names))) for names in (value.free, kept))
        if not read.isdisjoint(needed) or (law := last_use(value, env, term)) is None:
            return self.values(value, env, term)
        rows = lowest({(x,): weight for x, weight in plain_table(transform(law, written_out)).weights.items()})
        return iter([(cell := Cell(), term.having(Factor((cell,), rows)))])

    def give_back(self, value: Value, term: ProductTerm) -> None:
        if any(cells_in([value])):
            value, term = self.by_rows(lambda whole: whole, (value,), term)
        for outcome, case in self.known(value, term):
            self.out.add(outcome, *case.weight.as_integer_ratio())

    def arrive(self, place: int, env: Env, term: ProductTerm) -> None:
        packed, terms = (
            term.packed(tuple([env[name] for name in self.graph.live[place]])),
            self.waiting.setdefault(place, []),
        )
        self.spend(len(packed.blocks))
        position = len(terms)
        while (position := position - 1) >= max(len(terms) - MERGE_WITH, 0):
            if both := terms[position].merged(packed):
                del terms[position]
                packed, position = both, len(terms)
        terms.append(packed)
