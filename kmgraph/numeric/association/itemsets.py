"""Apriori: the sets of words that many rows share, found one size at a time."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmgraph.display import Table, Tabular
from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Indices
from kmgraph.numeric.association.counting import Counter
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.progress import Progress, silent

MOST_SETS = 250_000
"""The sets of one size that are kept. Beyond it, the most frequent stay."""

_MOST_IN_ALL = 2_000_000
_CANDIDATES_AT_ONCE = 1 << 16
_BLOCKS_AT_ONCE = 1 << 28
_DENSE_INDEX = 1 << 22


@dataclass(frozen=True, eq=False)
class Layer:
    """The frequent sets of one size, in sorted order, and the rows that hold each.

    `subsets[s, k]` is where set s without its item k stands in the layer before.
    """

    items: Indices
    subsets: Indices
    counts: Indices

    def take(self, chosen: Indices) -> Layer:
        """Return some of the sets."""
        return Layer(self.items[chosen], self.subsets[chosen], self.counts[chosen])


@dataclass(frozen=True, eq=False)
class Itemsets(Tabular):
    """Frequent sets by size, from 1 up. Item i is word `words[i]` of column `variables[i]`.

    `complete` is false if there were too many sets or too little time. Counts are always exact.
    """

    layers: tuple[Layer, ...]
    variables: Indices
    words: Indices
    rows: int
    distinct_rows: int
    complete: bool
    _counter: Counter = field(repr=False)

    def covered(self, size: int) -> Indices:
        """Return, for each item of each set of a size, the rows that hold the set's other items.

        Rows that have no word for that item's variable can say nothing about it, and are left out.
        """
        layer = self.layers[size - 1]
        shorter = self.layers[size - 2].counts if size > 1 else np.array([self.rows])
        covered: Indices = shorter[layer.subsets]
        for place, stand_ins in enumerate(self._counter.any_word[layer.items].T):
            gappy = np.flatnonzero(stand_ins >= 0)
            sets = layer.items[gappy]
            sets[:, place] = stand_ins[gappy]
            covered[gappy, place] = self._counter.count(sets)
        return covered

    def counts(self) -> dict[tuple[tuple[int, int], ...], int]:
        """Return the number of rows for each set of (column, word) pairs."""
        names = list(zip(self.variables.tolist(), self.words.tolist(), strict=True))
        return {
            tuple(names[item] for item in items): count
            for layer in self.layers
            for items, count in zip(layer.items.tolist(), layer.counts.tolist(), strict=True)
        }

    def table(self) -> Table:
        """Return a row for each set."""
        rows = ((items, count, count / self.rows) for items, count in self.counts().items())
        return ("Items", "Count", "Support"), rows

    def caption(self) -> str:
        """Say so if sets may be missing."""
        return "" if self.complete else "The search was cut short, so sets may be missing."


def frequent_itemsets(
    words: ArrayLike,
    support: float = 0.06,
    *,
    longest: int | None = None,
    seconds: float = 60.0,
    progress: Progress = silent,
) -> Itemsets:
    """Return every set of up to `longest` words that at least the share `support` of rows hold.

    `words` is rows × columns of whole numbers from 0, with −1 for a missing value, which gives no
    item but counts as a row. Raises InputError for a faulty argument.

    >>> frequent_itemsets([[0, 1], [0, 1], [1, -1]], 0.5).counts()
    {((0, 0),): 2, ((1, 1),): 2, ((0, 0), (1, 1)): 2}
    """
    table = arrays.numbers(words, "The table of words", 2)
    if not table.size:
        raise InputError("The table of words is empty.")
    codes = table.view(np.uint8) if table.dtype.kind == "b" else table
    codes = arrays.indices(codes.ravel(), "Words", -1, np.iinfo(np.int16).max - 1)
    columns = np.ascontiguousarray(codes.astype(np.int16).reshape(table.shape).T)
    if longest is not None:
        longest = arrays.whole_number(longest, "The size of the longest set", 1)
    return mine(columns, rows_needed(support, len(table)), longest, allowance(seconds, progress))


def rows_needed(support: float, rows: int) -> int:
    """Return the fewest rows, and at least one, whose share is not below `support`."""
    share = arrays.degrees([support], "The support")[0]
    # The product can round past a whole number, but equal quotients round alike.
    near = math.ceil(share * rows)
    return next(n for n in range(max(near - 1, 1), rows + 1) if n / rows >= share)


def allowance(seconds: float, progress: Progress) -> Effort:
    """Return the time that mining may take."""
    arrays.check_range(arrays.numbers([seconds], "Seconds", 1), "The time limit", 0, math.inf)
    return Effort(seconds, lambda _, done, total: progress("Mining rules", done, total))


def mine(columns: NDArray[Any], least: int, longest: int | None, effort: Effort) -> Itemsets:
    """Return the sets that `least` rows hold, in a table of variables × rows."""
    counter = Counter(columns, least)
    singles = np.arange(len(counter.words))[:, None]
    layers = [Layer(singles, np.zeros_like(singles), counter.count(singles))]
    complete = True
    while len(layers[-1].counts) and len(layers) != longest:
        if sum(len(layer.counts) for layer in layers) > _MOST_IN_ALL:
            complete = False
            break
        layer, whole = _extended(layers[-1], counter, least, effort)
        layers.append(layer)
        complete &= whole
    filled = tuple(layer for layer in layers if len(layer.counts))
    rows = columns.shape[1], counter.distinct_rows
    return Itemsets(filled, counter.variables, counter.words, *rows, complete, counter)


def _extended(layer: Layer, counter: Counter, least: int, effort: Effort) -> tuple[Layer, bool]:
    """Return the frequent sets that are one item longer, and whether that is all of them."""
    none = np.empty((0, layer.items.shape[1] + 1), dtype=np.int64)
    found, held, whole, finished = [Layer(none, none, none[:, 0])], 0, True, False
    with suppress(ExhaustedError):
        for items, subsets in _candidates(layer, counter):
            effort.spend(items.size * counter.blocks)
            counts = counter.count(items)
            found.append(Layer(items, subsets, counts).take(np.flatnonzero(counts >= least)))
            held += len(found[-1].counts)
            if held > 2 * MOST_SETS:
                found, held, whole = [_most_frequent(found)], MOST_SETS, False
                least = int(found[0].counts.min()) + 1
        finished = True
    return _most_frequent(found), finished and whole and held <= MOST_SETS


def _most_frequent(parts: list[Layer]) -> Layer:
    layer = Layer(
        np.concatenate([part.items for part in parts]),
        np.concatenate([part.subsets for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )
    if len(layer.counts) <= MOST_SETS:
        return layer
    return layer.take(np.sort(np.argsort(-layer.counts, kind="stable")[:MOST_SETS]))


def _candidates(layer: Layer, counter: Counter) -> Iterator[tuple[Indices, Indices]]:
    """Yield in batches the longer sets whose subsets are all frequent, and where those stand.

    Each comes from two sets that differ only in their last items, which are of two variables.
    """
    size, base = layer.items.shape[1], len(counter.words)
    stem, last = layer.subsets[:, -1], layer.items[:, -1]
    index = _Index(stem * base + last)
    next_variable = np.searchsorted(counter.variables, counter.variables, side="right")
    starts = np.searchsorted(index.keys, stem * base + next_variable[last])
    partners = np.searchsorted(stem, stem, side="right") - starts
    step = max(1, min(_CANDIDATES_AT_ONCE, _BLOCKS_AT_ONCE // counter.blocks))
    batch = arrays.offsets(partners)[:-1] // step
    for sets in np.split(np.arange(len(stem)), np.flatnonzero(np.diff(batch)) + 1):
        first, second = np.repeat(sets, partners[sets]), arrays.spans(starts[sets], partners[sets])
        subsets = np.empty((size + 1, len(first)), dtype=np.int64)
        subsets[-2], subsets[-1] = second, first
        added = last[second]
        for k in range(size - 1):
            subsets[k] = index.find(layer.subsets[first, k] * base + added)
        kept = np.flatnonzero(subsets.min(axis=0) >= 0)
        items = np.column_stack((layer.items.take(first[kept], axis=0), added[kept]))
        yield items, subsets.take(kept, axis=1).T


class _Index:
    """The positions of sorted keys: in a table where that is small, and otherwise by bisection."""

    def __init__(self, keys: Indices) -> None:
        self.keys = keys
        self._table = None
        if keys[-1] < _DENSE_INDEX:
            self._table = np.full(keys[-1] + 2, -1, dtype=np.int32)
            self._table[keys] = np.arange(len(keys))

    def find(self, wanted: Indices) -> NDArray[Any]:
        """Return where each key stands, or −1."""
        if self._table is not None:
            return self._table.take(wanted, mode="clip")
        places = np.searchsorted(self.keys, wanted)
        return np.where(self.keys.take(places, mode="clip") == wanted, places, -1)
