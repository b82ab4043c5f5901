"""A call is written as one of the script's own function, or by a row of the library's table."""

import ast

from oddly.base import OddlyError
from oddly.python import floats, operators
from oddly.python.code import Code, Level, listed
from oddly.python.kinds import BOOL, COLLECTIONS, SEQUENCES, STR, Kinds, of_type, types_of
from oddly.python.library import BY_NAME, EACH, GONE_THROUGH, MATCHES, RANKS, ROUNDS, SEEDS, Row
from oddly.python.nodes import Function, parameters_of, receiver_of, refusal
from oddly.python.targets import Target, is_repeated
from oddly.python.writer import Writer
from oddly.syntax.habits import for_continuous

FROM_OUTSIDE = {
    "input": ("asks for input", "Put a rule in the player's place, or pass the choice as an argument."),
    "open": ("reads or writes a file", "Write the data into the script as a constant."),
}


def call(writer: Writer, node: ast.Call) -> Code:
    targets = writer.inference.targets.get(node, [])
    if len(targets) == 1 and isinstance(targets[0].callee, Row):
        code, generators = _of_library(writer, node, targets[0]), receiver_of(node) * (targets[0].name[0] != ".")
        made = [writer.value(x) for x in generators if writer.effects.matters(x)]  # as `Random(seed)` is
        return Code(f"[{listed([*made, code])}][-1]") if made else code
    is_held = bool(targets) and all(isinstance(x.callee, Function) or not x.name for x in targets)
    if not is_held:
        raise _untranslated(writer, node, targets)
    variable, callee = writer.script.variables.get(node.func), targets[0].callee
    given = [*map(writer.value, [*receiver_of(node) * ("method" in writer.types(node.func)), *node.args])]
    given += [Code(f"{writer.legal(x.arg or '')} = {writer.value(x.value).text}") for x in node.keywords]
    if variable and (definition := writer.script.definition_of(variable)):
        return own(writer, definition, given)
    if isinstance(callee, ast.FunctionDef) and callee in writer.script.classes.methods.values():
        if len(targets) > 1:
            raise refusal(node, "{} may call the method of more than one class.", "Give the methods different names.")
        return own(writer, callee, given)
    function = writer.value(node.func)
    return Code(f"{function.text if variable else f'[{function.text}][0]'}({listed(given)})")


def own(writer: Writer, function: ast.FunctionDef, given: list[Code]) -> Code:
    """A function of the script is also given the variables of the state and of outer functions that it needs."""
    passed = writer.state.passed_to(function) if writer.function else []
    more = [Code(f"{writer.passed_as(variable)} = {writer.spelling(variable)}") for variable in passed]
    return Code(f"{writer.program.link(function, writer)}({listed([*given, *more])})")


def _untranslated(writer: Writer, node: ast.Call, targets: list[Target]) -> OddlyError:
    """The error names the first thing that is wrong, which may be in what is before the dot."""
    names = sorted(x.name for x in targets if x.callee is None)
    if not names or names[0].startswith("."):
        writer.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func)
    if not names:
        return refusal(node, "Oddly cannot tell which function {} calls.", "Call each by its own name.")
    name, last = names[0].lstrip("."), names[0].split(".")[-1]
    if name in FROM_OUTSIDE:
        return refusal(node, f"`{name}` {FROM_OUTSIDE[name][0]}, which a trial cannot do here.", FROM_OUTSIDE[name][1])
    if "random." in name and for_continuous(last) and name not in BY_NAME:
        return refusal(
            node, f"`{name}` gives a continuous value.", "Only discrete rolls have exact odds. Use a grid of values."
        )
    if rows := [row for row in BY_NAME.get(names[0], ()) if row.oddly is not None]:
        forms = " or ".join(dict.fromkeys(f"`{last}({row.parameters})`" for row in rows))
        hint = f"Oddly reads {forms}{', for arrays of one dimension' * name.startswith('numpy')}."
        return refusal(node, f"`{name}` has no translation with these arguments.", hint)
    if any(function.name == name for function in writer.script.functions):
        return refusal(node, f"The arguments of {{}} do not fit `{name}`.")
    if f"random{names[0]}" in BY_NAME or f"numpy.random{names[0]}" in BY_NAME:
        hint = "Make the generator at the top of the file, or give the parameter a default that does."
        return refusal(node, "Oddly cannot tell whose generator {} uses.", hint)
    return refusal(node, f"`{name}` has no translation.", "Write it out in plain Python.")


