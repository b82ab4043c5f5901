"""Tarjan's algorithm finds the cycles of a directed graph. It is written here without recursion."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from oddly.base.limits import budget

T = TypeVar("T")


def components(roots: Iterable[T], successors: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """The strongly connected components that the `roots` lead to are yielded, each after all that it leads to."""
    lowest: dict[T, float] = {}
    open_nodes: list[T] = []
    for root in roots:
        if root in lowest:
            continue
        lowest[root] = 0
        open_nodes.append(root)
        path = [(root, 0, iter(successors(root)))]
        while path:
            node, place, rest = path[-1]
            for other in rest:
                if other not in lowest:
                    lowest[other] = len(open_nodes)
                    path.append((other, len(open_nodes), iter(successors(other))))
                    open_nodes.append(other)
                    if not len(lowest) & 4095:
                        budget().tick()
                    break
                lowest[node] = min(lowest[node], lowest[other])
            else:
                path.pop()
                if lowest[node] < place:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                else:
                    yield (component := open_nodes[place:])
                    del open_nodes[place:]
                    lowest.update(dict.fromkeys(component, float("inf")))
