"""The decomposition beside 500 gradient steps in NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric import decompose, similarity_matrix
from kmgraph.numeric.arrays import Floats

MESHES, CLASSES, FUNCTIONS = 1_000, 8, 120
_ROWS_IN_CACHE = 8


def run() -> Iterator[Comparison]:
    """Yield the time with the number of classes given, and with that number left to the data."""
    random = np.random.default_rng(0)
    planted = random.integers(CLASSES, size=MESHES)
    profiles = random.random((CLASSES, FUNCTIONS)) * (random.random((CLASSES, FUNCTIONS)) < 0.5)
    perfection = np.clip(profiles[planted] + random.normal(0, 0.1, (MESHES, FUNCTIONS)), 0, 1)
    similarity = similarity_matrix(perfection)

    start = random.random((CLASSES, MESHES))
    theirs, error = timed(lambda: _descend(similarity, start), runs=1, warm_up=False)
    peer = f"500 NumPy steps, Q = {error:.2f}"
    for classes, case, target in ((CLASSES, "8 classes", 50), (None, "number chosen", None)):
        ours, result = timed(partial(decompose, similarity, classes), runs=3)
        require(result.error <= error, "Q: ours is higher")
        require(adjusted_rand_score(planted, result.labels) >= 0.98, "the planted classes")
        case = f"Classes of 1,000 meshes, {case}, Q = {result.error:.2f}"
        yield Comparison(case, ours, peer, theirs, target)


def _descend(similarity: Floats, g: Floats) -> float:
    """Return Q after the paper's steps, of which any that raises Q is undone, halving the rate."""
    rate = 0.07
    error, gradient = _error_and_gradient(similarity, g)
    for _ in range(500):
        trial = np.clip(g - rate * gradient, 0, 1 - 1e-12)
        trial_error, trial_gradient = _error_and_gradient(similarity, trial)
        if trial_error > error:
            rate /= 2
        else:
            g, error, gradient = trial, trial_error, trial_gradient
    return error


def _error_and_gradient(similarity: Floats, g: Floats) -> tuple[float, Floats]:
    """Work in place on a few rows at a time, which is faster than one N × N × c array."""
    error, gradient = 0.0, np.empty_like(g)
    for low in range(0, MESHES, _ROWS_IN_CACHE):
        rows = slice(low, low + _ROWS_IN_CACHE)
        factors = g[:, rows, None] * g[:, None, :]
        np.subtract(1, factors, out=factors)
        product = factors.prod(axis=0)
        residual = similarity[rows] - 1 + product
        error += float(np.vdot(residual, residual))
        np.divide(residual * product, factors, out=factors)
        gradient[:, rows] = -4 * (factors @ g[:, :, None])[:, :, 0]
    return error, gradient
