"""This module finds the definitions of the library. A file is parsed only when one of its names is used."""

import os
import re
from collections.abc import Sequence
from functools import cache

from oddly.base import RUNNING, Budget, Source, setting
from oddly.base.folders import data_folder
from oddly.syntax import tree
from oddly.syntax.parser import parse

METHODS = "methods.odds"  # its names stand only after a dot
MACROS = ("python.odds", METHODS)  # a call of a definition in these is replaced by its body, if that is an expression


@cache
def _index(*, of_methods: bool) -> dict[str, Source]:
    folder, index = data_folder("stdlib"), {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".odds") and (name == METHODS) == of_methods:
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                source = Source(file.read(), name, library=True)
            index.update(dict.fromkeys(re.findall(r"^def (\w+)", source.text, re.MULTILINE), source))
    return index


def library_index() -> dict[str, Source]:
    """The index gives the file that defines each name, and is made without parsing any."""
    return _index(of_methods=False)


def is_in_library(path: str | os.PathLike[str]) -> bool:
    return os.path.samefile(os.path.dirname(os.path.abspath(path)), data_folder("stdlib"))


def library_definition(name: str, count: int | None = None) -> tree.Define | None:
    """If a name has several definitions, the result is the one that best fits `count` arguments, or the first."""
    return _fitting(library_index(), name, count)


def method_definition(name: str, count: int) -> tree.Define | None:
    return _fitting(_index(of_methods=True), name, count)


@cache
def method_names(*, changing: bool = False) -> frozenset[str]:
    """The names are found without parsing. The methods that are `changing` a variable are those in braces."""
    [source] = set(_index(of_methods=True).values())
    return frozenset(re.findall(r"^def (\w+)\(self" + r".*\) \{" * changing, source.text, re.MULTILINE))


def _fitting(index: dict[str, Source], name: str, count: int | None) -> tree.Define | None:
    if name not in index:
        return None
    several = _definitions(index[name], name)
    return several[0] if count is None else min(several, key=lambda x: abs(len(x.parameters or ()) - count))


@cache
def _definitions(source: Source, name: str) -> Sequence[tree.Define]:
    return [statement for statement in _parsed(source) if isinstance(statement, tree.Define) and statement.name == name]


@cache
def _parsed(source: Source) -> tree.Block:
    with setting(RUNNING, Budget()):  # a session's limits on source are for its own programs
        return parse(source)
