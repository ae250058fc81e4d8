"""The classes with their strengths, the evidence for their number, and the map of similarity."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.operations import clustering, overview
from kmgraph.web.context import base

blueprint = Blueprint("classes", __name__)

_WEAK_SEPARATION = 0.1


@blueprint.get("/classes")
def index() -> ResponseReturnValue:
    """Show the classes that the data suggests, or as many as are asked for."""
    asked = request.args.get("classes", type=int)
    if not base().snapshot().profiles.names:
        return render_template("empty.html", title="Classes")
    try:
        found = clustering.cluster(base(), classes=asked)
    except InputError as error:
        return render_template("classes.html", asked=asked, error=error), 400
    scores = [tried.score for tried in found.evidence]
    return render_template(
        "classes.html",
        asked=asked,
        found=found,
        profiles=overview.profiles_of(base().snapshot(), found),
        is_weak=len(scores) > 1 and max(scores) < _WEAK_SEPARATION,
    )


@blueprint.get("/similarity")
def similarity() -> str:
    """Draw how alike the meshes are, class by class."""
    if not base().snapshot().profiles.names:
        return render_template("empty.html", title="Similarity")
    return render_template("similarity.html", found=overview.heat_map(base()))
