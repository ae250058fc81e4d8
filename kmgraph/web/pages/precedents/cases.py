"""The key questions of the base, and the most similar cases in a visitor's table."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kmgraph.errors import InputError
from kmgraph.model.names import fold
from kmgraph.operations.precedents import cases
from kmgraph.operations.precedents.questionnaire import Questionnaire
from kmgraph.operations.values import entries
from kmgraph.web.context import base
from kmgraph.web.pages.classes import runs
from kmgraph.web.pages.precedents import own_table
from kmgraph.web.pages.precedents.own_table import typed_values

blueprint = Blueprint("cases", __name__)
blueprint.add_url_rule("/cases/table", "receive", own_table.receive, methods=["POST"])


@blueprint.get("/cases")
def index() -> ResponseReturnValue:
    """Ask the next question, and show where the answers in the address lead."""
    snapshot, given = base().snapshot(), request.args.getlist("given")
    if not snapshot.profiles.names:
        return render_template("cases.html")
    status = runs().status(snapshot)
    if status.step or status.failure:
        return render_template("cases.html", status=status)
    try:
        found = cases(base(), given=given)
    except InputError as error:
        return render_template("cases.html", error=error), 400
    answered = _answered(found.questionnaire, given) if found.questionnaire else []
    return render_template("cases.html", found=found, given=given, answered=answered)


@blueprint.get("/cases/table")
def table() -> ResponseReturnValue:
    """Show what decides the outcomes of a table, and the cases most like the one typed in."""
    page: dict[str, Any] = {}
    try:
        data = own_table.read_into(page)
        page["outcomes"] = outcomes = request.args.getlist("decision") or [data.names[-1]]
        page["found"] = cases(base(), data, decisions=outcomes, given=typed_values(page, outcomes))
    except InputError as error:
        return render_template("cases_table.html", error=error, **page), 400
    return render_template("cases_table.html", **page)


def _answered(asked: Questionnaire, given: list[str]) -> list[dict[str, Any]]:
    """Return the questions that were put, each with the answers that remain without its own."""
    questions = {fold(question.function): question for question in asked.questions}
    return [
        {"question": questions[fold(name)], "others": given[:at] + given[at + 1 :]}
        for at, (name, _) in enumerate(entries(given, list(questions)))
    ]
