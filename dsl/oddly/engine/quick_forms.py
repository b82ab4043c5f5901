"""A quick form is Python code that does an operation in place, wherever its guards hold of the operands.

The guards let through only plain values, on which Python and the language agree and nothing can fail. All else goes to
the operation's row. The operands are `{0}`, `{1}` and so on, and a guard can leave what it has worked out in `found`.
A guard need not be tried if the range of its operand settles it.

The operations in `LOOKS` can read a buffer where it is, and the `CHANGES` are statements that change one. For an
operand that is a buffer, a guard that asks for a tuple asks for a Python list.
"""

import math
from collections import Counter
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import Any, NamedTuple

from oddly.analysis.ranges import KINDS, NEVER, Range, is_data
from oddly.analysis.transfer import halves
from oddly.values.arithmetic import SMALL, divide
from oddly.values.buffers import has_room
from oddly.values.sizes import LONG_LIST, SHORT_LIST, is_small
from oddly.values.value import (
    ATOMS,
    FALSE,
    NUMBERS,
    OWN_KEYS,
    TRUE,
    Map,
    Set,
    Truth,
    Value,
    abstract_values_in,
    identity,
    plain,
)

FEW_ITEMS = 8


class Form(NamedTuple):
    code: str
    guards: tuple[str, ...]


def is_flat(xs: tuple[Value, ...], kinds: frozenset[object] = OWN_KEYS) -> bool:
    """A list is flat if its items are of these kinds, or are short lists of such items."""
    if kinds.issuperset(map(type, xs)):
        return True
    return LISTS.issuperset(map(type, xs)) and sum(map(len, xs)) < LONG_LIST and kinds.issuperset(map(type, chain(*xs)))


def replaced(xs: tuple[Value, ...], place: int, item: Value) -> tuple[Value, ...]:
    items = [*xs]
    items[place] = item
    return tuple(items)


LISTS, WHOLES = frozenset([tuple]), frozenset([int])
NAMES: dict[str, Any] = {"ATOMS": ATOMS, "NUMBERS": NUMBERS, "OWN_KEYS": OWN_KEYS, "WHOLES": WHOLES, "SMALL": SMALL}
NAMES |= {"TRUE": TRUE, "FALSE": FALSE, "Truth": Truth, "Map": Map, "is_flat": is_flat, "Counter": Counter}
NAMES |= {"replaced": replaced, "is_small": is_small, "first": itemgetter(0), "second": itemgetter(1)}
NAMES |= {"ratio": lru_cache(1024)(divide)}  # as making a fraction is slow
NAMES |= {"NoneType": NoneType, "ENDS": WHOLES | {NoneType}, "FLAGS": frozenset([Truth]), "LISTS": LISTS}
NAMES |= {x.__name__: x for x in (Set, abstract_values_in, identity, plain, has_room)}
NAMES |= {"SIZED": frozenset([tuple, list, str, Map, Set, dict])}
# Only the translator can settle these guards.
SURE, IN_BOUNDS = "the operation cannot fail", "it cannot fail, or an `IndexError` is caught"
# The forms of these give a value that is true or false in Python.
TESTS = frozenset(["==", "!=", "<", "<=", ">", ">=", "in", "in range", "not", "truth", "bool", "event"])
# Each of these only looks into its operand at this place, and never gives it back.
LOOKS = {"in": 1} | dict.fromkeys(["item", "get", "len", "slice", "not", "truth", "bool", "count", "index"], 0)
LOOKS |= dict.fromkeys(["sum", "max", "min", "sorted", "unique", "tally", "keys", "values", "items"], 0)


def _form(code: str, kinds: str, *guards: str) -> Form:
    """The `kinds` have a word for each operand: a type, a set of types, or `_` for any."""
    tests = [f"type({{{n}}}) {'in' if x.isupper() else 'is'} {x}" for n, x in enumerate(kinds.split()) if x != "_"]
    return Form(code, (*tests, *guards))


def _all_in(kinds: str, xs: str = "{0}") -> str:
    return f"{kinds}.issuperset(map(type, {xs}))"


def _key(x: str) -> str:
    """This guard lets through a value that Python compares as the language does."""
    return f"(type({x}) in OWN_KEYS or is_flat(({x},)))"


