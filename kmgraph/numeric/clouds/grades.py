"""Perfection degrees in words, and the degree that several evaluators' ratings amount to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.backward import moments
from kmgraph.numeric.clouds.cloud import Cloud
from kmgraph.numeric.clouds.partition import assign

GRADES: Mapping[str, Cloud] = MappingProxyType(
    {
        "basic": Cloud(0.4, 0.12, 0.012, "half-down"),
        "good": Cloud(0.7, 0.08, 0.008),
        "excellent": Cloud(0.9, 0.06, 0.006, "half-up"),
    }
)
"""The words for a perfection degree, which are a convention. Each one's level is its centre."""


@dataclass(frozen=True)
class Consensus:
    """What `count` ratings from `lowest` to `highest` amount to.

    `degree` is their mean and `grade` its word. `disagreement` is the width of their cloud, on the
    scale of a standard deviation, and 0 if all agree. `randomness` rises when a few stand apart.
    """

    degree: float
    grade: str
    disagreement: float
    randomness: float
    count: int
    lowest: float
    highest: float


def level_of(word: str) -> float:
    """Return the level that a grade stands for, whatever its case. Raises InputError.

    >>> level_of("Good")
    0.7
    """
    cloud = GRADES.get(str(word).strip().casefold())
    if cloud is None:
        raise InputError(f"{word!r} is no grade. Use a number, or one of {', '.join(GRADES)}.")
    return cloud.centre


def grade_of(degree: float) -> str:
    """Return the grade that fits a degree in [0, 1] best.

    >>> grade_of(0.85)
    'excellent'
    """
    best = assign(list(GRADES.values()), arrays.degrees([degree], "Degrees"))
    return list(GRADES)[int(best[0])]


def pool_ratings(ratings: Iterable[float | str | None]) -> Consensus:
    """Return the degree and disagreement of ratings, each a number in [0, 1] or a grade.

    None and NaN are abstentions. Raises InputError if nobody gave a rating.

    >>> pooled = pool_ratings([0.6, "good", 0.8, None])
    >>> round(pooled.degree, 3), round(pooled.disagreement, 3), pooled.count
    (0.7, 0.084, 3)
    """
    levels = [level_of(rating) if isinstance(rating, str) else rating for rating in ratings]
    given = checks.measurements([np.nan if x is None else x for x in levels], "Ratings", 1)
    known = arrays.degrees(given[~np.isnan(given)], "Ratings")
    if not len(known):
        raise InputError("There are no ratings to pool: give at least one.")
    degree, width, randomness = moments(known)
    degree = round(degree, 12)  # So that 0.6 and 0.8 meet a must-have at 0.7.
    lowest, highest = float(known.min()), float(known.max())
    return Consensus(degree, grade_of(degree), width, randomness, len(known), lowest, highest)
