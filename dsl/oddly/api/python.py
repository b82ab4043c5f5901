"""A Python script is printed as an Oddly program, which a person can read and keep.

A change through a second name is found only when a function is lowered. So each is lowered first, and one that fails is
left out with its reason.
"""

import ast

from oddly.analysis.aliases import Summaries
from oddly.api.session import Session
from oddly.base import OddlyError, Source
from oddly.lower.linker import Linker
from oddly.lower.names import Names
from oddly.python.code import unmarked
from oddly.python.nodes import parameters_of
from oddly.python.translation import Piece, translated
from oddly.syntax import tree
from oddly.values.notation import printable


class Translator(Session):
    """A translator runs the constants of one script, and then prints it."""

    def _program_in(self, source: Source) -> tuple[tree.Block, Names]:
        self._translation = translated(source)
        return self._translation.program(), self._names

    def as_oddly(self, script: Source) -> str:
        """It is an error if the script has trials, and every one is refused."""
        self._run(script._replace(python=True), {})
        pieces = self._translation.in_order()
        pieces = [x._replace(error=x.error or self._fault_in(x.name)) if x.name else x for x in pieces]
        functions = self._translation.trials()
        trials = [x for x in reversed(pieces) if x.node in functions and not x.is_inner]
        self._trial = min(trials, key=lambda x: (bool(x.error), bool(_required_by(x))), default=None)
        if self._trial and self._trial.error:
            raise self._trial.error
        return "\n".join(line for piece in pieces for line in _lines_of(piece)).replace("\n\n\n", "\n\n").strip()

    def call(self) -> str:
        """The result calls what is likeliest to be the trial: the last function that rolls and needs no argument."""
        return f"{self._trial.name}({', '.join(_required_by(self._trial))})" if self._trial else "trial()"

    def _fault_in(self, name: str) -> OddlyError | None:
        try:
            function = (linker := Linker(self._names, self._lowered)).function(self._names.definitions[name])
            linker.finish()
            Summaries()(function)
        except OddlyError as error:
            return error
        return None


def _required_by(piece: Piece) -> list[str]:
    assert isinstance(piece.node, ast.FunctionDef)
    return [name for name, default in parameters_of(piece.node.args).items() if not default]


def _lines_of(piece: Piece) -> list[str]:
    """A function stands between empty lines."""
    if not (error := piece.error):
        lines = list(map(unmarked, piece.lines))
        return ["", *lines, ""] if piece.name else lines
    reason = printable(f"# `{piece.name}` is left out. Line {error.line}: {error.message}")
    return ["", reason, ""] if piece.name and not piece.is_inner else []
