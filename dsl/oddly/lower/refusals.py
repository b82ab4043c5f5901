"""This module refuses programs that would run, but would answer another question than the one that was meant."""

from dataclasses import replace

from oddly.analysis.rolled import is_rolled, rolled_variables
from oddly.base import OddlyError
from oddly.ir import core
from oddly.ir.graph import Function
from oddly.ir.nodes import RANDOM, ROLLS, TOP, Expr, rebuilt, shown_name
from oddly.lower.decisions import with_moves_at_once
from oddly.lower.names import Names, Rolled
from oddly.lower.tabletop import not_rolled
from oddly.syntax.quotes import edited, quoted, unused_name

CHECKED = (core.Query, core.Given, core.Choose)


class AsksTooSoon(OddlyError):
    """A query reads a top-level variable that the statement being lowered is changing."""


def check_questions(function: Function, names: Names) -> None:
    """Each query, `given` and decision in a function is checked, and the function's graph may be replaced.

    A call that may be of a variable's function or of a built-in is taken as the variable's if the built-in is refused.
    """
    graph = function.graph
    if any(isinstance(node, CHECKED) or core.as_dice(node) is not node for node in graph.nodes):
        code = list(graph.code)
        for place, rolled in rolled_variables(graph).items():
            value = _checked(code[place].value, rolled, frozenset(function.parameters), names)
            if (value := with_moves_at_once(value)) is not code[place].value:
                code[place] = replace(code[place], value=value)
                function.graph = replace(graph, code=code)


def _checked(expr: Expr, rolled: frozenset[str], variable: frozenset[str], names: Names) -> Expr:
    """The expression is checked, where `variable` has the parameters and the loop variables that range over rolls."""
    match expr:
        case core.If(condition=core.Op(name="is function")):
            own = _checked(expr.then, rolled, variable, names)
            try:
                built_in = _checked(expr.otherwise, rolled, variable, names)
            except AsksTooSoon:
                raise
            except OddlyError:
                return own
            return rebuilt(expr, lambda part: {expr.then: own, expr.otherwise: built_in}.get(part, part))
        case core.Query(subject=subject):
            if local := sorted(name for name in subject.free & rolled if not name.startswith(TOP)):
                name = shown_name(local[0])
                hint = f"Put the query in a helper and pass `{name}` as a parameter, or roll afresh inside the query."
                message = f"This query reads `{name}`, which was rolled earlier in the same function."
                raise OddlyError(message, hint, expr.span)
            for name in map(shown_name, filter(lambda name: name.startswith(TOP), subject.free)):
                if isinstance(binding := names.variables.get(name), Rolled) and binding.changing:
                    hint = f"Pass `{name}` to the function as a parameter."
                    message = f"This query reads `{name}` while a random loop or branch changes it."
                    raise AsksTooSoon(message, hint, expr.span)
        case core.Given(condition=condition):
            reads_a_roll = any(name in rolled or name in variable or name.startswith(TOP) for name in condition.free)
            if condition.effects & ROLLS and not reads_a_roll:
                message = "This `given` rolls dice of its own, so it says nothing about the others."
                raise OddlyError(message, _naming_the_roll(expr), condition.span)
        case core.Choose(options=options) if options.effects & RANDOM and is_rolled(options, frozenset()):
            hint = 'Choose a word first, and roll afterwards: `d6 if choose(["keep", "again"]) == "again" else x`.'
            raise OddlyError("The options of a decision cannot roll dice.", hint, options.span)
        case core.Choose(second=Expr() as seen) if seen.effects & RANDOM and is_rolled(seen, frozenset()):
            hint = "Give the roll a name first, and list that name."
            raise OddlyError("Dice in `seeing` would be rolled only to be looked at.", hint, seen.span)
        case core.Repeat(as_dice=True, count=count, body=body) if not body.effects & RANDOM:
            raise not_rolled(expr.span, count.span, body.span)
        case core.Each(items=rows) if core.is_op(rows, "tally"):  # it is a function of its own, given these variables
            rolled, variable = frozenset(), variable | rolled | {expr.name}
        case core.Each(name=name, items=source) | core.Let(name=name, value=source):
            variable |= {name} if is_rolled(source, rolled | variable) else set()
    return rebuilt(expr, lambda part: _checked(part, rolled, variable, names))


def _naming_the_roll(given: core.Given) -> str:
    """The hint uses the program's own words if each side has just one roll, and the two are written alike."""
    match [_rolls_in(side) for side in (given.value, given.condition)]:
        case [[first], [second]] if first.span.text == second.span.text:
            x = unused_name(given.span.source.text, "x", "roll")
            named = edited(given.span, (first.span, x), (second.span, x))
            return f"Name the roll first, with `{x} = {quoted(first.span)}`, and write `{named}`."
    return "Give each roll a name of its own first, as in `a = d6; b = d6; P(a + b == 8 given a > 3)`."


def _rolls_in(expr: Expr) -> list[Expr]:
    """These are the outermost parts of an expression that roll by themselves, or may be worked out many times."""
    if expr.own_effects() & RANDOM or (isinstance(expr, core.Each) and expr.effects & ROLLS):
        return [expr]
    return [roll for part in expr.parts for roll in _rolls_in(part)]
