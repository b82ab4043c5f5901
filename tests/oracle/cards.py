"""These small programs ask several things of one shuffle, or of one named pool or list of rolls."""

from oracle.models import Modeller

DECKS = ["[1, 2, 3, 4]", "[1, 1, 2, 3]", "[1, 1, 2, 2, 3]", "{1: 3, 2: 2, 5: 1}", "1..5", "[0, 0, 0, 1, 1, 1, 1]"]
SUITED = "[[1, 'a'], [1, 'b'], [2, 'a'], [2, 'b'], [3, 'a']]"
ODD = ["[1, true, 2, 0]", "[1, 2, 'x', 2]", "[0, 1, 2, none]"]
HELPERS = [
    "def top(xs) = xs[0]",
    "def take(xs) = [xs[0], xs[1:]]",
    "def score(xs) { t = 0; for x in xs { t = t + x if t < 3 else x }; return t }",
    "def until(xs) = 0 if len(xs) == 0 or xs[0] >= 2 else 1 + until(xs[1:])",
    "def sets(xs) { for face, n in tally(xs) { if n >= 2 { return face } }; return 0 }",
]


class Asker(Modeller):
    """`a` and `b` are lists of at least three numbers, which may share their cards or dice."""

    def small(self):
        return self.pick(1, 1, 2, 2, 3)

    def whole(self):
        return self.pick("a", "a", "b")

    def card(self):
        return f"{self.whole()}[{self.pick(0, 0, 1, 2, -1, 'd2')}]"

    def hand(self, depth=2):
        def inner():
            return self.hand(depth - 1)

        if not depth:
            return self.whole() + self.pick("", "", "[:2]", "[:3]", "[1:]", "[1:3]", "[::2]", "[-2:]", "[::-1]")
        return self.pick(
            *[lambda: self.hand(0)] * 5,
            lambda: f"{self.pick('sorted', 'pool', 'reversed', 'unique')}({inner()})",
            lambda: f"{self.pick('sorted', 'pool')}({inner()}){self.pick('[:2]', '[1:]', '[-2:]', '[::-1]')}",
            lambda: f"[{self.pick('x % 2', '-x', 'min(x, 2)', '6 // x')} for x in {inner()}]",
            lambda: f"[x for x in {inner()} if x {self.pick('>', '!=')} {self.small()}]",
            lambda: f"[y for x in {inner()} for y in [x, 2]]",
            lambda: f"({inner()} + {self.pick(inner, inner, '[2]', lambda: f'[{self.card()}]')})",
            lambda: f"[x if x >= 2 else d2 for x in {self.whole()}[:3]]",
            lambda: f"[x - y for x, y in {self.pick(lambda: f'zip({inner()}, {inner()})', f'enumerate({inner()})')}]",
        )

    def number(self):
        return self.pick(
            self.card,
            lambda: f"{self.card()} {self.pick('+', '*', '-')} {self.pick(self.card, self.small)}",
            *[lambda: f"{self.pick('sum', 'len', 'largest_set', 'longest_run', 'score', 'sets')}({self.hand()})"] * 3,
            lambda: f"{self.pick('max', 'min')}({self.hand()}{self.pick(' + [2]', '', ', default = 0')})",
            lambda: f"count({self.hand()}, {self.pick(self.small, self.card)})",
            lambda: f"count(x {self.pick('>=', '==')} {self.pick(self.small, self.card)} for x in {self.hand()})",
            lambda: f"{self.pick('len', 'sum')}(unique({self.hand()}))",
            lambda: (
                f"count(a[i] {self.pick('==', '<')} {self.pick('a[i + 1]', 'i + 1', 'b[0]', 'b[i]')} for i in 0..1)"
            ),
            lambda: f"{self.pick('top', 'until')}({self.whole()}{self.pick('', '[1:]')})",
            lambda: f"get({{1: 5, 2: 5}}, {self.card()}, 0)",
            lambda: f"index({self.hand()} + [2], 2)",
            lambda: f"pairs_won({self.hand(0)}, {self.hand(0)})",
            lambda: f"sum({self.pick('draw', 'deal')}(1, {self.whole()}[1:]))",
            lambda: f"sum(d2 * x for x in {self.whole()}[:2])",
            lambda: f"({self.truth()})",
        )

    def truth(self):
        return self.pick(
            lambda: f"{self.card()} {self.pick('==', '<', '>=')} {self.pick(self.small, self.card)}",
            lambda: f"{self.card()} in {self.pick('[1, 3]', '2..3', self.hand)}",
            lambda: f"{self.small()} in {self.hand()}",
            lambda: f"{self.pick('any', 'all')}(x >= {self.small()} for x in {self.hand()})",
            lambda: f"{self.hand()} {self.pick('==', '!=', '<')} {self.pick('[2, 1]', '[1, 1, 2]', self.hand)}",
            lambda: f"sum({self.hand()}) > {self.small() + 1}",
        )

    def step(self, card):
        return self.pick(
            f"t += {card}",
            f"t += {card} * d2",
            f"if {card} >= 2 {{ t += 1 }}",
            f"if {card} == {self.small()} {{ break }}; t += 1",
            f"if {card} > a[0] {{ t += 1 }}",
            f"if {card} == last {{ t += 1 }}; last = {card}",
            f"last = {card}",
            f"held += [{card}]",
        )

    def statement(self):
        def through():
            return self.pick(
                lambda: f"for x in {self.hand(1)} {{ {self.step('x')} }}",
                lambda: f"for i in {self.pick('0..2', '1..2')} {{ {self.step('a[i]')}; {self.step('b[i - 1]')} }}",
                lambda: f"for i, x in enumerate({self.whole()}) {{ {self.step('x')}; t += i }}",
                lambda: f"for x, y in zip(a, {self.pick('b', 'a[1:]')}) {{ {self.step('x')}; {self.step('y')} }}",
                lambda: f"i = 0; while i < len(a) and t < 3 {{ i += 1; {self.step('a[i - 1]')} }}",
                lambda: f"c = a; while len(c) > 1 {{ x = c[0]; c = c[{self.pick(1, 1, 'd2')}:]; {self.step('x')} }}",
                lambda: f"c = b; while len(c) > 0 and t < 4 {{ x, c = take(c); {self.step('x')} }}",
                lambda: f"for face, n in tally({self.hand(1)}) {{ t += n; {self.step(self.pick('face', 'n'))} }}",
            )

        cycles = [
            lambda: f"i = 0; while i < 3 {{ if d3 == 1 {{ continue }}; i += 1; {self.step('a[i - 1]')} }}",
            lambda: "c = a; while c[0] < 2 and d3 > 1 { c = c[1:] if len(c) > 2 else shuffle([1, 1, 2]) }; t = c[1]",
        ]
        return self.pick(
            *[through] * 5,
            *cycles * 2 * self.endless,
            lambda: f"t += {self.number()}",
            lambda: f"x, y = {self.whole()}[:2]; t += x; last = y",
            lambda: f"observe {self.truth()} or d2 == 1",
            lambda: f"if {self.truth()} {{ a, b = b, a }}",
            lambda: f"a[1] = {self.card()}",
        )

    def asked(self, start):
        statements = [start, "t = 0; last = 0; held = []", *(self.statement() for _ in range(self.pick(0, 1, 1, 2)))]
        answers = [self.pick(self.number, self.number, self.truth, self.hand) for _ in range(self.pick(0, 1, 1, 2, 3))]
        answers += [self.pick("t", "t + last", "t + sum(held)")] * (len(statements) > 2 or not answers)
        result = f"[{', '.join(answers)}]" if len(answers) > 1 else answers[0]
        if self.pick(True, False):
            return [*HELPERS, *statements, result + self.pick("", "", lambda: f" given {self.truth()}")]
        return [*HELPERS, f"def f() {{ {'; '.join(statements)}; return {result} }}", "f()"]


