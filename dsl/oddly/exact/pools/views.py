"""A list of rolls that has not been looked at, or a slice or comprehension of one.

A view knows the answers already given about its roll, as facts. Asked a new question, it splits by the possible
answers given those facts. So several questions about one named pool cost their joint answers, not its rolls.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from oddly.base import LimitError, OddlyError, cached
from oddly.exact.law import Law, Leaf, Point, Table, Weight
from oddly.exact.pools.folds import FaceMap, Fold
from oddly.exact.splits import Changes, Holder, Split, substitute
from oddly.values import coercion, lists
from oddly.values.arithmetic import add, multiply, subtract
from oddly.values.bounds import Imprecise
from oddly.values.comparisons import equal, less
from oddly.values.value import TRUTHS, Truth, Value, specials_in

# Slices applied in turn, with Python's meaning.
Slices = tuple[tuple[int | None, int | None], ...]


class Reply(NamedTuple):
    fold: Fold
    answer: Value


class Rolls(Law):
    """A law of lists of `size` items from `faces`, which can give the joint law of several folds."""

    faces: tuple[Value, ...]
    size: int
    descending = False

    def __init__(self) -> None:
        self._cases: dict[tuple[Fold, ...], dict[Value, Table]] = {}

    @cached
    def unmapped(self) -> FaceMap:
        return FaceMap((face, (face,)) for face in self.faces)

    def joint(self, folds: Sequence[Fold]) -> Table:
        raise NotImplementedError

    def cases(self, facts: tuple[Reply, ...], fold: Fold) -> Table:
        """The answers to `fold` given the facts."""
        folds = (*(fact.fold for fact in facts), fold)
        if folds not in self._cases:
            grouped: dict[Value, dict[Value, Weight]] = {}
            joint = self.joint(folds)
            for answers, weight in joint.weights.items():
                grouped.setdefault(answers[:-1], {})[Answer(fold, answers[-1])] = weight
            self._cases[folds] = {known: _conditional(weights) for known, weights in grouped.items()}
        return self._cases[folds][tuple(fact.answer for fact in facts)]


class Answer:
    """A fact on its way to the views of one leaf."""

    __slots__ = ("fact",)

    def __init__(self, fold: Fold, answer: Value) -> None:
        self.fact = Reply(fold, answer)


class Question(Split):
    """Its cases hang on the facts that a state has. The asker's are found at once, so that a refusal points there."""

    def __init__(self, asker: View, fold: Fold) -> None:
        super().__init__(asker.leaf, asker.leaf.source.cases(asker.facts, fold))
        self.fold = fold

    def cases_in(self, value: Value) -> Table:
        view = next((x for x in specials_in([value]) if isinstance(x, View) and x.leaf is self.leaf), None)
        if view is None or any(fact.fold == self.fold for fact in view.facts):
            return Point(self.leaf)
        rolls: Rolls = self.leaf.source
        return rolls.cases(view.facts, self.fold)


def _conditional(weights: dict[Value, Weight]) -> Table:
    total = sum(weights.values())
    return Table(weights, total) if type(total) is int else Table.of((x, w / total) for x, w in weights.items())


def positions(slices: Slices, size: int) -> range:
    chosen = range(size)
    for start, stop in slices:
        chosen = chosen[start:stop]
    return chosen


