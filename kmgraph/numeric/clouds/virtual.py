"""Clouds made from others: floating ones fill gaps, and synthesized ones generalise."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.interpolate import LinearNDInterpolator
lazy from scipy.spatial import QhullError

from kmgraph.errors import InputError
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.cloud import Cloud, JointCloud, Shape, axes_of

_SHAPES: dict[tuple[bool, bool], Shape] = {
    (False, False): "full",
    (True, False): "half-down",
    (False, True): "half-up",
    (True, True): "any",
}


def floating[C: Cloud | JointCloud](clouds: Sequence[C], at: ArrayLike) -> C:
    """Return a cloud centred `at` a place between others, with interpolated width and randomness.

    Joint clouds are interpolated within a Delaunay triangle of their centres. Raises InputError
    outside the centres' hull, or if the centres enclose no area.

    >>> floating([Cloud(14, 1, 0.5), Cloud(18, 2, 1.5)], 15)
    Cloud(centre=15.0, width=1.25, randomness=0.75, shape='full')
    """
    axes = _alike(clouds)
    centres = np.array([[axis.centre for axis in own] for own in axes])
    sizes = np.array([[(axis.width, axis.randomness) for axis in own] for own in axes])
    place = np.atleast_1d(checks.measurements(at, "The place"))
    if place.shape != centres.shape[1:]:
        raise InputError(f"The place needs {centres.shape[1]} coordinates, not {place.size}.")
    found = _interpolated(centres, sizes, place)
    if np.isnan(found).any():
        raise InputError(f"A floating cloud must lie between the others' centres, not at {place}.")
    made = [Cloud(u, width, max(d, 0)) for u, (width, d) in zip(place, found, strict=True)]
    return _like(clouds[0], made)


def synthesize[C: Cloud | JointCloud](first: C, second: C) -> C:
    """Return the cloud of "first or second", weighing each by its area up to where they cross.

        En_i' = En_i · Φ(|Ex2 − Ex1| / (En1 + En2))        En = En1' + En2'

    Joint clouds are projected and merged axis by axis. A flat side stays flat.
    """
    return _like(first, [_merged(*pair) for pair in zip(*_alike([first, second]), strict=True)])


def generalise[C: Cloud | JointCloud](
    terms: Mapping[str, C], pair: tuple[str, str] | None = None
) -> dict[str, C]:
    """Return the terms with a `pair` of them, or the two that overlap most, synthesized.

    Repeating it climbs a hierarchy of words up to "any".

    >>> list(generalise({"low": Cloud(0, 1), "middle": Cloud(2, 1), "high": Cloud(9, 1)}))
    ['low or middle', 'high']
    """
    axes = dict(zip(terms, _alike(list(terms.values())), strict=True))
    if pair is None:
        pairs = list(combinations(terms, 2))
        if isinstance(next(iter(terms.values())), Cloud):
            in_line = sorted(terms, key=lambda word: axes[word][0].centre)
            pairs = list(pairwise(in_line))
        pair = min(
            pairs,
            key=lambda two: math.hypot(*map(_apart, axes[two[0]], axes[two[1]], strict=True)),
        )
    if len(set(pair) & set(terms)) != 2:
        raise InputError(f"Name two of the words {', '.join(terms)}, not {pair}.")
    first, second = pair
    merged = synthesize(terms[first], terms[second])
    name = "any" if len(terms) == 2 else f"{first} or {second}"
    return dict(
        (name, merged) if word == first else (word, cloud)
        for word, cloud in terms.items()
        if word != second
    )


def _alike(clouds: Sequence[Cloud | JointCloud]) -> list[tuple[Cloud, ...]]:
    axes = [axes_of(cloud) for cloud in clouds]
    if len(axes) < 2 or len(set(map(len, axes))) > 1:
        raise InputError("This needs two or more clouds with the same number of axes.")
    return axes


def _like[C: Cloud | JointCloud](model: C, axes: list[Cloud]) -> C:
    made = axes[0] if len(axes) == 1 else JointCloud(tuple(axes))
    assert isinstance(made, type(model))
    return made


def _apart(first: Cloud, second: Cloud) -> float:
    return abs(first.centre - second.centre) / (first.width + second.width)


def _merged(first: Cloud, second: Cloud) -> Cloud:
    total = first.width + second.width
    share = first.width / total  # Both areas are cut by the same factor, which cancels here.
    return Cloud(
        share * first.centre + (1 - share) * second.centre,
        total * NormalDist().cdf(_apart(first, second)),
        share * first.randomness + (1 - share) * second.randomness,
        _SHAPES[first.flat_below or second.flat_below, first.flat_above or second.flat_above],
    )


def _interpolated(centres: Floats, sizes: Floats, place: Floats) -> Floats:
    """Return each axis's width and randomness at `place`, or NaN outside the centres' hull."""
    if len(place) == 1:
        order = np.argsort(centres[:, 0])
        line = centres[order, 0]
        return np.array([np.interp(place, line, y, np.nan, np.nan) for y in sizes[order, 0].T]).T
    try:
        return np.asarray(LinearNDInterpolator(centres, sizes)(place[None])[0], dtype=np.float64)
    except QhullError:
        raise InputError("The clouds' centres enclose no area: add one off their line.") from None
