"""A probability tree is written as lines of text, with the totals of its leaves."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from oddly.display.markup import Line, Text, between
from oddly.display.numbers import Style, display_width
from oddly.results.bounds import product_of, quotient_of, sum_of
from oddly.results.kinds import is_formula
from oddly.results.result import TreeData

MOST_FACTORS = 4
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
        return words_for(self.path[-1]) if self.path else "no roll"

    def ending(self, style: Style) -> Text:
        if "outcome" in self.node:
            return style.typeset(self.node["outcome"])
        return "(cut)" if "cut" in self.node else "(discarded)"

    def product(self, style: Style) -> Text:
        factors, result = [chance_of([branch], style) for branch in self.path], chance_of(self.path, style)
        if not 1 < len(factors) <= MOST_FACTORS or any(" " in str(factor) for factor in factors):
            return result
        return Line(between(style.marks(" × "), factors), " = ", result)


def words_for(branch: Mapping[str, Any]) -> str:
    return f"{branch['roll']} is {branch['label']}"


def _weight(path: Sequence[Mapping[str, Any]]) -> Any:
    return product_of(branch["chance"] for branch in path)


def chance_of(path: Sequence[Mapping[str, Any]], style: Style) -> Text:
    chance = _weight(path)
    if style.counts and style.form in (None, "fraction"):
        return style.chance(chance, math.prod(branch.get("out_of", 0) for branch in path))
    return style.cell(chance, share=True)


def nodes_of(tree: TreeData) -> Iterator[TreeNode]:
    """Every node of the tree is yielded, depth first, each before those that follow from it."""
    waiting = [TreeNode((), (), tree.data)]
    while waiting:
        yield (twig := waiting.pop())
        for place, branch in enumerate(reversed(twig.node.get("branches", ()))):
            waiting.append(TreeNode((*twig.path, branch), (*twig.last, place == 0), branch["then"]))


def tree_lines(tree: TreeData, style: Style) -> list[str]:
    rows = [["branch", "chance", "outcome", "probability"]]
    for twig in nodes_of(tree):
        if twig.path or twig.is_leaf:
            stems = ["   " if last else "│  " for last in twig.last[:-1]]
            stems += ["└─ " if last else "├─ " for last in twig.last[-1:]]
            chance = chance_of(twig.path[-1:], style) if twig.path else ""
            ends = [twig.ending(style), twig.product(style)] if twig.is_leaf else ["", ""]
            rows.append([style.marks("".join(stems)) + twig.words, *map(str, [chance, *ends])])
    widths = [max(map(display_width, column)) for column in zip(*rows)]
    if sum(widths) + 2 * 3 > style.width:
        rows = [[*row[:3], row[3].rpartition(" = ")[2]] for row in rows]
    return ["  ".join(x + " " * (width - display_width(x)) for x, width in zip(row, widths)).rstrip() for row in rows]


def totals(tree: TreeData, style: Style, *, advises: bool) -> list[Line]:
    """The lines under a tree give the chance that is cut off, or else each outcome's if some has several leaves."""
    leaves = [twig for twig in nodes_of(tree) if twig.is_leaf]
    for twig in leaves:  # for the notes that it needs, wherever it is drawn
        twig.product(style)
    if cut := [twig.node["cut"] for twig in leaves if "cut" in twig.node]:
        advice = " Ask for more with depth=." * advises
        return [Line("What is cut off has the chance ", style.cell(sum_of(cut), share=True), ".", advice)]
    groups: dict[str, list[TreeNode]] = {}
    for twig in leaves:
        if "outcome" in twig.node:
            groups.setdefault(str(twig.ending(style)), []).append(twig)
    kept = sum_of(twig.weight for group in groups.values() for twig in group)
    discards = any("discarded" in twig.node for twig in leaves)
    lines = [Line("What is not discarded has the chance ", style.cell(kept, share=True), ".")] * discards
    if len(groups) == len(leaves) or len(groups) > MOST_TOTALS:
        return lines
    for group in groups.values():
        total = sum_of(twig.weight for twig in group)
        spelt = 1 < len(group) <= MOST_TERMS and not any(is_formula(twig.weight) for twig in group)
        line = Line("total for ", group[0].ending(style), ": ")
        if spelt:
            line = Line(line, between(" + ", [chance_of(twig.path, style) for twig in group]), " = ")
        line = Line(line, style.cell(_tidied(total), share=True))
        if discards:
            given = quotient_of(total, kept)
            line = Line(line, ", which is ", style.cell(_tidied(given), share=True), " of that")
        lines.append(line)
    return lines


def _tidied(chance: Any) -> Any:
    return chance.factor() if is_formula(chance) and chance.free_symbols else chance
