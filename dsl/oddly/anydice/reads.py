"""This module finds the variables that a program reads, and those that it sets first, which cannot be given values."""

import re
from collections.abc import Iterable

from oddly.anydice import tree
from oddly.lower.given import set_by_the_program


def variables_in(parts: Iterable[object]) -> set[str]:
    """The result has the variables that these statements or expressions read, in labels too, but no parameters."""
    read = set[str]()
    for part in parts:
        nodes = list(tree.walk(part))
        labels = " ".join(node.label or "" for node in nodes if isinstance(node, tree.Output))
        names = {node.name for node in nodes if isinstance(node, tree.Variable)}
        names.update(re.findall(r"\[([A-Z_]+)\]", labels))
        read |= names.difference(name for name, _ in (part.parameters if isinstance(part, tree.Define) else ()))
    return read


def still_unread(block: tree.Block, unread: frozenset[str], definitions: dict[str, tree.Define]) -> frozenset[str]:
    """The result has the names that some path through the block does not read. Setting one of them is an error."""
    for statement in block:
        if isinstance(statement, tree.Define):
            definitions[statement.signature] = statement
            continue
        match statement:
            case tree.If(condition=first) | tree.Loop(over=first):
                reached: list[object] = [first]
            case _:
                reached = [statement]
        for part in reached:
            called = (definitions.get(node.signature) for node in tree.walk(part) if isinstance(node, tree.Call))
            reached += [definition for definition in dict.fromkeys(called) if definition and definition not in reached]
        unread -= variables_in(reached)
        if isinstance(statement, tree.Assign | tree.Loop) and statement.name in unread:
            raise set_by_the_program(statement.name, statement.span)
        if isinstance(statement, tree.If):
            then, otherwise = (
                still_unread(side, unread, definitions) for side in (statement.then, statement.otherwise)
            )
            unread = then | otherwise
        elif isinstance(statement, tree.Loop):
            unread = still_unread(statement.body, unread, definitions)
    return unread
