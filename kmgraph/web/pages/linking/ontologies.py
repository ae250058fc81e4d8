"""The loaded ontologies: add, search, browse and check them, and see what covers them."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.errors import KmgraphError
from kmgraph.file import File
from kmgraph.operations import linking
from kmgraph.operations.linking.capabilities import Capability
from kmgraph.web.context import base, settings
from kmgraph.web.failures import status_of
from kmgraph.web.pages.paging import page_of

blueprint = Blueprint("ontologies", __name__, url_prefix="/ontologies")

_MOST_FOUND = 500


@blueprint.get("")
def index(**outcome: Any) -> str:
    """List the ontologies, or the terms that a search finds."""
    loaded, text = linking.ontology_list(base()), request.args.get("search", "").strip()
    found = linking.ontology_search(base(), text, top=_MOST_FOUND) if text and loaded else []
    return render_template(
        "linking/ontologies.html", ontologies=loaded, search=text, page=page_of(found), **outcome
    )


@blueprint.post("")
def add() -> ResponseReturnValue:
    """Load the uploaded files, or a shipped ontology."""
    uploads = (upload for upload in request.files.getlist("files") if upload.filename)
    try:
        added = linking.ontology_add(
            base(),
            [File(upload.filename or "", upload.read()) for upload in uploads],
            shipped=request.form.getlist("shipped"),
            name=request.form.get("name"),
            replace="replace" in request.form,
        )
    except KmgraphError as error:
        return index(error=error), status_of(error)
    return index(added=added)


@blueprint.post("/remove")
def remove() -> ResponseReturnValue:
    """Move an ontology to the history."""
    [outcome] = linking.ontology_remove(base(), request.form["name"])
    return redirect(url_for(".index", deleted=outcome.name), 303)


@blueprint.post("/check")
def check() -> ResponseReturnValue:
    """Run the reasoner."""
    try:
        return index(checked=linking.ontology_check(base(), bounds=settings().bounds))
    except KmgraphError as error:
        return index(error=error), status_of(error)


@blueprint.get("/tree")
def tree() -> str:
    """Show one ontology's terms."""
    name, depth = request.args.get("ontology"), request.args.get("depth", type=int)
    rows = linking.ontology_tree(base(), name, depth=depth)
    return render_template("linking/tree.html", name=name, rows=rows, page=page_of(rows, 300))


@blueprint.get("/term")
def term() -> str:
    """Show one term."""
    found = linking.ontology_term(base(), request.args.get("iri", ""))
    return render_template("linking/term.html", found=found)


@blueprint.get("/map")
def capabilities() -> str:
    """Draw the capability map of an ontology, by default that with the most links."""
    if not (loaded := linking.ontology_list(base())):
        return render_template("linking/map.html", ontologies=loaded)
    asked: dict[str, Any] = {
        "ontology": request.args.get("ontology") or max(loaded, key=lambda row: row.links).name,
        "term": request.args.get("term") or None,
        "meshes": [name for name in request.args.getlist("mesh") if name.strip()],
    }
    found = linking.ontology_map(base(), **asked)
    page = page_of(found.branches, 150)
    return render_template(
        "linking/map.html",
        ontologies=loaded,
        asked=asked,
        found=found,
        page=page,
        boxes=_nested(list(page.items)),
        names=base().snapshot().profiles.names,
    )


def _nested(rows: list[Capability]) -> list[tuple[Capability, list[Any]]]:
    """Return each outermost row with the rows inside it, and so on down."""
    outermost: list[tuple[Capability, list[Any]]] = []
    open_boxes = [(-1, outermost)]
    for row in rows:
        while open_boxes[-1][0] >= row.term.depth:
            open_boxes.pop()
        inside: list[Any] = []
        open_boxes[-1][1].append((row, inside))
        open_boxes.append((row.term.depth, inside))
    return outermost
