"""Unrolling runs a graph on all that is known without a roll, and leaves the rest as a network.

Loops go round as long as their tests say, and lists and maps are taken apart, so `for` and `while`, comprehensions and
helpers, lists, maps and separate names all come to the same nodes. At a test that is not known, both ways are taken,
each under its guard, and where they meet again each variable selects its value.

    xs = repeat(3, d6); t = 0; for i in 0..1 { if xs[i] < xs[i + 1] { t += 1 } }; return t
    a = d6; b = d6; c = d6; return (1 if a < b else 0) + (1 if b < c else 0)
"""

from collections.abc import Collection
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from oddly.analysis.ranges import ANY, COLLECTIONS
from oddly.ir import core
from oddly.ir.core import IDENTITIES
from oddly.ir.graph import Assign, Branch, Fail, Graph, Head, Reject, Return
from oddly.ir.nodes import ASKS, DEALS, DECIDES, RANDOM, Const, Expr, Var, fresh, rebuilt
from oddly.ir.rewrites import renamed
from oddly.optimise.reductions.network import Guard, Network, Node, Stuck, is_plain
from oddly.values.value import FALSE, TRUE, UNSET, Map, Value, abstract_values_in

Env = dict[str, Value]
# Unrolling may take so many steps, and so many more for each value that the program as written holds at once. It can
# gain nothing on a long loop with a small state, and so gives that up soon.
STEPS, STEPS_OF_A_VALUE, MOST_STEPS = 1000, 600, 600_000
STEPS_OF_A_NODE = 20
MANY_OLD, SHORT_LIST = 5, 3


class Path(NamedTuple):
    guard: Guard
    env: Env


