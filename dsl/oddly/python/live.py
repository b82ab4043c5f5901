"""A function of a running program is made into a script, so that it is translated as a file would be.

Its source is parsed, and each name that it reads is given a statement for the value that the name has now. Nothing of
the program's is called. Objects that are one and the same stay so, by having a name.
"""

import ast
import builtins
import dis
import inspect
import linecache
import math
import random
import sys
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from oddly.base import OddlyError, Source, Span, budget
from oddly.python.library import BY_NAME, READERS
from oddly.python.nodes import Imported, Instance, Unsupported, assignment, located, placed, snippet, span_of
from oddly.syntax.files import plain_lines

NO_SOURCE = "Define it in a file, a notebook or IPython. Python's own prompt keeps no source."
MAKERS = {range: "range", Fraction: "fractions.Fraction", deque: "collections.deque", Counter: "collections.Counter"}
MAKERS |= {set: "set", frozenset: "frozenset"}
NAMED = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree, *dis.hascompare}


class Snapshot:
    """A snapshot has the `statements` of a script, in which the function `question` makes the call that is asked about."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any], named: Mapping[str, Any]) -> None:
        while isinstance(function, partial):
            function, arguments, named = function.func, (*function.args, *arguments), function.keywords | dict(named)
        if not isinstance(inspect.unwrap(getattr(function, "__func__", function)), FunctionType):
            hint = "Give the function itself and then its arguments, as in `oddly.exact(turn, 20)`."
            raise OddlyError(
                f"`exact` takes a function that is written in Python, not {type(function).__name__}.", hint
            )
        self.statements: list[ast.stmt] = []
        self.meanings: dict[str, Any] = {}
        self.names: dict[int, tuple[str, Any]] = {}  # of each object that can be changed, and of each function
        self.span = Span(Source("", python=True), 0, 0)
        call = ast.Call(self.literal(function), [], [])
        self.span = span_of(self.statements[0]) if self.statements else self.span
        call.args = [self.literal(x, f"argument_{place}") for place, x in enumerate(arguments, 1)]
        call.keywords = [ast.keyword(name, self.literal(x, f"argument_{name}")) for name, x in named.items()]
        self.question = self.unused("question")
        self.statements.append(placed(snippet(f"def {self.question}(): return CALL", CALL=call), self.span))

    def unused(self, name: str) -> str:
        return name if name not in self.meanings and not hasattr(builtins, name) else self.unused(f"{name}_")

    def bind(self, name: str, value: Any) -> None:
        """The name gets a statement, unless it has one. Functions from two modules may not mean two things by it."""
        if name in self.meanings:
            if self.meanings[name] is not value:
                raise OddlyError(f"`{name}` means different things to two of the functions.", "Rename one.", self.span)
            return
        self.meanings[name] = value
        if value is getattr(builtins, name, self):
            return
        if _is_own(value):
            self.names.setdefault(id(value), (name, value))
            (self.of_class if isinstance(value, type) else self.of_function)(name, value)
        else:
            self.statements.append(assignment(name, self.literal(value, name, is_bound=True), self.span))

    def of_function(self, name: str, value: Any) -> None:
        function = inspect.unwrap(value)
        if isinstance(value, FunctionType) and value is not function:  # the wrapper is what is called
            raise OddlyError(f"`{name}` has a decorator, which could change what it does.", "Take it off.", self.span)
        node = _definition(function)
        if isinstance(node, ast.Lambda):
            arguments, node = node.args, placed(snippet("def f(): return BODY", BODY=node.body), span_of(node))
            node.args = arguments
        is_wrapped = value is not function
        node.name, node.decorator_list = name, [placed(snippet("cache"), span_of(node))] * is_wrapped
        if is_wrapped and not hasattr(value, "cache_info"):
            node.decorator_list = [placed(snippet("njit" if hasattr(value, "py_func") else "unknown"), span_of(node))]
        self.with_defaults(node, function)
        self.statements.append(node)
        self.follow(function)

    def of_class(self, name: str, value: type) -> None:
        members = {x: getattr(y, "__func__", getattr(y, "fget", y)) for x, y in vars(value).items()}
        methods = {x: y for x, y in members.items() if _has_source(y) and _is_own(y) and "__wrapped__" not in vars(y)}
        filename = next(
            (x.__code__.co_filename for x in methods.values()),
            getattr(sys.modules.get(value.__module__), "__file__", ""),
        )
        source, module = _parsed(filename, value.__name__)
        lines = {x.__code__.co_firstlineno for x in methods.values()}
        found = [x for x in ast.walk(module) if isinstance(x, ast.ClassDef) and x.name == value.__name__]
        found = [x for x in found if all(x.lineno <= line <= (x.end_lineno or 0) for line in lines)]
        if len(found) != 1:
            raise OddlyError(f"The source of `{value.__name__}` cannot be found.", NO_SOURCE)
        node = located(found[0], source)
        for member in node.body:
            if isinstance(member, ast.FunctionDef) and member.name in methods:
                _definition(methods[member.name])
                self.with_defaults(member, methods[member.name])
            elif isinstance(member, ast.Assign | ast.AnnAssign):
                field = ast.unparse(member.targets[0] if isinstance(member, ast.Assign) else member.target)
                member.value = (
                    placed(self.literal(members[field], field), span_of(member)) if field in members else member.value
                )  # type: ignore[assignment]
        node.name = name
        self.statements.append(node)
        for method in methods.values():
            self.follow(method)

    def with_defaults(self, node: ast.FunctionDef, function: FunctionType) -> None:
        self.span, given = span_of(node), function.__kwdefaults__ or {}
        node.args.defaults = [self.literal(x, "default") for x in function.__defaults__ or ()]
        node.args.kw_defaults = [
            self.literal(given[x.arg], "default") if x.arg in given else None for x in node.args.kwonlyargs
        ]
        placed(node, span_of(node))

    def follow(self, function: FunctionType) -> None:
        """Each name that the function takes from its closure or its module is bound."""
        outside = {
            x.argval for code in _codes(function.__code__) for x in dis.get_instructions(code) if "_GLOBAL" in x.opname
        }
        meanings = {name: vars(builtins)[name] for name in outside if name in vars(builtins)}
        meanings |= {name: function.__globals__[name] for name in outside if name in function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # a variable that has no value yet
                meanings[name] = cell.cell_contents
        for name in sorted(filter(str.isidentifier, meanings)):
            self.bind(name, meanings[name])

    def literal(self, value: Any, stem: str = "value", *, is_bound: bool = False) -> ast.expr:
        """The result is an expression for a value. One that can be changed is put in a variable, unless it `is_bound`."""
        if type(value) in (bool, int, str, type(None)) or (type(value) is float and math.isfinite(value)):
            return ast.Constant(value)
        if id(value) in self.names:
            return ast.Name(self.names[id(value)][0], ast.Load())
        if path := _path_of(value):
            return Imported(path)
        if isinstance(value, MethodType):
            return ast.Attribute(self.literal(value.__self__, "self"), value.__name__, ast.Load())
        if type(value) in (tuple, range, Fraction, float, frozenset) or (
            type(value).__module__ == "numpy" and not value.ndim
        ):
            return self.written(value)
        if not is_bound:
            self.bind(
                name := self.unused(getattr(value, "__name__", stem).strip("<>").replace("lambda", "function")), value
            )
            return ast.Name(name, ast.Load())
        self.names[id(value)] = stem, value
        return self.written(value)

    def written(self, value: Any) -> ast.expr:
        kind = type(value)
        if kind in (list, tuple, dict, set, frozenset, deque, Counter):
            budget().need_states(len(value), "This list", "items")
        if kind in (dict, Counter):
            parts: list[ast.expr] = [ast.Dict([*map(self.literal, value)], [*map(self.literal, value.values())])]
        elif kind in (list, tuple, set, frozenset) or (kind is deque and value.maxlen is None):
            parts = [(ast.Tuple if kind is tuple else ast.List)([*map(self.literal, value)], ast.Load())]
        elif kind in (range, Fraction):
            parts = [
                *map(ast.Constant, (value.start, value.stop, value.step) if kind is range else value.as_integer_ratio())
            ]
        elif kind is float:
            return ast.Call(Imported("float"), [ast.Constant(str(value))], [])
        elif kind.__module__ == "numpy" and str(getattr(value, "dtype", "")) in ("int64", "float64", "bool"):
            array = ast.Call(
                Imported("numpy.array"),
                [self.written(value.reshape(-1).tolist() if not value.ndim else value.tolist())],
                [],
            )
            return array if value.ndim else ast.Subscript(array, ast.Constant(0), ast.Load())
        elif _is_own(kind) and hasattr(value, "__dict__"):
            shared = {x: y for x, y in vars(kind).items() if not (x.startswith("__") or hasattr(y, "__get__"))}
            fields = {x: self.literal(y, x) for x, y in (shared | vars(value)).items()}
            return Instance(ast.unparse(self.literal(kind)), fields or {"class": ast.Constant(kind.__name__)})
        else:
            message = f"Oddly has no value like this {kind.__name__}, which a function reads."
            return Unsupported(OddlyError(message, "Use numbers, text, lists, sets, dictionaries and simple objects."))
        return ast.Call(Imported(MAKERS[kind]), parts, []) if kind in MAKERS else parts[0]


def _is_own(value: Any) -> bool:
    """A function or class is the program's own unless it is from Python's library or a well-known package."""
    is_written = isinstance(value, type | FunctionType) or isinstance(
        vars(value).get("__wrapped__") if hasattr(value, "__dict__") else None, FunctionType
    )
    package = (getattr(value, "__module__", None) or "").split(".")[0] if is_written else ""
    return is_written and (package == "__main__" or package not in (*sys.stdlib_module_names, *READERS))


def _path_of(value: Any) -> str | None:
    """The result is the name by which a module, a generator, or a function of a library would be imported."""
    if isinstance(value, ModuleType):
        return value.__name__
    if type(value) in (random.Random, random.SystemRandom) or type(value).__name__ in ("Generator", "RandomState"):
        return ".".join(type(value).__module__.split(".")[:2])
    if not callable(value) or _is_own(value) or _is_own(type(value)):
        return None
    name, owner = getattr(value, "__name__", ""), getattr(value, "__self__", None)
    for path in (x for x in BY_NAME if x.rpartition(".")[2] == name and not x.startswith(".")):
        if getattr(sys.modules.get(path.rpartition(".")[0] or "builtins"), name, None) is value:
            return path
    if owner is not None:
        return (module := _path_of(owner)) and f"{module}.{name}".removeprefix("builtins.")
    return f"{getattr(value, '__module__', None) or 'numpy'}.{name}".removeprefix("builtins.")


def _has_source(value: Any) -> bool:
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


def _definition(function: FunctionType) -> Any:
    """The result is the `def` or `lambda` that a function was compiled from. Its source must still compile to it."""
    code = function.__code__
    source, module = _parsed(code.co_filename, code.co_name, function.__globals__)
    with warnings.catch_warnings(action="ignore"):
        again = compile(module, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    alike = (x for x in _codes(again) if (x.co_name, x.co_firstlineno) == (code.co_name, code.co_firstlineno))
    is_instrumented = not all(map(str.isidentifier, code.co_names))  # a test runner has rewritten its assertions
    if not any(is_instrumented or _operands(x) == _operands(code) for x in alike):
        raise _edited(code.co_name)
    places = [(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end]

    def is_it(node: ast.AST) -> bool:
        if isinstance(node, ast.FunctionDef):
            return node.name == code.co_name and [*node.decorator_list, node][0].lineno == code.co_firstlineno
        if not (isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and node.lineno == code.co_firstlineno):
            return False
        body = node.body
        return all(
            (body.lineno, body.col_offset) <= place <= (body.end_lineno, body.end_col_offset) for place in places
        )

    found = [node for node in ast.walk(module) if is_it(node)]
    if not found or (len(found) > 1 and not places):
        raise OddlyError(f"The source of `{code.co_name}` cannot be found.", "Write it with `def`.")
    return located(found[-1], source)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from _codes(inner) if isinstance(inner, CodeType) else ()


def _operands(code: CodeType) -> list[object]:
    """The result has the names, constants, operators and tests of some code, which are the same however it was loaded."""
    steps = (x for part in _codes(code) for x in dis.get_instructions(part) if not isinstance(x.argval, CodeType))
    return [
        x.opname if "JUMP" in x.opname else (type(x.argval), x.argval)
        for x in steps
        if x.opcode in NAMED or "JUMP" in x.opname or x.opname.endswith(("_OP", "_INT"))
    ]
