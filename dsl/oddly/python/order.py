"""This module finds where the order of a collection's items cannot show.

Python gives a set's items in an order of its own, and a deck that trials shuffle begins each in the order that the last
one left. Neither can be translated, so each may be used only where its order makes no difference.
"""

import ast
from collections.abc import Iterable

from oddly.base import cached
from oddly.python.effects import Effects
from oddly.python.kinds import DICTS, NUMBERS, types_of
from oddly.python.library import KEEPS_ORDER, ORDERLESS, PERMUTES, Row
from oddly.python.nodes import root_of, within
from oddly.python.script import Variable
from oddly.python.targets import Target


class Order:
    def __init__(self, effects: Effects) -> None:
        self.effects, self.script, self.kinds = effects, effects.script, effects.kinds
        self.assumed: set[Variable] = set()  # the variables whose uses are being gone through

    @cached
    def takes_from_sets(self) -> bool:
        """This says whether any set may lose items in place. The order of the rest then depends on what it once had."""
        changes = (x for changes in self.effects.changes.values() for x in changes if "set" in types_of(x.objects))
        is_added = (self.effects.names_of(x.node) in ([".add"], [".update"]) for x in changes)
        is_crossed = (
            isinstance(getattr(x, "op", None), ast.BitXor) or ".symmetric_difference" in self.effects.names_of(x)
            for x in self.script.parents
            if "set" in types_of(self.kinds[x])
        )
        return not all(is_added) or any(is_crossed)

    def is_hidden(self, node: ast.AST) -> bool:
        """This says whether all is the same, whatever the order of the items of this expression."""
        match parent := self.script.parents[node]:
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[right]):
                return node is right
            case ast.comprehension(iter=items) if node is items:
                whole = self.script.parents[parent]
                assert isinstance(whole, ast.expr)
                return not self.effects.matters(whole) and (isinstance(whole, ast.SetComp) or self.is_hidden(whole))
            case ast.For(iter=items) if node is items:
                return self.commutes(parent)
            case ast.Assign(targets=[ast.Name() as name]):
                reordered = map(self.reordered_by, self.script.after(parent)[:1])
                return any(x and x.id == name.id for x in reordered) or self.is_hidden_in(name)
            case ast.Subscript(value=owner, slice=ast.Slice() as key) if node is owner:
                return ast.unparse(key) == ":" and self.is_hidden(parent)
            case ast.Subscript(value=owner) if node is owner:
                return types_of(self.kinds[node]) <= DICTS
            case ast.Starred() | ast.BinOp(op=ast.Add()):
                return self.is_hidden(parent)
            case ast.List() if isinstance(node, ast.Starred):
                return self.is_hidden(parent)
            case ast.If() | ast.While() | ast.UnaryOp(op=ast.Not()) | ast.Set():
                return True
        call = self.script.parents[parent] if isinstance(parent, ast.Attribute | ast.keyword) else parent
        targets = self.effects.inference.targets.get(call)
        return bool(targets) and all(self.is_hidden_by(call, target, node) for target in targets or ())

    def is_hidden_by(self, call: ast.AST, target: Target, node: ast.AST) -> bool:
        if not isinstance(row := target.callee, Row) or node not in next(iter(target.bound.values()), ()):
            return isinstance(row, Row) and ORDERLESS in row.traits and node in target.bound.get("xs", ())
        if KEEPS_ORDER in row.traits:
            return self.is_hidden(call)
        match target.bound.get("key"):  # ties go by the order, unless the item itself is a part of its key
            case [ast.Lambda(args=ast.arguments(args=[item]), body=key)]:
                return ORDERLESS in row.traits and item.arg in map(ast.unparse, getattr(key, "elts", [key]))
        return ORDERLESS in row.traits

    def reordered_by(self, statement: ast.stmt) -> ast.Name | None:
        """If the statement shuffles a variable, or sorts it with no key, the result is that name."""
        match statement:
            case ast.Expr(value=ast.Call() as call) if self.effects.has(call, PERMUTES):
                is_whole = getattr(call.func, "attr", "") != "reverse" and all(x.arg != "key" for x in call.keywords)
                places = (change.place for change in self.effects.changes.get(call, ()))
                return next((x for x in places if is_whole and isinstance(x, ast.Name)), None)
        return None

    def is_hidden_in(self, name: ast.Name) -> bool:
        if (variable := self.script.variables[name]) in self.assumed:
            return True
        self.assumed.add(variable)
        reads = (x for x in self.script.reads[variable] if not self.effects.is_only_shown(x))
        is_hidden = variable.owner is not None and all(map(self.is_hidden, reads))
        self.assumed.remove(variable)
        return is_hidden

    def commutes(self, loop: ast.For) -> bool:
        """The rounds of a loop can come in any order if each only adds to totals that none reads, or only looks for an
        item and then returns a constant. Any other variable that they set must be set before it is read in each round.
        """
        script, inside = self.script, set(within(loop.target, *loop.body))
        totals, exits, ready = set[ast.AST](), set[str](), set(map(script.variables.get, within(loop.target)))

        def is_plain(*nodes: ast.AST) -> bool:
            names = (x for x in within(*nodes) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load))
            unready = (x for x in names if script.variables[x] not in ready and not self.effects.is_only_shown(x))
            is_set = any(inside.intersection(script.writes[script.variables[x]]) for x in unready)
            return not is_set and not any(self.effects.matters(x) for x in nodes if isinstance(x, ast.expr))

        def is_set_once(name: ast.Name) -> bool:
            return len(inside.intersection(script.writes[script.variables[name]])) == 1

        def fits(block: Iterable[ast.stmt], *, is_sure: bool) -> bool:
            for node in block:
                match node:
                    case ast.If(test=test, body=body, orelse=otherwise):
                        is_fine = is_plain(test) and fits(body + otherwise, is_sure=False)
                    case ast.AugAssign(target=total, op=ast.Add() | ast.Sub(), value=value):
                        is_fine = bool(root_of(total)) and types_of(self.kinds[value]) <= NUMBERS and is_plain(value)
                        totals.add(root_of(total) or total)
                    case ast.Assign(
                        targets=[ast.Name() as total],
                        value=ast.Call(func=ast.Name(id="max" | "min"), args=[a, b], keywords=[]),
                    ) if total.id in (ast.unparse(a), ast.unparse(b)):
                        own, other = (a, b) if ast.unparse(a) == total.id else (b, a)
                        is_fine = is_plain(other) and is_set_once(total)
                        totals.add(own)
                    case ast.Assign(targets=[ast.Name() as flag], value=ast.Constant()) if not is_sure:
                        is_fine = is_set_once(flag)
                        totals.add(flag)
                    case ast.Assign(targets=[ast.Name() as name], value=value):
                        is_fine = is_sure and is_plain(value)
                        ready.add(script.variables[name])
                    case ast.Return(value=ast.Constant()):
                        is_fine = True
                        exits.add(ast.unparse(node))
                    case ast.Expr(value=value):
                        is_fine = not self.effects.matters(value)
                    case _:
                        is_fine = isinstance(node, ast.Pass | ast.Continue)
                if not is_fine:
                    return False
            return True

        if not fits(loop.body, is_sure=True) or len(exits) > 1 or (exits and totals):
            return False
        added = {x for total in totals for x in script.reads[script.variables[total]] if x in inside}
        later = (x for variable in ready if variable for x in script.reads[variable] if x not in inside)
        return added <= totals and not any(_may_see(script.around(x), script.variables[x], self) for x in later)


def _may_see(around: Iterable[ast.AST], variable: Variable, order: Order) -> bool:
    """A read cannot see what an earlier loop left in a variable if it is in another loop that sets that variable."""
    loops = (x for x in around if isinstance(x, ast.For))
    return not any(variable in map(order.script.variables.get, within(loop.target)) for loop in loops)
