"""`subs` fills values in for symbols, and checks them against ranges and assumptions."""

import math
from collections.abc import Mapping

from oddly.base import Unmet
from oddly.symbolic.algebra import Condition
from oddly.symbolic.cases import Cases, symbols_in
from oddly.symbolic.facts import decide
from oddly.symbolic.formula import Atom, Exponential, Formula, Power, Symbol, of_atom
from oddly.values import coercion
from oddly.values.arithmetic import numeric, power
from oddly.values.comparisons import less
from oddly.values.irrationals import exp, square_root
from oddly.values.notation import brief
from oddly.values.value import TRUTHS, Map, Value


class Substitution:
    """A substitution gives values to symbols by name. A symbol whose range mentions one gets the filled-in range."""

    def __init__(self, subject: Value, given: Mapping[str, Value]) -> None:
        self.given, self.values = given, dict[Symbol, Value]()
        for symbol in symbols_in(subject):
            within = symbol.within and self.filled(symbol.within)
            if symbol.name in given:
                value = numeric(given[symbol.name], f"The value of `{symbol.name}`")
                self.values[symbol] = self.checked(symbol, value, within)
            elif within != symbol.within:
                self.values[symbol] = of_atom(Symbol(symbol.name, within))

    @staticmethod
    def checked(symbol: Symbol, value: Value, within: tuple[Value, Value] | None) -> Value:
        if within and not (isinstance(value, Formula) and value.is_whole):
            coercion.whole(value, f"The value of `{symbol.name}`")
        if type(value) is float or (within and (less(value, within[0]) or less(within[1], value))):
            low, high = map(brief, within or (-math.inf, math.inf))
            raise Unmet(f"The formula assumes that `{symbol.name}` is in {low}..{high}, and it is {brief(value)}.")
        return value

    def atom(self, atom: Atom) -> Value:
        if isinstance(atom, Symbol):
            return self.values.get(atom, of_atom(atom))
        if isinstance(atom, Power):
            return power(self.filled(atom.base), self.atom(atom.exponent))
        if isinstance(atom, Exponential):
            return exp(self.filled(atom.exponent))
        return square_root(self.filled(atom.square))

    def filled(self, value: Value) -> Value:
        match value:
            case Cases():
                return self.chosen(value)
            case Formula():
                return value.with_values(self.atom)
            case Condition():
                formula = self.filled(value.formula)
                if isinstance(formula, Formula):
                    return Condition(formula, value.signs)
                return TRUTHS[decide(formula, value.signs)]
            case tuple():
                return tuple(map(self.filled, value))
            case Map():
                return Map(((key, self.filled(item)) for key, item in value.items()), value.is_distribution)
        return value

    def chosen(self, value: Cases) -> Value:
        for facts, inner in value.cases:
            if all(decide(self.filled(formula), signs) for formula, signs in facts):
                return self.filled(inner)
        from oddly.symbolic.translation import assumptions

        given = ", ".join(f"{name} = {brief(number)}" for name, number in self.given.items())
        raise Unmet(f"The formula assumes {assumptions(value)}, which is not so for {given}.")
