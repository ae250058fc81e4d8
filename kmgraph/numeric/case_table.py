"""What `rough_sets` and `trees` share: a table of past cases, conditions on it, and likeness."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from kmgraph import display
from kmgraph.errors import InputError
from kmgraph.numeric import arrays
from kmgraph.numeric.arrays import Flags, Floats, Indices

Measure = Literal["ratio", "range"]
"""How alike two numbers are: min / max, or 1 − distance / the range of column and query."""

_LARGEST = 1e100


@dataclass(frozen=True)
class Condition:
    """What the value in one column must be.

    A number must be above `above` and at most `at_most`. A category must be `equals`, and none of
    `excludes`. None sets no bound. A missing value passes only if `or_missing`.
    """

    column: int
    above: float | None = None
    at_most: float | None = None
    equals: int | None = None
    excludes: tuple[int, ...] = ()
    or_missing: bool = False

    def __str__(self) -> str:
        signs = [(">", self.above), ("≤", self.at_most), ("=", self.equals)]
        signs += [("≠", category) for category in self.excludes]
        text = " and ".join(f"x{self.column} {s} {v:.6g}" for s, v in signs if v is not None)
        return f"({text} or missing)" if self.or_missing else text

    def holds(self, values: Floats) -> Flags:
        """Return which of some values of this column pass."""
        passes = np.ones(len(values), dtype=np.bool_)
        if self.above is not None:
            passes &= values > self.above
        if self.at_most is not None:
            passes &= values <= self.at_most
        if self.equals is not None:
            passes &= values == self.equals
        for category in self.excludes:
            passes &= values != category
        passes[np.isnan(values)] = self.or_missing
        return passes


@dataclass(frozen=True, eq=False)
class Match:
    """A row of the table and its similarity to a query, in [0, 1].

    `parts` gives each column's share of the similarity, and adds up to it. `likeness` gives each
    column's own likeness in [0, 1], or NaN where the row or the query has no value.
    """

    row: int
    similarity: float
    parts: Floats
    likeness: Floats


def match_table(matches: Sequence[Match]) -> display.Table:
    """Return a row for each match, with each column's part in its similarity."""
    parts = (f"Part of x{column}" for column in range(len(matches[0].parts) if matches else 0))
    return ("Row", "Similarity", *parts), ([m.row, m.similarity, *m.parts] for m in matches)


@dataclass(frozen=True, eq=False)
class Table:
    """Rows × columns of numbers, with NaN where one is missing, and which columns hold codes."""

    values: Floats
    categorical: Flags

    @classmethod
    def checked(cls, table: ArrayLike, categorical: ArrayLike) -> Table:
        """Return a copy of a caller's table. `categorical` lists column numbers."""
        values = finite_or_missing(table, "The table", 2)
        if not values.size:
            raise InputError("The table is empty: it needs at least one row and one column.")
        width = values.shape[1]
        flags = np.zeros(width, dtype=np.bool_)
        flags[arrays.indices(categorical, "The categorical columns", 0, width - 1)] = True
        result = cls(values, flags)
        result._check_codes(values, "The table")
        return result

    def queries(self, queries: ArrayLike, dimensions: int = 2) -> Floats:
        """Return a caller's rows, or with `dimensions=1` a single row, checked to fit the table."""
        values = finite_or_missing(queries, "The query", dimensions)
        if values.shape[-1] != len(self.categorical):
            raise InputError(
                f"The query has {values.shape[-1]} values, but the table has "
                f"{len(self.categorical)} columns. Give NaN for a value that is not known."
            )
        self._check_codes(values, "The query")
        return values

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each column, or NaN if it has none."""
        return np.fmin.reduce(self.values), np.fmax.reduce(self.values)

    def most_similar(
        self, query: Floats, rows: Indices, weights: Floats, measure: Measure, top: int
    ) -> tuple[Match, ...]:
        """Return the `top` of some rows, best first, and in the order given where they tie.

            S = n / (k + l − n) · Σ β_a q_a

        The query knows k columns, the row l, and both know n. Over these n the weights β are
        scaled to a sum of 1, or made equal if all are 0.
        """
        values = self.values[rows]
        likeness = self._likeness(query, values, measure)
        shared = ~np.isnan(likeness)
        either = (~np.isnan(values) | ~np.isnan(query)).sum(axis=1)
        parts = shared * weights
        unweighted = ~parts.any(axis=1)
        parts[unweighted] = shared[unweighted]
        divisor = parts.sum(axis=1) * either
        parts *= (shared.sum(axis=1) / np.where(divisor > 0, divisor, 1))[:, None]
        parts *= np.fmax(likeness, 0)
        scores = np.minimum(parts.sum(axis=1), 1)
        return tuple(
            Match(int(rows[at]), float(scores[at]), parts[at].copy(), likeness[at].copy())
            for at in np.argsort(-scores.round(12), kind="stable")[:top]
        )

    def _likeness(self, query: Floats, values: Floats, measure: Measure) -> Floats:
        likeness: Floats
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if measure == "ratio":
                likeness = np.minimum(values, query) / np.maximum(values, query)
            else:
                low, high = np.fmin(self.bounds[0], query), np.fmax(self.bounds[1], query)
                likeness = np.maximum(1 - np.abs(values - query) / (high - low), 0)
        codes = self.categorical
        likeness[:, codes] = 0 * (values[:, codes] - query[codes]) ** 2
        likeness[values == query] = 1
        return likeness

    def _check_codes(self, values: Floats, name: str) -> None:
        wrong = np.argwhere(self.categorical & (values % 1 > 0))
        if len(wrong):
            raise InputError(
                f"{name} has {values[tuple(wrong[0])]} in column {wrong[0][-1]}, which is "
                "categorical. Code its categories as whole numbers."
            )


def finite_or_missing(values: ArrayLike, name: str, dimensions: int | None) -> Floats:
    """Return a copy of `values` in which each is NaN, or a number that can safely be squared."""
    array = arrays.numbers(values, name, dimensions).astype(np.float64, order="C")
    if (beyond := np.abs(array) > _LARGEST).any():
        offender = array[beyond].flat[0]
        fault = "too large to compute with" if math.isfinite(offender) else "not finite"
        raise InputError(f"{name} holds {offender}, which is {fault}. Give NaN if it is missing.")
    return array


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    """Raise InputError unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
