"""A program's top level is run one statement at a time.

What involves no chance is worked out at once, and its variables are known values from then on. What does is added to
the model, for later queries to run.
"""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from oddly.analysis.aliases import History, makes_changes
from oddly.analysis.chances import chances_in, is_best_chance
from oddly.analysis.ranges import ANY, range_of
from oddly.analysis.symbols import reads_symbol
from oddly.base import OddlyError, Source, Span, budget
from oddly.engine import laws, sweeps
from oddly.engine.graphs import law_of_graph
from oddly.engine.queries import dispatch, symbols
from oddly.engine.queries.offers import checking
from oddly.engine.queries.outcomes import certain, checked_law, outcome_of
from oddly.engine.recalls import recalling
from oddly.engine.run import current
from oddly.engine.unread import in_doubt
from oddly.ir import core
from oddly.ir.graph import Graph
from oddly.ir.model import Fragment, Model
from oddly.ir.nodes import TOP, Const, Expr, Var, fresh, is_chancy, shown_name
from oddly.lint.linter import Linter
from oddly.lower import changes
from oddly.lower.decimals import has_decimals
from oddly.lower.experiments import experiment, graph_of
from oddly.lower.linker import Lowered
from oddly.lower.names import Known, Names, Rolled
from oddly.lower.units import as_test, lower_expression, lower_statement, printed, shows_or_asks, view_of
from oddly.maths import summaries
from oddly.syntax import tree
from oddly.syntax.files import find_program, is_python_file, read_program
from oddly.syntax.parser import parse
from oddly.values import coercion, lists
from oddly.values.notation import brief
from oddly.values.value import ATOMS, UNSET, AbstractValue, Value, kind

SETTLED = "#settled"  # the variable for the value of an expression that has made changes


class Shown(NamedTuple):
    """This is one result of a program. Its `value` is a table if it involves chance, and a probability may be a count
    `out_of` a total. A sweep has `axes`. The result comes from the `graph`, in this `round` of any loops.
    """

    span: Span
    value: Value
    style: str
    out_of: int | None
    axes: tuple[str, ...] = ()
    graph: Callable[[], Graph] | None = None
    round: str | None = None


class Leave(Exception):
    """A `break` or `continue` raises this in a loop that is being run one statement at a time."""

    def __init__(self, done: bool) -> None:
        self.done = done


