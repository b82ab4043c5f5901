"""A *place* is a variable, or an item or a field of one. This module writes places, to be read or given values."""

import ast

from oddly.python import calls, operators
from oddly.python.code import Code, Level, unmarked
from oddly.python.kinds import BOOL, DICTS, MUTABLE, NONE, SEQUENCES, known, of_type, types_of
from oddly.python.library import CHANGES, CONSTANTS, Row
from oddly.python.nodes import is_slice, refusal, span_of, within
from oddly.python.writer import Writer


def name(writer: Writer, node: ast.Name) -> Code:
    variable, state = writer.script.variables[node], writer.state
    if function := writer.script.definition_of(variable):
        if state.passed_to(function) or writer.effects.changed_parameters(function):
            message = "{} changes its arguments or reads variables from further out, so it can only be called."
            raise refusal(node, message, "Call it by its name, or from a `lambda`.")
        return Code(writer.program.link(function, writer))
    if variable.owner is None and not (variable in state.changes and writer.function):
        writer.program.need(node)
    return Code(_spelling(writer, node))


def _spelling(writer: Writer, node: ast.Name) -> str:
    variable = writer.script.variables[node]
    return writer.spelling(variable) + ".value" * writer.is_boxed(variable)


def attribute(writer: Writer, node: ast.Attribute) -> Code:
    owners = writer.kinds[node.value]
    for module in of_type(owners, ["name"]):
        if not (constant := CONSTANTS.get(f"{module.site}.{node.attr}")):
            raise refusal(node, "{} cannot be given a value.")
        return Code(constant)
    owner, classes = writer.value(node.value), {kind.site for kind in of_type(owners, ["object", "tuple"])}
    match writer.effects.callees(node):
        case [ast.FunctionDef() as getter] if len(classes) == 1:
            return calls.own(writer, getter, [owner])
    records = {tuple(writer.script.classes.fields.get(x.site, ())) for x in known(owners)}
    if len(records) == 1 and node.attr in (fields := records.pop()):
        return Code(f"{owner.at(Level.TERM)}[{fields.index(node.attr)}]")
    if node.attr == "size" and writer.surely(owners, ["array"]):
        return writer.fill("len(xs)", {"xs": owner})
    is_method = any((x, node.attr) in writer.script.classes.methods for x in classes)
    if is_method or not types_of(owners) <= {"object", "outside", NONE.type}:
        raise refusal(node, "{} is not a field of a simple object.", "To keep a method for later, write a `lambda`.")
    return Code(f"{owner.at(Level.TERM)}.{node.attr}")


def subscript(writer: Writer, node: ast.Subscript) -> Code:
    if isinstance(node.slice, ast.Slice):
        return _sliced(writer, node, node.slice)
    owners, given = writer.kinds[node.value], {"whole": writer.value(node.value), "key": key(writer, node.slice)}
    if "array" in types_of(owners) and writer.surely(writer.kinds[node.slice], SEQUENCES):
        is_mask = BOOL in writer.heap.items(writer.kinds[node.slice])
        picked = "x for x, y in python.paired([whole, key]) if y" if is_mask else "whole[x] for x in key"
        return writer.fill(f"[{picked}]", given)
    if defaults := {_default_of(writer, kind.site[0]) for kind in of_type(owners, ["defaultdict"])}:
        if len(defaults) > 1 or not writer.surely(owners, ["defaultdict"]):
            raise refusal(node, "{} may have more than one default.", "Use a variable for each dictionary.")
        method = "setdefault" if isinstance(node.ctx, ast.Load) or of_type(writer.kinds[node], MUTABLE) else "get"
        return Code(f"{given['whole'].at(Level.TERM)}.{method}({given['key'].text}, {defaults.pop()})")
    is_count = "Counter" in types_of(owners) and writer.surely(owners, DICTS)
    return writer.fill("whole.get(key, 0)" if is_count else "whole[key]", given)


def _sliced(writer: Writer, node: ast.Subscript, part: ast.Slice) -> Code:
    whole = writer.value(node.value)
    if of_type(writer.kinds[node], ["array"]) & writer.effects.changed and not _is_only_read(writer, node):
        raise refusal(node, "{} is a view of an array, and one of the two is changed.", "Add `.copy()`.")
    ends = [writer.value(x).at(Level.CONDITIONAL) if x else "" for x in (part.lower, part.upper, part.step)]
    return Code(f"{whole.at(Level.TERM)}[{':'.join(ends if part.step else ends[:2])}]")


def _is_only_read(writer: Writer, node: ast.expr) -> bool:
    """This says whether an expression's items are read at once, and the value itself is neither kept nor changed."""
    match parent := writer.script.parents[node]:
        case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.For() | ast.comprehension():
            return True
        case ast.Subscript(ctx=context):
            return isinstance(context, ast.Load)
    call = writer.script.parents[parent] if isinstance(parent, ast.Attribute | ast.keyword) else parent
    rows = [target.callee for target in writer.inference.targets.get(call, ())]
    return bool(rows) and all(isinstance(row, Row) and CHANGES not in row.traits for row in rows)


def _default_of(writer: Writer, maker: ast.Call) -> str:
    """The result is the text of what a `defaultdict` that this call made gives for a missing key."""
    match maker.args:
        case [ast.Lambda(body=body)]:
            names = (x for x in within(body) if isinstance(x, ast.Name))
            if not any(writer.script.variables[x].owner for x in names) and (code := writer.value(body)).steady:
                return unmarked(code.text)
    raise refusal(maker, "{} has a default that may not always be the same.", "Use `setdefault`.")


def key(writer: Writer, node: ast.expr) -> Code:
    operators.need_to_match(writer, node, writer.kinds[node], of_type(writer.effects.deep(node), ["object"]))
    return writer.value(node)


def pattern(writer: Writer, node: ast.expr, *, is_inner: bool = False) -> str:
    """The result is the text of what a `for` or an assignment gives values to."""
    match node:
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            text = ", ".join(pattern(writer, x, is_inner=True) for x in parts)
            return f"[{text}]" if is_inner or len(parts) == 1 else text
        case ast.Starred(value=rest):
            return f"*{pattern(writer, rest, is_inner=True)}"
        case ast.Name():
            text = _spelling(writer, node)
        case ast.Attribute():
            text = attribute(writer, node).text
        case ast.Subscript(value=owner, slice=index) if not is_slice(node):
            if is_selection(writer, node):
                raise refusal(node, "{} is several items of an array.", "Assign to each item in a loop.")
            need_to_store(writer, node)
            text = f"{writer.value(owner).text}[{key(writer, index).text}]"
        case _:
            raise refusal(node, "{} can be given items only in a statement of its own.")
    return writer.program.marks.around(text, span_of(node))


def is_selection(writer: Writer, node: ast.expr) -> bool:
    """This says whether the node picks items of an array by a list of positions, or of truth values."""
    return (
        isinstance(node, ast.Subscript)
        and "array" in writer.types(node.value)
        and bool(writer.types(node.slice) & SEQUENCES)
    )


def need_to_store(writer: Writer, node: ast.Subscript) -> None:
    """An array keeps what it is given if it only ever gets one type, or if the row that made it gives floats."""
    arrays = of_type(writer.kinds[node.value], ["array"])
    is_of_floats = all(isinstance(x.site, tuple) and ast.unparse(x.site[1]) == "array[float]" for x in arrays)
    if not is_of_floats and types_of(writer.heap.items(arrays)) not in ({"int"}, {"bool"}):
        raise refusal(node, "{} is in an array, which could change the type of what is put there.", "Use a list.")
