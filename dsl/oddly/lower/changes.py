"""A change is a part of an expression that gives a variable a new value. This module finds them by their spelling.

There are three kinds: `(x := e)`, a method such as `xs.append(x)`, and a call of a function that changes one of its
parameters. What is changed is a *place*, which is a variable or an item of one, however deep.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from oddly.base import derived
from oddly.ir.nodes import fresh
from oddly.lower import forms
from oddly.lower.given import free_names
from oddly.lower.library import method_definition, method_names
from oddly.lower.names import FORMS, Globals
from oddly.syntax import tree
from oddly.syntax.idioms import SYNONYMS


def root_of(node: tree.Node) -> str | None:
    """The result is the variable that a place is in, or `None` if the node is not a place."""
    while isinstance(node, tree.Index) or (isinstance(node, tree.Method) and node.name == "setdefault"):
        node = node.container if isinstance(node, tree.Index) else node.receiver
    return node.name if isinstance(node, tree.Name) else None


def is_fixed(node: tree.Node) -> bool:
    """A place is fixed if it is the same each time that it is evaluated, as long as no variable changes."""
    simple = tree.Name | tree.Index | tree.Literal | tree.Binary | tree.Unary
    return bool(root_of(node)) and all(isinstance(part, simple) for part in tree.walk(node))


def depth_of(node: tree.Node) -> int:
    return 1 + depth_of(node.container) if isinstance(node, tree.Index) else 0


def is_query(top: Globals, node: tree.Node) -> bool:
    name = node.function.name if isinstance(node, tree.Call) else ""
    usual = SYNONYMS.get(name, name)
    return usual in FORMS and usual not in forms.NOT_QUERIES and not top.is_own(name)


def places_changed_by(top: Globals, node: tree.Node) -> list[tree.Expression]:
    """The result has what the node itself changes, apart from anything that its parts do."""
    match node:
        case tree.Naming(target=target):
            return [target]
        case tree.For() if (source := source_of(node)) and source.name in dict(tree.targets_of(node.body)):
            return [tree.Index(node.span, source.place, tree.Literal(node.span, None))]
        case tree.Method(receiver=tree.Name(name=module), name=name, arguments=[(_, items)]) if (
            f"{module}_{name}" in method_names(changing=True)
        ):
            return [items]
        case tree.Show() if call := as_method(top, node):
            return places_changed_by(top, call)
        case tree.Method(receiver=receiver, name=name) if name in method_names(changing=True):
            return [receiver]
        case tree.Call(function=tree.Name(name=name)) if definition := top.own_definition(name):
            changed, names = changed_parameters(top, definition), _names(definition)
            labels = (label or "".join(names[place : place + 1]) for place, (label, _) in enumerate(node.arguments))
            return [x for label, (_, x) in zip(labels, node.arguments) if label in changed and root_of(x)]
    return []


def places_changed_in(top: Globals, node: tree.Node) -> Iterator[tree.Expression]:
    """The places that a node or any of its parts change are yielded. A query keeps its changes to itself."""
    for part, around in _candidates(node):
        if (places := places_changed_by(top, part)) and not any(is_query(top, outer) for outer in around):
            yield from (_behind(place, around) for place in places)


def places_written_in(top: Globals, node: tree.Node) -> Iterator[tree.Expression]:
    """Each place that is changed or assigned is yielded."""
    yield from places_changed_in(top, node)
    for part in tree.walk(node):
        if isinstance(part, tree.Assign):
            yield from part.target.items if isinstance(part.target, tree.ListOf) else [part.target]


def as_method(top: Globals, node: tree.Show) -> tree.Method | None:
    """Where no result can be shown, `shuffle(deck)` as a statement is Python's `random.shuffle(deck)`."""
    if isinstance(call := node.value, tree.Call) and not top.is_own(name := call.function.name):
        is_change = f"random_{name}" in method_names(changing=True)
        return tree.Method(call.span, tree.Name(call.span, "random"), name, call.arguments) if is_change else None
    return None


def is_pass(top: Globals, node: tree.Show) -> bool:
    word = node.value
    return isinstance(word, tree.Name) and word.name == "pass" and not (top.variable("pass") or top.defines("pass"))


