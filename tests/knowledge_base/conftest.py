import os
from unittest import mock

import pytest

import kmgraph
from tests import servers

ROW_LIMIT = 50


@pytest.fixture(scope="session")
def oxigraph(tmp_path_factory):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph")) as running:
        yield running


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory):
    with servers.virtuoso(tmp_path_factory.mktemp("virtuoso"), ROW_LIMIT) as running:
        yield running


@pytest.fixture(params=["folder", "oxigraph", "virtuoso"])
def server(request, tmp_path, monkeypatch):
    """An empty SPARQL server, with its credentials in the environment. None for a folder."""
    if request.param == "folder":
        return None
    running = request.getfixturevalue(request.param)
    running.clear()
    for name in [name for name in os.environ if name.startswith("KMGRAPH_STORE_")]:
        monkeypatch.delenv(name)
    for name, value in (running.environment | {"XDG_CACHE_HOME": tmp_path / "cache"}).items():
        monkeypatch.setenv(name, str(value))
    return running


@pytest.fixture
def machine(server, tmp_path_factory):
    """Opens the server's base as a machine that has never seen it."""

    def opened(url=None):
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(tmp_path_factory.mktemp("cache"))):
            return kmgraph.open(url or server.url)

    return opened


@pytest.fixture
def anywhere(server, tmp_path):
    """An empty base of each kind."""
    return kmgraph.open(server.url if server else tmp_path / "base")
