"""Spreadsheets to scorecards and back. Imports only the model and what is below it.

Reading goes through these modules in turn:

- `files`: bytes to a `grid` of text for each sheet
- `table`: the header, and the rows under it
- `columns`: what each column is for, and `answers`: tick columns that make up one mesh
- `rows`, with `labels`, `hierarchy`, `totals` and `footers`: the functions and their paths
- `scores`, `targets` and `attributes`: what the cells say, and `cautions`: signs against that
- `stacking`: several sheets as the modules of one matrix

`data` reads any table to learn from, and `square` a matrix of similarities.

A step that cannot tell what is meant adds a fault to the `report` instead of guessing.
"""

from kmgraph.formats.sheets.columns import Role
from kmgraph.formats.sheets.files import EXTENSIONS
from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.reading import read_sheet
from kmgraph.formats.sheets.results import Column, Reading, Understanding, UnknownWordsError
from kmgraph.formats.sheets.writing import WRITABLE, write_scorecard, write_table

__all__ = [
    "EXTENSIONS",
    "WRITABLE",
    "Column",
    "Reading",
    "Role",
    "SheetOptions",
    "Understanding",
    "UnknownWordsError",
    "read_sheet",
    "write_scorecard",
    "write_table",
]
