"""What a teacher gives is told from what a pupil must find, by how the program is written. A doubt means an answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from oddly.display.entries import Entry
from oddly.lower.forms import NOT_QUERIES
from oddly.lower.names import FORMS
from oddly.results.distribution import DistributionData
from oddly.results.result import PRINTED, PlotData, Result, one_line
from oddly.syntax import tree
from oddly.syntax.idioms import SYNONYMS

QUERIES = {name for name in (*FORMS, *SYNONYMS) if SYNONYMS.get(name, name) in set(FORMS) - set(NOT_QUERIES)}
READERS = ("keys", "values", "items", "get", "count", "index", "total", "copy")  # methods that change nothing
DATA = (tree.Literal, tree.ListOf, tree.MapOf, tree.SetOf, tree.Range, tree.Unary)


class Givens:
    """This follows a program's statements in turn, starting from the names that were `given` from outside.

    A name in `written` holds what was typed in, and one in `asked` may rest on a query. In one that is `shaped`, so
    may the keys. Those in `changers` are functions that may change their arguments, and those in `shown` are on the
    page already.
    """

    def __init__(self, statements: Iterable[tree.Node], given: Iterable[str]) -> None:
        self.written, self.asked = set(given), set(QUERIES)
        self.shaped, self.changers, self.shown = set[str](), set[str](), set[str]()
        self.uses = Counter(name for x in statements if not _only_shows(x) for name in _names(_read_by(x)))

    def judged(self, entry: Entry) -> Entry:
        if not isinstance(statement := entry.statement, tree.Node):
            return entry
        results = [(span, entry.node_at(span), result) for span, result in entry.results]
        shown = results if isinstance(statement, tree.Show) else []
        given = {span: node for span, node, result in shown if self._is_given(node, result)}
        data = [column for _, node, result in shown for column in self._plotted(node, result)]
        rolled = [node for _, node, result in results if node and isinstance(result.value, DistributionData)]
        tells = self._has_answers_for_labels(statement, rolled)
        self._follow(statement, is_shaped=tells)
        self.shown |= {node.name for node in given.values() if isinstance(node, tree.Name)}
        return entry._replace(given=list(given), data=data, tells=tells)

    def _follow(self, statement: tree.Node, *, is_shaped: bool) -> None:
        is_data = isinstance(statement, tree.Assign) and not statement.operator and self._is_data(statement.value)
        asks = self.asked & _telling(_read_by(statement))
        changed = {*dict(tree.targets_of([statement])), *self._changed_by(statement)}
        match statement:
            case tree.Define(name=name):
                inner = (x for x in tree.walk(statement) if isinstance(x, tree.Assign))
                if any(self._changed_by(statement)) or any(isinstance(x.target, tree.Index) for x in inner):
                    self.changers.add(name)
                changed, is_shaped = {name}, False
            case tree.Use():
                self.written.clear()
            case tree.Assign(target=tree.Name(name=name), operator=None):
                self.asked.discard(name)
                self.shaped.discard(name)
        self.written = self.written | changed if is_data else self.written - changed
        self.asked |= changed if asks else set()
        self.shaped |= changed if is_shaped else set()
        self.shown -= changed

    def _is_given(self, node: tree.Node | None, result: Result) -> bool:
        """The `result` of this `node` is part of the question if it only shows data that the program goes on to use.

        A lone number or text could be an answer that was typed in, and so could a list that nothing reads.
        """
        if result.kind == PRINTED and isinstance(node, tree.Template | tree.Literal):
            names = [x.name if isinstance(x, tree.Name) else "" for x in tree.parts_of(node)]
            is_wording = bool(names) or result.value.rstrip().endswith("?")
            return is_wording and all(name in self.written and self.uses[name] for name in names)
        if isinstance(node, tree.Name) and node.name in self.written:
            is_collection = isinstance(result.value, tuple | frozenset | Mapping)
            return _is_table_of_counts(result.value) or (is_collection and self.uses[node.name] > 0)
        return isinstance(node, tree.MapOf) and self._is_data(node) and _is_table_of_counts(result.value)

    def _plotted(self, node: tree.Node | None, result: Result) -> Iterator[Any]:
        """The lists and tallies that a plot is drawn from are yielded, if they were typed in and are not yet shown."""
        if not (isinstance(node, tree.Call) and isinstance(result.value, PlotData)):
            return
        arguments, subject = [x for x in node.arguments if x.name != "at_least"], result.value.subject.value
        for name, x in arguments:
            column = subject.get(name or one_line(x.span.text)) if len(arguments) > 1 else subject
            if self._is_data(x) and x.span.text not in self.shown and (isinstance(column, tuple) or _is_tally(column)):
                self.shown.add(x.span.text)
                yield column

    def _has_answers_for_labels(self, statement: tree.Node, rolled: Sequence[tree.Node]) -> bool:
        """This is so if a query decides which results, rows or branches a statement has, or what is `rolled` in it."""
        deciding = list(rolled)
        for node in tree.walk(statement):
            match node:
                case tree.If(condition=x) | tree.While(condition=x) | tree.For(items=x):
                    deciding.append(x)
                case tree.Comprehension(key=tree.Node() as key, clauses=clauses):
                    deciding += [key, *(x for clause in clauses for x in (clause.items, *clause.conditions))]
                case tree.MapOf(pairs=pairs):
                    deciding += [key for key, _ in pairs]
                case tree.Assign(target=tree.Index(key=key)):
                    deciding.append(key)
                case tree.Call(function=tree.Name(name="tree" | "dist" | "compare"), arguments=arguments):
                    deciding += [x for _, x in arguments]
                case tree.Call(function=tree.Name(name="explain"), arguments=arguments):  # whose steps may have tables
                    calls = (x for x in tree.walk([x for _, x in arguments]) if isinstance(x, tree.Call))
                    deciding += [x for call in calls if call.function.name in QUERIES for _, x in call.arguments]
        bound = {name for x in tree.walk(statement) if isinstance(x, tree.Clause) for name in tree.roots_of(x.target)}
        return bool((self.asked - bound) & _telling(deciding) or self.shaped & _names(_read_by(statement)))

    def _is_data(self, node: tree.Node) -> bool:
        match node:
            case tree.Name(name=name):
                return name in self.written
            case tree.Binary(operator="/", left=tree.Literal(), right=tree.Literal()):
                return True
            case tree.Call(function=tree.Name(name="read_csv")):
                return True
        return isinstance(node, DATA) and all(map(self._is_data, tree.parts_of(node)))

    def _changed_by(self, statement: tree.Node) -> Iterator[str]:
        for node in tree.walk(statement):
            if isinstance(node, tree.Method) and node.name not in READERS:
                yield from tree.roots_of(node.receiver)
            elif isinstance(node, tree.Call) and node.function.name in self.changers:
                yield from (name for argument in node.arguments for name in tree.roots_of(argument.value))


def _read_by(statement: tree.Node) -> list[tree.Node]:
    is_plain = isinstance(statement, tree.Assign) and isinstance(statement.target, tree.Name) and not statement.operator
    return tree.parts_of(statement)[is_plain:]


def _names(nodes: Sequence[tree.Node]) -> set[str]:
    return {node.name for node in tree.walk(nodes) if isinstance(node, tree.Name)}


def _telling(nodes: Sequence[tree.Node]) -> set[str]:
    """The names are those that outcomes can depend on. A flip is true or false, whatever its chance."""
    flips = (x for x in tree.walk(nodes) if isinstance(x, tree.Call) and x.function.name == "flip")
    return {x.name for x in {*tree.walk(nodes)} - {*tree.walk(list(flips))} if isinstance(x, tree.Name)}


def _only_shows(statement: tree.Node) -> bool:
    """A statement only shows things if it is a name, or prints names and text."""
    calls = {x.function.name for x in tree.walk(statement) if isinstance(x, tree.Call)}
    kinds = (tree.Show, tree.Name, tree.Call, tree.Template, tree.Literal)
    return calls <= {"print"} and all(isinstance(x, kinds) for x in tree.walk(statement))


def _is_tally(value: object) -> bool:
    return isinstance(value, Mapping) and {*map(type, value.values())} == {int}


def _is_table_of_counts(value: object) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(map(_is_tally, value.values()))
