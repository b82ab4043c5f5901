"""A call that is spelt as in Python or another language gets a hint that writes it in Oddly, with its arguments."""

from collections.abc import Sequence

from oddly.syntax import tree
from oddly.syntax.quotes import operand, quoted, standalone
from oddly.values.operations import BUILTINS

# By name and number of arguments. `{0}` is the first argument, and `{a}` is the same in brackets if it needs them.
# `{before}` is one less than the last.
FUNCTIONS = {
    ("remove", 2): "without({0}, [{1}])",
    ("choice", 1): "d({0})",
    ("randint", 2): "d({a}..{b})",
    ("randrange", 1): "d(0..{before})",
    ("Die", 1): "d({0})",
    ("range", 1): "0..{before}",
    ("range", 2): "{a}..{before}",
    ("set", 1): "sorted(unique({0}))",
    ("pow", 2): "{a} ^ {b}",
    ("print", 1): "{0}",
    **{(name, 2): "comb({0}, {1})" for name in ("C", "nCr", "ncr", "binom")},
    **{(name, 2): "perm({0}, {1})" for name in ("nPr", "npr")},
    **{(name, 1): "flip({0})" for name in ("bernoulli", "Bernoulli")},
    **{(name, 2): "binomial({0}, {1})" for name in ("Bin", "Binomial")},
    **{(name, 2): "covariance({0}, {1})" for name in ("cov", "Cov")},
    **{(name, 2): "correlation({0}, {1})" for name in ("corr", "Corr")},
    **{(name, 1): "variance({0})" for name in ("var", "Var")},
    ("list", 1): "[x for x in {0}]",
    ("prod", 1): "product({0})",
    ("combinations", 2): "subsets({0}, {1})",
}
# The receiver is the first argument. Values never change, so these give the variable a new one.
METHODS = {
    ("append", 2): "{0} += [{1}]",
    ("extend", 2): "{0} += {1}",
    ("remove", 2): "{0} = without({0}, [{1}])",
    ("sort", 1): "{0} = sorted({0})",
    ("reverse", 1): "{0} = reversed({0})",
}
MODULES = ("math", "random", "itertools")
ALSO_FUNCTIONS = ("mean", "variance", "sd", "median", "mode", "quantile", "shuffle", "perm")


def for_function(name: str, arguments: Sequence[tree.Argument]) -> str | None:
    if name in ("choice", "choices") and [label for label, _ in arguments] in ([None, "weights"], [None, "p"]):
        faces, weights = (quoted(value.span) for _, value in arguments)
        return f"Write `d({{face: weight for face, weight in zip({faces}, {weights})}})`."
    if name == "int" and len(arguments) == 1:
        x = quoted(arguments[0].value.span)
        return f"Write `floor({x})`, or `ceil({x})` if it is negative."
    if name == "choice" and len(arguments) > 1 and all(isinstance(value, tree.Literal) for _, value in arguments):
        return f"Write `d{{{_listed(arguments)}}}`."
    if name == "choice" and arguments and isinstance(word := arguments[0].value, tree.Literal):
        return f"Write `d([letter for letter in {quoted(word.span)}])`." if type(word.value) is str else None
    form = FUNCTIONS.get((name, len(arguments)))
    return f"Write `{_filled(form, arguments)}`." if form else None


def for_method(receiver: tree.Expression, name: str, arguments: Sequence[tree.Argument]) -> str | None:
    if name == "pop" and (taken := _popped(operand(receiver), arguments)):
        return taken
    if name == "join" and quoted(receiver.span) in ('""', "''") and len(arguments) == 1:
        return f'Write `sum({standalone(arguments[0].value)}, "")`.'
    if isinstance(receiver, tree.Name) and receiver.name in MODULES:
        if name == "sample" and len(arguments) == 2:
            return f"Write `deal({_listed(arguments[::-1])})`."
        if name == "shuffle" and len(arguments) == 1 and isinstance(arguments[0].value, tree.Name):
            return f"Write `{_filled('{0} = shuffle({0})', arguments)}`."
    else:
        arguments = [tree.Argument(None, receiver), *arguments]
        if form := METHODS.get((name, len(arguments))):
            if not isinstance(receiver, tree.Name | tree.Index):
                form = form.removeprefix("{0} = ").replace("+=", "+")
            return f"Write `{_filled(form, arguments)}`."
    if name in BUILTINS or name in ALSO_FUNCTIONS:
        return f"Write `{name}({_listed(arguments)})`."
    return for_function(name, arguments)


def _popped(items: str, arguments: Sequence[tree.Argument]) -> str | None:
    ends = {"": ("-1", ":-1"), "0": ("0", "1:")}.get(_listed(arguments))
    return f"The item is `{items}[{ends[0]}]`, and what is left is `{items}[{ends[1]}]`." if ends else None


def for_options(name: str, arguments: Sequence[tree.Argument]) -> str:
    """The hint is for a decision that was given several arguments, where it takes one list."""
    options = _listed([tree.Argument(None, value) for _, value in arguments])
    words = any(isinstance(value, tree.Literal) and type(value.value) is not int for _, value in arguments)
    if name == "choose" and len(arguments) == 2 and not words:
        return f"Write `comb({options})` for the number of ways to choose, or `{name}([{options}])` for a decision."
    return f"Write `{name}([{options}])`."


def _filled(form: str, arguments: Sequence[tree.Argument]) -> str:
    nodes = [value for _, value in arguments]
    last = operand(nodes[-1])
    before = int(last) - 1 if last.isdecimal() and len(last) < 20 else f"{last} - 1"
    return form.format(*[quoted(node.span) for node in nodes], **dict(zip("ab", map(operand, nodes))), before=before)


def _listed(arguments: Sequence[tree.Argument]) -> str:
    return ", ".join((f"{label} = " if label else "") + quoted(value.span) for label, value in arguments)
