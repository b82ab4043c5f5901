"""Some forms can be put in plainer Python only once their types are known.

A special method is called by its name, so `len(deck)` becomes `deck.__len__()`. An array of arrays is indexed in steps,
so `grid[i, j]` becomes `grid[i][j]`. Any other operation on such an object or array is refused.
"""

import ast
from collections.abc import Iterator

from oddly.python import views
from oddly.python.classes import OF_COLLECTION, RELATIONS
from oddly.python.effects import Effects
from oddly.python.inference import Inference
from oddly.python.kinds import NUMBERS, OUTSIDE, known, of_type, types_of
from oddly.python.nodes import is_slice, refusal, snippet
from oddly.python.script import Script

MIRRORS = {"__lt__": "__gt__", "__gt__": "__lt__", "__le__": "__ge__", "__ge__": "__le__"}
HOLDERS = (ast.Assign, ast.Return, ast.Attribute, ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.arguments)


def rewritten(script: Script) -> Effects:
    """The script is rewritten until nothing more applies. The result is about what it has then become."""
    while True:
        effects = Effects(Inference(script))
        plainer: dict[ast.AST, ast.AST] = {x: new for x in script.parents for new in _plainer(effects, x)}
        if not (replacements := plainer or views.replacements(effects)):
            return effects
        script.replace(replacements)


def _plainer(effects: Effects, node: ast.AST) -> Iterator[ast.AST]:
    def has(owner: ast.expr, method: str) -> bool:
        kinds = known(effects.kinds[owner])
        return bool(kinds) and all((kind.site, method) in effects.script.classes.methods for kind in kinds)

    match node:
        case ast.Call(args=[owner]) if effects.names_of(node) == ["len"] and has(owner, "__len__"):
            yield snippet("X.__len__()", X=owner)
        case ast.Subscript(value=owner, slice=key, ctx=ast.Load()) if has(owner, "__getitem__") and not is_slice(node):
            yield snippet("X.__getitem__(KEY)", X=owner, KEY=key)
        case ast.Subscript(value=owner, slice=ast.Tuple(elts=[row, column])) if _is_matrix(effects, owner):
            if not isinstance(row, ast.Slice) and types_of(effects.kinds[row]) <= NUMBERS | {OUTSIDE.type}:
                yield ast.Subscript(ast.Subscript(owner, row, ast.Load()), column, node.ctx)
        case ast.Compare(left=left, ops=[operator], comparators=[right]) if method := RELATIONS.get(type(operator)):
            if has(left, method) and has(right, method):
                yield snippet(f"A.{method}(B)", A=left, B=right)
            elif method in MIRRORS and all(has(x, MIRRORS[method]) for x in (left, right)):
                yield from [] if effects.matters(node) else [snippet(f"B.{MIRRORS[method]}(A)", A=left, B=right)]


def _is_matrix(effects: Effects, node: ast.AST) -> bool:
    return "array" in types_of(effects.inference.heap.items(of_type(effects.kinds[node], ["array"])))


def check(effects: Effects, node: ast.expr) -> None:
    """It is an error if an object with special methods, or an array of arrays, is more than held and passed on."""
    parent, methods = effects.script.parents[node], effects.script.classes.methods
    call = effects.script.parents[parent] if isinstance(parent, ast.keyword) else parent
    is_held = effects.callees(call) or (isinstance(parent, HOLDERS) and not _unpacks(parent))
    if not is_held and any((x.site, name) in methods for x in effects.kinds[node] for name in OF_COLLECTION):
        hint = "Use one of its fields, or call a method by name."
        raise refusal(node, "{} has special methods, which Oddly follows only for `len` and an index.", hint)
    is_indexed = isinstance(parent, ast.Subscript) and "tuple" not in types_of(effects.kinds[parent.slice])
    is_held = is_held and not isinstance(parent, ast.Attribute)
    if _is_matrix(effects, node) and not (is_held or is_indexed or effects.names_of(parent) == ["len"]):
        raise refusal(node, "{} has two dimensions, so it can only be indexed.", "Work on one row, or use lists.")


def _unpacks(node: ast.AST) -> bool:
    return isinstance(node, ast.Assign) and any(isinstance(x, ast.Tuple | ast.List) for x in node.targets)
