"""A buffer is a list or map that is changed in place, for as long as one loop is all that holds it.

Each method does what the operation of its name does to the frozen value, or raises `Unusual` before it has changed
anything. Whoever uses a buffer then freezes it, and leaves that case to the operation itself.
"""

from oddly.values import sizes
from oddly.values.arithmetic import SMALL
from oddly.values.comparisons import equal
from oddly.values.value import TRUTHS, Map, Truth, Value, abstract_values_in, identity

MOST_UNCHECKED = 1_000_000  # items added, after which the limits must be looked at again


class Unusual(Exception):
    """A buffer cannot do this operation in place, so it must be frozen and the usual operation run."""


class Buffer:
    room: int

    def make_room(self, value: Value) -> None:
        self.room -= (
            1
            if type(value) is Truth or (type(value) is int and -SMALL < value < SMALL)
            else 1 + sizes.size_of(value).items
        )
        if self.room < 0:
            raise Unusual


class ListBuffer(Buffer):
    def __init__(self, value: tuple[Value, ...]) -> None:
        self.room, self.items = MOST_UNCHECKED + len(value), list(value)

    def frozen(self) -> Value:
        return sizes.checked_list(*self.items)

    def length(self) -> int:
        return len(self.items)

    def item(self, key: Value) -> Value:
        if type(key) is int and -len(self.items) <= key < len(self.items):
            return self.items[key]
        raise Unusual

    def get(self, key: Value, default: Value = None) -> Value:
        raise Unusual

    def contains(self, value: Value) -> Value:
        return TRUTHS[any(equal(value, item) for item in self.items)]

    def put(self, key: Value, value: Value) -> None:
        self.item(key)
        self.make_room(value)
        self.items[key] = value

    def extend(self, more: Value) -> None:
        if type(more) is not tuple:
            raise Unusual
        self.make_room(more[0] if len(more) == 1 else more)
        self.items += more


class MapBuffer(Buffer):
    def __init__(self, value: Map) -> None:
        self.room, self.pairs = MOST_UNCHECKED + len(value), {identity(key): (key, x) for key, x in value.items()}

    def frozen(self) -> Value:
        return sizes.checked_map(self.pairs.values())

    def length(self) -> int:
        return len(self.pairs)

    def item(self, key: Value) -> Value:
        if (pair := self.pairs.get(_identity(key))) is None:
            raise Unusual
        return pair[1]

    def get(self, key: Value, default: Value = None) -> Value:
        return self.pairs.get(_identity(key), (key, default))[1]

    def contains(self, key: Value) -> Value:
        return TRUTHS[_identity(key) in self.pairs]

    def put(self, key: Value, value: Value) -> None:
        slot = _identity(key)
        self.make_room(value if type(key) is int else (key, value))
        self.pairs[slot] = self.pairs.get(slot, (key,))[0], value

    def extend(self, more: Value) -> None:
        raise Unusual


def _identity(key: Value) -> Value:
    if type(key) is int or type(key) is str:
        return key
    if any(abstract_values_in([key])):
        raise Unusual
    return identity(key)


BUFFERS: dict[type, type[ListBuffer | MapBuffer]] = {tuple: ListBuffer, Map: MapBuffer}
