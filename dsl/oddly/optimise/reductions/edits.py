"""The reductions make one graph from another with these functions."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from oddly.ir.assembler import Assembler, Assignments, Targets
from oddly.ir.core import is_var
from oddly.ir.graph import Assign, Graph, Instruction, Resume
from oddly.ir.nodes import Expr
from oddly.ir.rewrites import renamed, with_instructions


def edited(graph: Graph, edit: Callable[[Assembler, int, Targets], object], first: Assignments = ()) -> Graph:
    """Each place is given to `edit`, which emits it anew. The result has no owner, and nothing that is unreachable."""
    places = {instruction: place for place, instruction in enumerate(graph.code)}

    def emit(assembler: Assembler, old: Instruction, targets: Targets) -> None:
        if isinstance(old, Resume):  # its tally needs it, even where it cannot be reached
            assembler.copy(old, targets)
        else:
            edit(assembler, places[old], targets)

    result = with_instructions(graph, emit, first)
    return replace(result, owner=None) if len(result.laid_out) == len(result.code) else with_values(result, {})


def with_values(graph: Graph, values: dict[int, Expr], first: Assignments = (), skips: Mapping[int, int] = {}) -> Graph:
    """The instructions at some places get new `values`, and the `first` assignments come before all the rest.

    Each place in `skips` is dropped, and control goes straight on to the one of its targets that has this position.
    """

    def edit(assembler: Assembler, place: int, targets: Targets) -> None:
        if place in skips:
            assembler.jump(targets[skips[place]])
        else:
            assembler.copy(graph.code[place], targets, values.get(place))

    return edited(graph, edit, first)


def with_names(graph: Graph, names: dict[str, str]) -> Graph:
    """These variables are renamed, and a copy of a variable to itself is dropped."""

    def edit(assembler: Assembler, place: int, targets: Targets) -> None:
        old = graph.code[place]
        value = renamed(old.value, lambda name: names.get(name, name), {}) if old.value.free & names.keys() else None
        new = replace(old, name=names.get(old.name, old.name)) if isinstance(old, Assign) else old
        if type(new) is Assign and is_var(value or old.value, new.name):
            assembler.jump(targets[0])
        else:
            assembler.copy(new, targets, value)

    return edited(graph, edit)
