"""Where Python would show a change through a second name, and Oddly would not, the program is refused.

Oddly's `xs.append(x)` gives `xs` a new list, where Python's changes an object that other variables may hold too. This
analysis follows Python's objects through a graph. At each change, every other variable that may hold the object
becomes *stale*, and it is an error to read a stale variable before it is given a new value. So a program that passes
has the answer that it would have in Python.

An assignment such as `xs[i] = v` is Oddly's own, and gives only `xs` a new value. But if `xs` is never again read as a
whole, it can only have been meant for a second name. Such a change is *stray*, and makes other local names stale too.

A function is summarised by what it changes of the objects that it was passed, and by how its result shares with them.
The top level is analysed one statement after another, but only once some statement makes a change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from oddly.analysis.dataflow import Dataflow
from oddly.analysis.sharing import ANY, SHAPE, VIEWED, Key, Pair, Place, Round, Sharing, key_of, routes
from oddly.base import OddlyError, Span, derived
from oddly.ir import core
from oddly.ir.effects import callees, reached_from
from oddly.ir.graph import Assign, Change, Function, Graph, Head, Return, Tally
from oddly.ir.loops import loops_of
from oddly.ir.nodes import TOP, Const, Expr, Var, fresh, shown_name
from oddly.values.value import kind

RESULT, PASSED = "#result", "#passed "
MOST_WAITING = 50  # statements, each of which keeps the old values that it read
SCALARS = ("truth", "whole", "number", "text", "keys")
FRESH = ("list", "map", "map of pairs", "copy", "as list", "range", "slice", "sorted", "+", "*")
VIEWS = ("listed", "keys", "values", "items", "enumerate", "zip", "reversed")
COPY = "Make the change and read it by one name, or let the other be a copy, as in `b = a.copy()`."
ONE_NAME = (
    "Oddly cannot follow a change through a second name. From that line on, use only the name that made the change. "
    "If the two are not meant to share anything, use `copy.deepcopy`."
)


class Facts(NamedTuple):
    """The `stale` variables each have the change that made them so."""

    pairs: frozenset[Pair] = frozenset()
    stale: Mapping[str, Span] = {}


class Summary(NamedTuple):
    """A function leaves these `pairs`, changes these places in its arguments, and `reads` these top-level variables."""

    pairs: frozenset[Pair] = frozenset()
    changes: frozenset[tuple[Place, bool]] = frozenset()  # each with whether it is stray
    reads: frozenset[str] = frozenset()


def read_too_late(name: str, span: Span, change: Span) -> OddlyError:
    if not name:
        hint = "To change a list in a loop, go through `xs.copy()`. To change its items, write `xs[i]` for each."
        return OddlyError(f"`{change.text}` changes something that is still in use here.", hint, span)
    message = f"`{name}` may hold what `{change.text}` changed on line {change.line}, so it has two readings."
    hint = f"Python would show that change here, but no value in Oddly changes. {COPY}"
    return OddlyError(message, ONE_NAME if span.source.python else hint, span)


class Step:
    """A step evaluates one instruction. Each value on the way has a place, or `None` if it can share nothing."""

    def __init__(self, analysis: Aliases, facts: Facts, moved: Expr | None = None) -> None:
        self.analysis, self.moved = analysis, moved
        self.sharing, self.stale = Sharing(facts.pairs), dict(facts.stale)
        self.temporaries: list[str] = []

    def facts(self) -> Facts:
        for name in self.temporaries:
            self.forget(name)
        return Facts(self.sharing.pairs(), self.stale)

    def forget(self, name: str) -> None:
        self.sharing.forget(name)
        self.stale.pop(name, None)

    def new(self, source: Place | None = None, *, moves: bool = False) -> Place:
        self.temporaries.append(name := fresh())
        self.put(Place(name), source, moves=moves)
        return Place(name)

    def put(self, target: Place, source: Place | None, *keys: Key, moves: bool = False) -> None:
        if source:
            self.sharing.put(target, source.at(*keys), moves=moves)

    def assign(self, name: str, source: Place | None) -> None:
        held = self.new(source)
        self.forget(name)
        self.put(Place(name), held, moves=True)
        self.forget(held.name)

    def read(self, name: str, span: Span) -> Place:
        if name in self.stale:
            raise read_too_late(shown_name(name), span, self.stale[name])
        if name.startswith(TOP):
            self.analysis.reads.add(name)
        return Place(name)

    def change(self, place: Place, span: Span, *, stray: bool, assigns: bool = False) -> None:
        graph = self.analysis.graph
        for holder in list(self.sharing.holders(place)):
            name, is_top = shown_name(holder.name), holder.name.startswith(TOP)
            is_seen = span.source.python and holder.path not in ((), (VIEWED,))  # as an item that is yet to come
            if (stray or assigns) and not (name or is_seen or holder.name.startswith(PASSED)):
                continue  # a loop goes on through the value that it began with
            if stray and (holder.name == place.name or (is_top and graph.owner)):
                continue
            if holder.name == place.name:
                hint = "Make each item afresh, as in `[[] for _ in range(3)]`, or put in a copy: `x.copy()`."
                raise OddlyError(f"`{span.text}` changes an item that may be in its list or map twice.", hint, span)
            if holder.name.startswith(PASSED):
                self.analysis.changes.add((holder.in_any_round(), stray))
            elif is_top and graph.owner:
                raise changes_the_top_level(name, span)
            else:
                self.stale[holder.name] = span

    def value(self, expr: Expr) -> Place | None:
        place = self.unmoved(expr)
        return self.new(place, moves=True) if expr is self.moved else place

    def unmoved(self, expr: Expr) -> Place | None:
        match expr:
            case Var(name=name):
                return self.read(name, expr.span)
            case Const(name=str(name), value=value) if kind(value) in ("list", "map", "set", "function"):
                return self.read(TOP + name, expr.span)
            case core.Op():
                return self.operation(expr)
            case core.Call():
                return self.call(expr)
            case core.Let(name=name, value=value, body=body):
                self.bind(name, self.value(value))
                return self.value(body)
            case core.Query() | core.Recipe():  # what these change stays inside them
                inner = Step(self.analysis, Facts(self.sharing.pairs(), self.stale))
                for part in expr.parts:
                    inner.value(part)
                return None
            case core.Reference(function=function):
                self.analysis.summary(function)
                return None
            case core.If() | core.Given():
                self.value(expr.parts[0])
                result = self.new()
                for side in [self.new(self.value(part)) for part in expr.parts[1:]]:
                    self.put(result, side, moves=True)
                return result
            case core.Each(gather=gather, name=name, items=items, body=body):
                result, source = self.new(), self.value(items)
                for item in (source and source.at(ANY), None):  # the second round finds what every round shares
                    self.bind(name, item)
                    self.put(result.at(ANY), self.value(body), *[ANY] * (gather != "items"))
                return result
            case core.Repeat(count=count, body=body):
                self.value(count)
                result = self.new()
                for _ in range(2):
                    self.put(result.at(ANY), self.value(body))
                return result
        result = self.new()
        for source in [self.value(part) for part in expr.parts]:
            is_list = isinstance(expr, core.Draw | core.Deal | core.Pooled)
            self.put(result.at(ANY) if is_list else result, source, ANY)
            if isinstance(expr, core.CallValue):
                self.put(result, source)
        return result

    def bind(self, name: str, source: Place | None) -> None:
        self.temporaries.append(name)
        self.assign(name, source)

    def operation(self, expr: core.Op) -> Place | None:
        name, row = expr.name, expr.operation
        sources = [self.value(operand) for operand in expr.operands]
        first = sources[0] if sources else None
        if name == "item":
            return first and first.at(self.analysis.key_of(expr.operands[1]))
        if name in ("unpack", "force", "positive"):
            return first
        if not any(sources) or (row.gives in SCALARS and name != "keys"):
            return None
        result = self.new()
        if name == "deep copy":  # which shares nothing with the original, but has twice whatever that has twice
            for a, b in list(self.sharing.of.get(self.new(first, moves=True).name, ())):
                if a.name == b.name:
                    self.sharing.add(result.at(*a.path), result.at(*b.path))
            return result
        if name in VIEWS:
            for source in sources:
                self.put(result.at(VIEWED), source, SHAPE)
                self.put(result.at(VIEWED), source, VIEWED)
        for place, (source, word) in enumerate(zip(sources, row.words(len(sources)))):
            for to, out in routes(expr, place, word):
                self.put(result.at(*to), source, *out)
        return result

    def call(self, expr: core.Call) -> Place | None:
        function, summary = expr.function, self.analysis.summary(expr.function)
        places = {name: self.value(argument) for name, argument in zip(function.parameters, expr.arguments)}
        passed = {PASSED + name: self.new(x) for name, x in places.items()}
        for changed, stray in sorted(summary.changes, key=repr):
            name = changed.name.removeprefix(PASSED)
            if not stray and expr.arguments[function.parameters.index(name)] is function.defaults.get(name):
                hint = f"Make its default `none`, and begin with `if {name} == none {{ {name} = ... }}`."
                hint = "Make it afresh in the function." if expr.span.source.python else hint
                raise OddlyError(f"`{function.name}` would change the default of `{name}`.", hint, expr.span)
            own = places[name] if name in function.changed else None
            self.change((own or passed[changed.name]).at(*changed.path), expr.span, stray=stray)
            self.stale.pop(passed[changed.name].name, None)
            if any(other.name in self.stale for other in passed.values()) or (own and own.name in summary.reads):
                raise OddlyError(
                    f"`{function.name}` changes `{name}`, and may hold it by a second name.", COPY, expr.span
                )
        for name in summary.reads:
            self.read(name, expr.span)
        for name in function.changed:  # what is given back is about to replace the place that it came from
            self.forget(passed[PASSED + name].name)
        passed |= {PASSED + name: self.new(places[name], moves=True) for name in function.changed}
        result = self.new()
        for a, b in summary.pairs:
            if a.name == b.name == RESULT:
                self.sharing.add(result.at(*a.path), result.at(*b.path))
            elif a.name == RESULT:
                self.put(part := self.new(), passed.get(b.name, Place(b.name)), *b.path)
                self.put(result.at(*a.path), part, moves=True)
                self.forget(part.name)
        return result


def changes_the_top_level(name: str, span: Span) -> OddlyError:
    hint = f"Work on a copy, as in `own = {name}.copy()`, or pass `{name}` as a parameter."
    return OddlyError(f"`{span.text}` would change the top-level variable `{name}` from inside a function.", hint, span)


class Aliases(Dataflow[Facts]):
    def __init__(self, graph: Graph, summary: Callable[[Function], Summary]) -> None:
        super().__init__(graph)
        self.summary, self.end = summary, Facts()
        heads = (x.value.parts for x in graph.code if isinstance(x, Head))
        self.counters = {name for parts in heads for counter in parts[-1:] for name in counter.free}
        self.changes, self.reads = set[tuple[Place, bool]](), set[str]()

    def key_of(self, expr: Expr) -> Key:
        return Round(expr.name, is_past=False) if isinstance(expr, Var) and expr.name in self.counters else key_of(expr)

    def join(self, a: Facts, b: Facts) -> Facts:
        return Facts(a.pairs | b.pairs, {**b.stale, **a.stale})

    def transfer(self, place: int, fact: Facts) -> Iterable[tuple[int, Facts]]:
        instruction, changes = self.graph.code[place], self.graph.changes
        change = changes.get(place)
        taking = following if (following := changes.get(place + 1)) and following.takes else None
        step = Step(self, fact, x.old if (x := change or taking) else None)
        if not isinstance(instruction, Assign):
            value = step.value(instruction.value)
            if isinstance(instruction, Return):
                step.assign(RESULT, value)
                pairs = frozenset((a.in_any_round(), b.in_any_round()) for a, b in step.facts().pairs)
                self.end = self.join(self.end, Facts(pairs, step.stale))
        elif instruction.name in self.counters:
            step.value(instruction.value)
            step.sharing = step.sharing.after_round(
                instruction.name, goes_on=instruction.name in instruction.value.free
            )
        elif change:
            self.update(step, instruction.name, change, stray=place in stray_changes(self.graph))
        else:
            value = step.value(instruction.value)
            if value and place in self.graph.key_loops:  # a key cannot be changed, so only the map's shape counts
                keys, value = value, step.new()
                step.put(value.at(VIEWED), keys, VIEWED)
            step.assign(instruction.name, None if isinstance(instruction, Tally) else value)
        after = step.facts()
        return [(target, after) for target in instruction.targets]

    def update(self, step: Step, name: str, change: Change, *, stray: bool) -> None:
        place = step.read(name, change.span).at(*map(self.key_of, change.keys))
        new = step.new(step.value(change.new))
        if change.shared or stray:  # an assignment changes what the item is in
            changed = place._replace(path=place.path[: len(change.keys) - change.assigns])
            step.change(changed, change.span, stray=stray, assigns=change.assigns)
        if change.shared:
            step.sharing.shuffle(place)
        step.put(place, new, moves=True)


class Summaries:
    """The summaries of functions that call each other start empty, and are worked out again until none grows."""

    def __init__(self) -> None:
        self.open: dict[Function, Summary] = {}

    def __call__(self, function: Function) -> Summary:
        if function in self.open:
            return self.open[function]
        if kept := _kept(function):
            return kept[0]
        self.open[function] = Summary()
        while (summary := self.summarised(function)) != self.open[function] and function.recursive:
            self.open[function] = summary
        del self.open[function]
        if not function.recursive or not any(other.recursive for other in self.open):
            kept.append(summary)
        return summary

    def summarised(self, function: Function) -> Summary:
        analysis = Aliases(function.graph, self)
        start = Sharing((Place(name), Place(PASSED + name)) for name in function.parameters)
        analysis.solve({function.graph.start: Facts(start.pairs())})
        outside = (RESULT, PASSED, TOP)
        pairs = frozenset((a, b) for a, b in analysis.end.pairs if a.name == RESULT and b.name.startswith(outside))
        return Summary(pairs, frozenset(analysis.changes), frozenset(analysis.reads))


_kept: Callable[[Function], list[Summary]] = derived(lambda function: [])


@derived
def stray_changes(graph: Graph) -> set[int]:
    """The result has the place of each assignment to an item of a borrowed variable that is then read only by item."""
    given = (x for place, x in enumerate(graph.code) if isinstance(x, Assign) and place not in graph.changes)
    borrowed = {x.name for x in given if not isinstance(x.value, Const | core.Each) and not core.is_op(x.value, *FRESH)}
    borrowed |= set(graph.owner.parameters) if graph.owner else set()
    found = set()
    for place, change in graph.changes.items():
        [name] = graph.code[place].writes
        if name in borrowed and not change.shared and not change.span.source.library:
            is_kept = name.startswith(TOP) and not any(place in loop.inside for loop in loops_of(graph).values())
            later = graph.reachable(graph.code[place].targets)
            values = (graph.changes[p].new if p in graph.changes else graph.code[p].value for p in later)
            if not is_kept and not any(_reads_whole(value, name, len(change.keys)) for value in values):
                found.add(place)
    return found


def _reads_whole(expr: Expr, name: str, depth: int) -> bool:
    """This says whether the expression reads the variable by fewer keys than `depth`."""
    keys: list[Expr] = []
    while core.is_op(expr, "item", "get", "len"):
        expr, *more = expr.parts
        keys += more[:1] or [Const(expr.span, None)]
    if isinstance(expr, Var):
        return (expr.name == name and len(keys) < depth) or any(_reads_whole(key, name, depth) for key in keys)
    return any(_reads_whole(part, name, depth) for part in (*keys, *expr.parts))


def makes_changes(graph: Graph) -> bool:
    return _has_changes(graph) or any(map(_leads_to_changes, callees(graph)))


def _has_changes(graph: Graph) -> bool:
    return any(change.shared or place in stray_changes(graph) for place, change in graph.changes.items())


@derived
def _leads_to_changes(function: Function) -> bool:
    return any(_has_changes(reached.graph) for reached in reached_from({function}))


class History:
    """A history is the statements that the top level has run. What they leave shared is worked out when it matters."""

    def __init__(self, previous: History | None, graph: Graph) -> None:
        self.previous, self.graph = previous, graph
        self.known: Facts | None = None
        self.waiting: int = previous.waiting + 1 if previous and not previous.known else 1
        if self.waiting > MOST_WAITING:
            self.facts()

    def facts(self) -> Facts:
        chain: list[History] = []
        link: History | None = self
        while link and not link.known:
            chain.append(link)
            link = link.previous
        facts = link.known if link and link.known else Facts()
        for link in reversed(chain):
            analysis = Aliases(link.graph, Summaries())
            analysis.solve({link.graph.start: Facts(facts.pairs)})
            pairs = (pair for pair in analysis.end.pairs if all(place.name.startswith(TOP) for place in pair))
            stale = {name: span for name, span in analysis.end.stale.items() if name.startswith(TOP)}
            link.known, link.previous = (facts := Facts(frozenset(pairs), stale)), None
        return facts
