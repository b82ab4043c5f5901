"""This module draws from laws whose outcomes may hold lazy rolls.

Code that needs to know more about a lazy roll raises `Split`. Whoever drew that roll catches it, replaces it by each
of the cases offered, and runs the code again on each. So `d6! >= 20` looks at four explosions and no more, and a pool
is asked for its sum without being listed.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from oddly.base import THRESHOLDS, NotExact, budget
from oddly.base.limits import SafePoint
from oddly.maths.law import Law, LazyRoll, Lost, Point, Table, Weight, Weights
from oddly.values.value import ATOMS, AbstractValue, Map, Value, abstract_values_in

OUTCOMES_OF_A_STEP = 20  # that can be mixed into a table in the time of one step between states
Changes = dict[LazyRoll, Value]


class Split(Exception):
    """Code raises this when it needs to know more about a lazy roll. `cases` is the law of what the roll may be
    replaced by.
    """

    def __init__(self, lazy_roll: LazyRoll, cases: Table) -> None:
        self.lazy_roll, self.cases = lazy_roll, cases

    def cases_in(self, value: Value) -> Table:
        """The result has the cases for one state. States that go together are split together, though they may know
        different things about the roll.
        """
        return self.cases


class JointSplit(Split):
    """Two lazy rolls are split together, and `cases` is a table of pairs. If they have different owners, `alone` splits
    just one.
    """

    def __init__(self, lazy_roll: LazyRoll, other: LazyRoll, cases: Table, alone: Callable[[LazyRoll], Table]) -> None:
        super().__init__(lazy_roll, cases)
        self.other, self.alone = other, alone


class FamilySplit(Split):
    """A whole family of lazy rolls is split. Each case is a list, with a value for each roll at the place of its
    `source.face`.
    """


class NeedsDistribution(Split):
    """The asker could use an endless number as a count, without looking at it, if nothing else were to read it.

    An owner that can promise this hands over its law instead. Any other falls back on the split that `otherwise` gives.
    """

    def __init__(self, lazy_roll: LazyRoll, otherwise: Callable[[LazyRoll], Split]) -> None:
        self.lazy_roll, self.otherwise = lazy_roll, otherwise


class RollHolder(AbstractValue):
    """Such a value has lazy rolls inside it."""

    __slots__ = ()

    def changed(self, changes: Changes) -> Value:
        raise NotImplementedError

    def fused(self) -> Value:
        """For a whole outcome, the result is a value with the same law and fewer lazy rolls, if there is one."""
        return self


class PartlyKnown(RollHolder):
    """This holds a lazy roll together with what has been learnt of it. All holders of one roll in a state agree."""

    __slots__ = ()
    lazy_roll: LazyRoll

    def cases_for(self, asked: Any) -> Table | None:
        """The result is the law of what is known once a question is answered, or `None` if that needs no split."""
        raise NotImplementedError


class RollQuestion(Split):
    """Something is `asked` of a lazy pool, list or shuffle. The cases depend on what each state knows already."""

    def __init__(self, lazy_roll: LazyRoll, asked: Any) -> None:
        self.lazy_roll, self.asked = lazy_roll, asked

    def cases_in(self, value: Value) -> Table:
        holders = (
            x for x in abstract_values_in([value]) if isinstance(x, PartlyKnown) and x.lazy_roll is self.lazy_roll
        )
        holder = next(holders, None)
        return (holder and holder.cases_for(self.asked)) or Point(self.lazy_roll)


class SpoiltCount:
    """This takes the place of a loop's counter once another counter of the same loop has been looked at. Any use of it
    is refused.
    """

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise needs_both_totals()


def needs_both_totals() -> NotExact:
    hint = "Ask about one at a time, or keep what you need in a single total. --digits does not help here."
    return NotExact("This needs two endless totals of one loop together, and each is only known alone.", hint)


def substitute(value: Value, changes: Changes) -> Value:
    if type(value) is tuple:
        return tuple([item if type(item) in ATOMS else substitute(item, changes) for item in value])
    if isinstance(value, RollHolder):
        return value.changed(changes)
    if type(value) is Map:
        return Map((key, substitute(item, changes)) for key, item in value.items())
    return changes.get(value, value) if type(value) is LazyRoll else value


def fused(outcome: Value) -> Value:
    return outcome.fused() if isinstance(outcome, RollHolder) else outcome


def lazy_rolls_in(values: Iterable[Value]) -> Iterator[LazyRoll]:
    return (abstract for abstract in abstract_values_in(values) if isinstance(abstract, LazyRoll))


class Drawer:
    """A drawer owns the lazy rolls that it draws, until it releases them into a law of its own."""

    __slots__ = ("own",)

    def __init__(self) -> None:
        self.own: set[LazyRoll] = set()

    def draw(self, law: Law) -> Table:
        table = law.table()
        if not table.lazy_rolls:
            return table
        if any(lazy_roll.family and lazy_roll.free for lazy_roll in table.lazy_rolls):
            table = table.map(fused)
        families: dict[object, object] = {}
        copies: Changes = {
            lazy_roll: LazyRoll(
                lazy_roll.source, lazy_roll.family and families.setdefault(lazy_roll.family, object()), free=False
            )
            for lazy_roll in table.lazy_rolls
            if lazy_roll.free
        }
        if not copies:
            return table
        self.own.update(copies.values())
        return Table({substitute(outcome, copies): weight for outcome, weight in table.weights.items()}, table.total)

    def refine(self, value: Value, split: Split) -> Iterator[tuple[Value, Weight, int]]:
        """This yields `value` as it is in each case of the split, with that case's weight and total. A split of another
        drawer's roll is raised again.
        """
        lazy_rolls = (split.lazy_roll, split.other) if isinstance(split, JointSplit) else (split.lazy_roll,)
        lazy_roll = next((lazy_roll for lazy_roll in lazy_rolls if lazy_roll in self.own), None)
        if lazy_roll is None:
            raise split
        if isinstance(split, NeedsDistribution):
            split = split.otherwise(lazy_roll)
        if isinstance(split, JointSplit) and not self.own.issuperset(lazy_rolls):
            split, lazy_rolls = Split(lazy_roll, split.alone(lazy_roll)), (lazy_roll,)
        family = (
            [other for other in lazy_rolls_in([value]) if other.family is lazy_roll.family] if lazy_roll.family else []
        )
        spoilt: Changes = {
            other: LazyRoll(SpoiltCount(), free=False) for other in family if type(split) is not FamilySplit
        }
        self.own.update(spoilt.values())
        cases = self.draw(split.cases_in(value))
        budget().safe_point(SafePoint.BEFORE_LISTING, 4 * len(cases.weights))
        budget().used("splitting unseen dice, cards or endless counts into up to {:,} cases", len(cases.weights))
        for case, weight in cases.weights.items():
            if type(case) is not Lost and type(split) is FamilySplit:
                case = substitute(value, {other: case[other.source.face] for other in family})
            elif type(case) is not Lost:
                case = substitute(
                    value, spoilt | (dict(zip(lazy_rolls, case)) if len(lazy_rolls) > 1 else {lazy_roll: case})
                )
            yield case, weight, cases.total

    def law_of(self, value: Value, others: Iterable[Value]) -> Law | None:
        """The result is `value` as a roll that is still to be made. It is `None` unless this drawer owns its lazy rolls
        and the `others` depend on none of them.
        """
        lazy_rolls = set(lazy_rolls_in([value]))
        kin = {lazy_roll.family or lazy_roll for lazy_roll in lazy_rolls}
        if not self.own.issuperset(lazy_rolls) or any(
            (lazy_roll.family or lazy_roll) in kin for lazy_roll in lazy_rolls_in(others)
        ):
            return None
        return Point(
            substitute(value, {lazy_roll: LazyRoll(lazy_roll.source, lazy_roll.family) for lazy_roll in lazy_rolls})
        )

    def release(self) -> None:
        for lazy_roll in self.own:
            lazy_roll.free = True


def bind(law: Law, then: Callable[[Value], Law]) -> Law:
    """The result is the law of drawing from `law`, and then from the law that `then` gives for the outcome."""
    if type(law) is Point and not law.lazy_rolls:
        return law if type(law.value) is Lost else then(law.value)
    return _follow(law, then, _mix)


def _mix(out: Weights, law: Law, weight: Weight, total: int) -> None:
    out.mix(table := law.table(), weight, total)
    budget().spend(len(table.weights) / OUTCOMES_OF_A_STEP)


def transform(law: Law, function: Callable[[Value], Value]) -> Table:
    """The result is the law of `function` applied to each outcome of `law`. Lazy rolls are split as far as the function
    needs.
    """
    table = law.table()
    return _follow(table, function, Weights.add) if table.lazy_rolls else table.map(function)


def _follow(law: Law, step: Callable[[Value], Value], collect: Callable[[Weights, Value, Weight, int], None]) -> Table:
    drawer, out, done = Drawer(), Weights(), 0
    table = drawer.draw(law)
    for first, share in table.weights.items():
        pending = [(first, share, table.total)]
        while pending:
            outcome, weight, total = pending.pop()
            done += 1
            if done & 63 == 0:
                out.check()
            if type(outcome) is Lost:
                out.add(outcome, weight, total)
                continue
            try:
                collect(out, step(outcome), weight, total)
            except Split as split:
                pending += _shared(weight, total, list(drawer.refine(outcome, split)))
    drawer.release()
    return out.table()


def _shared(weight: Weight, total: int, cases: list[tuple[Value, Weight, int]]) -> list[tuple[Value, Weight, int]]:
    """The chance `weight / total` is shared among cases that all have one total. That may cancel with the weight."""
    if not cases or total == 1 == weight:
        return cases
    common = math.gcd(weight, cases[0][2]) if type(weight) is int and len(cases) >= THRESHOLDS.far_values else 1
    weight, total = weight if common == 1 else weight // common, total * (cases[0][2] // common)
    return [(case, weight * share, total) for case, share, _ in cases]


def together(laws: list[Law], what: str = "This") -> Table:
    """The result is the law of the list of the outcomes of independent laws, which are drawn from left to right."""
    drawer = Drawer()
    tables = [drawer.draw(law) for law in laws]
    size = 1
    for table in tables:
        size *= len(table.weights)
    if size > 1:
        budget().used("a list of {:,} combinations of rolls", size)
    if size > 1000:
        budget().safe_point(SafePoint.BEFORE_LISTING, min(size, 1 << 60) / 8)
        budget().need_states(size, what, "combinations of rolls")
        budget().need_memory(size * (250 + 8 * len(laws)), what)
    rows: dict[Value, Weight] = {(): 1}
    lost: dict[Value, Weight] = {}
    total = 1
    for table in tables:
        if lost or Lost in table.kinds:
            lost = {way: weight * table.total for way, weight in lost.items()}
            for way in Lost:
                if rows and way in table.weights:
                    lost[way] = lost.get(way, 0) + sum(rows.values()) * table.weights[way]
        kept = [(x, share) for x, share in table.weights.items() if type(x) is not Lost]
        longer = {}
        for done, (row, weight) in enumerate(rows.items()):
            for x, share in kept:
                longer[*row, x] = weight * share
            if done & 255 == 255:
                budget().tick()
        rows, total = longer, total * table.total
    drawer.release()
    return Table(rows | lost, total)
