"""The parser turns tokens into a tree, by `grammar/anydice.lark`."""

from typing import Any, NamedTuple

from oddly.anydice import hints, tree
from oddly.anydice.lexer import tokens
from oddly.anydice.tree import Block, Expression
from oddly.base import Source, Span
from oddly.syntax.driver import need_room_for, parse_tokens
from oddly.syntax.lexer import Token


def parse(source: Source) -> Block:
    need_room_for(source)
    program: Block = parse_tokens("anydice", Builder(source), tokens(source), hints.unexpected) or ()
    _check_placement(program, in_function=False)
    return program


def _check_placement(block: Block, *, in_function: bool) -> None:
    for statement in block:
        match statement:
            case tree.Output() | tree.Setting() | tree.Define() if in_function:
                raise hints.misplaced(statement)
            case tree.Return() if not in_function:
                raise hints.misplaced(statement)
            case tree.If():
                _check_placement(statement.then + statement.otherwise, in_function=in_function)
            case tree.Loop() | tree.Define():
                _check_placement(statement.body, in_function=in_function or isinstance(statement, tree.Define))


class Last(NamedTuple):
    """This marks the end of a range, to tell it from a number of repeats."""

    value: Expression


class Builder:
    def __init__(self, source: Source) -> None:
        self.source = source

    def program(self, span: Span, *statements: tree.Statement) -> Block:
        return statements

    block = program

    def assign(self, span: Span, name: Token, value: Expression) -> tree.Assign:
        return tree.Assign(span, name.value, value)

    def output(self, span: Span, value: Expression, label: Token | None = None) -> tree.Output:
        return tree.Output(span, value, label.value if label else None)

    def setting(self, span: Span, name: Token, value: Expression | Token) -> tree.Setting:
        return tree.Setting(span, name.value, value.value if isinstance(value, Token) else value)

    def define(self, span: Span, *parts: Any) -> tree.Define:
        *name, body = parts
        signature = " ".join(part.value if part.kind == "WORD" else "?" for part in name)
        return tree.Define(span, signature, tuple(part.value for part in name if part.kind != "WORD"), body)

    def give_back(self, span: Span, value: Expression) -> tree.Return:
        return tree.Return(span, value)

    def repeat(self, span: Span, name: Token, over: Expression, body: Block) -> tree.Loop:
        return tree.Loop(span, name.value, over, body)

    def branch(self, span: Span, condition: Expression, then: Block, otherwise: Block | tree.If = ()) -> tree.If:
        return tree.If(span, condition, then, (otherwise,) if isinstance(otherwise, tree.If) else otherwise)

    def infix(self, span: Span, left: Expression, operator: Token, right: Expression) -> tree.Infix:
        return tree.Infix(span, operator.value, left, right)

    def prefix(self, span: Span, operator: Token, operand: Expression) -> tree.Prefix:
        return tree.Prefix(span, operator.value, operand)

    def number(self, span: Span, token: Token) -> tree.Number:
        return tree.Number(span, token.value)

    def variable(self, span: Span, token: Token) -> tree.Variable:
        return tree.Variable(span, token.value)

    def only(self, span: Span, value: Expression) -> Expression:
        return value

    def sequence(self, span: Span, *items: tree.Item) -> tree.Sequence:
        return tree.Sequence(span, items)

    def item(self, span: Span, first: Expression, *rest: Any) -> tree.Item:
        last = next((part.value for part in rest if isinstance(part, Last)), None)
        return tree.Item(span, first, last, next((part for part in rest if not isinstance(part, Last)), None))

    def last(self, span: Span, value: Expression) -> Last:
        return Last(value)

    def call(self, span: Span, *parts: Expression | Token) -> tree.Call:
        signature = " ".join(part.value if isinstance(part, Token) else "?" for part in parts)
        return tree.Call(span, signature, tuple(part for part in parts if not isinstance(part, Token)))
