"""How much each attribute counts in a similarity. `keys` is attributes × cases."""

import math
from typing import Literal

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.rough_sets import groups
from kmgraph.numeric.rough_sets.groups import Keys

Weighting = Literal["reduct", "literal", "shapley", "equal"]

_EXACT_CELLS = 4_000_000
_SAMPLED_CELLS = 20_000_000
_FEWEST_ORDERS, _MOST_ORDERS = 20, 2_000


def significance(keys: Keys, labels: Indices) -> Floats:
    """Return the dependency that is lost without each attribute."""
    together = groups.joined(keys)
    return _dependency(together, labels) - _dependency(together - keys, labels)


def weigh(keys: Keys, labels: Indices, reduct: list[int], method: Weighting, seed: int) -> Floats:
    """Return weights that add up to 1. They are equal if no attribute earns any."""
    weights = np.zeros(len(keys))
    if method == "reduct":
        weights[reduct] = significance(keys[reduct], labels)
    elif method == "literal":
        weights = significance(keys, labels)
    elif method == "shapley":
        exact = len(labels) << len(keys) <= _EXACT_CELLS
        weights = _shapley(keys, labels) if exact else _sampled_shapley(keys, labels, seed)
    if not weights.any():
        weights += 1
    return weights / float(weights.sum())


def _dependency(keys: Keys, labels: Indices) -> Floats:
    return np.asarray(groups.positive(keys, labels).mean(axis=-1))


def _shapley(keys: Keys, labels: Indices) -> Floats:
    """Return each attribute's gain in dependency, averaged over all orders of the attributes."""
    subsets = np.zeros((1, len(labels)), dtype=np.uint64)
    for attribute in keys:
        subsets = np.concatenate((subsets, subsets + attribute))
    dependency, members = _dependency(subsets, labels), np.arange(len(subsets))
    count = len(keys)
    chance = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    values = np.empty(count)
    for column in range(count):
        without = members[members >> column & 1 == 0]
        gain = dependency[without | 1 << column] - dependency[without]
        values[column] = gain @ chance[np.bitwise_count(without)]
    return values


def _sampled_shapley(keys: Keys, labels: Indices, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    values = np.zeros(len(keys))
    empty = _dependency(groups.joined(keys[:0]), labels)
    for _ in range(min(max(_SAMPLED_CELLS // keys.size, _FEWEST_ORDERS), _MOST_ORDERS)):
        order = random.permutation(len(keys))
        prefixes = np.cumsum(keys[order], axis=0, dtype=np.uint64)
        values[order] += np.diff(_dependency(prefixes, labels), prepend=empty)
    return values
