"""The part of a family tree that fits on a page, with its smaller branches folded."""

import heapq
from dataclasses import dataclass

import numpy as np

from kmgraph.numeric.arrays import NOISE, Floats
from kmgraph.operations.patterns.family_tree import FamilyTree


@dataclass(frozen=True)
class Branch:
    """The meshes from `start` up to `stop`, all related at `level`. `parts` are two, or folded."""

    start: int
    stop: int
    level: float
    parts: tuple[Branch, ...] = ()

    @property
    def size(self) -> int:
        """The number of meshes."""
        return self.stop - self.start

    def tips(self) -> list[Branch]:
        """Return the single meshes and the folded branches, in order."""
        return [tip for part in self.parts for tip in part.tips()] or [self]


def unfolded(tree: FamilyTree, tips: int, start: int = 0, stop: int | None = None) -> Branch:
    """Return a run of a tree's meshes with at most so many `tips`. The largest open first.

    Small branches that leave a large one in a row are folded together, so that they do not use up
    the tips.
    """
    joins = np.array(tree.joins)
    stop = len(tree.meshes) if stop is None else stop
    splits: dict[tuple[int, int], int] = {}
    waiting = [(start - stop, start, stop)]
    small = (stop - start) // tips
    while len(waiting) < tips and waiting[0][0] < -1:
        _, low, high = heapq.heappop(waiting)
        middle = first = low + _split(joins[low : high - 1])
        while middle < high - 1:
            if (further := middle + _split(joins[middle : high - 1])) - low > small:
                break
            middle = further
        splits[low, high] = middle
        heapq.heappush(waiting, (low - middle if middle == first else 0, low, middle))
        heapq.heappush(waiting, (middle - high, middle, high))

    def branch(low: int, high: int) -> Branch:
        middle = splits.get((low, high))
        parts = () if middle is None else (branch(low, middle), branch(middle, high))
        return Branch(low, high, float(joins[low : high - 1].min(initial=1)), parts)

    return branch(start, stop)


def _split(joins: Floats) -> int:
    """Return the size of the first part. Among equally low joins, the middlemost parts the run."""
    lowest = np.flatnonzero(joins <= joins.min() + NOISE)
    return 1 + int(lowest[np.abs(lowest - (len(joins) - 1) / 2).argmin()])
