"""The saved targets, and their rankings side by side as scenarios."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.operations import browsing, saved_targets
from kmgraph.web.context import base
from kmgraph.web.pages.paging import page_of

blueprint = Blueprint("targets", __name__)

_FIRST_SCENARIOS = 4


@blueprint.get("/targets")
def index() -> str:
    """List the saved targets, and compare those that are ticked, or else the first few."""
    snapshot = base().snapshot()
    if not snapshot.profiles.names and not snapshot.targets:
        return render_template("empty.html", title="Targets")
    page = page_of(snapshot.targets, 20)
    ticked = request.args.getlist("target") or [e.name for e in page.items[:_FIRST_SCENARIOS]]
    found = error = None
    try:
        found = saved_targets.scenarios(base(), ticked) if ticked else None
    except InputError as refusal:
        error = refusal
    return render_template(
        "targets.html",
        page=page,
        targets=[snapshot.target(entry) for entry in page.items],
        ticked=[scenario.target for scenario in found.scenarios] if found else [],
        found=found,
        error=error,
    )


@blueprint.post("/targets/delete")
def delete() -> ResponseReturnValue:
    """Move a saved target to the history."""
    [outcome] = browsing.delete(base(), targets=[request.form["name"]])
    return redirect(url_for(".index", deleted=outcome.name), 303)