def is_silent(top: Globals, node: tree.Expression, *, is_last: bool) -> bool:
    """A change at the top level is a result only if it has a value, and that of `xs.pop()` only at the very end."""
    if not places_changed_by(top, node):
        return False
    if isinstance(node, tree.Method):
        method = method_definition(node.name, len(node.arguments) + 1)
        return not (is_last and method and not is_procedure(method))
    return isinstance(node, tree.Call) and is_procedure(top.names.definitions[node.function.name])


def has_changes(top: Globals, node: tree.Node) -> bool:
    return any(places_changed_in(top, node))


def variables_changed_in(top: Globals, node: tree.Node) -> list[str]:
    return list(dict.fromkeys(filter(None, map(root_of, places_changed_in(top, node)))))


@derived
def _candidates(root: tree.Node) -> list[tuple[tree.Node, tuple[tree.Node, ...]]]:
    """The result has each node that may be a change, with the queries and the loops that are around it."""
    found, pending = list[tuple[tree.Node, tuple[tree.Node, ...]]](), [(root, tuple[tree.Node, ...]())]
    while pending:
        node, around = pending.pop()
        is_form = isinstance(node, tree.Call) and SYNONYMS.get(node.function.name, node.function.name) in FORMS
        if isinstance(node, tree.Naming | tree.Method | tree.Call | tree.For | tree.Show):
            found.append((node, around))
        if is_form or isinstance(node, tree.For | tree.Comprehension):
            around = (node, *around)
        pending += [(part, around) for part in reversed(tree.parts_of(node)) if not isinstance(node, tree.Lambda)]
    return found


def _behind(place: tree.Expression, around: Sequence[tree.Node]) -> tree.Expression:
    """A change to the variable of a loop is one to an item of what the loop goes through."""
    for node in around:
        for loop in reversed(node.clauses) if isinstance(node, tree.Comprehension) else [node]:
            if isinstance(loop, tree.For | tree.Clause) and root_of(place) in set(tree.roots_of(loop.target)):
                if (source := source_of(loop)) and source.name == root_of(place):
                    place = tree.Index(place.span, source.place, tree.Literal(place.span, None))
                elif isinstance(loop, tree.Clause):
                    place = tree.Literal(place.span, None)
    return place


class Source(NamedTuple):
    """A loop gives this `name` to each item of a `place`, and may have a target for its `key`."""

    name: str
    place: tree.Expression
    key: tree.Name | None
    is_map: bool


def source_of(loop: tree.For | tree.Clause) -> Source | None:
    match loop.items:
        case (
            tree.Call(function=tree.Name(name=view), arguments=[(None, place)])
            | tree.Method(receiver=place, name=view, arguments=[])
        ):
            pass
        case place:
            view = ""
    if not is_fixed(place) or (isinstance(loop, tree.For) and rebound(loop) & set(tree.roots_of(loop.target))):
        return None
    match view, loop.target:
        case "" | "values", tree.Name(name=name):
            return Source(name, place, None, view == "values")
        case "enumerate" | "items", tree.ListOf(items=[tree.Name() as key, tree.Name(name=name)]):
            return Source(name, place, key, view == "items")
    return None


class Visited(tree.Index):
    """This is the item that the variable of a loop stands for."""


def by_keys(top: Globals, node: tree.For) -> tree.For:
    """A loop that changes its items goes through their keys instead, so that each is changed where it is."""
    span, source = node.span, source_of(node)
    written = [place for statement in node.body for place in places_written_in(top, statement)]
    if not source or source.name not in map(root_of, written):
        return node
    root, depth = root_of(source.place), depth_of(source.place)
    if any(
        root_of(x) in free_names(source.place) and (root_of(x) != root or depth_of(x) <= depth + 1) for x in written
    ):
        return node
    if _hidden_in(node.body) & {source.name, *free_names(source.place), *free_names(node.target)}:
        return node
    key = source.key or tree.Name(span, fresh())
    item = Visited(node.target.span, source.place, key)

    def in_place(part: Any) -> Any:
        if isinstance(part, tree.Name) and part.name == source.name:
            return replace(item, span=part.span)
        return tree.rebuilt(part, in_place) if source.name in free_names(part) else part

    keys = source.place if source.is_map else tree.Method(node.items.span, source.place, "_positions", ())
    named = tree.Assign(span, tree.Name(node.target.span, source.name), None, item)  # for after the loop
    return tree.For(span, key, keys, (named, *map(in_place, node.body)))


