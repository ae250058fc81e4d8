"""The paper's tree: the outcome's range is cut into classes, and splits lower their impurity."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Flags, Floats, Indices
from kmgraph.numeric.case_table import check_choice, finite_or_missing
from kmgraph.numeric.trees.growth import grow
from kmgraph.numeric.trees.sample import Sample, Scale
from kmgraph.numeric.trees.tree import Tree

Criterion = Literal["shannon", "possibilistic"]
Score = Literal["sum", "weighted"]


def shannon(counts: Floats) -> Floats:
    """Return H = −Σ p · log2 p of the class counts along the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def possibilistic(counts: Floats) -> Floats:
    """Return U = Σ (F_i − F_i+1) · log2 i, where F is the counts, falling, over the largest."""
    falling = np.sort(counts)[..., ::-1]
    rises = np.diff(np.log2(np.arange(1, counts.shape[-1] + 1)), prepend=0)
    return np.asarray(falling @ rises / falling[..., 0])


_IMPURITIES: dict[Criterion, Callable[[Floats], Floats]] = {
    "shannon": shannon,
    "possibilistic": possibilistic,
}


class Impurity:
    """Judges splits by how mixed the classes on their two sides are."""

    def __init__(self, sample: Sample, scale: Scale, criterion: Criterion, score: Score) -> None:
        self._scale, self._impurity, self._score = scale, _IMPURITIES[criterion], score
        self._labels = scale.classify(np.nan_to_num(sample.outcome, nan=scale.low))

    def leaf(self, rows: Indices) -> tuple[float, None, bool]:
        """Return the midpoint of the commonest class, the lowest on a tie, and if it is alone."""
        present, counts = np.unique(self._labels[rows], return_counts=True)
        return self._scale.midpoint(int(present[counts.argmax()])), None, len(present) == 1

    def scores(self, rows: Indices, left: Flags) -> Floats:
        """Return the two sides' impurities, added or averaged by size."""
        labels = self._labels[rows]
        members = (labels[:, None] == np.unique(labels)).astype(np.float64)
        counts = left @ members
        sides = np.array((counts, members.sum(axis=0) - counts))
        weights = sides.sum(axis=2) / len(rows) if self._score == "weighted" else 1
        return np.asarray((weights * self._impurity(sides)).sum(axis=0))

    def accepts(self, rows: int, score: float, splits: int) -> bool:
        """Take the best split even if it improves nothing."""
        return True


def class_tree(
    sample: Sample,
    scale: Scale,
    criterion: Criterion = "shannon",
    score: Score = "weighted",
    steps: int = 5,
    least_rows: int = 1,
) -> Tree:
    """Return the tree of a checked sample."""
    judge = Impurity(sample, scale, criterion, score)
    return Tree(sample.table, grow(sample, judge, steps, least_rows), scale)


def grow_tree(
    table: ArrayLike,
    outcome: ArrayLike,
    *,
    categorical: ArrayLike = (),
    classes: int = 5,
    span: tuple[float, float] | None = None,
    criterion: Criterion = "shannon",
    score: Score = "weighted",
    steps: int = 5,
    least_rows: int = 1,
) -> Tree:
    """Return the paper's tree, which estimates an outcome by the midpoint of its class.

    `table`, `outcome` and `categorical` are as for `learn_estimator`. The outcomes' range, or else
    `span`, is cut into `classes`. A node tries the thresholds that cut each column's range within
    it into `steps` equal parts, and leave `least_rows` on each side. `score="sum"` is the paper's.

    Raises InputError if no row has an outcome, or an argument cannot be used.

    >>> tree = grow_tree([[0], [1], [9], [10]], [100, 110, 190, 200], classes=2)
    >>> [(rule.conditions[0].at_most, rule.value) for rule in tree.rules()]
    [(2.0, 125.0), (None, 175.0)]
    """
    sample = Sample.checked(table, outcome, categorical)
    check_choice(criterion, "The criterion", get_args(Criterion))
    check_choice(score, "The score", get_args(Score))
    ends = finite_or_missing(span, "The span", 1) if span is not None else None
    if ends is not None and not (len(ends) == 2 and ends[0] <= ends[1]):
        raise InputError(f"The span must be a lowest and a highest outcome, not {span!r}.")
    scale = scale_of(sample.known if ends is None else ends, classes)
    steps = arrays.whole_number(steps, "The number of steps", 2)
    least_rows = arrays.whole_number(least_rows, "The least number of rows", 0)
    return class_tree(sample, scale, criterion, score, steps, least_rows)


def scale_of(outcomes: Floats, classes: int) -> Scale:
    """Return the outcomes' range, cut into classes."""
    classes = arrays.whole_number(classes, "The number of classes", 1)
    return Scale(float(outcomes.min()), float(outcomes.max()), classes)
