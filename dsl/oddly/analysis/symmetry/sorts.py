"""A sort is a set of like things, and a role is the way in which a value holds them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from oddly.values.value import Value


class Sort:
    """The atoms of a sort can be exchanged while they have one colour. Sorts that meet become one, as in union-find."""

    def __init__(self, size: int) -> None:
        self.size, self.parent = size, self
        self.colours = [0] * size

    @property
    def root(self) -> Sort:
        return self if self.parent is self else self.parent.root

    def tell_apart(self, marks: Iterable[Hashable]) -> None:
        """Atoms with different marks are no longer alike."""
        numbers: dict[Hashable, int] = {}
        self.root.colours = [numbers.setdefault(pair, len(numbers)) for pair in zip(self.root.colours, marks)]

    def give_up(self) -> None:
        self.tell_apart(range(self.size))

    def unite(self, other: Sort) -> None:
        self.tell_apart(other.root.colours)
        other.root.parent = self.root

    @property
    def classes(self) -> list[list[int]]:
        by_colour: dict[int, list[int]] = {}
        for atom, colour in enumerate(self.root.colours):
            by_colour.setdefault(colour, []).append(atom)
        return list(by_colour.values())

    @property
    def alive(self) -> bool:
        return len(set(self.root.colours)) < self.size


NO_SORT = Sort(0)


class Role(NamedTuple):
    """A role says what an exchange of atoms does to a value.

    An "atom" is one, and a "pair" is one with something plain after it. An "array" has an `item` at each position in
    `labels`, and a "map" has a plain one at some of those keys. A "bag" is any other list of items. The order of a bag
    or map may be another in a run that is taken for the same, as long as any of its `orders` is alive.
    """

    form: str = "plain"
    sort: Sort = NO_SORT
    labels: tuple[Value, ...] = ()
    item: Role | None = None
    orders: frozenset[Sort] = frozenset()

    @property
    def items(self) -> Role:
        return self.item or PLAIN

    @property
    def atom(self) -> Role:
        """This is the role of one index of an array, one key of a map, or the first item of a pair."""
        return Role("atom", self.sort, self.labels)

    @property
    def as_bag(self) -> Role:
        """This is the role of the list that a loop over the value goes through."""
        if self.form in ("array", "map"):
            return bag(self.atom if self.form == "map" else self.items, self.orders | {self.sort})
        return self if self.form == "bag" else bag(PLAIN, self.sorts())

    def sorts(self) -> Iterator[Sort]:
        yield from (self.sort, *self.orders, *(self.item.sorts() if self.item else ()))

    def matches(self, other: Role) -> bool:
        return self.form == other.form and self.labels == other.labels


PLAIN = Role()


def bag(item: Role, orders: Iterable[Sort] = ()) -> Role:
    return Role("bag", item=item, orders=frozenset(orders) - {NO_SORT})


def common(roles: Collection[Role]) -> Role:
    """The result is a role that each of these may fit. Whether they do is for `Roles.coerce` to find."""
    held = [role for role in roles if role.form != "plain"]
    if not held:
        return PLAIN
    if any(role.form == "bag" for role in held):
        held = [role.as_bag for role in held if role.form in ("bag", "array")]
    alike = [role for role in held if role.matches(held[0])]
    item = common([role.items for role in alike]) if any(role.item for role in alike) else None
    return held[0]._replace(item=item, orders=frozenset().union(*[role.orders for role in alike]))
