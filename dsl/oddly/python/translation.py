"""A translation has each function of a script that returns a value, with the helpers and constants that those need.

A function is written as it is to be called from outside, when it begins a trial. Where it is called from another, it
may need a second, *inner* form: one that is passed the state, or that rounds floats for a decision of its caller's.
A function that is refused stands as its error, which is raised only if a question leads to it.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from oddly.base import OddlyError, Source
from oddly.lower.names import FORMS
from oddly.python import floats
from oddly.python.classes import FOR_SHOW
from oddly.python.code import Code, Marks, listed
from oddly.python.constants import Constants
from oddly.python.inference import can_end, decorators_of
from oddly.python.kinds import MUTABLE, of_type, types_of
from oddly.python.library import BY_NAME, CHANGES
from oddly.python.live import Snapshot
from oddly.python.nodes import parsed, refusal, root_of, span_of, within
from oddly.python.order import Order
from oddly.python.rewrites import rewritten
from oddly.python.script import Script, Variable
from oddly.python.state import State
from oddly.python.statements import Lines, Statements, is_procedure
from oddly.python.writer import Writer
from oddly.syntax import tree
from oddly.values.notation import printable

HARMLESS = ("staticmethod", "property", "njit", "jit")
CACHES = ("cache", "lru_cache")
EMPTY = {"list": "[]", "deque": "[]", "set": "set()"}


class Piece(NamedTuple):
    """A piece is a function with a `name`, or else a statement of the top level. It has `lines` and the `block` that
    they parse to, or else an `error`.
    """

    node: ast.stmt
    name: str = ""
    lines: Lines = []  # noqa: RUF012
    block: tree.Block = ()
    error: OddlyError | None = None
    is_inner: bool = False


class Translation:
    def __init__(self, module: ast.Module) -> None:
        self.script = script = Script(module)
        self.effects = rewritten(script)
        self.state = State(Order(self.effects))
        self.constants, self.marks = Constants(self.state), Marks()
        self.decided: dict[ast.AST | None, set[ast.AST]] = {}  # by each function, and by the top level
        methods = script.classes.methods.values()
        public = (x for x in script.functions if ast.ClassDef not in map(type, script.around(x)) and x not in methods)
        self.public = [
            x for x in public if script.variables[x].owner is None and not (is_procedure(x) and x.name in FORMS)
        ]
        self.constants.check_seeds()
        self.check_the_unseen()
        self.write()
        if any(self.decided.values()):
            self.write()

    def check_the_unseen(self) -> None:
        """Printing is left out, and the library is taken as it comes. So neither may do anything unusual."""
        for (_, name), method in self.script.classes.methods.items():
            if name in FOR_SHOW and self.writer(method).shared_by(method):
                raise refusal(method, "{} changes something whenever the object is printed.", "Let it only read.")
        for node in self.script.parents:
            if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                modules = of_type(self.effects.kinds[node.value], ["name"])
                if any(f"{module.site}.{node.attr}" in BY_NAME for module in modules):
                    raise refusal(node, "{} is given another meaning here.", "Write a function of your own.")

    def write(self) -> None:
        self.pieces: dict[tuple[ast.stmt, bool], Piece] = {}
        for function in self.public:
            with suppress(OddlyError):
                if not is_procedure(function) or self.effects.changed_parameters(function):
                    self.function(function, is_inner=False)
        for variable in self.constants.offered():
            with suppress(OddlyError):
                self.build(variable, None)
        for function in self.public:
            piece = Piece(function, self.writer(None).legal(function.name), error=_returns_nothing(function))
            self.pieces.setdefault((function, False), piece)

    def writer(self, function: ast.FunctionDef | None, *, is_inner: bool = True) -> Statements:
        homes = (
            self.decided if is_inner or not function else {None, *map(self.script.home_of, self.effects.run(function))}
        )
        sites = (site for home in homes for site in self.decided.get(home, ()))
        return Statements(self, function, floats.leading_to(self.effects.inference, sites))

    def once(self, piece: Piece, writer: Statements, write: Callable[[], Lines]) -> Piece:
        """A piece is written the first time that it is needed. If it was refused, so is whatever needs it."""
        if (key := (piece.node, piece.is_inner)) not in self.pieces:
            self.pieces[key] = piece
            try:
                lines = write()
                block = self.marks.parsed("\n".join(lines), span_of(piece.node))
                self.pieces[key] = piece._replace(lines=lines, block=block)
            except OddlyError as error:
                self.pieces[key] = piece._replace(error=error)
            self.decided.setdefault(writer.function, set()).update(writer.decided)
        if refused := self.pieces[key].error:
            raise refused
        return self.pieces[key]

    # Functions

    def link(self, function: ast.FunctionDef, writer: Writer) -> str:
        more = set(writer.rounded).difference(self.writer(function, is_inner=False).rounded)
        is_passed = bool(writer.function and self.state.passed_to(function))
        return self.function(function, is_inner=is_passed or not more.isdisjoint(self.effects.run(function))).name

    def function(self, node: ast.FunctionDef, *, is_inner: bool) -> Piece:
        writer = self.writer(node, is_inner=is_inner)
        outer = [x.name for x in self.script.around(node) if isinstance(x, ast.FunctionDef)][::-1]
        name = "_".join(outer) + "_inner" * (is_inner and not (outer[1:] and self.state.passed_to(node)))
        piece = Piece(node, writer.legal(name) if name == node.name else self.script.unused(name), is_inner=is_inner)
        return self.once(piece, writer, lambda: self.definition(writer, node, piece.name, is_inner=is_inner))

    def definition(self, writer: Statements, node: ast.FunctionDef, name: str, *, is_inner: bool) -> Lines:
        self.check(node)
        passed, parameters = self.state.passed_to(node), writer.parameters(node.args)
        if is_inner:
            parameters += [Code(writer.passed_as(variable)) for variable in passed]
        else:
            self.state.check(node)
        start = [] if is_inner else [f"{writer.spelling(x)} = {self.start_of(x, writer)}" for x in passed]
        for variable in sorted(self.script.rebound - self.state.unread, key=lambda x: x.name):
            if variable.owner is node:
                own = writer.spelling(variable)
                start.append(f"{own} = {{value: {own if variable in self.effects.inference.passed else 'none'}}}")
        shared = [
            x for x in writer.shared_by(node) if (is_inner or x not in passed) and not self.is_plainly_changed(x, node)
        ]
        start += [f"{writer.spelling(variable)}.share()" for variable in shared]
        end = ["return none"] if can_end(node.body) or isinstance(node.body[-1], ast.Raise) else []
        doc = [f"## {printable(line)}".rstrip() for line in (ast.get_docstring(node) or "").splitlines()]
        return [*doc, *writer.braced(f"def {name}({listed(parameters)})", [*start, *writer.block(node.body), *end])]

    def check(self, node: ast.FunctionDef) -> None:
        for other in self.script.writes[self.script.variables[node]]:
            if other is not node:
                raise refusal(other, f"`{node.name}` is defined more than once.", "Give each a name of its own.")
        for part in within(*node.body):
            if isinstance(part, ast.Yield | ast.YieldFrom):
                raise refusal(part, "{} makes this function a generator.", "Return a list.")
        is_pure = (
            not self.effects.rolls(node)
            and not self.state.passed_to(node)
            and not of_type(self.effects.inference.heap.deep(self.effects.inference.results[node]), MUTABLE)
        )
        for decorator, name in zip(node.decorator_list, decorators_of(node)):
            if name not in HARMLESS and not (name in CACHES and is_pure):
                reason = "carries results from one trial to the next" if name in CACHES else "could change what it does"
                raise refusal(decorator, f"The decorator {{}} {reason}.", "Take it off.")

    def is_plainly_changed(self, variable: Variable, function: ast.FunctionDef) -> bool:
        """Oddly passes a change back to the caller if a method makes it, or if the function returns nothing."""
        for change in (x for node in within(*function.body) for x in self.effects.changes.get(node, ())):
            is_direct = root_of(change.place) in self.script.reads[variable]
            if is_direct and (is_procedure(function) or self.effects.has(change.node, CHANGES)):
                return True
        return False

    # Constants

    def start_of(self, variable: Variable, writer: Writer) -> str:
        """The result is what a variable of the state holds until the trial sets it afresh."""
        if variable in self.script.rebound:
            return "{value: none}"
        if not self.state.is_permuted(variable):
            return EMPTY.get(min(types_of(self.effects.inference.held[variable])), "{}")
        self.constants.check_settled(variable)
        self.build(variable, None)
        return f"{self.writer(None).spelling(variable)}.copy()"

    def need(self, name: ast.Name) -> None:
        variable, script = self.script.variables[name], self.script
        if not script.writes[variable]:
            raise refusal(
                name, "{} is given no value in this script.", "Give it one at the top, or make it a parameter."
            )
        if script.home_of(name):
            self.constants.check_settled(variable)
            return self.build(variable, None)
        if variable in self.state.changes and not self.state.is_permuted(variable):
            raise refusal(
                name, "{} is changed by a function, so it is no constant.", "Let the function return its value."
            )
        loops = (x.target for x in script.around(name) if isinstance(x, ast.For))
        if variable not in map(script.variables.get, within(*loops)):
            self.build(variable, script.place_of(name))

    def build(self, variable: Variable, before: int | None) -> None:
        for statement in self.constants.building(variable, before):
            writer = self.writer(None)
            self.once(Piece(statement), writer, partial(writer.statement, statement))

    # The result

    def in_order(self) -> list[Piece]:
        return sorted(self.pieces.values(), key=lambda piece: self.script.place_of(piece.node))

    def program(self) -> tree.Block:
        statements: list[tree.Statement] = []
        for piece in self.in_order():
            statements += piece.block
            if piece.error and piece.name:
                span = span_of(piece.node)
                statements.append(tree.Define(span, piece.name, (), tree.Refusal(span, piece.error), ""))
        return tuple(statements)

    def trials(self) -> list[ast.FunctionDef]:
        """These functions roll something and return a value."""
        return [x for x in self.public if not is_procedure(x) and self.effects.rolls(x)]

    def advice(self) -> OddlyError | None:
        return self.constants.loose_trial([x for x in self.script.functions if is_procedure(x)])


def question_about(function: Callable[..., Any], arguments: Sequence[Any], named: Mapping[str, Any]) -> tree.Block:
    """The result is a program whose one result is a call of a function of the running program."""
    snapshot = Snapshot(function, arguments, named)
    translation = Translation(ast.Module(snapshot.statements, []))
    for callee in translation.effects.callees(snapshot.call):
        if isinstance(callee, ast.FunctionDef) and is_procedure(callee):
            raise _returns_nothing(callee)
    call = tree.Call(snapshot.span, tree.Name(snapshot.span, snapshot.question), ())
    return (*translation.program(), tree.Show(snapshot.span, call))


def _returns_nothing(function: ast.FunctionDef) -> OddlyError:
    hint = "Let it `return` the outcome of one trial."
    return refusal(function, f"`{function.name}` returns nothing, so it has no odds.", hint)


def translated(source: Source) -> Translation:
    """It is an error if the script has a trial, but not as a function."""
    translation = Translation(parsed(source))
    if not translation.trials() and (advice := translation.advice()):
        raise advice
    return translation
