"""This table has a row for each way to call a function or method of Python's library that can be translated."""

import ast
import string
from collections import defaultdict
from dataclasses import dataclass
from enum import Flag, auto

from oddly.base import cached


class Trait(Flag):
    ROLLS = auto()
    SEEDS = auto()  # it may restart the generator
    CHANGES = auto()  # it changes its first argument
    PERMUTES = auto()  # and only the order of that
    ORDERLESS = auto()  # the order of the items that it goes through does not show
    KEEPS_ORDER = auto()  # that order shows only in the order of its result
    MATCHES = auto()  # it asks which items are equal
    RANKS = auto()  # it asks which items are larger
    ROUNDS = auto()  # the least change to its argument could change its result by much
    EACH = auto()  # given arrays, it works item by item
    SHOWS = auto()  # it only writes or waits


ROLLS, SEEDS, CHANGES, PERMUTES, ORDERLESS, KEEPS_ORDER, MATCHES, RANKS, ROUNDS, EACH, SHOWS = Trait
REORDERS, COUNTS = CHANGES | PERMUTES, MATCHES | ORDERLESS
GONE_THROUGH = ("xs", "ys", "population", "lists", "weights", "cum_weights")  # parameters whose items are taken in turn


@dataclass(eq=False, repr=False)
class Row:
    """A row is for the functions with these `names`. A method has a dot for its module, and takes its object first.

    The first row whose `parameters` fit a call is used. An annotation there is a constant that the argument must be, or
    a type that it must have, where `new_` asks for a value that no variable holds. With a `size` that is not `None`,
    the call gives an array of so many results.

    `gives` is the type of the result, and `stores` what the first argument gains. In these, a parameter stands for its
    own types, `item(xs)` for those of its items, `value(m)` for a dictionary's values, and `list[t]` for a new list.
    `oddly` is the translation, which is the call as it was written if it is empty, and is `None` if there is none.
    """

    names: str
    parameters: str
    gives: str
    oddly: str | None = ""
    traits: Trait = Trait(0)  # noqa: RUF009
    stores: str = "none"

    @cached
    def signature(self) -> ast.arguments:
        definition = ast.parse(f"def f({self.parameters}): pass").body[0]
        assert isinstance(definition, ast.FunctionDef)
        return definition.args


def _in(module: str, names: str) -> str:
    return " ".join(f"{module}.{name}" for name in names.split())


def _numpy_roll(names: str, parameters: str, oddly: str, gives: str = "int | numpy") -> Row:
    return Row(_in("numpy.random", names), f"{parameters}, size=None".lstrip(", "), gives, oddly, ROLLS | ORDERLESS)


def _numpy_picks(parameter: str, population: str, item: str) -> list[Row]:
    """NumPy picks from a list, or from the whole numbers below a number."""
    choice, one = "numpy.random.choice", f"{parameter}, size=None, replace: True=True"
    return [
        Row(choice, f"{one}, p: None=None", f"item(array[{item}])", f"random.choice({population})", ROLLS | ORDERLESS),
        Row(choice, f"{one}, p=None", f"item(array[{item}])", f"python.weighted({population}, p)", ROLLS),
        Row(
            choice,
            f"{parameter}, size, replace: False",
            f"array[{item}]",
            f"random.sample({population}, size)",
            ROLLS | ORDERLESS,
        ),
        Row("numpy.random.permutation", parameter, f"array[{item}]", f"shuffle({population})", ROLLS | ORDERLESS),
    ]


