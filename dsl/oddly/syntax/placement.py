"""Some statements may stand only at the top level, in a function or in a loop. This module checks that they do."""

from oddly.base import OddlyError, Span
from oddly.syntax import tree


def unused(span: Span, hint: str | None = None) -> OddlyError:
    return OddlyError("This value is not used.", hint or "Write `return` before it, or give it a name.", span)


def check_placement(block: tree.Block, *, top: bool = True, function: bool = False, loop: bool = False) -> None:
    for statement in block:
        span = statement.span
        word = span.text.split(None, 1)[0] if span.text else ""
        match statement:
            case tree.Define() | tree.Symbol() | tree.Use() | tree.Digits() if not top:
                raise OddlyError(f"`{word}` belongs at the top level.", "Move it out of the braces.", span)
            case tree.Define(body=tuple() as body):
                check_placement(body, top=False, function=True)
            case tree.Return() if not function:
                raise OddlyError("`return` belongs inside a function.", "Write the expression alone to show it.", span)
            case tree.Break() | tree.Continue() if not loop:
                raise OddlyError(f"`{word}` belongs inside a loop.", None, span)
            case tree.Show(value=value) if function and not isinstance(value, tree.Call | tree.Method | tree.Name):
                raise unused(span)
            case tree.If(then=then, otherwise=otherwise):
                check_placement(then + otherwise, top=False, function=function, loop=loop)
            case tree.While(body=body) | tree.For(body=body):
                check_placement(body, top=False, function=function, loop=True)
