"""The nearest equivalence matrix beside SciPy's average linkage and the transitive closure.

The peers are faster and less exact, so the targets are errors and time limits. Each row's case
says whether its targets were met.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from benchmarks.timing import Comparison, require, timed
from kmgraph.numeric import similarity_matrix
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.equivalence import nearest_equivalence

_LEAST_BELOW_CLOSURE = 0.7


def uniform(items: int, seed: int) -> Floats:
    """Return similarities that are drawn independently."""
    pairs = np.random.default_rng(seed).random(items * (items - 1) // 2)
    return squareform(pairs) + np.eye(items)


def clustered(items: int, seed: int) -> Floats:
    """Return the similarities of noisy copies of a few prototypes with 16 scores."""
    random = np.random.default_rng(seed)
    prototypes = random.random((max(3, round(items**0.5 / 1.5)), 16))
    copies = prototypes[random.integers(len(prototypes), size=items)]
    return similarity_matrix(np.clip(copies + random.normal(0, 0.15, copies.shape), 0, 1))


def run() -> Iterator[Comparison]:
    """Yield the slowest time and the mean errors for each size and kind of matrix."""
    nearest_equivalence(uniform(30, 0))
    for kind in (uniform, clustered):
        yield _compared([kind(18, seed) for seed in range(2)], kind.__name__, seconds=15)
        below = 0.03 if kind is uniform else 0
        yield _compared([kind(50, seed) for seed in range(10)], kind.__name__, below=below)
        yield _compared([kind(200, 0)], kind.__name__)
        yield _compared([kind(2_000, 0)], kind.__name__, seconds=60)


def _compared(matrices: list[Floats], kind: str, seconds: int = 0, below: float = 0) -> Comparison:
    items, measured = len(matrices[0]), []
    for matrix in matrices:
        ours, tree = timed(partial(nearest_equivalence, matrix), runs=1, warm_up=False)
        theirs, average = timed(partial(_linkage_error, matrix, "average"), runs=1)
        closure = _linkage_error(matrix, "single")
        error = np.square(matrix - tree.matrix()).sum() / 2
        reported = tree.error, tree.average_error, tree.closure_error
        require(np.allclose(reported, (error, average, closure)), "the errors of the trees")
        require(error <= average * (1 + 1e-9), "the error: ours is higher")
        measured.append((ours, theirs, 1 - error / average, 1 - error / closure, tree.optimal))
    times, peer_times, gains, closure_gains, proofs = np.array(measured).T

    parts = [f"{gains.mean():z.1%} below average linkage"]
    if below:
        parts[0] += _verdict(f"{below:.0%}", gains.mean() >= below)
    if items >= 50:
        met = closure_gains.min() >= _LEAST_BELOW_CLOSURE
        verdict = _verdict(f"{_LEAST_BELOW_CLOSURE:.0%}", met)
        parts.append(f"at least {closure_gains.min():.0%} below the closure{verdict}")
    else:
        parts.append(f"{proofs.sum():.0f} proved optimal{_verdict('all', proofs.all())}")
    if seconds:
        parts.append(f"slowest run{_verdict(f'{seconds} s', times.max() <= seconds)}")
    case = f"Family tree of {items:,}, {len(matrices)} {kind}: {'; '.join(parts)}"
    return Comparison(case, times.max(), "SciPy's average linkage", peer_times.max())


def _linkage_error(matrix: Floats, method: str) -> float:
    distances = squareform(1 - matrix, checks=False)
    return float(np.square(cophenet(linkage(distances, method)) - distances).sum())


def _verdict(target: str, met: bool) -> str:
    return f" ({target} {'met' if met else 'MISSED'})"
