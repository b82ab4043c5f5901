"""A module's variable that a function changes is *state*. Each trial must set it afresh before it reads it.

The trials are then independent, and one can start with a value of its own and pass it to the functions that it calls.
A list whose order is all that ever changes is set afresh by a shuffle, and until then may be read where order does not
show. A variable that functions only write, as a count of wins, cannot change a result and is left out.
"""

import ast
from collections.abc import Iterable
from functools import cache

from oddly.python.effects import Change
from oddly.python.kinds import CHANGEABLE, OUTSIDE, Kinds, of_type
from oddly.python.library import CHANGES, ROLLS
from oddly.python.nodes import Function, body_of, is_slice, refusal, root_of, within
from oddly.python.order import Order
from oddly.python.script import Variable

AFRESH = (
    "Oddly works out one trial, so set it afresh at the start of each, or make the whole run of trials one function."
)


class State:
    def __init__(self, order: Order) -> None:
        self.order, self.effects, self.script = order, order.effects, order.script
        script, self.passed_to = self.script, cache(self._passed_to)
        self.changes: dict[Variable, list[Change]] = {x: [] for x in self.script.rebound if x.owner is None}
        for change in (x for changes in self.effects.changes.values() for x in changes):
            is_shuffle = self.effects.has(change.node, ROLLS)
            for name in change.mentions:
                if (variable := script.variables[name]).owner is None and (is_shuffle or script.home_of(name)):
                    self.changes.setdefault(variable, []).append(change)
        self.unread = {variable for variable in script.writes if self._is_unread(variable)}

    def _is_unread(self, variable: Variable) -> bool:
        """A variable is unread if functions only print it, or only write to it and nothing else holds its value."""
        if variable.owner is None and variable not in self.changes:
            return False
        held, heap = self.effects.inference.held, self.effects.inference.heap
        objects = of_type(held[variable], CHANGEABLE) - {OUTSIDE}
        others = (x for x in list(held) if x.owner is None and x != variable)
        is_alone = not objects or (
            variable.owner is None and all(objects.isdisjoint(heap.deep(held[x])) for x in others)
        )
        reads = (x for x in self.script.reads[variable] if self.script.home_of(x) and not self.effects.is_only_shown(x))
        return all(is_alone and self.written_by(self.script.statement_of(x)) is x for x in reads)

    def written_by(self, node: ast.AST) -> ast.Name | None:
        """If a statement only assigns to a variable or adds to it, the result is that name."""
        match node:
            case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
                is_shallow = isinstance(target, ast.Name) or isinstance(getattr(target, "value", None), ast.Name)
                return root_of(target) if is_shallow else None
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name() as name)) as call):
                return name if self.effects.has(call, CHANGES) else None
        return None

    def is_left_out(self, node: ast.AST) -> bool:
        name = self.script.home_of(node) and self.written_by(node)
        return name is not None and self.script.variables[name] in self.unread

    def is_permuted(self, variable: Variable) -> bool:
        return variable not in self.script.rebound and all(
            x.permutes and x.objects <= self.effects.inference.held[variable] for x in self.changes[variable]
        )

    def _passed_to(self, function: Function) -> list[Variable]:
        """The result has the state that a call of a function needs, and the variables of the functions around it."""
        script, nodes = self.script, self.effects.run(function)
        outer = set(script.around(function)) - {function}
        names = (
            x for x in nodes if isinstance(x, ast.Name) and script.is_free(x) and not self.effects.is_only_shown(x)
        )
        variables = dict.fromkeys(script.variables[x] for x in names)
        return [
            x
            for x in variables
            if x not in self.unread
            and (x in self.changes if x.owner is None else x.owner in outer and not script.definition_of(x))
        ]

    def check(self, trial: ast.FunctionDef) -> None:
        """It is an error if the trial may read any state that it has not set afresh."""
        for variable in self.passed_to(trial):
            _Scan(self, variable).function(trial, variable)
            if variable not in self.script.rebound:
                self._check_alone(variable, trial)

    def _check_alone(self, variable: Variable, trial: ast.FunctionDef) -> None:
        """It is an error if the trial reads another of the module's variables that may hold what it changes in this."""
        effects, script = self.effects, self.script
        objects = Kinds().union(*[change.objects for change in self.changes[variable]])

        def is_made_apart(name: Variable) -> bool:
            assignments = [script.parents[x] for x in script.writes[name]]
            sources = {script.variables[x] for read in script.reads[name] for x in effects.mentions(read, objects)}
            is_single = all(len(getattr(x, "targets", ())) == 1 or isinstance(x, ast.AugAssign) for x in assignments)
            return is_single and all(x.owner or x == name for x in sources)

        for node in (x for x in effects.run(trial) if isinstance(x, ast.Name) and objects & effects.deep(x)):
            other = script.variables[node]
            is_second = other.owner is None and other != variable and other not in self.script.rebound
            if is_second and not (effects.is_only_shown(node) or (is_made_apart(variable) and is_made_apart(other))):
                message = f"{{}} may hold the same thing as `{variable.name}`, which a trial changes."
                raise refusal(node, message, "Use one name for it, or make a copy.")


