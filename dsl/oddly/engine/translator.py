"""Code that is run very often is translated into Python functions.

A function's source is made only of the translator's own words: a program's variables are numbered, and its constants,
but for small whole numbers, are in a table. So no text of a program ever becomes Python source. Plain values take the
`quick_forms`, and all else the row of the table of operations. This translator is for code without chance.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from oddly.analysis.ranges import Range
from oddly.base import LimitError, OddlyError, Span, derived
from oddly.engine.quick_forms import NAMES, QUICK, TESTS, settled
from oddly.engine.states import Env
from oddly.exact.splits import Split
from oddly.ir import core
from oddly.ir.core import is_op
from oddly.ir.graph import Assign, Branch, Function, Graph, Head, Return, Tally
from oddly.ir.nodes import ASKS, Const, Expr, Var
from oddly.optimise.passes.pipeline import body_of
from oddly.values import coercion
from oddly.values.buffers import Unusual
from oddly.values.value import UNSET, Value

Closures = Callable[[Expr], Callable[[Env], Value]]
Lines = list[str]
DEEPEST = 30  # an expression below this is left to its closure, as Python's compiler recurses
BUFFER_READS = {"item": ("item", 0), "get": ("get", 0), "len": ("length", 0), "in": ("contains", 1)}


def indented(lines: Iterable[str]) -> Lines:
    return [" " + line for line in lines]


def attempted(lines: Lines) -> Lines:
    """The result runs the lines, and goes on after them if they meet what must be left to the interpreter."""
    return ["try:", *indented(lines), "except LimitError: raise", "except (OddlyError, Split, Unusual): pass"]


def blamed(function: Callable[..., Value], span: Span) -> Callable[..., Value]:
    """The result does what the function does, and its errors point at the span."""

    def run(*operands: Value) -> Value:
        try:
            return function(*operands)
        except OddlyError as error:
            raise error.at(span) from None

    return run


class Translator:
    """A translator builds one Python function. It calls `closure` for any expression that it has no form for. The
    variables that are `buffered` hold buffers.
    """

    def __init__(self, closure: Closures, buffered: frozenset[str] = frozenset()) -> None:
        self.closure, self.buffered = closure, buffered
        self.table: dict[str, Any] = NAMES | {x.__name__: x for x in (LimitError, OddlyError, Split, Unusual)}
        self.locals: dict[object, str] = {}
        self.ranges: dict[Expr, Range] = {}  # of the expressions about which something is known

    def local(self, name: object) -> str:
        return self.locals.setdefault(name, f"v{len(self.locals)}")

    def listed(self, names: Iterable[str]) -> str:
        return "".join(f"{self.local(name)}, " for name in names)

    def constant(self, value: object) -> str:
        if type(value) is int and 0 <= value < 1 << 62:
            return str(value)
        self.table[name := f"k{len(self.table)}"] = value
        return name

    def call(self, function: Callable[..., Value], *arguments: str) -> str:
        return f"{self.constant(function)}({', '.join(arguments)})"

    def function(self, parameters: str, body: Lines) -> Callable[..., Any]:
        exec(compile("\n".join([f"def run({parameters}):", *indented(body)]), "<translated>", "exec"), self.table)
        run: Callable[..., Any] = self.table["run"]
        return run

    # Statements

    def statements(self, graph: Graph, places: Collection[int], start: int) -> Lines:
        """The result runs these places of the graph, from the one in the variable `at`.

        An instruction that only one edge leads to is nested in the code of that edge. Every other starts a block, which
        waits its turn, as edges go forward. Only a head, which is short enough to copy, starts again from the top.
        """
        loops = (x for x in graph.code if isinstance(x, Head | Tally))
        starts = {place for place in graph.joins if not isinstance(graph.code[place], Head)}
        starts |= {start, *(target for loop in loops for target in loop.targets)}

        def onward(place: int, depth: int) -> Lines:
            if depth >= DEEPEST:
                starts.add(place)
            is_nested = place in places and (place not in starts or isinstance(graph.code[place], Head))
            return block(place, depth) if is_nested else [f"at = {place}"]

        def block(place: int, depth: int) -> Lines:
            instruction, lines = graph.code[place], self.arrival(place)
            if isinstance(instruction, Branch):
                yes, no = (indented(onward(target, depth + 1)) for target in instruction.targets)
                return [*lines, f"if {self.test(instruction.value)}:", *yes, "else:", *no]
            if type(instruction) is Assign:
                lines += [] if graph.is_idle(place) else [self.assignment(instruction)]
                return lines + onward(instruction.targets[0], depth + 1)
            return lines + self.jump(graph, place)

        lines = []
        for place in sorted(places):
            if place in starts:
                lines += [f"if at == {place}:", *indented(block(place, 0))]
        return lines

    def arrival(self, place: int) -> Lines:
        """These lines come before those of the instruction at this place."""
        return []

    def assignment(self, instruction: Assign) -> str:
        value = instruction.value
        if instruction.name in self.buffered:
            return self.method("put" if is_op(value, "with item") else "extend", value.parts, 0, 0)
        return f"{self.local(instruction.name)} = {self.value(value)}"

    def jump(self, graph: Graph, place: int) -> Lines:
        """These lines are for an instruction that neither assigns nor branches."""
        if isinstance(instruction := graph.code[place], Head):
            return [f"at = {instruction.targets[0]}", "continue"]
        return [f"return {self.value(instruction.value)}" if isinstance(instruction, Return) else "raise Unusual"]

    # Expressions

    def method(self, name: str, operands: tuple[Expr, ...], own: int, depth: int) -> str:
        given = [self.value(operand, depth + 1) for operand in operands]
        return f"{given.pop(own)}.{name}({', '.join(given)})"

    def value(self, expr: Expr, depth: int = 0) -> str:
        """The result is Python code that can stand beside any operator."""
        match expr:
            case Const(value=value):
                return self.constant(value)
            case Var(name=name, unsure=False):
                return self.local(name)
            case Var(name=name):
                return (
                    f"({self.local(name)} if {self.local(name)} is not {self.constant(UNSET)} else {self.left(expr)})"
                )
            case _ if depth >= DEEPEST:
                pass
            case core.If(condition=condition, then=then, otherwise=otherwise):
                test = self.test(condition, depth + 1)
                return f"({self.value(then, depth + 1)} if {test} else {self.value(otherwise, depth + 1)})"
            case core.Let(name=name, value=value, body=body):
                return f"({self.named(name, self.value(value, depth + 1))} and {self.value(body, depth + 1)})"
            case core.Op(name=name) if buffer_read(expr) in self.buffered:
                return self.method(BUFFER_READS[name][0], expr.operands, BUFFER_READS[name][1], depth)
            case core.Op():
                return self.operation(expr, depth, as_test=False)
            case core.Call() if code := self.called(expr, depth):
                return code
        return self.left(expr)

    def left(self, expr: Expr) -> str:
        """The result is code that leaves the expression to its closure."""
        env = ", ".join(f"{self.constant(name)}: {self.value(Var(expr.span, name))}" for name in sorted(expr.free))
        return self.call(self.closure(expr), f"{{{env}}}")

    def called(self, call: core.Call, depth: int) -> str | None:
        """The result is code for the call, or `None` if that is left to its closure."""
        if not is_slight(function := call.function):
            return None
        helper = _helpers(function).get(self.closure) or _helper(function, self.closure)
        return self.call(helper, *[self.value(x, depth + 1) for x in call.arguments], *map(self.local, function.hidden))

    def test(self, expr: Expr, depth: int = 0) -> str:
        """The result is Python code that gives the truth of the expression as a `bool`."""
        if isinstance(expr, core.If) and depth < DEEPEST:
            test, then, otherwise = [self.test(part, depth + 1) for part in expr.parts]
            return f"({then} if {test} else {otherwise})"
        if (
            isinstance(expr, core.Op)
            and expr.name in TESTS
            and depth < DEEPEST
            and buffer_read(expr) not in self.buffered
        ):
            return self.operation(expr, depth, as_test=True)
        holds, general = self.local(object()), self.constant(blamed(coercion.truth, expr.span))
        return f"(({holds} := {self.value(expr, depth)}) is TRUE or {holds} is not FALSE and {general}({holds}))"

    def named(self, name: object, value: str) -> str:
        """The result is code that gives a variable this value, and is always true."""
        return f"({self.local(name)} := {value}) is {self.local(name)}"

    def operation(self, expr: core.Op, depth: int, *, as_test: bool) -> str:
        """The result is code such as `a + 1 if (a := ...) is a and type(a) is int else add(a, 1)`. A guard that reads
        only constants, or that a range settles, is decided now.
        """
        operands = [self.value(operand, depth + 1) for operand in expr.operands]
        forms = QUICK.get((expr.name, len(operands)), [])
        names = [x if x.isalnum() or not forms else self.local(object()) for x in operands]
        verdicts: dict[str, bool] = {}
        for name, operand in zip(names, expr.operands):
            verdicts |= settled(name, self.ranges[operand]) if forms and operand in self.ranges else {}
        first = [f"({name} := {operand}) is {name}" for name, operand in zip(names, operands) if name != operand]
        code = self.call(blamed(expr.operation.run, expr.span), *names)
        code = self.call(blamed(coercion.truth, expr.span), code) if as_test else code
        for form in reversed(forms):
            if (guards := self.undecided([guard.format(*names) for guard in form.guards], verdicts)) is not None:
                quick = f"TRUE if {form.code} else FALSE" if expr.name in TESTS and not as_test else form.code
                if not guards and re.findall(r"\{(\d)\}", quick) == [*map(str, range(len(operands)))]:
                    return f"({quick.format(*operands)})"  # which reads each operand once, and in order
                code = f"({quick.format(*names)}) if {' and '.join(guards) or 'True'} else {code}"
        return f"({' and '.join([*first, f'({code})'])})" if first else f"({code})"

    def undecided(self, guards: Iterable[str], verdicts: dict[str, bool]) -> list[str] | None:
        """The result has the guards that must be tried in each run, or is `None` if one of the others is false."""
        left = []
        for guard in guards:
            if guard not in verdicts and re.search(r"\b(v\d|found)", guard):
                left.append(guard)
            elif not (verdicts[guard] if guard in verdicts else eval(guard, self.table)):
                return None
        return left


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
    first = [f"{translator.local(name)} = {translator.constant(UNSET)}" for name in graph.unsure()]
    body = [*first, f"at = {graph.start}", *translator.statements(graph, set(graph.places), graph.start)]
    parameters = translator.listed(function.parameters + function.hidden)
    return _helpers(function).setdefault(closure, translator.function(parameters, body))


def translated(expr: Expr, names: tuple[str, ...], closure: Closures) -> Callable[..., Value]:
    """The result is a Python function of the variables `names`. It may raise `Unusual`, and an error in a function that
    it calls does not point at the call.
    """
    translator = Translator(closure)
    return translator.function(translator.listed(names), [f"return {translator.value(expr)}"])
