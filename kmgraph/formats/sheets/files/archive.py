"""The zip archive around an xlsx or ods workbook, checked before any of it is parsed."""

import io
from contextlib import suppress
from xml.parsers import expat
from zipfile import ZipFile

from kmgraph import limits
from kmgraph.errors import LimitError
from kmgraph.file import File
from kmgraph.formats.sheets.grid import too_large

_CHUNK = 1 << 20


class _RootReached(Exception):
    """The prolog of an XML part, where entities are declared, is over."""


def open_archive(file: File) -> ZipFile:
    """Open a workbook. Raises `LimitError` if it unpacks too far or declares XML entities."""
    archive = ZipFile(io.BytesIO(file.content))
    # ZipFile never gives more of a part than its declared size, so the sum can be trusted.
    if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
        raise LimitError(
            f"{file.name} unpacks to more than the limit of {limits.UNPACKED_BYTES // 10**6} MB. "
            "Save the matrix in a workbook of its own, or as CSV."
        )
    elements = 0
    for name in archive.namelist():
        _refuse_entities(archive, name, file.name)
        with archive.open(name) as stream:
            while chunk := stream.read(_CHUNK):
                elements += chunk.count(b"<") - chunk.count(b"</")
                if elements > limits.WORKBOOK_ELEMENTS:
                    raise too_large(file.name, limits.WORKBOOK_ELEMENTS, "XML elements")
    return archive


def _refuse_entities(archive: ZipFile, name: str, file_name: str) -> None:
    def declared(*_: object) -> None:
        raise LimitError(
            f"{file_name} declares XML entities in {name}, and the limit for a workbook is none. "
            "Open it in a spreadsheet program and save it again."
        )

    def started(*_: object) -> None:
        raise _RootReached

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = declared
    parser.StartElementHandler = started
    # Pictures are not XML, and a part that is broken XML fails when it is read.
    with archive.open(name) as stream, suppress(_RootReached, expat.ExpatError):
        while chunk := stream.read(_CHUNK):
            parser.Parse(chunk)
