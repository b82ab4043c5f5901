"""Python's functions and methods are written in Oddly, and each call of one is replaced by its body.

So `range(n)` is lowered just as `0..n - 1` is, and every later pass sees only the spelling that it already knows. The
body takes the span of the call, so that an error in it points at the program.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from oddly.base import Span, derived
from oddly.ir.arguments import matched
from oddly.ir.core import Let
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.lower.library import MACROS
from oddly.lower.scope import Callee, Scope
from oddly.syntax import tree
from oddly.syntax.habits import MODULES

Arguments = Mapping[str, Expr | Callee]


def is_macro(definition: tree.Define) -> bool:
    source = definition.span.source
    return source.library and source.name in MACROS and not isinstance(definition.body, tuple)


def takes_generator(definition: tree.Define) -> bool:
    """In Python, such a function would take only as many items as it needs, and leave the rest."""
    return is_macro(definition) and any(parameter.name == "generator" for parameter in definition.parameters or ())


def arguments_of(
    scope: Scope, definition: tree.Define, span: Span, given: Sequence[tree.Argument], keep: Callable[[Expr], Expr]
) -> dict[str, Expr | Callee]:
    """Each argument is lowered. One that the body might not evaluate exactly once is first given to `keep`."""
    parameters = {parameter.name: parameter.default for parameter in definition.parameters or ()}
    defaults = {name: _moved(default, span, {}) for name, default in parameters.items() if default}
    shown = definition.name.replace("_", ".", 1) if definition.name.startswith(MODULES) else definition.name
    names = [name for name in parameters if name != "self"]
    bound: dict[str, Expr | Callee] = {}
    for name, node in (defaults | matched(shown, span, names, defaults, given)).items():
        if name in _called(definition) and (callee := scope.callee(node)):
            bound[name] = callee
        else:
            bound[name] = kept(definition, name, scope.lower(node), keep)
    return bound


def kept(definition: tree.Define, name: str, value: Expr, keep: Callable[[Expr], Expr]) -> Expr:
    return value if isinstance(value, Const | Var) or _mentions(definition).count(name) == 1 else keep(value)


def expanded(
    scope: Scope, definition: tree.Define, span: Span, given: Sequence[tree.Argument], receiver: Expr | None = None
) -> Expr:
    lets: list[tuple[str, Expr]] = []

    def keep(value: Expr) -> Expr:
        lets.append((name := fresh(), value))
        return Var(value.span, name)

    own = {"self": kept(definition, "self", receiver, keep)} if receiver else {}
    assert not isinstance(definition.body, tuple)
    body = filled(scope, definition.body, span, own | arguments_of(scope, definition, span, given, keep))
    for name, value in reversed(lets):
        body = Let(span, name, value, body)
    return body


def filled(scope: Scope, body: tree.Expression, span: Span, arguments: Arguments) -> Expr:
    """A piece of a macro is lowered with these arguments. Its other names are the library's, never the program's."""
    return scope.in_library().lower(_moved(body, span, arguments))


def _moved(node: tree.Expression, span: Span, arguments: Arguments) -> tree.Expression:
    match node:
        case tree.Name(name=name) if name in arguments:
            return tree.Lowered(span, arguments[name])
        case tree.Call(function=function) if function.name in arguments:
            node = tree.Method(span, function, "", node.arguments)
    return replace(tree.rebuilt(node, lambda part: _moved(part, span, arguments)), span=span)


@derived
def _called(definition: tree.Define) -> set[str]:
    calls = [node for node in tree.walk(definition) if isinstance(node, tree.Call)]
    keys = [value for call in calls for label, value in call.arguments if label == "key"]
    return {name.name for name in (*[call.function for call in calls], *keys) if isinstance(name, tree.Name)}


@derived
def _mentions(node: tree.Node) -> list[str]:
    """The result lists each mention of a name, and lists it twice where it may be evaluated any number of times."""
    if isinstance(node, tree.Name):
        return [node.name]
    first = node.clauses[0].items if isinstance(node, tree.Comprehension) else None
    names = [name for part in tree.parts_of(node) for name in _mentions(part)]
    if first:
        return names + [name for name in names if name not in _mentions(first)]
    return names * 2 if isinstance(node, tree.Conditional | tree.Lambda) else names
