"""The columns of a table, as variables whose values are words."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Floats, Indices
from kmgraph.numeric.clouds import Cloud, JointCloud, generalise, soft_partition
from kmgraph.numeric.clouds.checks import Seed
from kmgraph.numeric.clouds.cloud import axes_of
from kmgraph.numeric.clouds.partition import assign

Word = str | int
"""The name of a cloud, or the code of a category."""

_LARGEST_CODE = 2**53


@dataclass(frozen=True)
class Variable:
    """One column, or several that joint clouds describe together, and its words.

    A column of numbers has `terms`, and a column of categories has `codes`. Rules name a variable
    by the first of its `columns`.
    """

    columns: tuple[int, ...]
    terms: Mapping[str, Cloud | JointCloud] = field(default_factory=dict)
    codes: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.terms) == bool(self.codes):
            raise InputError("A variable needs either terms or category codes.")
        if ({len(axes_of(cloud)) for cloud in self.terms.values()} or {1}) != {len(self.columns)}:
            raise InputError(f"The words of columns {self.columns} need one axis for each column.")

    @property
    def words(self) -> tuple[Word, ...]:
        """The names of the terms, or the codes."""
        return tuple(self.terms) or self.codes

    def values(self, table: Floats) -> Floats:
        """Return this variable's part of a table, or of one row."""
        return table[..., self.columns[0] if len(self.columns) == 1 else list(self.columns)]

    def assign(self, table: Floats, seed: Seed = None) -> Indices:
        """Return for each row the position of its word in `words`, or −1 if it has none."""
        values = np.ascontiguousarray(self.values(table))
        if self.terms:
            return assign(list(self.terms.values()), values, seed)
        codes = np.array(self.codes)
        order = np.argsort(codes)
        found = order.take(np.searchsorted(codes[order], values), mode="clip")
        return np.where(codes[found] == values, found, -1)

    def distance(self, word: Word, row: Floats, seed: Seed = None) -> float:
        """Return how many widths a row lies from a word. Another category is infinitely far."""
        if isinstance(word, str):
            return float(self.terms[word].distance(self.values(row), seed=seed))
        return 0.0 if self.values(row) == word else float("inf")

    def coarser(self) -> Variable:
        """Return the variable with its two closest terms synthesized, if it has more than two."""
        return Variable(self.columns, generalise(self.terms)) if len(self.terms) > 2 else self


def learn(table: Floats, column: int, words: int, *, category: bool) -> Variable | None:
    """Return a column's own words, or None if it has no two different values."""
    values = np.ascontiguousarray(table[:, column])
    known = values[~np.isnan(values)]
    if not len(known) or not np.ptp(known):
        return None
    if not category:
        return Variable((column,), soft_partition(known, words))
    name = f"The categories in column {column}"
    codes = arrays.indices(np.unique(known), name, -_LARGEST_CODE, _LARGEST_CODE)
    return Variable((column,), codes=tuple(codes.tolist()))
