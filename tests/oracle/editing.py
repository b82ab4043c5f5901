"""A program is edited as text, and its syntax tree says which edits keep its meaning.

The answers here are cautious: where one is in doubt, it is the one that forbids the edit.
"""

import itertools
import re

from oddly.base import Source
from oddly.lower.given import free_names
from oddly.lower.library import library_definition
from oddly.syntax import tree
from oddly.syntax.parser import parse

SUMMARIES = {"P", "E", "mean", "variance", "sd", "dist"}
QUERIES = SUMMARIES | {"covariance", "correlation", "median", "quantile", "mode", "compare", "solve", "subs"}
QUERIES |= {"best", "least", "played"}
EFFECTS = dict.fromkeys(QUERIES, "asks") | dict.fromkeys(["draw", "deal", "shuffle", "long_run"], "rolls")
EFFECTS |= {"choose": "decides", "oppose": "decides"}
EFFECTS_OF_NODES = {tree.Dice: "rolls", tree.Given: "conditions", tree.Observe: "conditions"}
LISTS = {"pool", "repeat", "draw", "tally", "deal", "shuffle", "without", "sorted", "reversed", "zip", "enumerate"}
LISTS |= {"items", "keys", "values", "unique", "subsets", "permutations"}
TERMS = tree.Name | tree.Call | tree.Index | tree.Slice | tree.Literal | tree.MapOf | tree.Comprehension | tree.Dice


def found(root, kind):
    return [node for node in tree.walk(root) if isinstance(node, kind)]


def mentions(root, *names):
    return [node for node in found(root, tree.Name) if node.name in names]


def assigned(root):
    return {name for name, _ in tree.targets_of([root] if isinstance(root, tree.Node) else root)}


def called(root):
    return {call.function.name for call in found(root, tree.Call)}


def bound(clauses):
    return {name for clause in clauses for name in tree.roots_of(clause.target)}


def written(node, edits=None):
    """The result is the text of a node, in which each node that is a key of `edits` has been replaced."""
    return spliced(node.span.source.text, node.span.start, node.span.end, edits or {})


def spliced(text, start, end, edits):
    pieces = []
    for node in sorted(edits, key=lambda node: node.span.start):
        if start <= node.span.start and node.span.end <= end:
            pieces += [text[start : node.span.start], edits[node]]
            start = node.span.end
    return "".join([*pieces, text[start:end]])


def operand(node, edits=None):
    """The result is the text of an expression, with brackets if an operator beside it could take it apart."""
    text = written(node, edits)
    return text if isinstance(node, TERMS) or (isinstance(node, tree.ListOf) and text[-1] == "]") else f"({text})"


def value(node, edits=None):
    """The result is the text of an expression that can stand alone, outside any brackets."""
    return operand(node, edits) if "\n" in node.span.text or isinstance(node, tree.ListOf) else written(node, edits)


def lines(*parts):
    return "\n".join(part for part in parts if part)


def braced(*parts):
    return lines("{", *parts, "}")


def indented(text):
    depth, result = 0, []
    for line in filter(None, (line.strip("; ") for line in text.split("\n"))):
        result.append("    " * (depth - line.startswith(("}", "]", ")"))) + line)
        depth += sum(map(line.count, "{[(")) - sum(map(line.count, "}])"))
    return "\n".join(result)


