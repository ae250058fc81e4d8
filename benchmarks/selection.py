"""The best 10 of 100,000 meshes, beside SciPy's `cdist` on the target's columns.

SciPy reads a dense matrix, stored by mesh as usual or by function as suits it best. kmgraph reads
its occurrences, indexed by an earlier target. SciPy finds the fit only, kmgraph the coverage too.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric import Occurrences, rank, score
from kmgraph.numeric.arrays import Floats, Indices

MESHES, FUNCTIONS, POINTS, REQUIRED, TOP = 100_000, 512, 40, 40, 10


def run() -> Iterator[Comparison]:
    """Yield the time for one flat target, beside each way of storing SciPy's matrix."""
    random = np.random.default_rng(0)
    shape = MESHES, FUNCTIONS
    perfection = random.random(shape) * (random.random(shape) < POINTS / FUNCTIONS)
    base = Occurrences.from_matrix(perfection)
    function = random.choice(FUNCTIONS, REQUIRED, replace=False)
    level = random.uniform(0.2, 1, REQUIRED)

    def with_kmgraph() -> Indices:
        scores = score(base, function, level)
        return rank(scores.fit, scores.coverage, top=TOP)

    def with_scipy(matrix: Floats) -> Indices:
        distance = cdist(level[None], matrix[:, function], "braycurtis")[0]
        best = np.argpartition(distance, TOP)[:TOP]
        return best[np.argsort(distance[best])]

    ours, ranking = timed(with_kmgraph)
    for stored, matrix in (("mesh", perfection), ("function", np.asfortranarray(perfection))):
        theirs, expected = timed(partial(with_scipy, matrix))
        require(np.array_equal(ranking, expected), "the best meshes")
        peer = f"SciPy cdist, stored by {stored}"
        yield Comparison("Best 10 of 100,000 meshes, 40 points each", ours, peer, theirs, 5)
