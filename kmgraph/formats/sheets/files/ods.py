"""Reading OpenDocument spreadsheets.

They are streamed from their XML: the libraries for them either drop indents or expand repeated
cells, of which a file of a few hundred bytes can declare billions.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from kmgraph import limits
from kmgraph.formats.sheets.grid import PLAIN, UNCALCULATED, Book, Grid, Look, number_text

_OFFICE, _TABLE, _TEXT, _STYLE, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "xsl-fo-compatible")
)
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_MILLIMETRES = {"mm": 1.0, "cm": 10.0, "in": 25.4, "pt": 25.4 / 72}
_MOST_SPACES = 100


@dataclass(frozen=True)
class _Style:
    look: Look = PLAIN
    hidden: bool = False


@dataclass
class _Sheet:
    """The sheet being read: its next row, and where each run of equally styled columns ends."""

    grid: Grid
    row: int = 0
    column_ends: list[int] = field(default_factory=lambda: [0])
    column_styles: list[str | None] = field(default_factory=list)

    def column_style(self, column: int) -> str | None:
        run = bisect_right(self.column_ends, column) - 1
        return self.column_styles[run] if run < len(self.column_styles) else None


def read_ods(archive: ZipFile, book: Book) -> None:
    """Put the sheets of an ods workbook into `book`."""
    styles: dict[str | None, _Style] = {}
    sheet = None
    with archive.open("content.xml") as source:
        for event, element in iterparse(source, ("start", "end")):
            if event == "start":
                if element.tag == f"{_TABLE}table":
                    hidden = styles.get(element.get(f"{_TABLE}style-name"), _Style()).hidden
                    sheet = _Sheet(book.start(element.get(f"{_TABLE}name", ""), hidden=hidden))
            elif element.tag == f"{_STYLE}style":
                styles[element.get(f"{_STYLE}name", "")] = _style(element)
            elif sheet and element.tag == f"{_TABLE}table-column":
                sheet.column_ends.append(
                    sheet.column_ends[-1] + _count(element, "columns-repeated")
                )
                if element.get(f"{_TABLE}visibility", "visible") != "visible":
                    sheet.grid.hidden_columns.append(range(*sheet.column_ends[-2:]))
                sheet.column_styles.append(element.get(f"{_TABLE}default-cell-style-name"))
            elif sheet and element.tag == f"{_TABLE}table-row":
                _read_row(element, sheet, styles, book)
                element.clear()


def _read_row(
    element: Element, sheet: _Sheet, styles: dict[str | None, _Style], book: Book
) -> None:
    rows = range(sheet.row, sheet.row + _count(element, "rows-repeated"))
    sheet.row = rows.stop
    filled, end = [], 0
    for cell in element:
        if cell.tag in _CELLS:
            columns = range(end, end + _count(cell, "columns-repeated"))
            end = columns.stop
            if cell.tag == _CELLS[0] and (text := _cell_text(cell)):
                book.reach(rows[-1], columns[-1])
                filled.append((cell, columns, text))
    for cell, columns, text in filled:
        formula = re.sub(r"\[\.|(?<=:)\.|\]", "", cell.get(f"{_TABLE}formula", ""))
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        for column in columns:
            name = cell.get(f"{_TABLE}style-name") or sheet.column_style(column)
            style = styles.get(name) or _Style()
            for row in rows:
                book.put(row, column, text, style.look)
                if formula:
                    sheet.grid.note_formula(row, column, formula)
                if height * width > 1:
                    book.merge(range(row, row + height), range(column, column + width))
    if filled and element.get(f"{_TABLE}visibility", "visible") != "visible":
        sheet.grid.hidden_rows.update(rows)


def _count(element: Element, what: str) -> int:
    return min(max(1, int(element.get(f"{_TABLE}number-{what}", 1))), limits.CELLS + 1)


def _cell_text(cell: Element) -> str:
    kind = cell.get(f"{_OFFICE}value-type")
    shown = "\n".join(_text(paragraph) for paragraph in cell if paragraph.tag == f"{_TEXT}p")
    if shown.startswith(("#", "Err:")):
        return shown
    if kind in ("float", "currency", "percentage"):
        value = float(cell.attrib[f"{_OFFICE}value"])
        digits = re.fullmatch(r"[0-9]+[.,]([0-9]+)", shown)
        decimals = "0." + "0" * len(digits[1]) if digits else ""
        return number_text(value, "%" if kind == "percentage" else decimals)
    if kind == "boolean":
        return cell.attrib[f"{_OFFICE}boolean-value"].upper()
    if kind == "date":
        return cell.attrib[f"{_OFFICE}date-value"][:10]
    if kind is None and not len(cell) and cell.get(f"{_TABLE}formula"):
        return UNCALCULATED
    return shown or cell.get(f"{_OFFICE}string-value", "")


def _text(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), _MOST_SPACES)
    if element.tag in (f"{_TEXT}tab", f"{_TEXT}line-break"):
        return "\t"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _style(element: Element) -> _Style:
    settings = {name: value for child in element for name, value in child.items()}
    margin = re.fullmatch(r"([0-9.]+)(mm|cm|in|pt)", settings.get(f"{_FO}margin-left", ""))
    look = Look(
        indent=round(float(margin[1]) * _MILLIMETRES[margin[2]], 1) if margin else 0,
        bold=settings.get(f"{_FO}font-weight") == "bold",
        struck=settings.get(f"{_STYLE}text-line-through-style", "none") != "none",
    )
    return _Style(look, hidden=settings.get(f"{_TABLE}display") == "false")
