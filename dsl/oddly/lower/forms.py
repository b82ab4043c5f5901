"""A special form is a call to a built-in name that does not simply take values, such as a query or a pool."""

from collections.abc import Sequence
from functools import partial

from oddly.base import OddlyError, Span
from oddly.base.advice import TRY_A_RULE
from oddly.ir import core
from oddly.ir.arguments import by_signature, several
from oddly.ir.core import Let, Op, Query
from oddly.ir.nodes import Const, Expr, Var, fresh, is_chancy
from oddly.lower.decisions import OWNERS, decision
from oddly.lower.names import FORMS, Known
from oddly.lower.scope import Scope
from oddly.syntax import tree
from oddly.syntax.quotes import edited, quoted
from oddly.values.value import FALSE, is_symbolic

DEALT = "_dealt"  # `n` cards of a deck in order: private to the library, which checks the arguments
SHUFFLED = "_shuffled"  # the same, where those are all the cards
COUNTED = "_counter"  # the same map, but a missing key reads as 0: private to the library too
EXPLAINED = ("P", "E", "mean", "variance", "sd", "best", "least")
NOT_QUERIES = ("pool", "repeat", "draw", "tally", "choose", "oppose", "played", "long_run", "read_csv")
ESTIMATES = {"P": "estimated chance", "E": "estimated mean", "mean": "estimated mean"}  # the kinds of their queries


def lower(scope: Scope, node: tree.Call) -> Expr:
    name, span = node.function.name, node.span
    if name in ("pool", "tally"):
        members = tuple(core.as_dice(scope.lower(x)) for x in several(name, span, node.arguments))
        if name == "pool":
            return core.Pooled(span, members)
        return Op(span, "tally", tuple(x if type(x) is core.Pooled else core.Pooled(x.span, (x,)) for x in members))
    if name == "compare":
        return _columns(scope, node, node.arguments, "dist")
    if name == "plot" and len([label for label, _ in node.arguments if label != "at_least"]) > 1:
        return _plot_of_several(scope, node)
    if name == "subs":
        return _substitution(scope, node)
    if name in OWNERS:
        return decision(scope, node)
    bound = by_signature(name, span, FORMS[name][0], node.arguments)
    if name == "solve":
        return query(scope, span, name, _unforced(scope, bound["condition"]), scope.lower(bound["symbol"]))
    lowered = scope.passed if name in NOT_QUERIES else partial(scope.subject, is_event=name == "P")
    given = {parameter: lowered(argument) for parameter, argument in bound.items()}
    match name:
        case "repeat":
            return core.Repeat(span, given["n"], given["x"])
        case "draw":
            return core.Draw(span, given["n"], given["deck"])
        case "played":
            return core.Played(span, given["x"])
        case "long_run":
            return core.LongRun(span, given["step"], given["start"])
        case "covariance" | "correlation":
            return query(scope, span, name, Op(span, "list", (given["x"], given["y"])))
        case "quantile":
            return query(scope, span, name, given["x"], given["q"])
        case "sample":
            return query(scope, span, name, given["x"], given["n"], given.get("seed", Const(span, None)))
        case "estimate":
            if not (isinstance(asked := given["question"], Query) and asked.kind in ESTIMATES):
                raise _not_estimated(node, bound["question"], asked)
            settings = (given.get(setting, Const(span, None)) for setting in ("runs", "seed"))
            return query(scope, span, ESTIMATES[asked.kind], asked.subject, *settings)
        case "read_csv":
            settings = (given.get(setting, Const(span, None)) for setting in ("name", "decimal", "text"))
            return query(scope, span, name, Const(span, None), *settings)
        case "tree" if isinstance(asked := given["x"], Query) and asked.kind in EXPLAINED:
            hint = f"Write `tree({quoted(asked.subject.span)})`."
            raise OddlyError(f"`{asked.kind}(...)` is one number, so it has no tree.", hint, asked.span)
        case "tree":
            return query(scope, span, name, given["x"], given.get("depth", Const(span, None)))
        case "explain" if not _has_working(given["question"]):
            raise _unexplained(bound["question"])
        case "plot":
            return query(scope, span, name, given["x"], given.get("at_least", Const(span, FALSE)))
    return query(scope, span, name, *given.values())


def query(scope: Scope, span: Span, kind: str, subject: Expr, *settings: Expr) -> Expr:
    """A query's settings are worked out first, outside its experiment."""
    names = [Var(span, fresh()) for _ in settings]
    top_level = scope.top.snapshot() if kind in ("tree", "explain") else None
    result: Expr = Query(span, kind, subject, tuple(names), scope.top.model(), top_level)
    for name, setting in reversed(list(zip(names, settings))):
        result = Let(span, name.name, setting, result)
    return result


