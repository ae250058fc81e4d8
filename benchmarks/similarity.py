"""The similarity matrix beside SciPy, scikit-learn and faiss, which can do only the one-layer case.

Our time runs from the caller's matrix to the full square, checks included. SciPy is timed to its
condensed triangle of distances only, and faiss to its L1 distances, from a matrix in float32.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric import Occurrences, similarity_matrix
from kmgraph.numeric.arrays import Floats

MESHES = 4_000
REPEATED = 0.05


def run() -> Iterator[Comparison]:
    """Yield the dense and the sparse case, each plain and then with layers and repeats."""
    random = np.random.default_rng(0)
    dense = random.random((MESHES, 512))
    ours, result = timed(lambda: similarity_matrix(dense))
    scipy_time = _scipy(dense, result)
    yield Comparison("Similarity, dense 4,000 × 512", ours, "SciPy pdist", scipy_time, 15)
    yield Comparison("The same, in float64", ours, "faiss L1, float32", _faiss(dense, result), 2)
    yield _uneven(dense, ours, random)

    thin = random.random((MESHES, 2_000)) * (random.random((MESHES, 2_000)) < 0.04)
    rows = sparse.csr_array(thin)
    ours, result = timed(lambda: similarity_matrix(rows))
    peers = {"SciPy pdist": _scipy(thin, result), "scikit-learn": _scikit_learn(rows, result)}
    peer = min(peers, key=peers.__getitem__)
    yield Comparison("Similarity, 4% of 4,000 × 2,000", ours, peer, peers[peer], 100)
    yield _uneven(thin, ours, random)


def _scipy(perfection: Floats, ours: Floats) -> float:
    seconds, distances = timed(lambda: pdist(perfection, "braycurtis"), runs=1, warm_up=False)
    require(np.abs(1 - squareform(distances) - ours).max() < 1e-12, "the similarities")
    return seconds


def _faiss(perfection: Floats, ours: Floats) -> float:
    import faiss

    single, totals = perfection.astype(np.float32), perfection.sum(axis=1)
    seconds, distances = timed(
        lambda: faiss.pairwise_distances(single, single, faiss.METRIC_L1), runs=3
    )
    theirs = 1 - distances / np.add.outer(totals, totals)
    require(np.abs(theirs - ours).max() < 1e-5, "the similarities")
    return seconds


def _scikit_learn(rows: sparse.csr_array[np.float64], ours: Floats) -> float:
    def similarities() -> Floats:
        totals: Floats = rows.sum(axis=1)
        distances = pairwise_distances(rows, metric="manhattan")
        return np.asarray(1 - distances / np.add.outer(totals, totals))

    seconds, theirs = timed(similarities, runs=1, warm_up=False)
    require(np.abs(theirs - ours).max() < 1e-12, "the similarities")
    return seconds


def _uneven(perfection: Floats, plain_seconds: float, random: np.random.Generator) -> Comparison:
    """Give every occurrence its own layer, and 5% of them a second occurrence."""
    mesh, function = np.nonzero(perfection)
    again = random.random(len(mesh)) < REPEATED
    mesh, function = np.append(mesh, mesh[again]), np.append(function, function[again])
    layer, values = random.integers(2, 7, len(mesh)), random.random(len(mesh))
    base = Occurrences.from_entries(mesh, function, layer, values, (MESHES, perfection.shape[1]))
    seconds, result = timed(lambda: similarity_matrix(base))
    for a, b in random.integers(MESHES, size=(20, 2)):
        require(abs(result[a, b] - _by_assignment(base, a, b)) < 1e-12, "repeated functions")
    case = "The same, uneven layers, 5% repeated"
    return Comparison(case, seconds, "our plain case", plain_seconds, 0.25)


def _by_assignment(base: Occurrences, a: int, b: int) -> float:
    v, w = base.take([a]), base.take([b])
    shared = np.minimum.outer(v.layer, w.layer) * np.minimum.outer(v.perfection, w.perfection)
    shared *= np.equal.outer(v.function, w.function)
    best = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return float(2 * best / (v.layer @ v.perfection + w.layer @ w.perfection))
