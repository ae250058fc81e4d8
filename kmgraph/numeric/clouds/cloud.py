"""Clouds in one and more dimensions, with their forward and conditional generators."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.clouds import checks
from kmgraph.numeric.clouds.checks import Seed

Shape = Literal["full", "half-down", "half-up", "any"]


class _Term(ABC):
    @abstractmethod
    def distance(self, values: ArrayLike, *, seed: Seed = None) -> Floats:
        """Return sqrt(−2 ln μ), which still tells far values apart where μ underflows."""

    def membership(self, values: ArrayLike, *, seed: Seed = None) -> Floats:
        """Return μ of each value: expected, or drawn if there is a `seed`. NaN gives NaN."""
        with np.errstate(over="ignore"):
            return np.exp(-(self.distance(values, seed=seed) ** 2) / 2)


@dataclass(frozen=True)
class Cloud(_Term):
    """A word for a number: μ(u) = exp(−(u − Ex)² / (2e²)), with e = |Normal(En, D)| for each drop.

    `centre` is Ex, `width` is En > 0 and `randomness` is D ≥ 0. A "half-down" cloud has μ = 1 below
    its centre, a "half-up" one above it, and "any" on both sides.

    >>> round(float(Cloud(20, 3).membership(23)), 6)
    0.606531
    """

    centre: float
    width: float
    randomness: float = 0.0
    shape: Shape = "full"

    def __post_init__(self) -> None:
        for name in ("centre", "width", "randomness"):
            object.__setattr__(self, name, checks.number(getattr(self, name), f"A cloud's {name}"))
        if self.width <= 0 or self.randomness < 0:
            raise InputError(
                "A cloud needs a width above 0 and a randomness of at least 0, "
                f"not {self.width} and {self.randomness}."
            )
        if self.shape not in get_args(Shape):
            shapes = ", ".join(get_args(Shape))
            raise InputError(f"A cloud's shape must be one of {shapes}, not {self.shape!r}.")

    @property
    def flat_below(self) -> bool:
        """Whether every value below the centre belongs fully."""
        return self.shape in ("half-down", "any")

    @property
    def flat_above(self) -> bool:
        """Whether every value above the centre belongs fully."""
        return self.shape in ("half-up", "any")

    def widths(self, shape: tuple[int, ...], *, seed: Seed = None) -> Floats:
        """Return an array of drawn widths, or without a seed of the width itself."""
        random = checks.generator(seed)
        if random is None:
            return np.broadcast_to(self.width, shape)
        return np.abs(random.normal(self.width, self.randomness, shape))

    def distance(self, values: ArrayLike, *, seed: Seed = None) -> Floats:
        """Return how many widths each value lies from full membership."""
        offsets = checks.measurements(values, "Values") - self.centre
        return self._slope(offsets, self.widths(offsets.shape, seed=seed))

    def drops(self, count: int, *, seed: int | np.random.Generator = 0) -> tuple[Floats, Floats]:
        """Return the values and memberships of `count` random drops: the forward generator."""
        count = arrays.whole_number(count, "The number of drops", 0)
        random = checks.source(seed)
        widths = self.widths((count,), seed=random)
        offsets = random.normal(0, widths)
        return self.centre + offsets, np.exp(-(self._slope(offsets, widths) ** 2) / 2)

    def span(self, memberships: ArrayLike, *, seed: Seed = None) -> tuple[Floats, Floats]:
        """Return the values below and above the centre that have each μ; infinite where flat."""
        reach = checks.reach(memberships)
        offsets = reach * self.widths(np.shape(reach), seed=seed)
        below, above = (np.where(f, np.inf, offsets) for f in (self.flat_below, self.flat_above))
        return self.centre - below, self.centre + above

    def _slope(self, offsets: Floats, widths: Floats) -> Floats:
        if self.flat_below:
            offsets = np.maximum(offsets, 0)
        if self.flat_above:
            offsets = np.minimum(offsets, 0)
        return np.abs(offsets) / widths


@dataclass(frozen=True)
class JointCloud(_Term):
    """A word for a point: a cloud on each axis, whose exponents add.

    A cloud of two axes may be turned anticlockwise about its centre by `angle` degrees. Points are
    arrays whose last dimension runs over the axes.

    >>> round(float(JointCloud((Cloud(0, 2), Cloud(0, 1)), 30).membership([1, 1])), 6)
    0.74064
    """

    axes: tuple[Cloud, ...]
    angle: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "axes", tuple(self.axes))
        if len(self.axes) < 2 or not all(isinstance(axis, Cloud) for axis in self.axes):
            raise InputError("A joint cloud needs a Cloud for each of two or more axes.")
        if checks.number(self.angle, "A cloud's angle") and len(self.axes) != 2:
            raise InputError(f"Only a cloud of two axes can be turned, not of {len(self.axes)}.")

    @property
    def centre(self) -> Floats:
        """The point in the middle."""
        return np.array([axis.centre for axis in self.axes])

    def distance(self, values: ArrayLike, *, seed: Seed = None) -> Floats:
        """Return how many widths each point lies from full membership."""
        points, random = checks.measurements(values, "Points"), checks.generator(seed)
        if points.shape[-1:] != (len(self.axes),):
            raise InputError(
                f"Points need {len(self.axes)} coordinates, but their shape is {points.shape}."
            )
        points = self._turned(points, -self.angle)
        parts = [axis.distance(points[..., k], seed=random) for k, axis in enumerate(self.axes)]
        distances: Floats = np.hypot.reduce(parts)
        return distances

    def drops(self, count: int, *, seed: int | np.random.Generator = 0) -> tuple[Floats, Floats]:
        """Return `count` random points, and the membership of each."""
        random = checks.source(seed)
        values, parts = zip(*(axis.drops(count, seed=random) for axis in self.axes), strict=True)
        return self._turned(np.column_stack(values), self.angle), np.prod(parts, axis=0)

    def contour(self, membership: float, count: int, *, seed: int = 0) -> Floats:
        """Return `count` drops of one membership. With no randomness they lie on an ellipse."""
        count = arrays.whole_number(count, "The number of drops", 0)
        random = checks.source(seed)
        offsets = random.normal(size=(count, len(self.axes)))
        reach = checks.reach(checks.number(membership, "The membership"))
        offsets *= reach / np.linalg.norm(offsets, axis=1, keepdims=True)
        for column, axis in zip(offsets.T, self.axes, strict=True):
            if axis.shape == "any":
                raise InputError("A cloud with an axis of any value has no closed contour.")
            if axis.shape != "full":
                column[:] = np.copysign(column, 1 if axis.flat_below else -1)
            column *= axis.widths((count,), seed=random)
        return self._turned(self.centre + offsets, self.angle)

    def projected(self) -> tuple[Cloud, ...]:
        """Return the cloud's shadow on each of the unturned axes."""
        if not self.angle:
            return self.axes
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return tuple(
            Cloud(
                own.centre,
                math.hypot(own.width * cos, other.width * sin),
                math.hypot(own.randomness * cos, other.randomness * sin),
            )
            for own, other in (self.axes, self.axes[::-1])
        )

    def _turned(self, points: Floats, angle: float) -> Floats:
        if not angle:
            return points
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        turned: Floats = self.centre + (points - self.centre) @ np.array([[cos, sin], [-sin, cos]])
        return turned


def axes_of(cloud: Cloud | JointCloud) -> tuple[Cloud, ...]:
    """Return a cloud of any dimension as one cloud for each unturned axis."""
    return (cloud,) if isinstance(cloud, Cloud) else cloud.projected()
