"""A node is *public* if, whenever play passes through it, each player can tell so by their next decision.

A player's *knowledge* at a decision is the set of nodes that agree with all that they have seen and done. From there,
an option leads through chance and the other player's moves to the next decisions, which the signals part into new sets.
The player can tell that a node was passed if it lies on every way to the set that they find themselves in. A node that
lies on only some of those ways is secret.
"""

import heapq
from collections.abc import Iterable, Iterator

from oddly.base import budget
from oddly.maths.games.extensive import ExtensiveGame, choices, movers

Nodes = frozenset[int]
Ways = tuple[Nodes, Nodes]  # the nodes that are on every way to somewhere, and those that are on any


def secret_from(game: ExtensiveGame, player: int) -> set[int]:
    """The result has the nodes that play can pass without this player finding out in time."""
    secret, pending = set[int](), [frozenset([0])]
    known = set(pending)
    while pending:
        budget().tick("Finding what is secret", len(known), None)
        for knowledge, (every, some) in _next_knowledge(game, player, pending.pop()):
            secret |= some - every
            by_option: dict[int, set[int]] = {}
            for node in knowledge:
                for branch, edge in enumerate(game.chain.edges(node)):
                    by_option.setdefault(choices(game.owners[node], branch)[player], set()).add(game.targets[edge])
            pending += (fresh := set(map(frozenset, by_option.values())) - known)
            known |= fresh
    return secret


def _next_knowledge(game: ExtensiveGame, player: int, starts: Iterable[int]) -> Iterator[tuple[list[int], Ways]]:
    """This yields each set that the player may be in at their next decision, with the ways to it that they cannot rule
    out.
    """
    ways = {node: (Nodes(), Nodes()) for node in starts if node < game.size}
    queue, by_signal = sorted((-game.heights[node], node) for node in ways), dict[int, list[int]]()
    while queue:
        node = heapq.heappop(queue)[1]
        ways[node] = through = ways[node][0] | {node}, ways[node][1] | {node}
        if player in movers(game.owners[node]):
            by_signal.setdefault(game.signals.get(node, ~node), []).append(node)
            continue
        for target in {game.targets[edge] for edge in game.chain.edges(node)}:
            if target in ways:
                ways[target] = _either([ways[target], through])
            elif target < game.size:
                ways[target] = through
                heapq.heappush(queue, (-game.heights[target], target))
    for nodes in by_signal.values():
        yield nodes, _either([ways[node] for node in nodes]) if nodes[0] in game.signals else (Nodes(), Nodes())


def _either(ways: list[Ways]) -> Ways:
    return Nodes.intersection(*(every for every, _ in ways)), Nodes().union(*(some for _, some in ways))
