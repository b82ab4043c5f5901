"""A variable that only ever holds an item of one list or dictionary is a *view* of that.

In Oddly a change shows through one name alone. So where such an item is changed, the script is rewritten to keep its
key instead: after `p = players[i]`, `p.coins += 1` becomes `players[p_place].coins += 1`. Python would give both the
same meaning, so long as the key still leads to the same object. An assignment's *reach* is the rest of its block, and a
loop's is its body. It is enough that every read of the view is in a reach, and that nothing in one, or in the
assignment itself, changes the collection or any variable or field on the way to it.
"""

import ast
from typing import NamedTuple

from oddly.python.effects import Effects
from oddly.python.kinds import MUTABLE, of_type, types_of
from oddly.python.nodes import Imported, is_slice, root_of, snippet, within
from oddly.python.script import Script, Variable

SEQUENCE, MAPPING = {"list", "tuple"}, {"dict"}


class Taking(NamedTuple):
    """The view gets an item of the `whole` from the `old` expression, and would get its key from the `new` one."""

    whole: ast.expr
    old: ast.expr
    new: ast.expr


def replacements(effects: Effects) -> dict[ast.AST, ast.AST]:
    """The result has the new node for each that must be replaced to do away with one view, if there is any."""
    variables = [x for x, writes in effects.script.writes.items() if writes and isinstance(x.owner, ast.FunctionDef)]
    return next(filter(None, (_without(effects, x) for x in variables)), {})


def _without(effects: Effects, view: Variable) -> dict[ast.AST, ast.AST] | None:
    script, objects = effects.script, of_type(effects.inference.heap.deep(effects.inference.held[view]), MUTABLE)
    writes, reads = script.writes[view], script.reads[view]
    if objects.isdisjoint(effects.changed):
        return None
    takings = [taking for write in writes if (taking := _taking(effects, write))]
    if len(takings) != len(writes) or len({ast.unparse(x.whole) for x in takings}) != 1:
        return None
    whole, reach = takings[0].whole, [x for write in writes for x in _reach(script, write)]
    inside, root = set(within(*reach)), root_of(whole)
    is_changed = any(change.objects & objects for change in effects.changes_in(*reach))
    heads = [x.target if isinstance(x, ast.For) else x for x in map(script.statement_of, writes)]
    if not (root and is_changed and inside.issuperset(reads) and _stays(effects, whole, [*heads, *reach])):
        return None
    names = {script.variables[x] for x in within(whole) if isinstance(x, ast.Name)}
    is_hidden = any(x.name == y.name and x != y for x in names for y in map(script.variables.get, inside) if y)
    is_looped = all(isinstance(script.statement_of(x), ast.For) for x in writes)
    if is_hidden or (is_looped and inside.isdisjoint(script.reads[script.variables[root]])):
        return None  # Oddly's own `for` puts each item back, which is enough if nothing else reads the collection
    key = script.unused(f"{view.name}_place")
    new: dict[ast.AST, ast.AST] = {x: snippet(f"{ast.unparse(whole)}[{key}]") for x in reads}
    return new | {x: ast.Name(key, ast.Store()) for x in writes} | {x.old: x.new for x in takings}


def _taking(effects: Effects, name: ast.AST) -> Taking | None:
    def taking(whole: ast.expr, types: set[str], old: ast.expr, new: str, **parts: ast.expr) -> Taking | None:
        text = new.replace("PLACES", "RANGE(LEN(WHOLE))").replace("WHOLE", ast.unparse(whole))
        parts |= {word: Imported(word.lower()) for word in ("RANGE", "LEN", "LIST", "ZIP")}
        is_plain = all(isinstance(x, ast.Name | ast.Attribute | ast.Subscript | ast.Constant) for x in within(whole))
        fits = is_plain and types_of(effects.kinds[whole]) - {"outside"} in [{x} for x in types]
        return Taking(whole, old, snippet(text, **parts)) if fits else None

    def calls(node: ast.expr, function: str) -> bool:
        return effects.names_of(node) == [function]

    match effects.script.statement_of(name):
        case ast.Assign(targets=[target], value=value):
            match part := _part_for(name, target, value):
                case ast.Subscript(value=whole, slice=key) if not is_slice(part):
                    return taking(whole, SEQUENCE | MAPPING, part, "KEY", KEY=key)
                case ast.Call(func=pick, args=[whole]) if calls(part, "random.choice"):
                    return taking(whole, SEQUENCE, part, "PICK(PLACES)", PICK=pick)
        case ast.For(target=target, iter=items) if target is name:
            match items:
                case ast.Call(func=ast.Attribute(value=whole)) if calls(items, ".values"):
                    return taking(whole, MAPPING, items, "LIST(WHOLE.keys())")
            return taking(items, SEQUENCE, items, "PLACES")
        case ast.For(target=ast.Tuple(elts=[_, target]), iter=items) if target is name:
            match items:
                case ast.Call(args=[whole, *_]) if calls(items, "enumerate"):
                    return taking(whole, SEQUENCE, whole, "PLACES")
                case ast.Call(func=ast.Attribute(value=whole)) if calls(items, ".items"):
                    return taking(whole, MAPPING, items, "ZIP(LIST(WHOLE.keys()), LIST(WHOLE.keys()))")
    return None


def _part_for(name: ast.AST, target: ast.expr, value: ast.expr) -> ast.expr | None:
    """The result is the expression that an assignment gives to this name, if that is written out."""
    match target, value:
        case ast.Tuple(elts=names), ast.Tuple(elts=parts) if ast.Starred not in map(type, [*names, *parts]):
            return next((part for other, part in zip(names, parts) if other is name), None)
    return value if target is name else None


def _reach(script: Script, name: ast.AST) -> list[ast.stmt]:
    statement = script.statement_of(name)
    return statement.body if isinstance(statement, ast.For) else script.after(statement)


def _stays(effects: Effects, whole: ast.expr, reach: list[ast.AST]) -> bool:
    """This says whether each key of the `whole` is sure to lead to the same object all through the `reach`."""
    script, run = effects.script, {node for statement in reach for node in effects.run(statement)}
    names = (script.variables[x] for x in within(whole) if isinstance(x, ast.Name))
    if any(not run.isdisjoint(script.writes[x]) for x in names) or any(map(effects.callees, within(whole))):
        return False
    steps = [(whole, None), *((x.value, x) for x in within(whole) if isinstance(x, ast.Attribute | ast.Subscript))]
    for change in effects.changes_in(*reach):
        for owner, step in steps:
            fields = {getattr(x, "attr", None) for x in (step, change.node)}
            if change.objects & effects.kinds[owner] and (None in fields or len(fields) == 1):
                return False
    return True