def _is_event(node: tree.Expression) -> bool:
    if isinstance(node, tree.Given):
        return _is_event(node.value)
    return isinstance(node, tree.Comparison) or getattr(node, "operator", "") in ("and", "or", "not")


def _not_estimated(call: tree.Call, node: tree.Expression, lowered: Expr) -> OddlyError:
    """The hint has the call as it should be spelt, or else one that estimates something about the same roll."""
    queries = [part for part in lowered.walk() if isinstance(part, Query)]
    if not queries or is_chancy(lowered):
        right = edited(call.span, (node.span, f"{'P' if _is_event(node) else 'E'}({quoted(node.span)})"))
        hint = f"Write `{right}`" + ("." if _is_event(node) else " for its mean, or use `P(...)` for a chance.")
    elif (first := queries[0]).kind in ESTIMATES:
        sweep = isinstance(node, tree.Comprehension | tree.ListOf | tree.MapOf)
        hint = f"Write `estimate({quoted(first.span)})`" + (
            " for each one." if sweep else ", with any arithmetic inside."
        )
    elif first.kind in ("best", "least", "strategy"):
        hint = TRY_A_RULE
    else:
        roll = quoted(first.subject.span)
        hint = f"Write `estimate(E({roll}))` for the mean, or `sample(1000, {roll})` for outcomes."
    return OddlyError("`estimate` takes one `P(...)` or `E(...)`, written out.", hint, node.span)


def _has_working(expr: Expr) -> bool:
    """An expression has working if it is a query for one number, or arithmetic on such queries and plain numbers."""
    if isinstance(expr, Query):
        return expr.kind in EXPLAINED
    # Effects cannot be asked for yet, since the functions that it calls are not linked.
    asking = [part for part in expr.parts if any(isinstance(node, Query) for node in part.walk())]
    is_arithmetic = core.is_op(expr, "+", "-", "*", "/", "^") and len(expr.parts) == 2
    return is_arithmetic and bool(asking) and all(map(_has_working, asking))


def _unexplained(node: tree.Expression) -> OddlyError:
    asks = any(isinstance(part, tree.Call) and part.function.name in FORMS for part in tree.walk(node))
    event = _is_event(node)
    hint = None if asks and not event else f"Write `explain({'P' if event else 'E'}({quoted(node.span)}))`."
    message = "`explain` takes a `P`, `E`, `variance`, `sd`, `best` or `least` written out, or arithmetic on those."
    return OddlyError(message, hint, node.span)


def _columns(scope: Scope, node: tree.Call, arguments: Sequence[tree.Argument], kind: str) -> Expr:
    """The result is a map from the label or text of each argument to a query of that argument."""
    labels = [label or " ".join(argument.span.text.split()) for label, argument in arguments]
    if not labels or len(set(labels)) < len(labels):
        hint = f"Label them: `{(name := node.function.name)}(a = d6, b = d6)`."
        raise OddlyError(f"`{name}` needs arguments, each with a different label or text.", hint, node.span)
    parts: list[Expr] = []
    for label, (_, argument) in zip(labels, arguments):
        parts += [Const(node.span, label), query(scope, argument.span, kind, scope.subject(argument))]
    return Op(node.span, "map", tuple(parts))


def _plot_of_several(scope: Scope, node: tree.Call) -> Expr:
    """Each argument is plotted by itself, and then the plots are put together."""
    settings = (scope.lower(value) for label, value in node.arguments if label == "at_least")
    at_least = next(settings, Const(node.span, FALSE))
    plots = _columns(scope, node, [argument for argument in node.arguments if argument.name != "at_least"], "plot")
    return query(scope, node.span, "plots", plots, at_least)


def _substitution(scope: Scope, node: tree.Call) -> Expr:
    if [bool(label) for label, _ in node.arguments] != [False] + [True] * (len(node.arguments) - 1):
        raise OddlyError("`subs` takes a formula and then values by name.", "Write `subs(f, N = 20)`.", node.span)
    for label, value in node.arguments[1:]:
        if not (isinstance(binding := scope.top.variable(label or ""), Known) and is_symbolic(binding.value)):
            raise OddlyError(f"`{label}` is not a symbol.", f"Declare it with `symbol {label}`.", value.span)
    pairs = [(Const(node.span, label), scope.lower(value)) for label, value in node.arguments[1:]]
    values = Op(node.span, "map", tuple(part for pair in pairs for part in pair))
    return query(scope, node.span, "subs", _unforced(scope, node.arguments[0].value), values)


def _unforced(scope: Scope, node: tree.Expression) -> Expr:
    """A formula in cases is kept whole here, rather than being gone through case by case."""
    expr = scope.lower(node)
    return expr.operands[0] if isinstance(expr, Op) and expr.name == "force" else expr
