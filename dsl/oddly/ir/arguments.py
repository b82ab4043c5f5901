"""Matching the arguments of a call to parameters."""

from collections.abc import Collection, Sequence
from inspect import signature
from typing import TypeVar

from oddly.base import OddlyError, Span, did_you_mean
from oddly.ir.core import Call, Mention, Op, Recipe
from oddly.ir.graph import Function
from oddly.ir.nodes import Const, Expr, Var
from oddly.values.operations import BUILTINS, OPERATIONS

T = TypeVar("T")
Labelled = Sequence[tuple[str | None, T]]


def matched(
    name: str, span: Span, parameters: Sequence[str], optional: Collection[str], given: Labelled[T]
) -> dict[str, T]:
    usage = f"It is `{name}({', '.join(parameters)})`."
    found: dict[str, T] = {}
    for position, (label, argument) in enumerate(given):
        if label is None and position >= len(parameters):
            most = f"{len(parameters) or 'no'} argument{'' if len(parameters) == 1 else 's'}"
            raise OddlyError(f"`{name}` takes {most}, not {len(given)}.", usage, span)
        label = label or parameters[position]
        if label not in parameters:
            raise OddlyError(f"`{name}` has no parameter `{label}`.", did_you_mean(label, parameters) or usage, span)
        if label in found:
            raise OddlyError(f"`{name}` is given `{label}` twice.", usage, span)
        found[label] = argument
    for parameter in parameters:
        if parameter not in found and parameter not in optional:
            raise OddlyError(f"`{name}` needs a value for `{parameter}`.", usage, span)
    return found


def by_signature(name: str, span: Span, written: str, given: Labelled[T]) -> dict[str, T]:
    parameters = [part.partition(" = ") for part in written.split(", ")]
    return matched(name, span, [p for p, _, _ in parameters], [p for p, equals, _ in parameters if equals], given)


def several(name: str, span: Span, given: Labelled[T]) -> tuple[T, ...]:
    """One or more arguments, all by position."""
    for label, _ in given:
        if label:
            hint = "Write `argmax({x: f(x) for x in xs})`." if label == "key" else None
            raise OddlyError(f"`{name}` has no parameter `{label}`.", hint, span)
    if not given:
        raise OddlyError(f"`{name}` needs at least one argument.", None, span)
    return tuple(argument for _, argument in given)


def builtin_call(name: str, span: Span, given: Labelled[Expr]) -> Expr:
    row = BUILTINS[name]
    if [label for label, _ in given] == [None, "default"] and (variant := f"{name} or default") in OPERATIONS:
        return Op(span, variant, tuple(argument for _, argument in given))
    if row.signature.endswith("..."):
        return Op(span, name, several(name, span, given))
    found, names = by_signature(name, span, row.signature, given), [p.split()[0] for p in row.signature.split(", ")]
    names = names[: 1 + max(map(names.index, found))]
    # One that is left out before another that is given takes the default of the row's function.
    return Op(span, name, tuple(found.get(p) or Const(span, signature(row.run).parameters[p].default) for p in names))


def function_call(function: Function, span: Span, given: Labelled[Expr]) -> Call:
    found = function.defaults | matched(function.name, span, function.parameters, function.defaults, given)
    arguments = [found[name] for name in function.parameters]
    arguments = [delayed(argument) if dice else argument for argument, dice in zip(arguments, function.dice)]
    return Call(span, function, tuple(arguments))


def delayed(argument: Expr) -> Expr:
    """A `Dice` parameter is passed on as it is, so that recursion comes back to the same arguments."""
    return Var(argument.span, argument.name) if isinstance(argument, Mention) else Recipe(argument.span, argument)


def plain_variable(expr: Expr) -> bool:
    return isinstance(expr, Var) or (isinstance(expr, Const) and expr.name is not None)
