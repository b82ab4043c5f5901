"""The operators and built-in functions work here on Python's own values. Any exception stands for an error in the
program.
"""

import functools
import itertools
import math
import operator
from collections.abc import Mapping
from fractions import Fraction

import sympy


class Failed(Exception):
    """The program has an error. A run meets it with at least this `chance`."""

    def __init__(self, reason, chance=0):
        super().__init__(reason)
        self.chance = chance


class Record(Mapping):
    def __init__(self, pairs):
        self.pairs = dict(pairs)

    def __getitem__(self, key):
        return self.pairs[key]

    def __iter__(self):
        return iter(self.pairs)

    def __len__(self):
        return len(self.pairs)

    def __hash__(self):
        return hash(frozenset(self.pairs.items()))

    def __repr__(self):
        return repr(self.pairs)


def need(holds, what):
    if not holds:
        raise Failed(what)


def truth(value):
    need(isinstance(value, bool), "not a truth value")
    return value


def number(value):
    need(isinstance(value, int | Fraction | float | sympy.Expr), "not a number")
    return value


def whole(value, least=-math.inf):
    need(number(value) == int(value) and value >= least, "not a whole number in range")
    return int(value)


def record(value):
    need(isinstance(value, Record), "not a map")
    return value


def tidy(value):
    """Only irrational numbers stay with SymPy."""
    if isinstance(value, sympy.Expr) and (value := sympy.expand(sympy.radsimp(value))).is_Rational:
        value = Fraction(value.p, value.q)
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


def kind(value):
    kinds = {type(None): "nothing", bool: "truth", str: "text", tuple: "list", Record: "map"}
    return kinds.get(type(value), "number")


def order(value):
    """The result is a sort key for outcomes, or for faces if truth values are taken as numbers."""
    rank = ["nothing", "number", "text", "list", "map"].index(kind(value).replace("truth", "number"))
    parts = value.items() if isinstance(value, Record) else value
    return rank, tuple(map(order, parts)) if rank > 2 else value


def highest_first(items):
    return tuple(sorted(items, key=order, reverse=True))


def tally(*pools):
    faces = highest_first({face for pool in pools for face in pool})
    return tuple((face, *(pool.count(face) for pool in pools)) for face in faces)


def ties(table, pick):
    return tuple(key for key, value in record(table).items() if value == pick(table.values()))


def count(xs, *value):
    if value and isinstance(xs, str) and isinstance(value[0], str):
        return xs.count(value[0])
    return sum(x == value[0] if value else truth(x) for x in xs)


def added(function):
    def result(a, b):
        if not any(isinstance(x, Record) for x in (a, b)):
            return function(a, b)
        a, b = (Record({}) if x == 0 else record(x) for x in (a, b))
        orders = {tuple(m) for m in (a, b) if m}
        keys = sorted({*a, *b}, key=order) if len(orders) > 1 else [*a, *b]
        return Record((key, tidy(function(number(a.get(key, 0)), number(b.get(key, 0))))) for key in keys)

    return result


def scaled(function):
    def result(a, b):
        a, b = (b, a) if function is operator.mul and isinstance(b, Record) else (a, b)
        if not isinstance(a, Record):
            return function(a, b)
        number(b)
        return Record((key, tidy(function(number(x), b))) for key, x in a.items())

    return result


def quotient(a, b):
    need(b != 0, "division by zero")
    return number(a) * (Fraction(1) / b)


def total(xs, start=0):
    return functools.reduce(OPERATORS["+"], xs, start)


def square_root(x):
    need(number(x) >= 0, "negative")
    return sympy.sqrt(sympy.Rational(Fraction(x)))


def of_wholes(function):
    return lambda *xs: function(*map(whole, xs[0] if len(xs) == 1 and kind(xs[0]) == "list" else xs))


def without(deck, cards):
    left = dict(deck) if kind(deck) == "map" else list(deck)
    for card in cards:
        if kind(deck) == "list":
            left.remove(card)
        elif left.get(card, 0) < 1:
            raise ValueError(card)
        else:
            left[card] -= 1
    return type(deck)(left)


def subsets(xs, k=None):
    masks = itertools.product([True, False], repeat=len(xs := tuple(xs)))
    every = sorted((tuple(itertools.compress(xs, mask)) for mask in masks), key=len)
    return tuple(every if k is None else [x for x in every if len(x) == whole(k, 0)])


