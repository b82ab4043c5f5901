"""A session runs its AnyDice programs through this module, which is loaded only when there is one."""

from collections.abc import Mapping
from typing import Any

from oddly.anydice import tree
from oddly.anydice.interpreter import AnyDiceInterpreter, GlobalScope
from oddly.anydice.library import BUILTINS
from oddly.anydice.parser import parse
from oddly.anydice.reads import still_unread, variables_in
from oddly.anydice.values import Dice, Value, write
from oddly.api.objects import FrozenMap, to_python
from oddly.api.precision import within
from oddly.base import OddlyError, OddlyWarning, Source, Span
from oddly.lower.given import GivenNames
from oddly.lower.names import Entry
from oddly.maths.law import Table
from oddly.results.conversion import from_python
from oddly.results.result import OUTPUT, Placed, Result
from oddly.values.notation import describe

__all__ = ["GlobalScope", "entries", "run"]


def run(
    source: Source,
    scope: GlobalScope,
    values: Mapping[str, Any],
    unused: GivenNames,
    digits: int | None,
    findings: dict[Span, OddlyWarning],
    results: Placed,
) -> tuple[GlobalScope, GivenNames]:
    """The program adds each output to the `results` as soon as it has it."""
    program = parse(source)
    if any(unused):
        definitions = {definition.signature: definition for definition in scope.definitions.values()}
        unmentioned = unused.unmentioned - variables_in((*program, *definitions.values()))
        unused = GivenNames(still_unread(program, unused.unread, definitions), unmentioned)
    given = {name: _given(name, from_python(value)) for name, value in values.items()}

    def report(span: Span, label: str, table: Table) -> None:
        results.append((span, Result(label, _value(table, digits), OUTPUT)))

    interpreter = AnyDiceInterpreter(scope._replace(variables={**scope.variables, **given}), findings, report)
    return interpreter.run(program), unused


def _value(table: Table, digits: int | None) -> Any:
    return to_python(within(table, digits) if digits else table) if table.weights else FrozenMap()


def _given(name: str, value: Value) -> Value:
    if any(type(number) is not int for number in (value if isinstance(value, tuple) else [value])):
        hint = f"Give a whole number, or a list such as `[1, 2, 2]`. Set dice in the program: `{name}: 2d6`."
        raise OddlyError(f"AnyDice has no value like {describe(value)}, which was given for `{name}`.", hint)
    return value


def entries(scope: GlobalScope) -> dict[str, Entry]:
    builtins = [Entry("function", tree.written(x, builtin.parameters), builtin.doc) for x, builtin in BUILTINS.items()]
    names = dict(zip(BUILTINS, builtins))
    for signature, definition in scope.definitions.items():
        written = tree.written(signature, definition.parameters)
        names[signature] = Entry("function", written, source=definition.span.text, own=True)
    for name, value in scope.variables.items():
        names[name] = Entry(
            "recipe" if type(value) is Dice else "value", name, source=f"{name}: {write(value)}", own=True
        )
    return names
