"""A respelling yields a program in other words with the same meaning, once for each place where it applies."""

import itertools

from oddly.lower.given import free_names
from oddly.syntax import tree
from oracle.editing import (
    QUERIES,
    SUMMARIES,
    assigned,
    bound,
    braced,
    called,
    found,
    lines,
    mentions,
    operand,
    value,
    written,
)

RESPELLINGS = {}
COMPOUND = tree.Binary | tree.Comparison | tree.Conditional | tree.Call | tree.Index | tree.Slice | tree.Dice
MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


def respelling(function):
    RESPELLINGS[function.__name__] = function
    return function


def _is_natural(node):
    return isinstance(node, tree.Literal) and type(node.value) is int


def _renaming(program, root, names):
    return {node: program.fresh(f"{node.name}_own") for node in mentions(root, *names)}


def _asks(program, root):
    """The code holds a query itself, to which it matters whether a variable is a parameter."""
    return any(program.built_in(call) in QUERIES for call in found(root, tree.Call))


# Data


@respelling
def list_to_map(program):
    """`xs = [a, b]` becomes `xs = {0: a, 1: b}`, and is read as `values(xs)` wherever it is not indexed."""
    for start in program.all(tree.Assign):
        if not isinstance(start.target, tree.Name) or not (as_map := _as_map(program, start.value)):
            continue
        name, scope, (text, length) = start.target.name, program.scope(start), as_map
        uses = [(use, program.parents[use]) for use in mentions(scope, name) if use is not start.target]
        indexed = {use: outer.key for use, outer in uses if isinstance(outer, tree.Index) and outer.container is use}
        others = [use for use, _ in uses if use not in indexed]
        is_shared = any(name in free_names(definition) for definition in program.definitions.values())
        is_rebound = name in {*program.parameters(start), *bound(found(scope, tree.Clause))}
        if start.operator or is_shared or is_rebound or not indexed or not all(map(program.is_value, others)):
            continue
        edits = {start.value: text} | dict.fromkeys(others, f"values({name})")
        for key in sorted(indexed.values(), key=lambda key: len(key.span.text)):
            if not _is_never_negative(program, key):
                edits[key] = f"{operand(key, edits)} % {length}"
        yield program.edited(edits)


def _as_map(program, node):
    """The result is a list as a map, and its length, if that is fixed."""
    match node:
        case tree.ListOf(items=[_, *_] as items):
            return "{" + ", ".join(f"{place}: {written(item)}" for place, item in enumerate(items)) + "}", len(items)
        case tree.Binary(operator="*", left=tree.ListOf(items=[item]), right=length) if not program.effects(node):
            changes = [name for name, _ in tree.targets_of(program.scope(node)) if name in program.reads(length)]
            if not changes or (len(changes) == 1 and program.statement(node) in program.block):
                place = program.fresh("place")
                return f"{{{place}: {written(item)} for {place} in 0..{operand(length)} - 1}}", operand(length)


def _is_never_negative(program, node):
    match node:
        case tree.Binary(operator="%", right=tree.Literal()) | tree.Dice(faces=tree.Literal()):
            return True
        case tree.Name(name=name):
            loops = [x for x in found(program.scope(node), tree.For | tree.Clause) if mentions(x.target, name)]
            counts_up = all(isinstance(x.items, tree.Range) and _is_natural(x.items.first) for x in loops)
            is_set = any(name in assigned(x) for x in found(program.scope(node), tree.Assign))
            return loops and counts_up and not is_set and name not in program.parameters(node)
    return _is_natural(node)


@respelling
def unused_symbol(program):
    yield lines(f"symbol {program.fresh('unused')}", program.edited({}))


