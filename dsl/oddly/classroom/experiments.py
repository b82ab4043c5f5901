"""Each line of a derivation is about an experiment, which is a term with the named rolls that it reads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from operator import or_
from typing import NamedTuple

from oddly.classroom.terms import NOWHERE, Scope, Stuck, Term, constant, named, term_of, variable, written_out
from oddly.classroom.vocabulary import vocabulary
from oddly.engine.closures import closure
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.assembler import Assembler
from oddly.ir.graph import Function, Graph, Return
from oddly.ir.nodes import OBSERVES, RANDOM, ROLLS, Const, Var, fresh, shown_name
from oddly.values.value import Value

Rule = Callable[[Value], Value]


class Experiment(NamedTuple):
    """An experiment makes its `rolls` in order, each reading only earlier ones, and then works out its `term`."""

    rolls: Mapping[str, Term]
    term: Term

    def behind(self, term: Term) -> set[str]:
        """These are the names of the rolls that `term` depends on, directly or through other rolls."""
        return dependencies(term.expr.free, self.rolls) & self.rolls.keys()

    def about(self, term: Term) -> Experiment:
        """The new experiment asks for `term`, with the rolls that it needs, or all if some roll conditions."""
        needed = self.behind(term)
        return Experiment({n: x for n, x in self.rolls.items() if n in needed or self.conditions_early}, term)

    def independent(self, terms: Sequence[Term]) -> bool:
        read = [name for term in terms for name in self.behind(term)]
        return len(read) == len(set(read))

    @property
    def conditions_early(self) -> bool:
        return any(roll.expr.effects & OBSERVES for roll in self.rolls.values())

    @property
    def conditions(self) -> bool:
        return self.conditions_early or bool(self.term.expr.effects & OBSERVES)

    def fixed(self, name: str, value: Value) -> Experiment:
        """In the new experiment the roll `name` is known to be `value`, and all that follows is worked out."""
        known, rolls = {name: constant(value)}, dict[str, Term]()
        for other, roll in self.rolls.items():
            if other != name:
                filled = roll.where(known)
                (known if filled.known else rolls)[other] = filled
        return Experiment(rolls, self.term).about(self.term.where(known))

    def opened(self) -> Experiment:
        """The experiment is rewritten so that its term begins with no name or call, where those can be seen through."""
        term, rolls = self.term, self.rolls
        match term.expr:
            case Var(name=name) if not self.conditions_early:
                return self.about(rolls[name]).opened()
            case core.Op(name="truth" | "counted" | "listed" | "positive"):
                return self.about(term.parts[0]).opened()
            case core.Let(name=name):
                new = fresh(name)
                return Experiment({**rolls, new: term.parts[0]}, term.parts[1].where({name: variable(new)})).opened()
            case core.Call(function=function) if not function.recursive:
                with suppress(Stuck):
                    return Experiment(rolls, body_of_call(term)).opened()
        return self.about(term)

    def statistics(self) -> Iterator[tuple[Experiment, Rule]]:
        """Each random part that alone decides the term is yielded, outermost first, with the rule for that."""
        yield self, lambda value: value
        expr, unknown = self.term.expr, [part for part in self.term.parts if not part.known]
        if isinstance(expr, core.Op) and len(unknown) == 1:
            inner, outer = unknown[0], partial(_operated, self.term)
        elif not expr.effects & RANDOM and (name := self.deciding_roll()):
            inner, outer = variable(name), partial(self.worked_out, name)
        else:
            return
        for statistic, rule in self.about(inner).opened().statistics():
            yield statistic, lambda value, rule=rule: outer(rule(value))  # type: ignore[misc]

    def deciding_roll(self) -> str | None:
        """The deciding roll is the latest one whose value alone fixes every variable that the term reads."""
        read = set(self.term.expr.free)
        for name, roll in reversed(list(self.rolls.items())):
            if read == {name}:
                return name
            if name in read and not roll.expr.effects & RANDOM:
                read = (read - {name}) | roll.expr.free
        return None

    def worked_out(self, name: str, value: Value) -> Value:
        """The term is evaluated for one `value` of its deciding roll, which has this `name`."""
        env = {name: value}
        for other, roll in self.rolls.items():
            if other != name and roll.expr.free and roll.expr.free <= env.keys() and not roll.expr.effects & RANDOM:
                env[other] = closure(roll.expr)(env)
        return closure(self.term.expr)(env)

    def as_power(self) -> tuple[Experiment, int]:
        """The pair is what the term raises to a whole power, and that power, which is 1 for any other term."""
        match self.term.expr:
            case core.Op(name="^", operands=(_, Const(value=int(exponent)))) if exponent > 1:
                return self.about(self.term.parts[0]), exponent
        return self, 1

    def graph(self) -> Graph:
        assembler = Assembler()
        for name, roll in self.rolls.items():
            assembler.assign(name, roll.expr)
        assembler.emit(Return, NOWHERE, self.term.expr, ())
        return assembler.finish()


def dependencies(names: Iterable[str], definitions: Mapping[str, Term]) -> set[str]:
    """The set has the `names`, the variables that their definitions read, those that theirs read, and so on."""
    reached = set(pending := list(names))
    while pending:
        if definition := definitions.get(pending.pop()):
            pending += definition.expr.free - reached
            reached |= definition.expr.free
    return reached


def _operated(term: Term, value: Value) -> Value:
    assert isinstance(term.expr, core.Op)
    return term.expr.operation.run(*(part.value if part.known else value for part in term.parts))


def body_of_call(call: Term) -> Term:
    assert isinstance(call.expr, core.Call)
    function = call.expr.function

    def given(arguments: Sequence[tuple[str, Term]], scope: Mapping[str, Term]) -> Term:
        if not arguments:
            return written_out(function.graph, scope)
        return named(*arguments[0], scope, partial(given, arguments[1:]))

    return given(list(zip(function.parameters, call.parts)), {})


def experiment_of(graph: Graph, env: Env) -> Experiment:
    """A graph is written out as one term. If it cannot be, it becomes the body of a call that is never seen through."""
    endings: list[Scope] = []
    try:
        term = written_out(graph, {name: _local(name, value) for name, value in env.items()}, endings)
        vocabulary().current |= set(_last_variables(endings))
    except Stuck:
        function = Function("", NOWHERE, list(env), [False] * len(env))
        function.graph, function.recursive = graph, True
        function.effects = reduce(or_, (instruction.value.effects for instruction in graph.code), RANDOM | ROLLS)
        term = term_of(core.Call(NOWHERE, function, tuple(Const(NOWHERE, value) for value in env.values())))
    return Experiment({}, term)


def _local(name: str, value: Value) -> Term:
    return term_of(Const(NOWHERE, value, shown_name(name)))


def _last_variables(endings: Sequence[Scope]) -> Iterator[str]:
    """Each of these variables is what a top-level name stands for at the end, whichever way the program goes."""
    for name in vocabulary().current:
        terms = {ending.get(name) for ending in endings}
        if len(terms) == 1 and (term := terms.pop()) and isinstance(term.expr, Var):
            yield term.expr.name
