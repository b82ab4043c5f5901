"""The sort of an expression is what its spelling alone says about its value.

A few of Python's spellings mean different things by the kind of an operand, and are told apart here before anything
runs. A `COUNT` is a whole number that was counted and not rolled, so testing it against 0 cannot be a slip for a
comparison. A missing key of a `COUNTER` reads as 0, and `^` between two of `SET` is not a power.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from oddly.ir.nodes import Var
from oddly.lower import changes, forms
from oddly.lower.library import method_definition
from oddly.lower.names import Known
from oddly.lower.scope import Scope
from oddly.syntax import tree
from oddly.syntax.habits import MODULES
from oddly.values.operations import BUILTINS
from oddly.values.value import Set, Truth

TRUTH, COUNT, SET, COUNTER = "truth", "count", "set", "counter"
OF_VALUES = {Truth: TRUTH, bool: TRUTH, int: COUNT, Set: SET}
OF_CALLS = {name: TRUTH for name, row in BUILTINS.items() if row.gives == TRUTH}
OF_CALLS |= {"len": COUNT, "count": COUNT, "_as_set": SET, "_symmetric_difference": SET, forms.COUNTED: COUNTER}
DEEPEST = 20  # calls within calls that are looked into
KEPT_BY = {TRUTH: ("and", "or"), COUNT: ("+", "-", "*", "//"), SET: ("|", "&", "-", "^")}


def sort_of(scope: Scope, node: tree.Node | None) -> str | None:
    if isinstance(node, tree.Binary):
        if node.operator == "%":
            return COUNT
        sort = sort_of(scope, node.right)
        if sort == SET and node.operator in KEPT_BY[SET]:
            return SET
        if node.operator not in KEPT_BY.get(sort or "", ()):
            return None
        while isinstance(node.left, tree.Binary) and node.left.operator in KEPT_BY[sort or ""]:  # a long chain
            if sort_of(scope, (node := node.left).right) != sort:
                return None
        return sort if sort_of(scope, node.left) == sort else None
    match node:
        case tree.Literal(value=value):
            return OF_VALUES.get(type(value))
        case tree.Comparison() | tree.Unary(operator="not"):
            return TRUTH
        case tree.SetOf():
            return SET
        case tree.Conditional(then=then, otherwise=otherwise):
            return sort if (sort := sort_of(scope, then)) == sort_of(scope, otherwise) else None
        case tree.Naming(value=value) | tree.Method(name="copy", receiver=value):
            return sort_of(scope, value)
        case tree.Index(container=container):
            return COUNT if sort_of(scope, container) == COUNTER else None
        case tree.Dice(count=None, faces=tree.Faces(faces=faces)):
            return TRUTH if {sort_of(scope, face) for face in faces} == {TRUTH} else None
        case tree.Call(function=tree.Name(name=name), arguments=arguments):
            if scope.has_variable(name) and scope.may_hold_function(name):
                return None
            definition = scope.top.definition(name, len(arguments))
            return _of_result(scope, definition) if definition else OF_CALLS.get(name)
        case tree.Method(receiver=tree.Name(name=module), name=name) if module in MODULES:
            return sort_of(scope.in_library(), tree.Call(node.span, tree.Name(node.span, name), node.arguments))
        case tree.Method(name=name, arguments=arguments) if method := method_definition(name, len(arguments) + 1):
            return _of_result(scope, method)
        case tree.Lowered(expr=Var(name=name)):
            return scope.sorts.get(name)
        case tree.Name(name=name) if name in scope.variables:
            return scope.sorts.get(scope.variables[name])
        case tree.Name(name=name) if binding := scope.top.variable(name):
            return binding.sort or (OF_VALUES.get(type(binding.value)) if isinstance(binding, Known) else None)
    return None


def _of_result(scope: Scope, definition: tree.Define) -> str | None:
    """A function has a sort if all that it returns has that one. A count is one only where it was counted."""
    known = scope.top.linker.sorts
    if definition not in known and scope.depth < DEEPEST:
        known[definition] = None  # for any recursion
        inner = scope.in_library() if definition.span.source.library else type(scope)(scope.top)
        own = [*(x.name for x in definition.parameters or ()), *dict(tree.targets_of([definition]))]
        inner.variables, inner.sorts, inner.depth = dict.fromkeys(own, "?"), {}, scope.depth + 1
        returns = [x.value for x in tree.walk(changes.block_of(definition)) if isinstance(x, tree.Return)]
        sorts = {sort_of(inner, value) for value in returns}
        is_numeral = sorts == {COUNT} and any(isinstance(value, tree.Literal | tree.Conditional) for value in returns)
        known[definition] = sorts.pop() if len(sorts) == 1 and not is_numeral else None
    return known.get(definition)


def sort_of_items(scope: Scope, node: tree.Expression) -> str | None:
    if isinstance(node, tree.Call) and (definition := scope.top.definition(node.function.name, len(node.arguments))):
        return COUNT if isinstance(definition.body, tree.Range) else None
    return COUNT if isinstance(node, tree.Range) else None


def infer(scope: Scope, block: Sequence[tree.Node], homes: Mapping[str, str], before: Mapping[str, str | None]) -> None:
    """A variable of the block gets a sort if all that it is given has that sort, and so has what it held `before`.

    Each is first taken to have the sort of its first value. Those that some value then contradicts lose theirs, until
    none does. A variable that is counted down by ones is a count, whatever else it is given.
    """
    given = defaultdict[str, list[tree.Expression | None]](list)
    counted = set[str]()
    for node in tree.walk(block):
        match node:
            case tree.Assign(target=tree.Name(name=name) as target, operator=str(operator), value=value):
                given[name].append(tree.Binary(node.span, operator, target, value))
                if operator == "-" and isinstance(value, tree.Literal) and value.value == 1:
                    counted.add(name)
            case tree.Assign(target=target, value=value) | tree.Naming(target=target, value=value):
                for name, part in _paired(target, value):
                    given[name].append(part)
            case tree.For(target=target, items=items):
                for name, part in _paired(target, tree.Literal(node.span, 0) if sort_of_items(scope, items) else None):
                    given[name].append(part)
    for name in dict.fromkeys([*before, *given]):
        scope.sorts[homes[name]] = before[name] if name in before else sort_of(scope, given[name][0])
    scope.sorts |= {homes[name]: COUNT for name in counted}
    while wrong := [
        homes[name]
        for name, values in given.items()
        if name not in counted
        and (sort := scope.sorts[homes[name]])
        and any(sort_of(scope, value) != sort for value in values)
    ]:
        scope.sorts |= dict.fromkeys(wrong)


def _paired(target: tree.Expression, value: tree.Expression | None) -> Iterator[tuple[str, tree.Expression | None]]:
    if isinstance(target, tree.Name):
        yield target.name, value
    elif isinstance(target, tree.Starred):
        yield from _paired(target.value, None)
    elif isinstance(target, tree.ListOf):
        values = value.items if isinstance(value, tree.ListOf) and len(value.items) == len(target.items) else None
        for place, part in enumerate(target.items):
            yield from _paired(part, values[place] if values else None)
