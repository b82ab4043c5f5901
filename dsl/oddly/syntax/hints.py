"""Hints are rewritten here in the words of the person's own program.

Where an error is raised, little is known of what was written, so its hint is in general terms. Once the input has
failed, each rule here looks at the `ErrorSite`, and the first that knows the mistake rewrites that piece of the
program.
"""

import re
from collections.abc import Callable

from oddly.base import OddlyError
from oddly.syntax import habits, tree
from oddly.syntax.quotes import TEXT, DiceText, edited, operand, quoted, standalone, unused_name
from oddly.syntax.sites import ErrorSite, expression
from oddly.values.notation import quote

LONGEST_QUOTE = 1000
QUOTES = "\"'"


def improve(error: OddlyError, earlier: Callable[[str], str | None]) -> None:
    span = error.span
    if span and span.source.is_own and len(span.text) <= LONGEST_QUOTE:
        site = ErrorSite(error, span, earlier)
        hints = (hint for rule in RULES if (hint := rule(site)) and len(hint) <= LONGEST_QUOTE)
        error.hint = next(hints, error.hint)


def _repeated(count: str, one: str) -> str:
    nodes = [expression(text) for text in (count, one)]
    return "repeat({}, {})".format(*[quoted(node.span) if node else "..." for node in nodes])


def _separately(site: ErrorSite, count: str, one: str) -> str:
    """The hint says how to make `count` separate rolls of `one`, where nothing else can have been meant."""
    rolls, start = _repeated(count, one), site.enclosing()
    if one.isidentifier() and site.kind(one) == "roll":
        return f"`{one}` is one roll. Put `def` before its definition, and write `sum({rolls})`."
    function = site.term(start - 1, -1) if start else ""
    if function in ("pool", "tally") or (function.isidentifier() and site.kind(function) == "function"):
        return f"Write `{rolls}` for the separate rolls, or `sum({rolls})` to add them up."
    return f"Write `sum({rolls})` to add up separate rolls."


def name_as_die(site: ErrorSite) -> str | None:
    """This rule rewrites `3dboost` and `3d boost`. `3d(boost)` would roll it once, for the number of sides."""
    start = site.span.start
    named = re.compile(r"[dD] ?([^\W\d]\w*)").match(site.code, start)
    if not named or not site.span.text.isidentifier() or site.kind(site.span.text):
        return None
    name, kind, count = named[1], site.kind(named[1]), site.term(start - 1, -1)
    one = site.term(named.start(1), 1) if kind == "function" else name
    if kind in ("recipe", "function", "roll") and count:
        return _separately(site, count, one)
    return f"Write just `{one}`." if kind in ("recipe", "function") else None


def count_before_roll(site: ErrorSite) -> str | None:
    """This rule rewrites `4 red`, `3hit()` and `10 (2d6 + 3)`, where multiplying one roll is seldom meant."""
    start = site.span.start
    if called := re.match(r"(\w+|\(.*?\))(\s*)(\(.*\))\Z", quoted(site.span)):
        count, space, one = called.groups()
        fits = re.search("is not a function|holds the number", site.message)
    else:
        count, space, one = site.term(start - 1, -1), "", site.term(start, 1)
        fits = re.search("cannot come after|is not a number or dice", site.message)
    roll = expression(one)
    if not (fits and roll and expression(count)) or _may_roll(expression(count), site):
        return None
    kinds = {site.kind(node.name) for node in tree.walk(roll) if isinstance(node, tree.Name)}
    is_one_roll = isinstance(roll, tree.Name) and "roll" in kinds
    if not (
        is_one_roll or kinds & {"recipe", "function"} or any(isinstance(node, tree.Dice) for node in tree.walk(roll))
    ):
        return None
    hint = _separately(site, count, quoted(roll.span))
    if isinstance(roll, tree.Dice) and not (roll.count or roll.suffixes):
        hint = f"Write `{DiceText.of(roll)._replace(number=count).text}` to add up separate dice."
    hint += f" To multiply one roll, write `{count} * {one}`."
    if space and count.isdigit():
        return f"In a stat block the first number is only the average: write just `{one}`. If not: {hint}"
    return hint