class _Scan:
    """A scan follows one variable of the state through a trial, as far as the point where it is sure to be fresh."""

    def __init__(self, state: State, variable: Variable) -> None:
        self.state, self.effects, self.script, self.variable = state, state.effects, state.script, variable
        self.entered: set[tuple[Function, Variable]] = set()
        self.leaves_early = False

    def function(self, function: Function, name: Variable) -> bool:
        """The result says whether the variable, which has this `name` here, is fresh when the function returns."""
        if (function, name) in self.entered:
            return False
        self.entered.add((function, name))
        outer, self.leaves_early = self.leaves_early, False
        is_fresh = self.block(body_of(function), name) and not self.leaves_early
        self.entered.remove((function, name))
        self.leaves_early = outer
        return is_fresh

    def block(self, block: Iterable[ast.AST], name: Variable) -> bool:
        return any(self.statement(node, name) for node in block)

    def is_it(self, node: ast.AST, name: Variable) -> bool:
        return self.script.variables.get(node) in (name, self.variable)

    def statement(self, node: ast.AST, name: Variable) -> bool:
        match node:
            case ast.If(test=test, body=body, orelse=otherwise):
                self.reads(test, name)
                return all([self.block(body, name), self.block(otherwise, name)])
            case ast.For(iter=start) | ast.While(test=start):
                self.reads(start, name)
                self.block(node.body, name)
                self.block(node.orelse, name)
                return False
            case ast.Assign(targets=targets, value=value):
                parts = [x for target in targets for x in getattr(target, "elts", [target])]
                emptied = [x.value for x in parts if is_slice(x) and ast.unparse(x.slice) == ":"]
                if any(self.is_it(x, name) for x in emptied) or self.variable in map(self.script.variables.get, parts):
                    self.reads(value, name)
                    return True
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="clear"))) if self.is_it(owner, name):
                return True
            case ast.Expr() if self.state.is_permuted(self.variable):
                if (reordered := self.state.order.reordered_by(node)) and self.is_it(reordered, name):
                    return True
        is_fresh = self.reads(node, name)
        self.leaves_early |= isinstance(node, ast.Return) and not is_fresh
        return is_fresh

    def reads(self, root: ast.AST, name: Variable) -> bool:
        """Each read in a simple statement or an expression is checked. The result says whether a call freshens it."""
        is_fresh, followed = False, set[ast.AST]()
        for node in within(root):
            for _, callee, bound in self.effects.inference.targets.get(node, ()):
                if isinstance(callee, Function) and not self.effects.is_only_shown(node):
                    given = {x: parameter for parameter, xs in bound.items() for x in xs if self.is_it(x, name)}
                    followed.update(given)
                    names = [Variable(callee, parameter) for parameter in given.values()] or [self.variable]
                    freshens = [self.function(callee, x) for x in names]
                    is_fresh |= all(freshens) and node is getattr(root, "value", None)
            if self.is_it(node, name) and node not in followed:
                is_harmless = self.state.is_permuted(self.variable) and self.state.order.is_hidden(node)
                if not (is_harmless or self.effects.is_only_shown(node)):
                    raise refusal(node, f"`{self.variable.name}` is carried from one trial to the next.", AFRESH)
        return is_fresh
