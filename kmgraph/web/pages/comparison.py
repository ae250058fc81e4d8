"""Some meshes side by side, and a new mesh from an expression over them."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.errors import ConflictError, InputError, NotFoundError
from kmgraph.operations import deriving, overview
from kmgraph.web.context import base
from kmgraph.web.failures import status_of

blueprint = Blueprint("comparison", __name__)


@blueprint.get("/compare")
def index() -> ResponseReturnValue:
    """Show the meshes that are named in columns, and offer to add another."""
    snapshot = base().snapshot()
    if not snapshot.profiles.names:
        return render_template("empty.html", title="Side by side")
    meshes: list[str] = []
    shown: dict[str, Any] = {"names": snapshot.profiles.names}
    for typed in filter(str.strip, request.args.getlist("mesh")):
        try:
            meshes.append(snapshot.find("mesh", typed).name)
        except NotFoundError as error:
            shown["error"] = error
    meshes = list(dict.fromkeys(meshes))
    try:
        shown["found"] = overview.side_by_side(base(), meshes) if meshes[1:] else None
    except InputError as error:
        shown["error"] = error
    page = render_template("compare.html", meshes=meshes, **shown)
    return page, status_of(shown["error"]) if "error" in shown else 200


@blueprint.route("/derive", methods=["GET", "POST"])
def derive() -> ResponseReturnValue:
    """Preview an expression, or store its mesh."""
    if not (names := base().snapshot().profiles.names):
        return render_template("empty.html", title="Derive a system")
    expression, name = (request.values.get(key, "").strip() for key in ("expression", "name"))
    shown: dict[str, Any] = {"expression": expression, "name": name, "names": names}
    if not expression:
        return render_template("derive.html", **shown)
    is_storing, replace = request.method == "POST", "replace" in request.form
    try:
        found = deriving.derive(
            base(), expression, name=name, replace=replace, dry_run=not is_storing
        )
    except ConflictError as error:
        return render_template("derive.html", is_taken=True, **shown), status_of(error)
    except (InputError, NotFoundError) as error:
        return render_template("derive.html", error=error, **shown), status_of(error)
    if is_storing:
        return redirect(url_for("meshes.mesh", name=found.name), 303)
    return render_template("derive.html", found=found, is_taken=found.status == "differs", **shown)
