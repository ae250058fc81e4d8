"""The rows that a model learns from, and the classes of their outcomes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.case_table import Table, finite_or_missing


@dataclass(frozen=True, eq=False)
class Sample:
    """A table with an outcome for each row, and the rows and columns that may be learned from."""

    table: Table
    outcome: Floats
    rows: Indices
    columns: Indices

    @classmethod
    def checked(cls, table: ArrayLike, outcome: ArrayLike, categorical: ArrayLike) -> Sample:
        """Return a caller's table, to be learned from in the rows whose outcome is not NaN."""
        data = Table.checked(table, categorical)
        values = finite_or_missing(outcome, "The outcome", 1)
        arrays.check_lengths(table=data.values, outcome=values)
        rows = np.flatnonzero(~np.isnan(values))
        if not len(rows):
            raise InputError("No row has an outcome, so there is nothing to learn from.")
        return cls(data, values, rows, np.arange(len(data.categorical)))

    @property
    def known(self) -> Floats:
        """The outcomes of the rows."""
        return self.outcome[self.rows]


@dataclass(frozen=True)
class Scale:
    """The range from `low` to `high`, cut into equally wide classes.

    >>> Scale(0, 10, 5).classify([-1, 1.9, 2, 10]).tolist()
    [0, 0, 1, 4]
    """

    low: float
    high: float
    classes: int

    def classify(self, outcomes: ArrayLike) -> Indices:
        """Return each outcome's class, from 0. Those beyond the range get the nearest."""
        above = np.asarray(outcomes, dtype=np.float64) - self.low
        position = self.classes * above / ((self.high - self.low) or np.inf)
        return np.asarray(np.clip(np.floor(position), 0, self.classes - 1), dtype=np.int64)

    def midpoint(self, label: int) -> float:
        """Return the middle of a class."""
        return self.low + (label + 0.5) * (self.high - self.low) / self.classes
