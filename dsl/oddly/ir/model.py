"""The model holds the top-level statements that involve chance. Each query runs those that it depends on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import count

from oddly.base import cached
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
        self.checked = False  # whether it has been run, so that its errors have been seen, or is proved to have none
        self.sources: set[Fragment] = set()  # the statements that give it what it reads, once it is in a model


def reached(starts: Iterable[Fragment], neighbours: Callable[[Fragment], Iterable[Fragment]]) -> set[Fragment]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found


def with_sources(fragments: Iterable[Fragment]) -> set[Fragment]:
    """The result has these statements and all those behind them."""
    return reached(fragments, lambda fragment: fragment.sources)


class Index:
    """An index has the `latest` statement to write each variable. For each statement that is an observation or is
    behind one, it also has the `readers` of which the same is true.
    """

    def __init__(self, fragments: Iterable[Fragment]) -> None:
        self.latest: dict[str, Fragment] = {}
        self.readers: dict[Fragment, list[Fragment]] = {}
        for fragment in fragments:
            self.add(fragment)

    def add(self, fragment: Fragment) -> None:
        self.latest |= dict.fromkeys(fragment.writes, fragment)
        if fragment.observes:
            observed = reached([fragment], lambda reader: (x for x in reader.sources if x not in self.readers))
            self.readers |= {reader: [] for reader in observed}
            for reader in observed:
                for source in reader.sources:
                    self.readers[source].append(reader)


class Model:
    """A model is an `earlier` one and one more statement. It takes over the index of the earlier one, which makes
    another in the rare event that it is asked again.
    """

    def __init__(self, earlier: Model | None = None, fragment: Fragment | None = None) -> None:
        self.earlier, self.fragment = earlier, fragment
        if earlier and fragment:
            fragment.sources = earlier.writers(fragment.reads)
            if earlier.fragment:  # the empty model is shared between sessions, so it keeps its index
                self.index = vars(earlier).pop("index")
                self.index.add(fragment)

    @cached
    def index(self) -> Index:
        return Index(reversed([fragment for _, fragment in self.latest_first()]))

    def latest_first(self) -> Iterator[tuple[Model, Fragment]]:
        model = self
        while model.earlier and model.fragment:
            yield model.earlier, model.fragment
            model = model.earlier

    def writers(self, names: Iterable[str]) -> set[Fragment]:
        """The writers of some variables are the last statement to write each."""
        latest = self.index.latest
        return {latest[name] for name in names if name in latest}

    def behind(self, names: Iterable[str]) -> set[Fragment]:
        """The statements behind some variables are those that give them their values."""
        return with_sources(self.writers(names))

    def slice(self, names: Iterable[str], also: Iterable[Fragment] = ()) -> list[Fragment]:
        """A slice lists in order the statements behind these variables, with every observation that bears on them."""
        readers = self.index.readers
        chosen = reached([*self.writers(names), *also], lambda x: (*x.sources, *readers.get(x, ())))
        return sorted(chosen, key=lambda fragment: fragment.serial)

    def pruned(self, names: Iterable[str]) -> Model:
        """Statements that no longer bear on these variables are dropped, once they are most of a long model."""
        length = sum(1 for _ in self.latest_first())
        if length < LONG_MODEL or 2 * len(fragments := self.slice(names)) > length:
            return self
        return reduce(Model, fragments, NO_MODEL)


NO_MODEL = Model()