@respelling
def unused_log(program):
    """A loop appends one of its variables to a list that is never read."""
    log = program.fresh("log")
    for loop in program.all(tree.For | tree.While):
        for step in loop.body:
            if isinstance(step, tree.Assign):
                logged = lines(written(step), f"{log} += [{min(assigned(step))}]")
                yield program.edited({loop: lines(f"{log} = []", written(loop, {step: logged}))})
        if isinstance(loop, tree.For) and loop.body:
            logged = lines(f"{log} += [{operand(loop.target)}]", written(loop.body[0]))
            yield program.edited({loop: lines(f"{log} = []", written(loop, {loop.body[0]: logged}))})


# Loops


@respelling
def for_to_while(program):
    """The loop's variable is the counter if nobody could tell, and is otherwise a copy of it."""
    for loop in program.all(tree.For):
        if not (isinstance(loop.items, tree.Range) and isinstance(loop.target, tree.Name)):
            continue
        name, last, body = loop.target.name, loop.items.last, program.body(loop.body)
        rest = [x for x in mentions(program.scope(loop), name) if loop not in program.path(x)]
        is_read_outside = rest or any(name in free_names(x) for x in program.definitions.values())
        if is_read_outside or name in assigned(loop.body) or found(loop.body, tree.Continue):
            counter = program.fresh("counter")
            body = braced(f"{name} = {counter}", f"{counter} += 1", body)
        else:
            counter, body = name, braced(body, f"{name} += 1")
        start, end = f"{counter} = {value(loop.items.first)}", operand(last)
        if program.effects(last) or program.reads(last) & assigned(loop):
            end = program.fresh("last")
            start = lines(start, f"{end} = {value(last)}")
        if counter not in program.reads(last):
            test = "true" if end == "inf" else f"{counter} <= {end}"
            yield program.edited({loop: lines(start, f"while {test} {body}")})


@respelling
def for_to_indexes(program):
    for loop in program.all(tree.For):
        if program.is_list(loop.items) and not isinstance(loop.items, tree.Range):
            place, items, start = program.fresh("place"), written(loop.items), ""
            if not isinstance(loop.items, tree.Name) or items in assigned(loop):
                items = program.fresh("listed")
                start = f"{items} = {value(loop.items)}"
            body = braced(f"{written(loop.target)} = {items}[{place}]", program.body(loop.body))
            yield program.edited({loop: lines(start, f"for {place} in 0..len({items}) - 1 {body}")})


@respelling
def while_to_break(program):
    for loop in program.all(tree.While):
        if written(loop.condition) != "true":
            leave = f"if not {operand(loop.condition)} {{ break }}"
            yield program.edited({loop: "while true " + braced(leave, program.body(loop.body))})


@respelling
def comprehension_to_loop(program):
    """A sum, a count or a list is built by a loop, before its statement if it can be and otherwise in a function."""
    for node in program.all(tree.Comprehension):
        outer, names, total = program.parents[node], bound(node.clauses), program.fresh("built")
        if node.key or _asks(program, node) or names & (free_names(node) | called(node)):
            continue
        own = _renaming(program, node, names)
        element, whole = value(node.element, own), outer
        match program.built_in(outer):
            case "sum" if len(outer.arguments) == 1:
                start, step = "0", f"{total} += {element}"
            case "count" if len(outer.arguments) == 1:
                start, step = "0", f"if {element} {{ {total} += 1 }}"
            case "any" | "all":
                continue
            case _:
                start, step, whole = "[]", f"{total} += [{element}]", node
        for clause in reversed(node.clauses):
            for condition in reversed(clause.conditions):
                step = f"if {value(condition, own)} {braced(step)}"
            step = f"for {written(clause.target, own)} in {value(clause.items, own)} {braced(step)}"
        steps = lines(f"{total} = {start}", step)
        if program.is_value(whole) and program.can_hoist(whole):
            yield program.hoisted(whole, steps, total)
        elif program.can_extract(whole):
            yield program.extracted(whole, braced(steps, f"return {total}"))


@respelling
def repeat_to_comprehension(program):
    for call in filter(program.is_value, program.calls("repeat")):
        match call.arguments:
            case [(None, times), (None, roll)]:
                yield program.edited({call: f"[{written(roll)} for {program.fresh('time')} in 1..{operand(times)}]"})


