"""Each language has a parser here, for code that reads a program without running it."""

from collections.abc import Callable, Sequence
from typing import Any

from oddly.anydice import parser as anydice
from oddly.base import Source
from oddly.syntax.files import ANYDICE, ODDLY
from oddly.syntax.parser import parse

PARSERS: dict[str, Callable[[Source], Sequence[Any]]] = {ODDLY: parse, ANYDICE: anydice.parse}
