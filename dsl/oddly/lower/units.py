"""This module lowers the expressions and statements that stand at the top level."""

from collections.abc import Iterator

from oddly.analysis.aliases import read_too_late
from oddly.base import OddlyError, Span, derived
from oddly.ir.arguments import several
from oddly.ir.assembler import Assembler
from oddly.ir.effects import reached_from
from oddly.ir.graph import Function, Graph, Return
from oddly.ir.model import Fragment
from oddly.ir.nodes import ASKS, CHANCY, OBSERVES, TOP, Const
from oddly.lower import changes
from oddly.lower.expressions import Expressions, known_value
from oddly.lower.given import free_names
from oddly.lower.linker import Linker, Lowered, is_data
from oddly.lower.names import Globals, Known, Names, Rolled
from oddly.lower.refusals import AsksTooSoon, check_questions
from oddly.lower.sorts import infer, sort_of
from oddly.lower.statements import Body
from oddly.syntax import tree
from oddly.values.operations import BUILTINS
from oddly.values.value import kind

RANDOM_COURSE = "A query or result cannot stand in a top-level loop or branch whose course is random."
ASK_AFTERWARDS = "Keep the value in a variable and ask about it afterwards, or write `P(event given condition)`."


def _linked(assembler: Assembler, span: Span, top: Globals, linker: Linker) -> Function:
    function = Function("the program", span, (), ())
    function.graph = assembler.finish()
    top.anonymous(function)
    linker.finish()
    return function


def view_of(names: Names) -> Globals:
    """The result serves for questions about the spelling of a statement, which lower nothing."""
    return Linker(names, {}).view()


def as_test(condition: tree.Expression) -> tree.Expression:
    """The result is true or false, just where the condition holds or does not."""
    span = condition.span
    if isinstance(condition, tree.Comparison):
        return condition
    return tree.Conditional(span, condition, tree.Literal(span, True), tree.Literal(span, False))


def printed(call: tree.Call) -> Iterator[tuple[Span | None, tree.Expression]]:
    """`print` shows each of its arguments as a result. Text that is written out is the label of the one after it."""
    label, arguments = None, several("print", call.span, call.arguments) if call.arguments else ()
    for x in arguments:
        if isinstance(x, tree.Literal) and type(x.value) is str and not label and x is not arguments[-1]:
            label = x.span._replace(start=x.span.start + 1, end=x.span.start + len(x.span.text[:-1].rstrip(": =")))
        else:
            yield label, x
            label = None


def lower_expression(node: tree.Expression, names: Names, lowered: Lowered) -> Graph:
    linker, assembler = Linker(names, lowered), Assembler()
    top = linker.view()
    assembler.emit(Return, node.span, Expressions(top).lower(node), ())
    return _linked(assembler, node.span, top, linker).graph


def lower_statement(node: tree.Statement, names: Names, lowered: Lowered) -> tuple[Fragment, dict[str, Rolled], bool]:
    """The results are the statement's fragment, the variables it writes, and whether it involves chance.

    A statement is `compound` if something in it may be evaluated after it has written a variable.
    """
    top = view_of(names)
    changed = list(changes.places_changed_in(top, node))
    roots = [root for root in changes.variables_changed_in(top, node) if root in names.variables]
    written = list(dict.fromkeys([*dict(tree.targets_of([node])), *roots]))
    branches = isinstance(node, tree.If | tree.For | tree.While)
    last = changes.places_changed_by(top, node.value) if isinstance(node, tree.Show | tree.Assign) else []
    compound = branches or len(changed) > len(last) or (isinstance(node, tree.Assign) and bool(last and node.operator))
    before = {name: names.variables.get(name) for name in written}
    unsure = {
        name: binding is None or (isinstance(binding, Rolled) and binding.unsure) for name, binding in before.items()
    }
    may_call = _mentions_function(node, names, written)
    held = {name: sort_of(Expressions(top), tree.Name(node.span, name)) for name, binding in before.items() if binding}
    if branches:
        _refuse_questions(node, top)
    if compound:
        names = names.with_variables({name: Rolled(unsure[name], True, may_call) for name in written})
    body = Body(scope := Expressions((linker := Linker(names, lowered)).view()), in_function=False)
    body.homes = {name: TOP + name for name in written}
    if compound:
        scope.variables, scope.sure = dict(body.homes), {TOP + name for name in written if not unsure[name]}
        doubtful = {name for name, value in tree.targets_of([node]) if not is_data(value, scope.top)}
        doubtful |= {name for name, was in before.items() if isinstance(was, Known) and kind(was.value) == "function"}
        scope.data = {TOP + name for name in written if name not in doubtful}
        for name, binding in before.items():
            if isinstance(binding, Rolled) and binding.stale and name in free_names(node):
                raise read_too_late(name, node.span, binding.stale)
            if isinstance(binding, Known):
                body.assembler.assign(TOP + name, known_value(node.span, name, binding))
    infer(scope, [node], body.homes, held if compound or changed or _is_update(node) else {})
    body.statement(node)
    body.assembler.emit(Return, node.span, Const(node.span, None), ())
    function = _linked(body.assembler, node.span, scope.top, linker)
    own = {TOP + name for name, binding in before.items() if not isinstance(binding, Rolled)}
    if compound and function.effects & OBSERVES and function.effects & ASKS:
        _refuse_stale_queries(function, names)
    writes = [TOP + name for name in written]
    fragment = Fragment(function, writes, own if compound else writes, own)
    chancy = bool(function.effects & CHANCY or fragment.reads)
    after = {x: Rolled(TOP + x not in scope.sure, False, may_call, scope.sorts.get(TOP + x)) for x in written}
    return fragment, after, chancy


