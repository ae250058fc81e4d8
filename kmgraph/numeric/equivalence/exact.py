"""The proved optimum, by dynamic programming over subsets of the leaves.

Some optimal tree has plain block means for levels. With m the mean over A × B, the best gain of a
subset S whose levels are all at least t is

    G(S, t) = max over S = A ∪ B with m ≥ t of |A||B|·m² + G(A, m) + G(B, m)

and its error is Σ r² − G. A subset is a bit mask, which indexes every table here.
"""

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices
from kmgraph.numeric.combination.effort import Effort
from kmgraph.numeric.equivalence.tree import Tree

_SPLITS_AT_ONCE = 1 << 16
_TIE = 1e-10
_SLACK = 1e-7


def exact(similarity: Floats, known_error: float, effort: Effort) -> Tree:
    """Return the nearest tree, given the error of any tree. Raises ExhaustedError."""
    fronts = _Fronts(similarity, known_error + _SLACK)
    for size in range(2, len(similarity) + 1):
        subsets = np.flatnonzero((fronts.sizes == size) & (fronts.least_gain < np.inf))
        step = max(1, _SPLITS_AT_ONCE >> (size - 1))
        found = []
        for low in range(0, len(subsets), step):
            effort.spend(_SPLITS_AT_ONCE)
            found.append(fronts.best_splits(subsets[low : low + step], size))
        if found:
            fronts.add(*map(np.concatenate, zip(*found, strict=True)))
    order, gaps = fronts.unfold(len(fronts.sizes) - 1, 0.0)
    return Tree(np.array(order), np.clip(gaps, 0, 1))


def _subset_sums(values: Floats) -> Floats:
    sums = np.zeros(1 << len(values))
    for bit, value in enumerate(values):
        sums[1 << bit : 2 << bit] = sums[: 1 << bit] + value
    return sums


def _pair_sums(matrix: Floats) -> Floats:
    sums = np.zeros(1 << len(matrix))
    for bit, row in enumerate(matrix):
        sums[1 << bit : 2 << bit] = sums[: 1 << bit] + _subset_sums(row[:bit])
    return sums


class _Fronts:
    """Each subset's undominated splits, in a run of rising level and falling gain."""

    def __init__(self, similarity: Floats, most_error: float) -> None:
        self.leaves = len(similarity)
        subsets = np.arange(1 << self.leaves)
        self.sizes = np.bitwise_count(subsets)
        self.sums = _pair_sums(similarity)
        # A leaf outside a subtree has one level with all of it, which costs at least the scatter
        # of its similarities. A subset that cannot then stay within `most_error` is no subtree.
        scatter = np.zeros(len(subsets))
        for leaf, row in enumerate(similarity):
            own = _subset_sums(row**2) - _subset_sums(row) ** 2 / np.maximum(self.sizes, 1)
            scatter += np.where(subsets >> leaf & 1, 0, own)
        needed = _pair_sums(similarity**2) + scatter - most_error
        self.least_gain = np.where(scatter <= most_error, needed, np.inf)
        self.highest = np.where(self.sizes == 1, np.inf, -np.inf)
        # Entry 0 serves every single leaf.
        self.first = np.zeros(len(subsets), dtype=np.int64)
        self.levels, self.gains = np.array([np.inf]), np.zeros(1)
        self.parts = np.zeros(1, dtype=np.int64)

    def best_splits(self, subsets: Indices, size: int) -> tuple[Indices, Floats, Floats, Indices]:
        """Return subset, level, gain and one part of each undominated split of these subsets."""
        bits = 1 << np.nonzero(subsets[:, None] >> np.arange(self.leaves) & 1)[1].reshape(-1, size)
        parts = np.zeros((len(subsets), 1 << (size - 1)), dtype=np.int64)
        for bit in range(size - 1):
            np.add(parts[:, : 1 << bit], bits[:, bit, None], out=parts[:, 1 << bit : 2 << bit])
        rests = subsets[:, None] - parts
        taken = self.sizes[: parts.shape[1]].astype(np.float64)
        pairs = np.maximum(taken * (size - taken), 1)
        means = (self.sums[subsets, None] - self.sums[parts] - self.sums[rests]) / pairs
        ordered = np.flatnonzero(means <= np.minimum(self.highest[parts], self.highest[rests]))
        subset = subsets[ordered >> (size - 1)]
        level, part = means.ravel()[ordered], parts.ravel()[ordered]
        gain = pairs[ordered & (len(pairs) - 1)] * level**2
        gain += self.gains[self._entries(part, level)]
        gain += self.gains[self._entries(subset - part, level)]
        kept = _undominated(subset, level, gain, np.flatnonzero(gain >= self.least_gain[subset]))
        return subset[kept], level[kept], gain[kept], part[kept]

    def add(self, subsets: Indices, levels: Floats, gains: Floats, parts: Indices) -> None:
        """Store the fronts of some subsets."""
        distinct, starts = np.unique(subsets, return_index=True)
        self.first[distinct] = len(self.levels) + starts
        np.maximum.at(self.highest, subsets, levels + _TIE)
        self.levels = np.append(self.levels, levels)
        self.gains = np.append(self.gains, gains)
        self.parts = np.append(self.parts, parts)

    def unfold(self, subset: int, floor: float) -> tuple[list[int], list[float]]:
        """Return the leaves and gaps of the subset's best tree with no level below `floor`."""
        if self.sizes[subset] == 1:
            return [subset.bit_length() - 1], []
        entry = self._entries(np.array([subset]), np.array([floor]))[0]
        part, level = int(self.parts[entry]), float(self.levels[entry])
        left, right = self.unfold(part, level), self.unfold(subset - part, level)
        return left[0] + right[0], [*left[1], level, *right[1]]

    def _entries(self, subsets: Indices, floors: Floats) -> Indices:
        entries = self.first[subsets]
        low = np.flatnonzero(self.levels[entries] + _TIE < floors)
        while len(low):
            entries[low] += 1
            low = low[self.levels[entries[low]] + _TIE < floors[low]]
        return entries


def _undominated(subsets: Indices, levels: Floats, gains: Floats, left: Indices) -> Indices:
    """Return those of the positions `left` that no other of their subset beats on both counts."""
    kept = [left[:0]]
    while len(left):
        starts = np.flatnonzero(np.diff(subsets[left], prepend=-1))
        counts = np.diff(starts, append=len(left))
        gain = gains[left]
        tops = np.flatnonzero(gain == np.repeat(np.maximum.reduceat(gain, starts), counts))
        kept.append(left[tops[np.searchsorted(tops, starts)]])
        left = left[levels[left] > np.repeat(levels[kept[-1]], counts) + NOISE]
    found = np.concatenate(kept)
    return found[np.argsort(subsets[found], kind="stable")]