@dataclass(repr=False)
class View(Holder):
    """`added` are faces that the roll holds a given number of times, which may be an endless number."""

    kind = "list"
    rank = 6

    leaf: Leaf
    added: tuple[tuple[Value, Value], ...] = ()
    slices: Slices = ()
    mapping: FaceMap | None = None
    backwards: bool = False
    facts: tuple[Reply, ...] = ()

    def but(self, **changes: Value) -> View:
        return View(**vars(self) | changes)

    def __hash__(self) -> int:
        return hash((self.leaf, self.added, self.slices, tuple([fact.answer for fact in self.facts])))

    def inner(self) -> Iterator[Value]:
        return iter((self.leaf, self.added))

    def show(self) -> str:
        return "a list of rolls"

    def changed(self, changes: Changes) -> Value:
        new, added = changes.get(self.leaf, self.leaf), self.added and substitute(self.added, changes)
        if isinstance(new, Leaf):
            return self.but(leaf=new, added=added)
        fold, answer = new.fact
        if fold.kind == "list" and not self.added:
            chosen = positions(self.slices, self.leaf.source.size)
            if fold.mapping is None and fold.start <= chosen.start and chosen.stop <= fold.stop:
                answer = answer[chosen.start - fold.start : max(chosen.stop - fold.start, 0)]
                if self.mapping is not None:
                    answer = tuple([item for face in answer for item in self.mapping[face]])
                return answer[::-1] if self.backwards else answer
            if fold == Fold("list", chosen.start, chosen.stop, self.mapping):
                return answer[::-1] if self.backwards else answer
        return self.but(facts=(*self.facts, new.fact))

    def ask(self, question: str) -> Value:
        source = self.leaf.source
        # Past `reach` copies of an added face, one more can only land in the middle, where no cut falls.
        reach = 1 + sum(abs(end or 0) for cut in self.slices for end in cut)
        added = tuple((face, coercion.whole(n, "") if less(n, reach) else reach) for face, n in self.added)
        size = source.size + sum(count for _, count in added)
        chosen = positions(self.slices, size)
        further: Value = 0
        if len(positions(self.slices, size + 1)) > len(chosen):
            for (face, count), (_, taken) in zip(self.added, added):
                items = self.items[face]
                if question == "sum":
                    further = add(further, multiply(sum(items), subtract(count, taken)))
                elif question in ("list", "sorted") and count != taken:
                    added = tuple((face, coercion.whole(n, "")) for face, n in self.added)
                    chosen = positions(self.slices, source.size + sum(count for _, count in added))
        fold = Fold(question, chosen.start, chosen.stop, self.mapping, added)
        answer = self.answer_to(fold) if chosen else fold.empty
        return add(answer, further) if question == "sum" else answer

    def answer_to(self, fold: Fold) -> Value:
        for fact in self.facts:
            if fact.fold == fold:
                return fact.answer
        raise Question(self, fold)

    def settle(self) -> Value:
        return self.ask("list")[:: -1 if self.backwards else 1]

    @property
    def items(self) -> FaceMap:
        return self.leaf.source.unmapped if self.mapping is None else self.mapping

    def mapped(self, items_for: Callable[[Value], tuple[Value, ...]]) -> View | None:
        """A comprehension over this view, or `None` if it must be listed: a face that fails may not be in the roll."""
        flip = -1 if self.backwards else 1
        try:
            pairs = [(face, tuple([y for x in xs for y in items_for(x)[::flip]])) for face, xs in self.items.items()]
            mapping = FaceMap(pairs)
        except OddlyError as error:
            if isinstance(error, LimitError | Imprecise) or not (
                self.facts or self.slices or not self.leaf.source.size
            ):
                raise
            return None
        return None if next(specials_in(mapping.values()), None) else self.but(mapping=mapping)

    def tested(self, test: Callable[[Value], int], question: str) -> Value:
        marked = self.mapped(lambda x: (int(test(x)),))
        return NotImplemented if marked is None else marked.ask(question)

    def as_list(self, name: str, *arguments: Value) -> Value:
        items = self.items
        in_order_now = self.mapping is None and self.leaf.source.descending and items.comparable
        match name, *arguments:
            case ("len",) if items.one_each and not self.added:
                return len(positions(self.slices, self.leaf.source.size))
            case ("len",):
                return self.tested(lambda x: 1, "sum")
            case ("sum",) if items.kinds <= {int, Fraction, Truth}:
                view = self if Truth not in items.kinds else self.mapped(lambda x: (coercion.number(x, ""),))
                return view.ask("sum") if view else NotImplemented
            case ("count", value):
                return self.tested(lists.counted if value is lists.MISSING else lambda x: equal(x, value), "sum")
            case ("any",) | ("all",) | ("in", _):
                test = lists.counted if name != "in" else lambda x: equal(x, arguments[0])
                found = self.tested(test, "smallest" if name == "all" else "largest")
                return found if found is NotImplemented else TRUTHS[found[0] if found else name == "all"]
            case ("extreme", largest) if in_order_now:
                found = self.but(slices=(*self.slices, (0, 1) if largest else (-1, None))).ask("list")
                return found[0] if found else lists.maximum(()) if largest else lists.minimum(())
            case ("extreme", largest) if items.comparable:
                return (self.ask("largest" if largest else "smallest") or (NotImplemented,))[0]
            case ("item", int() as index) if items.one_each:
                return (self.sliced(index, index + 1 or None).ask("list") or (NotImplemented,))[0]
            case ("slice", int() | None as start, int() | None as stop, None | 1) if items.one_each:
                return self.sliced(start, stop)
            case ("slice", None, None, -1) | ("reversed",):
                return self.but(backwards=not self.backwards)
            case ("sorted",) if in_order_now:
                return self.but(backwards=True)
            case ("sorted",) if items.comparable:
                return self.ask("sorted")
        return NotImplemented

    def sliced(self, start: int | None, stop: int | None) -> View:
        if self.backwards:
            start, stop = (None if stop is None else -stop, -start if start else None) if stop != 0 else (0, 0)
        return self.but(slices=(*self.slices, (start, stop)))
