"""A list or text that is only added to, and only ever summed up, is replaced by its summaries.

A length, sum or count of the whole is that of the parts added up. An extreme, a few items from either end, or the
items without repeats can be found from the same of each part, so a list that is cut down to those serves as well. What
was worked out once at the end is now worked out for each part, so it must be safe for any list of such items. Text
has a length and ends too. Once a word is in it, the word can stand for it, and until then as many of its last letters.

    rolls = []; while ... { rolls += [d6] }; return sum(rolls) + rolls[-1]
    total = 0; last = []; while ... { #1 = [d6]; total += sum(#1); last = (last + #1)[-1:] }; return total + last[-1]
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from oddly.analysis.interpreter import Interpreter, ranges_of
from oddly.analysis.ranges import Range, has_no_ties, lists, union
from oddly.analysis.variables import carried, pinned, writers
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Op, is_var, op, same
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import RANDOM, Const, Expr, Var, fresh, shown_name
from oddly.ir.rewrites import rewritten, substituted
from oddly.optimise.reductions.edits import edited
from oddly.values.value import FALSE, TRUE

MOST_KEPT = 12


class Summary(NamedTuple):
    """A summary is kept in the variable `name`. `of` sums up a list, `joined` two summaries, and `read` gives the
    answer.
    """

    name: str
    of: Callable[[Expr], Expr]
    joined: Callable[[Expr, Expr], Expr]
    read: Callable[[Expr], Expr] = lambda summary: summary


def _either(a: Expr, b: Expr) -> Expr:
    return core.If(a.span, a, Const(a.span, TRUE), b)


def _both(a: Expr, b: Expr) -> Expr:
    return core.If(a.span, a, b, Const(a.span, FALSE))


def _summary(expr: Expr, name: str) -> Summary | None:
    """The result is the summary through which an expression reads the list, or `None` if it needs more than that."""
    place = 1 if core.is_op(expr, "in") else 0
    if not isinstance(expr, Op | core.Each) or expr.effects & RANDOM:
        return None
    if not is_var(expr.parts[place], name) or sum(name in part.free for part in expr.parts) > 1:
        return None
    whole, summary = partial(substituted, expr, name), fresh(shown_name(name))

    def cut(keep: Callable[[Expr], Expr]) -> Summary:
        return Summary(summary, keep, lambda a, b: keep(op("+", a, b)), whole)

    searches = core.is_op(expr, "in") or (isinstance(expr, core.Each) and expr.gather in ("any", "all"))
    if core.is_op(expr, "unique") or (searches and expr.free != {name}):  # these do not mind repeats
        return cut(partial(op, "unique"))
    if expr.free != {name}:
        return None
    match expr:
        case Op(name="len" | "count") | Op(name="sum", operands=(_,)) | core.Each(gather="sum"):
            return Summary(summary, whole, partial(op, "+"))
        case Op(name="any" | "in") | core.Each(gather="any"):
            return Summary(summary, whole, _either)
        case Op(name="all") | core.Each(gather="all"):
            return Summary(summary, whole, _both)
        case Op(operands=(_,)) if expr.operation.largest is not None:
            return cut(
                lambda xs: op("slice", op("sorted", xs), *((-1, None) if expr.operation.largest else (0, 1)), None)
            )
        case Op(name="item", operands=(_, Const(value=int(at)))) if abs(at) <= MOST_KEPT:
            return cut(lambda xs: op("slice", xs, *((at, None) if at < 0 else (0, at + 1)), None))
        case Op(name="slice", operands=(_, Const(value=int(at)), Const(value=None), Const(value=None))):
            return cut(lambda xs: op("slice", xs, at, None, None)) if -MOST_KEPT <= at < 0 else None
    return None


def _summary_of_text(expr: Expr, name: str) -> Summary | None:
    match expr:
        case Op(name="in", operands=(Const(value=str(word)) as sought, text)) if word and is_var(text, name):

            def kept(whole: Expr, letters: int | None = None) -> Expr:
                return core.If(expr.span, op("in", sought, whole), sought, op("slice", whole, letters, None, None))

            summary, read = fresh(shown_name(name)), partial(substituted, expr, name)
            return Summary(summary, kept, lambda a, b: kept(op("+", a, b), -len(word)), read)
    return _summary(expr, name) if core.is_op(expr, "len", "item", "slice") else None


def _reads(
    expr: Expr, name: str, summary_of: Callable[[Expr, str], Summary | None]
) -> Iterator[tuple[Expr, Summary | None]]:
    if (fold := summary_of(expr, name)) or isinstance(expr, Var):
        yield expr, fold
    for part in () if fold else expr.parts:
        yield from _reads(part, name, summary_of) if name in part.free else ()


def _added(graph: Graph, place: int, name: str) -> Expr | None:
    """The result is what the instruction at this place puts on the end of the list, if it does that."""
    instruction = graph.code[place]
    adds = type(instruction) is Assign and instruction.name == name and core.is_op(instruction.value, "+")
    return instruction.value.parts[1] if adds and is_var(instruction.value.parts[0], name) else None


def grows(graph: Graph, name: str) -> bool:
    return any(_added(graph, place, name) for place in writers(graph).get(name, ()))


def _is_safe(fold: Summary, items: Range, example: Expr) -> bool:
    xs = Var(example.span, fresh())
    return not Interpreter().findings(fold.of(xs), {xs.name: lists(items)}).risky


def fold_lists(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    for name in sorted(carried(graph) - pinned(graph)):
        held, places = union([ranges.held(name), *map(ranges.of, writers(graph)[name])]), writers(graph)[name]
        text, listed = held.only("text"), held.only("list") and has_no_ties(held.items)
        if not (grows(graph, name) and (text or listed) and all(type(graph.code[p]) is Assign for p in places)):
            continue
        if any(_added(graph, p, name) and graph.code[p].value in ranges.at[p].risky for p in places):
            continue  # the addition itself would no longer be there to fail
        summary_of = _summary_of_text if text else _summary
        values = [_added(graph, place, name) or graph.code[place].value for place in graph.places]
        reads = dict(read for value in values if name in value.free for read in _reads(value, name, summary_of))
        folds = {expr: fold for expr, fold in reads.items() if fold and (text or _is_safe(fold, held.items, expr))}
        if len(folds) == len(reads):
            folds = _shared(folds)
            return edited(graph, partial(_edit, graph, name, folds))
    return graph


def _shared(folds: dict[Expr, Summary]) -> dict[Expr, Summary]:
    """Summaries that sum up the list in the same way are given one variable."""
    xs = Var(next(iter(folds)).span, fresh()) if folds else None
    first = {
        expr: next(x for x in folds.values() if x is f or (xs and same(x.of(xs), f.of(xs))))
        for expr, f in folds.items()
    }
    return {expr: fold._replace(name=first[expr].name) for expr, fold in folds.items()}


def _edit(
    graph: Graph, name: str, folds: dict[Expr, Summary], assembler: Assembler, place: int, targets: Targets
) -> None:
    old, added = graph.code[place], _added(graph, place, name)
    value = rewritten(added or old.value, lambda x: folds[x].read(Var(x.span, folds[x].name)) if x in folds else None)
    if name not in old.writes:
        assembler.copy(old, targets, value)
        return
    # A roll that several summaries share is best named alone, and not in a list.
    one = core.is_op(value, "list") and len(value.parts) == 1
    part = op("list", assembler.assign(fresh(), value.parts[0])) if one else assembler.assign(fresh(), value)
    for fold in {fold.name: fold for fold in folds.values()}.values():
        assembler.assign(fold.name, fold.joined(Var(old.span, fold.name), fold.of(part)) if added else fold.of(part))
    assembler.jump(targets[0])
