"""An iterator is written as a list. That is faithful if it is gone through at once, and only once."""

import ast

from oddly.python.library import GONE_THROUGH, Row
from oddly.python.nodes import Comprehension, Function, refusal, within
from oddly.python.script import Script
from oddly.python.writer import Writer


def check(writer: Writer, node: ast.expr) -> None:
    if is_cycle(writer, node) and not isinstance(writer.script.parents[node], ast.For):
        raise refusal(node, "{} never ends, so only a `for` statement can go through it.", "Count turns, and use `%`.")
    if "iterator" in writer.types(node) and not _is_used_up(writer, node):
        message = "{} is an iterator that is kept, and Python makes its items only once."
        raise refusal(node, message, "Put `list(...)` around it.")


def is_cycle(writer: Writer, node: ast.expr) -> bool:
    return "itertools.cycle" in writer.effects.names_of(node)


def _is_used_up(writer: Writer, node: ast.expr) -> bool:
    script, is_inert = writer.script, not writer.effects.matters(node)
    if isinstance(node, ast.Name):
        reads, writes = script.reads[script.variables[node]], script.writes[script.variables[node]]
        if len(reads) > 1 or len(writes) != 1 or _loop_around(script, node) is not _loop_around(script, writes[0]):
            return False
    match parent := script.parents[node]:
        case ast.Assign(targets=[ast.Name() as name]) if later := script.after(parent):
            return is_inert and set(script.reads[script.variables[name]]) <= set(within(later[0]))
        case ast.For() | ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return is_inert
        case ast.comprehension(iter=items):
            return is_inert and node is items
        case ast.Starred() | ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.AugAssign():
            return True
    for _, row, bound in writer.inference.targets.get(parent, ()):
        if isinstance(row, Row) and any(node in bound.get(x, ()) for x in (*GONE_THROUGH, "generator")):
            return is_inert or not (row.gives.startswith("iterator") or "generator" in bound)
    return False


def _loop_around(script: Script, node: ast.AST) -> ast.AST | None:
    """The result is the innermost loop, comprehension or function that may evaluate the node again and again."""
    chain = list(script.around(node))
    for outer in chain[1:]:
        first = outer.generators[0] if isinstance(outer, Comprehension) else outer
        is_repeated = getattr(first, "iter", None) not in chain
        if is_repeated and isinstance(outer, ast.For | ast.While | Function | Comprehension):
            return outer
    return None
