"""The similarity of the rows of any table."""

from collections.abc import Container

import numpy as np

from kmgraph.numeric import machine
from kmgraph.numeric.arrays import Floats
from kmgraph.progress import Progress, silent

_CELLS_AT_ONCE = 1 << 16


def row_similarity(
    table: Floats, categories: Container[int], progress: Progress = silent
) -> Floats:
    """Return Gower's similarity of each two rows, or NaN where they fill no column in common.

    It is the mean, over the columns that both fill, of 1 − |difference| / the column's range. In
    the columns in `categories` it is 1 for equal codes and else 0. Every column must vary.

    >>> row_similarity(np.array([[0, 7], [1, 7], [4, 8.0]]), [1])[0].tolist()
    [1.0, 0.875, 0.0]
    """
    halved = table.T / 2  # The range of the largest numbers would overflow.
    ranges = np.nanmax(halved, axis=1) - np.nanmin(halved, axis=1)
    similarity = machine.square_of_zeros(len(table))
    known = (~np.isnan(table)).astype(np.float64)
    step = max(1, _CELLS_AT_ONCE // len(table))
    for low in range(0, len(table), step):
        progress("Comparing the rows", low, len(table))
        rows = slice(low, low + step)
        for column, values in enumerate(halved):
            apart = np.abs(values[rows, None] - values)
            alike = apart == 0 if column in categories else np.fmax(1 - apart / ranges[column], 0)
            similarity[rows] += alike
        with np.errstate(invalid="ignore"):
            similarity[rows] /= known[rows] @ known.T
    return similarity