LOGGING = "debug info warning error"
# fmt: off
ROWS = [
    Row("print pprint.pprint sys.stdout.write sys.stdout.flush time.sleep " + _in("logging", LOGGING),
        "*values, **settings", "none", "none", SHOWS),
    # Chance
    Row("random.Random random.SystemRandom secrets.SystemRandom", "", "module('random')", '"random"'),
    Row("random.Random", "x", "module('random')", "python.generator(x)", SEEDS),
    Row(_in("numpy.random", "default_rng RandomState"), "", "module('numpy.random')", '"random"'),
    Row(_in("numpy.random", "default_rng RandomState"), "seed", "module('numpy.random')", "python.generator(seed)",
        SEEDS),
    Row("random.seed numpy.random.seed", "seed=None", "none", "python.generator(seed)", SEEDS),
    Row("random.randint", "a, b", "int", "randint(a, b)", ROLLS),
    Row("random.randrange secrets.randbelow", "*ends", "int", "randrange(ends)", ROLLS),
    Row("random.getrandbits", "k", "int", "randrange(2 ^ k)", ROLLS),
    Row("random.binomialvariate", "n=1, p=0.5", "int", "binomial(n, p)", ROLLS),
    Row("random.random", "", "uniform", "[0, 1]", ROLLS),
    Row("random.uniform", "a, b", "uniform", "[a, b]", ROLLS),
    Row("random.choice secrets.choice random.choices random.shuffle", "xs: dict, *rest, **named", "outside", None),
    Row("random.choice secrets.choice", "xs", "item(xs)", "random.choice(xs)", ROLLS | ORDERLESS),
    Row("random.choices", "population, *, k=1", "list[item(population)]",
        "[random.choice(population) for _ in range(k)]", ROLLS | ORDERLESS),
    Row("random.choices", "population, weights, *, k=1", "list[item(population)]",
        "[python.weighted(population, weights) for _ in range(k)]", ROLLS),
    Row("random.choices", "population, *, cum_weights, k=1", "list[item(population)]",
        "[python.weighted(population, python.steps(cum_weights)) for _ in range(k)]", ROLLS),
    Row("random.sample", "population, k", "list[item(population)]", "random.sample(population, k)", ROLLS | ORDERLESS),
    Row("random.sample", "population, k, *, counts", "list[item(population)]",
        "random.sample([x for x, n in zip(population, counts) for _ in range(n)], k)", ROLLS),
    Row("random.shuffle numpy.random.shuffle", "x", "none", "random.shuffle(x)", ROLLS | REORDERS),
    _numpy_roll("randint integers", "low, high: None=None", "randrange(low)"),
    _numpy_roll("randint integers", "low, high", "randrange(low, high)"),
    Row("numpy.random.integers", "low, high, size=None, *, endpoint: True", "int | numpy", "randint(low, high)", ROLLS),
    _numpy_roll("random_integers", "low, high", "randint(low, high)"),
    _numpy_roll("random random_sample rand", "", "[0, 1]", "uniform"),
    _numpy_roll("uniform", "low=0, high=1", "[low, high]", "uniform"),
    _numpy_roll("binomial", "n: number, p: number", "binomial(n, p)"),
    _numpy_roll("geometric", "p: number", "geometric(p)"),
    _numpy_roll("poisson", "lam: number=1", "poisson(lam)"),
    _numpy_roll("negative_binomial", "n: number, p: number", "sum(geometric(p) - 1 for _ in range(n))"),
    _numpy_roll("hypergeometric", "ngood: number, nbad: number, nsample: number",
                "sum(deal(nsample, {1: ngood, 0: nbad}))"),
    *_numpy_picks("a: int", "range(a)", "int"),
    *_numpy_picks("a: outside", "python.population(a)", "outside"),
    *_numpy_picks("a", "a", "item(a)"),
    # Numbers
    Row("int math.trunc", "x: uniform", "int", "int(python.whole_part(x) + 1/2)", ROLLS),
    Row("math.floor", "x: uniform", "int", "python.whole_part(x)", ROLLS),
    Row("math.ceil", "x: uniform", "int", "python.whole_part(x) + 1", ROLLS),
    Row("round", "x: uniform", "int", "python.whole_part([y + 1/2 for y in x])", ROLLS),
    Row("int math.trunc math.floor math.ceil", "x", "int", "", ROUNDS),
    Row("round", "number", "int", "python.round_even(number)", ROUNDS),
    Row("round", "number, ndigits", "decimal",
        "python.round_even(python.as_float(number) * 10 ^ ndigits) / 10 ^ ndigits", ROUNDS),
    Row("numpy.floor", "x", "float | numpy", "floor(x)", ROUNDS | EACH),
    Row("numpy.ceil", "x", "float | numpy", "ceil(x)", ROUNDS | EACH),
    Row("numpy.round numpy.rint", "x", "float | numpy", "python.round_even(x)", ROUNDS | EACH),
    Row("int float", "", "int", "0"),
    Row("bool", "", "bool", "false"),
    Row("bool", "x", "bool", "", ROUNDS),
    Row("float", "x", "real(x)"),
    Row("abs numpy.abs numpy.absolute math.fabs", "x", "x", "abs(x)", EACH),
    Row("numpy.maximum", "x, y", "x | y | numpy", "max(x, y)", EACH),
    Row("numpy.minimum", "x, y", "x | y | numpy", "min(x, y)", EACH),
    Row("numpy.clip", "x, low, high", "x | low | high | numpy", "clamp(x, low, high)", EACH),
    Row("numpy.where", "test, x, y", "x | y | numpy", "x if bool(test) else y", EACH),
    Row("divmod", "a: whole, b: whole", "tuple[int, int]"),
    Row("pow", "base: whole, exponent: whole, modulus: whole", "int"),
    Row("pow math.pow", "base, exponent", "inexact(base)", "base ^ exponent"),
    Row("math.sqrt", "x", "decimal | inexact(x)"),
    Row("math.exp", "x", "inexact(decimal)"),
    Row(_in("math", "comb perm factorial gcd lcm isqrt"), "*numbers", "int"),
    Row("fractions.Fraction", "numerator: whole, denominator: whole=1", "fraction", "numerator / denominator"),
    Row("str", "x", "str"),
    Row("chr", "x", "str"),
    Row("ord", "x", "int"),
    # What goes through a collection
    Row("len", "x", "int", "", ORDERLESS),
    Row("range", "*ends", "range[int]"),
    Row("list", "", "list[none]", "[]"),
    Row("list", "xs", "list[item(xs)]", "", KEEPS_ORDER),
    Row("tuple", "", "tuple[none]", "[]"),
    Row("tuple", "xs", "tuple[item(xs)]", "", KEEPS_ORDER),
    Row("collections.deque", "xs=[]", "deque[item(xs)]", "list(xs)", KEEPS_ORDER),
    Row("set frozenset", "", "set[none]", "set()"),
    Row("set frozenset", "xs", "set[item(xs)]", "set(xs)", COUNTS),
    Row("dict collections.OrderedDict", "", "dict[none, none]", "{}"),
    Row("dict", "m: dict", "dict[item(m), value(m)]", "m.copy()"),
    Row("dict", "xs", "dict[item(item(xs)), item(item(xs))]", "", KEEPS_ORDER),
    Row("dict.fromkeys", "xs, value=None", "dict[item(xs), value]", "{x: value for x in xs}", KEEPS_ORDER | MATCHES),
    Row("collections.Counter", "", "Counter[none, int]", "{}"),
    Row("collections.Counter", "xs", "Counter[item(xs), int | value(xs)]", "", KEEPS_ORDER | MATCHES),
    Row("collections.defaultdict", "factory", "defaultdict[none, result(factory)]", "{}"),
    Row("copy.copy .copy", "x", "same(x)", "x.copy()", KEEPS_ORDER),
    Row("copy.deepcopy", "x", "x", "python.deepcopy(x)"),
    Row("sum", "xs, start=0", "inexact(item(xs) | start) | same(start)", "", ORDERLESS),
    Row("math.prod", "xs", "inexact(item(xs))", "product(xs)", ORDERLESS),
    Row("statistics.mean statistics.fmean", "xs", "decimal | inexact(item(xs))", "python.average(xs)", ORDERLESS),
    Row("statistics.median", "xs", "float | inexact(item(xs))", "python.middle(sorted(xs))", RANKS | ORDERLESS),
    Row("heapq.nlargest", "n, xs", "list[item(xs)]", "python.first(n, sorted(xs, reverse = true))", RANKS | ORDERLESS),
    Row("heapq.nsmallest", "n, xs", "list[item(xs)]", "python.first(n, sorted(xs))", RANKS | ORDERLESS),
    Row("max min", "xs, *, key=None, default=None", "item(xs) | default", "", RANKS | ORDERLESS),
    Row("max min", "*values, key=None", "values", "", RANKS),
    Row("sorted", "xs, *, key=None, reverse=False", "list[item(xs)]", "", RANKS | ORDERLESS),
    Row("any all", "xs", "bool", "", ORDERLESS),
    Row("reversed", "xs", "iterator[item(xs)]", "", KEEPS_ORDER),
    Row("enumerate", "xs, start=0", "iterator[tuple[int, item(xs)]]"),
    Row("zip", "xs, ys", "iterator[tuple[item(xs), item(ys)]]"),
    Row("zip", "*lists", "iterator[tuple[item(lists)]]"),
    Row("next", "generator: iterator, default=None", "item(generator) | default"),
    Row("itertools.count", "start=0", "iterator[int]", "itertools.count(start)"),
    Row("itertools.cycle", "xs", "iterator[item(xs)]", "list(xs)"),
    Row("itertools.chain", "*lists", "iterator[item(lists)]"),
    Row("itertools.chain.from_iterable", "lists", "iterator[item(item(lists))]", "[x for y in lists for x in y]"),
    Row("itertools.product", "*lists, repeat=1", "iterator[tuple[item(lists)]]",
        "itertools.product(lists, repeat = repeat)", KEEPS_ORDER),
    Row(_in("itertools", "combinations permutations combinations_with_replacement"), "xs, r=None",
        "iterator[tuple[item(xs)]]"),
    Row("itertools.pairwise", "xs", "iterator[tuple[item(xs)]]"),
    Row("itertools.accumulate", "xs", "iterator[inexact(item(xs))]"),
    Row("itertools.groupby", "xs", "iterator[tuple[item(xs), iterator[item(xs)]]]", "", MATCHES),
    # Arrays of one dimension
    Row("numpy.array", "xs", "array[item(xs)]", "list(xs)", KEEPS_ORDER),
    Row("numpy.arange", "*ends", "array[int]", "range(ends)"),
    Row("numpy.zeros", "shape: whole", "array[float]", "[0] * shape"),
    Row("numpy.zeros", "shape: whole, dtype: 'int'", "array[int]", "[0] * shape"),
    Row("numpy.zeros", "shape: whole, dtype: 'bool'", "array[bool]", "[false] * shape"),
    Row("numpy.ones", "shape: whole, dtype: 'int'", "array[int]", "[1] * shape"),
    Row("numpy.ones", "shape: whole, dtype: 'bool'", "array[bool]", "[true] * shape"),
    Row("numpy.full", "shape: whole, x: number", "array[x]", "[x] * shape"),
    Row("numpy.repeat", "xs: listed, repeats: whole", "array[item(xs)]", "[x for x in xs for _ in range(repeats)]"),
    Row("numpy.tile", "xs: listed, reps: whole", "array[item(xs)]", "list(xs) * reps"),
    Row("numpy.flatnonzero", "xs: listed", "array[int]", "[n for n, x in enumerate(xs) if bool(x)]", MATCHES),
    Row("numpy.where numpy.nonzero", "xs: listed", "tuple[array[int]]", "[[n for n, x in enumerate(xs) if bool(x)]]",
        MATCHES),
    Row("numpy.isin", "xs: listed, ys: listed", "array[bool]", "[x in ys for x in xs]", MATCHES),
    Row("numpy.setdiff1d", "xs: listed, ys: listed", "array[item(xs)]", "sorted(set(xs) - set(ys))", COUNTS),
    Row("numpy.array_equal", "xs: listed, ys: listed", "bool", "list(xs) == list(ys)", MATCHES),
    Row("numpy.ones", "shape: whole", "array[float]", "[1] * shape"),
    Row(".astype", "xs: array, dtype: 'int'", "array[int]", "[int(x) for x in xs]", ROUNDS | KEEPS_ORDER),
    Row(".tolist", "xs: array", "list[plain(item(xs))]", "list(xs)", KEEPS_ORDER),
    Row(".item", "x: number", "plain(x)", "x"),
    Row("numpy.sum .sum", "xs: listed", "inexact(item(xs)) | numpy", "sum(xs)", ORDERLESS),
    Row("numpy.prod .prod", "xs: listed", "inexact(item(xs)) | numpy", "product(xs)", ORDERLESS),
    Row("numpy.mean .mean", "xs: listed", "decimal | inexact(item(xs)) | numpy", "python.average(xs)", ORDERLESS),
    Row("numpy.max numpy.amax .max", "xs: listed", "item(xs) | numpy", "max(xs)", ORDERLESS),
    Row("numpy.min numpy.amin .min", "xs: listed", "item(xs) | numpy", "min(xs)", ORDERLESS),
    Row("numpy.argmax .argmax", "xs: listed", "int | numpy", "index(xs, max(xs))", MATCHES),
    Row("numpy.argmin .argmin", "xs: listed", "int | numpy", "index(xs, min(xs))", MATCHES),
    Row("numpy.any .any", "xs: listed", "bool | numpy", "any(bool(x) for x in xs)", COUNTS),
    Row("numpy.all .all", "xs: listed", "bool | numpy", "all(bool(x) for x in xs)", COUNTS),
    Row("numpy.count_nonzero", "xs: listed", "int", "count(bool(x) for x in xs)", COUNTS),
    Row("numpy.sort", "xs: listed", "array[item(xs)]", "sorted(xs)", ORDERLESS),
    Row("numpy.unique", "xs: listed", "array[item(xs)]", "sorted(set(xs))", COUNTS),
    Row("numpy.cumsum .cumsum", "xs: listed", "array[inexact(item(xs))]", "accumulate(xs, initial = 0)[1:]"),
    Row("numpy.diff", "xs: listed", "array[inexact(item(xs))]", "[y - x for x, y in pairwise(xs)]"),
    Row("numpy.bincount", "xs: listed, *, minlength=0", "array[int]",
        "[count(xs, x) for x in range(max(max(xs) + 1, minlength))]", ORDERLESS),
    # Methods
    Row(".append", "own, x", "none", "", CHANGES, "x"),
    Row(".appendleft", "own: deque, x", "none", "own.insert(0, x)", CHANGES, "x"),
    Row(".popleft", "own: deque", "item(own)", "own.pop(0)", CHANGES),
    Row(".extend", "own, xs", "none", "", CHANGES, "item(xs)"),
    Row(".insert", "own, place, x", "none", "", CHANGES, "x"),
    Row(".remove .discard", "own, x", "none", "", CHANGES | MATCHES),
    Row(".add", "own, x", "none", "", CHANGES | MATCHES, "x"),
    Row(".pop", "xs: new_set", "item(xs)", "list(xs)[0]"),
    Row(".pop", "own: new_list, key=-1", "item(own)", "own[key]"),
    Row(".pop", "own: set", "item(own)", "own.python_pop_only()", CHANGES),
    Row(".rotate", "own: deque, n=1", "none", "own.become(python.rotated(own, n))", CHANGES),
    Row(".pop", "own, key=-1, default=None", "value(own) | default", "", CHANGES),
    Row(".clear", "own", "none", "", CHANGES),
    Row(".reverse", "own", "none", "", REORDERS),
    Row(".sort", "own, *, key=None, reverse=False", "none", "", REORDERS | RANKS),
    Row(".count", "own, x", "int", "", COUNTS),
    Row(".index", "own, x", "int", "", MATCHES),
    Row(".get", "own, key, default=None", "value(own) | default", "", ORDERLESS),
    Row(".setdefault", "own, key, default=None", "value(own) | default", "", CHANGES, "dict[key, default]"),
    Row(".keys", "own", "view[item(own)]", "", KEEPS_ORDER),
    Row(".values", "own", "view[value(own)]", "", KEEPS_ORDER),
    Row(".items", "own", "view[tuple[item(own), value(own)]]", "", KEEPS_ORDER),
    Row(".most_common", "own, n=None", "list[tuple[item(own), value(own)]]"),
    Row(".total", "own", "inexact(value(own))", "", ORDERLESS),
    Row(".elements", "own: Counter", "iterator[item(own)]", "[x for x in own for _ in range(own[x])]", KEEPS_ORDER),
    Row(".update", "own: Counter, xs", "none", "own.become(python.counted(own, xs))", CHANGES | MATCHES,
        "dict[item(xs), int]"),
    Row(".update", "own: set, xs", "none", "", CHANGES | COUNTS, "item(xs)"),
    Row(".update", "own, m: dict", "none", "", CHANGES, "dict[item(m), value(m)]"),
    Row(".intersection_update .difference_update", "own, xs", "none", "", CHANGES | COUNTS),
    Row(".union .intersection .difference .symmetric_difference", "own, xs", "set[item(own) | item(xs)]", "", COUNTS),
    Row(".issubset .issuperset .isdisjoint", "own, xs", "bool", "", COUNTS),
    Row(".join", "own, xs", "str"),
    Row(_in("", "lower upper title capitalize swapcase strip lstrip rstrip replace removeprefix removesuffix zfill"),
        "own, *texts", "str"),
    Row(_in("", "startswith endswith isdigit isalpha islower isupper"), "own, *texts", "bool"),
    Row(".find .rfind", "own, *texts", "int"),
    Row(".split .splitlines", "own, *texts", "list[str]"),
]
# fmt: on
BY_NAME = defaultdict[str, list[Row]](list)
for _row in ROWS:
    for _name in _row.names.split():
        BY_NAME[_name].append(_row)
CONSTANTS = {"math.inf": "inf", "numpy.inf": "inf"}
CONSTANTS |= {f"string.{x}": f'"{getattr(string, x)}"' for x in ("ascii_lowercase", "ascii_uppercase", "digits")}
# These modules have more functions than the table, and `*` imports those too.
ALSO_EXPORTED = {"numpy": {"divmod", "pow", "bool"}, "math": {"e", "pi"}}
# No function of these changes its arguments, so a call that the table lacks still leaves the constants as they were.
READERS = ("matplotlib", "pandas", "seaborn", "statistics", "math", "json", "tqdm", "tabulate", "scipy", "numpy")


def exports(module: str) -> set[str]:
    """The result has the names that `from module import *` may bind, and is empty for a module that is not known."""
    paths = (name.removeprefix(f"{module}.") for name in (*BY_NAME, *CONSTANTS) if name.startswith(f"{module}."))
    return {path.split(".")[0] for path in paths} | ALSO_EXPORTED.get(module, set())
