"""The columns of a table that there is something to learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kmgraph.errors import InputError
from kmgraph.formats.sheets.amounts import is_missing
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import listed, quoted
from kmgraph.operations.values import Values, entries

_LEAST_ROWS_TO_TELL, _MOSTLY = 8, 0.9


def varying(table: DataTable, least: int) -> DataTable:
    """Return the table without columns that are empty, constant or free text, and say so.

    Raises `InputError` if fewer than `least` columns are left.
    """
    table = _without_free_text(table)
    kept = tuple(filter(_varies, table.columns))
    if len(kept) < least:
        raise InputError(
            f"{table.name} has {len(kept)} column{'s' * (len(kept) != 1)} in which the rows "
            f"differ, free text apart, and this needs at least {least}."
        )
    left_out = [quoted(column.name) for column in table.columns if not _varies(column)]
    notices = (f"Left out as empty, or the same in every row: {listed(left_out)}.",)
    return replace(table, columns=kept, notices=table.notices + notices * bool(left_out))


def describing(table: DataTable, outcomes: Sequence[DataColumn], given: Values) -> DataTable:
    """Return the columns that describe the cases: not their outcomes, and not names or notes."""
    for name, value in entries(given, table.names):
        column = table.column(name)
        if not is_missing(value) and (column in outcomes or is_free_text(column)):
            what = "the outcome" if column in outcomes else "free text"
            raise InputError(f"{quoted(column.name)} is {what}, so it cannot describe a new case.")
    if not (rest := _without_free_text(table.without(c.name for c in outcomes))).columns:
        names = listed([quoted(column.name) for column in outcomes])
        raise InputError(f"{table.name} has no column to learn from beside {names}.")
    return rest


def is_free_text(column: DataColumn) -> bool:
    """Say whether nearly every row has words of its own, from which nothing can be learned."""
    filled = int((~column.missing).sum())
    return filled >= _LEAST_ROWS_TO_TELL and len(column.categories) >= _MOSTLY * filled


def _without_free_text(table: DataTable) -> DataTable:
    notes = [column.name for column in table.columns if is_free_text(column)]
    said = (f"{quoted(name)} is left out: nearly every row has its own text." for name in notes)
    return replace(table.without(notes), notices=(*table.notices, *said))


def _varies(column: DataColumn) -> bool:
    known = column.codes[~column.missing]
    return bool(np.any(known != known[:1]))
