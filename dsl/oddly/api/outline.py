"""Without running a program, this finds the names that it makes and the numbers that a slider could vary."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from oddly.anydice import parser as anydice_parser
from oddly.anydice import tree as anydice
from oddly.base import LimitError, OddlyError, Source, Span, budget
from oddly.lower.library import library_definition
from oddly.lower.names import Entry, entry_of
from oddly.syntax import tree
from oddly.syntax.files import ANYDICE
from oddly.syntax.parser import parse

NUMERAL = re.compile(r"-?[0-9]{0,9}\.?[0-9]{1,9}|-?[0-9]{1,9} ?/ ?[0-9]{1,9}")  # as 20, -3, 0.25 or 1/6
WHOLE = re.compile("-?[0-9]{1,9}")


class Setting(NamedTuple):
    """A setting is a number with a name. An `assert` may keep it from going below `least` or above `most`."""

    name: str
    span: Span
    least: int | None = None
    most: int | None = None


class Outline(NamedTuple):
    """An outline has a program's `names`, its `numbers` in the order written, and the `fields` of the maps that it or
    the functions that it calls write out.
    """

    names: dict[str, Entry]
    numbers: list[Setting]
    fields: list[str]


def parses(text: str, language: str) -> bool:
    budget().tick()
    try:
        (anydice_parser.parse if language == ANYDICE else parse)(Source(text))
    except LimitError:
        raise
    except OddlyError:
        return False
    return True


def outline_of(text: str) -> Outline:
    program = parse(Source(text))
    definitions = {x.name: x for x in program if isinstance(x, tree.Define)}
    nodes = list(tree.walk(tuple(x for x in program if not isinstance(x, tree.Define))))
    assigned = Counter(name for node in nodes if isinstance(node, tree.Assign) for name in tree.roots_of(node.target))
    names = {name: entry_of(definition, own=True) for name, definition in definitions.items()}
    variables = [*assigned, *(x.name for x in program if isinstance(x, tree.Symbol))]
    names |= {name: Entry("value", name, own=True) for name in variables}
    # A variable that changes later is a counter or a total, and no setting.
    fixed = {
        x.target.name: x.value
        for x in program
        if isinstance(x, tree.Assign) and isinstance(x.target, tree.Name) and assigned[x.target.name] == 1
    }
    calls = [x for x in nodes if isinstance(x, tree.Call)]
    called = {x: found for x in calls if (found := definitions.get(x.function.name) or _from_library(x))}
    ranges = list(_asserted(program, fixed))
    for call, definition in called.items():
        given = {x.name or own.name: x.value for x, own in zip(call.arguments, definition.parameters or ())}
        given = {name: fixed.get(x.name, x) if isinstance(x, tree.Name) else x for name, x in given.items()}
        ranges += _asserted(definition.body if isinstance(definition.body, tuple) else (), given)
    named = [*fixed.items(), *((x.name, x.value) for call in calls for x in call.arguments if x.name)]
    numbers = [_setting(name, value, ranges) for name, value in named if NUMERAL.fullmatch(value.span.text)]
    maps = (x for x in tree.walk((*program, *set(called.values()))) if isinstance(x, tree.MapOf))
    keys = (key.value for x in maps for key, _ in x.pairs if isinstance(key, tree.Literal))
    fields = sorted({key for key in keys if isinstance(key, str) and key.isidentifier()})
    return Outline(names, sorted(numbers, key=lambda number: number.span.start), fields)


def _from_library(call: tree.Call) -> tree.Define | None:
    return library_definition(call.function.name, len(call.arguments))


def _asserted(block: tree.Block, values: Mapping[str, tree.Expression]) -> Iterator[tuple[tree.Node, tree.Range]]:
    """For each `assert name in first..last` in the block, this yields that name's value and the range."""
    tests = [x.condition for x in block if isinstance(x, tree.Assert)]
    for test in tests:
        match test:
            case tree.Binary(operator="and"):
                tests += [test.left, test.right]
            case tree.Comparison(operators=("in",), operands=(tree.Name(name=name), tree.Range() as within)):
                yield from [(values[name], within)] if name in values else []


def _setting(name: str, value: tree.Node, ranges: Sequence[tuple[tree.Node, tree.Range]]) -> Setting:
    own = [within for other, within in ranges if other is value]
    firsts = [int(x.first.span.text) for x in own if WHOLE.fullmatch(x.first.span.text)]
    lasts = [int(x.last.span.text) for x in own if WHOLE.fullmatch(x.last.span.text)]
    return Setting(name, value.span, max(firsts, default=None), min(lasts, default=None))


def outline_of_anydice(text: str) -> Outline:
    program = anydice_parser.parse(Source(text))
    assigned = Counter(node.name for node in anydice.walk(program) if isinstance(node, anydice.Assign | anydice.Loop))
    named = [(x.name, x.value.span) for x in program if isinstance(x, anydice.Assign) and assigned[x.name] == 1]
    numbers = [Setting(name, span) for name, span in named if WHOLE.fullmatch(span.text)]
    return Outline({name: Entry("value", name, own=True) for name in assigned}, numbers, [])
