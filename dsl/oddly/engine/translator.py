"""Code without chance that is run very often is translated into Python functions.

A function is built as Python's syntax tree, from names of its own: a program's variables are numbered, and its
constants are in a table. Small whole numbers take Python's operators, and all else the row of the table of operations.
Whoever runs it leaves what fails, or is unusual, to the closures, which know where to point.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from oddly.base import LimitError, OddlyError, derived
from oddly.engine.states import Env
from oddly.exact.splits import Split
from oddly.ir import core
from oddly.ir.core import is_op
from oddly.ir.graph import Assign, Branch, Function, Graph, Head, Return
from oddly.ir.nodes import ASKS, Const, Expr, Var
from oddly.optimise.passes.pipeline import body_of
from oddly.values import coercion
from oddly.values.arithmetic import SMALL
from oddly.values.buffers import Unusual
from oddly.values.value import FALSE, TRUE, UNSET, Value

Closures = Callable[[Expr], Callable[[Env], Value]]
DEEPEST = 30  # an expression below this is left to its closure, as Python's compiler recurses
ARITHMETIC = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "//": ast.FloorDiv, "%": ast.Mod}
RELATIONS = {"==": ast.Eq, "!=": ast.NotEq, "<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE}
BUFFER_READS = {"item": ("item", 0), "get": ("get", 0), "len": ("length", 0), "in": ("contains", 1)}
HELPER = """
def run(PARAMETERS):
    BODY
    raise Unusual
