"""Reading the binary workbooks of Excel 97 to 2003."""

import io

import xlrd

from kmgraph.file import File
from kmgraph.formats.sheets.grid import Book, Look, number_text


def read_xls(file: File, book: Book) -> None:
    """Put the sheets of an xls workbook into `book`. Formulas come as their results."""
    workbook = xlrd.open_workbook(
        file_contents=file.content,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
    )
    for index in range(workbook.nsheets):
        sheet = workbook.sheet_by_index(index)
        grid = book.start(sheet.name, hidden=bool(sheet.visibility))
        for row in range(sheet.nrows):
            if sheet.row_len(row):
                book.reach(row, sheet.row_len(row) - 1)
        for row in range(sheet.nrows):
            for column, kind in enumerate(sheet.row_types(row)):
                if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    style = workbook.xf_list[sheet.cell_xf_index(row, column)]
                    number_format = workbook.format_map[style.format_key].format_str
                    text = _text(sheet.cell(row, column), number_format or "", workbook)
                    font = workbook.font_list[style.font_index]
                    indent = style.alignment.indent_level if style.alignment else 0
                    book.put(
                        row, column, text, Look(indent, font.weight > 500, bool(font.struck_out))
                    )
        for top, bottom, left, right in sheet.merged_cells:
            book.merge(range(top, bottom), range(left, right))
        grid.hidden_rows = {row for row, info in sheet.rowinfo_map.items() if info.hidden}
        grid.grouped_rows = {row for row, info in sheet.rowinfo_map.items() if info.outline_level}
        hidden = (column for column, info in sheet.colinfo_map.items() if info.hidden)
        grid.hidden_columns = [range(column, column + 1) for column in hidden]
        workbook.unload_sheet(index)


def _text(cell: xlrd.sheet.Cell, number_format: str, workbook: xlrd.Book) -> str:
    if isinstance(cell.value, str):
        return cell.value
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[int(cell.value)]
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 1e6:
        return str(xlrd.xldate_as_datetime(cell.value, workbook.datemode).date())
    return number_text(cell.value, number_format)
