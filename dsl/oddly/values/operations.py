"""The table of operations: a row for each thing that can be done to values without chance.

Lowering, help text, shapes and passes all read the rows. A layer that can do some operation faster, on laws, columns
or formulas, keeps a `Forms` of its own, and falls back on the row's function.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from typing import TypeVar

from oddly.values import arithmetic, coercion, combinatorics, labels, lists, permutations, roots, sizes, transfer
from oddly.values.comparisons import COMPARISONS, MIRRORED
from oddly.values.shapes import ANY, NUMBER, TEXT, TRUTH, WHOLE, Shape, map_of, row_of
from oddly.values.value import FALSE, TRUE, TRUTHS, Value, forced, kind

F = TypeVar("F")


class Trait(Flag):
    """What holds wherever the operands are of the kinds that the row `takes`."""

    SAFE = auto()  # it cannot fail, short of a limit on size
    COMMUTES = auto()
    ASSOCIATES = auto()
    ORDERLESS = auto()  # it gives the same for a list as for that list sorted


SAFE, COMMUTES, ASSOCIATES, ORDERLESS = Trait
LATTICE = SAFE | COMMUTES | ASSOCIATES


@dataclass(eq=False, repr=False)
class Operation:
    """`takes` has a word for each usual operand: `any`, `truth`, `whole`, `number` (a finite one), `list` or `map`.

    A last word `...` repeats the one before. It `gives` a shape, or a function from the shapes of its operands to one.
    A built-in has a `doc`, and a `signature` as a person would write it, in which `=` marks what may be left out.
    An example may follow the `doc` after an empty line, as in the library.
    """

    name: str
    run: Callable[..., Value]
    takes: str
    gives: Shape | Callable[..., Shape] = ANY
    traits: Trait = Trait(0)  # noqa: RUF009
    signature: str = ""
    doc: str = ""
    signs: tuple[int, ...] = ()  # if it is additive, those with which it adds up its operands
    mirror: str = ""  # of a relation, the one that holds of its operands swapped
    largest: bool | None = None  # of an extreme, which one it is
    summand: tuple[str, ...] | None = None  # if it adds up one list, the operations that each item goes through first


def _opposite(x: Value) -> Value:
    return FALSE if coercion.truth(x, "What follows `not`") else TRUE


def _in_turn(operators: tuple[str, ...], result: Value, *operands: Value) -> Value:
    for operator, operand in zip(operators, operands):
        result = OPERATIONS[operator].run(result, operand)
    return result


# fmt: off
ROWS = [
    Operation("min", lists.minimum, "number number ...", transfer.extreme, LATTICE | ORDERLESS, largest=False,
              signature="x, ..., key = none", doc="The smallest argument, or the smallest item of one list. "
              '`default=` is for an empty one.\n\n> min(["bb", "a"], key=len)\n"a"'),
    Operation("max", lists.maximum, "number number ...", transfer.extreme, LATTICE | ORDERLESS, largest=True,
              signature="x, ..., key = none", doc="The largest argument, or the largest item of one list. "
              "`default=` is for an empty one.\n\n> max(-3, 1, 2, key=abs)\n-3"),
    Operation("sum", lists.total, "list", transfer.total, summand=(),
              signature="xs, start = 0", doc="The items added up."),
    Operation("product", lists.product, "list", NUMBER,
              signature="xs", doc="The items multiplied together.\n\n> P(product(pool(3d6)) % 2 == 0)\n7/8 = 87.5%"),
    Operation("count", lists.count, "list any", WHOLE, SAFE, summand=("counted",),
              signature="xs, value = true", doc="How many items are true, or equal to `value`."),
    Operation("any", lists.any_of, "list", TRUTH, signature="xs", doc="Whether some item is true."),
    Operation("all", lists.all_of, "list", TRUTH, signature="xs", doc="Whether every item is true."),
    Operation("len", lists.length, "list", WHOLE, SAFE, "xs", "The number of items, letters or keys."),
    Operation("abs", lists.absolute, "number", transfer.numeric, SAFE, "x", "The number without its sign."),
    Operation("floor", arithmetic.floor, "number", NUMBER, SAFE, "x", "The number rounded down."),
    Operation("ceil", arithmetic.ceil, "number", NUMBER, SAFE, "x", "The number rounded up."),
    Operation("round", arithmetic.round_, "number whole", NUMBER, SAFE,
              signature="x, places = 0", doc="The number rounded, with halves going away from zero."),
    Operation("sqrt", roots.sqrt, "number", NUMBER,
              signature="x", doc="The exact square root.\n\n> sqrt(8) * sqrt(3)\n2*sqrt(6) ≈ 4.89898"),
    Operation("sorted", lists.ascending, "list", transfer.ascending, ORDERLESS,
              signature="xs, reverse = false, key = none", doc="The items, smallest first, or by what the function "
              "`key` gives for each.\n\n> sorted([-3, 1, 2], key=abs)\n[1, 2, -3]"),
    Operation("reversed", lists.backwards, "list", transfer.backwards, SAFE, "xs", "The items, last first."),
    Operation("zip", lists.zipped, "list ...", transfer.zipped, SAFE,
              signature="xs, ...", doc="The first items together, then the second items, and so on."),
    Operation("enumerate", lists.numbered, "list whole", transfer.numbered, SAFE,
              signature="xs, start = 0", doc="Each item as `[position, item]`."),
    Operation("index", lists.index, "list any", WHOLE, signature="xs, value", doc="The first position of `value`."),
    Operation("unique", lists.unique, "list", transfer.unique, SAFE,
              signature="xs", doc="The items without repeats, in their first order."),
    Operation("get", lists.get, "map any any", transfer.get, SAFE,
              signature="m, key, default = none", doc="The value of `key` in a map, or `default`."),
    Operation("items", lists.pairs, "map", transfer.pairs, SAFE, "m", "Each entry of a map as `[key, value]`."),
    Operation("keys", lists.keys, "map", transfer.keys, SAFE, "m", "The keys of a map."),
    Operation("values", lists.values, "map", transfer.values, SAFE, "m", "The values of a map."),
    Operation("comb", combinatorics.comb, "whole whole", WHOLE,
              signature="n, k", doc="The number of ways to choose `k` things from `n`."),
    Operation("factorial", combinatorics.factorial, "whole", WHOLE, signature="n", doc="The product of 1 to `n`."),
    Operation("gcd", combinatorics.gcd, "whole whole ...", WHOLE, LATTICE, signature="n, ...",
              doc="The greatest common divisor of the arguments, or of one list.\n\n> gcd(12, 18)\n6"),
    Operation("lcm", combinatorics.lcm, "whole whole ...", WHOLE, LATTICE, signature="n, ...",
              doc="The least common multiple of the arguments, or of one list.\n\n> lcm(1..6)\n60"),
    Operation("subsets", combinatorics.subsets, "list whole", transfer.rows, signature="xs, k = none",
              doc="Every choice of `k` items, or of any number, each in the list's order."
                  "\n\n> subsets(1..3, 2)\n[[1, 2], [1, 3], [2, 3]]"),
    Operation("permutations", combinatorics.permutations, "list whole", transfer.rows, signature="xs, k = none",
              doc="Every order of `k` items, or of all. Equal items count as different ones."
                  "\n\n> permutations([1, 2, 2], 2)\n[[1, 2], [1, 2], [2, 1], [2, 2], [2, 1], [2, 2]]"),
    Operation("kind", kind, "any", TEXT, SAFE, "x", 'One of "nothing", "truth", "number", "text", "list" and "map".'),
    Operation("str", labels.text_of, "any", TEXT, SAFE,
              signature="x", doc='The value as text.\n\n> "1 in " + str(3/2)\n"1 in 3/2"'),
    Operation("argmax", lists.argmax, "map", transfer.keys,
              signature="m", doc="Every key of a map that ties for the largest value."),
    Operation("argmin", lists.argmin, "map", transfer.keys,
              signature="m", doc="Every key of a map that ties for the smallest value."),
    # Operators, and what lowering needs. A program cannot call these by name.
    *(Operation(name, run, "number number", TRUTH, SAFE, mirror=MIRRORED[name]) for name, run in COMPARISONS.items()),
    Operation("+", arithmetic.add, "number number", transfer.plus, LATTICE, signs=(1, 1)),
    Operation("-", arithmetic.subtract, "number number", transfer.linear, SAFE, signs=(1, -1)),
    Operation("*", arithmetic.multiply, "number number", transfer.times, LATTICE),
    Operation("/", arithmetic.divide, "number number", transfer.quotient),
    Operation("//", arithmetic.floor_divide, "number number", transfer.linear),
    Operation("%", arithmetic.remainder, "number number", transfer.numeric),
    Operation("^", arithmetic.power, "number whole", NUMBER),
    Operation("in turn", _in_turn, "list number ..."),
    Operation("negative", arithmetic.negative, "number", transfer.linear, SAFE),
    Operation("positive", arithmetic.positive, "number", transfer.numeric, SAFE),
    Operation("not", _opposite, "truth", TRUTH, SAFE),
    Operation("truth", lambda x: TRUTHS[coercion.truth(x)], "truth", TRUTH, SAFE),
    Operation("counted", lists.counted, "truth", WHOLE, SAFE),
    Operation("in", lists.contains, "any list", TRUTH, SAFE),
    Operation("range", lists.range_of, "whole whole", transfer.range_of, SAFE),
    Operation("in range", lists.in_range, "any whole whole", TRUTH, SAFE),
    Operation("first of range", lists.first_of_range, "whole", WHOLE, SAFE),
    Operation("last of range", lists.last_of_range, "whole", transfer.numeric, SAFE),
    Operation("list", sizes.listed, "any ...", row_of, SAFE),
    Operation("listed", lists.listed, "list", transfer.listed, SAFE),
    Operation("map", lambda *parts: sizes.mapped(zip(parts[::2], parts[1::2])), "any ...", map_of, SAFE),
    Operation("map of pairs", lambda pairs: sizes.mapped(map(forced, forced(pairs))), "list", transfer.of_pairs),
    Operation("item", lists.item, "list whole", transfer.item),
    Operation("with item", lists.with_item, "list whole any", transfer.with_item),
    Operation("slice", lists.part, "list whole whole whole", transfer.part),
    Operation("unpack", lists.unpack, "list whole", transfer.unpacked),
    Operation("max or default", lambda xs, default: lists.maximum(xs, default=default), "list any"),
    Operation("min or default", lambda xs, default: lists.minimum(xs, default=default), "list any"),
    Operation("to compare", partial(lists.listed, role="What is compared by a `key`"), "list", transfer.listed, SAFE),
    Operation("max by key", partial(lists.extreme_by, True), "list any"),
    Operation("min by key", partial(lists.extreme_by, False), "list any"),
    Operation("sorted by key", lists.ascending_by, "list truth"),
    Operation("decimal", labels.decimal, "number whole truth", TEXT),
    Operation("force", forced, "any", ANY, SAFE),
    Operation("is function", lambda x: TRUTHS[kind(x) == "function"], "any", TRUTH, SAFE),
    Operation("tally", lists.tally, "list ...", transfer.tally),
    Operation("canonical", permutations.canonical, "any ..."),
    Operation("orbits", permutations.orbits, "any ..."),
    Operation("multiset", permutations.multiset, "list"),
]
# fmt: on
OPERATIONS = {row.name: row for row in ROWS}
BUILTINS = {row.name: row for row in ROWS if row.signature}
EXTREMES = {row.largest: row.name for row in ROWS if row.largest is not None}


class Forms(dict[Operation, F]):
    """One layer's fast forms, by row."""

    def of(self, *names: str) -> Callable[[F], F]:
        """A decorator that registers a form for these rows."""

        def register(form: F) -> F:
            self.update({OPERATIONS[name]: form for name in names})
            return form

        return register
