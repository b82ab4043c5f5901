"""The core forms change no variable, so the changes in an expression are made by instructions that come before it.

Python's order is kept. Whatever is evaluated before a change is first put in a variable of its own, and a part that
may be skipped or repeated becomes a branch or a loop.
"""

from dataclasses import replace
from typing import Any, Protocol

from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.arguments import function_call, matched
from oddly.ir.assembler import Assembler
from oddly.ir.nodes import Expr, fresh
from oddly.lower import calls, changes, dotted, macros
from oddly.lower.expressions import Expressions
from oddly.lower.given import free_names
from oddly.lower.names import FORMS
from oddly.lower.sorts import COUNTER, sort_of
from oddly.syntax import tree


class Body(Protocol):
    scope: Expressions
    assembler: Assembler
    homes: dict[str, str]
    in_function: bool

    def statement(self, node: tree.Statement) -> None: ...

    def value(self, node: tree.Expression) -> Expr: ...

    def condition(self, node: tree.Expression) -> Expr: ...

    def temporary(self, span: Span) -> tree.Name: ...

    def assign(self, target: tree.Expression, value: Expr) -> None: ...

    def update(
        self, place: tree.Expression, old: Expr, new: Expr, span: Span, *, shared: bool = False, takes: bool = False
    ) -> None: ...


def hoisted(body: Body, node: Any, *, tested: bool = False) -> Any:
    """The changes in a node are emitted, and the result is what is left of it. It is `tested` if it is a condition."""
    span, top = node.span, body.scope.top
    if not changes.has_changes(top, node):
        return node
    match node:
        case tree.Naming(target=target, value=value):
            body.assign(target, body.value(value))
            return target
        case tree.Method() | tree.Call() if changes.places_changed_by(top, node):
            if (result := made(body, node)) is None:
                hint = "Make it a statement of its own, and use the variable afterwards."
                raise OddlyError(f"`{span.text}` changes a variable, and has no value.", hint, span)
            return result
        case tree.Unary(operator="not"):
            return replace(node, operand=hoisted(body, node.operand, tested=True))
        case tree.Binary(operator="and" | "or", left=left, right=right) if changes.has_changes(top, right):
            result = body.temporary(span)
            first = tree.Lowered(span, body.condition(left)) if tested else left
            body.statement(tree.Assign(span, result, None, first))
            test = tree.Lowered(span, core.op("bool", body.scope.name(result)))
            second = tree.Conditional(span, right, tree.Literal(span, True), tree.Literal(span, False))
            rest = (tree.Assign(span, result, None, second if tested else right),)
            body.statement(tree.If(span, test, *((rest, ()) if node.operator == "and" else ((), rest))))
            return result
        case tree.Conditional(condition=condition, then=then, otherwise=otherwise):
            result = body.temporary(span)
            yes, no = ((tree.Assign(span, result, None, side),) for side in (then, otherwise))
            body.statement(tree.If(span, condition, yes, no))
            return result
        case tree.Given(value=value, condition=condition) if body.in_function:
            body.statement(tree.Observe(span, condition))
            return hoisted(body, value, tested=tested)
        case tree.Comprehension():
            return _as_loop(body, node)
        case tree.Call(function=tree.Name(name="repeat" as name), arguments=[(None, count), (None, one)]) if (
            not top.is_own(name)
        ):
            rounds = tree.Range(span, tree.Literal(span, 1), count)
            clause = tree.Clause(span, tree.Name(span, fresh()), rounds, ())
            return _as_loop(body, tree.Comprehension(span, None, one, (clause,), False))
    return _in_order(body, node)


