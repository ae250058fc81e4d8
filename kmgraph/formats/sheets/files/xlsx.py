"""Reading Office Open XML workbooks."""

import datetime
import io
import warnings
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from kmgraph.formats.file import File
from kmgraph.formats.sheets.grid import UNCALCULATED, Book, letter, number_text


class _Parser(WorkSheetParser):
    """openpyxl's streaming parser, giving each formula as well as its result.

    The public readers give one or the other, and either drop merges or expand them in memory.
    """

    def __init__(self, source: Any, strings: Any) -> None:
        super().__init__(source, strings, data_only=True)
        self._shared: dict[str | None, Translator] = {}

    def parse_cell(self, element: Element) -> Any:
        cell: Any = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        if formula is not None:
            address = f"{letter(cell['column'] - 1)}{cell['row']}"
            cell["formula"] = formula.text or ""
            if formula.get("t") == "shared":
                if formula.text:
                    self._shared[formula.get("si")] = Translator(f"={formula.text}", address)
                elif original := self._shared.get(formula.get("si")):
                    cell["formula"] = original.translate_formula(address)
        return cell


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
    @cache
    def style(index: int) -> tuple[str, float, bool]:
        cell = ReadOnlyCell(sheet, 1, 1, None, style_id=index)
        return cell.number_format or "", cell.alignment.indent, bool(cell.font.b)

    @cache
    def number(value: float, number_format: str) -> str:
        if is_date_format(number_format) and 0 <= value < 1e6:
            return _date_text(from_excel(value, sheet.parent.epoch))
        return number_text(value, number_format)

    grid = book.start(sheet.title, hidden=sheet.sheet_state != "visible")
    with sheet._get_source() as source:
        parser: Any = _Parser(source, sheet._shared_strings)
        for _, cells in parser.parse():
            for cell in cells:
                row, column, value = cell["row"] - 1, cell["column"] - 1, cell["value"]
                if "formula" in cell:
                    grid.note_formula(row, column, cell["formula"])
                    if cell["data_type"] == "n" and (value is None or (stale and value == 0)):
                        value = UNCALCULATED
                if value is None or row < 0:
                    continue
                number_format, indent, bold = style(cell["style_id"] or 0)
                if isinstance(value, str):
                    text = unescape(value)
                elif isinstance(value, bool):
                    text = str(value).upper()
                elif isinstance(value, int | float):
                    text = number(value, number_format)
                else:
                    text = _date_text(value)
                book.put(row, column, text, indent, bold)
    for merge in parser.merged_cells.mergeCell if parser.merged_cells else ():
        book.merge(range(merge.min_row - 1, merge.max_row), range(merge.min_col - 1, merge.max_col))
    grid.hidden_rows = {
        int(row) - 1
        for row, settings in parser.row_dimensions.items()
        if settings.get("hidden") in ("1", "true")
    }


def _date_text(value: object) -> str:
    return str(value.date() if isinstance(value, datetime.datetime) else value)
