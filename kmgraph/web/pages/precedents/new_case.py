"""The form in which a visitor describes a new case in the columns of an uploaded table."""

from typing import Any

from kmgraph.errors import NotFoundError
from kmgraph.model.data_table import DataTable
from kmgraph.operations.columns import is_free_text
from kmgraph.operations.tables import table_from
from kmgraph.web.pages.own_file import OwnFile, typed_case
from kmgraph.web.steps import progress


def uploaded_table(shown: dict[str, Any]) -> DataTable:
    """Return the table in the page's `file`, and give it to the page as `table`."""
    if shown["file"] is None:
        raise NotFoundError("This page needs a table. Choose a file.")
    shown["table"] = table = table_from(shown["file"], OwnFile.asked().options(), progress=progress)
    return table


def typed_values(shown: dict[str, Any], outcomes: list[str]) -> dict[str, str]:
    """Return what the form says of the new case, and give the page the `fields` that can say it."""
    table: DataTable = shown["table"]
    shown["fields"] = [own for own in table.without(outcomes).columns if not is_free_text(own)]
    typed = typed_case()
    return {own.name: typed[own.name] for own in shown["fields"] if own.name in typed}
