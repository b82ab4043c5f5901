"""Hints in a person's own words.

Where an error is raised, little is known of what was written, so its hint is in general terms. Once the input has
failed, each rule here looks at the `Site`, and the first that knows the mistake rewrites that piece of the program.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from oddly.errors import OddlyError
from oddly.syntax import tree
from oddly.syntax.quotes import TEXT, DiceText, edited, operand, quoted, unused_name
from oddly.syntax.sites import Site, expression

LONGEST_QUOTE = 1000
QUOTES = "\"'"


def improve(error: OddlyError, earlier: Callable[[str], str | None]) -> None:
    span = error.span
    if span and not span.source.library and len(span.text) <= LONGEST_QUOTE:
        site = Site(error, span, earlier)
        hints = (hint for rule in RULES if (hint := rule(site)) and len(hint) <= LONGEST_QUOTE)
        error.hint = next(hints, error.hint)


def _rolls_of(count: str, one: str) -> str:
    nodes = [expression(text) for text in (count, one)]
    return "sum(repeat({}, {}))".format(*[quoted(node.span) if node else "..." for node in nodes])


def name_as_die(site: Site) -> str | None:
    """`3dboost`, where `3d(boost)` would roll it once, for the number of sides."""
    start = site.span.start
    if not (found := re.fullmatch(r"[dD]([^\W\d]\w*)", site.span.text)) or site.kind(found[0]):
        return None
    name, kind, count = found[1], site.kind(found[1]), site.term(start - 1, -1)
    one = site.term(start + 1, 1) if kind == "function" else name
    if kind == "roll" and count:
        return f"`{name}` is one roll. Put `def` before its definition, and write `{_rolls_of(count, one)}`."
    if kind in ("recipe", "function"):
        return f"Write `{_rolls_of(count, one)}` to add up separate rolls." if count else f"Write just `{one}`."
    return None


def faces_in_square_brackets(site: Site) -> str | None:
    for found in re.finditer(r"\b([0-9]*[dD])\[", site.code):
        end = site.partners.get(found.end() - 1, -1)
        if found.start() <= site.span.start < end and not site.kind(found[1]):
            faces = site.text(found.end(), end)
            listed = f"{found[1]}{{{faces}}}"
            return f"Write `{listed if expression(listed) else f'{found[1]}([{faces}])'}`."
    return None


def at_sign(site: Site) -> str | None:
    """Icepool's `3 @ x` adds up three rolls, and AnyDice's `1@4d6` is the highest die."""
    if site.span.text != "@":
        return None
    count, one = site.term(site.span.start - 1, -1), site.term(site.span.end, 1)
    match expression(count), expression(one):
        case (None, _) | (_, None) | (tree.ListOf(), _):
            return None
        case tree.Literal(value=int(place)), tree.Dice(count=tree.Literal(value=int(dice))) if 0 < place <= dice:
            ranked = f"`pool({one})[{place - 1}]` for die number {place} from the highest"
            return f"Write {ranked}, or `{_rolls_of(count, one)}` to add up separate rolls."
    return f"Write `{_rolls_of(count, one)}` to add up separate rolls."


def labels(site: Site) -> str | None:
    """`compare("sword": 2d6)`, `compare("sword" = 2d6)` and `pig(hold: 20)`."""
    start = site.enclosing()
    if site.span.text not in (":", "=") or start is None or site.code[start] != "(":
        return None
    function, items = site.term(start - 1, -1), site.items(start)
    found = [re.fullmatch(rf"(\w+|{TEXT})\s*(?::|=(?!=))\s*(.+)", item) for item in items]
    named = (f"{x[1].strip(QUOTES)} = {x[2]}" if x else item for x, item in zip(found, items))
    if expression(call := f"{function}({', '.join(named)})") and function.isidentifier():
        return f"Write `{call}`."
    columns = [f"{x[1]}: dist({x[2]})" for x in found if x]
    if function == "compare" and len(columns) == len(items):
        return f"For labels that are not names, write `{{{', '.join(columns)}}}`."
    return None


def condition_as_sides(site: Site) -> str | None:
    """`5d(d10 >= 8)`, which is how AnyDice counts successes."""
    dice = site.node
    if not isinstance(dice, tree.Dice) or dice.suffixes or "side" not in site.message:
        return None
    text = DiceText.of(dice)
    match dice.faces:
        case tree.Comparison(operators=[">="], operands=[tree.Dice(count=None, suffixes=()) as die, target]):
            handful = text._replace(die=quoted(die.span)).text
            return f"Write `successes({handful}, {quoted(target.span)})` to count the dice that reach it."
    if any(_may_roll(node, site) for node in tree.walk(dice.faces)):
        return f"Write `{_rolls_of(text.number, quoted(dice.faces.span))}` to add up separate rolls."
    return None


def _may_roll(node: tree.Node, site: Site) -> bool:
    return isinstance(node, tree.Dice) or (isinstance(node, tree.Name) and site.kind(node.name) == "recipe")


def condition_on_each_die(site: Site) -> str | None:
    """`count(5d10 >= 8)` compares the total, and `pool(5d10) >= 8` the whole list."""
    match site.node:
        case tree.Call(function=tree.Name(name=name), arguments=[(None, tree.Comparison() as test)]) if (
            name in ("count", "sum", "len", "any", "all") and "must be a list" in site.message
        ):
            name = name if name in ("any", "all") else "count"
        case tree.Comparison() as test if re.search(r"larger: (a|the) list.* or the number", site.message):
            name = ""
        case _:
            return None
    dice, x = test.operands[0], unused_name(test.span.text, "x", "face")
    if name and not (isinstance(dice, tree.Dice) or _may_roll(dice, site)):
        return None
    if name == "count" and test.operators == (">=",):
        return f"Dice give their sum. Write `successes({quoted(dice.span)}, {quoted(test.operands[1].span)})`."
    each = f"{edited(test.span, (dice.span, x))} for {x} in "
    if name:
        return f"Dice give their sum. Write `{name}({each}pool({quoted(dice.span)}))`."
    return f"To test each item, write `[{each}{operand(dice)}]`."


def separate_dice(site: Site) -> str | None:
    """`max(3d6)`, `3d6[0]` and `6 in 3d6`."""
    match site.node if "`pool(...)`" in site.hint else None:
        case (
            tree.Call(arguments=[(None, dice), *_])
            | tree.Index(container=dice)
            | tree.Slice(container=dice)
            | tree.Comparison(operators=["in" | "not in"], operands=[_, dice])
            | tree.Comprehension(clauses=[tree.Clause(items=dice)])
            | (tree.Dice() as dice)
        ) as whole if _may_roll(dice, site):
            return site.hint.replace("pool(...)", edited(whole.span, (dice.span, f"pool({quoted(dice.span)})")))
    return None


def placeholders(site: Site) -> str | None:
    """A hint that speaks of `xs`, `x` or `m` gets the operands that it means."""
    example = re.findall(r"`([^`]+)`", site.hint)[-1:]
    match example, site.node:
        case ["d(xs)"], tree.Call(arguments=[(_, xs)]) as call:
            code = edited(call.span, (xs.span, f"d({_whole(xs)})"))
        case ["len(xs)"], tree.Index(container=xs):
            code = f"len({quoted(xs.span)})"
        case ["max(xs, default = 0)" | "min(xs, default = 0)"], tree.Call(function=name, arguments=[(_, xs)]):
            code = f"{name.name}({_whole(xs)}, default = 0)"
        case ["xs + [x]"], tree.Binary(left=a, right=b) as total:
            x = b if re.search(r"here are (a|the) list", site.message) else a
            code = edited(total.span, (x.span, f"[{quoted(x.span)}]"))
        case ["d(m)"], tree.Comparison(operands=[a, b]) as test:
            m = a if re.search(r"larger: (a|the) map", site.message) else b
            code = edited(test.span, (m.span, f"d({quoted(m.span)})"))
        case _:
            return None
    return site.hint.replace(example[0], code)


def _whole(node: tree.Expression) -> str:
    """A generator has no brackets of its own."""
    return f"[{quoted(node.span)}]" if isinstance(node, tree.Comprehension) and node.lazy else quoted(node.span)


RULES = (
    name_as_die,
    faces_in_square_brackets,
    at_sign,
    labels,
    condition_as_sides,
    condition_on_each_die,
    separate_dice,
    placeholders,
)
