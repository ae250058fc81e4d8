"""A new case, the past cases like it and the conditions on them, in a table's own names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kmgraph.errors import InputError
from kmgraph.formats.sheets.amounts import is_missing
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import did_you_mean, fold, nearest, quoted, tidy
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.case_table import Condition, Match
from kmgraph.operations.values import Value, Values, entries, figure, number_for


@dataclass(frozen=True, slots=True)
class Reason:
    """A past case's value in one column, and its `share` of the similarity to a new case.

    `likeness` runs from 0 to 1, and is None if the past case has no value.
    """

    column: str
    value: Value
    likeness: float | None
    share: float


@dataclass(frozen=True)
class Precedent:
    """A past case that resembles a new one. The `reasons` add up to its `similarity`."""

    name: str
    similarity: float
    outcome: dict[str, Value]
    reasons: tuple[Reason, ...]


@dataclass(frozen=True)
class Query:
    """A new case: a code or NaN for each column, and the known values as people read them."""

    codes: Floats
    values: dict[str, Value]
    notices: tuple[str, ...] = ()

    @classmethod
    def typed(cls, table: DataTable, given: Values) -> Query:
        """Read what a user gave. Raises `InputError` for an unknown column or a faulty number."""
        codes, values, notices = np.full(len(table.columns), np.nan), dict[str, Value](), []
        for name, typed in entries(given, table.names):
            column = table.columns[at := table.position(name)]
            if column.name in values:
                raise InputError(f"{quoted(column.name)} is given twice.")
            if is_missing(typed):
                continue
            value: Value
            if column.is_numeric:
                codes[at] = value = number_for(column, typed)
            else:
                words, value = column.categories, tidy(typed)
                places = {fold(word): place for place, word in enumerate(words)}
                codes[at] = places.get(fold(value), len(words))
                if fold(value) not in places:
                    notices.append(
                        f"No past case has the {column.name} {quoted(value)}."
                        + did_you_mean(nearest(value, words))
                    )
            values[column.name] = value
        in_order = {name: values[name] for name in table.names if name in values}
        return cls(codes, in_order, tuple(notices))

    @classmethod
    def coded(cls, table: DataTable, codes: Floats) -> Query:
        """Return the case that has these codes."""
        pairs = zip(table.columns, codes.tolist(), strict=True)
        return cls(codes, {c.name: value_of(c, code) for c, code in pairs if not math.isnan(code)})


def value_of(column: DataColumn, code: float) -> Value:
    """Return the number or the word that a code stands for."""
    if math.isnan(code):
        return None
    return float(code) if column.is_numeric else column.categories[int(code)]


def worded(table: DataTable, condition: Condition) -> str:
    """Return a condition as words."""
    column = table.columns[condition.column]
    parts = [f"not {column.categories[code]}" for code in condition.excludes]
    if condition.equals is not None:
        parts.append(column.categories[condition.equals])
    for words, bound in (("above", condition.above), ("at most", condition.at_most)):
        if bound is not None:
            parts.append(f"{words} {cut_figure(column, bound)}")
    unknown = " or not known" * bool(condition.or_missing and column.missing.any())
    return f"{column.name} is {' and '.join(parts)}{unknown}"


def cut_figure(column: DataColumn, cut: float) -> str:
    """Return a cut in as few digits as leave every case on its side."""

    def keeps_sides(digits: int) -> bool:
        return np.array_equal(column.codes > cut, column.codes > float(f"{cut:.{digits}g}"))

    return figure(cut, next(filter(keeps_sides, range(3, 15)), 15))


def precedent(
    table: DataTable, outcomes: Sequence[DataColumn], match: Match, query: Query
) -> Precedent:
    """Return a match under its name, with a reason for each value of the query."""
    reasons = (
        Reason(
            column.name,
            value_of(column, column.codes[match.row]),
            None if math.isnan(likeness) else likeness,
            share,
        )
        for column, likeness, share in zip(
            table.columns, match.likeness.tolist(), match.parts.tolist(), strict=True
        )
        if column.name in query.values
    )
    outcome = {column.name: value_of(column, column.codes[match.row]) for column in outcomes}
    return Precedent(table.rows[match.row], match.similarity, outcome, tuple(reasons))