def shuffled(m):
    deck = m.either(DECKS, ODD)
    second = m.pick("a", "a", "a[1:]", "a[::-1]", "shuffle([1, 2, 2])", "[x + 1 for x in a]")
    return m.pick(
        *[f"a = shuffle({deck}); b = {second}"] * 4,
        f"a = deal(3, {deck}); b = a",
        f"cards = shuffle({SUITED}); a = [r for r, s in cards]; b = [1 + (card[1] == 'a') for card in cards]",
        f"cards = shuffle({SUITED}); a = [cards[i][0] for i in 0..2]; b = [r for r, s in cards[1:]]",
    )


def shuffles(m):
    return m.asked(shuffled(m))


def named(m):
    """This writes questions about pools, lists of rolls, and sums of dice whose faces are text or lists."""
    rolls = ["pool(3d3)", "pool(4d3)", "pool(d2, 2d4)", "pool(4d3kh3)", "repeat(3, d3)", "[d2, d3, d3, 2]", "pool(3d6)"]
    rolls += ["[d4 for i in 1..3]", "draw(3, [1, 1, 2, 3, 3])", "draw(3, 1..6)", "d{[1, 2], [3, 3]} + d{[1], [2, 2]}"]
    rolls += ["repeat(4, d{1: 2, 3: 1})", "[d(i) for i in 1..3]", "repeat(3, d{1, 2, true})"]
    second = m.pick(
        "a", "a", "repeat(3, d2)", "sorted(a)", "[x % 2 for x in a]", "pool(3d2)", "[x if x > 1 else d2 for x in a]"
    )
    if m.random.random() < 0.85:
        return m.asked(f"a = {m.pick(*rolls)}; b = {second}")
    questions = ["count(w, 'a')", "count(w, 'ab')", "len(w)", "'b' in w", "'ba' in w", "w", "w[:2]", "w < 'b'", "w + w"]
    questions += ["count(c in 'ac' for c in w)", "largest_set([c for c in w])", "sorted(w)", "get({ab: 1}, w, 0)"]
    dice = " + ".join(m.pick("d{'', 'a', 'ab'}", "d{'b', 'a', 'cc'}", "'b'") for _ in range(3))
    return [f"w = {dice}", f"[{', '.join(m.pick(*questions) for _ in range(m.pick(1, 2, 3)))}]"]


