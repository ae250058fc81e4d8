"""Tables that are held in Python, as the text that a sheet would hold."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import write_table
from kmgraph.formats.sheets.grid import BLANKS, StoredNumber, check_extent
from kmgraph.model.attributes import shown
from kmgraph.model.data_table import DataColumn, DataTable, numbered_apart
from kmgraph.model.names import SEPARATOR, quoted, tidy

TITLE = "The table"


def is_frame(source: Any) -> bool:
    """Say whether it is a pandas DataFrame, without loading pandas."""
    return hasattr(source, "columns") and hasattr(source, "isna")


def cells_of(source: Any) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of a DataFrame, a mapping of columns or a 2-D array."""
    columns: list[tuple[Any, Any]]
    if is_frame(source):
        columns = list(source.items())
        if source.index.name is not None or source.index.dtype.kind not in "iu":
            columns.insert(0, ("Name", map(label_of, source.index)))
    elif isinstance(source, Mapping):
        columns = list(source.items())
    elif (array := np.array(source, object)).ndim == 2:
        columns = [(f"Column {number + 1}", own) for number, own in enumerate(array.T)]
    else:
        raise InputError(
            "Give a table as a path, a kmgraph.File, a mapping of columns, a DataFrame or a 2-D "
            "array with equally long rows."
        )
    texts = []
    for name, own in columns:
        if isinstance(own, str | Mapping) or not np.iterable(own):
            raise InputError(f"The column {quoted(label_of(name))} is not a list of values.")
        texts.append([cell_of(value) for value in own])
        check_extent(TITLE, 1, len(columns), len(texts[0]) * len(columns))
        if len(texts[-1]) != len(texts[0]):
            raise InputError(
                f"The column {quoted(label_of(name))} has {len(texts[-1])} values, and the first "
                f"has {len(texts[0])}. Give None for a value that is not known."
            )
    if not texts or not texts[0]:
        raise InputError(f"{TITLE} is empty.")
    return [label_of(name) for name, _ in columns], list(map(list, zip(*texts, strict=True)))


def as_file(source: Any) -> File:
    """Return a table as a workbook, for the readers of matrices, targets and ratings."""
    return File("table.xlsx", write_table(*cells_of(source), "xlsx"))


def as_in_frame(table: DataTable, frame: Any) -> DataTable:
    """Restore what text cannot say: a frame's row numbers, and that some numbers are categories."""
    coded = {
        tidy(label_of(name))
        for name, kind in frame.dtypes.items()
        if kind.name == "category" and not kind.ordered
    }
    columns = tuple(
        DataColumn.of_words(own.name, [cell_of(value) or None for value in own.values])
        if own.is_numeric and own.name in coded
        else own
        for own in table.columns
    )
    is_unnamed = table.rows == tuple(f"Row {row + 1}" for row in range(len(frame)))
    rows = numbered_apart(map(label_of, frame.index)) if is_unnamed else table.rows
    return replace(table, rows=rows, columns=columns)


def label_of(label: Any) -> str:
    """Return the name of a row or a column. The levels of a MultiIndex make a path."""
    return SEPARATOR.join(map(cell_of, label)) if isinstance(label, tuple) else cell_of(label)


def cell_of(value: Any) -> str:
    """Return a value as text, with nothing for a missing one and a duration in hours.

    >>> [cell_of(value) for value in (2.0, float("nan"), True, timedelta(minutes=90))]
    ['2', '', 'yes', '1.500000000 h']
    """
    if isinstance(value, float):
        return StoredNumber(float.__repr__(value).removesuffix(".0")) if value == value else ""
    if isinstance(value, bool | np.bool_):
        return shown(bool(value))
    if isinstance(value, timedelta):
        return f"{value / timedelta(hours=1):.9f} h"
    if isinstance(value, Real):
        return StoredNumber(value) if isinstance(value, Integral) else cell_of(float(value))
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "" if is_missing else str(value).strip(BLANKS)
