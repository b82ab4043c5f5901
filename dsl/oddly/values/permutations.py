"""This module merges values that differ only in the names of some like things, such as bins or days.

The things are *atoms*, numbered from 0, and those of one class can be exchanged. Each value that holds atoms says one
thing of each: its item, its count, whether it is the one meant. Two states differ only by an exchange exactly if, class
by class, they say the same things of their atoms in some order. So sorting those makes a canonical state.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, compress, repeat

from oddly.base import cached, ticking
from oddly.values import coercion
from oddly.values.comparisons import outcome_order
from oddly.values.value import UNSET, AbstractValue, Map, Value, plain, tidy

MOST_REMEMBERED = 2048  # states that differ in other variables ask again
Column = Sequence[Value]


@dataclass(eq=False, repr=False)
class AtomHolder:
    """A holder says how a value holds atoms, which it knows by their `labels`. The rest of the value is left alone.

    An "atom" is one, and so is a "cursor", which has passed those before it. An "array" or "map" has an item for each.
    A "bag" lists some in no order that matters, and a "sequence" in one that does.
    """

    form: str
    labels: tuple[Value, ...]

    @cached
    def known(self) -> frozenset[Value]:
        return frozenset(self.labels)

    def column(self, value: Value) -> Column:
        """The column lists what the value says of each atom."""
        labels = self.labels
        if value is UNSET:
            return [0] * len(labels)
        if self.form == "array":
            return list(map(coercion.items(value, "").__getitem__, labels))
        if self.form == "map":
            entries = {key: (item,) for key, item in value.items()}
            return list(map(entries.get, labels, repeat(())))
        value = plain(value)
        if self.form == "cursor":
            return [(x > value) - (x < value) for x in labels]
        if self.form == "sequence":
            places: dict[Value, tuple[int, ...]] = {}
            for place, x in enumerate(value):
                places[x] = (*places.get(x, ()), place)
            return [places.get(x, ()) for x in labels]
        counts = {x: -count for x, count in Counter(value if self.form == "bag" else [value]).items()}
        return list(map(counts.get, labels, repeat(0)))

    def rebuilt(self, value: Value, column: Column) -> Value:
        """The result is the value changed so that it has this column."""
        if value is UNSET or self.form == "cursor":
            return value
        pairs = zip(self.labels, column) if self.form == "array" else compress(zip(self.labels, column), column)
        if self.form == "atom":
            return next((x for x, _ in pairs), value)
        if self.form == "map":
            others = [pair for pair in value.items() if pair[0] not in self.known]
            return Map([*others, *((x, *item) for x, item in pairs)])
        items = list(coercion.items(value, ""))
        if self.form == "bag":
            listed = [x for x, count in pairs for _ in range(-count)]
            return (
                *listed,
                *(multiset(tuple(x for x in items if x not in self.known)) if len(listed) < len(items) else ()),
            )
        for place, item in pairs if self.form == "array" else ((p, x) for x, places in pairs for p in places):
            items[place] = item
        return tuple(items)


@dataclass(eq=False, repr=False)
class Symmetry(AbstractValue):
    """A symmetry has the `classes` of atoms that can be exchanged, and a holder for each value that holds them.

    Cursors come first among the `holders`, so that sorting moves no atom past one.
    """

    kind = "symmetry"
    classes: list[list[int]]
    holders: list[AtomHolder]

    def signatures(self, values: Sequence[Value]) -> list[tuple[Value, ...]]:
        columns = [holder.column(value) for holder, value in zip(self.holders, values)]
        return list(zip(*columns)) or [()] * sum(map(len, self.classes))

    def show(self) -> str:
        return f"<{' + '.join(str(len(atoms)) for atoms in self.classes if len(atoms) > 1)} alike>"


@dataclass(eq=False, repr=False)
class Picks(Symmetry):
    """One atom is picked at random, or `count` of them: "rolled" in order, "pooled" in none, or "drawn" unrepeated."""

    labels: tuple[Value, ...]
    weights: Sequence[Value]
    count: int | None = None
    manner: str = "rolled"


@lru_cache(MOST_REMEMBERED)
def canonical(symmetry: Symmetry, *values: Value) -> tuple[Value, ...]:
    """The values are changed into the one form that they share with all that differ only by an exchange of atoms."""
    first = symmetry.holders[0]
    if len(values) == len(symmetry.classes) == 1 and type(values[0]) is Map and first.known.issuperset(values[0]):
        return (Map(zip(first.labels, multiset(values[0].values()))),)  # the usual map of counts, more quickly
    signatures = symmetry.signatures(values)
    for atoms in symmetry.classes:
        counts = Counter(map(signatures.__getitem__, atoms))
        ordered = chain.from_iterable(repeat(row, counts[row]) for row in sorted(counts, key=outcome_order))
        for atom, row in zip(atoms, ordered):
            signatures[atom] = row
    return tuple(map(AtomHolder.rebuilt, symmetry.holders, values, zip(*signatures)))


def orbits(picks: Picks, *values: Value) -> tuple[Value, ...]:
    """The result lists a die's faces and weights. One atom stands for all that the values and picks leave alike."""
    signatures, groups = picks.signatures(values), dict[Value, list[int]]()
    for number, atoms in enumerate(picks.classes):
        for atom in atoms:
            groups.setdefault((number, signatures[atom]), []).append(atom)
    alike = list(groups.values())
    if picks.count is None:
        return tuple((picks.labels[group[0]], tidy(picks.weights[group[0]] * len(group))) for group in alike)
    ways: dict[tuple[int, ...], Value] = {(): 1}
    for _ in range(picks.count):
        longer = Counter[tuple[int, ...]]()
        for picked, weight in ticking(ways.items()):
            for group in alike:
                for atom, times in _next_picks(picks.manner, group, picked):
                    more = (*picked, atom) if picks.manner == "rolled" else tuple(sorted([*picked, atom]))
                    longer[more] += weight * times * picks.weights[atom]
        ways = longer
    return tuple((tuple([picks.labels[atom] for atom in picked]), tidy(weight)) for picked, weight in ways.items())


def _next_picks(manner: str, group: list[int], picked: tuple[int, ...]) -> Iterable[tuple[int, int]]:
    """The result has each atom of the group that can be picked next, with how many atoms it stands for.

    The atoms that have been picked so far are the first of the group, with those picked most often first.
    """
    counts, first = Counter(picked), dict[object, tuple[int, int]]()
    used = [atom for atom in group[: len(picked)] if atom in counts]
    for atom in used if manner != "drawn" else ():
        kind = atom if manner == "rolled" else counts[atom]
        first[kind] = first.get(kind, (atom, 0))[0], first.get(kind, (atom, 0))[1] + 1
    return [*first.values(), *([(group[len(used)], len(group) - len(used))] if len(used) < len(group) else [])]


def multiset(items: Value, way: str = "multiset") -> Value:
    """The items are put in one order that does not depend on the order they came in, whatever their kinds."""
    if items is UNSET:
        return items
    unlisted = items.as_list(way) if isinstance(items, AbstractValue) else NotImplemented
    if isinstance(unlisted, AbstractValue):  # it will forget its order without being looked at
        return unlisted
    members = plain(coercion.items(items if unlisted is NotImplemented else unlisted, ""))
    return tuple(sorted(members, key=None if set(map(type, members)) in ({int}, {str}) else outcome_order))