def _in_order(body: Body, node: tree.Node) -> Any:
    """The parts of a node are hoisted from left to right, up to the last that has a change."""
    top, parts = body.scope.top, tree.parts_of(node)
    changing = [part for part in parts if changes.has_changes(top, part)]
    if not changing:
        return node
    unrolled = _unrolled(body, node)
    for part in changing:
        if part in unrolled:
            raise calls.misplaced_change(next(x for x in tree.walk(part) if changes.places_changed_by(top, x)).span)
    changed, new = set(changes.variables_changed_in(top, node)), dict[tree.Node, tree.Node]()
    looks_inside = isinstance(node, tree.Call) and node.function.name in FORMS
    for part in parts[: parts.index(changing[-1])]:
        stays = isinstance(part, tree.Name) or looks_inside
        if part in unrolled and free_names(part) & changed:
            raise calls.misplaced_change(changing[-1].span)
        if part in changing or (part not in unrolled and (not stays or free_names(part) & changed)):
            new[part] = _saved(body, hoisted(body, part))
    new[changing[-1]] = hoisted(body, changing[-1])
    return tree.rebuilt(node, lambda part: new.get(part, part))


def _unrolled(body: Body, node: tree.Node) -> list[tree.Node]:
    """The result has the parts that are not simply evaluated once, in their turn."""
    match node:
        case tree.Rolls(one=one):
            return [one]
        case tree.Given(value=value, condition=condition):
            return [value, condition]
        case tree.Comparison(operands=operands):
            return list(operands[2:])
        case tree.Call(function=function, arguments=arguments):
            definition = body.scope.top.definition(function.name, len(arguments))
            parameters = (definition and definition.parameters) or ()
            stops_early = function.name in ("any", "all") or (definition and macros.takes_generator(definition))
            dice = {key for place, x in enumerate(parameters) if x.dice for key in (place, x.name)}
            return [function] + [
                x
                for place, (label, x) in enumerate(arguments)
                if (label or place) in dice or (stops_early and isinstance(x, tree.Comprehension) and x.lazy)
            ]
    return []


def _saved(body: Body, node: Any) -> Any:
    if isinstance(node, tree.Literal | tree.Lambda):
        return node
    if isinstance(node, tree.Starred | tree.Faces | tree.Suffix):
        return tree.rebuilt(node, lambda part: _saved(body, part))
    saved = body.assembler.assign(fresh(), body.scope.lower(node))
    body.scope.sorts[saved.name] = sort_of(body.scope, node)
    return tree.Lowered(node.span, saved)


def _as_loop(body: Body, node: tree.Comprehension) -> tree.Expression:
    span, scope = node.span, body.scope
    result = body.temporary(span)
    body.assign(result, core.Op(span, "list", ()))
    item = tree.ListOf(span, (node.key, node.element)) if node.key else node.element
    statement: tree.Statement = tree.Assign(span, result, "+", tree.ListOf(span, (item,)))
    items, first = {clause: clause.items for clause in node.clauses}, node.clauses[0]
    if _hides(node, first.items):
        items[first] = _saved(body, hoisted(body, first.items))
    for clause in reversed(node.clauses):
        for condition in reversed(clause.conditions):
            statement = tree.If(span, condition, (statement,), ())
        statement = tree.For(span, clause.target, items[clause], (statement,))
    outer, homes = dict(scope.variables), dict(body.homes)
    own = {name: fresh(name) for clause in node.clauses for name in tree.roots_of(clause.target)}
    scope.variables |= own
    body.homes |= own
    body.statement(statement)
    scope.variables, body.homes = outer, homes
    return tree.Lowered(span, core.op("map of pairs", scope.name(result))) if node.key else result


def _hides(node: tree.Comprehension, part: tree.Node) -> bool:
    return any(name in free_names(part) for clause in node.clauses for name in tree.roots_of(clause.target))


def made(body: Body, node: tree.Method | tree.Call) -> tree.Expression | None:
    """A call that changes a place is emitted. The result stands for its value, if it has one."""
    return _by_method(body, node) if isinstance(node, tree.Method) else _by_function(body, node)


