"""This module finds the source that a function of the running program was compiled from."""

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from oddly.base import OddlyError, Source
from oddly.python.nodes import Function, located
from oddly.syntax.files import plain_lines

NO_SOURCE = "Define it in a file, a notebook or IPython. Python's own prompt keeps no source."
NAMED = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree, *dis.hascompare}


def has_source(value: Any) -> bool:
    return isinstance(value, FunctionType) and bool(linecache.getlines(value.__code__.co_filename))


def _parsed(filename: str, name: str, namespace: dict[str, Any] | None = None) -> tuple[Source, ast.Module]:
    if not (text := plain_lines("".join(linecache.getlines(filename, namespace)))):
        raise OddlyError(f"The source of `{name}` cannot be found.", NO_SOURCE)
    try:
        with warnings.catch_warnings(action="ignore"):
            return Source(text, filename, python=True), ast.parse(text)
    except SyntaxError:
        raise _edited(name) from None


def _edited(name: str) -> OddlyError:
    return OddlyError(f"The source of `{name}` has changed since Python read it.", "Run or import it again.")


def definition_of(function: FunctionType) -> Function:
    """The result is the `def` or `lambda` that a function was compiled from. Its source must still compile to it."""
    code = function.__code__
    source, module = _parsed(code.co_filename, code.co_name, function.__globals__)
    with warnings.catch_warnings(action="ignore"):
        again = compile(module, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    alike = (x for x in codes_in(again) if (x.co_name, x.co_firstlineno) == (code.co_name, code.co_firstlineno))
    is_instrumented = not all(map(str.isidentifier, code.co_names))  # a test runner has rewritten its assertions
    if not any(is_instrumented or _operands(x) == _operands(code) for x in alike):
        raise _edited(code.co_name)
    places = [(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end]

    def is_it(node: Function) -> bool:
        if isinstance(node, ast.FunctionDef):
            return node.name == code.co_name and code.co_firstlineno == min(
                [node.lineno, *(x.lineno for x in node.decorator_list)]
            )
        body, is_there = node.body, (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno)
        start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
        return is_there and all(start <= place <= end for place in places)

    found = [node for node in ast.walk(module) if isinstance(node, Function) and is_it(node)]
    if not found or (len(found) > 1 and not places):
        raise OddlyError(f"The source of `{code.co_name}` cannot be found.", "Write it with `def`.")
    return located(found[-1], source)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from codes_in(inner) if isinstance(inner, CodeType) else ()


def _operands(code: CodeType) -> list[object]:
    """The result has the names, constants, operators and tests of some code, which its loader does not change."""
    steps = (x for part in codes_in(code) for x in dis.get_instructions(part) if not isinstance(x.argval, CodeType))
    return [
        x.opname if "JUMP" in x.opname else (type(x.argval), x.argval)
        for x in steps
        if x.opcode in NAMED or "JUMP" in x.opname or x.opname.endswith(("_OP", "_INT"))
    ]
