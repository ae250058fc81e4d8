"""Keep other sites' pages from reading or changing the base through a visitor's browser."""

import ipaddress
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.exceptions import Forbidden

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def install(app: Flask) -> None:
    """Check every request, and add the security headers to every response."""
    app.before_request(_check)
    app.after_request(_protect)


def is_loopback(host: str) -> bool:
    """Say whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _check() -> None:
    if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
        raise Forbidden("This service answers only under a loopback name, such as localhost.")
    if request.method not in ("GET", "HEAD", "OPTIONS") and _is_from_another_site():
        raise Forbidden("A page of another site may not send this request.")


def _is_from_another_site() -> bool:
    """Browsers say where a request comes from, in headers that a page cannot set."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def _protect(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
