"""Content negotiation."""

from collections.abc import Mapping

from flask import Response, request
from werkzeug.datastructures import MIMEAccept
from werkzeug.exceptions import NotAcceptable

from kmgraph.graph import syntax

_ALSO_KNOWN_AS = {
    "application/json": ("json", "jsonld"),
    "application/xml": ("xml", "rdf"),
    "text/xml": ("xml", "rdf"),
    "application/x-turtle": ("ttl",),
    "text/n3": ("ttl",),
    "text/rdf+n3": ("ttl",),
    "text/plain": ("nt",),
}


def formats_by_type(offered: Mapping[str, str]) -> dict[str, str]:
    """Return the format for each media type, older names included. The first stays first."""
    found: dict[str, str] = {}
    for format, media_type in offered.items():
        found.setdefault(media_type, format)
    for media_type, formats in _ALSO_KNOWN_AS.items():
        for format in offered.keys() & formats:
            found[media_type] = format
    return found


def accepted(offered: Mapping[str, str]) -> str | None:
    """Return the format that the client likes best, of those offered with their media types."""
    formats = formats_by_type(offered)
    wishes = [(kind.partition(";")[0], quality) for kind, quality in request.accept_mimetypes]
    return formats.get(MIMEAccept(wishes or [("*/*", 1)]).best_match(formats) or "")


def rdf_format(*, or_page: bool = False) -> str:
    """Return the RDF format to answer in, or `html` if the client would rather have a page."""
    offered = syntax.MEDIA_TYPES | ({"html": "text/html"} if or_page else {})
    if (asked := request.args.get("format")) in offered:
        return str(asked)
    if format := accepted(offered):
        return format
    raise refusal(offered)


def refusal(offered: Mapping[str, str]) -> NotAcceptable:
    """Return the error that lists what there is."""
    return NotAcceptable(f"This comes as {', '.join(dict.fromkeys(offered.values()))}.")


def negotiated(content: bytes | str, media_type: str) -> Response:
    """Return a response that caches keep apart by the Accept header."""
    return Response(content, mimetype=media_type, headers={"Vary": "Accept"})
