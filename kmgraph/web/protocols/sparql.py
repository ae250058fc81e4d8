"""The SPARQL 1.1 Protocol, at `/sparql`."""

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest, UnsupportedMediaType

from kmgraph import limits
from kmgraph.file import File
from kmgraph.graph import syntax
from kmgraph.graph.service import service_description
from kmgraph.operations import querying
from kmgraph.operations.sparql_jobs import MEASURES
from kmgraph.web.context import base, public_url, settings
from kmgraph.web.protocols import negotiation

blueprint = Blueprint("sparql", __name__)

_DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
_FORM = "application/x-www-form-urlencoded"
_RDFLIB_DEFAULT = "urn:x-rdflib:default"
"""What rdflib's `Dataset.query` sends when it means the default graph."""


@blueprint.route("/sparql", methods=["GET", "POST"])
@blueprint.route("/sparql/", methods=["GET", "POST"], endpoint="with_slash")
def index() -> ResponseReturnValue:
    """Answer a query, carry out an update, or describe the service."""
    values = _parameters()
    queries, updates = values.getlist("query"), values.getlist("update")
    if not queries and not updates and request.method != "POST":
        return _describe()
    if len(queries) + len(updates) != 1:
        raise BadRequest("Send exactly one `query` or one `update`.")
    if queries:
        return _answer(queries[0], values)
    if request.method != "POST":
        raise BadRequest("Send an update with POST.")
    querying.update(
        base(),
        updates[0],
        default_graphs=values.getlist("using-graph-uri"),
        named_graphs=values.getlist("using-named-graph-uri"),
        bounds=settings().bounds,
    )
    return "", 204


def _parameters() -> MultiDict[str, str]:
    values = MultiDict(request.args)
    if request.method != "POST":
        return values
    request.max_content_length = limits.FORM_BYTES
    charset = request.mimetype_params.get("charset", "utf-8").lower()
    if request.mimetype not in (_FORM, *_DIRECT) or charset not in ("utf-8", "utf8", "us-ascii"):
        raise UnsupportedMediaType(f"Send {', '.join(_DIRECT)} or {_FORM}, in UTF-8.")
    if request.mimetype == _FORM:
        values.update(request.form)
    else:
        values.add(_DIRECT[request.mimetype], File("The request", request.get_data()).text)
    return values


def _answer(query: str, values: MultiDict[str, str]) -> Response:
    asked = values.get("format")
    formats = {
        form: asked if asked in offered else negotiation.accepted(offered)
        for form, offered in querying.MEDIA_TYPES.items()
    }
    found = querying.query(
        base(),
        query,
        default_graphs=[g for g in values.getlist("default-graph-uri") if g != _RDFLIB_DEFAULT],
        named_graphs=values.getlist("named-graph-uri"),
        formats=formats,
        bounds=settings().bounds,
    )
    if found.format is None:
        raise negotiation.refusal(querying.MEDIA_TYPES[found.form])
    return negotiation.negotiated(found.content, found.media_type)


def _describe() -> ResponseReturnValue:
    if (format := negotiation.rdf_format(or_page=True)) == "html":
        return redirect(url_for("query.index"), 303)
    statements = service_description(public_url(".index"), MEASURES, writable=base().writable)
    return negotiation.negotiated(syntax.serialize(statements, format), syntax.MEDIA_TYPES[format])
