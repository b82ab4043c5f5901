"""A `lambda` is written out at the place where it is called, if that is known. Otherwise it becomes a function.

Such a function has one more parameter for each variable around it that it reads, and its value carries what those
variables held when it was made. Python reads them when it is called, so a `lambda` that may be kept for later can
read only variables that are set once.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from oddly.base import OddlyError, Span, derived
from oddly.ir import core
from oddly.ir.arguments import function_call, matched
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.lower.given import free_names
from oddly.lower.scope import Scope
from oddly.syntax import tree

_made: Callable[[tree.Node], dict[object, tree.Define]] = derived(lambda node: {})


def find(scope: Scope, definition: tree.Define) -> None:
    """The scope of a function learns which variables are set only once, and which of those hold a `lambda`."""
    assigned = list(tree.targets_of([definition]))
    loops = [node for node in tree.walk(definition) if isinstance(node, tree.For | tree.While)]
    times = Counter([*(x.name for x in definition.parameters or ()), *(name for name, _ in assigned)])
    scope.steady = {name for name in times if times[name] == 1} - dict(tree.targets_of(loops)).keys()
    written = {name: value for name, value in assigned if isinstance(value, tree.Lambda) and times[name] == 1}
    for name, value in written.items():
        is_recursive = free_names(value, with_calls=True) & (written.keys() - scope.lambdas.keys())
        if not is_recursive and not any(parameter.default for parameter in value.parameters):
            scope.lambdas[name] = value


def applied(scope: Scope, node: tree.Lambda, span: Span, given: Sequence[tree.Argument], sight: dict[str, str]) -> Expr:
    """The body is lowered with the variables in `sight`, which are those of the place where it was written."""
    defaults = {parameter.name: parameter.default for parameter in node.parameters if parameter.default}
    bound = defaults | matched("lambda", span, [parameter.name for parameter in node.parameters], defaults, given)
    values = {name: scope.lower(argument) for name, argument in bound.items()}
    homes = {name: fresh(name) for name in values}
    if tree.Lambda not in map(type, tree.walk(node.body)):
        homes |= {name: x.name for name, x in values.items() if isinstance(x, Var) and not x.unsure}
    else:
        scope.steady |= set(homes.values())
    outer, scope.variables = scope.variables, sight | homes
    scope.sure |= set(homes.values())
    body = scope.lower(node.body)
    scope.variables = outer
    for name, value in reversed(values.items()):
        if not core.is_var(value, homes[name]):
            body = core.Let(body.span, homes[name], value, body)
    return body


def as_value(scope: Scope, node: tree.Lambda, *, kept: bool) -> Expr:
    span, own = node.span, [parameter.name for parameter in node.parameters]
    around = [name for name in _around(scope, node.body) if name not in own]
    for name in around if kept else ():
        if scope.variables[name] not in scope.steady:
            message = f"This `lambda` may be called after `{name}` has another value, so it has two readings."
            raise OddlyError(message, f"To keep the value that it has now, add the parameter `{name}={name}`.", span)
    values = {parameter.name: scope.lower(parameter.default) for parameter in node.parameters if parameter.default}
    values |= {name: scope.passed(tree.Name(span, name)) for name in around}
    dice = {name for name in around if isinstance(values[name], core.Mention)}

    def parameter(name: str) -> tree.Parameter:
        default = (core.Mention if name in dice else Var)(span, f"{name}#captured")
        return tree.Parameter(span, name, name in dice, tree.Lowered(span, default) if name in values else None)

    parameters = tuple(map(parameter, own + around))
    definition = _made(node).setdefault((*around, len(dice)), tree.Define(span, "lambda", parameters, node.body, ""))
    reference = core.Reference(span, scope.top.link(definition))
    if not values:
        return reference
    names = Const(span, tuple(f"{name}#captured" for name in values))
    carried = [Var(span, value.name) if name in dice else value for name, value in values.items()]  # type: ignore[attr-defined]
    return core.Op(span, "with captures", (reference, names, *carried))


def apart(scope: Scope, node: tree.Expression, changed: Sequence[str]) -> Expr:
    """An expression becomes the call of a function of its own, so that its changes to variables go no further."""
    span = node.span
    held = [name for name in changed if scope.has_variable(name)]
    given = {name: scope.passed(tree.Name(span, name)) for name in (*_around(scope, node), *held)}
    parameters = tuple(tree.Parameter(span, name, isinstance(x, core.Mention), None) for name, x in given.items())
    definition = _made(node).setdefault(tuple(given), tree.Define(span, "the question", parameters, node, ""))
    return function_call(scope.top.link(definition), span, list(given.items()))


def _around(scope: Scope, node: tree.Expression) -> list[str]:
    """The result has the variables in sight that the node reads or calls."""
    return sorted(name for name in free_names(node, with_calls=True) if name in scope.variables)
