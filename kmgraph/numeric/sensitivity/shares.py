"""What each requirement adds to a mesh's scores, and what it takes away."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.sensitivity.contest import Contest


@dataclass(frozen=True, eq=False)
class Parts:
    """Meshes × requirements. A row of shares adds up to the score, and of losses to 1 minus it.

    Coverage is lost only by falling short. Fit is also lost by an excess or on another layer.
    """

    fit: Floats
    coverage: Floats
    fit_lost: Floats
    coverage_lost: Floats


def parts(contest: Contest, meshes: ArrayLike) -> Parts:
    """Return each requirement's share of the scores of these meshes, and what it loses.

    Raises InputError for an index out of range.

    >>> from kmgraph.numeric import Occurrences
    >>> found = parts(Contest(Occurrences.from_matrix([[1.0, 0.25]]), [0, 1], [0.5, 0.5]), [0])
    >>> found.coverage.tolist(), found.coverage_lost.tolist()
    ([[0.5, 0.25]], [[0.0, 0.25]])
    """
    rows = arrays.indices(meshes, "Mesh indices", 0, len(contest.first) - 1).astype(np.int64)
    shares, losses = [], []
    for above, below in contest.ratios(rows):
        whole = below.sum(axis=0)
        shares.append((above / whole).T)
        losses.append((np.maximum(below - above, 0) / whole).T)
    return Parts(*shares, *losses)
