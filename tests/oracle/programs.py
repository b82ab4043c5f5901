"""This module writes small random programs. Each family mixes the core language with one further part of it."""

import re
from random import Random

from oracle import cards, models, words
from oracle.writer import Sprinkled, Writer


class Data(Sprinkled):
    """This writes maps, text, truth values as numbers, unpacking, named arguments and functions as values."""

    def prelude(self):
        self.lists.append("row")
        return [
            "def twice(f, x, again = true) = f(f(x)) if again else f(x)",
            "def bump(x, by: Dice = d2) = x + by",
            f"row = [{self.pick(self.small, 'd2')}, 1]; box = {{a: {self.pick(self.small, 'd2')}, b: 1}}",
        ]

    def word(self):
        return self.pick('"a"', 'd{"a", "b"}', 'd{"a": 2, "b": 1}', '"ab"[d2 - 1]', "max(d(keys(box)), 'a')")

    def own_numbers(self, depth):
        def x():
            return self.number(depth)

        return [
            lambda: self.pick("box.a", "box.b", f"box[{self.word()}]", "sum(values(box))", "len(argmax(box))"),
            lambda: f"{{a: {x()}, b: {x()}}}[{self.word()}]",
            lambda: f"get({{0: 5, 1: {x()}}}, {x()}, -1)",
            lambda: f"len({{k: d2 for k in {self.items(0)}}})",
            lambda: f"count({self.word()} + {self.word()}, 'a')",
            lambda: f"({self.truth(0)})",
            lambda: f"count(pool(2d{{true, 1, 0}}), {self.small()})",
            lambda: f"d({{k: k for k in 1..{self.pick(2, 'd2')}}})",
            lambda: f"twice({self.pick('abs', 'bump')}, {x()}{self.pick('', ', again = d2 == 1')})",
            lambda: self.pick(f"bump({x()})", f"bump(by = {self.term()}, x = {x()})"),
            lambda: f"len(unique({self.items(0)}))",
            lambda: f"index({self.items(0)} + [1], 1)",
            lambda: f"sum(a * b for a, b in {self.pick(f'enumerate({self.items(0)})', f'zip({self.items(0)}, row)')})",
            lambda: f"draw(2, [[1, 'a'], [1, 'b'], [2, 'a']])[{self.pick(0, 1)}][0]",
        ]

    def own_lists(self):
        return [
            "values(box)",
            lambda: f"({self.items(0)} + {self.items(0)})",
            lambda: f"([{self.number(0)}] * {self.pick(2, 'd2')})",
            lambda: f"draw({self.small()}, {{1: 2, 3: 1, 4: d2}})",
            lambda: f"[y for z in {self.items(0)} for y in [z, d2]]",
        ]

    def own_statements(self, depth):
        if self.in_function:
            return []
        return [
            lambda: f"box.{self.pick('a', 'b')} {self.pick('=', '+=')} {self.number(depth)}",
            lambda: f"row[{self.pick(0, -1)}] {self.pick('=', '+=')} {self.number(depth)}",
            lambda: f"row[d2 - 1] = {self.number(0)}",
            lambda: self.pick("row[0], row[1] = row[1], row[0]", "box.a, box.b = pool(2d3)", "row = sorted(row)"),
            lambda: f"row[{self.pick(0, 1)}], box.a, row[0] = {self.number(0)}, row[0], box.a",
        ]


class Library(Sprinkled):
    def own_numbers(self, depth):
        def dice():
            return self.pick(self.term, self.term, *self.dice)

        def several():
            return self.pick(self.term, self.term, *self.lists, lambda: f"pool({self.member()}, {self.member()})")

        limit = self.pick(0, 1, 2, *["inf"] * 3 * self.endless)
        return [
            lambda: f"{self.pick('adv', 'dis')}({dice()})",
            lambda: f"{self.pick('highest', 'lowest', 'highest', 'middle')}({self.small()}, {several()})",
            lambda: f"{self.pick('largest_set', 'longest_run')}({several()})",
            lambda: f"successes({several()}, {self.small()})",
            lambda: f"sum(matching_sets({several()}))",
            lambda: f"pairs_won({several()}, {several()})",
            lambda: f"{self.pick('explode', 'reroll')}({dice()}, [{self.small()}], {limit})",
            lambda: f"binomial({self.pick(self.small, 'd2')}, 1/3)",
            lambda: self.pick("geometric(2/3)", "(geometric(1/2) - 1)") if self.endless else "pig(rolls=2, sides=2)",
            lambda: f"pig_game({dice()}, 2)",
            lambda: f"deal(2, [1, 2, 2])[{self.pick(0, 1)}]",
        ]


