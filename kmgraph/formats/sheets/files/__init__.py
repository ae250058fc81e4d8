"""Bytes to grids of text, and rows to bytes: one module per file format.

Nothing here knows what a matrix is. A format's library is loaded when a file needs it.
"""

from kmgraph.errors import InputError, KmgraphError
from kmgraph.file import File
from kmgraph.formats.sheets.files.archive import open_archive
from kmgraph.formats.sheets.files.delimited import read_delimited
from kmgraph.formats.sheets.files.ods import read_ods
from kmgraph.formats.sheets.grid import Book, Grid
from kmgraph.progress import Progress
lazy from kmgraph.formats.sheets.files.xls import read_xls
lazy from kmgraph.formats.sheets.files.xlsx import read_xlsx

_WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
EXTENSIONS = (*_WORKBOOKS, "csv", "tsv", "txt")

_ZIP = b"PK\x03\x04"
_COMPOUND_DOCUMENT = b"\xd0\xcf\x11\xe0"


def read_grids(file: File, progress: Progress) -> list[Grid]:
    """Return a file's sheets. A workbook is known by its content, whatever it is called."""
    if not file.content.startswith((_ZIP, _COMPOUND_DOCUMENT)):
        if file.extension in _WORKBOOKS:
            raise InputError(
                f"{file.name} is not a workbook. If it is delimited text, rename it to .csv; "
                "otherwise open it in a spreadsheet program and save it as .xlsx."
            )
        return [read_delimited(file)]
    book = Book(file.name, progress)
    try:
        _read_workbook(file, book)
    except KmgraphError:
        raise
    except Exception as error:
        # The parsers promise no family of errors: damage surfaces as nearly any exception.
        raise InputError(
            f"{file.name} cannot be read: it is damaged, protected by a password or not a "
            "workbook. Open it in a spreadsheet program and save it again as .xlsx."
        ) from error
    return book.grids()


def _read_workbook(file: File, book: Book) -> None:
    if file.content.startswith(_COMPOUND_DOCUMENT):
        read_xls(file, book)
        return
    with open_archive(file) as archive:
        if "content.xml" in archive.namelist():
            read_ods(archive, book)
        else:
            read_xlsx(file, archive, book)
