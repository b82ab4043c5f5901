"""This module finds the definitions of the library. A file is parsed only when one of its names is used."""

import os
import re
from functools import cache

from oddly.base import RUNNING, Budget, Source, setting
from oddly.base.folders import data_folder
from oddly.syntax import tree
from oddly.syntax.parser import parse


@cache
def library_index() -> dict[str, Source]:
    """The index gives the file that defines each name, and is made without parsing any."""
    folder, index = data_folder("stdlib"), {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".odds"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                source = Source(file.read(), name, library=True)
            index.update(dict.fromkeys(re.findall(r"^def (\w+)", source.text, re.MULTILINE), source))
    return index


def library_definition(name: str) -> tree.Define | None:
    source = library_index().get(name)
    return _definitions(source)[name] if source else None


@cache
def _definitions(source: Source) -> dict[str, tree.Define]:
    with setting(RUNNING, Budget()):  # a session's limits on source are for its own programs
        return {statement.name: statement for statement in parse(source) if isinstance(statement, tree.Define)}
