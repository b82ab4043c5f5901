"""A runner follows one path through a program, die by die. A subclass says where the faces come from."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oddly.base import OddlyError, budget, derived
from oddly.engine import laws
from oddly.engine.closures import Code, Compiler, called, truth, value_of_call
from oddly.engine.quick_forms import WHOLES
from oddly.engine.states import Env, State
from oddly.engine.steps import fail
from oddly.ir import core
from oddly.ir import graph as instructions
from oddly.ir.graph import Function, Graph
from oddly.ir.nodes import DECIDES, RANDOM, Expr
from oddly.maths import dice
from oddly.maths.law import Law
from oddly.maths.pools.pool import highest_first
from oddly.maths.pools.views import Slices, positions
from oddly.maths.summaries import finished
from oddly.optimise.passes.pipeline import body_of
from oddly.values import coercion, lists
from oddly.values.sizes import collected, need_length
from oddly.values.suffixes import Cut
from oddly.values.value import UNSET, Value, kind

ROUNDS_SHARE = 10  # of the limit on states: the rounds of one run
ONE_RUN = "One run of this loop, which may never end,"


class Discarded(Exception):
    """An `observe` or a `given` was false."""


def refuse_decisions(graph: Graph) -> None:
    if any(instruction.value.effects & DECIDES for instruction in graph.code):
        raise laws.stray_decision()


def rows_left(place: int) -> str:
    """The result names the variable in which the loop over a tally at this place keeps the rows that are still to
    come.
    """
    return f"#rows {place}"


class Term(NamedTuple):
    """A dice term rolls this `die`, and again after each `exploding` face. It keeps what the `cuts` leave."""

    die: Law
    exploding: State
    cuts: Slices


def in_pool_order(faces: Sequence[Value]) -> State:
    return tuple(sorted(faces, reverse=True)) if WHOLES.issuperset(map(type, faces)) else highest_first(faces)


def added(xs: Sequence[Value]) -> Value:
    return sum(xs) if WHOLES.issuperset(map(type, xs)) else lists.total(tuple(xs))


def as_members(expr: Expr, value: Value) -> Value:
    """The result has the items that an argument of `pool` adds, if it is no dice term and has this value."""
    if kind(value) == "number":
        laws.refuse_number_in_pool(expr)
    return value if kind(value) == "list" else (value,)


class Runner(Compiler):
    steps = 0  # of loops so far
    # If there is a quicker way to go on with a long loop, this takes it.
    hurried: Callable[[int, Graph, Env], Value] | None = None

    def __init__(self, remember: Callable[..., Any] = derived) -> None:
        super().__init__(remember)
        self.prepared: Callable[[Graph], tuple[Env, dict[int, Code]]] = remember(self.prepare)
        self.kept: Callable[[core.Roll], Code] = remember(self.kept_dice)

    def face(self, die: Law) -> Value:
        raise NotImplementedError

    def prepare(self, graph: Graph) -> tuple[Env, dict[int, Code]]:
        """The result has the variables that start with no value, and a closure for each instruction that does
        anything.
        """
        places = [place for place in graph.places if not graph.is_idle(place)]
        return dict.fromkeys(graph.live[graph.start], UNSET), {p: self.closure(graph.code[p].value) for p in places}

    def run(self, graph: Graph, env: Env) -> Value:
        return self.run_from(graph.start, graph, self.prepared(graph)[0] | env)

    def run_from(self, place: int, graph: Graph, env: Env) -> Value:
        closures, rounds = self.prepared(graph)[1], 0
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
                self.steps += 1
                if not (rounds := rounds + 1) & 1023:
                    budget().tick()
                    budget().need_states(rounds * ROUNDS_SHARE, ONE_RUN, "steps")
                    if self.hurried:
                        return self.hurried(place, graph, env)
            elif isinstance(instruction, instructions.Fail):
                fail(instruction, closures[place](env))
            elif form is instructions.Reject:
                raise Discarded
            else:
                self.steps += 1
                if form is instructions.Resume:
                    instruction = graph.code[place := instruction.targets[0]]
                    rows = env.pop(rows_left(place))
                else:
                    rows = closures[place](env)
                if not (turn := not rows):
                    env[instruction.name], env[rows_left(place)] = rows[0], rows[1:]  # type: ignore[attr-defined]
            place = instruction.targets[turn]

    def caller(self, function: Function) -> Callable[[Function, State], Value]:
        return self.call if function.effects & RANDOM else value_of_call

    def call(self, function: Function, arguments: State) -> Value:
        return self.run(body_of(function), function.variables(arguments))

    def kept_dice(self, expr: core.Roll) -> Code:
        """The closure that this makes rolls a dice term, and gives the separate dice that it keeps."""
        parts = [self.closure(part) for part in expr.parts]

        def roll(env: Env) -> Value:
            try:
                count, faces, *amounts = [part(env) for part in parts]
                count = coercion.natural(count, "The number of dice")
                return self.thrown(expr, count, self.term(expr, faces, *amounts))
            except OddlyError as error:
                raise error.at(expr.span) from None

        return roll

    def die(self, expr: core.Roll, faces: Value) -> Law:
        return laws.die(expr, faces)

    def term(self, expr: core.Roll, faces: Value, *amounts: Value) -> Term:
        die, exploding = dice.modified(self.die(expr, faces), suffixes := expr.modifiers(amounts))
        cuts = tuple([suffix.window(amount) for suffix, amount in suffixes if isinstance(suffix, Cut)])
        return Term(die, exploding.faces if exploding else (), cuts)

    def faces(self, die: Law, count: int) -> list[Value]:
        return [self.face(die) for _ in range(count)]

    def thrown(self, expr: core.Roll, count: int, term: Term) -> State:
        need_length(count)
        die, exploding, cuts = term
        faces = [] if exploding else self.faces(die, count)
        for _ in range(count if exploding else 0):
            rolls = [self.face(die)]
            while rolls[-1] in exploding:
                rolls.append(self.face(die))
            faces += [lists.total(tuple(rolls))] if len(rolls) > 1 and expr.compounds else rolls
        if not cuts:
            return tuple(faces)
        kept = positions(cuts, len(faces))
        return in_pool_order(faces)[kept.start : kept.stop]

    def roll_(self, expr: core.Roll) -> Code:
        roll = self.kept(expr)

        def total(env: Env) -> Value:
            kept = roll(env)
            return kept[0] if len(kept) == 1 else added(kept)

        return total

    def facedown_(self, expr: core.FaceDown) -> Code:
        return self.closure(expr.rolls)

    def repeat_(self, expr: core.Repeat) -> Code:
        count, body = map(self.closure, expr.parts)

        def repeat(env: Env) -> Value:
            need_length(times := coercion.natural(count(env), "The number of repeats"))
            return collected(body(env) for _ in range(times))

        return repeat

    def pooled_(self, expr: core.Pooled) -> Code:
        return lambda env: in_pool_order([item for member in expr.members for item in self.members(member, env)])

    def members(self, expr: Expr, env: Env) -> Value:
        expr, env = laws.seen_through(expr, env)
        if isinstance(expr, core.Roll):
            return self.kept(expr)(env)
        return as_members(expr, self.closure(expr)(env))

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
        return lambda env: self.face(finished(laws.law(expr, env)))

    longrun_ = played_
