"""Counting the rows that hold a set of items, with one bit for each distinct row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Indices
from kmgraph.numeric.kernels import Kernel

Bits = NDArray[np.uint64]

_COMPILED_FROM_BLOCKS = 64
_COMPILED_FROM_CELLS = 1_000_000
_CELLS_AT_ONCE = 1 << 16
_PAIRS, _NIBBLES, _BYTES, _ONES = (np.uint64(0x0101010101010101 * b) for b in (85, 51, 15, 1))
_1, _2, _4, _56 = (np.uint64(shift) for shift in (1, 2, 4, 56))


class Counter:
    """The items of a table that at least `least` rows hold, and the rows that hold each.

    Item i is word `words[i]` of `variables[i]`. Identical rows are merged. A row that occurs 5
    times then has a bit in a block of 64 that counts once, and another in one that counts 4 times.
    """

    def __init__(self, table: NDArray[Any], least: int) -> None:
        """Take a table of variables × rows, whose words are numbered from 0 with −1 for none."""
        rows, copies = _distinct(table)
        self.distinct_rows = len(rows)
        planes = [rows[copies >> bit & 1 == 1] for bit in range(int(copies.max()).bit_length())]
        blocks = [-(-len(plane) // 64) for plane in planes]
        self._shifts = np.repeat(np.arange(len(planes), dtype=np.uint64), blocks)
        padded = np.full((len(table), 64 * sum(blocks)), -1, dtype=table.dtype)
        for start, plane in zip(64 * arrays.offsets(np.array(blocks)), planes, strict=False):
            padded[:, start : start + len(plane)] = table.take(plane, axis=1)
        items, bits = [], []
        for variable, (column, kept) in enumerate(zip(table, padded, strict=True)):
            counts = np.bincount(column[rows] + 1, copies)[1:]
            for word in np.flatnonzero(counts >= least).tolist():
                items.append((variable, word))
                bits.append(np.packbits(kept == word).view(np.uint64))
        self.variables, self.words = np.array(items, dtype=np.int64).reshape(-1, 2).T
        # After the items come stand-ins for "any word" of each variable that some row lacks.
        self.any_word = np.full(len(items), -1)
        for variable in np.unique(self.variables).tolist():
            if table[variable].min() < 0:
                self.any_word[self.variables == variable] = len(bits)
                bits.append(np.packbits(padded[variable] >= 0).view(np.uint64))
        self._bits = np.array(bits, dtype=np.uint64).reshape(-1, sum(blocks))

    @property
    def blocks(self) -> int:
        """The 64-bit blocks that counting one set reads for each item."""
        return len(self._shifts)

    def count(self, sets: Indices) -> Indices:
        """Return how many rows hold each set of items. Sets in sorted order are counted fastest."""
        counts = np.empty(len(sets), dtype=np.int64)
        if self.blocks >= _COMPILED_FROM_BLOCKS and sets.size * self.blocks >= _COMPILED_FROM_CELLS:
            shared = np.full((sets.shape[1], self.blocks), ~np.uint64(0))
            _kernel.compiled()(self._bits, self._shifts, np.ascontiguousarray(sets), shared, counts)
            return counts
        step = max(1, _CELLS_AT_ONCE // self.blocks)
        for low in range(0, len(sets), step):
            held = np.bitwise_and.reduce(self._bits[sets[low : low + step].T])
            counts[low : low + step] = (np.bitwise_count(held) << self._shifts).sum(axis=1)
        return counts


def _distinct(table: NDArray[Any]) -> tuple[Indices, Indices]:
    """Return one row of each kind, and how many of its kind there are."""
    keys, room = np.zeros(table.shape[1], dtype=np.int64), 1
    for column in table:
        radix = int(column.max()) + 2
        if room * radix >= 1 << 62:
            keys, room = np.unique(keys, return_inverse=True)[1], len(keys)
        keys *= radix
        keys += column
        room *= radix
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    return order[starts], np.diff(starts, append=len(keys))


def _count(bits: Bits, shifts: Bits, sets: Indices, shared: Bits, counts: Indices) -> None:
    """Count each set. `shared[k]` keeps the rows that hold its first k items, for the next set."""
    last = sets.shape[1] - 1
    for index in range(len(sets)):
        same = 0
        while index and same < last and sets[index, same] == sets[index - 1, same]:
            same += 1
        for k in range(same, last):
            before, own, after = shared[k], bits[sets[index, k]], shared[k + 1]
            for block in range(len(shifts)):
                after[block] = before[block] & own[block]
        before, own, total = shared[last], bits[sets[index, last]], np.uint64(0)
        for block in range(len(shifts)):
            # The compiler knows this sum of bits, and emits the processor's own instruction.
            x = before[block] & own[block]
            x -= (x >> _1) & _PAIRS
            x = (x & _NIBBLES) + ((x >> _2) & _NIBBLES)
            total += ((((x + (x >> _4)) & _BYTES) * _ONES) >> _56) << shifts[block]
        counts[index] = total


_kernel = Kernel(_count)
