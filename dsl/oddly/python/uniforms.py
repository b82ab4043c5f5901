"""A result of `random()` is written as the two ends of the interval in which it is known to lie.

Comparing it with a number is then a flip. If it has a name, the flip narrows the interval, so that later comparisons
agree with it. A fresh one can also be scaled, shifted and made whole. Any other use keeps a continuous value.
"""

import ast

from oddly.python.code import Code, Level, unmarked
from oddly.python.kinds import NUMBERS, UNIFORM, Kinds
from oddly.python.library import Row
from oddly.python.nodes import refusal, root_of
from oddly.python.script import Variable
from oddly.python.writer import Writer

ONLY_COMPARED = "It can be compared with numbers, as in `random() < p`. For a grid, use `randint`."
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
AFFINE = (ast.Add, ast.Sub, ast.Mult, ast.Div)


def kept(node: ast.AST) -> Exception:
    return refusal(node, "{} is a continuous value, and is kept or calculated with.", ONLY_COMPARED)


def check(writer: Writer, node: ast.expr) -> None:
    """An expression that may hold a uniform value must be used in a way that keeps its interval true."""
    if UNIFORM not in writer.effects.deep(node):
        return
    is_fresh, script = root_of(node) is None, writer.script
    match parent := script.parents[node]:
        case ast.Compare(ops=operators):
            is_fine = all(isinstance(x, ORDERINGS) for x in operators)
        case ast.Assign(targets=[ast.Name()]) | ast.ListComp():
            is_fine = is_fresh
        case ast.BinOp(op=operator):
            is_fine = is_fresh and isinstance(operator, AFFINE) and "list" not in writer.types(node)
        case ast.AugAssign(target=ast.Name(), op=operator) if node is parent.target:
            holders = (script.parents[x] for x in script.writes[script.variables[node]])
            is_fine = isinstance(operator, AFFINE) and all(isinstance(x, ast.Assign | ast.AugAssign) for x in holders)
        case ast.For(iter=whole) | ast.comprehension(iter=whole) | ast.Subscript(value=whole):
            is_fine = node is whole and not isinstance(getattr(parent, "slice", None), ast.Slice)
        case _:
            call = script.parents[parent] if isinstance(parent, ast.keyword) else parent
            targets = writer.inference.targets.get(call, ())
            is_fine = len(targets) == 1 and any(
                (name == "len" or (is_fresh and "uniform" in callee.parameters))
                if isinstance(callee, Row)
                else isinstance(callee, ast.FunctionDef)
                and (is_fresh or not any(script.writes[Variable(callee, p)] for p in bound if node in bound[p]))
                for name, callee, bound in targets
            )
    is_mixed = UNIFORM in writer.kinds[node] and not writer.surely(writer.kinds[node], [UNIFORM.type])
    if not is_fine or is_mixed or isinstance(node, ast.IfExp | ast.BoolOp | ast.NamedExpr):
        raise kept(node)


def moved(writer: Writer, node: ast.AST, operator: str, sides: list[tuple[Code, Kinds]]) -> Code:
    """An interval is scaled or shifted end by end."""
    is_first = UNIFORM in sides[0][1]
    (interval, _), (number, kinds) = sides if is_first else reversed(sides)
    if UNIFORM in kinds or (operator == "/" and not is_first):
        raise kept(node)
    end = f"x {operator} number" if is_first else f"number {operator} x"
    return writer.fill(f"[{end} for x in interval]", {"interval": interval, "number": number})


def compared(writer: Writer, node: ast.AST, operator: str, sides: list[tuple[Code, Kinds]], *, is_named: bool) -> Code:
    is_first = UNIFORM in sides[0][1]
    (interval, _), (limit, kinds) = sides if is_first else reversed(sides)
    if UNIFORM in kinds or not writer.surely(kinds | {UNIFORM}, NUMBERS | {UNIFORM.type}):
        raise refusal(node, "{} compares a continuous value with something that is not a plain number.", ONLY_COMPARED)
    is_below = ("<" in operator) == is_first
    if not is_named and unmarked(interval.text) == "[0, 1]":
        return Code(f"random.random() {'<' if is_below else '>'} {limit.at(Level.UNION)}", Level.COMPARISON)
    below = f"{interval.text}.falls_below({limit.text})" if is_named else f"python.below({interval.text}, {limit.text})"
    return Code(below) if is_below else Code(f"not {below}", Level.NOT)