class Asking(Sprinkled):
    """This writes queries inside expressions. They may read the top level, parameters and comprehension variables."""

    def own_numbers(self, depth):
        if self.in_loop or self.nested:
            return []
        inner = self.inner(nested=True)
        inner.numbers = [name for name in self.numbers if name[0] == "p" or not self.in_function]
        inner.lists, inner.dice = [] if self.in_function else self.lists, [d for d in self.dice if d[0] == "r"]
        condition = self.pick("", "", lambda: f" given {self.pick(*inner.numbers, 1)} >= {self.small()}")
        return [
            lambda: f"{self.pick('E', 'E', 'variance', 'median')}({inner.number(depth)}{condition})",
            lambda: f"P({inner.truth(0)}{condition})",
            lambda: f"quantile({inner.number(depth)}{condition}, {self.pick('1/3', '3/4', '1')})",
            lambda: f"mode({inner.number(depth)}{condition})[-1]",
            lambda: f"d(dist({inner.number(depth)}{condition}))",
        ]

    def compound(self, depth):
        return Writer.compound(self.inner(nested=True), depth)


class Deciding(Sprinkled):
    """A statement has only one `player`, since the naive evaluator knows no moves at once. `hidden.py` has those."""

    observes = False
    player = "choose"

    def prelude(self):
        name, parameter = self.fresh("f"), self.fresh("p")
        inner = self.inner(numbers=[parameter], in_function=True, nested=True, player=self.pick("choose", "oppose"))
        local = inner.new("v", inner.number(0), inner.numbers)
        again = f"{name}({parameter} - {self.pick(1, 'd2')})"
        stops = f"{parameter} <= 0 or {self.pick('choose', 'oppose')}([true, false])"
        body = self.pick(
            lambda: f"{{ {local}; {inner.block(1)}; {inner.block(1)}; return {inner.number(1)} }}",
            lambda: f"{{ {local}; {inner.compound(0)}; return {inner.mine[0]} }}",
            lambda: f"{{ {local}; if {stops} {{ return {inner.mine[0]} }}; return {self.pick('', 'd2 + ')}{again} }}",
        )
        self.games = [name]
        return [f"def {name}({parameter}) {body}"]

    def own_numbers(self, depth):
        who = self.player
        options = [self.small(), self.pick(self.small, *self.numbers), self.pick(self.small, "-1")]
        decisions = [
            f"{who}([{', '.join(options[: self.pick(2, 2, 3)])}])",
            lambda: f"{self.pick('max(pool', 'len(tally')}({self.pick('', 'd3, ')}{who}([1, 2]) d2))",
            lambda: f"({self.number(depth)} if {who}([true, false]) else {self.number(depth)})",
        ]
        return decisions * self.nested

    def result(self):
        inner = self.inner(nested=True, player=self.pick("choose", "oppose"))
        call = f"{self.games[0]}({self.pick(self.small, 'd2', *self.numbers)})"
        subject = self.pick(call, call, f"{call} >= {self.small()}", f"{call} * {inner.number(0)}", inner.number)
        return f"{self.pick('best', 'least', 'played')}({subject})"


class Symbolic(Sprinkled):
    """`K` and `Q` are numbers here, and symbols in the method "formulas"."""

    def prelude(self):
        return [f"K = {self.small()}; Q = {self.pick('1/3', '1/3', '3/4', '0', '1')}"]

    def own_numbers(self, depth):
        return [
            "K",
            "d{1: Q, 0: 1 - Q}",
            "d{1: Q, 3: 1 - Q}",
            lambda: f"({self.number(depth)} if flip(Q) else {self.number(0)})",
            lambda: self.pick("d(K)", "d(K + 1)", "2d(K + 1)kh", "K d2", "(K + 1)d3kl", "binomial(K, Q)", "(1 / K)"),
            lambda: self.pick("d{1: K, 2: 1}", "(2 ^ K)", "(Q * d2)", "geometric(Q)" if self.endless else "Q"),
        ]

    def own_statements(self, depth):
        inner = self.inner(in_loop="for")
        loops = [lambda: f"for {self.fresh('i')} in 1..K {{ {inner.block(0)} }}"]
        loops += [lambda: f"while flip(Q) and d2 == 1 {{ {self.inner(in_loop='while').block(0)} }}"] * self.endless
        return loops if self.mine and not self.in_loop else []


