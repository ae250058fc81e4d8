"""The query page: an editor, examples, the result as a table, and its downloads."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import KmgraphError
from kmgraph.graph.resources import questions
from kmgraph.graph.vocabulary import PREFIXES
from kmgraph.operations import querying
from kmgraph.operations.results import Download, as_sheet
from kmgraph.web import downloads
from kmgraph.web.context import base, public_url, settings
from kmgraph.web.failures import status_of

blueprint = Blueprint("query", __name__)

_SHOWN_ROWS = 500
_SHOWN_CHARACTERS = 100_000


@blueprint.route("/query", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    """Show the editor, and the result of the query or the example that is asked for."""
    examples = questions()
    example = examples.get(request.args.get("example", ""))
    text = example.sparql if example else request.values.get("query", "")
    shown: dict[str, Any] = {"text": text or next(iter(examples.values())).sparql}
    try:
        if text and (format := request.values.get("download")):
            return downloads.send(_download(text, format))
        if text:
            shown["result"] = querying.query(base(), text, bounds=settings().bounds)
    except KmgraphError as error:
        shown["error"] = error
    page = render_template(
        "query.html",
        examples=examples,
        prefixes=PREFIXES,
        endpoint=public_url("sparql.index"),
        most_rows=_SHOWN_ROWS,
        most_characters=_SHOWN_CHARACTERS,
        **shown,
    )
    return page, status_of(shown["error"]) if "error" in shown else 200


def _download(text: str, format: str) -> Download:
    """Sheets go through the writer that keeps formulas inert; the protocol's CSV may not."""
    is_sheet = format in ("csv", "xlsx")
    found = querying.query(
        base(), text, format=None if is_sheet else format, bounds=settings().bounds
    )
    if is_sheet and found.form != "graph":
        return as_sheet(found, "result", format=format)
    return Download(f"result.{found.format}", found.content)
