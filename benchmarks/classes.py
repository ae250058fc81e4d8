"""The decomposition beside 500 gradient steps in NumPy, and the classes of 100,000 meshes."""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric import cluster, decompose, similarity_matrix
from kmgraph.numeric.arrays import Floats, Indices

MESHES, CLASSES, FUNCTIONS = 1_000, 8, 120
MANY, SMALL_CLASSES = 100_000, (20, 100, 500)
_ROWS_IN_CACHE = 8


def run() -> Iterator[Comparison]:
    """Yield the time with the number of classes given, and with that number left to the data."""
    random = np.random.default_rng(0)
    planted = random.integers(CLASSES, size=MESHES)
    similarity = similarity_matrix(_meshes(planted, random))

    start = random.random((CLASSES, MESHES))
    theirs, error = timed(lambda: _descend(similarity, start), runs=1, warm_up=False)
    peer = f"500 NumPy steps, Q = {error:.2f}"
    for classes, case, target in ((CLASSES, "8 classes", 50), (None, "number chosen", None)):
        ours, result = timed(partial(decompose, similarity, classes), runs=3)
        require(result.error <= error, "Q: ours is higher")
        require(adjusted_rand_score(planted, result.labels) >= 0.98, "the planted classes")
        case = f"Classes of 1,000 meshes, {case}, Q = {result.error:.2f}"
        yield Comparison(case, ours, peer, theirs, target)

    for classes, case in ((CLASSES, "8 classes"), (None, "number chosen")):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, gigabytes, index = fresh.submit(_many, classes).result()
        require(index >= 0.95, "the planted classes")
        memory = f"{gigabytes:.2f} GB of 2{' MISSED' * (gigabytes > 2)}"
        case = f"Classes of 100,000 meshes, {case}, Rand index {index:.3f}, {memory}"
        yield Comparison(case, seconds, "one minute", 60, 1)


def _many(classes: int | None) -> tuple[float, float, float]:
    """Return the seconds, the process's peak memory in GB, and the adjusted Rand index."""
    random = np.random.default_rng(1)
    small = np.repeat(np.arange(len(SMALL_CLASSES)), SMALL_CLASSES)
    large = random.integers(len(SMALL_CLASSES), CLASSES, MANY - len(small))
    planted = random.permutation(np.concatenate([small, large]))
    perfection = _meshes(planted, random)
    seconds, result = timed(partial(cluster, perfection, classes), runs=1, warm_up=False)
    require(result.approximate, "whether the classes are approximate")
    for label in range(len(SMALL_CLASSES)):
        found = result.labels == np.bincount(result.labels[planted == label]).argmax()
        require(adjusted_rand_score(planted == label, found) >= 0.95, "a small class")
    # Unlike getrusage, this leaves out the memory of the process that started this one.
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(kilobytes) * 1024 / 1e9, adjusted_rand_score(planted, result.labels)


def _meshes(planted: Indices, random: np.random.Generator) -> Floats:
    profiles = random.random((CLASSES, FUNCTIONS)) * (random.random((CLASSES, FUNCTIONS)) < 0.5)
    return np.clip(profiles[planted] + random.normal(0, 0.1, (len(planted), FUNCTIONS)), 0, 1)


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
