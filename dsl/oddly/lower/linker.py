"""Lowers each function when it is first needed, and works out what calling it can do."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from oddly.base.errors import OddlyError
from oddly.ir import core, graph
from oddly.ir.core import TOP, Expr
from oddly.ir.graph import Function
from oddly.ir.model import Model
from oddly.lower.expressions import Scope
from oddly.lower.library import library_definition
from oddly.lower.names import Known, Names, Rolled
from oddly.lower.refusals import check_questions
from oddly.lower.statements import Body, only_tail_calls, targets_of
from oddly.syntax import tree

MODEL = "#model"
# A function, with what each top-level name that it depends on meant when it was lowered.
Lowered = dict[tree.Define, tuple[Function, dict[str, tuple[object, object]]]]

_LIBRARY: Lowered = {}
_LIBRARY_LOCK = threading.RLock()


class Globals:
    """The top level as one function sees it. It remembers what it was asked, so that it is known when that changes."""

    def __init__(self, linker: Linker) -> None:
        self.linker, self.names = linker, linker.names
        self.asked: set[str] = set()

    def variable(self, name: str) -> Known | Rolled | None:
        self.asked.add(name)
        return self.names.variables.get(name)

    def defines(self, name: str) -> bool:
        self.asked.add(name)
        return self.names.definition(name) is not None

    def function(self, name: str) -> Function | None:
        self.asked.add(name)
        definition = self.names.definition(name)
        return self.linker.function(definition) if definition else None

    def model(self) -> Model:
        self.asked.add(MODEL)
        return self.names.model

    def everything(self) -> set[str]:
        return self.names.everything()

    def anonymous(self, function: Function) -> None:
        self.linker.new[function] = self


class Linker:
    """For one top level. `lowered` outlives it, so that a function, and all that is remembered of it, can be reused."""

    def __init__(self, names: Names, lowered: Lowered) -> None:
        self.names, self.lowered = names, lowered
        self.found: dict[tree.Define, Function] = {}
        self.new: dict[Function, Globals] = {}
        self.waiting: list[tuple[tree.Define, Function]] = []

    def meaning(self, name: str) -> tuple[object, object]:
        if name == MODEL:
            return self.names.model, None
        return self.names.variables.get(name), self.names.definitions.get(name)

    def function(self, definition: tree.Define) -> Function:
        if definition in self.found:
            return self.found[definition]
        if definition.span.source.library and self.lowered is not _LIBRARY:
            return library_function(definition)
        function, meanings = self.lowered.get(definition, (None, {}))
        if function and all(a is b for name, old in meanings.items() for a, b in zip(old, self.meaning(name))):
            self.found[definition] = function
            return function
        parameters = definition.parameters or ()
        names, dice = [p.name for p in parameters], [p.dice for p in parameters]
        function = Function(definition.name, definition.span, names, dice)
        function.is_recipe = definition.parameters is None
        self.found[definition], self.new[function] = function, Globals(self)
        # Calls need to know at once which parameters have defaults, and a default may itself call this function.
        for parameter in parameters:
            if parameter.default:
                function.defaults[parameter.name] = self.default(function, parameter.name, parameter.default)
        self.waiting.append((definition, function))
        return function

    def default(self, function: Function, name: str, node: tree.Expression) -> Expr:
        for part in tree.walk(node):
            if isinstance(part, tree.Name) and part.name in function.parameters and part.name != name:
                hint = f"Write `{name} = none`, and work it out inside the function."
                raise OddlyError(f"A default cannot read the parameter `{part.name}`.", hint, part.span)
        return Scope(self.new[function]).lower(node)

    def lower(self, definition: tree.Define, function: Function, *, as_loop: bool = False) -> None:
        written = definition.body
        block = written if isinstance(written, tuple) else (tree.Return(definition.span, written),)
        body = Body(scope := Scope(self.new[function]), function, as_loop=as_loop)
        assigned = list(targets_of(block))
        body.homes = {name: name for name in (*function.parameters, *dict(assigned))}
        scope.variables, scope.sure = dict(body.homes), set(function.parameters)
        scope.dice = {name for name, dice in zip(function.parameters, function.dice) if dice}
        doubtful = {name for name, value in assigned if not is_data(value, scope.top)}
        scope.data = scope.dice | (body.homes.keys() - doubtful - set(function.parameters))
        start = definition.span.start + definition.span.text.index(definition.name, 3)
        body.whole_function(function.name, definition.span._replace(start=start, end=start + len(function.name)), block)
        function.graph = body.assembler.finish()
        if not as_loop and only_tail_calls(function):
            self.lower(definition, function, as_loop=True)

    def finish(self) -> None:
        while self.waiting:
            self.lower(*self.waiting.pop())
        for function in self.new:
            function.callees = set(_callees(function))
        while any([_summarise(function) for function in reversed(self.new)]):  # noqa: C419
            pass
        for function in self.new:
            check_questions(function, self.names)
        known = dict(self.lowered.values())
        for definition, function in self.found.items():
            if function in self.new:
                reached = called_from(function)
                function.recursive = function in reached
                asked = [self.new[f].asked if f in self.new else known.get(f, ()) for f in (function, *reached)]
                self.lowered[definition] = function, {name: self.meaning(name) for names in asked for name in names}
        self.new = {}


def library_function(definition: tree.Define) -> Function:
    with _LIBRARY_LOCK:
        if definition not in _LIBRARY:
            linker = Linker(Names(), _LIBRARY)
            linker.function(definition)
            linker.finish()
        return _LIBRARY[definition][0]


def is_data(value: tree.Expression | None, top: Globals) -> bool:
    """Whether a variable that is given this certainly holds no function, so that a call by its name can skip it."""
    if isinstance(value, tree.Dice):
        return not any(isinstance(node, tree.Name) for node in tree.walk(value.faces))
    if isinstance(value, tree.Call):
        name = value.function.name
        own = top.defines(name) and top.names.definition(name) is not library_definition(name)
        return name != "get" and not own
    return value is not None and not isinstance(value, tree.Name | tree.Index | tree.Conditional | tree.Given)


def _expressions(function: Function) -> list[Expr]:
    return [function.graph.code[place].value for place in function.graph.reachable([function.graph.start])]


def _callees(function: Function) -> Iterator[Function]:
    for expr in (*_expressions(function), *function.defaults.values()):
        yield from (node.function for node in expr.walk() if isinstance(node, core.Call | core.Reference))


def called_from(function: Function) -> set[Function]:
    reached, pending = set[Function](), [function]
    while pending:
        more = pending.pop().callees - reached
        reached |= more
        pending += more
    return reached


def _summarise(function: Function) -> bool:
    """Bring its effects and hidden variables up to date with those of its callees, and say whether they changed."""
    code, before = function.graph.code, dict(vars(function))
    function.effects, function.hidden = _summary_of_all(_expressions(function))
    if any(isinstance(code[place], graph.Reject) for place in function.graph.reachable([function.graph.start])):
        function.effects |= core.RANDOM | core.OBSERVES
    effects, hidden = _summary_of_all(function.defaults.values())
    function.effects_as_value = function.effects | effects
    function.hidden_as_value = tuple(sorted({*function.hidden, *hidden}))
    return before != vars(function)


def _summary_of_all(exprs: Iterable[Expr]) -> tuple[int, tuple[str, ...]]:
    effects, hidden = 0, set[str]()
    for more, names in map(_summary, exprs):
        effects, hidden = effects | more, hidden | names
    return effects, tuple(sorted(name for name in hidden if name.startswith(TOP)))


def _summary(expr: Expr) -> tuple[int, frozenset[str]]:
    """As `effects` and `free`, but remembering nothing, since the callees are not settled yet."""
    parts: Sequence[Any] = [_summary(part) for part in expr.parts]
    effects = 0
    for more, _ in parts:
        effects |= more
    return effects & expr.passes | expr.own_effects(), expr.reads(frozenset().union(*[names for _, names in parts]))
