"""A naive evaluator. It shares only the parser with the engine.

It runs the program once for every sequence of rolls, with Python's own values. Paths too unlikely to matter are cut
off, and their weight is reported, so that endless programs can be checked to within that.
"""

import heapq
import itertools
import math
import operator
from fractions import Fraction

from oddly.errors import Source
from oddly.syntax import tree
from oddly.syntax.parser import parse


class Failed(Exception):
    pass


class Discarded(Exception):
    pass


class TooLong(Exception):
    pass


class Fork(Exception):
    pass


class Jump(Exception):
    pass


def distribution(text, most_runs=3000):
    """The weight of each value of the last statement, of the discarded runs, and of the runs not followed."""
    program = parse(Source(text))
    weights, discarded, order = {}, 0, itertools.count()
    paths, unfollowed = [(-Fraction(1), 0, ())], 0
    for _ in range(most_runs):
        if not paths:
            break
        weight, _, path = heapq.heappop(paths)
        try:
            value = Run(path).program(program)
            weights[value] = weights.get(value, 0) - weight
        except Discarded:
            discarded -= weight
        except TooLong:
            unfollowed -= weight
        except Fork as fork:
            for face, chance in fork.args[0]:
                heapq.heappush(paths, (weight * chance, next(order), (*path, face)))
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise Failed(repr(error)) from None
    return weights, discarded, unfollowed - sum(weight for weight, _, _ in paths)


def truth(value):
    if not isinstance(value, bool):
        raise Failed("not a truth value")
    return value


def whole(value, least=-math.inf):
    if value != int(value) or value < least:
        raise Failed("not a whole number in range")
    return int(value)


def tidy(value):
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


def tally(*pools):
    faces = sorted({face for pool in pools for face in pool}, reverse=True)
    return tuple((face, *(pool.count(face) for pool in pools)) for face in faces)


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a) / b,
    "//": operator.floordiv,
    "%": operator.mod,
    "^": lambda a, b: Fraction(a) ** whole(b),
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
    "sum": sum,
    "len": len,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x >= 0 else -1),
    "count": lambda xs, *value: sum(x == value[0] if value else truth(x) for x in xs),
    "any": lambda xs: any(map(truth, xs)),
    "all": lambda xs: all(map(truth, xs)),
    "sorted": lambda xs: tuple(sorted(xs)),
    "reversed": lambda xs: tuple(xs)[::-1],
    "unique": lambda xs: tuple(dict.fromkeys(xs)),
    "enumerate": lambda xs: tuple(enumerate(xs)),
    "zip": lambda *lists: tuple(zip(*lists)),
    "index": lambda xs, x: xs.index(x),
}


