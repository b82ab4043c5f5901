"""This module makes long chains of operators shallow, since `a + b + c + ...` nests deeply in the tree."""

from collections.abc import Sequence
from typing import NamedTuple

from oddly.syntax import tree

LONG_CHAIN = 64


class Link(NamedTuple):
    operator: str
    operand: tree.Expression


def links_of(node: tree.Binary) -> list[Link]:
    """The links are the operands of the chain that ends here, each with the operator before it.

    The first link gets the first operator of the chain's level of precedence, such as `+`.
    """
    level, links = tree.LEVELS.get(node.operator, ()), []
    rest: tree.Expression = node
    while isinstance(rest, tree.Binary) and rest.operator in level:
        links.append(Link(rest.operator, rest.right))
        rest = rest.left
    return [Link(level[0], rest), *reversed(links)] if level else []


def balanced(links: Sequence[Link]) -> tree.Expression:
    """A sum, conjunction or disjunction is regrouped by halves, so `a - b - c + d` becomes `(a - b) - (c - d)`."""
    if len(links) == 1:
        return links[0].operand
    middle = len(links) // 2
    left, right, operator = balanced(links[:middle]), balanced(links[middle:]), links[middle].operator
    if operator in ("+", "-"):
        operator = "+" if operator == links[0].operator else "-"
    return tree.Binary(left.span._replace(end=right.span.end), operator, left, right)