"""


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def store(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def call(function: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(function, list(arguments), [])


def compare(left: ast.expr, relation: type[ast.cmpop], right: ast.expr) -> ast.expr:
    return ast.Compare(left, [relation()], [right])


class Translator:
    """A translator builds one Python function. It calls `closure` for any expression that it has no form for. The
    variables that are `buffered` hold buffers.
    """

    def __init__(self, closure: Closures, buffered: frozenset[str] = frozenset()) -> None:
        self.closure, self.buffered = closure, buffered
        self.table: dict[str, Any] = {x.__name__: x for x in (LimitError, OddlyError, Split, Unusual)}
        self.locals: dict[object, str] = {}

    def local(self, name: object) -> str:
        return self.locals.setdefault(name, f"v{len(self.locals)}")

    def constant(self, value: object) -> ast.expr:
        if type(value) is int:
            return ast.Constant(value)
        self.table[name := f"k{len(self.table)}"] = value
        return load(name)

    def function(self, template: str, body: list[ast.stmt], names: tuple[str, ...]) -> Callable[..., Any]:
        variables = [self.local(name) for name in names]

        class Filler(ast.NodeTransformer):
            def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
                return body

            def visit_arg(self, node: ast.arg) -> list[ast.arg]:
                return [ast.arg(x) for x in variables] if node.arg.isupper() else [node]

            def visit_Name(self, node: ast.Name) -> ast.expr:
                return ast.Tuple([ast.Name(x, node.ctx) for x in variables], node.ctx) if node.id.isupper() else node

        exec(compile(ast.fix_missing_locations(Filler().visit(ast.parse(template))), "<loop>", "exec"), self.table)
        run: Callable[..., Any] = self.table["run"]
        return run

    def statements(self, graph: Graph, places: list[int], at_head: Callable[[int], list[ast.stmt]]) -> list[ast.stmt]:
        """Edges go forward, so each instruction can wait its turn. Only a head starts again from the top."""
        guarded: list[ast.stmt] = []
        for place in places:
            instruction = graph.code[place]
            body = at_head(place) if isinstance(instruction, Head) else self.statement(graph, place)
            guarded.append(ast.If(compare(load("at"), ast.Eq, ast.Constant(place)), body, []))
        return guarded

    def statement(self, graph: Graph, place: int) -> list[ast.stmt]:
        instruction = graph.code[place]
        value, targets = instruction.value, [ast.Constant(target) for target in instruction.targets]
        if isinstance(instruction, Return):
            return [ast.Return(self.value(value))]
        if isinstance(instruction, Branch):
            return [store("at", ast.IfExp(self.test(value), targets[0], targets[1]))]
        if not isinstance(instruction, Assign):
            return [ast.Pass()]
        if graph.is_idle(place):
            return [store("at", targets[0])]
        if instruction.name in self.buffered:
            change = self.method("put" if is_op(value, "with item") else "extend", value.parts, 0, 0)
            return [ast.Expr(change), store("at", targets[0])]
        return [store(self.local(instruction.name), self.value(value)), store("at", targets[0])]

    def method(self, name: str, operands: tuple[Expr, ...], own: int, depth: int) -> ast.expr:
        given = [self.value(operand, depth + 1) for operand in operands]
        return call(ast.Attribute(given.pop(own), name, ast.Load()), *given)

    def value(self, expr: Expr, depth: int = 0) -> ast.expr:
        match expr:
            case _ if depth >= DEEPEST:
                pass
            case Const(value=value):
                return self.constant(value)
            case Var(name=name, unsure=unsure):
                return call(self.constant(_set), load(self.local(name))) if unsure else load(self.local(name))
            case core.If(condition=condition, then=then, otherwise=otherwise):
                return ast.IfExp(
                    self.test(condition, depth + 1), self.value(then, depth + 1), self.value(otherwise, depth + 1)
                )
            case core.Let(name=name, value=value, body=body):
                both = [self.named(name, self.value(value, depth + 1)), self.value(body, depth + 1)]
                return ast.Subscript(ast.Tuple(both, ast.Load()), ast.Constant(1), ast.Load())
            case core.Op(name=name) if buffer_read(expr) in self.buffered:
                return self.method(BUFFER_READS[name][0], expr.operands, BUFFER_READS[name][1], depth)
            case core.Op(name=name) if name in ARITHMETIC or name in RELATIONS:
                return self.binary(expr, depth, as_test=False)
            case core.Op(name="item", operands=(Var(unsure=False) as whole, Const(value=int(index)))) if index >= 0:
                xs = self.value(whole)
                fits = [
                    compare(call(load("type"), xs), ast.Is, load("tuple")),
                    compare(call(load("len"), xs), ast.Gt, ast.Constant(index)),
                ]
                general = call(self.constant(expr.operation.run), xs, ast.Constant(index))
                return ast.IfExp(
                    ast.BoolOp(ast.And(), fits), ast.Subscript(xs, ast.Constant(index), ast.Load()), general
                )
            case core.Op(operands=(_, _)) if expr.operation.largest is not None:
                return self.binary(expr, depth, as_test=False)
            case core.Op(operands=operands):
                return call(self.constant(expr.operation.run), *[self.value(x, depth + 1) for x in operands])
            case core.Call(function=function, arguments=arguments) if is_slight(function):
                helper = _helpers(function).get(self.closure) or _helper(function, self.closure)
                hidden = [load(self.local(name)) for name in function.hidden]
                return call(self.constant(helper), *[self.value(x, depth + 1) for x in arguments], *hidden)
        names = sorted(expr.free)
        env = ast.Dict([self.constant(name) for name in names], [load(self.local(name)) for name in names])
        return call(self.constant(self.closure(expr)), env)

    def test(self, expr: Expr, depth: int = 0) -> ast.expr:
        """The result is Python code that gives the truth of the expression as a `bool`."""
        if isinstance(expr, core.Op) and expr.name in RELATIONS and depth < DEEPEST:
            return self.binary(expr, depth, as_test=True)
        return call(self.constant(coercion.truth), self.value(expr, depth))

    def named(self, name: object, value: ast.expr) -> ast.expr:
        return ast.NamedExpr(ast.Name(self.local(name), ast.Store()), value)

    def binary(self, expr: core.Op, depth: int, *, as_test: bool) -> ast.expr:
        """The result is code such as `a + b if type(a := ...) is type(b := ...) is int else add(a, b)`. Constants are
        not tested.
        """
        sides, kinds = list[ast.expr](), list[ast.expr]()
        for operand in expr.operands:
            if isinstance(value := self.value(operand, depth + 1), ast.Constant):
                sides.append(value)
            else:
                kinds.append(call(load("type"), self.named(temporary := object(), value)))
                sides.append(load(self.local(temporary)))
        a, b = sides
        general = call(self.constant(expr.operation.run), a, b)
        general = call(self.constant(coercion.truth), general) if as_test else general
        if not kinds:
            return general
        tests: list[ast.expr] = [ast.Compare(kinds[0], [ast.Is()] * len(kinds), [*kinds[1:], load("int")])]
        for side, low in {"*": [(a, -SMALL), (b, -SMALL)], "//": [(b, 0)], "%": [(b, 0)]}.get(expr.name, []):
            if not (isinstance(side, ast.Constant) and low < side.value < SMALL):  # type: ignore[operator]
                tests.append(ast.Compare(ast.Constant(low), [ast.Lt(), ast.Lt()], [side, ast.Constant(SMALL)]))
        if expr.name in ARITHMETIC:
            quick: ast.expr = ast.BinOp(a, ARITHMETIC[expr.name](), b)
        elif expr.name in RELATIONS:
            quick = compare(a, RELATIONS[expr.name], b)
        else:
            quick = ast.IfExp(compare(a, ast.Lt if expr.operation.largest else ast.Gt, b), b, a)
        if expr.name in RELATIONS and not as_test:
            quick = ast.IfExp(quick, self.constant(TRUE), self.constant(FALSE))
        return ast.IfExp(ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0], quick, general)


def _set(value: Value) -> Value:
    if value is UNSET:
        raise Unusual
    return value


def buffer_read(expr: Expr) -> str | None:
    """The result is the variable that this expression only looks into, as by an index or `len`, or `None` if there is
    none.
    """
    whole = expr.parts[BUFFER_READS[expr.name][1]] if isinstance(expr, core.Op) and expr.name in BUFFER_READS else None
    return whole.name if isinstance(whole, Var) and not whole.unsure else None


@derived
def is_slight(function: Function) -> bool:
    """A function is slight if it does so little that remembering its calls would cost more than making them."""
    graph = body_of(function)
    loops = Head in map(type, graph.code) or core.Each in map(type, graph.nodes)
    return not (loops or function.recursive or function.height > DEEPEST or function.effects & ASKS)


_helpers: Callable[[Function], dict[Closures, Callable[..., Value]]] = derived(lambda function: {})


def _helper(function: Function, closure: Closures) -> Callable[..., Value]:
    graph, translator = body_of(function), Translator(closure)
    first = [store(translator.local(name), translator.constant(UNSET)) for name in graph.unsure()]
    body = [*first, store("at", ast.Constant(graph.start)), *translator.statements(graph, graph.places, lambda _: [])]
    return _helpers(function).setdefault(
        closure, translator.function(HELPER, body, function.parameters + function.hidden)
    )


def translated(expr: Expr, names: tuple[str, ...], closure: Closures) -> Callable[..., Value]:
    """The result is a Python function of the variables `names`. Its errors point nowhere, and it may raise
    `Unusual`.
    """
    translator = Translator(closure)
    return translator.function(HELPER, [ast.Return(translator.value(expr))], names)
