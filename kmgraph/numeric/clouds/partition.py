"""Soft partitions: a few overlapping words that cover a column of numbers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.backward import moments
from kmgraph.numeric.clouds.checks import Seed
from kmgraph.numeric.clouds.cloud import Cloud, JointCloud, Shape

WORDS = {
    2: ("low", "high"),
    3: ("low", "middle", "high"),
    4: ("very low", "low", "high", "very high"),
    5: ("very low", "low", "middle", "high", "very high"),
}

_CUTS = 128
_REFINEMENTS = 100
_WIDTHS_TO_NEIGHBOUR = 6
"""A group of equal values gets a width that ends its cloud halfway to the next centre."""


def soft_partition(values: ArrayLike, words: int = 3) -> dict[str, Cloud]:
    """Return 2 to 5 words for some numbers, from low to high; fewer if fewer values differ.

    The values are split by k-means, each group gives a cloud, and the outer two are half clouds.
    NaN values are left out. Raises InputError unless two values differ.

    >>> {word: cloud.centre for word, cloud in soft_partition([1, 2, 5, 6, 10, 11]).items()}
    {'low': 1.5, 'middle': 5.5, 'high': 10.5}
    """
    given = checks.measurements(values, "Values", 1)
    words = word_count(words)
    line = np.sort(given[~np.isnan(given)])
    if not len(line) or line[0] == line[-1]:
        raise InputError("Words need at least two different values to tell apart.")
    groups = [moments(group) for group in np.split(line, _kmeans(line, words)[1:-1])]
    steps = np.diff([centre for centre, _, _ in groups])
    nearest = np.minimum(np.append(steps, np.inf), np.append(np.inf, steps))
    shapes: list[Shape] = ["full"] * len(groups)
    shapes[0], shapes[-1] = "half-down", "half-up"
    return {
        word: Cloud(centre, width or step / _WIDTHS_TO_NEIGHBOUR, randomness, shape)
        for word, (centre, width, randomness), step, shape in zip(
            WORDS[len(groups)], groups, nearest, shapes, strict=True
        )
    }


def word_count(words: int) -> int:
    """Return `words`, or raise InputError if there are no names for so many."""
    if arrays.whole_number(words, "The number of words", 2) not in WORDS:
        raise InputError(f"The number of words must be at most {max(WORDS)}, not {words}.")
    return int(words)


def assign(clouds: Sequence[Cloud | JointCloud], values: Floats, seed: Seed = None) -> Indices:
    """Return for each value the cloud where its membership is highest, or −1 if it is missing.

    With a seed, widths are drawn and ties fall at random. Without, the first of equals is taken.
    On a scale that rises from a half-down to a half-up cloud, only the two clouds around a value
    compete for it. Otherwise a wide "high" could claim a value below a narrow "middle".
    """
    random = checks.generator(seed)
    distances = np.array([cloud.distance(values, seed=random) for cloud in clouds])
    for k, (lower, upper) in enumerate(pairwise(_scale(clouds))):
        distances[k, values > upper] = distances[k + 1, values < lower] = np.inf
    least = distances.min(axis=0)
    tied = distances == least
    chosen = (tied if random is None else tied * (1 + random.random(tied.shape))).argmax(axis=0)
    return np.where(np.isnan(least), -1, chosen)


def _scale(clouds: Sequence[Cloud | JointCloud]) -> list[float]:
    """Return the centres of clouds that form a rising scale, and none of other clouds."""
    line = [cloud for cloud in clouds if isinstance(cloud, Cloud)]
    centres = [cloud.centre for cloud in line]
    is_scale = line and line[0].flat_below and line[-1].flat_above and centres == sorted(centres)
    return centres if is_scale else []


def _kmeans(line: Floats, groups: int) -> Indices:
    """Return the bounds of the runs of sorted values that scatter least about their means.

    Dynamic programming finds the best among a few hundred cuts, which is all of them for a short
    column, and Lloyd's steps then free the bounds from that grid.
    """
    scaled = (line - line[len(line) // 2]) / (line[-1] - line[0])
    sums = np.append(0, np.cumsum(scaled))
    cuts = np.flatnonzero(np.diff(line)) + 1
    if len(cuts) > 2 * _CUTS:
        by_rank = cuts[np.linspace(0, len(cuts) - 1, _CUTS).astype(np.int64)]
        by_value = np.searchsorted(line, np.linspace(line[0], line[-1], _CUTS))
        cuts = np.append(by_rank, by_value)
    cuts = np.unique(np.append(cuts, [0, len(line)]))
    lengths = cuts - cuts[:, None]
    squares = (sums[cuts] - sums[cuts, None]) ** 2
    gains = np.where(lengths > 0, squares / np.maximum(lengths, 1), -np.inf)
    best, choices = gains[0], []
    for _ in range(min(groups, len(cuts) - 1) - 1):
        totals = best[:, None] + gains
        choices.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
    path = [len(cuts) - 1]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    bounds: Indices = cuts[[0, *reversed(path)]]
    for _ in range(_REFINEMENTS):
        means = np.diff(sums[bounds]) / np.diff(bounds)
        moved = np.array([0, *np.searchsorted(scaled, (means[1:] + means[:-1]) / 2), len(line)])
        if (moved == bounds).all() or (np.diff(moved) <= 0).any():
            break
        bounds = moved
    return bounds