class Unroller(Network):
    """An unroller also finds the `width` of the program as written: the bits of its largest state.

    The variables that are `spared` do not count towards that.
    """

    def __init__(self, spared: Collection[str]) -> None:
        super().__init__()
        self.spared, self.width = spared, 0.0
        self.steps, self.allowance, self.next_look = 0, STEPS, 0

    def start(self, graph: Graph) -> Value:
        """The result is what the graph returns. Each variable that it starts with becomes a node with no inputs."""
        span = graph.code[graph.start].span
        return self.run(graph, {x: self.added(Var(span, x), ANY, safe=True) for x in graph.live[graph.start]}, ())

    def run(self, graph: Graph, env: Env, entry: Guard) -> Value:
        """Paths wait at each place, and the lowest goes first. The last place is for those that have returned."""
        end = len(graph.code)
        waiting = {graph.start: Path(entry, dict.fromkeys(graph.live[graph.start], UNSET) | env)}

        def arrive(place: int, path: Path) -> None:
            names = [""] if place == end else graph.live[place]
            waiting[place] = self.merged(waiting[place], path, names) if place in waiting else path

        while (place := min(waiting, default=end)) != end:
            guard, env = waiting.pop(place)
            instruction, guard = graph.code[place], guard if waiting else entry  # no run has gone any other way
            self.step()
            self.measure(env, graph.live[place], guard)
            if isinstance(instruction, Reject | Fail) and isinstance(instruction.value, Const):
                self.leave(instruction, guard)
            elif isinstance(instruction, Head) or graph.is_idle(place):
                arrive(instruction.targets[0], Path(guard, env))
            elif type(instruction) not in (Assign, Branch, Return):
                raise Stuck
            elif type(instruction) is Assign and type(given := instruction.value) is Const and given.value is UNSET:
                arrive(instruction.targets[0], Path(guard, env | {instruction.name: UNSET}))
            elif type(value := self.value(instruction.value, env, guard)) is Node and not value.held.kinds:
                continue  # it is sure to fail
            elif isinstance(instruction, Branch):
                for way, inner in self.ways(self.apply("truth", (value,), instruction.span, guard), guard):
                    arrive(instruction.targets[not way], Path(inner, env))
            else:
                [name], [target] = instruction.writes or [""], instruction.targets or [end]
                arrive(target, Path(guard, {x: env[x] for x in graph.live[place]} | {name: value}))
        if end not in waiting:
            raise Stuck
        return waiting[end].env[""]

    @property
    def spent(self) -> int:
        return self.steps + STEPS_OF_A_NODE * len(self.nodes)

    def step(self) -> None:
        self.steps += 1
        if self.spent > self.allowance:
            raise Stuck

    def allow_for(self, values: int) -> None:
        self.allowance = min(max(self.allowance, STEPS + STEPS_OF_A_VALUE * values), MOST_STEPS)

    def measure(self, env: Env, names: Collection[str], guard: Guard) -> None:
        """The state is measured now and then, so seldom that this takes no longer than the steps between.

        A loop that carries many old values along, and is sure to go on, costs more to run than to unroll.
        """
        if self.steps >= self.next_look:
            nodes = {x for x in abstract_values_in(env[x] for x in names if x not in self.spared) if type(x) is Node}
            self.width = max(self.width, sum(node.bits for node in nodes))
            self.next_look = self.steps + len(nodes)
            is_laden = not guard and sum(2 * node.number < len(self.nodes) for node in nodes) >= MANY_OLD
            self.allow_for(len(nodes) + is_laden * self.spent // STEPS_OF_A_VALUE)

    def ways(self, test: Value, guard: Guard) -> list[tuple[bool, Guard]]:
        """The result has each way that a test can go, with the guard of the runs that go there."""
        if type(test) is not Node:
            return [(test is TRUE, guard)]
        return [(way, (*guard, (test, way))) for way in (True, False)]

    def merged(self, a: Path, b: Path, names: Collection[str]) -> Path:
        shared = tuple(mine for mine, _ in takewhile(lambda pair: pair[0] == pair[1], zip(a.guard, b.guard)))
        mine, other = a.guard[len(shared) :], b.guard[len(shared) :]
        if not (mine and other):
            raise Stuck
        test, span, guard = self.holds(shared, mine), mine[0][0].value.span, shared
        if not (len(mine) == len(other) == 1 and mine[0][0] is other[0][0]):
            guard = self.ways(self.select(test, TRUE, self.holds(shared, other), span, shared), shared)[0][1]
        return Path(guard, {name: self.select(test, a.env[name], b.env[name], span, guard) for name in names})

    def value(self, expr: Expr, env: Env, guard: Guard) -> Value:
        self.step()
        if expr.effects & (ASKS | DECIDES | DEALS):
            raise Stuck
        match expr:
            case Const(value=value):
                if value is UNSET:
                    raise Stuck
                return value if is_plain(value) else self.node(expr, guard)
            case Var(name=name):
                if env[name] is UNSET:
                    raise Stuck
                return env[name]
            case core.Op(name=name, operands=operands) if name != "tally":
                return self.apply(name, tuple([self.value(x, env, guard) for x in operands]), expr.span, guard)
            case core.If(condition=condition, then=then, otherwise=otherwise):
                test = self.test(condition, env, guard)
                sides = [self.value(then if way else otherwise, env, inner) for way, inner in self.ways(test, guard)]
                return self.select(test, sides[0], sides[-1], expr.span, guard)
            case core.Let(name=name, value=value, body=body):
                return self.value(body, env | {name: self.value(value, env, guard)}, guard)
            case core.Given(condition=condition, value=value):
                for way, inner in self.ways(self.test(condition, env, guard), guard):
                    if not way:
                        self.leave(Reject(expr.span, Const(expr.span, None), ()), inner)
                return self.value(value, env, guard)
            case core.Each() | core.Repeat():
                return self.gathered(expr, env, guard)
            case core.Call(function=function, arguments=parts) if not any(function.dice):
                return self.called(expr, [self.value(part, env, guard) for part in parts], env, guard)
            case core.Roll() | core.Draw():
                return self.node(rebuilt(expr, lambda x: self.written(self.value(x, env, guard), x.span)), guard)
        return self.whole(expr, env, guard)

    def test(self, condition: Expr, env: Env, guard: Guard) -> Value:
        return self.apply("truth", (self.value(condition, env, guard),), condition.span, guard)

    def whole(self, expr: Expr, env: Env, guard: Guard) -> Value:
        """An expression that is not looked into becomes one node, which first binds all that it reads."""
        if any(part.reads(frozenset()) for part in expr.walk() if isinstance(part, core.Call | core.Reference)):
            raise Stuck
        rename, span = cache(lambda name: fresh()), expr.span
        bound = renamed(expr, rename, {})
        for name in sorted(expr.free):
            bound = core.Let(span, rename(name), self.written(self.value(Var(span, name), env, guard), span), bound)
        return self.node(bound, guard)

    def gathered(self, expr: core.Each | core.Repeat, env: Env, guard: Guard) -> Value:
        span, source = expr.span, self.value(expr.parts[0], env, guard)
        if isinstance(expr, core.Repeat) and type(source) is int and source >= 0:
            self.allow_for(source)
            return tuple([self.value(expr.body, env, guard) for _ in range(source)])
        if isinstance(expr, core.Repeat) or type(source) not in (tuple, Map, str):
            sources = iter([Var(span, name := fresh()), expr.body])
            return self.whole(rebuilt(expr, lambda part: next(sources)), env | {name: source}, guard)
        if expr.gather == "items":
            self.allow_for(len(source) if expr.body.effects & RANDOM else 0)
            return tuple([self.value(expr.body, env | {expr.name: item}, guard) for item in source])
        total = usual = IDENTITIES[expr.gather]
        for item in source:
            inner = env | {expr.name: item}
            if expr.gather in ("sum", "lists"):
                total = self.apply("+", (total, self.value(expr.body, inner, guard)), span, guard)
            elif going := [on for way, on in self.ways(total, guard) if way == (usual is TRUE)]:
                test = self.test(expr.body, inner, going[0])
                yes, no = (test, FALSE) if usual is TRUE else (TRUE, test)
                total = self.select(total, yes, no, span, guard)
        return total

    def called(self, call: core.Call, arguments: list[Value], env: Env, guard: Guard) -> Value:
        """A call is unrolled too if it needs no node, or if lists of nodes go in or out. Others are remembered."""
        function = call.function
        given = function.variables([*arguments, *(env[name] for name in function.hidden)])
        whole = core.Call(call.span, function, tuple(self.written(x, call.span) for x in arguments))
        if function.hidden or any(type(x) in (tuple, Map) and not is_plain(x) for x in arguments):
            opens = True
        elif function.effects & RANDOM:
            result = self.effect(whole).result
            opens = result.kinds <= COLLECTIONS and result.longest > SHORT_LIST
        else:
            opens = is_plain(*arguments)
        if opens and not function.recursive:
            return self.run(function.graph, given, guard)
        if function.hidden:
            raise Stuck
        return self.node(whole, guard)
