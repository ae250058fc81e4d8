"""What follows from a target: the decision with its reasons, combinations, and the report."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError, NotFoundError
from kmgraph.model.attributes import shown
from kmgraph.model.names import fold
from kmgraph.model.target import Target
from kmgraph.operations import combining, explaining
from kmgraph.operations.attributes import known_attributes
from kmgraph.operations.prices import COST, cost_attribute
from kmgraph.operations.sources import degree_from
from kmgraph.operations.targeting import resolve
from kmgraph.web import downloads
from kmgraph.web.context import base
from kmgraph.web.failures import status_of
from kmgraph.web.pages.selection import form_page
from kmgraph.web.pages.target_link import TargetLink
from kmgraph.web.pages.typed import number_from, whole_from
from kmgraph.web.report import report as make_report

blueprint = Blueprint("decision", __name__)

_WISHES = ("goal", "at_most", "budget", "meets", "cost", "owned")
_A_PAIR = {"goal": ["coverage"], "at_most": ["2"]}


def _for_a_target(
    view: Callable[[TargetLink, Target], ResponseReturnValue],
) -> Callable[[], ResponseReturnValue]:
    """Give a view the request's target, or show the form with what is wrong in it."""

    @wraps(view)
    def checked() -> ResponseReturnValue:
        snapshot = base().snapshot()
        if not snapshot.profiles.names:
            return render_template("empty.html", title="Choose a system")
        link = TargetLink.requested(snapshot)
        try:
            target = resolve(snapshot, link.form.target()).target
        except InputError as error:
            return form_page(link, error)
        return link.to_address() or view(link, target)

    return checked


@blueprint.route("/decision", methods=["GET", "POST"])
@_for_a_target
def index(link: TargetLink, target: Target) -> str:
    """Explain the ranking, with the gaps of the winner or of the candidate that is asked for."""
    found = explaining.explain(base(), target, meshes=request.values.getlist("mesh")[:1], top=1)
    return render_template("decision.html", link=link, found=found)


@blueprint.route("/combine", methods=["GET", "POST"])
@_for_a_target
def combine(link: TargetLink, target: Target) -> ResponseReturnValue:
    """Find the best pair, or the set that the options ask for."""
    snapshot, typed = base().snapshot(), _typed_wishes() or _A_PAIR
    prices = [known.name for known in known_attributes(snapshot).values() if known.span]
    cost = cost_attribute(snapshot, typed.get("cost", [COST])[0])
    budgets = [limit.at_most for limit in target.limits if fold(limit.attribute) == fold(cost)]
    page: dict[str, Any] = {
        "link": link,
        "target": target,
        "typed": typed,
        "prices": prices,
        "cost": next((name for name in prices if fold(name) == fold(cost)), None),
        "own_budget": next((shown(budget) for budget in budgets if budget is not None), None),
        "names": snapshot.profiles.names,
    }
    try:
        found = combining.combine(base(), target, **_wishes(typed))
    except (InputError, NotFoundError) as error:
        return render_template("combine.html", error=error, **page), status_of(error)
    return render_template("combine.html", found=found, **page)


@blueprint.route("/report", methods=["GET", "POST"])
@_for_a_target
def report(link: TargetLink, target: Target) -> ResponseReturnValue:
    """Send the report or the workbook, with a combination if one is asked for."""
    format = request.values.get("format")
    return downloads.send(make_report(base(), target, format=format, **_wishes(_typed_wishes())))


def _typed_wishes() -> dict[str, list[str]]:
    typed = {key: list(filter(str.strip, request.values.getlist(key))) for key in _WISHES}
    return {key: texts for key, texts in typed.items() if texts}


def _wishes(typed: dict[str, list[str]]) -> dict[str, Any]:
    readers: dict[str, Callable[[str], Any]] = {
        "at_most": lambda text: whole_from(text, "The number of systems", 0, 1_000_000),
        "budget": lambda text: number_from(text, "The budget"),
        "meets": lambda text: degree_from(text, "The coverage to reach"),
    }
    return {
        key: texts if key == "owned" else readers.get(key, str)(texts[0])
        for key, texts in typed.items()
    }
