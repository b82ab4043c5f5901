"""Only results that are chances can be shown as percentages. A mean of 1/2 is not one, though it looks the same.

A chance comes from `P` or `dist`, or from `best` or `least` of a truth value. It stays one in a list or a map, and
through arithmetic with other chances, 0 and 1.
"""

from collections.abc import Callable, Iterable, Mapping

from oddly.analysis.dataflow import fixpoint
from oddly.analysis.survey import range_of_result
from oddly.base import derived
from oddly.ir import core
from oddly.ir.graph import Assign, Function, Graph, Return
from oddly.ir.nodes import ASKS, Const, Expr, Var
from oddly.values.operations import MOVES, RANKS
from oddly.values.value import Map

# Whether the numbers in a value are all chances. It is `None` for a value that fits either way, such as 1 or `[]`.
Verdict = bool | None
OF_FIRST, OF_ALL = ("sum", "product", "abs", "round", "^", "force"), ("+", "-", "*")


def are_chances(expr: Expr, variables: Mapping[str, Verdict]) -> Verdict:
    """The verdict says whether the numbers in an expression's value are chances, given those on its variables."""

    def of(*parts: Expr) -> Verdict:
        return _together([are_chances(part, variables) for part in parts])  # a generator would use the C stack

    match expr:
        case Const(of_chances=True):
            return True
        case Const(value=value):
            return None if value in (0, 1, (), Map()) else False
        case Var(name=name):
            return variables.get(name, False)
        case core.Query(kind=kind, subject=subject):
            return of(subject) if kind == "subs" else kind in ("P", "dist") or is_best_chance(expr)
        case core.Let(name=name, value=value, body=body) | core.Each(name=name, items=value, body=body):
            return are_chances(body, {**variables, name: of(value)})
        case core.If(then=then, otherwise=otherwise):
            return of(then, otherwise)
        case core.Op(name="map", operands=operands):
            return of(*operands[1::2])
        case core.Op(name="map of pairs", operands=(pairs,)):
            return _of_pairs(pairs, variables)
        case core.Op(name="/", operands=(top, bottom)):  # one over a chance is a number of tries
            return bool(of(top) and of(bottom))
        case core.Op(name=name, operands=operands) if name in (*OF_FIRST, *OF_ALL):
            return of(*operands) if name in OF_ALL else of(operands[0])
        # A loop over a map gets its keys, which are not chances.
        case core.Op(operation=row) if row.traits & (MOVES | RANKS) and row.name != "listed":
            return row.gives in ("item", "items") and of(*[expr.parts[n] for n in row.carriers(len(expr.parts))])
        case core.Call(function=function, arguments=arguments) if not function.recursive:
            given = tuple(map(of, arguments))
            return _of_call(function, given) if function.effects & ASKS or True in given else False
    return False


@derived
def is_best_chance(expr: Expr) -> bool:
    """The best or the least mean of a truth value is the chance that it is true."""
    while isinstance(expr, core.Let):
        expr = expr.body
    if not (isinstance(expr, core.Query) and expr.kind in ("best", "least")):
        return False
    return range_of_result(Graph([Return(expr.span, expr.subject, ())]), {}).kinds == {"truth"}


_calls: Callable[[Function], dict[tuple[Verdict, ...], Verdict]] = derived(lambda function: {})


def _of_call(function: Function, arguments: tuple[Verdict, ...]) -> Verdict:
    if arguments not in (calls := _calls(function)):
        held = chances_in(function.graph, dict(zip(function.parameters, arguments)))
        calls[arguments] = _together(are_chances(x.value, held) for x in function.graph.code if isinstance(x, Return))
    return calls[arguments]


def chances_in(graph: Graph, parameters: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """A variable of a graph holds chances if everything that is ever assigned to it does."""
    assignments = [instruction for instruction in graph.code if isinstance(instruction, Assign)]

    def go_over(known: dict[str, Verdict]) -> dict[str, Verdict]:
        held = dict(known)
        for assignment in assignments:
            held[assignment.name] = _together([held[assignment.name], are_chances(assignment.value, held)])
        return held

    return fixpoint(go_over, {**dict.fromkeys(assignment.name for assignment in assignments), **parameters})


def _of_pairs(pairs: Expr, variables: Mapping[str, Verdict]) -> Verdict:
    """The verdict on a map's comprehension is that on its values, since its keys do not count."""
    match pairs:
        case core.Each(name=name, items=value, body=body) | core.Let(name=name, value=value, body=body):
            return _of_pairs(body, {**variables, name: are_chances(value, variables)})
        case core.If(then=inner) | core.Op(name="list", operands=(inner,)):
            return _of_pairs(inner, variables)
    return are_chances(pairs.parts[-1] if pairs.parts else pairs, variables)


def _together(verdicts: Iterable[Verdict]) -> Verdict:
    return min((verdict for verdict in verdicts if verdict is not None), default=None)
