"""The builder has a method for each rule of the grammar. It refuses spellings that parse but have two readings."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from oddly.base import OddlyError, Source, Span
from oddly.syntax import habits, tree
from oddly.syntax.commas import check_commas
from oddly.syntax.lexer import CONSTANTS, Token
from oddly.syntax.tree import Block, Expression
from oddly.values.suffixes import SPELLINGS, Cut, Reroll

Pair = tuple[Expression, Expression]
Die = tuple[Span, Expression | tree.Faces]
IDENTITY = {"is": "==", "is not": "!="}
IN_PLACE = {"|=": "update", "&=": "intersection_update"}


def _as_definition(statement: tree.Statement) -> tree.Statement:
    """At the top level, `f = lambda x: e` is `def f(x) = e`."""
    match statement:
        case tree.Assign(target=tree.Name(name=name), operator=None, value=tree.Lambda() as function):
            return tree.Define(statement.span, name, function.parameters, function.body, "")
    return statement


def _with_else(loop: tree.While | tree.For, otherwise: Block = ()) -> list[tree.Statement]:
    """The `else` of a loop becomes a test of a variable, which each `break` of that loop sets."""
    if not otherwise:
        return [loop]
    span, ended = loop.span, tree.Name(loop.span, f"#ended {loop.span.start}")

    def noting(block: Block) -> Iterator[tree.Statement]:
        for node in block:
            if isinstance(node, tree.Break):
                yield tree.Assign(node.span, ended, None, tree.Literal(span, False))
            elif isinstance(node, tree.If):
                node = replace(node, then=(*noting(node.then),), otherwise=(*noting(node.otherwise),))
            yield node

    start = tree.Assign(span._replace(end=span.start + 1), ended, None, tree.Literal(span, True))
    return [start, replace(loop, body=(*noting(loop.body),)), tree.If(otherwise[0].span, ended, otherwise, ())]


class TreeBuilder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.in_brackets: set[tree.Node] = set()

    def bare(self, node: object, kind: type) -> bool:
        return isinstance(node, kind) and node not in self.in_brackets

    # Statements

    def program(self, span: Span, *parts: Any) -> Block:
        return tuple(map(_as_definition, self.block(span, *parts)))

    def block(self, span: Span, *parts: Any) -> Block:
        statements = (part if type(part) is list else [part] for part in parts if not isinstance(part, Token))
        return tuple(itertools.chain.from_iterable(statements))

    def only(self, span: Span, node: tree.If) -> tree.If:
        return replace(node, span=span)

    def show(self, span: Span, value: Expression) -> tree.Show:
        return tree.Show(span, self.unbracketed(value))

    def assign(self, span: Span, target: Expression, *rest: Expression) -> list[tree.Assign]:
        """`a = b = e` becomes `a = e; b = a`."""
        *others, value = rest
        if not isinstance(target, tree.ListOf):
            self.unbracketed(value)
        if others and not isinstance(target, tree.Name):
            raise OddlyError("A chain of `=` must begin with a name.", "Write `==` to compare.", target.span)
        first = tree.Assign(span, self.target(target), None, value)
        return [first, *(tree.Assign(span, self.target(other), None, target) for other in others)]

    def augment(self, span: Span, target: Expression, operator: Token, value: Expression) -> tree.Statement:
        if isinstance(target, tree.ListOf):
            raise OddlyError(f"`{operator.value}` changes one variable at a time.", None, target.span)
        if operator.value in IN_PLACE:
            argument = tree.Argument(None, value)
            return tree.Show(span, tree.Method(span, self.target(target), IN_PLACE[operator.value], (argument,)))
        return tree.Assign(span, self.target(target), operator.value[:-1], self.unbracketed(value))

    def delete(self, span: Span, word: Token, item: Expression) -> tree.Show:
        if not isinstance(item, tree.Index):
            raise OddlyError("`del` takes one item out of a list or a map.", "Write `del xs[i]`.", span)
        return tree.Show(span, tree.Method(span, item.container, "del", (tree.Argument(None, item.key),)))

    def unbracketed(self, value: Expression) -> Expression:
        """A value that stands where a list needs no brackets is returned once its commas are checked."""
        if isinstance(value, tree.ListOf) and value.items and value.span.start == value.items[0].span.start:
            check_commas(value.items, bracketed=False)
        return value

    def target(self, node: Expression) -> tree.Target:
        root = node
        while isinstance(root, tree.Index):
            root = root.container
        if isinstance(node, tree.ListOf):
            for item in node.items:
                self.target(item.value if isinstance(item, tree.Starred) else item)
            return node
        if isinstance(node, tree.Name | tree.Index) and isinstance(root, tree.Name):
            return node
        if isinstance(root, tree.Dice):
            raise OddlyError(f"`{root.span.text}` is a die, so it cannot be a name.", "Try `die1`.", root.span)
        if isinstance(root, tree.Literal) and root.span.text in CONSTANTS:
            raise OddlyError(f"`{root.span.text}` is a value, so it cannot be a name.", "Choose another.", root.span)
        hint = "Write `==` to compare" + (", or `def` to define a function." if isinstance(node, tree.Call) else ".")
        hint = habits.NAMES.get(node.count.span.text, hint) if isinstance(node, tree.Rolls) else hint
        raise OddlyError("Only a variable, or an item of one, can be given a value with `=`.", hint, node.span)

    def branch(self, span: Span, condition: Expression, then: Block, otherwise: Block | tree.If = ()) -> tree.If:
        return tree.If(span, condition, then, (otherwise,) if isinstance(otherwise, tree.If) else otherwise)

    leave = tree.Break
    go_on = tree.Continue
    observe = tree.Observe

    def while_loop(self, span: Span, condition: Expression, body: Block, *otherwise: Block) -> list[tree.Statement]:
        return _with_else(tree.While(span, condition, body), *otherwise)

    def for_loop(self, span: Span, target: tree.Target, items: Expression, *blocks: Block) -> list[tree.Statement]:
        return _with_else(tree.For(span, target, self.unbracketed(items), blocks[0]), *blocks[1:])

    def give_back(self, span: Span, value: Expression | None = None) -> tree.Return:
        return tree.Return(span, self.unbracketed(value or tree.Literal(span, None)))

    def insist(self, span: Span, condition: Expression, message: Expression | None = None) -> tree.Assert:
        return tree.Assert(span, condition, message)

    def symbol(self, span: Span, name: Token, within: Expression | None = None) -> tree.Symbol:
        if within is not None and not isinstance(within, tree.Range):
            raise OddlyError("A symbol lies in a range.", f"Write `symbol {name.value} in 1..inf`.", within.span)
        if within and (within.first.span.text, within.last.span.text) == ("0", "1"):
            hint = f"For a probability write just `symbol {name.value}`."
            raise OddlyError(f"`in 0..1` would make `{name.value}` a whole number, 0 or 1.", hint, within.span)
        return tree.Symbol(span, name.value, within)

    def use(self, span: Span, path: Token) -> tree.Use:
        return tree.Use(span, path.value)

    def digits(self, span: Span, places: Token) -> tree.Digits:
        return tree.Digits(span, places.value)

    def define(self, span: Span, doc: Token, name: Token, *rest: Any) -> tree.Define:
        body = rest[-1] if isinstance(rest[-1], tuple) else self.unbracketed(rest[-1])
        return tree.Define(span, name.value, rest[0] if len(rest) == 2 else None, body, doc.value)

    def parameters(self, span: Span, *parameters: tree.Parameter) -> tuple[tree.Parameter, ...]:
        for index, parameter in enumerate(parameters):
            if any(parameter.name == earlier.name for earlier in parameters[:index]):
                raise OddlyError(f"There are two parameters called `{parameter.name}`.", None, parameter.span)
        return parameters

    def parameter(self, span: Span, name: Token, *rest: Any) -> tree.Parameter:
        kind = rest[0].value if rest and isinstance(rest[0], Token) else None
        if kind not in (None, "Dice"):
            raise OddlyError(f"`{kind}` is not a kind of parameter.", "The only one is `Dice`.", span)
        default = rest[-1] if rest and not isinstance(rest[-1], Token) else None
        return tree.Parameter(span, name.value, bool(kind), default)

    def function(self, span: Span, word: Token, *parts: Any) -> Expression:
        return tree.Lambda(span, self.parameters(span, *parts[:-1]), parts[-1])

    bare_parameter = parameter

    # Operators

    given = tree.Given
    range_of = tree.Range

    def conditional(self, span: Span, then: Expression, condition: Expression, otherwise: Expression) -> Expression:
        return tree.Conditional(span, condition, then, otherwise)

    def either(self, span: Span, left: Expression, right: Expression) -> Expression:
        tests = isinstance(left.right if isinstance(left, tree.Binary) else left, tree.Comparison)
        if tests and isinstance(right, tree.Literal) and type(right.value) not in (bool, type(None)):
            hint = "Write `x in [a, b]` for one of several values, or `a if condition else b` to choose one."
            raise OddlyError(
                f"`{right.span.text}` is compared with nothing, and is not true or false.", hint, right.span
            )
        return tree.Binary(span, "or", left, right)

    def both(self, span: Span, left: Expression, right: Expression) -> Expression:
        return tree.Binary(span, "and", left, right)

    def union_of(self, span: Span, left: Expression, right: Expression) -> Expression:
        return tree.Binary(span, "|", left, right)

    def overlap_of(self, span: Span, left: Expression, right: Expression) -> Expression:
        return tree.Binary(span, "&", left, right)

    def starred(self, span: Span, star: Token, value: Expression) -> Expression:
        return tree.Starred(span, value)

    def naming(self, span: Span, name: Token, value: Expression) -> Expression:
        return tree.Naming(span, tree.Name(Span(self.source, name.start, name.end), name.value), value)

    def negate(self, span: Span, operand: Expression) -> Expression:
        return tree.Unary(span, "not", operand)

    def compare(self, span: Span, *parts: Any) -> Expression:
        for relation, right in zip(parts[1::2], parts[2::2]):
            if relation in IDENTITY and not (isinstance(right, tree.Literal) and right.value is None):
                raise OddlyError("`is` only tests for `none`.", f"Write `{IDENTITY[relation]}`.", span)
        return tree.Comparison(span, tuple(IDENTITY.get(relation, relation) for relation in parts[1::2]), parts[::2])

    def comparer(self, span: Span, relation: Token | None = None) -> str:
        return relation.value if relation and relation.kind == "COMPARE" else " ".join(span.text.split())

    def binary(self, span: Span, left: Expression, operator: Token, right: Expression) -> Expression:
        return tree.Binary(span, operator.value, left, right)

    def unary(self, span: Span, operator: Token, operand: Expression) -> Expression:
        return tree.Unary(span, operator.value, operand)

    # Calls and indexes

    def call(self, span: Span, function: Expression, *arguments: tree.Argument) -> Expression:
        check_commas([argument.value for argument in arguments])
        for earlier, later in itertools.pairwise(arguments):
            if earlier.name and not later.name and function.span.text != "compare":
                raise OddlyError("An argument by position cannot follow one by name.", None, later.value.span)
        match function:
            case tree.Name():
                return tree.Call(span, function, arguments)
            case tree.Rolls(count=count, one=tree.Name() as name) if function not in self.in_brackets:
                return tree.Rolls(span, count, tree.Call(span._replace(start=name.span.start), name, arguments))
            case tree.Index(container=receiver) if name_of_field := tree.field_of(function):
                return tree.Method(span, receiver, name_of_field, arguments)
            case tree.Index() | tree.Lambda() | tree.Call() | tree.Method():
                return tree.Method(span, function, "", arguments)
        factor, inner = function.span.text, ", ".join(argument.value.span.text for argument in arguments)
        raise OddlyError(f"`{factor}` is not a function.", f"Write `{factor} * ({inner})` to multiply.", span)

    def call_on_generator(self, span: Span, function: Expression, element: Expression, *clauses: Any) -> Expression:
        inner = Span(self.source, element.span.start, clauses[-1].span.end)
        return self.call(span, function, tree.Argument(None, self.generator(inner, element, *clauses)))

    def argument(self, span: Span, *parts: Any) -> tree.Argument:
        return tree.Argument(parts[0].value if len(parts) == 2 else None, parts[-1])

    index = tree.Index

    def slice_of(self, span: Span, container: Expression, start: Any, stop: Any, step: Any = None) -> Expression:
        return tree.Slice(span, container, start, stop, step)

    def bound(self, span: Span, value: Expression) -> Expression:
        return value

    def field(self, span: Span, container: Expression, name: Token) -> Expression:
        return tree.Index(span, container, tree.Literal(Span(self.source, name.start, name.end), name.value))

    # Dice

    def one_die(self, span: Span, die: Die, *suffixes: tree.Suffix) -> Expression:
        return self.in_order(tree.Dice(span, None, die[1], suffixes))

    def dice(self, span: Span, count: Expression, die: Die, *suffixes: tree.Suffix) -> Expression:
        left, right = count.span.text, self.source.text[die[0].start : span.end]
        if self.bare(count, tree.Dice):
            hint = f"Write `({left}){right}` to roll that many dice, or `{left} + {right}` to add them."
            raise OddlyError(f"`{span.text}` has two readings.", hint, span)
        return self.in_order(tree.Dice(span, count, die[1], suffixes))

    def rolls(self, span: Span, count: Expression, name: Token) -> Expression:
        one = tree.Name(Span(self.source, name.start, name.end), name.value)
        is_numeral = isinstance(count, tree.Literal) and type(count.value) is int
        if not (is_numeral or isinstance(count, tree.Name | tree.Index | tree.Call) or count in self.in_brackets):
            last = count.one.span.text if isinstance(count, tree.Rolls) else count.span.text
            raise OddlyError(f"`{one.name}` cannot come after `{last}`.", habits.between(last, one.name), one.span)
        return tree.Rolls(span, count, one)

    def group(self, span: Span, *parts: Any) -> Expression:
        members = tuple(part for part in parts if not isinstance(part, tree.Suffix))
        check_commas(members)
        for suffix in parts[len(members) :]:
            if not isinstance(suffix.meaning, Cut):
                raise OddlyError("A group can only keep and drop.", "Put this on the dice inside it.", suffix.span)
        if len(members) == 1:
            cuts = self.source.text[parts[1].span.start : span.end]
            raise OddlyError(f"`{span.text}` has two readings.", habits.for_lone_member(members[0], cuts), span)
        return tree.Group(span, members, parts[len(members) :])

    def in_order(self, dice: tree.Dice) -> tree.Dice:
        earlier: set[type] = set()
        for suffix in dice.suffixes:
            if (kind := type(suffix.meaning)) is not Cut and kind in earlier:
                hint = "For more, see the functions `reroll` and `explode`."
                raise OddlyError("A die takes one reroll and one explosion at most.", hint, suffix.span)
            if kind is not Cut and Cut in earlier:
                message = "Rerolls and explosions come before keep and drop."
                raise OddlyError(message, habits.after_keeping(dice, suffix), suffix.span)
            earlier.add(kind)
        return dice

    def numbered_die(self, span: Span, die: Token) -> Die:
        if die.value == "F":
            return span, tree.Faces(span, tuple(tree.Literal(span, face) for face in (-1, 0, 1)), None)
        return span, tree.Literal(span, die.value)

    def computed_die(self, span: Span, faces: Expression) -> Die:
        return span, faces

    def listed_die(self, span: Span, *faces: Expression) -> Die:
        check_commas(faces)
        return span, tree.Faces(span, faces, None)

    def weighted_die(self, span: Span, *pairs: Pair) -> Die:
        faces, weights = zip(*self.keyed(pairs))
        return span, tree.Faces(span, faces, weights)

    def comprehended_die(self, span: Span, face: Expression | Pair, *clauses: tree.Clause) -> Die:
        key, element = face if isinstance(face, tuple) else (None, face)
        return span, tree.Comprehension(span, key, element, clauses, False)

    def suffix(self, span: Span, token: Token, computed: Expression | None = None) -> tree.Suffix:
        spelling, relation, written = token.value
        meaning, amount = SPELLINGS[spelling], computed if written is None else tree.Literal(span, written)
        if amount is None and (spelling == "k" or isinstance(meaning, Reroll)):
            raise OddlyError(f"`{spelling}` needs a number.", f"Put it straight after: `{spelling}1`.", span)
        if isinstance(meaning, Reroll):
            return tree.Suffix(span, Reroll(meaning.once, relation), amount)
        return tree.Suffix(span, meaning, amount or tree.Literal(span, 1) if isinstance(meaning, Cut) else amount)

    # Values

    def name(self, span: Span, token: Token) -> Expression:
        return tree.Name(span, token.value)

    def literal(self, span: Span, token: Token) -> Expression:
        return tree.Literal(span, token.value)

    def template(self, span: Span, *parts: Token | tree.Inset) -> Expression:
        return tree.Template(span, tuple(part.value if isinstance(part, Token) else part for part in parts[1:-1]))

    def inset(self, span: Span, opener: Token, value: Expression, form: Token | None = None) -> tree.Inset:
        return tree.Inset(value, *(form.value if form else ()))

    def bracketed(self, span: Span, inner: Expression) -> Expression:
        self.in_brackets.add(inner)
        return inner

    def list_of(self, span: Span, *items: Expression) -> Expression:
        check_commas(items)
        return tree.ListOf(span, items)

    def set_of(self, span: Span, *items: Expression) -> Expression:
        check_commas(items)
        return tree.SetOf(span, tuple(tree.Starred(x.span, x) if self.bare(x, tree.Range) else x for x in items))

    def set_comprehension(self, span: Span, element: Expression, *clauses: tree.Clause) -> Expression:
        return tree.SetOf(span, (tree.Starred(span, self.list_comprehension(span, element, *clauses)),))

    def pair(self, span: Span, key: Expression, value: Expression) -> Pair:
        return key, value

    def map_of(self, span: Span, *pairs: Pair) -> Expression:
        return tree.MapOf(span, self.keyed(pairs))

    def keyed(self, pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
        """A bare name as a key becomes text. A key that could be read both as text and as a value is refused."""
        numbers = any(re.fullmatch(r"-?[0-9][0-9./]*", key.span.text) for key, _ in pairs)
        names = any(self.bare(key, tree.Name) for key, _ in pairs)
        keyed = []
        for key, value in pairs:
            word = key.span.text
            readings = f'Write `({word})` for its value, or `"{word}"` for the text.'
            if self.bare(key, tree.Dice):
                raise OddlyError(f"The die `{word}` as a key has two readings.", readings, key.span)
            if word in CONSTANTS and self.bare(key, tree.Literal) and (names or (word == "inf" and not numbers)):
                raise OddlyError(f"The key `{word}` has two readings.", readings, key.span)
            if isinstance(key, tree.Name) and key not in self.in_brackets:
                if numbers:
                    raise OddlyError(f"The key `{word}` beside number keys has two readings.", readings, key.span)
                key = tree.Literal(key.span, key.name)
            keyed.append((key, value))
        return tuple(keyed)

    def clause(self, span: Span, target: tree.Target, items: Expression, *conditions: Expression) -> tree.Clause:
        return tree.Clause(span, target, items, conditions)

    def list_comprehension(self, span: Span, element: Expression, *clauses: tree.Clause) -> Expression:
        return tree.Comprehension(span, None, element, clauses, False)

    def generator(self, span: Span, element: Expression, *clauses: tree.Clause) -> Expression:
        return tree.Comprehension(span, None, element, clauses, True)

    def map_comprehension(self, span: Span, pair: Pair, *clauses: tree.Clause) -> Expression:
        return tree.Comprehension(span, pair[0], pair[1], clauses, False)
