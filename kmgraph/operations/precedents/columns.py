"""Between a table's named columns and the numbers that the methods see."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kmgraph.errors import InputError
from kmgraph.formats.sheets import amounts, cells
from kmgraph.model.attributes import shown
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import did_you_mean, fold, listed, nearest, quoted, tidy
from kmgraph.numeric.arrays import Floats
from kmgraph.numeric.case_table import Condition, Match

Value = float | str | None
Values = str | Sequence[str] | Mapping[str, Value]
"""What is known of a new case: entries such as "thickness=7.2", or a mapping. "?" is unknown."""

_LEAST_ROWS_TO_TELL, _MOSTLY = 8, 0.9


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
    def typed(cls, table: DataTable, given: Values) -> "Query":
        """Read what a user gave. Raises `InputError` for an unknown column or a faulty number."""
        codes, values, notices = np.full(len(table.columns), np.nan), dict[str, Value](), []
        for name, typed in entries(given, table.names):
            column = table.columns[at := table.position(name)]
            if column.name in values:
                raise InputError(f"{quoted(column.name)} is given twice.")
            if typed is None or is_blank(typed):
                continue
            value: Value
            if column.is_numeric:
                codes[at] = value = number_for(column.name, typed, column.unit)
            else:
                words, value = column.categories, tidy(shown(typed))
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
    def coded(cls, table: DataTable, codes: Floats) -> "Query":
        """Return the case that has these codes."""
        pairs = zip(table.columns, codes.tolist(), strict=True)
        return cls(codes, {c.name: value_of(c, code) for c, code in pairs if not math.isnan(code)})


def entries(given: Values, names: Sequence[str]) -> Iterator[tuple[str, Value]]:
    """Yield each name with its value. Either may hold "=", so the known `names` decide."""
    if isinstance(given, Mapping):
        yield from ((str(name), value) for name, value in given.items())
        return
    known = set(map(fold, names))
    for entry in [given] if isinstance(given, str) else given:
        signs = [at for at, character in enumerate(entry) if character == "="][: len(known) + 9]
        if not signs:
            raise InputError(f"Write {quoted(entry)} as NAME=VALUE.")
        at = next((at for at in signs[::-1] if fold(entry[:at]) in known), signs[0])
        yield entry[:at].strip(), entry[at + 1 :]


def is_blank(typed: Value) -> bool:
    """Say whether a value stands for "not known"."""
    if isinstance(typed, str):
        return amounts.is_missing(typed.strip())
    return typed is None or typed != typed


def number_for(name: str, typed: Value, unit: str = "") -> float:
    """Read a number as people type it. A unit or a currency must be the column's own."""
    text = typed.strip() if isinstance(typed, str) else str(typed)
    amount = amounts.amount_in(text)
    number = cells.number(amount.ungrouped(".") if amount else text)
    if number is None or not math.isfinite(number):
        raise InputError(f"{quoted(name)} needs a number, not {quoted(text)}.")
    stated = {word.removesuffix("s") for word in fold(unit).split()}
    for own in filter(None, amount[1:] if amount else ()):
        if own.removesuffix("s") not in stated:
            wanted = f"in {unit}" if unit else "without a unit"
            raise InputError(f"Give {quoted(name)} as a number {wanted}, not as {quoted(text)}.")
    return number


def value_of(column: DataColumn, code: float) -> Value:
    """Return the number or the word that a code stands for."""
    if math.isnan(code):
        return None
    return float(code) if column.is_numeric else column.categories[int(code)]


def figure(value: Value, digits: int = 4) -> str:
    """Return a value for reading, with a number cut to a few digits.

    >>> figure(181234.56), figure(0.60550001), figure(181234.56, 3), figure(None)
    ('181,200', '0.6055', '181,000', '?')
    """
    if value is None or isinstance(value, str):
        return value or "?"
    return shown(float(f"{value:.{digits}g}"))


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


def describing(table: DataTable, outcomes: Sequence[DataColumn], given: Values) -> DataTable:
    """Return the columns that describe the cases: not their outcomes, and not names or notes."""
    for name, value in entries(given, table.names):
        column = table.column(name)
        if not is_blank(value) and (column in outcomes or is_free_text(column)):
            what = "the outcome" if column in outcomes else "free text"
            raise InputError(f"{quoted(column.name)} is {what}, so it cannot describe a new case.")
    rest = table.without(column.name for column in outcomes)
    notes = [column.name for column in rest.columns if is_free_text(column)]
    if not (rest := rest.without(notes)).columns:
        names = listed([quoted(column.name) for column in outcomes])
        raise InputError(f"{table.name} has no column to learn from beside {names}.")
    said = (f"{quoted(name)} is left out: nearly every row has its own text." for name in notes)
    return replace(rest, notices=(*rest.notices, *said))


def is_free_text(column: DataColumn) -> bool:
    """Say whether nearly every row has words of its own, from which nothing can be learned."""
    filled = int((~column.missing).sum())
    return filled >= _LEAST_ROWS_TO_TELL and len(column.categories) >= _MOSTLY * filled
