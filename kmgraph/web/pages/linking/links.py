"""Review suggested links, and list, add, import and remove links.

No page merges functions before it has shown which.
"""

import base64
import hashlib
from collections.abc import Callable
from itertools import groupby
from typing import Any
from urllib.parse import quote, unquote

from flask import Blueprint, Response, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from kmgraph.errors import KmgraphError
from kmgraph.file import File
from kmgraph.model.names import fold
from kmgraph.operations import linking
from kmgraph.operations.linking.links import PHRASES, REJECTED, Decision, LinkChange, decide
from kmgraph.operations.target_terms import unmatched_functions
from kmgraph.web.context import base
from kmgraph.web.failures import status_of
from kmgraph.web.pages.paging import page_of
from kmgraph.web.steps import progress

blueprint = Blueprint("links", __name__, url_prefix="/links")

_AUTHOR = "kmgraph-author"
_VIEW = ("ontology", "source", "duplicates", "page")


@blueprint.context_processor
def _shared() -> dict[str, Any]:
    author = request.form.get("author", unquote(request.cookies.get(_AUTHOR, "")))
    return {"phrases": {**PHRASES, "rejected": REJECTED}, "author": author}


@blueprint.get("")
def index() -> str:
    """Offer the suggestions for review, a few subjects at a time."""
    asked: dict[str, Any] = {
        "ontology": request.args.get("ontology") or None,
        "source": request.args.get("source") or None,
        "duplicates": bool(request.args.get("duplicates")),
    }
    found = linking.link_suggest(base(), **asked, top=3, progress=progress)
    groups = [list(rows) for _, rows in groupby(found.suggestions, lambda row: row.subject)]
    snapshot = base().snapshot()
    offered = {end.iri for row in found.suggestions for end in (row.subject, row.object)}
    unmatched = unmatched_functions(snapshot) if snapshot.profiles.names else []
    return render_template(
        "linking/review.html",
        asked=asked,
        found=found,
        page=page_of(groups, 15),
        ontologies=list(snapshot.ontologies),
        unmatched=[snapshot.catalogue.name(f.iri) for f in unmatched if f.iri not in offered],
        targets=[entry.name for entry in snapshot.targets],
        has_functions=bool(len(snapshot.catalogue)),
    )


@blueprint.post("")
def review() -> ResponseReturnValue:
    """Store the verdicts of the review page."""
    form, note = request.form, request.form.get("reason", "").strip()
    rows = (
        key.removeprefix("verdict-") for key in form if key.startswith("verdict-") and form[key]
    )
    decisions = [
        _decision(
            *(form[f"{field}-{row}"] for field in ("subject", "object", "verdict")),
            reason=note or f"On review of a suggestion: {form.get(f'why-{row}', '')}.",
        )
        for row in rows
    ]
    view: dict[str, Any] = {key: request.args.get(key) for key in _VIEW}
    return _decided(decisions, lambda count: url_for(".index", **view, saved=count))


@blueprint.get("/all")
def listing(**outcome: Any) -> str:
    """List the links, above the forms that add some."""
    status: Any = request.args.get("status") or None
    text = request.args.get("search", "")
    links = [
        link
        for link in linking.link_list(base(), status=status)
        if fold(text) in fold(f"{link.subject.name} {link.object.name}")
    ]
    snapshot = base().snapshot()
    return render_template(
        "linking/links.html",
        page=page_of(links),
        status=status,
        search=text,
        functions=[snapshot.catalogue.name(function.iri) for function in snapshot.catalogue],
        **outcome,
    )


@blueprint.post("/add")
def add() -> ResponseReturnValue:
    """Store one link that a user typed."""
    form = request.form
    decision = _decision(
        form["subject"], form["object"], form["verdict"], reason=form.get("reason", "")
    )
    try:
        onward: dict[str, Any] = {"duplicates": 1} if "from_review" in form else {}
        endpoint = ".index" if onward else ".listing"
        return _decided([decision], lambda count: url_for(endpoint, **onward, saved=count))
    except KmgraphError as error:
        return listing(error=error), status_of(error)


@blueprint.post("/remove")
def remove() -> str:
    """Remove one link."""
    ends = request.form["subject"], request.form["object"]
    return listing(change=linking.link_remove(base(), *ends))


@blueprint.post("/import")
def import_() -> ResponseReturnValue:
    """Store an uploaded SSSOM file, which travels in the form while its merges are shown."""
    form = request.form
    if upload := request.files.get("file"):
        file = File(upload.filename or "", upload.read())
    else:
        try:
            file = File(form["name"], base64.b64decode(form["content"]))
        except KeyError, ValueError:
            raise BadRequest("Choose an SSSOM file.") from None
    options = {"confirm": "confirm" in form, "replace": "replace" in form}
    try:
        trial = linking.link_import(base(), file, **options, dry_run=True)
        carried = {"name": file.name, "content": base64.b64encode(file.content).decode()}
        if warning := _warning(trial, carried):
            return warning
        return listing(change=linking.link_import(base(), file, **options))
    except KmgraphError as error:
        return listing(error=error), status_of(error)


def _decision(subject: str, object: str, verdict: Any, *, reason: str) -> Decision:
    if verdict == "rejected":
        return Decision(subject, object, "exact", "rejected", reason)
    return Decision(subject, object, verdict, "confirmed", reason)


def _decided(decisions: list[Decision], address: Callable[[int], str]) -> Response:
    """Store decisions and go to an address, unless they merge functions that were not shown."""
    base().check_writable()
    author = request.form.get("author", "")[:200]
    if warning := _warning(decide(base(), decisions, author=author, dry_run=True), {}):
        return make_response(warning)
    change = decide(base(), decisions, author=author, dry_run=False)
    response = make_response(redirect(address(len(change.stored)), 303))
    path = request.script_root or "/"
    response.set_cookie(
        _AUTHOR, quote(author), 365 * 86400, path=path, httponly=True, samesite="Lax"
    )
    return response


def _warning(trial: LinkChange, carried: dict[str, str]) -> str | None:
    """Return the page that shows a trial's merges, unless the form comes from that very page."""
    shown = hashlib.sha256(repr([m.functions for m in trial.merged]).encode()).hexdigest()
    if not trial.merged or request.form.get("shown") == shown:
        return None
    fields = request.form.to_dict() | carried | {"shown": shown}
    return render_template("linking/merging.html", trial=trial, fields=fields)
