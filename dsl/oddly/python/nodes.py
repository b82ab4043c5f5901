"""Python's own syntax tree is used, with a span on each node and four more kinds of node."""

import ast
import warnings
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, TypeAlias, TypeVar

from oddly.base import OddlyError, Source, Span
from oddly.syntax.driver import need_room_for

N = TypeVar("N", bound=ast.AST)
Function: TypeAlias = ast.FunctionDef | ast.Lambda
Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
SHARED = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)  # Python makes only one node of each


class Imported(ast.expr):
    """This is the module or function that an import gives, such as `numpy.random.randint`."""

    def __init__(self, path: str) -> None:
        self.path = path


class Unsupported(ast.expr):
    """This stands for a value that has no translation. Using it is an error."""

    def __init__(self, error: OddlyError) -> None:
        self.error = error


class Instance(ast.Dict):
    """This is a new object of a class, with the fields that it has from the start."""

    def __init__(self, of: str, fields: dict[str, ast.expr]) -> None:
        self.of, self.keys, self.values = of, [ast.Constant(name) for name in fields], list(fields.values())


class Record(ast.Tuple):
    """This is a new record of a class, with the values of its fields in order."""

    def __init__(self, of: str, values: list[ast.expr]) -> None:
        self.of, self.elts, self.ctx = of, values, ast.Load()


def parsed(source: Source) -> ast.Module:
    need_room_for(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            return located(ast.parse(source.text), source)
    except (SyntaxError, ValueError) as error:
        line, column = getattr(error, "lineno", None) or 1, getattr(error, "offset", None) or 1
        start = sum(len(text) + 1 for text in source.text.split("\n")[: line - 1]) + column - 1
        start = min(start, len(source.text))
        raise OddlyError(f"This is not Python 3: {error.args[0]}.", None, Span(source, start, start + 1)) from None


def located(root: N, source: Source) -> N:
    """Each node that was parsed from the source is given its span."""
    lines = source.text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def place(line: int, offset: int) -> int:  # Python counts bytes
        return starts[line - 1] + len(lines[line - 1].encode()[:offset].decode(errors="ignore"))

    node: Any
    for node in ast.walk(root):
        if hasattr(node, "lineno"):
            node.span = Span(source, place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset))
    return root


def parts_of(node: ast.AST) -> list[ast.AST]:
    return [part for part in ast.iter_child_nodes(node) if not isinstance(part, SHARED)]


def span_of(node: ast.AST) -> Span:
    span: Span = vars(node)["span"]
    return span


def placed(node: N, span: Span) -> N:
    """Each part of a new node that has no span yet is given this one."""
    for part in ast.walk(node):
        if not isinstance(part, SHARED):
            vars(part).setdefault("span", span)
    return node


def snippet(text: str, **parts: ast.AST) -> Any:
    """The result is the statement or expression that `text` spells, with each of the `parts` in place of its name."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    statement = Filler().visit(ast.parse(text).body[0])
    return statement.value if isinstance(statement, ast.Expr) else statement


def assignment(name: str, value: ast.expr, span: Span) -> ast.Assign:
    return placed(ast.Assign([ast.Name(name, ast.Store())], value), span)


def refusal(node: ast.AST, message: str, hint: str | None = None) -> OddlyError:
    """In the `message`, `{}` stands for the start of the node's text."""
    first, *more = span_of(node).text.split("\n")
    text = first.rstrip(":") if len(first) <= 50 and not more else f"{first[:47].rstrip(': ')}..."
    return OddlyError(message.replace("{}", f"`{text}`"), hint, span_of(node))


def parameters_of(arguments: ast.arguments) -> dict[str, ast.expr | None]:
    """The result has the default of each parameter that has a name of its own, in order."""
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    return {x.arg: default for x, default in zip([*positional, *arguments.kwonlyargs], defaults)}


def body_of(function: Function) -> list[ast.AST]:
    return [function.body] if isinstance(function, ast.Lambda) else list(function.body)


def within(*roots: ast.AST) -> Iterator[ast.AST]:
    """Every node that is run along with the `roots` is yielded, in the order written.

    That leaves out the body of a function, unless it is a `lambda` that is an argument.
    """
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, is_argument = pending.pop()
        yield node
        parts = [node.args] if isinstance(node, Function) and not is_argument else parts_of(node)
        pending += [(part, isinstance(node, ast.Call | ast.keyword)) for part in reversed(parts)]


def root_of(node: ast.AST) -> ast.Name | None:
    """The result is the variable that an item or field is in, or `None` if the node is no such place."""
    while isinstance(node, ast.Attribute | ast.Subscript) and not is_slice(node):
        node = node.value
    return node if isinstance(node, ast.Name) else None


def receiver_of(node: ast.AST) -> list[ast.expr]:
    """If the node is a call with a dot, the result has what is before the dot."""
    return [node.func.value] if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else []


def is_slice(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