class TopLevel:
    def __init__(self, names: Names, lowered: Lowered, paths: Sequence[str]) -> None:
        self.variables, self.definitions = dict(names.variables), dict(names.definitions)
        self.names = names._replace(variables=self.variables, definitions=self.definitions)
        self.lowered, self.paths, self.linter = lowered, paths, Linter()
        self.results: list[Shown] = []
        self.report: Callable[[Shown], None] = self.results.append  # which gets each result as soon as it is known
        self.rounds: list[str] = []  # of the loops that are being run in turn
        self.using: list[str] = []
        self.last: tree.Statement | None = None  # of the input

    def run(self, program: tree.Block) -> list[Shown]:
        self.program(program)
        for name in [name for name in self.variables if not shown_name(name)]:
            del self.variables[name]
        for fragment in in_doubt(self.names.model):  # its errors count even though nothing has asked about it
            self.check(fragment)
        rolled = (TOP + name for name, binding in self.names.variables.items() if not isinstance(binding, Known))
        self.names = self.names._replace(model=self.names.model.pruned(rolled))
        return self.results

    def check(self, fragment: Fragment) -> None:
        budget().place = fragment.span
        graph = experiment(self.names.model.slice((), [fragment]), Const(fragment.span, None))

        def run() -> Value:
            return summaries.Conditioned(checked_law(graph, {}))

        try:
            self.by_cases(graph, lambda: checking(partial(recalling, run)) and None)
        except OddlyError as error:
            raise error.at(fragment.span) from None

    def by_cases(self, graph: Graph, attempt: Callable[[], Value]) -> Value:
        """The `attempt` runs this graph. It is made once for each case of the symbols, if the graph reads any."""
        is_symbolic = self.names.symbolic and reads_symbol(graph)
        return symbols.in_cases(attempt, self.names.assumed) if is_symbolic else attempt()

    def outcome(self, expr: Expr) -> Value:
        attempt = partial(outcome_of, expr, self.names.model, {})
        return self.by_cases(graph_of(expr, self.names.model), attempt) if self.names.symbolic else attempt()

    def program(self, statements: tree.Block) -> None:
        """The statements of an input or a used file run in order, and may not override a value that was given."""
        for statement in statements:
            if any(self.names.given):
                self.names = self.names._replace(given=self.names.given.after(statement, self.definitions))
            self.last = statements[-1]
            self.block((statement,))

    def block(self, block: tree.Block) -> None:
        for statement in block:
            budget().begin(statement.span)
            try:
                self.statement(statement)
            except OddlyError as error:
                raise error.at(statement.span) from None

    def statement(self, node: tree.Statement) -> None:
        top = view_of(self.names)
        match node:
            case tree.Define():
                self.variables.pop(node.name, None)
                self.definitions[node.name] = node
            case tree.Show() if changes.is_pass(top, node):
                pass
            case tree.Show(value=tree.Call(function=tree.Name(name="print")) as call) if not top.is_own("print"):
                for label, value in printed(call):
                    self.show(self.settled(value), label, prints=not label)
            case tree.Show(value=value) if changes.is_silent(top, value, is_last=node is self.last):
                self.whole(node)
            case tree.Show(value=value):
                self.show(self.settled(value))
            case tree.If(condition=condition) if changes.has_changes(top, condition):
                self.statement(replace(node, condition=self.settled(as_test(condition))))
            case tree.Use(path=path):
                self.use(path, node.span)
            case tree.Digits():
                pass  # in a file that is used, whose user says what is wanted
            case tree.Symbol():
                self.declare(node)
            case tree.Break() | tree.Continue():
                raise Leave(isinstance(node, tree.Break))
            case tree.If(condition=condition) if (holds := self.known(as_test(condition))) is not NotImplemented:
                self.block(node.then if coercion.truth(holds) else node.otherwise)
            case tree.While() | tree.For() if shows_or_asks(node, self.names, self.lowered) and self.in_turn(node):
                pass
            case _:
                self.whole(node)

    def settled(self, node: tree.Expression) -> tree.Expression:
        """Any changes in an expression are made now. The result stands for its value."""
        if not changes.has_changes(view_of(self.names), node):
            return node
        self.whole(tree.Assign(node.span, value := tree.Name(node.span, SETTLED), None, node))
        return value

    def follow(self, graph: Graph, written: Iterable[str]) -> None:
        """The history takes in a graph that may change or share a value, and what it makes stale cannot be read."""
        if (changing := makes_changes(graph)) or any(map(self.may_share, written)):
            self.names = self.names._replace(history=(history := History(self.names.history, graph)))
            for name, change in history.facts().stale.items() if changing else ():
                if self.may_share(name := name.removeprefix(TOP)):
                    self.variables[name] = Rolled(stale=change)

    def may_share(self, name: str) -> bool:
        binding = self.variables.get(name)
        return type(binding.value) not in ATOMS if isinstance(binding, Known) else binding is not None

    def lower(self, node: tree.Expression) -> Expr:
        graph = lower_expression(node, self.names, self.lowered)
        self.follow(graph, ())
        self.linter.statement(graph, node.span, self.names.model)
        return graph.code[0].value

    def known(self, node: tree.Expression) -> Value:
        """The result is the value of the expression, or `NotImplemented` if it involves chance."""
        return NotImplemented if changes.has_changes(view_of(self.names), node) else self.value_of(self.lower(node))

    def value_of(self, expr: Expr) -> Value:
        if is_chancy(expr):
            return NotImplemented
        value = self.outcome(expr)
        if self.names.assumed and kind(value) == "cases" and len(value.cases) == 1:
            value = value.cases[0].value
        hangs_on_a_symbol = isinstance(value, AbstractValue) and value.kind in ("cases", "truth")
        return NotImplemented if hangs_on_a_symbol else value

    def show(self, node: tree.Expression, label: Span | None = None, *, prints: bool = False) -> None:
        expr = self.lower(node)
        if isinstance(node, tree.Comprehension) and node.key and is_chancy(expr.parts[0].parts[-1]):
            hint = f"Write `dist({node.element.span.text})` for a table of each, or `E(...)` for the means."
            message = "This sweep has random values, so it would be one joint roll of them all."
            raise OddlyError(message, hint, node.span)
        value = self.outcome(expr)
        if not self.using:
            style = "printed" if prints and type(value) is str else dispatch.style_of(expr)
            out_of, graph = current().out_of if style == "P" else None, partial(graph_of, expr, self.names.model)
            style, axes = "best chance" if is_best_chance(expr) else style, sweeps.axes_of(node, self.names)
            self.report(Shown(label or node.span, value, style, out_of, axes, graph, ", ".join(self.rounds) or None))

    def whole(self, node: tree.Statement) -> None:
        fragment, written, chancy = lower_statement(node, self.names, self.lowered)
        if fragment.decides:
            raise laws.stray_decision()
        self.linter.statement(fragment.graph, node.span, self.names.model, fragment.writes)
        if makes_changes(fragment.graph):
            History(self.names.history, fragment.graph).facts()  # it is refused before it is run
        if chancy:
            self.variables |= written
            self.follow(fragment.graph, written)
            self.names = self.names._replace(model=Model(self.names.model, fragment))
            return
        subject = core.Op(node.span, "list", tuple(Var(node.span, TOP + name) for name in written))
        values = self.run_now(node.span, experiment([fragment], subject))
        if isinstance(node, tree.Assert) and isinstance(values, AbstractValue):
            self.names = self.names._replace(assumed=(*self.names.assumed, values))
        parts = values.each(len(written)) if isinstance(values, AbstractValue) else values  # type: ignore[attr-defined]
        chances, decimals = chances_in(fragment.graph, {}), has_decimals(fragment.graph, self.names)
        for name, value in zip(written, parts):
            if value is not UNSET:
                known = Known(value, bool(chances.get(TOP + name)), written[name].sort, decimals)
                self.variables[name] = sweeps.assigned(node, known, self.names)
        self.follow(fragment.graph, written)

    def run_now(self, span: Span, graph: Graph) -> Value:
        return self.by_cases(graph, lambda: certain(law_of_graph(graph, {})))

    def in_turn(self, node: tree.While | tree.For) -> bool:
        """A loop whose course involves no chance is run round by round. The result says whether this one was."""
        node = changes.by_keys(view_of(self.names), node) if isinstance(node, tree.For) else node
        self.linter.varying |= dict.fromkeys(dict(tree.targets_of([node])), ANY)
        rounds = self.rounds_of(node)
        if rounds is None:
            return False
        name = node.target.name if isinstance(node, tree.For) and isinstance(node.target, tree.Name) else None
        if name and type(rounds) is tuple and name not in dict(tree.targets_of(node.body)):
            self.linter.varying[name] = range_of(rounds).elements
        held = self.held(node, rounds) if isinstance(node, tree.For) and type(rounds) is tuple else None
        for done, item in enumerate(rounds):
            budget().need_states(done * 100, "This loop", "steps")
            if isinstance(node, tree.For):
                span = node.items.span
                value = tree.Index(span, held, tree.Literal(span, done)) if held else tree.Literal(span, item)
                self.whole(tree.Assign(node.span, node.target, None, value))
            elif (holds := self.known(as_test(node.condition))) is NotImplemented:
                self.whole(node)
                break
            elif not coercion.truth(holds):
                break
            self.rounds.append(self.name_of_round(node) or f"round {done + 1}")
            try:
                self.block(node.body)
            except Leave as leave:
                if leave.done:
                    break
            finally:
                self.rounds.pop()
            if held:
                self.lower(held)  # which is refused if the round has changed the list
        return True

    def held(self, node: tree.For, rounds: tuple[Value, ...]) -> tree.Name | None:
        """The items of a loop that could be changed are put in a variable, so that the history follows them."""
        top, plain = view_of(self.names), ATOMS.issuperset(map(type, rounds))
        if not changes.source_of(node) or (plain and not changes.has_changes(top, node)):
            return None
        is_map = kind(self.known(node.items)) == "map"
        items = tree.Lowered(node.items.span, core.op("keys" if is_map else "listed", self.lower(node.items)))
        self.whole(tree.Assign(node.span, name := tree.Name(node.items.span, fresh()), None, items))
        return name

    def name_of_round(self, node: tree.While | tree.For) -> str:
        targets = tree.roots_of(node.target) if isinstance(node, tree.For) else ()
        names = [name for name in targets if shown_name(name) not in ("", "_")]
        return ", ".join(f"{name} = {brief(x.value)}" for name in names if isinstance(x := self.variables[name], Known))

    def rounds_of(self, node: tree.While | tree.For) -> Iterable[Value] | None:
        if isinstance(node, tree.While):
            return itertools.repeat(None)
        if changes.has_changes(view_of(self.names), node.items):
            return None
        items = self.lower(node.items)
        values = [self.value_of(end) for end in (items.parts if core.is_op(items, "range") else [items])]
        if any(value is NotImplemented for value in values):
            return None
        if len(values) == 1:
            return coercion.items(values[0], "What follows `in`")
        first = lists.first_of_range(values[0])
        if values[1] == math.inf:
            return itertools.count(first)
        return range(first, coercion.whole(values[1], "The end of a range") + 1)

    def declare(self, node: tree.Symbol) -> None:
        from oddly.symbolic.formula import Formula, Symbol, of_atom

        within = None
        if node.within:
            low, high = within = self.known(node.within.first), self.known(node.within.last)
            for end in (low, high) if high != math.inf else (low,):
                if not (type(end) is int or (isinstance(end, Formula) and end.is_whole and end.linear())):
                    raise OddlyError("The ends of a symbol's range must be whole numbers or earlier whole symbols.")
            if type(low) is type(high) is int and low > high:
                raise OddlyError(f"The range of `{node.name}` is empty.")
        self.variables[node.name] = Known(of_atom(Symbol(node.name, within)))
        self.names = self.names._replace(symbolic=True)

    def use(self, name: str, span: Span) -> None:
        """The file's definitions and variables join these; its results are not shown."""
        path = find_program(name, span.source, self.paths, ".py" if is_python_file(name) else ".odds")
        if path in self.using:
            chain = " uses ".join(os.path.basename(link) for link in (*self.using[self.using.index(path) :], path))
            raise OddlyError(f"These files use each other in a cycle: {chain}.")
        self.using.append(path)
        program, self.names = program_in(read_program(path), self.names)
        self.program(program)
        self.using.pop()


def program_in(source: Source, names: Names) -> tuple[tree.Block, Names]:
    """A Python script is translated. If its trial is no function, the `names` get advice for an unknown name."""
    if not source.python:
        return parse(source), names
    from oddly.python.translation import translated

    advice = (translation := translated(source)).advice()
    return translation.program(), names._replace(advice=advice.hint if advice else None)
