"""A runner follows one path through a program, die by die. A subclass says where the faces come from."""

from collections.abc import Callable
from typing import Any

from oddly.base import OddlyError, budget, derived
from oddly.engine import laws
from oddly.engine.closures import Code, Compiler, called, truth, value_of_call
from oddly.engine.states import Env, State
from oddly.engine.steps import fail
from oddly.exact import dice
from oddly.exact.law import Law
from oddly.exact.pools.pool import highest_first
from oddly.exact.pools.views import positions
from oddly.exact.summaries import finished
from oddly.ir import core
from oddly.ir import graph as instructions
from oddly.ir.graph import Function, Graph
from oddly.ir.nodes import DECIDES, RANDOM, Expr
from oddly.optimise.passes.pipeline import body_of
from oddly.values import coercion, lists
from oddly.values.sizes import collected, need_length
from oddly.values.suffixes import Cut
from oddly.values.value import UNSET, Value, kind

ROUNDS_SHARE = 10  # of the limit on states: the rounds of one run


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


class Runner(Compiler):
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
                return self.thrown(expr, coercion.natural(count, "The number of dice"), laws.die(expr, faces), amounts)
            except OddlyError as error:
                raise error.at(expr.span) from None

        return roll

    def thrown(self, expr: core.Roll, count: int, die: Law, amounts: list[Value]) -> State:
        suffixes = expr.modifiers(amounts)
        need_length(count)
        die, exploding = dice.modified(die, suffixes)
        cuts = [suffix.window(amount) for suffix, amount in suffixes if isinstance(suffix, Cut)]
        into_one, faces = expr.compounds, []
        for done in range(count):
            rolls = [self.face(die)]
            while exploding and rolls[-1] in exploding.faces:
                rolls.append(self.face(die))
            faces += [lists.total(tuple(rolls))] if into_one else rolls
            if done & 1023 == 1023:
                budget().tick()
        if not cuts:
            return tuple(faces)
        kept = positions(tuple(cuts), len(faces))
        return highest_first(faces)[kept.start : kept.stop]

    def roll_(self, expr: core.Roll) -> Code:
        roll = self.kept(expr)

        def total(env: Env) -> Value:
            kept = roll(env)
            return kept[0] if len(kept) == 1 else lists.total(kept)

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
        return lambda env: highest_first([item for member in expr.members for item in self.members(member, env)])

    def members(self, expr: Expr, env: Env) -> Value:
        expr, env = laws.seen_through(expr, env)
        if isinstance(expr, core.Roll):
            return self.kept(expr)(env)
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
        return lambda env: self.face(finished(laws.law(expr, env)))

    longrun_ = played_
