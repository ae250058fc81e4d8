"""IRIs that resolve, to a page or to RDF: a base's own, the ontology's and the shapes'."""

from urllib.parse import urlsplit

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, NotFound
from werkzeug.urls import iri_to_uri

from kmgraph.graph import syntax
from kmgraph.graph.resources import Resource, published
from kmgraph.graph.vocabulary import KM, PREFIXES
from kmgraph.operations import graphs
from kmgraph.web.context import base
from kmgraph.web.protocols import negotiation

blueprint = Blueprint("linked_data", __name__)


@blueprint.get("/ontology", defaults={"folder": "ontology"})
@blueprint.get("/shapes", defaults={"folder": "shapes"})
def vocabulary(folder: str) -> ResponseReturnValue:
    """Serve the ontology or the shapes."""
    found = published(folder)
    if (format := negotiation.rdf_format(or_page=True)) == "html":
        return negotiation.negotiated(render_template(f"{folder}.html", found=found), "text/html")
    return _rdf(found, format)


@blueprint.get("/resource")
def resource() -> ResponseReturnValue:
    """Describe any IRI that the base says something about."""
    if not (iri := request.args.get("iri")):
        raise BadRequest("Name what to describe with ?iri=.")
    return _describe(iri)


@blueprint.before_app_request
def by_path() -> ResponseReturnValue | None:
    """Take a path that no route has as the IRI under the base's prefix that has that path."""
    if not isinstance(request.routing_exception, NotFound) or request.method not in ("GET", "HEAD"):
        return None
    prefix = base().snapshot().iris.prefix
    # The path as it was sent: decoding it would make different IRIs alike.
    path = request.environ.get("REQUEST_URI", "").partition("?")[0]
    for start in (iri_to_uri(urlsplit(prefix).path), f"{request.script_root}/id/", "/id/"):
        if path.startswith(start):
            return _describe(prefix + path.removeprefix(start))
    return None


@blueprint.app_template_filter("short")
def short(iri: str) -> str:
    """Return an IRI under its usual prefix, if it has one."""
    for prefix, namespace in [*PREFIXES.items(), ("", base().snapshot().iris.prefix)]:
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}".removeprefix(":")
    return iri


@blueprint.app_template_filter("page_of_iri")
def page_of_iri(iri: str) -> str:
    """Return the address of an IRI's page on this service."""
    if iri.startswith(KM):
        return url_for("linked_data.vocabulary", folder="ontology", _anchor=iri.removeprefix(KM))
    return url_for("linked_data.resource", iri=iri)


def _describe(iri: str) -> ResponseReturnValue:
    format = negotiation.rdf_format(or_page=True)
    entry = base().snapshot().by_iri.get(iri)
    if format == "html" and entry:
        is_mesh = entry.kind == "mesh"
        endpoint, key = ("meshes.mesh", "name") if is_mesh else ("selection.index", "saved")
        response = redirect(url_for(endpoint, **{key: entry.name}), 303)  # type: ignore[arg-type]
        response.vary.add("Accept")
        return response
    found = graphs.describe(base(), iri)
    if format == "html":
        return negotiation.negotiated(
            render_template("resource.html", iri=iri, found=found), "text/html"
        )
    return _rdf(found, format)


def _rdf(found: Resource, format: str) -> ResponseReturnValue:
    return negotiation.negotiated(syntax.serialize(found.quads, format), syntax.MEDIA_TYPES[format])