def card_games(m):
    """The chooser has seen some cards, of which only those that matter are told apart. The deck itself is refused."""
    who = m.pick("choose", "choose", "oppose")
    moves = [
        lambda: f"if {who}([true, false]) {{ t += x }} else {{ t += {m.pick('y', '2', 'd3')} }}",
        lambda: f"t += [x, y, 2][{who}([0, 1, 2])] * {m.pick(1, 'd2', 'y')}",
        lambda: f"t += {who}(hand) - y",
        lambda: f"t += x == {who}([1, 2])",
        lambda: f"for card in hand {{ if {who}([true, false]) {{ break }}; t += card - 2 }}",
        lambda: f"t += {who}([0, 1]); z = deal(1, [1, 4])[0]; t += z > 2; t += (z - 2) * {who}([0, 1])",
        lambda: m.pick(f"t += {m.number()}", "t += y", "t += x", "t += sum(hand)"),
    ]
    start = f"a = shuffle({m.pick(*DECKS[:3])}); b = {m.pick('a', 'a[1:]', '[x % 2 for x in a]')}"
    start += f"; x = {m.card()}; y = {m.card()}; t += (x > 1) + (y == 2); hand = sorted({m.whole()}[:2])"
    early = m.pick("", "", f"t = {who}([0, 1]); ")
    body = "; ".join(m.pick(*moves) for _ in range(m.pick(1, 2)))
    question = m.pick("best(f())", "least(f())", "best(f() >= 2)", "played(f())")
    return [*HELPERS, f"def f() {{ t = 0; {early}{start}; {body}; return t }}", question]


FAMILIES = {"shuffles": (Asker, shuffles), "named": (Asker, named), "card games": (Asker, card_games)}
