"""A piece of a program is put as a textbook would put it, in the person's own names and with no code.

    P(first == "red" given not heavy_rain)    # is spoken as P(first is red | no heavy rain)

Whatever has no form in words stays as it was written, so the spoken text means just what the program does.
"""

import re
from collections.abc import Sequence

from oddly.base import OddlyError, Source
from oddly.syntax import tree
from oddly.syntax.parser import parse
from oddly.syntax.quotes import edited, quoted
from oddly.values.notation import printable

SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "-": "−", "%": "mod"}
SUMMARIES = {"variance": "Var", "sd": "SD", "mean": "E"}
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# English denies a noun with "no" and a verb with "does not". "Not" is understood before any word, so it has the rest.
NOUN = re.compile(
    r"rain|snow|sun|wind|frost|fog|storm|flood|fire|ice|traffic|delay|accident|disease|virus|cancer|flu|fever|allergy"
    r"|alarm|fault|defect|error|spam|prize|bonus|goal|hit|crit|six|double|match|claim|sale|\w+(tion|sion|ment|ness)"
)
VERB = re.compile(
    r"(pass|miss|catch|finish|watch|go)es|(win|lose|score|hit|fail|rain|snow|work|walk|cycle|drive|play|like|own|take"
    r"|get|buy|land|stop|make|smoke|grow|save|arrive|survive|germinate)s"
)
HELPERS = {"is": "is not", "was": "was not", "are": "are not", "can": "cannot", "will": "will not", "has": "has no"}


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def joined(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def affirmed(name: str) -> str:
    """A name is written as words, with spaces for its underscores. One such as `x_1` is a symbol, and stays."""
    return name if re.fullmatch(r"._\w|_+", name) else " ".join(name.replace("_", " ").split())


def denied(name: str) -> str:
    """The words say that a name is false, as in "no rain", "not late" and "amy does not win"."""
    words = affirmed(name).split()
    for place, word in enumerate(words):
        verb = VERB.fullmatch(word.lower())
        if denial := HELPERS.get(word) or (verb and f"does not {verb[1] or verb[2]}"):
            return " ".join([*words[:place], denial, *words[place + 1 :]])
    is_noun = any(NOUN.fullmatch(word.lower()) for word in words) and words[0] not in ("first", "second", "third")
    return " ".join(["no" if is_noun else "not", *words])


def spoken(text: str) -> str:
    """The text is an expression, after any assignments that it needs. Those are then told last."""
    try:
        *assignments, last = map(_said, parse(Source(text)))
    except OddlyError:  # a value in it was too long to write whole
        return text
    return printable(f"{last}, where {joined(assignments, 'and')}" if assignments else last)


def _said(node: tree.Node) -> str:
    match node:
        case tree.Literal(value=str(text)) if text.strip():
            return text
        case tree.Name(name=name) | tree.Call(function=tree.Name(name=name), arguments=()):
            return affirmed(name)
        case tree.Unary(operator="not", operand=tree.Name(name=name)):
            return denied(name)
        case tree.Index(container=tree.Name(name=name), key=tree.Literal(value=str(field))):
            return f"{affirmed(name)}'s {affirmed(field)}"
        case tree.Index(container=tree.Name(name=name), key=tree.Literal(value=int(place))):
            return f"{ordinal(place + 1)} of {affirmed(name)}"
        case tree.Call(function=tree.Name(name="count"), arguments=((None, items), (None, tree.Literal() as sought))):
            return f"number of {_said(sought)} in {_said(items)}"
        case tree.Call(function=tree.Name(name=name), arguments=((None, subject),)) if name in SUMMARIES:
            return f"{SUMMARIES[name]}({_said(subject)})"
        case tree.Comparison(operators=(relation,), operands=(_, right)) if said := _statement(relation, right):
            return _between(node, {" ": "", relation.replace(" ", ""): f" {said[0]} "}, {right: said[1]})
        case tree.Comparison(operators=relations):
            return _between(node, {x: SIGNS[x] for x in relations if x in SIGNS})
        case tree.Binary(operator="^", right=tree.Literal(value=int(power)) as right):
            return _between(node, {"**": "", "^": "", " ": ""}, {right: str(power).translate(RAISED)})
        case tree.Binary(operator=operator) if operator in SIGNS:
            return _between(node, {operator: SIGNS[operator]})
        case tree.Given():
            return _between(node, {"given": "|"})
    return _between(node, {})


def _statement(relation: str, right: tree.Node) -> tuple[str, str] | None:
    """A comparison with text, or with a choice of values, has a verb and the words that follow it."""
    verb = "is not" if relation in ("!=", "not in") else "is"
    match relation, right:
        case "==" | "!=", tree.Literal(value=str()):
            return verb, _said(right)
        case "in" | "not in", tree.Range(first=first, last=last):
            return verb, f"{_said(first)} to {_said(last)}"
        case "in" | "not in", tree.ListOf(items=(_, *_) as items):
            return verb, joined([_said(item) for item in items])
    return None


def _between(node: tree.Node, signs: dict[str, str], words: dict[tree.Node, str] | None = None) -> str:
    """A node's parts are spoken, or have the `words` given for them, and its `signs` are replaced between those."""
    parts = [part for part in tree.parts_of(node) if node.span.holds(part.span)]
    if not parts:
        return quoted(node.span)
    text = edited(node.span, *((part.span, "\0") for part in parts))
    for sign, word in signs.items():
        text = text.replace(sign, word)
    said = iter((words or {}).get(part) or _said(part) for part in sorted(parts, key=lambda part: part.span.start))
    return re.sub("\0", lambda _: next(said), text)
