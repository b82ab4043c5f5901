"""These functions write a comprehension out as a loop."""

import math
from collections.abc import Callable

from oddly.ir.assembler import Assembler
from oddly.ir.core import IDENTITIES, Call, Each, Let, Mention, Op, is_op
from oddly.ir.graph import Function, Return
from oddly.ir.nodes import TOP, Const, Expr, Var, fresh


def is_endless(items: Expr) -> bool:
    return is_op(items, "range") and isinstance(last := items.parts[1], Const) and last.value == math.inf


def gather(assembler: Assembler, total: Var, each: Each, item: Expr, body: Callable[[], Expr]) -> None:
    """This emits one round of a comprehension, which adds what it makes of the `item` to `total`."""
    assembler.assign(each.name, item)
    span, part = each.span, body()
    if each.gather in ("any", "all"):
        assembler.assign(total.name, Op(span, "truth", (part,)))
        sides = [lambda: assembler.leave(done=True), lambda: None]
        assembler.either(total, *(sides if each.gather == "any" else sides[::-1]))
    else:
        addition = Op(span, "list", (part,)) if each.gather == "items" else part
        assembler.assign(total.name, Op(span, "+", (total, addition)))


def as_loop(each: Each, trim: Callable[[Var], Expr] | None = None) -> Call:
    """The result calls a new function, not yet linked, that loops over the items. `trim` follows each round."""
    span, assembler, nodes = each.span, Assembler(), list(each.walk())
    read = {node.name for node in nodes if isinstance(node, Var | Mention) and not node.name.startswith(TOP)}
    names = sorted(read - {node.name for node in nodes if isinstance(node, Let | Each)})
    function = Function("a comprehension", span, names, [False] * len(names))
    function.is_comprehension = True
    total = assembler.assign(fresh(), Const(span, IDENTITIES[each.gather]))

    def body(item: Expr) -> None:
        gather(assembler, total, each, item, lambda: each.body)
        if trim:
            assembler.assign(total.name, trim(total))

    if is_op(each.items, "tally"):
        assembler.tally_loop(each.items, body)
    elif not is_op(each.items, "range"):
        assembler.list_loop(each.items, body)
    else:
        first, last = (Op(span, f"{end} of range", (x,)) for end, x in zip(("first", "last"), each.items.parts))
        assembler.counting_loop(first, last, "", body, lambda i: None)
    assembler.emit(Return, span, total, ())
    function.graph = assembler.finish(function)
    return Call(span, function, tuple(Var(span, name) for name in names))
