"""Cuts through a tree that is given by the levels between neighbouring leaves."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import NOISE

_MOST_GROUPS = 30


def runs(gaps: ArrayLike, level: float) -> list[slice]:
    """Return the runs of leaves that hold together at `level`: the λ-cut.

    >>> [(run.start, run.stop) for run in runs([0.9, 0.3], 0.9)]
    [(0, 2), (2, 3)]
    """
    cut = arrays.degrees([level], "The level of a cut")[0]
    ends = np.flatnonzero(np.append(gaps, -1) < cut - NOISE) + 1
    return [slice(*run) for run in pairwise([0, *ends.tolist()])]


def clearest_cut(gaps: ArrayLike) -> float:
    """Return a round level in a wide stretch that gives the same 2 to 30 groups.

    A stretch counts by the leaves outside its largest group, so that one outlier does not decide.
    The stretch in which all leaves stand alone is taken only if there is no other.

    >>> clearest_cut([0.9, 0.31, 0.82])
    0.6
    """
    levels = np.sort(gaps)[:_MOST_GROUPS]
    if not len(levels) or np.ptp(levels) <= NOISE:
        levels = np.array([levels.max(initial=0), 1])
    sizes = ([run.stop - run.start for run in runs(gaps, level)] for level in levels[1:])
    best = (np.diff(levels) * [sum(own) - max(own) for own in sizes]).argmax()
    low, high = levels[best : best + 2].tolist()
    rounded = (round((low + high) / 2, digits) for digits in range(1, 12))
    return float(next((cut for cut in rounded if low + NOISE < cut < high), high))
