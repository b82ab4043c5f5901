"""`sample`: running the program with real rolls, so that it works on games too large to solve."""

from collections.abc import Callable
from random import Random

from oddly.base import OddlyError, budget, derived, over_limit, ticking
from oddly.engine import laws
from oddly.engine.closures import Code, Compiler, called, truth, value_of_call
from oddly.engine.run import Divergence, current
from oddly.engine.states import Env, State
from oddly.engine.steps import fail
from oddly.exact import dice
from oddly.exact.law import Law
from oddly.exact.pools.pool import highest_first
from oddly.exact.pools.views import positions
from oddly.exact.summaries import finished
from oddly.exact.variates import pick
from oddly.ir import core
from oddly.ir import graph as instructions
from oddly.ir.graph import Function, Graph
from oddly.ir.nodes import DECIDES, RANDOM, Expr
from oddly.passes.pipeline import body_of, optimised
from oddly.values import coercion, lists
from oddly.values.sizes import collected, need_length
from oddly.values.value import UNSET, Map, Value, kind

# Fractions of the limit on states: the rounds of one run, and the runs in a row that may be discarded.
ROUNDS_SHARE, DISCARDS_SHARE = 10, 100


class Discarded(Exception):
    pass


def sample(graph: Graph, env: Env, size: Value, seed: Value) -> tuple[Value, ...]:
    count = coercion.natural(size, "The size of a sample")
    need_length(count)
    if not (seed is None or type(seed) in (int, str)):
        raise OddlyError("A seed must be a whole number or text.")
    if any(instruction.value.effects & DECIDES for instruction in graph.code):
        raise laws.stray_decision()
    current().generators.append(Random(seed))
    try:
        return collected(_kept_run(optimised(graph), env, done, count) for done in range(count))
    finally:
        current().generators.pop()


def _kept_run(graph: Graph, env: Env, done: int, count: int) -> Value:
    """The outcome of the next run that is not discarded."""
    tries = int(budget().limits.states // DISCARDS_SHARE) + 1
    for _ in range(tries):
        budget().tick("Sampling", done, count)
        try:
            return run(graph, env)
        except Discarded:
            continue
        except Divergence:
            raise OddlyError("A loop or recursion here never ends.") from None
    advice = "It may be impossible, or too rare to sample."
    raise over_limit("states", f"The condition was false in {tries:,} runs in a row.", advice)


@derived
def _prepared(graph: Graph) -> tuple[Env, dict[int, Code]]:
    places = [place for place in graph.places if not graph.is_idle(place)]
    return dict.fromkeys(graph.live[graph.start], UNSET), {p: SAMPLER.closure(graph.code[p].value) for p in places}


def run(graph: Graph, env: Env) -> Value:
    unset, closures = _prepared(graph)
    env, place, rounds, rows = unset | env, graph.start, 0, {}
    while True:
        instruction = graph.code[place]
        form, turn = type(instruction), 0
        if form is instructions.Assign:
            if place in closures:
                env[instruction.name] = closures[place](env)  # type: ignore[attr-defined]
        elif form is instructions.Branch:
            turn = not truth(closures[place](env), instruction.value)
        elif form is instructions.Return:
            return closures[place](env)
        elif form is instructions.Head:
            if not (rounds := rounds + 1) & 1023:
                budget().tick()
                budget().need_states(rounds * ROUNDS_SHARE, "One run of this loop, which may never end,", "steps")
        elif isinstance(instruction, instructions.Fail):
            fail(instruction, closures[place](env))
        elif form is instructions.Reject:
            raise Discarded
        else:
            if form is instructions.Resume:
                instruction = graph.code[place := instruction.targets[0]]
            else:
                rows[place] = iter(closures[place](env))
            row = env[instruction.name] = next(rows[place], None)  # type: ignore[attr-defined]
            turn = row is None
        place = instruction.targets[turn]


def _called(function: Function, arguments: State) -> Value:
    return run(body_of(function), function.variables(arguments))


class Sampler(Compiler):
    def caller(self, function: Function) -> Callable[[Function, State], Value]:
        return _called if function.effects & RANDOM else value_of_call

    def rolled(self, expr: core.Roll) -> Code:
        """The separate dice that a term keeps."""
        parts = [self.closure(part) for part in expr.parts]

        def roll(env: Env) -> Value:
            try:
                count, faces, *amounts = [part(env) for part in parts]
                return _kept_dice(expr, coercion.natural(count, "The number of dice"), laws.die(expr, faces), amounts)
            except OddlyError as error:
                raise error.at(expr.span) from None

        return roll

    def roll_(self, expr: core.Roll) -> Code:
        roll = self.rolled(expr)

        def total(env: Env) -> Value:
            kept = roll(env)
            return kept[0] if len(kept) == 1 else lists.total(tuple(kept))

        return total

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

    def facedown_(self, expr: core.FaceDown) -> Code:
        return self.closure(expr.rolls)

    def repeat_(self, expr: core.Repeat) -> Code:
        count, body = map(self.closure, expr.parts)

        def repeat(env: Env) -> Value:
            need_length(times := coercion.natural(count(env), "The number of repeats"))
            return collected(body(env) for _ in range(times))

        return repeat

    def pooled_(self, expr: core.Pooled) -> Code:
        return lambda env: highest_first([item for member in expr.members for item in self.members(member, env)])

    def members(self, expr: Expr, env: Env) -> Value:
        expr, env = laws.seen_through(expr, env)
        if isinstance(expr, core.Roll):
            return _rolled(expr)(env)
        value = self.closure(expr)(env)
        if kind(value) == "number":
            laws.refuse_number_in_pool(expr)
        return value if kind(value) == "list" else (value,)

    def mention_(self, expr: core.Mention) -> Code:
        return lambda env: self.closure(env[expr.name].code)(env[expr.name].env())

    def callvalue_(self, expr: core.CallValue) -> Code:
        function = self.closure(expr.callee)

        def call(env: Env) -> Value:
            direct = called(expr, callee := function(env))
            values = [self.closure(argument)(env) for argument in direct.arguments.values()]
            return self.closure(direct.call)(direct.scope(callee, values, env))

        return call

    def given_(self, expr: core.Given) -> Code:
        condition, value = map(self.closure, expr.parts)

        def given(env: Env) -> Value:
            if not truth(condition(env), expr.condition):
                raise Discarded
            return value(env)

        return given

    def played_(self, expr: core.Played | core.LongRun) -> Code:
        return lambda env: pick(finished(laws.law(expr, env)), current().generators[-1])

    longrun_ = played_


SAMPLER = Sampler()
_rolled = derived(SAMPLER.rolled)


def _kept_dice(expr: core.Roll, count: int, die: Law, amounts: list[Value]) -> list[Value]:
    generator, suffixes = current().generators[-1], expr.modifiers(amounts)
    need_length(count)
    die, exploding = dice.modified(die, suffixes)
    cuts = [dice.window(suffix, amount) for suffix, _, amount in suffixes if suffix[0] in "kd"]
    into_one, faces = any(suffix.startswith("!!") for suffix, _, _ in suffixes), []
    for done in range(count):
        rolls = [pick(die, generator)]
        while exploding and rolls[-1] in exploding.faces:
            rolls.append(pick(die, generator))
        faces += [lists.total(tuple(rolls))] if into_one else rolls
        if done & 1023 == 1023:
            budget().tick()
    if not cuts:
        return faces
    kept = positions(tuple(cuts), len(faces))
    return list(highest_first(faces)[kept.start : kept.stop])
