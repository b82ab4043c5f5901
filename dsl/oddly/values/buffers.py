"""A buffer stands for a list, map or set, and is changed in place for as long as one variable is all that holds it.

A list's buffer is a Python list, a map's is a `Map` of its own, and a set's is a dictionary from the identity of each
member to that member. Any other value stands for itself.
"""

from oddly.base import budget
from oddly.values import sets, sizes
from oddly.values.value import Map, Set, Value, identity


def thawed(value: Value) -> Value:
    """The result is a new buffer for the value."""
    if type(value) is tuple:
        return list(value)
    if type(value) is Set:
        return {identity(member): member for member in value}
    return value.copy() if type(value) is Map else value


def has_room(buffer: Value, items: tuple[Value, ...]) -> bool:
    """A buffer has room for the items if it would be within the limit, were all that it holds as large as they are."""
    return (len(buffer) + len(items)) * sizes.size_of(items).items <= budget().limits.states * len(items)


def frozen(buffer: Value) -> Value:
    """The result is the value that the buffer stands for now, which is refused if it has grown too large."""
    if type(buffer) is list:
        return items if sizes.is_small(items := tuple(buffer)) else sizes.checked_list(*items)
    if type(buffer) is dict:
        return sets.as_set(tuple(buffer.values()))
    return sizes.checked(buffer.copy()) if type(buffer) is Map else buffer
