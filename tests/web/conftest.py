import pytest
from playwright.sync_api import sync_playwright

from kmgraph.web.app import create_app
from tests.files import program
from tests.servers import serving


@pytest.fixture
def client(base):
    return create_app(base).test_client()


@pytest.fixture
def url(base):
    with serving(base) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, url):
    """A page on the served base. Script errors and blocked resources fail the test."""
    faults = []
    with browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield page
    assert faults == []
