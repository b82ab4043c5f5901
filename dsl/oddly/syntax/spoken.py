"""A piece of a program is put as a textbook would put it, in the person's own names and with no code.

    P(first == "red" given not heavy_rain)    # is spoken as P(first is red | no heavy rain)

Whatever has no form in words stays as it was written, so the spoken text means just what the program does.
"""

import re
from collections.abc import Collection, Sequence

from oddly.base import OddlyError, Source
from oddly.syntax import tree
from oddly.syntax.english import affirmed, denied, described_as, joined, ordinal
from oddly.syntax.parser import parse
from oddly.syntax.quotes import edited, quoted
from oddly.values.notation import printable

SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "-": "−", "%": "mod", "|": "∪", "&": "∩"}
CALLS = {
    "variance": "Var({})",
    "sd": "SD({})",
    "mean": "E({})",
    "sqrt": "√{}",
    "abs": "|{}|",
    "sum": "the total of {}",
    "len": "the number in {}",
    "max": "the highest of {}",
    "min": "the lowest of {}",
    "any": "at least one of {}",
    "all": "all of {}",
    "repeat": "{} tries of {}",
    "draw": "{} drawn from {}",
}
QUANTIFIERS = {"all": "for every {1} in {2}, {0}", "any": "for some {1} in {2}, {0}"}
QUANTIFIERS |= dict.fromkeys(("count", "sum"), "the number of {1} in {2} where {0}")
CODE = re.compile(
    r"[][{}]|\b(?!(P|E|Var|SD)\()\w+\(|\b\d*d[\d%F]|\b(if|for \w+ in)\b|, where \w+ =|//|\.\.|\w\.[^\W\d]"
)
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def spoken(text: str) -> str:
    """The text is an expression, after any assignments that it needs. Those are then told last."""
    try:
        *assignments, last = map(_said, parse(Source(text)))
    except OddlyError:  # a value in it was too long to write whole
        return text
    return printable(f"{last}, where {joined(assignments, 'and')}" if assignments else last)


def told_apart(text: str, dice: Collection[str]) -> str:
    """Each of these `dice` is rolled afresh wherever it is named, so those that are named twice are numbered."""
    try:
        names = [x for x in tree.walk(parse(Source(text))) if isinstance(x, tree.Name) and x.name in dice]
    except OddlyError:
        return text
    names.sort(key=lambda x: x.span.start)
    for place, name in reversed(list(enumerate(names))):
        if sum(x.name == name.name for x in names) > 1:
            number = sum(x.name == name.name for x in names[: place + 1])
            text = f"{text[: name.span.end]}_{number}{text[name.span.end :]}"
    return text


def without_code(text: str) -> str | None:
    """The text is spoken, provided that no code is then left in it."""
    return None if CODE.search(words := spoken(text)) else words


def _said(node: tree.Node) -> str:
    match node:
        case tree.Literal(value=str(text)) if text.strip():
            return text
        case tree.Name(name=name) | tree.Call(function=tree.Name(name=name), arguments=()):
            return affirmed(name)
        case tree.Unary(operator="not", operand=tree.Name(name=name)):
            return denied(name)
        case tree.Unary(operator="not", operand=tree.Comparison(operators=("==",)) as test):
            return _statement(test.operands[0], "!=", test.operands[1]) or _between(test, {"==": SIGNS["!="]})
        case tree.Unary(
            operator="not", operand=tree.Call(function=tree.Name(name="any"), arguments=[(_, tree.Name() as items)])
        ):
            return f"none of {_said(items)}"
        case tree.Index(container=tree.Name(name=name), key=tree.Literal(value=str(field))):
            return f"{affirmed(name)}'s {affirmed(field)}"
        case tree.Index(container=tree.Name(name=name), key=tree.Literal(value=int(place))):
            return f"{ordinal(place + 1)} of {affirmed(name)}"
        case tree.Index(container=tree.Name(name=name), key=key) if key.span.text == "-1":
            return f"last of {affirmed(name)}"
        case tree.Dice(count=None, faces=tree.Faces(), suffixes=()):
            return "one pick"
        case tree.Dice(count=None | tree.Literal() as count, faces=tree.Literal(value=int(faces)), suffixes=()):
            sided = "" if faces == 6 else f"{faces}-sided "
            return f"the total of {count.value} {sided}dice" if count and count.value != 1 else f"one {sided}die"
        case tree.Rolls(count=count, one=die):
            return f"the total of {_operand(count)} tries of {_operand(die)}"
        case tree.ListOf(items=items):
            return f"({', '.join(map(_said, items))})"
        case tree.MapOf(pairs=pairs) if all(
            [type(getattr(x, "value", None)) for x in pair] == [str, int] for pair in pairs
        ):
            return joined([f"{_said(count)} {_said(kind)}" for kind, count in pairs] or ["{}"], "and")
        case tree.Call(function=tree.Name(name=name), arguments=arguments) if said := _call(name, arguments):
            return said
        case tree.Comparison(operators=(relation,), operands=(left, right)) if said := _statement(
            left, relation, right
        ):
            return said
        case tree.Comparison(operators=relations):
            return _between(node, {x: SIGNS[x] for x in relations if x in SIGNS})
        case tree.Binary(operator="^", right=tree.Literal(value=int(power)) as right):
            return _between(node, {"**": "", "^": "", " ": ""}, {right: str(power).translate(RAISED)})
        case tree.Binary(operator=operator) if operator in SIGNS:
            return _between(node, {operator: SIGNS[operator]})
        case tree.Given():
            return _between(node, {"given": "|"})
    return _between(node, {})


