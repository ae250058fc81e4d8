"""Models without splits, which hold up where rows are few or noisy and columns are many."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.case_table import Table
from kmgraph.numeric.trees.polynomials import Basis
from kmgraph.numeric.trees.sample import Sample

Solver = Callable[[Floats, Floats], Floats]
"""Finds coefficients from centred rows × terms and a centred outcome."""

_PENALTIES = np.logspace(-8, 2, 41)
_MOST_SELECTED = 20
_FARTHEST_FACTOR = 1000


class Linear:
    """A weighted sum of the columns."""

    def __init__(self, sample: Sample, solver: Solver) -> None:
        self._table, self._basis = sample.table, Basis(sample, 1)
        terms = self._basis.expand(sample.table.values[sample.rows])[:, 1:]
        mean = sample.known.mean()
        slopes = solver(terms, sample.known - mean) if terms.size else np.empty(0)
        self._coefficients = np.concatenate(([mean], slopes))

    def predict(self, queries: ArrayLike) -> Floats:
        """Return an estimate for each row of `queries`."""
        return self._basis.expand(self._table.queries(queries)) @ self._coefficients


class PowerLaw:
    """A product of powers of the positive columns, and of a factor per unit of the others."""

    def __init__(self, sample: Sample) -> None:
        self._table = sample.table
        self._least = np.fmin.reduce(sample.table.values[sample.rows])
        self._positive = (self._least > 0) & ~sample.table.categorical
        table = Table(self._logarithms(sample.table.values), sample.table.categorical)
        logged = replace(sample, table=table, outcome=np.log(sample.outcome))
        self._linear = Linear(logged, ridge)
        reach = math.log(_FARTHEST_FACTOR)
        self._bounds = logged.known.min() - reach, logged.known.max() + reach

    def predict(self, queries: ArrayLike) -> Floats:
        """Return an estimate for each row of `queries`."""
        exponents = self._linear.predict(self._logarithms(self._table.queries(queries)))
        return np.asarray(np.exp(np.clip(exponents, *self._bounds)))

    def _logarithms(self, values: Floats) -> Floats:
        logged, at = values.copy(), self._positive
        logged[:, at] = np.log(np.maximum(values[:, at], self._least[at] / _FARTHEST_FACTOR))
        return logged


def ridge(terms: Floats, outcome: Floats) -> Floats:
    """Return ridge regression's coefficients, at the penalty with the least leave-one-out error."""
    left, singular, right = np.linalg.svd(terms, full_matrices=False)
    projected = left.T @ outcome
    damped = singular / (singular**2 + _PENALTIES[:, None] * terms.size)
    kept = damped * singular
    residuals = outcome - (kept * projected) @ left.T
    freedom = np.maximum(1 - 1 / len(outcome) - kept @ (left**2).T, 1e-12)
    best = ((residuals / freedom) ** 2).sum(axis=1).argmin()
    return np.asarray(right.T @ (damped[best] * projected))


def stepwise(terms: Floats, outcome: Floats) -> Floats:
    """Return least-squares coefficients for a few terms, and 0 for the others.

    Terms are added by what they explain, and the extended Bayesian information criterion says how
    many of them to keep.
    """
    rows, width = terms.shape
    rest, residuals = terms.copy(), outcome.copy()
    floor = max(1e-12 * float(outcome @ outcome), sys.float_info.min)
    chosen: list[int] = []
    costs = [rows * math.log(max(float(outcome @ outcome), floor))]
    for count in range(1, min(width, rows // 3, _MOST_SELECTED) + 1):
        lengths = (rest * rest).sum(axis=0)
        gains = (residuals @ rest) ** 2 / np.where(lengths > 1e-9, lengths, np.inf)
        if gains.max() <= floor:
            break
        chosen.append(int(gains.argmax()))
        direction = rest[:, chosen[-1]] / math.sqrt(lengths[chosen[-1]])
        residuals -= direction * (direction @ residuals)
        rest -= np.outer(direction, direction @ rest)
        penalty = count * math.log(rows) + 2 * math.log(math.comb(width, count))
        costs.append(rows * math.log(max(float(residuals @ residuals), floor)) + penalty)
    kept = chosen[: int(np.argmin(costs))]
    coefficients = np.zeros(width)
    coefficients[kept] = np.linalg.lstsq(terms[:, kept], outcome)[0]
    return coefficients
