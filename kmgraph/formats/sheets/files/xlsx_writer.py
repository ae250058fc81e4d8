"""Writing Office Open XML workbooks."""

import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from html import escape
from itertools import chain, product
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile

lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from openpyxl.styles import Font, PatternFill
lazy from openpyxl.worksheet.datavalidation import DataValidation

from kmgraph.formats.sheets.cells import FORMULA_STARTS
from kmgraph.formats.sheets.grid import letter
lazy from kmgraph.numeric.clouds.grades import GRADES

Value = str | float | None
Input = Literal["level", "weight", "must"]

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_NO_ROWS = re.compile(rb"<sheetData ?/>|<sheetData></sheetData>")
_LONGEST_TEXT = 32_767
_RULES: dict[Input, dict[str, Any]] = {
    "level": {
        "type": "custom",
        "formula1": "IF(ISNUMBER({cell}),AND({cell}>=0,{cell}<=1),OR({is_grade}))",
        "prompt": "From 0 to 1, or one of {grades}. Leave it blank if it is not required.",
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
    workbook = Workbook(write_only=True)
    bodies = {}
    for number, page in enumerate(pages, start=1):
        sheet: Any = workbook.create_sheet(page.title)
        # Without its extent, openpyxl parses a sheet twice to read it.
        extent = f"A1:{letter(max(1, *map(len, page.rows)) - 1)}{len(page.rows)}"
        sheet.calculate_dimension = partial(str, extent)
        sheet.freeze_panes = f"{letter(page.frozen_columns)}2"
        for column in range(len(page.rows[0])):
            texts = (row[column] for row in page.rows if column < len(row))
            longest = max((len(text) for text in texts if isinstance(text, str)), default=0)
            sheet.column_dimensions[letter(column)].width = min(max(longest + 3, 10), 60)
        for column, kind in page.inputs.items():
            settings = _rule(kind, f"{letter(column)}2")
            rule = DataValidation(
                **settings,
                error=settings["prompt"],
                allow_blank=True,
                showInputMessage=True,
                showErrorMessage=True,
            )
            rule.add(f"{letter(column)}2:{letter(column)}{max(2, len(page.rows))}")
            sheet.data_validations.append(rule)
        styles = {}
        for heads, quoted in product((False, True), repeat=2):
            sample = WriteOnlyCell(sheet)
            sample.quotePrefix = quoted
            if heads:
                sample.font, sample.fill = Font(bold=True), PatternFill("solid", fgColor="FFDDE6F0")
            styles[heads, quoted] = sample.style_id
        rows = _rows(page.rows, styles)
        bodies[f"xl/worksheets/sheet{number}.xml"] = rows
    workbook.save(shell := io.BytesIO())
    # openpyxl takes twenty times as long over the cells, and keeps 16 of a float's 17 digits.
    content = io.BytesIO()
    with ZipFile(shell) as parts, ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            with archive.open(name, "w") as part:
                if name in bodies:
                    before, after = _NO_ROWS.split(parts.read(name))
                    part.writelines(chain([before], map(str.encode, bodies[name]), [after]))
                else:
                    part.write(parts.read(name))
    return content.getvalue()


def _rule(kind: Input, cell: str) -> dict[str, Any]:
    """Return what may be typed into a column, of which `cell` is the first."""
    is_grade = ",".join(f'{cell}="{grade}"' for grade in GRADES)
    words = {"cell": cell, "is_grade": is_grade, "grades": ", ".join(GRADES)}
    return {name: text.format(**words) for name, text in _RULES[kind].items()}


def _rows(
    rows: Sequence[Sequence[Value]], styles: Mapping[tuple[bool, bool], int]
) -> Iterator[str]:
    """Yield the XML of a sheet's cells, styled by whether they head it and start as =A1 does."""

    @lru_cache(1 << 16, typed=True)
    def cell(value: str | float, heads: bool) -> str:
        style = styles[heads, isinstance(value, str) and value.startswith(FORMULA_STARTS)]
        if isinstance(value, bool):
            return f's="{style}" t="b"><v>{value:d}</v></c>'
        if not isinstance(value, str) and math.isfinite(value):
            return f's="{style}"><v>{value}</v></c>'
        text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)[:_LONGEST_TEXT])
        return f's="{style}" t="inlineStr"><is><t xml:space="preserve">{escape(text)}</t></is></c>'

    letters = [letter(column) for column in range(max(map(len, rows)))]
    yield "<sheetData>"
    for number, row in enumerate(rows, start=1):
        written = (
            f'<c r="{column}{number}" {cell(value, number == 1)}'
            for column, value in zip(letters, row, strict=False)
            if value is not None and value != ""
        )
        yield f'<row r="{number}">{"".join(written)}</row>'
    yield "</sheetData>"
