"""The parse tables. Lark makes them from the grammar; a copy in the user's cache spares later runs its import."""

import contextlib
import json
import os
import zlib
from functools import cache
from typing import Any, NamedTuple

from oddly.folders import cache_folder, data_folder

LAYOUT = b"tables 1"


class Rule(NamedTuple):
    """`builder` is empty where the children pass up unchanged; `kept` says which of them are not punctuation."""

    origin: str
    builder: str
    kept: list[bool]


class Tables(NamedTuple):
    """`actions[state][symbol]` is the state to go to, or `~r` to reduce by rule `r`."""

    actions: list[dict[str, int]]
    rules: list[Rule]
    start: int
    accept: int


@cache
def tables() -> Tables:
    with open(os.path.join(data_folder("grammar"), "oddly.lark"), "rb") as file:
        grammar = file.read()
    path = os.path.join(cache_folder(), f"grammar-{zlib.crc32(LAYOUT + grammar):08x}.json")
    plain = _read(path)
    if plain is None:
        plain = _build(grammar.decode())
        _write(path, plain)
    actions, rules, start, accept = plain
    return Tables(actions, [Rule(*rule) for rule in rules], start, accept)


def _build(grammar: str) -> Any:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", start="program", maybe_placeholders=False)
    table = lark.parser.parser._parse_table  # Lark has no public way to this, hence the cap on its version
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    number = {rule: index for index, rule in enumerate(lark.rules)}
    actions = [
        {
            spelling.get(symbol, str(symbol)): target if action is Shift else ~number[target]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    rules = []
    for rule in lark.rules:
        origin = str(rule.origin.name)
        passes_up = origin.startswith("_") or rule.options.expand1
        kept = [rule.options.keep_all_tokens or not getattr(part, "filter_out", False) for part in rule.expansion]
        rules.append([origin, str(rule.alias or ("" if passes_up else origin)), kept])
    return [actions, rules, table.start_states["program"], table.end_states["program"]]


def _read(path: str) -> Any:
    """The cached tables, or `None` if they are missing or damaged."""
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        checksum, body = int(file.readline()), file.read()
        if checksum == zlib.crc32(body):
            return json.loads(body)
    return None


def _write(path: str, plain: Any) -> None:
    body = json.dumps(plain, separators=(",", ":")).encode()
    draft = f"{path}.{os.getpid()}"
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "wb") as file:
            file.write(b"%d\n%s" % (zlib.crc32(body), body))
        os.replace(draft, path)