class Program:
    def __init__(self, text):
        self.text, self.block = text, parse(Source(text))
        self.parents = {part: node for node in tree.walk(self.block) for part in tree.parts_of(node)}
        self.definitions = {node.name: node for node in self.all(tree.Define)}
        self.decides = "decides" in self.effects(self.block)

    # Finding

    def all(self, kind):
        return found(self.block, kind)

    def calls(self, *names):
        """The result has the calls of these built-in functions, unless a variable has taken the name."""
        names = set(names) - assigned(self.block)
        return [node for node in self.all(tree.Call) if self.built_in(node) in names]

    def built_in(self, node):
        if isinstance(node, tree.Call) and node.function.name not in self.definitions:
            return node.function.name

    def definition(self, name):
        return self.definitions.get(name) or library_definition(name)

    def blocks(self):
        inner = [field for node in self.all(tree.Statement) for field in vars(node).values()]
        return [self.block, *(x for x in inner if type(x) is tuple and x and isinstance(x[0], tree.Statement))]

    def path(self, node):
        """The path is the node and then each node around it, from the inside out."""
        return [node, *self.path(self.parents[node])] if node in self.parents else [node]

    def statement(self, node):
        return next(outer for outer in self.path(node) if isinstance(outer, tree.Statement))

    def scope(self, node):
        """The scope of a node is its function, or else the top-level statements that define nothing."""
        top = self.path(node)[-1]
        return [top] if isinstance(top, tree.Define) else [x for x in self.block if not isinstance(x, tree.Define)]

    def parameters(self, node):
        return {parameter.name: parameter for parameter in found(self.path(node)[-1], tree.Parameter)}

    def locals(self, node):
        """The result has the variables that a node can see and a new function could not."""
        names, path = set(), self.path(node)
        for inner, outer in itertools.pairwise(path):
            if isinstance(outer, tree.Comprehension):
                earlier = list(itertools.takewhile(lambda clause, inner=inner: clause is not inner, outer.clauses))
                names |= bound(earlier)
            elif isinstance(outer, tree.Clause) and inner is not outer.items:
                names |= bound([outer])
        return names | {*self.parameters(node), *assigned(path[-1])} if isinstance(path[-1], tree.Define) else names

    def fresh(self, stem):
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        return next(name for name in names if not re.search(rf"\b{name}\b", self.text))

    # Judging

    def reach(self, root):
        """The reach of some code is its own nodes, and those of every definition that it may run."""
        nodes, seen = list(tree.walk(root)), set()
        for node in nodes:
            if isinstance(node, tree.Name) and node.name not in seen and (definition := self.definition(node.name)):
                seen.add(node.name)
                nodes += tree.walk(definition)
        return nodes

    def effects(self, root):
        """The effects of some code are among "rolls", "asks", "conditions" and "decides"."""
        nodes = self.reach(root)
        effects = {EFFECTS_OF_NODES.get(type(node)) or EFFECTS.get(self.built_in(node)) for node in nodes}
        for node in found(root, tree.Name):
            if parameter := self.parameters(node).get(node.name):
                is_called = getattr(self.parents[node], "function", None) is node
                effects.add("rolls" if parameter.dice or is_called else None)
        return effects - {None}

    def reads(self, root):
        names = {node.name for node in found(root, tree.Name)}
        return names.union(*(free_names(x, with_calls=True) for x in self.reach(root) if isinstance(x, tree.Define)))

    def decides_again(self, node):
        """A function that decides can call itself only in its `return`, so such a call must stay as it is."""
        return "decides" in self.effects(node) and self.path(node)[-1] in self.reach(node)

    def commute(self, first, second):
        """Two pieces of code that share no variable commute, unless one's order among the rolls can be seen."""
        a, b = self.effects(first), self.effects(second)
        return "conditions" not in a | b and not (self.decides and a and b)

    def takes_as_written(self, call):
        definition = self.definition(call.function.name)
        has_dice = definition and any(parameter.dice for parameter in definition.parameters or ())
        is_variable = call.function.name in self.locals(call) | assigned(self.scope(call)) and not definition
        return has_dice or is_variable or self.built_in(call) in ("pool", "tally")

    def is_value(self, node):
        """An expression is a value if nothing hangs on how it is written, as it does in `pool` or in a key."""
        if any(isinstance(x, tree.Parameter | tree.Symbol) or self.built_in(x) == "compare" for x in self.path(node)):
            return False
        match parent := self.parents[node]:
            case tree.Call():
                return not self.takes_as_written(parent)
            case tree.Define():
                return parent.parameters is not None
            case tree.MapOf():
                return node not in dict(parent.pairs)
            case tree.Faces():
                return not parent.weights or node in parent.weights
        return getattr(self.statement(node), "target", None) not in self.path(node)

    def can_hoist(self, node):
        """An expression can be worked out before its statement if that runs it just once, in the same experiment."""
        statement, path = self.statement(node), self.path(node)
        effects, is_top = self.effects(node), not isinstance(path[-1], tree.Define)
        if self.is_elif(statement) or (is_top and effects & {"conditions", "decides"}):
            return False
        for inner, outer in itertools.pairwise(path[: path.index(statement) + 1]):
            leaves_query = self.built_in(outer) in SUMMARIES and statement in self.block and is_top
            if not (leaves_query or self.runs_once(inner, outer)):
                return False
            beside = [part for part in tree.parts_of(outer) if part is not inner and part.span.end <= inner.span.start]
            if not self.commute(node, [part for part in beside if not isinstance(part, tree.Parameter)]):
                return False
        return not self.decides_again(node)

    def runs_once(self, inner, outer):
        match outer:
            case tree.Binary(operator="and" | "or"):
                return inner is outer.left
            case tree.Conditional() | tree.Assert():
                return inner is outer.condition
            case tree.Comparison():
                return inner in outer.operands[:2]
            case tree.Comprehension():
                return inner is outer.clauses[0]
            case tree.Clause():
                return inner is outer.items
            case tree.Call():
                return not self.takes_as_written(outer) and self.built_in(outer) not in {*QUERIES, "repeat"}
            case tree.Define():
                return outer.parameters is not None
        return not isinstance(outer, tree.Given | tree.While)

    def is_elif(self, node):
        """The text of an `elif` or an `else if` starts after that word."""
        return isinstance(node, tree.If) and not re.match(r"if\b", node.span.text)

    def is_list(self, node, seen=()):
        match node:
            case tree.ListOf() | tree.Comprehension(key=None):
                return True
            case tree.Range():
                return node.last.span.text != "inf"
            case tree.Slice():
                return self.is_list(node.container, seen)
            case tree.Binary(operator="+" | "*"):
                return self.is_list(node.left, seen) or self.is_list(node.right, seen)
            case tree.Name(name=name) if name not in bound(found(self.scope(node), tree.Clause)):
                sources = self.sources(node) if name not in seen else []
                return bool(sources) and all(self.is_list(source, (*seen, name)) for source in sources)
        return self.built_in(node) in LISTS

    def sources(self, variable):
        """The sources of a variable are the expressions that are put in it, with `None` for any that is not known."""
        name, function = variable.name, self.path(variable)[-1]
        scope = self.scope(variable) if name in self.locals(variable) else self.block
        sources = [source for target, source in tree.targets_of(scope) if target == name]
        if parameter := self.parameters(variable).get(name):
            calls = [self.parents[mention] for mention in mentions(self.block, function.name)]
            sources += [self.arguments(call, function).get(parameter) for call in calls]
        return sources

    def arguments(self, call, function):
        """The result maps each parameter to its argument. It is empty unless this is a call of the function."""
        if not isinstance(call, tree.Call) or call.function.name != function.name:
            return {}
        given = {name or place: argument for place, (name, argument) in enumerate(call.arguments)}
        return {x: given.get(place) or given.get(x.name, x.default) for place, x in enumerate(function.parameters)}

    # Editing

    def body(self, block, edits=None):
        return lines(*("if " * self.is_elif(statement) + written(statement, edits) for statement in block))

    def edited(self, edits):
        return indented(spliced(self.text, 0, len(self.text), edits))

    def hoisted(self, node, steps, result):
        """The program has `result` for this expression, and runs `steps` before its statement."""
        statement = self.statement(node)
        if isinstance(statement, tree.Define):
            head = f"def {statement.name}({', '.join(map(written, statement.parameters))})"
            return self.edited(
                {statement: f"{head} " + braced(steps, f"return {value(statement.body, {node: result})}")}
            )
        return self.edited({statement: lines(steps, written(statement, {node: result}))})

    def extracted(self, node, body):
        """The program has a call for this expression, of a new function with this `body`."""
        names, top = sorted(free_names(node) & self.locals(node)), self.path(node)[-1]
        dice = {name for name, parameter in self.parameters(node).items() if parameter.dice}
        name, parameters = self.fresh("part"), ", ".join(x + ": Dice" * (x in dice) for x in names)
        call = f"{name}({', '.join(names)})"
        return self.edited({top: lines(f"def {name}({parameters}) {body}", written(top, {node: call}))})

    def can_extract(self, node):
        return self.is_value(node) and not self.locals(node) & called(node) and not self.decides_again(node)
