"""The quantity of a line is worded so that it can be typed after the person's program and mean the same.

A roll goes by its name only if that is what the name means there. Any other roll is private: an earlier value of a
name, a roll before it was observed, or a variable of a function or a comprehension. A private roll that is read once is
written out in its place, and one that is read more often gets an unused name at the start of the line.

    hp = d4; hp = hp * hp + d2; explain(E(hp))    # has the line `hp_1 = d4; E(hp_1 * hp_1)`
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from oddly.classroom.experiments import Experiment, dependencies
from oddly.classroom.templates import HOLE, filled, holes_in
from oddly.classroom.terms import Stuck, Term, constant, variable
from oddly.classroom.vocabulary import origin, vocabulary
from oddly.ir import core
from oddly.ir.nodes import TOP, shown_name
from oddly.syntax.quotes import unused_name
from oddly.values.value import Value


class Phrase(NamedTuple):
    """A phrase is an expression's `text`, with the `assignments` and the `conditions` that it needs."""

    text: str
    assignments: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def given(self, test: Phrase) -> Phrase:
        return self._replace(conditions=tuple(dict.fromkeys([*self.conditions, *test.conditions, test.text])))

    def quantity(self, kind: str) -> str:
        given = f" given {' and '.join(self.conditions)}" if self.conditions else ""
        return "; ".join([*self.assignments, f"{kind}({self.text}{given})"])

    @property
    def program(self) -> str:
        return "; ".join([*self.assignments, self.text])


class AssumedCase(NamedTuple):
    """A case is a `test` that is taken to hold, with the names of the rolls that it `changes`."""

    test: str
    changes: frozenset[str]


class Wording(NamedTuple):
    """The `public` variables may go by their names. The others are told by their `definitions`."""

    public: frozenset[str]
    definitions: Mapping[str, Term] = {}
    cases: tuple[AssumedCase, ...] = ()

    @classmethod
    def of_question(cls) -> Wording:
        program = vocabulary()
        return cls(frozenset(name for name in program.current if not program.is_observed(shown_name(name))))

    def is_public(self, name: str) -> bool:
        return origin(name) in self.public

    def knowing(self, experiment: Experiment) -> Wording:
        """This adds the definitions of all the variables that an experiment has."""
        inner = (pair for term in (*experiment.rolls.values(), experiment.term) for pair in _bindings(term))
        return self._replace(definitions={**self.definitions, **dict(inner), **experiment.rolls})

    def in_case(self, experiment: Experiment, name: str, value: Value, test: Phrase) -> Wording:
        """This is the wording once a roll is known. If that roll is private, so are all that it changes."""
        changed = {other for other in experiment.rolls if name in experiment.behind(variable(other))}
        definitions = {**self.definitions, name: constant(value)}
        if not self.is_public(name):
            return Wording(self.public - set(map(origin, changed)), definitions, self.cases)
        case = AssumedCase(test.text, frozenset(shown_name(other) for other in changed if self.is_public(other)))
        return Wording(self.public - {origin(name)}, definitions, (*self.cases, case))

    def phrase(self, term: Term, undefined: Collection[str] = ()) -> Phrase:
        """The `undefined` variables get a name, which the caller must explain."""
        private = self.private_in(term, undefined)
        terms = [term, *private.values()]
        repeated = {name for x in terms for name in _repeated(x)}
        taken = " ".join([*vocabulary().names.everything(), *(re.sub(HOLE, "", x.text) for x in terms)])
        names = {name: unused_name(taken, shown_name(name)) for name in undefined}
        lines = [term.text]
        for name, definition in reversed(private.items()):
            is_read_once = sum(holes_in(line).count(name) for line in lines) == 1 and name not in repeated
            if is_read_once or definition.known or re.fullmatch(HOLE, definition.text):
                lines = [filled(line, {name: definition.text}) for line in lines]
                repeated |= set(holes_in(definition.text)) if name in repeated else set()
            else:
                names[name] = unused_name(" ".join([taken, *names.values()]), shown_name(name) or "roll")
                lines.insert(0, f"{names[name]} = {definition.text}")
        public = {name: shown_name(name) for line in lines for name in holes_in(line) if name not in names}
        read = set(public.values()).union(*map(_read_by_calls, terms))
        *assignments, text = (filled(line, public | names) for line in lines)
        return Phrase(text, tuple(assignments), tuple(case.test for case in self.cases if case.changes & read))

    def private_in(self, term: Term, undefined: Collection[str]) -> dict[str, Term]:
        """These are the definitions that a term needs, each after those that it reads.

        A private roll is made afresh by the line, so a public one that depends on it has to be made afresh too.
        """
        private: dict[str, Term] = {}
        dependent: set[str] = set()

        def visit(reader: Term) -> Iterator[str]:
            for name in holes_in(reader.text):
                if self.is_public(name) and name not in dependent:
                    yield name
                elif name not in private and name not in undefined:
                    yield from visit(definition := self.definition(name))
                    private[name] = definition

        while True:
            private.clear()
            public = set(visit(term))
            rolled = {name for name, definition in private.items() if not definition.known}
            more = {name for name in public if rolled & dependencies([name], self.definitions)}
            if not more:
                return private
            dependent |= more

    def definition(self, name: str) -> Term:
        for known_as in (name, origin(name)):
            if known_as in self.definitions:
                return self.definitions[known_as]
        raise Stuck


def _bindings(term: Term) -> Iterator[tuple[str, Term]]:
    if isinstance(term.expr, core.Let):
        yield term.expr.name, term.parts[0]
    for part in term.parts:
        yield from _bindings(part)


def _repeated(term: Term) -> Iterable[str]:
    """In the place of one of these variables, dice would be rolled many times or taken apart."""
    for node in term.expr.walk():
        if isinstance(node, core.Each | core.Repeat | core.Recipe):
            yield from node.body.free
        elif isinstance(node, core.Pooled):
            yield from node.free


def _read_by_calls(term: Term) -> set[str]:
    """These are the top-level rolls that a term reads inside functions, and so without naming them."""
    calls = (node for node in term.expr.walk() if isinstance(node, core.Call))
    return {shown_name(name) for call in calls for name in call.function.parameters if name.startswith(TOP)}
