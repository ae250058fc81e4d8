"""The SPARQL 1.1 Graph Store HTTP Protocol, at `/store`."""

import uuid
from urllib.parse import quote

from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest, UnsupportedMediaType

from kmgraph.file import File
from kmgraph.graph import syntax
from kmgraph.graph.graphs import DEFAULT
from kmgraph.operations import graphs
from kmgraph.web.context import base, public_url
from kmgraph.web.protocols import negotiation

blueprint = Blueprint("graph_store", __name__)

_METHODS = ["GET", "PUT", "POST", "DELETE"]


@blueprint.route("/store", methods=_METHODS, strict_slashes=False)
@blueprint.route("/store/<path:path>", methods=_METHODS, endpoint="direct")
def index(path: str | None = None) -> Response:
    """Read, replace, extend or delete one graph. An ETag is its version, for If-Match."""
    name = _graph(path)
    given = name is not None
    if name is None and request.method == "POST":
        name = f"{public_url('.index')}/{uuid.uuid4()}"
    elif name is None:
        raise BadRequest("Name a graph with ?graph=IRI, or with ?default.")
    if request.method in ("GET", "HEAD"):
        format = negotiation.rdf_format()
        content, version = graphs.read_graph(base(), name, format)
        response = negotiation.negotiated(content, syntax.MEDIA_TYPES[format])
        response.set_etag(version)
        response.make_conditional(request)
        return response
    if request.method == "DELETE":
        graphs.delete_graph(base(), name, _is_expected)
        return Response(status=204)
    is_new = graphs.write_graph(
        base(), name, _files(), _is_expected, extend=request.method == "POST"
    )
    return Response(status=201 if is_new else 204, headers={} if given else {"Location": name})


def _graph(path: str | None) -> str | None:
    names = request.args.getlist("graph")
    if "" in names:
        raise BadRequest("The graph's IRI is empty.")
    if "default" in request.args:
        names.append(DEFAULT)
    if path:
        names.append(f"{public_url('.index')}/{quote(path)}")
    if len(names) > 1:
        raise BadRequest("Name one graph.")
    return names[0] if names else None


def _is_expected(version: str | None) -> bool:
    """Say whether the request's conditions hold for a version, or for no graph at all."""
    if request.if_match and (version is None or not request.if_match.contains_weak(version)):
        return False
    return version is None or not request.if_none_match.contains_weak(version)


def _files() -> list[File]:
    if request.mimetype != "multipart/form-data":
        return [_file(request.mimetype, "", request.get_data())]
    parts = [part for _, part in request.files.items(multi=True)]
    if not parts or request.form:
        raise BadRequest("Give each part of the form a file name.")
    return [_file(part.mimetype, part.filename or "", part.read()) for part in parts]


def _file(media_type: str, name: str, content: bytes) -> File:
    if format := negotiation.formats_by_type(syntax.MEDIA_TYPES).get(media_type):
        return File(f"request.{format}", content)
    if (file := File(name, content)).extension in syntax.FORMATS:
        return file
    known = ", ".join(dict.fromkeys(syntax.MEDIA_TYPES.values()))
    raise UnsupportedMediaType(f"Set Content-Type to one of {known}.")
