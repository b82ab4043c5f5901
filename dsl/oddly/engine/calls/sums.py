"""A recursion is a grammar if each way through each body gives a number plus multiples of what its calls return.

def size() = 1 if flip(2/3) else 1 + size() + size()    # two productions, of which the second has two parts
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from oddly.base import ticking
from oddly.engine.unknowns import Pending, Unsolvable, terms_of
from oddly.maths.chains.branching.equations import Node
from oddly.maths.chains.branching.grammars import Grammar, Part, Production, Yield, weights_of
from oddly.maths.endless.counts import Count, all_fractions
from oddly.maths.endless.polynomials import EndlessNumber, endless
from oddly.maths.law import LazyRoll, Lost, Table
from oddly.values.value import Value, common_step, ratio, tidy


class RecursiveSum(NamedTuple):
    """The first call gives so many `units` as its `total` says, if it ends."""

    total: Yield
    unit: Value

    @property
    def is_endless(self) -> bool:
        """The sum is sure to have endlessly many outcomes if it only grows, and has no bound."""
        return not self.total.signed and self.total.node in self.total.grammar.unbounded

    def chances(self) -> list[tuple[Value, Value]]:
        return [(endless(self.total, self.unit * self.total.sign), self.total.chance)]


def as_grammar(bodies: Iterable[tuple[int, Table]]) -> RecursiveSum:
    """The `bodies` are given by the numbers of their calls. Any other endless count in a sum is unfolded into
    productions too.
    """
    rows: dict[Node, list[Production]] = {}
    waiting: list[tuple[Count, Value]] = []

    def part(count: Count, factor: Value) -> Part:
        waiting.extend([] if (count, factor) in rows else [(count, factor)])
        rows.setdefault((count, factor), [])
        return (count, factor), 1

    for call, table in bodies:
        rows[call] = []
        for outcome, weight in (pair for pair in table.weights.items() if pair[0] is not Lost.NEVER):
            gain, rolls = _summands(outcome)
            read = [(roll.source.call, factor) for roll, factor in rolls if isinstance(roll.source, Pending)]
            others = [part(roll.source, factor) for roll, factor in rolls if not isinstance(roll.source, Pending)]
            for made, share in terms_of(weight).items():
                unread = (Counter(made) - Counter(call for call, _ in read)).elements()
                parts = (*read, *others, *((call, 0) for call in unread))
                rows[call].append(Production(ratio(share, table.total), gain, parts))
    while waiting:
        count, factor = waiting.pop()
        rows[count, factor] = [
            Production(chance, factor * gain, tuple([part(x, factor * times) for x, times in rest]))
            for chance, gain, rest in ticking(count.unfolded())
        ]
    unit = common_step([x.gain for row in rows.values() for x in row])
    rows = {node: [x._replace(gain=int(x.gain / unit)) for x in row] for node, row in rows.items()}
    if 1 not in (weights := weights_of(rows, [1])):
        raise Unsolvable
    return RecursiveSum(Yield(Grammar(rows, weights), 1), tidy(unit))


def _summands(outcome: Value) -> tuple[Value, list[tuple[LazyRoll, Value]]]:
    """The outcome must be a fraction plus multiples of independent rolls of its own, which are given with those."""
    shift, factors = (outcome.shift, outcome.factors) if isinstance(outcome, EndlessNumber) else (outcome, {})
    rolls = [(rolls[0], factor) for rolls, factor in factors.items() if len(rolls) == 1]
    is_plain = all(x.free and not x.family and (isinstance(x.source, Pending) or x.source.unfolds) for x, _ in rolls)
    if len(rolls) < len(factors) or not is_plain or not all_fractions([shift, *factors.values()]):
        raise Unsolvable
    return shift, rolls
