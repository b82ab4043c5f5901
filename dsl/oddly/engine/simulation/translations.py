"""A program that rolls is translated into Python functions here, one for each of its own.

A translation serves one simulation, so its dice are constants: each roll is the `next` of a stream. A function is
translated when it is first called, and once for each set of constants that it is given. So the checks that the library
makes of its arguments, and the arithmetic on them, are mostly done just once. Its other arguments are known by their
shapes, which settle most of the guards of the quick forms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice, repeat

from oddly.analysis.ranges import ANY, Range, range_of
from oddly.base import OddlyError, Span, budget, derived
from oddly.engine import closures
from oddly.engine.closures import Code, in_ticks
from oddly.engine.quick_forms import WHOLES, is_flat, most_items, types_in
from oddly.engine.run import current
from oddly.engine.runner import ONE_RUN, Discarded, added, rows_left
from oddly.engine.simulation.samplers import Sampler
from oddly.engine.simulation.shapes import Shapes, findings_in, shape
from oddly.engine.states import Env, State, picker
from oddly.engine.steps import fail
from oddly.engine.translator import DEEPEST, Lines, Translator, blamed, indented, is_slight
from oddly.ir import core
from oddly.ir.graph import Assign, Fail, Function, Graph, Reject, Resume, Tally
from oddly.ir.nodes import ASKS, RANDOM, Const, Expr, Var
from oddly.maths.variates import KEPT_DICE, Variates
from oddly.optimise.passes.pipeline import body_of
from oddly.values import coercion
from oddly.values.buffers import frozen, thawed
from oddly.values.sizes import LONG_LIST, collected, is_small, need_length
from oddly.values.value import ATOMS, FALSE, TRUE, UNSET, Value

STEPS_AT_ONCE = 256
KEPT_CALLS = 4096  # of each function without chance
MOST_VERSIONS = 200  # of functions, after which their arguments are no longer taken as constants
LONGEST_UNROLLED = 1000  # letters of code
Known = tuple[tuple[str, Value], ...]
Compiled = Callable[..., Value]
TRANSLATED = (core.Op, core.If, core.Let, core.Each, core.Call, core.Repeat, core.Given)


class HotSampler(Sampler):
    """Every call and every round of a loop takes a step of the `clock`, which ticks the budget as it goes."""

    def __init__(self, variates: Variates) -> None:
        super().__init__(variates)
        self.steps = self.begun = 0  # so far, and when the latest run began
        self.clock = chain.from_iterable(iter(self.more_steps, None))
        self.function = cache(self.translated)

    def more_steps(self) -> Iterator[None]:
        self.steps += STEPS_AT_ONCE
        budget().tick()
        budget().need_states(self.steps - self.begun - STEPS_AT_ONCE, ONE_RUN, "steps")
        return repeat(None, STEPS_AT_ONCE)

    def translated(self, graph: Graph, start: int, given: Shapes, known: Known, call: Span | None) -> Compiled:
        """The result runs the graph from `start`, with the variables that are `given`. Its errors may point at the
        `call`.
        """
        translator, names = ChanceTranslator(self, dict(known)), [name for name, _ in given]
        translator.ranges, translator.safe = findings_in(graph, start, dict(given) | {x: range_of(y) for x, y in known})
        rounds = translator.with_buffers(graph, set(graph.places), start, translator.is_collection)
        unset = [f"{translator.local(x)} = {translator.constant(UNSET)}" for x in graph.live[start] if x not in names]
        unset += [f"{x} = {translator.call(thawed, x)}" for x in map(translator.local, translator.buffered & {*names})]
        body = ["try:", *indented([f"for _ in {translator.constant(self.clock)}:", *indented(rounds)])]
        blame = f"except OddlyError as error: raise error.at({translator.constant(call)}) from None"
        return translator.function(translator.listed(names), [*unset, f"at = {start}", *body, blame])

    def as_dice(self, function: Function, run: Compiled, names: tuple[str, ...], known: Env, call: Span) -> Compiled:
        """The result does what `run` does. For the first sets of arguments it rolls the call's exact law as a die."""
        streams: dict[State, Iterator[Value]] = {}
        held: dict[int, tuple[Value, Iterator[Value]]] = {}  # by `id`, as a fraction is slow to hash
        solve, pick = blamed(current().call, call), picker(function.parameters + function.hidden)

        def rolled(*values: Value) -> Value:
            if found := held.get(id(values[0])):
                return next(found[1])
            if (stream := streams.get(values)) is None and len(streams) < KEPT_DICE:
                stream = streams[values] = self.variates.stream(solve(function, pick(known | dict(zip(names, values)))))
            if stream and len(values) == 1 and len(held) < KEPT_DICE:
                held[id(values[0])] = values[0], stream
            return next(stream) if stream else run(*values)

        return rolled

    def entered(self, graph: Graph, place: int, known: Env, shapes: dict[str, Range]) -> Compiled:
        """The result runs the graph from this place. It takes all the variables in `shapes`, `known` or not."""
        constants = tuple((name, x) for name, x in known.items() if name not in _written(graph))
        if self.function.cache_info().currsize >= MOST_VERSIONS:
            constants, shapes = (), dict.fromkeys(shapes, ANY)
        return self.function(graph, place, tuple(shapes.items()), constants, None)

    def run_from(self, place: int, graph: Graph, env: Env) -> Value:
        names = tuple(name for name in (*graph.live[place], *map(rows_left, range(place))) if name in env)
        return self.entered(graph, place, {}, {x: shape(range_of(env[x])) for x in names})(*[env[x] for x in names])

    def outcomes(self, run: Compiled, inputs: Iterator[State]) -> list[Value]:
        """The result has the outcome of a run for each of the inputs, or `Discarded` in its place."""
        outcomes = []
        for given in inputs:
            self.begun = self.steps
            try:
                outcomes.append(run(*given))
            except Discarded:
                outcomes.append(Discarded)
        return outcomes

    def compiled(self, expr: Expr) -> Code:
        """The parts of a form that is left to the runner are translated in their turn."""
        translator, pick = ChanceTranslator(self, {}), picker(names := tuple(sorted(expr.free)))
        code = translator.roll(expr, 0) if isinstance(expr, core.Roll) else None
        if not (code or isinstance(expr, TRANSLATED)):
            return super().compiled(expr)
        function = translator.function(translator.listed(names), [f"return {code or translator.value(expr)}"])
        return lambda env: function(*pick(env))