def _of_library(writer: Writer, node: ast.Call, target: Target) -> Code:
    name, row, bound = target
    assert isinstance(row, Row) and row.oddly is not None
    _check(writer, node, target, row)
    bound = {parameter: xs for parameter, xs in bound.items() if parameter != "dtype"}
    codes = {
        x: writer.items(x) if parameter in GONE_THROUGH else writer.value(x)
        for parameter, xs in bound.items()
        for x in xs
    }
    if ROUNDS in row.traits:
        codes = dict(zip(codes, floats.decided(writer, list(codes), list(codes.values()))))
    if name == "bool" and writer.types(node.args[0]) == {BOOL.type}:
        return codes[node.args[0]]
    if not row.oddly:
        return _as_written(writer, node, name, codes)
    given = {
        x: Code(ast.unparse(default), steady=True) for x, default in parameters_of(row.signature).items() if default
    }
    given |= {
        x: codes[xs[0]] if len(xs) == 1 else Code(listed(codes[y] for y in xs), steady=True) for x, xs in bound.items()
    }
    template = f"[{row.oddly} for _ in range(size)]" if is_repeated(target) else row.oddly
    if EACH not in row.traits:
        return writer.fill(template, given)
    sides = [(codes[xs[0]], writer.kinds[xs[0]]) for xs in bound.values()]
    return operators.item_by_item(
        writer, node, sides, lambda each: writer.fill(template, dict(zip(bound, (x for x, _ in each))))
    )


def _as_written(writer: Writer, node: ast.Call, name: str, codes: dict[ast.expr, Code]) -> Code:
    given = listed([*(codes[x] for x in node.args), *(Code(f"{x.arg} = {codes[x.value].text}") for x in node.keywords)])
    if name.startswith("."):
        assert isinstance(node.func, ast.Attribute)
        return Code(f"{codes[node.func.value].at(Level.TERM)}{name}({given})")
    return Code(f"{writer.library(name.split('.')[-1])}({given})")


def _check(writer: Writer, node: ast.Call, target: Target, row: Row) -> None:
    """A row holds only for the kinds of argument on which Oddly's function and Python's agree."""
    given = {name: Kinds().union(*[writer.kinds[x] for x in xs]) for name, xs in target.bound.items()}
    first = next(iter(given.values()), Kinds())
    items = given.get("values") or writer.heap.items(first)
    floats.need_not_round(writer, node)
    if MATCHES in row.traits:
        sought = given.get("x") or writer.heap.items(given.get("xs", Kinds()))
        operators.need_to_match(writer, node, sought, sought | items if target.name == ".add" else items)
    if RANKS in row.traits and "key" not in given:  # a tie between rows is broken by their later items
        operators.need_to_match(writer, node, of_type(items, COLLECTIONS), of_type(items, COLLECTIONS))
    if SEEDS in row.traits and any(ast.unparse(x).isdigit() for x in node.args) and writer.function:
        raise refusal(node, "{} would make every trial the same.", "Seed the generator once, outside the trial.")
    if target.name == "str":
        need_to_spell(node, first)
    is_matrix = target.name == "numpy.array" and types_of(items) == {"array"}
    if target.name.startswith("numpy.") and not target.name.endswith("shuffle") and not is_matrix:
        is_mixed = STR in items and len(types_of(items)) > 1
        if is_mixed or of_type(items, SEQUENCES) or of_type(given.get("size", ()), SEQUENCES):
            raise refusal(node, "{} is not of one dimension and one type.", "Use plain lists and `random`.")


def need_to_spell(node: ast.AST, kinds: Kinds) -> None:
    """Python and Oddly make the same text only of text and of whole numbers."""
    if not types_of(kinds) <= {"int", "str", "outside"}:
        raise refusal(node, "{} may be of something other than text or a whole number.", "Return the value itself.")
