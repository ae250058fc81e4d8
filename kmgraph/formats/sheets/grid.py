"""A sheet as rows of text, with the little of its formatting that carries meaning.

Rows and columns count from 0. Only messages use a spreadsheet's own numbers and letters.
"""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from kmgraph import limits
from kmgraph.errors import LimitError
from kmgraph.progress import Progress

Place = tuple[int, int]
"""A cell's row and column."""

BLANKS = (
    "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u00ad\u200b\u200e\u200f\u2060\ufeff"
)
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula whose result was not saved with it."""

_COLUMN_RANGE = re.compile(r"\b([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})\b")
_ROW_RANGE = re.compile(r"\b[A-Z]{1,3}([0-9]{1,7}):[A-Z]{1,3}\1\b")


class StoredNumber(str):
    """The text of a cell that a workbook holds as a number, so that its point is a decimal one."""

    __slots__ = ()


class Look(NamedTuple):
    """The formatting of a cell that may carry meaning."""

    indent: float = 0
    bold: bool = False
    struck: bool = False


PLAIN = Look()


def letter(column: int) -> str:
    """Return a column's letter.

    >>> letter(0), letter(26)
    ('A', 'AA')
    """
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def number_text(value: float, number_format: str = "") -> StoredNumber:
    """Return a stored number with all its digits, and the % or final zeros that it shows.

    >>> number_text(0.29, "0%"), number_text(1.1, "0.00"), number_text(3.0)
    ('29%', '1.10', '3')
    """
    text = repr(value).removesuffix(".0")
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return StoredNumber(f"{Decimal(text).scaleb(2):f}%")
    if re.fullmatch(r"0\.0{1,9}", number_format):
        shown = f"{value:.{len(number_format) - 2}f}"
        text = shown if float(shown) == value else text
    return StoredNumber(text)


@dataclass
class Grid:
    """One sheet. Its rows are equally long, and its cells have no space around them."""

    file: str
    name: str | None = None
    rows: list[list[str]] = field(default_factory=list)
    indents: dict[Place, float] = field(default_factory=dict)
    spaces: dict[Place, int] = field(default_factory=dict)
    """The number of spaces that a cell started with."""
    bold: set[Place] = field(default_factory=set)
    struck: set[Place] = field(default_factory=set)
    sums_above: set[Place] = field(default_factory=set)
    """The cells with a formula over a range of their own column that starts above them."""
    sums_below: set[Place] = field(default_factory=set)
    sums_across: set[int] = field(default_factory=set)
    """The columns with a formula over a range of its own row."""
    merges: list[tuple[range, range]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    grouped_rows: set[int] = field(default_factory=set)
    hidden: bool = False
    separator: str = ""
    guessed_encoding: str = ""
    """The encoding of a text file, unless it is one of Unicode's, which leave no doubt."""
    turned: bool = False
    """Whether the rows here are the columns of the user's sheet."""

    @property
    def title(self) -> str:
        """The file and the sheet, for a message."""
        return self.file if self.name is None else f"{self.file}, sheet '{self.name}'"

    def address(self, row: int, column: int) -> str:
        """Return a cell's address, such as B4."""
        return f"{letter(row)}{column + 1}" if self.turned else f"{letter(column)}{row + 1}"

    def at_cell(self, row: int, column: int) -> str:
        """Name a cell for a message."""
        return f"{self.title}, cell {self.address(row, column)}"

    def at_rows(self, first: int, last: int | None = None) -> str:
        """Name a row, or a run of rows, for a message."""
        noun, start, end = (
            ("column", letter(first), letter(last or first))
            if self.turned
            else ("row", str(first + 1), str((last or first) + 1))
        )
        return f"{self.title}, " + (
            f"{noun} {start}" if start == end else f"{noun}s {start} to {end}"
        )

    def at_column(self, column: int) -> str:
        """Name a column for a message."""
        place = f"row {column + 1}" if self.turned else f"column {letter(column)}"
        return f"{self.title}, {place}"

    def note_spaces(self, row: int, column: int, text: str) -> None:
        """Remember how far the raw `text` of a cell is indented by spaces or tabs."""
        if text.strip(BLANKS) and text[0] in BLANKS:
            lead = text[: len(text) - len(text.lstrip(BLANKS))]
            self.spaces[row, column] = len(lead.expandtabs(4))

    def note_formula(self, row: int, column: int, formula: str) -> None:
        """Remember whether a cell's formula, in A1 notation, sums up its own column or row."""
        if "!" not in formula and str(row + 1) in _ROW_RANGE.findall(formula.replace("$", "")):
            self.sums_across.add(column)
        for name, first, _ in _COLUMN_RANGE.findall(formula.replace("$", "")):
            if name == letter(column) and "!" not in formula:
                (self.sums_above if int(first) <= row else self.sums_below).add((row, column))

    def spread_merges(self, is_score: Callable[[str], bool]) -> None:
        """Repeat each merged cell down its range, and across it too if it is a score."""
        for rows, columns in self.merges:
            if rows.start < len(self.rows) and columns.start < len(self.rows[0]):
                text = self.rows[rows.start][columns.start]
                width = len(columns) if is_score(text) else 1
                width = min(width, len(self.rows[0]) - columns.start)
                for cells in self.rows[rows.start : rows.stop]:
                    cells[columns.start : columns.start + width] = [text] * width

    def turn(self, keep: Container[int]) -> Grid:
        """Return the grid with rows and columns exchanged, and only the rows in `keep` filled."""
        blank = [""] * len(self.rows[0])
        rows = (texts if row in keep else blank for row, texts in enumerate(self.rows))
        return Grid(self.file, self.name, list(map(list, zip(*rows, strict=True))), turned=True)


