"""These functions match the arguments of a call to its parameters, and make the IR of the call."""

from collections.abc import Callable, Collection, Sequence
from inspect import signature
from typing import TypeVar

from oddly.base import OddlyError, Span, did_you_mean
from oddly.ir.core import Call, CallValue, Each, Mention, Op, Recipe, once
from oddly.ir.graph import Function
from oddly.ir.nodes import Const, Expr, Var, fresh
from oddly.values.operations import BUILTINS, OPERATIONS

T = TypeVar("T")
Labelled = Sequence[tuple[str | None, T]]


def matched(
    name: str, span: Span, parameters: Sequence[str], optional: Collection[str], given: Labelled[T]
) -> dict[str, T]:
    usage = f"It is `{name}({', '.join(parameters)})`."
    bound: dict[str, T] = {}
    for position, (label, argument) in enumerate(given):
        if label is None and position >= len(parameters):
            most = f"{len(parameters) or 'no'} argument{'' if len(parameters) == 1 else 's'}"
            raise OddlyError(f"`{name}` takes {most}, not {len(given)}.", usage, span)
        label = label or parameters[position]
        if label not in parameters:
            raise OddlyError(f"`{name}` has no parameter `{label}`.", did_you_mean(label, parameters) or usage, span)
        if label in bound:
            raise OddlyError(f"`{name}` is given `{label}` twice.", usage, span)
        bound[label] = argument
    for parameter in parameters:
        if parameter not in bound and parameter not in optional:
            raise OddlyError(f"`{name}` needs a value for `{parameter}`.", usage, span)
    return bound


def by_signature(name: str, span: Span, written: str, given: Labelled[T]) -> dict[str, T]:
    parameters = [part.partition(" = ") for part in written.split(", ")]
    return matched(name, span, [p for p, _, _ in parameters], [p for p, equals, _ in parameters if equals], given)


def several(name: str, span: Span, given: Labelled[T]) -> tuple[T, ...]:
    """The call must have one or more arguments, all given by position."""
    for label, _ in given:
        if label:
            raise OddlyError(f"`{name}` has no parameter `{label}`.", None, span)
    if not given:
        raise OddlyError(f"`{name}` needs at least one argument.", None, span)
    return tuple(argument for _, argument in given)


def builtin_call(name: str, span: Span, given: Labelled[Expr]) -> Expr:
    row = BUILTINS[name]
    if f"{name} by key" in OPERATIONS and (key := dict(given).get("key")):
        return _by_value_of_key(name, span, [pair for pair in given if pair[0] != "key"], key)
    if name == "sorted" and len(given) > 2:
        bound = by_signature(name, span, row.signature, given)
        return builtin_call(name, span, list(bound.items()))
    if [label for label, _ in given] == [None, "default"] and (variant := f"{name} or default") in OPERATIONS:
        return Op(span, variant, tuple(argument for _, argument in given))
    if "..." in row.signature:
        return Op(span, name, several(name, span, given))
    bound, names = by_signature(name, span, row.signature, given), [p.split()[0] for p in row.signature.split(", ")]
    names = names[: 1 + max(map(names.index, bound))]
    # One that is left out before another that is given takes the default of the row's function.
    return Op(span, name, tuple(bound.get(p) or Const(span, signature(row.run).parameters[p].default) for p in names))


def by_key(name: str, span: Span, given: Labelled[Expr], key: Callable[[Expr], Expr]) -> Expr:
    """A call that is given a `key` becomes an operation on the list of `[key(x), x]`."""
    if "..." in (written := BUILTINS[name].signature):
        items = several(name, span, [pair for pair in given if not pair[0]])
        listed = items[0] if len(items) == 1 else Op(span, "list", items)
        written, given = "xs, default = none", [(None, listed), *(pair for pair in given if pair[0])]
    bound, item = by_signature(name, span, written, given), Var(span, fresh())
    listed = Op(span, "to compare", (bound.pop("xs"),))
    pairs = Each(span, "items", item.name, listed, Op(span, "list", (key(item), item)))
    return Op(span, f"{name} by key", (pairs, *bound.values()))


def _by_value_of_key(name: str, span: Span, given: Labelled[Expr], key: Expr) -> Expr:
    match key:
        case Const(value=None):
            return builtin_call(name, span, given)
        case Const(value=int() | str()):
            hint = "Write `key = lambda x: ...`. For the keys with the largest value, see `argmax`."
            raise OddlyError(f"`key` must be a function, and `{key.span.text}` is not one.", hint, key.span)
    return once(key, lambda held: by_key(name, span, given, lambda x: CallValue(key.span, held, (x,), (None,))))


def function_call(function: Function, span: Span, given: Labelled[Expr]) -> Call:
    bound = function.defaults | matched(function.name, span, function.parameters, function.defaults, given)
    arguments = [bound[name] for name in function.parameters]
    arguments = [delayed(argument) if dice else argument for argument, dice in zip(arguments, function.dice)]
    return Call(span, function, tuple(arguments))


def delayed(argument: Expr) -> Expr:
    """A `Dice` parameter is passed on as it is, so that recursion comes back to the same arguments."""
    return Var(argument.span, argument.name) if isinstance(argument, Mention) else Recipe(argument.span, argument)


def plain_variable(expr: Expr) -> bool:
    return isinstance(expr, Var) or (isinstance(expr, Const) and expr.name is not None)
