"""What the reductions share: looking into instructions, and making a graph from another."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from oddly.base import derived
from oddly.ir import core
from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.core import Op
from oddly.ir.graph import Assign, Decide, Graph
from oddly.ir.loops import Loop, loops_of
from oddly.ir.nodes import Const, Expr, Var, rebuilt
from oddly.ir.rewrites import with_instructions
from oddly.optimise.passes.inlining import renamed


def op(name: str, *operands: Expr | int | None) -> Op:
    """With the span of its first operand that is an expression."""
    span = next(operand.span for operand in operands if isinstance(operand, Expr))
    return Op(span, name, tuple(x if isinstance(x, Expr) else Const(span, x) for x in operands))


def is_var(expr: Expr, name: str) -> bool:
    return isinstance(expr, Var) and expr.name == name and not expr.unsure


def same(a: Expr, b: Expr) -> bool:
    """Whether they certainly have one value, in one instruction."""
    match a, b:
        case Var(name=mine), Var(name=other):
            return mine == other
        case Const(value=mine), Const(value=other):
            return bool(mine == other)
        case Op(name=mine), Op(name=other):
            return mine == other and len(a.parts) == len(b.parts) and all(map(same, a.parts, b.parts))
    return False


def is_sealed(expr: Expr) -> bool:
    """Whether it looks at how its parts are written, or keeps them for later, so that they must stay as they are."""
    if isinstance(expr, core.Pooled):
        return not all(isinstance(member, core.Roll | core.Draw | core.Repeat) for member in expr.members)
    return isinstance(expr, core.Query | core.Played | core.LongRun | core.Recipe | core.CallValue)


def nodes_of(expr: Expr) -> Iterator[Expr]:
    """Outermost first, and not inside what is sealed."""
    yield expr
    for part in () if is_sealed(expr) else expr.parts:
        yield from nodes_of(part)


def rewritten(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """With the outermost parts that `rule` has something for replaced by it."""
    return rule(expr) or (expr if is_sealed(expr) else rebuilt(expr, lambda part: rewritten(part, rule)))


def substituted(expr: Expr, name: str, value: Expr) -> Expr:
    return rewritten(expr, lambda node: value if isinstance(node, Var) and node.name == name else None)


@derived
def pinned(graph: Graph) -> frozenset[str]:
    """The variables that must keep their names and values: those given from outside, and those read out of sight."""
    names = set(graph.live[graph.start])
    for node in (node for place in graph.places for node in nodes_of(graph.code[place].value)):
        if (
            is_sealed(node)
            or isinstance(node, core.Mention | core.Reference)
            or (isinstance(node, Var) and node.unsure)
        ):
            names |= node.free
        elif isinstance(node, core.Call):
            names.update(node.function.hidden)
    return frozenset(names)


@derived
def writers(graph: Graph) -> dict[str, list[int]]:
    """The places that set each variable."""
    found: dict[str, list[int]] = {}
    for place in graph.places:
        if isinstance(instruction := graph.code[place], Assign):
            found.setdefault(instruction.name, []).append(place)
    return found


@derived
def random_loops(graph: Graph) -> list[Loop]:
    """Those that can be reached, go round, and roll or decide."""
    reached = set(graph.places)
    return [loop for head, loop in loops_of(graph).items() if head in reached and _is_random(loop)]


def _is_random(loop: Loop) -> bool:
    return loop.first in loop.inside and (loop.random or any(type(loop.graph.code[p]) is Decide for p in loop.inside))


@derived
def carried(graph: Graph) -> frozenset[str]:
    """The variables that a loop which rolls both changes and takes into its next round."""
    return frozenset(name for loop in random_loops(graph) for name in graph.live[loop.head] if name in loop.writes)


def edited(graph: Graph, edit: Callable[[Assembler, int, Targets], object], first: Assignments = ()) -> Graph:
    """`with_instructions` by place. The result is no function's body, and has nothing that cannot be reached."""
    places = {instruction: place for place, instruction in enumerate(graph.code)}
    found = with_instructions(graph, lambda assembler, old, to: edit(assembler, places[old], to), first)
    return replace(found, owner=None) if len(found.places) == len(found.code) else with_values(found, {})


def with_values(graph: Graph, values: dict[int, Expr], first: Assignments = ()) -> Graph:
    return edited(
        graph, lambda assembler, place, targets: assembler.copy(graph.code[place], targets, values.get(place)), first
    )


def with_names(graph: Graph, names: dict[str, str]) -> Graph:
    def edit(assembler: Assembler, place: int, targets: Targets) -> None:
        old = graph.code[place]
        value = renamed(old.value, lambda name: names.get(name, name), {}) if old.value.free & names.keys() else None
        new = replace(old, name=names.get(old.name, old.name)) if isinstance(old, Assign) else old
        if type(new) is Assign and is_var(value or old.value, new.name):
            assembler.jump(targets[0])
        else:
            assembler.copy(new, targets, value)

    return edited(graph, edit)
