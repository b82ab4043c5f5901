"""A program with symbols is run once for each case of them that it tells apart."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple

from oddly.base import OddlyError, Unmet, setting
from oddly.maths.law import Table
from oddly.symbolic.algebra import Condition
from oddly.symbolic.facts import SIGNS, CaseSplit, decide
from oddly.symbolic.formula import Formula, Symbol, divisors
from oddly.values.assumptions import FACTS, Fact
from oddly.values.value import AbstractValue, Value, abstract_values_in

MOST_RUNS = 100


class SymbolicCase(NamedTuple):
    facts: tuple[Fact, ...]
    value: Value


class Cases(AbstractValue):
    """A result has a value for each of its `cases`. Whatever no case covers is ruled out by its assumptions."""

    kind = "cases"

    def __init__(self, cases: list[SymbolicCase], *, complete: bool) -> None:
        self.cases, self.complete = cases, complete

    def force(self) -> Value:
        for facts, value in self.cases:
            if all(decide(*fact) for fact in facts):
                return value
        raise Unmet("This formula is used outside its assumptions.")

    def mapped(self, function: Callable[[Value], Value]) -> Cases:
        return Cases([SymbolicCase(facts, function(value)) for facts, value in self.cases], complete=self.complete)

    def each(self, count: int) -> list[Cases]:
        """Where every case is a list of `count` items, each item gets cases of its own."""
        return [self.mapped(itemgetter(n)) for n in range(count)]


def by_cases(attempt: Callable[[], Value]) -> Value:
    """The `attempt` is run again for each side of every `CaseSplit`, and gives one value or `Cases` of values.

    A case in which an assertion fails is left out, and so becomes an assumption.

    Where the value would divide by zero is a case of its own, which is left out unless it has another formula.
    """
    outer, unmet, complete = FACTS.get([]), None, True
    pending, cases = [list[Fact]()], list[SymbolicCase]()
    for _ in range(MOST_RUNS):
        chosen = pending.pop()
        try:
            with setting(FACTS, [*outer, *chosen]) as known:
                value = attempt()
                complete = complete and len(known) == len(outer) + len(chosen)
                chosen = known[len(outer) :]
                _avoid_poles(value)
            cases.append(SymbolicCase(tuple(chosen), value))
        except CaseSplit as split:
            pending += [[*chosen, fact] for fact in reversed(split.cases) if fact.signs]
            obstacle = split.cases[0].formula
        except Unmet as error:
            unmet, complete = unmet or error, False
        if not pending:
            break
    else:
        names = ", ".join(sorted(f"`{symbol.name}`" for symbol in obstacle.symbols()))
        hint = "A symbol cannot decide when a loop stops. Sweep it instead: `{h: E(f(h)) for h in 1..30}`."
        raise OddlyError(f"This compares {names} with so many values that there are too many cases.", hint)
    if not cases:
        raise unmet or Unmet("The assumptions contradict each other.")
    if complete and all(case.value == cases[0].value for case in cases):
        return cases[0].value
    return Cases(cases, complete=complete)


def _avoid_poles(value: Value) -> None:
    parts = [*value.weights, *value.weights.values()] if isinstance(value, Table) else [value]
    formulas = (x.formula if isinstance(x, Condition) else x for x in abstract_values_in(parts))
    for divisor in divisors(formulas):
        if decide(divisor, SIGNS["=="]):
            raise Unmet(f"Cannot divide by {divisor.show()}, which is zero here.")


def apart(find: Callable[[], Value], *, same_case: bool) -> Value:
    """The value is made to stand by itself. It is found with no facts, or has those of the `same_case` attached."""
    known = FACTS.get() if same_case else []
    with setting(FACTS, known):
        return Cases([SymbolicCase(tuple(known), find())], complete=False) if known else find()


def cases_of(value: Value) -> list[SymbolicCase]:
    if not isinstance(value, Cases):
        return [SymbolicCase((), value)]
    return [SymbolicCase(facts + more, inner) for facts, outer in value.cases for more, inner in cases_of(outer)]


def _formulas_in(value: Value) -> Iterator[Formula]:
    for facts, inner in cases_of(value):
        yield from (fact.formula for fact in facts)
        for abstract in abstract_values_in([inner]):
            if isinstance(abstract, Formula | Condition):
                yield abstract if isinstance(abstract, Formula) else abstract.formula


def symbols_in(value: Value) -> list[Symbol]:
    """The list has a value's symbols, and those that their ranges mention, in the order in which they were declared."""
    symbols = {symbol for formula in _formulas_in(value) for symbol in formula.symbols()}
    symbols.update(other for symbol in list(symbols) if symbol.within for other in symbols_in(symbol.within))
    return sorted(symbols, key=lambda symbol: symbol.order)
