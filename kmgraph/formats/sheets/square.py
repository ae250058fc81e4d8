"""A square matrix of similarities, whole or as one triangle, with or without names."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kmgraph.errors import InputError
from kmgraph.formats.sheets import amounts, cells
from kmgraph.formats.sheets.data import filled_rows, is_figure
from kmgraph.formats.sheets.data_columns import plain_numbers
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.scores import Key, Scale, explain_broken
from kmgraph.formats.sheets.vocabulary import Heading, heading, names_total
from kmgraph.model.names import fold, quoted

Square = tuple[tuple[str, ...], NDArray[np.float64]]

_ROUNDING = 1e-9
_MOST_FAULTS = 20
_ROWS_SEARCHED = 60


def square_on(grid: Grid, options: SheetOptions) -> Square:
    """Return the names and the full matrix on a sheet. Unnamed items are numbered from 1."""
    rows, key, report = filled_rows(grid), Key(options), Report()
    left = min(texts.index(next(filter(None, texts))) for texts in map(grid.rows.__getitem__, rows))
    header, body = _split(grid, rows, left, options)
    # A row or a column of totals or notes has no counterpart on the other side.
    down_side = {fold(grid.rows[row][left]) for row in body}
    across_side = set(map(fold, header or ()))
    body = [row for row in body if not _is_extra(grid.rows[row][left], across_side)]
    header = header and [
        "" if at > left and _is_extra(text, down_side) else text for at, text in enumerate(header)
    ]
    firsts = [grid.rows[row][left] for row in body]
    labelled = not all(is_figure(text) or amounts.is_missing(text) for text in firsts) or (
        header is not None and (not header[left] or header[left + 1 :][: len(body)] == firsts)
    )
    used = [c for c in range(left + labelled, len(grid.rows[0])) if header is None or header[c]]
    down = [cells.name(text) for text in firsts] if labelled else []
    across = [cells.name(header[column]) for column in used] if header else []
    if not down and not across:
        down = [str(number + 1) for number in range(len(body))]
    down, across = down or across, across or down
    if not body or len(down) != len(body) or len(used) > len(across):
        raise _not_square(grid.title, len(body), len(used))
    names = _names(grid.title, down, across)
    place = {fold(name): at for at, name in enumerate(names)}
    columns = [place[fold(name)] for name in across[: len(used)]]
    matrix = np.full((len(names), len(names)), np.nan)
    for row, name in zip(body, down, strict=True):
        matrix[place[fold(name)], columns] = _degrees(grid, row, used, key, report)
    if report.problems:
        raise report.error(grid.file)
    is_whole = not np.isnan(matrix[:1, 1:2]).any() and not np.isnan(matrix[1:2, :1]).any()
    if len(down) != len(across) and len(names) > 2 and is_whole:
        raise _not_square(grid.title, len(down), len(across))
    row_of = {place[fold(name)]: row for name, row in zip(down, body, strict=True)}
    column_of = dict(zip(columns, used, strict=True))

    def locate(first: int, second: int) -> str:
        if first in row_of and second in column_of:
            return grid.at_cell(row_of[first], column_of[second])
        return grid.title

    return completed(grid.file, names, matrix, locate)


def _is_extra(name: str, opposite: set[str]) -> bool:
    return fold(name) not in opposite and (names_total(name) or heading(name) is Heading.NOTES)


def _heads(grid: Grid, rows: Sequence[int], left: int) -> bool:
    """Whether the first of these rows names the others, though some names may be numbers."""
    corner, *across = (text for at, text in enumerate(grid.rows[rows[0]][left:]) if text or not at)
    if is_figure(corner) or set(across) != {
        grid.rows[row][left] for row in rows[1:][: len(across)]
    }:
        return False
    # A matrix without names, and with nothing on its diagonal, mirrors its first row too.
    is_data = len(corner) < 2 and any(0 < (cells.number(text) or 0) < 1 for text in across)
    return bool(across) and not is_data


def _split(
    grid: Grid, rows: list[int], left: int, options: SheetOptions
) -> tuple[list[str] | None, list[int]]:
    """Return the row of names, if there is one, and the rows of the matrix."""

    def has_figures(row: int) -> bool:
        return any(map(is_figure, filter(None, grid.rows[row])))

    start = next((at for at, row in enumerate(rows[:_ROWS_SEARCHED]) if has_figures(row)), None)
    if start is None:
        raise InputError(f"{grid.title} holds no similarities. They are numbers from 0 to 1.")
    first = grid.rows[rows[start]][left:]
    above = [row for row in rows[:start] if sum(map(bool, grid.rows[row][left + 1 :])) > 0]
    header = max(reversed(above), key=lambda row: -grid.rows[row].count(""), default=None)
    if options.header_row is not None and options.header_row - 1 in rows:
        header = options.header_row - 1
    else:
        named = (
            rows[at] for at in range(len(rows[:_ROWS_SEARCHED])) if _heads(grid, rows[at:], left)
        )
        header = next(named, header)
    names = set(map(fold, grid.rows[header])) if header is not None else set()
    body = [
        row
        for at, row in enumerate(rows)
        if (header is None or row > header)
        and (
            any(grid.rows[row][left + 1 :])
            or is_figure(grid.rows[row][left])
            or fold(grid.rows[row][left]) in names
            or (
                header is None
                and at == start - 1
                and not is_figure(first[0])
                and not any(first[2:])
                and cells.number(first[1]) != 1
            )
        )
    ]
    return None if header is None else grid.rows[header], body


def _names(where: str, down: Sequence[str], across: Sequence[str]) -> list[str]:
    """Return all names. A triangle without its diagonal may lack one name on each side."""
    for names in (down, across):
        seen = set()
        for name in names:
            if not name or fold(name) in seen:
                fault = f"{quoted(name)} stands twice" if name else "a row has no name"
                raise InputError(f"{where}: {fault}. Give each row and column a name of its own.")
            seen.add(fold(name))
    rows, columns = ([fold(name) for name in names] for names in (down, across))
    if set(rows) == set(columns):
        return list(down)
    if rows[: len(columns) - 1] == columns[1:] and len(rows) <= len(columns):
        return [across[0], *down]
    if columns[: len(rows) - 1] == rows[1:] and len(columns) <= len(rows):
        return [down[0], *across]
    if rows[:-1] == columns or columns[:-1] == rows:
        return list(down if len(down) > len(across) else across)
    lone = next(name for name in (*down, *across) if fold(name) not in set(rows) & set(columns))
    raise InputError(
        f"{where} is not a similarity matrix, which has the same names down and across: "
        f"{quoted(lone)} is only on one side."
    )


def _degrees(
    grid: Grid, row: int, columns: Sequence[int], key: Key, report: Report
) -> NDArray[np.float64]:
    texts = [grid.rows[row][column] for column in columns]
    if key.scale == Scale() and (values := plain_numbers(texts, ".")) is not None:
        return values
    values = np.full(len(texts), np.nan)
    for at, text in enumerate(texts):
        if (number := cells.number(text)) is not None:
            span = key.scale.high - key.scale.low
            values[at] = number if cells.is_share(text) else (number - key.scale.low) / span
        elif not (amounts.is_missing(text) or fold(text) == "x" or report.problems[_MOST_FAULTS:]):
            cause = explain_broken(text) or f"{cells.quote(text)} is not a number."
            report.fail(grid.at_cell(row, columns[at]), cause)
    return values


def completed(
    title: str,
    names: Sequence[str],
    matrix: NDArray[np.float64],
    locate: Callable[[int, int], str],
) -> Square:
    """Return a matrix with its other triangle and its diagonal filled in, where they are NaN.

    A triangle of nothing but zeros counts as empty. Raises `InputError` unless the result is
    symmetric, from 0 to 1, and 1 on its diagonal.
    """
    if matrix.shape != (len(names), len(names)):
        raise _not_square(title, *matrix.shape)
    given, report = matrix.copy(), Report()
    upper = np.triu(np.ones(matrix.shape, np.bool_), 1)
    for half in (upper, upper.T):
        if not np.nan_to_num(given[half]).any() and not np.isnan(given[half.T]).any():
            given[half] = np.nan
    full = np.where(np.isnan(given), given.T, given)
    np.fill_diagonal(full, np.nan_to_num(full.diagonal(), nan=1))
    outside = (given < -_ROUNDING) | (given > 1 + _ROUNDING)
    faults = [
        (outside, "is {0:g}, outside 0 to 1. Correct it, or give the range with --scale."),
        (np.isnan(full) & upper, "is not given. Fill in one whole triangle."),
        ((abs(full - full.T) > _ROUNDING) & upper, "is {0:g} here and {1:g} opposite. Keep one."),
        (
            np.diag(abs(full.diagonal() - 1) > _ROUNDING) & ~outside,
            "is {0:g}, not 1. If these are distances, give 1 minus each.",
        ),
    ]
    for wrong, message in faults:
        for first, second in np.argwhere(wrong)[:_MOST_FAULTS].tolist():
            other = "itself" if first == second else quoted(names[second])
            said = message.format(full[first, second], full[second, first])
            report.fail(
                locate(first, second), f"the similarity of {quoted(names[first])} to {other} {said}"
            )
    if report.problems:
        raise report.error(title)
    np.fill_diagonal(full, 1)
    return tuple(names), np.clip(np.where(upper, full, full.T), 0, 1)


def _not_square(where: str, rows: int, columns: int) -> InputError:
    return InputError(
        f"{where} has {rows:,} rows and {columns:,} columns of numbers. A similarity matrix has "
        "as many of each."
    )
