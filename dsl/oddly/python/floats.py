"""A number in a translation is exact, so `0.3` is 3/10, unless Python's rounding could change what happens next.

That is where an inexact float is compared or made whole: `int(100 * 0.29)` is 28 in Python, and adding 0.1 takes eleven
steps to reach 1. Each operation that leads to such a decision is then written with `python.as_float`, which gives the
fraction that the nearest float is. A float that is only a chance or a result is left exact.
"""

import ast
from collections.abc import Iterable

from oddly.python.code import Code
from oddly.python.inference import Inference
from oddly.python.kinds import DECIMAL, FRACTION, Kinds, of_type
from oddly.python.nodes import refusal
from oddly.python.writer import Writer

ROUND_FIRST = "Use whole numbers or `Fraction`."


def as_float(writer: Writer, code: Code, kinds: Kinds) -> Code:
    """An inexact float has been rounded where it was computed, and a decimal is rounded here."""
    is_rounded = writer.heap.deep(kinds).isdisjoint((DECIMAL, FRACTION))
    return code if is_rounded else Code(f"python.as_float({code.text})", steady=code.steady)


def decided(writer: Writer, nodes: list[ast.expr], codes: list[Code], *, always: bool = False) -> list[Code]:
    """The `codes` of some operands are made fit to decide something. If `always`, a decimal is not fit by itself.

    An `assert` decides nothing, since it changes no run that goes on.
    """
    kinds = Kinds().union(*map(writer.effects.deep, nodes))
    is_asserted = isinstance(writer.script.statement_of(nodes[0]), ast.Assert)
    if is_asserted or not of_type(kinds, ["inexact", "decimal"][: 1 + always]):
        return codes
    writer.decided.update(kind.site for kind in of_type(kinds, ["inexact"]))
    return [as_float(writer, code, writer.kinds[node]) for node, code in zip(nodes, codes)]


def leading_to(inference: Inference, sites: Iterable[ast.AST]) -> frozenset[ast.AST]:
    """The result has these sites, and those of all the inexact floats that theirs are computed from."""
    found = list(sites)
    for site in found:
        found += {kind.site for kind in of_type(inference.inputs[site], ["inexact"])}.difference(found)
    return frozenset(found)


def need_not_round(writer: Writer, node: ast.AST) -> None:
    if node in writer.rounded:
        message = "{} gives a float that is later compared or rounded, and its last digit could decide that."
        raise refusal(node, message, ROUND_FIRST)
