"""The forms on the page of rules, which set and clear a base's own shapes."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.file import File
from kmgraph.graph.own_shapes import Shape
from kmgraph.operations import shaping
from kmgraph.web.context import base

blueprint = Blueprint("shaping", __name__)


@blueprint.post("/shapes")
def change() -> ResponseReturnValue:
    """Set the uploaded shapes, or clear them."""
    if "clear" in request.form:
        shaping.shapes_clear(base())
    else:
        files = [File(f.filename or "", f.read()) for f in request.files.getlist("files")]
        shaping.shapes_set(base(), files)
    return redirect(url_for("linked_data.vocabulary", folder="shapes"), 303)


@blueprint.app_template_global()
def own_shapes() -> list[Shape]:
    """Return the base's own shapes."""
    return shaping.shapes_list(base())
