"""Code that is run very often is translated into Python functions.

A function's source is made only of the translator's own words: a program's variables are numbered, and its constants,
but for small whole numbers, are in a table. So no text of a program ever becomes Python source. Plain values take the
`quick_forms`, and all else the row of the table of operations. This translator is for code without chance.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from oddly.analysis.ranges import ANY, Range
from oddly.base import LimitError, OddlyError, Span, derived
from oddly.engine.quick_forms import CHANGES, IN_BOUNDS, LOOKS, NAMES, QUICK, SURE, TESTS, Form, most_items, settled
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.graph import Assign, Branch, Function, Graph, Head, Return, Tally
from oddly.ir.loops import loops_of
from oddly.ir.nodes import ASKS, Const, Expr, Var
from oddly.maths.splits import Split
from oddly.optimise.passes.pipeline import body_of
from oddly.values import coercion
from oddly.values.buffers import frozen, thawed
from oddly.values.sizes import LONG_LIST, SHORT_LIST
from oddly.values.value import UNSET, Value

Closures = Callable[[Expr], Callable[[Env], Value]]
Lines = list[str]
DEEPEST = 30  # an expression below this is left to its closure, as Python's compiler recurses
INDEXING = ("item", "with item", "without item")


class Unusual(Exception):
    """Translated code has come to an instruction that it leaves to the interpreter."""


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
    """A translator builds one Python function. It calls `closure` for any expression that it has no form for."""

    def __init__(self, closure: Closures) -> None:
        self.closure, self.place = closure, 0
        self.catches = False  # whether an `IndexError` is caught around the code that is being made
        self.buffered: set[str] = set()  # the variables that hold buffers
        self.copies: list[tuple[str, int]] = []  # each place where one of those is needed as a whole
        self.table: dict[str, Any] = NAMES | {x.__name__: x for x in (LimitError, OddlyError, Split, Unusual)}
        self.locals: dict[object, str] = {}
        self.ranges: dict[Expr, Range] = {}  # of the expressions about which something is known
        self.safe: set[Expr] = set()  # those of them that cannot themselves fail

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

    def with_buffers(self, graph: Graph, places: Collection[int], start: int, fits: Callable[[Assign], bool]) -> Lines:
        """The result has the `statements`, in which a variable is `buffered` if a loop changes it in a way that `fits`.
        Copying a buffer takes time, so it must be changed in more loops at once than it is needed as a whole.
        """

        def depth(place: int) -> int:
            return sum(place in loop.inside for loop in loops_of(graph).values())

        changes = {place: x for place in places if type(x := graph.code[place]) is Assign and changes_of(x) and fits(x)}
        deepest = dict(sorted((change.name, depth(place)) for place, change in changes.items()))
        self.buffered = {name for name in deepest if deepest[name]}
        while True:
            lines = self.statements(graph, places, start)
            if not (costly := {x for x, place in self.copies if x in self.buffered and depth(place) >= deepest[x]}):
                return lines
            self.buffered -= costly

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
            instruction, lines, self.place = graph.code[place], self.arrival(place), place
            if isinstance(instruction, Branch):
                lines += self.branch(instruction.value)
                yes, no = (indented(onward(target, depth + 1)) for target in instruction.targets)
                return [*lines, *yes, "else:", *no]
            if type(instruction) is Assign:
                lines += (
                    []
                    if graph.is_idle(place)
                    else self.hopeful(instruction.value, partial(self.assignment, instruction))
                )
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

    def hopeful(self, expr: Expr, make: Callable[[], Lines]) -> Lines:
        """The result has the lines that are made for the expression. If it has no effects, they need not check its
        indexes: where one is out of bounds, its closure works it out again, and raises the error.
        """
        self.catches = not expr.effects and any(core.is_op(x, *INDEXING) and x not in self.safe for x in expr.walk())
        lines, catches, self.catches = make(), self.catches, False
        if not catches:
            return lines
        copies = self.copies.copy()
        again, self.copies = self.left(expr), copies
        return ["try:", *indented(lines), f"except IndexError: {again}; raise"]

    def branch(self, condition: Expr) -> Lines:
        *before, last = lines = self.hopeful(condition, lambda: [f"holds = {self.test(condition)}"])
        return [*lines, "if holds:"] if before else [f"if {last.removeprefix('holds = ')}:"]

    def assignment(self, instruction: Assign) -> Lines:
        value, own = instruction.value, self.local(instruction.name)
        if instruction.name not in self.buffered:
            return [f"{own} = {self.value(value)}"]
        if not (isinstance(value, core.Op) and (forms := changes_of(instruction))):
            is_list = self.ranges.get(value, ANY).kinds == {"list"}
            return [f"{own} = [*{self.value(value)}]" if is_list else f"{own} = {self.call(thawed, self.value(value))}"]
        given = [own, *[self.value(operand, 1) for operand in value.operands[1:]]]
        names = [x if x.isalnum() else self.local(object()) for x in given]
        lines = [f"{name} = {code}" for name, code in zip(names, given) if name != code]
        general = self.call(blamed(value.operation.run, value.span), self.call(frozen, own), *names[1:])
        ways = [(guards, code.format(*names)) for code, guards in self.usable(forms, value, names, 0)]
        ways.append(("True", f"{own} = {self.call(thawed, general)}"))
        return lines + [f"{'elif' if n else 'if'} {guards}: {code}" for n, (guards, code) in enumerate(ways)]

    def jump(self, graph: Graph, place: int) -> Lines:
        """These lines are for an instruction that neither assigns nor branches."""
        if isinstance(instruction := graph.code[place], Head):
            return [f"at = {instruction.targets[0]}", "continue"]
        return [f"return {self.value(instruction.value)}" if isinstance(instruction, Return) else "raise Unusual"]

    # Expressions

    def is_buffer(self, expr: Expr) -> bool:
        return isinstance(expr, Var) and expr.name in self.buffered and not expr.unsure

    def looked_into(self, expr: Expr, depth: int) -> str:
        """The result is code for the value of the expression, or for its buffer if it has one."""
        return self.local(expr.name) if isinstance(expr, Var) and self.is_buffer(expr) else self.value(expr, depth)

    def value(self, expr: Expr, depth: int = 0) -> str:
        """The result is Python code that can stand beside any operator."""
        match expr:
            case Const(value=value):
                return self.constant(value)
            case Var(name=name, unsure=False) if name in self.buffered:
                self.copies.append((name, self.place))
                own, held = self.local(name), self.ranges.get(expr, ANY)
                is_light = held.kinds == {"list"} and most_items(held.items) < LONG_LIST
                general = self.call(blamed(frozen, expr.span), own)
                return f"(tuple({own}) if {is_light} and len({own}) <= {SHORT_LIST} else {general})"
            case Var(name=name, unsure=False):
                return self.local(name)
            case Var(name=name):
                sure = self.value(Var(expr.span, name))
                return f"({sure} if {self.local(name)} is not {self.constant(UNSET)} else {self.left(expr)})"
            case _ if depth >= DEEPEST:
                pass
            case core.If(condition=condition, then=then, otherwise=otherwise):
                test = self.test(condition, depth + 1)
                return f"({self.value(then, depth + 1)} if {test} else {self.value(otherwise, depth + 1)})"
            case core.Let(name=name, value=value, body=body):
                return f"({self.named(name, self.value(value, depth + 1))} and {self.value(body, depth + 1)})"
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
        given = (*call.arguments, *(Var(call.span, name) for name in function.hidden))
        return self.call(helper, *[self.value(x, depth + 1) for x in given])

    def test(self, expr: Expr, depth: int = 0) -> str:
        """The result is Python code that is true if the expression is."""
        if isinstance(expr, core.If) and depth < DEEPEST:
            test, then, otherwise = [self.test(part, depth + 1) for part in expr.parts]
            return f"({then} if {test} else {otherwise})"
        if not (isinstance(expr, core.Op) and expr.name in TESTS and depth < DEEPEST):
            expr = core.op("truth", expr)
        elif expr.name in ("not", "truth") and core.is_op(expr.operands[0], *TESTS):
            return f"({'not ' * (expr.name == 'not')}{self.test(expr.operands[0], depth + 1)})"
        return self.operation(expr, depth, as_test=True)

    def named(self, name: object, value: str) -> str:
        """The result is code that gives a variable this value, and is always true."""
        return f"({self.local(name)} := {value}) is {self.local(name)}"

    def operation(self, expr: core.Op, depth: int, *, as_test: bool) -> str:
        """The result is code such as `a + 1 if (a := ...) is a and type(a) is int else add(a, 1)`. A guard that reads
        only constants, or that a range settles, is decided now.
        """
        forms = QUICK.get((expr.name, len(expr.operands)), [])
        own = LOOKS.get(expr.name) if forms else None
        operands = [(self.looked_into if n == own else self.value)(x, depth + 1) for n, x in enumerate(expr.operands)]
        own = own if own is not None and self.is_buffer(expr.operands[own]) else None
        names = [x if x.isalnum() or not forms else self.local(object()) for x in operands]
        first = [f"({name} := {operand}) is {name}" for name, operand in zip(names, operands) if name != operand]
        whole = [self.call(frozen, name) if n == own else name for n, name in enumerate(names)]
        code = self.call(blamed(expr.operation.run, expr.span), *whole)
        code = self.call(blamed(coercion.truth, expr.span), code) if as_test else code
        for quick, guards in reversed(self.usable(forms, expr, names, own)):
            quick = f"TRUE if {quick} else FALSE" if expr.name in TESTS and not as_test else quick
            if guards == "True" and re.findall(r"\{(\d)\}", quick) == [*map(str, range(len(operands)))]:
                return f"({quick.format(*operands)})"  # which reads each operand once, and in order
            code = f"({quick.format(*names)}) if {guards} else {code}"
        return f"({' and '.join([*first, f'({code})'])})" if first else f"({code})"

    def usable(self, forms: list[Form], expr: core.Op, names: list[str], own: int | None) -> list[tuple[str, str]]:
        """The result has the code of each form that may apply, with a test of the guards that must be tried in each
        run. The operands have these `names`, and the one at the place `own` is a buffer.
        """
        is_sure, usable = expr.sure or expr in self.safe, []
        verdicts = {SURE: is_sure, IN_BOUNDS: is_sure or self.catches}
        for place, (name, operand) in enumerate(zip(names, expr.operands) if forms else ()):
            verdicts |= settled(name, self.ranges.get(operand, ANY), is_buffer=place == own)
        for code, guards in forms:
            left = []
            for guard in (guard.format(*names) for guard in guards):
                guard = guard if own is None else guard.replace(f"({names[own]}) is tuple", f"({names[own]}) is list")
                if guard not in verdicts and re.search(r"\b(v\d|found)", guard):
                    left.append(guard)
                elif not (verdicts[guard] if guard in verdicts else eval(guard, self.table)):
                    break
            else:
                usable.append((code, " and ".join(left) or "True"))
                if not left:
                    break
        return usable


def changes_of(instruction: Assign) -> list[Form]:
    """The result has the forms that do the assignment in place, if it makes a variable from its own old value."""
    value = instruction.value
    is_own = isinstance(value, core.Op) and value.operands and core.is_var(value.operands[0], instruction.name)
    return CHANGES.get(value.name, []) if isinstance(value, core.Op) and is_own else []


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
