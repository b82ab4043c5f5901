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
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from itertools import product
from types import FunctionType, MethodType, ModuleType
from typing import Any

from oddly.base import OddlyError, Source, Span, budget
from oddly.python.library import BY_NAME
from oddly.python.nodes import Imported, Instance, Unsupported, assignment, placed, snippet, span_of
from oddly.python.reflection import (
    NUMPY_GENERATORS,
    fields_of,
    has_plain_fields,
    heading_of,
    is_machinery,
    is_own,
    path_of,
)
from oddly.python.sources import codes_in, definition_of, has_source

MAKERS: dict[type, str] = {set: "set", frozenset: "frozenset", range: "range", Fraction: "fractions.Fraction"}
MAKERS |= {deque: "collections.deque", Counter: "collections.Counter"}
SURE_DIGITS, LARGEST_DENOMINATOR = 15, 10**6


class Snapshot:
    """A snapshot has the `statements` of a script, in which the function `question` makes the `call` in question."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any], named: Mapping[str, Any]) -> None:
        while isinstance(function, partial):
            arguments, named = (*function.args, *arguments), function.keywords | dict(named)
            function = function.func
        if not isinstance(inspect.unwrap(getattr(function, "__func__", function)), FunctionType):
            hint = "Give the function itself and then its arguments, as in `oddly.exact(turn, 20)`."
            raise OddlyError(f"`exact` takes a function in Python, not {type(function).__name__}.", hint)
        self.statements: list[ast.stmt] = []
        self.meanings: dict[str, Any] = {}
        self.names: dict[int, tuple[str, Any]] = {}  # of each object that can be changed, and of each function
        self.functions: list[FunctionType] = []
        self.generators: dict[bytes, Any] = {}  # by their states
        self.span = Span(Source("", python=True), 0, 0)
        self.call = call = ast.Call(self.literal(function), [], [])
        call.args = [self.literal(x, f"argument_{place}") for place, x in enumerate(arguments, 1)]
        call.keywords = [ast.keyword(name, self.literal(x, f"argument_{name}")) for name, x in named.items()]
        for defined in self.functions:
            self.follow(defined)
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
        if is_own(value):
            self.names.setdefault(id(value), (name, value))
            node = self.of_class(name, value) if isinstance(value, type) else self.definition(name, value)
            self.statements.append(node)
        else:
            self.statements.append(assignment(name, self.literal(value, name, is_bound=True), self.span))

    def definition(self, name: str, value: Any) -> ast.FunctionDef:
        """The result defines a function by this name. The names that it reads are bound later."""
        function = inspect.unwrap(value)
        if isinstance(value, FunctionType) and value is not function:  # the wrapper is what is called
            raise OddlyError(f"`{name}` has a decorator, which could change what it does.", "Take it off.", self.span)
        found, given = definition_of(function), function.__kwdefaults__ or {}
        node = found if isinstance(found, ast.FunctionDef) else snippet("def f(): return BODY", BODY=found.body)
        wrapper = "cache" if hasattr(value, "cache_info") else "njit" if hasattr(value, "py_func") else "unknown"
        node.name, node.args, node.decorator_list = name, found.args, [snippet(wrapper)] * (value is not function)
        self.span = span_of(found)
        node.args.defaults = [self.literal(x, "default") for x in function.__defaults__ or ()]
        keywords = [x.arg for x in node.args.kwonlyargs]
        node.args.kw_defaults = [self.literal(given[x], "default") if x in given else None for x in keywords]
        self.functions.append(function)
        return placed(node, span_of(found))

    def of_class(self, name: str, value: type) -> ast.stmt:
        """A class is written from what it has now, since its own source may not have been kept."""
        node: ast.ClassDef = snippet(heading_of(name, value))
        own, fields = vars(value), fields_of(value)
        for field, default in fields.items():
            factory = getattr(own.get("__dataclass_fields__", {}).get(field), "default_factory", MISSING)
            given = None if default is MISSING else self.literal(default, field)
            given = given if factory is MISSING else snippet("field(default_factory=F)", F=self.literal(factory))
            node.body.append(ast.AnnAssign(ast.Name(field, ast.Store()), snippet("object"), given, 1))
        members = {x: y.value for x, y in value.__members__.items()} if issubclass(value, Enum) else {}
        for key, member in (dict(own) | members).items():
            method = getattr(member, "__func__", getattr(member, "fget", member))
            if is_own(method) and has_source(inspect.unwrap(method)) and not key.startswith("__annotate"):
                node.body.append(definition := self.definition(key, method))
                definition.decorator_list += [snippet(type(member).__name__)] * (method is not member)
                definition.decorator_list += [snippet("setter")] * bool(getattr(member, "fset", None))
            elif key in members or not (key in fields or is_machinery(value, key, member)):
                node.body.append(ast.Assign([ast.Name(key, ast.Store())], self.literal(member, key)))
        return placed(node, self.span)

    def follow(self, function: FunctionType) -> None:
        """Each name that the function takes from its closure or its module is bound."""
        codes = list(codes_in(function.__code__))
        outside = {x.argval for code in codes for x in dis.get_instructions(code) if "_GLOBAL" in x.opname}
        meanings = {name: vars(builtins)[name] for name in outside if name in vars(builtins)}
        meanings |= {name: function.__globals__[name] for name in outside if name in function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # a variable that has no value yet
                meanings[name] = cell.cell_contents
        for name in sorted(filter(str.isidentifier, meanings)):
            self.bind(name, meanings[name])
        words = {word for code in codes for word in code.co_names}
        for module, word in product((x for x in meanings.values() if isinstance(x, ModuleType)), words):
            path = f"{module.__name__}.{word}"
            if path in BY_NAME and word in vars(module) and path_of(vars(module)[word]) not in BY_NAME:
                raise OddlyError(f"`{path}` has been given another meaning.", "Put it back.", self.span)

    def literal(self, value: Any, stem: str = "value", *, is_bound: bool = False) -> ast.expr:
        """The result is an expression for a value. One that can change gets a variable, unless it `is_bound`."""
        if type(value) in (bool, int, str, type(None)):
            return ast.Constant(value)
        if id(value) in self.names:
            return ast.Name(self.names[id(value)][0], ast.Load())
        if path := path_of(value):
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
            name = self.unused(getattr(value, "__name__", f"{stem}_").replace("<lambda>", "function"))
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
            rows = ast.List([*map(self.written, value)], ast.Load()) if value.ndim == 2 else self.written(items)
            array = ast.Call(Imported("numpy.array"), [rows], [])
            return array if value.ndim else ast.Subscript(array, ast.Constant(0), ast.Load())
        elif is_own(kind) and fields_of(kind) and (isinstance(value, tuple) or "__setattr__" in vars(kind)):
            return ast.Call(self.literal(kind), [self.literal(getattr(value, x), x) for x in fields_of(kind)], [])
        elif is_own(kind) and has_plain_fields(value):
            shared = {x: y for x, y in vars(kind).items() if not is_machinery(kind, x, y)}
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