def inline_roll(site: ErrorSite) -> str | None:
    """This rule rewrites Roll20's `[[2d6 + 3]]`, which here is a list in a list."""
    for opening in re.finditer(r"\[\[", site.code):
        start, end = opening.start(), site.partners.get(opening.start(), -1)
        overlaps = start < site.span.end and site.span.start <= end
        if overlaps and site.partners.get(start + 1) == end - 1 and len(site.items(start + 1)) == 1:
            inside = expression(text := site.text(start + 2, end - 1))
            if inside and any(isinstance(node, tree.Dice) for node in tree.walk(inside)):
                strict = f" {habits.STRICT}" if re.search("[<>]", text) else ""
                return f"Double square brackets make a list in a list. For the roll itself, write `({text})`.{strict}"
    return None


def alternatives(site: ErrorSite) -> str | None:
    """This rule rewrites `d6 == 5 or 6` with `in`, since comparing a second time would roll a second time."""
    before = re.search(r"==\s*(\S+)\s+or\s*\Z", site.code[max(site.span.start - LONGEST_QUOTE, 0) : site.span.start])
    if not (before and "compared with nothing" in site.message):
        return None
    start = site.span.start - len(before[0])
    more = re.match(r"(\s+or\s+([0-9]+|_+)(?=\s*(or\b|[),{;]|$)))*", site.code[site.span.end :], re.MULTILINE)
    written = site.text(start, site.span.end + (more.end() if more else 0))
    options = re.sub(rf"({TEXT})|\s+or\s+", lambda piece: piece[1] or ", ", written[2:].strip())
    return f"In place of `{written}`, write `in [{options}]`."


def faces_in_square_brackets(site: ErrorSite) -> str | None:
    for opening in re.finditer(r"\b([0-9]*[dD]) ?\[", site.code):
        end = site.partners.get(opening.end() - 1, -1)
        if opening.start() <= site.span.start < end and not site.kind(opening[1]):
            faces = site.text(opening.end(), end)
            listed = f"{opening[1]}{{{faces}}}"
            return f"Write `{listed if expression(listed) else f'{opening[1]}([{faces}])'}`."
    return None


def infix(site: ErrorSite) -> str | None:
    """Icepool's `3 @ x` adds up three rolls, AnyDice's `1@4d6` is the highest die, and `52 choose 5` counts."""
    if site.span.text not in ("@", "choose"):
        return None
    left, right = site.term(site.span.start - 1, -1), site.term(site.span.end, 1)
    if site.code[site.span.end :].lstrip()[len(right) :].lstrip().startswith("@"):
        return None
    match expression(left), expression(right):
        case (None, _) | (_, None) | (tree.ListOf(), _):
            return None
        case _ if site.span.text == "choose":
            return f"Write `comb({left}, {right})`."
        case tree.Literal(value=int(place)), tree.Dice(count=tree.Literal(value=int(dice))) if 0 < place <= dice:
            ranked = f"`pool({right})[{place - 1}]` for die number {place} from the highest"
            return f"Write {ranked}, or `sum({_repeated(left, right)})` to add up separate rolls."
    return _separately(site, left, right)


def labels(site: ErrorSite) -> str | None:
    """This rule rewrites `compare("sword": 2d6)`, `compare("sword" = 2d6)` and `pig(hold: 20)`."""
    start = site.enclosing()
    if site.span.text not in (":", "=") or start is None or site.code[start] != "(":
        return None
    function, items = site.term(start - 1, -1), site.items(start)
    labelled = [re.fullmatch(rf"(\w+|{TEXT})\s*(?::|=(?!=))\s*(.+)", item) for item in items]
    named = (f"{x[1].strip(QUOTES)} = {x[2]}" if x else item for x, item in zip(labelled, items))
    if expression(call := f"{function}({', '.join(named)})") and function.isidentifier():
        return f"Write `{call}`."
    columns = [f"{x[1]}: dist({x[2]})" for x in labelled if x]
    if function == "compare" and len(columns) == len(items):
        return f"For labels that are not names, write `{{{', '.join(columns)}}}`."
    return None


