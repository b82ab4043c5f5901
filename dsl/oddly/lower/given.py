"""A value that is given from outside, by `--set` or from Python, is refused if it would have no effect.

Such a value must be mentioned as a top-level name, and no way through the program may set that name before reading it.
A parameter, a function's own variable or a comprehension's variable is another name, though it is spelt the same.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from oddly.base import OddlyError, Span
from oddly.syntax import tree

Definitions = Mapping[str, tree.Define]


class GivenNames(NamedTuple):
    """Of the names with given values, the statements so far have left some `unread` and some `unmentioned`."""

    unread: frozenset[str] = frozenset()
    unmentioned: frozenset[str] = frozenset()

    def after(self, statement: tree.Statement, definitions: Definitions) -> GivenNames:
        """The result is the state after one more top-level statement, which may not set a name that is unread."""
        unread = _still_unread([statement], self.unread, definitions)
        return GivenNames(unread, self.unmentioned and self.unmentioned - free_names(statement))

    def finish(self) -> None:
        """It is an error if the whole program has left a name unmentioned."""
        for name in sorted(self.unmentioned):
            hint = "It must be read as a top-level name: a parameter or a loop's variable hides it."
            raise OddlyError(f"A value was given for `{name}`, but the program never mentions it.", hint)


def set_by_the_program(name: str, span: Span) -> OddlyError:
    hint = "Take that line out, or the value given may have no effect."
    return OddlyError(f"A value was given for `{name}`, but the program sets it itself.", hint, span)


def _still_unread(block: Iterable[tree.Statement], unread: frozenset[str], definitions: Definitions) -> frozenset[str]:
    """The result has the names that some path through the block does not read. Each loop is taken to run."""

    def without_reads(*parts: tree.Node) -> frozenset[str]:
        names = {name for part in parts for name in free_names(part, with_calls=True)}
        pending = list(names)
        while pending:
            if definition := definitions.get(pending.pop()):
                pending += free_names(definition, with_calls=True) - names
                names.update(pending)
        return unread - names

    def refuse_to_set(names: Iterable[str], span: Span) -> None:
        for name in sorted(unread.intersection(names)):
            raise set_by_the_program(name, span)

    for statement in block:
        match statement:
            case tree.Symbol(name=name) if name in unread:
                hint = f"Take that line out, or fill the formula in with `subs(f, {name} = ...)`."
                message = f"A value was given for `{name}`, but the program makes it a symbol."
                raise OddlyError(message, hint, statement.span)
            case tree.Define(name=name):
                refuse_to_set([name], statement.span)
            case tree.Assign(target=target, operator=None, value=value):
                unread = without_reads(value, *(x for x in tree.walk(target) if isinstance(x, tree.Index)))
                refuse_to_set(tree.roots_of(target), statement.span)
            case tree.If(condition=condition, then=then, otherwise=otherwise):
                unread = without_reads(condition)
                unread = _still_unread(then, unread, definitions) | _still_unread(otherwise, unread, definitions)
            case tree.While(condition=condition, body=body):
                unread = _still_unread(body, without_reads(condition), definitions)
            case tree.For(target=target, items=items, body=body):
                unread = without_reads(items)
                refuse_to_set(tree.roots_of(target), statement.span)
                unread = _still_unread(body, unread, definitions)
            case _:
                unread = without_reads(statement)
    return unread


def free_names(root: tree.Node, *, with_calls: bool = False) -> set[str]:
    """The free names of a node are the top-level names in it. One that is only called counts `with_calls`."""
    free, pending = set[str](), [(root, frozenset[str]())]
    while pending:
        node, hidden = pending.pop()
        parts = tree.parts_of(node)
        match node:
            case tree.Name(name=name) if name not in hidden:
                free.add(name)
            case tree.Call() if not with_calls:
                parts = parts[1:]
            case tree.Define(parameters=parameters, body=body):
                pending += [(parameter, hidden) for parameter in parameters or ()]
                parts = list(body) if isinstance(body, tuple) else [body]
                hidden |= {*(x.name for x in parameters or ()), *dict(tree.targets_of(parts))}
            case tree.Lambda(parameters=parameters, body=result):
                pending += [(parameter, hidden) for parameter in parameters]
                parts, hidden = [result], hidden | {parameter.name for parameter in parameters}
            case tree.Comprehension(clauses=clauses):
                for clause in clauses:
                    pending.append((clause.items, hidden))
                    hidden |= set(tree.roots_of(clause.target))
                    pending += [(condition, hidden) for condition in clause.conditions]
                parts = [part for part in parts if part not in clauses]
        pending += [(part, hidden) for part in parts]
    return free
