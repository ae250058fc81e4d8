"""The target form, and its ranked result."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.model.names import SEPARATOR
from kmgraph.model.target import Target
from kmgraph.operations import browsing, clustering, selecting
from kmgraph.web.context import base
from kmgraph.web.pages.target_form import TargetForm

blueprint = Blueprint("selection", __name__)

_LONGEST_URL = 6_000
_SHOWN = 20


@blueprint.route("/select", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    """Show the form: blank, started from a mesh or a saved target, or submitted with a result."""
    snapshot = base().snapshot()
    if not snapshot.profiles.names:
        return render_template("empty.html", title="Choose a system")
    form = TargetForm.from_fields(request.values)
    if request.method == "POST" and len(query := form.query_string()) <= _LONGEST_URL:
        return redirect(f"{url_for('.index')}?{query}#result", 303)
    shown: dict[str, Any] = {}
    try:
        if like := request.args.get("like"):
            form = TargetForm.from_target(Target.like(snapshot.mesh(snapshot.find("mesh", like))))
        elif saved := request.args.get("saved"):
            form = TargetForm.from_target(snapshot.target(snapshot.find("target", saved)))
            shown["result"] = selecting.select(base(), saved=saved, top=_SHOWN)
        elif "rank_by" in request.values or form.rows:
            shown["result"] = selecting.select(base(), form.target(), top=_SHOWN)
    except InputError as error:
        shown["error"] = error
    groups: dict[str, list[str]] = {}
    for function in browsing.functions(base()):
        groups.setdefault(SEPARATOR.join(function.modules), []).append(function.name)
    classes = clustering.quick_classes(snapshot)
    page = render_template(
        "select.html",
        form=form,
        groups=groups,
        references=[group.reference for group in classes.classes] if classes else [],
        saved=[entry.name for entry in snapshot.targets],
        **shown,
    )
    return page, 400 if "error" in shown else 200
