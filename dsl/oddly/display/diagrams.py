"""A probability tree is laid out as a diagram, which each medium then draws."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from oddly.base import OddlyError
from oddly.display.markup import Blank, Text, is_code
from oddly.display.numbers import Style, display_width
from oddly.display.trees import TreeNode, chance_of, nodes_of
from oddly.results.result import TreeData

MOST_LEAVES, WIDEST_TREE = 500, 600  # in a picture
HEADINGS = ("branch", "chance", "outcome", "probability")  # of a tree that has a row for each branch
EDGE = 7  # the length of a branch, in letters, without its chance
CHANCE_BOX, PRODUCT_BOX, NARROW_BOX = Blank(6), Blank(22), Blank(9)


class Twig(NamedTuple):
    """A twig has the texts of one node. `last` says which of the branches that lead to it end their forks.

    Under a head that names its roll, its `label` is enough. Only a leaf has an `ending` and a `product`.
    """

    last: tuple[bool, ...]
    words: str
    label: str
    chance: Text
    ending: Text | None
    product: Text

    @property
    def depth(self) -> int:
        return len(self.last)

    def tightened(self) -> "Twig":
        product = NARROW_BOX if isinstance(self.product, Blank) else str(self.product).rpartition(" = ")[2]
        return self._replace(product=product)


class Outline(NamedTuple):
    """An outline has all of a tree's text: its `twigs`, depth first, and the `heads` of its levels, which may be ""."""

    twigs: Sequence[Twig]
    heads: Sequence[str]


class DiagramLabel(NamedTuple):
    """A label's `role` is "heading", "face", "chance", "outcome" or "product". Only a chance is centred on x."""

    x: float
    y: float
    text: Text
    role: str


class Diagram(NamedTuple):
    """A diagram is measured across in letters, and down in rows. Its `leaders` lead from each leaf to its outcome."""

    width: float
    height: float
    edges: list[tuple[float, float, float, float]]
    leaders: list[tuple[float, float, float, float]]
    labels: list[DiagramLabel]


def outline_of(tree: TreeData, style: Style, *, blank: bool = False) -> Outline:
    """A roll heads a level if it is the only one there, and its branches say no more than that it is their label."""
    nodes = list(nodes_of(tree))
    levels = [[x.path[-1] for x in nodes if len(x.path) == n + 1] for n in range(max(len(x.path) for x in nodes))]

    def said(text: str, branch: Mapping[str, Any], depth: int) -> str:
        """A roll with no name is called by its code, which can even hold its chance, as `flip(0.3)` does."""
        return text if style.code or not is_code(branch["roll"]) else text.replace(branch["roll"], f"stage {depth}")

    def head(depth: int, level: Sequence[Mapping[str, Any]]) -> str:
        roll = level[0]["roll"]
        is_plain = all(x["roll"] == roll and x["words"] == f"{roll} is {x['label']}" for x in level)
        return said(roll, level[0], depth) if is_plain else ""

    def twig(node: TreeNode) -> Twig:
        depth, words = len(node.path), node.words
        words = label = said(words, node.path[-1], depth) if depth else words * node.is_leaf
        if depth and heads[depth - 1]:
            label = node.path[-1]["label"]
        chance = "" if not depth else CHANCE_BOX if blank else chance_of(node.path[-1:], style)
        if not node.is_leaf:
            return Twig(node.last, words, label, chance, None, "")
        return Twig(node.last, words, label, chance, node.ending(style), PRODUCT_BOX if blank else node.product(style))

    heads = [head(depth, level) for depth, level in enumerate(levels, 1)]
    return Outline(list(map(twig, nodes)), heads)


def fitting_diagram(tree: TreeData, style: Style) -> Diagram:
    leaves = sum(twig.is_leaf for twig in nodes_of(tree))
    if leaves > MOST_LEAVES or (diagram := diagram_of(outline_of(tree, style))).width > WIDEST_TREE:
        raise OddlyError("This tree is too large for a picture.", "Ask for less `depth`.")
    return diagram


def diagram_of(outline: Outline, *, tight: bool = False, part: Sequence[Twig] | None = None) -> Diagram:
    """Each leaf has a row, and a fork stands midway between its ends. A `tight` diagram has shorter branches.

    If only a `part` of the twigs is drawn, its columns are still those of the whole.
    """
    twigs, heads = outline
    edge, spread, gap = (3.6, 1.0, 2) if tight else (EDGE, 1.5, 4)
    starts, ends, reach = [0.0], [float(display_width(twigs[0].label))], 0.0
    for depth, head in enumerate(heads, 1):
        level = [twig for twig in twigs if twig.depth == depth]
        room = max(display_width(x.chance) * (1 if isinstance(x.chance, Blank) else spread) for x in level)
        starts.append(max(ends[-1] + edge + room, reach + 1.5))  # a head may reach over the next branches
        ends.append(starts[-1] + max(display_width(twig.label) for twig in level))
        reach = starts[-1] + display_width(head)
    leaves = [twig for twig in twigs if twig.ending is not None]
    outcomes = max(ends[-1], reach) + gap
    products = outcomes + gap - 1 + max(map(display_width, ["outcome", *(twig.ending or "" for twig in leaves)]))
    width = products + max(map(display_width, ["probability", *(twig.product for twig in leaves)]))
    headings = [*zip(starts[1:], heads), (outcomes, "outcome"), (products, "probability")]
    diagram = Diagram(width, 0, [], [], [DiagramLabel(x, 0, text, "heading") for x, text in headings])
    rows, waiting = itertools.count(1), list(reversed(part or twigs))

    def place() -> tuple[Twig, float]:
        twig, later = waiting.pop(), list[tuple[Twig, float]]()
        while waiting and waiting[-1].depth > twig.depth:
            later.append(place())
        x = starts[twig.depth] + display_width(twig.label) + 0.6
        y = (later[0][1] + later[-1][1]) / 2 if later else next(rows)
        diagram.labels.append(DiagramLabel(starts[twig.depth], y, twig.label, "face"))
        for child, down in later:
            fork, end = ends[twig.depth] + 0.6, starts[child.depth] - 0.6
            bend = fork + (2 if tight else edge - 3)
            diagram.edges.extend([(x, y, fork, y), (fork, y, bend, down)])
            if isinstance(child.chance, Blank):  # its box takes the place of the level stretch
                diagram.labels.append(DiagramLabel(bend, down, child.chance, "face"))
                bend += display_width(child.chance)
            else:
                diagram.labels.append(DiagramLabel((bend + end) / 2, down - 0.3, child.chance, "chance"))
            diagram.edges.append((bend, down, end, down))
        if twig.ending is not None:
            diagram.leaders.append((x, y, outcomes - 1, y))
            diagram.labels.append(DiagramLabel(outcomes, y, twig.ending, "outcome"))
            diagram.labels.append(DiagramLabel(products, y, twig.product, "product"))
        return twig, y

    place()
    return diagram._replace(height=next(rows))
