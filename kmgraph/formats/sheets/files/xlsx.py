"""Reading Office Open XML workbooks."""

import datetime
import io
import warnings
from collections import deque
from functools import cache, lru_cache
from string import digits
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from kmgraph.file import File
from kmgraph.formats.sheets.grid import UNCALCULATED, Book, Look, letter, number_text

_MOST_REMEMBERED = 50_000
_is_date_format = lru_cache(256)(is_date_format)


class _Parser(WorkSheetParser):
    """openpyxl's streaming parser, which puts each cell into a book and notes its formula.

    The public readers give a formula or its result, and either drop merges or expand them in
    memory. They also take several times as long, since they decode equal cells again and again.
    """

    def __init__(self, source: Any, sheet: Any, book: Book, *, stale: bool) -> None:
        super().__init__(source, sheet._shared_strings, data_only=True)
        self.grid = book.start(sheet.title, hidden=sheet.sheet_state != "visible")
        self._sheet, self._book, self._stale = sheet, book, stale
        self._shared: dict[str | None, Translator] = {}
        self._known: dict[tuple[str | None, ...], tuple[str, Look]] = {}
        self._style = cache(self._read_style)

    def parse_cell(self, element: Element) -> Any:
        address = element.get("r")
        row, column = self.row_counter - 1, self.col_counter
        if address:
            letters = address.rstrip(digits)
            row, column = int(address[len(letters) :]) - 1, column_index_from_string(letters) - 1
        if len(element) and row >= 0:
            formula = element.find(FORMULA_TAG)
            if formula is None:
                key = (element.get("t"), element.get("s"), *element.itertext())
                if (content := self._known.get(key)) is None:
                    content = self._content(element, calculated=False)
                    if len(self._known) < _MOST_REMEMBERED:
                        self._known[key] = content
            else:
                self.grid.note_formula(row, column, self._formula(formula, row, column))
                content = self._content(element, calculated=True)
            self._book.put(row, column, *content)
        self.col_counter = column + 1

    def _formula(self, formula: Element, row: int, column: int) -> str:
        if formula.get("t") == "shared":
            address = f"{letter(column)}{row + 1}"
            if formula.text:
                self._shared[formula.get("si")] = Translator(f"={formula.text}", address)
            elif original := self._shared.get(formula.get("si")):
                return str(original.translate_formula(address))
        return formula.text or ""

    def _content(self, element: Element, *, calculated: bool) -> tuple[str, Look]:
        cell: Any = super().parse_cell(element)
        value = cell["value"]
        number_format, look = self._style(cell["style_id"] or 0)
        is_unsaved = value is None or (self._stale and value == 0)
        if calculated and cell["data_type"] == "n" and is_unsaved:
            return UNCALCULATED, look
        if value is None or isinstance(value, str):
            return unescape(value or ""), look
        if isinstance(value, bool):
            return str(value).upper(), look
        if not isinstance(value, int | float):
            return _date_text(value), look
        if _is_date_format(number_format) and 0 <= value < 1e6:
            return _date_text(from_excel(value, self._sheet.parent.epoch)), look
        return number_text(value, number_format), look

    def _read_style(self, index: int) -> tuple[str, Look]:
        cell = ReadOnlyCell(self._sheet, 1, 1, None, style_id=index)
        look = Look(cell.alignment.indent, bool(cell.font.b), bool(cell.font.strike))
        return cell.number_format or "", look


def read_xlsx(file: File, archive: ZipFile, book: Book) -> None:
    """Put the sheets of an xlsx or xlsm workbook into `book`."""
    # Programs that do not calculate save 0 for each formula, and ask to have it recalculated.
    stale = "xl/workbook.xml" in archive.namelist() and (
        b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")
        workbook = openpyxl.load_workbook(
            io.BytesIO(file.content), read_only=True, keep_links=False
        )
        for sheet in workbook.worksheets:
            _read_sheet(sheet, book, stale=stale)


def _read_sheet(sheet: Any, book: Book, *, stale: bool) -> None:
    with sheet._get_source() as source:
        parser: Any = _Parser(source, sheet, book, stale=stale)
        deque(parser.parse(), maxlen=0)
    for merge in parser.merged_cells.mergeCell if parser.merged_cells else ():
        book.merge(range(merge.min_row - 1, merge.max_row), range(merge.min_col - 1, merge.max_col))
    parser.grid.hidden_columns = [
        range(int(settings["min"]) - 1, int(settings.get("max", settings["min"])))
        for settings in parser.column_dimensions.values()
        if settings.get("hidden") in ("1", "true")
    ]
    for row, settings in parser.row_dimensions.items():
        if settings.get("hidden") in ("1", "true"):
            parser.grid.hidden_rows.add(int(row) - 1)
        if settings.get("outlineLevel", "0") != "0":
            parser.grid.grouped_rows.add(int(row) - 1)


def _date_text(value: object) -> str:
    return str(value.date() if isinstance(value, datetime.datetime) else value)