def _small(x: str) -> str:
    return f"(type({x}) in ATOMS or is_small({x}))"


def _whole_keys(x: str) -> str:
    return _all_in("WHOLES", f"map(first, {x})")


def _few(x: str) -> str:
    return f"len({x}) <= {FEW_ITEMS}"


def _shallow(x: str) -> str:
    """A few copies of any value that is not deep can go in a list with no check, but only a range can tell that."""
    return f"(type({x}) in ATOMS or is_small({x}, 3))"


def _storing(code: str, kinds: str, items: list[str], *guards: str) -> list[Form]:
    """These forms put the items in a buffer, either because they are small or because it has room for them."""
    ways = map(_small, items), [f"has_room({{0}}, ({', '.join(items)},))"]
    return [_form(code, kinds, *guards, *more) for more in ways]


def _keyed(code: str, kinds: str, *guards: str, key: str = "{1}") -> list[Form]:
    """In these forms, `KEY` stands for the identity of an operand, which is mostly that operand itself."""
    ways = (key, _key(key)), (f"identity({key})", f"not any(abstract_values_in([{key}]))")
    return [_form(code.replace("KEY", x), kinds, test, *[y.replace("KEY", x) for y in guards]) for x, test in ways]


def most_items(held: Range) -> float:
    """The result is the most items that a value in the range can have, counting those at every depth."""
    if (types := types_in(held)) <= ATOMS:
        return 0
    if None in types or not held.item or (Map in types and not held.key):
        return math.inf
    return float(held.longest and held.longest * (1 + most_items(held.item) + most_items(held.key or NEVER)))


def types_in(held: Range) -> set[object]:
    """The result has the type of each value in the range, with `None` for any that is not plain."""
    return set(map(TYPES.get, held.kinds))


def settled(x: str, held: Range, *, is_buffer: bool = False) -> dict[str, bool]:
    """The result has the guards on the operand `x` that its range decides, with the verdict on each."""

    def is_shallow(held: Range, allowed: frozenset[object]) -> bool:
        is_short = held.longest < LONG_LIST and types_in(held.items) <= allowed
        return types_in(held) <= allowed | (LISTS if is_short else set())

    types, verdicts = types_in(held), {}
    for test, allowed in TYPE_TESTS.items():
        if types <= allowed or (types.isdisjoint(allowed) and (None not in types or Set not in allowed)):
            verdicts[f"type({x}) {'is list' if is_buffer and test == 'is tuple' else test}"] = types <= allowed
    holds = {_key(x): is_shallow(held, OWN_KEYS)} | {_small(x): most_items(held) < LONG_LIST}
    holds |= {_shallow(x): holds[_small(x)] or (is_data(held) and held.depth < 3)}
    holds |= {_all_in(name, x): types_in(held.elements) <= NAMES[name] for name in ("WHOLES", "FLAGS", "LISTS")}
    holds |= {f"is_flat({x})": is_shallow(held.items, OWN_KEYS), f"0 <= {x}": held.low >= 0}
    holds |= {_whole_keys(x): types_in(halves(held)[0]) <= WHOLES} if held.only("list") else {}
    holds |= {f"-SMALL < {x} < SMALL": held.low > -SMALL and held.high < SMALL, _few(x): held.longest <= FEW_ITEMS}
    verdicts = verdicts | {guard: True for guard in holds if holds[guard]} if types else {}
    may_be_set = is_buffer and (None in types or not types)
    return verdicts | {f"type({x}) is {'Set' if may_be_set else 'dict'}": False}


