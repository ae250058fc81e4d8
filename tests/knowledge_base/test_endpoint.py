"""Finding a server's addresses, signing in, and what its errors say."""

import traceback
from base64 import b64encode

import pytest

import kmgraph
from kmgraph.errors import InputError, KmgraphError, StorageError
from tests.knowledge_base.proxy import proxy_to
from tests.samples import document, flat
from tests.servers import PASSWORD, USER, free_ports

MESH = document(flat("A", f=1))
BASIC = "Basic " + b64encode(f"{USER}:{PASSWORD}é".encode()).decode()

on_oxigraph = pytest.mark.parametrize("server", ["oxigraph"], indirect=True)
on_virtuoso = pytest.mark.parametrize("server", ["virtuoso"], indirect=True)


def refusal(work):
    """Return an error's message, having checked that no secret is in it or in its causes."""
    with pytest.raises(KmgraphError) as caught:
        work()
    told = "".join(traceback.format_exception(caught.value))
    assert PASSWORD not in told
    assert BASIC[6:] not in told
    return str(caught.value)


@pytest.mark.parametrize(
    ("server", "paths"),
    [("oxigraph", ["/", "/query", "/sparql"]), ("virtuoso", ["/", "/sparql/", "/sparql-auth"])],
    indirect=["server"],
)
def test_each_usual_url_leads_to_the_same_base(server, paths):
    for number, path in enumerate(paths, 1):
        kmgraph.import_(base := kmgraph.open(server.url + path), document(flat(f"M{number}", f=1)))
        assert len(kmgraph.list(base)) == number


@on_oxigraph
def test_updates_can_have_a_url_of_their_own(server, monkeypatch):
    with proxy_to(server.url) as proxy:
        proxy.rule = lambda request: None if b"query=" in request.body else (405, {}, b"")
        assert "KMGRAPH_STORE_UPDATE_URL" in refusal(
            lambda: kmgraph.import_(kmgraph.open(proxy.url), MESH)
        )
        monkeypatch.setenv("KMGRAPH_STORE_UPDATE_URL", f"{server.url}/update")
        assert len(kmgraph.import_(kmgraph.open(proxy.url), MESH).meshes) == 1


@on_virtuoso
def test_without_the_right_account_a_base_can_only_be_read(server, monkeypatch):
    kmgraph.import_(kmgraph.open(server.url), MESH)
    monkeypatch.setenv("KMGRAPH_STORE_PASSWORD", f"{PASSWORD}x")
    assert "KMGRAPH_STORE_PASSWORD" in refusal(lambda: kmgraph.open(server.url))
    monkeypatch.delenv("KMGRAPH_STORE_USER")
    base = kmgraph.open(server.url)
    assert "KMGRAPH_STORE_USER" in refusal(lambda: kmgraph.delete(base, "A"))
    assert len(kmgraph.list(base)) == 1


@on_oxigraph
@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({"USER": USER, "PASSWORD": f"{PASSWORD}é"}, BASIC),
        ({"TOKEN": PASSWORD}, f"Bearer {PASSWORD}"),
    ],
    ids=["basic", "bearer"],
)
def test_credentials_reach_the_server_and_nothing_else(server, monkeypatch, settings, header):
    with proxy_to(server.url) as proxy, proxy_to(server.url) as elsewhere:
        proxy.rule = lambda r: None if r.headers["Authorization"] == header else (401, {}, b"")
        assert "KMGRAPH_STORE_TOKEN" in refusal(lambda: kmgraph.open(proxy.url))
        for name, value in settings.items():
            monkeypatch.setenv(f"KMGRAPH_STORE_{name}", value)
        kmgraph.import_(base := kmgraph.open(proxy.url), MESH)
        proxy.rule = lambda _: (307, {"Location": f"{elsewhere.url}/query?key={PASSWORD}"}, b"")
        assert f"redirects to {elsewhere.url}/query," in refusal(base.snapshot)
        assert elsewhere.requests == []
        proxy.rule = lambda _: (500, {}, f"Failed on {header}".encode())
        assert "Failed on" in refusal(base.snapshot)


@pytest.mark.parametrize(
    "form",
    ["http://me:{}@127.0.0.1:{}/", "http://me:{}/x@127.0.0.1:{}/", "ftp://127.0.0.1:{1}/{0}"],
)
def test_a_url_that_cannot_be_used_is_not_repeated(form):
    url = form.format(PASSWORD, *free_ports(1))
    with pytest.raises(InputError):
        kmgraph.open(url)
    assert "KMGRAPH_STORE_USER" in refusal(lambda: kmgraph.open(url))


@on_oxigraph
def test_what_is_no_sparql_server_is_named_as_such(server):
    with proxy_to(server.url) as proxy:
        proxy.rule = lambda _: (200, {}, b"<html>Welcome</html>")
        with pytest.raises(StorageError, match="No SPARQL endpoint answers"):
            kmgraph.open(proxy.url)
    closed = f"{proxy.url}/sparql?key={PASSWORD}"
    assert "Connection refused" in refusal(lambda: kmgraph.open(closed))


@on_oxigraph
def test_a_later_format_is_refused_with_what_to_do(server):
    head = """<urn:kmgraph:base> <urn:kmgraph:head> '{"format": 2}'"""
    server.update(f"INSERT DATA {{ GRAPH <urn:kmgraph:base> {{ {head} }} }}")
    with pytest.raises(StorageError, match=r"format 2.*Upgrade"):
        kmgraph.open(server.url)


@pytest.mark.parametrize("address", ["localhost:8890", "127.0.0.1:7878/query"])
def test_a_server_without_its_scheme_does_not_become_a_folder(address):
    with pytest.raises(InputError, match=f"as http://{address}"):
        kmgraph.open(address)
