"""The linker lowers each function when it is first needed, and works out what calling it can do."""

import re
import threading
from copy import copy
from itertools import chain
from typing import NamedTuple

from oddly.base import OddlyError
from oddly.base.components import components
from oddly.ir import graph
from oddly.ir.effects import callees, summarise
from oddly.ir.graph import Function
from oddly.ir.nodes import Const, Expr
from oddly.lower import changes, lambdas, sorts
from oddly.lower.expressions import Expressions
from oddly.lower.macros import is_macro
from oddly.lower.names import MODEL, Globals, Names
from oddly.lower.refusals import check_questions
from oddly.lower.statements import Body
from oddly.syntax import tree


class Linked(NamedTuple):
    """A linked function keeps what each top-level name in it meant when it was lowered, and the functions it `uses`."""

    function: Function
    meanings: dict[str, tuple[object, object]]
    uses: dict[tree.Define, Function]


Lowered = dict[tree.Define, Linked]

_LIBRARY: Lowered = {}
_LIBRARY_LOCK = threading.RLock()


class Linker:
    """A linker serves one top level. `lowered` outlives it, so that functions and all that is cached are reused."""

    def __init__(self, names: Names, lowered: Lowered) -> None:
        self.names, self.lowered = names, lowered
        self.current: dict[tree.Define, Function] = {}
        self.stale: set[tree.Define] = set()
        self.new: dict[Function, Globals] = {}
        self.waiting: list[tuple[tree.Define, Function]] = []
        self.sorts: dict[tree.Define, str | None] = {}
        self.changed: dict[tree.Define, list[str]] = {}

    def view(self) -> Globals:
        return Globals(self.names, self)

    def meaning(self, name: str) -> tuple[object, object]:
        if name == MODEL:
            return self.names.model, None
        return self.names.variables.get(name), self.names.definitions.get(name)

    def function(self, definition: tree.Define) -> Function:
        if definition in self.current:
            return self.current[definition]
        if isinstance(definition.body, tree.Refusal):
            raise copy(definition.body.error)
        if definition.span.source.library and self.lowered is not _LIBRARY:
            return library_function(definition)
        if definition in self.lowered and definition not in self.stale:
            self.review(definition)
            if definition in self.current:
                return self.current[definition]
        parameters = definition.parameters or ()
        names, dice = [p.name for p in parameters], [p.dice for p in parameters]
        span = definition.span
        if named := re.compile(rf"\b{re.escape(definition.name)}\b").search(span.source.text, span.start, span.end):
            span = span._replace(start=named.start(), end=named.end())
        function = Function(definition.name, span, names, dice)
        function.is_recipe = definition.parameters is None
        self.current[definition], self.new[function] = function, self.view()
        # Calls need to know at once which parameters have defaults, and a default may itself call this function.
        for parameter in parameters:
            if parameter.default:
                function.defaults[parameter.name] = self.default(function, parameter.name, parameter.default)
        self.waiting.append((definition, function))
        return function

    def review(self, root: tree.Define) -> None:
        """A function that was lowered before is kept if neither its names nor what it uses have changed."""

        def open_uses(definition: tree.Define) -> list[tree.Define]:
            uses = self.lowered[definition].uses
            return [
                used for used in uses if used in self.lowered and used not in self.current and used not in self.stale
            ]

        for part in components([root], open_uses):
            kept = {definition: self.lowered[definition].function for definition in part}
            linked = [self.lowered[definition] for definition in part]
            meanings = (
                pair for x in linked for name, old in x.meanings.items() for pair in zip(old, self.meaning(name))
            )
            uses = ((kept.get(used) or self.current.get(used), old) for x in linked for used, old in x.uses.items())
            if all(a is b for a, b in chain(meanings, uses)):
                self.current |= kept
            else:
                self.stale.update(part)

    def default(self, function: Function, name: str, node: tree.Expression) -> Expr:
        for part in tree.walk(node):
            if isinstance(part, tree.Name) and part.name in function.parameters and part.name != name:
                hint = f"Write `{name} = none`, and work it out inside the function."
                raise OddlyError(f"A default cannot read the parameter `{part.name}`.", hint, part.span)
        return Expressions(self.new[function]).lower(node)

    def lower(self, definition: tree.Define, function: Function) -> None:
        block, top = changes.block_of(definition), self.new[function]
        scope = Expressions(top, is_library=definition.span.source.library)
        body, assigned = Body(scope, in_function=True), list(tree.targets_of(block))
        body.homes = {name: name for name in (*function.parameters, *dict(assigned))}
        scope.variables, scope.outermost, scope.sure = dict(body.homes), dict(body.homes), set(function.parameters)
        scope.dice = {name for name, dice in zip(function.parameters, function.dice) if dice}
        given = {x.name: sorts.COUNTER if isinstance(x, changes.Counted) else None for x in definition.parameters or ()}
        sorts.infer(scope, block, body.homes, given)
        lambdas.find(scope, definition)
        doubtful = {name for name, value in assigned if not is_data(value, scope.top)}
        scope.data = scope.dice | (body.homes.keys() - doubtful - set(function.parameters))
        body.by_reference = function.changed or changes.changed_parameters(top, definition)
        body.block(block)
        if changes.is_procedure(definition) and body.by_reference:
            body.statement(tree.Return(function.span, tree.Literal(function.span, None)))
        message = Const(function.span, f"`{function.name}` can reach its end without a `return`.")
        body.assembler.emit(graph.Fail, function.span, message, (), "Give every path a `return`.", False)
        function.graph = body.assembler.finish(function)

    def finish(self) -> None:
        while self.waiting:
            self.lower(*self.waiting.pop())
        for function in self.new:
            function.callees = callees(function.graph)
        for part in components(self.new, lambda function: function.callees & self.new.keys()):
            recursive = len(part) > 1 or part[0] in part[0].callees
            while any([summarise(function) for function in part]) and recursive:  # noqa: C419
                pass
            height = 1 + max((callee.height for function in part for callee in function.callees), default=0)
            for function in part:
                function.recursive, function.height = recursive, height
        for function in self.new:
            check_questions(function, self.names)
        for definition, function in self.current.items():
            if top := self.new.get(function):
                uses = {used: x for used, x in top.linked.items() if self.current.get(used) is x}  # not the library's
                self.lowered[definition] = Linked(function, {name: self.meaning(name) for name in top.asked}, uses)
        self.new = {}


def library_function(definition: tree.Define) -> Function:
    with _LIBRARY_LOCK:
        if definition not in _LIBRARY:
            linker = Linker(Names(), _LIBRARY)
            linker.function(definition)
            linker.finish()
        return _LIBRARY[definition].function


def is_data(value: tree.Expression | None, top: Globals) -> bool:
    """A variable that is given this value certainly holds no function, so a call by its name can pass it over."""
    if isinstance(value, tree.Dice):
        return not any(isinstance(node, tree.Name) for node in tree.walk(value.faces))
    if isinstance(value, tree.Call):
        definition = top.definition(name := value.function.name)
        return name != "get" and not top.own_definition(name) and not (definition and is_macro(definition))
    unknown = tree.Name | tree.Index | tree.Conditional | tree.Given | tree.Method | tree.Lambda | tree.Naming
    return value is not None and not isinstance(value, unknown) and getattr(value, "operator", "") != "or"
