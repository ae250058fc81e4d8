"""Growing a tree: the splits on offer at a node, and taking the best until none is left."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Flags, Floats, Indices
from kmgraph.numeric.case_table import Condition
from kmgraph.numeric.trees.polynomials import Polynomial
from kmgraph.numeric.trees.sample import Sample
from kmgraph.numeric.trees.tree import Node

_BATCH_CELLS = 2_000_000
_MOST_CATEGORIES = 30


class Judge(Protocol):
    """What a kind of tree predicts for some rows, and how it scores their splits."""

    def leaf(self, rows: Indices) -> tuple[float, Polynomial | None, bool]:
        """Return the rows' value and polynomial, and whether these leave nothing to explain."""

    def scores(self, rows: Indices, left: Flags) -> Floats:
        """Return a score for each row of `left`, which flags one side of a split. Low is good."""

    def accepts(self, rows: int, score: float, splits: int) -> bool:
        """Return whether the best of so many splits is worth making."""


@dataclass(frozen=True, eq=False)
class Splits:
    """Some splits of a node's rows, by column and then by threshold or category.

    Missing values go to the side that has more of the others, and to the left on a tie.
    """

    sample: Sample
    rows: Indices
    columns: Indices
    thresholds: Floats
    missing_left: Flags

    @classmethod
    def offered(cls, sample: Sample, rows: Indices, steps: int, least_rows: int) -> Splits:
        """Return the splits that leave at least `least_rows` on each side."""
        values = sample.table.values[rows[:, None], sample.columns].T
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        thresholds = low[:, None] + (high - low)[:, None] * np.arange(1, steps) / steps
        lower = (values[:, None] <= thresholds[:, :, None]).sum(axis=2)
        if len(coded := np.flatnonzero(sample.table.categorical[sample.columns])):
            room = np.zeros((len(values), _MOST_CATEGORIES), dtype=np.int64)
            thresholds, lower = np.hstack((thresholds, room)), np.hstack((lower, room))
            lower[coded] = 0
            for at in coded:
                codes, counts = np.unique(values[at, ~np.isnan(values[at])], return_counts=True)
                kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
                thresholds[at, : len(kept)], lower[at, : len(kept)] = codes[kept], counts[kept]
        upper = (values == values).sum(axis=1)[:, None] - lower
        fit = np.nonzero(np.minimum(lower, upper) >= max(least_rows, 1))
        return cls(sample, rows, sample.columns[fit[0]], thresholds[fit], (lower >= upper)[fit])

    def scored(self, judge: Judge, which: Indices) -> Floats:
        """Return the scores of some of the splits."""
        size = max(_BATCH_CELLS // len(self.rows), 1)
        batches = (which[start : start + size] for start in range(0, len(which), size))
        return np.concatenate([judge.scores(self.rows, self.left(batch)) for batch in batches])

    def left(self, which: Indices) -> Flags:
        """Return splits × rows: whether each row goes left."""
        columns, thresholds = self.columns[which, None], self.thresholds[which, None]
        values = self.sample.table.values[self.rows, columns]
        left: Flags = values <= thresholds
        left &= (values == thresholds) | ~self.sample.table.categorical[columns]
        left |= np.isnan(values) & self.missing_left[which, None]
        return left

    def conditions(self, at: int) -> tuple[Condition, Condition]:
        """Return what the left and the right side of one split require."""
        column, threshold = int(self.columns[at]), float(self.thresholds[at])
        left = bool(self.missing_left[at])
        if self.sample.table.categorical[column]:
            return (
                Condition(column, equals=int(threshold), or_missing=left),
                Condition(column, excludes=(int(threshold),), or_missing=not left),
            )
        return (
            Condition(column, at_most=threshold, or_missing=left),
            Condition(column, above=threshold, or_missing=not left),
        )


def grow(
    sample: Sample,
    judge: Judge,
    steps: int,
    least_rows: int,
    *,
    most_depth: int | None = None,
    draw: tuple[np.random.Generator, int] | None = None,
) -> tuple[Node, ...]:
    """Return a tree's nodes. With `draw`, each chooses among only so many random splits."""
    nodes: list[Node] = []
    waiting: list[tuple[int | None, int, Condition | None, Indices]] = [
        (None, 0, None, sample.rows)
    ]
    while waiting:
        parent, depth, condition, rows = waiting.pop()
        here = len(nodes)
        if parent is not None and here > parent + 1:
            nodes[parent] = replace(nodes[parent], children=(parent + 1, here))
        value, polynomial, explained = judge.leaf(rows)
        nodes.append(Node(parent, (), depth, condition, rows, value, polynomial))
        if explained or depth == most_depth or len(rows) < 2 * least_rows:
            continue
        splits = Splits.offered(sample, rows, steps, least_rows)
        if not (count := len(splits.columns)):
            continue
        tried = np.sort(draw[0].permutation(count)[: draw[1]]) if draw else np.arange(count)
        scores = splits.scored(judge, tried)
        if judge.accepts(len(rows), float(scores.min()), len(tried)):
            best = tried[scores <= scores.min() + arrays.NOISE][:1]
            left, sides = splits.left(best)[0], splits.conditions(best[0])
            waiting.append((here, depth + 1, sides[1], rows[~left]))
            waiting.append((here, depth + 1, sides[0], rows[left]))
    return tuple(nodes)