class Careless(Sprinkled):
    """This writes values of the wrong kind, which must fail exactly where the naive evaluator does."""

    def anything(self):
        plain = ["none", "true", '"a"', "{a: 1}", "d{1, 'a'}", "d{[1], 2}", "[]"]
        return self.pick(*plain, *[lambda: Writer.number(self, 0), lambda: Writer.items(self, 0)] * 4)

    def own_numbers(self, depth):
        return [self.anything, lambda: f"({self.anything()} {self.pick('in', '==', '<')} {self.anything()})"]

    def own_lists(self):
        return [lambda: f"({self.anything()})"]


def mixed(writer):
    random = writer.random
    lines = writer.prelude() if isinstance(writer, Sprinkled) else []
    lines += [writer.new("v", writer.number(0), writer.numbers) for _ in range(random.randint(0, 1))]
    if isinstance(writer, Deciding):
        return [*lines, writer.result()]
    lines += [writer.pick(writer.definition, writer.definition, writer.recipe) for _ in range(random.randint(0, 1))]
    lines += [writer.statement(2) for _ in range(random.randint(0, 2))]
    results = [writer.number, writer.number, writer.truth, lambda: writer.number(1), *writer.numbers[-2:]]
    result = writer.pick(*results, writer.truth if writer.endless else writer.items)
    condition = f" given {writer.mine[0]} >= {writer.small()}" if writer.mine and not random.randint(0, 5) else ""
    return [*lines, result + condition]


def one_pool(writer):
    """The program asks several questions about one named pool."""
    members = [writer.member() for _ in range(writer.random.randint(1, 2))]
    line = writer.new("s", f"pool({', '.join(members)})", writer.lists)
    writer.lists *= 20
    writer.term = writer.small
    questions = [writer.pick(writer.number, writer.truth, writer.items) for _ in range(writer.random.randint(1, 3))]
    return [line, f"[{', '.join(questions)}]"]


def one_loop(writer):
    """The program has a loop, and a question about its variables. Few rolls are spent on anything else."""
    writer.term = lambda: writer.pick("d2", "d2", "d3", "d{0, 0, 1}", *["d3!"] * writer.endless)
    lines = [writer.new("v", writer.small(), writer.numbers) for _ in range(2)]
    lines.append(writer.cycle() if writer.endless else writer.compound(1))
    return [*lines, writer.pick(lambda: writer.number(1), lambda: writer.truth(0), *writer.mine)]


def no_dice(writer):
    """One run tells all, so this can be long. What is known at the top level takes its own way through the engine."""
    writer.term = writer.small
    lines = [*writer.prelude(), writer.new("v", writer.small(), writer.numbers)]
    for _ in range(writer.random.randint(2, 5)):
        lines.append(writer.pick(*[lambda: writer.statement(2)] * 4, writer.definition))
    lines.append(f"[row, box, {', '.join(writer.mine)}, {writer.number()}]")
    return [re.sub(r"(?<![\w)])d[234]\b(?!!)", "2", line) for line in lines]


def contest(writer):
    """The program asks several questions about two named endless rolls."""
    rolls = ["d2!", "d3!", "d4!", "2d2!", "d{-1, 2}!", "geometric(2/3)", "(d3! / 2)", "(1 - d3!)"]
    lines = [writer.new("v", writer.pick(*rolls), writer.numbers) for _ in range(2)]
    writer.term = lambda: writer.pick(*writer.mine)
    a, b = writer.mine
    tests = [f"{a} {writer.pick('<', '==', '>=')} {writer.pick(b, f'2 * {b}', f'{b} + 1')}" for _ in range(2)]
    choice = f"{writer.number(1)} if {tests[0]} else {writer.number(0)}"
    return [*lines, writer.pick(f"[{', '.join(tests)}, {writer.truth(0)}]", choice, f"{a} - {b} given {tests[1]}")]


FAMILIES = {
    "core": (Writer, mixed),
    "pools": (Writer, one_pool),
    "loops": (Writer, one_loop),
    "contests": (Writer, contest),
    "data": (Data, mixed),
    "no dice": (Data, no_dice),
    "library": (Library, mixed),
    "queries": (Asking, mixed),
    "decisions": (Deciding, mixed),
    "formulas": (Symbolic, mixed),
    "mistakes": (Careless, mixed),
    "words": (words.Wordy, mixed),
    **words.FAMILIES,
    **cards.FAMILIES,
    **models.FAMILIES,
}


def program(family, seed):
    """A third of the seeds give programs that can go on without end."""
    writer, write = FAMILIES[family]
    return "\n".join(write(writer(Random(seed), endless=seed % 3 == 0 and family not in ("queries", "decisions"))))
