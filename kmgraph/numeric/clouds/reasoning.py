"""Prediction from rules between words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.checks import Seed
from kmgraph.numeric.clouds.cloud import Cloud, JointCloud

ACTIVE_WIDTHS = 3.0
"""A rule is active within this distance of its condition, where μ is above 0.011."""


def predict(
    rules: Sequence[tuple[Cloud | JointCloud, Cloud]], value: ArrayLike, *, seed: Seed = None
) -> float:
    """Return what rules of the form (if, then) conclude from a value, or NaN if none is active.

    One active rule answers on the value's side of the centre, or at the centre if its condition
    is a joint cloud. Of several, the strongest two are interpolated.

    >>> predict([(Cloud(10, 2), Cloud(100, 20))], 13)
    130.0
    """
    given, random = checks.measurements(value, "The value"), checks.generator(seed)
    distances = [condition.distance(given, seed=random) for condition, _ in rules]
    if any(np.ndim(distance) for distance in distances):
        raise InputError(f"Predict from one value at a time, not from {given.shape} of them.")
    sides = [float(np.sign(given - c.centre)) if isinstance(c, Cloud) else 0.0 for c, _ in rules]
    return conclude([then for _, then in rules], np.array(distances), sides, random)[0]


def conclude(
    conclusions: Sequence[Cloud], distances: Floats, sides: Sequence[float], seed: Seed
) -> tuple[float, list[int]]:
    """Return the answer of rules whose conditions lie at `distances`, and the rules that gave it.

    With s = sqrt(−2 ln μ), two drops y on the sides that face each other give
    (y1·s2 + y2·s1) / (s1 + s2).
    """
    random = checks.generator(seed)

    def drop(rule: int, side: float) -> float:
        cloud = conclusions[rule]
        return float(cloud.centre + side * distances[rule] * cloud.widths((), seed=random))

    strongest = np.argsort(distances, kind="stable")[:2].tolist()
    active = [rule for rule in strongest if distances[rule] <= ACTIVE_WIDTHS]
    if not active:
        return float("nan"), active
    first = conclusions[active[0]]
    if len(active) == 1:
        side = sides[active[0]] if first.shape == "full" else first.flat_below - first.flat_above
        return drop(active[0], side), active
    facing = float(np.sign(conclusions[active[1]].centre - first.centre))
    y1, y2 = drop(active[0], facing), drop(active[1], -facing)
    s1, s2 = distances[active].tolist()
    return (y1 * s2 + y2 * s1) / (s1 + s2) if s1 + s2 else (y1 + y2) / 2, active
