"""Model trees, which learn the outcome itself, and forests of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.display import Brief
from kmgraph.errors import LimitError
from kmgraph.numeric import arrays, machine
from kmgraph.numeric.arrays import Flags, Floats, Indices
from kmgraph.numeric.trees.growth import Splits, grow
from kmgraph.numeric.trees.polynomials import Basis, Polynomial, solve
from kmgraph.numeric.trees.sample import Sample
from kmgraph.numeric.trees.tree import Tree

STEPS = 10
"""A node tries the thresholds that cut each column's range into this many parts."""

_MOST_TERMS = 100
_BATCH_CELLS = 2_000_000
_EXPLAINED = 1e-12


@dataclass(frozen=True)
class Forest(Brief):
    """Trees whose estimates are averaged."""

    trees: tuple[Tree, ...]

    def predict(self, queries: ArrayLike) -> Floats:
        """Return an estimate for each row of `queries`, in which NaN is a missing value."""
        return np.asarray(np.mean([tree.predict(queries) for tree in self.trees], axis=0))


class Squares:
    """Judges a split by the share of a node's squared residuals that its two sides leave.

    If `cautious`, a split must lower them by more than the best of as many random splits would.
    """

    def __init__(self, sample: Sample, degree: int, *, cautious: bool = False) -> None:
        self.basis = Basis(sample, degree) if degree else None
        self._terms = self.basis.expand(sample.table.values) if self.basis else None
        self._outcome, self._cautious = sample.outcome, cautious
        self._residuals = np.zeros(len(sample.outcome))

    def leaf(self, rows: Indices) -> tuple[float, Polynomial | None, bool]:
        """Return the rows' mean and polynomial, and whether it fits them exactly.

        The residuals are kept for scoring the splits of these rows.
        """
        outcome = self._outcome[rows]
        mean = float(outcome[0] + (outcome - outcome[0]).sum() / len(rows))
        residuals = centred = outcome - mean
        polynomial = None
        if self._terms is not None:
            polynomial = Polynomial.fitted(self._terms[rows], outcome)
            residuals = outcome - self._terms[rows] @ polynomial.coefficients
        self._residuals[rows] = residuals
        return mean, polynomial, bool(residuals @ residuals <= _EXPLAINED * (centred @ centred))

    def scores(self, rows: Indices, left: Flags) -> Floats:
        """Return the share of the squared residuals that each split leaves."""
        residuals = self._residuals[rows]
        if self._terms is None:
            sizes = left.sum(axis=1)
            explained = (left @ residuals) ** 2 * len(rows) / (sizes * (len(rows) - sizes))
        else:
            terms = self._terms[rows]
            size = max(_BATCH_CELLS // (terms.shape[1] * max(terms.shape)), 1)
            batches = (left[start : start + size] for start in range(0, len(left), size))
            explained = np.concatenate([_explained(terms, residuals, part) for part in batches])
        return np.asarray(1 - explained / (residuals @ residuals))

    def accepts(self, rows: int, score: float, splits: int) -> bool:
        """Return whether a split that leaves this share is worth making."""
        terms = 1 if self._terms is None else self._terms.shape[1]
        chance = 2 * (terms + math.log(splits)) / max(rows - 2 * terms, 1)
        return not self._cautious or score < math.exp(-chance)


def _explained(terms: Floats, residuals: Floats, left: Flags) -> Floats:
    """Return the squares that a polynomial on each side of each split explains."""
    sides = terms.T * np.array((left, ~left))[:, :, None]
    moments = sides @ residuals
    return np.asarray((solve(sides @ terms, moments) * moments).sum(axis=(0, 2)))


def relevance(sample: Sample) -> Floats:
    """Return the share of the outcome's variance that each column's best split explains."""
    shares = np.zeros(len(sample.table.categorical))
    judge = Squares(sample, 0)
    splits = Splits.offered(sample, sample.rows, STEPS, len(sample.rows) // 50)
    if not judge.leaf(sample.rows)[2] and len(splits.columns):
        scores = splits.scored(judge, np.arange(len(splits.columns)))
        np.maximum.at(shares, splits.columns, 1 - scores)
    return shares


def model_tree(
    sample: Sample,
    degree: int,
    least_rows: int,
    *,
    cautious: bool = False,
    most_depth: int | None = None,
) -> Tree:
    """Return the model tree of a checked sample."""
    judge = Squares(sample, degree, cautious=cautious)
    nodes = grow(sample, judge, STEPS, least_rows, most_depth=most_depth)
    return Tree(sample.table, nodes, basis=judge.basis)


def forest(
    sample: Sample, degree: int, least_rows: int, trees: int, tries: int, seed: int
) -> Forest:
    """Return the forest of a checked sample."""
    judge, draw = Squares(sample, degree), (np.random.default_rng(seed), tries)
    grown = (grow(sample, judge, STEPS, least_rows, draw=draw) for _ in range(trees))
    return Forest(tuple(Tree(sample.table, nodes, basis=judge.basis) for nodes in grown))


def grow_model_tree(
    table: ArrayLike,
    outcome: ArrayLike,
    *,
    categorical: ArrayLike = (),
    degree: int = 3,
    least_rows: int = 20,
) -> Tree:
    """Return a tree with a polynomial of `degree` in each leaf of at least `least_rows` rows.

    `table`, `outcome` and `categorical` are as for `learn_estimator`. Raises InputError if no row
    has an outcome or an argument cannot be used, and LimitError if there would be too many terms.

    >>> tree = grow_model_tree([[x] for x in range(9)], [x * x for x in range(9)], degree=2)
    >>> tree.predict([[2.5]]).round(3).tolist()
    [6.25]
    """
    checked = _checked(table, outcome, categorical, degree, least_rows)
    with machine.serial_blas():
        return model_tree(*checked)


def grow_forest(
    table: ArrayLike,
    outcome: ArrayLike,
    *,
    categorical: ArrayLike = (),
    degree: int = 2,
    least_rows: int = 10,
    trees: int = 30,
    tries: int = 3,
    seed: int = 0,
) -> Forest:
    """Return `trees` model trees, whose nodes each take the best of `tries` random splits.

    The other arguments and the errors are those of `grow_model_tree`.
    """
    checked = _checked(table, outcome, categorical, degree, least_rows)
    trees = arrays.whole_number(trees, "The number of trees", 1)
    tries = arrays.whole_number(tries, "The number of splits to try", 1)
    with machine.serial_blas():
        return forest(*checked, trees, tries, arrays.whole_number(seed, "The seed", 0))


def _checked(
    table: ArrayLike, outcome: ArrayLike, categorical: ArrayLike, degree: int, least_rows: int
) -> tuple[Sample, int, int]:
    sample = Sample.checked(table, outcome, categorical)
    degree = arrays.whole_number(degree, "The degree", 0)
    numeric = int((~sample.table.categorical).sum())
    if (terms := math.comb(numeric + degree, degree)) > _MOST_TERMS:
        raise LimitError(
            f"A polynomial of degree {degree} in {numeric} columns has {terms:,} terms; "
            f"the limit is {_MOST_TERMS}. Use a lower degree or fewer columns."
        )
    return sample, degree, arrays.whole_number(least_rows, "The least number of rows", 1)