TYPES = {name: kind for kind, name in (KINDS | {tuple: "list", Map: "map"}).items()}
TYPE_TESTS = {f"is {kind.__name__}": {kind} for kind in (*TYPES.values(), Set)}
TYPE_TESTS |= {f"in {name}": set(kinds) for name, kinds in NAMES.items() if type(kinds) is frozenset}
_WHOLES = _all_in("WHOLES")
_BY_KEY = "tuple(map(second, sorted({0}, key=first%s)))"
_WHOLE_KEYS = _all_in("LISTS"), _whole_keys("{0}")
_WITHIN = (IN_BOUNDS,), ("0 <= {1}", "{1} < len({0})"), ("{1} < 0", "-{1} <= len({0})")
_LISTINGS = "listed", "as list", "to compare"
_SOUGHT = "is_flat({0})", _key("{1}")
# The key is an operation's name and its number of operands. Its forms are tried in order.
QUICK: dict[tuple[str, int], list[Form]] = {
    ("+", 2): [
        _form("{0} + {1}", "int int"),
        _form("{0} + {1}", "tuple tuple", f"len({{0}}) + len({{1}}) <= {4 * SHORT_LIST}"),
        _form("{0} + {1}.number", "int Truth"),
    ],
    ("-", 2): [_form("{0} - {1}", "int int")],
    ("*", 2): [_form("{0} * {1}", "int int", "-SMALL < {0} < SMALL", "-SMALL < {1} < SMALL")],
    ("/", 2): [_form("ratio({0}, {1})", "int int", "-SMALL < {0} < SMALL", "0 < {1} < SMALL")],
    **{(name, 2): [_form(f"{{0}} {name} {{1}}", "int int", "0 < {1} < SMALL")] for name in ("//", "%")},
    **{(name, 2): [_form(f"{{0}} {name} {{1}}", "OWN_KEYS OWN_KEYS")] for name in ("==", "!=")},
    **{(name, 2): [_form(f"{{0}} {name} {{1}}", "NUMBERS NUMBERS")] for name in ("<", "<=", ">", ">=")},
    ("max", 2): [_form("{1} if {0} < {1} else {0}", "int int")],
    ("min", 2): [_form("{1} if {1} < {0} else {0}", "int int")],
    **{(name, 1): [_form(f"{name}({{0}})", "tuple", "{0}", _WHOLES)] for name in ("max", "min", "sum")},
    ("abs", 1): [_form("abs({0})", "int")],
    ("negative", 1): [_form("-{0}", "int")],
    **{(name, 1): [_form("{0}", "int")] for name in ("first of range", "last of range")},
    ("range", 2): [_form("tuple(range({0}, {1} + 1))", "int int", f"{{1}} - {{0}} < {LONG_LIST}")],
    ("in range", 3): [_form("{1} <= {0} <= {2}", "int int int")],
    ("not", 1): [_form("{0} is FALSE", "Truth"), _form("not {0}", "SIZED")],
    ("truth", 1): [_form("{0} is TRUE", "Truth"), _form("{0}", "SIZED")],
    ("bool", 1): [_form("{0} is TRUE", "Truth"), _form("{0}", "SIZED"), _form("{0}", "int")],
    ("event", 1): [_form("{0} is TRUE", "Truth")],
    ("counted", 1): [_form("{0}.number", "Truth")],
    ("kind", 1): [_form("'list'", "tuple"), _form("'number'", "NUMBERS")],
    ("len", 1): [_form("len({0})", "SIZED")],
    **{(name, 1): [_form("{0}", "tuple"), _form("tuple({0})", "SIZED")] for name in _LISTINGS},
    ("copy", 1): [_form("{0}", "_")],
    ("reversed", 1): [_form("{0}[::-1]", "tuple")],
    ("keys", 1): [_form("tuple({0})", "Map")],
    **{(name, 1): [_form(f"{{0}}.{name}()", "Map")] for name in ("values", "items")},
    ("as set", 1): [_form("Set(tuple(sorted({0})))", "tuple", _WHOLES)],
    ("unpack", 2): [_form("{0}", "tuple", "len({0}) == {1}")],
    ("item", 2): [
        *[_form("{0}[{1}]", "tuple int", *guards) for guards in _WITHIN],
        _form("{0}.pairs[{1}][1]", "Map OWN_KEYS", SURE),
        *_keyed("found[1]", "Map", "(found := {0}.pairs.get(KEY))"),
    ],
    ("get", 3): _keyed("{0}.pairs.get(KEY, (0, {2}))[1]", "Map"),
    ("with item", 3): [_form("replaced({0}, {1}, {2})", "tuple int", _small("{2}"), *guards) for guards in _WITHIN],
    ("without item", 2): [_form("{0}[:{1}] + {0}[{1} + 1:]", "tuple int", "0 <= {1}", "{1} < len({0})")],
    ("slice", 4): [_form("tuple({0}[{1}:{2}:{3}])", "tuple ENDS ENDS ENDS", "{3} != 0")],
    ("in", 2): [
        *_keyed("KEY in {1}", "_ dict", key="{0}"),
        _form("{0} in {1}", "_ tuple", "is_flat({1})", _key("{0}")),
        *_keyed("KEY in {1}.pairs", "_ Map", key="{0}"),
        _form("{0} in {1}.keys", "_ Set", _key("{0}")),
    ],
    ("count", 1): [_form("{0}.count(TRUE)", "tuple", _all_in("FLAGS"))],
    ("tally", 1): [_form("tuple(sorted(Counter({0}).items(), reverse=True))", "tuple", _WHOLES)],
    ("count", 2): [_form("{0}.count({1})", "tuple", *_SOUGHT)],
    ("index", 2): [_form("{0}.index({1})", "tuple", *_SOUGHT, "{1} in {0}")],
    ("unique", 1): [_form("tuple(dict.fromkeys({0}))", "tuple", "is_flat({0})")],
    ("sorted", 1): [_form("tuple(sorted({0}))", "tuple", _WHOLES)],
    ("sorted by key", 1): [_form(_BY_KEY % "", "tuple", *_WHOLE_KEYS)],
    ("sorted by key", 2): [_form(_BY_KEY % ", reverse={1} is TRUE", "tuple Truth", *_WHOLE_KEYS)],
    ("max by key", 1): [_form("max({0}, key=first)[1]", "tuple", "{0}", *_WHOLE_KEYS)],
    ("min by key", 1): [_form("min({0}, key=first)[1]", "tuple", "{0}", *_WHOLE_KEYS)],
    ("without", 2): [
        _form(
            "{0}[:(found := {0}.index({1}[0]))] + {0}[found + 1:]",
            "tuple tuple",
            *("len({1}) == 1", "is_flat({0})", "is_flat({1})", "{1}[0] in {0}"),
        )
    ],
    **{
        ("list", len(items)): [Form(f"({', '.join(items)},)", tuple(map(_shallow, items)))]
        for items in ([f"{{{place}}}" for place in range(n)] for n in range(1, 7))
    },
}
CHANGES: dict[str, list[Form]] = {
    "+": [
        _form("{0} += {1}", "tuple tuple", _few("{1}"), _small("{1}")),
        _form("{0} += {1}", "tuple tuple", "has_room({0}, {1})"),
    ],
    "with item": [
        *[form for guards in _WITHIN for form in _storing("{0}[{1}] = {2}", "tuple int", ["{2}"], *guards)],
        _form("{0}.pairs[{1}] = {1}, {2}", "Map str", _small("{2}")),
        *_storing("{0}.put({1}, {2})", "Map", ["{1}", "{2}"]),
    ],
    "without item": [
        *[_form("del {0}[{1}]", "tuple int", *guards) for guards in _WITHIN],
        *_keyed("del {0}.pairs[KEY]", "Map", "KEY in {0}.pairs"),
    ],
    "slice": [
        _form("del {0}[0]", "tuple int NoneType NoneType", "{1} == 1", "{0}"),
        _form("del {0}[-1]", "tuple NoneType int NoneType", "{2} == -1", "{0}"),
        _form("del {0}[:{1}]", "tuple int NoneType NoneType"),
        _form("del {0}[{2}:]", "tuple NoneType int NoneType"),
    ],
    "without": [
        _form("{0}.remove({1}[0])", "tuple tuple", "len({1}) == 1", "is_flat({0})", "is_flat({1})", "{1}[0] in {0}"),
        _form("del {0}[{1}[0]]", "dict tuple", "len({1}) == 1", "is_flat({1})", "{1}[0] in {0}"),
    ],
    "with member": [
        _form("{0}.setdefault({1}, {1})", "dict", _key("{1}")),
        *_storing("{0}.setdefault(identity(found := plain({1})), found)", "dict", ["{1}"]),
    ],
    "-": [_form("[{0}.pop(key, None) for key in {1}.keys]", "dict Set")],
}
