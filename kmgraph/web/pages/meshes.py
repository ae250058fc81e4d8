"""The base as a list, and one mesh as a tree."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.operations import browsing, importing
from kmgraph.web.context import base
from kmgraph.web.pages.paging import page_of

blueprint = Blueprint("meshes", __name__)


@blueprint.get("/")
def index() -> str:
    """List the meshes, or lead to the first import."""
    snapshot = base().snapshot()
    search = request.args.get("search", "")
    return render_template(
        "base.html",
        page=page_of(browsing.list_(base(), search=search)),
        search=search,
        mesh_count=len(snapshot.profiles.names),
        function_count=len(snapshot.catalogue),
        targets=[entry.name for entry in snapshot.targets],
    )


@blueprint.get("/mesh")
def mesh() -> str:
    """Show one mesh."""
    return render_template("mesh.html", mesh=browsing.show(base(), request.args["name"]))


@blueprint.post("/load-example")
def load_example() -> ResponseReturnValue:
    """Import the example."""
    importing.load_example(base())
    return redirect(url_for(".index"), 303)
