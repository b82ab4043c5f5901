"""`sample` runs the program with real rolls, so it works on games that are too large to solve."""

from random import Random

from oddly.base import OddlyError, budget, over_limit, ticking
from oddly.engine.closures import Code
from oddly.engine.run import Divergence, current
from oddly.engine.runner import Discarded, Runner, refuse_decisions
from oddly.engine.states import Env
from oddly.exact import dice
from oddly.exact.law import Law
from oddly.exact.pools.pool import highest_first
from oddly.exact.variates import pick
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.optimise.passes.pipeline import optimised
from oddly.values import coercion
from oddly.values.sizes import collected, need_length
from oddly.values.value import Map, Value

DISCARDS_SHARE = 100  # of the limit on states: the runs in a row that may be discarded


def sample(graph: Graph, env: Env, size: Value, seed: Value) -> tuple[Value, ...]:
    count = coercion.natural(size, "The size of a sample")
    need_length(count)
    if not (seed is None or type(seed) in (int, str)):
        raise OddlyError("A seed must be a whole number or text.")
    refuse_decisions(graph)
    if seed is None and (seeds := current().seeds):
        seed = seeds.getrandbits(128)
    current().generators.append(Random(seed))
    try:
        return collected(_kept_run(optimised(graph), env, done, count) for done in range(count))
    finally:
        current().generators.pop()


def _kept_run(graph: Graph, env: Env, done: int, count: int) -> Value:
    """The result is the outcome of the next run that is not discarded."""
    tries = int(budget().limits.states // DISCARDS_SHARE) + 1
    for _ in range(tries):
        budget().tick("Sampling", done, count)
        try:
            return SAMPLER.run(graph, env)
        except Discarded:
            continue
        except Divergence:
            raise OddlyError("A loop or recursion here never ends.") from None
    advice = "It may be impossible, or too rare to sample."
    raise over_limit("states", f"The condition was false in {tries:,} runs in a row.", advice)


class Sampler(Runner):
    def face(self, die: Law) -> Value:
        return pick(die, current().generators[-1])

    def draw_(self, expr: core.Draw) -> Code:
        count, deck = map(self.closure, expr.parts)

        def draw(env: Env) -> Value:
            groups = dice.hand_of(count(env), deck(env)).groups
            hand = [
                current().generators[-1].sample(list(t.weights), n, counts=t.weights.values())
                for law, n in groups
                for t in [law.table()]
            ]
            return highest_first(hand[0] if hand else ())

        return draw

    def deal_(self, expr: core.Deal) -> Code:
        count, deck = map(self.closure, expr.parts)

        def deal(env: Env) -> Value:
            size, cards, hand = count(env), deck(env), []
            for _ in ticking(range(dice.deal_of(size, cards).size)):
                left = dice.deck_of(cards).weights
                hand += current().generators[-1].sample(list(left), 1, counts=left.values())
                if isinstance(cards, Map):
                    cards = cards.having(hand[-1], left[hand[-1]] - 1)
                else:
                    place = cards.index(hand[-1])
                    cards = cards[:place] + cards[place + 1 :]
            return tuple(hand)

        return deal


SAMPLER = Sampler()
