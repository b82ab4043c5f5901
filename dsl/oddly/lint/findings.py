"""What a rule can ask about the place where an expression stands."""

from collections.abc import Callable
from typing import NamedTuple

from oddly.ir.effects import is_rolled
from oddly.ir.nodes import Expr
from oddly.values.shapes import Shape


class Finding(NamedTuple):
    """What the program does, and how to write what was probably meant."""

    message: str
    hint: str


class Context(NamedTuple):
    """`around` are the expression that holds this one and the one that holds that, if there are such."""

    around: tuple[Expr, ...]
    rolled: frozenset[str]
    shape: Callable[[Expr], Shape]

    def is_rolled(self, expr: Expr) -> bool:
        return is_rolled(expr, self.rolled)