def _hidden_in(block: tree.Block) -> set[str]:
    """The result has the names to which a loop, a comprehension or a `lambda` in the block gives a meaning."""
    nodes = list(tree.walk(block))
    names = {name for node in nodes if isinstance(node, tree.For | tree.Clause) for name in tree.roots_of(node.target)}
    return names | {node.name for node in nodes if isinstance(node, tree.Parameter)}


@derived
def rebound(node: tree.For | tree.Define) -> set[str]:
    """The result has the variables that the body gives a whole new value, as `=`, `+=` and `for` do."""

    def whole(target: tree.Node) -> Iterator[str]:
        if isinstance(target, tree.Name):
            yield target.name
        for part in tree.parts_of(target) if isinstance(target, tree.ListOf | tree.Starred) else ():
            yield from whole(part)

    setters = (x for x in tree.walk(node.body) if isinstance(x, tree.Assign | tree.For | tree.Naming))
    return {name for x in setters for name in whole(x.target)}


def _names(definition: tree.Define) -> list[str]:
    return [parameter.name for parameter in definition.parameters or ()]


def changed_parameters(top: Globals, root: tree.Define) -> list[str]:
    """The result has the parameters whose changes the caller is to see. One that is given a new value is not such.

    An assignment to an item counts too in a function that returns nothing, which could have no other purpose. As
    functions may call each other, all that the root can reach are gone through until no more are found.
    """
    table, reached = top.changed, [root]
    if root in table:
        return table[root]
    if not table and not any(map(_may_change, definitions := top.names.definitions.values())):
        table |= {definition: [] for definition in definitions}
        return []
    table[root] = []
    for definition in reached:
        for node, _ in _candidates(definition):
            if isinstance(node, tree.Call) and (callee := top.own_definition(node.function.name)):
                reached += [callee] * (callee not in table)
                table.setdefault(callee, [])

    def found(definition: tree.Define) -> list[str]:
        changed = {*variables_changed_in(top, definition)}
        changed |= dict(tree.targets_of([definition])).keys() if is_procedure(definition) else set()
        return [name for name in _names(definition) if name in changed and name not in rebound(definition)]

    while more := {definition: names for definition in reached if (names := found(definition)) != table[definition]}:
        table |= more
    return table[root]


@derived
def _may_change(definition: tree.Define) -> bool:
    """A function that only calls others can change a parameter only if one of those does."""
    return is_procedure(definition) or not all(isinstance(node, tree.Call) for node, _ in _candidates(definition))


@derived
def is_procedure(definition: tree.Define) -> bool:
    """A procedure is a function in braces that returns no value."""
    returns = (node.value for node in tree.walk(definition) if isinstance(node, tree.Return))
    return isinstance(definition.body, tuple) and all(isinstance(x, tree.Literal) and x.value is None for x in returns)


class Counted(tree.Parameter):
    """This parameter stands for a variable of the caller's that holds a `Counter`."""


_variants: Callable[[tree.Define], dict[object, tree.Define]] = derived(lambda definition: {})


def giving_back(definition: tree.Define, changed: tuple[str, ...], counted: frozenset[str]) -> tree.Define:
    """The result is the same function, but it returns a list of its value and then each `changed` parameter.

    The parameters that are `counted` are marked as such, so that a change means the same there as in the caller.
    """

    def returning(node: Any) -> Any:
        if isinstance(node, tree.Return):
            names = [tree.Name(node.span, name) for name in changed]
            return tree.Return(node.span, tree.ListOf(node.value.span, (node.value, *names)))
        return tree.rebuilt(node, returning) if isinstance(node, tree.If | tree.While | tree.For) else node

    if (key := (changed, counted)) not in (variants := _variants(definition)):
        parameters = (
            Counted(x.span, x.name, x.dice, x.default) if x.name in counted else x for x in definition.parameters or ()
        )
        block = (*block_of(definition), tree.Return(definition.span, tree.Literal(definition.span, None)))
        variants[key] = replace(definition, parameters=tuple(parameters), body=tuple(map(returning, block)))
    return variants[key]


def block_of(definition: tree.Define) -> tree.Block:
    body = definition.body
    return body if isinstance(body, tuple) else (tree.Return(definition.span, body),)