def fixed(body: Body, place: tree.Expression) -> tree.Expression:
    """The result is the same place, with its keys evaluated."""
    if isinstance(place, tree.Index):
        container, key = fixed(body, place.container), body.value(place.key)
        return replace(place, container=container, key=tree.Lowered(key.span, body.assembler.simple(key)))
    if isinstance(place, tree.Method) and place.arguments:  # `m.setdefault(k, [])` makes sure of the place `m[k]`
        item = fixed(body, tree.Index(place.span, place.receiver, place.arguments[0].value))
        assert isinstance(item, tree.Index)
        arguments = (tree.Argument(None, item.key), *place.arguments[1:])
        made(body, replace(place, receiver=item.container, arguments=arguments))
        return item
    return place


def _by_method(body: Body, written: tree.Method) -> tree.Expression | None:
    scope, span = body.scope, written.span
    definition, node = dotted.resolved(scope, written)
    if not (definition and isinstance(definition.body, tuple)):
        return _in_order(body, written)  # type: ignore[no-any-return]
    has_value = isinstance(definition.body[-1], tree.Return)
    if changes.root_of(node.receiver):
        place = fixed(body, node.receiver)
    elif has_value:
        body.assign(place := body.temporary(span), body.value(node.receiver))
    else:
        message = f"`{node.name}` changes a variable, and `{node.receiver.span.text}` is not one."
        raise OddlyError(message, "Give it a name first.", span)
    if node.name == "update" and sort_of(scope, place) == COUNTER:
        raise calls.not_for_counters(span)
    arguments = _arguments(body, node, [place])
    given = macros.arguments_of(scope, definition, span, arguments, body.assembler.simple)
    old = given["self"] = scope.lower(place)
    for statement in definition.body:
        assert isinstance(statement, tree.Assign | tree.Return)
        value = macros.filled(scope, statement.value, span, given)
        if isinstance(statement, tree.Return):
            return tree.Lowered(span, body.assembler.simple(value))
        if (name := changes.root_of(statement.target) or "") == "self":
            body.update(place, old, value, span, shared=True, takes="taken" in given)
            given["self"] = scope.lower(place)
        else:
            given[name] = body.assembler.assign(fresh(), value)
    return None


def _arguments(body: Body, node: tree.Method | tree.Call, places: list[tree.Expression]) -> tuple[tree.Argument, ...]:
    """The arguments are hoisted. None may rearrange what one of the `places` is an item of."""
    rest = tree.Method(node.span, tree.Literal(node.span, None), "", node.arguments)
    for other in changes.places_changed_in(body.scope.top, rest):
        for place in places:
            if changes.root_of(other) == changes.root_of(place) and changes.depth_of(other) < changes.depth_of(place):
                raise calls.misplaced_change(node.span)
    return _in_order(body, rest).arguments  # type: ignore[no-any-return]


def _by_function(body: Body, node: tree.Call) -> tree.Expression | None:
    """A variant of the function is called that gives back its changed parameters, and they are put in their places."""
    scope, span, name = body.scope, node.span, node.function.name
    definition, written = scope.top.own_definition(name), changes.places_changed_by(scope.top, node)
    assert definition
    places = {place: fixed(body, place) for place in written}
    held = tuple(tree.Argument(label, tree.Literal(span, None) if x in places else x) for label, x in node.arguments)
    for part in _unrolled(body, node):
        if changes.has_changes(scope.top, part):
            raise calls.misplaced_change(part.span)
    rest = _arguments(body, replace(node, arguments=held), list(places.values()))
    given = [(label, scope.passed(places.get(x, y))) for (label, x), (_, y) in zip(node.arguments, rest)]
    names = [parameter.name for parameter in definition.parameters or ()]
    changed = {p: places[x] for p, x in matched(name, span, names, names, node.arguments).items() if x in places}
    counted = frozenset(parameter for parameter, place in changed.items() if sort_of(scope, place) == COUNTER)
    function = scope.top.link(changes.giving_back(definition, tuple(changed), counted))
    function.changed = tuple(changed)
    results = body.assembler.assign(fresh(), function_call(function, span, given))
    for position, place in enumerate(changed.values(), 1):
        body.update(place, scope.lower(place), core.op("item", results, position), span)
    return None if changes.is_procedure(definition) else tree.Lowered(span, core.op("item", results, 0))
