"""The classes with their strengths, the evidence for their number, and the map of similarity."""

from typing import cast

from flask import Blueprint, Flask, current_app, redirect, render_template, request, url_for
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.knowledge_base import Snapshot
from kmgraph.operations import overview
from kmgraph.operations.class_runs import ClassRuns, Status
from kmgraph.operations.clustering import Classes
from kmgraph.web.context import base

blueprint = Blueprint("classes", __name__)

_MAP = "kmgraph.last_map"


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    extensions = cast(Flask, state.app).extensions
    extensions["kmgraph.class_runs"] = ClassRuns(extensions["kmgraph.base"])


def runs(app: Flask = current_app) -> ClassRuns:
    """Return what finds an application's classes in the background."""
    return cast(ClassRuns, app.extensions["kmgraph.class_runs"])


@blueprint.before_request
def _retry() -> ResponseReturnValue | None:
    """Forget a failure, and leave `retry` out of the address that refreshes itself."""
    if "retry" not in request.args:
        return None
    runs().forget_failures()
    return redirect(url_for(request.endpoint or "", classes=request.args.get("classes")), 303)


@blueprint.get("/classes")
def index() -> ResponseReturnValue:
    """Show the classes that the data suggests, or as many as are asked for."""
    asked, snapshot = request.args.get("classes", type=int), base().snapshot()
    if not snapshot.profiles.names:
        return render_template("empty.html", title="Classes")
    try:
        status = runs().status(snapshot, asked)
    except InputError as error:
        status = Status(None, failure=error)
    if isinstance(status.failure, InputError):
        return render_template("classes.html", asked=asked, error=status.failure), 400
    return render_template(
        "classes.html",
        asked=asked,
        status=status,
        found=status.classes,
        total=len(snapshot.profiles.names),
        profiles=status.classes and overview.profiles_of(snapshot, status.classes),
    )


@blueprint.get("/similarity")
def similarity() -> str:
    """Draw how alike the meshes are, class by class."""
    snapshot = base().snapshot()
    if not snapshot.profiles.names:
        return render_template("empty.html", title="Similarity")
    status = runs().status(snapshot)
    found, drawing = _map(snapshot, status.classes)
    return render_template(
        "similarity.html", status=status, found=found, drawing=drawing, total=found.total
    )


def _map(snapshot: Snapshot, classes: Classes | None) -> tuple[overview.HeatMap, str]:
    """Return a map and its drawing. The last is kept, since it has thousands of squares."""
    revision, last = snapshot.revision and snapshot.revision.name, current_app.extensions.get(_MAP)
    if not (last and last[0] == revision and last[1] is classes):
        found = overview.map_of(snapshot, classes)
        drawing = render_template("similarity_map.html", found=found)
        last = current_app.extensions[_MAP] = revision, classes, found, drawing
    return last[2], last[3]
