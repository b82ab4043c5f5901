"""What the reductions share: looking into instructions, and making a graph from another."""

from collections.abc import Callable
from dataclasses import replace

from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.core import is_var
from oddly.ir.graph import Assign, Graph
from oddly.ir.nodes import Expr
from oddly.ir.rewrites import with_instructions
from oddly.optimise.passes.inlining import renamed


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
