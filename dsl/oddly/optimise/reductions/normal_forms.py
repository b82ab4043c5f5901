"""Where the language has several ways to say one thing, these rewrites choose the one that other reductions know best.

Each applies only where ranges show that both forms have the same value, and cannot fail.

| This | Becomes |
|---|---|
| `sorted(xs)[-1]` | `max(xs)` |
| `argmax(m)` | `[k for k in m if m[k] == max(values(m))]` |
| `[f(k) for k in m]` | The same, with the keys written out |
| `xs` as a condition | `len(xs) > 0` |
| `list(xs)`, `xs.copy()` | `xs` |
| `values({x: f(x) for x in unique(xs)})` | `[f(x) for x in unique(xs)]` |
| `get(m, k, 0)` | `m[k]` |
| `[g(y) for y in [f(x) for x in xs]]` | `[g(f(x)) for x in xs]` |
| `len([x for x in xs if f(x)])` | `sum(1 for x in xs if f(x))` |
"""

from dataclasses import replace
from functools import partial

from oddly.analysis.interpreter import Findings, ranges_of
from oddly.analysis.ranges import has_no_ties
from oddly.analysis.transfer import has_key
from oddly.ir import core
from oddly.ir.assembler import Assembler, Targets
from oddly.ir.core import Op, op
from oddly.ir.graph import Branch, Decide, Graph
from oddly.ir.nodes import ASKS, DEALS, DECIDES, OBSERVES, RANDOM, Const, Expr, Var, fresh
from oddly.ir.rewrites import renamed, rewritten
from oddly.optimise.passes.fusion import fused
from oddly.optimise.passes.inlining import outer_parts
from oddly.optimise.reductions.edits import edited, with_values
from oddly.values.operations import EXTREMES
from oddly.values.value import TRUE


def normalise(graph: Graph) -> Graph:
    ranges = ranges_of(graph)
    values = {p: rewritten(graph.code[p].value, partial(_normal, findings=ranges.at[p])) for p in ranges.before}
    branches = (place for place in values if type(graph.code[place]) is Branch)
    values |= {p: test for p in branches if (test := _as_test(graph.code[p].value, ranges.at[p]))}
    return graph if all(new is graph.code[p].value for p, new in values.items()) else with_values(graph, values)


def name_shuffles(graph: Graph) -> Graph:
    """A shuffle inside an expression is made beforehand if it cannot fail, so that each card can be asked about.

    So is a list that is named and searched inside one, so that it can forget its order.
    """
    ranges = ranges_of(graph)
    decides = any(x.value.effects & DECIDES or isinstance(x, Decide) for x in graph.code)
    for place in sorted(ranges.before):
        for part in outer_parts(whole := graph.code[place].value):
            made = part.value if isinstance(part, core.Let) else part
            deals = isinstance(part, core.Call) and part.function.span.source.library and part.effects & DEALS
            deals = deals and part is not whole and not any(x.effects & RANDOM for x in part.parts)
            is_list = _is_searched(part) and not (decides or made.effects & (OBSERVES | ASKS))
            is_fixed = made.free.issubset(graph.live[place])
            if (deals or is_list) and is_fixed and ranges.at[place].is_safe(made):
                return edited(graph, partial(_made_first, graph, place, part))
    return graph


def _is_searched(expr: Expr) -> bool:
    """This says whether the expression names a value, and then reads that in each round of a comprehension."""
    eaches = (node for node in expr.parts[-1].walk() if isinstance(node, core.Each)) if expr.parts else ()
    return isinstance(expr, core.Let) and any(expr.name in each.body.free for each in eaches)


def _made_first(graph: Graph, reader: int, part: Expr, assembler: Assembler, place: int, targets: Targets) -> None:
    named: dict[Expr, Expr] = {}
    if place == reader and isinstance(part, core.Let):
        named[part] = renamed(part.body, str, {part.name: assembler.assign(fresh(), part.value)})
    elif place == reader:
        named[part] = assembler.assign(fresh(), part)
    assembler.copy(graph.code[place], targets, rewritten(graph.code[place].value, named.get))


def _as_test(condition: Expr, findings: Findings) -> Expr | None:
    is_collection = any(map(findings.of(condition).only, ("list", "map", "text")))
    return op(">", op("len", condition), 0) if is_collection else None


def _normal(expr: Expr, findings: Findings) -> Expr | None:
    span, of = expr.span, findings.of
    match expr:
        case core.If(condition=condition) if test := _as_test(condition, findings):
            return replace(expr, condition=test)
        case Op(name="not" | "truth" | "bool", operands=(condition,)) if test := _as_test(condition, findings):
            return op("not", test) if expr.name == "not" else test
        case Op(name="values"):
            return fused(expr)
        case Op(name="as list" | "copy", operands=(xs,)) if of(xs).only("list"):
            return xs
        case Op(name="item", operands=(Op(name="sorted", operands=(xs, *reverse)) as ranked, Const(value=end))):
            is_plain = of(xs).only("list") and has_no_ties(of(xs).items) and findings.risky.isdisjoint((expr, ranked))
            if is_plain and end in (0, -1) and all(isinstance(flag, Const) for flag in reverse):
                return op(EXTREMES[(end == -1) != any(of(flag).value is TRUE for flag in reverse)], xs)
        case Op(name="argmax" | "argmin", operands=(given,)) if of(given).only("map") and of(given).shortest:
            m, key, best = (Var(span, fresh()) for _ in range(3))
            kept = core.If(span, op("==", op("item", m, key), best), op("list", key), Const(span, ()))
            ties = core.Each(span, "lists", key.name, Var(span, m.name), kept)
            found = core.Let(span, best.name, op(expr.name.removeprefix("arg"), op("values", m)), ties)
            return core.Let(span, m.name, given, found) if of(given).items.numeric else None
        case core.Each(items=core.Each(gather="items" | "lists") as inner) if findings.is_safe(inner):
            if inner.gather == "items":
                return replace(inner, gather=expr.gather, body=core.Let(span, expr.name, inner.body, expr.body))
            gather = "lists" if expr.gather == "items" else expr.gather
            return replace(inner, gather=gather, body=replace(expr, items=inner.body))
        case Op(name="len", operands=(core.Each(gather="lists") as each,)) if each not in findings.risky:
            return replace(each, gather="sum", body=op("len", each.body))
        case Op(name="get", operands=(m, key, *rest)) if all(map(findings.is_safe, rest)) and has_key(of(m), of(key)):
            return op("item", m, key) if of(m).only("map") and not any(x.effects for x in rest) else None
        case core.Each(items=Var(unsure=False) as m) if of(m).only("map") and of(m).layout:
            return replace(expr, items=Const(m.span, of(m).layout))
    return None
