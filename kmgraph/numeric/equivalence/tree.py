"""An equivalence matrix as a row of leaves, with a level in each gap between neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats, Indices


@dataclass(frozen=True, eq=False)
class Tree:
    """N leaves in `order`. Two of them are related at the lowest of the N − 1 `gaps` between."""

    order: Indices
    gaps: Floats

    @classmethod
    def from_children(cls, children: Indices, levels: Floats, root: int) -> Tree:
        """Lay out a binary tree whose node N + k has `children[k]` and `levels[k]`."""
        leaves, pairs = len(children) + 1, children.tolist()
        order, joints, waiting = list[int](), list[int](), list[int]()
        node = root
        while True:
            while node >= leaves:
                waiting.append(node - leaves)
                node = pairs[node - leaves][0]
            order.append(node)
            if not waiting:
                return cls(np.array(order), levels[joints])
            joints.append(waiting.pop())
            node = pairs[joints[-1]][1]

    def rows(self) -> Iterator[tuple[int, Indices, Floats]]:
        """Yield each leaf, the leaves after it, and its level with each of them."""
        for place, leaf in enumerate(self.order[:-1].tolist()):
            yield leaf, self.order[place + 1 :], np.minimum.accumulate(self.gaps[place:])

    def error(self, similarity: Floats) -> float:
        """Return the sum of squared differences from `similarity`, each pair counted once."""
        return float(sum(np.square(similarity[i, rest] - x).sum() for i, rest, x in self.rows()))

    def standard(self) -> Tree:
        """Return the same matrix in the paper's standard form, which depends on the matrix alone.

        Of the parts into which a group falls at its lowest level, the smallest comes first, and
        among equally small ones that with the lowest leaf.
        """
        order, gaps = self.order.copy(), self.gaps.copy()
        groups = [(0, len(order))]
        while groups:
            low, high = groups.pop()
            if high - low < 2:
                continue
            leaves, inner = order[low:high], gaps[low : high - 1]
            level = inner.min()
            starts = np.append(0, np.flatnonzero(inner <= level + NOISE) + 1)
            sizes = np.diff(starts, append=len(leaves))
            part = np.argmin(sizes * len(order) + np.minimum.reduceat(leaves, starts))
            size, end = int(sizes[part]), starts[part] + sizes[part]
            if part:
                leaves[:end] = np.roll(leaves[:end], size)
                # The gap that stood before the part now stands after it.
                before, within = inner[: end - size - 1], inner[end - size : end - 1]
                inner[: end - 1] = np.concatenate((within, [level], before))
            inner[size - 1] = level
            groups += [(low, low + size), (low + size, high)]
        return Tree(order, gaps)

    def merges(self) -> tuple[Indices, Floats]:
        """Return the pairs of nodes that join, and their levels, from the highest level down."""
        leaves = len(self.order)
        closing = np.argsort(self.gaps, kind="stable")[::-1]
        # A run of joined leaves is described at both of its ends.
        node, other_end = self.order.tolist(), list(range(leaves))
        pairs = np.empty((leaves - 1, 2), dtype=np.int64)
        for step, gap in enumerate(closing.tolist()):
            pairs[step] = node[gap], node[gap + 1]
            low, high = other_end[gap], other_end[gap + 1]
            node[low] = node[high] = leaves + step
            other_end[low], other_end[high] = high, low
        return pairs, self.gaps[closing]
