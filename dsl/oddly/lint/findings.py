"""A rule is given the `Context` in which an expression stands, and reports a `Slip`."""

from collections.abc import Callable
from typing import NamedTuple

from oddly.analysis.ranges import Range
from oddly.analysis.rolled import is_rolled
from oddly.base import OddlyError, Span
from oddly.ir.nodes import Expr
from oddly.syntax.quotes import is_meant

MEANT = "If this is as you meant it, end the line with `# meant`."


class Slip(OddlyError):
    """A slip's message says what the program does, and its hint how to write what was probably meant."""

    def refuse(self, *places: Span) -> None:
        """The slip is raised at the first of these places, unless a line of any of them ends in `# meant`."""
        if not any(map(is_meant, places)):
            raise Slip(self.message, f"{self.hint} {MEANT}", places[0])


class Context(NamedTuple):
    """A context has `around` it the two innermost enclosing expressions, and then that of the whole instruction.

    If it is `in_call`, the ranges are those of a function's body with the arguments that one statement gives it.
    """

    around: tuple[Expr, ...]
    rolled: frozenset[str]
    range: Callable[[Expr], Range]
    in_call: bool

    def is_rolled(self, expr: Expr) -> bool:
        return is_rolled(expr, self.rolled)
