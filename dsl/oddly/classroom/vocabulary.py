"""A vocabulary says what each name means to the person who asks for a tree or a derivation.

The working is made from text that was written elsewhere: before a name was given a new value, or inside a function. So
a name may be printed only if it means the same where the question stands.
"""

import re
from contextvars import ContextVar
from functools import cache

from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.effects import reached_from
from oddly.ir.graph import Assign, Function, Graph
from oddly.ir.nodes import TOP, Const, Expr, Var, shown_name
from oddly.lower.decimals import has_decimals, holds_fraction, uncancelled
from oddly.lower.experiments import graph_of
from oddly.lower.names import Known, Names, Rolled
from oddly.values.notation import BRIEF, as_decimal, brief
from oddly.values.value import Value


class Vocabulary:
    """A vocabulary has the `names` of the top level, with the local variables that the question reads.

    `current` has the experiment's variables whose last values are what their names mean now. `receivers` has, for a
    variable that is passed on, the person's variables that get its items, under their places, or its whole value, under
    `None`. The question is `in_decimals` if it has any, and `denominators` has those that it left uncancelled.
    """

    def __init__(self, query: core.Query, subject: Expr, env: Env) -> None:
        assert isinstance(query.names, Names)
        local = {shown_name(name): Known(value) for name, value in env.items()}
        self.names, model = query.names.with_variables(local), query.model
        self.taken = {*self.names.variables, *self.names.definitions}
        statements = set(model.slice(name for name in subject.free if name.startswith(TOP)))
        rolled = {TOP + name for name, binding in self.names.variables.items() if isinstance(binding, Rolled)}
        written = {name for statement in statements for name in statement.writes}
        self.current = {name for name in written & rolled if model.behind([name]) <= statements}
        self.receivers: dict[str, dict[int | None, str]] = {}
        # A local variable has lost its spelling, so the text around the question speaks for it.
        in_locals = holds_fraction(tuple(env.values())) and re.search(r"\d\.\d|\d%", query.span.source.text)
        graph = graph_of(subject, model)
        self.in_decimals = bool(in_locals) or has_decimals(graph, self.names)
        self.denominators = uncancelled(graph)
        self.later_writes = cache(_later_writes)
        self.is_unchanged = cache(self._is_unchanged)

    def has_value(self, name: str, value: Value) -> bool:
        binding = self.names.variables.get(name)
        return isinstance(binding, Known) and (binding.value is value or binding.value == value)

    def spelt(self, value: Value) -> str:
        """A value is written briefly, as the question would have it."""
        decimal = self.in_decimals and as_decimal(value)
        return decimal if decimal and len(decimal) <= BRIEF else brief(value)

    def is_taken(self, name: str) -> bool:
        return name in self.taken

    def learn_receivers(self, graph: Graph) -> None:
        for instruction in graph.code:
            match instruction:
                case Assign(name=name, value=Var(name=source)):
                    place = None
                case Assign(name=name, value=core.Op(name="item", operands=(Var(name=source), Const(value=place)))):
                    pass
                case Assign(name=name, value=core.Op(name="unpack", operands=(Var(name=source), *_))):
                    self.receivers.setdefault(source, self.receivers.setdefault(name, {}))
                    continue
                case _:
                    continue
            if shown_name(name) and not shown_name(source):
                self.receivers.setdefault(source, {})[place] = name

    def receivers_of(self, variable: str) -> dict[int | None, str]:
        own: dict[int | None, str] = {None: variable} if shown_name(variable) else {}
        return self.receivers.get(origin(variable), {}) | self.receivers.get(variable, {}) | own

    def is_current(self, variable: str) -> bool:
        return origin(variable) in self.current

    def is_observed(self, name: str) -> bool:
        return any(statement.observes for statement in self.names.model.slice([TOP + name]))

    def _is_unchanged(self, function: Function) -> bool:
        """A function is unchanged if its name still calls it, and all that it reads is as it was."""
        functions = reached_from({function})
        constants = [node for x in functions for node in x.graph.nodes if isinstance(node, Const)]
        same_values = all(self.has_value(node.name, node.value) for node in constants if node.name)
        return same_values and all(map(self._is_defined, [function, *functions]))

    def _is_defined(self, function: Function) -> bool:
        definition = None if function.name in self.names.variables else self.names.definition(function.name)
        return definition is not None and definition.span.holds(function.span)


def origin(variable: str) -> str:
    """The copies `x#1#2` and `x#1#3` both have the origin `x#1`."""
    return "#".join(variable.split("#")[:2])


def _later_writes(graph: Graph, place: int) -> set[str]:
    """These are the variables that other instructions may set after the one at this place, but for unpacking it."""
    own, later = {*graph.code[place].writes}, graph.reachable(graph.code[place].targets) - {place}
    unpacking = (x for x in graph.code if core.is_op(x.value, "unpack") and x.value.free and x.value.free <= own)
    packed = {name for name in own.union(*(x.writes for x in unpacking)) if not shown_name(name)}
    others = (graph.code[other] for other in later)
    return {name for x in others if not (x.value.free and x.value.free <= packed) for name in x.writes}


VOCABULARY: ContextVar[Vocabulary] = ContextVar("vocabulary")
vocabulary = VOCABULARY.get
