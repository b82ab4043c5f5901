"""The syntax tree holds a program as it was written, with no name looked up yet.

Brackets leave no node. `elif` is an `If` alone in the `otherwise` of another.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar

from oddly.base import OddlyError, Span, derived
from oddly.values import suffixes


@dataclass(eq=False, repr=False)
class Node:
    span: Span


@dataclass(eq=False, repr=False)
class Literal(Node):
    """A literal is `none`, a truth value, text or a number. `inf` is the only float."""

    value: bool | int | Fraction | float | str | None


class Inset(NamedTuple):
    """An inset is a `{value}` in a template. With `places`, it is written as a decimal, or as a `percent`."""

    value: Expression
    places: int | None = None
    percent: bool = False


@dataclass(eq=False, repr=False)
class Template(Node):
    """A template is text with values in it, written `f"..."`."""

    parts: tuple[str | Inset, ...]


@dataclass(eq=False, repr=False)
class Name(Node):
    name: str


@dataclass(eq=False, repr=False)
class ListOf(Node):
    items: tuple[Expression, ...]


@dataclass(eq=False, repr=False)
class MapOf(Node):
    """A map is written out pair by pair. A bare name as a key has become a text `Literal`."""

    pairs: tuple[tuple[Expression, Expression], ...]


@dataclass(eq=False, repr=False)
class SetOf(Node):
    """A set is written out item by item. A set comprehension is a single `Starred` item."""

    items: tuple[Expression, ...]


@dataclass(eq=False, repr=False)
class Starred(Node):
    """`*xs` stands for the items of `xs`. As a target, it takes the items that the other targets leave."""

    value: Expression


@dataclass(eq=False, repr=False)
class Range(Node):
    first: Expression
    last: Expression


@dataclass(eq=False, repr=False)
class Clause(Node):
    """A clause of a comprehension is `for target in items`, with the `if` conditions that follow it."""

    target: Target
    items: Expression
    conditions: tuple[Expression, ...]


@dataclass(eq=False, repr=False)
class Comprehension(Node):
    """A comprehension makes a list, or a map if there is a `key`. If it is `lazy`, it is a generator argument."""

    key: Expression | None
    element: Expression
    clauses: tuple[Clause, ...]
    lazy: bool


@dataclass(eq=False, repr=False)
class Unary(Node):
    """The operator is `-`, `+` or `not`."""

    operator: str
    operand: Expression


@dataclass(eq=False, repr=False)
class Binary(Node):
    """The operator is one of `+ - * / // % ^ | &`, `and` and `or`. `**` has become `^`."""

    operator: str
    left: Expression
    right: Expression


# The operators that chain from left to right, each with those that bind as tightly.
LEVELS = {x: level for level in [("or",), ("and",), ("+", "-"), ("*", "/", "//", "%")] for x in level}


@dataclass(eq=False, repr=False)
class Comparison(Node):
    """A comparison is a chain of `== != < <= > >=`, `in` and `not in`, with one more operand than operators."""

    operators: tuple[str, ...]
    operands: tuple[Expression, ...]


@dataclass(eq=False, repr=False)
class Conditional(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(eq=False, repr=False)
class Given(Node):
    value: Expression
    condition: Expression


@dataclass(eq=False, repr=False)
class Index(Node):
    """`m.winner` is an index whose key is the text `Literal` "winner"."""

    container: Expression
    key: Expression


@dataclass(eq=False, repr=False)
class Slice(Node):
    container: Expression
    start: Expression | None
    stop: Expression | None
    step: Expression | None


class Argument(NamedTuple):
    name: str | None
    value: Expression


@dataclass(eq=False, repr=False)
class Call(Node):
    function: Name
    arguments: tuple[Argument, ...]


@dataclass(eq=False, repr=False)
class Method(Node):
    """This is the call `receiver.name(...)`. With no `name`, the receiver itself is called, as in `fs[0](x)`."""

    receiver: Expression
    name: str
    arguments: tuple[Argument, ...]


@dataclass(eq=False, repr=False)
class Lambda(Node):
    parameters: tuple[Parameter, ...]
    body: Expression


@dataclass(eq=False, repr=False)
class Naming(Node):
    """`(x := e)` gives a variable a value in the middle of an expression."""

    target: Name
    value: Expression


@dataclass(eq=False, repr=False)
class Faces(Node):
    """These are the faces in `d{...}`. Either every one has a weight or none has. A `Range` stands for its items."""

    faces: tuple[Expression, ...]
    weights: tuple[Expression, ...] | None


@dataclass(eq=False, repr=False)
class Suffix(Node):
    """A suffix of a dice term has an `amount`, unless it is an explosion on the top face."""

    meaning: suffixes.Suffix
    amount: Expression | None


@dataclass(eq=False, repr=False)
class Dice(Node):
    """`count` is `None` for a single die. `d%` has 100 for its `faces`, and `dF` has `Faces`."""

    count: Expression | None
    faces: Expression | Faces
    suffixes: tuple[Suffix, ...]


@dataclass(eq=False, repr=False)
class Rolls(Node):
    """`4 red` and `3 hit()` are so many rolls of a recipe or a call, which count as the dice of a dice term do."""

    count: Expression
    one: Expression


@dataclass(eq=False, repr=False)
class Group(Node):
    """`{1d8, 1d6}kh1` keeps or drops among the totals of its members."""

    members: tuple[Expression, ...]
    suffixes: tuple[Suffix, ...]


@dataclass(eq=False, repr=False)
class Lowered(Node):
    """Lowering puts this in the place of a part that it has already turned into a core form."""

    expr: Any


@dataclass(eq=False, repr=False)
class Refusal(Node):
    """This is the body of a Python function that has no translation. Any use of the function raises the `error`."""

    error: OddlyError


@dataclass(eq=False, repr=False)
class Show(Node):
    """An expression that is used as a statement is shown as a result, unless it is there to change a variable."""

    value: Expression


@dataclass(eq=False, repr=False)
class Assign(Node):
    """`operator` is `None` for `=`, and `+` for `+=`."""

    target: Target
    operator: str | None
    value: Expression


@dataclass(eq=False, repr=False)
class If(Node):
    condition: Expression
    then: Block
    otherwise: Block


@dataclass(eq=False, repr=False)
class While(Node):
    condition: Expression
    body: Block


@dataclass(eq=False, repr=False)
class For(Node):
    target: Target
    items: Expression
    body: Block


class Break(Node):
    pass


class Continue(Node):
    pass


@dataclass(eq=False, repr=False)
class Return(Node):
    value: Expression


@dataclass(eq=False, repr=False)
class Assert(Node):
    condition: Expression
    message: Expression | None


@dataclass(eq=False, repr=False)
class Observe(Node):
    condition: Expression


@dataclass(eq=False, repr=False)
class Symbol(Node):
    name: str
    within: Range | None


@dataclass(eq=False, repr=False)
class Use(Node):
    path: str


@dataclass(eq=False, repr=False)
class Digits(Node):
    """This is the line `:digits 6`, or `:digits off`, whose `places` are `None`."""

    places: int | None


@dataclass(eq=False, repr=False)
class Parameter(Node):
    name: str
    dice: bool
    default: Expression | None


@dataclass(eq=False, repr=False)
class Define(Node):
    """A recipe has `None` for its parameters. A body after `=` is an expression; `doc` is the `##` text."""

    name: str
    parameters: tuple[Parameter, ...] | None
    body: Expression | Block
    doc: str


Expression: TypeAlias = (
    Literal
    | Template
    | Name
    | ListOf
    | MapOf
    | SetOf
    | Starred
    | Range
    | Comprehension
    | Unary
    | Binary
    | Comparison
    | Conditional
    | Given
    | Index
    | Slice
    | Call
    | Method
    | Lambda
    | Naming
    | Dice
    | Rolls
    | Group
    | Lowered
    | Refusal
)
# A `ListOf` of targets unpacks; an `Index` has a `Name` at its root.
Target: TypeAlias = Name | Index | ListOf | Starred
Statement: TypeAlias = (
    Show | Assign | If | While | For | Break | Continue | Return | Assert | Observe | Symbol | Use | Digits | Define
)
Block: TypeAlias = tuple[Statement, ...]
N = TypeVar("N", bound=Node)


def walk(root: Node | Sequence[Node]) -> Iterator[Node]:
    """Every node at or below `root` is yielded, in the order written."""
    pending = [root] if isinstance(root, Node) else list(reversed(root))
    while pending:
        yield (node := pending.pop())
        pending += reversed(parts_of(node))


@derived
def parts_of(node: Node) -> list[Node]:
    """The parts of a node are the nodes directly below it, in the order written."""
    parts, pending = list[Node](), [getattr(node, name) for name in reversed(node.__match_args__)]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            parts.append(item)
        elif isinstance(item, tuple) and not isinstance(item, Span):
            pending.extend(reversed(item))
    return parts


def rebuilt(node: N, change: Callable[[Any], Node]) -> N:
    """The result is a new node of the same kind, with `change` applied to each of its parts."""

    def field(item: Any) -> Any:
        if isinstance(item, Argument | Inset):
            return type(item)(*map(field, item))
        return change(item) if isinstance(item, Node) else tuple(map(field, item)) if type(item) is tuple else item

    return type(node)(*[field(getattr(node, name)) for name in node.__match_args__])


def field_of(node: Index) -> str | None:
    """The result is the name after the dot, if that is how the key was written."""
    is_field = isinstance(node.key, Literal) and node.key.span.text == node.key.value
    return node.key.span.text if is_field else None


def targets_of(block: Sequence[Node]) -> Iterator[tuple[str, Expression | None]]:
    """Each variable that a block assigns is yielded, with the expression if it gets the whole of one."""
    for statement in walk(block):
        if isinstance(statement, Assign | For | Naming):
            for name in roots_of(statement.target):
                is_whole = not isinstance(statement, For) and isinstance(statement.target, Name)
                yield name, statement.value if is_whole else None  # type: ignore[union-attr]


def roots_of(target: Expression) -> Iterator[str]:
    """An assignment to `target` changes the variables that are yielded."""
    match target:
        case Name(name=name):
            yield name
        case Index(container=container) | Starred(value=container):
            yield from roots_of(container)
        case ListOf(items=items):
            for item in items:
                yield from roots_of(item)
