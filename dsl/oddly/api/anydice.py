"""The part of a session that runs AnyDice programs."""

import re
from collections.abc import Mapping
from typing import Any

from oddly.anydice import tree
from oddly.anydice.interpreter import Interpreter, Scope
from oddly.anydice.library import BUILTINS
from oddly.anydice.parser import parse
from oddly.anydice.values import Dice, Value, write
from oddly.api.conversion import from_python, never_mentioned, set_by_the_program, to_python
from oddly.api.precision import within
from oddly.api.results import OUTPUT, FrozenMap, Placed, Result
from oddly.base import OddlyError, OddlyWarning, Source, Span
from oddly.exact.law import Table
from oddly.lower.names import Entry
from oddly.values.notation import describe

__all__ = ["Scope", "entries", "run"]


def run(
    source: Source, scope: Scope, values: Mapping[str, Any], digits: int | None, findings: dict[Span, OddlyWarning]
) -> tuple[Placed, Scope]:
    program = parse(source)
    _check_mentioned(values, " ".join([source.text, *(x.span.text for x in scope.definitions.values())]), program)
    given = {name: _given(name, from_python(value)) for name, value in values.items()}
    interpreter = Interpreter(scope._replace(variables={**scope.variables, **given}), findings)
    scope = interpreter.run(program)
    return [(span, Result(label, _value(table, digits), OUTPUT)) for span, label, table in interpreter.outputs], scope


def _value(table: Table, digits: int | None) -> Any:
    return to_python(within(table, digits) if digits else table) if table.weights else FrozenMap()


def _given(name: str, value: Value) -> Value:
    if any(type(number) is not int for number in (value if isinstance(value, tuple) else [value])):
        hint = f"Give a whole number, or a list such as `[1, 2, 2]`. Set dice in the program: `{name}: 2d6`."
        raise OddlyError(f"AnyDice has no value like {describe(value)}, which was given for `{name}`.", hint)
    return value


def _check_mentioned(values: Mapping[str, Any], text: str, program: tree.Block) -> None:
    for name in values:
        if not re.search(rf"(?<![A-Z_]){re.escape(name)}(?![A-Z_])", text) or not re.fullmatch("[A-Z_]+", name):
            raise never_mentioned(name)
        for statement in program:
            if any(isinstance(node, tree.Variable) and node.name == name for node in tree.walk(statement)):
                break
            if isinstance(statement, tree.Assign) and statement.name == name:
                raise set_by_the_program(name, statement.span)


def entries(scope: Scope) -> dict[str, Entry]:
    found = [Entry("function", tree.written(x, builtin.parameters), builtin.doc) for x, builtin in BUILTINS.items()]
    names = dict(zip(BUILTINS, found))
    for signature, definition in scope.definitions.items():
        written = tree.written(signature, definition.parameters)
        names[signature] = Entry("function", written, source=definition.span.text, own=True)
    for name, value in scope.variables.items():
        names[name] = Entry(
            "recipe" if type(value) is Dice else "value", name, source=f"{name}: {write(value)}", own=True
        )
    return names
