"""This module finds the source that a function of the running program was compiled from."""

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from oddly.base import OddlyError, Source
from oddly.python.nodes import Function, located
from oddly.syntax.files import plain_lines

NO_SOURCE = "Define it in a file, a notebook or IPython. Python's own prompt keeps no source."
NAMED = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree, *dis.hascompare}


def has_source(value: Any) -> bool:
    return isinstance(value, FunctionType) and bool(linecache.getlines(value.__code__.co_filename))


@lru_cache(maxsize=4)
def _compiled(text: str) -> tuple[list[Function], list[CodeType]]:
    """The results are each function in the text of a module, and each piece of code that the text compiles to."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
        code = compile(module, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return [node for node in ast.walk(module) if isinstance(node, Function)], list(codes_in(code))


def _edited(name: str) -> OddlyError:
    return OddlyError(f"The source of `{name}` has changed since Python read it.", "Run or import it again.")


def definition_of(function: FunctionType) -> Function:
    """The result is the `def` or `lambda` that a function was compiled from. Its source must still compile to it."""
    code = function.__code__
    if not (text := plain_lines("".join(linecache.getlines(code.co_filename, function.__globals__)))):
        raise OddlyError(f"The source of `{code.co_name}` cannot be found.", NO_SOURCE)
    try:
        functions, codes = _compiled(text)
    except SyntaxError:
        raise _edited(code.co_name) from None
    alike = (x for x in codes if (x.co_name, x.co_firstlineno) == (code.co_name, code.co_firstlineno))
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

    found = list(filter(is_it, functions))
    if not found or (len(found) > 1 and not places):
        raise OddlyError(f"The source of `{code.co_name}` cannot be found.", "Write it with `def`.")
    return located(deepcopy(found[-1]), Source(text, code.co_filename, python=True))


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
