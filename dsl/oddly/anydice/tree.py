"""These nodes make up the syntax tree of an AnyDice program."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from oddly.base import Span

# The words of a function's name, with `?` for each parameter: "highest ? of ?".
Signature: TypeAlias = str


class Number(NamedTuple):
    span: Span
    value: int


class Variable(NamedTuple):
    span: Span
    name: str


class Prefix(NamedTuple):
    span: Span
    operator: str
    operand: Expression


class Infix(NamedTuple):
    span: Span
    operator: str
    left: Expression
    right: Expression


class Item(NamedTuple):
    """An item of a sequence is written `first..last:times`, where the last two are optional."""

    span: Span
    first: Expression
    last: Expression | None
    times: Expression | None


class Sequence(NamedTuple):
    span: Span
    items: tuple[Item, ...]


class Call(NamedTuple):
    span: Span
    signature: Signature
    arguments: tuple[Expression, ...]


class Assign(NamedTuple):
    span: Span
    name: str
    value: Expression


class Output(NamedTuple):
    span: Span
    value: Expression
    label: str | None


class Setting(NamedTuple):
    span: Span
    name: str
    value: Expression | str


class Parameter(NamedTuple):
    """A parameter's `kind` is "n", "s" or "d", or "?" if it takes any."""

    name: str
    kind: str


class Define(NamedTuple):
    span: Span
    signature: Signature
    parameters: tuple[Parameter, ...]
    body: Block


class Return(NamedTuple):
    span: Span
    value: Expression


class If(NamedTuple):
    span: Span
    condition: Expression
    then: Block
    otherwise: Block


class Loop(NamedTuple):
    span: Span
    name: str
    over: Expression
    body: Block


Expression: TypeAlias = Number | Variable | Prefix | Infix | Sequence | Call
Statement: TypeAlias = Assign | Output | Setting | Define | Return | If | Loop
Block: TypeAlias = tuple[Statement, ...]


def written(signature: Signature, parameters: tuple[Parameter, ...]) -> str:
    """The result is a function's name as its definition has it, in the brackets of a call."""
    names = (name if kind == "?" else f"{name}:{kind}" for name, kind in parameters)
    return f"[{signature.replace('?', '{}').format(*names)}]"


def walk(part: object) -> Iterator[tuple[object, ...]]:
    """This yields every node in a node or a block."""
    pending = [part]
    for node in pending:
        if isinstance(node, tuple) and not isinstance(node, Span):
            yield node
            pending += node