@respelling
def comprehension_to_repeat(program):
    for node in program.all(tree.Comprehension):
        match node.key, node.clauses:
            case None, [tree.Clause(items=tree.Range(first=tree.Literal(value=1), last=times), conditions=[])]:
                is_counted = mentions(node.element, *bound(node.clauses))
                stops_early = program.built_in(program.parents[node]) in ("any", "all")
                if not (is_counted or stops_early or "repeat" in program.definitions) and program.is_value(node):
                    yield program.edited({node: f"repeat({written(times)}, {written(node.element)})"})


# Functions


@respelling
def inline(program):
    """A call becomes the body of its function, if that has one `return`, at its end."""
    for call in filter(program.is_value, program.all(tree.Call)):
        function = program.definitions.get(call.function.name)
        if not function or function.parameters is None or function in program.reach(function.body):
            continue
        *steps, end = function.body if isinstance(function.body, tuple) else [tree.Return(None, function.body)]
        own = {*program.parameters(function), *assigned(function), *bound(found(function, tree.Clause))}
        outside = free_names(function) | called(function)
        is_captured = outside & (own | program.locals(call)) or call.function.name in program.locals(call)
        if not isinstance(end, tree.Return) or found(steps, tree.Return) or is_captured or _asks(program, function):
            continue
        edits, bindings = _renaming(program, function, own), []
        for parameter, argument in program.arguments(call, function).items():
            uses = mentions(function, parameter.name)
            is_fixed = parameter.name not in assigned(function) | bound(found(function, tree.Clause))
            is_plain = isinstance(argument, tree.Name | tree.Literal) and not program.effects(argument)
            if parameter.dice or (is_fixed and is_plain):
                edits |= {use: _in_place_of(program, use, argument) for use in uses}
            elif uses or program.effects(argument):
                bindings.append(f"{program.fresh(f'{parameter.name}_own')} = {value(argument)}")
        steps, result = lines(*bindings, program.body(steps, edits)), operand(end.value, edits)
        if not steps:
            yield program.edited({call: f"({result})" if isinstance(program.parents[call], tree.Dice) else result})
        elif program.can_hoist(call) and not (program.decides and program.effects(call)):
            yield program.hoisted(call, steps, result)


def _in_place_of(program, use, argument):
    is_bare = isinstance(argument, tree.Dice) or isinstance(program.parents[use], tree.Dice)
    return f"({written(argument)})" if is_bare else operand(argument)


@respelling
def extract(program):
    for node in filter(program.can_extract, program.all(COMPOUND)):
        yield program.extracted(node, f"= {value(node)}")


@respelling
def wrap_in_function(program):
    """The last top-level statements go in a function, which returns what the question is about."""
    *before, question = program.block
    shared, steps = set().union(*map(free_names, program.definitions.values())), []
    while before and not found(before[-1], tree.Define | tree.Symbol | tree.Digits | tree.Use | tree.Show):
        steps.insert(0, before.pop())
    while assigned(steps) & (shared | assigned([x for x in before if not isinstance(x, tree.Define)])):
        before.append(steps.pop(0))
    if not steps or not isinstance(question, tree.Show):
        return
    subject, name = question.value, program.fresh("main")
    if program.built_in(subject) in SUMMARIES:
        subject = subject.arguments[0].value
    has_chance = program.effects([x for x in [*before, *steps] if not isinstance(x, tree.Define)]) - {"asks"}
    if not (has_chance and "asks" in program.effects([*steps, subject])):
        function = f"def {name}() " + braced(program.body(steps), f"return {value(subject)}")
        edits = dict.fromkeys(steps, "") | {question: lines(function, written(question, {subject: f"{name}()"}))}
        yield program.edited(edits)


# Statements


