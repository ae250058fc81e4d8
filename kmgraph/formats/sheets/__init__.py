"""Spreadsheets to scorecards and back."""

from kmgraph.formats.sheets.options import SheetOptions
from kmgraph.formats.sheets.reading import EXTENSIONS, read_sheet
from kmgraph.formats.sheets.results import Column, Reading, Understanding, UnknownWordsError
from kmgraph.formats.sheets.writing import WRITABLE, write_scorecard, write_table

__all__ = [
    "EXTENSIONS",
    "WRITABLE",
    "Column",
    "Reading",
    "SheetOptions",
    "Understanding",
    "UnknownWordsError",
    "read_sheet",
    "write_scorecard",
    "write_table",
]
