"""The models that cross-validation chooses among, each with settings that follow the sample."""

from dataclasses import replace
from typing import Literal, Protocol, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.trees.classification import class_tree, scale_of
from kmgraph.numeric.trees.linear import Linear, PowerLaw, ridge, stepwise
from kmgraph.numeric.trees.regression import STEPS, forest, model_tree, relevance
from kmgraph.numeric.trees.sample import Sample
from kmgraph.numeric.trees.tree import Node, Tree

Model = Literal[
    "median",
    "regression-tree",
    "shannon-tree",
    "possibilistic-tree",
    "stepwise",
    "linear",
    "power-law",
    "linear-tree",
    "cubic-tree",
    "forest",
    "quadratic-forest",
]
"""From the easiest to explain to the hardest. `docs/estimate.md` describes each."""

_LEAST_ROWS: dict[Model, int] = {
    "linear-tree": 30,
    "forest": 30,
    "cubic-tree": 60,
    "quadratic-forest": 60,
}
_SPLIT_COLUMNS, _LINEAR_COLUMNS, _CURVED_COLUMNS = 30, 6, 3
_MOST_LEAVES = 100


class Predictor(Protocol):
    """A fitted model."""

    def predict(self, queries: ArrayLike) -> Floats:
        """Return an estimate for each row of `queries`."""


def eligible(sample: Sample) -> list[Model]:
    """Return the models that are worth trying on a sample, the median apart."""
    return [
        model
        for model in get_args(Model)[1:]
        if len(sample.rows) >= _LEAST_ROWS.get(model, 0)
        and (model != "power-law" or sample.known.min() > 0)
    ]


class Fitter:
    """Fits any model to one sample. Trees use only the columns that matter most in its rows."""

    def __init__(self, sample: Sample, classes: int, seed: int) -> None:
        self._sample, self._classes, self._seed = sample, classes, seed
        self.relevance = relevance(sample)

    def fit(self, model: Model) -> Predictor:
        """Return a model, fitted."""
        sample, rows = self._sample, len(self._sample.rows)
        least = rows // _MOST_LEAVES
        wide, narrow = self._best(_SPLIT_COLUMNS), self._best(_CURVED_COLUMNS)
        match model:
            case "median":
                root = Node(None, (), 0, None, sample.rows, float(np.median(sample.known)))
                return Tree(sample.table, (root,))
            case "regression-tree":
                return model_tree(sample, 0, max(least, 2), cautious=True)
            case "shannon-tree" | "possibilistic-tree":
                scale = scale_of(sample.known, self._classes)
                if model == "shannon-tree":
                    return class_tree(wide, scale, "shannon", "weighted", least_rows=least)
                return class_tree(wide, scale, "possibilistic", "sum", least_rows=least)
            case "stepwise":
                return Linear(sample, stepwise)
            case "linear":
                return Linear(sample, ridge)
            case "power-law":
                return PowerLaw(sample)
            case "linear-tree":
                return model_tree(self._best(_LINEAR_COLUMNS), 1, max(least, 10), cautious=True)
            case "cubic-tree":
                return model_tree(narrow, 3, max(least, 20))
            case "forest":
                tries = max(len(wide.columns) * STEPS // 6, 3)
                return forest(wide, 0, max(2 * least, 3), 12, tries, self._seed)
            case "quadratic-forest":
                return forest(narrow, 2, max(least, 10), 30, 3, self._seed)

    def _best(self, count: int) -> Sample:
        columns = np.sort(np.argsort(-self.relevance, kind="stable")[:count])
        return replace(self._sample, columns=columns)
