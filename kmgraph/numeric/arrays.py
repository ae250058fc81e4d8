"""The array types of this package, and the checks that turn a caller's input into them."""

import operator
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kmgraph import limits
from kmgraph.errors import InputError, LimitError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
SmallInts = NDArray[np.int32]
Flags = NDArray[np.bool_]

NOISE = 1e-12
"""Two measures that differ by no more than this differ only by rounding."""


def numbers(values: Any, name: str, dimensions: int | None = None) -> NDArray[Any]:
    """Return `values` as an array of real numbers, without copying one that already is."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            if hasattr(values, "isna"):  # pandas has a missing value of its own.
                array = np.where(values.isna(), np.nan, array)
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        word = re.search("to float: (.{1,60})", str(error))
        found = f", but one value is {word[1]}" if word else ""
        raise InputError(f"{name} must be a rectangular array of numbers{found}.") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype.name}.")
    if dimensions is not None and array.ndim != dimensions:
        kind = "a list" if dimensions == 1 else "a matrix"
        raise InputError(f"{name} must be {kind} of numbers, but its shape is {array.shape}.")
    return array


def whole_number(value: Any, name: str, least: int) -> int:
    """Return `value` as an int that is at least `least`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}.") from None
    if number < least:
        raise InputError(f"{name} must be at least {least}, not {number}.")
    return number


def check_range(array: NDArray[Any], name: str, low: float, high: float) -> None:
    """Raise InputError, naming the first offender, unless all of `array` is in [low, high]."""
    if array.size and not (array.min() >= low and array.max() <= high):
        offender = array[~((array >= low) & (array <= high))].flat[0]
        raise InputError(f"{name} must be from {low} to {high}, but one is {offender}.")


def degrees(values: Any, name: str) -> Floats:
    """Return a list of numbers in [0, 1]."""
    array = numbers(values, name, 1)
    check_range(array, name, 0, 1)
    return np.ascontiguousarray(array, dtype=np.float64)


def indices(values: Any, name: str, low: int, high: int) -> NDArray[Any]:
    """Return a list of whole numbers in [low, high], in any integer type."""
    array = numbers(values, name, 1)
    if array.dtype.kind == "b":
        raise InputError(f"{name} must be whole numbers, not true or false.")
    check_range(array, name, low, high)
    if array.dtype.kind != "f":
        return array
    whole = array.astype(np.int64)
    if (whole != array).any():
        raise InputError(f"{name} must be whole numbers, but one is {array[whole != array][0]}.")
    return whole


def layer_numbers(values: Any) -> SmallInts:
    """Return a list of layers: whole numbers from 1 to `limits.LAYERS`."""
    array = numbers(values, "Layers", 1)
    if array.size and array.max() > limits.LAYERS:
        raise LimitError(f"A layer is {array.max()}; the limit is {limits.LAYERS:,}.")
    return np.ascontiguousarray(indices(array, "Layers", 1, limits.LAYERS), dtype=np.int32)


def check_lengths(**arrays: NDArray[Any]) -> None:
    """Raise InputError unless the arrays are equally long."""
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise InputError(f"These lists must be equally long, but {lengths}.")


def offsets(counts: NDArray[Any]) -> Indices:
    """Return where each of some consecutive runs starts, and where the last one ends.

    >>> offsets(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    starts = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def spans(starts: Indices, counts: Indices) -> Indices:
    """Return the positions in several runs, one run after the other.

    >>> spans(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    packed = offsets(counts)
    return np.repeat(starts - packed[:-1], counts) + np.arange(packed[-1])
