"""This module lowers calls: of a variable, a definition, a form or a built-in, and of what follows a dot."""

from collections.abc import Sequence

from oddly.base import OddlyError, Span
from oddly.ir import core
from oddly.ir.arguments import builtin_call, by_key, function_call
from oddly.ir.core import If, Op
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.lower import forms, lambdas, macros
from oddly.lower.dotted import module_of, resolved
from oddly.lower.library import method_names
from oddly.lower.names import FORMS
from oddly.lower.scope import Callee, Scope
from oddly.syntax import idioms, tree
from oddly.values import texts
from oddly.values.operations import ASSOCIATES, BUILTINS, OPERATIONS


def call(scope: Scope, node: tree.Call) -> Expr:
    name, span = node.function.name, node.span
    if known := scope.lambdas.get(scope.variables.get(name, "")):
        return lambdas.applied(scope, known, span, node.arguments, scope.outermost)
    direct = scope.top.defines(name) or name in BUILTINS or name in FORMS
    if not scope.has_variable(name) and not direct:
        if (usual := idioms.SYNONYMS.get(name)) and not scope.top.is_own(usual):
            return _direct(scope, tree.Call(span, tree.Name(node.function.span, usual), node.arguments))
        return _private(scope, node)
    if scope.may_hold_function(name) or not direct:
        through = _through(scope, span, scope.name(node.function), node.arguments)
        if not direct or not isinstance(through.callee, Var | core.Mention):
            return through
        holds = Op(span, "is function", (Var(span, through.callee.name),))
        try:
            return If(span, holds, through, _direct(scope, node))
        except OddlyError:  # the arguments do not fit the other function of that name, so the variable is meant
            return through
    return _direct(scope, node)


def _private(scope: Scope, node: tree.Call) -> Expr:
    """The library may call any row of the table of operations, as `_as_set` for the row "as set"."""
    name, span = node.function.name, node.span
    if name in (forms.DEALT, forms.SHUFFLED) and len(node.arguments) == 2:
        count, deck = (scope.lower(argument) for _, argument in node.arguments)
        return core.Deal(span, count, deck, whole=name == forms.SHUFFLED)
    if scope.is_library and name == forms.COUNTED:
        return scope.lower(node.arguments[0].value)
    if scope.is_library and name.startswith("_"):
        return scope.op(span, name[1:].replace("_", " "), *[argument for _, argument in node.arguments])
    error = scope.unknown(node.function)
    error.hint = idioms.for_function(name, node.arguments) or error.hint
    raise error


def _lowered(scope: Scope, arguments: Sequence[tree.Argument]) -> list[tuple[str | None, Expr]]:
    return [(label, scope.passed(argument)) for label, argument in arguments]


def _through(scope: Scope, span: Span, function: Expr, arguments: Sequence[tree.Argument]) -> core.CallValue:
    given = _lowered(scope, arguments)
    return core.CallValue(span, function, tuple(value for _, value in given), tuple(label for label, _ in given))


def _direct(scope: Scope, node: tree.Call) -> Expr:
    name, span, arguments = node.function.name, node.span, node.arguments
    if not (definition := scope.top.definition(name, len(arguments))):
        return forms.lower(scope, node) if name in FORMS else _builtin(scope, node)
    if definition.parameters is None:
        raise OddlyError(f"`{name}` is a recipe, so it takes no brackets.", f"Write just `{name}`.", span)
    if any(isinstance(argument, tree.Starred) for _, argument in arguments):
        return _unpacked(scope, node, [parameter.name for parameter in definition.parameters])
    if macros.takes_generator(definition) and arguments and isinstance(held := arguments[0].value, tree.Name):
        message = f"`{held.name}` is a list here, so `{name}` would not move on through it."
        raise OddlyError(message, f"Write `{held.name}.pop(0)`.", span)
    if macros.is_macro(definition):
        return macros.expanded(scope, definition, span, arguments)
    return function_call(scope.top.link(definition), span, _lowered(scope, arguments))


def _unpacked(scope: Scope, node: tree.Call, parameters: Sequence[str]) -> Expr:
    """With a `*xs` among them, the arguments by position must fill all the parameters that are not given by name."""
    span, whole = node.span, Var(node.span, fresh())
    named = [argument for argument in node.arguments if argument.name]
    count = len(parameters) - len(named)
    items = scope.listed(span, [argument for label, argument in node.arguments if not label])
    parts = [tree.Argument(None, tree.Lowered(span, core.op("item", whole, place))) for place in range(count)]
    body = _direct(scope, tree.Call(span, node.function, (*parts, *named)))
    return core.Let(span, whole.name, core.op("unpack", items, count), body)


