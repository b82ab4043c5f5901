"""This module finds what a name after a dot means: a method, or something of one of Python's modules or types."""

from oddly.base import OddlyError, Span
from oddly.ir.nodes import Expr
from oddly.lower import macros
from oddly.lower.library import method_definition
from oddly.lower.scope import Scope
from oddly.syntax import idioms, tree
from oddly.syntax.habits import MODULES


def module_of(scope: Scope, node: tree.Expression) -> str | None:
    """The name of one of Python's modules stands for that, unless the program has a use of its own for it."""
    return node.name if isinstance(node, tree.Name) and node.name in MODULES and not scope.knows(node.name) else None


def resolved(scope: Scope, node: tree.Method) -> tuple[tree.Define | None, tree.Method]:
    """The results are the method's definition, if it has one, and the call with its true receiver before the dot."""
    owner, name, given = node.receiver, node.name, node.arguments
    if module := module_of(scope, owner):
        definition = method_definition(f"{module}_{name}", len(given))
        is_method = definition and given and any(parameter.name == "self" for parameter in definition.parameters or ())
        return definition, tree.Method(node.span, given[0].value, name, given[1:]) if is_method else node
    if isinstance(owner, tree.Index) and module_of(scope, owner.container):  # as in `itertools.chain.from_iterable`
        return method_definition(f"{tree.field_of(owner)}_{name}", len(given)), node
    if isinstance(owner, tree.Name) and not scope.has_variable(owner.name) and not scope.top.is_own(owner.name):
        if definition := method_definition(f"{owner.name}_{name}", len(given)):  # as in `dict.fromkeys(xs)`
            return definition, node
        if scope.knows(owner.name) and not _is_recipe(scope, owner.name) and given:  # as in `str.upper(x)`
            node = tree.Method(node.span, given[0].value, name, given[1:])
    return method_definition(name, len(node.arguments) + 1), node


def _is_recipe(scope: Scope, name: str) -> bool:
    return (definition := scope.top.definition(name)) is not None and definition.parameters is None


def uniform_test(scope: Scope, node: tree.Comparison) -> tree.Expression | None:
    """`random.random()` has no exact outcomes, but whether it is below a number has. The result says that instead."""
    if node.operators not in (("<",), ("<=",), (">",), (">=",)):
        return None
    for side, (roll, limit) in zip("<>", (node.operands, node.operands[::-1])):
        match roll:
            case tree.Method(receiver=owner, name="random", arguments=[]) if module_of(scope, owner):
                below = tree.Method(node.span, owner, "below", (tree.Argument(None, limit),))
                return below if side in node.operators[0] else tree.Unary(node.span, "not", below)
    return None


def constant_of(scope: Scope, module: str, name: str, span: Span) -> Expr:
    """`math.inf` is a number, and `math.floor` is a function as a value."""
    if (definition := method_definition(f"{module}_{name}", 0)) and not definition.parameters:
        return macros.expanded(scope, definition, span, ())
    if not (library := scope.in_library()).knows(name):
        raise OddlyError(f"Oddly has no `{module}.{name}`.", idioms.for_missing(module, name), span)
    return library.name(tree.Name(span, name))
