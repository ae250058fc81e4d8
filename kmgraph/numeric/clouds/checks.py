"""The checks on measurements, memberships and seeds that all cloud methods share."""

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats

Seed = int | np.random.Generator | None
"""Where drawn widths come from. None draws nothing, and uses each cloud's expected curve."""

_LARGEST = 1e150
"""Sums of squares of larger values would overflow."""


def source(seed: int | np.random.Generator) -> np.random.Generator:
    """Return the source of random numbers that `seed` stands for."""
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(arrays.whole_number(seed, "The seed", 0))


def generator(seed: Seed) -> np.random.Generator | None:
    """Return the source of drawn widths, or None where none are drawn."""
    return None if seed is None else source(seed)


def measurements(values: ArrayLike, name: str, dimensions: int | None = None) -> Floats:
    """Return finite numbers, among which NaN stands for a missing one."""
    array = arrays.numbers(values, name, dimensions).astype(np.float64, copy=False)
    if (vast := np.abs(array) > _LARGEST).any():
        raise InputError(f"{name} must be within ±{_LARGEST}, but one is {array[vast].flat[0]}.")
    return array


def number(value: float, name: str) -> float:
    """Return one finite number."""
    array = measurements(value, name)
    if array.ndim or np.isnan(array):
        raise InputError(f"{name} must be one number, not {value!r}.")
    return float(array)


def reach(memberships: ArrayLike) -> Floats:
    """Return sqrt(−2 ln μ): how many widths from the centre each membership lies."""
    array = measurements(memberships, "Memberships")
    if (faulty := ~((array > 0) & (array <= 1))).any():
        raise InputError(f"Memberships must be above 0 and at most 1, not {array[faulty].flat[0]}.")
    widths: Floats = np.sqrt(np.abs(2 * np.log(array)))
    return widths
