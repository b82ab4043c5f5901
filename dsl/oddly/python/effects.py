"""This module finds what running a piece of a script can do: which functions it calls, and what it rolls or changes."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from oddly.python.inference import Inference
from oddly.python.kinds import CHANGEABLE, COLLECTIONS, OUTSIDE, Kinds, of_type
from oddly.python.library import CHANGES, PERMUTES, READERS, ROLLS, SEEDS, SHOWS, Row, Trait
from oddly.python.nodes import Function, body_of, parameters_of, receiver_of, root_of, within
from oddly.python.script import Variable

READING_BUILTINS = ("isinstance", "format", "repr", "type", "input", ".format")


class Change(NamedTuple):
    """A change is made at a `node`, to the object that `place` gives. The `mentions` are the names that may hold it."""

    node: ast.AST
    place: ast.expr
    objects: Kinds
    mentions: frozenset[ast.Name]
    permutes: bool


class Effects:
    def __init__(self, inference: Inference) -> None:
        self.inference, self.script, self.kinds = inference, inference.script, inference.kinds
        self.run, self.deep = cache(self._run), cache(lambda node: inference.heap.deep(self.kinds[node]))
        self.changes = {node: found for node in self.script.parents if (found := list(self._changes_at(node)))}
        self.changed = Kinds().union(*[change.objects for changes in self.changes.values() for change in changes])

    def callees(self, node: ast.AST) -> list[Function]:
        return [x.callee for x in self.inference.targets.get(node, ()) if isinstance(x.callee, Function)]

    def names_of(self, node: ast.AST) -> list[str]:
        """The result has the name of each function that the node may be a call of."""
        return [target.name for target in self.inference.targets.get(node, ())]

    def has(self, node: ast.AST, trait: Trait) -> bool:
        """This says whether the node may be a call of one of the library's functions that has any of these traits."""
        targets = self.inference.targets.get(node, ())
        return any(isinstance(x.callee, Row) and x.callee.traits & trait for x in targets)

    def _run(self, root: ast.AST) -> list[ast.AST]:
        """The result has each node of a statement, an expression or a function's body, and of all that they call."""
        nodes, entered = list(within(*body_of(root), root.args) if isinstance(root, Function) else within(root)), {root}
        for node in nodes:
            for callee in (x for x in self.callees(node) if x not in entered):
                entered.add(callee)
                nodes += within(*body_of(callee), callee.args)
        return nodes

    def rolls(self, root: ast.AST) -> bool:
        """Every function of a `random` module counts as a roll, also one that has no translation."""
        names = (x.name for node in self.run(root) for x in self.inference.targets.get(node, ()) if x.callee is None)
        return any("random." in name for name in names) or any(self.has(node, ROLLS) for node in self.run(root))

    def changes_in(self, *roots: ast.AST) -> list[Change]:
        return [change for root in roots for node in self.run(root) for change in self.changes.get(node, ())]

    def variables_of(self, change: Change) -> set[Variable]:
        return {self.script.variables[name] for name in change.mentions}

    def changed_parameters(self, function: Function) -> list[str]:
        changed = {x for change in self.changes_in(function) for x in self.variables_of(change)}
        return [name for name in parameters_of(function.args) if Variable(function, name) in changed]

    def matters(self, root: ast.AST) -> bool:
        """This says whether an expression does anything that shows afterwards, apart from giving its value."""
        inside, script = set(within(root)), self.script

        def outlives(name: ast.Name) -> bool:
            return name in inside or script.is_free(name)

        stores = (x for x in self.run(root) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
        return (
            any(outlives(name) for change in self.changes_in(root) for name in change.mentions)
            or any(script.is_free(x) or (x in inside and isinstance(script.parents[x], ast.NamedExpr)) for x in stores)
            or any(self.has(x, SEEDS) for x in self.run(root))
        )

    def is_only_shown(self, node: ast.AST) -> bool:
        """This says whether a node is in something that is printed, and that does nothing else."""
        return any(self.has(x, SHOWS) and not self.matters(x) for x in self.script.around(node))

    def _changes_at(self, node: ast.AST) -> Iterator[Change]:
        places, permutes = list[ast.expr](), self.has(node, PERMUTES)
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                places = [node.value]
            case ast.Subscript(value=owner) if of_type(self.kinds[owner], ["defaultdict"]):
                places = [owner]
            case ast.AugAssign(target=target, value=value):
                places = [target] if of_type(self.kinds[target] | self.kinds[value], COLLECTIONS) else []
            case ast.Call():
                for name, callee, bound in self.inference.targets.get(node, ()):
                    if isinstance(callee, Row) and CHANGES in callee.traits:
                        places += next(iter(bound.values()))
                    elif callee is None and name not in READING_BUILTINS and name.split(".")[0] not in READERS:
                        places += receiver_of(node) if name.startswith(".") else node.args
        for place in places:
            if objects := of_type(self.kinds[place], CHANGEABLE) - {OUTSIDE}:
                yield Change(node, place, objects, self.mentions(place, objects), permutes)

    def mentions(self, place: ast.expr, objects: Kinds) -> frozenset[ast.Name]:
        """The `objects` are followed back from a place, through every expression and variable that can hold one."""
        script, found, pending = self.script, set[ast.AST](), list[ast.AST]([place])
        while pending:
            node = pending.pop()
            is_copied = "copy.deepcopy" in self.names_of(node)
            if node in found or is_copied or (isinstance(node, ast.expr) and objects.isdisjoint(self.deep(node))):
                continue
            found.add(node)
            if isinstance(node, ast.Name):
                pending += self._sources(script.variables[node])
            elif callees := self.callees(node):
                pending += [
                    x.value for f in callees for x in within(*body_of(f)) if isinstance(x, ast.Return) and x.value
                ]
            else:
                pending += [*ast.iter_child_nodes(node), *receiver_of(node)]
        return frozenset(node for node in found if isinstance(node, ast.Name))

    def _sources(self, variable: Variable) -> Iterator[ast.AST]:
        """Each expression is yielded whose value, or a part of that, may be given to the variable or put in it."""
        yield from self.inference.arguments[variable]
        for name in (*self.script.writes[variable], *self.script.reads[variable]):
            for part in self.script.around(name):
                match parent := self.script.parents[part]:
                    case ast.Assign() | ast.AugAssign() | ast.NamedExpr() if part is not parent.value:
                        yield parent.value
                    case ast.For(target=target) | ast.comprehension(target=target) if part is target:
                        yield parent.iter
                    case ast.Call(func=function) if part is function and self.has(parent, CHANGES):
                        yield from parent.args
                is_target = isinstance(getattr(parent, "ctx", None), ast.Store)
                if not (is_target or root_of(parent) is name):
                    break
