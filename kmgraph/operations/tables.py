"""A user's own tables and matrices to learn from."""

import os
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import SheetOptions
from kmgraph.formats.sheets.choice import only_sheet
from kmgraph.formats.sheets.data import data_table_of, data_table_on
from kmgraph.formats.sheets.grid import Grid
from kmgraph.formats.sheets.report import Report
from kmgraph.formats.sheets.square import Square, completed, square_on
from kmgraph.knowledge_base import KnowledgeBase, Snapshot
from kmgraph.model.data_table import DataTable
from kmgraph.operations import frames
from kmgraph.operations.importing import NO_OPTIONS
from kmgraph.progress import Progress, silent

TableSource = Annotated[Any, "table"]
"""A path, a `File`, a mapping of columns, a pandas DataFrame, a 2-D array or a `DataTable`.

None, as an operation's default, stands for the base.
"""


def table_from(
    source: TableSource, options: SheetOptions = NO_OPTIONS, *, progress: Progress = silent
) -> DataTable:
    """Return a user's table. Raises `InputError` with every faulty cell.

    Of the options, `label_columns` name the rows, and `mesh_columns` are data whatever they seem.

    >>> table = table_from({"die": ["I", "II"], "cost": ["€ 1200", None]})
    >>> table.rows, table.column("Cost").values.tolist()
    (('I', 'II'), [1200.0, nan])
    """
    if isinstance(source, DataTable):
        return source
    if file := _file(source):
        return data_table_on(only_sheet(file, options, progress), options)
    header, rows = frames.cells_of(source)
    grid = Grid(frames.TITLE, rows=rows, separator=",")
    table = data_table_of(grid, header, range(len(rows)), options, Report())
    return frames.as_in_frame(table, source) if frames.is_frame(source) else table


def matrix_from(
    source: TableSource, options: SheetOptions = NO_OPTIONS, *, progress: Progress = silent
) -> Square:
    """Return the names and the full, symmetric matrix of a user's similarities.

    One triangle is enough. Raises `InputError` unless all are from 0 to 1, with 1 on the diagonal.

    >>> names, matrix = matrix_from(File("m.csv", b",A,B\\nA,1\\nB,0.4,1"))
    >>> names, matrix.tolist()
    (('A', 'B'), [[1.0, 0.4], [0.4, 1.0]])
    """
    if file := _file(source):
        return square_on(only_sheet(file, options, progress), options)
    is_numbers = isinstance(source, np.ndarray) and source.dtype.kind in "biuf" and source.size
    if is_numbers and source.ndim == 2 and not options.scale:
        names = [str(number + 1) for number in range(len(source))]
        return completed("The matrix", names, source.astype(np.float64), lambda *_: "The array")
    header, rows = frames.cells_of(source)
    is_named = isinstance(source, Mapping) or frames.is_frame(source)
    if is_named and len(header) == len(rows):
        header, rows = ["", *header], [[n, *row] for n, row in zip(header, rows, strict=True)]
    return square_on(Grid("The matrix", rows=[header, *rows] if is_named else rows), options)


def file_from(source: TableSource) -> File:
    """Return a user's table as a file, for the readers of other layouts."""
    return _file(source) or frames.as_file(source)


def snapshot_of(base: KnowledgeBase | None) -> Snapshot:
    """Return the base to learn from, where no table was given. Raises `InputError` for none."""
    if not hasattr(base, "snapshot") or base is None:
        raise InputError("Give a base first, or None and then your table.")
    return base.snapshot()


def _file(source: TableSource) -> File | None:
    if isinstance(source, str | os.PathLike):
        return File.read(source)
    return source if isinstance(source, File) else None