def _call(name: str, arguments: Sequence[tree.Argument]) -> str | None:
    values = [value for label, value in arguments if not label]
    match name, values if len(values) == len(arguments) else None:
        case "count", [items, tree.Literal() as sought]:
            return f"the number of {_said(sought)} in {_said(items)}"
        case "pool", [tree.Dice() as dice]:
            return _said(dice).removeprefix("the total of ")
        case "len", [tree.Call(function=tree.Name(name="set" | "unique"), arguments=[(None, items)])]:
            return f"the number of kinds in {_said(items)}"
        case _, [tree.Comprehension(key=None, element=test, clauses=[tree.Clause(conditions=()) as clause])]:
            if name in QUANTIFIERS and (name != "sum" or isinstance(test, tree.Comparison)):
                return QUANTIFIERS[name].format(_said(test), quoted(clause.target.span), _said(clause.items))
        case "max" | "min", [_, _, *_]:
            return CALLS[name].format(joined(list(map(_operand, values)), "and"))
        case _, [*_] if name in CALLS and CALLS[name].count("{}") == len(values):
            return CALLS[name].format(*map(_said if CALLS[name][-1] in ")|" else _operand, values))
    return None


def _operand(node: tree.Node) -> str:
    is_compound = isinstance(node, tree.Binary | tree.Comparison | tree.Conditional)
    said = _said(node)
    is_open = _has_clause(node) or (isinstance(node, tree.Call) and " and " in said)
    return f"({said})" if is_compound or is_open else said


def _has_clause(node: tree.Node) -> bool:
    return isinstance(node, tree.Call) and any(isinstance(x, tree.Comprehension) for _, x in node.arguments)


def _within(part: tree.Node, whole: tree.Node) -> str:
    """A call or dice that become a phrase get brackets, wherever the rest of the whole could seem to belong to it."""
    said = _said(part)
    is_phrase = isinstance(part, tree.Call | tree.Dice | tree.Rolls) and bool(
        re.match(r"the |all of |at least |\d+ (tries|drawn) ", said)
    )
    is_arithmetic = isinstance(whole, tree.Binary | tree.Unary) and whole.operator not in ("and", "or")
    is_open = _has_clause(part) and not isinstance(whole, tree.Call | tree.Show | tree.Assign)
    return f"({said})" if is_open or (is_phrase and is_arithmetic) else said


def _statement(left: tree.Node, relation: str, right: tree.Node) -> str | None:
    """A comparison is a statement in words if it is with text or a choice of values, or if it tests a remainder."""
    verb = "is not" if relation in ("!=", "not in") else "is"
    match left, relation, right:
        case tree.Binary(operator="%", left=x, right=tree.Literal(value=2)), "==" | "!=", tree.Literal(value=0 | 1):
            return f"{_operand(x)} {verb} {'odd' if right.value else 'even'}"
        case tree.Binary(operator="%", left=x, right=tree.Literal() as divisor), "==" | "!=", tree.Literal(value=0):
            return f"{_operand(x)} {verb} a multiple of {_said(divisor)}"
        case (_, "==" | "!=", tree.Literal(value=str()) | tree.ListOf()):
            return described_as(_operand(left), _said(right), holds=relation == "==")
        case _, "in" | "not in", tree.Range(first=first, last=last):
            return f"{_operand(left)} {verb} {_said(first)} to {_said(last)}"
        case _, "in" | "not in", tree.ListOf(items=(_, *_) as items):
            return f"{_operand(left)} {verb} {joined([_said(item) for item in items])}"
        case _, "in" | "not in", _:
            return f"{_operand(left)} {verb} in {_said(right)}"
    return None


def _between(node: tree.Node, signs: dict[str, str], words: dict[tree.Node, str] | None = None) -> str:
    """A node's parts are spoken, or have the `words` given for them, and its `signs` are replaced between those."""
    parts = [part for part in tree.parts_of(node) if node.span.holds(part.span)]
    if not parts:
        return quoted(node.span)
    text = edited(node.span, *((part.span, "\0") for part in parts))
    for sign, word in signs.items():
        text = text.replace(sign, word)
    said = iter(
        (words or {}).get(part) or _within(part, node) for part in sorted(parts, key=lambda part: part.span.start)
    )
    return re.sub("\0", lambda _: next(said), text)