def _is_update(node: tree.Statement) -> bool:
    return isinstance(node, tree.Assign) and bool(node.operator or isinstance(node.target, tree.Index))


@derived
def _names_in(node: tree.Node) -> dict[str, bool]:
    """The result says of each name in a node whether it is taken as a value there, and not only called."""
    parts = list(tree.walk(node))
    called = {part.function for part in parts if isinstance(part, tree.Call)}
    values = {part.name: True for part in parts if isinstance(part, tree.Name) and part not in called}
    return {name.name: False for name in called} | values


def _mentions_function(node: tree.Statement, names: Names, written: list[str]) -> bool:
    """A statement can give a variable a function only if it or a helper takes one as a value, or reads what has one."""
    if any(isinstance(part, tree.Lambda) for part in tree.walk(node)):
        return True
    pending, seen = list(_names_in(node).items()), {(name, True) for name in written if name not in names.variables}
    while pending:
        if (use := pending.pop()) in seen:
            continue
        seen.add(use)
        name, as_value = use
        held = names.variables.get(name)
        if held.may_call if held else as_value and (name in BUILTINS or names.kind(name) == "function"):
            return True
        if name in names.definitions:
            pending += _names_in(names.definitions[name]).items()
    return False


def _refuse_stale_queries(statement: Function, names: Names) -> None:
    """A query would not know of what the same statement has observed about the rolls that it reads."""
    rolls = {name: Rolled(changing=True) for name, binding in names.variables.items() if isinstance(binding, Rolled)}
    for function in (statement, *reached_from(statement.callees)):
        check_questions(function, names.with_variables(rolls))


def _questions(node: tree.Statement, top: Globals) -> Iterator[tree.Node]:
    for part in tree.walk(node):
        shows = isinstance(part, tree.Show) and not (
            changes.places_changed_by(top, part.value) or changes.is_pass(top, part)
        )
        if shows or changes.is_query(top, part):
            yield part


def _refuse_questions(node: tree.Statement, top: Globals) -> None:
    for part in (*_questions(node, top), *_loose_jumps(node)):
        raise OddlyError(RANDOM_COURSE, ASK_AFTERWARDS, part.span)


def _loose_jumps(node: tree.Statement) -> Iterator[tree.Statement]:
    """A `break` or `continue` is loose if its loop is further out, and is being run round by round."""
    if isinstance(node, tree.Break | tree.Continue):
        yield node
    for inner in node.then + node.otherwise if isinstance(node, tree.If) else ():
        yield from _loose_jumps(inner)


def shows_or_asks(node: tree.Statement, names: Names, lowered: Lowered) -> bool:
    """A loop that has results or queries must be run round by round."""
    if any(_questions(node, view_of(names))):
        return True
    try:
        fragment, _, chancy = lower_statement(node, names, lowered)
    except AsksTooSoon:
        return True
    return fragment.asks and not chancy
