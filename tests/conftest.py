import threading
from functools import partial

import pytest
from flask import Flask
from hypothesis import HealthCheck, settings
from jinja2 import FileSystemBytecodeCache
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

import kmgraph
from kmgraph.web.app import create_app
from tests.files import program
from tests.samples import stock_shop
from tests.servers import serving

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _templates_compiled_once(tmp_path_factory):
    cache = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    Flask.jinja_environment = staticmethod(partial(Flask.jinja_environment, bytecode_cache=cache))


@pytest.fixture
def base(tmp_path):
    """A base that nothing was written to yet."""
    return kmgraph.open(tmp_path / "base")


@pytest.fixture
def example(base):
    """The 15 meshes and their saved target."""
    kmgraph.load_example(base)
    return base


@pytest.fixture
def fresh(tmp_path_factory):
    """Makes further empty bases."""
    return lambda **settings: kmgraph.open(tmp_path_factory.mktemp("base"), **settings)


@pytest.fixture
def shop(base):
    return stock_shop(base)


@pytest.fixture
def client(base):
    return create_app(base).test_client()


@pytest.fixture
def url(base):
    """The base behind `kmgraph serve`."""
    with serving(base) as address:
        yield address


@pytest.fixture
def site(base):
    """The base served from this process, which starts much sooner than `url`."""
    server = make_server("127.0.0.1", 0, create_app(base), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()


@pytest.fixture(scope="session")
def browser():
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, site):
    """A page on the served base. Script errors and blocked resources fail the test."""
    faults = []
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield page
    assert faults == []
