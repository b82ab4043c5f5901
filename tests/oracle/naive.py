"""This evaluator is naive, and shares only the parser and the library's text with the engine.

It runs the program once for every sequence of rolls, with Python's own values. Paths too unlikely to matter are cut
off, and their weight is reported, so that endless programs can be checked to within that.
"""

import itertools
import math
from collections import Counter
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from oddly.base.errors import Source
from oddly.lower.library import MACROS
from oddly.syntax import tree
from oddly.syntax.parser import parse
from oracle import paths
from oracle.plain import (
    FUNCTIONS,
    OPERATORS,
    QUERIES,
    Failed,
    Record,
    decimal,
    highest_first,
    kind,
    need,
    number,
    tally,
    tidy,
    time_average,
    total,
    truth,
    whole,
)

MOST_STEPS = 60


class Jump(Exception):
    pass


class Thunk(NamedTuple):
    node: tree.Node
    scope: dict


@cache
def library():
    """Python's functions and methods are left out, since they are checked against CPython itself."""
    files = (path for path in Path(__file__).parents[2].glob("stdlib/*.odds") if path.name not in MACROS)
    texts = (path.read_text(encoding="utf-8") for path in files)
    return {node.name: node for text in texts for node in parse(Source(text))}


@cache
def pair_of(call):
    return tree.ListOf(call.span, tuple(argument for _, argument in call.arguments))


def distribution(text, most_runs=3000):
    """The result has the weight of each value of the last statement, of the discarded runs, and of the runs not
    followed.
    """
    *statements, last = parse(Source(text))
    answers = {}
    return paths.weights_of(lambda path: Run(path, answers, most_runs).after(statements, last.value, {}), most_runs)


