"""A map does not remember which variables made its keys, so the names of a table's axes are read from the program."""

from dataclasses import dataclass

from oddly.lower.names import Known, Names
from oddly.syntax import tree


@dataclass(frozen=True)
class KnownSweep(Known):
    """This variable was assigned a sweep with these `axes`."""

    axes: tuple[str, ...] = ()


def axes_of(node: tree.Node, names: Names, depth: int = 8) -> tuple[str, ...]:
    """The axes are the variables that make the keys of a sweep and of those inside it, outermost first.

    Definitions are looked into, as far as this `depth` of calls.
    """
    match node:
        case tree.Comprehension(key=tree.ListOf(items=(tree.Name(name=a), tree.Name(name=b))), clauses=(_, _)):
            return a, b
        case tree.Comprehension(key=tree.Node() as key, element=element):
            return (key.name if isinstance(key, tree.Name) else "", *axes_of(element, names, depth))
        case tree.Name(name=name) if isinstance(variable := names.variables.get(name), KnownSweep):
            return variable.axes
        case tree.Name(name=name) | tree.Call(function=tree.Name(name=name)) if name in names.definitions:
            body = names.definitions[name].body
            return axes_of(body, names, depth - 1) if isinstance(body, tree.Node) and depth else ()
    return ()


def assigned(node: tree.Statement, known: Known, names: Names) -> Known:
    """The variable that a statement has set keeps the axes of its value, if that is a sweep."""
    is_whole = isinstance(node, tree.Assign) and isinstance(node.target, tree.Name) and not node.operator
    axes = axes_of(node.value, names) if isinstance(node, tree.Assign) and is_whole else ()
    return KnownSweep(known.value, known.of_chances, known.sort, known.in_decimals, axes) if axes else known
