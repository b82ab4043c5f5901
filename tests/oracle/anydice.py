"""Generated AnyDice programs are run by each method. From `tests/`: python -m oracle.anydice SEED COUNT

What every method must agree with is the plainest: each roll listed in the site's order, and no call remembered.
"""

import math
import sys
import warnings
from random import Random
from unittest import mock

import oddly
from oddly.base.thresholds import THRESHOLDS

PLAIN = {"few_runs": math.inf, "kept_outcomes": 0, "shortcuts": False}
ASKING = {"few_runs": 0, "rolls_per_stop": 1e-6}
METHODS = {
    "usual": {"shortcuts": True},
    "asking listed rolls": ASKING,
    "asking face by face": ASKING | {"few_sequences": 0},
    "giving up": {"few_runs": 2, "few_sequences": 0},
}
POOLS = ["3d4", "4d3", "5d2", "2d6", "3d{1,1,2,5}", "4d{-2,0,3}", "d6", "-3d3", "3d(2d2)", "{3,1,2}", "2"]
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]


class Writer:
    """In what this writes, `R`, `S` and `T` are sequences, and other variables are numbers. The helpers read their
    caller's variables.
    """

    def __init__(self, seed):
        self.random = Random(seed)

    def pick(self, *choices):
        return self.fill(self.random.choice(choices))

    def fill(self, text):
        """Each `$x` in the text is replaced by a new piece of that kind."""
        first, *rest = text.split("$")
        return first + "".join(self.piece(part[0]) + part[1:] for part in rest)

    def piece(self, kind):
        match kind:
            case "k":
                return self.pick("0", "1", "2", "2", "3", "4", "5")
            case "v":
                return self.pick("X", "X", "Y", "N", "M")
            case "c":
                return self.pick(*COMPARISONS)
            case "p":
                return self.pick(*POOLS)
            case "r":
                return self.pick("S", "S", "T")
            case "s":
                return self.pick(*["$r"] * 6, "{$r, $r}", "{$n, $r}", "[sort {S, T}]", "[sort $s]", "[reverse $s]")
            case "n":
                plain = ["$k", "$v", "$v", "($v $c $k)", "($k $c $v)", "($v $c $v)", "(P@$r $c $k)", "P@$r"]
                asked = ["$k@$s", "{$k..$k}@$s", "($s $c $n)", "($s $c $s)", "($s + 0)", "(#$s)", "[$s contains $k]"]
                other = [
                    "($n + $n)",
                    "($n * $k)",
                    "[count {$k, $k} in $s]",
                    "[peek]",
                    "[inner $s]",
                    "[down $k]",
                    "($v $c $r)",
                ]
                return self.pick(*plain * 2, *asked, *other)
        loops = ["loop X over $s { $b }", "loop P over {1..#$r} { Y: P@$r $b }", "loop P over {1..#$r} { $b }"]
        steps = ["M: M + $n", "M: M + $n", "$v: $n", "if $v $c $k { M: M + $n }", "if $n { $b } else { $b }"]
        return self.pick(
            *loops,
            *steps * 2,
            "$b $b",
            "T: $s",
            "if $n { result: $n }",
            "if $n { result: $p }",
            "if $n { result: d{} }",
            "if $n { result: 2d[pair $s] }",
        )

    def program(self):
        order = self.pick("", 'set "position order" to "lowest first"')
        fresh = self.pick("", "M: 0", "M: 0 X: 1 Y: 2 P: 1", "M: 0 X: 1 Y: 2 P: 1")
        ending = self.pick("M", "M + $n", "M + $n", "M + d2", "M + [twice $p]")
        return self.fill(
            f"{order} X: 1 Y: 2 M: 0 P: 1\n"
            "function: peek { result: X + 2 * (Y > 2) }\n"
            "function: pair K:n { result: {K, Y} }\n"
            "function: inner R:s { K: 0 loop Z over R { if Z $c $k { K: K + Y } } result: K }\n"
            "function: down K:n { if K < 1 | S >= K { result: Y } result: 1 + [down K - 1] }\n"
            "function: twice R:s { Y: $v if R $c X { result: 1@R + Y + 1@S } if $k { result: 0 } }\n"
            f"function: f S:s and T:s and N:n {{ {fresh} $b $b result: {ending} }}\n"
            "output [f $p and $p and d{1, 3}]"
        )


def answer(program, thresholds):
    with warnings.catch_warnings(record=True, action="always") as caught, mock.patch.multiple(THRESHOLDS, **thresholds):
        return dict(oddly.Session(language="anydice").evaluate(program)), {str(x.message) for x in caught}


def check(seed):
    program = Writer(seed).program()
    # A sequence that is given for a number is a die that always shows its sum, which the plain program spells out.
    want = answer(program.replace("[pair ", "[pair d{0} + "), PLAIN)
    for method, thresholds in METHODS.items():
        assert answer(program, thresholds) == want, f"{method}:\n{program}"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for number in range(first, first + count):
        check(number)