def _builtin(scope: Scope, node: tree.Call) -> Expr:
    name, span = node.function.name, node.span
    match node.arguments:  # `any` and `all` take from a generator only until they are decided
        case [(None, tree.Comprehension(lazy=True) as inner)] if name in ("any", "all"):
            return scope.comprehension(inner, name, lambda: scope.condition(inner.element))
    named = {label: argument for label, argument in node.arguments if label}
    rest = [argument for label, argument in node.arguments if not label]
    spread = any(isinstance(argument, tree.Starred) for argument in rest)
    if name == "product" and (spread or len(rest) > 1 or "repeat" in named) and named.keys() <= {"repeat"}:
        repeat = named.get("repeat") or tree.Literal(span, 1)
        return Op(span, "spread", (Const(span, "cartesian"), scope.listed(span, [repeat, *rest])))
    if spread and not named and "..." in BUILTINS[name].signature:
        return _spread(name, span, scope.listed(span, rest))
    if spread:
        return _unpacked(scope, node, BUILTINS[name].signature.split(", "))
    if f"{name} by key" in OPERATIONS and "key" in named and (key := scope.callee(named["key"])):
        given = _lowered(scope, [argument for argument in node.arguments if argument.name != "key"])
        return by_key(name, span, given, lambda x: key(named["key"].span, [tree.Argument(None, tree.Lowered(span, x))]))
    return builtin_call(name, span, _lowered(scope, node.arguments))


def _spread(name: str, span: Span, items: Expr) -> Expr:
    """A fold such as `max` takes the items as one list, unless there is only one, which is then the list to fold."""
    if ASSOCIATES not in BUILTINS[name].traits:
        return Op(span, "spread", (Const(span, name), items))
    whole = Var(span, fresh())
    is_alone = core.op("==", core.op("len", whole), 1)
    alone, together = (Op(span, name, (x,)) for x in (core.op("item", whole, 0), whole))
    return core.Let(span, whole.name, items, core.If(span, is_alone, alone, together))


def callee(scope: Scope, node: tree.Expression) -> Callee | None:
    """If the spelling of a function says which it is, the result lowers a call of it."""
    match node:
        case tree.Lowered(expr=known) if callable(known):  # the function is of another scope than its arguments
            return lambda span, given: known(span, _outside(scope, given))
        case tree.Lambda():
            return lambda span, given: lambdas.applied(scope, node, span, given, scope.variables)
        case tree.Name(name=name) if scope.variables.get(name) in scope.lambdas or not scope.has_variable(name):
            return lambda span, given: call(scope, tree.Call(span, node, tuple(given)))
        case tree.Index(container=owner) if (field := tree.field_of(node)) and (
            field in method_names() or field in texts.METHODS or module_of(scope, owner)
        ):
            return lambda span, given: method(scope, tree.Method(span, owner, field, tuple(given)))
    return None


def method(scope: Scope, node: tree.Method) -> Expr:
    definition, node = resolved(scope, node)
    owner, name, span, given = node.receiver, node.name, node.span, node.arguments
    if not name:
        known = callee(scope, owner)
        return known(span, given) if known else _through(scope, span, scope.lower(owner), given)
    if definition and isinstance(definition.body, tuple):
        raise misplaced_change(span)
    if definition:
        has_receiver = any(parameter.name == "self" for parameter in definition.parameters or ())
        return macros.expanded(scope, definition, span, given, scope.lower(owner) if has_receiver else None)
    if module := module_of(scope, owner):
        return of_module(scope, module, name, span, given)
    if name in texts.METHODS and not any(label for label, _ in given):
        return scope.op(span, "text method", tree.Literal(span, name), owner, *[argument for _, argument in given])
    is_function = scope.top.defines(name) or name in BUILTINS or name in FORMS
    hint = idioms.for_method(node, {*method_names(), *texts.METHODS}, is_function=is_function)
    if name in texts.METHODS:
        raise OddlyError(f"`{name}` takes its arguments by position.", None, span)
    raise OddlyError(f"Nothing has a method `{name}`.", hint, span)


def of_module(scope: Scope, module: str, name: str, span: Span, given: Sequence[tree.Argument]) -> Expr:
    """`math.comb(...)` is the library's `comb`, whatever the program itself calls by that name."""
    library = scope.in_library()
    if not library.top.defines(name) and name not in BUILTINS:
        raise OddlyError(f"Oddly has no `{module}.{name}`.", idioms.for_missing(module, name), span)
    if name == "product" and "repeat" not in dict(given):  # even of one list, it does not multiply
        given = (*given, tree.Argument("repeat", tree.Literal(span, 1)))
    return _direct(library, tree.Call(span, tree.Name(span, name), _outside(scope, given)))


def _outside(scope: Scope, arguments: Sequence[tree.Argument]) -> tuple[tree.Argument, ...]:
    """The arguments are lowered now, so that they can be passed on in another scope."""

    def lowered(node: tree.Expression) -> tree.Expression:
        if isinstance(node, tree.Starred):
            return tree.Starred(node.span, lowered(node.value))
        return tree.Lowered(node.span, scope.passed(node))

    return tuple(tree.Argument(label, lowered(argument)) for label, argument in arguments)


def not_for_counters(span: Span) -> OddlyError:
    hint = "Change each count by itself, as in `for x in xs { counts[x] += 1 }`."
    return OddlyError(
        "A `Counter` is a plain map here, so counts cannot be merged or taken away like this.", hint, span
    )


def misplaced_change(span: Span) -> OddlyError:
    hint = "Make the change in a statement of its own, before this one."
    return OddlyError(f"`{span.text}` changes a variable, which cannot be done here.", hint, span)