class Run:
    def __init__(self, path):
        self.path = iter(path)
        self.definitions, self.top, self.steps = {}, {}, 0

    def roll(self, weights):
        total = sum(weights.values())
        options = [(face, Fraction(weight) / total) for face, weight in weights.items() if weight]
        if not options:
            raise Failed("no faces")
        for face in self.path if len(options) > 1 else [options[0][0]]:
            return face
        raise Fork(options)

    def tick(self):
        self.steps += 1
        if self.steps > 60:
            raise TooLong

    def program(self, statements):
        self.block(statements[:-1], self.top)
        return self.value(statements[-1].value, self.top)

    def block(self, statements, scope):
        for node in statements:
            match node:
                case tree.Define():
                    self.definitions[node.name] = node
                case tree.Assign(operator=None):
                    self.assign(node.target, self.value(node.value, scope), scope)
                case tree.Assign():
                    old = self.value(node.target, scope)
                    self.assign(node.target, tidy(OPERATORS[node.operator](old, self.value(node.value, scope))), scope)
                case tree.If():
                    self.block(node.then if truth(self.value(node.condition, scope)) else node.otherwise, scope)
                case tree.While():
                    while truth(self.value(node.condition, scope)) and self.round(node.body, scope):
                        pass
                case tree.For():
                    for item in self.value(node.items, scope):
                        self.assign(node.target, item, scope)
                        if not self.round(node.body, scope):
                            break
                case tree.Observe():
                    if not truth(self.value(node.condition, scope)):
                        raise Discarded
                case tree.Assert():
                    if not truth(self.value(node.condition, scope)):
                        raise Failed("assertion")
                case _:
                    raise Jump(node, self.value(node.value, scope) if isinstance(node, tree.Return) else None)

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
            items = list(self.value(target.container, scope))
            items[whole(self.value(target.key, scope))] = value
            self.assign(target.container, tuple(items), scope)

    def value(self, node, scope):
        def of(part):
            return self.value(part, scope)

        match node:
            case tree.Literal():
                return node.value
            case tree.Name():
                recipe = self.recipe(node, scope)
                return (
                    self.value(*recipe) if recipe else scope[node.name] if node.name in scope else self.top[node.name]
                )
            case tree.ListOf():
                return tuple(of(item) for item in node.items)
            case tree.Range():
                return tuple(range(whole(of(node.first)), whole(of(node.last)) + 1))
            case tree.Comprehension():
                items = self.each(node.element, node.clauses, dict(scope))
                return items if node.lazy else tuple(items)
            case tree.Unary():
                return not truth(of(node.operand)) if node.operator == "not" else -of(node.operand)
            case tree.Binary(operator="and"):
                return truth(of(node.left)) and truth(of(node.right))
            case tree.Binary(operator="or"):
                return truth(of(node.left)) or truth(of(node.right))
            case tree.Binary():
                return tidy(OPERATORS[node.operator](of(node.left), of(node.right)))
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
                    raise Discarded
                return of(node.value)
            case tree.Index():
                return of(node.container)[whole(of(node.key))]
            case tree.Slice():
                return of(node.container)[
                    slice(*(end and whole(of(end)) for end in (node.start, node.stop, node.step)))
                ]
            case tree.Dice():
                kept = self.dice(node, scope)
                return kept[0] if len(kept) == 1 else tidy(sum(kept))
        return self.call(node.function.name, [argument for _, argument in node.arguments], scope)

    def recipe(self, node, scope):
        if not isinstance(node, tree.Name):
            return None
        if isinstance(scope.get(node.name), list):
            return scope[node.name]
        known = node.name in scope or node.name in self.top
        return None if known else (self.definitions[node.name].body, {})

    def each(self, element, clauses, scope):
        if not clauses:
            yield self.value(element, scope)
            return
        for item in self.value(clauses[0].items, scope):
            self.assign(clauses[0].target, item, scope)
            if all(truth(self.value(condition, scope)) for condition in clauses[0].conditions):
                yield from self.each(element, clauses[1:], scope)

    def call(self, name, arguments, scope):
        if definition := self.definitions.get(name):
            self.tick()
            pairs = zip(definition.parameters, arguments, strict=True)
            inner = {p.name: [a, dict(scope)] if p.dice else self.value(a, scope) for p, a in pairs}
            if not isinstance(definition.body, tuple):
                return self.value(definition.body, inner)
            try:
                self.block(definition.body, inner)
            except Jump as jump:
                return jump.args[1]
            raise Failed("no return")
        if name in ("pool", "tally"):
            pools = [self.members(argument, scope) for argument in arguments]
            return tally(*pools) if name == "tally" else tuple(sorted(itertools.chain(*pools), reverse=True))
        if name == "repeat":
            return tuple(self.value(arguments[1], scope) for _ in range(whole(self.value(arguments[0], scope), 0)))
        values = [self.value(argument, scope) for argument in arguments]
        if name == "draw":
            deck, hand = list(values[1]), []
            for _ in range(whole(values[0], 0)):
                hand.append(self.roll({card: deck.count(card) for card in deck}))
                deck.remove(hand[-1])
            return tuple(sorted(hand, reverse=True))
        return tidy(FUNCTIONS[name](*values))

    def members(self, node, scope):
        if recipe := self.recipe(node, scope):
            return self.members(*recipe)
        value = self.dice(node, scope) if isinstance(node, tree.Dice) else self.value(node, scope)
        return tuple(value) if isinstance(value, list | tuple) else (value,)

    def faces(self, node, scope):
        weights = {}
        if isinstance(node, tree.Faces):
            for place, face in enumerate(node.faces):
                face, weight = self.value(face, scope), self.value(node.weights[place], scope) if node.weights else 1
                weights[face] = weights.get(face, 0) + weight
        elif isinstance(faces := self.value(node, scope), tuple):
            weights = {face: faces.count(face) for face in faces}
        else:
            weights = dict.fromkeys(range(1, whole(faces, 1) + 1), 1)
        if not any(weights.values()):
            raise Failed("no faces")
        return {face: weight for face, weight in weights.items() if weight}

    def dice(self, node, scope):
        count = 1 if node.count is None else self.value(node.count, scope)
        faces = self.faces(node.faces, scope)
        suffixes = [(s.kind, s.test, s.amount and self.value(s.amount, scope)) for s in node.suffixes]
        kinds, rerolled = [kind for kind, _, _ in suffixes], set()
        for _, test, amount in suffixes:
            rerolled |= {face for face in faces if test and OPERATORS[test](face, amount)}
        if "rr" in kinds:
            faces = {face: weight for face, weight in faces.items() if face not in rerolled}
        explodes = "!" in kinds or "!!" in kinds
        if len(faces) < 1 + explodes:
            raise Failed("never stops")

        def one():
            face = self.roll(faces)
            return self.roll(faces) if "ro" in kinds and face in rerolled else face

        dice = []
        for _ in range(whole(count, 0)):
            rolls = [one()]
            while explodes and rolls[-1] == max(faces):
                rolls.append(one())
            dice += [sum(rolls)] if "!!" in kinds else rolls
        for kind, _, amount in suffixes:
            if kind[0] in "kd":
                dice = sorted(dice, reverse=kind[1] == "h")
                dice = dice[: whole(amount, 0)] if kind[0] == "k" else dice[whole(amount, 0) :]
        return dice
