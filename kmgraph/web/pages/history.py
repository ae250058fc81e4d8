"""The history: what was replaced or deleted, and the way back."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.operations import safekeeping
from kmgraph.web.context import base
from kmgraph.web.pages.paging import page_of

blueprint = Blueprint("history", __name__)


@blueprint.get("/history")
def index() -> str:
    """List past versions: all, or those of one name."""
    name = request.args.get("name") or None
    return render_template(
        "history.html", page=page_of(safekeeping.history(base(), name)), name=name
    )


@blueprint.post("/history")
def recover() -> ResponseReturnValue:
    """Bring back one version, or all that one write removed."""
    names, revision = request.form.getlist("name"), request.form.get("revision", type=int)
    [first, *others] = safekeeping.recover(base(), names, revision=revision)
    if first.kind == "mesh" and not others:
        return redirect(url_for("meshes.mesh", name=first.name), 303)
    return redirect(url_for("meshes.index"), 303)
