"""Tokens. Programs send one with each request; a browser gives it once and gets a cookie."""

import hmac
from collections.abc import Callable
from typing import Literal

from flask import Blueprint, Response, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import TimestampSigner

from kmgraph.operations.results import to_json
from kmgraph.web.context import settings
from kmgraph.web.failures import Failure, is_for_a_browser

blueprint = Blueprint("sign_in", __name__)

Role = Literal["read", "write"]

_COOKIE = "kmgraph"
_COOKIE_SECONDS = 30 * 24 * 3600


def role() -> Role | None:
    """Return what the request's token or cookie allows, or None without a valid one."""
    if "Authorization" in request.headers:
        given = request.authorization
        return _role_of((given and (given.token or given.password)) or "")
    cookie = request.cookies.get(_COOKIE, "")
    return _first_role(lambda token: _signer(token).validate(cookie, _COOKIE_SECONDS))


def challenge() -> Response:
    """Ask for the token."""
    if is_for_a_browser():
        after = request.full_path.removesuffix("?") if request.method == "GET" else "/"
        response = make_response(render_template("sign_in.html", after=after), 401)
    else:
        failure = Failure("Send a token, as `Authorization: Bearer TOKEN` or as a Basic password.")
        response = Response(to_json(failure), 401, mimetype="application/json")
        response.headers.add("WWW-Authenticate", 'Basic realm="kmgraph"')
    response.headers.add("WWW-Authenticate", 'Bearer realm="kmgraph"')
    return response


@blueprint.post("/sign-in")
def index() -> ResponseReturnValue:
    """Check a token, and go on to the page that was asked for."""
    token, after = request.form.get("token", "").strip(), request.form.get("after", "/")
    if _role_of(token) is None:
        return render_template("sign_in.html", after=after, is_wrong=True), 401
    path = "".join(filter(str.isprintable, after)).lstrip("/\\ ")
    response = redirect(url_for("meshes.index") + path, 303)
    response.set_cookie(
        _COOKIE,
        _signer(token).sign("visitor").decode(),
        max_age=_COOKIE_SECONDS,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """Forget the browser's sign-in."""
    response = redirect(url_for("meshes.index"), 303)
    response.delete_cookie(_COOKIE, path=request.script_root or "/")
    return response


def _role_of(given: str) -> Role | None:
    return _first_role(lambda token: hmac.compare_digest(token.encode(), given.encode()))


def _first_role(fits: Callable[[str], bool]) -> Role | None:
    if any(map(fits, settings().tokens)):
        return "write"
    return "read" if any(map(fits, settings().read_tokens)) else None


def _signer(token: str) -> TimestampSigner:
    """The cookie is signed with the token, so it holds no secret and ends when the token does."""
    return TimestampSigner(
        token, salt="kmgraph sign-in", key_derivation="hmac", digest_method="sha256"
    )
