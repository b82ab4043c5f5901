"""Lowers each function when it is first needed, and works out what calling it can do."""

import threading

from oddly.base import OddlyError
from oddly.ir import graph
from oddly.ir.effects import callees, reached_from, summarise
from oddly.ir.graph import Function
from oddly.ir.nodes import Const, Expr
from oddly.lower.expressions import Scope
from oddly.lower.library import library_definition
from oddly.lower.names import MODEL, Globals, Names
from oddly.lower.refusals import check_questions
from oddly.lower.statements import Body, targets_of
from oddly.syntax import tree

# A function, with what each top-level name that it depends on meant when it was lowered.
Lowered = dict[tree.Define, tuple[Function, dict[str, tuple[object, object]]]]

_LIBRARY: Lowered = {}
_LIBRARY_LOCK = threading.RLock()


class Linker:
    """For one top level. `lowered` outlives it, so that a function, and all that is remembered of it, can be reused."""

    def __init__(self, names: Names, lowered: Lowered) -> None:
        self.names, self.lowered = names, lowered
        self.found: dict[tree.Define, Function] = {}
        self.new: dict[Function, Globals] = {}
        self.waiting: list[tuple[tree.Define, Function]] = []

    def view(self) -> Globals:
        return Globals(self.names, self.function, self.new)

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
        start = definition.span.start + definition.span.text.index(definition.name, 3)
        span = definition.span._replace(start=start, end=start + len(definition.name))
        function = Function(definition.name, span, names, dice)
        function.is_recipe = definition.parameters is None
        self.found[definition], self.new[function] = function, self.view()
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

    def lower(self, definition: tree.Define, function: Function) -> None:
        written = definition.body
        block = written if isinstance(written, tuple) else (tree.Return(definition.span, written),)
        body = Body(scope := Scope(self.new[function]))
        assigned = list(targets_of(block))
        body.homes = {name: name for name in (*function.parameters, *dict(assigned))}
        scope.variables, scope.sure = dict(body.homes), set(function.parameters)
        scope.dice = {name for name, dice in zip(function.parameters, function.dice) if dice}
        doubtful = {name for name, value in assigned if not is_data(value, scope.top)}
        scope.data = scope.dice | (body.homes.keys() - doubtful - set(function.parameters))
        body.block(block)
        message = Const(function.span, f"`{function.name}` can reach its end without a `return`.")
        body.assembler.emit(graph.Fail, function.span, message, (), "Give every path a `return`.", False)
        function.graph = body.assembler.finish(function)

    def finish(self) -> None:
        while self.waiting:
            self.lower(*self.waiting.pop())
        for function in self.new:
            function.callees = callees(function.graph)
        alone = len(self.new) == 1 and not self.found  # a top-level statement, which nothing calls
        while any([summarise(function) for function in reversed(self.new)]) and not alone:  # noqa: C419
            pass
        for function in self.new:
            check_questions(function, self.names)
        known = dict(self.lowered.values())
        for definition, function in self.found.items():
            if function in self.new:
                reached = reached_from(function.callees)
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
