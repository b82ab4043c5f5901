"""The top-level statements that involve chance. Each query runs those that it depends on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import count

from oddly.ir.graph import Function
from oddly.ir.nodes import ASKS, DECIDES, OBSERVES

LONG_MODEL = 64
_SERIALS = count()


class Fragment:
    """One statement. It `replaces` variables whose old values do not matter; its `own` were not rolls before it."""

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
        """The statements that give these variables their values."""
        needed, found = set(names), set()
        for _, fragment in self.latest_first():
            if not needed:
                break
            if fragment.writes & needed:
                found.add(fragment)
                needed = needed - fragment.replaces | fragment.reads
        return found

    def support(self, fragment: Fragment) -> set[Fragment]:
        """A statement that comes next, with those behind it."""
        return self.behind(fragment.reads) | {fragment}

    def slice(self, names: Iterable[str], also: Iterable[Fragment] = ()) -> list[Fragment]:
        """Those statements in order, with every observation that bears on them."""
        chosen = self.behind(names).union(also)
        while more := [support for support in self.observations if support & chosen and support - chosen]:
            chosen = chosen.union(*more)
        return sorted(chosen, key=lambda fragment: fragment.serial)

    def pruned(self, names: Iterable[str]) -> Model:
        """Without the statements that no longer bear on these variables, once those are most of a long model."""
        length = sum(1 for _ in self.latest_first())
        if length < LONG_MODEL or 2 * len(fragments := self.slice(names)) > length:
            return self
        return reduce(Model, fragments, NO_MODEL)


NO_MODEL = Model()
