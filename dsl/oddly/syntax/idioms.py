"""A call that is spelt as elsewhere is understood, or gets a hint that writes it in Oddly with its arguments."""

from collections.abc import Collection, Sequence

from oddly.base import did_you_mean
from oddly.syntax import habits, tree
from oddly.syntax.quotes import operand, quoted

# These are other names for functions, as textbooks and calculators have them.
SYNONYMS = {
    **dict.fromkeys(["C", "nCr", "ncr"], "comb"),
    **dict.fromkeys(["nPr", "npr"], "perm"),
    **dict.fromkeys(["Bernoulli", "bernoulli"], "flip"),
    **dict.fromkeys(["Bin", "Binomial"], "binomial"),
    **dict.fromkeys(["Var", "var"], "variance"),
    **dict.fromkeys(["Cov", "cov"], "covariance"),
    **dict.fromkeys(["Corr", "corr"], "correlation"),
}
# By name and number of arguments. `{0}` is the first argument.
FUNCTIONS = {("remove", 2): "without({0}, [{1}])", ("Die", 1): "d({0})", ("binom", 2): "comb({0}, {1})"}


def for_function(name: str, arguments: Sequence[tree.Argument]) -> str | None:
    if name == "choice" and len(arguments) == 1:
        items = quoted(arguments[0].value.span)
        return f"Write `d({items})` or `random.choice({items})` for a roll, or `choose({items})` for a decision."
    if form := FUNCTIONS.get((name, len(arguments))):
        return f"Write `{form.format(*[quoted(value.span) for _, value in arguments])}`."
    return habits.for_continuous(name)


def for_missing(module: str, name: str) -> str:
    """The hint is for a function of one of Python's modules that Oddly does not have."""
    inexact = "Only what is exact is here. For a constant, write as many digits as you need."
    return (module == "random" and habits.for_continuous(name)) or habits.NAMES.get(name, inexact)


def for_method(node: tree.Method, methods: Collection[str], *, is_function: bool) -> str:
    if is_function:
        return f"Write `{node.name}({_listed([tree.Argument(None, node.receiver), *node.arguments])})`."
    held = f'To call a function that a map holds, write `{operand(node.receiver)}["{node.name}"](...)`.'
    return habits.for_continuous(node.name) or habits.NAMES.get(node.name) or did_you_mean(node.name, methods) or held


def for_options(name: str, arguments: Sequence[tree.Argument]) -> str:
    """The hint is for a decision that was given several arguments, where it takes one list."""
    options = _listed([tree.Argument(None, value) for _, value in arguments])
    words = any(isinstance(value, tree.Literal) and type(value.value) is not int for _, value in arguments)
    if name == "choose" and len(arguments) == 2 and not words:
        return f"Write `comb({options})` for the number of ways to choose, or `{name}([{options}])` for a decision."
    return f"Write `{name}([{options}])`."


def _listed(arguments: Sequence[tree.Argument]) -> str:
    return ", ".join((f"{label} = " if label else "") + quoted(value.span) for label, value in arguments)
