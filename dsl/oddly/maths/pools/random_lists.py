"""This module has the law of a list of like rolls whose number is itself an endless roll, as in `pool((d6!)d10)`."""

from collections.abc import Callable

from oddly.base import cached
from oddly.maths.endless.polynomials import EndlessNumber
from oddly.maths.law import Law, Point, Table
from oddly.maths.pools.sequence import Independent
from oddly.maths.splits import bind, transform
from oddly.maths.sums import Compound
from oddly.values import coercion, lists
from oddly.values.comparisons import equal, less
from oddly.values.operations import OPERATIONS, Operation
from oddly.values.value import FALSE, TRUE, TRUTHS, Value


def are_counts(law: Law) -> bool:
    """The outcomes of a law are counts if it is closed, and each is certain to be whole and not negative."""

    def is_count(x: Value) -> bool:
        if isinstance(x, EndlessNumber):
            return x.is_whole and x.direction() > 0 and x.shift >= 0
        return type(x) is int and x >= 0

    return law.summable and all(map(is_count, law.table().weights))


def are_endless_counts(law: Law) -> bool:
    return law.lazy and are_counts(law)


class RandomList(Law):
    """The list has a number of items drawn from `counts`, each from the closed law `item`. Its sums, counts and
    extremes are random sums. Anything else takes each length in turn.
    """

    lazy = True

    def __init__(self, counts: Law, item: Law, *, pooled: bool) -> None:
        self.counts, self.item, self.pooled = counts.table(), item, pooled

    @cached
    def _table(self) -> Table:
        def listed(count: Value) -> Law:
            rolls = Independent([(self.item, coercion.whole(count, ""))])
            return rolls.as_pool() if self.pooled else rolls

        return bind(self.counts, listed).table()

    def gathered(self, gather: str, item: Law) -> Law | None:
        """The result is the law of a comprehension over this list whose body has the law `item`, or `None` if there is
        no shortcut.
        """
        if not item.closed or gather == "lists" or (gather == "items" and self.pooled):
            return None
        mapped = RandomList(self.counts, item, pooled=False)
        return mapped if gather == "items" else mapped.apply(OPERATIONS[gather], [mapped])

    def apply(self, row: Operation, operands: list[Law]) -> Law | None:
        given = [law.value if isinstance(law, Point) and not law.abstract_values else law for law in operands]
        match row.name, *given:
            case ("len", _):
                return self.counts
            case ("sum", _) if self.item.summable:
                return Compound(self.counts, self.item)
            case ("count", _):
                return self.number_with(lists.counted)
            case ("count", RandomList(), value) if not isinstance(value, Law):
                return self.number_with(lambda x: equal(x, value))
            case ("in", value, RandomList()) if not isinstance(value, Law):
                return self.has(lambda x: equal(x, value))
            case ("any", _):
                return self.has(lists.counted)
            case ("all", _):
                return self.has(lambda x: not lists.counted(x)).map(lambda some: TRUTHS[not some.number])
        return self.extreme(largest=row.largest) if row.largest is not None and len(given) == 1 else None

    def number_with(self, test: Callable[[Value], int]) -> Law:
        return Compound(self.counts, transform(self.item, lambda x: int(test(x))))

    def has(self, test: Callable[[Value], int]) -> Table:
        return transform(self.number_with(test), lambda n: TRUTHS[less(0, n)])

    def extreme(self, *, largest: bool) -> Table | None:
        """The result is the law of the largest or smallest item, which is no further out than a face just when no roll
        is.
        """
        die = self.item.table()
        if not die.rational or TRUE in transform(self.counts, lambda n: TRUTHS[equal(n, 0)]).weights:
            return None
        faces = sorted(die.weights, reverse=not largest)
        beyond = (self.has(set(faces[n + 1 :]).__contains__) for n in range(len(faces)))
        within = [dict(some.chances()).get(FALSE, 0) for some in beyond]
        return Table.of((face, chance - before) for face, chance, before in zip(faces, within, [0, *within]))
