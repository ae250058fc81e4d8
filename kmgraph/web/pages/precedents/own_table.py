"""A table that a visitor uploads to learn from. It is kept in memory, and never in the base."""

from typing import Any

from flask import redirect, request, url_for
from werkzeug import Response

from kmgraph.errors import NotFoundError
from kmgraph.model.data_table import DataTable
from kmgraph.operations.columns import is_free_text
from kmgraph.operations.tables import table_from
from kmgraph.web.pages.patterns.own_file import OwnFile
from kmgraph.web.uploads import kept

_GIVEN = "is:"


def receive() -> Response:
    """Keep the posted file, and go on to the page of its table."""
    return redirect(url_for(".table", ticket=kept().receive("table")), 303)


def read_into(page: dict[str, Any]) -> DataTable:
    """Return the table that the request names, and give the page its `file` and `table`."""
    own = OwnFile.asked()
    if (file := own.file()) is None:
        raise NotFoundError("This page needs a table. Choose a file under Learn.")
    page["file"] = file
    page["table"] = table = table_from(file, own.options())
    return table


def typed_values(page: dict[str, Any], outcomes: list[str]) -> dict[str, str]:
    """Return what the form says of the new case, and give the page the `fields` that can say it."""
    table: DataTable = page["table"]
    page["fields"] = [own for own in table.without(outcomes).columns if not is_free_text(own)]
    return {own.name: request.args.get(_GIVEN + own.name, "") for own in page["fields"]}
