"""Turn errors into responses: a page for a browser's pages, and JSON for all else."""

from dataclasses import dataclass

from flask import Flask, Response, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from kmgraph import errors
from kmgraph.graph import syntax, validation
from kmgraph.graph.validation import Violation
from kmgraph.operations.results import to_json

_STATUSES = (
    (errors.InvalidMeshError, 422),
    (errors.InputError, 400),
    (errors.NotFoundError, 404),
    (errors.StaleError, 412),
    (errors.ConflictError, 409),
    (errors.ReadOnlyError, 403),
    (errors.BusyError, 429),
)


@dataclass(frozen=True)
class Failure:
    """Why a request was refused, and each fault that was found."""

    error: str
    problems: tuple[errors.Problem, ...] = ()


def install(app: Flask) -> None:
    """Handle kmgraph's errors and those of HTTP."""
    app.register_error_handler(errors.KmgraphError, _refused)
    app.register_error_handler(HTTPException, _not_served)


def status_of(error: errors.KmgraphError) -> int:
    """Return an error's HTTP status. A failure of the store is 503."""
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


def is_for_a_browser() -> bool:
    """Say whether the request is for a page."""
    return "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/")


def _refused(error: errors.KmgraphError) -> Response:
    """Answer a client that asks for RDF with the SHACL report, if there is one."""
    if broken := [problem for problem in error.problems if isinstance(problem, Violation)]:
        formats = {kind: format for format, kind in syntax.MEDIA_TYPES.items()}
        if kind := next((kind for kind in formats if request.accept_mimetypes.best == kind), None):
            report = syntax.serialize(validation.report(broken), formats[kind])
            return Response(report, status_of(error), mimetype=kind)
    return _respond(Failure(error.summary, error.problems), status_of(error))


def _not_served(error: HTTPException) -> Response:
    response = _respond(Failure(error.description or error.name), error.code or 500)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _respond(failure: Failure, status: int) -> Response:
    if is_for_a_browser():
        return make_response(render_template("failure.html", failure=failure), status)
    return Response(to_json(failure), status, mimetype="application/json")
