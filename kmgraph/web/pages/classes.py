"""The classes, with their reference meshes and the evidence for their number."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.operations import clustering
from kmgraph.web.context import base

blueprint = Blueprint("classes", __name__)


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
    return render_template("classes.html", asked=asked, found=found)
