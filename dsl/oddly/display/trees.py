"""A probability tree is written as lines of text, with the totals of its leaves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from oddly.display.arithmetic import arithmetic, as_factor
from oddly.display.markup import Line, Text, between
from oddly.display.numbers import Style
from oddly.results.bounds import product_of, quotient_of, sum_of
from oddly.results.kinds import is_formula
from oddly.results.result import TreeData
from oddly.values.notation import as_decimal, common_total

MOST_FACTORS = 4
LONG_DECIMAL = 15
MOST_TOTALS, MOST_TERMS = 12, 6


class TreeNode(NamedTuple):
    """A node is reached from the root by the branches in `path`. `last` says which of those end their forks."""

    path: tuple[Mapping[str, Any], ...]
    last: tuple[bool, ...]
    node: Mapping[str, Any]

    @property
    def is_leaf(self) -> bool:
        return not self.node.get("branches")

    @property
    def weight(self) -> Any:
        return _weight(self.path)

    @property
    def words(self) -> str:
        return str(self.path[-1]["words"]) if self.path else "no roll"

    def ending(self, style: Style) -> Text:
        if "outcome" in self.node:
            return self.node.get("words") or style.typeset(self.node["outcome"])
        return "(cut)" if "cut" in self.node else "(discarded)"

    def product(self, style: Style) -> Text:
        factors, result = [chance_of([branch], style) for branch in self.path], chance_of(self.path, style)
        if not 1 < len(factors) <= MOST_FACTORS:
            return result
        return Line(between(style.marks(" × "), map(as_factor, factors)), " = ", result)


def _weight(path: Sequence[Mapping[str, Any]]) -> Any:
    return product_of(branch["chance"] for branch in path)


def chance_of(path: Sequence[Mapping[str, Any]], style: Style) -> Text:
    if len(path) == 1 and is_formula(path[0]["chance"]) and path[0]["chance"].free_symbols:
        return arithmetic(path[0]["written"], style)
    return _as_asked(_weight(path), [path], style)


def _as_asked(chance: Any, paths: Sequence[Sequence[Mapping[str, Any]]], style: Style) -> Text:
    """The chance of some paths is a decimal if a branch has one, and a count if all do, unless a form was chosen."""
    written = [[branch["written"] for branch in path] for path in paths]
    keeps_form = not style.form or (style.counts and style.form == "fraction")
    if type(chance) is Fraction and keeps_form:
        if any("." in text for path in written for text in path):
            if not style.form and (decimal := as_decimal(chance)) and (style.full or len(decimal) <= LONG_DECIMAL):
                return decimal
        else:
            total = common_total(map(" ".join, written))
            return replace(style, counts=True).chance(chance, total)
    return _cell(chance, style)


def nodes_of(tree: TreeData) -> Iterator[TreeNode]:
    """Every node of the tree is yielded, depth first, each before those that follow from it."""
    waiting = [TreeNode((), (), tree.data)]
    while waiting:
        yield (twig := waiting.pop())
        for place, branch in enumerate(reversed(twig.node.get("branches", ()))):
            waiting.append(TreeNode((*twig.path, branch), (*twig.last, place == 0), branch["then"]))


def totals(tree: TreeData, style: Style, *, advises: bool) -> list[Line]:
    """The lines under a tree give the chance that is cut off, or else each outcome's if some has several leaves."""
    leaves = [twig for twig in nodes_of(tree) if twig.is_leaf]
    for twig in leaves:  # for the notes that it needs, wherever it is drawn
        twig.product(style)
    if cut := [twig for twig in leaves if "cut" in twig.node]:
        advice = " Ask for more with depth=." * advises
        return [Line("What is cut off has the chance ", _total(cut, style), ".", advice)]
    groups: dict[str, list[TreeNode]] = {}
    for twig in leaves:
        if "outcome" in twig.node:
            groups.setdefault(Style(full=True).value(twig.node["outcome"]), []).append(twig)
    kept = [twig for group in groups.values() for twig in group]
    discards = len(kept) < len(leaves)
    lines = [Line("What is not discarded has the chance ", _total(kept, style), ".")] * discards
    if len(groups) == len(leaves) or len(groups) > MOST_TOTALS:
        return lines
    are_numbers = all(type(twig.node["outcome"]) in (int, Fraction) for twig in kept)
    for group in sorted(groups.values(), key=lambda group: are_numbers and group[0].node["outcome"]):
        spelt = 1 < len(group) <= MOST_TERMS and not any(is_formula(twig.weight) for twig in group)
        line = Line("total for ", group[0].ending(style), ": ")
        if spelt:
            line = Line(line, between(" + ", [chance_of(twig.path, style) for twig in group]), " = ")
        line = Line(line, _total(group, style))
        if discards:
            given = quotient_of(*(sum_of(twig.weight for twig in some) for some in (group, kept)))
            line = Line(line, ", which is ", _cell(given, style), " of that")
        lines.append(line)
    return lines


def _total(leaves: Sequence[TreeNode], style: Style) -> Text:
    """A total that is a count is also given in lowest terms."""
    chance = sum_of(twig.weight for twig in leaves)
    total, lowest = _as_asked(chance, [twig.path for twig in leaves], style), _cell(chance, style)
    return Line(total, " = ", lowest) if "/" in str(total) and str(total) != str(lowest) else total


def _cell(chance: Any, style: Style) -> Text:
    if not (is_formula(chance) and chance.free_symbols):
        return style.cell(chance, share=True)
    return arithmetic(min((style.value(form) for form in (chance, chance.factor())), key=len), style)
