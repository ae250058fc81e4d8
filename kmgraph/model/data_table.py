"""A table to learn from: named rows, and columns of numbers or of words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kmgraph.errors import InputError
from kmgraph.model.names import did_you_mean, fold, natural_order, nearest, quoted

Kind = Literal["data", "module", "function", "attribute"]

_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class DataColumn:
    """Numbers as float64 with NaN for missing, or words as objects with None for missing.

    `unit` is what stood beside the numbers. `kind` says what a column of a base's table is.
    """

    name: str
    values: NDArray[Any]
    unit: str = ""
    kind: Kind = "data"

    @classmethod
    def of_words(cls, name: str, words: Sequence[str | None], kind: Kind = "data") -> DataColumn:
        """Return a column in which words that differ only in case or spaces are spelt alike.

        >>> DataColumn.of_words("Metal", ["Brass", None, "brass"]).values.tolist()
        ['Brass', None, 'Brass']
        """
        first: dict[str, str] = {}
        spelt = {w: w and first.setdefault(fold(w), w) for w in dict.fromkeys(words)}
        return cls(name, np.array([spelt[word] or None for word in words], object), kind=kind)

    @property
    def is_numeric(self) -> bool:
        """Whether it holds numbers."""
        return self.values.dtype.kind == "f"

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """Its distinct words in natural order, or nothing if it holds numbers."""
        words = () if self.is_numeric else set(self.values.tolist()) - {None}
        return tuple(sorted(words, key=lambda word: (natural_order(word), word)))

    @cached_property
    def codes(self) -> NDArray[np.float64]:
        """Its numbers, or each word's place among `categories`, with NaN for missing."""
        if self.is_numeric:
            return self.values
        places = {word: place for place, word in enumerate(self.categories)}
        return np.array([places.get(word, np.nan) for word in self.values], np.float64)

    @property
    def missing(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        return np.isnan(self.codes)


@dataclass(frozen=True, eq=False)
class DataTable:
    """Equally long columns, no two with one name. `notices` say what reading it had to decide."""

    name: str
    rows: tuple[str, ...]
    columns: tuple[DataColumn, ...]
    notices: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns."""
        return tuple(column.name for column in self.columns)

    def position(self, name: str) -> int:
        """Return the place of a column, whatever its case. Raises `InputError` with the nearest."""
        name = str(name)  # A DataFrame's columns may be numbered.
        for place, column in enumerate(self.columns):
            if fold(column.name) == fold(name):
                return place
        hint = did_you_mean(nearest(name, self.names))
        if not hint and 0 < len(self.columns) <= _MOST_LISTED:
            hint = f" It has {', '.join(map(quoted, self.names))}."
        raise InputError(f"{self.name} has no column {quoted(name)}.{hint}")

    def column(self, name: str) -> DataColumn:
        """Return a column, found as by `position`."""
        return self.columns[self.position(name)]

    def only(self, names: Iterable[str]) -> DataTable:
        """Return the table with these columns, in this order."""
        return replace(self, columns=tuple(dict.fromkeys(map(self.column, names))))

    def without(self, names: Iterable[str]) -> DataTable:
        """Return the table without these columns."""
        unwanted = set(map(self.column, names))
        return replace(self, columns=tuple(c for c in self.columns if c not in unwanted))

    def codes(self) -> NDArray[np.float64]:
        """Return the columns' `codes` as rows × columns."""
        codes = np.array([column.codes for column in self.columns], np.float64)
        return np.ascontiguousarray(codes.reshape(len(self.columns), len(self.rows)).T)

    @property
    def categorical(self) -> list[int]:
        """The places of the columns of words."""
        return [place for place, column in enumerate(self.columns) if not column.is_numeric]


def numbered_apart(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, with a number after each that an earlier one has taken.

    >>> numbered_apart(["Die", "Punch", "die"])
    ('Die', 'Punch', 'die (2)')
    """
    counts: dict[str, int] = {}
    result = []
    for name in names:
        key, own = fold(name), name
        while fold(own) in counts:
            counts[key] += 1
            own = f"{name} ({counts[key]})"
        counts[fold(own)] = 1
        result.append(own)
    return tuple(result)
