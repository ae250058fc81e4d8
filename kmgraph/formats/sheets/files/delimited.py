"""Delimited text: CSV and TSV, in the encodings that spreadsheet programs save."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import islice

lazy import chardet
lazy from clevercsv.consistency import ConsistencyDetector
lazy from clevercsv.dialect import SimpleDialect

from kmgraph import limits
from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets.grid import BLANKS, Grid, check_extent, pad, too_large

_SEPARATORS = ",;\t|"
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
)
_SAMPLE = 20_000


def read_delimited(file: File) -> Grid:
    """Return the one sheet of a text file."""
    lines = max(file.content.count(b"\n"), file.content.count(b"\r"))
    check_extent(file.name, lines, 1)
    if lines + max(file.content.count(mark.encode()) for mark in _SEPARATORS) > limits.CELLS:
        raise too_large(file.name, limits.CELLS, "cells")
    text, encoding = _decode(file)
    sample = text[:_SAMPLE]
    separator = "\t" if file.extension == "tsv" and "\t" in sample else _separator(sample)
    grid = Grid(file.name, separator=separator)
    if not encoding.lower().startswith("utf"):
        grid.guessed_encoding = encoding
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=f'{separator} "' in sample,
        strict=True,
    )
    width = 0
    try:
        for row, raw in enumerate(reader):
            width = max(width, len(raw))
            check_extent(file.name, row + 1, width)
            cells = [sys.intern(cell.strip(BLANKS)) for cell in raw]
            if cells != raw:
                for column, cell in enumerate(raw):
                    if not (column and cells[column][:1].isdigit()):
                        grid.note_spaces(row, column, cell)
            grid.rows.append(cells)
    except csv.Error as error:
        raise InputError(
            f"{grid.at_rows(len(grid.rows))}: a cell's quotation marks do not close where it "
            f'ends, or it is too long ({error}). Write a " inside a quoted cell as "".'
        ) from error
    pad(grid.rows)
    return grid


def write_delimited(rows: Iterable[Sequence[str]], separator: str) -> bytes:
    """Return rows as UTF-8, with the byte-order mark by which Excel knows it.

    Cells that hold any of the usual separators are quoted, so that none is taken for the file's.
    """
    needs_quotes = re.compile(f'[{_SEPARATORS}"\r\n]').search
    lines = (
        separator.join(
            '"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells
        )
        + "\r\n"
        for cells in rows
    )
    return "".join(lines).encode("utf-8-sig")


def _decode(file: File) -> tuple[str, str]:
    found = chardet.detect(_telling_cells(file.content), include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    try:
        text = file.content.decode(encoding)
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{file.name} is not text in one known encoding. Save it as CSV UTF-8, or as .xlsx."
        )
    return text, encoding


def _telling_cells(content: bytes) -> bytes:
    """Return the cells that are not ASCII. Among thousands of scores, they would be drowned."""
    if b"\0" in content[:_SAMPLE]:
        return content[:_SAMPLE]
    lines = (line for line in io.BytesIO(content) if not line.isascii())
    cells = (cell for line in lines for cell in re.split(rb"[,;\t\r\n]", line))
    return b" ".join(islice((cell for cell in cells if not cell.isascii()), 2_000))


def _separator(sample: str) -> str:
    dialects = [SimpleDialect(mark, '"', "") for mark in _SEPARATORS if mark in sample]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    best = max(dialects, key=lambda dialect: scores[dialect].Q or 0, default=None)
    return str(best.delimiter) if best else ","
