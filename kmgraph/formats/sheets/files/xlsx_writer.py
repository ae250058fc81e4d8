"""Writing Office Open XML workbooks."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from kmgraph.formats.sheets.cells import FORMULA_STARTS
from kmgraph.formats.sheets.grid import letter

Value = str | float | None
Input = Literal["level", "weight", "must"]

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_RULES: dict[Input, dict[str, Any]] = {
    "level": {
        "type": "decimal",
        "operator": "between",
        "formula1": "0",
        "formula2": "1",
        "prompt": "From 0 to 1. Leave it blank if the function is not required.",
    },
    "weight": {
        "type": "decimal",
        "operator": "greaterThanOrEqual",
        "formula1": "0",
        "prompt": "How much the function counts. A blank counts as 1.",
    },
    "must": {
        "type": "list",
        "formula1": '"yes,no"',
        "prompt": "Choose yes if a system must reach this level.",
    },
}


@dataclass(frozen=True)
class Page:
    """One sheet to write. The first row is its header."""

    title: str
    rows: Sequence[Sequence[Value]]
    frozen_columns: int = 1
    inputs: Mapping[int, Input] = field(default_factory=dict)
    """The columns that a user fills in, with what each takes."""


def write_xlsx(pages: Sequence[Page]) -> bytes:
    """Return a workbook with fitted columns and frozen headers. No text becomes a formula."""
    from openpyxl import Workbook
    from openpyxl.styles import Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = Workbook(write_only=True)
    for page in pages:
        sheet: Any = workbook.create_sheet(page.title)
        sheet.freeze_panes = f"{letter(page.frozen_columns)}2"
        for column in range(len(page.rows[0])):
            texts = (row[column] for row in page.rows if column < len(row))
            longest = max((len(text) for text in texts if isinstance(text, str)), default=0)
            sheet.column_dimensions[letter(column)].width = min(max(longest + 3, 10), 60)
        for column, kind in page.inputs.items():
            rule = DataValidation(
                **_RULES[kind],
                error=_RULES[kind]["prompt"],
                allow_blank=True,
                showInputMessage=True,
                showErrorMessage=True,
            )
            rule.add(f"{letter(column)}2:{letter(column)}{max(2, len(page.rows))}")
            sheet.data_validations.append(rule)
        header = [_cell(sheet, value) for value in page.rows[0]]
        for cell in header:
            cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="FFDDE6F0")
        sheet.append(header)
        for row in page.rows[1:]:
            sheet.append([v if _is_plain(v) else _cell(sheet, v) for v in row])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _is_plain(value: Value) -> bool:
    """Whether openpyxl writes a value faithfully by itself, which is faster."""
    if isinstance(value, str):
        return value.isalpha()
    return value is None or isinstance(value, bool) or value in (0, 1)


def _cell(sheet: Any, value: Value) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if value is None or value == "":
        return WriteOnlyCell(sheet)
    if isinstance(value, str) or not math.isfinite(value):
        text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        cell: Any = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        if text.startswith(FORMULA_STARTS):
            cell.quotePrefix = True
        return cell
    # Given a number, openpyxl keeps 16 digits. Some floats need 17.
    cell = WriteOnlyCell(sheet, str(value))
    cell.data_type = "n"
    return cell
