"""The two classical trees: the max–min transitive closure, and average linkage."""

from typing import Literal

import numpy as np
lazy from scipy.cluster.hierarchy import linkage

from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.equivalence.tree import Tree


def linked(similarity: Floats, method: Literal["single", "average"]) -> Tree:
    """Return the tree of a linkage. Single linkage gives the transitive closure."""
    if len(similarity) == 1:
        return Tree(np.zeros(1, dtype=np.int64), np.empty(0))
    # Negating, unlike 1 − r, rounds nothing, so an equivalence comes back bit for bit.
    distances = np.concatenate([-row[i + 1 :] for i, row in enumerate(similarity)])
    steps = linkage(distances, method)
    levels = np.abs(steps[:, 2], dtype=np.float64)
    return Tree.from_children(steps[:, :2].astype(np.int64), levels, 2 * len(steps))
