"""Queries and updates over the SPARQL 1.1 Protocol."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth, HTTPDigestAuth

from kmgraph.errors import InputError, StorageError

Row = dict[str, dict[str, str]]
"""One solution, as the JSON format for results has it."""

_USER, _PASSWORD, _TOKEN, _UPDATE_URL = (
    f"KMGRAPH_STORE_{name}" for name in ("USER", "PASSWORD", "TOKEN", "UPDATE_URL")
)
_CREDENTIALS = f"{_USER} and {_PASSWORD}, or {_TOKEN}"
_CONNECT_SECONDS, _QUERY_SECONDS, _UPDATE_SECONDS = 5, 30, 60
_NOT_HERE = 400, 404, 405, 406, 415, 501
_GATEWAY = 502, 503, 504


class RefusedError(StorageError):
    """The server answered, and not as it was asked to."""

    def __init__(self, summary: str, status: int) -> None:
        super().__init__(summary)
        self.status = status


class Endpoint:
    """A server, by its own URL or that of its queries. Credentials come from the environment."""

    def __init__(self, url: str) -> None:
        self._url = _checked(url)
        self.name = _shown(self._url)
        self._user, self._password, self._token = (
            os.environ.get(name, "") for name in (_USER, _PASSWORD, _TOKEN)
        )
        self._token = self._token.strip()
        if not re.fullmatch(r"[!-~]*", self._token) or not self._user.isprintable():
            raise InputError(f"{_TOKEN} or {_USER} holds a character that HTTP cannot carry.")
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(pool_maxsize=64))
        self._digest = HTTPDigestAuth(self._user, self._password)
        self._digest_at: dict[str, bool] = {}

    def glance(self, query: str) -> list[Row]:
        """Return the rows of a SELECT, up to the server's row limit."""
        return self._select(self._query_url, query)

    def rows(self, keys: str, pattern: str, total: int | None = None, rest: str = "") -> list[Row]:
        """Return all solutions of a pattern, whatever the row limit. Pass their `total` if known.

        `keys` are the variables that tell the rows apart, and `rest` any others.
        """
        if total is None:
            counted = self.glance(f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}")
            total = int(counted[0]["n"]["value"]) if counted else 0
        select = f"SELECT {keys} {rest} WHERE"
        found = self.glance(f"{select} {{ {pattern} }}") if total else []
        if 0 < len(found) < total:
            # Unsorted pages overlap, and Virtuoso pages far only through a sorted subquery.
            ordered = f"{select} {{ {{ {select} {{ {pattern} }} ORDER BY {keys} }} }}"
            paged, found = f"{ordered} LIMIT {len(found)} OFFSET", []
            while len(found) < total and (page := self.glance(f"{paged} {len(found)}")):
                found += page
        # A server may print two numbers alike, so only rows without one have to differ.
        plain = [str(row) for row in found if not any("datatype" in v for v in row.values())]
        if len(found) != total or len(set(plain)) != len(plain):
            raise StorageError(
                f"The store at {self.name} did not give the {total:,} rows that it should have. "
                "Try again. If it stays so, restore the base from a backup."
            )
        return found

    def update(self, *operations: str) -> None:
        """Send operations in one request. It may be sent twice, so that must do no harm."""
        self._update(self._update_url, " ;\n".join(operations))

    @cached_property
    def _query_url(self) -> str:
        for url in self._query_urls():
            try:
                self._select(url, "SELECT ?s WHERE { GRAPH <urn:kmgraph:none> { ?s ?p ?o } }")
            except RefusedError as error:
                is_guess = url != self._url and urlsplit(url).path.endswith("-auth")
                if error.status not in (200, *_NOT_HERE) and not (is_guess and error.status == 403):
                    raise
            else:
                return url
        raise StorageError(f"No SPARQL endpoint answers at {self.name}. Give its URL for queries.")

    def _query_urls(self) -> Iterator[str]:
        path = urlsplit(self._url).path
        if path.endswith(("/update", "/statements")):
            raise InputError(f"{self.name} takes updates. Give the store's URL for queries.")
        is_whole = path.endswith(("/sparql", "/sparql-auth", "/query"))
        for ending in [""] if is_whole else ["/sparql", "/query", ""]:
            if self._user and (path + ending).endswith("/sparql"):
                yield _with_path(self._url, f"{path}{ending}-auth")  # Virtuoso signs in only here.
            yield _with_path(self._url, path + ending)

    @cached_property
    def _update_url(self) -> str:
        if given := os.environ.get(_UPDATE_URL):
            return _checked(given)
        path = urlsplit(self._query_url).path
        for other in (
            path,
            re.sub("(/query|/sparql)?$", "/update", path, count=1),
            f"{path}/statements",
        ):
            url = _with_path(self._query_url, other)
            try:
                self._update(url, "DELETE WHERE { GRAPH <urn:kmgraph:none> { ?s ?p ?o } }")
            except RefusedError as error:
                if error.status not in _NOT_HERE:
                    raise
            else:
                return url
        raise StorageError(
            f"The store at {self.name} takes no updates. If it has another URL for them, set "
            f"{_UPDATE_URL}. If it wants credentials, set {_CREDENTIALS}."
        )

    def _select(self, url: str, query: str) -> list[Row]:
        accept = {"Accept": "application/sparql-results+json"}
        answer = self._post(url, {"query": query}, accept, _QUERY_SECONDS)
        if "X-SQL-State" in answer.headers:  # Virtuoso ran out of time, and sent what it had.
            raise StorageError(f"The store at {self.name} cut an answer short. Try again.")
        try:
            return list(json.loads(answer.content, strict=False)["results"]["bindings"])
        except ValueError, KeyError, TypeError:
            summary = f"The store at {self.name} sent something other than a SPARQL result."
            raise RefusedError(summary, answer.status_code) from None

    def _update(self, url: str, update: str) -> None:
        kind = {"Content-Type": "application/sparql-update"}
        self._post(url, update.encode(), kind, _UPDATE_SECONDS)

    def _post(
        self, url: str, body: bytes | dict[str, str], headers: dict[str, str], seconds: int
    ) -> requests.Response:
        """Send a request, and once more after a broken connection or a call for another scheme."""
        for is_last in (False, True):
            try:
                answer = self._session.post(
                    url,
                    body,
                    headers=headers,
                    auth=lambda request: self._signed(request, url),
                    timeout=(_CONNECT_SECONDS, seconds),
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                if is_last or isinstance(error, requests.Timeout):
                    raise self._unreachable(_cause(error)) from None
                continue
            except ValueError:
                raise InputError(
                    f"HTTP cannot carry the host in {self.name}, or {_USER}."
                ) from None
            challenge = answer.headers.get("WWW-Authenticate", "").lower()
            wants_digest = "digest " in challenge
            if answer.status_code != 401 or not self._user or wants_digest == self._is_digest(url):
                break
            self._digest_at[url] = wants_digest
        if answer.status_code >= 300:
            raise self._failure(url, answer)
        return answer

    def _signed(self, request: requests.PreparedRequest, url: str) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        elif self._user and self._is_digest(url):
            self._digest(request)
        elif self._user:
            HTTPBasicAuth(os.fsencode(self._user), os.fsencode(self._password))(request)
        return request

    def _is_digest(self, url: str) -> bool:
        return self._digest_at.get(url, urlsplit(url).path.endswith("-auth"))

    def _unreachable(self, cause: str) -> StorageError:
        return StorageError(
            f"Cannot reach the store at {self.name}: {cause}. Check that it runs, and try again."
        )

    def _failure(self, url: str, answer: requests.Response) -> StorageError:
        status, store = answer.status_code, f"The store at {self.name}"
        if status in _GATEWAY:
            return self._unreachable(f"HTTP status {status}")
        if status < 400:
            goal = self._hidden(_shown(urljoin(url, answer.headers.get("Location", ""))))
            return RefusedError(
                f"{store} redirects to {goal}, and kmgraph follows no redirect. "
                "If that is the store, give that URL.",
                status,
            )
        said = " ".join(self._hidden(answer.text).strip().partition("\n")[0].split())[:200]
        said = "" if said.startswith("<") else said.rstrip(".")
        if status in (401, 403) or re.search("permission|denied|must be granted", said, re.I):
            return RefusedError(
                f"{store} does not allow this (HTTP status {status}). Set {_CREDENTIALS}, "
                "for an account that has the right.",
                401 if status == 401 else 403,
            )
        return RefusedError(
            f"{store} refused a request: {said or f'HTTP status {status}'}.", status
        )

    def _hidden(self, text: str) -> str:
        basic = b64encode(os.fsencode(f"{self._user}:{self._password}")).decode()
        for secret in filter(None, [basic, self._token, self._password, urlsplit(self._url).query]):
            text = text.replace(secret, "***")
        return text


def _checked(url: str) -> str:
    """Return a URL without a closing slash. No message repeats it, as it may hold a password."""
    try:
        parts = urlsplit(url.strip())
        is_http = parts.scheme in ("http", "https") and bool(parts.hostname)
        if "@" in parts.netloc or ("@" in url and not parts.path.startswith("/")):
            raise InputError(f"Leave credentials out of the store's URL. Set {_CREDENTIALS}.")
        is_http &= parts.port != 0
    except InputError:
        raise
    except ValueError:
        is_http = False
    if not is_http:
        raise InputError(
            "A store's URL has the form http://HOST:PORT/PATH or https://HOST/PATH. "
            f"For credentials, set {_CREDENTIALS}."
        )
    return parts._replace(path=parts.path.rstrip("/"), fragment="").geturl()


def _shown(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _with_path(url: str, path: str) -> str:
    return urlsplit(url)._replace(path=path).geturl()


def _cause(error: BaseException) -> str:
    """Return the system's own words, which hold no URL and no header."""
    if isinstance(error, requests.Timeout):
        return "it did not answer in time"
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or "the connection was lost"
