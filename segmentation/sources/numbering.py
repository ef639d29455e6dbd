"""Whole numbers in place of ids, which are slow to group and to sort by."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentry.cluster.compiling import kernel

Keys = NDArray[np.int64]
Numbers = NDArray[np.int32]


class Numbering:
    """Numbers distinct values from 0, in the order in which they first come."""

    def __init__(self) -> None:
        self._slots = np.zeros(2, np.int32)
        self._keys = np.empty(1, np.int64)
        self._count = 0
        self._values: list[pa.Array] = []

    def add(self, hashes: pa.Array, values: pa.Array) -> Numbers:
        """The number of each value, which is known by its 64-bit hash."""
        if self._count + len(hashes) > len(self._keys):
            known, self._count = self._keys[: self._count], 0
            room = 1 << (len(known) + len(hashes)).bit_length()
            self._slots, self._keys = np.zeros(2 * room, np.int32), np.empty(room, np.int64)
            self._insert(known)
        numbers, firsts = self._insert(hashes.to_numpy().view(np.int64).copy())
        self._values.append(values.take(firsts))
        return numbers

    @property
    def values(self) -> pa.ChunkedArray:
        """The distinct values, by their numbers."""
        return pa.chunked_array(self._values, None if self._values else pa.string())

    def _insert(self, keys: Keys) -> tuple[Numbers, Numbers]:
        numbers, firsts = np.empty((2, len(keys)), np.int32)
        new = _number_keys(self._slots, self._keys, self._count, keys, numbers, firsts)
        self._count += new
        return numbers, firsts[:new]


@kernel
def _number_keys(
    slots: Numbers, known: Keys, count: int, keys: Keys, numbers: Numbers, firsts: Numbers
) -> int:
    """Fills `numbers`, and `firsts` with the rows of the keys that are new. Gives how many are.

    `known` has the keys by their numbers, `count` so far. `slots` is a hash table of a power of
    two: each holds a number plus 1, or 0.
    """
    new, last = 0, len(slots) - 1
    for row in range(len(keys)):
        key = keys[row]
        if row and key == keys[row - 1]:  # An order's lines come together.
            numbers[row] = numbers[row - 1]
            continue
        slot = key & last  # Shares of the customers go by the highest bits.
        while slots[slot] != 0 and known[slots[slot] - 1] != key:
            slot = (slot + 1) & last
        if slots[slot] == 0:
            known[count + new], firsts[new] = key, row
            new += 1
            slots[slot] = count + new
        numbers[row] = slots[slot] - 1
    return new
