"""A quick form is Python code that does an operation in place, wherever its guards hold of the operands.

The guards let through only plain values, on which Python and the language agree and nothing can fail. All else goes to
the operation's row. The operands are `{0}`, `{1}` and so on, and a guard can leave what it has worked out in `found`.
"""

from itertools import chain
from types import NoneType
from typing import NamedTuple

from oddly.values.arithmetic import SMALL
from oddly.values.sizes import LONG_LIST, SHORT_LIST
from oddly.values.value import ATOMS, FALSE, NUMBERS, OWN_KEYS, TRUE, Map, Truth, Value


class Form(NamedTuple):
    code: str
    guards: tuple[str, ...]


def is_flat(xs: tuple[Value, ...], kinds: frozenset[object] = OWN_KEYS) -> bool:
    """A list is flat if its items are of these kinds, or are short lists of such items."""
    if kinds.issuperset(map(type, xs)):
        return True
    return LISTS.issuperset(map(type, xs)) and sum(map(len, xs)) < LONG_LIST and kinds.issuperset(map(type, chain(*xs)))


LISTS, WHOLES = frozenset([tuple]), frozenset([int])
NAMES: dict[str, object] = {"ATOMS": ATOMS, "NUMBERS": NUMBERS, "OWN_KEYS": OWN_KEYS, "WHOLES": WHOLES, "SMALL": SMALL}
NAMES |= {"TRUE": TRUE, "FALSE": FALSE, "Truth": Truth, "Map": Map, "is_flat": is_flat}
NAMES |= {"NoneType": NoneType, "ENDS": WHOLES | {NoneType}}
# The forms of these give a Python `bool`.
TESTS = frozenset(["==", "!=", "<", "<=", ">", ">=", "in", "in range", "not", "truth"])


def _form(code: str, kinds: str, *guards: str) -> Form:
    """The `kinds` have a word for each operand: a type, a set of types, or `_` for any."""
    tests = [f"type({{{n}}}) {'in' if x.isupper() else 'is'} {x}" for n, x in enumerate(kinds.split()) if x != "_"]
    return Form(code, (*tests, *guards))


_WHOLES, _INSIDE = "WHOLES.issuperset(map(type, {0}))", "-len({0}) <= {1} < len({0})"
_SOUGHT = "is_flat({0})", "is_flat(({1},))"
# The key is an operation's name and its number of operands. Its forms are tried in order.
QUICK: dict[tuple[str, int], list[Form]] = {
    ("+", 2): [
        _form("{0} + {1}", "int int"),
        _form("{0} + {1}", "tuple tuple", f"len({{0}}) + len({{1}}) <= {4 * SHORT_LIST}"),
        _form("{0} + {1}.number", "int Truth"),
    ],
    ("-", 2): [_form("{0} - {1}", "int int")],
    ("*", 2): [_form("{0} * {1}", "int int", "-SMALL < {0} < SMALL", "-SMALL < {1} < SMALL")],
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
    ("not", 1): [_form("{0} is FALSE", "Truth")],
    ("truth", 1): [_form("{0} is TRUE", "Truth")],
    ("counted", 1): [_form("{0}.number", "Truth")],
    ("kind", 1): [_form("'list'", "tuple"), _form("'number'", "NUMBERS")],
    ("len", 1): [_form("len({0})", "tuple")],
    ("listed", 1): [_form("{0}", "tuple")],
    ("unpack", 2): [_form("{0}", "tuple", "len({0}) == {1}")],
    ("item", 2): [
        _form("{0}[{1}]", "tuple int", _INSIDE),
        _form("found", "Map OWN_KEYS", "(found := {0}.get({1})) is not None"),
    ],
    ("with item", 3): [_form("{0}[:{1}] + ({2},) + {0}[{1} + 1:]", "tuple int ATOMS", "0 <= {1} < len({0})")],
    ("slice", 4): [_form("{0}[{1}:{2}]", "tuple ENDS ENDS NoneType")],
    ("in", 2): [_form("{0} in {1}", "_ tuple", "is_flat({1})", "(type({0}) in OWN_KEYS or is_flat(({0},)))")],
    ("count", 2): [_form("{0}.count({1})", "tuple", *_SOUGHT)],
    ("index", 2): [_form("{0}.index({1})", "tuple", *_SOUGHT, "{1} in {0}")],
    ("unique", 1): [_form("tuple(dict.fromkeys({0}))", "tuple", "is_flat({0})")],
    ("sorted", 1): [_form("tuple(sorted({0}))", "tuple", _WHOLES)],
    ("without", 2): [
        _form(
            "{0}[:(found := {0}.index({1}[0]))] + {0}[found + 1:]",
            "tuple tuple",
            *("len({1}) == 1", "is_flat({0})", "is_flat({1})", "{1}[0] in {0}"),
        )
    ],
    **{
        ("list", n): [_form(items, "ATOMS " * n), _form(items, "", f"is_flat({items}, ATOMS)")]
        for n in range(1, 7)
        for items in ["(" + "".join(f"{{{place}}}, " for place in range(n)) + ")"]
    },
}
