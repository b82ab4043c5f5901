"""Without running a program, this finds the names that it makes and the numbers that a slider could vary."""

import re
from collections import Counter
from typing import NamedTuple

from oddly.anydice import parser as anydice_parser
from oddly.anydice import tree as anydice
from oddly.base import Source, Span
from oddly.lower.names import Entry, entry_of
from oddly.syntax import tree
from oddly.syntax.parser import parse

NUMERAL = re.compile(r"-?[0-9]{0,9}\.?[0-9]{1,9}|-?[0-9]{1,9} ?/ ?[0-9]{1,9}")  # as 20, -3, 0.25 or 1/6


class Outline(NamedTuple):
    """An outline has a program's `names`, and its named `numbers` in the order written. Two may have one name."""

    names: dict[str, Entry]
    numbers: list[tuple[str, Span]]


def outline_of(text: str) -> Outline:
    program = parse(Source(text))
    definitions = {x.name: x for x in program if isinstance(x, tree.Define)}
    nodes = list(tree.walk(tuple(x for x in program if not isinstance(x, tree.Define))))
    assigned = Counter(name for node in nodes if isinstance(node, tree.Assign) for name in tree.roots_of(node.target))
    names = {name: entry_of(definition, own=True) for name, definition in definitions.items()}
    variables = [*assigned, *(x.name for x in program if isinstance(x, tree.Symbol))]
    names |= {name: Entry("value", name, own=True) for name in variables}
    # A variable that changes later is a counter or a total, and no setting.
    named = [
        (x.target.name, x.value)
        for x in program
        if isinstance(x, tree.Assign) and isinstance(x.target, tree.Name) and assigned[x.target.name] == 1
    ]
    named += [(x.name, x.value) for call in nodes if isinstance(call, tree.Call) for x in call.arguments if x.name]
    numbers = [(name, value.span) for name, value in named if NUMERAL.fullmatch(value.span.text)]
    return Outline(names, sorted(numbers, key=lambda number: number[1].start))


def outline_of_anydice(text: str) -> Outline:
    program = anydice_parser.parse(Source(text))
    assigned = Counter(node.name for node in anydice.walk(program) if isinstance(node, anydice.Assign | anydice.Loop))
    named = [(x.name, x.value.span) for x in program if isinstance(x, anydice.Assign) and assigned[x.name] == 1]
    numbers = [(name, span) for name, span in named if re.fullmatch("-?[0-9]{1,9}", span.text)]
    return Outline({name: Entry("value", name, own=True) for name in assigned}, numbers)
