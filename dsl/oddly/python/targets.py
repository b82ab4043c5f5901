"""A call is matched here with a function of the script, or with a row of the library's table."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from oddly.python.kinds import FAMILIES, NONE, Kind, Kinds, types_of
from oddly.python.library import BY_NAME, Row
from oddly.python.nodes import Function, parameters_of, receiver_of

NEW, MAKERS = (ast.BinOp, ast.List, ast.ListComp, ast.Set, ast.SetComp), ("list", "sorted", "set")
Bound = dict[str, list[ast.expr]]  # the arguments of each parameter that is given any


class Target(NamedTuple):
    """A call may be of this function or row, with these arguments. `callee` is `None` if it has no translation."""

    name: str
    callee: Function | Row | None
    bound: Bound


def target_of(node: ast.Call, callee: Kind, kinds: Mapping[ast.AST, Kinds]) -> Target:
    """The result is what a call does if its function is of this kind, and its arguments have these `kinds`."""
    receiver = receiver_of(node) if callee.type == "method" else []
    name = getattr(callee.site, "name", "lambda") if isinstance(callee.site, Function) else callee.site or ""
    if callee.type == "method" and not receiver:  # it was kept for later
        return Target(name, None, {})
    if isinstance(function := callee.site, Function):
        bound = _bind(function.args, [*receiver, *node.args], node.keywords)
        return Target(name, None if bound is None else function, bound or {})
    name = "." * bool(receiver) + name if isinstance(name, str) else ""
    for row in BY_NAME.get(name, ()):
        bound = _bind(row.signature, [*receiver, *node.args], node.keywords, spreads=False)
        if bound is not None and (fits := _fits(row, bound, kinds)) is not False:
            return Target(name, row if fits and row.oddly is not None else None, bound)
    return Target(name, None, {})


def is_repeated(target: Target) -> bool:
    """One of NumPy's rolls gives an array of separate ones if it has a `size`."""
    assert isinstance(target.callee, Row)
    size = target.bound.get("size", [ast.Constant(None)])[0]
    return "size=None" in target.callee.parameters and ast.unparse(size) != "None"


def _fits(row: Row, bound: Bound, kinds: Mapping[ast.AST, Kinds]) -> bool | None:
    """This says whether the arguments are as the row's annotations ask, or is `None` if that is in doubt."""
    verdicts: list[bool | None] = []
    for parameter in (x for x in (*row.signature.args, *row.signature.kwonlyargs) if x.annotation and x.arg in bound):
        argument, wanted = bound[parameter.arg][0], ast.unparse(parameter.annotation or parameter)
        if isinstance(parameter.annotation, ast.Constant):
            verdicts.append(ast.unparse(argument) == wanted.strip("'"))
        else:
            if wanted.startswith("new_"):
                verdicts.append(isinstance(argument, NEW) or ast.unparse(getattr(argument, "func", argument)) in MAKERS)
            wanted = wanted.removeprefix("new_")
            types, family = types_of(kinds[argument]) - {NONE.type}, FAMILIES.get(wanted, {wanted})
            types -= {"outside"} if wanted != "number" and len(types) > 1 else set()
            verdicts.append(False if types.isdisjoint(family) else types <= family or None)
    return False if False in verdicts else None if None in verdicts else True


def _bind(
    signature: ast.arguments, given: list[ast.expr], named: list[ast.keyword], *, spreads: bool = True
) -> Bound | None:
    """The result is `None` if the arguments do not fit. If it `spreads`, a `*xs` may be for any of the parameters."""
    defaults, bound = parameters_of(signature), Bound()
    names = [x.arg for x in (*signature.posonlyargs, *signature.args)]
    if ast.Starred in map(type, given) and not (signature.vararg and not names):
        bound = dict.fromkeys(names, given) if spreads else {}
    elif len(given) > len(names) and not signature.vararg:
        return None
    else:
        bound = {name: [x] for name, x in zip(names, given)}
        bound |= {signature.vararg.arg: given[len(names) :]} if signature.vararg else {}
    for word in named:
        if word.arg in bound or (word.arg not in defaults and not signature.kwarg):
            return None
        bound[word.arg or ""] = [word.value]
    return bound if all(default or name in bound for name, default in defaults.items()) else None
