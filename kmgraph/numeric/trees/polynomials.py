"""Polynomials in standardised columns, fitted by least squares."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.trees.sample import Sample

_RIDGE = 1e-6
_MOST_CATEGORIES = 30
_FARTHEST = 1e6


class Basis:
    """The terms of a polynomial: 1, the products of numeric columns, and a flag per category.

    A missing value counts as the column's mean. Only a column's commonest categories get a flag.
    """

    def __init__(self, sample: Sample, degree: int) -> None:
        values = sample.table.values[np.ix_(sample.rows, sample.columns)]
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        coded = sample.table.categorical[sample.columns]
        self._numeric = sample.columns[varies & ~coded]
        flags = []
        for at in np.flatnonzero(varies & coded):
            own = values[:, at]
            codes, counts = np.unique(own[~np.isnan(own)], return_counts=True)
            commonest = codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
            flags += [(sample.columns[at], code) for code in commonest]
        self._flagged = np.array([column for column, _ in flags], dtype=np.int64)
        self._codes = np.array([code for _, code in flags])
        raw = self._raw(sample.table.values[sample.rows])
        self._mean = np.nanmean(raw, axis=0)
        self._spread = np.maximum(np.nanstd(raw, axis=0), np.finfo(np.float64).tiny)
        self._spread[len(self._numeric) :] = 0.5
        self._products = [
            np.array(list(combinations_with_replacement(range(len(self._numeric)), power)))
            for power in range(2, degree + 1)
            if len(self._numeric)
        ]

    def expand(self, values: Floats) -> Floats:
        """Return rows × terms. The first term is 1."""
        with np.errstate(over="ignore"):
            standard = np.nan_to_num((self._raw(values) - self._mean) / self._spread)
        standard = np.clip(standard, -_FARTHEST, _FARTHEST)
        products = [standard[:, factors].prod(axis=2) for factors in self._products]
        return np.column_stack([np.ones(len(values)), standard, *products])

    def _raw(self, values: Floats) -> Floats:
        coded = values[:, self._flagged]
        flags = np.where(np.isnan(coded), np.nan, coded == self._codes)
        return np.column_stack([values[:, self._numeric], flags])


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A coefficient for each term of a basis, and the bounds within which its value is trusted."""

    coefficients: Floats
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def fitted(cls, terms: Floats, outcome: Floats) -> Polynomial:
        """Return the least-squares fit, trusted for one range beyond the outcomes on each side."""
        mean, low, high = outcome.mean(), outcome.min(), outcome.max()
        coefficients = solve(terms.T @ terms, terms.T @ (outcome - mean))
        coefficients[0] += mean
        return cls(coefficients, 2 * low - high, 2 * high - low)

    def __call__(self, terms: Floats) -> Floats:
        """Return the value for each row of terms."""
        return np.minimum(np.maximum(terms @ self.coefficients, self.low), self.high)


def solve(gram: Floats, moments: Floats) -> Floats:
    """Return the coefficients from one or many sets of normal equations, with a slight ridge."""
    # The second part keeps the ridge from being rounded away beside an outlier's high powers.
    ridged = gram + np.eye(gram.shape[-1]) * (_RIDGE + 1e-13 * gram)
    return np.asarray(np.linalg.solve(ridged, moments[..., None])[..., 0], dtype=np.float64)
