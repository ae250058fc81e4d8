"""A table that a visitor uploads to learn from. It is kept in memory, and never in the base."""

from dataclasses import dataclass

from flask import redirect, request, url_for
from werkzeug import Response

from kmgraph.errors import InputError
from kmgraph.formats.file import File
from kmgraph.formats.sheets import SheetOptions
from kmgraph.model.data_table import DataTable
from kmgraph.operations.tables import table_from
from kmgraph.web.pages.upload import _uploads

_GIVEN = "is:"


def receive() -> Response:
    """Keep the posted file, and go on to the page of its table."""
    upload = request.files.get("table")
    if upload is None or not upload.filename:
        raise InputError("Choose a file with a row for each past case.")
    ticket = _uploads().keep(File(upload.filename, upload.read()))
    return redirect(url_for(".table", ticket=ticket), 303)


@dataclass(frozen=True)
class OwnTable:
    """The kept file that a request names."""

    file: File

    @classmethod
    def requested(cls) -> "OwnTable":
        """Find the file. Raises `NotFoundError` if it is no longer kept."""
        return cls(_uploads().get(request.args.get("ticket", "")))

    def read(self) -> DataTable:
        """Return the table, read as the form says."""
        skipped = (part.strip() for part in request.args.get("skip", "").split(","))
        sheet = request.args.get("sheet", "").strip() or None
        return table_from(self.file, SheetOptions(sheet, skip_columns=tuple(filter(None, skipped))))


def typed_values(table: DataTable, outcomes: list[str]) -> dict[str, str]:
    """Return what the form says of the new case, without the columns that became outcomes."""
    typed = {name: request.args.get(_GIVEN + name, "") for name in table.without(outcomes).names}
    return {name: text for name, text in typed.items() if text.strip()}
