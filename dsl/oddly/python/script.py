"""A script is a simplified Python module, in which every node knows its parent and every name its variable."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from oddly.python.nodes import Comprehension, Function, body_of, parameters_of, parts_of, placed, span_of
from oddly.python.simplify import Simplifier


class Variable(NamedTuple):
    """A variable belongs to a function or a comprehension, or has no `owner` if it is the module's."""

    owner: ast.AST | None
    name: str


Scope = dict[str, Variable]


class Script:
    """`reads` has the names that read each variable, and `writes` the names and definitions that give it a value."""

    def __init__(self, module: ast.Module) -> None:
        self._simplifier = Simplifier(module)
        self._module: ast.Module = self._simplifier.visit(module)
        self.statements, self.classes, self.unused = module.body, self._simplifier.classes, self._simplifier.unused
        self._read()

    def replace(self, replacements: Mapping[ast.AST, ast.AST]) -> None:
        """Each of these nodes inside a statement is replaced by another, which may have some of the same parts."""

        class Replacer(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                new = placed(replacements[node], span_of(node)) if node in replacements else node
                return self.visit(new) if new is not node else self.generic_visit(node)

        Replacer().visit(self._module)
        self._read()

    def _read(self) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        self.variables: dict[ast.AST, Variable] = {}
        self.reads = defaultdict[Variable, list[ast.Name]](list)
        self.writes = defaultdict[Variable, list[ast.AST]](list)
        self.functions: list[ast.FunctionDef] = []
        self._homes: dict[ast.AST, ast.FunctionDef | None] = {}
        for statement in self.statements:
            self._resolve(placed(statement, span_of(statement)), self._module, {}, None)
        self._simplifier.names |= {variable.name for variable in self.writes}
        # These variables get a new value in a function that they do not belong to.
        names = (x for writes in self.writes.values() for x in writes if isinstance(x, ast.Name))
        self.rebound = {self.variables[x] for x in names if self.is_free(x)}

    def _resolve(self, node: ast.AST, parent: ast.AST, scope: Scope, home: ast.FunctionDef | None) -> None:
        self.parents[node], self._homes[node] = parent, home
        inner, outside = scope, set[ast.AST]()
        if isinstance(node, ast.Name | ast.FunctionDef | ast.ClassDef | ast.AsyncFunctionDef):
            name = node.id if isinstance(node, ast.Name) else node.name
            variable = self.variables[node] = scope.get(name, Variable(None, name))
            is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            if not is_read:
                self.writes[variable].append(node)
            if isinstance(node, ast.Name) and (is_read or isinstance(parent, ast.AugAssign)):
                self.reads[variable].append(node)
        if isinstance(node, Function):
            inner, outside = scope | _scope_of(node), {node.args, *getattr(node, "decorator_list", ())}
        if isinstance(node, ast.FunctionDef):
            self.functions.append(home := node)
        elif isinstance(node, Comprehension):
            names = (x.id for clause in node.generators for x in ast.walk(clause.target) if isinstance(x, ast.Name))
            inner = scope | {name: Variable(node, name) for name in names}
            first = node.generators[0]
            self._resolve(first.iter, first, scope, home)
        for part in parts_of(node):
            if part not in self.parents:
                self._resolve(part, node, scope if part in outside else inner, home)

    def home_of(self, node: ast.AST) -> ast.FunctionDef | None:
        """The result is the innermost `def` around a node, or `None` at the top level."""
        return self._homes[node]

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The node is yielded, and then each that it is a part of, as far as a statement of the top level."""
        while node in self.parents:
            yield node
            node = self.parents[node]

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(x for x in self.around(node) if isinstance(x, ast.stmt))

    def place_of(self, node: ast.AST) -> int:
        """The result is the position of the top-level statement that has the node."""
        return self.statements.index(self.statement_of(list(self.around(node))[-1]))

    def after(self, node: ast.stmt) -> list[ast.stmt]:
        """The result has the later statements of the same block."""
        blocks = (getattr(self.parents[node], field, []) for field in ("body", "orelse"))
        block = next((block for block in blocks if node in block), [node])
        return block[block.index(node) + 1 :]

    def definition_of(self, variable: Variable) -> ast.FunctionDef | None:
        return next((x for x in reversed(self.writes[variable]) if isinstance(x, ast.FunctionDef)), None)

    def is_free(self, node: ast.Name) -> bool:
        """A name is free if it stands in a `def`, and its variable belongs to something outside that."""
        home, owner = self.home_of(node), self.variables[node].owner
        return home is not None and owner is not home and (owner is None or self.home_of(owner) is not home)


def _scope_of(function: Function) -> Scope:
    """A function owns its parameters and whatever it assigns, unless it says `global` or `nonlocal`."""
    names = {*parameters_of(function.args), *(x.arg for x in (function.args.vararg, function.args.kwarg) if x)}
    outer, of_module, pending = set[str](), set[str](), body_of(function)
    while pending:
        match node := pending.pop():
            case ast.Global() | ast.Nonlocal():
                (of_module if isinstance(node, ast.Global) else outer).update(node.names)
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.comprehension():
                pending += [node.iter, *node.ifs]
            case _ if not isinstance(node, ast.Lambda):
                pending += ast.iter_child_nodes(node)
    return {name: Variable(function, name) for name in names - outer} | {x: Variable(None, x) for x in of_module}
