"""The best levels for trees whose shape is given as leaves in a row and a key in each gap."""

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.equivalence import loops
from kmgraph.numeric.equivalence.tree import Tree


def gains(similarity: Floats, orders: Indices, keys: Floats, *, trees_in_all: int) -> Floats:
    """Return Σ r² less the error of each tree, in a job that will rate `trees_in_all` trees."""
    found = np.empty(len(orders))
    plant = loops.plant.sized(trees_in_all * similarity.size)
    plant(similarity, orders, keys, *loops.blank(len(similarity)), found)
    return found


def planted(similarity: Floats, order: Indices, keys: Floats) -> tuple[Indices, Floats]:
    """Return one tree as the `links` and `values` that the kernels work on."""
    links, values = loops.blank(len(order))
    plant = loops.plant.sized(similarity.size)
    plant(similarity, order[None], keys[None], links, values, np.empty(1))
    return links, values


def fitted(similarity: Floats, order: Indices, keys: Floats) -> Tree:
    """Return the nearest tree that splits each run of leaves at its lowest key."""
    _, values = planted(similarity, order, keys)
    return Tree(order, values[loops.LEVEL, len(order) : -1].copy())
