"""Expressions are compiled to Python closures over a dictionary of variables. Program text never becomes Python
source.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from operator import itemgetter
from typing import Any

from oddly.base import THRESHOLDS, OddlyError, derived, ticking
from oddly.engine.run import Divergence, current
from oddly.engine.states import Closure, DirectCall, Env, State, Thunk, picker
from oddly.engine.translator import Unusual, translated
from oddly.ir import core
from oddly.ir.arguments import builtin_call, function_call, plain_variable
from oddly.ir.graph import Function
from oddly.ir.nodes import DECIDES, TOP, Const, Expr, Var, shown_name
from oddly.lower.experiments import experiment
from oddly.maths.law import Lost, Point
from oddly.maths.pools.composites import JoinedList, Spelled
from oddly.maths.pools.lazy_lists import LazyList
from oddly.maths.samples.bags import Bag, Question, as_bag
from oddly.optimise.passes.pipeline import optimised
from oddly.values import coercion, lists
from oddly.values.arithmetic import add
from oddly.values.functions import BuiltinValue
from oddly.values.notation import describe
from oddly.values.sizes import collected
from oddly.values.value import ATOMS, FALSE, TRUE, UNSET, Value, kind

Code = Callable[[Env], Value]


def value_of_call(function: Function, arguments: State) -> Value:
    """The result is the one value that a function which involves no chance returns for these arguments."""
    law = current().call(function, arguments)
    [value] = [law.value] if isinstance(law, Point) else law.table().weights
    if value is Lost.NEVER:
        raise Divergence
    return value


class Compiler:
    """A compiler makes closures for the expressions that involve no chance. A subclass can add those that do."""

    def __init__(self, remember: Callable[..., Any] = derived) -> None:
        self.closure: Callable[[Expr], Code] = remember(self.compiled)

    def compiled(self, expr: Expr) -> Code:
        code: Code = getattr(self, type(expr).__name__.lower() + "_")(expr)
        return code

    def const_(self, expr: Const) -> Code:
        value = expr.value
        return lambda env: value

    def var_(self, expr: Var) -> Code:
        def checked(env: Env) -> Value:
            if env[expr.name] is UNSET:
                own = "" if expr.name.startswith(TOP) else " A variable that a function assigns is its own."
                hint = f"Give it a value on every path before it is read.{own}"
                raise OddlyError(f"`{shown_name(expr.name)}` has no value yet.", hint, expr.span)
            return env[expr.name]

        return checked if expr.unsure else itemgetter(expr.name)

    def op_(self, expr: core.Op) -> Code:
        function, span, operands = expr.operation.run, expr.span, [self.closure(x) for x in expr.operands]
        first, second = [*operands, None, None][:2]
        constant = expr.operands[1] if len(operands) == 2 else None

        def one(env: Env) -> Value:
            try:
                return function(first(env))  # type: ignore[misc]
            except OddlyError as error:
                raise error.at(span) from None

        def two(env: Env) -> Value:
            try:
                return function(first(env), second(env))  # type: ignore[misc]
            except OddlyError as error:
                raise error.at(span) from None

        def with_constant(env: Env) -> Value:
            try:
                return function(first(env), constant.value)  # type: ignore[misc, union-attr]
            except OddlyError as error:
                raise error.at(span) from None

        def many(env: Env) -> Value:
            try:
                return function(*[operand(env) for operand in operands])
            except OddlyError as error:
                raise error.at(span) from None

        return with_constant if isinstance(constant, Const) else {1: one, 2: two}.get(len(operands), many)

    def if_(self, expr: core.If) -> Code:
        condition, then, otherwise = [self.closure(part) for part in expr.parts]

        def choose(env: Env) -> Value:
            holds = condition(env)
            if holds is TRUE or (holds is not FALSE and truth(holds, expr.condition)):
                return then(env)
            return otherwise(env)

        return choose

    def let_(self, expr: core.Let) -> Code:
        name, value, body = expr.name, self.closure(expr.value), self.closure(expr.body)

        def let(env: Env) -> Value:
            env[name] = value(env)
            return body(env)

        return let

    def each_(self, expr: core.Each) -> Code:
        items, over = self.closure(expr.items), self.each_over(expr)
        return lambda env: over(items(env), env)

    def each_over(self, expr: core.Each) -> Callable[[Value, Env], Value]:
        name, gather, body = expr.name, expr.gather, self.closure(expr.body)
        finish = {"sum": lists.total, "any": lists.any_of, "all": lists.all_of}.get(gather, lambda xs: xs)

        others = tuple(sorted(expr.body.free - {name}))

        def bagged(bag: Bag, env: Env) -> Value:
            def items_for(x: Value, given: State) -> State:
                made = body(env | dict(zip(others, given)) | {name: x})
                return coercion.items(made, "") if gather == "lists" else (made,)

            return finish(bag.mapped(items_for, tuple([env[other] for other in others])))

        def each(xs: Value, env: Env) -> Value:
            def at(x: Value) -> Value:
                env[name] = x
                return body(env)

            try:
                if type(xs) is not tuple and (view := _mapped(xs, expr, env, at)):
                    return finish(view)
                if isinstance(xs, Bag):
                    return bagged(xs, env)
                items = coercion.items(xs, "What follows `in`")
                if len(items) >= 4 * THRESHOLDS.hot_rounds and not expr.body.effects and self is COMPILER:
                    with suppress(OddlyError, Unusual):  # which then comes again, with its place
                        return GATHERERS[gather](items, partial(_translated(expr), *[env[other] for other in others]))
                return GATHERERS[gather](items, at)
            except Question:
                if type(xs) is not tuple or gather in ("any", "all"):  # which stop at the first answer that decides
                    raise
                return bagged(as_bag(xs), env)
            except OddlyError as error:
                raise error.at(expr.span) from None

        return each

    def recipe_(self, expr: core.Recipe) -> Code:
        body, names = expr.body, tuple(sorted(expr.free))
        pick = picker(names)
        variable = self.closure(body) if plain_variable(body) else None

        def recipe(env: Env) -> Value:
            if variable and kind(variable(env)) == "number":
                name = body.span.text
                hint = f"Write `def {name} = ...` for a recipe that rolls again, or `d{{{name}}}` for a constant."
                message = f"`{name}` holds one number, and dice that can be rolled are needed here."
                raise OddlyError(message, hint, body.span)
            return Thunk(body, names, pick(env))

        return recipe

    def reference_(self, expr: core.Reference) -> Code:
        function, pick = expr.function, picker(names := expr.function.hidden_as_value)
        return lambda env: Closure(function, names, pick(env))

    def call_(self, expr: core.Call) -> Code:
        function, arguments = expr.function, [self.closure(x) for x in expr.arguments]
        run, hidden = self.caller(function), picker(function.hidden)

        def call(env: Env) -> Value:
            try:
                return run(function, (*[argument(env) for argument in arguments], *hidden(env)))
            except OddlyError as error:
                raise error.at(expr.span) from None

        return call

    def caller(self, function: Function) -> Callable[[Function, State], Value]:
        return value_of_call

    def query_(self, expr: core.Query) -> Code:
        return lambda env: current().answer(expr, env)


COMPILER = Compiler()
closure, each_over = COMPILER.closure, derived(COMPILER.each_over)


@derived
def _translated(each: core.Each) -> Callable[..., Value]:
    return translated(each.body, (*sorted(each.body.free - {each.name}), each.name), closure)


def truth(value: Value, condition: Expr) -> bool:
    try:
        return coercion.truth(value)
    except OddlyError as error:
        raise error.at(condition.span) from None


def called(expr: core.CallValue, callee: Value) -> DirectCall:
    if not isinstance(callee, Closure | BuiltinValue):
        hint = f"Write `{expr.callee.span.text} * (...)` to multiply." if kind(callee) == "number" else None
        message = f"`{expr.callee.span.text}` holds {describe(callee)}, which cannot be called."
        raise OddlyError(message, hint, expr.span)
    key, memo = (expr, callee.code if isinstance(callee, Closure) else callee), current().memo.bindings
    if key not in memo:
        given = list(zip(expr.names, expr.arguments))
        if isinstance(callee, Closure):
            memo[key] = _arguments_apart(function_call(callee.code, expr.span, given))
        else:
            memo[key] = DirectCall({}, builtin_call(callee.name, expr.span, given))
    return memo[key]


def _arguments_apart(call: core.Call) -> DirectCall:
    """The arguments that the caller gave are taken out of the call. Defaults stay in it, since they are part of the
    function.
    """
    function = call.function
    given = {
        name: argument
        for name, argument in zip(function.parameters, call.arguments)
        if (default := function.defaults.get(name)) not in (argument, *argument.parts)
        and not isinstance(default, core.Mention)
    }
    arguments = (Var(x.span, name) if name in given else x for name, x in zip(function.parameters, call.arguments))
    call = replace(call, arguments=tuple(arguments))
    return DirectCall(given, call if call.effects & DECIDES else optimised(experiment([], call)).code[0].value)


def _mapped(xs: Value, each: core.Each, env: Env, at: Callable[[Value], Value]) -> Value:
    """The result is a lazy list of the comprehension's items, or `None` if the list `xs` must be written out first."""
    gather, given = each.gather, tuple([env[name] for name in each.body.free if name != each.name])
    plain = not each.body.effects and all(type(x) in ATOMS or type(x) is tuple for x in given)

    def items_for(x: Value) -> State:
        return coercion.items(at(x), "") if gather == "lists" else (at(x),)

    try:
        return (
            xs.mapped(items_for, (each, given) if plain else None)
            if isinstance(xs, LazyList | JoinedList | Spelled)
            else None
        )
    except OddlyError:
        if gather in ("any", "all"):  # they may stop before the face that fails
            return None
        raise


def in_ticks(xs: Sequence[Value]) -> Iterable[Value]:
    return xs if len(xs) < 100 else chain.from_iterable(xs[at : at + 32] for at in ticking(range(0, len(xs), 32)))


def _items(xs: State, at: Callable[[Value], Value]) -> Value:
    return collected(map(at, xs))


def _lists(xs: State, at: Callable[[Value], Value]) -> Value:
    return collected(chain.from_iterable(map(at, in_ticks(xs))))


def _sum(xs: State, at: Callable[[Value], Value]) -> Value:
    return reduce(add, map(at, in_ticks(xs)), 0)


def _search(decisive: Value, otherwise: Value) -> Callable[[State, Callable[[Value], Value]], Value]:
    def search(xs: State, at: Callable[[Value], Value]) -> Value:
        for x in in_ticks(xs):
            if lists.counted(at(x)) == decisive.number:
                return decisive
        return otherwise

    return search


GATHERERS = {"items": _items, "lists": _lists, "sum": _sum, "any": _search(TRUE, FALSE), "all": _search(FALSE, TRUE)}
