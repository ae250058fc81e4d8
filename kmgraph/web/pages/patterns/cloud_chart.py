"""Clouds as curves and drops, in a box that is 100 wide and 100 high."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.clouds import Cloud
from kmgraph.operations.patterns.terms import Scale

_STEPS = 80
_DROPS = 70
_WIDTHS = np.linspace(-3, 3, 25)


@dataclass(frozen=True)
class Shape:
    """The SVG paths of a cloud's expected `curve` and of its `drops`."""

    curve: str
    drops: str


def shape_of(cloud: Cloud, low: float, high: float) -> Shape:
    """Return a cloud's paths between two values."""
    along = np.append(np.linspace(low, high, _STEPS), cloud.centre + cloud.width * _WIDTHS)
    along = np.unique(along.clip(low, high))
    values, memberships = cloud.drops(_DROPS)
    seen = (values >= low) & (values <= high)
    curve = "L".join(_points(along, cloud.membership(along), low, high))
    drops = "".join(f"M{point}h0" for point in _points(values[seen], memberships[seen], low, high))
    return Shape(f"M0 100L{curve}L100 100", drops)


def chart_of(scale: Scale) -> tuple[float, float, Sequence[Shape]]:
    """Return the ends of a column's axis, and the shape of each of its words."""
    ends = [end for term in scale.terms for end in term.span or ()]
    low, high = min(ends), max(ends)
    return low, high, [shape_of(term.cloud, low, high) for term in scale.terms if term.cloud]


def _points(values: Floats, memberships: Floats, low: float, high: float) -> list[str]:
    pairs = zip(100 * (values - low) / (high - low), 100 - 100 * memberships, strict=True)
    return [f"{x:.1f} {y:.0f}" for x, y in pairs]