class Run:
    """A scope holds local variables only. `answers` are those of the queries, which all runs share."""

    def __init__(self, path, answers, most_runs):
        self.path, self.answers, self.most_runs = iter(path), answers, most_runs
        self.definitions, self.top, self.done, self.steps = dict(library()), {}, [], 0

    def after(self, statements, subject, scope):
        for statement in statements:
            self.block([statement], self.top)
            self.done.append(statement)
        return self.value(subject, dict(scope))

    def roll(self, weights):
        in_all = sum(weights.values())
        options = [(face, Fraction(weight) / in_all) for face, weight in weights.items() if weight]
        need(options, "no faces")
        for face in self.path if len(options) > 1 else [options[0][0]]:
            return face
        raise paths.Fork(options)

    def decide(self, options, owner):
        need(options, "no options")
        for option in self.path:
            return option
        raise paths.Decision(options, owner)

    def tick(self):
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise paths.TooLong

    # Statements

    def block(self, statements, scope):
        for node in statements:
            match node:
                case tree.Define():
                    self.definitions[node.name] = node
                case tree.Assign(operator=None):
                    self.assign(node.target, self.value(node.value, scope), scope)
                case tree.Assign():
                    old = self.value(target := self.with_keys_rolled(node.target, scope), scope)
                    self.assign(target, tidy(OPERATORS[node.operator](old, self.value(node.value, scope))), scope)
                case tree.If():
                    self.block(node.then if truth(self.value(node.condition, scope)) else node.otherwise, scope)
                case tree.While():
                    while truth(self.value(node.condition, scope)) and self.round(node.body, scope):
                        pass
                case tree.For():
                    for item in self.sequence(node.items, scope):
                        self.assign(node.target, item, scope)
                        if not self.round(node.body, scope):
                            break
                case tree.Observe():
                    if not truth(self.value(node.condition, scope)):
                        raise paths.Discarded
                case tree.Assert():
                    need(truth(self.value(node.condition, scope)), "assertion")
                case _:
                    raise Jump(node, self.value(node.value, scope) if isinstance(node, tree.Return) else None)

    def with_keys_rolled(self, target, scope):
        if not isinstance(target, tree.Index):
            return target
        container = self.with_keys_rolled(target.container, scope)
        return tree.Index(target.span, container, tree.Literal(target.span, self.value(target.key, scope)))

    def sequence(self, node, scope):
        if not isinstance(node, tree.Range):
            return self.value(node, scope)
        first, last = whole(self.value(node.first, scope)), self.value(node.last, scope)
        return itertools.count(first) if last == math.inf else range(first, whole(last) + 1)

    def round(self, body, scope):
        self.tick()
        try:
            self.block(body, scope)
        except Jump as jump:
            if isinstance(jump.args[0], tree.Return):
                raise
            return isinstance(jump.args[0], tree.Continue)
        return True

    def assign(self, target, value, scope):
        if isinstance(target, tree.Name):
            scope[target.name] = value
        elif isinstance(target, tree.ListOf):
            for part, item in zip(target.items, value, strict=True):
                self.assign(part, item, scope)
        else:
            old, key = self.value(target.container, scope), self.value(target.key, scope)
            if isinstance(old, Record):
                return self.assign(target.container, Record({**old, key: value}), scope)
            need(kind(old) == "list", "not a list")
            (items := list(old))[whole(key)] = value
            self.assign(target.container, tuple(items), scope)

    # Expressions

    def value(self, node, scope):
        def of(part):
            return self.value(part, scope)

        match node:
            case tree.Literal():
                return node.value
            case tree.Template():
                return "".join(part if isinstance(part, str) else self.inset(part, scope) for part in node.parts)
            case tree.Name():
                meaning = self.meaning(node.name, scope)
                return self.value(*meaning) if isinstance(meaning, Thunk) else meaning
            case tree.ListOf():
                return tuple(of(item) for item in node.items)
            case tree.MapOf():
                return Record([(of(key), of(item)) for key, item in node.pairs])
            case tree.Range():
                return tuple(range(whole(of(node.first)), whole(of(node.last)) + 1))
            case tree.Comprehension(key=None):
                items = self.each(node.element, node.clauses, self.locals(scope))
                return items if node.lazy else tuple(items)
            case tree.Comprehension():
                pair = tree.ListOf(node.span, (node.key, node.element))
                return Record(list(self.each(pair, node.clauses, self.locals(scope))))
            case tree.Unary():
                return not truth(of(node.operand)) if node.operator == "not" else OPERATORS["-"](0, of(node.operand))
            case tree.Binary(operator="and"):
                return truth(of(node.left)) and truth(of(node.right))
            case tree.Binary(operator="or"):
                return truth(of(node.left)) or truth(of(node.right))
            case tree.Binary():
                return tidy(OPERATORS[node.operator](of(node.left), of(node.right)))
            case tree.Comparison(operators=("in",), operands=(x, tree.Range(last=tree.Literal(value=math.inf)) as xs)):
                return isinstance(x := of(x), int) and x >= of(xs.first)
            case tree.Comparison():
                left = of(node.operands[0])
                for name, operand in zip(node.operators, node.operands[1:]):
                    if not OPERATORS[name](left, left := of(operand)):
                        return False
                return True
            case tree.Conditional():
                return of(node.then if truth(of(node.condition)) else node.otherwise)
            case tree.Given():
                if not truth(of(node.condition)):
                    raise paths.Discarded
                return of(node.value)
            case tree.Index():
                container, key = of(node.container), of(node.key)
                return container[key if isinstance(container, Record) else whole(key)]
            case tree.Slice():
                container, ends = of(node.container), [end and of(end) for end in (node.start, node.stop, node.step)]
                return container[slice(*(None if end is None else whole(end) for end in ends))]
            case tree.Dice():
                kept = self.dice(node, scope)
                return kept[0] if len(kept) == 1 else tidy(total(kept))
        return self.call(node, scope)

    def inset(self, node, scope):
        value = self.value(node.value, scope)
        return FUNCTIONS["str"](value) if node.places is None else decimal(value, node.places, node.percent)

    def locals(self, scope):
        return {} if scope is self.top else dict(scope)

    def meaning(self, name, scope):
        for variables in (scope, self.top):
            if name in variables:
                return variables[name]
        if name not in self.definitions:
            return FUNCTIONS[name]
        definition = self.definitions[name]
        return Thunk(definition.body, {}) if definition.parameters is None else definition

    def each(self, element, clauses, scope):
        if not clauses:
            yield self.value(element, scope)
            return
        for item in self.value(clauses[0].items, scope):
            self.assign(clauses[0].target, item, scope)
            if all(truth(self.value(condition, scope)) for condition in clauses[0].conditions):
                yield from self.each(element, clauses[1:], scope)

    def call(self, node, scope):
        name, arguments = node.function.name, [argument for _, argument in node.arguments]
        if name in ("covariance", "correlation"):
            return self.query(name, pair_of(node), [], self.locals(scope))
        if name == "long_run":
            return self.roll(self.long_run(*(self.value(argument, scope) for argument in arguments)))
        if name in QUERIES or name in ("best", "least"):
            return self.query(name, arguments[0], [self.value(x, scope) for x in arguments[1:]], self.locals(scope))
        if name == "played":
            return self.roll(self.played(arguments[0], self.locals(scope)))
        if name in ("choose", "oppose"):
            return self.decide(tuple(self.value(arguments[0], scope)), 1 if name == "choose" else -1)
        if name in ("pool", "tally"):
            pools = [self.members(argument, scope) for argument in arguments]
            return tally(*pools) if name == "tally" else highest_first(itertools.chain(*pools))
        if name == "repeat":
            return tuple(self.value(arguments[1], scope) for _ in range(whole(self.value(arguments[0], scope), 0)))
        if name in ("draw", "_dealt", "_shuffled"):
            hand = self.deal(*(self.value(argument, scope) for argument in arguments))
            return highest_first(hand) if name == "draw" else hand
        function = scope.get(name)
        if not (callable(function) or isinstance(function, tree.Define)):
            function = self.meaning(name, {})
        if isinstance(function, tree.Define):
            return self.enter(function, node.arguments, scope)
        given = [(label, self.value(argument, scope)) for label, argument in node.arguments]
        given = [(label, partial(self.applied, x) if isinstance(x, tree.Define) else x) for label, x in given]
        return tidy(function(*[x for label, x in given if not label], **{label: x for label, x in given if label}))

    def applied(self, function, value):
        if callable(function):
            return function(value)
        return self.enter(function, [(None, tree.Literal(function.span, value))], {})

    def enter(self, definition, arguments, scope):
        self.tick()
        given = {label or definition.parameters[n].name: (x, scope) for n, (label, x) in enumerate(arguments)}
        inner = {}
        for parameter in definition.parameters:
            node, outer = given.get(parameter.name, (parameter.default, {}))
            inner[parameter.name] = Thunk(node, self.locals(outer)) if parameter.dice else self.value(node, outer)
        if not isinstance(definition.body, tuple):
            return self.value(definition.body, inner)
        try:
            self.block(definition.body, inner)
        except Jump as jump:
            return jump.args[1]
        raise Failed("no return")

    # Experiments of their own

    def query(self, name, subject, settings, scope):
        """A query rolls the top level afresh, as far as that has come."""

        def experiment(path):
            return Run(path, self.answers, self.most_runs).after(self.done, subject, scope)

        key = subject, len(self.done), repr((settings, scope))
        if key not in self.answers:
            self.answers[key] = paths.TooLong
            if name in QUERIES:
                self.answers[key] = QUERIES[name](paths.chances_of(experiment, self.most_runs), *settings)
            else:
                self.answers[key] = tidy(paths.best_play(experiment, 1 if name == "best" else -1, self.most_runs)[0])
        if self.answers[key] is paths.TooLong:
            raise paths.TooLong
        return self.answers[key]

    def played(self, subject, scope):
        """A game that is played goes on from the top level as that has been rolled."""

        def experiment(path):
            run = Run(path, self.answers, self.most_runs)
            run.definitions, run.top, run.done = self.definitions, self.top, self.done
            return run.value(subject, dict(scope))

        key = subject, repr((self.top, scope))
        if key not in self.answers:
            self.answers[key] = None
            self.answers[key] = paths.best_play(experiment, 1, self.most_runs)[1]
        if self.answers[key] is None:
            raise paths.TooLong
        return self.answers[key]

    def long_run(self, step, start):
        def experiment(state, path):
            run = Run(path, self.answers, self.most_runs)
            run.definitions, run.top, run.done = self.definitions, self.top, self.done
            return run.applied(step, state)

        if (key := (step, repr((start, self.top)))) not in self.answers:
            moves, states = {}, [start]
            for state in states:
                self.tick()
                moves[state] = paths.chances_of(partial(experiment, state), self.most_runs)
                states += [following for following in moves[state] if following not in states]
            self.answers[key] = time_average(moves, start)
        return self.answers[key]

    # Dice and cards

    def deal(self, count, deck):
        need(kind(deck) in ("list", "map"), "not a deck")
        deck = [card for card in deck for _ in range(whole(deck[card], 0) if isinstance(deck, Record) else 1)]
        hand = []
        for _ in range(whole(count, 0)):
            names = [repr(card) for card in deck]  # `true` and 1 are different cards
            hand.append(deck.pop(self.roll(Counter(map(names.index, names)))))
        return tuple(hand)

    def members(self, node, scope):
        if isinstance(node, tree.Name) and isinstance(member := self.meaning(node.name, scope), Thunk):
            return self.members(*member)
        if isinstance(node, tree.Dice):
            return tuple(self.dice(node, scope))
        value = self.value(node, scope)
        return value if kind(value) == "list" else (value,)

    def faces(self, node, scope):
        if isinstance(node, tree.Faces):
            pairs = []
            for place, written in enumerate(node.faces):
                face, weight = self.value(written, scope), self.value(node.weights[place], scope) if node.weights else 1
                pairs += [(x, weight) for x in (face if isinstance(written, tree.Range) else [face])]
        elif isinstance(faces := self.value(node, scope), Record):
            pairs = list(faces.items())
        else:
            pairs = [(x, 1) for x in (faces if kind(faces) == "list" else range(1, whole(faces, 1) + 1))]
        shares = [number(weight) for _, weight in pairs]
        need(any(shares) and min(shares) >= 0 and (sum(shares) == 1 or all(w == int(w) for w in shares)), "weights")
        return {face: sum(w for x, w in pairs if x == face) for face, weight in pairs if weight}

    def dice(self, node, scope):
        count = 1 if node.count is None else self.value(node.count, scope)
        faces = self.faces(node.faces, scope)
        suffixes = [(*spelt(s), s.amount and self.value(s.amount, scope)) for s in node.suffixes]
        kinds, rerolled = [suffix for suffix, _, _ in suffixes], set()
        for _, test, amount in suffixes:
            named = amount if test == "==" and kind(amount) == "list" else [amount]
            rerolled |= {face for face in faces for x in named if test and OPERATORS[test](face, x)}
        if "rr" in kinds:
            faces = {face: weight for face, weight in faces.items() if face not in rerolled}
        exploding = {max(faces)} if "!" in kinds or "!!" in kinds else set()
        for suffix, _, amount in suffixes:
            if suffix.endswith("on"):
                exploding = faces.keys() & (amount if kind(amount) == "list" else [amount])
        need(len(faces) > len(exploding), "never stops")

        def one():
            face = self.roll(faces)
            return self.roll(faces) if "ro" in kinds and face in rerolled else face

        dice = []
        for _ in range(whole(count, 0)):
            rolls = [one()]
            while rolls[-1] in exploding:
                rolls.append(one())
            dice += [tidy(sum(rolls))] if "!!" in kinds or "!!on" in kinds else rolls
        for suffix, _, amount in suffixes:
            if suffix[0] in "kd":
                dice = highest_first(dice)[:: 1 if suffix[1] == "h" else -1]
                dice = dice[: whole(amount, 0)] if suffix[0] == "k" else dice[whole(amount, 0) :]
        return dice


def spelt(suffix):
    """The result is the suffix as it is spelt, with `!on` for an explosion on listed faces, and a reroll's relation."""
    relation = getattr(suffix.meaning, "relation", "")
    return str(suffix.meaning).removesuffix(relation), relation
