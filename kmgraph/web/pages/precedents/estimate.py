"""Estimates from the base's systems, or from a visitor's table."""

from dataclasses import dataclass
from typing import Any

from flask import request
from flask.typing import ResponseReturnValue

from kmgraph.model.names import fold
from kmgraph.operations.attributes import known_attributes
from kmgraph.operations.precedents import estimate
from kmgraph.operations.precedents.estimating import MODELS, Estimation
from kmgraph.operations.precedents.subjects import outcome_of
from kmgraph.web.context import base
from kmgraph.web.pages.own_file import answer, page_with_uploads
from kmgraph.web.pages.precedents.new_case import typed_values, uploaded_table
from kmgraph.web.pages.target_link import TargetLink
from kmgraph.web.steps import progress

blueprint = page_with_uploads("estimate", "/table")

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
    return answer(_of_base)


@blueprint.get("/estimate/table")
def table() -> ResponseReturnValue:
    """Estimate a column of a table, for the case typed in or else for the rows that lack it."""
    return answer(_of_table, "estimate_table.html")


def _of_base(shown: dict[str, Any]) -> Estimation | ResponseReturnValue | None:
    snapshot, values = base().snapshot(), request.values
    shown["names"] = snapshot.profiles.names
    shown["saved"] = [entry.name for entry in snapshot.targets]
    shown["numbers"] = [known.name for known in known_attributes(snapshot).values() if known.span]
    if not shown["numbers"]:
        return None
    shown["needs"] = needs = TargetLink.requested(snapshot)
    if onward := needs.to_address():
        return onward
    subject: dict[str, Any] = {}
    if typed := values.get("system", "").strip():
        is_mesh = ("mesh", fold(typed)) in snapshot.by_name
        subject = {"like" if is_mesh else "combination": typed}
    elif needs.source and needs.source[0] == "like":
        subject = {"like": needs.source[1]}
    elif not needs.form.is_blank:
        subject = {"target": needs.form.target()}
    attribute = values.get("attribute") or None
    return _drawn(estimate(base(), attribute=attribute, progress=progress, **subject), shown)


def _of_table(shown: dict[str, Any]) -> Estimation:
    data = uploaded_table(shown)
    shown["outcome"] = outcome = outcome_of(data, request.args.get("attribute") or None).name
    given = typed_values(shown, [outcome])
    return _drawn(estimate(None, data, attribute=outcome, given=given, progress=progress), shown)


def _drawn(found: Estimation, shown: dict[str, Any]) -> Estimation:
    """Give the page the dots of an estimation's trials, and their axis."""
    dots = found.held_out[:: len(found.held_out) // _MOST_DOTS + 1]
    values = [value for dot in dots for value in (dot.actual, dot.estimated)]
    if len(found.estimates) == 1 and (own := found.estimates[0]).low is not None:
        values += [own.low, own.high or 0]
    axis = Axis(min(values, default=0), max(values, default=0))
    shown |= {"dots": dots, "axis": axis, "models": MODELS}
    return found
