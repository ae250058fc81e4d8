import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

import kmgraph
from kmgraph.errors import InputError
from kmgraph.web.app import create_app
from kmgraph.web.settings import Settings
from tests.servers import serving


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:8000", "[", ""])
def test_another_host_name_is_refused(client, host):
    assert client.get("/api/list", environ_overrides={"HTTP_HOST": host}).status_code in (400, 403)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
@pytest.mark.parametrize("path", ["/load-example", "/api/load-example"])
def test_another_site_cannot_write(client, base, headers, path):
    assert client.post(path, headers=headers).status_code == 403
    assert kmgraph.list(base) == []


def test_pages_carry_a_strict_policy(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_the_server_binds_to_loopback(base, url):
    assert url.startswith("http://127.0.0.1:")
    with pytest.raises(InputError, match="loopback"):
        kmgraph.serve(base, host="0.0.0.0")
    with pytest.raises(InputError, match="--port"):
        kmgraph.serve(base, port=int(url.split(":")[2].strip("/")))


@pytest.mark.parametrize(
    "header", ["X-Forwarded-For", "X-Forwarded-Host", "Forwarded", "X-Real-IP"]
)
def test_without_a_token_a_forwarded_request_is_refused(url, header):
    with pytest.raises(HTTPError, match="403"):
        urlopen(Request(url + "api/list", headers={header: "proxy.example"}))


def test_without_a_token_it_does_not_start_for_a_proxy(base):
    with pytest.raises(InputError, match="KMGRAPH_TOKEN"):
        kmgraph.serve(base, public_url="https://example.org/")


WRITES = [
    ("POST", "/sparql", {"data": {"update": "DROP ALL"}}),
    ("POST", "/api/update", {"json": {"sparql": "DROP ALL"}}),
    ("POST", "/api/delete", {"json": {"meshes": ["W4"]}}),
    ("POST", "/history", {"data": {"name": "W4"}}),
    ("PUT", "/store?default", {"data": "<a:a> <a:b> <a:c> .", "content_type": "text/turtle"}),
    ("DELETE", "/store?graph=http://localhost:8000/id/mesh/W4", {}),
]
TOKENS = Settings(tokens=("writer",), read_tokens=("reader",), origins=("https://app.example",))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_with_a_token_every_route_asks_for_it(example):
    app = create_app(example, TOKENS)
    paths = [
        rule.rule
        for rule in app.url_map.iter_rules()
        if rule.endpoint not in ("static", "sign_in.index")
    ]
    for path in [*paths, "/id/mesh/W4"]:
        for method, headers in (
            ("GET", {}),
            ("POST", bearer("wrong")),
            ("GET", {"Cookie": "kmgraph=x.y.z"}),
        ):
            assert app.test_client().open(path, method=method, headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        (Settings(read_only=True), {}),
        (TOKENS, bearer("reader")),
        (Settings(origins=("https://app.example/",)), {"Origin": "https://app.example"}),
    ],
    ids=["read-only", "a reader's token", "an invited site without a token"],
)
def test_readers_read_and_never_write(example, settings, headers):
    client, before = create_app(example, settings).test_client(), kmgraph.backup(example)
    assert client.post("/sparql", data={"query": "ASK {}"}, headers=headers).json["boolean"]
    for method, path, request in WRITES:
        assert client.open(path, method=method, headers=headers, **request).status_code == 403
    assert kmgraph.backup(example) == before


def test_a_token_writes_as_a_bearer_or_as_a_password(example):
    client = create_app(example, TOKENS).test_client()
    elsewhere = {"Host": "kmgraph.example", "X-Forwarded-For": "proxy.example"}
    assert client.post(
        "/api/delete", json={"meshes": ["W1"]}, headers=bearer("writer") | elsewhere
    ).json
    assert client.post("/api/delete", json={"meshes": ["W2"]}, auth=("anyone", "writer")).json
    assert len(kmgraph.list(example)) == 13


def test_only_invited_sites_get_cors(client, example):
    asking = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
    invited = create_app(example, TOKENS).test_client()
    assert (
        invited.options("/sparql", headers=asking).access_control_allow_origin
        == "https://app.example"
    )
    assert client.options("/sparql", headers=asking).access_control_allow_origin is None
    other = invited.get("/api/list", headers=bearer("writer") | {"Origin": "https://other.example"})
    assert (other.status_code, other.access_control_allow_origin) == (403, None)


@pytest.mark.parametrize(
    "after", ["//other.example", "/\\other.example", "/\t/other.example", "https://other.example"]
)
def test_signing_in_never_leads_to_another_site(base, after):
    response = (
        create_app(base, TOKENS)
        .test_client()
        .post("/sign-in", data={"token": "reader", "after": after})
    )
    assert urljoin("http://localhost/", response.location).startswith("http://localhost/")
    assert "reader" not in response.headers["Set-Cookie"]


def test_a_browser_signs_in_once_under_a_path_prefix(browser, example):
    options = "--token", "writer", "--public-url", "http://kmgraph.example/tools/kmgraph"
    with serving(example, *options) as url, browser.new_context() as context:
        page = context.new_page()
        page.goto(url + "tools/kmgraph/mesh?name=W4")
        for token in ("wrong", "writer"):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            page.wait_for_load_state()
            expect(page.get_by_role("alert")).to_have_count(int(token == "wrong"))
        expect(page.get_by_role("heading", name="W4", exact=True)).to_be_visible()
        page.get_by_role("link", name="Query").click()
        expect(page.get_by_text("http://kmgraph.example/tools/kmgraph/sparql")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()


def test_a_page_of_another_site_can_neither_read_nor_write(browser, url, example, tmp_path):
    form = f'<form method="post" action="{url}sparql"><input name="update" value="DROP ALL"></form>'
    (tmp_path / "index.html").write_text(form)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, browser.new_context() as context:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert (
            page.evaluate("url => fetch(url).then(() => 'read', () => 'blocked')", url + "api/list")
            == "blocked"
        )
        with page.expect_response(url + "sparql") as answer:
            page.evaluate("document.forms[0].submit()")
        site.shutdown()
        assert answer.value.status == 403
    assert len(kmgraph.list(example)) == 15
