"""The table of operations has a row for each thing that can be done to values without chance.

Lowering, help text, analyses and passes all read the rows, so a new built-in needs only its function and its row. A
layer that can do some operation faster, on laws, columns or formulas, keeps a `Forms` of its own, and falls back on the
row's function.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from typing import TypeVar

from oddly.base import OddlyError
from oddly.values import (
    arithmetic,
    coercion,
    combinatorics,
    decks,
    functions,
    irrationals,
    labels,
    lists,
    permutations,
    poisson,
    pythonic,
    sets,
    sizes,
    texts,
)
from oddly.values.comparisons import COMPARISONS, MIRRORED
from oddly.values.value import FALSE, TRUE, TRUTHS, Map, Value, abstract_values_in, forced, kind, written_out

F = TypeVar("F")


class Trait(Flag):
    """A trait holds wherever the operands are of the kinds that the row `takes`.

    The last four are about *items*: those of a list, the values of a map, and any operand that is taken as an "item".
    An operation *commutes with* a function if it is all the same whether that is applied to every item beforehand, or
    to each of those items where it turns up in the result.
    """

    SAFE = auto()  # it cannot fail, short of a limit on size
    COMMUTES = auto()
    ASSOCIATES = auto()
    ORDERLESS = auto()  # it gives the same for a list as for that list sorted
    MOVES = auto()  # it never looks at an item, so it commutes with every function
    RANKS = auto()  # it only asks which item is larger, so it commutes with every function that never decreases
    MATCHES = auto()  # it only asks which items are equal, so it commutes with every one-to-one function
    PERMUTES = auto()  # its result lists each item, or each key, of its first operand once


SAFE, COMMUTES, ASSOCIATES, ORDERLESS, MOVES, RANKS, MATCHES, PERMUTES = Trait
LATTICE = SAFE | COMMUTES | ASSOCIATES
REARRANGES = SAFE | MOVES | PERMUTES


@dataclass(eq=False, repr=False)
class Operation:
    """An operation is one row of the table.

    `takes` has a word for each usual operand: "truth", "whole", "number" (a finite one), "list", "map", "collection"
    (either of those), "item" or "any". A last word "..." repeats the one before. `gives` is one of "truth", "whole",
    "number", "text" and "any", or says how the result is made of the operands' items: it is one "item", a list of
    "items", or a list of "rows" that hold some. It can also be a list of a map's "keys". Like a trait, that holds only
    for the kinds that are taken: a slice of text is text.

    A built-in has a `doc`, and a `signature` as a person would write it, in which `=` marks what may be left out.
    The `doc` ends with an example after an empty line, as in the library.
    """

    name: str
    run: Callable[..., Value]
    takes: str
    gives: str = "any"
    traits: Trait = Trait(0)  # noqa: RUF009
    signature: str = ""
    doc: str = ""
    signs: tuple[int, ...] = ()  # if it is additive, those with which it adds up its operands
    mirror: str = ""  # of a relation, the one that holds of its operands swapped
    largest: bool | None = None  # of an extreme, which one it is
    summand: tuple[str, ...] | None = None  # if it adds up one list, the operations that each item goes through first

    def words(self, count: int) -> list[str]:
        """The result has the word of `takes` for each of so many operands."""
        words = self.takes.removesuffix(" ...").split()
        return (words + words[-1:] * count)[:count]

    def carriers(self, count: int) -> list[int]:
        """The carriers are the places, among so many operands, of those that hold items or are items."""
        carrying = ("list", "map", "collection", "item", *(["number"] if self.largest is not None else []))
        return [place for place, word in enumerate(self.words(count)) if word in carrying]

    def moved(self, operands: Sequence[Value]) -> Collection[int]:
        """The result has the places of the operands whose items are only moved about, and so may be unknown."""
        if self.name == "map":
            return range(1, len(operands), 2)
        if self.name == "+" and all(type(x) is tuple for x in operands):
            return 0, 1
        if self.name == "map of pairs" and type(operands[0]) is tuple:
            has_keys = all(type(pair) is tuple and not any(abstract_values_in(pair[:1])) for pair in operands[0])
            return [0] if has_keys else []
        places, words = self.carriers(len(operands)), self.words(len(operands))
        is_open = all(words[place] == "item" or type(operands[place]) in (tuple, Map) for place in places)
        return places if MOVES in self.traits and is_open else ()


def _opposite(x: Value) -> Value:
    return FALSE if coercion.truth(x, "What follows `not`") else TRUE


def _as_condition(x: Value) -> Value:
    return COMPARISONS["!="](x, 0) if kind(x) == "number" else TRUTHS[coercion.truth(x)]


def _in_turn(operators: tuple[str, ...], result: Value, *operands: Value) -> Value:
    for operator, operand in zip(operators, operands):
        result = OPERATIONS[operator].run(result, operand)
    return result


def _spread(name: str, operands: tuple[Value, ...]) -> Value:
    """An operation that takes any number of operands gets them from a list, as in `zip(*rows)`."""
    if not operands and name in ("max", "min"):
        raise OddlyError(f"`{name}` needs at least one argument.")
    return OPERATIONS[name].run(*operands or [()])


# fmt: off
ROWS = [
    Operation("min", lists.minimum, "number number ...", "item", LATTICE | ORDERLESS | RANKS, largest=False,
              signature="x, ..., key = none",
              doc="The minimum: the smallest argument, or lowest item of one list. `default=` is for an empty one."
                  "\n\n> E(min(d6, d8))\n133/48 ≈ 2.77083"),
    Operation("max", lists.maximum, "number number ...", "item", LATTICE | ORDERLESS | RANKS, largest=True,
              signature="x, ..., key = none",
              doc="The maximum: the largest argument, or highest item of one list. `default=` is for an empty one."
                  "\n\n> E(max(d6 - 2, 1))\n2"),
    Operation("sum", lists.total, "list", "any", summand=(), signature="xs, start = 0",
              doc="The total of the items, added up.\n\n> E(sum(die for die in pool(3d6) if die >= 4))\n15/2 = 7.5"),
    Operation("product", lists.product, "list", "number",
              signature="xs", doc="The items multiplied together. With several lists or with `repeat=`, every way to "
              "take an item from each.\n\n> P(product(pool(3d6)) % 2 == 0)\n7/8 = 87.5%"),
    Operation("count", lists.count, "list item", "whole", SAFE | MATCHES, summand=("counted",),
              signature="xs, value = true",
              doc="How many items are true, or equal to `value`, as in counting sixes or hits."
                  "\n\n> P(count(pool(5d6), 6) >= 2)\n763/3888 ≈ 19.62%"),
    Operation("any", lists.any_of, "list", "truth", signature="xs",
              doc="Whether at least one item is true.\n\n> P(any(die == 6 for die in pool(4d6)))\n671/1296 ≈ 51.77%"),
    Operation("all", lists.all_of, "list", "truth", signature="xs",
              doc="Whether every item is true.\n\n> P(all(die >= 3 for die in pool(3d6)))\n8/27 ≈ 29.63%"),
    Operation("len", lists.length, "collection", "whole", SAFE | MOVES, signature="xs",
              doc="The length: the number of items, letters or keys.\n\n> len(standard_deck)\n52"),
    Operation("abs", lists.absolute, "number", "number", SAFE, signature="x",
              doc="The absolute value: the number without its sign.\n\n> E(abs(d6 - d6))\n35/18 ≈ 1.94444"),
    Operation("floor", arithmetic.floor, "number", "number", SAFE, signature="x",
              doc="The number rounded down.\n\n> E(floor(2d6 / 2))\n13/4 = 3.25"),
    Operation("ceil", arithmetic.ceil, "number", "number", SAFE, signature="x",
              doc="The number rounded up.\n\n> E(ceil(d6 / 2))\n2"),
    Operation("round", arithmetic.round_, "number whole", "number", SAFE, signature="x, places = 0",
              doc="The number rounded, with halves going away from zero.\n\n> round(E(4d6kh3), 2)\n306/25 = 12.24"),
    Operation("sqrt", irrationals.sqrt, "number", "number",
              signature="x", doc="The exact square root.\n\n> sqrt(8) * sqrt(3)\n2*sqrt(6) ≈ 4.89898"),
    Operation("exp", irrationals.exp, "number", "number", signature="x",
              doc="The exponential function: e to the power `x`, exactly.\n\n> 1 - exp(-2)\n1 - exp(-2) ≈ 0.864665"),
    Operation("sorted", lists.ascending, "list", "items", ORDERLESS | RANKS | PERMUTES,
              signature="xs, reverse = false, key = none",
              doc="The items, smallest first, or by what the function `key` gives for each."
                  "\n\n> P(sorted(repeat(3, d6)) == [4, 5, 6])\n1/36 ≈ 2.778%"),
    Operation("reversed", lists.backwards, "list", "items", REARRANGES, signature="xs",
              doc='The items, last first.\n\n> reversed(["Ann", "Bob", "Cy"])\n["Cy", "Bob", "Ann"]'),
    Operation("zip", lists.zipped, "list ...", "rows", SAFE | MOVES, signature="xs, ...",
              doc="The first items together, then the second items, and so on."
                  "\n\n> E(count(a > b for a, b in zip(pool(3d6), pool(2d6))))\n2797/2592 ≈ 1.07909"),
    Operation("enumerate", lists.numbered, "list whole", "rows", SAFE | MOVES, signature="xs, start = 0",
              doc="Each item as `[position, item]`."
                  "\n\n> P(any(place == card for place, card in enumerate(shuffle(1..4), 1)))\n5/8 = 62.5%"),
    Operation("chain", lists.chained, "list ...", "items", SAFE | MOVES, signature="xs, ...",
              doc="The lists joined end to end.\n\n> P(count(chain(pool(2d6), pool(2d8)), 1) >= 2)\n239/2304 ≈ 10.37%"),
    Operation("index", lists.index, "list item", "whole", MATCHES, signature="xs, value",
              doc='The first position of `value`.\n\n> E(index(shuffle({ace: 1, other: 4}), "ace"))\n2'),
    Operation("unique", lists.unique, "list", "items", SAFE | MATCHES, signature="xs",
              doc="The different items, without repeats or duplicates, in their first order."
                  "\n\n> P(len(unique(pool(4d6))) == 4)\n5/18 ≈ 27.78%"),
    Operation("without", lists.without, "list list", "items", MATCHES, signature="deck, cards",
              doc="The deck, a list or a map of counts, with one copy of each of `cards` taken out."
                  '\n\n> without(["a", "b", "a"], ["a"])\n["b", "a"]'),
    Operation("get", lists.get, "map any item", "item", SAFE | MOVES, signature="m, key, default = none",
              doc="The value of `key` in a map, or `default`.\n\n> E(get({5: 1, 6: 2}, d6, 0))\n1/2 = 0.5"),
    Operation("items", lists.pairs, "map", "rows", SAFE | MOVES, signature="m",
              doc="Each entry of a map as `[key, value]`."
                  "\n\n> sum(prize * chance for prize, chance in items({10: 1/4, 100: 1/50}))\n9/2 = 4.5"),
    Operation("keys", lists.keys, "map", "keys", REARRANGES, signature="m",
              doc="The keys of a map.\n\n> keys(dist(2d4))\n[2, 3, 4, 5, 6, 7, 8]"),
    Operation("values", lists.values, "map", "items", REARRANGES, signature="m",
              doc="The values of a map.\n\n> sum(values({land: 24, spell: 36}))\n60"),
    Operation("comb", combinatorics.comb, "whole whole", "whole", signature="n, k",
              doc="The number of combinations, or ways to choose `k` things from `n`: the binomial coefficient."
                  "\n\n> comb(52, 5)\n2598960"),
    Operation("factorial", combinatorics.factorial, "whole", "whole", signature="n",
              doc="The product of 1 to `n`, which is the number of ways to arrange `n` things.\n\n> factorial(5)\n120"),
    Operation("isqrt", combinatorics.isqrt, "whole", "whole", signature="n",
              doc="The square root, rounded down.\n\n> E(isqrt(d100))\n25/4 = 6.25"),
    Operation("gcd", combinatorics.gcd, "whole whole ...", "whole", LATTICE, signature="n, ...",
              doc="The greatest common divisor of the arguments, or of one list.\n\n> gcd(12, 18)\n6"),
    Operation("lcm", combinatorics.lcm, "whole whole ...", "whole", LATTICE, signature="n, ...",
              doc="The least common multiple of the arguments, or of one list.\n\n> lcm(1..6)\n60"),
    Operation("subsets", combinatorics.subsets, "list whole", "rows", MOVES, signature="xs, k = none",
              doc="All combinations: every choice of `k` items, or of any number, each in the list's order."
                  "\n\n> subsets(1..3, 2)\n[[1, 2], [1, 3], [2, 3]]"),
    Operation("permutations", combinatorics.permutations, "list whole", "rows", MOVES, signature="xs, k = none",
              doc="All arrangements: every order of `k` items, or of all. Equal items count as different ones."
                  "\n\n> permutations([1, 2, 2], 2)\n[[1, 2], [1, 2], [2, 1], [2, 2], [2, 1], [2, 2]]"),
    Operation("kind", kind, "any", "text", SAFE, signature="x",
              doc='The type of a value: one of "nothing", "truth", "number", "text", "list", "set" and "map".'
                  '\n\n> P(kind(d{1, 2, "skull"}) == "number")\n2/3 ≈ 66.67%'),
    Operation("bool", _as_condition, "truth", "truth", SAFE, signature="x",
              doc="False for 0, `none` and whatever is empty, and otherwise true.\n\n> P(bool(d6 - d6))\n5/6 ≈ 83.33%"),
    Operation("int", texts.integer, "number", "whole", SAFE, signature="x",
              doc="The number rounded towards zero, or the whole number that a text spells."
                  "\n\n> P(int(str(d6) + str(d6)) >= 45)\n7/18 ≈ 38.89%"),
    Operation("ord", texts.code_of, "any", "whole", signature="letter",
              doc='The Unicode number of a letter.\n\n> ord("E") - ord("A")\n4'),
    Operation("chr", texts.letter_of, "whole", "text", signature="n",
              doc='The letter with this Unicode number.\n\n> [chr(ord("A") + n) for n in 0..3]\n["A", "B", "C", "D"]'),
    Operation("str", labels.text_of, "any", "text", SAFE,
              signature="x", doc='The value as text.\n\n> "1 in " + str(3/2)\n"1 in 3/2"'),
    Operation("argmax", lists.argmax, "map", "keys", signature="m",
              doc="Every key of a map that ties for the largest value."
                  "\n\n> argmax({n: P(count(pool(n d6), 6) == 1) for n in 1..10})\n[5, 6]"),
    Operation("argmin", lists.argmin, "map", "keys", signature="m",
              doc="Every key of a map that ties for the smallest value."
                  "\n\n> argmin({target: abs(P(3d6 >= target) - 1/4) for target in 3..18})\n[13]"),
    # Operators, and what lowering needs. A program cannot call these by name.
    *(Operation(name, run, "number number", "truth", SAFE, mirror=MIRRORED[name]) for name, run in COMPARISONS.items()),
    Operation("+", arithmetic.add, "number number", "any", LATTICE, signs=(1, 1)),
    Operation("-", arithmetic.subtract, "number number", "any", SAFE, signs=(1, -1)),
    Operation("*", arithmetic.multiply, "number number", "any", LATTICE),
    Operation("/", arithmetic.divide, "number number", "any"),
    Operation("//", arithmetic.floor_divide, "number number", "any"),
    Operation("%", arithmetic.remainder, "number number", "number"),
    Operation("^", arithmetic.power, "number whole", "number"),
    Operation("|", sets.union, "any any"),
    Operation("&", sets.intersection, "any any"),
    Operation("symmetric difference", sets.symmetric_difference, "any any"),
    Operation("as set", sets.as_set, "list"),
    Operation("with member", sets.with_member, "any item"),
    Operation("in turn", _in_turn, "list number ..."),
    Operation("negative", arithmetic.negative, "number", "any", SAFE),
    Operation("positive", arithmetic.positive, "number", "number", SAFE),
    Operation("not", _opposite, "truth", "truth", SAFE),
    Operation("truth", lambda x: TRUTHS[coercion.truth(x)], "truth", "truth", SAFE),
    Operation("event", lambda x: TRUTHS[coercion.verdict(x, "A condition")], "truth", "truth", SAFE),
    Operation("counted", lists.counted, "truth", "whole", SAFE),
    Operation("in", lists.contains, "item list", "truth", SAFE | MATCHES),
    Operation("range", lists.range_of, "whole whole", "any", SAFE),
    Operation("number of dice", lambda n: coercion.natural(n, "The number to keep or drop"), "whole", "whole"),
    Operation("stepped range", lists.stepped_range, "whole whole whole"),
    Operation("in range", lists.in_range, "any whole whole", "truth", SAFE),
    Operation("first of range", lists.first_of_range, "whole", "whole", SAFE),
    Operation("last of range", lists.last_of_range, "whole", "number", SAFE),
    Operation("list", sizes.checked_list, "item ...", "items", SAFE | MOVES),
    Operation("listed", lists.listed, "list", "items", REARRANGES),
    Operation("as list", lists.as_list, "list", "items", REARRANGES),
    Operation("copy", lambda xs: xs, "list", "any", SAFE),
    Operation("as map", lists.as_map, "map", "any", SAFE),
    Operation("updated", lists.updated, "map map", "any", SAFE),
    Operation("emptied", lists.emptied, "collection", "any", SAFE),
    Operation("map", lambda *parts: sizes.checked_map(zip(parts[::2], parts[1::2])), "any ...", "any", SAFE),
    Operation("map of pairs", lambda pairs: sizes.checked_map(map(forced, forced(pairs))), "list"),
    Operation("item", lists.item, "collection any", "item", MOVES),
    Operation("with item", lists.with_item, "collection any item", "items", MOVES),
    Operation("without item", lists.without_item, "collection any", "items", MOVES),
    Operation("slice", lists.part, "list whole whole whole", "items", MOVES),
    Operation("unpack", lists.unpack, "list whole", "items", MOVES | PERMUTES),
    Operation("unpack around", lists.unpack_around, "list whole whole"),
    Operation("spread", lambda name, xs: _spread(name, coercion.items(xs, "")), "any list"),
    Operation("multisets", combinatorics.multisets, "list whole", "rows", MOVES),
    Operation("cartesian", combinatorics.cartesian, "whole list ...", "rows", MOVES),
    Operation("text method", texts.method, "any ..."),
    Operation("reach", texts.reach, "any", "whole", SAFE),
    Operation("with captures", functions.with_captures, "any ..."),
    Operation("max or default", lambda xs, default: lists.maximum(xs, default=default), "list any"),
    Operation("min or default", lambda xs, default: lists.minimum(xs, default=default), "list any"),
    Operation("to compare", partial(lists.listed, role="What is compared by a `key`"), "list", "items", SAFE),
    Operation("max by key", partial(lists.extreme_by, True), "list any"),
    Operation("min by key", partial(lists.extreme_by, False), "list any"),
    Operation("sorted by key", lists.ascending_by, "list truth"),
    Operation("decimal", labels.decimal, "number whole truth", "text"),
    Operation("nearest float", pythonic.nearest_float, "any"),
    Operation("bitwise", pythonic.bitwise, "any whole whole", "whole"),
    Operation("in set order", pythonic.in_set_order, "list truth"),
    Operation("unseeded", pythonic.unseeded, "any", "text"),
    Operation("deep copy", lambda x: x, "any", "any", SAFE),
    Operation("paired", pythonic.paired, "list"),
    Operation("force", forced, "any", "any", SAFE),
    Operation("turned", written_out, "any"),
    Operation("poisson chances", poisson.poisson_chances, "number", "any", SAFE),
    Operation("blanks", decks.blanks, "list"),
    Operation("cards in", decks.cards_in, "list"),
    Operation("merged counts", decks.merged_counts, "list list"),
    Operation("draws", decks.draws, "list list"),
    Operation("blank in", decks.blank_in, "any"),
    Operation("filled", decks.filled, "any any"),
    Operation("widened", decks.widened, "list any"),
    Operation("is function", lambda x: TRUTHS[kind(x) == "function"], "any", "truth", SAFE),
    Operation("tally", lists.tally, "list ..."),
    Operation("canonical", permutations.canonical, "any ..."),
    Operation("orbits", permutations.orbits, "any ..."),
    Operation("multiset", permutations.multiset, "list"),
    Operation("open hand", partial(permutations.multiset, way="open hand"), "list"),
]
# fmt: on
OPERATIONS = {row.name: row for row in ROWS}
BUILTINS = {row.name: row for row in ROWS if row.signature}
EXTREMES = {row.largest: row.name for row in ROWS if row.largest is not None}


class Forms(dict[Operation, F]):
    """A later layer keeps its own forms of some operations in such a registry, by their rows."""

    def of(self, *names: str) -> Callable[[F], F]:
        """The result is a decorator that registers a form for the rows with these names."""

        def register(form: F) -> F:
            self.update({OPERATIONS[name]: form for name in names})
            return form

        return register
