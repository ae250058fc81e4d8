"""Groups of cases that agree on some attributes.

Each code of each attribute has a random 64-bit key, and a case's key for a set of attributes is
the wrapping sum of its keys. Adding or removing an attribute is then one array operation. Two
cases that differ get the same key with probability 2⁻⁶⁴. Cases run along the last axis.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kmgraph.numeric.arrays import Flags, Floats, Indices

Keys = NDArray[np.uint64]

MISSING = 0
"""The code of a missing value. Intervals and categories count from 1."""

BATCH_CELLS = 500_000
"""How many keys to work on at once."""


def code(values: Floats, cuts: Floats) -> Indices:
    """Return each value's interval. A value on a cut belongs to the lower one."""
    return np.where(np.isnan(values), MISSING, np.searchsorted(cuts, values) + 1)


def levels(values: Floats) -> Floats:
    """Return the distinct values that are not missing, in rising order."""
    return np.unique(values[~np.isnan(values)])


def midpoints(lower: Floats, upper: Floats) -> Floats:
    """Return a cut between each two values, which stays below the upper even after rounding."""
    middle = (lower + upper) / 2
    return np.where(middle < upper, middle, lower)


def every_cut(values: Floats) -> Floats:
    """Return the cuts that give each distinct value an interval of its own."""
    distinct = levels(values)
    return midpoints(distinct[:-1], distinct[1:])


def keys_of(codes: Indices, column: int | Indices) -> Keys:
    """Return the keys of one attribute's codes, by SplitMix64. Column −1 is the decision."""
    keys = (codes + ((column + 2) << 32)).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ (keys >> np.uint64(31)), dtype=np.uint64)


def attribute_keys(codes: Indices) -> Keys:
    """Return attributes × cases of keys, from cases × attributes of codes."""
    return keys_of(np.ascontiguousarray(codes.T), np.arange(codes.shape[1])[:, None])


def joined(keys: Keys) -> Keys:
    """Return the cases' keys for all of some attributes together."""
    total: Keys = keys.sum(axis=-2, dtype=np.uint64)
    return total


def positive(keys: Keys, labels: Indices) -> Flags:
    """Return the positive region: the cases whose group has a single decision."""
    order = np.argsort(keys, axis=-1)
    first = _starts(np.take_along_axis(keys, order, axis=-1))
    group = np.cumsum(first).reshape(keys.shape)
    mixed = np.zeros(keys.size + 1, dtype=np.bool_)
    mixed[group[_starts(labels[order]) & ~first]] = True
    region = np.empty(keys.shape, dtype=np.bool_)
    np.put_along_axis(region, order, ~mixed[group], axis=-1)
    return region


def suffices(keys: Keys, labels: Indices) -> Flags:
    """Return whether every group has a single decision."""
    groups = _starts(np.sort(keys)).sum(axis=-1)
    return np.asarray(groups == _starts(np.sort(keys + keys_of(labels, -1))).sum(axis=-1))


def settled(keys: Keys, labels: Indices) -> Indices:
    """Return the labels with one more class, which takes all cases outside the positive region.

    A coarser grouping keeps the positive region exactly if it `suffices` for these labels.
    """
    return np.where(positive(keys, labels), labels, labels.max() + 1)


def doubt(keys: Keys, labels: Indices) -> Floats:
    """Return the entropy of the decision within the groups, summed over the cases."""
    left: Floats = _crowding(keys) - _crowding(keys + keys_of(labels, -1))
    return left.round(8)


def earlier(ordered: NDArray[Any]) -> Indices:
    """Return how many equal values stand directly before each one."""
    position = np.arange(ordered.shape[-1])
    count: Indices = position - np.maximum.accumulate(_starts(ordered) * position, axis=-1)
    return count


def growth(cases: int) -> Floats:
    """Return what n · log n gains as n goes from each of 0, 1, … to the next."""
    sizes = np.arange(cases + 1)
    return np.diff(sizes * np.log(np.maximum(sizes, 1)))


def _crowding(keys: Keys) -> Floats:
    """Return Σ n · log n over the groups' sizes."""
    return np.asarray(growth(keys.shape[-1])[earlier(np.sort(keys))].sum(axis=-1))


def _starts(ordered: NDArray[Any]) -> Flags:
    first = np.ones(ordered.shape, dtype=np.bool_)
    first[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    return first
