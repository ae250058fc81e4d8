"""The columns of a table that there is something to learn from."""

from dataclasses import replace

import numpy as np

from kmgraph.errors import InputError
from kmgraph.model.data_table import DataColumn, DataTable
from kmgraph.model.names import listed, quoted


def varying(table: DataTable, least: int) -> DataTable:
    """Return the table without its empty and constant columns, and with a notice about them.

    Raises `InputError` if fewer than `least` columns are left.
    """
    kept = tuple(filter(_varies, table.columns))
    if len(kept) < least:
        raise InputError(
            f"{table.name} has {len(kept)} column{'s' * (len(kept) != 1)} in which the rows "
            f"differ, and this needs at least {least}."
        )
    left_out = [quoted(column.name) for column in table.columns if not _varies(column)]
    notices = (f"Left out as empty, or the same in every row: {listed(left_out)}.",)
    return replace(table, columns=kept, notices=table.notices + notices * bool(left_out))


def _varies(column: DataColumn) -> bool:
    known = column.codes[~column.missing]
    return bool(np.any(known != known[:1]))
