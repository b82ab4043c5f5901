"""A *kind* is what is known of a Python value without running anything: its type, and for some types where it was made.

A collection's kind has the `site` that makes it, and the `Heap` has the kinds of what any collection from that site may
hold. Python's floats have three kinds. A "float" is exact, as 1.5 is. A "decimal" is the float that is nearest to the
exact number, as `0.3` and `1 / 3` are, so it compares and rounds as that number would. An "inexact" one was computed
from those, at its site, and may be a little off.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple


class Kind(NamedTuple):
    type: str
    site: Any = None


Kinds = frozenset[Kind]
NOTHING = Kinds()
INT, BOOL, STR, NONE, FLOAT, DECIMAL = map(Kind, ["int", "bool", "str", "NoneType", "float", "decimal"])
FRACTION, UNIFORM = Kind("fraction"), Kind("uniform")  # the second is a result of `random()`
NUMPY = Kind("numpy")  # beside other kinds, this says that the number or truth value may be NumPy's own
OUTSIDE = Kind("outside")  # from something with no translation, or else from Oddly, to the parameter that is its site
NUMBERS = frozenset(["int", "bool", "float", "decimal", "inexact", "fraction"])
DICTS = frozenset(["dict", "Counter", "defaultdict"])
SEQUENCES = frozenset(["list", "tuple", "range", "deque", "array", "view", "iterator"])
MUTABLE = DICTS | {"list", "deque", "array", "set", "object"}
CHANGEABLE, COLLECTIONS = MUTABLE | {OUTSIDE.type}, MUTABLE | SEQUENCES
FAMILIES = {
    "number": NUMBERS | {"outside"},
    "int": frozenset(["int", "bool"]),
    "whole": frozenset(["int", "bool", "outside"]),
    "dict": DICTS,
    "listed": frozenset(["list", "tuple", "range", "array"]),
}
ANY, KEYS = ("any",), ("keys",)  # the slots for an item whose key is not a constant, and for a dictionary's keys


def types_of(kinds: Iterable[Kind]) -> set[str]:
    return {kind.type for kind in kinds} - {NUMPY.type}


def of_type(kinds: Iterable[Kind], types: Iterable[str]) -> Kinds:
    return Kinds(kind for kind in kinds if kind.type in types)


def known(kinds: Iterable[Kind]) -> Kinds:
    """This leaves out `None`, on which Python would fail, and a value from outside, which Oddly checks as it runs."""
    return Kinds(kind for kind in kinds if kind.type not in (NONE.type, OUTSIDE.type))


class Heap:
    """The heap only ever grows, and `size` counts what it has."""

    def __init__(self) -> None:
        self.slots = defaultdict[Kind, dict[Hashable, Kinds]](dict)
        self.size = 0

    def put(self, owners: Iterable[Kind], key: Hashable, kinds: Kinds) -> None:
        for owner in of_type(owners, COLLECTIONS):
            slot = key if owner.type in DICTS or owner.type in ("object", "tuple") else ANY
            old = self.slots[owner].get(slot, NOTHING)
            self.slots[owner][slot] = new = old | kinds | ({NUMPY} if owner.type == "array" else NOTHING)
            self.size += len(new) - len(old)

    def new(self, type: str, site: Hashable, items: Kinds = NOTHING, keys: Kinds = NOTHING) -> Kinds:
        made = Kinds([Kind(type, site)])
        self.put(made, ANY, items)
        self.put(of_type(made, DICTS), KEYS, keys)
        return made

    def values(self, owners: Iterable[Kind], key: Hashable = ANY) -> Kinds:
        """The result has the kinds of `owner[key]`."""
        found = set(of_type(owners, ("str", "outside")))
        for owner in of_type(owners, COLLECTIONS):
            for slot, kinds in self.slots[owner].items():
                if slot is not KEYS and (key is ANY or slot is ANY or slot == key):
                    found |= kinds
        return Kinds(found)

    def items(self, owners: Kinds) -> Kinds:
        """The result has the kinds that a `for` loop over one of the `owners` gives."""
        dicts = of_type(owners, DICTS)
        return self.values(owners - dicts).union(*[self.slots[owner].get(KEYS, NOTHING) for owner in dicts])

    def copies(self, owners: Kinds, site: Hashable) -> Kinds:
        """Each collection gives a new one with the same items, unless its site says what class or default it has."""
        copied = of_type(owners, COLLECTIONS - {"object", "defaultdict"})
        for owner in copied:
            for slot, kinds in list(self.slots[owner].items()):
                self.put([Kind(owner.type, site)], slot if owner.type in DICTS else ANY, kinds)
        return owners - copied | {Kind(owner.type, site) for owner in copied}

    def deep(self, kinds: Kinds) -> Kinds:
        """The result has these kinds, and those of everything inside them."""
        found = list(kinds)
        for kind in found:
            found += Kinds().union(*self.slots.get(kind, {}).values()).difference(found)
        return Kinds(found)