def too_large(where: str, limit: int, things: str) -> LimitError:
    """Return the error for a sheet that is past a limit on its size."""
    return LimitError(
        f"{where}: more than the limit of {limit:,} {things}. Delete stray cells, merges and "
        "formatting far from the table, or split it into several files."
    )


def check_extent(where: str, height: int, width: int, elsewhere: int = 0) -> None:
    """Raise `LimitError` if a sheet of that size, with `elsewhere` other cells, is too large."""
    if height * width + elsewhere > limits.CELLS:
        raise too_large(where, limits.CELLS, "cells")
    if height > limits.SHEET_ROWS:
        raise too_large(where, limits.SHEET_ROWS, "rows")
    if width > limits.SHEET_COLUMNS:
        raise too_large(where, limits.SHEET_COLUMNS, "columns")


class Book:
    """Gathers a workbook's cells sheet by sheet, and refuses them before they fill memory."""

    def __init__(self, file: str, progress: Progress) -> None:
        self.file = file
        self._progress = progress
        self._sheets: list[Grid] = []
        self._height = self._width = self._earlier = self._merged = 0

    def start(self, name: str, *, hidden: bool) -> Grid:
        """Begin the next sheet."""
        self._earlier += self._height * self._width
        self._height = self._width = 0
        self._sheets.append(Grid(self.file, name, hidden=hidden))
        return self._sheets[-1]

    def reach(self, row: int, column: int) -> None:
        """Extend the current sheet to a cell. Raises `LimitError` if that is too far."""
        if row >= self._height or column >= self._width:
            if (row + 1) // 100 > self._height // 100:
                self._progress("Reading rows", row + 1, 0)
            self._height, self._width = max(self._height, row + 1), max(self._width, column + 1)
            where = self._sheets[-1].at_cell(row, column)
            check_extent(where, self._height, self._width, self._earlier)

    def put(self, row: int, column: int, raw: str, look: Look = PLAIN) -> None:
        """Set a cell of the current sheet."""
        text = raw if isinstance(raw, StoredNumber) else raw.strip(BLANKS)
        if not text:
            return
        self.reach(row, column)
        grid = self._sheets[-1]
        while len(grid.rows) <= row:
            grid.rows.append([])
        cells = grid.rows[row]
        if len(cells) <= column:
            cells.extend([""] * (self._width - len(cells)))
        cells[column] = text
        if len(text) < len(raw):
            grid.note_spaces(row, column, raw)
        if look.indent:
            grid.indents[row, column] = look.indent
        if look.bold:
            grid.bold.add((row, column))
        if look.struck:
            grid.struck.add((row, column))

    def merge(self, rows: range, columns: range) -> None:
        """Note a merged range of the current sheet."""
        grid = self._sheets[-1]
        self._merged += len(rows) * len(columns)
        if self._merged > limits.CELLS:
            raise too_large(grid.at_cell(rows.start, columns.start), limits.CELLS, "merged cells")
        if rows and columns:
            grid.merges.append((rows, columns))

    def grids(self) -> list[Grid]:
        """Return the finished sheets."""
        for grid in self._sheets:
            pad(grid.rows)
        return self._sheets


def pad(rows: list[list[str]]) -> None:
    """Make all rows as long as the longest."""
    width = max(map(len, rows), default=0)
    for cells in rows:
        cells.extend([""] * (width - len(cells)))
