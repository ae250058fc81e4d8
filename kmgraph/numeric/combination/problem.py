"""A choice among meshes, stated as deficits: how far each falls short of the best on offer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from kmgraph.numeric.arrays import NOISE, Flags, Floats, Indices

Criterion = Literal["deficit", "size", "cost"]

_FINEST_GRAIN = 1e-6


class Limits(NamedTuple):
    """The most that a set may have of each criterion, or what one set has."""

    deficit: float
    size: float
    cost: float

    def admit(self, other: Limits) -> bool:
        """Return whether `other` is within all three."""
        return all(used <= limit for used, limit in zip(other, self, strict=True))

    def but(self, criterion: Criterion, limit: float) -> Limits:
        """Return these limits with one replaced."""
        return self._replace(**{criterion: limit})


@dataclass(frozen=True, eq=False)
class Problem:
    """Meshes × open requirements. A set's deficit is the sum of its column minima.

    `start` is the deficit of the empty set, and no row exceeds it. Deficits are in units of
    coverage, except in the first `musts` columns: a missed must-have counts `PENALTY`, which no
    coverage makes up for. Row i is the caller's mesh `meshes[i]`.
    """

    deficits: Floats
    start: Floats
    cost: Floats
    meshes: Indices
    musts: int

    PENALTY = 2.0

    @classmethod
    def of(
        cls, covered: Floats, met: Flags, cost: Floats, owned: Indices, allowed: Flags
    ) -> Problem:
        """Return the problem of adding `allowed` meshes to the `owned` ones.

        `covered` holds each mesh's share of coverage in each requirement, and `met` has a column
        for each must-have. Whatever cannot improve on the owned meshes is left out.
        """
        worth = np.hstack((met * cls.PENALTY, covered))
        held = worth[owned].max(axis=0, initial=0)
        meshes = np.flatnonzero(allowed & (worth > held).any(axis=1))
        worth = worth[meshes]
        best = worth.max(axis=0, initial=0)
        columns = np.flatnonzero(best > held)
        start = (best - held)[columns]
        deficits = np.minimum(best[columns] - worth.take(columns, axis=1), start)
        return cls(deficits, start, cost[meshes], meshes, int((columns < met.shape[1]).sum()))

    def left(self, rows: list[int]) -> Floats:
        """Return the deficit of a set of rows in each column."""
        return self.deficits[rows].min(axis=0) if rows else self.start

    def measure(self, rows: list[int]) -> Limits:
        """Return the deficit, the size and the cost of a set of rows."""
        return Limits(float(self.left(rows).sum()), len(rows), float(self.cost[rows].sum()))

    def noise(self, criterion: Criterion, value: float) -> float:
        """Return the difference from `value` that still counts as a tie."""
        return NOISE * (value if criterion == "cost" else max(value, 1.0))

    def below(self, criterion: Criterion, value: float) -> float:
        """Return the limit that admits only sets which do better than `value`."""
        if criterion == "size":
            return value - 1
        grain = self._cost_grain if criterion == "cost" else self._deficit_grain
        return value - max(0.999 * grain, self.noise(criterion, value)) if value else -1.0

    @cached_property
    def _cost_grain(self) -> float:
        return _grain(self.cost)

    @cached_property
    def _deficit_grain(self) -> float:
        return _grain(np.append(self.deficits[:, self.musts :], self.start[self.musts :]))


def _grain(values: Floats) -> float:
    """Return a step of which all values are multiples, or 0. Sums then differ by whole steps.

    >>> _grain(np.array([0.0, 0.75, 0.5])), _grain(np.array([1.0, np.pi]))
    (0.25, 0.0)
    """
    largest = float(values.max(initial=0))
    rest = values[values > NOISE * largest]
    while len(rest) and (grain := float(rest.min())) > _FINEST_GRAIN * largest:
        rest = np.abs(values - np.rint(values / grain) * grain)
        rest = rest[rest > NOISE * largest]
        if not len(rest):
            return grain
    return 0.0
