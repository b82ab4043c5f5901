"""This module finds the kinds that each expression of a script can have, and what each call can call.

It is an abstract interpreter. A function's own variables are followed from statement to statement, and everything else
is one set for the whole script: a parameter, a result, a free variable, or the items of the collections from one site.
The script is gone through until no set grows. A parameter that nothing in the script gives a value is `OUTSIDE`.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from oddly.base import budget
from oddly.python import kinds as k
from oddly.python.classes import FOR_SHOW
from oddly.python.kinds import ANY, DICTS, KEYS, NOTHING, Heap, Kind, Kinds, of_type, types_of
from oddly.python.library import CONSTANTS, EACH, Row
from oddly.python.nodes import Comprehension, Function, Imported, Instance, Record, is_slice, parameters_of
from oddly.python.script import Script, Variable
from oddly.python.targets import Target, is_repeated, target_of

State = dict[Variable, Kinds]
DISPLAYS = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set", ast.GeneratorExp: "iterator"}
DISPLAYS |= {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}
SCALARS = {kind.type: Kinds([kind]) for kind in (k.INT, k.BOOL, k.STR, k.FLOAT, k.DECIMAL, k.FRACTION, k.UNIFORM)}
SCALARS |= {"numpy": Kinds([k.NUMPY]), "outside": Kinds([k.OUTSIDE]), "none": NOTHING}
UNKNOWN = SCALARS["outside"]


class Inference:
    def __init__(self, script: Script) -> None:
        self.script, self.heap = script, Heap()
        self.kinds = defaultdict[ast.AST, Kinds](Kinds)  # of each expression
        self.results = defaultdict[ast.AST, Kinds](Kinds)  # of each function
        self.held, self.passed = defaultdict[Variable, Kinds](Kinds), defaultdict[Variable, Kinds](Kinds)
        self.targets: dict[ast.AST, list[Target]] = {}
        self.arguments = defaultdict[Variable, set[ast.expr]](set)  # of each parameter
        self.inputs = defaultdict[ast.AST, Kinds](Kinds)  # what each inexact float is computed from
        self.edges = defaultdict[tuple[ast.AST, type], State](dict)  # by which a loop goes round, or is left
        self.loops: list[ast.AST] = []
        self.state: State = {}
        self.growth = 0
        self.shared = script.rebound | {variable for variable in script.writes if variable.owner is None}
        for (name, method), function in script.classes.methods.items():
            if method in FOR_SHOW:
                own = Kind("tuple" if name in script.classes.fields else "object", name)
                self.passed[first_parameter_of(function)] |= {own}
        self.solve()
        for function in script.functions:
            for variable in (Variable(function, name) for name in parameters_of(function.args)):
                if not self.passed[variable] - {k.NONE}:
                    self.passed[variable] |= {k.OUTSIDE._replace(site=variable)}
        self.solve()

    def solve(self) -> None:
        before = None
        while before != (before := self.growth + self.heap.size):
            budget().tick()
            self.state = {}
            self.block(self.script.statements)

    def grow(self, table: dict[Any, Kinds], key: Hashable, kinds: Kinds) -> Kinds:
        old = table.get(key, NOTHING)
        if not kinds <= old:
            table[key] = old = old | kinds
            self.growth += 1
        return old

    # Statements

    def block(self, block: Iterable[ast.AST]) -> None:
        for node in block:
            self.statement(node)

    def join(self, other: State) -> None:
        self.state = other | {variable: x | other.get(variable, x) for variable, x in self.state.items()}

    def jump(self, loop: ast.AST, way: type) -> None:
        for variable, kinds in self.state.items():
            self.grow(self.edges[loop, way], variable, kinds)
        self.state = {}

    def statement(self, node: ast.AST) -> None:
        match node:
            case ast.FunctionDef():
                self.store(node, self.function(node))
            case ast.Assign(targets=targets, value=value):
                kinds = self.value(value)
                for target in targets:
                    self.store(target, kinds)
            case ast.AugAssign(target=target, value=value):
                old, other = self.value(target), self.value(value)
                in_place, dicts = of_type(old, k.MUTABLE - {"array"}), of_type(old, DICTS)
                self.heap.put(in_place - dicts, ANY, self.heap.items(other))
                self.heap.put(dicts, ANY, self.heap.values(other))
                self.heap.put(dicts, KEYS, self.heap.items(other))
                self.store(target, self.grow(self.kinds, node, in_place | self.arithmetic(node, old - in_place, other)))
            case ast.If(test=test, body=body, orelse=otherwise):
                self.value(test)
                before = dict(self.state)
                self.block(body)
                after, self.state = self.state, before
                self.block(otherwise)
                self.join(after)
            case ast.For() | ast.While():
                items = self.heap.items(self.value(node.iter)) if isinstance(node, ast.For) else NOTHING
                self.join(self.edges[node, ast.Continue])
                if isinstance(node, ast.While):
                    self.value(node.test)
                done = dict(self.state)
                if isinstance(node, ast.For):
                    self.store(node.target, items)
                self.loops.append(node)
                self.block(node.body)
                self.jump(self.loops.pop(), ast.Continue)
                self.state = done
                self.block(node.orelse)
                self.join(self.edges[node, ast.Break])
            case ast.Break() | ast.Continue() if self.loops:
                self.jump(self.loops[-1], type(node))
            case ast.Return(value=value):
                self.grow(self.results, self.script.home_of(node), self.value(value) if value else Kinds([k.NONE]))
                self.state = {}
            case ast.expr():
                self.value(node)
            case _:
                self.block(ast.iter_child_nodes(node))

    def function(self, node: Function) -> Kinds:
        outer, self.state = self.state, {}
        for name, default in parameters_of(node.args).items():
            given = self.grow(
                self.passed, variable := Variable(node, name), self.value(default) if default else NOTHING
            )
            self.grow(self.held, variable, given)
            self.state[variable] = given
        if isinstance(node, ast.Lambda):
            self.grow(self.results, node, self.value(node.body))
        else:
            self.block([*node.decorator_list, *node.body])
            self.grow(self.results, node, Kinds([k.NONE] * can_end(node.body)))
        self.state = outer
        return Kinds([Kind("function", node)])

    def store(self, target: ast.AST, kinds: Kinds) -> None:
        match target:
            case ast.Name() | ast.FunctionDef():
                self.grow(self.held, variable := self.script.variables[target], kinds)
                self.state[variable] = kinds
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                tuples = NOTHING if ast.Starred in map(type, parts) else of_type(kinds, ["tuple"])
                for place, part in enumerate(parts):
                    self.store(part, self.heap.values(tuples, place) | self.heap.items(kinds - tuples))
            case ast.Starred(value=rest):
                self.store(rest, self.heap.new("list", target, kinds))
            case ast.Attribute(value=owner, attr=field):
                self.heap.put(self.value(owner), field, kinds)
            case ast.Subscript(value=owner, slice=key):
                owners, keys = self.value(owner), self.value(key)
                is_spread = is_slice(target) or ("array" in types_of(owners) and "array" in types_of(keys))
                lists = of_type(kinds, k.SEQUENCES) if is_spread else NOTHING
                self.heap.put(owners, _slot(key), self.heap.items(kinds) if is_slice(target) or lists else kinds)
                self.heap.put(of_type(owners, DICTS), KEYS, keys)

    # Expressions

    def value(self, node: ast.AST) -> Kinds:
        return self.grow(self.kinds, node, self.found(node))

    def found(self, node: ast.AST) -> Kinds:
        heap = self.heap
        match node:
            case ast.Constant(value=float(number)):
                is_exact = number in (float("inf"), -float("inf")) or Fraction(repr(number)) == number
                return SCALARS["float" if is_exact else "decimal"]
            case ast.Constant(value=constant):
                return Kinds([Kind(type(constant).__name__)])
            case Imported(path=path):
                return _named(path)
            case ast.Name(id=name):
                return self.variable(self.script.variables[node], name)
            case ast.Attribute(value=owner):
                owners = self.value(owner)
                owners = k.known(owners) if of_type(owners, ["name", "object", "tuple"]) else owners
                return Kinds().union(*[self.attribute(node, kind) for kind in owners])
            case ast.Subscript(value=owner, slice=key):
                owners, keys = self.value(owner), self.value(key)
                heap.put(of_type(owners, ["defaultdict"]), KEYS, keys)
                if is_slice(node):  # of an array, that is a view of the same items
                    return of_type(owners, ["array"]) | heap.copies(owners - of_type(owners, ["array"]), node)
                if "array" in types_of(owners) and types_of(keys) & k.SEQUENCES:
                    return heap.copies(owners, node)
                return heap.values(owners, _slot(key))
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                made = heap.new("tuple", node.of) if isinstance(node, Record) else heap.new(DISPLAYS[type(node)], node)
                for place, part in enumerate(parts):
                    heap.put(made, ANY if ast.Starred in map(type, parts[: place + 1]) else place, self.value(part))
                return made
            case ast.Dict():
                made = heap.new("object", node.of) if isinstance(node, Instance) else heap.new("dict", node)
                for label, part in zip(node.keys, node.values):
                    heap.put(made, _slot(label), self.value(part))
                    heap.put(of_type(made, DICTS), KEYS, self.value(label) if label else NOTHING)
                return made
            case ast.Starred(value=items):
                return heap.items(self.value(items))
            case _ if isinstance(node, Comprehension):
                for clause in node.generators:
                    self.store(clause.target, heap.items(self.value(clause.iter)))
                    self.block(clause.ifs)
                parts = [node.value, node.key] if isinstance(node, ast.DictComp) else [node.elt]
                return heap.new(DISPLAYS[type(node)], node, *map(self.value, parts))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self.value(operand)
                return SCALARS["bool"]
            case ast.UnaryOp(operand=operand):
                kinds = self.value(operand)
                return kinds | SCALARS["int"] if k.BOOL in kinds and k.NUMPY not in kinds else heap.copies(kinds, node)
            case ast.BinOp(left=left, right=right):
                return self.arithmetic(node, self.value(left), self.value(right))
            case ast.Compare(left=left, ops=operators, comparators=others):
                kinds = Kinds().union(*(sides := [*map(self.value, [left, *others])]))
                if isinstance(operators[0], ast.In | ast.NotIn | ast.Is | ast.IsNot):
                    return SCALARS["bool"]
                if "array" in types_of(kinds):
                    return heap.new("array", node, SCALARS["bool"])
                return kinds & {k.NUMPY} | {k.BOOL} if all(sides) else NOTHING  # a side may yet prove to be an array
            case ast.BoolOp(values=parts):
                return Kinds().union(*map(self.value, parts))
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                self.value(test)
                return self.value(then) | self.value(otherwise)
            case ast.NamedExpr(target=target, value=value):  # which may be in a part that is skipped or repeated
                self.shared.add(self.script.variables[target])
                self.store(target, kinds := self.value(value))
                return kinds
            case ast.Lambda():
                return self.function(node)
            case ast.Call():
                return self.call(node)
        self.block(ast.iter_child_nodes(node))
        return SCALARS["str"] if isinstance(node, ast.JoinedStr) else UNKNOWN

    def variable(self, variable: Variable, name: str) -> Kinds:
        writes = self.script.writes.get(variable)
        if variable.owner is None and not writes:
            return _named(name) if hasattr(builtins, name) else UNKNOWN
        if writes and writes[1:] and variable.owner is None:
            # Among imports with nothing else between them, the last to bind a name is the one that counts.
            stretch = self.script.statements[self.script.place_of(writes[0]) : self.script.place_of(writes[-1]) + 1]
            imports = [x.value for x in stretch if isinstance(x, ast.Assign) and isinstance(x.value, Imported)]
            if len(imports) == len(stretch):
                return self.kinds[imports[-1]]
        return self.held[variable] if variable in self.shared else self.state.get(variable, self.held[variable])

    def attribute(self, node: ast.Attribute, owner: Kind) -> Kinds:
        field = node.attr
        if owner.type == "name":
            return _named(f"{owner.site}.{field}") if owner.site.count(".") < 4 else UNKNOWN
        of_class = owner.site.name if isinstance(owner.site, ast.FunctionDef) else owner.site
        if method := self.script.classes.methods.get((of_class, field)):
            if "property" in decorators_of(method):
                self.grow(self.passed, own := first_parameter_of(method), Kinds([owner]))
                self.arguments[own].add(node.value)
                self.targets[node] = [Target(method.name, method, {own.name: [node.value]})]
                return self.results[method]
            is_bound = owner.type != "function" and "staticmethod" not in decorators_of(method)
            return Kinds([Kind("method" if is_bound else "function", method)])
        if owner.type == "object":
            return self.heap.values([owner], field)
        if field in (fields := self.script.classes.fields.get(of_class, [])):
            return self.heap.values([owner], fields.index(field))
        if owner.type == k.OUTSIDE.type and getattr(self.script.parents[node], "func", None) is not node:
            return Kinds([owner])
        return SCALARS["int"] if field == "size" else NOTHING if owner == k.NONE else Kinds([Kind("method", field)])

    def arithmetic(self, node: ast.BinOp | ast.AugAssign, left: Kinds, right: Kinds) -> Kinds:
        heap, both = self.heap, left | right
        if "array" in types_of(both):
            items = [heap.items(of_type(x, k.SEQUENCES)) | x - of_type(x, k.SEQUENCES) for x in (left, right)]
            has_nested = any("array" in types_of(x) for x in items)
            return heap.new("array", node, UNKNOWN if has_nested else self.arithmetic(node, *items))
        collections = of_type(both, k.COLLECTIONS)
        result = heap.copies(collections, node) | of_type(both, ["str", "numpy", "outside", "uniform"])
        heap.put(result - collections, ANY, heap.values(collections))
        numbers = [of_type(x, k.NUMBERS | {"outside"}) for x in (left, right)]
        if not all(numbers):
            return result
        types, operand = types_of(both) & k.NUMBERS, node.right if isinstance(node, ast.BinOp) else node.value
        constant = operand.value if isinstance(operand, ast.Constant) else None
        if isinstance(node.op, ast.BitAnd | ast.BitOr | ast.BitXor):
            return result | ({k.BOOL} if types == {"bool"} else {k.INT})
        if isinstance(node.op, ast.Div) and {k.FRACTION} not in numbers:
            result |= {k.FLOAT if constant in (1, 2, 4, 8, 16) else k.DECIMAL}
            return result | of_type(self.inexact(node, both), ["inexact"])
        if isinstance(node.op, ast.Pow) and not isinstance(constant, int):  # the exponent may be negative
            result |= {k.DECIMAL} if isinstance(operand, ast.UnaryOp) or "float" in types else NOTHING
        return result | self.inexact(node, both)

    def inexact(self, site: ast.AST, operands: Kinds) -> Kinds:
        """The result has the kinds of a sum or a product of numbers of these kinds."""
        if rough := of_type(operands, ["decimal", "inexact"]):
            self.grow(self.inputs, site, rough)
            return Kinds([Kind("inexact", site)]) | operands & {k.NUMPY}
        return of_type(operands, ["float", "fraction", "numpy", "outside"]) | (
            {k.INT} if operands & {k.INT, k.BOOL} else NOTHING
        )

    # Calls

    def call(self, node: ast.Call) -> Kinds:
        callees = self.value(node.func)
        self.block([*node.args, *node.keywords])
        found = [target_of(node, callee, self.kinds) for callee in callees if callee != k.NONE]
        self.targets[node] = targets = list({(x.name, x.callee): x for x in found}.values())
        return Kinds().union(*[self.result(node, target) for target in targets])

    def result(self, node: ast.Call, target: Target) -> Kinds:
        given = {name: Kinds().union(*[self.kinds[x] for x in parts]) for name, parts in target.bound.items()}
        if isinstance(function := target.callee, Function):
            for name, kinds in given.items():
                self.grow(self.passed, Variable(function, name), kinds)
                self.arguments[Variable(function, name)].update(target.bound[name])
            return self.results[function]
        if not isinstance(row := target.callee, Row):
            return UNKNOWN if all(self.kinds[x] for x in node.args) else NOTHING
        first = next(iter(given.values()), NOTHING)
        for key in of_type(given.get("key", NOTHING), ["function"]):
            items = given.get("values") or self.heap.items(first)
            self.grow(self.passed, first_parameter_of(key.site), items)
        stored = self.described(_description(row.stores), node, given)
        if row.stores.startswith("dict"):
            self.heap.put(first, KEYS, self.heap.items(stored))
        self.heap.put(first, ANY, self.heap.values(stored) if row.stores.startswith("dict") else stored)
        is_each = EACH in row.traits and any("array" in types_of(kinds) for kinds in given.values())
        if is_each:
            given = {name: self.heap.items(x) if types_of(x) & k.SEQUENCES else x for name, x in given.items()}
        kinds = self.described(_description(row.gives), node, given) if row.gives != "none" else Kinds([k.NONE])
        if target.name in (".get", ".setdefault") and "default" not in given:
            kinds |= {k.NONE}
        return self.heap.new("array", node, kinds) if is_each or is_repeated(target) else kinds

    def described(self, description: ast.expr, node: ast.Call, given: dict[str, Kinds]) -> Kinds:
        """The result has the kinds that a row's `gives` or `stores` stands for at this call."""
        heap = self.heap
        match description:
            case ast.Name(id=name):
                return given.get(name, SCALARS.get(name, NOTHING))
            case ast.BinOp(left=left, right=right):
                return self.described(left, node, given) | self.described(right, node, given)
            case ast.Subscript(value=ast.Name(id=name), slice=inner):
                parts = [self.described(x, node, given) for x in getattr(inner, "elts", [inner])]
                if name in DICTS or len(parts) == 1:
                    return heap.new(name, (node, description), *reversed(parts))
                made = heap.new(name, (node, description))
                for place, part in enumerate(parts):
                    heap.put(made, place, part)
                return made
            case ast.Call(args=[ast.Constant(value=str(module))]):
                return _named(module)
        assert isinstance(description, ast.Call) and isinstance(description.func, ast.Name)
        kinds = self.described(description.args[0], node, given)
        match description.func.id:
            case "item":
                return heap.items(kinds)
            case "value":
                return heap.values(kinds - {k.STR})
            case "same":
                return heap.copies(kinds, node)
            case "plain":
                return kinds - {k.NUMPY}
            case "real":
                return of_type(kinds, ["decimal", "inexact"]) | {k.DECIMAL if k.FRACTION in kinds else k.FLOAT}
            case "result":
                return Kinds().union(*[self.results[x.site] for x in of_type(kinds, ["function"])])
        return self.inexact(node, kinds) | of_type(kinds, k.COLLECTIONS | {"str"})


def first_parameter_of(function: Function) -> Variable:
    return Variable(function, next(iter(parameters_of(function.args)), ""))


def decorators_of(function: ast.FunctionDef) -> list[str]:
    return [ast.unparse(getattr(x, "func", x)).split(".")[-1] for x in function.decorator_list]


def can_end(block: Sequence[ast.stmt]) -> bool:
    """This is false if the block is sure to be left by a `return` or a `raise`."""
    match block[-1] if block else None:
        case ast.Return() | ast.Raise():
            return False
        case ast.If(body=body, orelse=otherwise):
            return can_end(body) or can_end(otherwise)
        case ast.While(test=ast.Constant(value=True | 1)) as loop:
            return any(isinstance(x, ast.Break) for x in ast.walk(loop))
    return True


def _named(path: str) -> Kinds:
    if path in CONSTANTS:
        return SCALARS["str" if path.startswith("string.") else "float"]
    return Kinds([Kind("name", path)])


def _slot(key: ast.AST | None) -> Hashable:
    return key.value if isinstance(key, ast.Constant) else ANY


@cache
def _description(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
