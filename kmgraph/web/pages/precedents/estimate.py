"""Estimates from the base's systems, or from a visitor's table."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError, NotFoundError
from kmgraph.model.names import fold
from kmgraph.operations.attributes import known_attributes
from kmgraph.operations.precedents import estimate
from kmgraph.operations.precedents.estimating import MODELS, Estimation
from kmgraph.operations.precedents.subjects import outcome_of
from kmgraph.operations.results import as_sheet
from kmgraph.web import downloads
from kmgraph.web.context import base
from kmgraph.web.failures import status_of
from kmgraph.web.pages.patterns.own_file import link as with_fields
from kmgraph.web.pages.precedents import own_table
from kmgraph.web.pages.precedents.own_table import typed_values
from kmgraph.web.pages.target_link import TargetLink

blueprint = Blueprint("estimate", __name__)
blueprint.add_url_rule("/estimate/table", "receive", own_table.receive, methods=["POST"])

_MOST_DOTS = 300


@dataclass(frozen=True)
class Axis:
    """A range of values, drawn with a margin at each end."""

    low: float
    high: float

    def at(self, value: float) -> float:
        """Return a value's place in percent."""
        return round(4 + 92 * (value - self.low) / ((self.high - self.low) or 1), 2)


@blueprint.route("/estimate", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    """Estimate for the request's target, for a system or a combination, or for none of them."""
    snapshot, values = base().snapshot(), request.values
    page: dict[str, Any] = {
        "names": snapshot.profiles.names,
        "saved": [entry.name for entry in snapshot.targets],
        "numbers": [known.name for known in known_attributes(snapshot).values() if known.span],
    }
    if not page["numbers"]:
        return render_template("estimate.html", **page)
    try:
        page["link"] = link = TargetLink.requested(snapshot)
        if onward := link.to_address():
            return onward
        subject: dict[str, Any] = {}
        if typed := values.get("system", "").strip():
            is_mesh = ("mesh", fold(typed)) in snapshot.by_name
            subject = {"like" if is_mesh else "combination": typed}
        elif link.source and link.source[0] == "like":
            subject = {"like": link.source[1]}
        elif not link.form.is_blank:
            subject = {"target": link.form.target()}
        found = estimate(base(), attribute=values.get("attribute") or None, **subject)
    except (InputError, NotFoundError) as error:
        return render_template("estimate.html", error=error, **page), status_of(error)
    return _shown("estimate.html", found, page)


@blueprint.get("/estimate/table")
def table() -> ResponseReturnValue:
    """Estimate a column of a table, for the case typed in or else for the rows that lack it."""
    page: dict[str, Any] = {}
    try:
        data = own_table.read_into(page)
        page["outcome"] = outcome = outcome_of(data, request.args.get("attribute") or None).name
        found = estimate(base(), data, attribute=outcome, given=typed_values(page, [outcome]))
    except InputError as error:
        return render_template("estimate_table.html", error=error, **page), 400
    return _shown("estimate_table.html", found, page)


def _shown(template: str, found: Estimation, page: dict[str, Any]) -> ResponseReturnValue:
    if format := request.args.get("format"):
        return downloads.send(as_sheet(found, "estimates", format=format))
    dots = found.held_out[:: len(found.held_out) // _MOST_DOTS + 1]
    shown = [value for dot in dots for value in (dot.actual, dot.estimated)]
    if len(found.estimates) == 1 and (own := found.estimates[0]).low is not None:
        shown += [own.low, own.high or 0]
    axis = Axis(min(shown, default=0), max(shown, default=0))
    page |= {"dots": dots, "axis": axis, "models": MODELS, "as_sheet": with_fields(format="xlsx")}
    return render_template(template, found=found, **page)
