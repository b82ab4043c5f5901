"""A writer makes random expressions and statements of the core language."""

import copy


class Writer:
    """`numbers`, `lists` and `dice` are the names in sight. Only the `mine` among them may be assigned."""

    observes = True

    def __init__(self, random, endless=False):
        self.random, self.endless = random, endless
        self.numbers, self.lists, self.dice, self.functions, self.mine = [], [], [], [], []
        self.serial = [0]
        self.in_loop = self.in_function = self.nested = False

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def fresh(self, letter):
        self.serial[0] += 1
        return f"{letter}{self.serial[0]}"

    def inner(self, **changes):
        writer = copy.copy(self)
        for name in ("numbers", "lists", "dice", "mine"):
            setattr(writer, name, getattr(self, name) + changes.pop(name, []))
        vars(writer).update(changes)
        return writer

    def small(self):
        return str(self.random.randint(0, 3))

    def term(self):
        count = self.pick("", "", "", "2", "2", "3", "0", "(d2)", "(d2 - 1)")
        die = self.pick(
            "d2", "d2", "d3", "d3", "d4", "d{0, 0, 1}", "d{-1, 2}", "d{1: 2, 3: 1, 4: 0}", "d{1/2, 2}", "d(d2 + 1)"
        )
        reroll = self.pick(*[""] * 8, "ro1", "ro<3", "rr1", "rr>=3")
        explosion = self.pick("", "", "!", "!!") if self.endless else ""
        keeps = [
            self.pick("kh", "kl", "dh", "dl") + self.small() for _ in range(self.pick(0, 0, 0, 1, 1, 2) if count else 0)
        ]
        return count + die + reroll + explosion + "".join(keeps)

    def number(self, depth=2):
        simple = [self.small, self.term, *self.numbers * 2, *self.dice * 2]
        if depth <= 0:
            return self.pick(*simple)

        def x():
            return self.number(depth - 1)

        def xs():
            return self.items(depth - 1)

        return self.pick(
            lambda: self.pick(*simple),
            lambda: f"({x()} {self.pick('+', '+', '-', '*')} {x()})",
            lambda: f"({x()} {self.pick('+', '-')} {x()})",
            lambda: self.pick(
                f"({x()} // 2)", f"({x()} % 3)", f"({x()} / 2)", f"abs({x()})", f"round({x()} / 2)", f"(-{x()})"
            ),
            lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            lambda: f"({x()} if {self.truth(depth - 1)} else {x()})",
            lambda: f"{self.pick('sum', 'sum', 'len')}({xs()})",
            lambda: self.pick(
                f"max({xs()})", f"min({xs()})", f"{xs()}[{self.pick(0, 0, -1, 1)}]", f"count({xs()}, {self.small()})"
            ),
            lambda: f"sum({self.each(lambda w: w.number(depth - 1), depth)})",
            lambda: f"count({self.each(lambda w: w.truth(0), depth)})",
            lambda: self.call(depth) if self.functions else self.pick(f"(6 / {x()})", f"(0 + ({self.truth(0)}))", x, x),
            lambda: self.call(depth) if self.functions else x(),
        )

    def call(self, depth):
        name, dice = self.random.choice(self.functions)
        unrolled = [self.term, *self.dice, lambda: f"[{self.number(0)}][0]"]
        return f"{name}({self.pick(*unrolled) if dice else self.number(depth - 1)})"

    def truth(self, depth=1):
        def compared():
            return f"{self.number(depth)} {self.pick('<', '<=', '==', '!=', '>', '>=')} {self.number(0)}"

        if depth <= 0:
            return compared()
        return self.pick(
            compared,
            compared,
            lambda: f"({self.truth(0)} {self.pick('and', 'or')} {self.truth(0)})",
            lambda: f"(not {self.truth(0)})",
            lambda: f"{self.small()} <= {self.number(0)} < {self.number(0)}",
            lambda: f"{self.number(0)} in {self.items(0)}",
            lambda: f"{self.pick('any', 'all')}({self.each(lambda w: w.truth(0), 1)})",
        )

    def each(self, element, depth):
        name = self.fresh("x")
        inner = self.inner(numbers=[name] * 2)
        condition = self.pick("", "", lambda: f" if {inner.truth(0)}")
        if self.random.randint(0, 5):
            return f"{element(inner)} for {name} in {self.items(depth - 1)}{condition}"
        return f"{element(inner)} for {self.fresh('x')}, {name} in tally({self.member()}){condition}"

    def member(self):
        return self.pick(
            self.term, self.term, self.term, *self.lists, f"draw({self.small()}, [1, 1, 2, 3])", f"[{self.number(0)}]"
        )

    def items(self, depth=1):
        simple = [
            lambda: f"pool({self.member()})",
            lambda: f"pool({self.member()}, {self.member()})",
            lambda: f"[{self.number(0)}, {self.number(0)}]",
            lambda: f"repeat({self.small()}, {self.number(0)})",
            lambda: f"draw({self.small()}, [1, 2, 2, 3, 3])",
            lambda: f"(1..{self.pick(self.small, 'd2')})",
            *self.lists * 4,
        ]
        if depth <= 0:
            return self.pick(*simple)
        return self.pick(
            lambda: self.pick(*simple),
            lambda: f"{self.items(depth - 1)}[{self.pick(':1', ':2', '1:', ':-1', '-2:', '1:2', '::-1', ':0')}]",
            lambda: f"{self.pick('sorted', 'reversed')}({self.items(depth - 1)})",
            lambda: f"[{self.each(lambda w: w.number(1), depth)}]",
        )

    def block(self, depth, count=None):
        return "; ".join(self.statement(depth) for _ in range(count or self.random.randint(1, 2)))

    def new(self, letter, value, names):
        names.append(name := self.fresh(letter))
        self.mine += [name] * (letter == "v")
        return f"{name} = {value}"

    def statement(self, depth):
        simple = [lambda: self.new("v", self.number(1), self.numbers), lambda: self.new("s", self.items(), self.lists)]
        if self.mine:
            simple += [
                lambda: f"{self.pick(*self.mine)} {self.pick('=', '+=', '+=', '-=')} {self.number(self.pick(0, 1))}"
            ] * 4
        if self.observes and not self.random.randint(0, 11):
            return f"observe {self.truth(0)}"
        leaving = [*["break", "continue"] * (self.in_loop == "for"), *["break"] * bool(self.in_loop)]
        leaving += [lambda: f"return {self.number(0)}"] * self.in_function
        if leaving and not self.random.randint(0, 3):
            way = self.pick(*leaving)
            return f"if {self.truth(0)} {{ {way} }}" if self.random.randint(0, 5) else way
        return self.pick(*simple, *[lambda: self.compound(depth - 1)] * (4 if depth > 0 and self.mine else 0))

    def compound(self, depth):
        name, other = self.fresh("i"), self.fresh("i")
        counted, plain = self.inner(numbers=[name], in_loop="for"), self.inner(in_loop="while")
        start, tick, test = self.pick((0, "+= 1", "< 3"), (0, "+= 1", "<= 2"), (3, "-= 1", "> 0"), (0, "+= 1", "!= 2"))
        loops = [
            lambda: f"if {self.truth()} {{ {self.inner().block(depth)} }} else {{ {self.inner().block(depth)} }}",
            lambda: f"for {name} in 1..{self.pick(2, 3, 'd2')} {{ {self.pick(counted, plain).block(depth)} }}",
            lambda: f"for {name} in {self.items(0)} {{ {counted.block(depth)} }}",
            lambda: (
                f"for {other}, {name} in tally({self.member()}) {{ {counted.inner(numbers=[other]).block(depth)} }}"
            ),
            lambda: f"{name} = {start}; while {name} {test} {{ {name} {tick}; {plain.block(depth)} }}",
            lambda: (
                f"{name} = {start}; while true {{ {plain.block(depth)}; "
                f"if not {name} {test} {{ break }}; {name} {tick} }}"
            ),
        ]
        total = self.pick(*self.mine)
        loops.append(
            lambda: (
                f"{other} = {self.small()}; for {name} in 1..4 {{ {other} {tick}; "
                f"{total} += d2 * (({self.pick(name, other)} + 1) % {self.pick(2, 3)}); "
                f"{plain.block(0, 1)} }}; {total} += {other}"
            )
        )
        return self.pick(*loops, *[self.cycle] * (6 if self.endless else 0))

    def cycle(self):
        """This writes a loop with finitely many states, besides a total."""
        name, total = self.fresh("i"), self.pick(*self.mine)
        gains = ["1", "1", f"1 + {total} % 2", "d2", name, "d{0, 2}", "-1", "1/2", "d{-1, 1}"]
        gain = self.pick(*gains, "d2!", "d3!", "(geometric(2/3) / 2)")
        move = self.pick(f"({name} + d3) % 4", "d{0, 0, 1}", f"d{{0, 0, 1, 2}} * {name} % 3", f"d(1 + {name}) - 1")
        extra = self.pick(
            f"; if {total} % 3 == 1 {{ {name} = 1 }}",
            "",
            "",
            f"; observe d3 > 1 or {name} == 0",
            f"; if d2 == 1 {{ {self.pick(*self.mine)} += 1 }}",
        )
        self.numbers.append(name)
        return f"{name} = d2; while {name} != 0 and d4 > 1 {{ {total} += {gain}; {name} = {move}{extra} }}"

    def definition(self):
        name, parameter, dice = self.fresh("f"), self.fresh("p"), self.pick(False, False, True)
        inner = self.inner(**{"dice" if dice else "numbers": [parameter] * 2}, in_function=True)
        inner.mine = []
        if dice or self.random.randint(0, 2):
            local = inner.new("v", inner.number(0), inner.numbers)
            body = self.pick(
                f"= {self.inner(dice=inner.dice).number()}",
                lambda: f"{{ {local}; {inner.block(1)}; return {inner.number(1)} }}",
            )
        else:
            smaller = f"{name}(({parameter} + d2) % 3)" if self.endless else f"{name}({parameter} - d2)"
            call = self.pick(smaller, f"{inner.number(0)} + {smaller}", f"1 - {smaller}", f"min(2, {smaller} + 1)")
            body = f"= {inner.number(0)} if {parameter} <= 0 or d2 == 1 else {call}"
        self.functions.append((name, dice))
        return f"def {name}({parameter}{': Dice' * dice}) {body}"

    def recipe(self):
        body = self.pick(self.term, lambda: self.number(1))
        self.dice.append(name := self.fresh("r"))
        return f"def {name} = {body}"


class Sprinkled(Writer):
    """Now and then a number, list or statement is one of a subclass's own."""

    def sometimes(self, own, usual, depth):
        return self.pick(*own) if own and self.random.random() < (0.4 if depth > 0 else 0.15) else usual(depth)

    def number(self, depth=2):
        return self.sometimes(self.own_numbers(max(depth - 1, 0)), super().number, depth)

    def items(self, depth=1):
        return self.sometimes(self.own_lists(), super().items, depth)

    def statement(self, depth):
        return self.sometimes(self.own_statements(max(depth - 1, 0)), super().statement, depth)

    def own_numbers(self, depth):
        return []

    def own_lists(self):
        return []

    def own_statements(self, depth):
        return []

    def prelude(self):
        return []