class ChanceTranslator(Translator):
    """This translator has forms for rolls. The variables that are `known` have the same values in every run."""

    def __init__(self, sampler: HotSampler, known: Env) -> None:
        super().__init__(sampler.closure)
        self.sampler, self.known = sampler, known

    def is_collection(self, change: Assign) -> bool:
        """This is false of a change that may be no more than arithmetic."""
        last = change.value.parts[-1]
        is_plain = core.is_op(last, "list", "as list", "as set") or self.ranges.get(last, ANY).kinds == {"list"}
        return is_plain or not core.is_op(change.value, "+", "-")

    def jump(self, graph: Graph, place: int) -> Lines:
        instruction = graph.code[place]
        if isinstance(instruction, Fail):
            return [self.call(partial(fail, instruction), self.value(instruction.value))]
        if isinstance(instruction, Reject):
            return [self.call(_discard)]
        if not isinstance(instruction, Tally | Resume):
            return super().jump(graph, place)
        tally = graph.code[place := instruction.targets[0] if isinstance(instruction, Resume) else place]
        assert isinstance(tally, Tally)
        rows, (body, after) = self.local(rows_left(place)), tally.targets
        first = f"{rows} = iter({self.value(tally.value) if tally is instruction else rows})"
        return [first, f"for {self.local(tally.name)} in {rows}: at = {body}; break", f"else: at = {after}", "continue"]

    def fixed(self, expr: Expr) -> State:
        """The result has the expression's value if that is the same in every run and cannot fail, and is else empty."""
        if expr.free <= self.known.keys() and not expr.effects & (RANDOM | ASKS):
            # A call might never end, where no run would make it.
            is_brief = isinstance(expr, core.Recipe) or not any(isinstance(x, core.Call) for x in expr.walk())
            with suppress(OddlyError):
                return (closures.closure(expr)(dict(self.known)),) if is_brief else ()
        return ()

    def test(self, expr: Expr, depth: int = 0) -> str:
        for holds in self.fixed(expr):
            if holds is TRUE or holds is FALSE:
                return str(holds is TRUE)
        return super().test(expr, depth)

    def value(self, expr: Expr, depth: int = 0) -> str:
        for value in self.fixed(expr):
            return self.constant(value)
        match expr:
            case _ if depth >= DEEPEST:
                pass
            case core.FaceDown(rolls=rolls):
                return self.value(rolls, depth)
            case core.Given(condition=condition, value=value):
                return (
                    f"({self.value(value, depth + 1)} if {self.test(condition, depth + 1)} else {self.call(_discard)})"
                )
            case core.Each():
                return self.each(expr, depth + 2)
            case core.Repeat(count=count):
                rounds = self.call(blamed(_repeats, expr.span), self.value(count, depth + 2))
                return self.gathered(expr, "items", rounds, object(), depth + 2)
            case core.Mention(name=name) if name in self.known:
                return self.inner(self.known[name].code, self.known[name].env(), depth + 1)
            case core.Deal():
                return self.call(blamed(self.sampler.hand, expr.span), *[self.value(x, depth + 1) for x in expr.parts])
            case core.Roll() if code := self.roll(expr, depth + 1):
                return code
        return super().value(expr, depth)

    def inner(self, expr: Expr, known: Env, depth: int) -> str:
        """The result is code for an expression from another function, all of whose variables are known."""
        outer = self.known, self.ranges, self.safe, self.buffered
        self.known, self.ranges, self.safe, self.buffered = known, {}, set(), set()
        code, (self.known, self.ranges, self.safe, self.buffered) = self.value(expr, depth), outer
        return code

    def source(self, items: Expr, span: Span, depth: int) -> str:
        """The result is code for what a comprehension goes through. A long list ticks the budget as it goes."""
        held, ends = self.ranges.get(items, ANY), items.parts if core.is_op(items, "range") else ()
        if held.kinds == {"list"} and held.longest < STEPS_AT_ONCE:
            if ends and all(self.ranges.get(end, ANY).only("whole") for end in ends):
                return f"range({self.value(ends[0], depth)}, {self.value(ends[1], depth)} + 1)"
            return self.looked_into(items, depth)
        name, kind = self.local(object()), "list" if self.is_buffer(items) else "tuple"
        is_short = f"type({name} := {self.looked_into(items, depth)}) is {kind} and len({name}) < {STEPS_AT_ONCE}"
        general = self.call(blamed(_items, span), self.call(frozen, name) if kind == "list" else name)
        return f"({name} if {is_short} else {general})"

    def each(self, expr: core.Each, depth: int) -> str:
        items = self.source(expr.items, expr.span, depth)
        if expr.gather in ("any", "all"):
            counted = self.value(core.Op(expr.span, "counted", (expr.body,)), depth)
            loop = f"{expr.gather}({counted} for {self.local(expr.name)} in {self.local(listed := object())})"
            return f"(TRUE if {self.named(listed, items)} and {loop} else FALSE)"
        return self.gathered(expr, expr.gather, items, expr.name, depth)

    def gathered(self, expr: core.Each | core.Repeat, gather: str, items: str, name: object, depth: int) -> str:
        """The items get a name first, as Python lets nothing be assigned in what a comprehension goes through."""
        source, made, held = self.local(object()), self.local(object()), self.ranges.get(expr.body, ANY)
        code = self.call(blamed({"items": _listed, "lists": _joined, "sum": added}[gather], expr.span), made)
        if gather == "sum":
            code = f"sum({made}) if {types_in(held) <= WHOLES} or WHOLES.issuperset(map(type, {made})) else {code}"
        elif (size := most_items(held)) < LONG_LIST:
            whole = made if gather == "items" else self.call(chain.from_iterable, made)
            code = f"tuple({whole}) if {not size} or len({made}) < {STEPS_AT_ONCE} else {code}"
        body, item = self.value(expr.body, depth), self.local(name)
        loop, length = f"[{body} for {item} in {source}]", self.ranges.get(expr.parts[0], ANY).length
        if length and length * (len(body) + 50) < LONGEST_UNROLLED:  # as Python calls a function for a comprehension
            loop = f"[{', '.join(f'({item} := {source}[{n}]) is {item} and {body}' for n in range(length))}]"
        nothing = self.constant(core.IDENTITIES[gather])
        return f"(({code}) if ({source} := {items}) and ({made} := {loop}) else {nothing})"

    def roll(self, expr: core.Roll, depth: int) -> str | None:
        """The result is code for a dice term that keeps all its dice, or `None` if the runner must roll it."""
        counts, *others = map(self.fixed, expr.parts)
        if not (counts and type(count := counts[0]) is int and 0 < count <= LONG_LIST and expr.only_rerolls):
            return None
        if not all(others):
            return self.one_die(expr, depth) if count == 1 and not expr.suffixes else None
        try:
            stream = self.sampler.variates.stream(self.sampler.term(expr, *chain(*others)).die)
        except OddlyError:  # perhaps no run gets this far
            return None
        if count == 1:
            return f"next({self.constant(stream)})"
        rolls = self.call(islice, self.constant(stream), str(count))
        return f"sum({rolls})" if type(others[0][0]) is int else self.call(blamed(added, expr.span), f"[*{rolls}]")

    def one_die(self, expr: core.Roll, depth: int) -> str:
        """The result is code that rolls a die whose faces can change from one roll to the next."""
        sampler, faces, below = self.sampler, expr.faces, self.constant(self.sampler.variates.below)

        def roll(*parts: Value) -> Value:
            value = (
                blamed(faces.operation.run, faces.span)(*parts) if isinstance(faces, core.Op) and opens else parts[0]
            )
            return sampler.face(sampler.term(expr, value).die)

        opens = core.is_op(faces, "range", "as list")
        parts = faces.parts if opens else (faces,)
        names = x, *last = [self.local(object()) for _ in parts]
        first = " and ".join(
            f"({name} := {self.looked_into(part, depth)}) is {name}" for name, part in zip(names, parts)
        )
        code = self.call(
            blamed(roll, expr.span), *[self.call(frozen, a) if self.is_buffer(b) else a for a, b in zip(names, parts)]
        )
        if last:
            ways = [(f"type({x}) is type({last[0]}) is int", f"{last[0]} - {x} + 1", f"{x} + %s")]
        else:
            ways = [(f"type({x}) in (tuple, list)", f"len({x})", f"{x}[%s]")] * (not expr.weighted)
            ways += [(f"type({x}) is int", x, "1 + %s")] * (not opens)
        for test, size, face in ways:
            code = f"{face % f'next({below}(size))'} if {test} and 0 < (size := {size}) else {code}"
        return f"({first} and ({code}))"

    def called(self, call: core.Call, depth: int) -> str:
        function, sampler = call.function, self.sampler
        given = dict(zip(function.parameters, call.arguments)) | {x: Var(call.span, x) for x in function.hidden}
        is_certain = not function.effects & RANDOM
        if is_certain and (function.recursive or function.effects & ASKS):  # the engine remembers these calls
            arguments = "".join(f"{self.value(x, depth + 1)}, " for x in given.values())
            return self.call(blamed(partial(closures.value_of_call, function), call.span), f"({arguments})")
        graph, has_room = body_of(function), sampler.function.cache_info().currsize < MOST_VERSIONS
        unchanged = [name for name in given if has_room and not function.recursive and name not in _written(graph)]
        known = {name: value for name in unchanged for value in self.fixed(given[name])}
        names = tuple(name for name in given if name not in known)
        shapes = tuple((name, shape(self.ranges.get(given[name], ANY)) if has_room else ANY) for name in names)
        site = call.span if function.span.source.library else None

        def first_call(*arguments: Value) -> Value:
            run = sampler.function(graph, graph.start, shapes, tuple(known.items()), site)
            if names and _is_weighted_die(function):
                run = sampler.as_dice(function, run, names, known, call.span)
            self.table[slot] = lru_cache(KEPT_CALLS)(run) if is_certain and not is_slight(function) else run
            return self.table[slot](*arguments)

        slot = self.constant(first_call)
        return f"{slot}({', '.join(self.value(given[name], depth + 1) for name in names)})"


@derived
def _written(graph: Graph) -> set[str]:
    return {name for instruction in graph.code for name in instruction.writes}


def _is_weighted_die(function: Function) -> bool:
    """This says whether the function only works out the chances of one weighted die and rolls it, as `flip` does."""
    graph = body_of(function)
    match [x for x in graph.nodes if x.effects & RANDOM]:
        case [core.Roll(weighted=True, count=Const(value=1), suffixes=())]:
            return is_slight(function) and not function.callees and Reject not in map(type, graph.code)
    return False


def _discard() -> None:
    raise Discarded


def _items(xs: Value) -> Iterable[Value]:
    return in_ticks(coercion.items(xs, "What follows `in`"))


def _repeats(count: Value) -> Iterable[Value]:
    need_length(times := coercion.natural(count, "The number of repeats"))
    return in_ticks(range(times))


def _listed(items: list[Value]) -> State:
    return listed if is_small(listed := tuple(items)) or is_flat(listed, ATOMS) else collected(items)


def _joined(lists: list[Value]) -> State:
    need_length(sum(map(len, lists)))
    return _listed([*chain(*lists)])
