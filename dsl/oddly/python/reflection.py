"""These functions say what an object of the running program is: a library's or its own, and of what form."""

import dataclasses
import random
import sys
from dataclasses import MISSING, is_dataclass
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from oddly.python.library import BY_NAME, READERS

NUMPY_GENERATORS = ("Generator", "RandomState")


def heading_of(name: str, value: type) -> str:
    """The result is the text of an empty class of the same form. An unusual one gets a base that is refused."""
    bases = [base.__name__ for base in value.__bases__] + ["Unusual"] * (type(value) not in (type, type(Enum)))
    if "_fields" in vars(value) and bases == ["tuple"]:
        return f"class {name}(NamedTuple): pass"
    if not (settings := vars(value).get("__dataclass_params__")):
        return f"class {name}({', '.join(bases)}): pass"
    fields = vars(value)["__dataclass_fields__"].values()
    is_usual = settings.init and settings.eq and all(x.init and x.compare and x.kw_only is not True for x in fields)
    is_usual = is_usual and bases == ["object"] and len(fields) == len(fields_of(value))
    return f"@dataclass({'frozen=True' * settings.frozen})\nclass {name}({'Unusual' * (not is_usual)}): pass"


def fields_of(value: type) -> dict[str, Any]:
    """The result has the default of each field of a named tuple or a data class, or else `MISSING`."""
    if is_dataclass(value):
        return {field.name: field.default for field in dataclasses.fields(value)}
    return {x: vars(value).get("_field_defaults", {}).get(x, MISSING) for x in vars(value).get("_fields", ())}


def is_machinery(owner: type, name: str, value: Any) -> bool:
    """This says whether a member of a class is anything but a constant that the program put there."""
    is_special = name.startswith("_" if issubclass(owner, tuple | Enum) else "__")
    return is_special or hasattr(type(value), "__get__") or issubclass(owner, Enum)


def has_plain_fields(value: Any) -> bool:
    """This says whether an object keeps its fields in a dictionary, and none of them hides a method."""
    return hasattr(value, "__dict__") and not any(callable(getattr(type(value), x, None)) for x in vars(value))


def is_own(value: Any) -> bool:
    """A function or class is the program's own unless it is from Python's library or a well-known package."""
    wrapped = getattr(value, "__dict__", {}).get("__wrapped__")
    is_written = isinstance(value, type | FunctionType) or isinstance(wrapped, FunctionType)
    package = (getattr(value, "__module__", None) or "").split(".")[0] if is_written else ""
    return is_written and (package == "__main__" or package not in (*sys.stdlib_module_names, *READERS))


def path_of(value: Any) -> str | None:
    """The result is the name by which a module, a generator, or a function of a library would be imported."""
    if isinstance(value, ModuleType):
        return value.__name__
    if type(value) in (random.Random, random.SystemRandom) or type(value).__name__ in NUMPY_GENERATORS:
        return ".".join(type(value).__module__.split(".")[:2])
    if not callable(value) or is_own(value) or is_own(type(value)):
        return None
    name, owner = getattr(value, "__name__", ""), getattr(value, "__self__", None)
    for path in (x for x in BY_NAME if x.rpartition(".")[2] == name and not x.startswith(".")):
        if getattr(sys.modules.get(path.rpartition(".")[0] or "builtins"), name, None) is value:
            return path
    if owner is not None:
        return (module := path_of(owner)) and f"{module}.{name}".removeprefix("builtins.")
    return f"{getattr(value, '__module__', None) or 'numpy'}.{name}".removeprefix("builtins.")
