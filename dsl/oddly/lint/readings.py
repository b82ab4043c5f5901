"""These are slips in which a spelling has a clear meaning, but the values show that another was intended."""

from oddly.ir import core
from oddly.ir.nodes import Const, Expr
from oddly.lint.findings import Context, Slip
from oddly.syntax.quotes import quoted
from oddly.values.notation import brief


def always_true(condition: Expr, context: Context) -> Slip | None:
    """This rule finds a roll that is tested as in `if coin`, though its text or list is never empty."""
    if isinstance(condition, core.If) or not context.is_rolled(condition):
        return None
    if isinstance(condition, core.Op) and condition.operation.gives == "truth":
        return None
    held, text = context.range(condition), quoted(condition.span)
    if held.kinds == {"text"} and held.texts and "" not in held.texts:
        hint = f"Compare it, as in `{text} == {brief(min(held.texts))}`."
    elif held.length and isinstance(condition, core.Pooled | core.Draw | core.Repeat):
        hint = f"Test its items, as in `any(x > 3 for x in {text})`."
    else:
        return None
    return Slip(f"`{text}` is never empty, so as a condition it is always true.", hint, condition.span)


def always_true_part(expr: core.If | core.Op, context: Context) -> Slip | None:
    tests = isinstance(expr, core.If) or expr.name in ("not", "truth")
    return always_true(expr.parts[0], context) if tests else None


def percentage_of_nothing(expr: core.Op, context: Context) -> Slip | None:
    """This rule finds `damage + 10%`, which on a calculator is a tenth more, and here would add 1/10."""
    if expr.name not in ("+", "-") or not (isinstance(share := expr.parts[1], Const) and share.span.text.endswith("%")):
        return None
    amount, text = context.range(expr.parts[0]), expr.parts[0].span.text
    if "%" in text or not (amount.integral and amount.high > 1):
        return None
    factor = f"({text})" if core.is_op(expr.parts[0], "+", "-") or " if " in text else text
    hint = f"For a share of it, write `{factor} * (100% {expr.name} {share.span.text})`."
    return Slip(
        f"`{share.span.text}` is just the number {brief(share.value)}, and no share of `{text}`.", hint, expr.span
    )
