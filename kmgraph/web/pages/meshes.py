"""The base as a list, and one mesh as a drawing and a tree."""

from operator import attrgetter

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.operations import browsing, importing
from kmgraph.web.context import base
from kmgraph.web.pages import drawing
from kmgraph.web.pages.paging import page_of

blueprint = Blueprint("meshes", __name__)

_ORDERS = ("functions", "mean_perfection", "unassessed")


@blueprint.get("/")
def index() -> str:
    """List the meshes, or lead to the first import."""
    snapshot = base().snapshot()
    search = request.args.get("search", "")
    meshes = browsing.list_(base(), search=search)
    if (order := request.args.get("order")) in _ORDERS:
        meshes.sort(key=attrgetter(order), reverse=True)
    return render_template(
        "base.html",
        page=page_of(meshes),
        order=order if order in _ORDERS else None,
        search=search,
        mesh_count=len(snapshot.profiles.names),
        function_count=len(snapshot.catalogue),
        targets=[entry.name for entry in snapshot.targets],
    )


@blueprint.get("/mesh")
def mesh() -> str:
    """Show one mesh. Its drawing starts at the root, or at the `point` that is asked for."""
    found = browsing.show(base(), request.args.get("name", ""))
    return render_template(
        "mesh.html",
        mesh=found,
        page=page_of(found.tree(), 600),
        drawing=drawing.draw(found, request.args.get("point")),
        box=(drawing.BOX_WIDTH, drawing.BOX_HEIGHT),
    )


@blueprint.post("/mesh/delete")
def delete() -> ResponseReturnValue:
    """Move a mesh to the history."""
    [outcome] = browsing.delete(base(), [request.form["name"]])
    return redirect(url_for(".index", deleted=outcome.name), 303)


@blueprint.post("/load-example")
def load_example() -> ResponseReturnValue:
    """Import the example."""
    importing.load_example(base())
    return redirect(url_for(".index"), 303)