def written(value):
    if isinstance(value, Record):
        return "{" + ", ".join(f"{written(key)}: {written(x)}" for key, x in value.items()) + "}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(written, value))}]"
    need(not callable(value), "a function")
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def decimal(value, places, percent):
    scaled = FUNCTIONS["round"](number(value) * 10**places * 100**percent)
    digits = str(abs(scaled)).zfill(places + 1)
    return "-" * (scaled < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits) + "%" * percent


def time_average(moves, start):
    """`start` less its time average is in the range of I - P, and the average is in its kernel."""
    states = list(moves)
    leak = sympy.eye(len(states)) - sympy.Matrix([[moves[a].get(b, 0) for a in states] for b in states])
    first = sympy.Matrix([int(state == start) for state in states])
    earlier, free = (leak * leak).gauss_jordan_solve(leak * first)
    return dict(zip(states, map(tidy, first - leak * earlier.subs(dict.fromkeys(free, 0)))))


OPERATORS = {
    "+": added(operator.add),
    "-": added(operator.sub),
    "*": scaled(operator.mul),
    "/": scaled(quotient),
    "//": scaled(operator.floordiv),
    "%": lambda a, b: number(a) % b,
    "^": lambda a, b: Fraction(number(a)) ** whole(b),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
}
FUNCTIONS = {
    "min": min,
    "max": max,
    "sum": total,
    "product": lambda xs: math.prod(map(number, xs)),
    "sqrt": square_root,
    "gcd": of_wholes(math.gcd),
    "lcm": of_wholes(math.lcm),
    "comb": lambda n, k: math.comb(whole(n), whole(k)),
    "factorial": lambda n: math.factorial(whole(n)),
    "subsets": subsets,
    "without": without,
    "permutations": lambda xs, k=None: tuple(itertools.permutations(xs, k and whole(k))),
    "str": lambda x: x if isinstance(x, str) else written(x),
    "len": len,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x >= 0 else -1),
    "count": count,
    "any": lambda xs: any(map(truth, xs)),
    "all": lambda xs: all(map(truth, xs)),
    "sorted": lambda xs, reverse=False, key=None: tuple(sorted(xs, key=key, reverse=truth(reverse))),
    "reversed": lambda xs: tuple(xs)[::-1],
    "unique": lambda xs: tuple(dict.fromkeys(xs)),
    "enumerate": lambda xs: tuple(enumerate(xs)),
    "zip": lambda *lists: tuple(zip(*lists)),
    "index": lambda xs, x: (xs if isinstance(xs, str) else tuple(xs)).index(x),
    "get": lambda m, key, default=None: record(m).get(key, default),
    "keys": lambda m: tuple(record(m)),
    "values": lambda m: tuple(record(m).values()),
    "items": lambda m: tuple(record(m).items()),
    "argmax": lambda m: ties(m, max) or max(()),
    "argmin": lambda m: ties(m, min) or min(()),
    "kind": kind,
}


def mean(chances):
    return tidy(total(OPERATORS["*"](x if isinstance(x, Record) else number(x), p) for x, p in chances.items()))


def covariance(chances, x=0, y=1):
    centres = [sum(number(pair[side]) * p for pair, p in chances.items()) for side in (0, 1)]
    return tidy(sum(p * (pair[x] - centres[x]) * (pair[y] - centres[y]) for pair, p in chances.items()))


def correlation(chances):
    return tidy(quotient(covariance(chances), square_root(covariance(chances, 0, 0) * covariance(chances, 1, 1))))


def quantile(chances, level):
    outcomes = sorted(chances, key=order)
    return next(x for n, x in enumerate(outcomes) if sum(chances[y] for y in outcomes[: n + 1]) >= level)


# Each takes a map from outcomes to their chances.
QUERIES = {
    "P": lambda chances: tidy(sum(p for x, p in chances.items() if truth(x))),
    "E": mean,
    "variance": lambda chances: tidy(sum(p * (number(x) - mean(chances)) ** 2 for x, p in chances.items())),
    "covariance": covariance,
    "correlation": correlation,
    "median": lambda chances: quantile(chances, Fraction(1, 2)),
    "quantile": quantile,
    "mode": lambda chances: tuple(sorted(ties(Record(chances), max), key=order)),
    "dist": lambda chances: Record((x, tidy(chances[x])) for x in sorted(chances, key=order)),
}
