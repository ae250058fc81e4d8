"""The key questions of the base, and the most similar cases in a visitor's table."""

from typing import Any

from flask import request
from flask.typing import ResponseReturnValue

from kmgraph.model.names import fold
from kmgraph.operations.precedents import cases
from kmgraph.operations.precedents.questionnaire import Questionnaire
from kmgraph.operations.precedents.retrieving import Cases
from kmgraph.operations.values import entries
from kmgraph.web.context import base
from kmgraph.web.pages.classes import runs
from kmgraph.web.pages.own_file import answer, page_with_uploads
from kmgraph.web.pages.precedents.new_case import typed_values, uploaded_table
from kmgraph.web.steps import progress

blueprint = page_with_uploads("cases", "/table")


@blueprint.get("/cases")
def index() -> ResponseReturnValue:
    """Ask the next question, and show where the answers in the address lead."""
    return answer(_questions)


@blueprint.get("/cases/table")
def table() -> ResponseReturnValue:
    """Show what decides the outcomes of a table, and the cases most like the one typed in."""
    return answer(_similar, "cases_table.html")


def _questions(shown: dict[str, Any]) -> Cases | None:
    snapshot, given = base().snapshot(), request.args.getlist("given")
    if not snapshot.profiles.names:
        return None
    if not (status := runs().status(snapshot)).is_current:
        shown["status"] = status
        return None
    found = cases(base(), given=given, progress=progress)
    answered = _answered(found.questionnaire, given) if found.questionnaire else []
    shown |= {"given": given, "answered": answered}
    return found


def _similar(shown: dict[str, Any]) -> Cases:
    data = uploaded_table(shown)
    shown["outcomes"] = outcomes = request.args.getlist("decision") or [data.names[-1]]
    given = typed_values(shown, outcomes)
    return cases(None, data, decisions=outcomes, given=given, progress=progress)


def _answered(asked: Questionnaire, given: list[str]) -> list[dict[str, Any]]:
    """Return the questions that were put, each with the answers that remain without its own."""
    questions = {fold(question.function): question for question in asked.questions}
    return [
        {"question": questions[fold(name)], "others": given[:at] + given[at + 1 :]}
        for at, (name, _) in enumerate(entries(given, list(questions)))
    ]