@respelling
def reorder(program):
    fixed = tree.Return | tree.Break | tree.Continue | tree.Show | tree.Assert | tree.Define | tree.Symbol
    for block in program.blocks():
        for a, b in itertools.pairwise(block):
            meet = assigned(a) & program.reads(b) or assigned(b) & program.reads(a)
            if not (meet or found([a, b], fixed | tree.Digits | tree.Use)) and program.commute(a, b):
                yield program.edited({a: written(b), b: written(a)})


@respelling
def name_subexpression(program):
    name = program.fresh("named")
    for node in program.all(COMPOUND):
        if not isinstance(program.parents[node], tree.Assign) and program.is_value(node) and program.can_hoist(node):
            yield program.hoisted(node, f"{name} = {value(node)}", name)


@respelling
def expand_augmented(program):
    for step in program.all(tree.Assign):
        if step.operator and not program.effects(step.target):
            target = written(step.target)
            yield program.edited({step: f"{target} = {target} {step.operator} {operand(step.value)}"})


@respelling
def if_to_conditional(program):
    for branch in itertools.filterfalse(program.is_elif, program.all(tree.If)):
        match branch.then, branch.otherwise:
            case [tree.Assign() as a], [tree.Assign() as b] if not program.effects(a.target):
                starts = {f"{written(x.target)} {x.operator or ''}=" for x in (a, b)}
            case [tree.Return() as a], [tree.Return() as b]:
                starts = {"return"}
            case [tree.Assign(target=tree.Name(), operator="+" | "-", value=tree.Literal(value=int())) as a], []:
                starts, b = {f"{written(a.target)} {a.operator}="}, None
            case _:
                continue
        if len(starts) == 1:
            choice = f"{operand(a.value)} if {operand(branch.condition)} else {operand(b.value) if b else 0}"
            yield program.edited({branch: f"{starts.pop()} {choice}"})


@respelling
def early_return_to_conditional(program):
    for first, last in itertools.chain.from_iterable(map(itertools.pairwise, program.blocks())):
        match first, last:
            case tree.If(then=[tree.Return(value=early)], otherwise=[]), tree.Return(value=late):
                choice = f"{operand(early)} if {operand(first.condition)} else {operand(late)}"
                yield program.edited({first: "", last: f"return {choice}"})


@respelling
def negate_test(program):
    for node in program.all(tree.If | tree.Conditional):
        test = f"not {operand(node.condition)}"
        if isinstance(node, tree.Conditional):
            if program.is_value(node):
                yield program.edited({node: f"{operand(node.otherwise)} if {test} else {operand(node.then)}"})
        elif node.otherwise:
            sides = f"{braced(program.body(node.otherwise))} else {braced(program.body(node.then))}"
            yield program.edited({node: "if " * (not program.is_elif(node)) + f"{test} {sides}"})


# Expressions


@respelling
def chain_to_and(program):
    for node in filter(program.is_value, program.all(tree.Comparison)):
        if len(node.operands) > 2 and not program.effects(node.operands[1:-1]):
            links = zip(node.operands, node.operators, node.operands[1:])
            yield program.edited({node: f"({' and '.join(f'{operand(a)} {op} {operand(b)}' for a, op, b in links)})"})


@respelling
def mirror_comparison(program):
    for node in filter(program.is_value, program.all(tree.Comparison)):
        match node.operators, node.operands:
            case [operator], [a, b] if operator in MIRRORED and program.commute(a, b) and written(a) != written(b):
                yield program.edited({node: f"{operand(b)} {MIRRORED[operator]} {operand(a)}"})


@respelling
def extreme_to_sorted(program):
    for call in filter(program.is_value, program.calls("max", "min")):
        if not any(name for name, _ in call.arguments) and "sorted" not in program.definitions:
            items = ", ".join(written(argument) for _, argument in call.arguments)
            items = f"[{items}]" if len(call.arguments) > 1 else items
            yield program.edited({call: f"sorted({items})[{-1 if call.function.name == 'max' else 0}]"})
