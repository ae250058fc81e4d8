"""The backward generator: the cloud that some values, or drops, came from."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.cloud import Cloud, JointCloud

_HIGHEST_USABLE = 0.99
"""Nearer the top of the curve, a drop says too little about the width."""


def fit_cloud(values: ArrayLike, memberships: ArrayLike | None = None) -> Cloud:
    """Return the cloud of some values, or of drops if their memberships are given.

        from values    En = sqrt(π/2) · mean |u − Ex|      D² = max(0, variance − En²)
        from drops     En and D are the mean and deviation of |u − Ex| / sqrt(−2 ln μ)

    Ex is the mean. NaN values are left out. Raises InputError without two distinct usable values.

    >>> cloud = fit_cloud([14, 19, 20, 20, 21, 26])
    >>> cloud.centre, round(cloud.width, 6), round(cloud.randomness, 6)
    (20.0, 2.9244, 2.499577)
    """
    given = checks.measurements(values, "Values", 1)
    known = usable = ~np.isnan(given)
    if memberships is not None:
        degrees = checks.measurements(memberships, "Memberships", 1)
        arrays.check_lengths(values=given, memberships=degrees)
        reach = np.ones(len(given))
        reach[known] = checks.reach(degrees[known])
        usable = known & (degrees <= _HIGHEST_USABLE)
    if not usable.any() or not np.ptp(given[usable]):
        which = "" if memberships is None else f" with memberships up to {_HIGHEST_USABLE}"
        raise InputError(f"A cloud needs at least two different values{which}.")
    if memberships is None:
        return Cloud(*moments(given[known]))
    centre = given[known].mean()
    widths = np.abs(given[usable] - centre) / reach[usable]
    return Cloud(centre, widths.mean(), widths.std(ddof=1))


def fit_joint_cloud(points: ArrayLike) -> JointCloud:
    """Return the unturned cloud of some points, one in each row, fitted axis by axis."""
    return JointCloud(tuple(map(fit_cloud, checks.measurements(points, "Points", 2).T)))


def moments(values: Floats) -> tuple[float, float, float]:
    """Return Ex, En and D of one or more known values. Equal values have no width."""
    if not np.ptp(values):
        return float(values[0]), 0.0, 0.0
    centre = float(values.mean())
    width = math.sqrt(math.pi / 2) * float(np.abs(values - centre).mean())
    return centre, width, math.sqrt(max(0.0, float(values.var(ddof=1)) - width**2))
