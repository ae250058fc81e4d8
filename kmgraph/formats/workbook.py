"""Several tables as one workbook that is ready to show: with number formats, filters and marks."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kmgraph.formats.sheets.files.xlsx_writer import Page, Value, write_xlsx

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
    from openpyxl import load_workbook

    pages = [Page(tab.title, [tab.header, *tab.rows], tab.frozen_columns) for tab in tabs]
    workbook = load_workbook(io.BytesIO(write_xlsx(pages)))
    for tab in tabs:
        _dress(workbook[tab.title], tab)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _dress(sheet: Any, tab: Tab) -> None:
    from openpyxl.formatting.rule import CellIsRule
    from openpyxl.styles import Alignment, PatternFill

    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.print_title_rows = "1:1"
    for header, column in zip(tab.header, sheet.iter_cols(), strict=True):
        column[0].alignment = Alignment(wrap_text=True, vertical="top")
        if header in tab.formats:
            sheet.column_dimensions[column[0].column_letter].width = 16
            for cell in column[1:]:
                cell.number_format = tab.formats[header]
        elif not tab.filtered:
            for cell in column[1:]:
                cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True)
    if tab.filtered:
        sheet.auto_filter.ref = sheet.dimensions
        for word, colour in _FILLS.items():
            fill = PatternFill("solid", bgColor=colour)
            rule = CellIsRule("equal", [f'"{word}"'], fill=fill)  # type: ignore[no-untyped-call]
            sheet.conditional_formatting.add(sheet.dimensions, rule)
