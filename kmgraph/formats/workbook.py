"""Several tables as one workbook that is ready to show: with number formats, filters and marks."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

lazy from openpyxl import load_workbook
lazy from openpyxl.formatting.rule import CellIsRule
lazy from openpyxl.styles import Alignment, Font, PatternFill

from kmgraph.formats.sheets.files.xlsx_writer import Page, Value, write_xlsx

_MARGIN, _LINE_POINTS, _MOST_LINES = 3, 15, 20
_FILLS = {"short": "FFFDF0D5", "missing": "FFF9DEDA", "not assessed": "FFE8EBEE"}


@dataclass(frozen=True)
class Tab:
    """One sheet. `formats` gives Excel's number format for the columns of some headers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    formats: Mapping[str, str] = field(default_factory=dict)
    frozen_columns: int = 1
    filtered: bool = True


def write_workbook(tabs: Sequence[Tab]) -> bytes:
    """Return an xlsx file. No text in it becomes a formula, and words for a gap are shaded."""
    pages = [Page(tab.title, [tab.header, *tab.rows], tab.frozen_columns) for tab in tabs]
    workbook = load_workbook(io.BytesIO(write_xlsx(pages)))
    for tab in tabs:
        _dress(workbook[tab.title], tab)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _dress(sheet: Any, tab: Tab) -> None:
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.print_title_rows = "1:1"
    sheet.oddHeader.left.text, sheet.oddFooter.right.text = "&A", "&P / &N"
    widths = []
    for header, column in zip(tab.header, sheet.iter_cols(), strict=True):
        is_figures = header in tab.formats
        across = "center" if is_figures else "left"
        dimensions = sheet.column_dimensions[column[0].column_letter]
        if is_figures:
            dimensions.width = max(len(word) for word in header.split()) + _MARGIN + 3
        widths.append(dimensions.width)
        column[0].font = Font(name="Calibri", size=11, bold=True)
        alignment = Alignment(across, "top", wrap_text=True)
        for cell in column:
            cell.alignment = alignment
            if is_figures:
                cell.number_format = tab.formats[header]
    for number, row in enumerate([tab.header, *tab.rows], 1):
        # A spreadsheet program does not fit the height of wrapped text when it opens a file.
        if (lines := max(map(_lines, row, widths, strict=False))) > 1:
            sheet.row_dimensions[number].height = _LINE_POINTS * min(lines, _MOST_LINES)
    if tab.filtered:
        _filter(sheet)


def _lines(value: Value, width: float) -> int:
    is_long = isinstance(value, str) and len(value) > width - _MARGIN
    return len(textwrap.wrap(str(value), int(width - _MARGIN))) if is_long else 1


def _filter(sheet: Any) -> None:
    sheet.auto_filter.ref = sheet.dimensions
    for word, colour in _FILLS.items():
        fill = PatternFill("solid", bgColor=colour)
        rule = CellIsRule("equal", [f'"{word}"'], fill=fill)  # type: ignore[no-untyped-call]
        sheet.conditional_formatting.add(sheet.dimensions, rule)
