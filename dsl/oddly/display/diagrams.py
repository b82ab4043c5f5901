"""A probability tree is laid out as a diagram, which each medium then draws."""

import itertools
from typing import NamedTuple

from oddly.base import OddlyError
from oddly.display.markup import Text
from oddly.display.numbers import Style, display_width
from oddly.display.trees import TreeNode, chance_of, nodes_of
from oddly.results.result import TreeData

MOST_LEAVES, WIDEST_TREE = 500, 600  # in a picture
EDGE = 7  # the length of a branch, in letters, without its chance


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


def fitting_diagram(tree: TreeData, style: Style) -> Diagram:
    leaves = sum(twig.is_leaf for twig in nodes_of(tree))
    if leaves > MOST_LEAVES or (diagram := diagram_of(tree, style)).width > WIDEST_TREE:
        raise OddlyError("This tree is too large for a picture.", "Ask for less `depth`.")
    return diagram


def diagram_of(tree: TreeData, style: Style) -> Diagram:
    """Each leaf has a row, and a fork stands midway between its ends. A roll that has a whole level heads it."""
    nodes = list(nodes_of(tree))
    levels = [[x.path[-1] for x in nodes if len(x.path) == n + 1] for n in range(max(len(x.path) for x in nodes))]
    heads = [names.pop() if len(names := {branch["roll"] for branch in level}) == 1 else "" for level in levels]
    texts = [twig.path[-1]["label"] if twig.path and heads[len(twig.path) - 1] else twig.words for twig in nodes]
    texts[0] = "" if levels else texts[0]
    starts, ends = [0.0], [float(len(texts[0]))]
    for depth, (level, head) in enumerate(zip(levels, heads), 1):
        starts.append(ends[-1] + EDGE + 1.5 * max(display_width(chance_of([x], style)) for x in level))
        ends.append(
            starts[-1]
            + max(map(display_width, [head, *(x for x, twig in zip(texts, nodes) if len(twig.path) == depth)]))
        )
    leaves = [twig for twig in nodes if twig.is_leaf]
    outcomes = ends[-1] + 4
    products = outcomes + 3 + max(map(display_width, ["outcome", *(twig.ending(style) for twig in leaves)]))
    width = products + max(map(display_width, ["probability", *(twig.product(style) for twig in leaves)]))
    headings = [*zip(starts[1:], heads), (outcomes, "outcome"), (products, "probability")]
    diagram = Diagram(width, len(leaves) + 1, [], [], [DiagramLabel(x, 0, text, "heading") for x, text in headings])
    rows, waiting = itertools.count(1), iter(zip(nodes, texts))

    def place() -> tuple[TreeNode, float]:
        twig, text = next(waiting)
        depth, later = len(twig.path), [place() for _ in twig.node.get("branches", ())]
        x, y = starts[depth] + display_width(text) + 0.6, (later[0][1] + later[-1][1]) / 2 if later else next(rows)
        diagram.labels.append(DiagramLabel(starts[depth], y, text, "face"))
        for child, down in later:
            fork, end = ends[depth] + 0.6, starts[depth + 1] - 0.6
            bend = fork + EDGE - 3
            diagram.edges.extend([(x, y, fork, y), (fork, y, bend, down), (bend, down, end, down)])
            diagram.labels.append(
                DiagramLabel((bend + end) / 2, down - 0.3, chance_of(child.path[-1:], style), "chance")
            )
        if not later:
            diagram.leaders.append((x, y, outcomes - 1, y))
            diagram.labels.append(DiagramLabel(outcomes, y, twig.ending(style), "outcome"))
            diagram.labels.append(DiagramLabel(products, y, twig.product(style), "product"))
        return twig, y

    place()
    return diagram
