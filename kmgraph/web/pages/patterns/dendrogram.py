"""Where the lines of a family tree go. Across is in percent, so that it fits any width."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from kmgraph.operations.patterns.branches import Branch
from kmgraph.operations.patterns.family_tree import FamilyTree

ROW = 26
"""The height of a tip in pixels, as in learning.css."""


@dataclass(frozen=True)
class Tip:
    """A mesh or a folded branch, and the numbers of the first and the last group in it."""

    branch: Branch
    first_group: int
    last_group: int


class Dendrogram:
    """A branch drawn with similarity rising to the right, from `low` to 1."""

    row = ROW

    def __init__(self, tree: FamilyTree, root: Branch) -> None:
        self.root = root
        self.low = max(0, math.ceil(root.level * 10) - 1) / 10
        tenths = range(round(self.low * 10), 11)
        self.ticks = [tenth / 10 for tenth in tenths[:: -1 if len(tenths) < 7 else -2]]
        ends = list(accumulate(map(len, tree.groups)))
        self.tips = [
            Tip(tip, bisect_right(ends, tip.start) + 1, bisect_right(ends, tip.stop - 1) + 1)
            for tip in root.tips()
        ]
        self._rows = {tip.branch.start: row for row, tip in enumerate(self.tips)}
        self.lines: list[tuple[str, float, str, float]] = []
        self._draw(root, self.low)

    def x(self, level: float) -> str:
        """Return the place of a level."""
        return f"{max(0, level - self.low) / (1 - self.low):.2%}"

    def _draw(self, branch: Branch, parent: float) -> float:
        y, x = (self._rows[branch.start] + 0.5) * ROW, self.x(branch.level)
        if branch.parts:
            top, bottom = (self._draw(part, branch.level) for part in branch.parts)
            self.lines.append((x, top, x, bottom))
            y = round((top + bottom) / 2)
        self.lines.append((self.x(parent), y, x, y))
        return y