def condition_as_sides(site: ErrorSite) -> str | None:
    """This rule rewrites `5d(d10 >= 8)`, which is how AnyDice counts successes."""
    dice = site.node
    if not isinstance(dice, tree.Dice) or dice.suffixes or "side" not in site.message:
        return None
    text = DiceText.of(dice)
    match dice.faces:
        case tree.Comparison(operators=[">="], operands=[tree.Dice(count=None, suffixes=()) as die, target]):
            handful = text._replace(die=quoted(die.span)).text
            return f"Write `successes({handful}, {quoted(target.span)})` to count the dice that reach it."
    if any(_may_roll(node, site) for node in tree.walk(dice.faces)):
        return f"Write `sum({_repeated(text.number, quoted(dice.faces.span))})` to add up separate rolls."
    return None


def _may_roll(node: tree.Node | None, site: ErrorSite) -> bool:
    return isinstance(node, tree.Dice) or (isinstance(node, tree.Name) and site.kind(node.name) == "recipe")


def condition_on_a_total(site: ErrorSite) -> str | None:
    """This rule rewrites `count(5d10 >= 8)`, which compares the sum of the dice."""
    match site.node:
        case tree.Call(function=tree.Name(name=name), arguments=[(None, tree.Comparison() as test)]) if (
            name in ("count", "sum", "len", "any", "all") and "must be a list" in site.message
        ):
            name = name if name in ("any", "all") else "count"
        case _:
            return None
    rolls = [node for node in tree.walk(test) if _may_roll(node, site)]
    if len(rolls) != 1:
        return "Dice give their sum. To test each die, loop over `pool(...)`."
    [dice] = rolls
    if name == "count" and test.operators == (">=",) and dice is test.operands[0]:
        return f"Dice give their sum. Write `successes({quoted(dice.span)}, {quoted(test.operands[1].span)})`."
    return f"Dice give their sum. Write `{name}({_for_each(test, dice, f'pool({quoted(dice.span)})')})`."


def condition_on_a_list(site: ErrorSite) -> str | None:
    """This rule rewrites `pool(5d10) >= 8`, which compares the whole list."""
    test = site.node
    if isinstance(test, tree.Comparison) and re.search(r"larger: (a|the) list.* or the number", site.message):
        return f"To test each item, write `[{_for_each(test, test.operands[0], operand(test.operands[0]))}]`."
    return None


def _for_each(test: tree.Node, part: tree.Node, items: str) -> str:
    """The text is a generator that applies the `test` to each of the `items`, in the place of that `part`."""
    x = unused_name(test.span.text, "x", "face")
    return f"{edited(test.span, (part.span, x))} for {x} in {items}"


def equals_as_label(site: ErrorSite) -> str | None:
    """This rule rewrites `P(x = 3)`, in which `x` is taken for the name of an argument."""
    match site.node if "has no parameter" in site.message else None:
        case tree.Call(function=tree.Name(name="P"), arguments=[(str() as name, value)]):
            return f"Write `P({name} == {operand(value)})`."
    return None


def given_a_number(site: ErrorSite) -> str | None:
    """This rule rewrites `E(x given y)`, which in a textbook is a mean for each value of `y`."""
    start = site.enclosing()
    if (
        start is None
        or "must be true or false, not the number" not in site.message
        or not site.span.text.isidentifier()
    ):
        return None
    name, query = site.span.text, site.term(start - 1, -1)
    if not (query and site.code[: site.span.start].rstrip().endswith("given") and site.kind(name) == "roll"):
        return None
    k, subject = unused_name(site.code, "k", "value"), site.text(start + 1, site.span.end)
    return f"For each of its values in turn, write `{{{k}: {query}({subject} == {k}) for {k} in dist({name})}}`."


