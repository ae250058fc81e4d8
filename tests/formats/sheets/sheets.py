"""Building sheets in each format, and reading them into a form that is easy to compare."""

import io
import zipfile
from dataclasses import dataclass
from textwrap import dedent
from xml.sax.saxutils import escape

import openpyxl
import pytest
import xlwt
from openpyxl.styles import Alignment, Font

from kmgraph.errors import InputError
from kmgraph.file import File
from kmgraph.formats.sheets import SheetOptions, read_sheet


@dataclass(frozen=True)
class Styled:
    value: object
    indent: int = 0
    bold: bool = False
    number_format: str = "General"


def read(source, **options):
    """Read a `File`, or text as CSV."""
    if isinstance(source, str):
        source = File("sheet.csv", dedent(source).lstrip("\n").encode())
    return read_sheet(source, SheetOptions(**options))


def perfections(source, **options):
    """Return each path, joined by slashes, with its perfection in each mesh."""
    scorecard = read(source, **options).scorecard
    return {
        "/".join(path): [
            product.scores[row].perfection if product.scores[row] else "unlisted"
            for product in scorecard.products
        ]
        for row, path in enumerate(scorecard.rows)
    }


def paths(source, **options):
    return list(perfections(source, **options))


def meshes(source, **options):
    return [product.name for product in read(source, **options).scorecard.products]


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        read(source, **options)
    return caught.value


def told(problems):
    return "\n".join(map(str, problems))


def _cells(rows):
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            if value is not None:
                yield row, column, value if isinstance(value, Styled) else Styled(value)


def xlsx(sheets, merges=(), change=None):
    """`sheets` maps names to rows. `merges` are (top, bottom, left, right) on the last, from 0."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row, column, styled in _cells(rows):
            cell = sheet.cell(row + 1, column + 1, styled.value)
            cell.alignment, cell.font = Alignment(indent=styled.indent), Font(bold=styled.bold)
            if styled.number_format != "General":
                cell.number_format = styled.number_format
    for top, bottom, left, right in merges:
        sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    if change:
        change(workbook)
    content = io.BytesIO()
    workbook.save(content)
    return File("book.xlsx", content.getvalue())


def xls(sheets, merges=()):
    workbook = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.add_sheet(name)
        for row, column, styled in _cells(rows):
            style = xlwt.XFStyle()
            style.alignment.inde, style.font.bold = styled.indent, styled.bold
            style.num_format_str = styled.number_format
            sheet.write(row, column, styled.value, style)
    sheet.merged_ranges.extend(merges)
    content = io.BytesIO()
    workbook.save(content)
    return File("book.xls", content.getvalue())


def ods(sheets, merges=()):
    spans = {(top, left): (bottom - top, right - left) for top, bottom, left, right in merges}
    styles, tables = {}, ""
    for name, rows in sheets.items():
        written = [["<table:table-cell/>"] * len(values) for values in rows]
        for row, column, styled in _cells(rows):
            style = styles.setdefault((styled.indent, styled.bold), f"s{len(styles)}")
            down, across = spans.get((row, column), (0, 0))
            kind = "percentage" if "%" in styled.number_format else "float"
            value = f'office:value-type="{kind}" office:value="{styled.value}"'
            written[row][column] = (
                f'<table:table-cell table:style-name="{style}" '
                f'table:number-rows-spanned="{down + 1}" '
                f'table:number-columns-spanned="{across + 1}" '
                + ('office:value-type="string"' if isinstance(styled.value, str) else value)
                + f"><text:p>{escape(str(styled.value))}</text:p></table:table-cell>"
            )
        body = "".join(f"<table:table-row>{''.join(cells)}</table:table-row>" for cells in written)
        tables += f'<table:table table:name="{name}">{body}</table:table>'
    declared = "".join(
        f'<style:style style:name="{style}">'
        f'<style:paragraph-properties fo:margin-left="{indent * 0.35}cm"/>'
        f'<style:text-properties fo:font-weight="{"bold" if bold else "normal"}"/></style:style>'
        for (indent, bold), style in styles.items()
    )
    return ods_of(tables, declared)


def ods_of(tables, styles="", prolog=""):
    names = {"office": "office", "table": "table", "text": "text", "style": "style"}
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in (names | {"fo": "xsl-fo-compatible"}).items()
    )
    content = (
        f"{prolog}<office:document-content {namespaces}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    return zipped("book.ods", {"content.xml": content.encode()})


def zipped(name, parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, data in parts.items():
            archive.writestr(zipfile.ZipInfo(part), data, zipfile.ZIP_DEFLATED)
    return File(name, content.getvalue())


def parts_of(file):
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(file, *replacements):
    """Return a workbook with pieces of its XML replaced."""
    parts = parts_of(file)
    for old, new in replacements:
        assert any(old.encode() in data for data in parts.values()), old
        parts = {name: data.replace(old.encode(), new.encode()) for name, data in parts.items()}
    return zipped(file.name, parts)


every_workbook = pytest.mark.parametrize("build", [xlsx, xls, ods])
