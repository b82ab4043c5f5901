"""Python's operators are written in Oddly here, each as the kinds of its operands require."""

import ast
from collections.abc import Callable
from itertools import pairwise, product

from oddly.python import floats, uniforms
from oddly.python.classes import ENUM, NAMED_TUPLE
from oddly.python.code import Code, Level
from oddly.python.kinds import BOOL, COLLECTIONS, DICTS, NONE, NUMPY, SEQUENCES, UNIFORM, Kind, Kinds, of_type, types_of
from oddly.python.nodes import refusal, root_of
from oddly.python.writer import Writer

Side = tuple[Code, Kinds]
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "^"}
LEVELS = {"+": Level.SUM, "-": Level.SUM, "^": Level.POWER, "|": Level.UNION, "&": Level.OVERLAP}
# For each, this has what it is between sets, between truth values, and between whole numbers.
BITWISE = {
    ast.BitOr: ("a | b", "max(a, b)", 'python.bitwise("or", a, b)'),
    ast.BitAnd: ("a & b", "min(a, b)", 'python.bitwise("and", a, b)'),
    ast.BitXor: ("a.symmetric_difference(b)", "a != b", 'python.bitwise("xor", a, b)'),
    ast.LShift: ("a * 2 ^ b",) * 3,
    ast.RShift: ("a // 2 ^ b",) * 3,
}
RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
RELATIONS |= {ast.In: "in", ast.NotIn: "not in", ast.Is: "==", ast.IsNot: "!="}


def item_by_item(writer: Writer, node: ast.AST, sides: list[Side], one: Callable[[list[Side]], Code]) -> Code:
    """If any side is an array, `one` is applied to the sides' items in step. If not, it is applied to the sides."""
    if not any("array" in types_of(kinds) for _, kinds in sides):
        return one(sides)
    names, items, arrays, held = ["item", "other", "third"], list[Side](), dict[str, Code](), dict[str, Code]()
    for name, (code, kinds) in zip(map(writer.script.unused, names), sides):
        has_items = writer.surely(kinds, SEQUENCES)
        if not has_items and of_type(kinds, COLLECTIONS):
            raise refusal(node, "{} may be done to an array or to something else.", "Use a variable for each.")
        if has_items or not code.steady:
            (arrays if has_items else held)[name], code = code, Code(name, steady=True)
        items.append((code, writer.heap.items(kinds) if has_items else kinds))
    whole, *others = [code.at(Level.OR) for code in arrays.values()]
    whole = f"python.paired([{', '.join([whole, *others])}])" if others else whole
    text = f"[{one(items).text} for {', '.join(arrays)} in {whole}]"
    return Code(f"(lambda {', '.join(held)}: {text})({', '.join(x.text for x in held.values())})" if held else text)


def binary(writer: Writer, node: ast.BinOp | ast.AugAssign) -> Code:
    operands = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.target, node.value]
    codes, kinds = [writer.value(x) for x in operands], [writer.kinds[x] for x in operands]
    if "Counter" in types_of(kinds[0] | kinds[1]) or (isinstance(node.op, ast.Mod) and "str" in types_of(kinds[0])):
        raise refusal(node, "{} has no translation for a `Counter` or for text.", "Write it out step by step.")
    if isinstance(node.op, ast.FloorDiv | ast.Mod):
        codes = floats.decided(writer, operands, codes, always=True)
    elif node in writer.rounded:
        codes = [floats.as_float(writer, *side) for side in zip(codes, kinds)]
    if isinstance(node.op, ast.Pow):
        floats.need_not_round(writer, node)
    code = item_by_item(writer, node, list(zip(codes, kinds)), lambda sides: _arithmetic(writer, node, sides))
    return Code(f"python.as_float({code.text})") if node in writer.rounded else code


def _arithmetic(writer: Writer, node: ast.BinOp | ast.AugAssign, sides: list[Side]) -> Code:
    (a, left), (b, right) = sides
    if isinstance(node.op, ast.BitOr) and of_type(left, DICTS):
        return writer.fill("python.merged(a, b)", {"a": a, "b": b})
    if forms := BITWISE.get(type(node.op)):
        form = 0 if of_type(left | right, COLLECTIONS) else 1 if types_of(left | right) == {BOOL.type} else 2
        return writer.fill(forms[form], {"a": a, "b": b})
    if not (operator := ARITHMETIC.get(type(node.op))):
        raise refusal(node, "{} has no translation.")
    if UNIFORM in left | right:
        return uniforms.moved(writer, node, operator, sides)
    if operator == "+" and BOOL in left and BOOL in right and NUMPY in left | right:
        message = "{} may add two of NumPy's truth values, which gives `True` and not 2."
        raise refusal(node, message, "Put `int(...)` around one of them, or write `|`.")
    if operator == "^" and ast.unparse(getattr(node, "right", node)) == "0.5":
        return writer.fill("sqrt(a)", {"a": a})
    level = LEVELS.get(operator, Level.PRODUCT)
    first, second = (Level.TERM, Level.SIGN) if operator == "^" else (level, Level(level + 1))
    return Code(f"{a.at(first)} {operator} {b.at(second)}", level)