def separate_dice(site: ErrorSite) -> str | None:
    """This rule rewrites `max(3d6)`, `3d6[0]` and `6 in 3d6`, which take a sum for the separate dice."""
    match site.node if "`pool(...)`" in site.hint else None:
        case (
            tree.Call(arguments=[(None, dice), *_])
            | tree.Index(container=dice)
            | tree.Slice(container=dice)
            | tree.Comparison(operators=["in" | "not in"], operands=[_, dice])
            | tree.Comprehension(clauses=[tree.Clause(items=dice)])
            | (tree.Dice() as dice)
        ) as node if _may_roll(dice, site):
            hint = site.hint.replace("pool(...)", edited(node.span, (dice.span, f"pool({quoted(dice.span)})")))
            if isinstance(node, tree.Index | tree.Slice) and isinstance(dice, tree.Dice) and not dice.suffixes:
                text = DiceText.of(dice)
                in_turn = edited(node.span, (dice.span, f"repeat({text.number}, {text.die})"))
                return f"{hint} For the order in which they are rolled, write `{in_turn}`."
            return hint
    return None


def list_and_item(site: ErrorSite) -> str | None:
    """This rule rewrites `pool(3d6) + 2`, which may mean one more item, a bonus for each, or one for the total."""
    total = site.node
    if not (isinstance(total, tree.Binary) and "`xs + [x]`" in site.hint):
        return None
    xs, x = (
        (total.left, total.right) if re.search(r"here are (a|the) list", site.message) else (total.right, total.left)
    )
    hint = f"To put the item in the list, write `{edited(total.span, (x.span, f'[{quoted(x.span)}]'))}`."
    if "the number" not in site.message:
        return hint
    summed = edited(total.span, (xs.span, f"sum({quoted(xs.span)})"))
    return f"{hint} To add to the total, write `{summed}`, or to each item, `[{_for_each(total, xs, operand(xs))}]`."


def placeholders(site: ErrorSite) -> str | None:
    """A hint that speaks of `xs`, `x` or `m` gets the operands that it means."""
    example = re.findall(r"`([^`]+)`", site.hint)[-1:]
    match example, site.node:
        case ["d(xs)"], tree.Call(arguments=[(_, xs)]) as call:
            code = edited(call.span, (xs.span, f"d({standalone(xs)})"))
        case ["sum(xs) / len(xs)" | "spread(xs)"], tree.Call(arguments=[(_, xs)]):
            code = example[0].replace("xs", standalone(xs))
        case ["deal(n, deck)"], tree.Call(function=name) as call:
            code = edited(call.span, (name.span, "deal"))
        case ["len(xs)"], tree.Index(container=xs):
            code = f"len({quoted(xs.span)})"
        case ["max(xs, default = 0)" | "min(xs, default = 0)"], tree.Call(function=name, arguments=[(_, xs)]):
            code = f"{name.name}({standalone(xs)}, default = 0)"
        case ["get(m, key, 0)"], tree.Index(container=m, key=key):
            is_field = isinstance(key, tree.Literal) and key.span.text == key.value
            code = f"get({quoted(m.span)}, {quote(key.span.text) if is_field else quoted(key.span)}, 0)"
        case ["d(m)"], tree.Comparison(operands=[a, b]) as test:
            m = a if re.search(r"larger: (a|the) map", site.message) else b
            code = edited(test.span, (m.span, f"d({quoted(m.span)})"))
        case _:
            return None
    return site.hint.replace(example[0], code)


RULES = (
    inline_roll,
    name_as_die,
    count_before_roll,
    alternatives,
    faces_in_square_brackets,
    infix,
    labels,
    condition_as_sides,
    condition_on_a_total,
    condition_on_a_list,
    equals_as_label,
    given_a_number,
    separate_dice,
    list_and_item,
    placeholders,
)
