"""States are given numbers many at a time, through a hash table of packed 64-bit keys."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oddly.engine.bulk.columns import Cells, Coded, Flags, Unsupported, Wholes, as_row, is_whole, record_of
from oddly.maths.chains.sparse import Array
from oddly.values.value import FALSE, TRUE, Value

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Encoder:
    """An encoder writes any value as one integer, its letter. A whole number is doubled. Anything else is twice its
    place in a palette, plus one.
    """

    def __init__(self) -> None:
        self.palette: list[Value] = [FALSE, TRUE]
        self.places: dict[Value, int] = {FALSE: 0, TRUE: 1}

    def letter(self, value: Value) -> int:
        if is_whole(value):
            return int(2 * value)
        if self.places.setdefault(value, len(self.palette)) == len(self.palette):
            self.palette.append(value)
        return 2 * self.places[value] + 1

    def spell(self, cells: Cells, size: int) -> Iterator[Array]:
        if row := as_row(cells):
            for item in row.items:
                yield from self.spell(item, size)
        elif isinstance(cells, Wholes | Flags):
            yield cells.array * np.int32(2) + isinstance(cells, Flags)
        elif isinstance(cells, Coded):
            yield np.array([self.letter(value) for value in cells.palette])[cells.array]
        else:
            yield np.full(size, self.letter(cells))

    def read(self, shape: Any, letters: Iterator[Array]) -> Cells:
        if shape is not None:
            return record_of([self.read(inner, letters) for inner in shape[1]], shape[0])
        array = next(letters)
        low, high = int(array.min()), int(array.max())
        if low == high:
            return self.value(low)
        odd = np.count_nonzero(array & 1)
        if not odd:
            return Wholes((array >> 1).astype(np.int32))
        if odd == len(array) and high == 3:
            return Flags(array == 3)
        different, codes = np.unique(array, return_inverse=True)
        return Coded(codes, [self.value(letter) for letter in different.tolist()])

    def value(self, letter: int) -> Value:
        return self.palette[letter >> 1] if letter & 1 else letter >> 1

    def read_one(self, shape: Any, letters: Iterator[int]) -> Value:
        if shape is None:
            return self.value(next(letters))
        return record_of([self.read_one(inner, letters) for inner in shape[1]], shape[0])


class StateTable:
    """A table holds the states of one place and shape. `keys` and `numbers` list them in the order in which they were
    found.
    """

    def __init__(self, width: int) -> None:
        # Each letter is packed as (letter - low) >> coarse, in `bits` bits. `coarse` is 1 while all have one parity.
        self.low, self.bits, self.coarse = [0] * width, [0] * width, [1] * width
        self.count = 0
        self.keys, self.numbers = np.zeros(64, np.int64), np.zeros(64, np.int32)
        self.slot_keys, self.slot_rows = np.full(1, -1, np.int64), np.full(1, -1, np.int32)

    def close(self) -> None:
        """The hash table is freed, since no more states will be looked up."""
        self.keys, self.numbers = self.keys[: self.count].copy(), self.numbers[: self.count].copy()
        del self.slot_keys, self.slot_rows

    def unpack(self, keys: Any) -> list[Any]:
        letters = []
        for low, bits, coarse in zip(self.low, self.bits, self.coarse):
            letters.append(((keys & (1 << bits) - 1) << coarse) + low)
            keys = keys >> bits
        return letters

    def pack(self, letters: Sequence[Array], size: int) -> Array:
        keys, shift = np.zeros(size, np.int64), 0
        for array, low, bits, coarse in zip(letters, self.low, self.bits, self.coarse):
            if bits:
                keys |= np.subtract(array, low, dtype=np.int64) >> coarse << shift
            shift += bits
        return keys

    def make_room(self, letters: Sequence[Array], size: int) -> None:
        layout = []
        for array, low, bits, coarse in zip(letters, self.low, self.bits, self.coarse):
            least, most = int(array.min()), int(array.max())
            low = low if self.count else least
            top = max(most, low + (((1 << bits) - 1) << coarse))
            if coarse and {int(rule.reduce(array)) & 1 for rule in (np.bitwise_and, np.bitwise_or)} != {low & 1}:
                coarse = 0
            if least < low:  # room to spare, so that a falling number is not packed afresh each time
                low = least - 2 * ((top - least) // 4) if least < 0 else least & 1
            layout.append((low, ((top - low) >> coarse).bit_length(), coarse))
        if sum(bits for _, bits, _ in layout) > 62:
            raise Unsupported
        changed = layout != list(zip(self.low, self.bits, self.coarse))
        if changed:
            known = self.unpack(self.keys[: self.count])
            self.low, self.bits, self.coarse = map(list, zip(*layout))
            self.keys[: self.count] = self.pack(known, self.count)
        if self.count + size > len(self.keys):
            self.keys = np.resize(self.keys, 2 * (self.count + size))
            self.numbers = np.resize(self.numbers, len(self.keys))
        if changed or 2 * (self.count + size) > len(self.slot_keys):
            slots = 1 << (3 * (self.count + size)).bit_length()
            self.slot_keys, self.slot_rows = np.full(slots, -1, np.int64), np.full(slots, -1, np.int32)
            self.slot_rows[self.slots_for(self.keys[: self.count])] = np.arange(self.count)

    def slots_for(self, keys: Array) -> Array:
        """Each key gets a slot, by open addressing. Of several keys that want one empty slot, the last written gets it
        and the others go on.
        """
        mask = len(self.slot_keys) - 1
        hashes = keys.view(np.uint64) * GOLDEN >> np.uint64(64 - mask.bit_length())
        slots = hashes.view(np.int64).astype(np.intp, copy=False)
        pending = np.flatnonzero(self.slot_keys.take(slots) != keys)
        while len(pending):
            tried, wanted = slots[pending], keys[pending]
            empty = self.slot_keys[tried] == -1
            self.slot_keys[tried[empty]] = wanted[empty]
            pending = pending[self.slot_keys[tried] != wanted]
            slots[pending] = slots[pending] + 1 & mask
        return slots

    def number(self, letters: Sequence[Array], size: int, first_free: int) -> tuple[Array, int]:
        """The result has the number of each state, and says how many of the states are new."""
        self.make_room(letters, size)
        keys = self.pack(letters, size)
        slots = self.slots_for(keys)
        unseen = np.flatnonzero(self.slot_rows.take(slots) < 0)
        self.slot_rows[slots[unseen]] = unseen
        new = unseen[self.slot_rows[slots[unseen]] == unseen]
        new = new[np.argsort(keys[new])]  # neighbours get nearby numbers, which makes stepping kinder to the cache
        rows = np.arange(self.count, self.count + len(new))
        self.slot_rows[slots[new]], self.keys[rows] = rows, keys[new]
        self.numbers[rows] = rows - self.count + first_free
        self.count += len(new)
        return self.numbers.take(self.slot_rows.take(slots)), len(new)