def unary(writer: Writer, node: ast.UnaryOp) -> Code:
    def one(sides: list[Side]) -> Code:
        [(code, kinds)] = sides
        if not isinstance(node.op, ast.Invert):
            return Code(("-" if isinstance(node.op, ast.USub) else "+") + code.at(Level.POWER), Level.SIGN)
        if BOOL in kinds and not (len(sides) == 1 and "array" in writer.types(node) and types_of(kinds) == {BOOL.type}):
            raise refusal(
                node, "{} is the opposite of a truth value only in NumPy, and this may be plain Python.", "Write `not`."
            )
        return writer.fill("not x" if BOOL in kinds else "-1 - x", {"x": code})

    return item_by_item(writer, node, [(writer.value(node.operand), writer.kinds[node.operand])], one)


def comparison(writer: Writer, node: ast.Compare) -> Code:
    operands, operators = [node.left, *node.comparators], [RELATIONS[type(x)] for x in node.ops]
    codes, kinds = [writer.value(x) for x in operands], [writer.kinds[x] for x in operands]
    sides, is_search = list(zip(codes, kinds)), operators[0].endswith("in")
    if any(UNIFORM in writer.effects.deep(x) for x in operands):
        return _of_uniform(writer, node, operands, sides)
    for operator, (left, right) in zip(node.ops, pairwise(operands)):
        if isinstance(operator, ast.In | ast.NotIn):
            need_to_match(writer, node, writer.kinds[left], writer.heap.items(writer.kinds[right]))
        elif isinstance(operator, ast.Is | ast.IsNot):
            if not _is_identity_plain(writer, left, right):
                hint = "Compare their values, names or positions with `==`."
                raise refusal(node, "{} asks whether two values are one object.", hint)
            _need_to_equal(writer, node, writer.kinds[left], writer.kinds[right], set())
        elif "array" not in writer.types(node):
            _need_to_equal(writer, node, writer.kinds[left], writer.kinds[right], set())
    if not is_search and not isinstance(node.ops[0], ast.Is | ast.IsNot):
        sides = list(zip(floats.decided(writer, operands, codes), kinds))

    def chain(sides: list[Side]) -> Code:
        first, *rest = (code.at(Level.UNION) for code, _ in sides)
        return Code(first + "".join(f" {x} {y}" for x, y in zip(operators, rest)), Level.COMPARISON)

    return (
        item_by_item(writer, node, sides, chain) if "array" in writer.types(node) and len(sides) == 2 else chain(sides)
    )


def _is_identity_plain(writer: Writer, left: ast.expr, right: ast.expr) -> bool:
    """`is` means `==` for `None`, for truth values, and for the members of an `Enum`."""
    kinds, text = writer.kinds[left] - {NONE}, ast.unparse(right)
    forms = {writer.script.classes.forms.get(kind.site) for kind in kinds | writer.kinds[right] - {NONE}}
    return text == "None" or (text in ("True", "False") and kinds == {BOOL}) or forms == {ENUM}


def _of_uniform(writer: Writer, node: ast.Compare, operands: list[ast.expr], sides: list[Side]) -> Code:
    operators = [RELATIONS[type(x)] for x in node.ops]
    is_named = any(root_of(x) for x in operands if UNIFORM in writer.effects.deep(x))
    if len(sides) == 2:
        return item_by_item(
            writer, node, sides, lambda two: uniforms.compared(writer, node, operators[0], two, is_named=is_named)
        )
    if [UNIFORM in kinds for _, kinds in sides] != [False, True, False] or len({x[0] for x in operators}) > 1:
        raise uniforms.kept(node)
    if is_named:
        tests = (
            uniforms.compared(writer, node, x, list(two), is_named=True) for x, two in zip(operators, pairwise(sides))
        )
        return Code(" and ".join(test.text for test in tests), Level.AND)
    low, interval, high = (code.text for code, _ in (sides if "<" in operators[0] else reversed(sides)))
    return Code(f"python.between({low}, {interval}, {high})")


def need_to_match(writer: Writer, node: ast.AST, sought: Kinds, among: Kinds) -> None:
    """Items that are looked up or counted must be equal in Oddly just where they are in Python."""
    if of_type(writer.heap.deep(sought | among), ["inexact"]):
        message = "{} looks for a float that was calculated, and its last digit could decide that."
        raise refusal(node, message, floats.ROUND_FIRST)
    _need_to_equal(writer, node, sought, among, set())


def _need_to_equal(writer: Writer, node: ast.AST, left: Kinds, right: Kinds, seen: set[tuple[Kind, Kind]]) -> None:
    for pair in set(product(of_type(left, COLLECTIONS), of_type(right, COLLECTIONS))) - seen:
        seen.add(pair)
        types = sorted({kind.type for kind in pair})
        if types == ["object"]:
            raise refusal(node, "{} compares whole objects.", "Compare their names or positions, or give a `key`.")
        forms = {writer.script.classes.forms.get(kind.site, NAMED_TUPLE) for kind in pair}
        if pair[0] != pair[1] and forms != {NAMED_TUPLE} and SEQUENCES.issuperset(types):
            raise refusal(node, "{} may compare values of different classes.", "Compare their fields.")
        if {"view", "iterator", "array"}.intersection(types) or (len(types) > 1 and SEQUENCES.issuperset(types)):
            message = f"{{}} may compare a {types[0]} with a {types[-1]}, which Python does not do item by item."
            raise refusal(node, message, "Put `list(...)` around both.")
        if "Counter" in types and writer.effects.changed.intersection(pair):
            raise refusal(node, "{} compares a `Counter` that may have counts of 0.", "Compare the counts themselves.")
        _need_to_equal(writer, node, writer.heap.values(pair[:1]), writer.heap.values(pair[1:]), seen)
