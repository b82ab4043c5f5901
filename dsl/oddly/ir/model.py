"""The model holds the top-level statements that involve chance. Each query runs those that it depends on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import count

from oddly.ir.graph import Function
from oddly.ir.nodes import ASKS, DECIDES, OBSERVES

LONG_MODEL = 64
_SERIALS = count()


class Fragment:
    """A fragment is one statement. It `replaces` variables whose old values are moot; its `own` were not rolls yet."""

    def __init__(self, function: Function, writes: Iterable[str], replaces: Iterable[str], own: set[str]) -> None:
        self.graph, self.span, self.serial = function.graph, function.span, next(_SERIALS)
        self.writes, self.replaces = frozenset(writes), frozenset(replaces)
        self.reads = frozenset(function.hidden) - own
        self.reads |= self.writes - self.replaces
        self.observes, self.decides, self.asks = (bool(function.effects & bit) for bit in (OBSERVES, DECIDES, ASKS))
        self.checked = False  # whether it has been run, so that its errors have been seen


class Model:
    def __init__(self, earlier: Model | None = None, fragment: Fragment | None = None) -> None:
        self.earlier, self.fragment = earlier, fragment
        self.observations: tuple[set[Fragment], ...] = earlier.observations if earlier else ()  # each with its support
        if earlier and fragment and fragment.observes:
            self.observations += (earlier.support(fragment),)

    def latest_first(self) -> Iterator[tuple[Model, Fragment]]:
        model = self
        while model.earlier and model.fragment:
            yield model.earlier, model.fragment
            model = model.earlier

    def behind(self, names: Iterable[str]) -> set[Fragment]:
        """The statements behind some variables are those that give them their values."""
        needed, fragments = set(names), set()
        for _, fragment in self.latest_first():
            if not needed:
                break
            if fragment.writes & needed:
                fragments.add(fragment)
                needed = needed - fragment.replaces | fragment.reads
        return fragments

    def support(self, fragment: Fragment) -> set[Fragment]:
        """The support of a statement that comes next is that statement and those behind it."""
        return self.behind(fragment.reads) | {fragment}

    def slice(self, names: Iterable[str], also: Iterable[Fragment] = ()) -> list[Fragment]:
        """A slice lists in order the statements behind these variables, with every observation that bears on them."""
        chosen = self.behind(names).union(also)
        while more := [support for support in self.observations if support & chosen and support - chosen]:
            chosen = chosen.union(*more)
        return sorted(chosen, key=lambda fragment: fragment.serial)

    def pruned(self, names: Iterable[str]) -> Model:
        """Statements that no longer bear on these variables are dropped, once they are most of a long model."""
        length = sum(1 for _ in self.latest_first())
        if length < LONG_MODEL or 2 * len(fragments := self.slice(names)) > length:
            return self
        return reduce(Model, fragments, NO_MODEL)


NO_MODEL = Model()
