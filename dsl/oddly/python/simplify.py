"""A script is rewritten in fewer of Python's forms, so that each later step has fewer to know.

An import becomes an assignment, `match` a chain of `if`, and `map` and `filter` generators. A function that the library
will call becomes a `lambda`.
"""

import ast
from copy import deepcopy
from functools import reduce
from typing import Any

from oddly.python.classes import Classes
from oddly.python.library import exports
from oddly.python.nodes import Imported, assignment, placed, refusal, snippet, span_of


class Simplifier(ast.NodeTransformer):
    """A simplifier rewrites one script. It knows all the `names` in it, and its `classes`."""

    def __init__(self, module: ast.Module) -> None:
        nodes = list(ast.walk(module))
        imports = {x.targets[0] for x in nodes if isinstance(x, ast.Assign) and isinstance(x.value, Imported)}
        stores = (x for x in nodes if isinstance(x, ast.Name) and not isinstance(x.ctx, ast.Load))
        self.bound = {x.id for x in stores if x not in imports}
        self.bound |= {x.arg for x in nodes if isinstance(x, ast.arg)}
        self.bound |= {x.name for x in nodes if isinstance(x, ast.FunctionDef | ast.ClassDef)}
        self.names = self.bound | {x.id for x in nodes if isinstance(x, ast.Name)}
        self.classes = Classes(module, self.unused)

    def unused(self, name: str) -> str:
        while name in self.names:
            name += "_"
        return name

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        for new in result if isinstance(result, list) else [result]:
            if new is not node:
                placed(new, span_of(node))
        return result

    def visit_Module(self, node: ast.Module) -> ast.Module:
        statements = (x for statement in node.body for x in _unguarded(statement))
        node.body = [x for old in statements for x in self.classes.plain(old)]
        self.generic_visit(node)
        node.body = list(map(_as_definition, node.body))
        return node

    def visit_Import(self, node: ast.Import) -> list[ast.Assign]:
        paths = {x.asname or x.name.split(".")[0]: x.name if x.asname else x.name.split(".")[0] for x in node.names}
        return [assignment(name, Imported(path), span_of(node)) for name, path in paths.items()]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.Assign]:
        module, names = "." * node.level + (node.module or ""), {x.asname or x.name: x.name for x in node.names}
        if "*" in names:
            if not exports(module):
                raise refusal(node, "{} could give any name another meaning.", "Import what the file needs by name.")
            names = {name: name for name in sorted(exports(module) & self.names)}
        return [assignment(name, Imported(f"{module}.{path}"), span_of(node)) for name, path in names.items()]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        return ast.Assign([self.visit(node.target)], self.visit(node.value)) if node.value else ast.Pass()

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        constant = isinstance(node.value, ast.Name) and self.classes.constants.get((node.value.id, node.attr))
        return ast.Name(constant, node.ctx) if constant else self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> Any:
        self.generic_visit(node)
        if all(node.keys):
            return node
        parts = (ast.Dict([key], [value]) if key else value for key, value in zip(node.keys, node.values))
        return reduce(lambda a, b: ast.BinOp(a, ast.BitOr(), b), parts, snippet("{}"))

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_Match(self, node: ast.Match) -> Any:
        self.generic_visit(node)
        subject, chain = self.unused("subject"), list[ast.stmt]()
        for case in reversed(node.cases):
            if not (test := _test_of(case.pattern, subject)):
                return node
            test = ast.BoolOp(ast.And(), [test, case.guard]) if case.guard else test
            chain = case.body if isinstance(test, ast.Constant) else [ast.If(test, case.body, chain)]
        return [assignment(subject, node.subject, span_of(node.subject)), *chain]

    def visit_Call(self, node: ast.Call) -> Any:
        return self.of_call(self.generic_visit(node))

    def of_call(self, node: Any) -> Any:
        name, x = getattr(node.func, "id", None) or getattr(node.func, "attr", ""), self.unused("x")
        is_usual = name not in self.bound
        if ast.unparse(node.func) == f"str.{name}" and node.args:
            node.func.value = node.args.pop(0)

        def applied(function: ast.expr) -> Any:
            return self.of_call(snippet(f"F({x})", F=function))

        for word in node.keywords if is_usual and name in ("max", "min", "sorted", "sort") else ():
            if word.arg == "key" and not isinstance(word.value, ast.Lambda | ast.Constant):
                word.value = placed(snippet(f"lambda {x}: CALL", CALL=applied(word.value)), span_of(word))
        match name if is_usual else "", node.args:
            case "defaultdict", [factory] if not isinstance(factory, ast.Lambda):
                node.args = [placed(snippet("lambda: F()", F=factory), span_of(factory))]
            case "any" | "all", [ast.GeneratorExp() | ast.ListComp() as items] if isinstance(node.func, ast.Name):
                items.elt = placed(snippet("TEST(X)", TEST=Imported("bool"), X=items.elt), span_of(items.elt))
            case "any" | "all", [items] if isinstance(node.func, ast.Name):
                node.args = [
                    placed(snippet(f"(TEST({x}) for {x} in XS)", TEST=Imported("bool"), XS=items), span_of(items))
                ]
            case "dict", [] if node.keywords:
                keys: list[ast.expr | None] = [word.arg and ast.Constant(word.arg) for word in node.keywords]
                return self.visit_Dict(ast.Dict(keys, [word.value for word in node.keywords]))
            case "itemgetter", [ast.Constant() as key]:
                return snippet(f"lambda {x}: {x}[KEY]", KEY=key)
            case "array", [ast.List(elts=[ast.List(), *_]) as rows] if not node.keywords:
                rows.elts = [placed(snippet("F(ROW)", F=deepcopy(node.func), ROW=x), span_of(x)) for x in rows.elts]
            case "map", [function, items] if isinstance(node.func, ast.Name):
                return snippet(f"(CALL for {x} in XS)", CALL=applied(function), XS=items)
            case "filter", [function, items] if isinstance(node.func, ast.Name):
                test = snippet(x) if isinstance(function, ast.Constant) else applied(function)
                return snippet(f"({x} for {x} in XS if TEST)", TEST=test, XS=items)
        return node


def _unguarded(node: ast.stmt) -> list[ast.stmt]:
    """What a file does when it is run as a script is as much a part of it as the rest."""
    match node:
        case ast.If(test=ast.Compare(ops=[ast.Eq()]) as test) if {"__name__", "'__main__'"} == {
            ast.unparse(side) for side in (test.left, *test.comparators)
        }:
            return node.body
    return [node]


def _as_definition(node: ast.stmt) -> ast.stmt:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=arguments, body=body)):
            definition: ast.FunctionDef = snippet(f"def {name}(): return BODY", BODY=body)
            definition.args = arguments
            return placed(definition, span_of(node))
    return node


def _test_of(pattern: ast.pattern, subject: str) -> Any:
    """The result tests whether the variable matches. It is `None` if the pattern binds a name or has parts."""
    match pattern:
        case ast.MatchValue(value=value):
            return placed(snippet(f"{subject} == VALUE", VALUE=value), span_of(pattern))
        case ast.MatchSingleton(value=value):
            return placed(snippet(f"{subject} is {value}"), span_of(pattern))
        case ast.MatchOr(patterns=patterns) if all(tests := [_test_of(x, subject) for x in patterns]):
            return ast.BoolOp(ast.Or(), tests)
        case ast.MatchAs(pattern=None, name=None):
            return ast.Constant(True)
    return None
