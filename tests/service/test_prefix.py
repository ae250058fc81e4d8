"""Behind a proxy, nothing on a page leads out of the service's path."""

from html.parser import HTMLParser
from urllib.parse import parse_qs, urljoin, urlsplit

import requests

import kmgraph
from kmgraph.web.app import create_app
from kmgraph.web.settings import Settings
from tests.samples import NEEDS, stock_shop
from tests.servers import serving

ROOT = "https://tools.example/a/kmgraph/"
ADDRESSES = ("href", "src", "action", "formaction")


class Addresses(HTMLParser):
    """All that a page links to, loads, submits to, or hands to its scripts."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name == "data-root":  # A cookie's path, which has no closing slash.
                self.found.append(value + "/")
            elif value and (name in ADDRESSES or (name.startswith("data-") and value[0] == "/")):
                self.found.append(value)


def kind_of(url):
    """One page stands for all with its path and its sort of parameters."""
    parts = urlsplit(url)
    return parts.path, frozenset(name.partition(":")[0] for name in parse_qs(parts.query))


def test_no_link_form_redirect_or_cookie_leaves_the_prefix(fresh):
    base = stock_shop(fresh(prefix=f"{ROOT}id/"))
    kmgraph.save_target(base, NEEDS)
    kmgraph.ontology_add(base, "isa95")
    app = create_app(base, Settings(tokens=("writer",), public_url=ROOT))
    client, waiting, seen, answered = app.test_client(), [], set(), set()

    def visit(url, form=None):
        path = "/" + url.removeprefix(ROOT).partition("#")[0]
        request = {"base_url": ROOT, "headers": {"Accept": "text/html"}, "data": form}
        with client.open(path, method="GET" if form is None else "POST", **request) as response:
            assert response.status_code < 500, url
            for cookie in response.headers.getlist("Set-Cookie"):
                assert f"Path={urlsplit(ROOT).path[:-1]}" in cookie, url
            is_page = response.mimetype == "text/html"
            found = Addresses(response.text).found if is_page else []
            answered.update([urlsplit(path).path] * (response.status_code < 400))
        for address in filter(None, [response.location, *found]):
            waiting.append(urljoin(url, address))
            assert waiting[-1].startswith(ROOT), f"{address} in {url}"
        return response.status_code

    assert visit(f"{ROOT}mesh?name=Books") == 401
    forms = {
        "sign-in": {"token": "writer", "after": "/mesh?name=Books"},
        "links/add": {"subject": "ledger", "object": "Accounting", "verdict": "exact"},
    }
    assert [visit(ROOT + path, form) for path, form in forms.items()] == [303, 303]
    waiting += (ROOT + path for path in ("sparql", "id/mesh/Books", "id/function/tax", "nowhere"))
    for url in waiting:
        if kind_of(url) not in seen:
            seen.add(kind_of(url))
            visit(url)
    assert visit(f"{ROOT}sign-out", {}) == 303
    assert answered >= {"/", "/select", "/classes", "/links", "/query", "/import", "/history"}


def test_a_base_that_the_service_creates_has_iris_that_resolve_there(base):
    with serving(base, "--token", "writer", "--public-url", ROOT) as url:
        session = {"auth": ("", "writer"), "timeout": 60}
        files = {"files": ("a.csv", "Function,A\nf,1\n")}
        requests.post(f"{url}api/import", files=files, **session).raise_for_status()
        for path in ("id/mesh/A", "a/kmgraph/id/mesh/A"):  # A proxy may strip its path, or keep it.
            assert f"<{ROOT}id/mesh/A> a km:Mesh" in requests.get(url + path, **session).text
