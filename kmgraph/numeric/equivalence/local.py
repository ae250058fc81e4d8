"""Iterated local search: move subtrees while that helps, shake the tree, and descend again."""

from contextlib import suppress

import numpy as np

from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.combination.effort import Effort, ExhaustedError
from kmgraph.numeric.equivalence import levels, loops
from kmgraph.numeric.equivalence.tree import Tree

_SHAKES_PER_LEAF = 20
_SHAKE_MOVES = (2, 8)
_SHAKE_RANKS = 30
_SHAKING_WORK = 1e8
"""The visits to nodes after which no further shake begins: a few seconds' worth."""
_VISITS_AT_ONCE = 500_000
_STEPS_PER_VISIT = 10


def local_search(similarity: Floats, start: Tree, seed: int, effort: Effort) -> tuple[Tree, bool]:
    """Return a tree no worse than `start`, and whether the search ended before its time did."""
    random = np.random.default_rng(seed)
    best = _Walker(similarity, *levels.planted(similarity, start.order, start.gaps), effort)
    with suppress(ExhaustedError):
        best.descend(random)
        for _ in range(_SHAKES_PER_LEAF * len(similarity)):
            if effort.work > _SHAKING_WORK:
                break
            trial = _Walker(similarity, best.links.copy(), best.values.copy(), effort)
            trial.shake(random)
            trial.descend(random)
            if trial.gain >= best.gain:
                best = trial
        return best.tree(), True
    return best.tree(), False


class _Walker:
    """A tree that changes in place."""

    def __init__(self, similarity: Floats, links: Indices, values: Floats, effort: Effort) -> None:
        self.links, self.values, self.gain = links, values, -1.0
        self._similarity, self._effort = similarity, effort
        self._nodes = 2 * len(similarity) - 1
        self._points = np.zeros(_SHAKE_RANKS + 1, dtype=np.int64)
        self._regraft = loops.regraft.sized(_SHAKES_PER_LEAF * _STEPS_PER_VISIT * self._nodes**3)

    def shake(self, random: np.random.Generator) -> None:
        """Move a few subtrees to promising places, whatever that costs."""
        moves = random.integers(*_SHAKE_MOVES, endpoint=True)
        subtrees = random.integers(self._nodes, size=moves)
        self._move(subtrees, random.integers(_SHAKE_RANKS, size=moves))

    def descend(self, random: np.random.Generator) -> None:
        """Move subtrees until a turn through all of them brings nothing."""
        step = max(1, _VISITS_AT_ONCE // self._nodes)
        while True:
            before, turn = self.gain, random.permutation(self._nodes)
            for low in range(0, self._nodes, step):
                subtrees = turn[low : low + step]
                self._move(subtrees, np.full(len(subtrees), loops.IMPROVE))
            if self.gain <= before + loops.IMPROVEMENT * (1 + before):
                return

    def tree(self) -> Tree:
        """Return the tree as it stands, with levels fitted afresh."""
        joints = slice(len(self._similarity), -1)
        children = self.links[[loops.LEFT, loops.RIGHT], joints].T
        keys = -self.links[loops.SIZE, joints].astype(np.float64)
        shape = Tree.from_children(children, keys, self.links[loops.LEFT, -1])
        return levels.fitted(self._similarity, shape.order, shape.gaps)

    def _move(self, subtrees: Indices, ranks: Indices) -> None:
        self._effort.spend(len(subtrees) * self._nodes)
        self.gain = self._regraft(
            self._similarity, self.links, self.values, subtrees, ranks, self._points
        )
