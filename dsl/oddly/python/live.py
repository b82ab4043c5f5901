"""A function of a running program is made into a script, so that it is translated as a file would be.

Its source is parsed, and each name that it reads is given a statement for the value that the name has now. Nothing of
the program's is called. Objects that are one and the same stay so, by having a name.
"""

import ast
import builtins
import dis
import inspect
import math
import pickle
import random
import sys
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from oddly.base import OddlyError, Source, Span, budget
from oddly.python.library import BY_NAME, READERS
from oddly.python.nodes import Imported, Instance, Unsupported, assignment, placed, snippet, span_of
from oddly.python.sources import class_of, codes_in, definition_of, has_source

MAKERS: dict[type, str] = {set: "set", frozenset: "frozenset", range: "range", Fraction: "fractions.Fraction"}
MAKERS |= {deque: "collections.deque", Counter: "collections.Counter"}
NUMPY_GENERATORS = ("Generator", "RandomState")
SURE_DIGITS, LARGEST_DENOMINATOR = 15, 10**6


class Snapshot:
    """A snapshot has the `statements` of a script, in which the function `question` makes the `call` in question."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any], named: Mapping[str, Any]) -> None:
        while isinstance(function, partial):
            arguments, named = (*function.args, *arguments), function.keywords | dict(named)
            function = function.func
        if not isinstance(inspect.unwrap(getattr(function, "__func__", function)), FunctionType):
            hint = "Give the function itself and then its arguments, as in `oddly.exact(turn, 20)`."
            raise OddlyError(
                f"`exact` takes a function that is written in Python, not {type(function).__name__}.", hint
            )
        self.statements: list[ast.stmt] = []
        self.meanings: dict[str, Any] = {}
        self.names: dict[int, tuple[str, Any]] = {}  # of each object that can be changed, and of each function
        self.generators: dict[bytes, Any] = {}  # by their states
        self.span = Span(Source("", python=True), 0, 0)
        self.call = call = ast.Call(self.literal(function), [], [])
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
        node = definition_of(function)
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
        if (fields := vars(value).get("_fields")) and not vars(value).get("__annotations__"):
            self.statements.append(placed(snippet(f"{name} = namedtuple('', {fields})"), self.span))
            return
        members = {x: getattr(y, "__func__", getattr(y, "fget", y)) for x, y in vars(value).items()}
        methods = {x: y for x, y in members.items() if has_source(y) and _is_own(y) and "__wrapped__" not in vars(y)}
        node = class_of(value, methods.values())
        for member in node.body:
            if isinstance(member, ast.FunctionDef) and member.name in methods:
                self.with_defaults(member, methods[member.name])
            elif isinstance(member, ast.Assign | ast.AnnAssign):
                field = ast.unparse(member.targets[0] if isinstance(member, ast.Assign) else member.target)
                if field in members and not issubclass(value, tuple | Enum):
                    member.value = placed(self.literal(members[field], field), span_of(member))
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
            x.argval
            for code in codes_in(function.__code__)
            for x in dis.get_instructions(code)
            if "_GLOBAL" in x.opname
        }
        meanings = {name: vars(builtins)[name] for name in outside if name in vars(builtins)}
        meanings |= {name: function.__globals__[name] for name in outside if name in function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # a variable that has no value yet
                meanings[name] = cell.cell_contents
        for name in sorted(filter(str.isidentifier, meanings)):
            self.bind(name, meanings[name])

    def literal(self, value: Any, stem: str = "value", *, is_bound: bool = False) -> ast.expr:
        """The result is an expression for a value. One that can change gets a variable, unless it `is_bound`."""
        if type(value) in (bool, int, str, type(None)):
            return ast.Constant(value)
        if id(value) in self.names:
            return ast.Name(self.names[id(value)][0], ast.Load())
        if path := _path_of(value):
            self.note_generator(getattr(value, "__self__", value))
            return Imported(path)
        if isinstance(value, Enum):
            return ast.Attribute(self.literal(type(value)), value.name, ast.Load())
        if isinstance(value, MethodType):
            return ast.Attribute(self.literal(value.__self__, "self"), value.__name__, ast.Load())
        is_scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0
        if is_scalar or type(value) in (tuple, range, Fraction, float, frozenset):
            return self.written(value)
        if not is_bound:
            name = self.unused(getattr(value, "__name__", stem).replace("<lambda>", "function"))
            self.bind(name, value)
            return ast.Name(name, ast.Load())
        self.names[id(value)] = stem, value
        return self.written(value)

    def note_generator(self, value: Any) -> None:
        """It is an error if two generators are in one state, since their rolls would then agree."""
        is_seeded = type(value) is random.Random or type(value).__name__ in NUMPY_GENERATORS
        if is_seeded and self.generators.setdefault(pickle.dumps(value), value) is not value:
            raise OddlyError("Two generators have the same seed, so they would roll alike.", "Use one.", self.span)

    def written(self, value: Any) -> ast.expr:
        kind = type(value)
        if kind in (list, tuple, dict, set, frozenset, deque, Counter):
            budget().need_states(len(value), "This list", "items")
        if kind in (dict, Counter):
            parts: list[ast.expr] = [ast.Dict([*map(self.literal, value)], [*map(self.literal, value.values())])]
        elif kind in (list, tuple, set, frozenset) or (kind is deque and value.maxlen is None):
            parts = [(ast.Tuple if kind is tuple else ast.List)([*map(self.literal, value)], ast.Load())]
        elif kind in (range, Fraction):
            numbers = (value.start, value.stop, value.step) if kind is range else value.as_integer_ratio()
            parts = [*map(ast.Constant, numbers)]
        elif kind is float and not math.isnan(value):
            return _as_typed(value)
        elif kind.__module__ == "numpy" and str(getattr(value, "dtype", "")) in ("int64", "float64", "bool"):
            items = value.tolist() if value.ndim else [value.item()]
            array = ast.Call(Imported("numpy.array"), [self.written(items)], [])
            return array if value.ndim else ast.Subscript(array, ast.Constant(0), ast.Load())
        elif _is_own(kind) and ("_fields" in vars(kind) or (is_dataclass(kind) and "__setattr__" in vars(kind))):
            fields = value if isinstance(value, tuple) else vars(value).values()
            return ast.Call(self.literal(kind), [*map(self.literal, fields)], [])
        elif _is_own(kind) and hasattr(value, "__dict__"):
            shared = {x: y for x, y in vars(kind).items() if not (x.startswith("__") or hasattr(y, "__get__"))}
            held = {x: self.literal(y, x) for x, y in (shared | vars(value)).items()}
            return Instance(ast.unparse(self.literal(kind)), held or {"class": ast.Constant(kind.__name__)})
        else:
            message = f"Oddly has no value like this {kind.__name__}, which a function reads."
            return Unsupported(OddlyError(message, "Use numbers, text, lists, sets, dictionaries and simple objects."))
        return ast.Call(Imported(MAKERS[kind]), parts, []) if kind in MAKERS else parts[0]


def _as_typed(number: float) -> ast.expr:
    """A float with all its digits in use is taken for a simple quotient, such as `1 / 3`, if that gives just it."""
    if len(Decimal(repr(number)).as_tuple().digits) >= SURE_DIGITS:
        above, below = Fraction(number).limit_denominator(LARGEST_DENOMINATOR).as_integer_ratio()
        if above / below == number:
            return ast.BinOp(ast.Constant(above), ast.Div(), ast.Constant(below))
    return ast.Constant(number)


def _is_own(value: Any) -> bool:
    """A function or class is the program's own unless it is from Python's library or a well-known package."""
    wrapped = getattr(value, "__dict__", {}).get("__wrapped__")
    is_written = isinstance(value, type | FunctionType) or isinstance(wrapped, FunctionType)
    package = (getattr(value, "__module__", None) or "").split(".")[0] if is_written else ""
    return is_written and (package == "__main__" or package not in (*sys.stdlib_module_names, *READERS))


def _path_of(value: Any) -> str | None:
    """The result is the name by which a module, a generator, or a function of a library would be imported."""
    if isinstance(value, ModuleType):
        return value.__name__
    if type(value) in (random.Random, random.SystemRandom) or type(value).__name__ in NUMPY_GENERATORS:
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
