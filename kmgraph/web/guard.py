"""Decide who may read and write, and keep other sites' pages from acting for a visitor."""

import re

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden

from kmgraph.web import sign_in
from kmgraph.web.context import settings
from kmgraph.web.settings import is_loopback, origin_of

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_CORS_HEADERS = {
    "Access-Control-Allow-Headers": "Accept, Authorization, Content-Type, If-Match, If-None-Match",
    "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT, DELETE",
    "Access-Control-Expose-Headers": "ETag, Location, Kmgraph-Notice",
}
_FORWARDING = ("forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip", "x-client-ip")
_REMEDY = "To serve others, start it with KMGRAPH_TOKEN, and behind a proxy with --public-url."


def install(app: Flask) -> None:
    """Check every request, and add the security headers to every response."""
    app.before_request(_check)
    app.after_request(_protect)


def _check() -> ResponseReturnValue | None:
    setup = settings()
    if not setup.has_tokens:
        _refuse_strangers()
    is_foreign = _is_from_another_site()
    if is_foreign and not _is_invited() and not _is_a_followed_link():
        raise Forbidden("A page of another site may not send this request.")
    if is_foreign and request.method == "OPTIONS":
        return "", 204
    may_write = True
    if setup.has_tokens and request.endpoint not in ("static", "sign_in.index"):
        if (role := sign_in.role()) is None:
            return sign_in.challenge()
        g.signed_in, may_write = "Authorization" not in request.headers, role == "write"
    if is_foreign and not _is_a_followed_link():
        # An invited site writes only with a token of its own, never with a visitor's sign-in.
        may_write &= setup.has_tokens and getattr(request.authorization, "type", "") == "bearer"
    g.may_write = may_write and not setup.read_only
    return None


def _refuse_strangers() -> None:
    if not is_loopback(re.sub(r":\d+$", "", request.host).strip("[]")):
        raise Forbidden(
            f"Without a token, this service answers only under a name such as localhost. {_REMEDY}"
        )
    names = (name.lower() for name, _ in request.headers)
    if not is_loopback(request.remote_addr or "localhost") or any(
        name in _FORWARDING or name.startswith("x-forwarded") for name in names
    ):
        raise Forbidden(f"This request came from elsewhere. {_REMEDY}")


def _is_from_another_site() -> bool:
    """Browsers say where a request comes from, in headers that a page cannot set."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    own = origin_of(request.host_url), origin_of(settings().public_url or request.host_url)
    return request.origin is not None and request.origin not in own


def _is_invited() -> bool:
    return request.origin in map(origin_of, settings().origins)


def _is_a_followed_link() -> bool:
    return request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"


def _protect(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if settings().origins:
        response.vary.add("Origin")
        if request.origin and _is_invited():
            response.headers.update(_CORS_HEADERS | {"Access-Control-Allow-Origin": request.origin})
    return response
